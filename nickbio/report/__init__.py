"""The HTML report: the answer, the sections and the methods, all worded from stored results."""

# The sections: `_prediction` for held-out figures, of cross-validation and validation alike; `_genes`; `_patients`;
# `_exploration` for analyses without an outcome; and `_sections` for the rest. `_write` puts them in order.

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
