"""Estimates and tests for any model and metric, from the Statistics of a source of rows."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rocsolid.evaluation.answers import Answers, Test, checked_test, turned_round, untested
from rocsolid.evaluation.curve_needs import TunedRule
from rocsolid.evaluation.options import Options
from rocsolid.evaluation.plan import Plan, Question
from rocsolid.evaluation.sources import Bootstrap, RowSource
from rocsolid.inference.bootstrap import RESAMPLES
from rocsolid.inference.bounds import Estimates
from rocsolid.inference.counts import Counts
from rocsolid.inference.design import Design
from rocsolid.inference.paired import Differences
from rocsolid.measures.metric import Measure
from rocsolid.measures.net_benefit import at_own_risk
from rocsolid.measures.outcomes import OUTCOMES
from rocsolid.measures.statistics import Need, Pair, SliceCorrelation, Statistics, Subject, Sums
from rocsolid.results.errors import InputError, option
from rocsolid.results.estimate import Estimate
from rocsolid.results.report import Finding
from rocsolid.results.rule import Rule
from rocsolid.results.types import Array
from rocsolid.summaries.confusion import Confusion, MatrixState, check_prevalence
from rocsolid.summaries.multilabel import LabelSetState, MultilabelConfusion
from rocsolid.summaries.summary import wrap

_MOST_CORRELATED = 1000  # Of more slices, no matrix is kept.


class Evaluation(Answers):
    """Put every question in the `plan` first. One that comes late summarises the rows again.

    Attributes:
        rules: Until the first answer it lacks the models whose thresholds are to be tuned, and
            may be changed.
        as_multilabel: Where one-hot truth of two classes was given one score, the same rows with
            both columns.
    """

    def __init__(self, source: RowSource, options: Options) -> None:
        self.source, self.options, self.schema = source, options, source.schema
        if self.schema.prevalence is not None and self.schema.positive is None:
            raise InputError(
                f"{option('prevalence')} is the share of one positive class. "
                f"Name that class with {option('pos_label')}."
            )
        rules = {model: options.rule(self.schema, model) for model in self.schema.models}
        self.rules: dict[str, Rule] = {model: rule for model, rule in rules.items() if rule}
        self.warnings: list[Finding] = []
        self.as_multilabel: Evaluation | None = None
        self._statistics: dict[str | None, Statistics] = {}
        self.plan = Plan(source, self._statistics, self.rules)
        self._estimates: dict[tuple[str, Measure, str | None], list[Estimate]] = {}
        self._ends: dict[tuple[str, Measure, str, float], tuple[Array, Array]] = {}

    def skip_tuning(self) -> None:
        """Tune no threshold, since nothing will be asked that depends on one."""
        for model in self.schema.models:
            self.rules.setdefault(model, Rule("given", math.inf))

    def answering(self, measure: Measure) -> "Evaluation":
        """This, unless the measure is of a column of scores that only `as_multilabel` has."""
        if self.as_multilabel is None or measure.metric.reads != "scores":
            return self
        return self.as_multilabel if measure.average or measure.label is not None else self

    def expect(self, model: str, measure: Measure, by: str | None, minus: str | None) -> None:
        if minus is None:
            self.plan.estimate(model, measure, by)
        else:
            self.plan.compare([(model, minus)], measure, by)

    def surveyed(self, by: str | None = None) -> Statistics:
        """The statistics of a slicing as they stand."""
        if by not in self._statistics:
            models, survey = self.schema.models, self.source.survey
            answered = {name: survey(by, name) for name, own in models.items() if own.abstains}
            self._statistics[by] = Statistics(self.schema, survey(by), by=by, answered=answered)
        return self._statistics[by]

    def statistics(self, by: str | None = None) -> Statistics:
        """The statistics of a slicing, with all that has been planned."""
        pending, schema = self.plan.pending, self.schema
        if len(self.rules) < len(schema.models):
            tuned = TunedRule("micro" if schema.multilabel else "one-vs-rest", self.options.strict)
            self.plan.add(tuned, [model for model in schema.models if model not in self.rules])
        if pending and schema.prevalence is not None:
            check_prevalence(schema.prevalence, self.surveyed().design.support.all())
        for one in sorted(pending, key=lambda one: one is not None):  # Thresholds come first.
            wants = {need: list(subjects) for need, subjects in pending[one].items()}
            self.source.summarize(wants, self.rules, one, self.surveyed(one))
            del pending[one]
        return self.surveyed(by)

    def design(self, by: str | None = None) -> Design:
        """How the rows were sampled."""
        return self.surveyed(by).design

    def get(self, need: Need[Sums], subject: Subject, by: str | None = None) -> Sums:
        """A statistic that the source is known to give."""
        self.plan.add(need, [subject], by)
        return self.statistics(by)[need, subject]

    def confusion(self, model: str) -> Confusion | MultilabelConfusion:
        """A model's confusion matrix of all the rows, with no rows behind it."""
        counts, _, cells = self.get(OUTCOMES, model)
        if cells is not None:
            return wrap(Confusion, MatrixState(self.schema, cells))
        observed = Counts(*(cell[0] for cell in counts))
        return wrap(MultilabelConfusion, LabelSetState(self.schema, observed))

    def intervals(
        self,
        model: str,
        measures: Sequence[Measure],
        by: str | None = None,
        method: str | None = None,
    ) -> list[Estimates]:
        """The intervals in closed form of metrics that have them, as arrays."""
        applied = [self.plan.estimate(model, one, by).measure for one in measures]
        statistics, found = self.statistics(by), dict[Measure, Estimates]()
        for family in dict.fromkeys(type(one.metric) for one in applied):
            own = [one for one in applied if type(one.metric) is family]
            each = family.intervals(
                own, statistics.of(model, own[0]), model, self.options.level, method
            )
            found.update(zip(own, each, strict=True))
        return [found[one] for one in applied]

    def estimates(
        self, model: str, measures: Sequence[Measure], by: str | None = None
    ) -> list[list[Estimate]]:
        """Each metric for each slice; for the label EACH, for each class of each slice."""
        known = self._estimates
        asked = {
            m: self.plan.estimate(model, m, by) for m in measures if (model, m, by) not in known
        }
        closed = [m for m, q in asked.items() if q.closed and not (q.no_value or q.no_interval)]
        intervals = dict(zip(closed, self.intervals(model, closed, by), strict=True))
        for measure, question in asked.items():
            applied, metric = question.measure, question.measure.metric
            if measure in intervals:
                found = intervals[measure].each(metric.limits, metric.undefined)
            else:
                found = self._without_closed_form(question, model, by)
            ends = (
                None if question.no_value else metric.exact_range(applied, self.surveyed(by), model)
            )
            if ends is not None:
                found = [
                    replace(one, bounds=(low, high)) if one.value == one.value else one
                    for one, low, high in zip(found, *ends.reshape(2, -1).tolist(), strict=True)
                ]
            known[model, measure, by] = found
        return [known[model, measure, by] for measure in measures]

    def expect_values(self, model: str, measure: Measure, by: str | None) -> Measure:
        """Ask for a metric without its interval, and give it as it is applied."""
        applied = measure.metric.applied(measure, self.schema, model)
        applied = at_own_risk(applied, self.schema, self.rules)
        for need in applied.metric.value_needs(applied, self.schema):
            if reason := self.plan.add(need, [model], by):
                raise InputError(f"{measure.name} cannot be had: {reason}.")
        return applied

    def values(self, model: str, measure: Measure, by: str | None) -> Array:
        """A metric for each slice, without its interval."""
        applied = self.expect_values(model, measure, by)
        return applied.metric.value(applied, self.statistics(by).of(model, applied), model).ravel()

    def _without_closed_form(
        self, question: Question, model: str, by: str | None
    ) -> list[Estimate]:
        measure, metric, options = question.measure, question.measure.metric, self.options
        if question.no_value:
            undefined = metric.surely_undefined(measure, self.surveyed(by)).ravel().tolist()
            reasons = (metric.undefined if surely else question.no_value for surely in undefined)
            return [Estimate(math.nan, reason=reason) for reason in reasons]
        values = (
            metric.value(measure, self.statistics(by).of(model, measure), model).ravel().tolist()
        )
        if reason := question.no_interval or self.source.lacks(Bootstrap()):
            return [Estimate(v, reason=reason if v == v else metric.undefined) for v in values]
        ways = self.source.resamplings(measure, self.rules, [model], by)
        return [
            metric.resampled(measure, value, way, options.level, RESAMPLES, options.rng)
            for value, way in zip(values, ways, strict=True)
        ]

    def differences(
        self, pairs: Sequence[Pair], measure: Measure, by: str | None = None
    ) -> list[list[Test]]:
        question, ordered = self.plan.compare(pairs, measure, by), self.plan.in_order(pairs)
        applied, level = question.measure, self.options.level
        models = dict.fromkeys(model for pair in pairs for model in pair)
        own = {model: self.estimates(model, [measure], by)[0] for model in models}
        if lacking := question.no_value or question.no_interval:
            return [
                [untested(*both, lacking) for both in zip(own[a], own[b], strict=True)]
                for a, b in pairs
            ]
        if question.closed:
            found = applied.metric.test(applied, self.statistics(by), ordered, level)
        else:
            rows = [self._resampled_gaps(applied, pair, own, by) for pair in ordered]
            found = Differences(*np.array(rows).transpose(2, 0, 1), "bootstrap")  # type: ignore[call-arg]
        tests = []
        numbers = np.stack(found[:4], axis=-1).tolist()
        names = np.broadcast_to(found.test, found.value.shape).tolist()
        for pair, (a, b), by_slice, named in zip(pairs, ordered, numbers, names, strict=True):
            each = [
                checked_test(*one, level, applied.metric.high - applied.metric.low)
                for one in zip(by_slice, own[a], own[b], named, strict=True)
            ]
            tests.append(each if pair == (a, b) else [*map(turned_round, each)])
        return tests

    def slices_per_cluster(self, by: str) -> float:
        """How many slices a cluster has rows in, on average."""
        own, whole = self.design(by).clusters, self.design().clusters
        return float(own.number.sum() / whole.number[0]) if own and whole else 1.0

    def _correlation_need(self, model: str, measure: Measure, by: str) -> SliceCorrelation | None:
        """What tells how slices go together, which is then planned; None if it cannot be had."""
        question = self.plan.estimate(model, measure, by)
        need = SliceCorrelation(question.measure)
        usable = question.closed and question.measure.metric.has_influence
        usable = usable and self.schema.groups(by) <= _MOST_CORRELATED
        return need if usable and not self.plan.add(need, [model], by) else None

    def expect_contrast(self, model: str, measure: Measure, by: str) -> None:
        self.plan.estimate(model, measure, by)
        if self.schema.clustered and self.slices_per_cluster(by) > 1:
            self._correlation_need(model, measure, by)

    def correlation(self, model: str, measure: Measure, by: str) -> Array | float:
        """It is 0 unless clusters span slices."""
        if not self.schema.clustered or self.slices_per_cluster(by) == 1:
            return 0.0
        if (need := self._correlation_need(model, measure, by)) is None:
            return super().correlation(model, measure, by)
        return self.statistics(by)[need, model]

    def student_ends(
        self, model: str, measure: Measure, by: str, level: float
    ) -> tuple[Array, Array] | None:
        question = self.plan.estimate(model, measure, by)
        if not (self.schema.clustered and question.closed):
            return None
        if (key := (model, one := question.measure, by, level)) not in self._ends:
            (found,) = one.metric.intervals(
                [one], self.statistics(by).of(model, one), model, level, None
            )
            self._ends[key] = found.low.ravel(), found.high.ravel()
        return self._ends[key]

    def between(
        self, model: str, measure: Measure, by: str, pairs: Sequence[tuple[int, int]]
    ) -> list[Test]:
        tests, level = super().between(model, measure, by, pairs), self.options.level
        applied, _, no_value, no_interval = self.plan.estimate(model, measure, by)
        if no_value or no_interval or not pairs:
            return tests
        own = applied.metric.slice_test(
            applied, self.statistics(by).of(model, applied), model, np.array(pairs), level
        )
        if own is None:
            return tests
        return [
            usual if math.isnan(low) else (Estimate(value, low, high, level, own.test), p_value)
            for usual, (value, low, high, p_value) in zip(
                tests, np.transpose(own[:4]).tolist(), strict=True
            )
        ]

    def _resampled_gaps(
        self, measure: Measure, pair: Pair, own: dict[str, list[Estimate]], by: str | None
    ) -> list[list[float]]:
        gaps = [a.value - b.value for a, b in zip(own[pair[0]], own[pair[1]], strict=True)]
        if self.source.lacks(Bootstrap()):
            return [[gap, math.nan, math.nan, math.nan] for gap in gaps]
        ways, options = self.source.resamplings(measure, self.rules, pair, by), self.options
        return [
            way.test(gap, options.level, options.rng) for gap, way in zip(gaps, ways, strict=True)
        ]
