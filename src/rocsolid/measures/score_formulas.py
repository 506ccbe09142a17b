"""The metrics of how scores rank the rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rocsolid._core.areas import AP, AUC
from rocsolid._core.cells import Vertices
from rocsolid.inference.moved_curves import Curve
from rocsolid.measures.area_metric import AreaMetric
from rocsolid.measures.curve_intervals import OutlinedMetric, at_threshold
from rocsolid.measures.metric import NO_POSITIVES, ONE_CLASS, Measure
from rocsolid.measures.one_vs_one import OneVsOne
from rocsolid.measures.outline import Line
from rocsolid.measures.registry import register
from rocsolid.results.types import Array

_GAIN = 0.7  # Of KS from choosing its threshold, in standard errors. It is empirical.
_RAMP = 4  # How fast the lower end of KS may rise from 0, once the gap is beyond chance.

ROC_AUC = register(
    AreaMetric(
        "roc_auc",
        "ROC AUC",
        ONE_CLASS,
        area=AUC,
        prevalence_free=True,
        aliases=("auc", "auroc", "c_statistic"),
    )
)
register(
    AreaMetric("average_precision", "Average precision", NO_POSITIVES, area=AP, aliases=("ap",))
)
register(
    AreaMetric(
        "gini",
        "Gini",
        ONE_CLASS,
        area=AUC,
        rescales=ROC_AUC,
        low=-1.0,
        prevalence_free=True,
        averaged=False,
    )
)
register(
    OneVsOne(
        "roc_auc_ovo",
        "ROC AUC, one-vs-one",
        ONE_CLASS,
        area=AUC,
        rescales=ROC_AUC,
        reads="class scores",
        prevalence_free=True,
        by_class=False,
    )
)


def _gaps(vertices: Vertices) -> Array:
    fpr, tpr = vertices.rates()
    return np.asarray(tpr - fpr)


@dataclass(frozen=True, eq=False)
class WidestGap(OutlinedMetric):
    """The greatest gap between TPR and FPR, which is too large on average."""

    def function(
        self, measure: Measure, own: Vertices, prevalence: float | None
    ) -> Callable[[Array, Array], float]:
        """The gap on the side where it was found: a curve moved past the diagonal has none."""
        gaps = _gaps(own)
        side = 1 if gaps.max() >= -gaps.min() else -1
        return lambda tpr, fpr: float((side * (tpr - fpr)).max())

    def changes(self, measure: Measure, curve: Curve, z: float) -> tuple[float, float]:
        """Less the gain from choosing among the thresholds within a standard error. Ours.

        That gain is in proportion to the standard error of the gap's change across them.
        The lower end is 0 unless Kolmogorov and Smirnov's test finds a gap at all.
        """
        fall, rise = curve.changes(z)
        gaps = np.abs(curve.tpr.share - curve.fpr.share)
        close = np.flatnonzero(gaps >= gaps.max() - (rise - fall) / (2 * z))[[0, -1]]
        variance = sum(np.ptp(rate.share[close]) / rate.rows for rate in (curve.tpr, curve.fpr))
        bias = _GAIN * math.sqrt(variance)
        tail = math.erfc(z / math.sqrt(2)) / 2
        beyond = gaps.max() - _by_chance([curve.tpr.rows, curve.fpr.rows], tail)
        fall = min(fall - bias, _RAMP * beyond - gaps.max())
        fall = max(fall, -gaps.max())
        return fall, rise - bias / 4 * (1 - gaps.max() - rise)

    def debiased_low(
        self, low: float, value: float, bias: float, units: Sequence[float], level: float
    ) -> float:
        by_chance = _by_chance(units, (1 - level) / 2)
        return max(low - 2 * max(bias, 0), 0) if value > by_chance else 0.0


def _by_chance(units: Sequence[float], tail: float) -> float:
    """The gap to one side that a useless score exceeds with this probability (Smirnov)."""
    return math.sqrt(-math.log(max(tail, 1e-300)) / 2 * sum(1 / count for count in units))


register(
    WidestGap(
        "ks",
        "KS distance",
        ONE_CLASS,
        of_stretch=lambda vertices: float(np.abs(_gaps(vertices)).max()),
        combine=max,
        parts=lambda vertices: at_threshold(vertices, np.abs(_gaps(vertices)).argmax()),
    )
)


def _rate_of_equal_errors(vertices: Vertices) -> float:
    """The FPR where the line meets FPR = FNR, or infinity for a stretch that ends before that."""
    fpr, tpr = vertices.rates()
    return float(np.interp(1.0, fpr + tpr, fpr, right=math.inf))


def _at_equal_errors(vertices: Vertices) -> tuple[Array, Array]:
    fpr, tpr = vertices.rates()
    return at_threshold(vertices, np.interp(1.0, fpr + tpr, np.arange(len(fpr))))


register(
    OutlinedMetric(
        "equal_error_rate",
        "Equal error rate",
        ONE_CLASS,
        of_stretch=_rate_of_equal_errors,
        combine=min,
        lines=lambda: (Line(1, 1, 1),),
        parts=_at_equal_errors,
        direction=-1,
        aliases=("eer",),
    )
)
