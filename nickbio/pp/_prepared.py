from ..preparation._values import earlier_logs, kept_counts, possible, prepared, raw_values  # noqa: F401
