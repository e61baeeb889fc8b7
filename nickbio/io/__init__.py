"""Reading and writing local files: tables, GEO, platforms, networks and gene sets."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
