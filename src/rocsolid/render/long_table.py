"""A report as tables: every estimate as a row of one, and its records as rows of others."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from rocsolid.results.baseline import Change
from rocsolid.results.comparisons import Comparison
from rocsolid.results.errors import InputError, option
from rocsolid.results.report import ModelResult, ReportData, as_chosen
from rocsolid.results.table import Table, object_column
from rocsolid.results.weak_slices import WeakSlice

_COLUMNS = ("model", "by", "slice", "label", "metric", "value", "low", "high", "method", "reason")
_NUMERIC = ("value", "low", "high")


def long_table(
    report: ReportData, thresholds: bool = False, total_costs: Mapping[str, float] | None = None
) -> Table:
    """The table. `by`, `slice` and `label` are empty for a metric of all rows and classes."""
    report = as_chosen(report)
    rows = list(_rows(report.models, None, None))
    for name, model in report.models.items() if thresholds else ():
        if model.threshold is not None:
            cut = "threshold", model.threshold, np.nan, np.nan, model.threshold_source, None
            rows.append((name, None, None, None, *cut))
        for label, own in zip(report.labels, model.thresholds or (), strict=False):
            rows.append((name, None, None, label, "threshold", own, np.nan, np.nan, "given", None))
    for name, total in (total_costs or {}).items():
        rows.append((name, None, None, None, "total_cost", total, np.nan, np.nan, None, None))
    rows += [row for part in report.slices for row in _rows(part.models, part.by, part.value)]
    return Table(
        {
            name: np.array(values, np.float64) if name in _NUMERIC else object_column(values)
            for name, values in zip(_COLUMNS, zip(*rows, strict=True), strict=True)
        }
    )


def _rows(
    models: Mapping[str, ModelResult], by: str | None, value: Any
) -> Iterator[tuple[Any, ...]]:
    for name, model in models.items():
        for label, metrics in [
            (None, model.metrics),
            *((c.label, c.metrics) for c in model.classes),
        ]:
            for metric, e in metrics.items():
                yield name, by, value, label, metric, e.value, e.low, e.high, e.method, e.reason


def records_table(kind: type, records: Sequence[Any]) -> Table:
    """A row for each record of a dataclass, and a column for each field, even with no records."""
    columns = {}
    for field in dataclasses.fields(kind):
        values = [getattr(record, field.name) for record in records]
        plain = field.type in (float, int, bool)
        columns[field.name] = np.array(values, field.type) if plain else object_column(values)
    return Table(columns)


def no_baseline() -> InputError:
    """The error for the table of changes, where there is no baseline."""
    return InputError(
        f"{option('table', 'baseline')} holds the changes since an earlier report. Give its JSON "
        f"with {option('baseline')}."
    )


def _changes_table(report: ReportData) -> Table:
    if report.baseline is None:
        raise no_baseline()
    return records_table(Change, report.baseline.changes)


def _weak_table(report: ReportData) -> Table:
    table = records_table(WeakSlice, report.weak_slices)
    return Table({**table, "where": object_column(map(" and ".join, table["where"]))})


# What `to_pandas(table=)` and --table can name, each made from a report.
TABLES: dict[str, Callable[[Any], Table]] = {
    "metrics": long_table,
    "comparisons": lambda report: records_table(Comparison, report.comparisons),
    "baseline": _changes_table,
    "weak_slices": _weak_table,
}
