"""An Accumulator's sums as a source of rows.

Its distinct outcomes and its histograms' bins are themselves weighted rows, and so take the usual
stages. Only the means over rows are handed over as they were summed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rocsolid._core.cells import Totals
from rocsolid._core.histogram import EXACT, Histogram, merged
from rocsolid._core.keys import Scores
from rocsolid._core.moments import Moments, moment_sums
from rocsolid._core.sorted_scores import SortedScores
from rocsolid._core.weights import Weights
from rocsolid.accumulate.batch import BatchSchema, Remarks
from rocsolid.accumulate.bounds import area_bounds
from rocsolid.accumulate.readings import Readings, other_form
from rocsolid.accumulate.sums import BatchSums, shown
from rocsolid.analysis.resampling import of_sweep_metric
from rocsolid.evaluation.arrays import check_predictions
from rocsolid.evaluation.curve_needs import EndTies
from rocsolid.evaluation.options import Options
from rocsolid.evaluation.ordering import Ordering, ToSort
from rocsolid.evaluation.row_stages import Wants
from rocsolid.evaluation.sources import Bootstrap, RowsInMemory, RowSource
from rocsolid.evaluation.summarize import summarize_rows, summarize_scores
from rocsolid.inference.bootstrap import Resampling
from rocsolid.inference.calibration import LogisticLine
from rocsolid.inference.design import Design
from rocsolid.inputs.classes import Rest
from rocsolid.inputs.front_door import MODEL
from rocsolid.inputs.labels import Labels
from rocsolid.inputs.predictions import Output, Predictions
from rocsolid.inputs.row_arguments import RowArguments
from rocsolid.inputs.schema import Model, Schema
from rocsolid.measures.calibration_error import BINS
from rocsolid.measures.calibration_line import LineSums
from rocsolid.measures.mean_formulas import TOP_K, top_k_credit
from rocsolid.measures.mean_metric import MeanSums
from rocsolid.measures.metric import Measure
from rocsolid.measures.net_benefit import CountsAtRisk, treated
from rocsolid.measures.probabilities import ForecastBins
from rocsolid.measures.rows import ranked_before
from rocsolid.measures.statistics import (
    AreaBounds,
    Areas,
    Need,
    RowInfluences,
    Scheme,
    Statistics,
    Variance,
)
from rocsolid.results.language import tr
from rocsolid.results.rule import Rule
from rocsolid.results.types import Array
from rocsolid.summaries.sweep_state import SweepState

DEPENDENT = tr("pixels of one image are not independent, and only evaluate tells the images apart")
_SCHEMES: tuple[Scheme, ...] = "one-vs-rest", "micro"


class AccumulatedRows(RowSource):
    """The one model of an Accumulator."""

    def __init__(
        self,
        readings: Readings,
        form: BatchSchema,
        options: Options,
        weighted: bool,
        remarks: Remarks,
    ) -> None:
        sums = readings.sums
        one_hot = sums is readings.other and form.multilabel
        difference = sums is readings.other and form.two_columns
        form = other_form(form) if one_hot else form
        self._sums, self._lower, self._strict = sums, options.lower(MODEL), options.strict
        schema, self._truth, self._output, self._passing = _outcomes(sums, form, options)
        self._options, logits = options, options.logits and bool(form.score_type)
        schema = schema.from_one_hot() if one_hot else schema
        top_class = bool(form.columns) and not (form.predicts or form.multilabel)
        model = Model(
            score_range=tuple(sums.ends) if form.score_type else None,
            predicts=form.predicts or top_class,
            top_class=top_class,
            probabilities=bool(sums.losses),
            lower_is_positive=self._lower,
            difference=difference,
            logits=logits,
            like_probabilities=logits and not remarks.surely_logits,
            unlabelled=self._output.counted is not None,
        )
        kind = options.weight_kind if weighted else None
        self.schema = replace(
            schema.ignoring(options.conventions.ignore),
            models={MODEL: model},
            weight_kind=kind,
            prevalence=options.prevalence,
            orders=options.shown_orders,
        )
        self._binned = any(bins.grid != EXACT for bins in sums.histograms)
        traits = {"accumulated": True, "binned": self._binned, "summed weights": form.sampling}
        self.traits = [trait for trait, applies in traits.items() if applies]
        self.no_interval = DEPENDENT if remarks.dependent else None

    def lacks(self, need: Need[Any]) -> str | None:
        if self.no_interval and isinstance(need, Bootstrap):
            return self.no_interval
        if isinstance(need, LineSums):
            is_kept = self._sums.logits or self._sums.histograms[need.place or 0].grid == EXACT
            return None if is_kept else super().lacks(need)
        if isinstance(need, Variance) and need.measure.metric.reads == "probabilities":
            return super().lacks(RowInfluences("one-vs-rest"))
        of_outcomes = isinstance(need, MeanSums) and need.measure.metric.reads == "label sets"
        return None if of_outcomes or self._kept(need) is not None else super().lacks(need)

    def _kept(self, need: Need[Any]) -> ForecastBins | LogisticLine | Moments | Array | None:
        """A statistic that was summed from the rows themselves."""
        losses, ranks = self._sums.losses, self._sums.ranks
        if need == BINS:
            return ForecastBins(*losses["bins"])
        if isinstance(need, LineSums) and (
            logits := self._sums.logits_of(need.place or 0, self._options.logits)
        ):
            return LogisticLine.of(logits, self.schema.prevalence)
        if isinstance(need, CountsAtRisk):
            return self._counts_at(need)
        if not isinstance(need, MeanSums):
            return None
        metric, _, _, options, _ = need.measure
        if metric.name in losses:
            sums, apart = losses[metric.name], self.schema.prevalence is not None
            return Moments(*(sums if apart else sums.sum(axis=2, keepdims=True)))
        if metric is not TOP_K or ranks is None:
            return None
        places = ranked_before(ranks.keys.T, len(self.schema.labels), self._lower)
        weights = ranks.weights(self.schema.sampling)
        return Moments(*moment_sums(top_k_credit(places, **options), weights, None, 1)[:, None])

    def _counts_at(self, need: CountsAtRisk) -> Array | None:
        """Each class's counts at a risk, unless a bin lies across it."""
        positive, by_class = self.schema.positive, []
        for place in need.places:
            low, high, sums, _ = self._sums.histograms[place if positive is None else 0]
            low, high = (shown(own, self._options) for own in (low, high))
            other = positive not in (None, place)
            flags = treated(low, need.risk, self._strict, other)
            if (flags != treated(high, need.risk, self._strict, other)).any():
                return None
            sums = sums.reshape(len(sums) // 2, 2, len(low))[:, :: 1 if other else -1]
            by_class.append(np.hstack([sums[..., side].sum(axis=2) for side in (flags, ~flags)]))
        return np.stack(by_class, axis=-1)[[0, -1], :, None]

    def outcome_rows(self, rule: Rule | None) -> Predictions:
        """Weighted rows that give the confusion matrix."""
        schema, truth, predicted = self.schema, self._truth, self._output.predicted
        weights = self._sums.outcomes.weights(schema.sampling)
        if rule and rule.threshold is not None and schema.positive is not None:
            positive, flagged = truth == schema.positive, self._passing
            if rule.source == "tuned":
                cells = self.sweep(MODEL, None).at(rule.threshold, rule.strict).cells
                positive, flagged = cells.first == 1, cells.second == 1
                weights = Weights(cells.weight, schema.sampling, cells.square)
            is_second = bool(schema.positive)
            truth, predicted = ((own == is_second).view(np.uint8) for own in (positive, flagged))
        return Predictions(
            schema, truth, {MODEL: self._output._replace(predicted=predicted)}, weights
        )

    def _histograms(self, scheme: Scheme) -> Sequence[Histogram]:
        return [merged(self._sums.histograms)] if scheme == "micro" else self._sums.histograms

    def _order(self, scheme: Scheme, wanted: ToSort) -> Ordering:
        """The bins as rows of one score, with a slice for each class."""
        each = (bins.as_rows(self._lower) for bins in self._histograms(scheme))
        positive, scores, weights = zip(*each, strict=True)
        sampling = self.schema.sampling
        rows = Predictions.of_one_model(
            replace(Schema.of((False, True), 1), slices={"class": range(len(positive))}),
            np.concatenate(positive).view(np.uint8),
            Weights(
                np.concatenate([own.values for own in weights]),
                sampling,
                np.concatenate([own.squares for own in weights]) if sampling else None,
            ),
            scores=Scores.of(np.concatenate([own.values for own in scores])),
            lower_is_positive=self._lower,
        )
        codes = np.arange(len(positive), dtype=np.uint32).repeat([len(own) for own in positive])
        return RowsInMemory(replace(rows, slices={"class": codes})).order(
            wanted._replace(by="class")
        )

    def survey(self, by: str | None, answering: str | None = None) -> Design:
        return (
            RowsInMemory(self.outcome_rows(None))
            .survey(by)
            ._replace(rows=np.array([self._sums.rows]))
        )

    def summarize(
        self, wants: Wants, rules: dict[str, Rule], by: str | None, statistics: Statistics
    ) -> None:
        for scheme in _SCHEMES:
            own = {need: wants[need] for need in wants if getattr(need, "scheme", None) == scheme}
            summarize_scores(partial(self._order, scheme), own, rules, by, statistics)
            if self._binned and Areas(scheme) in own:
                each = self._histograms(scheme)
                found = [area_bounds(bins, self._lower, self.schema.prevalence) for bins in each]
                statistics[AreaBounds(scheme), MODEL] = np.stack(found, axis=1)
        mixed = any((b.low != b.high)[[0, -1]].any() for b in self._sums.histograms if len(b.low))
        if mixed and (ends := EndTies("one-vs-rest")) in wants:  # Such a bin is no tie.
            statistics[ends, MODEL] = [(Totals(0, 0), Totals(0, 0))]
        kept = {need: sums for need in wants if (sums := self._kept(need)) is not None}
        for need, sums in kept.items():
            statistics[need, MODEL] = sums
        rest = {need: subjects for need, subjects in wants.items() if need not in kept}
        rows = RowsInMemory(self.outcome_rows(rules[MODEL])).partitions()
        summarize_rows(rows, None, rest, rules, by, statistics)

    def resamplings(
        self, measure: Measure, rules: dict[str, Rule], models: Sequence[str], by: str | None
    ) -> Iterator[Resampling]:
        place = None if measure.label is None else self.schema.labels.index(measure.label)
        yield of_sweep_metric(self.sweep(MODEL, place), measure)[1]

    def sweep(self, model: str, place: int | None) -> SweepState:
        schema = self.schema
        positive, scores, weights = self._sums.histograms[place or 0].as_rows(self._lower)
        label = schema.labels[place or 0]
        labels = schema.pair if place is None else (Rest(f"not {label}"), label)
        scores = Scores.of(shown(scores.values, self._options))
        rows = SortedScores.of(positive, scores, self._lower, weights)
        return SweepState(rows, labels, None, schema.prevalence, self.lacks(Bootstrap()))


def _outcomes(
    sums: BatchSums, form: BatchSchema, options: Options
) -> tuple[Schema, Array, Output, Array]:
    """The classes, and each distinct outcome's truth, prediction, and whether its score passes."""
    keys, classes = sums.outcomes.keys, form.classes
    if form.multilabel:
        parts = 3 if options.conventions.ignore else 2
        bits = np.unpackbits(keys, axis=1, count=parts * len(classes)).view(bool)
        truth, predicted, *labelled = np.split(bits, parts, axis=1)
        counted = next((own for own in labelled if not own.all()), None)
        output = Output(predicted=predicted, counted=counted)
        return Schema.of(classes, multilabel=True), truth, output, predicted
    # One row of each class settles the labels and the positive class just as all the rows would.
    each = Labels(classes, np.arange(len(classes)))
    chosen = replace(
        options,
        labels=form.columns or options.labels or sorted(classes),
        pos_label=options.pos_label if form.positive is None else form.positive,
        ignore=None,
    )
    settled = check_predictions(RowArguments.of(each, None, each), chosen)
    codes = settled.truth
    return (
        settled.schema,
        codes[keys[:, 0]],
        Output(predicted=codes[keys[:, 1] >> 1]),
        keys[:, 1] & 1 == 1,
    )
