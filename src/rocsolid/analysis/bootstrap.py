"""The bootstrap. A replicate is a new weight for each cell of rows, so nothing is sorted again."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rocsolid.analysis.bounds import TOO_FEW, UNSEEN, critical, unseen_share
from rocsolid.inputs.sample import Sample
from rocsolid.kernels import threads
from rocsolid.kernels.arrays import sums_by
from rocsolid.results.errors import InputError, check_count, option
from rocsolid.results.estimate import Estimate
from rocsolid.results.types import Array
from rocsolid.summaries.registry import Measure

Draw = Callable[[np.random.Generator], Array]

RESAMPLES = 2000
_BATCH = 25  # Replicates to a random stream. Threads take whole streams, so they change nothing.


class Resampling(NamedTuple):
    """A way to draw new weights, and a statistic of them.

    Attributes:
        size: About how many numbers a replicate handles.
        units: The number of independent units in each class that the statistic needs.
        clusters: The number of clusters, if it is they that are drawn.
    """

    draw: Draw
    statistic: Callable[[Array], Any]
    size: int
    units: tuple[float, ...]
    clusters: int = 0

    def replicates(self, count: int, rng: Any) -> Array:
        """The statistic of `count` resamples, on the first axis."""
        count = check_count("n_resamples", count)
        streams = generator(rng).spawn(math.ceil(count / _BATCH))

        def batch(number: int) -> list[Any]:
            size = min(_BATCH, count - number * _BATCH)
            return [self.statistic(self.draw(streams[number])) for _ in range(size)]

        # Small replicates spend their time holding the GIL, and threads would only queue for it.
        work = self.size * count if self.size > 2000 else 0
        return np.array(
            [one for part in threads.run(batch, range(len(streams)), work) for one in part]
        )

    def ends(self, value: Any, values: Array, level: float) -> Array:
        """The percentile interval, stretched where few clusters understate the spread."""
        ends = percentiles(values, level)
        if not self.clusters:
            return ends
        spread = (
            critical(level, np.array(self.clusters - 1)) * (1 - 1 / max(self.clusters, 2)) ** -0.5
        )
        with np.errstate(invalid="ignore"):
            return np.where(
                np.isfinite(value), value + (ends - value) * spread / critical(level), ends
            )

    def estimate(
        self, measure: Measure, value: float, level: float, count: int, rng: Any
    ) -> Estimate:
        """The metric with its interval. Replicates in which it is undefined are left out."""
        metric = measure.metric
        check_count("n_resamples", count, math.ceil(2 / (1 - level) - 1.000001))
        if math.isnan(value):
            return Estimate(value, reason=metric.undefined)
        if min(self.units) < 1.5 or self.units[-1] * measure.options.get("max_fpr", math.inf) < 5:
            return Estimate(value, reason=TOO_FEW)
        values = self.replicates(count, rng)
        low, high = self.ends(value, values, level).clip(metric.low, metric.high).tolist()
        if low < high and metric.name == "ks":
            # A greatest gap is too large on average, and is above 0 even for a useless score.
            by_chance = math.sqrt(-math.log((1 - level) / 2) / 2 * sum(1 / n for n in self.units))
            low = max(low - 2 * max(float(np.nanmean(values)) - value, 0), 0) * (value > by_chance)
        if low < high:
            return Estimate(value, low, high, level, "bootstrap")
        if math.isnan(low) or not math.isfinite(metric.high - metric.low):
            return Estimate(value, reason=TOO_FEW)
        # Every resample of a perfect score is perfect, which says nothing of the rows not drawn.
        unseen = float(unseen_share(min(self.units), level))
        low, high = (value + (end - value) * unseen for end in (metric.low, metric.high))
        return Estimate(value, low, high, level, UNSEEN)


def generator(rng: Any) -> np.random.Generator:
    """A generator from a seed, or the one given."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(
            f"{option('rng', rng)} is not a seed. Give a whole number, 0 or more."
        ) from None


def percentiles(values: Array, level: float) -> Array:
    """The two ends along the first axis; NaN where over half the replicates are undefined."""
    ordered = np.sort(values, axis=0)
    defined = np.count_nonzero(~np.isnan(values), axis=0)
    skipped = np.floor((1 - level) / 2 * (defined + 1) + 1e-9).astype(np.intp).clip(1) - 1
    ends = np.take_along_axis(ordered, np.array([skipped, defined - 1 - skipped]), axis=0)
    return np.where(2 * defined >= len(values), ends, np.nan)


def of_counts(counts: Array, strata: Array | None) -> Draw:
    """Draws of new counts for some cells, each stratum keeping its size."""
    masks = (
        [counts > 0]
        if strata is None
        else [(counts > 0) & (strata == s) for s in np.unique(strata)]
    )
    draws = [
        (cells, _of_stratum(counts[cells])) for cells in map(np.flatnonzero, masks) if len(cells)
    ]

    def draw(rng: np.random.Generator) -> Array:
        out = np.zeros(len(counts), np.int64)
        for cells, part in draws:
            out[cells] = part(rng)
        return out

    return draw


def _of_stratum(counts: Array) -> Draw:
    size = max(round(counts.sum().item()), 1)
    if size > 8 * len(counts) or counts.dtype.kind == "f":
        shares = counts / counts.sum()
        return lambda rng: rng.multinomial(size, shares)
    # Drawing rows is faster where cells are small.
    cell = np.repeat(np.arange(len(counts)), counts)
    return lambda rng: np.bincount(cell.take(rng.integers(size, size=size)), minlength=len(counts))


def of_rows(sample: Sample, rows: int, strata: Array | None) -> Draw:
    """Draws of a new weight for each row. Clusters are drawn whole, and so without strata."""
    weight, cluster = sample.weight, sample.cluster
    if cluster is None and weight is not None and not sample.sampling:
        return of_counts(weight, strata)
    times = of_counts(
        np.ones(sample.clusters or rows, np.int64), strata if cluster is None else None
    )

    def draw(rng: np.random.Generator) -> Array:
        drawn = times(rng) if cluster is None else times(rng).take(cluster)
        return drawn if weight is None else drawn * weight

    return draw


def into_cells(draw: Draw, cells: Array, size: int) -> Draw:
    """Draws for rows, added up by each row's cell."""
    return lambda rng: sums_by(cells, draw(rng), size)
