"""The metrics of how scores rank the rows."""

import math
from collections.abc import Sequence

import numpy as np

from rocsolid._core.areas import AP, AUC
from rocsolid._core.cells import Vertices
from rocsolid.measures.area_metric import AreaMetric
from rocsolid.measures.curve_metric import CurveMetric
from rocsolid.measures.metric import NO_POSITIVES, ONE_CLASS, Option
from rocsolid.measures.one_vs_one import OneVsOne
from rocsolid.measures.registry import register

ROC_AUC = register(
    AreaMetric(
        "roc_auc", "ROC AUC", ONE_CLASS, area=AUC, prevalence_free=True, aliases=("auc", "auroc")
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


def _widest_gap(vertices: Vertices) -> float:
    fpr, tpr = vertices.rates()
    return float(np.abs(tpr - fpr).max())


def _debiased_gap(
    low: float, value: float, bias: float, units: Sequence[float], level: float
) -> float:
    # A greatest gap is too large on average, and is above 0 even for a useless score.
    by_chance = math.sqrt(-math.log((1 - level) / 2) / 2 * sum(1 / count for count in units))
    return max(low - 2 * max(bias, 0), 0) if value > by_chance else 0.0


register(
    CurveMetric(
        "ks", "KS distance", ONE_CLASS, of_stretch=_widest_gap, combine=max, debias=_debiased_gap
    )
)


def _rate_of_equal_errors(vertices: Vertices) -> float:
    """The FPR where the line meets FPR = FNR, or infinity for a stretch that ends before that."""
    fpr, tpr = vertices.rates()
    return float(np.interp(1.0, fpr + tpr, fpr, right=math.inf))


register(
    CurveMetric(
        "equal_error_rate",
        "Equal error rate",
        ONE_CLASS,
        of_stretch=_rate_of_equal_errors,
        combine=min,
        direction=-1,
        aliases=("eer",),
    )
)


def partial_area(vertices: Vertices, axis: str, low: float, high: float) -> float:
    """The area under a stretch over a range of "fpr", or to its right over one of "tpr"."""
    fpr, tpr = vertices.rates()
    x, y = (fpr, tpr) if axis == "fpr" else (tpr, 1 - fpr)
    low, high = max(low, x[0]), min(high, x[-1])
    if low >= high:
        return 0.0
    first, last = int(x.searchsorted(low, "right")), int(x.searchsorted(high, "left"))
    start = np.interp(low, x[first - 1 : first + 1], y[first - 1 : first + 1])
    end = np.interp(high, x[last - 1 : last + 1], y[last - 1 : last + 1])
    heights = np.concatenate([[start], y[first:last], [end]])
    return float(np.trapezoid(heights, np.concatenate([[low], x[first:last], [high]])))


def standardized(area: float, axis: str, low: float, high: float) -> float:
    """McClish's rescaling of a partial area: 0.5 for the diagonal and 1 for a perfect curve."""
    most, chance = high - low, (high**2 - low**2) / 2
    chance = chance if axis == "fpr" else most - chance
    return (1 + (area - chance) / (most - chance)) / 2


register(
    CurveMetric(
        "partial_auc",
        "Partial AUC to FPR {max_fpr:g}",
        ONE_CLASS,
        of_stretch=lambda vertices, max_fpr: partial_area(vertices, "fpr", 0.0, max_fpr),
        combine=lambda areas, max_fpr: standardized(sum(areas), "fpr", 0.0, max_fpr),
        negatives_used=lambda max_fpr: max_fpr,
        options={"max_fpr": Option(lambda fpr: 0 < fpr <= 1, "a rate above 0, up to 1")},
    )
)
