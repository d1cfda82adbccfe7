"""How many more samples will it take?"""

from typing import Any, NamedTuple

import numpy as np

from .._core.drive.evidence import assume, listed
from .._core.protocols import Evidence
from .._core.survey import weakest_value
from .._core.tally import VARIANCE
from ..families.base import Family, KnownFamily
from ..steps.preferences import Floats

SCENARIOS = 60
HORIZON = 1e9  # a scenario that needs more samples than this counts as never ending
MAX_COMPARISONS = 10_000  # arms x front x rows; beyond it a forecast would take many seconds
FIRST_STEP = 0.01  # an arm's step is this part of the pulls that it has had,
GROWTH = 0.2  # plus this part of those that the scenario has added


class Forecast(NamedTuple):
    """Further samples: each arm's 10th, 50th and 90th percentiles, summed over the arms.

    It is an estimate with no guarantee, and the median tends to be too high early on. `high` is
    infinite when a tie is plausible enough.
    """

    low: float
    median: float
    high: float


def forecast(evidence: Evidence, family: Family) -> Forecast:
    """Play out the rest of the experiment many times, in coarse steps. (Chapter 11)

    Percentiles of the total would be too high: while many gaps are uncertain, nearly every
    scenario has a near tie somewhere, though the truth may have none. This overwrites `evidence`.
    """
    further = _play_out(evidence, family)
    ends = np.quantile(further, [0.1, 0.5, 0.9], axis=0, method="nearest").sum(axis=1)
    return Forecast(*np.maximum(np.ceil(ends), 1).tolist())


def _play_out(evidence: Evidence, family: Family) -> Floats:
    """(SCENARIOS, K) the further pulls of each arm, until every claim is certified."""
    start, now, roots = _estimates(evidence, family)
    means, counts = np.tile(start, (SCENARIOS, 1, 1)), np.tile(now, (SCENARIOS, 1))
    low, high = getattr(family, "low", -np.inf), getattr(family, "high", np.inf)
    rng, last = np.random.default_rng(0), np.zeros(counts.shape)
    wanted = np.ones(counts.shape, bool)
    while (live := wanted.any(axis=1) & (counts.sum(axis=1) < HORIZON)).any():
        for s in np.flatnonzero(live):
            wanted[s] = _wanted(evidence, means[s], counts[s])
        step = (wanted & live[:, None]) * np.maximum(FIRST_STEP * now + GROWTH * (counts - now), 1)
        # Given the data so far, a mean of n rewards moves by this many s.d. on the way to n + step.
        drift = np.sqrt(1 / counts - 1 / (counts + step))[..., None]
        noise = (roots @ rng.standard_normal((*means.shape, 1)))[..., 0]
        means, counts = (means + drift * noise).clip(low, high), counts + step
        last = np.where(step > 0, step, last)
    return np.where(wanted, np.inf, counts - now - last / 2)  # half of a last step is overshoot


def _estimates(evidence: Any, family: Family) -> tuple[Floats, Floats, Floats]:
    """The means, the counts, and (K, L, L) a square root of the covariance of one reward."""
    tally = evidence.model.tally
    arms, L = tally.means.shape
    if isinstance(family, KnownFamily):
        spread = np.array([[evidence.model.spread(a, j) for j in range(L)] for a in range(arms)])
        roots = np.linalg.cholesky(family.covariances(arms, L)) * spread[:, None]
    else:
        roots = np.eye(L) * np.sqrt(np.maximum(tally.moments[:, None, :, VARIANCE], 0))
    return tally.means.copy(), tally.counts.copy(), roots


def _wanted(evidence: Evidence, means: Floats, counts: Floats) -> Any:
    """For each arm, whether the open claims at these estimates give it a whole vote.

    Each gives a whole vote to the arm whose next pull helps it more, and a fraction to the other.
    Growing the arms with a whole vote is the optimal balance for a common witness.
    """
    assume(evidence, means, counts)
    weakest_value(evidence)
    claims = listed(evidence)
    claims = claims[claims["value"] <= 1]
    arms = np.array([claims["arm"], claims["rival"]])
    slopes = np.array([claims["share"], 1 - claims["share"]]) / counts[arms]
    return np.bincount(arms.ravel(), (slopes / slopes.max(axis=0)).ravel(), len(counts)) >= 1
