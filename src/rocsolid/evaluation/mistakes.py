"""The rows that a model got most wrong, which are often rows with a wrong label."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rocsolid._core.arrays import defined
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import RowSum
from rocsolid.results.errors import InputError, check_count, option
from rocsolid.results.report import Mistake
from rocsolid.results.types import Array

SHOWN = 5
MOST_LISTED = 10_000
_HEAD = 2048


def check_listed(count: object) -> int:
    """The number of mistakes to list."""
    if isinstance(count, bool):
        raise InputError(f"{option('mistakes')} takes the number of mistakes to list, such as 20.")
    if (number := check_count("mistakes", count, 0)) > MOST_LISTED:
        raise InputError(
            f"{option('mistakes', count)} is over the limit of {MOST_LISTED:,}. For all the "
            f"mistakes in a table, use {option('mistakes_file')}."
        )
    return number


@dataclass(frozen=True)
class WorstMistakes(RowSum[tuple[Mistake, ...]]):
    """The mistakes of the widest margin. Of equals, the earliest win.

    The margin is the score's distance beyond the threshold; with a score for each class, it is how
    far the predicted class's score is beyond the true class's.
    """

    def of(self, rows: ModelRows) -> tuple[Mistake, ...]:
        truth, output = rows.truth, rows.output
        scores = output.confidence if output.scores is None else output.scores
        assert scores is not None
        is_wrong = truth != rows.predicted
        if rows.schema.task != "multiclass" and len(truth) > 8 * _HEAD:
            is_wrong &= _far_enough(rows, scores, is_wrong[:_HEAD].nonzero())
        margin = _margins(rows, scores, wrong := is_wrong.nonzero())
        kept = np.arange(len(margin))
        if len(margin) > SHOWN:
            kept = (margin >= np.partition(margin, -SHOWN)[-SHOWN]).nonzero()[0]
        kept = kept[np.argsort(-margin[kept], kind="stable")[:SHOWN]]
        found = zip(margin[kept].tolist(), *(axis[kept].tolist() for axis in wrong), strict=True)
        return tuple(_mistake(rows, scores, *one) for one in found)

    def merged(self, parts: Sequence[tuple[Mistake, ...]]) -> tuple[Mistake, ...]:
        every = itertools.chain(*parts)
        return tuple(sorted(every, key=lambda one: (-one.margin, one.position))[:SHOWN])


def _far_enough(rows: ModelRows, scores: Array, some: tuple[Array, ...]) -> Any:
    """Whether each score could make a mistake as bad as the worst few of `some`."""
    worst, pivot = np.sort(_margins(rows, scores, some))[-SHOWN:], _pivot(rows)
    if len(worst) < SHOWN or not 0 < worst[0] < 1e300:
        return True
    reach = worst[0] - 1e-9 * (worst[0] + abs(pivot))  # That allows for rounding.
    return (scores >= pivot + reach) | (scores <= pivot - reach)


def _margins(rows: ModelRows, scores: Array, wrong: tuple[Array, ...]) -> Array:
    with np.errstate(invalid="ignore"):
        return defined(_differences(rows, scores, wrong))


def _differences(rows: ModelRows, scores: Array, wrong: tuple[Array, ...]) -> Array:
    sign = -1.0 if rows.lower_is_positive else 1.0
    if rows.schema.task != "multiclass":
        beyond = scores[wrong].astype(np.float64, copy=False) - _pivot(rows)
        return np.asarray(beyond * (sign - 2 * sign * rows.positive[wrong]))
    if scores.ndim == 1:  # The predicted class's confidence.
        return scores[wrong].astype(np.float64)
    predicted, true = (scores[wrong[0], codes[wrong]] for codes in (rows.predicted, rows.truth))
    return np.asarray(sign * (predicted.astype(np.float64) - true))


def _pivot(rows: ModelRows) -> float:
    """The score that margins are measured from: the threshold, or else a middling score."""
    model, threshold = rows.schema.models[rows.name], rows.rule and rows.rule.threshold
    if threshold is not None and math.isfinite(threshold):
        return threshold
    if model.difference:
        return 0.0
    if model.score_range is None or model.in_unit_range:
        return 0.5
    low, high = model.score_range
    ends = [float(end) for end in (low, high) if math.isfinite(end)]
    return 0.0 if low < 0 < high else sum(end / len(ends) for end in ends)


def _mistake(
    rows: ModelRows, scores: Array, margin: float, row: int, label: int | None = None
) -> Mistake:
    labels = rows.schema.labels
    place = int(rows.predicted[row]) if label is None else label
    pair: tuple[Any, Any]
    if label is None:
        pair = labels[rows.truth[row]], labels[place]
    else:
        pair = labels[label], f"not {labels[label]}"
        pair = pair if rows.truth[row, label] else pair[::-1]
    score = scores[row] if scores.ndim == 1 else scores[row, place]
    number, name = rows.partition.name_row(row + (rows.at.start or 0))
    return Mistake(number, name, pair[0], pair[1], score.item(), margin + 0.0)
