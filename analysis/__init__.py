"""Analyse eye movements in reading.

Most functions take a data frame and return a tidy data frame. See docs/api.md.
"""

import lazy_loader

# The names are listed in __init__.pyi, and each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
