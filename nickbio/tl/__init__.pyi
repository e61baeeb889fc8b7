from ._limma import limma as limma
from ._differential import differential_expression as differential_expression
from ._coexpression import coexpression as coexpression
from ._enrich import enrich as enrich
from ._reveal import reveal as reveal
from ._unsupervised import pca as pca
from ._unsupervised import cluster as cluster
