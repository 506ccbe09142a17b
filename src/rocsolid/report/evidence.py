"""Where on the page the evidence for a gate or a finding is. Each list has the best place first."""

from rocsolid.render.blocks import title_of
from rocsolid.render.page.layout import Key
from rocsolid.results.errors import InputError
from rocsolid.results.expressions import parse_conditions
from rocsolid.results.report import Finding, Gate

_METRICS: list[Key] = [("metrics",), ("leaderboard",), ("ranking",)]
_PAIRS: list[Key] = [("comparison",), ("differences",), ("leaderboard",), ("ranking",)]

# A finding that is not named here is about how the rows were read, or how they were tested.
_KINDS = {
    "roc": ("auc-reading", "auc-reversed"),
    "pr": ("rare-positives", "heavy-negatives"),
    "distributions": ("hard-labels", "saturated-scores", "binned-scores"),
    "reliability": ("poor-calibration",),
    "threshold": ("tuned-threshold", "unlike-thresholds", "tuned-gate"),
    "risk-coverage": ("abstentions",),
    "by-class": ("weak-class", "class-never-present", "class-never-predicted"),
    "confusion": (
        *("no-better-than-majority", "too-few-rows", "unknown-answers", "invalid-answers"),
        *("misspelt-label", "padding-label", "labels-differ-in-case"),
    ),
    "leaderboard": (
        *("single-run", "two-runs", "test-share", "too-few-datasets", "identical-runs"),
        *("runs-as-models", "missing-cells"),
    ),
}
_KIND_OF = {code: kind for kind, codes in _KINDS.items() for code in codes}


def of_a_slicing(by: str, model: str) -> list[Key]:
    """The table of one model's slices."""
    return [("by", by, model), ("by", by), ("slices",)]


def of_gate(gate: Gate) -> tuple[list[Key], str]:
    """The places, and the row there that has the gate's number."""
    condition = gate.require.replace(" ", "")
    if "minus=baseline" in condition:
        return [("baseline",)], ""
    if "gap=" in condition or "ratio=" in condition:
        return [("gaps",), ("slices",)], ""
    if gate.by is not None:
        return of_a_slicing(gate.by, gate.model), "" if gate.slice is None else str(gate.slice)
    if gate.label is not None:
        return [("by-class", gate.model), ("confusion", gate.model), *_METRICS], str(gate.label)
    return _PAIRS if "minus=" in condition else _METRICS, _metric_title(gate)


def _metric_title(gate: Gate) -> str:
    (condition,) = parse_conditions(gate.require)
    try:
        return title_of(condition.expression.metric)
    except InputError:  # It is a metric of rankings, or one that needs its options.
        return ""


def of_finding(one: Finding) -> tuple[list[Key], str]:
    """The places, and the row there that it is about."""
    model, numbers = one.model or "", one.numbers
    if (by := numbers.get("by")) is not None:
        kind = {"drift": "drift", "unequal-errors": "gaps"}.get(one.code)
        first: list[Key] = [(kind, by)] if kind else []
        return [*first, *of_a_slicing(by, model)], str(next(iter(numbers.get("slices", ())), ""))
    if (kind := _KIND_OF.get(one.code)) is None:
        return [("method",)], ""
    return [(kind, model), (kind,), *_METRICS], str(next(iter(numbers.get("labels", ())), ""))
