"""All that knows numba. Nothing here is about bandits, and only `jit.py` imports it."""
