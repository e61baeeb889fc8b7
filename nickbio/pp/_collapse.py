from ..preparation._probes import merge_features  # noqa: F401
