"""The trend of a metric over the slices of a column that are periods."""

import math
from collections.abc import Sequence

import numpy as np

from rocsolid._core.arrays import defined, quotient
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.inference import trend
from rocsolid.inference.bounds import critical
from rocsolid.measures.metric import Measure
from rocsolid.measures.outcomes import OUTCOMES
from rocsolid.measures.periods import Periods
from rocsolid.results.estimate import Estimate
from rocsolid.results.slices import Trend
from rocsolid.results.types import Array

_FEW_PERIODS = 60
_TOO_SMALL = 0.25  # Below this part of the median size, a period is not named as the worst.


def plan_trend(evaluation: Evaluation, model: str, measure: Measure, by: str) -> None:
    """Ask for all that `trend_of` needs."""
    evaluation.expect(model, measure, None, None)
    evaluation.expect_values(model, measure, by)
    # A figure draws a few periods' intervals, which cannot be had once the rows are gone.
    for_later = evaluation.source.transient and evaluation.schema.groups(by) <= _FEW_PERIODS
    if evaluation.schema.clustered or for_later:
        evaluation.expect_contrast(model, measure, by)


def trend_of(
    evaluation: Evaluation, model: str, measure: Measure, by: str, periods: Periods
) -> Trend | None:
    """The trend of a rate or of an area under a ROC curve; None with under two periods to go on.

    Were there no change, each period would have the variance of all the rows, scaled by its size.
    That holds for periods too small to show their own. With clusters a period's own counts too,
    where it is the larger.
    """
    ((whole,),) = evaluation.estimates(model, [measure])
    values, sizes = evaluation.values(model, measure, by), _sizes(evaluation, model, measure, by)
    usable = ((sizes > 0) & np.isfinite(values))[periods.places]
    places, times = periods.places[usable], periods.times[usable]
    if len(places) < 2 or math.isnan(whole.low):
        return None
    values, sizes, level = values[places], sizes[places], evaluation.options.level
    spread = _sizes(evaluation, model, measure, None) / evaluation.slices_per_cluster(by)
    errors = _errors([whole], level) * np.sqrt(spread / sizes)
    if evaluation.schema.clustered:
        (each,) = evaluation.estimates(model, [measure], by)
        errors = np.fmax(errors, _errors(each, level)[places])
    correlation = evaluation.correlation(model, measure, by)
    if isinstance(correlation, np.ndarray):
        correlation = correlation[np.ix_(places, places)]
    # A partial area is a mean from 0 to 1 only before McClish's rescaling.
    width = 1 / (2 - measure.options["max_fpr"]) if measure.options else 1.0
    shares = 1 - (1 - values) / width if measure.options else values
    line = trend.fit(times, shares, sizes, errors / width, correlation)
    start, end = (1 - width + width * own for own in line[:2])
    names = [evaluation.schema.slices[by][at] for at in places.tolist()]
    large = np.flatnonzero(sizes >= _TOO_SMALL * np.median(sizes))[::-1]
    worst, p_value = names[large[values[large].argmin()]], min(2 * line.p_value, 1.0)
    return Trend(by, model, measure.name, names[0], names[-1], start, end, worst, p_value, math.nan)


def _errors(estimates: Sequence[Estimate], level: float) -> Array:
    """The standard errors that intervals imply, with their allowances for thin data."""
    return np.array([(one.high - one.low) / (2 * critical(level)) for one in estimates])


def _sizes(evaluation: Evaluation, model: str, measure: Measure, by: str | None) -> Array:
    """The rows that each slice's value rests on. An area rests on its smallest classes."""
    design = evaluation.surveyed(by).of(model, measure).design
    positive = evaluation.schema.positive or 0
    rows, name = design.class_rows, measure.metric.name
    if name in ("recall", "specificity"):
        return rows[:, positive if name == "recall" else 1 - positive]
    if name in ("precision", "npv"):
        flagged = evaluation.get(OUTCOMES, model, by).counts.flagged[:, positive]
        share = defined(quotient(flagged, design.weight))
        return np.asarray(design.effective_rows * (share if name == "precision" else 1 - share))
    if measure.metric.reads in ("counts", "label sets"):
        return design.effective_rows
    present = evaluation.design().support[0] > 0
    return defined(quotient(1, quotient(1, rows[:, present]).sum(axis=1)))


def from_class_mix(evaluation: Evaluation, model: str, by: str, periods: Periods) -> float:
    """The change in accuracy along its trend that the classes' shares alone would make."""
    counts, design = evaluation.get(OUTCOMES, model).counts, evaluation.design(by)
    expected = design.support @ defined(quotient(counts.tp, counts.positives))[0] / design.weight
    weights = trend.slope_weights(periods.times, design.effective_rows[periods.places])
    return float(weights @ expected[periods.places] * np.ptp(periods.times))
