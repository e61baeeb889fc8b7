from ._convert import from_bioconductor as from_bioconductor
from ._convert import from_igraph as from_igraph
from ._convert import read_rds as read_rds
from ._convert import read_rds_network as read_rds_network
from ._convert import to_bioconductor as to_bioconductor
from ._convert import to_igraph as to_igraph
from ._convert import write_rds as write_rds
