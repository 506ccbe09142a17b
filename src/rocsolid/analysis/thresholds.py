"""Choose where to cut a score."""

import numpy as np

from rocsolid.summaries.registry import measure
from rocsolid.summaries.sweep import Sweep


def youden_threshold(sweep: Sweep) -> float:
    """The score at which recall plus specificity is greatest."""
    steps = sweep._ranges.all_steps()
    if not len(steps.tp):
        return float(sweep._score(0))
    values = measure("youden").of(sweep._counts(steps.tp, steps.fp).floats())
    return float(sweep._score(int(steps.ends[np.nan_to_num(values).argmax()])))
