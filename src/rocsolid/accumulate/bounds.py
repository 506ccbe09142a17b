"""How far binning could have moved the areas."""

import numpy as np

from rocsolid._core.areas import table_areas
from rocsolid._core.arrays import quotient
from rocsolid._core.cells import POS, Totals
from rocsolid._core.histogram import Histogram
from rocsolid.results.types import Array
from rocsolid.summaries.pr_areas import precision_integral, rises

_ROUNDING = 1e-12


def area_bounds(bins: Histogram, lower_is_positive: bool, prevalence: float | None) -> Array:
    """The least and the greatest exact value that these bins allow, of the AUC and of AP.

    At best a bin's positives all tie, above its negatives. At worst they lie below them, and for
    average precision in ever smaller steps. A bin that holds one score has no such freedom.
    """
    order = slice(None, None, 1 if lower_is_positive else -1)
    (neg, pos), mixed = bins.sums[:2, order], (bins.low != bins.high)[order]
    free, tied, closed = neg * mixed, np.append(neg * ~mixed, 0), np.append(pos, 0)
    worst, best = (
        np.stack([gaps, tied, closed], axis=1) for gaps in (np.append(free, 0), np.append(0, free))
    )
    odds, (lines, tp, fp) = Totals(pos.sum(), neg.sum()).negative_odds(prevalence), rises(worst)
    at_once = lines[:, POS] * (tp / (tp + odds * fp))
    summed = np.where(mixed[pos > 0], precision_integral(worst, odds), at_once).sum()
    low = np.array([table_areas(worst)[0], quotient(summed, pos.sum())]) - _ROUNDING
    return np.clip([low, np.add(table_areas(best, prevalence), _ROUNDING)], 0, 1)
