"""The family of metrics that are a function of the confusion matrix."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np

from rocsolid._core.arrays import gathered, sums_by
from rocsolid._core.counting import Cells, pair_codes
from rocsolid.inference import count_intervals, delta, paired, small_samples
from rocsolid.inference.bounds import Estimates, Limits
from rocsolid.inference.counts import Counts, Outcomes, class_counts
from rocsolid.inference.delta import CountStatistic, TwoByTwo
from rocsolid.inference.paired import Differences
from rocsolid.inference.small_samples import Student
from rocsolid.inputs.classes import place_of
from rocsolid.inputs.schema import Schema
from rocsolid.measures.metric import EACH, Measure, Metric, Needs, Reads, models_in
from rocsolid.measures.outcomes import OUTCOMES, JointCells, JointOutcomes, label_counts, restated
from rocsolid.measures.registry import find_metric
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import CellCovariance, Pair, Statistics, Variance
from rocsolid.results.errors import InputError, listed, option
from rocsolid.results.types import Array


@dataclass(frozen=True, eq=False)
class CountMetric(Metric):
    """One formula serves a matrix, every threshold, every replicate, and by its derivative the
    interval.

    Attributes:
        parts: Its terms, from Counts; by default a numerator and a denominator.
        combine: The metric from those terms.
        rate: Whether it is a share of rows, so that a binomial interval suits it.
        overall: Its meaning for many classes where no class or average is named: "pooled" adds
            the parts over the classes; a pair names another metric and its average.
        of_label_sets: Its meaning for multilabel rows where none is named.
        undefined_as_zero: Whether an average counts an undefined class as 0, or skips it.
        right_rows: The averages that, with one label per row, only count the rows that are right.
        mcnemar: Whether McNemar's test compares it, where rows count alike.
        of_negatives: The metric of the negative class that it is. That takes its place where one
            of two classes may get an invalid answer, which must not pass for a true negative.
        two_answers: Whether it has no meaning then.
    """

    _: KW_ONLY
    parts: Callable[..., tuple[Any, ...]]
    reads: Reads = "counts"
    combine: Callable[..., Any] = np.divide
    rate: bool = False
    overall: Literal["pooled"] | tuple[str, str] | None = None
    of_label_sets: Metric | None = None
    undefined_as_zero: bool = False
    right_rows: tuple[str | None, ...] = ()
    mcnemar: bool = False
    of_negatives: str | None = None
    two_answers: bool = False

    def applied(self, measure: Measure, schema: Schema, model: str) -> Measure:
        """The result has a label if it is about one class, and none if it is about all."""
        found = self._about(measure, schema)
        if not schema.invalid or len(schema.labels) != 2:
            return found
        if self.overall and not found.average and found.label is not EACH:
            return Measure(self)
        if not (self.of_negatives or self.two_answers):
            return found
        if self.of_negatives is None or found.label in (None, EACH):
            raise InputError(
                f"{measure.name} needs every answer to be one of the two classes, and under "
                f"{option('invalid', 'wrong')} some may be neither. Ask for each class's recall "
                "and precision."
            )
        other = schema.labels[1 - schema.labels.index(found.label)]
        return Measure(find_metric(self.of_negatives), label=other)

    def _about(self, measure: Measure, schema: Schema) -> Measure:
        if measure.label is EACH:
            return measure
        if measure.label is not None:
            return measure._replace(label=schema.labels[place_of(measure.label, schema.labels)])
        if measure.average and not self.averaged:
            raise InputError(f"{self.name} has no average. Ask for one class, with label=.")
        if measure.average:
            return measure
        if schema.multilabel and self.of_label_sets:
            return Measure(self.of_label_sets)
        many = schema.positive is None or len(schema.labels) > 2
        if self.overall and many and not schema.multilabel:
            return measure
        if schema.positive is None:
            average = f", or for an average, as {self.name}_macro or {option('average', 'macro')}"
            raise InputError(
                f"{self.name} is a metric of one class, and none of {listed(schema.labels)} is "
                f"marked as positive. Ask for one class, as "
                f"{self.name}(label={schema.labels[-1]!r}){average if self.averaged else ''}."
            )
        return Measure(self, None, schema.labels[schema.positive], measure.options, implied=True)

    def value_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [OUTCOMES]

    def value(self, measure: Measure, statistics: Statistics, model: str) -> Array:
        counts = statistics[OUTCOMES, model].counts.floats()
        if measure.label is EACH:
            return of_counts(measure, restated(counts, statistics.schema))
        return statistic_of(measure, statistics.schema).of(counts)

    def methods(self, measure: Measure, schema: Schema) -> tuple[str, ...]:
        pooled = measure.average == "micro" and not schema.multilabel
        is_rate = self.rate and (measure.average is None or pooled)
        return ("wilson", "clopper-pearson", "delta") if is_rate else ("delta",)

    def _counts_right_rows(self, measure: Measure, schema: Schema) -> bool:
        plain = not schema.multilabel and schema.prevalence is None
        # An invalid answer lowers recall, but not precision.
        plain = plain and not (schema.invalid and measure.average and not self.prevalence_free)
        return plain and measure.label is None and measure.average in self.right_rows

    def interval_needs(self, measure: Measure, schema: Schema) -> Needs:
        if measure.label is not None or self._counts_right_rows(measure, schema):
            return [CellCovariance()] if schema.clustered else []
        return [Variance(measure)] if schema.clustered or schema.multilabel else []

    def interval(
        self, measure: Measure, statistics: Statistics, model: str, level: float, method: str | None
    ) -> Estimates:
        """The interval of a metric of all the classes."""
        schema, outcomes = statistics.schema, statistics[OUTCOMES, model]
        if self._counts_right_rows(measure, schema):
            rate = Measure(find_metric("recall" if self.direction > 0 else "fnr"))
            counts, squares = map(_right_and_wrong, outcomes[:2])
            matrices = TwoByTwo(counts, squares, _covariance(statistics, model, slice(-1, None)))
            return _of_classes([rate], method or "wilson", matrices, statistics, level).at(
                np.s_[0, :, 0]
            )
        by_row = self.interval_needs(measure, schema)
        return count_intervals.over_classes(
            statistic_of(measure, schema),
            self.limits,
            outcomes,
            statistics[Variance(measure), model].actual if by_row else None,
            statistics.design,
            level,
            sampling=schema.sampling,
            averaged=measure.average in ("macro", "weighted"),
        )

    @classmethod
    def intervals(
        cls,
        asked: Sequence[Measure],
        statistics: Statistics,
        model: str,
        level: float,
        method: str | None,
    ) -> list[Estimates]:
        """Metrics of single classes that take the same path are stacked, and done at once."""
        schema, found = statistics.schema, dict[int, Estimates]()
        batches: dict[tuple[Any, ...], list[int]] = {}
        for number, one in enumerate(asked):
            metric = count_metric_of(one)
            if one.label is None:
                found[number] = metric.interval(one, statistics, model, level, method)
            else:
                free = schema.prevalence is None or metric.prevalence_free
                kind = (
                    method or ("wilson" if metric.rate else "delta"),
                    free,
                    metric.low == -np.inf,
                    metric.high == np.inf,
                )
                batches.setdefault(kind, []).append(number)
        if batches:
            counts, squares = (cells.floats() for cells in statistics[OUTCOMES, model][:2])
            matrices = TwoByTwo(counts, squares, _covariance(statistics, model, slice(-1)))
        for (how, *_), numbers in batches.items():
            plain = [Measure(asked[at].metric, options=asked[at].options) for at in numbers]
            layer = {one: at for at, one in enumerate(dict.fromkeys(plain))}
            stacked = _of_classes(list(layer), how, matrices, statistics, level)
            for number, one in zip(numbers, plain, strict=True):
                label = asked[number].label
                place = slice(None) if label is EACH else schema.labels.index(label)
                found[number] = stacked.at((layer[one], slice(None), place))
        return [found[number] for number in range(len(asked))]

    def test_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [Variance(measure) if _is_paired_by_row(schema) else JointOutcomes()]

    def test(
        self, measure: Measure, statistics: Statistics, pairs: Sequence[Pair], level: float
    ) -> Differences:
        """By the delta method; for plain accuracy, McNemar's."""
        schema, design, (models, places) = statistics.schema, statistics.design, models_in(pairs)
        shape, statistic = (len(models), len(design.rows)), statistic_of(measure, schema)
        # The models are taken together, as if they were further groups.
        each = [statistics[OUTCOMES, model] for model in models]
        both = np.hstack([one.counts for one in each]), np.hstack([one.squares for one in each])
        outcomes = Outcomes(Counts(*both[0]), Counts(*both[1]), None)
        counts = outcomes.counts.floats()
        if _is_paired_by_row(schema):
            variance = np.array(statistics.variances(measure, pairs))
        else:
            joint = JointCells(statistics, pairs)
            of_all = not measure.average and (measure.label is None or measure.implied)
            if self.mcnemar and of_all and not schema.sampling and schema.prevalence is None:
                return joint.mcnemar(level)
            variance = joint.variance(delta.gradient(statistic, counts), places)
        gradient, _, added = count_intervals.smoothed_gradient(statistic, outcomes)
        unseen = count_intervals.unseen_disagreement(gradient, outcomes, schema.multilabel)
        degrees, factor, test = design.degrees_of_freedom, 1.0, "paired-delta"
        if schema.clustered:
            own = [self._student(measure, statistics, model) for model in models]
            factor = np.array([one.factor for one in own])[places].max(axis=1)
            degrees = np.array([one.degrees for one in own])[places].min(axis=1)
        variance, unseen = variance * factor, unseen.reshape(shape)[places].sum(axis=1)
        first, second = statistic.of(counts).reshape(shape)[places.T]
        with np.errstate(invalid="ignore"):
            gap = first - second
        test += "-adjusted" if schema.clustered or schema.sampling else ""
        if not schema.sampling:
            return paired.normal_test(gap, variance + unseen, degrees, level, test)
        heavy = count_intervals.heavy_errors(gradient, added, outcomes).reshape(shape)
        steps = small_samples.net_steps(*heavy[places.T])
        return paired.score_test(gap, variance, unseen, steps, degrees, level, test)

    def _student(self, measure: Measure, statistics: Statistics, model: str) -> Student:
        """For a variance over clusters. A metric of one class may rest on few of them."""
        design, schema = statistics.design_of(model), statistics.schema
        if measure.label is None:
            return design.student
        place = schema.labels.index(measure.label)
        at = slice(place, place + 1)
        counts, squares = (
            Counts(*np.array(own.floats())[..., at]) for own in statistics[OUTCOMES, model][:2]
        )
        matrices = TwoByTwo(counts, squares, _covariance(statistics, model, at))
        clusters = count_intervals.ClassClusters.of(matrices, design)
        assert clusters is not None
        smoothed, added = delta.smoothed(matrices)
        gradient = delta.gradients(lambda cells: of_counts(measure, cells)[None], smoothed)
        factor, degrees = clusters.student((squares + added)[:, None] * gradient**2)
        assert degrees is not None
        return Student(factor.ravel() / design.few_clusters_factor, degrees.ravel())

    def influence(self, measure: Measure, rows: ModelRows, statistics: Statistics) -> Array:
        statistic, outcomes = statistic_of(measure, rows.schema), statistics[OUTCOMES, rows.name]
        return _row_influence(rows, count_intervals.smoothed_gradient(statistic, outcomes)[0])

    def paired_influence(self, measure: Measure, rows: ModelRows, statistics: Statistics) -> Array:
        counts = statistics[OUTCOMES, rows.name].counts.floats()
        return _row_influence(rows, delta.gradient(statistic_of(measure, rows.schema), counts))

    def replicator(self, measure: Measure, rows: ModelRows) -> Callable[[Array], Any]:
        statistic, classes = statistic_of(measure, rows.schema), len(rows.schema.labels)
        if rows.schema.multilabel:
            return lambda weight: statistic.of(
                label_counts(rows.truth, rows.predicted, weight, rows.labelled).floats()
            )
        answers = len(rows.schema.answers)
        codes = pair_codes(rows.truth, rows.predicted, (classes, answers))
        codes, cell = np.unique(codes.astype(np.int64), return_inverse=True)
        cells = Cells(codes // answers, codes % answers, codes, codes)
        return lambda weight: statistic.of(
            class_counts(cells, sums_by(cell, weight, len(codes)), classes).floats()
        )[0]


def _is_paired_by_row(schema: Schema) -> bool:
    """Whether the cells of two models' joint outcomes cannot give their difference's variance."""
    return schema.clustered or schema.multilabel or schema.abstains


def count_metric_of(measure: Measure) -> CountMetric:
    """A measure's metric, which is known to be of this family."""
    assert isinstance(measure.metric, CountMetric)
    return measure.metric


def of_counts(measure: Measure, counts: Counts) -> Array:
    """A count metric's value for each matrix in `counts`; NaN where it is undefined."""
    metric = count_metric_of(measure)
    with np.errstate(all="ignore"):
        return np.asarray(metric.combine(*metric.parts(counts, **measure.options)))


def statistic_of(measure: Measure, schema: Schema) -> CountStatistic:
    """An applied measure as a function of the observed counts of every class."""
    plain = over_classes(measure)
    if measure.label is not None:
        metric, chosen = count_metric_of(measure), np.zeros(len(schema.labels), bool)
        chosen[schema.labels.index(measure.label)] = True
        plain = CountStatistic(
            lambda counts: tuple(
                np.where(chosen, part, 0) for part in metric.parts(counts, **measure.options)
            ),
            metric.combine,
        )
    elif schema.ignored and measure.average == "macro":
        counted, terms = np.array([one not in schema.ignored for one in schema.labels]), plain.terms
        plain = plain._replace(terms=lambda counts: tuple(own * counted for own in terms(counts)))
    elif schema.invalid and not measure.average and count_metric_of(measure).overall == "pooled":
        plain = _with_invalid(plain)
    return plain._replace(terms=lambda counts: plain.terms(restated(counts, schema)))


def _with_invalid(pooled: CountStatistic) -> CountStatistic:
    """A statistic of the whole matrix, where invalid answers are a class that no row truly has."""

    def combine(invalid: Any, rows: Any, *parts: Any) -> Any:
        more = pooled.terms(Counts(0 * rows, invalid, 0 * rows, rows - invalid))
        return pooled.combine(*(part + own for part, own in zip(parts, more, strict=True)))

    return CountStatistic(lambda c: (c.fn - c.fp, c.positives, *pooled.terms(c)), combine)


def over_classes(measure: Measure) -> CountStatistic:
    """The metric's average over the classes; with no average named, its overall form."""
    metric = count_metric_of(measure)
    if measure.average is None and isinstance(metric.overall, tuple):
        name, average = metric.overall
        return _average(Measure(find_metric(name), average), undefined_as_zero=False)
    if measure.average is None:
        return CountStatistic(lambda c: metric.parts(c, **measure.options), metric.combine)
    return _average(measure, metric.undefined_as_zero)


def _average(measure: Measure, undefined_as_zero: bool) -> CountStatistic:
    def occurring(counts: Counts) -> Any:
        return (counts.flagged + counts.fn).real > 0

    def pooled(counts: Counts) -> tuple[Any, ...]:
        occurs = occurring(counts)
        return tuple(cell * occurs for cell in counts)

    def weighted(counts: Counts) -> tuple[Any, ...]:
        values = of_counts(measure, counts)
        weight = counts.positives if measure.average == "weighted" else occurring(counts) * 1.0
        defined = ~np.isnan(values) & (weight.real > 0)
        return np.where(defined, values, 0) * weight, weight * (defined | undefined_as_zero)

    if measure.average == "micro":
        return CountStatistic(pooled, lambda *cells: of_counts(measure, Counts(*cells)))
    return CountStatistic(weighted, np.divide)


def _covariance(statistics: Statistics, model: str, classes: slice) -> Array | None:
    return statistics[CellCovariance(), model][:, classes] if statistics.schema.clustered else None


def _right_and_wrong(counts: Counts) -> Counts:
    right, wrong = (cell.sum(axis=1, keepdims=True) * 1.0 for cell in (counts.tp, counts.fn))
    return Counts(right, 0 * right, wrong, 0 * right)


def _of_classes(
    measures: Sequence[Measure],
    method: str,
    matrices: TwoByTwo,
    statistics: Statistics,
    level: float,
) -> Estimates:
    """Metrics of one kind for each matrix, with shape (metrics, groups, classes)."""
    schema, metrics = statistics.schema, list(map(count_metric_of, measures))
    is_restated = schema.prevalence is not None and not metrics[0].prevalence_free
    exact = method == "clopper-pearson"
    if method != "delta" and not (schema.sampling or schema.clustered or is_restated):
        hits, trials = np.array([one.parts(matrices.counts) for one in metrics]).swapaxes(0, 1)
        return count_intervals.binomial(hits, trials, level, exact)

    def formula(counts: Counts) -> Array:
        counts = restated(counts, schema) if is_restated else counts
        return np.array([of_counts(one, counts) for one in measures])

    limits = Limits(*np.array([one.limits for one in metrics]).T[:, :, None, None])
    design = statistics.design
    clusters = count_intervals.ClassClusters.of(matrices, design)
    found = count_intervals.of_two_by_two(
        formula, limits, matrices, clusters, level, sampling=schema.sampling, restated=is_restated
    )
    return found.with_exact_tails(design.critical(level, 2), f"delta-{method}") if exact else found


def _row_influence(rows: ModelRows, gradient: Array) -> Array:
    if not rows.schema.multilabel:
        answers = len(rows.schema.answers)
        cells = rows.groups * len(rows.schema.labels) * answers
        if cells < len(rows.truth):  # Once for each cell, not row.
            by_cell = delta.outcome_influence(gradient, *np.divmod(np.arange(cells), answers))
            return gathered(by_cell, rows.cell)
        true = rows.group_and_truth.astype(np.intp, copy=False)
        return np.asarray(delta.outcome_influence(gradient, true, rows.predicted))
    group, labels = 0 if rows.group is None else rows.group, range(gradient.shape[-1])
    return np.asarray(sum(rows.only(gradient[rows.outcome(at), group, at], at) for at in labels))
