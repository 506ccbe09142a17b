"""Bands round the ROC and PR curves."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np

from rocsolid._core.cells import POS, Vertices
from rocsolid.analysis import resampling
from rocsolid.inference import bounds
from rocsolid.inference.bootstrap import RESAMPLES
from rocsolid.inference.counts import Counts
from rocsolid.measures.count_metric import of_counts
from rocsolid.measures.registry import measure
from rocsolid.results.arguments import Seed
from rocsolid.results.errors import InputError, check_choice, check_count, check_share
from rocsolid.results.table import Table
from rocsolid.results.types import Array
from rocsolid.summaries.pr_areas import rises
from rocsolid.summaries.summary import state_of
from rocsolid.summaries.sweep import Sweep

_BAND_LINES = 4096  # A band is drawn, not read to many places, so more would only cost time.


def band(
    sweep: Sweep,
    curve: Literal["roc", "pr"] = "roc",
    *,
    level: float = 0.95,
    points: int = 101,
    n_resamples: int = RESAMPLES,
    rng: Seed = 0,
) -> Table:
    """A bootstrap band round a curve, which holds at each point by itself, not at all at once.

    Parameters
    ----------
    sweep : Sweep
        The scores, with both classes. Its weights and clusters are honoured.
    curve : {"roc", "pr"}, default "roc"
        The ROC or the precision-recall curve.
    level : float, default 0.95
        The confidence level.
    points : int, default 101
        The number of evenly spaced points, from 0 to 1.
    n_resamples, rng
        As for `interval`.

    Returns
    -------
    Table
        A row for each point: `fpr` and `tpr` for "roc", or `recall` and `precision` for "pr",
        then the `low` and `high` of the second.

    Examples
    --------
    >>> import rocsolid as rs
    >>> sw = rs.sweep([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> found = band(sw, points=5)
    >>> found.columns, found.fpr.tolist()
    (('fpr', 'tpr', 'low', 'high'), [0.0, 0.25, 0.5, 0.75, 1.0])
    """
    check_choice("curve", curve, ("roc", "pr"))
    if not isinstance(sweep, Sweep) or not all(state_of(sweep).total):
        raise InputError("A band is drawn round the curve of a Sweep that has both classes.")
    if (state := state_of(sweep)).no_interval is not None:
        raise InputError(f"There is no band for this Sweep: {state.no_interval}.")
    grid = np.linspace(0, 1, check_count("points", points, 2))

    level, share = check_share("level", level), state.prevalence

    def precision(cells: Array, fpr: Callable[[Array], Array] | None = None) -> Array:
        (_, tp, fp), neg = rises(cells), cells[:, :POS].sum()
        pos, at = tp[-1], tp.searchsorted(grid * tp[-1] * (1 - 1e-14))
        tp, fp = tp[at], fp[at] if fpr is None else fpr(fp[at] / neg) * neg
        counts = Counts(tp, fp, pos - tp, neg - fp).floats()
        counts = counts if share is None else counts.at_prevalence(share)
        return of_counts(measure("precision"), counts)

    def heights(cells: Array) -> Array:
        if not (cells[:, POS].any() and cells[:, :POS].any()):
            return np.full(len(grid), math.nan)
        return np.interp(grid, *Vertices.of(cells).rates()) if curve == "roc" else precision(cells)

    way = resampling.of_sweep(state, heights, curve == "roc" or share is not None, _BAND_LINES)
    line = heights(state.cells)
    pos, neg = way.units
    z = bounds.critical(level)
    low, high = way.ends(line, way.replicates(n_resamples, rng), level).clip(0, 1)
    # No resample holds a mistake that the rows lack, so the band also covers a rate's own interval.
    if curve == "roc":
        floor, ceiling = bounds.wilson(line, np.array(pos), z)
        unseen = bounds.unseen_share(neg, level)
        floor, ceiling = np.where(grid < unseen, 0, floor), np.where(grid > 1 - unseen, 1, ceiling)
    else:
        floor = precision(state.cells, lambda fpr: bounds.wilson(fpr, np.array(neg), z)[1])
        ceiling = precision(state.cells, lambda fpr: bounds.wilson(fpr, np.array(neg), z)[0])
    x, y = ("fpr", "tpr") if curve == "roc" else ("recall", "precision")
    return Table({x: grid, y: line, "low": np.fmin(low, floor), "high": np.fmax(high, ceiling)})
