"""Conditions on the metrics of runs, in the grammar of a report's gates."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rocsolid.inference.queries import difference_over_queries, mean_over_queries
from rocsolid.results.errors import InputError, listed, quoted
from rocsolid.results.expressions import Condition
from rocsolid.results.report import Gate
from rocsolid.results.types import Array
from rocsolid.retrieval.names import named


class RankGate(NamedTuple):
    """A condition, with the full name of its metric and the cutoff in that."""

    condition: Condition
    metric: str
    k: int | None

    @classmethod
    def of(cls, condition: Condition) -> "RankGate":
        """Refuse a condition that names no ranking metric."""
        try:
            ((metric, k),) = named(condition.expression).items()
        except InputError as error:
            raise _refusal(condition, str(error)) from None
        options = condition.expression.qualifiers
        if odd := [key for key in options if key not in ("k", "model", "minus")]:
            problem = f"{quoted(odd[0])} does not apply to a ranking. Use k, model or minus."
        elif abs(condition.limit) > 1:
            problem = f"{metric} is between 0 and 1. Give a limit such as 0.4 or 40%."
        else:
            return cls(condition, metric, k)
        raise _refusal(condition, problem)

    def models(self, known: Sequence[str]) -> list[str]:
        """The models that it applies to."""
        options = self.condition.expression.qualifiers
        for name in (options[key] for key in ("model", "minus") if key in options):
            if name not in known:
                problem = f"There is no model {quoted(name)}. The models are {listed(known, 12)}."
                raise _refusal(self.condition, problem)
        chosen = [options["model"]] if "model" in options else known
        if not (models := [name for name in chosen if name != options.get("minus")]):
            raise _refusal(self.condition, "There is no other model to compare.")
        return models

    def check(self, values: Mapping[str, Mapping[str, Array]], level: float) -> Iterator[Gate]:
        """A Gate for each model, from each one's metrics by query. Undefined fails."""
        condition, expression = self.condition, self.condition.expression
        for model in self.models([*values]):
            own, p_value = values[model][self.metric], math.nan
            if (other := expression.qualifiers.get("minus")) is None:
                estimate = mean_over_queries(own, level)
            else:
                estimate, p_value = difference_over_queries(own, values[other][self.metric], level)
            number = float(getattr(estimate, expression.end or "value"))
            gap = number - condition.limit
            yield Gate(
                condition.text,
                model,
                number,
                bool(condition.holds(number)),
                (gap if condition.is_floor else -gap) + 0.0,
                reason=estimate.reason if math.isnan(number) else None,
                p_value=None if math.isnan(p_value) else p_value,
            )


def _refusal(condition: Condition, problem: str) -> InputError:
    return InputError(f"In the gate {quoted(condition.text, 200)}: {problem}")
