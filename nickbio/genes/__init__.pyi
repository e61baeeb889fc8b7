from ._match import id_kind as id_kind
from ._match import match_ids as match_ids
from ._match import translate_ids as translate_ids
from ._sets import PATHWAYS_VERSION as PATHWAYS_VERSION
from ._sets import built_in_gene_sets as built_in_gene_sets
from ._sets import readable as readable
