"""The confusion summary for rows that can each have several labels."""

from typing import NamedTuple

import numpy as np

from rocsolid.inference.counts import Counts
from rocsolid.inputs.front_door import MODEL
from rocsolid.inputs.predictions import Predictions
from rocsolid.inputs.schema import Schema
from rocsolid.measures.metric import Measure
from rocsolid.measures.outcomes import label_counts
from rocsolid.measures.rows import ModelRows
from rocsolid.results.table import read_only
from rocsolid.results.types import Array
from rocsolid.summaries.counted import Counted
from rocsolid.summaries.merging import added_rows, check_same_labels
from rocsolid.summaries.summary import state_of, wrap


class LabelSetState(NamedTuple):
    """The data of a MultilabelConfusion. Only one that a figure draws is without its rows."""

    schema: Schema
    observed: Counts
    source: Predictions | None = None

    @classmethod
    def of(cls, rows: Predictions) -> "LabelSetState":
        """Count one model's rows, and keep them."""
        predicted = ModelRows(rows, MODEL).predicted
        return cls(rows.schema, label_counts(rows.truth, predicted, rows.weights.values), rows)

    def rows(self) -> Predictions:
        """The rows."""
        assert self.source is not None
        return self.source


class MultilabelConfusion(Counted[LabelSetState]):
    """A two-by-two matrix for each label. `rocsolid.confusion` gives one for multilabel rows.

    Accuracy with no label or average is subset accuracy. Two of them add up to the
    matrices of all their rows.

    Examples
    --------
    >>> import rocsolid as rs
    >>> cm = rs.confusion([{"a"}, {"a", "b"}], [{"a"}, {"b"}])
    >>> cm.matrix.shape, cm.hamming_loss(), cm.recall(label="a")
    ((2, 2, 2), 0.25, 0.5)
    """

    @property
    def matrix(self) -> Array:
        """`[[tn, fp], [fn, tp]]` for each label: rows are the truth, as in a Confusion."""
        return read_only(self._state.observed.matrices())

    def subset_accuracy(self) -> float:
        """The share of rows with every label right."""
        return self.metric("subset_accuracy")

    def hamming_loss(self) -> float:
        """The share of all labels of all rows that are wrong."""
        return self.metric("hamming_loss")

    def _value(self, applied: Measure) -> float:
        if applied.metric.reads == "counts":
            return super()._value(applied)
        return applied.metric.of_rows(applied, ModelRows(self._state.rows(), MODEL))

    def __add__(self, other: "MultilabelConfusion") -> "MultilabelConfusion":
        """The matrices of the rows of both, which must have the same labels."""
        if not isinstance(other, MultilabelConfusion):
            return NotImplemented
        check_same_labels(self.labels, other.labels)
        a, b = (ModelRows(state_of(one).rows(), MODEL) for one in (self, other))
        both = added_rows(a, b, predicted=np.concatenate([a.predicted, b.predicted]))
        return wrap(MultilabelConfusion, LabelSetState.of(both))

    def __repr__(self) -> str:
        return repr(self.per_class("precision", "recall", "f1"))

    def _repr_html_(self) -> str:
        return self.per_class("precision", "recall", "f1")._repr_html_()
