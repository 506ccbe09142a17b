"""The bootstrap. A replicate is a new weight for each cell of rows, so nothing is sorted again."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rocsolid._core import _bootstrap, threads
from rocsolid._core.weights import Weights
from rocsolid.inference.bounds import critical
from rocsolid.results.errors import InputError, check_count, option
from rocsolid.results.types import Array

Generator: TypeAlias = "np.random.Generator"  # In quotes, since NumPy loads it on first use.
Draw = Callable[[Generator], Array]

RESAMPLES = 2000
_BATCH = 25  # Replicates to a random stream. Threads take whole streams, so they change nothing.
_ROWS_A_CELL = 32  # Up to here, drawing the rows is quicker than a binomial for each cell.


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
        stretch = (
            critical(level, np.array(self.clusters - 1)) * (1 - 1 / max(self.clusters, 2)) ** -0.5
        )
        with np.errstate(invalid="ignore"):
            return np.where(
                np.isfinite(value), value + (ends - value) * stretch / critical(level), ends
            )

    def test(self, gap: float, level: float, rng: Any) -> list[float]:
        """For the statistic of a difference: its value, its interval's ends and its p-value."""
        values = self.replicates(RESAMPLES, rng)
        low, high = self.ends(gap, values, level).tolist()
        beyond = min(np.count_nonzero(values <= 0), np.count_nonzero(values >= 0))
        p_value = min(2 * (beyond + 1) / (np.count_nonzero(values == values) + 1), 1.0)
        return [gap, low, high, math.nan if math.isnan(low) else float(p_value)]


def generator(rng: Any) -> Generator:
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
    used = counts > 0
    masks = [used] if strata is None else [used & (strata == s) for s in np.unique(strata)]
    parts = [_of_stratum(counts, cells) for cells in map(np.flatnonzero, masks) if len(cells)]

    def draw(rng: Generator) -> Array:
        out = np.zeros(len(counts), np.int64)
        for add_to in parts:
            add_to(out, rng)
        return out

    return draw


def _of_stratum(counts: Array, cells: Array) -> Callable[[Array, Generator], None]:
    own = counts[cells]
    size = max(round(own.sum().item()), 1)
    if size > min(_ROWS_A_CELL * len(cells), 1 << 31) or counts.dtype.kind == "f":
        shares = own / own.sum()
        return lambda out, rng: out.put(cells, rng.multinomial(size, shares))
    rows = cells.astype(np.uint32).repeat(own)
    return lambda out, rng: _bootstrap.add_draws(
        rows, int(rng.bit_generator.random_raw()), np.zeros(size, np.uint8), out
    )


def of_rows(weights: Weights, cluster: Array | None, rows: int, strata: Array | None) -> Draw:
    """Draws of a new weight for each row. Clusters are drawn whole, and so without strata."""
    if cluster is None and not weights.sampling:
        return of_counts(weights.filled(rows), strata)
    units = rows if cluster is None else int(cluster.max()) + 1
    times = of_counts(np.ones(units, np.int64), strata if cluster is None else None)

    def draw(rng: Generator) -> Array:
        drawn = times(rng) if cluster is None else times(rng).take(cluster)
        return drawn if weights.values is None else drawn * weights.values

    return draw
