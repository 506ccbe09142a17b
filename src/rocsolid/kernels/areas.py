"""The area under the ROC curve and average precision, as sums over steps."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rocsolid.kernels.arrays import total
from rocsolid.kernels.ranges import Steps, Weight
from rocsolid.results.types import Array


def precisions(steps: Steps, odds: Any = 1.0) -> Array:
    """The precision at each step, with the negatives' weight multiplied by `odds`."""
    precision: Array = steps.tp / (steps.tp + odds * steps.fp)
    return precision


def roc_area(shares: Sequence[Any], weight: Weight) -> float:
    """The AUC from every range's share. For counts, the only rounding is the final division."""
    return max(float(_won(sum(shares), weight)), 0.0) if weight.pos and weight.neg else math.nan


def roc_areas(losses: Array, weight: Weight) -> Array:
    """The AUC of each of some groups, from arrays of their doubled losses and their weights."""
    with np.errstate(all="ignore"):
        return np.asarray(_won(losses, Weight(weight.pos * 1.0, weight.neg)).clip(0, 1))


def _won(losses: Any, weight: Weight) -> Any:
    pairs = 2 * weight.pos * weight.neg
    return (pairs - losses) / pairs


def precision_share(steps: Steps, odds: float = 1.0) -> tuple[float, float]:
    """A range's sum of precision over its positives, and their weight summed the same way."""
    weight = len(steps.tp) if steps.pos is None else np.add.reduce(steps.pos, dtype=np.float64)
    return total(steps.pos, precisions(steps, odds)), float(weight)


def precision_area(shares: Sequence[tuple[float, float]]) -> float:
    """The average precision from every range's share."""
    summed, weight = map(math.fsum, zip(*shares, strict=True))
    return summed / weight if weight else math.nan
