"""Find the Pareto-optimal arms of a multi-objective bandit with FraPPE.

The names in `__init__.pyi` are the public interface. Each is imported when it is first used, so
that `frappe_lit.steps` needs no compiler, and the command line starts at once.
"""

import lazy_loader

from ._stored import addresses as _addresses

_addresses.forward()
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
