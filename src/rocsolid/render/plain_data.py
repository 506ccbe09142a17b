"""A report as the plain data of the JSON format, which docs/json.md describes."""

import math
from collections.abc import Mapping
from typing import Any

from rocsolid.results.estimate import Estimate
from rocsolid.results.report import ModelResult, ReportData
from rocsolid.results.version import __version__

FORMAT = 1


def strict(value: Any) -> Any:
    """A value as strict JSON holds it: NaN is None, and an infinity is "inf" or "-inf"."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, Mapping):
        return {key: strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [strict(item) for item in value]
    return str(value) if isinstance(value, str) else value


def estimate_dict(estimate: Estimate) -> dict[str, Any]:
    """An Estimate. The level is the report's, and is not repeated."""
    data = {"value": strict(estimate.value)}
    if estimate.method is not None:
        data |= {
            "low": strict(estimate.low),
            "high": strict(estimate.high),
            "method": estimate.method,
        }
    if estimate.reason is not None:
        data["reason"] = estimate.reason
    if estimate.bounds is not None:
        data["bounds"] = strict(estimate.bounds)
    return data


def _metrics(metrics: Mapping[str, Estimate]) -> dict[str, Any]:
    return {name: estimate_dict(estimate) for name, estimate in metrics.items()}


def _model(model: ModelResult) -> dict[str, Any]:
    rule = "threshold", "threshold_source", "strict", "lower_is_positive"
    return {
        **{name: strict(getattr(model, name)) for name in rule},
        "confusion": None if model.confusion is None else model.confusion.tolist(),
        "metrics": _metrics(model.metrics),
        "classes": [
            {
                "label": strict(row.label),
                "support": row.support,
                "predicted": row.predicted,
                "metrics": _metrics(row.metrics),
            }
            for row in model.classes
        ],
        "most_confused": [_fields(pair) for pair in model.most_confused],
        "mistakes": [_fields(mistake) for mistake in model.mistakes],
    }


def _fields(record: Any) -> dict[str, Any]:
    return {name: strict(getattr(record, name)) for name in record.__slots__}


def _models(models: Mapping[str, ModelResult]) -> dict[str, Any]:
    return {name: _model(model) for name, model in models.items()}


def report_dict(report: ReportData) -> dict[str, Any]:
    """The whole report."""
    facts = ["task", "rows", "level", "labels", "positive", "prevalence", "restated_prevalence"]
    facts += ["weights", "clusters", "verdict", "headline", "passed"]
    return {
        "format": FORMAT,
        "version": __version__,
        **{name: strict(getattr(report, name)) for name in facts},
        "models": _models(report.models),
        "comparisons": [_fields(comparison) for comparison in report.comparisons],
        "crossings": [
            {"a": c.a, "b": c.b, "count": c.count, "leads": [_fields(lead) for lead in c.leads]}
            for c in report.crossings
        ],
        "slices": [
            {
                "by": s.by,
                "value": strict(s.value),
                "rows": s.rows,
                "prevalence": s.prevalence,
                "models": _models(s.models),
            }
            for s in report.slices
        ],
        "slice_summaries": [_fields(summary) for summary in report.slice_summaries],
        "findings": [_fields(finding) for finding in report.findings],
        "gates": [_fields(gate) for gate in report.gates],
        "source": report.source and _fields(report.source),
    }
