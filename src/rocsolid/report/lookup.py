"""Find the number that an expression names."""

from collections.abc import Mapping, Sequence
from typing import Any

from rocsolid.report.evidence import Evidence
from rocsolid.results.errors import InputError, listed, quoted, suggestion
from rocsolid.results.estimate import Estimate
from rocsolid.summaries.registry import measure


def named(wanted: Any, known: Sequence[Any], kind: str) -> Any:
    """The member of `known` that is `wanted`, or that it spells as text."""
    for spell in (lambda value: value, str, _as_number):
        for value in known:
            if spell(value) == spell(wanted):
                return value
    raise InputError(
        f"There is no {kind} {quoted(wanted)}. There is {listed(known, 10)}."
        + suggestion(str(wanted), map(str, known))
    )


def _as_number(value: Any) -> Any:
    text = str(value).lower()
    try:
        return float({"true": 1, "false": 0}.get(text, text))
    except ValueError:
        return value


def look_up(
    evidence: Mapping[str, Evidence], metric: str, qualifiers: Mapping[str, Any]
) -> Estimate:
    """A metric of one model."""
    options = dict(qualifiers)
    model, label = options.pop("model", None), options.pop("label", None)
    if model is None and len(evidence) > 1:
        raise InputError(
            f"The report has the models {listed([*evidence])}. Name one, as "
            f"{metric}(model={quoted(next(iter(evidence)))})."
        )
    chosen = evidence[next(iter(evidence)) if model is None else named(model, [*evidence], "model")]
    label = None if label is None else named(label, chosen.data.labels, "class")
    return chosen.estimate(measure(metric, label=label, **options))
