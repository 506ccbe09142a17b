"""Answers that are means: over runs, folds or data sets. Of each, only its estimates are kept."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from rocsolid.comparison.questions import Questions
from rocsolid.evaluation.answers import Answers, Test, checked_test
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.options import Options
from rocsolid.inference import bounds, paired
from rocsolid.inputs.schema import Model, Schema, union_of
from rocsolid.measures.metric import Measure
from rocsolid.measures.statistics import Pair
from rocsolid.report import label_checks
from rocsolid.results.errors import InputError, counted, option
from rocsolid.results.estimate import Estimate, MeanEstimate
from rocsolid.results.language import tr
from rocsolid.results.leaderboard import Over
from rocsolid.results.report import Finding
from rocsolid.results.rule import Rule

Place = tuple[Measure, str | None, Any]  # A measure, a slicing and a slice.
NOT_ASKED = tr("it needs the rows, which were not kept; name it in metrics= or require=")


class Size(NamedTuple):
    """Some rows: their number, their weight, and the positive class's part of that."""

    rows: int = 0
    weight: float = 0.0
    positive: float = 0.0


Sizes = dict[tuple[str | None, Any], Size]  # By slicing and slice.


def sizes_of(answers: Answers) -> Sizes:
    """The size of all the rows and of each slice."""
    if isinstance(answers, Repeats):
        return answers.sizes
    assert isinstance(answers, Evaluation)
    schema, found = answers.schema, Sizes()
    for by in (None, *schema.slices):
        design = answers.design(by)
        positive = design.support[:, schema.positive or 0].tolist()
        each = zip(design.rows.tolist(), design.weight.tolist(), positive, strict=True)
        for value, (rows, *weights) in zip(slices_of(schema, by), each, strict=True):
            found[by, value] = Size(int(rows), *weights)
    return found


def added(parts: Iterable[Sizes], schema: Schema) -> Sizes:
    """The sizes of different rows together, under the names that a schema gives their slices."""
    total, known = Sizes(), {by: {*slices_of(schema, by)} for by in (None, *schema.slices)}
    for (by, value), size in (item for part in parts for item in part.items()):
        key = by, value if value in known.get(by, [value]) else str(value)
        rows, weight, positive = total.get(key, Size())
        total[key] = Size(rows + size.rows, weight + size.weight, positive + size.positive)
    return total


def slices_of(schema: Schema, by: str | None) -> Sequence[Any]:
    """The slices of a slicing; for None, that alone."""
    return [None] if by is None else schema.slices[by]


def on_the_rows(answers: Answers) -> list[Finding]:
    """The warnings, and what the labels call for."""
    if not isinstance(answers, Evaluation):
        return answers.warnings
    checks = label_checks.on_the_classes, label_checks.on_padded_rows
    return [*answers.warnings, *(one for check in checks for one in check(answers))]


def on_few_rows(evaluation: Evaluation, sizes: Sizes) -> list[Finding]:
    """The classes that are absent, small or rare."""
    whole, given = sizes[None, None], evaluation.options.prevalence
    share = None if evaluation.schema.positive is None else given or whole.positive / whole.weight
    return [*label_checks.on_their_sizes(evaluation, share)]


@dataclass(frozen=True)
class Repeat:
    """What one run, fold or data set answered, by model."""

    schema: Schema
    rules: Mapping[str, Rule]
    estimates: Mapping[str, Mapping[Place, Estimate]]
    warnings: Sequence[Finding]

    @classmethod
    def of(cls, answers: Answers, questions: Questions) -> "Repeat":
        """Ask everything."""
        schema = answers.schema
        asked = {model: questions.estimated(schema, model) for model in schema.models}
        for model, own in asked.items():
            for measure, by in own:
                answers.expect(model, measure, by, None)
        found: dict[str, dict[Place, Estimate]] = {model: {} for model in asked}
        for model, by in ((model, by) for model in asked for by in (None, *schema.slices)):
            measures = [measure for measure, own in asked[model] if own == by]
            for measure, each in zip(measures, answers.estimates(model, measures, by), strict=True):
                places = ((measure, by, value) for value in slices_of(schema, by))
                found[model].update(zip(places, each, strict=True))
        return cls(schema, dict(answers.rules), found, on_the_rows(answers))


def _named_alike(records: Sequence[Repeat]) -> Sequence[Repeat]:
    """Slices that are numbers in one record are text in another that also has the empty slice.
    Then they are made text in all."""
    slicings = [item for record in records for item in record.schema.slices.items()]
    texts = {by for by, values in slicings if isinstance(values[0], str)}
    mixed = {by for by, values in slicings if by in texts and not isinstance(values[0], str)}

    def renamed(record: Repeat) -> Repeat:
        slices = {
            by: sorted(map(str, own)) for by, own in record.schema.slices.items() if by in mixed
        }
        estimates = {
            model: {(m, by, str(v) if by in mixed else v): e for (m, by, v), e in own.items()}
            for model, own in record.estimates.items()
        }
        schema = replace(record.schema, slices={**record.schema.slices, **slices})
        return replace(record, schema=schema, estimates=estimates)

    return [*map(renamed, records)] if mixed else records


class Repeats(Answers):
    """Means over `records`.

    Attributes:
        clusters: Their number, where that is known.
        assumptions: What the intervals and tests assume.
    """

    over: ClassVar[Over]
    sizes: Sizes
    clusters: int | None = None

    def __init__(self, records: Sequence[Repeat], options: Options) -> None:
        records = _named_alike(records)
        self.records, self.options = records, options
        self.schema = merged([record.schema for record in records])
        self.rules = {model: _common_rule(records, model) for model in self.schema.models}
        self.warnings = [one for record in records for one in record.warnings]
        self.assumptions = list[Finding]()
        self._own = {
            model: [record.estimates[model] for record in records if model in record.estimates]
            for model in self.schema.models
        }
        self._asked = {m: {at[0] for one in own for at in one} for m, own in self._own.items()}
        self._means: dict[tuple[str, Place], Estimate] = {}

    @abstractmethod
    def _mean(self, model: str, place: Place) -> Estimate:
        """A model's mean, with its interval."""

    @abstractmethod
    def _test(self, pair: Pair, place: Place) -> Test:
        """The difference of two means that are both defined."""

    def mean(self, model: str, place: Place) -> Estimate:
        """A model's mean, with its interval."""
        if (model, place) not in self._means:
            if not (asked := self.has(model, place[0])):
                place[0].metric.applied(place[0], self.schema, model)
            lacking = MeanEstimate(math.nan, reason=NOT_ASKED, runs=0)
            self._means[model, place] = self._mean(model, place) if asked else lacking
        return self._means[model, place]

    def has(self, model: str, measure: Measure) -> bool:
        """Whether a measure was asked of a model."""
        return measure in self._asked[model]

    def always_has(self, model: str, measure: Measure) -> bool:
        """Whether it was asked every time, as it is unless the tasks differ."""
        return all((measure, None, None) in own for own in self._own[model])

    def estimates(
        self, model: str, measures: Sequence[Measure], by: str | None = None
    ) -> list[list[Estimate]]:
        values = slices_of(self.schema, by)
        return [[self.mean(model, (one, by, value)) for value in values] for one in measures]

    def differences(
        self, pairs: Sequence[Pair], measure: Measure, by: str | None = None
    ) -> list[list[Test]]:
        def test(pair: Pair, place: Place) -> Test:
            a, b = (self.mean(model, place) for model in pair)
            if math.isfinite(a.value - b.value):
                return self._test(pair, place)
            return checked_test([a.value - b.value, *[math.nan] * 3], a, b, "", 0)

        places = [(measure, by, value) for value in slices_of(self.schema, by)]
        return [[test(pair, place) for place in places] for pair in pairs]

    def _each(self, model: str, place: Place) -> list[Estimate]:
        """A model's estimate in each record that has the model."""
        lacking = Estimate(math.nan, reason=tr("the slice, the class or the scores are not there"))
        return [own.get(place, lacking) for own in self._own[model]]

    def _student(
        self, pair: Pair, place: Place, variance: float, degrees: float, name: str
    ) -> Test:
        """Student's test of the difference of two means."""
        a, b = (self.mean(model, place) for model in pair)
        level, numbers = self.options.level, np.array([a.value - b.value, variance, degrees])
        found = paired.normal_test(*numbers[:, None], level, name)  # type: ignore[call-arg]
        span = place[0].metric.high - place[0].metric.low
        return checked_test(np.concatenate(found[:4]).tolist(), a, b, name, level, span)


def counted_over(over: Over, count: int) -> str:
    """So many runs, folds or data sets."""
    if over == "datasets":
        return counted(count, "data set")
    return counted(count, "run") if over == "runs" else counted(count, "fold")


def plain_mean(each: Sequence[Estimate], over: Over) -> MeanEstimate:
    """The mean with no interval. It is undefined if any value is."""
    values = np.array([one.value for one in each])
    if undefined := [one for one in each if math.isnan(one.value)]:
        reason = tr(
            "in {n:,} of {repeats}, {reason}",
            n=len(undefined),
            repeats=counted_over(over, len(each)),
            reason=undefined[0].reason,
        )
        return MeanEstimate(math.nan, reason=reason, runs=len(each))
    if not np.isfinite(values).all():
        return MeanEstimate(sum(values.tolist()), reason=tr("a value is infinite"), runs=len(each))
    sd = float(values.std(ddof=1)) if len(each) > 1 else math.nan
    return MeanEstimate(math.fsum(values) / len(each), sd=sd, runs=len(each))


def mean_arms(each: Sequence[Estimate]) -> list[float]:
    """How far the intervals reach below and above their values, as root mean squares."""
    arms = np.array([(one.value - one.low, one.high - one.value) for one in each])
    found: list[float] = np.sqrt(np.square(arms).mean(axis=0)).tolist()
    return found


def with_arms(
    mean: MeanEstimate, measure: Measure, arms: Sequence[float], level: float, method: str
) -> MeanEstimate:
    """A mean with an interval that reaches so far below and above it, within the metric's range."""
    if math.isnan(sum(arms)):
        return replace(mean, reason=bounds.TOO_FEW)
    low, high = mean.value - arms[0], mean.value + arms[1]
    ends = max(low, measure.metric.low), min(high, measure.metric.high)
    return replace(mean, low=ends[0], high=ends[1], level=level, method=method)


def merged(schemas: Sequence[Schema]) -> Schema:
    """One schema for several. Two-class problems with other classes have "negative" and
    "positive"; any other mixture has every class."""
    first = schemas[0]
    if len({schema.multilabel for schema in schemas}) > 1:
        raise InputError("Some tables are multilabel and some are not. Compare each kind apart.")
    if len({schema.weight_kind for schema in schemas}) > 1:
        raise InputError(
            f"Only some tables have weights. Give all a column for {option('weight')}."
        )
    whole = first
    if all(schema.positive is not None for schema in schemas):
        if len({schema.pair for schema in schemas}) > 1:
            whole = Schema.of(("negative", "positive"), 1)
    else:
        labels = union_of([schema.labels for schema in schemas])
        whole = (
            replace(first, positive=None)
            if labels == first.labels
            else Schema.of(labels, None, first.multilabel)
        )
    models: dict[str, list[Model]] = {}
    for name, model in (item for schema in schemas for item in schema.models.items()):
        models.setdefault(name, []).append(model)
    keys = {
        by: {name: key for own in schemas for name, key in own.slice_keys[by].items()}
        for by in first.slice_keys
    }
    slices = {by: union_of([own.slices[by] for own in schemas]) for by in first.slices}
    return replace(
        first,
        task=whole.task,
        labels=whole.labels,
        positive=whole.positive,
        models={name: _common_model(own) for name, own in models.items()},
        slices=slices | {by: tuple(sorted(own, key=own.__getitem__)) for by, own in keys.items()},
        slice_keys=keys,
    )


def _common_model(models: Sequence[Model]) -> Model:
    """What a model gives every time."""
    scored = all(model.scored for model in models)
    return models[0]._replace(
        score_range=models[0].score_range if scored else None,
        probabilities=all(model.probabilities for model in models),
        confidence=all(model.confidence for model in models),
    )


def _common_rule(records: Sequence[Repeat], model: str) -> Rule:
    """A model's rule. Where it differs from one record to another, it has no one threshold."""
    rules = [record.rules[model] for record in records if model in record.rules]
    if len(set(rules)) == 1:
        return rules[0]
    return next((own for own in rules if own.source == "tuned"), rules[0])._replace(
        threshold=None, thresholds=None
    )
