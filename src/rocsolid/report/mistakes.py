"""The rows that a model got most wrong, which are often rows with a wrong label."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rocsolid.inputs.numbers import Scores
from rocsolid.kernels import threads
from rocsolid.report.dataset import Dataset
from rocsolid.results.report import Mistake, Rule
from rocsolid.results.types import Array

SHOWN = 5


def pivot(rule: Rule, scores: Scores | None) -> float:
    """The score that margins are measured from: the threshold, or else a middling score."""
    if rule.threshold is not None and math.isfinite(rule.threshold):
        return rule.threshold
    if scores is None or scores.are_probabilities:
        return 0.5
    ends = [float(end) for end in (scores.low, scores.high) if math.isfinite(end)]
    return 0.0 if scores.low < 0 < scores.high else sum(end / len(ends) for end in ends)


def merged_worst(parts: Sequence[list[Mistake]]) -> list[Mistake]:
    """The worst of the mistakes found in several blocks of rows."""
    return sorted(itertools.chain(*parts), key=lambda one: (-one.margin, one.position))[:SHOWN]


def worst_rows(
    data: Dataset, scores: Array, predicted: Array, cut: float, lower_is_positive: bool
) -> list[Mistake]:
    """The mistakes of the widest margin. Of equals, the earliest win.

    The margin is the score's distance beyond `cut`; with a score for each class, it is how far
    the predicted class's score is beyond the true class's.
    """
    truth, sign = data.truth, -1 if lower_is_positive else 1

    def in_block(at: slice) -> Array:
        wrong = np.nonzero(truth[at] != predicted[at])
        rows = wrong[0] + at.start
        with np.errstate(invalid="ignore"):
            if data.task == "multiclass" and scores.ndim == 1:  # The predicted class's confidence.
                said, margin = predicted[rows], scores[rows].astype(np.float64)
            elif data.task == "multiclass":
                said = predicted[rows].astype(np.intp)
                margin = sign * (scores[said, rows].astype(np.float64) - scores[truth[rows], rows])
            else:
                said = wrong[-1] if truth.ndim == 2 else predicted[rows]
                is_positive = truth[rows, said] if truth.ndim == 2 else truth[rows] == data.positive
                own = (scores[said, rows] if truth.ndim == 2 else scores[rows]).astype(np.float64)
                margin = np.where(is_positive, -sign, sign) * (own - cut)
        margin = np.where(np.isnan(margin), 0, margin)
        kept = np.arange(len(rows))
        if len(rows) > SHOWN:
            kept = kept[margin >= np.partition(margin, -SHOWN)[-SHOWN]]
        kept = kept[np.argsort(-margin[kept], kind="stable")[:SHOWN]]
        return np.array([margin[kept], rows[kept], said[kept]])

    found = np.hstack(threads.in_blocks(in_block, len(truth), truth.size / len(truth)))
    found = found[:, np.argsort(-found[0], kind="stable")[:SHOWN]]
    return [
        _mistake(data, scores, int(row), int(said), margin)
        for margin, row, said in found.T.tolist()
    ]


def _mistake(data: Dataset, scores: Array, row: int, said: int, margin: float) -> Mistake:
    true: Any
    predicted: Any = data.labels[said]
    if data.truth.ndim == 1:
        true = data.labels[data.truth[row]]
    else:
        pair = predicted, f"not {predicted}"
        true, predicted = pair if data.truth[row, said] else pair[::-1]
    score = scores[row] if scores.ndim == 1 else scores[said, row]
    return Mistake(*data.name_row(row), true, predicted, score.item(), margin + 0.0)
