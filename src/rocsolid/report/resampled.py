"""The few numbers of a report that need the bootstrap, for each group of rows in memory."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from rocsolid.analysis import area_fit, resamplings
from rocsolid.analysis.bootstrap import RESAMPLES
from rocsolid.analysis.paired import Differences
from rocsolid.inputs.sample import Sample
from rocsolid.kernels.arrays import rows_by_code
from rocsolid.report.options import Options
from rocsolid.results.types import Array
from rocsolid.summaries.class_sweeps import ClassSweeps
from rocsolid.summaries.registry import Measure
from rocsolid.summaries.sweep import Sweep

Ranking = Sweep | ClassSweeps


def needs_bootstrap(measure: Measure) -> bool:
    """Whether a metric has no interval in closed form."""
    name = measure.metric.name
    if name == "roc_auc_ovo":
        return measure.average == "weighted"
    return measure.metric.needs == "scores" and name not in area_fit.METHODS


def by_group(summarise: Callable[[Array | None], Ranking], sample: Sample) -> Iterator[Ranking]:
    """The summary of each group's rows. `summarise` takes None for all the rows."""
    if sample.group is None:
        return map(summarise, [None])
    return map(summarise, rows_by_code(sample.group).values())


def differences(
    first: Iterator[Ranking], second: Iterator[Ranking], measure: Measure, options: Options
) -> Differences:
    """One model's metric less another's, for each group."""
    found = [_difference(a, b, measure, options) for a, b in zip(first, second, strict=True)]
    value, low, high, p_value = np.array(found).T
    return Differences(value, low, high, p_value, "bootstrap")


def _difference(first: Ranking, second: Ranking, measure: Measure, options: Options) -> list[float]:
    resampling = resamplings.of_difference(first, second, measure)
    values = resampling.replicates(RESAMPLES, options.rng)
    value = first._value(measure) - second._value(measure)
    low, high = resampling.ends(value, values, options.level).tolist()
    beyond = min(np.count_nonzero(values <= 0), np.count_nonzero(values >= 0))
    p_value = min(2 * (beyond + 1) / (np.count_nonzero(values == values) + 1), 1.0)
    return [value, low, high, math.nan if math.isnan(low) else p_value]
