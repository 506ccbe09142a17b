"""Find the best of a score's thresholds, a range at a time."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocsolid.inference.counts import Counts
from rocsolid.measures.count_metric import of_counts
from rocsolid.measures.metric import Measure
from rocsolid.results.types import Array
from rocsolid.summaries.thresholds import Ranked, Thresholds

_TIE = 1e-13  # Values within this share of the objective's range differ only by rounding.

# Given the candidates' counts at the Sweep's prevalence and as observed, says which may be chosen.
Filter = Callable[[Counts, Counts], Array]


class Optimum(NamedTuple):
    """The best of some thresholds.

    Attributes:
        thresholds: It as a score and whether that must be strict: if `>=` is asked for, and if `>`.
        observed: Its counts.
        value, scale: The objective there, times its sign; and the greatest size of the objective.
    """

    thresholds: tuple[tuple[Any, bool], tuple[Any, bool]]
    observed: Counts
    value: float
    scale: float


class Search(NamedTuple):
    """A search for the threshold that has the highest `sign` times an objective."""

    objective: Measure
    sign: int = 1
    filters: Sequence[Filter] = ()

    def among(self, some: Thresholds, priced: Thresholds | None = None) -> Optimum | None:
        """The best of one range. The first range begins with flagging nothing.

        If the range is also given `priced`, the objective is the cost per row at those prices.
        """
        tp, fp = (np.append(0, own) if some.is_first else own for own in (some.tp, some.fp))
        counts = some.counts(tp, fp).floats()
        values = of_counts(self.objective, counts) if priced is None else _cost(some, priced)
        values = self.sign * values
        for allowed in self.filters:
            values[~allowed(counts, some.observed(tp, fp))] = np.nan
        if np.isnan(values).all():
            return None
        scale = np.fmax.reduce(np.abs(values), initial=0, where=np.isfinite(values))
        at = _best(values, fp, scale)
        loose, strict = (some.threshold(at - some.is_first, way) for way in (False, True))
        return Optimum((loose, strict), some.observed(tp[at], fp[at]), float(values[at]), scale)

    def over(self, ranked: Ranked) -> Optimum | None:
        """The best of all, unless none is allowed."""
        return best_of(ranked.each(self.among))


def _cost(some: Thresholds, priced: Thresholds) -> Array:
    """The cost per row at each candidate of a range, where each row has its own price."""
    caught, alarms = (np.append(0, own) if some.is_first else own for own in (priced.tp, priced.fp))
    (pos, neg), share = some.total, some.positive_share
    # What one unit of a class's weight is of all the rows, at the prevalence.
    per_pos, per_neg = share / pos if pos else 0, (1 - share) / neg if neg else 0
    return np.asarray((priced.total.pos - caught) * per_pos + alarms * per_neg)


def best_of(parts: Sequence[Optimum | None]) -> Optimum | None:
    """The best of some ranges' best, which are given in order."""
    if not (found := [part for part in parts if part is not None]):
        return None
    values, fp = (
        np.array(own) for own in zip(*((p.value, p.observed.fp) for p in found), strict=True)
    )
    return found[_best(values, fp, max(part.scale for part in found))]


def _best(values: Array, fp: Array, scale: float) -> int:
    """Of the equally good, the one with the fewest false positives, then the most true ones."""
    tied = np.flatnonzero(values >= np.fmax.reduce(values) - _TIE * scale)
    return int(tied[fp[tied] == fp[tied[0]]][-1])
