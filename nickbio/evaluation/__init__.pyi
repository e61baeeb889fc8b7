from ._result import Result as Result
from ._differential import DifferentialExpression as DifferentialExpression
from ._exploration import Coexpression as Coexpression
from ._exploration import Enrichment as Enrichment
from ._exploration import BooleanRules as BooleanRules
from ._exploration import PrincipalComponents as PrincipalComponents
from ._exploration import Clustering as Clustering
