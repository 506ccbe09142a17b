"""Evaluate a file or a data frame."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rocsolid.engines.memory import in_memory
from rocsolid.report.assemble import assemble
from rocsolid.report.options import Options
from rocsolid.report.report import Report
from rocsolid.report.study import Study
from rocsolid.results.errors import InputError, option
from rocsolid.results.report import Source
from rocsolid.tables.opening import Reading, open_table
from rocsolid.tables.plan import Named, make_plan
from rocsolid.tables.scan import Progress


def evaluate_table(
    source: Any,
    *,
    truth: str | None = None,
    score: str | Sequence[str] | None = None,
    pred: str | Sequence[str] | None = None,
    weight: str | None = None,
    count: str | None = None,
    by: str | Sequence[str] | None = None,
    cluster: str | None = None,
    id: str | None = None,
    truth_file: Any = None,
    drop_missing: bool = False,
    encoding: str | None = None,
    sheet: str | None = None,
    **options: Any,
) -> Report:
    """Evaluate the predictions in a table. Commonly named columns are found by themselves.

    Args:
        source: A path, a list of paths, a folder of parts, or "-" for standard input; or a
            pandas, Polars or Arrow table, or a dict of columns.
        truth: The column of true labels. "y_{}" names a column of 0 and 1 for each label.
        score, pred: A column for each model. "p_{}" names a column for each class.
        weight, count: A column of sampling weights, or of how many rows each row stands for.
        by, cluster: The columns to slice by, and the column of patients or users.
        id: The column that names the rows.
        truth_file: Another source that holds the truth, joined by id.
        drop_missing: Leave out, and count, the rows that lack a usable value.
        encoding, sheet: The text encoding and the workbook's sheet, where they cannot be told.
        options: Those of `evaluate` that are not columns, such as `threshold` and `require`.

    >>> evaluate_table({"label": [0, 0, 1, 1], "score": [0.1, 0.4, 0.35, 0.8]})["roc_auc"].value
    0.75
    """
    columns = {"truth": truth, "score": score, "pred": pred, "weight": weight, "count": count}
    columns |= {"by": by, "cluster": cluster, "id": id}
    reading = {
        "truth_file": truth_file,
        "drop_missing": drop_missing,
        "encoding": encoding,
        "sheet": sheet,
    }
    with contextlib.ExitStack() as cleanup:
        return assemble(*study_table(source, cleanup, **columns, **reading, **options))


def study_table(
    source: Any,
    cleanup: contextlib.ExitStack,
    progress: Progress | None = None,
    /,
    **given: Any,
) -> tuple[Study, Source]:
    """The Study of a table, for `evaluate_table`'s keywords. It lasts until `cleanup` ends."""
    weight, count = (given.pop(name, None) for name in ("weight", "count"))
    if "sample_weight" in given:
        weight = given.pop("sample_weight")
    if weight is not None and count is not None:
        raise InputError(f"Give {option('weight')} or {option('count')}, not both.")
    score, pred, by = (_names(name, given.pop(name, None)) for name in ("score", "pred", "by"))
    truth, cluster, row_id = (
        next(iter(_names(n, given.pop(n, None))), None) for n in ("truth", "cluster", "id")
    )
    named = Named(
        truth,
        score,
        pred,
        next(iter(_names("weight", count if weight is None else weight)), None),
        by,
        cluster,
        row_id,
    )
    truth_file, drop_missing = given.pop("truth_file", None), given.pop("drop_missing", False)
    how = Reading(given.pop("encoding", None), given.pop("sheet", None), named.all(), cleanup)
    given |= {} if count is None else {"weight_kind": "frequency"}
    options = Options(**given)
    options = options if options.labels is None else replace(options, labels=list(options.labels))
    table = open_table(source, how)
    plan = make_plan(
        table, None if truth_file is None else open_table(truth_file, how), named, options.labels
    )
    return in_memory(plan, options, drop_missing, progress)


def _names(role: str, value: Any) -> list[str]:
    names = [] if value is None else [value] if isinstance(value, str | int) else value
    if not isinstance(names, list | tuple) or not all(
        isinstance(name, str | int) for name in names
    ):
        raise InputError(
            f"{option(role)} takes the name of a column. To give arrays, use evaluate."
        )
    return [str(name) for name in names]
