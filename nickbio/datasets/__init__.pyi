from ._example import example as example
from ._example import example_network as example_network
from ._simulate import simulate as simulate
