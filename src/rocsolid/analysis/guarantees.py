"""Which thresholds keep a constraint in the population, with a stated probability."""

import math
from typing import NamedTuple

import numpy as np

from rocsolid.results.errors import InputError, option
from rocsolid.results.expressions import Condition
from rocsolid.results.text import percent
from rocsolid.results.types import Array
from rocsolid.summaries.registry import Counts, Measure
from rocsolid.summaries.sweep import Sweep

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
    """The thresholds that pass, as the numbers of rows they flag, and why none might."""

    cuts: Array
    shortage: str

    def holds(self, counts: Counts, cuts: Array) -> Array:
        """Whether each candidate passes."""
        if not len(self.cuts):
            return np.zeros(len(cuts), bool)
        return np.asarray(self.cuts.take(self.cuts.searchsorted(cuts), mode="clip") == cuts)


def certify(sweep: Sweep, condition: Condition, measure: Measure, risk: float) -> Certified:
    """The thresholds of which, but with probability `risk`, every one meets the constraint."""
    name = measure.metric.name
    _check(sweep, condition, name)
    cuts, tp, fp = map(np.concatenate, zip(*sweep._ranges.each(sweep._candidates), strict=True))
    pos, neg = sweep._ranges.total
    hits, trials = measure.metric.parts(Counts(tp, fp, pos - tp, neg - fp))
    target = condition.limit if condition.is_floor else 1 - condition.limit
    hits = hits if condition.is_floor else trials - hits
    if not 0 < target < 1:
        return Certified(
            cuts[: len(cuts) * (target <= 0)], f"No number of rows can promise {condition.text}."
        )
    needed = math.ceil(math.log(risk) / math.log(target))
    if name == "precision":
        passed = _by_fixed_sequences(hits, trials, target, risk, needed)
        return Certified(
            cuts[passed],
            f"{condition.text} needs over {needed:,} flagged rows, or more if some are wrong.",
        )
    # The threshold is then at or beyond an order statistic, whose rank has an exact binomial law.
    size = int(trials[0])
    counts = np.unique(hits)
    first = np.searchsorted(_tail(counts, size, target) <= risk, True)
    shortage = (
        f"{condition.text} needs at least {needed:,} {_MONOTONE[name]}, and there are {size:,}."
    )
    passed = hits >= counts[first] if first < len(counts) else np.zeros(len(cuts), bool)
    return Certified(cuts[passed], shortage if size < needed else "")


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
    grid = np.arange(len(flagged))
    if len(grid) > _GRID:
        grid = np.unique(flagged.searchsorted(np.geomspace(1, rows, _GRID)).clip(max=len(grid) - 1))
    failed = np.append(_tail(hits[grid] - 1, flagged[grid] - 1, target) > risk, True)
    passed = np.zeros(len(flagged), bool)
    for start in flagged[grid].searchsorted(smallest * float(_RESTART) ** np.arange(chains)):
        passed[grid[start : start + failed[start:].argmax()]] = True
    return passed


def _check(sweep: Sweep, condition: Condition, name: str) -> None:
    flag = option("confidence")
    if sweep._sampling or sweep._cluster is not None or sweep._no_interval:
        raise InputError(
            f"{flag} needs independent rows that count alike: no sampling weights, no clusters "
            "and no hull. Leave it out, and read the intervals at the threshold."
        )
    if name not in _MONOTONE and (name != "precision" or not condition.is_floor):
        raise InputError(
            f"{flag} cannot promise {condition.text}. It can promise a least precision, or a "
            f"limit on {', '.join(_MONOTONE)}."
        )
    if sweep._prevalence is not None and name in ("precision", "flagged"):
        raise InputError(
            f"{flag} cannot promise {name} at a prevalence of {percent(sweep._prevalence)}. "
            "Constrain recall and specificity, which fix it at any prevalence."
        )
