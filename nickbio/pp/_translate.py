from ..preparation._ids import plain_ids  # noqa: F401
