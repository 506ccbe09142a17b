"""Give arrays' rows the features that `evaluate` is to search."""

from dataclasses import replace
from typing import Any

import numpy as np

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.sources import RowsInMemory
from rocsolid.inputs.arrays import library
from rocsolid.inputs.features import Binned
from rocsolid.results.errors import InputError, counted
from rocsolid.results.language import tr
from rocsolid.results.report import warning
from rocsolid.tables.formats.frames import open_frame
from rocsolid.tables.formats.opening import Part, Parts
from rocsolid.tables.roles.columns import Columns
from rocsolid.tables.roles.features import feature_specs
from rocsolid.tables.scan import Scanner, distinct_texts


def with_features(evaluation: Evaluation, features: Any, y_true: Any) -> Evaluation:
    """The Evaluation of rows in memory, with a table's columns beside them by position."""
    if features is None or isinstance(features, bool | str):
        raise InputError(
            "Give find_slices= the features to search: a data frame, or a dict of columns. For the "
            "other columns of a table, use evaluate_table."
        )
    if library(features) == "pandas" and features.ndim == 1:
        features = features.to_frame()
    elif isinstance(features, list | np.ndarray):
        matrix = np.asarray(features)
        features = {f"x{at}": own for at, own in enumerate(matrix.reshape(len(matrix), -1).T)}
    table = Parts([Part(open_frame(features), {})], ())
    table.name = table.parts[0].reader.name = "find_slices"
    (specs,), found = feature_specs([Columns(table)], set(), (), None, distinct_texts)
    read = Scanner(table, specs, False).everything()
    if read.size != len(y_true):
        raise InputError(
            f"find_slices has {counted(read.size, 'row')} and y_true has {len(y_true):,}. Give "
            "each row its features."
        )
    assert isinstance(evaluation.source, RowsInMemory)
    rows = evaluation.source.partitions().at(0)
    binned = Binned(tuple(read.values[spec] for spec in specs)).take(rows.positions)
    rows = replace(rows, schema=replace(rows.schema, features=found), binned=binned)
    searched = Evaluation(RowsInMemory(rows), evaluation.options)
    searched.warnings = evaluation.warnings + table.warnings
    searched.as_multilabel = evaluation.as_multilabel
    if library(features) == library(y_true) == "pandas" and not features.index.equals(y_true.index):
        message = tr(
            "find_slices and y_true have different pandas indexes, and their rows are paired by "
            "position. If that is wrong, give features.loc[y_true.index]."
        )
        searched.warnings.append(warning("different-indexes", message))
    return searched
