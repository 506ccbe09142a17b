"""Settle the task and the classes of checked rows, which makes them Predictions."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core import threads
from rocsolid._core.arrays import code_type, copied
from rocsolid._core.keys import Scores
from rocsolid.inputs.classes import (
    binary_pair,
    classes_of,
    codes_in,
    place_of,
    refuse_ids,
    with_positive,
)
from rocsolid.inputs.front_door import MODEL, Checked, CheckedRows
from rocsolid.inputs.labels import Labels, recode
from rocsolid.inputs.numbers import rows_off_one
from rocsolid.inputs.predictions import Output, Predictions, weight_kind_of
from rocsolid.inputs.schema import Model, Schema
from rocsolid.inputs.truth import by_name, class_truth, label_sets
from rocsolid.inputs.two_columns import Scale, one_score, scale_of
from rocsolid.results.types import Array, Label


class _Given(NamedTuple):
    """One model's scores and predictions, lined up with the classes."""

    scores: Scores | None = None
    predicted: Array | None = None
    top: Array | None = None
    probabilities: bool = False
    scale: Scale | None = None  # That of two columns of scores.


def settle(
    rows: CheckedRows,
    labels: Any,
    pos_label: Any,
    lower: Callable[[str], bool],
    subtracted: Collection[str] = (),
) -> Predictions:
    """The Predictions.

    Args:
        lower: Whether a model's low scores stand for the positive class.
        subtracted: The models whose two columns other rows have shown to be logits.
    """
    columns: list[Any] = [rows.truth, *rows.predicted.values()]
    if all(isinstance(column.values, Labels) for column in columns):
        schema, truth, given = _single_label(columns, rows, labels, pos_label, lower)
        for name in subtracted if len(schema.labels) == 2 else ():
            given[name] = given[name]._replace(scale="difference", probabilities=False)
        if schema.positive is not None:
            schema, truth, given = _binary(schema, schema.positive, truth, given)
        schema = schema.from_one_hot() if rows.one_hot else schema
    else:
        schema, truth, given = _multilabel(columns, rows, labels, pos_label)
    models, outputs, conventions = {}, {}, rows.conventions
    for name, (scores, predicted, top, probabilities, scale) in given.items():
        counted, logits = rows.counted.get(name), conventions.logits and scores is not None
        models[name] = Model(
            score_range=None if scores is None else scores[1:],
            predicts=predicted is not None or top is not None,
            top_class=predicted is None and top is not None,
            probabilities=(probabilities or logits) and not lower(name),
            lower_is_positive=lower(name),
            difference=scale == "difference",
            logits=logits,
            like_probabilities=name in rows.like_probabilities,
            invalid=conventions.invalid and predicted is not None,
            abstains=counted is not None and counted.ndim == 1,
            unlabelled=counted is not None and counted.ndim == 2,
        )
        values = None if scores is None else scores.values
        outputs[name] = Output(values, top if predicted is None else predicted, top, None, counted)
    schema = replace(
        schema,
        models=models,
        weight_kind=weight_kind_of(rows.weights),
        clustered=rows.cluster is not None,
    )
    return Predictions(schema, truth, outputs, rows.weights, rows.cluster, positions=rows.kept)


def settle_predicted(rows: CheckedRows, labels: Any, pos_label: Any) -> Predictions:
    """The Predictions of one model's predicted labels. A positive class merges no others."""
    columns: list[Any] = [rows.truth, rows.predicted[MODEL]]
    if not all(isinstance(column.values, Labels) for column in columns):
        return settle(rows, labels, pos_label, lambda model: False)
    named = {column.name: column.values for column in columns}
    classes, positive = with_positive(classes_of(named, labels), pos_label, labels is not None)
    truth, predicted = (codes_in(column, classes, name) for name, column in named.items())
    schema = Schema.of(classes, positive)
    return Predictions.of_one_model(schema, truth, rows.weights, rows.cluster, predicted=predicted)


def _single_label(
    columns: list[Checked[Labels]],
    rows: CheckedRows,
    labels: Any,
    pos_label: Any,
    lower: Callable[[str], bool],
) -> tuple[Schema, Array, dict[str, _Given]]:
    truth, fixed = columns[0].values, labels is not None
    invalid, logits = rows.conventions.invalid, rows.conventions.logits
    classes = classes_of(
        {own.name: own.values for own in columns[: 1 if invalid else None]}, labels
    )
    given = dict.fromkeys([*rows.scores, *rows.predicted], _Given())
    for model, (name, scores, names) in rows.scores.items():
        if scores.values.ndim == 2:
            if fixed:  # The order of an earlier model's columns says nothing of this one's.
                own = classes if labels is not None else sorted(classes)
                _, scores, _ = class_truth(truth, scores, own, None, names, name)
                scores = scores._replace(values=by_name(scores.values, own, classes))
            else:
                present = Labels(classes, codes_in(truth, classes, ""))
                _, scores, classes = class_truth(present, scores, None, None, names, name)
            top, add_up = top_classes(scores, lower(model))
            whole = add_up or logits  # Each column then ranks the rows by itself.
            scale = None if len(classes) > 2 else "probability" if whole else scale_of(scores)
            given[model], fixed = _Given(scores, None, top, add_up, scale), True
        else:
            if not fixed:
                refuse_ids("y_true", truth, 2)
            given[model] = _Given(scores, probabilities=scores.are_probabilities)
    single = any(scores.values.values.ndim == 1 for scores in rows.scores.values())
    if single or (rows.scores and len(classes) <= 2 and not rows.one_hot):
        binary_pair(classes, pos_label)
    classes, positive = with_positive(classes, pos_label, fixed and len(classes) > 1)
    if len(classes) == 1 and positive is not None:
        classes, positive = binary_pair(classes, pos_label), 1
    for model, (name, predicted, _) in zip(rows.predicted, columns[1:], strict=True):
        codes = (
            _answer_codes(predicted, classes, rows.unusable.get(model))
            if invalid
            else codes_in(predicted, classes, name)
        )
        given[model] = given[model]._replace(predicted=codes)
    schema = Schema.of(classes, positive)
    return schema, codes_in(truth, classes, "y_true"), given


def _answer_codes(column: Labels, classes: Sequence[Label], unusable: Array | None) -> Array:
    """Each answer's place in `classes`, or their number if it is none of them."""
    place, invalid = {label: code for code, label in enumerate(classes)}, len(classes)
    codes = recode(column.codes, [place.get(one, invalid) for one in column.classes], invalid + 1)
    return codes if unusable is None else np.where(unusable, codes.dtype.type(invalid), codes)


def top_classes(scores: Scores, lower_is_positive: bool) -> tuple[Array, bool]:
    """Each row's best-scoring class, and whether the rows are probabilities that add up to 1."""
    rows, classes = scores.values.shape
    top = np.empty(rows, code_type(classes))
    best = np.argmin if lower_is_positive else np.argmax

    def scan(at: slice) -> bool:
        block = scores.values[at]
        top[at] = best(block, axis=1)
        return scores.are_probabilities and not rows_off_one(block).any()

    return top, all(threads.in_blocks(scan, rows, classes))


def _binary(
    schema: Schema, positive: int, truth: Array, given: Mapping[str, _Given]
) -> tuple[Schema, Array, dict[str, _Given]]:
    """Give each model one score per row, and make all the other classes one."""
    labels, mapping = schema.labels, np.arange(2)
    if len(labels) > 2:
        mapping = np.arange(len(labels)) == positive
        pair = binary_pair(labels, labels[positive])
        merged = labels[:positive] + labels[positive + 1 :]
        schema = Schema("binary", pair, place_of(labels[positive], pair), merged=merged)

    def narrowed(own: _Given) -> _Given:
        scores = own.scores
        if scores and own.scale:
            scores = one_score(scores.values, positive, own.scale)
        elif scores and scores.values.ndim == 2:
            scores = Scores.of(copied(scores.values[:, positive]))
        predicted, top = (
            None if column is None else recode(column, [*mapping, 2], 3) for column in own[1:3]
        )
        return own._replace(scores=scores, predicted=predicted, top=top)

    return schema, recode(truth, mapping, 2), {name: narrowed(own) for name, own in given.items()}


def _multilabel(
    columns: list[Checked[Labels | Array]],
    rows: CheckedRows,
    labels: Any,
    pos_label: Any,
) -> tuple[Schema, Array, dict[str, _Given]]:
    if labels is None and rows.truth.columns is None:
        labels = next((scores.columns for scores in rows.scores.values()), None)
    named = {name: (values, names) for name, values, names in columns}
    (truth, *predictions), classes = label_sets(named, labels, pos_label)
    given = dict.fromkeys([*rows.scores, *rows.predicted], _Given())
    for model, (name, scores, names) in rows.scores.items():
        _, scores, _ = class_truth(truth, scores, classes, rows.truth.columns, names, name)
        given[model] = _Given(scores, probabilities=scores.are_probabilities)
    for model, predicted in zip(rows.predicted, predictions, strict=True):
        given[model] = given[model]._replace(predicted=predicted)
    return Schema.of(classes, multilabel=True), truth, given
