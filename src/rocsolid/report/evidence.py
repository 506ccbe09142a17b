"""One model's summaries of one set of rows, and every number that they can give."""

import math
from functools import cached_property

import numpy as np

from rocsolid.analysis.thresholds import best_cut
from rocsolid.inputs.classes import place_of
from rocsolid.inputs.numbers import flagged
from rocsolid.kernels.arrays import transposed
from rocsolid.report.dataset import Dataset
from rocsolid.report.options import Options
from rocsolid.results.errors import InputError, option, quoted
from rocsolid.results.estimate import Estimate
from rocsolid.results.report import Rule
from rocsolid.results.types import Array
from rocsolid.summaries.class_sweeps import ClassSweeps
from rocsolid.summaries.confusion import Confusion, Predictions
from rocsolid.summaries.multilabel import MultilabelConfusion
from rocsolid.summaries.probabilities import Probabilities
from rocsolid.summaries.registry import Measure, measure
from rocsolid.summaries.row_means import RowMean
from rocsolid.summaries.sweep import Sweep


class Evidence:
    """A model on a Dataset. The rows are sorted once, when a metric first needs it."""

    def __init__(self, data: Dataset, name: str, options: Options) -> None:
        self.data, self.name, self.model, self._options = data, name, data.models[name], options
        if options.prevalence is not None and data.positive is None:
            raise InputError(
                f"{option('prevalence')} is the share of one positive class. "
                f"Name that class with {option('pos_label')}."
            )

    @cached_property
    def ranking(self) -> Sweep | ClassSweeps | None:
        """The summary of the scores, if the model has any."""
        data, scores, lower = self.data, self.model.scores, self._options.lower(self.name)
        if scores is None:
            return None
        if data.positive is None:
            truth = data.truth if data.truth.ndim == 1 else transposed(data.truth)
            return ClassSweeps(truth, scores, data.sample, data.labels, lower)
        pair = data.labels[1 - data.positive], data.labels[data.positive]
        sweep = Sweep._of_rows(data.truth == data.positive, scores, data.sample, pair, lower)
        prevalence = self._options.prevalence
        return sweep if prevalence is None else sweep.at_prevalence(prevalence)

    @cached_property
    def rule(self) -> Rule:
        """How the predicted classes come about."""
        scores, threshold = self.model.scores, self._options.threshold_of(self.name)
        strict, lower = self._options.strict, self._options.lower(self.name)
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
        prevalence = self._options.prevalence
        return matrix if prevalence is None else matrix.at_prevalence(prevalence)

    @cached_property
    def probabilities(self) -> Probabilities | None:
        """The scores as probabilities, if they are that."""
        data, scores = self.data, self.model.scores
        if scores is None or not self.model.probabilities:
            return None
        if data.positive is not None:
            return Probabilities("binary", data.truth == data.positive, scores.values, data.sample)
        return Probabilities(data.task, data.truth.T, scores.values, data.sample)

    def estimate(self, measure: Measure) -> Estimate:
        """A metric of this model."""
        name, ranking = measure.metric.name, self.ranking
        if measure.metric.needs in ("counts", "label sets"):
            return _estimate(measure, self.confusion._value(measure))
        if ranking is None:
            raise InputError(f"{name} needs scores, and {quoted(self.name)} has none.")
        if (rows := self.probabilities) and measure.metric.needs == "probabilities":
            mean = RowMean(rows.row_values(name), len(self.data.truth), rows.sample, rows.width)
            return _estimate(measure, mean.mean())
        if isinstance(ranking, Sweep):
            return _estimate(measure, getattr(ranking, name)())
        if name == "top_k_accuracy":
            return _estimate(measure, ranking.top_k_accuracy(int(measure.options["k"])))
        if measure.label is not None:
            return self.by_class(measure)[place_of(measure.label, self.data.labels)]
        return _estimate(measure, getattr(ranking, name)(average=measure.average or "macro"))

    def by_class(self, measure: Measure) -> list[Estimate]:
        """A metric of each class against the rest."""
        values: Array
        if isinstance(self.ranking, ClassSweeps) and measure.metric.needs == "scores":
            values = getattr(self.ranking._areas, measure.metric.name)
        else:
            values = measure.of(self.confusion._observed.floats())
        return [_estimate(measure, value) for value in values.tolist()]


def _estimate(measure: Measure, value: float) -> Estimate:
    return Estimate(value, reason=measure.metric.undefined if math.isnan(value) else None)
