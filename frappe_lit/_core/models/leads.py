"""Compare two arms on all the rows of the cone."""

import math

from ..jit import inlined
from ..protocols import Model
from ..types import TIE, Floats, Lead


@inlined
def least_of_rows(model: Model, i: int, k: int) -> Lead:
    """The evidence that i beats k on every row."""
    weakest = Lead(math.inf, 0, 0.5)
    for f in range(model.noise.shape[1]):
        lead = model.lead(i, k, f, TIE)
        if lead.value < weakest.value:
            weakest = lead
    return weakest


@inlined
def strongest_lead(model: Model, i: int, j: int, margin: Floats) -> Lead:
    """The evidence that i, with the tolerance, beats j on some row."""
    strongest = Lead(0.0, 0, 0.5)
    for f in range(len(margin)):
        lead = model.lead(i, j, f, 2 * margin[f])
        if lead.value > strongest.value:
            strongest = lead
    return strongest
