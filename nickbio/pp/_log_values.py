from ..preparation._values import log_values  # noqa: F401
