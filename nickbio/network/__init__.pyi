from ._network import Laplacian as Laplacian
from ._network import Network as Network
from ._network import Null as Null
from ._network import Root as Root
from ._smoother import Smoother as Smoother
