"""Every estimate of a report as a row of one table."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from rocsolid.results.report import ModelResult, ReportData
from rocsolid.results.table import Table, object_column

_COLUMNS = ("model", "by", "slice", "label", "metric", "value", "low", "high", "method", "reason")
_NUMERIC = ("value", "low", "high")


def long_table(
    report: ReportData, thresholds: bool = False, total_costs: Mapping[str, float] | None = None
) -> Table:
    """The table. `by`, `slice` and `label` are empty for a metric of all rows and classes."""
    rows = list(_rows(report.models, None, None))
    for name, model in report.models.items() if thresholds else ():
        if model.threshold is not None:
            cut = "threshold", model.threshold, np.nan, np.nan, model.threshold_source, None
            rows.append((name, None, None, None, *cut))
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
