"""What a comparison asks of each run. A run is let go of once it has answered."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass, replace

from rocsolid.evaluation.lookup import refusal, request
from rocsolid.evaluation.options import Options
from rocsolid.inputs.schema import Schema
from rocsolid.measures.chosen import chosen_measures
from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import measure
from rocsolid.report.contents import compared_measures, reported_measures
from rocsolid.results.errors import InputError, option

Question = tuple[Measure, str | None]  # A measure, and a slicing.
DATASET = "dataset"  # The slicing by data set.


def ranking_measures(metrics: str | Iterable[str] | None) -> tuple[Measure, ...]:
    """The measures that the user named, each of which must be able to rank models."""
    for one in (found := chosen_measures(metrics)):
        if not one.metric.direction:
            raise InputError(
                f"Neither a higher nor a lower {one.name} is better, so it cannot rank models. "
                f"Leave it out of {option('metrics')}."
            )
    return found


@dataclass(frozen=True)
class Questions:
    """The user's `chosen` metrics, if any, and the gates.

    Attributes:
        of_a_dataset: Whether the answers are for one data set of several. Only gates then ask for
            differences.
    """

    options: Options
    chosen: tuple[Measure, ...]
    of_a_dataset: bool = False

    def for_a_dataset(self) -> "Questions":
        """The same, for one data set of several."""
        return replace(self, of_a_dataset=True)

    def compared(self, schema: Schema, model: str) -> list[Measure]:
        """The metrics that rank a model."""
        return (
            _given(schema, model, self.chosen) if self.chosen else compared_measures(schema, model)
        )

    def shown(self, schema: Schema, model: str) -> list[Measure]:
        """The metrics that a model's results hold."""
        return (
            _given(schema, model, self.chosen) if self.chosen else reported_measures(schema, model)
        )

    def estimated(self, schema: Schema, model: str) -> list[Question]:
        """All that is to be estimated of a model."""
        shown = self.shown(schema, model)
        if self.of_a_dataset and not self.chosen:  # Other data sets may have more classes.
            shown = [*shown, *_given(schema, model, [measure("f1_macro")])]
        asked = [(one, by) for by in (None, *schema.slices) for one in shown]
        return list(dict.fromkeys(asked + self._of_gates(schema, model, False)))

    def paired(self, schema: Schema, model: str) -> list[Question]:
        """All on which a model is to be set against others."""
        ranked = [] if self.of_a_dataset else self.compared(schema, model)
        asked: list[Question] = [(one, None) for one in ranked]
        return list(dict.fromkeys(asked + self._of_gates(schema, model, True)))

    def _of_gates(self, schema: Schema, model: str, differences: bool) -> list[Question]:
        found: list[Question] = []
        for expression in (condition.expression for condition in self.options.conditions):
            given = dict(expression.qualifiers)
            if differences and "minus" not in given:
                continue
            # What is said of models and data sets is settled across the runs, not within one.
            for key in ("model", "minus", DATASET, "gap", "ratio", "versus"):
                if given.pop(key, None) in schema.slices and key in ("gap", "ratio"):
                    given[key] = expression.qualifiers[key]
            each = given.pop("each", ())
            each = (each,) if isinstance(each, str) else each
            given["each"] = tuple(one for one in each if one != DATASET)
            # This run may lack the slice or the class. The gate is checked against all of them.
            with contextlib.suppress(InputError):
                asked = request(schema, expression.metric, given)
                found += [(one, asked.by) for one in _given(schema, model, asked.measures(schema))]
        return found


def _given(schema: Schema, model: str, measures: Iterable[Measure]) -> list[Measure]:
    return [one for one in measures if refusal(schema, model, one) is None]
