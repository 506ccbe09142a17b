"""Sweeps made from histograms, and how far binning could have moved their areas."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np

from rocsolid.inputs.classes import Rest
from rocsolid.inputs.numbers import Scores
from rocsolid.inputs.sample import Sample
from rocsolid.kernels import areas
from rocsolid.kernels.histogram import EXACT, Histogram, merged
from rocsolid.kernels.ranges import ByCell
from rocsolid.results.types import Array, Label
from rocsolid.summaries.class_sweeps import ClassSweeps
from rocsolid.summaries.pr_areas import precision_integral
from rocsolid.summaries.sorted_rows import negative_odds
from rocsolid.summaries.sweep import Sweep

Item = TypeVar("Item")
Result = TypeVar("Result")

_ROUNDING = 1e-12


def sweep_of(bins: Histogram, labels: tuple[Label, Label], lower_is_positive: bool) -> Sweep:
    """Each bin as a tie, at the threshold that flags the whole of it."""
    weight, count = bins.sums[:2].ravel(), len(bins.low)
    used = weight.nonzero()[0]
    scores = (bins.high if lower_is_positive else bins.low).take(used, mode="wrap")
    sample = Sample(
        weight[used], squares=bins.sums[2:].ravel()[used] if len(bins.sums) > 2 else None
    )
    sweep = Sweep._of_rows(used >= count, Scores.of(scores), sample, labels, lower_is_positive)
    if sample.sampling:
        sweep._no_interval = "resampling needs each row's own weight, and the rows were not kept"
    return sweep


def area_bounds(
    bins: Histogram, name: str, lower_is_positive: bool, prevalence: float | None = None
) -> tuple[float, float]:
    """The least and the greatest exact value of an area that these bins allow.

    At best a bin's positives all tie, above its negatives. At worst they lie below them, and for
    average precision in ever smaller steps. A bin that holds one score has no such freedom.
    """
    order = slice(None, None, 1 if lower_is_positive else -1)
    neg, pos = bins.sums[:2, order]
    spread = (bins.low != bins.high)[order]
    free, tied = neg * spread, neg * ~spread
    worst, best = (
        ByCell(gaps, tied, pos).steps() for gaps in (np.append(free, 0), np.append(0, free))
    )
    if name == "roc_auc":
        low, high = (areas.roc_area([steps.losses()], steps.through) for steps in (worst, best))
    else:
        odds = negative_odds(best.through, prevalence)
        loose = spread[pos > 0]
        summed = np.where(
            loose, precision_integral(worst, odds), pos[pos > 0] * areas.precisions(worst, odds)
        )
        low = areas.precision_area([(summed.sum(), best.through.pos)])
        high = areas.precision_area([areas.precision_share(best, odds)])
    return float(np.maximum(low - _ROUNDING, 0)), float(np.minimum(high + _ROUNDING, 1))


class BinnedClassSweeps(ClassSweeps):
    """Class sweeps from a histogram for each class. What needs aligned rows cannot be had."""

    def __init__(
        self,
        histograms: Sequence[Histogram],
        truth: Array,
        sample: Sample,
        labels: tuple[Label, ...],
        lower_is_positive: bool,
    ) -> None:
        super().__init__(truth, Scores(np.empty(0), 0, 0), sample, labels, lower_is_positive)
        self.histograms = histograms

    @cached_property
    def pooled(self) -> Histogram:
        """All the classes' bins, on the coarsest of their grids."""
        return merged(self.histograms)

    @property
    def binned(self) -> bool:
        """Whether any scores have been merged."""
        return any(bins.grid != EXACT for bins in self.histograms)

    def _sweep(self, place: int, aligned: bool = False) -> Sweep:
        label = self._labels[place]
        return sweep_of(self.histograms[place], (Rest(f"not {label}"), label), self._lower)

    def micro(self) -> Sweep:
        """The Sweep of every (row, class) score."""
        return sweep_of(self.pooled, (False, True), self._lower)

    def _each(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return [work(item) for item in items]
