"""A figure for every result.

Each function takes a `source`: a result, or the AnnData that holds it under `key`. Without a `key` it looks
under the name of the `tl` function that makes such a result, and then in the result of `tl.analyze`. It draws
on `ax`, or on a new figure, returns the `Axes`, and neither shows nor saves.
"""

# To add a figure, write its function in the file of its topic (`_performance.roc` is a pattern), and name it in
# `__init__.pyi`. To show it in the report too, add `figure(pl.name, result, caption)` to a section in `report/`.

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
