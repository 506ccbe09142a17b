"""Check one batch against what came before it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from rocsolid.inputs.arrays import check_length, column_names, warn_of_indexes
from rocsolid.inputs.classes import MAX_CLASSES, binary_pair, check_same_type, codes_in
from rocsolid.inputs.labels import Labels, encode
from rocsolid.inputs.numbers import Scores, as_numbers, check_scores, softmax_of
from rocsolid.inputs.sample import check_sample, keep
from rocsolid.inputs.truth import class_truth, label_sets, rows_in
from rocsolid.report.options import Options
from rocsolid.results.errors import InputError, listed, quoted
from rocsolid.results.types import Array, Label


@dataclass(frozen=True)
class Form:
    """What every batch must have in common, and the classes seen so far.

    Attributes:
        columns: The class of each score or multilabel column; empty if there are no such columns.
        scores: The type of the scores, or "" for none.
        positive: The positive class of a score, which must be known from the first batch on.
    """

    multilabel: bool
    columns: tuple[Label, ...]
    scores: str
    predicted: bool
    sampling: bool
    positive: Label | None
    classes: tuple[Label, ...]

    def _described(self) -> str:
        scores = f"{self.scores} scores" + f" for {listed(self.columns)}" * bool(self.columns)
        parts = ["multilabel truth"] * self.multilabel + [scores] * bool(self.scores)
        parts += ["predicted labels"] * self.predicted + [
            f"{'' if self.sampling else 'no '}sampling weights"
        ]
        return ", ".join(
            parts + [f"the positive class {quoted(self.positive)}"] * (self.positive is not None)
        )

    def joined(self, other: "Form", options: Options) -> "Form":
        """The form of both. The classes already seen keep their places."""
        if replace(self, classes=()) != replace(other, classes=()):
            raise InputError(
                f"The earlier rows have {self._described()}; the new ones have "
                f"{other._described()}. Give every batch in the same form, and name the classes "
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


class Rows(NamedTuple):
    """Checked rows that share no memory with the caller. Labels are codes into a Form's classes."""

    truth: Array
    scores: Array | None
    predicted: Array | None
    weight: Array | None

    @classmethod
    def joined(cls, batches: Sequence["Rows"]) -> "Rows":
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


def counts_for_nothing(y_true: Any, sample_weight: Any) -> bool:
    """Whether a batch has no rows, or none with any weight, as the last of an epoch may."""
    if (
        getattr(y_true, "ndim", 1)
        and hasattr(y_true, "__len__")
        and not hasattr(y_true, "toarray")
        and not len(y_true)
    ):
        return True
    return sample_weight is not None and not as_numbers(sample_weight, "sample_weight").any()


def check_batch(
    y_true: Any,
    y_score: Any,
    y_pred: Any,
    sample_weight: Any,
    options: Options,
    before: Form | None,
) -> tuple[Form, Rows]:
    """The form of all the rows with this batch, and the batch. Nothing is changed."""
    if y_score is None and y_pred is None:
        raise InputError("There is nothing to add. Give y_score, y_pred or both.")
    warn_of_indexes(
        {"y_true": y_true, "y_score": y_score, "y_pred": y_pred, "sample_weight": sample_weight}
    )
    named = {
        name: encode(y, name)
        for name, y in (("y_true", y_true), ("y_pred", y_pred))
        if y is not None
    }
    size = rows_in(named["y_true"])
    scores = None if y_score is None else check_scores(y_score)
    sample, kept = check_sample(size, sample_weight, options.weight_kind)
    for name, column in named.items():
        check_length(name, rows_in(column), size)
        named[name] = keep(column, kept)
    if scores is not None:
        check_length("y_score", len(scores.values), size)
        scores = keep(softmax_of(scores, "y_score") if options.softmax else scores, kept)
    labels = options.labels if before is None or not before.columns else before.columns
    single = [column for column in named.values() if isinstance(column, Labels)]
    columns: tuple[Label, ...] = ()
    if len(single) < len(named):
        names = column_names(y_true), column_names(y_pred)
        labels = column_names(y_score) if labels is None and names[0] is None else labels
        matrices, columns = label_sets(
            dict(zip(named, zip(named.values(), names, strict=False), strict=False)),
            labels,
            options.pos_label,
        )
        named = dict(zip(named, matrices, strict=True))
    if scores is not None and (columns or scores.values.ndim == 2):
        _, scores, columns = class_truth(
            named["y_true"], scores, columns or labels, column_names(y_true), column_names(y_score)
        )
    form = _form(
        single,
        len(single) < len(named),
        columns,
        scores,
        y_pred is not None,
        sample.sampling,
        options,
    )
    form = form if before is None else before.joined(form, options)
    truth, *said = (
        codes_in(c, form.classes, name).astype(np.int32) if isinstance(c, Labels) else c
        for name, c in named.items()
    )
    _check_threshold(form, scores, options)
    return form, Rows(
        truth,
        None if scores is None else scores.values.copy(),
        said[0] if said else None,
        sample.owned().weight,
    )


def _form(
    single: Sequence[Labels],
    multilabel: bool,
    columns: tuple[Label, ...],
    scores: Scores | None,
    predicted: bool,
    sampling: bool,
    options: Options,
) -> Form:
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
    return Form(
        multilabel,
        columns,
        "" if scores is None else scores.values.dtype.name,
        predicted,
        sampling,
        positive,
        classes,
    )


def _check_threshold(form: Form, scores: Scores | None, options: Options) -> None:
    if options.threshold is not None and form.positive is None and not (form.multilabel and scores):
        raise InputError(
            "threshold= needs one score per row or label to cut. Leave it out, or name a "
            "class with pos_label=."
        )
    if (
        form.multilabel
        and scores
        and not (scores.are_probabilities or form.predicted or options.threshold is not None)
    ):
        raise InputError(
            "Multilabel scores outside 0 to 1 need threshold=, such as 0 for logits, since "
            "the rows are not kept."
        )
