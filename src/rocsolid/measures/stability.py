"""The population stability index of each period's scores against the first period's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from rocsolid._core.arrays import quotient, sums_by
from rocsolid._core.counting import pair_codes
from rocsolid.inputs.numbers import flagged
from rocsolid.inputs.schema import Schema
from rocsolid.measures.metric import Measure, Metric, Needs
from rocsolid.measures.outcomes import OUTCOMES
from rocsolid.measures.periods import periods_of
from rocsolid.measures.registry import register
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import Need, RowSum, Statistics, Subject, ThresholdSum
from rocsolid.results.errors import InputError, option, quoted
from rocsolid.results.language import tr
from rocsolid.results.types import Array

Cut = tuple[Any, bool]  # A threshold, and whether it is strict.
_BINS = 10
_SHARES = np.arange(1, _BINS) / _BINS
_SLACK = 1e-9  # Sums of weights round differently from one engine to another.


@dataclass(frozen=True)
class Deciles(ThresholdSum[tuple[Cut, ...]]):
    """The thresholds that first flag a tenth of the first period's weight, two tenths, and so on.

    A score that holds over a tenth by itself is cut on both sides, or it could swallow the rest.
    """

    def only_group(self, statistics: Statistics) -> int:
        periods = periods_of(statistics.schema, statistics.by)
        assert periods is not None
        return int(periods.places[0])

    def of(self, some: Any, groups: int) -> list[Cut]:
        shares = np.append(sum(some.above), some.tp + some.fp) / sum(some.total)
        ends = shares.searchsorted(_SHARES - _SLACK)
        ends = np.unique(ends[(ends > 0) & (ends < len(shares))])
        heavy = ends[shares[ends] - shares[ends - 1] > 1 / _BINS + _SLACK]
        sides = ((ends, False), (heavy, True))
        return [(score, strict) for at, strict in sides for score in some.scores[at - 1].tolist()]

    def finished(self, parts: Sequence[Any], groups: int) -> tuple[Cut, ...]:
        return tuple(cut for part in parts for cut in part)


DECILES = Deciles("one-vs-rest")


@dataclass(frozen=True)
class BinWeights(RowSum[Array]):
    """Each slice's weight between the first period's Deciles, with shape (groups, bins)."""

    cuts: tuple[Cut, ...] = ()

    def requires(self, schema: Schema) -> Iterable[Need[Any]]:
        return [DECILES]

    def given(self, statistics: Statistics, subject: Subject) -> "BinWeights":
        return replace(self, cuts=statistics[DECILES, subject][0])

    def of(self, rows: ModelRows) -> Array:
        scores, shape = rows.scores.values, (rows.groups, len(self.cuts) + 1)
        bins = np.zeros(len(scores), np.uint8)
        for cut in self.cuts:
            bins += flagged(scores, *cut, rows.lower_is_positive).view(np.uint8)
        codes = bins if rows.group is None else pair_codes(rows.group, bins, shape)
        return sums_by(codes, rows.weights.values, shape[0] * shape[1]).reshape(shape)


def stability_index(shares: Array, rows: Array, first: int) -> Array:
    """Σ (p − q) ln(p / q) over the bins, for each group's shares p and the first's q.

    A bin that is empty on one side alone gets half a row there. One empty on both is left out.
    """
    used = (shares > 0) | (shares[first] > 0)

    def filled(own: Array, count: Array) -> Array:
        own = np.where(own == 0, quotient(0.5, count), own) * used
        return np.asarray(quotient(own, own.sum(axis=1, keepdims=True)))

    now, then = filled(shares, rows[:, None]), filled(shares[first], rows[first])
    return np.asarray(((now - then) * np.log(np.where(used, quotient(now, then), 1))).sum(axis=1))


def by_chance(first: float, other: float) -> float:
    """The mean index of so many rows' scores with no shift. It is a scaled chi-squared."""
    return (_BINS - 1) * (1 / first + 1 / other)


@dataclass(frozen=True, eq=False)
class StabilityIndex(Metric):
    """Of a model's one score; of any other model, of the classes that it predicts."""

    no_interval: ClassVar[str | None] = tr("it is judged by rule of thumb")

    def applied(self, measure: Measure, schema: Schema, model: str) -> Measure:
        if schema.multilabel:
            raise InputError("psi needs one score or one predicted class a row, not label sets.")
        scored = schema.models[model].scored and schema.positive is not None
        return measure._replace(options={"of": "scores" if scored else "classes"})

    def slices_with_values(self, schema: Schema, by: str | None) -> Sequence[int]:
        if (periods := periods_of(schema, by)) is not None:
            return sorted(periods.places.tolist())
        problem = (
            "no slices are named" if by is None else f"the slices of {quoted(by)} are not periods"
        )
        raise InputError(
            f"psi sets each period against the first, but {problem}. Slice by periods such as "
            f"2026-01, as with {option('by', 'date:month')}, and write psi(each=month)."
        )

    def value_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [BinWeights() if measure.options["of"] == "scores" else OUTCOMES]

    def value(self, measure: Measure, statistics: Statistics, model: str) -> Array:
        if measure.options["of"] == "scores":
            weights = statistics[BinWeights(), model]
        else:
            weights = statistics[OUTCOMES, model].counts.flagged
        periods = periods_of(statistics.schema, statistics.by)
        assert periods is not None
        shares = quotient(weights, weights.sum(axis=1, keepdims=True))[periods.places]
        found = np.full(len(weights), np.nan)
        rows = statistics.design.effective_rows[periods.places]
        found[periods.places] = stability_index(shares, rows, 0)
        return found


PSI = Measure(
    register(
        StabilityIndex(
            "psi",
            "PSI",
            tr("the slice is not a period, or it or the first has no answered row"),
            reads="periods",
            direction=-1,
            high=np.inf,
            by_class=False,
            averaged=False,
        )
    )
)
