"""Set the models of a report against one another, and say which is better."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from rocsolid.analysis.paired import holm
from rocsolid.report.contents import compared_measures
from rocsolid.report.study import Study
from rocsolid.results.errors import joined
from rocsolid.results.report import Comparison, Crossing, Lead, ModelResult
from rocsolid.results.text import decimal, p_text, percent, span
from rocsolid.summaries.registry import Measure, measure

_LEADS_KEPT = 6
RARE = 0.05  # Below this share of positives, the PR curve says more than the ROC curve.


def crossings(study: Study) -> Iterator[Crossing]:
    """For each pair of ROC curves, where each is the higher."""
    scored = [name for name, model in study.data.models.items() if model.scored]
    for a, b in itertools.combinations(scored if study.data.positive is not None else (), 2):
        first = study.evidence[a].curve()
        second = study.evidence[b].curve()
        if first is not None and second is not None:
            low, high, area = first._leads(second)
            kept = np.sort(np.argsort(-np.abs(area), kind="stable")[:_LEADS_KEPT])
            stretches = zip(
                low[kept].tolist(), high[kept].tolist(), area[kept].tolist(), strict=True
            )
            found = [
                Lead(a if gap > 0 else b, start, stop, abs(gap)) for start, stop, gap in stretches
            ]
            yield Crossing(a, b, max(len(area) - 1, 0), tuple(found))


def compare(study: Study) -> list[Comparison]:
    """Every pair on each headline metric, with Holm's adjustment across a metric's pairs."""
    pairs: dict[str, list[tuple[str, str]]] = {}
    for pair in itertools.combinations(study.data.models, 2):
        for one in compared_measures(study.data, *pair):
            pairs.setdefault(one.name, []).append(pair)
    found = []
    for name, its_pairs in pairs.items():
        tests = [study.differences(a, b, measure(name))[0] for a, b in its_pairs]
        adjusted = holm([p_value for _, p_value in tests])
        for (a, b), (gap, p_value), p_adjusted in zip(its_pairs, tests, adjusted, strict=True):
            ahead = a if gap.value * measure(name).metric.direction > 0 else b
            better = ahead if p_adjusted < 1 - study.options.level else None
            numbers = gap.value, gap.low, gap.high, gap.method, p_value, p_adjusted
            found.append(Comparison(a, b, name, *numbers, better, gap.reason))
    return found


def headline(study: Study, prevalence: float | None) -> Measure:
    """The one metric that a verdict rests on."""
    first, second, *_ = compared_measures(study.data, *study.data.models)
    rare = prevalence is not None and prevalence < RARE
    return second if rare else first


def verdict(
    main: Measure, models: Mapping[str, ModelResult], comparisons: Sequence[Comparison]
) -> str:
    """The report in a sentence or two."""
    values = {name: model.metrics[main.name] for name, model in models.items()}
    best = max(values, key=lambda name: values[name].value)
    estimate, title = values[best], main.in_prose
    if math.isnan(estimate.value):
        return f"The {title} is undefined: {estimate.reason}."
    if len(values) == 1:
        ends = span(estimate.low, estimate.high, " to ")
        spread = f" ({percent(estimate.level)} interval {ends})" if estimate.level else ""
        return f"The {title} is {decimal(estimate.value)}{spread}."
    own = [c for c in comparisons if c.metric == main.name and best in (c.a, c.b)]

    def named(rivals: list[Comparison]) -> str:
        adjusted = "adjusted " * (len(values) > 2)
        shown = [
            f"{other} ({decimal(values[other].value)}; {adjusted}{p_text(c.p_adjusted)})"
            for c in rivals[:4]
            for other in [c.b if c.a == best else c.a]
        ]
        return joined(shown + [f"{len(rivals) - 4} more"] * (len(rivals) > 4))

    beaten = [c for c in own if c.better]
    level = [c for c in own if not c.better]
    top = f"{best} ({decimal(estimate.value)})"
    if not beaten:
        return f"By {title}, this data cannot tell {top} from {named(level)}."
    rest = f" This data cannot tell it from {named(level)}." if level else ""
    return f"By {title}, {top} is better than {named(beaten)}.{rest}"
