from ._column import column as column
from ._matrices import expression as expression
from ._matrices import network as network
from ._results import result as result
from ._results import store as store
from ._steps import record_step as record_step
from ._steps import steps as steps
