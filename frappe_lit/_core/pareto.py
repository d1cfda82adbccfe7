"""Domination and the Pareto set, in the coordinates where the cone is the orthant."""

from .jit import compiled_if_busy, helper, inlined
from .types import Floats, Ints


@inlined
def dominates(scores: Floats, i: int, k: int, margin: Floats) -> bool:
    """Is arm i at least `margin` above arm k on every row, and more on one?"""
    better = False
    for f in range(scores.shape[1]):
        gap = scores[i, f] - scores[k, f]
        if gap < margin[f]:
            return False
        better |= gap > margin[f]
    return better


@helper
def admit(scores: Floats, margin: Floats, front: Ints, size: int, k: int) -> int:
    """Offer arm k to the first `size` arms of `front`, of which none dominates another.

    Domination is transitive, so k need meet no other arm. Returns the new size.
    """
    for position in range(size):
        if dominates(scores, front[position], k, margin):
            return size
    kept = 0
    for position in range(size):
        if not dominates(scores, k, front[position], margin):
            front[kept], kept = front[position], kept + 1
    front[kept] = k
    return kept + 1


@compiled_if_busy(lambda scores, *_: len(scores) * scores.size)
def find_front(scores: Floats, margin: Floats, front: Ints) -> int:
    """Write the undominated arms into `front`, ascending, and count them."""
    size = 0
    for k in range(len(scores)):
        size = admit(scores, margin, front, size, k)
    return size
