"""The report, as a page or as a paper's files, all worded from stored results."""

# The sections: `_prediction` for held-out figures, of cross-validation and validation alike; `_genes`; `_patients`;
# `_exploration` for analyses without an outcome; and `_sections` for the rest. `_write` puts them in order.
# `_export` writes the same sections as files, with `_print` for the figures and `_labels` for the user's words.

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
