"""The evaluator and the command: a second extension module in the engine's compiled library.

Only `genesift.evaluation` and the command import it, so ranking code never loads it.
"""

import sys
from importlib.machinery import ExtensionFileLoader
from importlib.util import module_from_spec, spec_from_loader

from _genesift import engine

_loader = ExtensionFileLoader(__name__, engine.__file__)
_spec = spec_from_loader(__name__, _loader)
assert _spec is not None
_module = module_from_spec(_spec)
_loader.exec_module(_module)
sys.modules[__name__] = _module
