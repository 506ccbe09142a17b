"""Rows of cells, as the arguments of `evaluate`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rocsolid.inputs.arrays import from_arrow
from rocsolid.inputs.classes import binary_pair
from rocsolid.inputs.labels import Labels, drop_unused, from_distinct
from rocsolid.results.errors import InputError, listed, quoted
from rocsolid.results.types import Array, Label
from rocsolid.tables.cells.arrow import one_array
from rocsolid.tables.roles.column_statistics import matrix
from rocsolid.tables.roles.plan import Read
from rocsolid.tables.roles.profile import split_list
from rocsolid.tables.roles.readings import ModelRoles, Roles
from rocsolid.tables.rows import Rows
from rocsolid.tables.slices import slices_of


class Arguments(NamedTuple):
    """The columns of an evaluation, by model where there are several."""

    y_true: Any
    y_score: dict[str, Any] | None
    y_pred: dict[str, Any] | None
    columns: dict[str, Any]  # The keywords of `check_dataset`.


def arguments(roles: Roles, rows: Rows) -> Arguments:
    """Convert rows that lack nothing."""
    plan = roles.plan
    preds = {m.name: _labels(roles, m.pred, rows) for m in roles.models if m.pred}
    scores, confidences = {}, {}
    for model in roles.models:
        if model.scores is not None:
            values = matrix(rows, model.scores)
            if model.use == "confidence":
                confidences[model.name] = values / model.scale
            else:
                scores[model.name] = _scores(roles, model, values, preds.get(model.name))
    columns = {
        "sample_weight": rows.values[plan.weight] if plan.weight else None,
        "by": {title: slices_of(roles, title, rows) for title in plan.by},
        "cluster": _clusters(rows.values[plan.cluster]) if plan.cluster else None,
        "ids": rows.values[plan.id] if plan.id else None,
        "confidence": confidences,
    }
    return Arguments(_labels(roles, plan.truth, rows), scores or None, preds or None, columns)


def _labels(roles: Roles, read: Read, rows: Rows) -> Labels | Array:
    spec, labels = read.specs[0], roles.labels or ()
    if spec.kind != "text":
        values = matrix(rows, read)
        classes = roles.column_classes(read)
        if not roles.multilabel:
            return from_distinct(*drop_unused(classes, values.argmax(axis=1)), read.field.title)
        return _in_order(values, classes, labels, read)
    cells, codes = list(roles.texts[spec]), rows.values[spec]
    if not roles.multilabel:
        others, of = roles.non_answers, roles.classes.of
        found = drop_unused([others[cell] if cell in others else of[cell] for cell in cells], codes)
        return (
            found if others and read is not roles.plan.truth else from_distinct(*found, spec.column)
        )
    place = {label: at for at, label in enumerate(labels)}
    table = np.zeros((len(cells), len(labels)), bool)
    for code, cell in enumerate(cells):
        members = [
            roles.classes.of[part]
            for part in (split_list(cell, read.mark) if read.mark else [cell])
        ]
        if unknown := [label for label in members if label not in place]:
            raise InputError(
                f"{quoted(spec.column)} holds {listed(unknown)}, which is not among the "
                f"labels {listed(labels)}."
            )
        table[code, [place[label] for label in members]] = True
    return np.asarray(table[codes])


def _in_order(
    values: Array, classes: Sequence[Label], labels: Sequence[Label], read: Read
) -> Array:
    """A matrix's columns in the order of `labels`."""
    if tuple(classes) == tuple(labels):
        return values
    if set(classes) != set(labels):
        odd = sorted(set(classes) ^ set(labels), key=str)
        raise InputError(
            f"{quoted(read.field.title)} and the other columns differ in their classes: "
            f"{listed(odd)}. Give each the same."
        )
    place = {label: at for at, label in enumerate(classes)}
    return values[:, [place[label] for label in labels]]


def _scores(roles: Roles, model: ModelRoles, values: Array, predicted: Any) -> Array:
    assert model.scores is not None
    if model.columns:
        return _in_order(values, model.columns, roles.labels or (), model.scores)
    if model.use == "as is":
        return values
    if model.use == "complement" and roles.conventions.logits:
        return np.asarray(-values.astype(np.float64))
    if model.use == "complement":
        if values.min() < 0 or values.max() > 1:
            raise InputError(
                f"{quoted(model.scores.field.title)} is named after the other class, and is not a "
                "probability that could be turned round. Make that class the positive one."
            )
        return np.asarray(1 - values.astype(np.float64))
    positive = binary_pair(roles.labels or roles.present, roles.positive)[1]
    says_so = np.array([label == positive for label in predicted.classes])[predicted.codes]
    return np.where(says_so, values, model.scale - values.astype(np.float64)) / model.scale


def _clusters(ids: Any) -> Array:
    return from_arrow(one_array(ids).dictionary_encode().indices, "")
