"""Find the numbers that an expression names."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from rocsolid.evaluation.answers import Answers, unpaired_test
from rocsolid.evaluation.changes import stored_estimates
from rocsolid.inputs.schema import Schema
from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import find_metric, measure, named
from rocsolid.results.errors import InputError, listed, option, quoted, suggestion
from rocsolid.results.estimate import Estimate

_BASELINE = "baseline"


class Answer(NamedTuple):
    """An estimate, the slice and the class that it is for, and the p-value of a difference."""

    slice: Any
    label: Any
    estimate: Estimate
    p_value: float


class Request(NamedTuple):
    """An expression with its names checked against a schema.

    Attributes:
        place: The one slice of `by` that is meant; None for each of them.
        each_class: Whether the metric is wanted for each class.
        baseline: Whether the stored report's value is to be subtracted. `minus` is then None.
    """

    measure: Measure
    model: str | None
    minus: str | None
    by: str | None
    place: int | None
    each_class: bool
    baseline: bool = False

    @property
    def several(self) -> bool:
        """Whether it names a number for each slice or class."""
        return self.each_class or (self.by is not None and self.place is None)

    def measures(self, schema: Schema) -> list[Measure]:
        """The measure, or that of each class."""
        labels = schema.labels if self.each_class else [self.measure.label]
        return [self.measure._replace(label=label) for label in labels]

    def _stored(self, evaluation: Answers, model: str) -> list[list[Estimate]]:
        schema = evaluation.schema
        if (stored := evaluation.options.baseline) is None:
            models = f", or subtract one of {listed([*schema.models])}" * (len(schema.models) > 1)
            raise InputError(
                f"minus={_BASELINE} needs an earlier report to subtract. Give its JSON with "
                f"{option('baseline')}{models}."
            )
        return stored_estimates(stored, schema, model, self.measures(schema), self.by)

    def refusal(self, evaluation: Answers, model: str) -> str | None:
        """Why the numbers named cannot be had for a model, if they cannot."""
        if (reason := refusal(evaluation.schema, model, self.measure)) or not self.baseline:
            return reason
        try:
            self._stored(evaluation, model)
        except InputError as error:
            return str(error)
        return None

    def plan(self, evaluation: Answers, model: str) -> None:
        """Have the statistics of the numbers named gathered with all others."""
        if self.minus == _BASELINE and evaluation.options.baseline is not None:
            raise InputError(
                f"minus={_BASELINE} could mean the model of that name or the stored report. "
                f"Rename the model, or leave {option('baseline')} out."
            )
        for one in self.measures(evaluation.schema):
            evaluation.expect(model, one, self.by, self.minus)

    def answers(self, evaluation: Answers, model: str) -> Iterator[Answer]:
        """Each number named."""
        self.plan(evaluation, model)
        measures = self.measures(evaluation.schema)
        if self.baseline:
            stored, level = self._stored(evaluation, model), evaluation.options.level
            own = evaluation.estimates(model, measures, self.by)
            found = [
                [unpaired_test(now, was, level) for now, was in zip(*by_slice, strict=True)]
                for by_slice in zip(own, stored, strict=True)
            ]
        elif self.minus is None:
            own = evaluation.estimates(model, measures, self.by)
            found = [[(estimate, math.nan) for estimate in by_slice] for by_slice in own]
        else:
            found = [evaluation.differences([(model, self.minus)], m, self.by)[0] for m in measures]
        values = [None] if self.by is None else evaluation.schema.slices[self.by]
        for one, estimates in zip(measures, found, strict=True):
            for place in range(len(values)) if self.place is None else [self.place]:
                yield Answer(values[place], one.label, *estimates[place])


def request(
    schema: Schema,
    metric: str,
    qualifiers: Mapping[str, Any],
    where: Mapping[str, Any] | None = None,
) -> Request:
    """Check an expression. A qualifier that is no option of the metric names a slice."""
    options = {key: value for key, value in qualifiers.items() if value is not None}
    baseline = str(options.get("minus")) == _BASELINE and _BASELINE not in schema.models
    if baseline:
        del options["minus"]
    model, minus = (
        named(options.pop(key), [*schema.models], "model") if key in options else None
        for key in ("model", "minus")
    )
    if "class" in options and "class" not in schema.slices:
        options["label"] = options.pop("class")
    label = named(options.pop("label"), schema.labels, "class") if "label" in options else None
    each = options.pop("each", None)
    each_class = each in ("label", "class") and each not in schema.slices
    own = {"average", *find_metric(metric).options}
    chosen = {
        key: options.pop(key) for key in [*options] if key in schema.slices and key not in own
    }
    chosen |= dict(where or {})
    if each in chosen or (each_class and label is not None):
        raise InputError(
            f"each={each} asks for all of them, and another qualifier for one. Give either."
        )
    chosen |= {} if each is None or each_class else {each: None}
    if len(chosen) > 1:
        raise InputError(f"Slices are of one column at a time, but {listed([*chosen])} are named.")
    by, value = next(iter(chosen.items()), (None, None))
    if by is not None and by not in schema.slices:
        raise InputError(
            f"The report has no slices by {quoted(by)}. Ask for them with {option('by', by)}."
            + suggestion(by, schema.slices)
        )
    values = [] if by is None else schema.slices[by]
    place = None if value is None else values.index(named(value, values, f"slice of {by}"))
    wanted = measure(metric, label=schema.labels[0] if each_class else label, **options)
    return Request(wanted, model, minus, by, place, each_class, baseline)


def refusal(schema: Schema, model: str, measure: Measure) -> str | None:
    """Why a model cannot give a metric, if it cannot."""
    try:
        measure.metric.applied(measure, schema, model)
    except InputError as error:
        return str(error)
    return None


def look_up(evaluation: Answers, asked: Request, end: str | None = None) -> Any:
    """The one answer to a request, or for `each=` a dict of them."""
    models = [name for name in evaluation.schema.models if name != asked.minus]
    if asked.model is None and len(models) != 1:
        raise InputError(
            f"The report has the models {listed([*evaluation.schema.models])}. Name one, as "
            f"{asked.measure.metric.name}(model={quoted(next(iter(evaluation.schema.models)))})."
        )
    found = {
        label if asked.each_class else value: getattr(estimate, end) if end else estimate
        for value, label, estimate, _ in asked.answers(evaluation, asked.model or models[0])
    }
    return found if asked.several else found.popitem()[1]
