"""Learn from imbalanced tables, and know which rules to trust.

The names in `__all__` are the public interface; the subpackages are internal. They are listed in
`__init__.pyi`, and each is imported on first use, so that importing `disjunct` loads nothing heavy.
"""

import lazy_loader as _lazy_loader

from disjunct._version import __version__ as __version__

__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
