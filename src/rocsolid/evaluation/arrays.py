"""From the arguments of `evaluate` to Predictions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from rocsolid.evaluation.options import Options
from rocsolid.inputs.arrays import check_length, library
from rocsolid.inputs.front_door import by_model, check_rows
from rocsolid.inputs.predictions import Predictions
from rocsolid.inputs.slices import check_slices, slicing_columns
from rocsolid.inputs.tasks import settle
from rocsolid.inputs.weights import keep
from rocsolid.results.types import Array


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
    found = settle(rows, options.labels, options.pos_label, options.lower)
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
    schema = replace(found.schema, models=models, slices=values, prevalence=options.prevalence)
    codes = {name: own.codes for name, own in slices.items()}
    return replace(found, schema=schema, outputs=outputs, slices=codes, ids=ids)
