"""Where an evaluation's rows are, and what each such place cannot give."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rocsolid._core.arrays import rows_by_code
from rocsolid.analysis import resampling
from rocsolid.evaluation import scan
from rocsolid.evaluation.executor import InMemory
from rocsolid.evaluation.mistakes import WorstMistakes
from rocsolid.evaluation.ordering import Binarization, LocalOrdering, Ordering, ToSort
from rocsolid.evaluation.partitions import Partitions
from rocsolid.evaluation.row_stages import Wants, survey
from rocsolid.evaluation.shuffle import ShuffledOrdering
from rocsolid.evaluation.summarize import summarize_rows, summarize_scores
from rocsolid.inference.bootstrap import Resampling
from rocsolid.inference.design import Design
from rocsolid.inputs.predictions import Predictions
from rocsolid.inputs.schema import Schema
from rocsolid.measures.calibration_line import LineSums
from rocsolid.measures.mean_metric import MeanSums
from rocsolid.measures.metric import Measure
from rocsolid.measures.net_benefit import CountsAtRisk
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.selective_risk import RiskCurves
from rocsolid.measures.statistics import Areas, CurveValue, Need, RowInfluences, Statistics
from rocsolid.results.language import tr
from rocsolid.results.rule import Rule
from rocsolid.summaries.class_sweeps import sort_scores
from rocsolid.summaries.sweep_state import SweepState
from rocsolid.summaries.thresholds import Ranked


@dataclass(frozen=True)
class Bootstrap(Need[None]):
    """Resampling the rows. It is no statistic, but a source can lack it as it can one."""


_NO_ROWS = tr("it needs each row's scores side by side, and an Accumulator keeps no rows")

# For each thing that may be true of a source: the needs, or classes of them, that it rules out.
UNAVAILABLE: dict[str, dict[Any, str]] = {
    "distributed": {Bootstrap: tr("it needs the bootstrap, which works only on rows in memory")},
    "gone": {
        Need: tr(
            "it needs the rows, which were not kept in memory; name it in require= to have it "
            "worked out with the report"
        )
    },
    "accumulated": dict.fromkeys(
        (RowInfluences, Areas("one-vs-one"), MeanSums, WorstMistakes, RiskCurves), _NO_ROWS
    ),
    "binned": {
        CurveValue: tr(
            "the scores were binned; only the AUC and average precision have bounds for that"
        ),
        LineSums: tr(
            "the scores were binned, and their logits are then kept only for a single score and "
            "not by the first release"
        ),
        CountsAtRisk: tr(
            "the scores were binned, and a bin lies across that risk; give the Accumulator the "
            "risk as its threshold=, or more bins"
        ),
    },
    "summed weights": {
        Bootstrap: tr("resampling needs each row's own weight, and the rows were not kept")
    },
}


class RowSource(ABC):
    """Rows that can be summarised, now or again later.

    Attributes:
        traits: Its keys in UNAVAILABLE.
        transient: Whether the rows go when the report is made.
        no_interval: Why no metric has an interval, if none has.
    """

    schema: Schema
    traits: Sequence[str] = ()
    transient = False
    no_interval: str | None = None

    def lacks(self, need: Need[Any]) -> str | None:
        """Why it cannot give something, if it cannot."""
        keys = (need, *type(need).__mro__) if self.traits else ()
        reasons = (UNAVAILABLE[trait].get(key) for trait in self.traits for key in keys)
        return next(filter(None, reasons), None)

    @abstractmethod
    def survey(self, by: str | None, answering: str | None = None) -> Design:
        """Stage 1: of all the rows, or of those that one model is `answering`."""

    @abstractmethod
    def summarize(
        self, wants: Wants, rules: dict[str, Rule], by: str | None, statistics: Statistics
    ) -> None:
        """Stages 2 to 5."""

    def resamplings(
        self, measure: Measure, rules: dict[str, Rule], models: Sequence[str], by: str | None
    ) -> Iterator[Resampling]:
        """For each slice, the bootstrap of one model's metric, or of two models' difference."""
        raise NotImplementedError

    def sweep(self, model: str, place: int | None) -> SweepState | None:
        """A model's one score in order, or one class's, if the rows are at hand."""
        return None

    def keep(self) -> None:
        """Get ready to outlive the call that made it."""
        return


class PartitionedRows(RowSource):
    """Rows in the partitions of an Executor."""

    @abstractmethod
    def partitions(self, named: bool = False) -> Partitions[Predictions]:
        """The rows; if `named`, with their ids."""

    @abstractmethod
    def order(self, wanted: ToSort, shown: str | None = None) -> Ordering:
        """Stage 2. The scores of a model that is `shown` are those that thresholds are set on."""

    def _to_order(self, shown: str | None) -> Partitions[Predictions]:
        rows = self.partitions()
        return rows if shown is None else rows.map(operator.methodcaller("as_shown", shown))

    def survey(self, by: str | None, answering: str | None = None) -> Design:
        return survey(self.partitions(), self.schema, by, answering)

    def summarize(
        self, wants: Wants, rules: dict[str, Rule], by: str | None, statistics: Statistics
    ) -> None:
        influences = summarize_scores(self.order, wants, rules, by, statistics)
        rows = self.partitions(named=any(isinstance(need, WorstMistakes) for need in wants))
        summarize_rows(rows, influences, wants, rules, by, statistics)

    def ranked(self, model: str, statistics: Statistics, priced: bool = False) -> Ranked:
        """Every threshold of a model's one score; if `priced`, with the rows' prices too."""
        one = Binarization(model, "one-vs-rest")
        asked = [one, Binarization(model, "priced")] if priced else [one]
        ordering = self.order(ToSort(asked, (), asked, None, statistics.design.support), model)
        return scan.ranked(ordering.parts, one, statistics)


class RowsInMemory(PartitionedRows):
    """One partition, which is kept."""

    def __init__(self, predictions: Predictions) -> None:
        self._rows, self.schema, self._executor = predictions, predictions.schema, InMemory()

    def __reduce__(self) -> tuple[Any, ...]:
        return RowsInMemory, (self._rows,)

    def partitions(self, named: bool = False) -> Partitions[Predictions]:
        return Partitions.store(self._executor, [self._rows])

    def order(self, wanted: ToSort, shown: str | None = None) -> Ordering:
        return LocalOrdering(self._to_order(shown), wanted)

    def resamplings(
        self, measure: Measure, rules: dict[str, Rule], models: Sequence[str], by: str | None
    ) -> Iterator[Resampling]:
        whole = self._rows
        for rows in (
            [whole] if by is None else map(whole.take, rows_by_code(whole.slices[by]).values())
        ):
            first, *other = (ModelRows(rows, model, rules[model]) for model in models)
            yield (
                resampling.of_difference(first, other[0], measure)
                if other
                else resampling.of_rows(first, measure)
            )

    def sweep(self, model: str, place: int | None) -> SweepState | None:
        rows = self._rows.as_shown(model)
        if (counted := ModelRows(rows, model).counted_for(place)) is not None:
            rows = rows.take(counted.nonzero()[0])
        return sort_scores(ModelRows(rows, model), place) if len(rows) else None

    def keep(self) -> None:
        # The copy comes last, when the memory that the stages took is free again.
        self._rows = self._rows.owned()


class DistributedRows(PartitionedRows):
    """Partitions on a disk or a cluster, `size` rows in all, until they are let go of."""

    transient = True

    def __init__(
        self,
        predictions: Partitions[Predictions],
        ids: Partitions[Any] | None,
        schema: Schema,
        size: int,
    ) -> None:
        self._held: tuple[Partitions[Predictions], Partitions[Any] | None] | None = predictions, ids
        self.schema, self._size, self.traits = schema, size, ("distributed",)

    def partitions(self, named: bool = False) -> Partitions[Predictions]:
        assert self._held is not None
        rows, ids = self._held
        return rows.map(lambda own, names: replace(own, ids=names), ids) if named and ids else rows

    def order(self, wanted: ToSort, shown: str | None = None) -> Ordering:
        return ShuffledOrdering(self._to_order(shown), wanted, self.schema, self._size)

    def keep(self) -> None:
        self._held, self.traits = None, (*self.traits, "gone")
