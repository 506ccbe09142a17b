"""The other ways to sum a precision-recall curve."""

import math

import numpy as np

from rocsolid.kernels.areas import precisions
from rocsolid.kernels.arrays import total
from rocsolid.kernels.ranges import Steps
from rocsolid.results.types import Array

METHODS = ("step", "integral", "voc", "voc11", "coco")
_GRID_INTERVALS = {"voc11": 10, "coco": 100}


def interpolated_area(steps: Steps, method: str, odds: float, missed: float) -> float:
    """The area by any method but "step", with `missed` positives that have no score."""
    positives = steps.through.pos + missed
    if not len(steps.tp):
        return 0.0 if positives else math.nan
    if method == "integral":
        return min(float(precision_integral(steps, odds).sum() / positives), 1.0)
    envelope = np.maximum.accumulate(precisions(steps, odds)[::-1])[::-1]
    if method == "voc":
        return min(float(total(steps.pos, envelope) / positives), 1.0)
    # Recall reaches i / size where tp * size >= i * positives: no grid point is rounded.
    size = _GRID_INTERVALS[method]
    if isinstance(positives, int):
        needed = [-(-i * positives // size) for i in range(size + 1)]
    else:
        needed = [i * positives / size * (1 - 1e-14) for i in range(size + 1)]
    return float(np.append(envelope, 0.0)[steps.tp.searchsorted(needed)].mean())


def precision_integral(steps: Steps, odds: float) -> Array:
    """Each step's integral of precision over true positives.

    False positives grow in proportion within a step, as Davis and Goadrich have it. The closed form
    is Keilwagen, Grosse and Grau's.
    """
    _, tied, pos = steps.cells()
    added = pos + odds * tied
    share = np.divide(pos, added, out=np.ones(len(pos)), where=added > 0)
    tp_before = np.append(0, steps.tp)[:-1]
    before = tp_before + odds * steps.fp_before
    growth = np.log1p(np.divide(added, before, out=np.zeros(len(pos)), where=before > 0))
    return np.asarray(share * (pos + (tp_before - share * before) * growth))
