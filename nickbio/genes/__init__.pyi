from ._match import id_kind as id_kind
from ._match import match_ids as match_ids
from ._match import translate_ids as translate_ids
