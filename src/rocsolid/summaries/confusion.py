"""The Confusion: the weight of each pair of true and predicted class."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from rocsolid._core.counting import Cells, submatrix
from rocsolid._core.threads import cached
from rocsolid._core.weights import Weights
from rocsolid.inference.counts import Counts, class_counts
from rocsolid.inputs.arrays import refuse
from rocsolid.inputs.classes import check_labels, place_of, plain_pair
from rocsolid.inputs.front_door import MODEL
from rocsolid.inputs.numbers import check_scores
from rocsolid.inputs.predictions import Predictions
from rocsolid.inputs.schema import Schema
from rocsolid.inputs.weights import check_addable, joined_weights
from rocsolid.measures.metric import Measure
from rocsolid.measures.outcomes import OUTCOMES, restated
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.weighted_kappa import WeightedKappa
from rocsolid.results.errors import InputError, check_count, check_share, option
from rocsolid.results.grid import matrix_lines
from rocsolid.results.notebook import MOST_COLUMNS, matrix_html
from rocsolid.results.table import Table, object_column, read_only
from rocsolid.results.types import Array, ArrayLike, LabelLike, LabelsLike
from rocsolid.summaries.counted import Counted
from rocsolid.summaries.merging import (
    check_as_observed,
    merged_labels,
    relabelling,
    shared_positive,
)
from rocsolid.summaries.summary import state_of, wrap

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class MatrixState:
    """The data of a Confusion.

    Attributes:
        cells: Only the pairs that occur, so that many classes take little memory.
        source: Gives the rows, where the cells cannot give every interval: with sampling weights
            or clusters.
        no_interval: Why it has no intervals, if it has none.
    """

    schema: Schema
    cells: Cells
    source: Callable[[], Predictions] | None = None
    no_interval: str | None = None

    @classmethod
    def of(cls, rows: Predictions) -> "MatrixState":
        """Count one model's rows, and keep a copy of them if intervals will need it."""
        cells = OUTCOMES.of(ModelRows(rows, MODEL))
        assert isinstance(cells, Cells)
        kept = rows.schema.sampling or rows.schema.clustered
        return cls(rows.schema, cells, partial(replace, rows.owned()) if kept else None)

    @cached
    def observed(self) -> Counts:
        """Each class's counts, before any change of prevalence."""
        counts = class_counts(self.cells, self.cells.weight, len(self.schema.labels))
        return Counts(*(cell[0] for cell in counts))

    def weights(self) -> Array:
        """The weight of each cell, at the restated prevalence if there is one."""
        if self.schema.prevalence is None:
            return self.cells.weight
        with np.errstate(invalid="ignore"):
            scale = restated(self.observed, self.schema).positives / self.observed.positives
        return np.asarray(self.cells.weight * scale[self.cells.first])

    def submatrix(self, classes: Array) -> Array:
        """The rows and columns of some classes."""
        return submatrix(self.cells, self.weights(), len(self.schema.labels), classes)

    def cells_as_rows(self) -> Predictions:
        """A weighted row for each cell."""
        true, predicted, weight, square = self.cells
        weights = Weights(weight, self.schema.sampling, square)
        return Predictions.of_one_model(self.schema, true, weights, predicted=predicted)

    def rows(self) -> Predictions:
        """Rows that give every interval."""
        if self.source is None:
            return self.cells_as_rows()
        rows = self.source()
        return replace(rows, schema=replace(rows.schema, prevalence=self.schema.prevalence))


class Confusion(Counted[MatrixState]):
    """A labelled confusion matrix: rows are the truth and columns the prediction.

    Make one from rows with `rocsolid.confusion`, or from a square matrix of counts here.
    Two of them add up to the matrix of all their rows.

    Every metric takes `label=` and `average=`, which `metric` describes.

    Parameters
    ----------
    matrix : array-like of shape (n_classes, n_classes)
        Counts or weights of zero or more.
    labels : array-like of shape (n_classes,), optional
        The class of each row and column. By default 0, 1 and so on.
    pos_label : label, optional
        The positive class, where it is not plain.

    Examples
    --------
    >>> cm = Confusion([[60, 12], [15, 26]], labels=["Good", "Poor"], pos_label="Poor")
    >>> round(cm.recall(), 3), round(cm.precision(label="Good"), 3)
    (0.634, 0.8)
    """

    def __init__(
        self,
        matrix: ArrayLike,
        labels: LabelsLike | None = None,
        *,
        pos_label: LabelLike | None = None,
    ) -> None:
        counts = _check_matrix(matrix)
        classes = tuple(range(len(counts))) if labels is None else check_labels(labels)
        if len(classes) != len(counts):
            raise InputError(
                f"matrix has {len(counts)} rows but {option('labels')} names {len(classes)} "
                "classes. Name the class of each row."
            )
        true, predicted = counts.nonzero()
        weight = counts[true, predicted]
        positive = None if pos_label is None else place_of(pos_label, classes, "pos_label")
        if pos_label is None and (pair := plain_pair(classes)) and pair[1] in classes:
            positive = classes.index(pair[1])
        cells = Cells(true, predicted, weight, weight)
        orders: dict[str | None, Any] = {} if labels is None else {None: classes}
        self._state = MatrixState(replace(Schema.of(classes, positive), orders=orders), cells)

    def _value(self, applied: Measure) -> float:
        if not isinstance(applied.metric, WeightedKappa):
            return super()._value(applied)
        state = self._state
        return float(applied.metric.of_cells(applied, state.cells, state.schema).kappa[0])

    @property
    def matrix(self) -> Array:
        """The weight of each pair: `matrix[i, j]` is true `labels[i]` predicted as `labels[j]`."""
        return read_only(self._state.submatrix(np.arange(len(self.labels))))

    def to_pandas(self) -> "pd.DataFrame":
        """A copy of `matrix` as a DataFrame, with the index "true" and the columns "predicted"."""
        import pandas as pd

        true, predicted = (pd.Index(self.labels, name=name) for name in ("true", "predicted"))
        return pd.DataFrame(self.matrix, true, predicted, copy=True)

    def at_prevalence(self, prevalence: float) -> "Confusion":
        """The matrix to expect where positives are this share of the rows.

        Recall and specificity stay as they are; precision, NPV, accuracy and the like change.

        Parameters
        ----------
        prevalence : float
            The positive class's share, between 0 and 1.

        Returns
        -------
        Confusion
            A new matrix, with its two rows rescaled.

        Examples
        --------
        >>> round(Confusion([[90, 10], [10, 90]]).at_prevalence(0.01).precision(), 3)
        0.083
        """
        state = self._state
        if len(self.labels) != 2 or self.positive is None:
            raise InputError(
                f"{option('prevalence')} is the share of the positive one of two classes. "
                f"Name that class with {option('pos_label')}."
            )
        share = check_prevalence(prevalence, state.observed.positives.all())
        return wrap(Confusion, replace(state, schema=replace(state.schema, prevalence=share)))

    def most_confused(self, n: int = 10) -> Table:
        """The `n` heaviest mistakes: `true`, `predicted`, `count`, `share` of the true class."""
        state, labels = self._state, object_column(self._state.schema.answers)
        (true, predicted, observed, _), weight = state.cells, state.weights()
        wrong = np.flatnonzero(true != predicted)
        wrong = wrong[np.argsort(-weight[wrong], kind="stable")[: check_count("n", n, 0)]]
        return Table(
            {
                "true": labels[true[wrong]],
                "predicted": labels[predicted[wrong]],
                "count": weight[wrong],
                "share": observed[wrong] / state.observed.positives[true[wrong]],
            }
        )

    def __add__(self, other: "Confusion") -> "Confusion":
        """The matrix of the rows of both, over the classes of either."""
        if not isinstance(other, Confusion):
            return NotImplemented
        mine, theirs = states = self._state, state_of(other)
        sampling = mine.schema.sampling
        check_addable(sampling, theirs.schema.sampling, any(s.schema.clustered for s in states))
        for state in states:
            check_as_observed(state.schema.prevalence, state.no_interval)
        positive = shared_positive(self.positive, other.positive)
        labels = merged_labels(self.labels, other.labels)
        if len(labels) > 2 and None in (self.positive, other.positive):
            positive = None  # A batch of only 0 and 1 does not make 1 the positive class of all.
        schema = Schema.of(labels, None if positive is None else labels.index(positive))
        orders = (mine.schema.orders, theirs.schema.orders)
        schema = replace(schema, orders=max(orders, key=lambda own: len(own.get(None, ()))))
        parts = [ModelRows(state.rows(), MODEL) for state in states]
        places = [relabelling(state.schema.labels, labels) for state in states]
        truth, predicted = np.hstack(
            [to.take([rows.truth, rows.predicted]) for to, rows in zip(places, parts, strict=True)]
        )
        first, second = parts
        weights = joined_weights(first.weights, second.weights, len(first.truth), len(second.truth))
        both = Predictions.of_one_model(schema, truth, weights, predicted=predicted)
        return wrap(Confusion, MatrixState.of(both))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Confusion):
            return NotImplemented
        mine, theirs = ((*s.cells[:2], s.weights()) for s in (self._state, state_of(other)))
        same_classes = (self.labels, self.positive) == (other.labels, other.positive)
        return same_classes and all(map(np.array_equal, mine, theirs))

    def __hash__(self) -> int:
        return hash((self.labels, self.positive))

    def __repr__(self) -> str:
        lines = None
        if len(self.labels) <= 20:
            shown = self._state.schema.shown()
            lines = matrix_lines(
                [self.labels[at] for at in shown], self.matrix[np.ix_(shown, shown)]
            )
        if lines is None:
            count = len(self.labels)
            return f"Confusion of {count:,} classes; most confused:\n{self.most_confused(5)}"
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        if len(self.labels) > MOST_COLUMNS:
            worst = self.most_confused()._repr_html_()
            return f"<p>Confusion of {len(self.labels):,} classes; most confused:</p>{worst}"
        shown = self._state.schema.shown()
        return matrix_html([self.labels[at] for at in shown], self.matrix[np.ix_(shown, shown)])


def check_prevalence(prevalence: object, has_both: object) -> float:
    """A share of positives to restate some rows for."""
    if not has_both:
        raise InputError(
            f"{option('prevalence')} rescales the two classes, but the rows hold only one. "
            "Add rows of the other."
        )
    return check_share("prevalence", prevalence)


def _check_matrix(matrix: Any) -> Array:
    counts, low, high = check_scores(matrix, "matrix")
    counts = counts.reshape(1, 1) if counts.shape == (1,) else counts
    if counts.ndim != 2 or counts.shape[0] != counts.shape[1]:
        raise InputError(f"matrix has shape {counts.shape}. Give a square matrix of counts.")
    if low < 0 or high == np.inf:
        bad = (counts < 0) | np.isinf(counts)
        refuse("matrix", bad, "negative or infinite count", "Give counts of zero or more.")
    whole = counts.sum(dtype=np.float64) < 2.0**62 and not (counts % 1).any()
    return counts.astype(np.int64 if whole else np.float64)
