"""The weights of rows, checked, and the rows that are left once those of no weight are gone."""

from typing import Any, TypeVar, cast

import numpy as np

from rocsolid._core.keys import Scores
from rocsolid._core.weights import UNWEIGHTED, Weights
from rocsolid.inputs.arrays import check_length, refuse
from rocsolid.inputs.labels import Labels
from rocsolid.inputs.numbers import check_scores
from rocsolid.results.errors import InputError, check_choice, option
from rocsolid.results.types import Array

Column = TypeVar("Column", bound=Labels | Scores | Array)

_WEIGHT_LIMIT = 1e60  # The product of four sums of weights must stay within float64.


def check_weights(
    values: Any, kind: str, rows: int, whole: bool = True
) -> tuple[Weights, Array | None]:
    """The weights above zero, and the positions of their rows if that leaves some out.

    Unless these are the `whole` of the rows, the caller must `check_scale` on all of them.
    """
    check_choice("weight_kind", kind, ("sampling", "frequency"))
    if values is None:
        return UNWEIGHTED, None
    name, counts = "sample_weight", kind == "frequency"
    weight, low, high = check_scores(values, name)
    if weight.ndim != 1:
        raise InputError(f"{name} has shape {weight.shape}. Give one weight per row.")
    check_length(name, len(weight), rows)
    if low < 0:
        refuse(name, weight < 0, "negative weight", "Give weights of zero or more.")
    if high == np.inf:
        refuse(name, np.isinf(weight), "infinite weight", "Give finite weights.")
    if counts and weight.dtype.kind == "f" and (fractional := weight % 1 != 0).any():
        fix = f"Counts are whole numbers; give other weights as {option('sample_weight')} alone."
        refuse(name, fractional, "fractional count", fix)
    if whole:
        check_scale(float(high), weight.sum(dtype=np.float64) if counts else None)
    weight = np.ascontiguousarray(weight, np.int64 if counts else np.float64)
    kept = weight.nonzero()[0] if low == 0 else None
    return Weights(keep(weight, kept), not counts), kept


def check_scale(largest: float, count: float | None) -> None:
    """Refuse weights that are all zero or too extreme. `count` is their sum, if they are counts."""
    if largest == 0:
        raise InputError(
            "Every weight in sample_weight is zero. Give some row a weight above zero."
        )
    if count is not None and count >= 2.0**61:
        raise InputError("The counts in sample_weight add up to 2**61 or more. Scale them down.")
    if count is None and not 1 / _WEIGHT_LIMIT <= largest <= _WEIGHT_LIMIT:
        raise InputError(
            f"The largest weight in sample_weight is {largest:g}, too extreme to square and sum. "
            "Divide the weights by it: scaling them all changes no result."
        )


def keep(column: Column, rows: Array | None) -> Column:
    """Some rows of a checked column; all of them for None."""
    if rows is None:
        return column
    if isinstance(column, Scores):
        return cast(Column, Scores.of(column.values[rows]))
    return cast(Column, column.take(rows) if isinstance(column, Labels) else column[rows])


def check_addable(sampling: bool, other_sampling: bool, clustered: bool) -> None:
    """Refuse to add summaries whose rows were sampled in ways that do not combine."""
    if sampling != other_sampling:
        raise InputError(
            "One summary has sampling weights and the other holds counts, so they do not add. "
            "Give both the same kind of weight."
        )
    if clustered:
        raise InputError(
            "Summaries with clusters do not add, since a cluster may span both. "
            "Join the rows and summarise them once."
        )


def joined_weights(first: Weights, second: Weights, rows: int, other_rows: int) -> Weights:
    """The weights of some rows followed by those of others."""
    if first.values is None and second.values is None:
        return first
    return Weights(np.concatenate([first.filled(rows), second.filled(other_rows)]), first.sampling)
