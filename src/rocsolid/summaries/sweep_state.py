"""The data of a Sweep: rows sorted by score, and the few ways to read them."""

import copy
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

import numpy as np

from rocsolid._core.areas import Layout, Share
from rocsolid._core.cells import Totals
from rocsolid._core.counting import Cells
from rocsolid._core.keys import Scores
from rocsolid._core.sorted_scores import SortedScores
from rocsolid._core.threads import cached
from rocsolid._core.weights import Weights
from rocsolid.inputs.front_door import MODEL
from rocsolid.inputs.numbers import check_threshold, comparable
from rocsolid.inputs.predictions import Predictions, weight_kind_of
from rocsolid.inputs.prices import Prices
from rocsolid.inputs.schema import Model, Schema
from rocsolid.results.errors import InputError
from rocsolid.results.types import Array, Label
from rocsolid.summaries.confusion import MatrixState
from rocsolid.summaries.thresholds import Ranked, Thresholds, range_thresholds


@dataclass
class SweepState:
    """Sorted rows in one group.

    Attributes:
        labels: The negative class, then the positive.
        cluster: Each row's cluster, in the order in which the rows first came.
        no_interval: Why it has no intervals, if it has none.
        given: Where the rows' first order is kept, how many were given, and the positions of those
            that have weight unless all do.
        indexed: Where it is kept, the pandas objects that the rows came in, by argument.
    """

    sorted: SortedScores
    labels: tuple[Label, Label]
    cluster: Array | None = None
    prevalence: float | None = None
    no_interval: str | None = None
    given: tuple[int, Array | None] | None = None
    indexed: dict[str, Any] | None = None

    @classmethod
    def of_thresholds(
        cls, some: Thresholds, labels: tuple[Label, Label], no_interval: str | None
    ) -> "SweepState":
        """The rows of a whole curve, as if only some of its thresholds were there."""
        positive, scores, weights = some.as_rows()
        rows = SortedScores.of(positive, scores, some.lower_is_positive, weights)
        return cls(rows, labels, None, some.prevalence, no_interval)

    @cached
    def _range_totals(self) -> Array:
        return self.sorted.totals()

    @cached
    def _above(self) -> list[Totals]:
        """The weight above each range, and then that of all."""
        return list(
            itertools.accumulate(
                self._range_totals.tolist(),
                lambda above, own: Totals(above.pos + own[0], above.neg + own[1]),
                initial=Totals(0, 0),
            )
        )

    @property
    def total(self) -> Totals:
        """The weight of all the rows."""
        return self._above[-1]

    @property
    def lower_is_positive(self) -> bool:
        """Whether low scores stand for the positive class."""
        return self.sorted.codec.lower_is_positive

    @property
    def needs_rows(self) -> bool:
        """Whether a bootstrap must draw the rows themselves, and not just counts of them."""
        return self.sorted.weights.sampling or self.cluster is not None

    @property
    def schema(self) -> Schema:
        """The schema of its rows."""
        model = Model((-np.inf, np.inf), lower_is_positive=self.lower_is_positive)
        return Schema(
            "binary",
            self.labels,
            1,
            {MODEL: model},
            weight_kind=weight_kind_of(self.sorted.weights),
            clustered=self.cluster is not None,
            prevalence=self.prevalence,
        )

    @cached
    def layout(self) -> Layout:
        """Where each range lies."""
        return Layout.of(self.sorted.groups, self._range_totals, self.prevalence)

    @cached
    def cells(self) -> Array:
        """The whole table of cells."""
        return self.sorted.all_cells()

    def areas(self, missed: float = 0) -> tuple[float, float]:
        """The AUC, and the average precision with `missed` more positives."""
        rows = self.sorted
        if len(rows.spans) == 1 and self.prevalence is None:  # That needs no totals first.
            return Share.of(rows.cells(0)).areas(missed)
        above, odds = self._above, self.total.negative_odds(self.prevalence)
        shares = rows.each(lambda at: Share.of(rows.cells(at), above[at], odds))
        return Share(*map(sum, zip(*shares, strict=True))).areas(missed)

    def range_reader(self) -> Callable[[int], Thresholds]:
        """What gives the thresholds of a range, by its number."""
        rows, layout, firsts = self.sorted, self.layout, self.sorted.first_scores()
        return lambda number: range_thresholds(rows, number, layout, firsts, 0, self.prevalence)[0]

    def ranked(self) -> Ranked:
        """Every threshold, a range at a time."""
        rows, of_range = self.sorted, self.range_reader()
        return Ranked(
            lambda work: rows.each(lambda number: work(of_range(number))),
            lambda: map(of_range, range(len(rows.spans))),
            self.total,
            self.lower_is_positive,
            self.prevalence,
            not (self.needs_rows or self.no_interval),
        )

    def priced(self, prices: Prices) -> Ranked:
        """Every threshold, with prices that are in the rows' first order."""
        rows, plain = self.sorted, self.ranked()
        assert rows.order is not None
        fp, fn = (rows.order.gathered(p) if isinstance(p, np.ndarray) else p for p in prices)
        priced = copy.copy(rows)
        priced.weights = Weights(Prices(fp, fn).at_stake(rows.positive(), rows.weights))
        both = self, SweepState(priced, self.labels)
        readers = [state.range_reader() for state in both]
        return plain._replace(
            each_priced=lambda work: rows.each(lambda at: work(*(read(at) for read in readers)))
        )

    def thresholds(self) -> Thresholds:
        """Every threshold."""
        return Thresholds.joined(self.ranked().each(lambda own: own))

    def at(self, threshold: float, strict: bool) -> MatrixState:
        """The confusion matrix at a threshold."""
        rows = self.sorted
        count = rows.count_flagged(comparable(check_threshold(threshold), rows.codec.dtype), strict)

        def in_order(squared: bool) -> Array:
            # Each side is summed by itself: a difference could lose a light row under a heavy one.
            flagged, rest = self._either_side(count, squared)
            return np.array([rest.neg, flagged.neg, rest.pos, flagged.pos])

        weight = in_order(False)
        square, used = in_order(True) if rows.weights.sampling else weight, weight.nonzero()[0]
        cells = Cells(used >> 1, used & 1, weight[used], square[used])
        source = partial(self.rows, count) if self.needs_rows else None
        return MatrixState(self.schema, cells, source, self.no_interval)

    def _either_side(self, count: int, squared: bool) -> tuple[Totals, Totals]:
        rows = self.sorted
        if squared:
            return rows.total_of(slice(count), True), rows.total_of(slice(count, None), True)
        number = min(int(np.searchsorted(rows.edges, count, "right")), len(rows.spans)) - 1
        start, stop = rows.edges[number : number + 2]
        flagged = self._range_totals[:number].sum(axis=0) + rows.total_of(slice(start, count))
        rest = self._range_totals[number + 1 :].sum(axis=0) + rows.total_of(slice(count, stop))
        return Totals(*flagged.tolist()), Totals(*rest.tolist())

    def rows(self, flagged: int | None = None) -> Predictions:
        """The rows in order of score; or with the first so many `flagged`, as predicted classes."""
        rows, cluster = self.sorted, self.cluster
        if cluster is not None and rows.order is not None:
            cluster = rows.order.gathered(cluster)
        return Predictions.of_one_model(
            self.schema,
            rows.positive().view(np.uint8),
            rows.weights,
            cluster,
            scores=Scores.of(rows.scores(slice(None))) if flagged is None else None,
            predicted=None if flagged is None else (np.arange(rows.size) < flagged).view(np.uint8),
            lower_is_positive=self.lower_is_positive,
        )

    def entries(self) -> tuple[Array, Scores, Weights]:
        """Weighted rows that give the same Sweep. Counts are merged within a score and class."""
        rows = self.sorted
        if not rows.weights.sampling:
            return self.thresholds().as_rows()
        return rows.positive(), Scores.of(rows.scores(slice(None))), rows.weights


class NoRows(SweepState):
    """The state of a detector that found nothing. Any reading of its rows is refused."""

    def __init__(self) -> None:
        pass

    def __getattr__(self, name: str) -> NoReturn:
        if name not in ("sorted", "labels"):
            raise AttributeError(name)
        raise InputError(
            "y_true is empty, so this Sweep has only average_precision(missed=) and "
            "pr_curve(missed=). Give it rows, or add it to a Sweep that has some."
        )
