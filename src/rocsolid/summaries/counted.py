"""What every kind of confusion summary can be asked."""

from abc import ABC, abstractmethod
from typing import Any, Literal, Protocol, TypeVar

import numpy as np

from rocsolid.inference.counts import Counts
from rocsolid.inputs.front_door import MODEL
from rocsolid.inputs.schema import Schema
from rocsolid.measures.count_metric import of_counts, statistic_of
from rocsolid.measures.metric import Measure
from rocsolid.measures.outcomes import restated
from rocsolid.measures.registry import measure
from rocsolid.results.errors import InputError, check_choice
from rocsolid.results.expressions import Expression, parse_expression
from rocsolid.results.table import Table, object_column, read_only
from rocsolid.results.types import Array, Average, Label, LabelLike
from rocsolid.summaries.summary import Summary

_AXES = {"row": (-1,), "column": (-2,), "total": (-2, -1)}
_AXES |= {"true": _AXES["row"], "pred": _AXES["column"], "all": _AXES["total"]}
_PER_CLASS = ("precision", "recall", "specificity", "f1")


class HasCounts(Protocol):
    """The state of a confusion summary."""

    @property
    def schema(self) -> Schema:
        """The classes, and the prevalence that the counts are to be restated for."""

    @property
    def observed(self) -> Counts:
        """Each class's counts, before any change of prevalence."""


State = TypeVar("State", bound=HasCounts)


class Counted(Summary[State], ABC):
    """The counts of each class against the rest, and the metrics that follow from them.

    Each metric gives a float, NaN where it is undefined. `label=` asks for one class against the
    rest, and `average=` for "macro", "micro" or "weighted". With neither, the metric is that of
    the positive class, or of all classes where it has such a form, as accuracy and MCC have.
    """

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes, in the order of the matrix."""
        return self._state.schema.labels

    @property
    def positive(self) -> Label | None:
        """The positive class, if there is one."""
        place = self._state.schema.positive
        return None if place is None else self.labels[place]

    @property
    @abstractmethod
    def matrix(self) -> Array:
        """The weights, with the truth along the rows and the prediction along the columns."""

    def normalized(
        self, by: Literal["row", "column", "total", "true", "pred", "all"] = "row"
    ) -> Array:
        """The matrix as shares of each row (truth), each column (prediction) or the total.

        Parameters
        ----------
        by : {"row", "column", "total"}, default "row"
            By row the diagonal is recall, and by column it is precision. scikit-learn's words
            "true", "pred" and "all" work too.

        Returns
        -------
        ndarray of the shape of `matrix`
            An empty row or column is NaN.

        Examples
        --------
        >>> import rocsolid as rs
        >>> cm = rs.Confusion([[6, 2], [1, 1]], labels=["cat", "dog"])
        >>> cm.normalized().tolist()
        [[0.75, 0.25], [0.5, 0.5]]
        """
        check_choice("by", by, list(_AXES))
        matrix = self.matrix
        with np.errstate(invalid="ignore"):
            return read_only(matrix / matrix.sum(axis=_AXES[by], keepdims=True))

    def _value(self, applied: Measure) -> float:
        return float(statistic_of(applied, self._state.schema).of(self._state.observed.floats()))

    def metric(
        self,
        name: str,
        *,
        label: LabelLike | None = None,
        average: Average | None = None,
        **options: float | str,
    ) -> float:
        """Any registered count metric, by name.

        Parameters
        ----------
        name : str
            Such as "recall" or "fbeta".
        label : label, optional
            The class to set against the rest.
        average : {"macro", "micro", "weighted"}, optional
            Count each class alike, pool their counts, or count each by its support. With neither
            this nor `label`, the metric is that of the positive class, or of all classes where it
            has such a form, as accuracy and MCC have.
        **options : float or str
            The metric's own, such as `beta=2`.

        Returns
        -------
        float
            NaN where the metric is undefined.

        Examples
        --------
        >>> import rocsolid as rs
        >>> cm = rs.Confusion([[6, 2], [1, 1]], labels=["cat", "dog"])
        >>> cm.metric("recall", label="dog"), cm.metric("recall", average="macro")
        (0.5, 0.625)
        """
        return self._value(for_matrix(measure(name, average, label, **options), self._state.schema))

    def per_class(self, *metrics: str) -> Table:
        """Each class against the rest.

        Parameters
        ----------
        *metrics : str
            Count metrics, such as "npv" or "fbeta(beta=2)". By default precision, recall,
            specificity and F1.

        Returns
        -------
        Table
            A row for each class: `label`, `support`, `tp`, `fp`, `fn`, `tn` and the metrics.

        Examples
        --------
        >>> import rocsolid as rs
        >>> cm = rs.Confusion([[6, 2], [1, 1]], labels=["cat", "dog"])
        >>> cm.per_class("recall").recall.tolist()
        [0.75, 0.5]
        """
        counts = restated(self._state.observed, self._state.schema)
        columns = {"label": object_column(self.labels), "support": counts.positives}
        return Table(columns | count_columns(counts, metrics or _PER_CLASS))

    def accuracy(self, *, label: LabelLike | None = None, average: Average | None = None) -> float:
        """The share of rows predicted rightly."""
        return self.metric("accuracy", label=label, average=average)

    def balanced_accuracy(
        self, *, label: LabelLike | None = None, average: Average | None = None
    ) -> float:
        """The mean recall of the classes that some row truly has."""
        return self.metric("balanced_accuracy", label=label, average=average)

    def precision(self, *, label: LabelLike | None = None, average: Average | None = None) -> float:
        """Of the rows predicted positive, the share that are: TP / (TP + FP)."""
        return self.metric("precision", label=label, average=average)

    def recall(self, *, label: LabelLike | None = None, average: Average | None = None) -> float:
        """Of the positive rows, the share found: TP / (TP + FN). Also called sensitivity."""
        return self.metric("recall", label=label, average=average)

    def specificity(
        self, *, label: LabelLike | None = None, average: Average | None = None
    ) -> float:
        """Of the negative rows, the share predicted negative: TN / (TN + FP)."""
        return self.metric("specificity", label=label, average=average)

    def npv(self, *, label: LabelLike | None = None, average: Average | None = None) -> float:
        """Of the rows predicted negative, the share that are: TN / (TN + FN)."""
        return self.metric("npv", label=label, average=average)

    def fpr(self, *, label: LabelLike | None = None, average: Average | None = None) -> float:
        """Of the negative rows, the share predicted positive: FP / (FP + TN)."""
        return self.metric("fpr", label=label, average=average)

    def fnr(self, *, label: LabelLike | None = None, average: Average | None = None) -> float:
        """Of the positive rows, the share missed: FN / (TP + FN)."""
        return self.metric("fnr", label=label, average=average)

    def f1(self, *, label: LabelLike | None = None, average: Average | None = None) -> float:
        """The harmonic mean of precision and recall."""
        return self.metric("f1", label=label, average=average)

    def fbeta(
        self, beta: float, *, label: LabelLike | None = None, average: Average | None = None
    ) -> float:
        """As F1, with recall counting `beta` times as much as precision."""
        return self.metric("fbeta", label=label, average=average, beta=beta)

    def jaccard(self, *, label: LabelLike | None = None, average: Average | None = None) -> float:
        """The overlap of the true and the predicted positives: TP / (TP + FP + FN)."""
        return self.metric("jaccard", label=label, average=average)

    def youden(self, *, label: LabelLike | None = None, average: Average | None = None) -> float:
        """Recall plus specificity minus 1."""
        return self.metric("youden", label=label, average=average)

    def lr_plus(self, *, label: LabelLike | None = None, average: Average | None = None) -> float:
        """The factor by which a positive prediction multiplies the odds: recall / FPR."""
        return self.metric("lr_plus", label=label, average=average)

    def lr_minus(self, *, label: LabelLike | None = None, average: Average | None = None) -> float:
        """The factor by which a negative prediction multiplies the odds: FNR / specificity."""
        return self.metric("lr_minus", label=label, average=average)

    def diagnostic_odds_ratio(
        self, *, label: LabelLike | None = None, average: Average | None = None
    ) -> float:
        """The odds of a positive prediction among positives over those among negatives."""
        return self.metric("diagnostic_odds_ratio", label=label, average=average)

    def mcc(self, *, label: LabelLike | None = None, average: Average | None = None) -> float:
        """The Matthews correlation of truth and prediction."""
        return self.metric("mcc", label=label, average=average)

    def kappa(
        self,
        *,
        label: LabelLike | None = None,
        average: Average | None = None,
        weights: Literal["linear", "quadratic"] | None = None,
    ) -> float:
        """Cohen's agreement beyond chance.

        Parameters
        ----------
        label, average : optional
            As for `metric`. Weighted kappa takes neither.
        weights : {"linear", "quadratic"}, optional
            Count a disagreement by how many grades apart its classes are, or by the square of
            that. The order is that of `labels`, of an ordered type, or of numbers.

        Returns
        -------
        float
            1 for full agreement, and 0 for that of chance.

        Examples
        --------
        >>> import rocsolid as rs
        >>> cm = rs.Confusion([[4, 1, 0], [1, 3, 1], [0, 1, 4]], labels=["low", "mid", "high"])
        >>> round(cm.kappa(), 3), round(cm.kappa(weights="quadratic"), 3)
        (0.6, 0.8)
        """
        options = {} if weights is None else {"weights": weights}
        return self.metric("kappa", label=label, average=average, **options)


def for_matrix(wanted: Measure, schema: Schema) -> Measure:
    """A measure as it is applied to a confusion summary, which may refuse it."""
    name, reads = wanted.metric.name, wanted.metric.reads
    if reads == "label sets" and schema.multilabel:
        return wanted
    if reads not in ("counts", "grades"):
        raise InputError(f"{name} cannot be had from a confusion matrix: it needs {reads}.")
    return wanted.metric.applied(wanted, schema, MODEL)


def count_measure(expression: Expression) -> Measure:
    """The count metric of one two-class matrix that an expression names."""
    found = measure(expression.metric, **expression.qualifiers)
    if found.metric.reads == "grades":
        raise InputError(f"{found.name} is for three grades or more. Use {found.metric.name}.")
    if found.metric.reads != "counts":
        raise InputError(
            f"{found.metric.name} has no value at a single threshold. Use a metric of the "
            "confusion matrix, such as recall, precision or f1."
        )
    if found.average or found.label is not None or expression.end:
        raise InputError(
            f"No label, average or end of an interval can be used here. Name the plain metric, "
            f"{found.metric.name}."
        )
    return found


def count_columns(counts: Counts, metrics: tuple[str, ...]) -> dict[str, Any]:
    """The four counts and some metrics of them, by name."""
    columns, floats = counts._asdict(), counts.floats()
    return columns | {
        name: of_counts(count_measure(parse_expression(name)), floats)
        for name in metrics
        if name not in columns
    }
