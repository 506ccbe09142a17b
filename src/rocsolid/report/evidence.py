"""One model's summaries of one set of rows."""

from functools import cached_property

import numpy as np

from rocsolid.analysis.thresholds import best_cut
from rocsolid.inputs.numbers import flagged
from rocsolid.inputs.sample import Sample
from rocsolid.kernels.arrays import transposed
from rocsolid.kernels.ranges import Steps
from rocsolid.report.dataset import Dataset
from rocsolid.report.mistakes import worst_rows
from rocsolid.report.options import Options
from rocsolid.results.errors import InputError, option, quoted
from rocsolid.results.report import Mistake, Rule
from rocsolid.results.types import Array
from rocsolid.summaries.class_sweeps import ClassSweeps
from rocsolid.summaries.confusion import Confusion, Predictions
from rocsolid.summaries.multilabel import MultilabelConfusion
from rocsolid.summaries.probabilities import Probabilities
from rocsolid.summaries.registry import Measure, measure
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
    def aligned(self) -> bool:
        """Whether the rows are sorted with their identity, which pairs and clusters need."""
        return len(self.data.models) > 1 or self.data.sample.cluster is not None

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

    def ranking_of(self, rows: Array | None) -> Sweep | ClassSweeps:
        """The summary of some rows' scores; of all rows', for None."""
        assert self.ranking is not None
        return self.ranking if rows is None else self._summarised(rows, self.data.sample.take(rows))

    def _summarised(self, rows: Array | slice, sample: Sample) -> Sweep | ClassSweeps:
        data, scores, lower = self.data, self.model.scores, self.options.lower(self.name)
        assert scores is not None
        scores = scores._replace(values=scores.values[..., rows])
        if data.positive is None:
            truth = data.truth[rows] if data.truth.ndim == 1 else transposed(data.truth[rows])
            return ClassSweeps(truth, scores, sample, data.labels, lower)
        pair = data.labels[1 - data.positive], data.labels[data.positive]
        sweep = Sweep._of_rows(
            self.positive[rows], scores, sample, pair, lower, aligned=self.aligned
        )
        return self._restated(sweep)

    def _restated(self, sweep: Sweep) -> Sweep:
        if self.options.prevalence is None or not all(sweep._ranges.total):
            return sweep
        return sweep.at_prevalence(self.options.prevalence)

    @cached_property
    def rule(self) -> Rule:
        """How the predicted classes come about."""
        scores, threshold = self.model.scores, self.options.threshold_of(self.name)
        strict, lower = self.options.strict, self.options.lower(self.name)
        if threshold is not None:
            if scores is None or self.data.task == "multiclass":
                lacks = "has no scores" if scores is None else "has a score for each class"
                raise InputError(
                    f"{option('threshold', threshold)} needs one score per row to cut, but "
                    f"{quoted(self.name)} {lacks}. Leave the threshold out"
                    + (f", or name a class with {option('pos_label')}." if scores else ".")
                )
            return Rule("given", threshold, strict, lower)
        if scores is None or self.model.predicted is not None:
            return Rule("top class" if self.model.top_class else "predictions", None, False, lower)
        if scores.are_probabilities:
            return Rule("default", 0.5, strict, lower)
        ranking = self.ranking
        assert ranking is not None
        sweep = ranking if isinstance(ranking, Sweep) else ranking.micro()
        best = best_cut(sweep, measure("youden"), 1) or best_cut(sweep, measure("accuracy"), 1)
        assert best is not None
        return Rule("tuned", *sweep._threshold(best[0], strict), lower)

    @cached_property
    def predictions(self) -> Predictions:
        """Each row's true and predicted class."""
        data, scores, predicted = self.data, self.model.scores, self.model.predicted
        _, threshold, strict, lower = self.rule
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
        matrix = Confusion._of_rows(self.predictions, self.data.labels, self.data.positive)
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

    def steps(self) -> Steps | None:
        """The whole ROC curve of a single score."""
        return self.ranking._steps if isinstance(self.ranking, Sweep) else None

    def saturation(self) -> tuple[float, float]:
        """The share of rows at the two extreme scores, and of positive-negative pairs tied
        there."""
        sweep = self.ranking
        if (
            not isinstance(sweep, Sweep)
            or not all(whole := sweep._ranges.total)
            or self.data.rows < 10
        ):
            return 0.0, 0.0
        first = sweep._cut(sweep._score(0), False)
        last = max(sweep._cut(sweep._score(len(sweep._ranges) - 1), True), first)
        ends = sweep._ranges.split(first)[0], sweep._ranges.split(last)[1]
        return sum(map(sum, ends)) / sum(whole), sum(
            pos * neg for pos, neg in ends
        ) / whole.pos / whole.neg

    def mistakes(self) -> tuple[Mistake, ...]:
        """The rows that the model got most wrong."""
        scores = self.model.confidence if self.model.scores is None else self.model.scores.values
        if scores is None:
            return ()
        return worst_rows(self.data, scores, self.predictions.predicted, self.rule)
