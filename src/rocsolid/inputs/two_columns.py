"""Two columns of class scores as the one score that ranks their rows.

A pair of logits means the same whatever is added to both, so only their difference ranks the rows.
Where every row is a whole distribution, either column ranks as the difference does, and the
positive class's is kept, so that a threshold stays on the scale that the user knows.
"""

from collections.abc import Iterable
from typing import Literal, TypeAlias

import numpy as np

from rocsolid._core import threads
from rocsolid._core.arrays import copied
from rocsolid._core.keys import Scores
from rocsolid.inputs.numbers import add_up_to_one
from rocsolid.results.types import Array

Scale: TypeAlias = Literal["probability", "percent", "log-probability", "difference"]

_ALL_BUT_SURE = -7  # Below this log-probability, the other class's is mostly rounding error.
_HUGE = 2.0**1022


def scale_of(scores: Scores) -> Scale:
    """What every row of two scores is a distribution in; "difference" if some row is none."""
    values = scores.values

    def everywhere(as_shares: np.ufunc, *more: float) -> bool:
        def check(at: slice) -> bool:
            return add_up_to_one(Scores.of(as_shares(values[at], *more, dtype=np.float64)))

        return all(threads.in_blocks(check, len(values), 2))

    if scores.are_probabilities:
        return "probability" if add_up_to_one(scores) else "difference"
    if scores.low >= 0 and scores.high <= 100 and everywhere(np.divide, 100):
        return "percent"
    return "log-probability" if scores.high <= 0 and everywhere(np.exp) else "difference"


def joined_scale(parts: Iterable[Scale]) -> Scale:
    """The `scale_of` all the rows, given that of each part."""
    first, *others = set(parts)
    return "difference" if others else first


def one_score(values: Array, positive: int, scale: Scale) -> Scores:
    """The score for the class of one column. It depends on no other row."""
    own, other = values[:, positive], values[:, 1 - positive]
    if scale == "difference":
        return Scores.of(_difference(own, other))
    own = copied(own)
    if scale == "log-probability":
        sure = other < _ALL_BUT_SURE
        own[sure] = np.log1p(-np.exp(other[sure].astype(np.float64)))
    return Scores.of(own)


def against_each_other(scores: Scores) -> Scores:
    """Each of two columns as the one score for its class."""
    if (scale := scale_of(scores)) in ("probability", "percent"):
        return scores
    columns = [one_score(scores.values, place, scale).values for place in (0, 1)]
    return Scores.of(np.stack(columns, axis=1))


def _difference(own: Array, other: Array) -> Array:
    """`own - other` as float64. Equal infinities tie, and no finite pair gives an infinity."""
    if own.dtype.kind in "iu":  # The gap between two integers always fits in 64 unsigned bits.
        gap = np.maximum(own, other).astype(np.uint64) - np.minimum(own, other).astype(np.uint64)
        return np.asarray(np.where(own < other, -1.0, 1.0) * gap)
    with np.errstate(over="ignore", invalid="ignore"):
        gap = np.subtract(own, other, dtype=np.float64)
    gap[own == other] = 0
    if own.itemsize == 8 and (far := np.abs(gap) > 2 * _HUGE).any():
        half = own[far] / 2 - other[far] / 2  # These are drawn in, in the same order.
        gap[far] = np.copysign(2 * _HUGE + (np.abs(half) - _HUGE) / 4, half)
    return np.asarray(gap)
