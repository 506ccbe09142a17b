"""Check one batch against what came before it."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.keys import Scores
from rocsolid.evaluation.options import Options
from rocsolid.inputs.classes import MAX_CLASSES, binary_pair, check_same_type, codes_in
from rocsolid.inputs.front_door import MODEL, CheckedRows, check_rows, one_model
from rocsolid.inputs.labels import Labels
from rocsolid.inputs.numbers import as_numbers
from rocsolid.inputs.one_hot import as_one_class_a_row
from rocsolid.inputs.padding import refuse_padding
from rocsolid.inputs.shapes import as_one_row, has_one_row, is_flat, with_row_axis
from rocsolid.inputs.spelling import slips_explained
from rocsolid.inputs.truth import class_truth, label_sets
from rocsolid.results.errors import InputError, listed, quoted
from rocsolid.results.types import Array, Label


@dataclass(frozen=True)
class BatchSchema:
    """What every batch must have in common, and the classes seen so far.

    Attributes:
        columns: The class of each score or multilabel column; empty if there are no such columns.
        score_type: The type of the scores, or "" for none.
        positive: The positive class of a score, which must be known from the first batch on.
    """

    multilabel: bool
    columns: tuple[Label, ...]
    score_type: str
    predicts: bool
    sampling: bool
    positive: Label | None
    classes: tuple[Label, ...]

    @property
    def two_columns(self) -> bool:
        """Whether each row has one of two classes, and a score for each."""
        return len(self.columns) == 2 and not self.multilabel

    def described(self) -> str:
        columns = f" for {listed(self.columns)}" if self.columns else ""
        parts = {
            "multilabel truth": self.multilabel,
            f"{self.score_type} scores{columns}": self.score_type,
            "predicted labels": self.predicts,
            "sampling weights" if self.sampling else "no sampling weights": True,
            f"the positive class {quoted(self.positive)}": self.positive is not None,
        }
        return ", ".join(part for part, applies in parts.items() if applies)

    def joined(self, other: "BatchSchema", options: Options) -> "BatchSchema":
        """The form of both. The classes already seen keep their places."""
        if self == other:
            return self
        if replace(self, classes=()) != replace(other, classes=()):
            raise InputError(
                f"The earlier rows have {self.described()}; the new ones have "
                f"{other.described()}. Give every batch in the same form, and name the classes "
                "with labels= or pos_label=."
            )
        check_same_type("an earlier batch", self.classes[0], "the new one", other.classes[0])
        classes = tuple(dict.fromkeys(self.classes + other.classes))
        if len(classes) > MAX_CLASSES:
            raise InputError(
                f"There are over {MAX_CLASSES:,} classes, so the labels look like ids. Give "
                "the classes."
            )
        if self.positive is not None and len(classes) > len(self.classes):
            binary_pair(sorted(classes), options.pos_label)
        return replace(self, classes=classes)


class Batch(NamedTuple):
    """Checked rows that share no memory with the caller. Labels are codes, as in a BatchSchema."""

    truth: Array
    scores: Array | None
    predicted: Array | None
    weight: Array | None

    @classmethod
    def joined(cls, batches: Sequence["Batch"]) -> "Batch":
        """Batches as one."""
        if any(rows.weight is not None for rows in batches):
            batches = [
                r if r.weight is not None else r._replace(weight=np.ones(len(r.truth), np.int64))
                for r in batches
            ]
        columns: Any = (
            None if parts[0] is None else np.concatenate(parts)
            for parts in zip(*batches, strict=True)
        )
        return cls(*columns)


def unsqueezed(columns: Sequence[Any], before: BatchSchema | None) -> Sequence[Any]:
    """The truth, scores, predictions and weights, with an axis of rows if one row has lost it.

    That is so where the truth is a single label or set; or where it is as long as a row of earlier
    multilabel or one-hot truth, and holds single values.
    """
    truth = columns[0]
    if isinstance(truth, set | frozenset):
        return [None if own is None else [own] for own in columns]
    alone = isinstance(truth, str | int | float | enum.Enum) or getattr(truth, "shape", None) == ()
    if before and before.columns and not alone:
        width = len(before.columns)
        alone = is_flat(truth, width) and (before.multilabel or is_flat(columns[1], width))
    if not alone:
        return columns
    return [own if own is None or has_one_row(own) else as_one_row(own) for own in columns]


def counts_for_nothing(y_true: Any, sample_weight: Any) -> bool:
    """Whether a batch has no rows, or none with any weight, as the last of an epoch may."""
    if (
        getattr(y_true, "ndim", 1)
        and hasattr(y_true, "__len__")
        and not hasattr(y_true, "toarray")
        and not len(y_true)
    ):
        return True
    return (
        sample_weight is not None
        and not as_numbers(with_row_axis(sample_weight), "sample_weight").any()
    )


def check_batch(
    y_true: Any,
    y_score: Any,
    y_pred: Any,
    sample_weight: Any,
    options: Options,
    before: BatchSchema | None,
) -> tuple[BatchSchema, Batch]:
    """The form of all the rows with this batch, and the batch. Nothing is changed."""
    if y_score is None and y_pred is None:
        raise InputError("There is nothing to add. Give y_score, y_pred or both.")
    rows = check_rows(
        y_true,
        {} if y_score is None else one_model("y_score", y_score),
        {} if y_pred is None else one_model("y_pred", y_pred),
        sample_weight,
        options.weight_kind,
        softmax=options.softmax,
        width=len(before.columns) if before and before.multilabel else None,
    )
    refuse_padding(rows, options.labels)
    with slips_explained(rows, options.labels):
        return _batch(rows, options, before)


def _batch(
    rows: CheckedRows, options: Options, before: BatchSchema | None
) -> tuple[BatchSchema, Batch]:
    labels = options.labels if before is None or not before.columns else before.columns
    if options.pos_label is not None or any(
        isinstance(own.values, Labels) for own in rows.predicted.values()
    ):  # Such rows cannot be multilabel, whatever comes later.
        rows, labels = as_one_class_a_row(rows, labels) or (rows, labels)
    given = {
        name: (values, names) for name, values, names in (rows.truth, *rows.predicted.values())
    }
    named = {name: values for name, (values, _) in given.items()}
    _, scores, score_names = rows.scores.get(MODEL, (None, None, None))
    true_names, weight = rows.truth.columns, rows.weights.values
    single = [column for column in named.values() if isinstance(column, Labels)]
    columns: tuple[Label, ...] = ()
    if len(single) < len(named):
        labels = score_names if labels is None and true_names is None else labels
        matrices, columns = label_sets(given, labels, options.pos_label)
        named = dict(zip(named, matrices, strict=True))
    if scores is not None and (columns or scores.values.ndim == 2):
        _, scores, columns = class_truth(
            named["y_true"], scores, columns or labels, true_names, score_names
        )
    form = _form(
        single,
        len(single) < len(named),
        columns,
        scores,
        bool(rows.predicted),
        rows.weights.sampling,
        options,
    )
    form = form if before is None else before.joined(form, options)
    truth, *predicted = (
        codes_in(c, form.classes, name).astype(np.int32) if isinstance(c, Labels) else c
        for name, c in named.items()
    )
    _check_threshold(form, scores, options)
    return form, Batch(
        truth,
        None if scores is None else scores.values.copy(),
        predicted[0] if predicted else None,
        None if weight is None else weight.copy(),
    )


def _form(
    single: Sequence[Labels],
    multilabel: bool,
    columns: tuple[Label, ...],
    scores: Scores | None,
    predicted: bool,
    sampling: bool,
    options: Options,
) -> BatchSchema:
    for column in single[1:]:
        check_same_type("y_true", single[0].classes[0], "y_pred", column.classes[0])
    classes = columns or tuple(
        options.labels or sorted({label for column in single for label in column.classes})
    )
    positive = None
    if (
        scores is not None
        and not multilabel
        and (len(columns) <= 2 or options.pos_label is not None)
    ):
        positive = binary_pair(classes, options.pos_label)[1]
    return BatchSchema(
        multilabel,
        columns,
        "" if scores is None else scores.values.dtype.name,
        predicted,
        sampling,
        positive,
        classes,
    )


def _check_threshold(form: BatchSchema, scores: Scores | None, options: Options) -> None:
    if options.threshold is not None and form.positive is None and not (form.multilabel and scores):
        raise InputError(
            "threshold= needs one score per row or label to cut. Leave it out, or name a "
            "class with pos_label=."
        )
    if (
        form.multilabel
        and scores
        and not (scores.are_probabilities or form.predicts or options.threshold is not None)
    ):
        raise InputError(
            "Multilabel scores outside 0 to 1 need threshold=, such as 0 for logits, since "
            "the rows are not kept."
        )
