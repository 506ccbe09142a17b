"""The rows that a model got most wrong, which are often rows with a wrong label."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.arrays import defined
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import RowSum
from rocsolid.results.errors import InputError, check_count, option
from rocsolid.results.language import tr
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


class RankedMistake(NamedTuple):
    """A mistake, and what it sorts by: its margin, its row and its label."""

    place: tuple[float, int, int]
    mistake: Mistake


Kinds = tuple[tuple[RankedMistake, ...], ...]  # The misses, and then all the other mistakes.


@dataclass(frozen=True)
class WorstMistakes(RowSum[Kinds]):
    """The `most` mistakes of each kind that have the widest margin. Of equals, the earliest win.

    The margin is the score's distance beyond the threshold; with a score for each class, it is how
    far the predicted class's score is beyond the true class's. With no scores it is NaN.
    """

    most: int = SHOWN

    def of(self, rows: ModelRows) -> Kinds:
        is_wrong = rows.truth != rows.predicted
        scored = rows.output.scores is not None
        if scored and rows.schema.task != "multiclass" and len(is_wrong) > 8 * _HEAD:
            is_wrong &= _far_enough(rows, is_wrong[:_HEAD].nonzero(), self.most)
        margin = margins(rows, wrong := is_wrong.nonzero())
        missed = are_misses(rows, wrong)

        def worst(kept: Array) -> tuple[RankedMistake, ...]:
            own = defined(margin[kept])
            if len(own) > self.most:
                among = own >= np.partition(own, -self.most)[-self.most]
                kept, own = kept[among], own[among]
            kept = kept[np.argsort(-own, kind="stable")[: self.most]]
            places = (axis[kept].tolist() for axis in wrong)
            return tuple(
                _found(rows, *one) for one in zip(margin[kept].tolist(), *places, strict=True)
            )

        return worst(missed.nonzero()[0]), worst((~missed).nonzero()[0])

    def merged(self, parts: Sequence[Kinds]) -> Kinds:
        return tuple(_in_order(own, self.most) for own in zip(*parts, strict=True))


def _in_order(
    parts: Iterable[Sequence[RankedMistake]], most: int | None = None
) -> tuple[RankedMistake, ...]:
    return tuple(sorted(itertools.chain(*parts), key=lambda one: one.place)[:most])


def listed_of(kinds: Kinds, count: int | None) -> tuple[Mistake, ...]:
    """So many, half of each kind as far as it has them. With no count, the few worst of all."""
    half, count = (0, SHOWN) if count is None else (count // 2, count)
    taken = [own[:half] for own in kinds]
    rest = _in_order((own[half:] for own in kinds), count - sum(map(len, taken)))
    return tuple(one.mistake for one in _in_order([*taken, rest]))


def with_both_kinds(listed: Sequence[Mistake], kinds: Kinds) -> tuple[Mistake, ...]:
    """Some mistakes, and after them the worst two of a kind that they lack."""
    lacking = (own for own in kinds if own and own[0].mistake not in listed)
    return (*listed, *(one.mistake for own in lacking for one in own[:2]))


def are_misses(rows: ModelRows, wrong: tuple[Array, ...]) -> Array:
    """Whether each mistake is of a positive row or a true label. Among classes, none is."""
    if rows.schema.positive is None and not rows.schema.multilabel:
        return np.zeros(len(wrong[0]), bool)
    return np.asarray(rows.positive[wrong])


def _far_enough(rows: ModelRows, some: tuple[Array, ...], most: int) -> Any:
    """Whether each score could make a mistake as bad as the worst few of its kind among `some`."""
    scores, pivot = _scores(rows), _pivot(rows)
    assert scores is not None
    margin, missed, far = margins(rows, some), are_misses(rows, some), []
    for misses in (True, False):
        worst = np.sort(margin[missed == misses])[-most:]
        if len(worst) < most or not 0 < worst[0] < 1e300:
            far.append(rows.positive if misses else ~rows.positive)
            continue
        reach = worst[0] - 1e-9 * (worst[0] + np.abs(pivot))  # That allows for rounding.
        high = misses == rows.lower_is_positive
        far.append(scores >= pivot + reach if high else scores <= pivot - reach)
    return far[0] | far[1]


def _scores(rows: ModelRows) -> Array | None:
    return rows.output.confidence if rows.output.scores is None else rows.shown_scores


def margins(rows: ModelRows, wrong: tuple[Array, ...]) -> Array:
    """The margin of each mistake. `wrong` has their rows, and for multilabel rows their labels."""
    if (scores := _scores(rows)) is None:
        return np.full(len(wrong[0]), np.nan)
    with np.errstate(invalid="ignore"):
        return defined(_differences(rows, scores, wrong))


def _differences(rows: ModelRows, scores: Array, wrong: tuple[Array, ...]) -> Array:
    sign = -1.0 if rows.lower_is_positive else 1.0
    if rows.output.scores is None:  # The predicted class's confidence.
        return scores[wrong].astype(np.float64)
    if rows.schema.task != "multiclass":
        pivot = np.broadcast_to(_pivot(rows), scores.shape)[wrong]
        beyond = scores[wrong].astype(np.float64, copy=False) - pivot
        return np.asarray(beyond * (sign - 2 * sign * rows.positive[wrong]))
    said = np.where(rows.predicted < scores.shape[1], rows.predicted, rows.truth)
    predicted, true = (scores[wrong[0], codes[wrong]] for codes in (said, rows.truth))
    return np.asarray(sign * (predicted.astype(np.float64) - true))


def _pivot(rows: ModelRows) -> Any:
    """The score that margins are measured from: the threshold, or else a middling score."""
    model, threshold = rows.schema.models[rows.name], rows.rule and rows.rule.threshold
    if rows.rule and rows.rule.thresholds:
        return np.array(rows.rule.thresholds, np.float64).clip(-1e300, 1e300)
    if threshold is not None and math.isfinite(threshold):
        return threshold
    if model.difference:
        return 0.0
    if model.score_range is None or model.in_unit_range:
        return 0.5
    low, high = model.score_range
    ends = [float(end) for end in (low, high) if math.isfinite(end)]
    return 0.0 if low < 0 < high else sum(end / len(ends) for end in ends)


def _found(rows: ModelRows, margin: float, row: int, label: int | None = None) -> RankedMistake:
    labels, scores = rows.schema.answers, _scores(rows)
    place = int(rows.predicted[row]) if label is None else label
    pair: tuple[Any, Any]
    if label is None:
        pair = labels[rows.truth[row]], labels[place]
    else:
        pair = labels[label], tr("not {label}", label=labels[label])
        pair = pair if rows.truth[row, label] else pair[::-1]
    lacks = scores is None or (scores.ndim == 2 and place == scores.shape[1])
    score = math.nan if scores is None or lacks else scores[(row, place)[: scores.ndim]].item()
    number, name = rows.partition.name_row(row + (rows.at.start or 0))
    mistake = Mistake(number, name, pair[0], pair[1], score, margin + 0.0)
    return RankedMistake((0.0 if scores is None else -margin, number, place), mistake)
