"""A Sweep for each class of a multiclass or multilabel problem, and their averages."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rocsolid._core.areas import AP, AUC, segment_areas
from rocsolid._core.sorted_scores import SortedScores
from rocsolid._core.threads import cached
from rocsolid.inputs.classes import Rest, place_of
from rocsolid.inputs.front_door import MODEL
from rocsolid.inputs.one_hot import codes_of, is_one_class_a_row
from rocsolid.inputs.predictions import Predictions
from rocsolid.inputs.schema import Schema
from rocsolid.inputs.two_columns import against_each_other
from rocsolid.measures.area_metric import class_mean
from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import measure
from rocsolid.measures.rows import ModelRows
from rocsolid.results.errors import InputError, check_choice, check_count, option
from rocsolid.results.table import Table, object_column
from rocsolid.results.types import AVERAGES, Array, Average, Label, LabelLike
from rocsolid.summaries.merging import added_rows, check_same_labels, joined_scores
from rocsolid.summaries.summary import Summary, state_of, wrap
from rocsolid.summaries.sweep import Sweep
from rocsolid.summaries.sweep_state import SweepState


def sort_scores(rows: ModelRows, place: int | None = None) -> SweepState:
    """One class's scores in order; for None, all of the model's scores as one."""
    schema, scores, cluster = rows.schema, rows.scores, rows.partition.cluster
    labels: tuple[Label, Label] = False, True
    weights, refusal = rows.weights, None
    if scores.values.ndim == 1:
        positive, labels = rows.positive, schema.pair
    elif place is None:
        positive, weights = rows.positive.ravel(), weights.repeated(len(schema.labels))
        scores, cluster = scores._replace(values=scores.values.ravel()), None
        refusal = (
            "its entries share rows, so they are not independent. "
            "Ask the class sweeps for the micro average's interval"
        )
    else:
        positive, scores = (
            rows.is_class(place),
            scores._replace(values=scores.values[:, place].copy()),
        )
        labels = Rest(f"not {schema.labels[place]}"), schema.labels[place]
    lower, numbered = rows.lower_is_positive, cluster is not None
    ordered = SortedScores.of(positive, scores, lower, weights, numbered=numbered)
    return SweepState(ordered, labels, cluster, schema.prevalence, refusal)


@dataclass
class ClassState:
    """The data of ClassSweeps: the rows of one model with class scores.

    They are kept as they were `given`, since more rows could show that they read otherwise.
    """

    given: Predictions

    def __post_init__(self) -> None:
        given = self.given
        schema, truth, scores = given.schema, given.truth, given.scores(MODEL)
        if schema.multilabel and is_one_class_a_row([truth], [scores]):
            schema, truth = replace(schema, task=Schema.of(schema.labels).task), codes_of(truth)
        self.predictions = Predictions.of_one_model(
            schema,
            truth,
            given.weights,
            given.cluster,
            scores=against_each_other(scores) if schema.task == "binary" else scores,
            lower_is_positive=schema.models[MODEL].lower_is_positive,
        )
        self.rows, self.schema = ModelRows(self.predictions, MODEL), self.predictions.schema

    @cached
    def by_class(self) -> tuple[Array, Array]:
        """Each class's two areas, and the weight of its positives and negatives."""
        if self.rows.has_few_positives:
            return segment_areas(self.rows.placed().cells(0))
        sweeps = (sort_scores(self.rows, place) for place in range(len(self.schema.labels)))
        areas, totals = zip(*((sweep.areas(), sweep.total) for sweep in sweeps), strict=True)
        return np.array(areas), np.array(totals)

    @cached
    def pooled(self) -> tuple[float, ...]:
        """The two areas of all the scores as one."""
        if self.rows.has_few_positives:
            return tuple(segment_areas(self.rows.placed(pooled=True).cells(0))[0][0].tolist())
        return sort_scores(self.rows).areas()

    def applied(self, wanted: Measure) -> Measure:
        """A measure as it is applied to class scores, which may refuse it."""
        metric = wanted.metric
        if metric.reads not in ("scores", "class scores"):
            raise InputError(f"{metric.name} needs {metric.reads}, not class sweeps.")
        return metric.applied(wanted, self.schema, MODEL)


class ClassSweeps(Summary[ClassState]):
    """Each class's score against the rest. Make one with `rocsolid.class_sweeps`.

    `cs["cat"]` is that class's Sweep. Averages are over the classes where the metric is defined:
    "macro" counts each alike, "weighted" by its support, and "micro" pools every (row, class)
    score into one Sweep.

    Examples
    --------
    >>> import rocsolid as rs
    >>> scores = [[0.6, 0.3, 0.1], [0.2, 0.3, 0.5], [0.1, 0.1, 0.8]]
    >>> cs = rs.class_sweeps(["a", "b", "c"], scores)
    >>> {label: cs[label].roc_auc() for label in cs}
    {'a': 1.0, 'b': 0.75, 'c': 1.0}
    """

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes, in the order of the score columns."""
        return self._state.schema.labels

    def __len__(self) -> int:
        return len(self.labels)

    def __iter__(self) -> Iterator[Label]:
        return iter(self.labels)

    def __getitem__(self, label: LabelLike) -> Sweep:
        """The Sweep of one class's score against the rest."""
        return wrap(Sweep, sort_scores(self._state.rows, place_of(label, self.labels)))

    def micro(self) -> Sweep:
        """The Sweep of every (row, class) score, positive where the row is of that class."""
        return wrap(Sweep, sort_scores(self._state.rows))

    def _area(self, area: int, average: Average | None, label: Any) -> float:
        if label is not None:
            return state_of(self[label]).areas()[area]
        check_choice("average", average, AVERAGES)
        if average == "micro":
            return self._state.pooled[area]
        areas, totals = self._state.by_class
        return float(class_mean(areas[None, :, area], totals[None, :, 0], average)[0])

    def roc_auc(self, *, average: Average = "macro", label: LabelLike | None = None) -> float:
        """The one-vs-rest ROC AUC, averaged or of one class.

        Parameters
        ----------
        average : {"macro", "micro", "weighted"}, default "macro"
            Count each class alike, pool all the scores, or count each class by its support.
        label : label, optional
            The one class wanted, in place of an average.

        Returns
        -------
        float
            A class with no positives or no negatives is NaN, and is left out of the mean.

        Examples
        --------
        >>> import rocsolid as rs
        >>> scores = [[0.6, 0.3, 0.1], [0.2, 0.3, 0.5], [0.1, 0.1, 0.8]]
        >>> cs = rs.class_sweeps(["a", "b", "c"], scores)
        >>> round(cs.roc_auc(), 3), cs.roc_auc(label="b")
        (0.917, 0.75)
        """
        return self._area(AUC, average, label)

    def average_precision(
        self, *, average: Average = "macro", label: LabelLike | None = None
    ) -> float:
        """The one-vs-rest average precision. `average` and `label` are as for `roc_auc`."""
        return self._area(AP, average, label)

    def per_class(self) -> Table:
        """A row for each class: support, ROC AUC, average precision, and AP's baseline."""
        areas, totals = self._state.by_class
        return Table(
            {
                "label": object_column(self.labels),
                "support": totals[:, 0],
                "roc_auc": areas[:, AUC],
                "average_precision": areas[:, AP],
                "prevalence": totals[:, 0] / totals.sum(axis=1),
            }
        )

    def _value(self, wanted: Measure) -> float:
        return wanted.metric.of_rows(self._state.applied(wanted), self._state.rows)

    def roc_auc_ovo(self, *, average: Average = "macro") -> float:
        """Hand and Till's one-vs-one AUC.

        Parameters
        ----------
        average : {"macro", "weighted"}, default "macro"
            Count each pair of classes alike, or by its share of the rows.

        Returns
        -------
        float
            The mean, over pairs, of how well each of the two classes' scores separates the pair.

        Examples
        --------
        >>> import rocsolid as rs
        >>> scores = [[0.6, 0.3, 0.1], [0.2, 0.3, 0.5], [0.1, 0.1, 0.8]]
        >>> cs = rs.class_sweeps(["a", "b", "c"], scores)
        >>> round(cs.roc_auc_ovo(), 3)
        0.917
        """
        check_choice("average", average, ("macro", "weighted"))
        return self._value(measure("roc_auc_ovo", average))

    def top_k_accuracy(self, k: int = 2) -> float:
        """The share of rows whose true class is among the `k` best scores.

        A tie earns the credit that breaking it at random would earn on average.
        """
        return self._value(measure("top_k_accuracy", k=check_count("k", k)))

    def __add__(self, other: "ClassSweeps") -> "ClassSweeps":
        """The sweeps of the rows of both, which must have the same classes."""
        if not isinstance(other, ClassSweeps):
            return NotImplemented
        check_same_labels(self.labels, other.labels)
        a, b = (ModelRows(state_of(one).given, MODEL) for one in (self, other))
        if (a.truth.ndim, a.lower_is_positive) != (b.truth.ndim, b.lower_is_positive):
            raise InputError(
                f"The two differ in {option('lower_is_positive')}, or only one is multilabel, "
                "so they do not add."
            )
        scores = joined_scores(a.scores.values, b.scores.values)
        both = added_rows(a, b, scores=scores, lower_is_positive=a.lower_is_positive)
        return wrap(ClassSweeps, ClassState(both))

    def __repr__(self) -> str:
        table, shown = self.per_class(), self._state.schema.shown()
        return repr(Table({name: table[name][shown] for name in table}))
