from ._coexpression import coexpression as coexpression
from ._enrichment import enrichment as enrichment
from ._moderated_t import moderated_t as moderated_t
from ._reveal import reveal as reveal
from ._values._scale import detect_scale as detect_scale
