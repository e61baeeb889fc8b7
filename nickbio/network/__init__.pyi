from ._network import Network as Network
