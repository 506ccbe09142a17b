"""The finding that probabilities are not the risks that they claim to be, and which way."""

import math
from collections.abc import Iterator

import numpy as np

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.measures.calibration_error import BINS
from rocsolid.measures.calibration_line import FINITE_SLOPE
from rocsolid.measures.probabilities import EVEN_EDGES
from rocsolid.results.estimate import Estimate
from rocsolid.results.language import phrases, sentences, tr
from rocsolid.results.report import Finding, Frozen, ModelResult
from rocsolid.results.text import decimal

# A slope, or a ratio of odds, is off if its value is beyond the first factor from 1, either way,
# and all of its interval is beyond the second.
_MATTERS, _SURELY = 1.25, 1.1


def plan(evaluation: Evaluation) -> None:
    """Where a probability is 0 or 1, the slope of the other rows, in case the whole has none."""
    schema = evaluation.schema
    for name, model in schema.models.items():
        if (
            schema.positive is not None
            and model.probabilities
            and ({-math.inf, math.inf} if model.logits else {0, 1}) & {*(model.score_range or ())}
        ):
            evaluation.plan.estimate(name, FINITE_SLOPE)


def _side(value: float, low: float, high: float) -> int:
    """1 if a ratio is clearly above 1, -1 if it is clearly below, and otherwise 0."""
    return (value > _MATTERS and low > _SURELY) - (value < 1 / _MATTERS and high < 1 / _SURELY)


def _of_the_level(intercept: Estimate, ratio: Estimate) -> str | None:
    if math.isnan(intercept.low):
        side = _side(ratio.value, ratio.low, ratio.high)
    else:  # The odds treat both classes alike, as the ratio does not.
        side = _side(
            *np.exp(np.clip([intercept.value, intercept.low, intercept.high], -9, 9)).tolist()
        )
    if not side:
        return None
    numbers = [tr("observed / expected {ratio}", ratio=decimal(ratio.value))]
    if not math.isnan(intercept.value):
        numbers.append(tr("intercept {intercept}", intercept=decimal(intercept.value)))
    if side > 0:
        return tr("too low ({numbers})", numbers=phrases(numbers))
    return tr("too high ({numbers})", numbers=phrases(numbers))


def _of_the_spread(slope: Estimate, without_ends: bool) -> str | None:
    if not (side := _side(slope.value, slope.low, slope.high)):
        return None
    numbers = tr("calibration slope {slope}", slope=decimal(slope.value))
    if without_ends:
        numbers = phrases([numbers, tr("without 0 and 1")])
    if side > 0:
        return tr("too close together ({numbers})", numbers=numbers)
    if slope.high < 0:
        return tr("reversed ({numbers})", numbers=numbers)
    return tr("too extreme ({numbers})", numbers=numbers)


def _of_the_worst_bin(evaluation: Evaluation, name: str) -> str:
    (gaps,), _ = evaluation.get(BINS, name).gaps(evaluation.schema.prevalence)
    worst = int(np.abs(gaps).argmax())
    low, high = map(float, EVEN_EDGES[worst : worst + 2])
    if gaps[worst] > 0:
        return tr("too low from {low:g} to {high:g}", low=low, high=high)
    return tr("too high from {low:g} to {high:g}", low=low, high=high)


def on_calibration(
    evaluation: Evaluation, result: ModelResult, prevalence: float | None
) -> Iterator[Finding]:
    """Probabilities that are too low or too high, too extreme or too timid, or off in some bins."""
    name, metrics = result.name, result.metrics
    if (error := metrics.get("calibration_error")) is None:
        return
    level, spread, numbers = None, None, {"calibration_error": error.value}
    if (slope := metrics.get("calibration_slope")) is not None:
        intercept, ratio = metrics["calibration_intercept"], metrics["observed_expected"]
        numbers |= {
            "calibration_slope": slope.value,
            "calibration_intercept": intercept.value,
            "observed_expected": ratio.value,
        }
        if without_ends := math.isnan(slope.value):
            ((slope,),) = evaluation.estimates(name, [FINITE_SLOPE])
        level, spread = _of_the_level(intercept, ratio), _of_the_spread(slope, without_ends)
    how = level or spread
    if level and spread:
        how = tr("{level} and {spread}", level=level, spread=spread)
    if error.low > min(0.05, (prevalence or 1) / 2):
        state = tr(
            "As probabilities, the scores are off by {error} on average: {how}.",
            error=decimal(error.value),
            how=how or _of_the_worst_bin(evaluation, name),
        )
    elif how:
        state = tr("As probabilities, the scores are {how}.", how=how)
    else:
        return
    advice = tr("The ranking is not harmed, but recalibrate before reading them as risks.")
    yield Finding("poor-calibration", sentences(state, advice), name, Frozen(numbers))
