"""The other ways to sum a precision-recall curve."""

import math

import numpy as np

from rocsolid._core.arrays import total
from rocsolid._core.cells import GAP, POS, TIED
from rocsolid.results.types import Array

METHODS = ("step", "integral", "voc", "voc11", "coco")
_GRID_INTERVALS = {"voc11": 10, "coco": 100}


def rises(cells: Array) -> tuple[Array, Array, Array]:
    """The lines of a table of cells that hold positives, and the tp and the fp at each."""
    kept = (cells[:, POS] > 0).nonzero()[0]
    fp = (cells[:, GAP] + cells[:, TIED]).cumsum()
    return cells[kept], cells[:, POS].cumsum()[kept], fp[kept]


def interpolated_area(cells: Array, method: str, odds: float, missed: float) -> float:
    """The area by any method but "step", with `missed` positives that have no score."""
    lines, tp, fp = rises(cells)
    if not len(tp):
        return 0.0 if missed else math.nan
    positives = tp[-1].item() + missed
    if method == "integral":
        return min(float(precision_integral(cells, odds).sum() / positives), 1.0)
    envelope = np.maximum.accumulate((tp / (tp + odds * fp))[::-1])[::-1]
    if method == "voc":
        return min(float(total(lines[:, POS], envelope) / positives), 1.0)
    # Recall reaches i / size where tp * size >= i * positives: no grid point is rounded.
    size = _GRID_INTERVALS[method]
    if isinstance(positives, int):
        needed = [-(-i * positives // size) for i in range(size + 1)]
    else:
        needed = [i * positives / size * (1 - 1e-14) for i in range(size + 1)]
    return float(np.append(envelope, 0.0)[tp.searchsorted(needed)].mean())


def precision_integral(cells: Array, odds: float) -> Array:
    """For each of the `rises`, the integral of precision over its true positives.

    False positives grow in proportion within a tie, as Davis and Goadrich have it. The closed form
    is Keilwagen, Grosse and Grau's.
    """
    lines, tp, fp = rises(cells)
    tied, pos = lines[:, TIED], lines[:, POS]
    added = pos + odds * tied
    share, tp_before = pos / added, np.append(0, tp)[:-1]
    before = tp_before + odds * (fp - tied)
    growth = np.log1p(np.divide(added, before, out=np.zeros(len(pos)), where=before > 0))
    return np.asarray(share * (pos + (tp_before - share * before) * growth))
