"""An exercise's self-checks. One that fails says what it expected, what it got, and a hint."""

from typing import Any

import numpy as np


def expect(got: Any, wanted: Any, hint: str, atol: float = 1e-8, rtol: float = 1e-5) -> None:
    """Numbers and arrays must have the same shape and be close. Anything else must be equal."""
    try:
        same = np.shape(got) == np.shape(wanted) and np.allclose(got, wanted, rtol, atol)
    except (TypeError, ValueError):
        same = np.array_equal(np.array(got, object), np.array(wanted, object))
    if not same:
        raise AssertionError(f"expected {wanted}, but got {got}.\nHint: {hint}")


def expect_between(got: Any, low: Any, high: Any, hint: str) -> None:
    """A number, or every entry of an array, must lie between `low` and `high`."""
    if got is None or not np.all(np.less_equal(low, got) & np.less_equal(got, high)):
        raise AssertionError(f"expected between {low} and {high}, but got {got}.\nHint: {hint}")
