"""Intervals for a metric of the ROC curve: its range over the curves that the rows allow. Ours.

A threshold's TPR and FPR are independent shares. Moving one by z·cos(angle) of Wilson's score and
the other by z·sin(angle) traces the pairs whose two squared scores add up to z². Every threshold
is moved alike, and the metric is read off each moved curve. It then picks its threshold anew, so
the interval allows for that choice, and no slope has to be estimated.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rocsolid.inference.bounds import wilson
from rocsolid.results.types import Array

_ANGLES = np.linspace(0, np.pi / 2, 13)[:, None]
# The extreme over the angles seeks out the corners of a staircase, whose roughness falls as the
# fourth root of the rows. The radius between the axes is cut to match, though less for ties,
# which leave few corners, and for areas, which smooth them. The factor is empirical.
_ROUGHNESS = 0.3
_SECANT = 1.5  # A slope is taken over this many standard errors to either side.


class Rate(NamedTuple):
    """One class's rate at each threshold, from flagging nothing to flagging everything.

    Attributes:
        rows: The class's effective number of rows.
        part: How much of a metric rests on each threshold's rate, in proportion.
    """

    share: Array
    rows: float
    part: Array

    @property
    def reach(self) -> Array:
        """The part that a row moves, by the first threshold that flags it."""
        return self.part[::-1].cumsum()[::-1]

    @property
    def coherence(self) -> float:
        """The standard error of the parts' sum over the sum of their standard errors.

        It is 1 for a single threshold. Errors at many thresholds cancel in part, so each is moved
        only this much as far. An unseen row at either end keeps it defined for a perfect score.
        """
        share = (self.share * self.rows + 1) / (self.rows + 2)
        mass, mean = np.diff(share, prepend=0, append=1), self.part @ share
        together = np.sqrt(mass @ (np.append(self.reach, 0) - mean) ** 2)
        apart = self.part @ np.sqrt(share * (1 - share))
        return float(together / apart) if apart else 1.0


class Curve(NamedTuple):
    """A ROC curve, and a metric as a function of any curve's TPR and FPR.

    Attributes:
        by_odds: Whether the metric depends on the sample's own odds of the classes, as precision
            does. The FPR then moves as the count of false positives does against all positives.
    """

    tpr: Rate
    fpr: Rate
    metric: Callable[[Array, Array], float]
    by_odds: bool

    def _of(self, tpr: Array, fpr: Array) -> float:
        return self.metric(
            np.concatenate([[0], tpr, [1]]), np.concatenate([[0], fpr, fpr[-1:].clip(1)])
        )

    def _moved_fpr(self, z: Any) -> tuple[Array, Array]:
        share, rows, _ = self.fpr
        if not self.by_odds:
            return wilson(share, np.asarray(rows), z)
        trials = share * rows + self.tpr.rows
        low, high = wilson(share * rows / trials, trials, z)
        return low / (1 - low) * self.tpr.rows / rows, high / (1 - high) * self.tpr.rows / rows

    def changes(self, z: float) -> tuple[float, float]:
        """How far the metric can fall, as a negative number, and how far it can rise."""
        tpr, fpr = self.tpr, self.fpr
        rows = min(tpr.rows, fpr.rows)
        rough = min(len(tpr.share) / rows, 1) * (tpr.coherence * fpr.coherence) ** 2 / rows**0.25
        radius = z * (1 - _ROUGHNESS * rough * np.sin(2 * _ANGLES))
        tprs = wilson(tpr.share, np.asarray(tpr.rows), radius * tpr.coherence * np.cos(_ANGLES))
        fprs = self._moved_fpr(radius * fpr.coherence * np.sin(_ANGLES))
        values = list(map(self._of, np.vstack(tprs), np.vstack(fprs[::-1])))
        own = self._of(tpr.share, fpr.share)
        return min(*values, own) - own, max(*values, own) - own

    def slopes(self) -> tuple[float, float]:
        """The metric's change for each unit of the summed parts of the TPR, and of the FPR."""
        tpr, fpr = self.tpr, self.fpr
        tprs, fprs = (wilson(own.share, np.asarray(own.rows), _SECANT) for own in (tpr, fpr))
        rises = (
            self._of(tprs[1], fpr.share) - self._of(tprs[0], fpr.share),
            self._of(tpr.share, fprs[1]) - self._of(tpr.share, fprs[0]),
        )
        runs = tpr.part @ (tprs[1] - tprs[0]), fpr.part @ (fprs[1] - fprs[0])
        first, second = (rise / run if run else 0.0 for rise, run in zip(rises, runs, strict=True))
        return first, second

    @property
    def coarseness(self) -> float:
        """From 0 with no tie between the classes, to 1 where one spans a standard error of both."""
        steps = [2 * np.diff(rate.share) * np.sqrt(rate.rows) for rate in (self.tpr, self.fpr)]
        return float(min(np.min(steps, axis=0).max(), 1) ** 2)

    def with_design_effect(self, effect: float) -> "Curve":
        """The same curve from so many times fewer rows."""
        tpr, fpr = (own._replace(rows=own.rows / effect) for own in (self.tpr, self.fpr))
        return self._replace(tpr=tpr, fpr=fpr)
