"""Which thresholds keep a constraint in the population, with a stated probability."""

import bisect
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rocsolid.inference.counts import Counts
from rocsolid.measures.count_metric import count_metric_of
from rocsolid.measures.metric import Measure
from rocsolid.results.errors import InputError, option
from rocsolid.results.expressions import Condition
from rocsolid.results.text import percent
from rocsolid.results.types import Array
from rocsolid.summaries.thresholds import Ranked, Thresholds

# Each is a share of a fixed set of rows and moves one way with the threshold.
_MONOTONE = {
    "recall": "positives",
    "fnr": "positives",
    "specificity": "negatives",
    "fpr": "negatives",
    "flagged": "rows",
}
_GRID = 4000  # The most thresholds at which precision is tested.
_RESTART = 3  # A new chain of tests starts each time the flagged rows have grown by this factor.


class Certified(NamedTuple):
    """Which thresholds pass, whether any does, and why none might."""

    passes: Callable[[Counts], Array]  # Given their counts as observed.
    possible: bool
    shortage: str

    def holds(self, counts: Counts, observed: Counts) -> Array:
        """Whether each candidate passes."""
        return self.passes(observed)


def certify(ranked: Ranked, condition: Condition, measure: Measure, risk: float) -> Certified:
    """The thresholds of which, but with probability `risk`, every one meets the constraint."""
    name = measure.metric.name
    _check(ranked, condition, name)
    target = condition.limit if condition.is_floor else 1 - condition.limit
    if not 0 < target < 1:
        shortage = f"No number of rows can promise {condition.text}."
        return Certified(lambda c: np.full(len(c.tp), target <= 0), target <= 0, shortage)
    needed = math.ceil(math.log(risk) / math.log(target))
    if name == "precision":
        tp, fp = np.hstack(ranked.each(_tested))
        sizes = (tp + fp)[_by_fixed_sequences(tp, tp + fp, target, risk, needed)]
        shortage = (
            f"{condition.text} needs over {needed:,} flagged rows, or more if some are wrong."
        )
        return Certified(lambda c: np.isin(c.flagged, sizes), len(sizes) > 0, shortage)

    def hits(counts: Counts) -> Array:
        top, trials = count_metric_of(measure).parts(counts)
        return np.asarray(top if condition.is_floor else trials - top)

    # The threshold is then at or beyond an order statistic, whose rank has an exact binomial law.
    size = int(count_metric_of(measure).parts(Counts(*np.array([0, 0, *ranked.total])))[1])
    least = bisect.bisect_left(
        range(size + 1), True, key=lambda count: bool(_tail(np.array(count), size, target) <= risk)
    )
    shortage = (
        f"{condition.text} needs at least {needed:,} {_MONOTONE[name]}, and there are {size:,}."
    )
    return Certified(lambda c: hits(c) >= least, least <= size, shortage * (size < needed))


def _tested(some: Thresholds) -> Array:
    """The tp and fp of the thresholds at which precision is tested: the first to flag each of some
    numbers of rows."""
    rows, flagged = sum(some.total), some.tp + some.fp
    sizes = np.arange(1, rows + 1) if rows <= _GRID else np.geomspace(1, rows, _GRID)
    chosen = np.unique(
        flagged.searchsorted(sizes[(sizes > sum(some.above)) & (sizes <= flagged[-1])])
    )
    return np.array([some.tp[chosen], some.fp[chosen]])


def _tail(hits: Array, trials: Array | int, share: float) -> Array:
    """The chance of this many hits or more, were the true share just `share`."""
    from scipy.special import betainc

    return np.where(hits > 0, betainc(hits.clip(1), (trials - hits).clip(0) + 1, share), 1.0)


def _by_fixed_sequences(
    hits: Array, flagged: Array, target: float, risk: float, needed: int
) -> Array:
    """Precision does not move one way, so its tests must share the risk.

    A chain tests ever lower thresholds at one level and stops at its first failure, which errs
    no more often than a single test. Several chains start at sizes fixed before the labels are
    seen, and split the risk between them. The row at the threshold is left out of each test,
    because only the rows beyond it are a random sample of what the threshold flags.
    """
    rows = int(flagged[-1])
    chains = max(math.ceil(math.log(max(rows / (2 * needed), 1), _RESTART)), 1)
    risk /= chains
    smallest = math.log(risk) / math.log(target) + 1
    failed = np.append(_tail(hits - 1, flagged - 1, target) > risk, True)
    passed = np.zeros(len(flagged), bool)
    for start in flagged.searchsorted(smallest * float(_RESTART) ** np.arange(chains)):
        passed[start : start + failed[start:].argmax()] = True
    return passed


def _check(ranked: Ranked, condition: Condition, name: str) -> None:
    flag = option("confidence")
    if not ranked.counted:
        raise InputError(
            f"{flag} needs independent rows that count alike: no sampling weights, no clusters "
            "and no hull. Leave it out, and read the intervals at the threshold."
        )
    if name not in _MONOTONE and (name != "precision" or not condition.is_floor):
        raise InputError(
            f"{flag} cannot promise {condition.text}. It can promise a least precision, or a "
            f"limit on {', '.join(_MONOTONE)}."
        )
    if ranked.prevalence is not None and name in ("precision", "flagged"):
        raise InputError(
            f"{flag} cannot promise {name} at a prevalence of {percent(ranked.prevalence)}. "
            "Constrain recall and specificity, which fix it at any prevalence."
        )
