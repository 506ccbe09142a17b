"""How sure a model says it is of each predicted label."""

from typing import Any

import numpy as np

from rocsolid.inputs.arrays import check_length, refuse
from rocsolid.inputs.marks import with_missing
from rocsolid.inputs.numbers import check_scores
from rocsolid.inputs.predictions import Predictions
from rocsolid.inputs.weights import keep
from rocsolid.results.errors import InputError
from rocsolid.results.types import Array


def check_confidence(values: Any, name: str, size: int, rows: Predictions, model: str) -> Array:
    """Those of the `rows`, out of `size` that were given. What is no answer may have none: 0."""
    if rows.schema.multilabel:
        raise InputError(f"{name} is for one label a row. Give multilabel scores as y_score.")
    given = with_missing(values, name)
    check_length(name, len(given), size)
    output, needed = rows.outputs[model], np.zeros(size, bool)
    answered = np.asarray(output.predicted) < len(rows.schema.labels)
    answered &= True if output.counted is None else output.counted
    needed[slice(None) if rows.positions is None else rows.positions] = answered
    if given.shape not in ((size,), (size, 1)):
        raise InputError(f"{name} has shape {given.shape}. Give one number for each row.")
    given = given.reshape(size)
    lacking = np.isin(given, np.array([None])) if given.dtype == object else False
    found = check_scores(np.where(~needed & (lacking | (given != given)), 0, given), name).values
    if (outside := needed & ((found < 0) | (found > 1))).any():
        fix = "Give probabilities: divide percentages by 100, and take exp of log-probabilities."
        refuse(name, outside, "value", fix, " outside 0 to 1")
    return keep(found.clip(0, 1), rows.positions)
