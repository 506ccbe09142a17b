"""The expected calibration error: the mean gap between forecast and outcome over ten bins."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rocsolid._core.arrays import quotient
from rocsolid.inference import means
from rocsolid.inference.bounds import Estimates
from rocsolid.inference.paired import Differences
from rocsolid.inputs.schema import Schema
from rocsolid.measures.mean_metric import mean_influence, paired_means
from rocsolid.measures.metric import Measure, Metric, Needs
from rocsolid.measures.probabilities import ForecastBins
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import Pair, RowSum, Statistics, Variance
from rocsolid.results.errors import InputError
from rocsolid.results.types import Array


@dataclass(frozen=True)
class BinSums(RowSum[ForecastBins]):
    """The forecasts in ten even bins."""

    def of(self, rows: ModelRows) -> Array:
        return rows.probabilities.bin_sums(rows.weights, rows.group, rows.groups)

    def finished(self, total: Any, schema: Schema, groups: int) -> ForecastBins:
        return ForecastBins(*total)


BINS = BinSums()


class CalibrationError(Metric):
    """With the signs of the bins' gaps held fixed it is a mean over rows, which gives its test."""

    def applied(self, measure: Measure, schema: Schema, model: str) -> Measure:
        if not schema.models[model].confidence:
            return super().applied(measure, schema, model)
        if schema.prevalence is not None:
            raise InputError(
                f"The {self.name} of a confidence cannot be restated for a prevalence. Give the "
                "positive class's probability as the score."
            )
        return measure

    def value_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [BINS]

    def value(self, measure: Measure, statistics: Statistics, model: str) -> Array:
        return statistics[BINS, model].error(statistics.schema.prevalence)

    def methods(self, measure: Measure, schema: Schema) -> tuple[str, ...]:
        return ("delta-debiased",)

    def interval_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [Variance(measure)] if schema.clustered else []

    def interval(
        self, measure: Measure, statistics: Statistics, model: str, level: float, method: str | None
    ) -> Estimates:
        _, noise = statistics[BINS, model].gaps(statistics.schema.prevalence)
        clustered = statistics[Variance(measure), model] if statistics.schema.clustered else None
        value = self.value(measure, statistics, model)
        return means.of_absolute_gaps(value, noise, clustered, statistics.design, level)

    def test_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [Variance(measure)]

    def test(
        self, measure: Measure, statistics: Statistics, pairs: Sequence[Pair], level: float
    ) -> Differences:
        return paired_means(measure, statistics, pairs, level)

    def influence(self, measure: Measure, rows: ModelRows, statistics: Statistics) -> Array:
        bins, prevalence = statistics[BINS, rows.name], rows.schema.prevalence
        sign = np.sign(bins.gaps(prevalence)[0])
        outcome, forecast = (
            column.reshape(len(rows.truth), -1) for column in rows.probabilities.forecasts()
        )
        group = 0 if rows.group is None else rows.group[:, None]
        signed = sign[group, rows.probabilities.bin_numbers(forecast)] * (outcome - forecast)
        values = rows.probabilities.per_row(signed)
        summed = (sign[:, None] * (bins.weight * [[0], [1]] - bins.forecast)).sum(axis=2)
        weight = bins.weight.sum(axis=2)
        if prevalence is None:
            summed, weight = summed.sum(axis=1), weight.sum(axis=1)
        forecasts_a_row = forecast.shape[1]
        mean, share = quotient(summed, weight), rows.labelled_share
        return mean_influence(rows, values, mean, weight / forecasts_a_row, share)
