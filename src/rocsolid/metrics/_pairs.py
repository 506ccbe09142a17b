"""True and predicted labels, checked and counted once."""

from functools import cached_property
from typing import Any

import numpy as np

from rocsolid._core.counting import Cells, count_pairs, submatrix
from rocsolid._core.weights import Weights
from rocsolid.inference.counts import Counts, class_counts
from rocsolid.inputs.arrays import check_length
from rocsolid.inputs.classes import check_same_type, codes_in
from rocsolid.inputs.labels import Labels
from rocsolid.inputs.truth import rows_in
from rocsolid.measures.outcomes import label_counts
from rocsolid.metrics._checks import label_list, target, weights
from rocsolid.results.errors import InputError, listed
from rocsolid.results.types import Array


class Pairs:
    """`truth` and `predicted` are codes into `classes`, or for multilabel rows boolean matrices."""

    def __init__(
        self,
        y_true: Any,
        y_pred: Any,
        sample_weight: Any,
        names: tuple[str, str] = ("y_true", "y_pred"),
    ) -> None:
        true, predicted = target(y_true, names[0]), target(y_pred, names[1])
        check_length(names[1], rows_in(predicted), rows_in(true), names[0])
        self.weight = weights(sample_weight, rows_in(true))
        self.multilabel = not isinstance(true, Labels)
        self.classes: list[Any]
        if isinstance(true, Labels) and isinstance(predicted, Labels):
            check_same_type(names[0], true.classes[0], names[1], predicted.classes[0])
            self.classes = sorted({*true.classes, *predicted.classes})
            self.true_classes = true.classes
            self.truth, self.predicted = (
                codes_in(side, self.classes, "") for side in (true, predicted)
            )
        elif (
            isinstance(true, Labels)
            or isinstance(predicted, Labels)
            or true.shape != predicted.shape
        ):
            raise InputError(
                f"{names[0]} and {names[1]} differ in shape. Give both as one label per row, or "
                "both as matrices with the same columns."
            )
        else:
            self.classes = list(range(true.shape[1]))
            self.truth = true
            self.predicted = predicted
        self._floats = any(
            getattr(getattr(y, "dtype", None), "kind", "") == "f"
            or (isinstance(y, list) and isinstance(y[0], float))
            for y in (y_true, y_pred)
        )

    def names(self) -> list[str]:
        """The classes as text. Labels that came as floats are spelt so."""
        floats = self._floats and not self.multilabel
        return [str(float(label) if floats else label) for label in self.classes]

    def single_label(self) -> "Pairs":
        """Refuse multilabel rows."""
        if self.multilabel:
            raise InputError(
                "The rows are multilabel, which this function does not take. Give one label "
                "per row."
            )
        return self

    @cached_property
    def cells(self) -> Cells:
        """The weight of each pair of classes."""
        return count_pairs(
            self.truth, self.predicted, (len(self.classes),) * 2, Weights(self.weight)
        )

    def places(self, labels: Any) -> Array:
        """The place of each label among the classes; -1 for one that no row has."""
        if labels is None:
            return np.arange(len(self.classes))
        wanted = label_list(labels)
        place = {label: at for at, label in enumerate(self.classes)}
        places = np.array([place.get(label, -1) for label in wanted])
        if self.multilabel and (places < 0).any():
            odd = [label for label in wanted if label not in place]
            raise InputError(
                f"labels holds {listed(odd)}, but the columns are 0 to {len(place) - 1}. Give "
                "column numbers."
            )
        return places

    def matrix(self, labels: Any) -> Array:
        """The confusion matrix of some labels. Rows of any other are left out."""
        places, cells = self.single_label().places(labels), self.cells
        if labels is not None and set(label_list(labels)).isdisjoint(self.true_classes):
            raise InputError(
                f"None of the labels {listed(label_list(labels))} is in the truth. Name one "
                "that is."
            )
        return submatrix(cells, cells.weight, len(self.classes), places)

    @cached_property
    def _counts(self) -> Array:
        """Each class's four counts, and last those of a class that no row has."""
        if self.multilabel:
            return np.array(label_counts(self.truth, self.predicted, self.weight))
        tp, fp, fn, _ = (
            cell[0] for cell in class_counts(self.cells, self.cells.weight, len(self.classes))
        )
        tp, fp, fn = (np.append(cell, 0) for cell in (tp, fp, fn))
        return np.array([tp, fp, fn, self.cells.weight.sum() - tp - fp - fn])

    def counts(self, labels: Any) -> Counts:
        """The counts of each of some labels against the rest."""
        return Counts(*self._counts[:, self.places(labels)])

    def row_counts(self, labels: Any) -> Counts:
        """The counts of each multilabel row over some labels, without its weight."""
        if not self.multilabel:
            raise InputError("Counts by sample are for multilabel rows. Ask for another average.")
        at = slice(None) if labels is None else self.places(labels)
        true, predicted = self.truth[:, at], self.predicted[:, at]
        tp, positives, flagged = (row_sums(cells) for cells in (true & predicted, true, predicted))
        return Counts(tp, flagged - tp, positives - tp, true.shape[1] - positives - flagged + tp)

    def wrong(self) -> Array:
        """How many labels each row has wrong; for one label per row, whether it has."""
        differ = self.truth != self.predicted
        return row_sums(differ) if self.multilabel else np.asarray(differ)


def row_sums(flags: Array) -> Array:
    """The number of true values in each row. `einsum` is the quick way along short rows."""
    return np.asarray(np.einsum("ij->i", flags.view(np.uint8), dtype=np.int64))
