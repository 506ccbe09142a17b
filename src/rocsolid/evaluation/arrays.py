"""From the arguments of `evaluate` to Predictions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.options import Options
from rocsolid.evaluation.sources import RowsInMemory
from rocsolid.inputs.arrays import check_length, library
from rocsolid.inputs.classes import plain_pair
from rocsolid.inputs.front_door import CheckedRows, by_model, check_rows
from rocsolid.inputs.labels import Labels
from rocsolid.inputs.one_hot import as_one_class_a_row
from rocsolid.inputs.order import own_order
from rocsolid.inputs.padding import refuse_padding
from rocsolid.inputs.predictions import Predictions
from rocsolid.inputs.slices import advice_on_numbers, check_slices, slicing_columns
from rocsolid.inputs.spelling import slips_explained, slips_in
from rocsolid.inputs.tasks import settle
from rocsolid.inputs.weights import keep
from rocsolid.results.types import Array


def evaluation_of_arrays(
    y_true: Any,
    y_score: Any,
    y_pred: Any,
    options: Options,
    *,
    sample_weight: Any,
    by: Any,
    cluster: Any,
    ids: Any,
) -> Evaluation:
    """The Evaluation of all the rows, with what only they together can tell of their labels."""
    columns = slicing_columns(by)
    rows = _checked(y_true, y_score, y_pred, options, sample_weight, columns, cluster)
    refuse_padding(rows, options.labels)
    labelled = y_true, *(y_pred.values() if isinstance(y_pred, Mapping) else [y_pred])
    orders = {None: own_order(*labelled)} | {name: own_order(own) for name, own in columns.items()}
    with slips_explained(rows, options.labels):
        found = _evaluation(rows, replace(options, orders=orders), columns, ids)
    found.warnings += slips_in(rows, options.labels).warnings() + advice_on_numbers(found.schema)
    return found


def _evaluation(
    rows: CheckedRows, options: Options, columns: Mapping[str, Any], ids: Any
) -> Evaluation:
    def evaluation(rows: CheckedRows, options: Options) -> Evaluation:
        return Evaluation(RowsInMemory(_lined_up(rows, options, columns, ids)), options)

    single, classes = as_one_class_a_row(rows, options.labels) or (None, ())
    only_classes = options.pos_label is not None or any(
        isinstance(own.values, Labels) for own in rows.predicted.values()
    )
    if single is None or not (options.threshold is None or only_classes or plain_pair(classes)):
        return evaluation(rows, options)  # A threshold with no positive class cuts each label.
    found = evaluation(single, replace(options, labels=classes))
    if found.schema.positive is not None and not only_classes and options.prevalence is None:
        found.as_multilabel = evaluation(rows, options)
    return found


def check_predictions(
    y_true: Any,
    y_score: Any,
    y_pred: Any,
    options: Options,
    *,
    sample_weight: Any = None,
    by: Any = None,
    cluster: Any = None,
    ids: Any = None,
    confidence: Mapping[str, Array] | None = None,
    whole: bool = True,
) -> Predictions:
    """Check them and line them up. Unless `whole`, they are one partition of the rows."""
    columns = slicing_columns(by)
    rows = _checked(y_true, y_score, y_pred, options, sample_weight, columns, cluster, whole)
    return _lined_up(rows, options, columns, ids, confidence)


def _checked(
    y_true: Any,
    y_score: Any,
    y_pred: Any,
    options: Options,
    sample_weight: Any,
    columns: Mapping[str, Any],
    cluster: Any,
    whole: bool = True,
) -> CheckedRows:
    rows = check_rows(
        y_true,
        *by_model(y_score, y_pred),
        sample_weight,
        options.weight_kind,
        cluster,
        softmax=options.softmax,
        beside=columns,
        whole=whole,
    )
    options.check_models([*{**rows.scores, **rows.predicted}])
    return rows


def _lined_up(
    rows: CheckedRows,
    options: Options,
    columns: Mapping[str, Any],
    ids: Any,
    confidence: Mapping[str, Array] | None = None,
) -> Predictions:
    found = settle(rows, options.labels, options.pos_label, options.lower, options.subtracted)
    models, outputs = dict(found.schema.models), dict(found.outputs)
    for name, own in (confidence or {}).items():
        models[name] = models[name]._replace(confidence=True)
        outputs[name] = outputs[name]._replace(confidence=keep(own, rows.kept))
    slices = {
        name: check_slices(column, name, rows.size, rows.kept, len(found.schema.labels))
        for name, column in columns.items()
    }
    if ids is not None:
        ids = ids if library(ids) == "pyarrow" else np.array(ids)
        check_length("ids", len(ids), rows.size)
    values = {name: own.classes for name, own in slices.items()}
    schema = replace(
        found.schema,
        models=models,
        slices=values,
        prevalence=options.prevalence,
        orders=options.shown_orders,
    )
    codes = {name: own.codes for name, own in slices.items()}
    return replace(found, schema=schema, outputs=outputs, slices=codes, ids=ids)
