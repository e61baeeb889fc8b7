"""The front end that serves the R package, as `cli` serves the shell. `forward.R` is the other end."""

from ._call import call

__all__ = ["call"]
