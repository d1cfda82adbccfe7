"""The compiled twin of `frappe_lit.steps`: plain loops that numba can compile.

It is not part of the public interface. It checks nothing and allocates nothing. Start from
`protocols.py`; CONTRIBUTING.md says how to write a function for it.
"""
