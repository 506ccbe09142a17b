"""A Sweep for each class of a multiclass or multilabel problem, and their averages."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rocsolid.inputs.classes import Rest, place_of
from rocsolid.inputs.numbers import Scores
from rocsolid.inputs.sample import Sample
from rocsolid.kernels import areas, threads
from rocsolid.kernels.arrays import total
from rocsolid.kernels.counting import top_k_credit, true_class_ranks
from rocsolid.kernels.placement import Placement
from rocsolid.results.errors import InputError, check_choice, check_count, option
from rocsolid.results.table import Table, object_column
from rocsolid.results.types import AVERAGES, Array, Average, Label
from rocsolid.summaries.aligned import weighed_rows
from rocsolid.summaries.multilabel import check_same_labels
from rocsolid.summaries.one_vs_one import one_vs_one
from rocsolid.summaries.registry import Measure
from rocsolid.summaries.row_means import RowMean
from rocsolid.summaries.sorted_rows import joined_scores
from rocsolid.summaries.sweep import Sweep

Item = TypeVar("Item")
Result = TypeVar("Result")


class Areas(NamedTuple):
    """The two areas of a sweep and its positive weight; or an array of each, by class."""

    roc_auc: Any
    average_precision: Any
    support: Any


class ClassSweeps:
    """Each class's score against the rest. Make one with `rocsolid.class_sweeps`.

    `cs["cat"]` is that class's Sweep. Averages are over the classes where the metric is defined:
    "macro" counts each alike, "weighted" by its support, and "micro" pools every (row, class)
    score into one Sweep.
    """

    def __init__(
        self,
        truth: Array,
        columns: Scores,
        sample: Sample,
        labels: tuple[Label, ...],
        lower_is_positive: bool,
    ) -> None:
        # Scores have a row for each class; so has the truth if it is multilabel.
        self._truth, self._columns, self._sample = truth, columns, sample
        self._labels, self._lower = labels, lower_is_positive

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes, in the order of the score columns."""
        return self._labels

    def __len__(self) -> int:
        return len(self._labels)

    def __iter__(self) -> Iterator[Label]:
        return iter(self._labels)

    def __getitem__(self, label: Label) -> Sweep:
        return self._sweep(place_of(label, self._labels))

    def _positive(self, place: int) -> Array:
        mask: Array = self._truth == place if self._truth.ndim == 1 else self._truth[place]
        return mask

    def _scores(self, place: int) -> Scores:
        return self._columns._replace(values=self._columns.values[place])

    def _sweep(self, place: int, aligned: bool = False) -> Sweep:
        labels = Rest(f"not {self._labels[place]}"), self._labels[place]
        return Sweep._of_rows(
            self._positive(place),
            self._scores(place),
            self._sample,
            labels,
            self._lower,
            aligned=aligned,
        )

    def _placement(self, place: int) -> Placement:
        rows = weighed_rows(self._positive(place), self._scores(place), Sample(), self._lower)
        return rows.placement

    def _placements(self) -> list[Placement]:
        return self._each(self._placement, range(len(self)))

    def _pooled_rows(self, sample: Sample) -> tuple[Array, Scores, Sample]:
        """Every (row, class) pair as a row of its own, class by class."""
        count, truth = len(self._labels), self._truth
        positive = truth if truth.ndim == 2 else truth == np.arange(count)[:, None]
        scores = self._columns._replace(values=self._columns.values.reshape(-1))
        weight, group = (
            None if c is None else np.tile(c, count) for c in (sample.weight, sample.group)
        )
        return positive.reshape(-1), scores, Sample(weight, None, group, sample.groups)

    def micro(self) -> Sweep:
        """The Sweep of every (row, class) score, positive where the row is of that class."""
        sweep = Sweep._of_rows(*self._pooled_rows(self._sample), (False, True), self._lower)
        sweep._no_interval = (
            "its entries share rows, so they are not independent. "
            "Ask the class sweeps for the micro average's interval"
        )
        return sweep

    def _each(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """`work` on classes. Threads take one each, unless a single class can keep them busy."""
        few = len(self._labels) < 4 * threads.thread_count()
        alone = few and self._truth.shape[-1] >= threads.PARALLEL_ROWS
        return threads.run(work, items, 0 if alone else self._columns.values.size)

    @cached_property
    def _areas(self) -> Areas:
        return Areas(
            *np.array(self._each(lambda place: sweep_areas(self._sweep(place)), range(len(self)))).T
        )

    @cached_property
    def _pooled_areas(self) -> Areas:
        return sweep_areas(self.micro())

    def _area(self, name: str, average: Average | None, label: Any) -> float:
        if label is not None:
            return float(getattr(self[label], name)())
        check_choice("average", average, AVERAGES)
        if average == "micro":
            return float(getattr(self._pooled_areas, name))
        values = getattr(self._areas, name)
        return weighted_mean(values, class_shares(values, self._areas.support, average))

    def roc_auc(self, *, average: Average = "macro", label: Any = None) -> float:
        """The one-vs-rest ROC AUC, averaged, or that of one `label`."""
        return self._area("roc_auc", average, label)

    def average_precision(self, *, average: Average = "macro", label: Any = None) -> float:
        """The one-vs-rest average precision, averaged, or that of one `label`."""
        return self._area("average_precision", average, label)

    @property
    def _weight(self) -> float:
        """The weight of all the rows."""
        weight = self._sample.weight
        return float(self._truth.shape[-1] if weight is None else weight.sum())

    def per_class(self) -> Table:
        """A row for each class: support, ROC AUC, average precision, and AP's baseline."""
        auc, precision, support = self._areas
        return Table(
            {
                "label": object_column(self._labels),
                "support": support if self._sample.sampling else support.astype(np.int64),
                "roc_auc": auc,
                "average_precision": precision,
                "prevalence": support / self._weight,
            }
        )

    def _single_label(self, metric: str) -> Array:
        if self._truth.ndim == 2:
            raise InputError(
                f"{metric} needs one true class per row, but these rows are multilabel."
            )
        return self._truth

    def roc_auc_ovo(self, *, average: Average = "macro") -> float:
        """Hand and Till's AUC: the mean, over pairs of classes, of how well each of the two
        classes' scores separates the pair. "weighted" counts a pair by its share of the rows."""
        check_choice("average", average, ("macro", "weighted"))
        truth = self._single_label("roc_auc_ovo")
        return one_vs_one(truth, self._placement, len(self), self._sample, average, self._each)

    def _check(self, wanted: Measure) -> None:
        """Refuse a metric that class scores cannot give."""
        metric = wanted.metric
        if metric.needs not in ("scores", "class scores"):
            raise InputError(f"{metric.name} needs {metric.needs}, not class sweeps.")
        if metric.needs == "class scores":
            self._single_label(metric.name)
            check_choice("average", wanted.average or "macro", ("macro", "weighted"))
        elif wanted.label is None and metric.name not in Areas._fields:
            raise InputError(f"{metric.name} has no average over classes. Name one with label=.")

    def _value(self, wanted: Measure) -> float:
        if wanted.label is not None:
            return self[wanted.label]._value(wanted)
        if wanted.metric.name == "top_k_accuracy":
            return self.top_k_accuracy(int(wanted.options["k"]))
        return float(getattr(self, wanted.metric.name)(average=wanted.average or "macro"))

    @cached_property
    def _ranks(self) -> tuple[Array, Array]:
        above, sharing = true_class_ranks(
            self._columns.values, self._single_label("top_k_accuracy")
        )
        return (len(self) - above - sharing if self._lower else above), sharing

    def top_k_accuracy(self, k: int = 2) -> float:
        """The share of rows whose true class is among the `k` best scores.

        A tie earns the credit that breaking it at random would earn on average.
        """
        return self._top_k(check_count("k", k), self._sample).mean()

    def _top_k(self, k: int, sample: Sample) -> RowMean:
        above, sharing = self._ranks
        return RowMean(lambda at: top_k_credit(above[at], sharing[at], k), len(above), sample)

    def __add__(self, other: "ClassSweeps") -> "ClassSweeps":
        if not isinstance(other, ClassSweeps):
            return NotImplemented
        check_same_labels(self._labels, other._labels)
        if (self._truth.ndim, self._lower) != (other._truth.ndim, other._lower):
            raise InputError(
                f"The two differ in {option('lower_is_positive')}, or only one is multilabel, "
                "so they do not add."
            )
        sample = self._sample.joined(other._sample, self._truth.shape[-1], other._truth.shape[-1])
        truth = np.concatenate([self._truth, other._truth], axis=-1)
        columns = joined_scores(self._columns.values, other._columns.values)
        return ClassSweeps(truth, columns, sample, self._labels, self._lower)

    def __radd__(self, other: object) -> "ClassSweeps":
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __repr__(self) -> str:
        return repr(self.per_class())


def sweep_areas(sweep: Sweep) -> Areas:
    """Both areas in one pass over the steps."""
    ranges = sweep._ranges

    def shares(number: int) -> tuple[Any, tuple[float, float]]:
        steps = ranges.steps(number)
        return steps.losses(), areas.precision_share(steps)

    roc, precision = zip(*ranges.each(shares), strict=True)
    return Areas(
        areas.roc_area(roc, ranges.total), areas.precision_area(precision), ranges.total.pos
    )


def class_shares(values: Array, support: Array, average: str | None) -> Array:
    """The weight of each class in a macro or weighted average; 0 where it is undefined."""
    shares: Array = (support if average == "weighted" else 1.0) * ~np.isnan(values)
    return shares


def weighted_mean(values: Array, weights: Array) -> float:
    """The mean of the values that are defined; NaN if none is."""
    defined = ~np.isnan(values) & (weights > 0)
    if not defined.any():
        return math.nan
    return float(total(weights[defined], values[defined]) / weights[defined].sum())
