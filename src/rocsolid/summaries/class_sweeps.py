"""A Sweep for each class of a multiclass or multilabel problem, and their averages."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rocsolid.inputs.classes import Rest, place_of
from rocsolid.inputs.numbers import Scores
from rocsolid.inputs.sample import Sample
from rocsolid.kernels import areas, threads
from rocsolid.kernels.arrays import sums_by, total
from rocsolid.kernels.counting import top_k_credit, true_class_ranks
from rocsolid.kernels.ordered import OrderedRanges
from rocsolid.kernels.ranges import ByCell, Steps
from rocsolid.results.errors import InputError, check_choice, check_count, option
from rocsolid.results.table import Table, object_column
from rocsolid.results.types import AVERAGES, Array, Average, Label
from rocsolid.summaries.multilabel import check_same_labels
from rocsolid.summaries.sorted_rows import joined_scores
from rocsolid.summaries.sweep import Sweep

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

    def _sweep(self, place: int, aligned: bool = False) -> Sweep:
        scores = self._columns._replace(values=self._columns.values[place])
        labels = Rest(f"not {self._labels[place]}"), self._labels[place]
        positive = self._positive(place)
        return Sweep._of_rows(positive, scores, self._sample, labels, self._lower, aligned=aligned)

    def micro(self) -> Sweep:
        """The Sweep of every (row, class) score, positive where the row is of that class."""
        return self._pooled()

    def _pooled(self, aligned: bool = False) -> Sweep:
        count = len(self._labels)
        positive = (
            self._truth if self._truth.ndim == 2 else self._truth == np.arange(count)[:, None]
        )
        scores = self._columns._replace(values=self._columns.values.reshape(-1))
        weight = self._sample.weight
        sample = Sample(None if weight is None else np.tile(weight, count))
        sweep = Sweep._of_rows(
            positive.reshape(-1), scores, sample, (False, True), self._lower, aligned=aligned
        )
        sweep._no_interval = (
            "its entries share rows, so they are not independent. "
            "Ask the class sweeps for the micro average's interval"
        )
        return sweep

    def _each(self, work: Callable[[int], Result]) -> list[Result]:
        """`work` on each class. Threads take a class each, unless one class can keep them busy."""
        few = len(self._labels) < 4 * threads.thread_count()
        alone = few and self._truth.shape[-1] >= threads.PARALLEL_ROWS
        return threads.run(work, range(len(self)), 0 if alone else self._columns.values.size)

    @cached_property
    def _areas(self) -> Areas:
        return Areas(*np.array(self._each(lambda place: sweep_areas(self._sweep(place)))).T)

    @cached_property
    def _pooled_areas(self) -> Areas:
        return sweep_areas(self._pooled())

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

    def per_class(self) -> Table:
        """A row for each class: support, ROC AUC, average precision, and AP's baseline."""
        auc, precision, support = self._areas
        weight = self._sample.weight
        return Table(
            {
                "label": object_column(self._labels),
                "support": support if self._sample.sampling else support.astype(np.int64),
                "roc_auc": auc,
                "average_precision": precision,
                "prevalence": support / (self._truth.shape[-1] if weight is None else weight.sum()),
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
        self._single_label("roc_auc_ovo")
        weight = self._sample.weight
        parts = self._each(
            lambda at: self._one_vs_one(at, *placed(self._sweep(at, True)), weight, average)
        )
        return weighted_mean(*np.array(parts).T)

    def _one_vs_one(
        self, place: int, steps: Steps, cells: Array, weight: Array | None, average: str | None
    ) -> tuple[float, float]:
        """The mean AUC of one class's score against each other class, and the pairs' weight.

        That mean is one AUC in which every other class is scaled to the weight of its pair.
        """
        support = sums_by(self._truth, weight, len(self)).astype(np.float64)
        present = support > 0
        pair = (support + support[place] if average == "weighted" else 1.0) * present
        scale = np.divide(pair, support, out=np.zeros(len(self)), where=present).take(self._truth)
        scaled = sums_by(cells, scale if weight is None else scale * weight, 3 * len(steps.tp) + 1)
        steps = ByCell.split(scaled).steps()
        return areas.roc_area([areas.roc_share(steps)], steps.through), pair.sum() - pair[place]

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
        credit, weight = top_k_credit(*self._ranks, check_count("k", k)), self._sample.weight
        return float(total(weight, credit) / total(weight, np.ones(len(credit))))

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


def placed(sweep: Sweep) -> tuple[Steps, Array]:
    """The steps of a Sweep that was sorted with its rows aligned, and each row's cell."""
    assert isinstance(sweep._ranges, OrderedRanges)
    return sweep._ranges.placed()


def sweep_areas(sweep: Sweep) -> Areas:
    """Both areas in one pass over the steps."""
    ranges = sweep._ranges

    def shares(number: int) -> tuple[Any, tuple[float, float]]:
        steps = ranges.steps(number)
        return areas.roc_share(steps), areas.precision_share(steps)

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
