"""The compiled engine of `genesift`. Private.

It is a package of its own so that the `rank` command starts without importing pandas.
"""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType

from _genesift import engine

_MORE = ["evaluator", "screener", "signaller"]


def __getattr__(name: str) -> ModuleType:
    """The library's further modules load on first use, so ranking code never loads them."""
    spec = spec_from_file_location(f"{__name__}.{name}", engine.__file__) if name in _MORE else None
    if spec is None or spec.loader is None:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    globals()[name] = sys.modules[spec.name] = module
    return module
