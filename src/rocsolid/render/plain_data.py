"""A report as the plain data of the JSON format, which docs/json.md describes."""

import dataclasses
import functools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from rocsolid.results.estimate import Estimate, MeanEstimate
from rocsolid.results.leaderboard import ComparisonData
from rocsolid.results.report import ReportData, as_chosen
from rocsolid.results.version import __version__

FORMAT = 1


def report_dict(report: ReportData) -> dict[str, Any]:
    """The whole report."""
    kind = ComparisonData if isinstance(report, ComparisonData) else ReportData
    return {"format": FORMAT, "version": __version__} | _record(as_chosen(report), kind)


def strict(value: Any) -> Any:
    """A value as strict JSON holds it: NaN is None, and an infinity is "inf" or "-inf".

    A record has a key for each of its fields, in order, unless the field's metadata names the
    attributes to write in its place, under "json".
    """
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None if math.isnan(value) else str(value)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, str):
        return str(value)
    if isinstance(value, (dict, Mapping)):  # The first is the quicker test.
        return {
            key: _estimate(item) if isinstance(item, Estimate) else strict(item)
            for key, item in value.items()
        }
    if isinstance(value, (list, tuple)):
        return [strict(item) for item in value]
    if isinstance(value, Estimate):
        return _estimate(value)
    if isinstance(value, np.ndarray):
        return value.tolist()
    return _record(value, type(value)) if dataclasses.is_dataclass(value) else value


def _record(record: Any, kind: type) -> dict[str, Any]:
    return {key: strict(getattr(record, key)) for key in _keys(kind)}


@functools.cache
def _keys(kind: type) -> list[str]:
    fields = dataclasses.fields(kind)
    return [key for field in fields for key in field.metadata.get("json", [field.name])]


def _estimate(estimate: Estimate) -> dict[str, Any]:
    """An Estimate. The level is the report's, and is not repeated."""
    data = {"value": strict(estimate.value)}
    if isinstance(estimate, MeanEstimate):
        data |= {"sd": strict(estimate.sd), "runs": estimate.runs}
    if estimate.method is not None:
        data |= {
            "low": strict(estimate.low),
            "high": strict(estimate.high),
            "method": estimate.method,
        }
    if estimate.reason is not None:
        data["reason"] = str(estimate.reason)
    if estimate.bounds is not None:
        data["bounds"] = strict(estimate.bounds)
    return data
