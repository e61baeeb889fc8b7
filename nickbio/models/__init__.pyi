from ._netprop import NetProp as NetProp
from ._hypergene import HyperGene as HyperGene
from ._pinnaclez import PinnacleZ as PinnacleZ
from ._neighbors import CorrelationNeighbors as CorrelationNeighbors
from ._cluster import ClusterClassifier as ClusterClassifier
from ._registry import MODEL_NAMES as MODEL_NAMES
from ._registry import make_model as make_model
from ._selection import TTestSelector as TTestSelector
