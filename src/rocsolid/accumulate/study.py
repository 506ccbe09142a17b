"""A Study that answers from a Digest.

The distinct outcomes are themselves weighted rows, so every count metric takes the usual path.
Only what needs the scores is answered from the sums.
"""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from rocsolid.accumulate.batch import Form
from rocsolid.accumulate.digest import Digest
from rocsolid.analysis import area_fit, intervals
from rocsolid.analysis.bootstrap import RESAMPLES
from rocsolid.analysis.design import Design
from rocsolid.analysis.mean_fit import MeanFit
from rocsolid.inputs.classes import place_of
from rocsolid.inputs.labels import Labels
from rocsolid.inputs.numbers import Scores
from rocsolid.inputs.sample import Sample
from rocsolid.kernels.counting import top_k_credit
from rocsolid.kernels.histogram import EXACT, Histogram
from rocsolid.kernels.moments import Moments
from rocsolid.report.dataset import Dataset, Model, check_dataset
from rocsolid.report.evidence import Evidence
from rocsolid.report.measured import Measured
from rocsolid.report.options import Options
from rocsolid.report.study import Study
from rocsolid.results.estimate import Estimate
from rocsolid.results.report import Mistake
from rocsolid.results.types import Array
from rocsolid.summaries.binned import BinnedClassSweeps, area_bounds, sweep_of
from rocsolid.summaries.class_sweeps import class_shares, weighted_mean
from rocsolid.summaries.confusion import Predictions
from rocsolid.summaries.probabilities import Bins
from rocsolid.summaries.registry import Measure, from_area
from rocsolid.summaries.row_means import RowMean
from rocsolid.summaries.sweep import Sweep

NO_ROWS = "it needs each row's scores side by side, and an Accumulator keeps no rows"
BINNED = "the scores were binned; only the AUC and average precision have bounds for that"
MODEL = "model"


def _dataset(sums: Digest, form: Form, options: Options) -> tuple[Dataset, Array]:
    """The distinct outcomes as rows, and whether each passes the threshold."""
    keys, weight, square = sums.outcomes
    sample = Sample(weight, squares=square if form.sampling else None)
    classes = form.classes
    scores = Scores(np.empty(0), *sums.ends) if form.scores else None
    if form.multilabel:
        truth, said = np.split(
            np.unpackbits(keys, axis=1, count=2 * len(classes)).view(bool), 2, axis=1
        )
        model = Model(scores, said if form.predicted else None, False, bool(sums.losses))
        return Dataset(
            "multilabel", classes, None, truth, sample, {MODEL: model}, counted=sums.rows
        ), said
    # One row of each class settles the labels and the positive class just as all the rows would.
    ordered = form.columns or options.labels or sorted(classes)
    each = Labels(classes, np.arange(len(classes)))
    chosen = replace(
        options,
        labels=ordered,
        pos_label=options.pos_label if form.positive is None else form.positive,
        softmax=False,
    )
    shell = check_dataset(each, None, each, chosen)
    top_class = bool(form.columns) and not form.predicted
    predicted = shell.truth[keys[:, 1] >> 1] if form.predicted or top_class else None
    model = Model(scores, predicted, top_class, bool(sums.losses))
    data = replace(
        shell,
        truth=shell.truth[keys[:, 0]],
        sample=sample,
        models={MODEL: model},
        counted=sums.rows,
    )
    return data, keys[:, 1] & 1 == 1


class DigestEvidence(Evidence):
    """A model's summaries, from sums."""

    def __init__(self, data: Dataset, options: Options, sums: Digest, passing: Array) -> None:
        super().__init__(data, MODEL, options)
        self.sums, self._passing = sums, passing

    def _summarised(self, rows: Array | slice, sample: Sample) -> Sweep | BinnedClassSweeps:
        data, lower = self.data, self.options.lower(MODEL)
        if data.positive is None:
            return BinnedClassSweeps(self.sums.histograms, data.truth.T, sample, data.labels, lower)
        return self._restated(sweep_of(self.sums.histograms[0], data.pair, lower))

    @cached_property
    def predictions(self) -> Predictions:
        """Weighted rows that give the confusion matrix."""
        data, rule = self.data, self.rule
        if rule.threshold is None or data.positive is None:
            said = self._passing if data.truth.ndim == 2 else self.model.predicted
            assert said is not None
            return Predictions(data.truth, said, data.sample)
        truth = data.truth == data.positive
        said = self._passing
        sample = data.sample
        if rule.source == "tuned":
            assert isinstance(self.ranking, Sweep)
            true, flags, weight, square = self.ranking.at(rule.threshold, strict=rule.strict)._cells
            truth = true == 1
            said = flags == 1
            sample = Sample(weight, squares=square if data.sampling else None)
        true, said = ((side == bool(data.positive)).view(np.uint8) for side in (truth, said))
        return Predictions(true, said, sample)

    def saturation(self) -> tuple[float, float]:
        """As for rows, unless a bin at either end holds more than one score."""
        ends_are_ties = all(
            (bins.low[[0, -1]] == bins.high[[0, -1]]).all() for bins in self.sums.histograms
        )
        return super().saturation() if ends_are_ties else (0.0, 0.0)

    def mistakes(self) -> tuple[Mistake, ...]:
        """None, since no row is kept."""
        return ()


class DigestMeasured(Measured):
    """A model's numbers, from sums."""

    evidence: DigestEvidence

    def estimates(self, measure: Measure) -> list[Estimate]:
        self.evidence.check(measure)
        metric, ranking = measure.metric, self.evidence.ranking
        if metric.needs in ("counts", "label sets") or self._is_mean(measure):
            return super().estimates(measure)
        if metric.name == "roc_auc_ovo":
            return [Estimate(math.nan, reason=NO_ROWS)]
        if isinstance(ranking, Sweep):
            return [self._of_sweep(ranking, self.evidence.sums.histograms[0], measure)]
        assert isinstance(ranking, BinnedClassSweeps)
        if measure.label is None:
            return [self._average(ranking, measure)]
        place = place_of(measure.label, ranking.labels)
        return [self._of_sweep(ranking._sweep(place), ranking.histograms[place], measure)]

    def by_class(self, measure: Measure) -> list[Estimate]:
        if measure.metric.needs == "counts":
            return super().by_class(measure)
        return [
            self.estimates(measure._replace(label=label))[0] for label in self.evidence.data.labels
        ]

    @cached_property
    def _bins(self) -> Bins:
        return Bins(*self.evidence.sums.losses["bins"])

    def _mean(self, measure: Measure) -> MeanFit:
        if measure.metric.name == "top_k_accuracy":
            return MeanFit.of(self._top_k(int(measure.options["k"])))
        if measure.metric.needs != "probabilities":
            return super()._mean(measure)
        sums, prevalence = self.evidence.sums.losses[measure.metric.name], self._options.prevalence
        moments = Moments(*(sums.sum(axis=2, keepdims=True) if prevalence is None else sums))
        return MeanFit(moments, self.design, prevalence)

    def _top_k(self, k: int) -> RowMean:
        assert self.evidence.sums.ranks is not None
        keys, weight, square = self.evidence.sums.ranks
        above, sharing = keys.T
        above = (
            len(self.evidence.data.labels) - above - sharing
            if self._options.lower(MODEL)
            else above
        )
        sample = Sample(weight, squares=square if self.design.sampling else None)
        return RowMean(lambda at: top_k_credit(above[at], sharing[at], k), len(keys), sample)

    def _of_sweep(self, sweep: Sweep, bins: Histogram, measure: Measure) -> Estimate:
        metric, level = measure.metric, self._options.level
        if metric.name not in area_fit.METHODS:
            if bins.grid != EXACT:
                return Estimate(math.nan, reason=BINNED)
            if sweep._no_interval:
                return Estimate(sweep._value(measure), reason=sweep._no_interval)
            return intervals.resampled(sweep, measure, level, RESAMPLES, self._options.rng)
        fit, z = intervals.sweep_fit(sweep, intervals.area_of(measure), level)
        (found,) = fit.estimates(metric, level, z).each()
        if bins.grid == EXACT or math.isnan(found.value):
            return found
        low, high = area_bounds(bins, fit.name, sweep.lower_is_positive, sweep._prevalence)
        return replace(found, bounds=(from_area(metric, low), from_area(metric, high)))

    def _average(self, ranking: BinnedClassSweeps, measure: Measure) -> Estimate:
        name = measure.metric.name
        lower = self._options.lower(MODEL)
        ends = None
        if math.isnan(value := ranking._value(measure)):
            return Estimate(value, reason=measure.metric.undefined)
        if ranking.binned and measure.average == "micro":
            ends = area_bounds(ranking.pooled, name, lower)
        elif ranking.binned:
            low, high = np.array([area_bounds(bins, name, lower) for bins in ranking.histograms]).T
            shares = class_shares(low, ranking._areas.support, measure.average)
            ends = weighted_mean(low, shares), weighted_mean(high, shares)
        return Estimate(value, reason=NO_ROWS, bounds=ends)


class DigestStudy(Study):
    """The one model of an Accumulator."""

    def __init__(self, sums: Digest, form: Form, options: Options, weighted: bool) -> None:
        data, passing = _dataset(sums, form, options)
        super().__init__(replace(data, unweighted=not weighted), options)
        self.evidence = {MODEL: DigestEvidence(self.data, options, sums, passing)}

    def _design(self, by: str | None) -> Design:
        rows = self.evidence[MODEL].predictions
        return Design.of(rows.sample, len(rows.truth))

    def _measure(self, evidence: Evidence, design: Design) -> Measured:
        return DigestMeasured(evidence, design)
