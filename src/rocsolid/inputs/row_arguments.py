"""The arguments of `evaluate` that have an entry for each row, before they are checked."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from rocsolid.inputs.arrays import library, to_numpy
from rocsolid.inputs.axes import PositionGrid, top_along
from rocsolid.inputs.classes import check_labels
from rocsolid.inputs.front_door import Arguments, by_model
from rocsolid.inputs.labels import Labels, encode_column
from rocsolid.inputs.slices import check_slices, slicing_columns
from rocsolid.results.errors import InputError, listed


class RowArguments(NamedTuple):
    """`scores`, `predicted` and `confidence` are by model, and `by` is by name."""

    y_true: Any
    scores: Arguments
    predicted: Arguments
    sample_weight: Any = None
    by: Mapping[str, Any] = {}
    cluster: Any = None
    ids: Any = None
    confidence: Mapping[str, tuple[str, Any]] = {}

    @classmethod
    def of(
        cls,
        y_true: Any,
        y_score: Any,
        y_pred: Any,
        *,
        sample_weight: Any = None,
        by: Any = None,
        cluster: Any = None,
        ids: Any = None,
        confidence: Any = None,
    ) -> "RowArguments":
        """Those of a call."""
        scores, predicted = by_model(y_score, y_pred)
        sure = {} if confidence is None else _confidences(confidence, scores, predicted)
        return cls(
            y_true, scores, predicted, sample_weight, slicing_columns(by), cluster, ids, sure
        )

    @classmethod
    def taken_from(cls, given: dict[str, Any]) -> "RowArguments":
        """Those among a call's arguments, which are left with only the options."""
        names = "y_true", "y_score", "y_pred", "sample_weight", "by", "cluster", "ids", "confidence"
        return cls.of(**{name: given.pop(name, None) for name in names})

    def as_top_classes(self, axis: int | None, labels: Any) -> "tuple[RowArguments, Any] | None":
        """With each row's top class in place of one model's scores, and the class of each column.

        That saves copying the scores where only counts are wanted. It is None unless there are over
        two classes, in an array that has the truth's shape but for their axis.
        """
        if len(self.scores) != 1 or self.predicted:
            return None
        ((model, (name, values)),) = self.scores.items()
        are_arrays = (
            type(one) is np.ndarray or library(one) == "torch" for one in (values, self.y_true)
        )
        if not all(are_arrays) or (axis is None and values.ndim != 2):
            return None
        scores, grid = to_numpy(values, name), PositionGrid(tuple(self.y_true.shape), axis or 1)
        if scores.dtype.kind != "f" or not grid.has_classes(scores):
            return None
        classes = range(scores.shape[grid.axis]) if labels is None else check_labels(labels)
        if not 2 < len(classes) == scores.shape[grid.axis]:
            return None
        if (top := top_along(scores, grid.axis % scores.ndim)) is None:
            return None
        predicted = (
            top if [*classes] == [*range(len(classes))] else np.array(classes)[top]
        ).reshape(grid.shape)
        return self._replace(scores={}, predicted={model: (name, predicted)}), tuple(classes)

    def flattened(
        self, axis: int, labels: Any, marks: Sequence[Any], clustered: bool
    ) -> "RowArguments":
        """With a row for each pixel or token. If `clustered`, images are the default clusters."""
        truth = to_numpy(self.y_true, "y_true")
        if truth.ndim == 1 and all(np.ndim(own) < 3 for _, own in self.scores.values()):
            return self
        scores = {model: (name, to_numpy(own, name)) for model, (name, own) in self.scores.items()}
        grid = PositionGrid.of(truth, [own for _, own in scores.values()], axis, labels, marks)

        def rows(given: Arguments, classes: bool = False) -> Arguments:
            return {
                model: (name, grid.rows(to_numpy(own, name), name, classes))
                for model, (name, own) in given.items()
            }

        def beside(values: Any, name: str) -> Any:
            return None if values is None else grid.beside(values, name)

        def coded(column: Any, name: str) -> Any:
            if not grid.is_by_image(column):
                return beside(column, name)
            if name == "cluster":
                values, codes = encode_column(column, name, classes_only=False)
            else:
                values, codes = check_slices(column, name, grid.shape[0], None, 1)
            return Labels(values, codes.repeat(grid.each))

        images = np.arange(grid.shape[0]) if clustered and len(grid.shape) > 1 else None
        cluster = images if self.cluster is None else self.cluster
        return RowArguments(
            grid.rows(truth, "y_true"),
            rows(scores, classes=True),
            rows(self.predicted),
            beside(self.sample_weight, "sample_weight"),
            {name: coded(own, name) for name, own in self.by.items()},
            None if cluster is None else coded(cluster, "cluster"),
            beside(self.ids, "ids"),
            rows(self.confidence),
        )


def _confidences(given: Any, scores: Arguments, predicted: Arguments) -> Arguments:
    if isinstance(given, Real):
        raise InputError(
            f"confidence is the probability of each answer, and {given} is a single number. For "
            "the confidence level of the intervals, give level=."
        )
    if isinstance(given, Mapping):
        found = {str(key): (f"confidence[{key!r}]", own) for key, own in given.items()}
    elif len(predicted) > 1:
        raise InputError("y_pred has several models. Give confidence as a dict by model too.")
    else:
        found = {next(iter(predicted or scores)): ("confidence", given)}
    if odd := [model for model in found if model not in predicted or model in scores]:
        raise InputError(
            f"A confidence goes with predicted labels and no scores, which is not what "
            f"{listed(odd)} has. Give it beside y_pred alone; probabilities in y_score are "
            "confidences already."
        )
    return found
