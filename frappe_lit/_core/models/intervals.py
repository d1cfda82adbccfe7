"""Unknown variances: one confidence sequence for each arm and objective. (Chapter 11)

The intervals are joined by a union bound and never multiplied, so they hold whatever the
dependence between objectives and however the arms are chosen.
"""

import math

from ...steps.your_experiment import bounded_radius, student_radius
from .._numba import Bundle
from ..tally import VARIANCE, Tally
from ..types import Flags, Floats, Lead
from .leads import least_of_rows

# A Gaussian objective that has never varied has no interval, so a lead that involves it cannot be
# certified. It is valued as if it were exact, but at most at this, which keeps the sampler at work
# on the other claims and on the other arm.
BLOCKED = 0.999


class IntervalModel(Bundle):
    """A `Model`, with the kind of each objective."""

    tally: Tally
    noise: Floats
    same_threshold: bool
    spans: Floats  # (L,) the length of an objective's range: inf if Gaussian, 0 if exact
    level: float  # log(K L / delta)
    reach: Floats  # (K, m) half the width of each score's interval
    flat: Flags  # (K, m) true if the score involves a Gaussian objective that has never varied

    def refresh(self, arm: int) -> None:
        W, n = self.tally.W, self.tally.counts[arm]
        for f in range(W.shape[0]):
            self.reach[arm, f], self.noise[arm, f], self.flat[arm, f] = 0.0, 0.0, False
        for j in range(W.shape[1]):
            span, variance = self.spans[j], max(self.tally.moments[arm, j, VARIANCE], 0.0)
            radius, flat = 0.0, span == math.inf and variance == 0 and n > 1
            if span == math.inf and not flat:
                radius = student_radius(n, variance, self.level)
            elif 0 < span < math.inf:
                radius = span * min(bounded_radius(n, variance / (span * span), self.level), 1.0)
            for f in range(W.shape[0]):
                if W[f, j] != 0:
                    self.reach[arm, f] += abs(W[f, j]) * radius
                    self.noise[arm, f] += W[f, j] ** 2 * variance
                    self.flat[arm, f] |= flat

    def lead(self, a: int, b: int, f: int, slack: float) -> Lead:
        """The squared gap over the squared sum of the radii: above 1 the intervals part."""
        gap = self.tally.scores[a, f] - self.tally.scores[b, f] + slack
        reach, flats = self.reach[a, f] + self.reach[b, f], self.flat[a, f] + 1.0 * self.flat[b, f]
        if gap <= 0 or reach == math.inf:
            return Lead(0.0, f, 0.5)
        value = (gap / reach) ** 2 if reach > 0 else math.inf
        if flats > 0 and value > BLOCKED:
            return Lead(BLOCKED, f, self.flat[a, f] / flats)
        return Lead(value, f, self.reach[a, f] / reach if reach > 0 else 0.5)

    def weakest_lead(self, a: int, b: int) -> Lead:
        return least_of_rows(self, a, b)

    quick_lead = weakest_lead

    def threshold(self, a: int, b: int, lead: Lead, level: float) -> float:
        """The radii hold the level already."""
        return 1.0
