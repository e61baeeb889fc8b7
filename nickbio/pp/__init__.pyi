from ._genes import collapse_probes as collapse_probes
from ._genes import translate_genes as translate_genes
from ._impute import impute as impute
from ._network import add_network as add_network
from ._network import combine_networks as combine_networks
from ._prepare import log_transform as log_transform
from ._prepare import prepare as prepare
from ._pseudobulk import pseudobulk as pseudobulk
