"""Find the numbers that an expression names."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from rocsolid.evaluation.answers import Answers, unpaired_test
from rocsolid.evaluation.changes import stored_estimates
from rocsolid.evaluation.gaps import Extremes
from rocsolid.inputs.schema import Schema
from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import find_metric, measure, named
from rocsolid.results.errors import InputError, listed, option, quoted, suggestion
from rocsolid.results.estimate import Estimate

_BASELINE = "baseline"
_OVER_SLICES = ("gap", "ratio")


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
        over: "gap" or "ratio", for that one number over all the slices of `by`.
        versus: The slice of `by` whose value is to be subtracted.
    """

    measure: Measure
    model: str | None
    minus: str | None
    by: str | None
    place: int | None
    each_class: bool
    baseline: bool = False
    over: str | None = None
    versus: int | None = None

    @property
    def each_slice(self) -> bool:
        """Whether it names a number for each slice."""
        return self.by is not None and self.place is None and not self.over

    def measures(self, schema: Schema) -> list[Measure]:
        """The measure, or that of each class."""
        labels = schema.labels if self.each_class else [self.measure.label]
        return [self.measure._replace(label=label) for label in labels]

    def _stored(self, evaluation: Answers, model: str) -> list[list[Estimate]]:
        schema = evaluation.schema
        if (stored := evaluation.options.baseline) is None:
            models = (
                f", or subtract one of {listed([*schema.models])}" if len(schema.models) > 1 else ""
            )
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
            if self.by is not None and (self.over or self.versus is not None):
                evaluation.expect_contrast(model, one, self.by)
            else:
                evaluation.expect(model, one, self.by, self.minus)

    def places(self, schema: Schema) -> list[int]:
        """Those of the slices that it names."""
        every = self.measure.metric.slices_with_values(schema, self.by)
        return [at for at in every if at != self.versus] if self.place is None else [self.place]

    def _contrasts(self, evaluation: Answers, model: str, by: str) -> Iterator[Answer]:
        values, places = evaluation.schema.slices[by], self.places(evaluation.schema)
        for one in self.measures(evaluation.schema):
            if self.versus is None:
                extremes = Extremes(evaluation, model, one, by, places)
                gap, p_value = extremes.gap()
                found = gap if self.over == "gap" else extremes.ratio()
                yield Answer(None, one.label, found, p_value)
                continue
            tests = evaluation.between(model, one, by, [(at, self.versus) for at in places])
            for place, test in zip(places, tests, strict=True):
                yield Answer(values[place], one.label, *test)

    def answers(self, evaluation: Answers, model: str) -> Iterator[Answer]:
        """Each number named."""
        self.plan(evaluation, model)
        if self.by is not None and (self.over or self.versus is not None):
            yield from self._contrasts(evaluation, model, self.by)
            return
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
            for place in self.places(evaluation.schema):
                yield Answer(values[place], one.label, *estimates[place])


def request(
    schema: Schema,
    metric: str,
    qualifiers: Mapping[str, Any],
    where: Mapping[str, Any] | None = None,
) -> Request:
    """Check an expression. A qualifier that is no option of the metric names a slice."""
    options, where = _by_short_names(schema, qualifiers), _by_short_names(schema, where or {})
    options = {key: value for key, value in options.items() if value is not None}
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
    of_classes, each = _each(schema, options.pop("each", ()))
    contrast, target = _contrast(schema, options, bool(each or where))
    own = {"average", *find_metric(metric).options}
    chosen = {
        key: options.pop(key) for key in [*options] if key in schema.slices and key not in own
    }
    chosen |= where
    if clash := [one for one in each if one in chosen] + ([] if label is None else of_classes):
        raise InputError(
            f"each={clash[0]} asks for all of them, and another qualifier for one. Give either."
        )
    chosen |= dict.fromkeys(each)
    if contrast and (minus or baseline):
        raise InputError(
            f"{contrast}= sets slices against one another, and minus= models. Give one of the two."
        )
    if contrast in _OVER_SLICES:
        if target in chosen:
            raise InputError(
                f"{contrast}={target} is over all the slices of {quoted(target)}, so leave the "
                f"other qualifier out. For two of them, write {metric}({target}=A, versus=B)."
            )
        chosen[target] = None
    if len(chosen) > 1:
        raise InputError(f"Slices are of one column at a time, but {listed([*chosen])} are named.")
    by, value = next(iter(chosen.items()), (None, None))
    if by is not None and by not in schema.slices:
        raise _no_slices(schema, by)
    values = [] if by is None else schema.slices[by]
    place, versus = (
        None if one is None else values.index(named(one, values, f"slice of {by}"))
        for one in (value, target if contrast == "versus" and by else None)
    )
    if contrast == "versus" and (by is None or place == versus or len(values) < 2):
        unknown = [key for key in options if key not in own]
        raise (
            _no_slices(schema, unknown[0])
            if unknown
            else InputError(
                f"versus={quoted(target)} needs another slice to be set against it. Write it like "
                f"{metric}({by or next(iter(schema.slices), 'cohort')}=A, versus=B)."
            )
        )
    wanted = measure(metric, label=schema.labels[0] if of_classes else label, **options)
    over = contrast if contrast in _OVER_SLICES else None
    return Request(wanted, model, minus, by, place, bool(of_classes), baseline, over, versus)


def _by_short_names(schema: Schema, qualifiers: Mapping[str, Any]) -> dict[str, Any]:
    """The qualifiers with each slicing under its own name, as month for date:month."""

    def short(name: Any) -> Any:
        if isinstance(name, tuple | list):
            return [*map(short, name)]
        is_other = isinstance(name, str) and name not in schema.slices
        return schema.slicings_as_asked.get(name, name) if is_other else name

    found = {
        short(key): short(value) if key in ("each", *_OVER_SLICES) else value
        for key, value in qualifiers.items()
    }
    if len(found) < len(qualifiers):
        raise InputError(f"Two of {listed([*qualifiers])} name the same slicing. Give it once.")
    return found


def _no_slices(schema: Schema, by: Any) -> InputError:
    return InputError(
        f"The report has no slices by {quoted(by)}. Ask for them with {option('by', by)}."
        + suggestion(str(by), schema.slices)
    )


def _each(schema: Schema, given: Any) -> tuple[list[str], list[str]]:
    """The values of `each=` that stand for the classes, and those that stand for columns."""
    every = [*given] if isinstance(given, tuple | list) else [given]
    classes = [one for one in every if one in ("label", "class") and one not in schema.slices]
    if len(classes) > 1 or len(set(every)) < len(every):
        raise InputError(f"each={every[0]} is given twice. Give it once.")
    return classes, [one for one in every if one not in classes]


def _contrast(schema: Schema, options: dict[str, Any], sliced: bool) -> tuple[str | None, Any]:
    """Take out the qualifier that sets slices against one another, if there is one.

    Where a column has its name, it names a slice of that column if it can be read so.
    """

    def is_contrast(key: str) -> bool:
        if key not in schema.slices:
            return True
        if key == "versus":
            return sliced or any(one != key and one in schema.slices for one in options)
        try:
            named(options[key], schema.slices[key], "slice")
        except InputError:
            return options[key] in schema.slices
        return False

    for key in options.keys() & {*_OVER_SLICES} - schema.slices.keys():
        if not isinstance(options[key], str):
            raise InputError(f"{key}= takes the name of one slicing column, as in {key}='sex'.")
    found = [key for key in (*_OVER_SLICES, "versus") if key in options and is_contrast(key)]
    if len(found) > 1:
        raise InputError(f"{found[0]}= and {found[1]}= are two numbers. Ask for each by itself.")
    return (found[0], options.pop(found[0])) if found else (None, None)


def refusal(schema: Schema, model: str, measure: Measure) -> str | None:
    """Why a model cannot give a metric, if it cannot."""
    try:
        measure.metric.applied(measure, schema, model)
    except InputError as error:
        return str(error)
    return None


def only_model(schema: Schema, given: str | None) -> str:
    """The model that was named, which there is no need to if there is just one."""
    if given is None and len(schema.models) > 1:
        raise InputError(f"The report has the models {listed([*schema.models])}. Name one.")
    return (
        next(iter(schema.models)) if given is None else str(named(given, [*schema.models], "model"))
    )


def look_up(evaluation: Answers, asked: Request, end: str | None = None) -> Any:
    """The one answer to a request, or for `each=` a dict of them: by (class, slice) for both."""
    models = [name for name in evaluation.schema.models if name != asked.minus]
    if asked.model is None and len(models) != 1:
        raise InputError(
            f"The report has the models {listed([*evaluation.schema.models])}. Name one, as "
            f"{asked.measure.metric.name}(model={quoted(next(iter(evaluation.schema.models)))})."
        )
    found = {}
    for value, label, estimate, _ in asked.answers(evaluation, asked.model or models[0]):
        key = (label, value) if asked.each_slice else label
        found[key if asked.each_class else value] = getattr(estimate, end) if end else estimate
    return found if asked.each_class or asked.each_slice else found.popitem()[1]
