"""Scores and weights as checked numbers."""

import math
import numbers
from typing import Any

import numpy as np

from rocsolid._core import threads
from rocsolid._core.keys import Scores
from rocsolid.inputs.arrays import refuse, refuse_missing, to_numpy
from rocsolid.inputs.labels import is_missing
from rocsolid.results.errors import InputError, option, quoted
from rocsolid.results.types import Array


def check_scores(values: Any, name: str = "y_score") -> Scores:
    """A vector or a matrix of scores. A single column counts as a vector."""
    if isinstance(values, Scores):
        return values
    array = as_numbers(values, name)
    if array.ndim > 2:
        raise InputError(
            f"{name} has shape {array.shape}. Give one score per row, or one column per class. "
            f"For pixels or tokens, name the axis of classes with {option('class_axis')}."
        )
    scores = Scores.of(array)
    if scores.low != scores.low:
        refuse(name, np.isnan(array), "NaN value", "Remove those rows or fill them in.")
    return scores


def as_numbers(values: Any, name: str) -> Array:
    """Integers or floats of 64 bits at most. No value is changed by the conversion."""
    array = to_numpy(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    kind = array.dtype.kind
    if kind in "iuf" and array.itemsize <= 8:
        return array
    if kind == "b":
        return array.astype(np.uint8)
    if kind != "f":
        array = array.astype(object)
        refuse_missing(name, np.vectorize(is_missing, [bool])(array))
        other = ~np.vectorize(_is_number, [bool])(array)
        if other.any():
            fix = f"Give numbers; predicted labels go in {option('y_pred')}."
            fix = fix if "score" in name else "Give numbers."
            refuse(name, other, "non-numeric value", fix, f" ({quoted(array[other][0])})")
        if (narrow := np.array(array.tolist())).dtype.kind in "biuf":
            return as_numbers(narrow, name)
    with np.errstate(over="ignore"):
        narrow = np.asarray(np.vectorize(_to_float, [float])(array))
    if len(np.unique(narrow)) < len(np.unique(array)):
        raise InputError(
            f"{name} has values that differ only beyond 64 bits of precision, and would tie "
            "falsely. Convert them to float64 yourself, or give their ranks."
        )
    return narrow


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Number | np.bool_) and not isinstance(value, complex)


def _to_float(value: Any) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def check_threshold(value: Any) -> int | float:
    """A threshold as a Python number. Integers stay whole, so that large ones compare exactly."""
    value = value.item() if hasattr(value, "item") and np.size(value) == 1 else value
    if not _is_number(value) or value != value:
        raise InputError(f"{option('threshold', value)} is not a number. Give one, such as 0.5.")
    return int(value) if isinstance(value, int) and abs(value) < 2**65 else _to_float(value)


def comparable(threshold: int | float, dtype: np.dtype[Any]) -> int | float:
    """The number that scores of this type are compared with: floats round it to their type."""
    if dtype.kind != "f":
        return threshold
    with np.errstate(over="ignore"):
        return float(dtype.type(_to_float(threshold)))


def flagged(
    scores: Array, threshold: float | tuple[float, ...], strict: bool, lower_is_positive: bool
) -> Array:
    """Whether each score is on the positive side of the threshold, or of its column's."""
    if isinstance(threshold, tuple):
        each = zip(scores.T, threshold, strict=True)
        return np.column_stack([flagged(*own, strict, lower_is_positive) for own in each])
    cut = comparable(threshold, scores.dtype)
    if scores.dtype.kind != "f" and isinstance(cut, float) and math.isfinite(cut):
        # NumPy would compare as floats, which cannot tell large integers apart.
        cut = math.floor(cut) if strict != lower_is_positive else math.ceil(cut)
    if lower_is_positive:
        return scores < cut if strict else scores <= cut
    return scores > cut if strict else scores >= cut


def rows_off_one(matrix: Array) -> Array:
    """Whether each row fails to add up to 1, by more than saving few decimals would explain."""
    sums = np.einsum("ij->i", matrix, dtype=np.float64)
    return np.asarray(np.abs(sums - 1) > 0.02 + 0.002 * matrix.shape[1] ** 0.5)


def add_up_to_one(scores: Scores) -> bool:
    """Whether every row of a matrix is probabilities that add up to 1."""
    matrix = scores.values
    return scores.are_probabilities and not any(
        threads.in_blocks(lambda at: rows_off_one(matrix[at]).any(), *matrix.shape)
    )


def check_top_scores(top: Array, name: str) -> None:
    """Refuse rows of logits that have no softmax, given the highest of each."""
    if not np.isfinite(top).all():
        refuse(name, ~np.isfinite(top), "infinite row", "Softmax needs a finite top score.")


def softmax_of(scores: Scores, name: str) -> Scores:
    """Each row of logits as probabilities."""
    if scores.values.ndim != 2:
        raise InputError(
            f"{option('softmax', True)} needs one score per class, but {name} has one per row. "
            f"Leave it out, or if they are logits, set {option('logits', True)}."
        )
    values = scores.values.astype(np.float64)
    top = values.max(axis=1, keepdims=True)
    check_top_scores(top[:, 0], name)
    values -= top
    np.exp(values, out=values)
    values /= values.sum(axis=1, keepdims=True)
    return Scores.of(values)
