"""The net benefit at each whole percent, kept for later questions if the rows will be gone."""

from collections.abc import Mapping
from typing import Any

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.measures.net_benefit import CountsAtPercents, is_cut_at_risk

_PERCENTS = CountsAtPercents()


def plan(evaluation: Evaluation) -> None:
    """The counts of each single probability, in every slice."""
    schema, rules = evaluation.schema, evaluation.rules
    if evaluation.source.transient and schema.positive is not None:
        models = [name for name in rules if is_cut_at_risk(schema, name, rules[name])]
        for by in (None, *schema.slices):
            evaluation.plan.add(_PERCENTS, models, by)


def compute(evaluation: Evaluation, later: Mapping[str, Any]) -> dict[str, Any]:
    """File each risk's counts where a question will look for them. The report gains no field."""
    for statistics in map(evaluation.statistics, (None, *evaluation.schema.slices)):
        for model, by_risk in statistics.sums.get(_PERCENTS, {}).items():
            for need, counts in by_risk.items():
                statistics[need, model] = counts
    return {}
