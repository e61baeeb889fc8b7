from ._export import export as export
from ._write import write as write
