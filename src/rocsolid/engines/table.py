"""Evaluate a file or a data frame."""

import os
from collections.abc import Sequence
from typing import Any

from rocsolid.report.assemble import assemble
from rocsolid.report.dataset import check_dataset
from rocsolid.report.options import Options
from rocsolid.report.report import Report
from rocsolid.report.study import Study
from rocsolid.results.errors import InputError, listed, option
from rocsolid.results.report import Frozen, Source
from rocsolid.tables.read import find, read


def evaluate_table(
    source: Any,
    *,
    truth: str | None = None,
    score: str | Sequence[str] | None = None,
    pred: str | Sequence[str] | None = None,
    weight: str | None = None,
    count: str | None = None,
    **options: Any,
) -> Report:
    """Evaluate the predictions in a CSV or Parquet file, or a pandas, Polars or Arrow table."""
    return assemble(*load(source, truth, score, pred, weight, count, **options))


def load(
    source: Any,
    truth: Any,
    score: Any,
    pred: Any,
    weight: Any,
    count: Any,
    by: Any = None,
    cluster: Any = None,
    **options: Any,
) -> Any:
    """The Study of a table, and where it came from."""
    chosen = Options(weight_kind="frequency" if count else "sampling", **options)
    table = read(source)
    truths = find(table, "truth", truth)
    if len(truths) != 1:
        raise InputError(
            f"Name the truth among {listed(table.column_names)} with {option('truth')}."
        )
    scores = find(table, "score", score) if score or not pred else {}
    preds = find(table, "pred", pred) if pred or not score else {}
    if scores and preds and len(scores) != len(preds):
        raise InputError("Give as many score columns as predicted columns, or only one kind.")
    weights = find(table, "weight", weight or count) if weight or count else {}
    chosen = Options(weight_kind="frequency" if count else "sampling", **options)
    data = check_dataset(
        table[next(iter(truths))],
        {model: table.select(names) for model, names in scores.items()} or None,
        {model: table[name] for model, name in zip(scores or preds, preds, strict=False)} or None,
        chosen,
        sample_weight=table[weight or count] if weights else None,
        by={name: table[name] for name in find(table, "by", by)} if by else None,
        cluster=table[next(iter(find(table, "cluster", cluster)))] if cluster else None,
    )
    roles = {"truth": truths, "score": scores, "prediction": preds, "weight": weights}
    used = {
        role: tuple(n for names in by.values() for n in names) for role, by in roles.items() if by
    }
    skipped = tuple(n for n in table.column_names if not any(n in names for names in used.values()))
    files = (os.fspath(source),) if isinstance(source, str | os.PathLike) else ()
    return Study(data, chosen), Source(files, Frozen(used), skipped)
