"""One model's summaries of one set of rows."""

from functools import cached_property
from typing import cast

import numpy as np

from rocsolid.analysis import intervals
from rocsolid.analysis.bootstrap import RESAMPLES
from rocsolid.analysis.class_fit import ClassFit, ClassFitInMemory
from rocsolid.analysis.design import Design
from rocsolid.analysis.held import Held, Here
from rocsolid.analysis.paired import Differences
from rocsolid.analysis.thresholds import best_cut
from rocsolid.inputs.numbers import flagged
from rocsolid.inputs.sample import Sample
from rocsolid.kernels.arrays import transposed
from rocsolid.kernels.keys import codec_for
from rocsolid.kernels.ordered import OrderedRanges
from rocsolid.kernels.parts import InRanges
from rocsolid.kernels.placement import Scored
from rocsolid.report import resampled
from rocsolid.report.dataset import Dataset
from rocsolid.report.mistakes import merged_worst, pivot, worst_rows
from rocsolid.report.options import Options
from rocsolid.results.errors import InputError, option, quoted
from rocsolid.results.estimate import Estimate
from rocsolid.results.report import Mistake, Rule
from rocsolid.results.types import Array
from rocsolid.summaries.class_sweeps import ClassSweeps
from rocsolid.summaries.confusion import Confusion, Predictions
from rocsolid.summaries.multilabel import MultilabelConfusion
from rocsolid.summaries.probabilities import Bins, Probabilities
from rocsolid.summaries.registry import Measure, measure
from rocsolid.summaries.row_means import RowMean
from rocsolid.summaries.sweep import Sweep


class Evidence:
    """A model on a Dataset. The rows are sorted once, when a metric first needs it."""

    def __init__(self, data: Dataset, name: str, options: Options) -> None:
        self.data, self.name, self.model, self.options = data, name, data.models[name], options
        if options.prevalence is not None and data.positive is None:
            raise InputError(
                f"{option('prevalence')} is the share of one positive class. "
                f"Name that class with {option('pos_label')}."
            )

    @property
    def blocks(self) -> "Held[Evidence]":
        """The rows, as the Evidence of each block of them."""
        return Here(self)

    @property
    def aligned(self) -> bool:
        """Whether the rows are sorted with their identity, which pairs and clusters need."""
        return len(self.data.models) > 1 or self.data.clusters > 0

    @cached_property
    def positive(self) -> Array:
        """Whether each row is of the positive class."""
        truth = self.data.truth.view(bool)
        return truth if self.data.positive else ~truth

    @cached_property
    def ranking(self) -> Sweep | ClassSweeps | None:
        """The summary of the scores, if the model has any."""
        return (
            None if self.model.scores is None else self._summarised(slice(None), self.data.sample)
        )

    def _ranking_of(self, rows: Array | None) -> Sweep | ClassSweeps:
        """The summary of some rows' scores; of all rows', for None."""
        assert self.ranking is not None
        return self.ranking if rows is None else self._summarised(rows, self.data.sample.take(rows))

    def _summarised(self, rows: Array | slice, sample: Sample) -> Sweep | ClassSweeps:
        data = self.data
        scores = self.model.scores
        lower = self.options.lower(self.name)
        assert scores is not None
        scores = scores._replace(values=scores.values[..., rows])
        if data.positive is None:
            truth = data.truth[rows] if data.truth.ndim == 1 else transposed(data.truth[rows])
            return ClassSweeps(truth, scores, sample, data.labels, lower)
        sweep = Sweep._of_rows(
            self.positive[rows], scores, sample, data.pair, lower, aligned=self.aligned
        )
        return self._restated(sweep)

    def _restated(self, sweep: Sweep) -> Sweep:
        if self.options.prevalence is None or not all(sweep._ranges.total):
            return sweep
        return sweep.at_prevalence(self.options.prevalence)

    @cached_property
    def rule(self) -> Rule:
        """How the predicted classes come about."""
        scores = self.model.scores
        threshold = self.options.threshold_of(self.name)
        strict = self.options.strict
        lower = self.options.lower(self.name)
        if threshold is not None:
            if scores is None or self.data.task == "multiclass":
                lacks = "has no scores" if scores is None else "has a score for each class"
                raise InputError(
                    f"{option('threshold', threshold)} needs one score per row to cut, but "
                    f"{quoted(self.name)} {lacks}. Leave the threshold out"
                    + (f", or name a class with {option('pos_label')}." if scores else ".")
                )
            return Rule("given", threshold, strict, lower)
        # The top of two probabilities is a cut at 0.5.
        halved = self.model.top_class and self.model.probabilities and self.data.two_classes
        if scores is None or (self.model.predicted is not None and not halved):
            return Rule("top class" if self.model.top_class else "predictions", None, False, lower)
        if scores.are_probabilities:
            return Rule("default", 0.5, strict, lower)
        ranking = self.ranking
        assert ranking is not None
        sweep = ranking if isinstance(ranking, Sweep) else ranking.micro()
        goal = measure("youden" if all(sweep._ranges.total) else "accuracy")
        best = best_cut(sweep, goal, 1)
        assert best is not None
        return Rule("tuned", *best.threshold(strict), lower, goal.title)

    def use(self, rule: Rule) -> None:
        """Set the rule, before any prediction has been made."""
        self.rule = rule

    @cached_property
    def predictions(self) -> Predictions:
        """Each row's true and predicted class."""
        data, scores, predicted = self.data, self.model.scores, self.model.predicted
        _, threshold, strict, lower, _ = self.rule
        if scores is not None and threshold is not None:
            flags = flagged(scores.values, threshold, strict, lower)
            predicted = (
                flags.T if flags.ndim == 2 else (flags if data.positive else ~flags).view(np.uint8)
            )
        assert predicted is not None
        return Predictions(data.truth, predicted, data.sample)

    @cached_property
    def confusion(self) -> Confusion | MultilabelConfusion:
        """The summary of the predicted classes."""
        if self.data.task == "multilabel":
            return MultilabelConfusion(self.predictions, self.data.labels)
        return self._at_prevalence(
            Confusion._of_rows(self.predictions, self.data.labels, self.data.positive)
        )

    def _at_prevalence(self, matrix: Confusion) -> Confusion:
        prevalence = self.options.prevalence
        return matrix if prevalence is None else matrix.at_prevalence(prevalence)

    def probabilities(self, sample: Sample) -> Probabilities:
        """The scores as probabilities, for each group of a sample of the rows."""
        data, scores = self.data, self.model.scores
        if self.model.confidence is not None:
            return Probabilities(
                "binary", data.truth == self.model.predicted, self.model.confidence, sample
            )
        assert scores is not None
        truth = data.truth.T if data.positive is None else self.positive
        return Probabilities(data.task, truth, scores.values, sample)

    def row_mean(self, sample: Sample, measure: Measure, bins: Bins | None) -> RowMean:
        """A metric that is a mean over rows. Calibration error needs the `bins` of all rows."""
        name = measure.metric.name
        if measure.metric.needs == "probabilities":
            return self.probabilities(sample).row_mean(name, self.options.prevalence, bins)
        if name == "top_k_accuracy":
            assert isinstance(self.ranking, ClassSweeps)
            return self.ranking._top_k(int(measure.options["k"]), sample)
        mean = MultilabelConfusion(self.predictions, self.data.labels)._row_mean(measure)
        assert mean is not None
        return mean._replace(sample=sample)

    def weighed(self, design: Design) -> Scored:
        """The rows in order of their one score, within the groups of a design."""
        assert isinstance(self.ranking, Sweep) and self.model.scores is not None
        ranges, sample = self.ranking._ranges, design.sample
        codec = codec_for(*self.model.scores, self.ranking._lower)
        rows = self.positive, self.model.scores.values, codec
        if design.groups > 1:
            return InRanges(OrderedRanges(*rows, None, sample.group), sample.weight)
        traced = self.aligned and isinstance(ranges, OrderedRanges)
        return InRanges(
            cast(OrderedRanges, ranges) if traced else OrderedRanges(*rows, sample.weight)
        )

    def class_fit(self, design: Design) -> ClassFit:
        """The areas of the class scores, for the groups of a design."""
        assert isinstance(self.ranking, ClassSweeps)
        return ClassFitInMemory(self.ranking, design)

    def resampled(self, measure: Measure, design: Design) -> list[Estimate]:
        """A metric with its bootstrap interval, for each group."""
        return [
            intervals.resampled(ranking, measure, self.options.level, RESAMPLES, self.options.rng)
            for ranking in resampled.by_group(self._ranking_of, design.sample)
        ]

    def resampled_difference(
        self, other: "Evidence", measure: Measure, design: Design
    ) -> Differences:
        """This model's metric less another's, by the bootstrap, for each group."""
        mine, theirs = (resampled.by_group(e._ranking_of, design.sample) for e in (self, other))
        return resampled.differences(mine, theirs, measure, self.options)

    def check(self, measure: Measure) -> None:
        """Refuse a metric that this model cannot give."""
        metric = measure.metric
        if metric.needs in ("counts", "label sets"):
            if metric.needs == "label sets" and self.data.task != "multilabel":
                raise InputError(f"{metric.name} is for multilabel rows. Use accuracy.")
        elif metric.name == "calibration_error" and self.model.confidence is not None:
            return
        elif not self.model.scored:
            raise InputError(f"{metric.name} needs scores, and {quoted(self.name)} has none.")
        elif metric.needs == "probabilities":
            if not self.model.probabilities:
                raise InputError(
                    f"{metric.name} needs probabilities, and the scores of "
                    f"{quoted(self.name)} are not."
                )
        elif isinstance(self.ranking, Sweep):
            self.ranking._checked(measure)
        elif self.ranking is not None:
            self.ranking._check(measure)

    def curve(self) -> Sweep | None:
        """The Sweep of a single score, if the rows have both classes."""
        sweep = self.ranking
        return sweep if isinstance(sweep, Sweep) and all(sweep._ranges.total) else None

    def saturation(self) -> tuple[float, float]:
        """The share of rows at the two extreme scores, and of the pairs of a positive and a
        negative that are tied there."""
        if (sweep := self.curve()) is None or self.data.rows < 10:
            return 0.0, 0.0
        ranges, whole = sweep._ranges, sweep._ranges.total
        first = sweep._cut(sweep._score(0), False)
        last = max(sweep._cut(sweep._score(len(ranges) - 1), True), first)
        ends = ranges.split(first)[0], ranges.split(last)[1]
        tied_pairs = sum(pos * neg for pos, neg in ends)
        return sum(map(sum, ends)) / sum(whole), tied_pairs / whole.pos / whole.neg

    def mistakes(self) -> tuple[Mistake, ...]:
        """The rows that the model got most wrong."""
        if self.model.scores is None and self.model.confidence is None:
            return ()
        cut = pivot(self.rule, self.model.scores)
        lower = self.rule.lower_is_positive

        def worst(block: Evidence) -> list[Mistake]:
            model = block.model
            scores = model.confidence if model.scores is None else model.scores.values
            assert scores is not None
            return worst_rows(block.data, scores, block.predictions.predicted, cut, lower)

        return tuple(self._named_blocks().reduce(worst, merged_worst))

    def _named_blocks(self) -> "Held[Evidence]":
        """The `blocks`, with their rows' ids."""
        return self.blocks
