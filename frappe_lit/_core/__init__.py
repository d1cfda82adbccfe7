"""The compiled twin of `frappe_lit.steps`: plain loops that numba can compile.

It is not part of the public interface. It checks nothing and allocates nothing. Start from
`protocols.py`; CONTRIBUTING.md says how to write a function for it.
"""

from . import formulas  # noqa: F401  (the cache's key must cover them before anything compiles)
