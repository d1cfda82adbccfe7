"""What a learner's data settle about each arm, by its index."""

import math
from typing import NamedTuple

import numpy as np

from .._core.drive.evidence import Memory
from .._core.drive.strategies import new_evidence
from .._core.evidence.certificates import Certificates, certify
from .._core.models.intervals import BLOCKED
from .._core.protocols import Model
from .._core.survey import weakest_value
from .._core.types import NOBODY, Flags, Ints
from ..cones import front_of
from .design import Design


class Weakest(NamedTuple):
    """The comparison with the least evidence."""

    winner: int
    loser: int
    row: int
    progress: float


class Verdicts(NamedTuple):
    """Plain data, so that a status can be pickled, and read by several threads."""

    front: Ints  #: the answer that the data point to
    witness: Ints  #: for each arm that is certified dominated; NOBODY for the others
    optimal: Flags  #: whether each is certified optimal
    weakest: Weakest | None  #: None while some arm has no observation


def judge(design: Design, memory: Memory, done: bool) -> Verdicts:
    """Certificates give verdicts as they come. Other evidence gives them all at once, when done."""
    evidence, arms = new_evidence(design, memory), len(design.arms)
    claims, witness, optimal = evidence.claims, np.full(arms, NOBODY), np.zeros(arms, bool)
    if not memory.counts.all():
        seen = np.flatnonzero(memory.counts)
        front = seen[front_of(evidence.model.tally.scores[seen], claims.margin)]
        return Verdicts(front, witness, optimal, None)
    value, claim, progress = weakest_value(evidence), claims.weakest[0], math.nan
    if isinstance(evidence, Certificates):
        certify(evidence, witness, optimal)
        progress = 0.0 if value == BLOCKED else float(value)
    elif done:
        optimal = claims.on_front
        for k in np.flatnonzero(~optimal).tolist():
            witness[k] = _likeliest_witness(evidence.model, np.flatnonzero(optimal), k)
    pair = int(claim["arm"]), int(claim["rival"])
    winner, loser = pair if claims.on_front[claim["arm"]] else pair[::-1]
    weakest = Weakest(winner, loser, int(claim["row"]), progress)
    return Verdicts(np.flatnonzero(claims.on_front), witness, optimal, weakest)


def _likeliest_witness(model: Model, front: Ints, k: int) -> int:
    """The arm whose least lead over k is the most standard errors."""
    scores, variances = model.tally.scores, model.noise / model.tally.counts[:, None]
    leads = (scores[front] - scores[k]) / np.sqrt(variances[front] + variances[k])
    return int(front[leads.min(axis=1).argmax()])
