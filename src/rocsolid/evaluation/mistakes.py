"""The rows that a model got most wrong, which are often rows with a wrong label."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import RowSum
from rocsolid.results.report import Mistake
from rocsolid.results.types import Array

SHOWN = 5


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
        wrong = np.nonzero(truth != rows.predicted)
        with np.errstate(invalid="ignore"):
            margin = _margins(rows, scores, wrong)
        margin[np.isnan(margin)] = 0
        kept = np.arange(len(margin))
        if len(margin) > SHOWN:
            kept = (margin >= np.partition(margin, -SHOWN)[-SHOWN]).nonzero()[0]
        kept = kept[np.argsort(-margin[kept], kind="stable")[:SHOWN]]
        found = zip(margin[kept].tolist(), *(axis[kept].tolist() for axis in wrong), strict=True)
        return tuple(_mistake(rows, scores, *one) for one in found)

    def merged(self, parts: Sequence[tuple[Mistake, ...]]) -> tuple[Mistake, ...]:
        every = itertools.chain(*parts)
        return tuple(sorted(every, key=lambda one: (-one.margin, one.position))[:SHOWN])


def _margins(rows: ModelRows, scores: Array, wrong: tuple[Array, ...]) -> Array:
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
