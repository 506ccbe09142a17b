"""Tell a score for one class from the confidence of whichever class was predicted."""

from typing import Literal

import numpy as np

from rocsolid.results.types import Array

_ROUNDING = 0.005


def ranges_by_prediction(scores: Array, predicted: Array, classes: int) -> Array:
    """The least and the greatest score of each predicted class, in two rows; infinite if none."""
    ends = np.array([[np.inf], [-np.inf]]).repeat(classes, axis=1)
    values = scores.astype(np.float64, copy=False)
    np.fmin.at(ends[0], predicted, values)
    np.fmax.at(ends[1], predicted, values)
    return ends


def merged_ranges(first: Array, second: Array) -> Array:
    """The `ranges_by_prediction` of two sets of rows, of which one may have seen more classes."""
    fewer, more = sorted((first, second), key=np.size)
    ends, shared = more.copy(), slice(fewer.shape[1])
    np.minimum(ends[0, shared], fewer[0], out=ends[0, shared])
    np.maximum(ends[1, shared], fewer[1], out=ends[1, shared])
    return ends


def is_thresholded(ends: Array) -> bool:
    """Whether some threshold on the scores gives just these predictions."""
    low, high = ends[:, np.isfinite(ends).any(axis=0) | (ends[0] <= ends[1])]
    return len(low) < 2 or (len(low) == 2 and (high[0] <= low[1] or high[1] <= low[0]))


def scale_of(ends: Array) -> int:
    """1 or 100 if each score is at least an even share of that, as a top class's is; else 0."""
    low, high = ends[0].min(), ends[1].max()
    least = 1 / max(ends.shape[1], 2) - _ROUNDING
    return next((scale for scale in (1, 100) if least * scale <= low and high <= scale), 0)


def reading_of(
    ends: Array, positive: int, named_so: bool
) -> Literal["score", "confidence", "either"]:
    """What a column is, beside predictions of two classes. `named_so` if it is named confidence."""
    if not scale_of(ends) or ends[0, 1 - positive] > ends[1, 1 - positive]:
        return "score"  # With no row predicted negative, the two readings are the same.
    if not is_thresholded(ends):
        return "confidence"
    rises = ends[1, 1 - positive] <= ends[0, positive] < np.inf
    if named_so:
        return "either" if rises else "confidence"
    return "score" if rises else "either"
