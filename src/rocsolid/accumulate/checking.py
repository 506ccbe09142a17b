"""Check one batch against what came before it."""

import contextlib
import enum
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rocsolid._core.keys import Scores
from rocsolid.accumulate.batch import BatchSchema, CheckedBatch, Keeps, Remarks
from rocsolid.evaluation.given_thresholds import thresholds_for
from rocsolid.evaluation.options import Options
from rocsolid.inputs.classes import binary_pair, check_same_type, codes_in
from rocsolid.inputs.front_door import MODEL, CheckedRows, check_rows, one_model
from rocsolid.inputs.labels import Labels
from rocsolid.inputs.numbers import as_numbers
from rocsolid.inputs.one_hot import as_one_class_a_row
from rocsolid.inputs.padding import refuse_padding
from rocsolid.inputs.row_arguments import RowArguments
from rocsolid.inputs.shapes import as_one_row, has_one_row, is_flat, with_row_axis
from rocsolid.inputs.spelling import slips_explained
from rocsolid.inputs.tasks import top_classes
from rocsolid.inputs.truth import class_truth, label_sets
from rocsolid.results.errors import InputError
from rocsolid.results.types import Label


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
    columns: Sequence[Any], options: Options, before: BatchSchema | None, keeps: Keeps
) -> tuple[BatchSchema, CheckedBatch, Remarks]:
    """The form of all the rows with this batch, the batch, and the remarks on it.

    The `columns` are the truth, scores, predictions and weights. Nothing is changed.
    """
    y_true, y_score, y_pred, sample_weight = columns
    if y_score is None and y_pred is None:
        raise InputError("There is nothing to add. Give y_score, y_pred or both.")
    given = RowArguments(
        y_true,
        {} if y_score is None else one_model("y_score", y_score),
        {} if y_pred is None else one_model("y_pred", y_pred),
        sample_weight,
    )
    labels = before.columns if before and before.columns else options.labels
    if (
        keeps != "all"
        and options.takes_top_class
        and (tops := given.as_top_classes(options.class_axis, labels))
    ):
        with contextlib.suppress(InputError):  # The scores themselves then get the right message.
            return _checked(tops[0], options, before, keeps, tops[1])
    return _checked(given, options, before, keeps, ())


def _checked(
    given: RowArguments,
    options: Options,
    before: BatchSchema | None,
    keeps: Keeps,
    columns: tuple[Label, ...],
) -> tuple[BatchSchema, CheckedBatch, Remarks]:
    flat, labels = given, columns or options.labels
    if options.class_axis is not None:
        flat = given.flattened(options.class_axis, labels, options.conventions.ignore, False)
    rows = check_rows(
        *flat[:4],
        options.weight_kind,
        conventions=options.conventions,
        width=len(before.columns) if before and before.multilabel else None,
    )
    refuse_padding(rows, options.labels)
    with slips_explained(rows, options.labels):
        form, batch = _batch(rows, options, before, keeps, columns)
    ignored = next((note.numbers for note in rows.notes), {"rows": 0, "cells": 0})
    surely_logits = options.logits and not rows.like_probabilities
    dependent = flat is not given and rows.size > len(given.y_true)
    return form, batch, Remarks(ignored["rows"], ignored["cells"], surely_logits, dependent)


def _batch(
    rows: CheckedRows,
    options: Options,
    before: BatchSchema | None,
    keeps: Keeps,
    columns: tuple[Label, ...],
) -> tuple[BatchSchema, CheckedBatch]:
    """The `columns` are given where the predictions are the top classes of scores."""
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
    if len(single) < len(named):
        labels = score_names if labels is None and true_names is None else labels
        matrices, columns = label_sets(given, labels, options.pos_label)
        named = dict(zip(named, matrices, strict=True))
    if scores is not None and (columns or scores.values.ndim == 2):
        _, scores, columns = class_truth(
            named["y_true"], scores, columns or labels, true_names, score_names
        )
    multilabel, top = len(single) < len(named), None
    if (
        scores
        and keeps != "all"
        and len(columns) > 2
        and not multilabel
        and options.pos_label is None
    ):
        top = top_classes(scores, options.lower(MODEL))[0].astype(np.int32)
        scores = None
    predicts = bool(rows.predicted) or top is not None
    form = _form(single, multilabel, columns, scores, predicts, rows.weights.sampling, options)
    form = replace(form, keeps=keeps if multilabel or keeps == "all" else "counts")
    form = form if before is None else before.joined(form, options)
    truth, *predicted = (
        codes_in(c, form.classes, name).astype(np.int32) if isinstance(c, Labels) else c
        for name, c in named.items()
    )
    _check_threshold(form, scores, options)
    labelled = None
    if multilabel and options.conventions.ignore:
        labelled = rows.counted.get(MODEL, np.ones(truth.shape, bool))
    return form, CheckedBatch(
        truth,
        None if scores is None else scores.values.copy(),
        predicted[0] if predicted else top,
        None if weight is None else weight.copy(),
        labelled,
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
    thresholds_for(options.threshold, form.columns if form.multilabel else None, options.logits)
    one_score = form.positive is not None and not form.columns
    if not scores or not (form.multilabel or (one_score and form.keeps != "all")):
        return
    if not (
        scores.are_probabilities or options.logits or form.predicts or options.threshold is not None
    ):
        raise InputError(
            f"{'Multilabel scores' if form.multilabel else 'Scores'} outside 0 to 1 need "
            "threshold=, or logits=True, since the rows are not kept."
        )
