"""Bands round the ROC and PR curves."""

import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from rocsolid.analysis import bounds, resamplings
from rocsolid.analysis.bootstrap import RESAMPLES
from rocsolid.kernels.ranges import Steps
from rocsolid.results.errors import InputError, check_choice, check_count, check_share
from rocsolid.results.table import Table
from rocsolid.results.types import Array
from rocsolid.summaries.registry import Counts, measure
from rocsolid.summaries.roc_shape import Corners, has_both
from rocsolid.summaries.sweep import Sweep

_BAND_STEPS = 4096  # A band is drawn, not read to many places, so finer steps would only cost time.


def band(
    sweep: Sweep,
    curve: Literal["roc", "pr"] = "roc",
    *,
    level: float = 0.95,
    points: int = 101,
    n_resamples: int = RESAMPLES,
    rng: Any = 0,
) -> Table:
    """A bootstrap band round a curve, which holds at each point by itself, not at all at once.

    Returns:
        For "roc", `tpr` with its `low` and `high` at evenly spaced `fpr`. For "pr", `precision`
        with its `low` and `high` at evenly spaced `recall`.
    """
    check_choice("curve", curve, ("roc", "pr"))
    if not isinstance(sweep, Sweep) or not has_both(sweep._steps):
        raise InputError("A band is drawn round the curve of a Sweep that has both classes.")
    if sweep._no_interval is not None:
        raise InputError(f"There is no band for this Sweep: {sweep._no_interval}.")
    grid = np.linspace(0, 1, check_count("points", points, 2))

    level, share = check_share("level", level), sweep._prevalence

    def precision(steps: Steps, fpr: Callable[[Array], Array] | None = None) -> Array:
        at = steps.tp.searchsorted(grid * steps.through.pos * (1 - 1e-14))
        tp, fp, (pos, neg) = steps.tp[at], steps.fp[at], steps.through
        fp = fp if fpr is None else fpr(fp / neg) * neg
        counts = Counts(tp, fp, pos - tp, neg - fp).floats()
        return measure("precision").of(counts if share is None else counts.at_prevalence(share))

    def heights(steps: Steps) -> Array:
        if not has_both(steps):
            return np.full(len(grid), math.nan)
        return np.interp(grid, *Corners.of(steps)) if curve == "roc" else precision(steps)

    resampling = resamplings.of_steps_in(
        sweep, heights, curve == "roc" or share is not None, _BAND_STEPS
    )
    line = heights(sweep._steps)
    pos, neg = resampling.units
    z = bounds.critical(level)
    low, high = resampling.ends(line, resampling.replicates(n_resamples, rng), level).clip(0, 1)
    # No resample holds a mistake that the rows lack, so the band also covers a rate's own interval.
    if curve == "roc":
        floor, ceiling = bounds.wilson(line, np.array(pos), z)
        unseen = bounds.unseen_share(neg, level)
        floor, ceiling = np.where(grid < unseen, 0, floor), np.where(grid > 1 - unseen, 1, ceiling)
    else:
        floor = precision(sweep._steps, lambda fpr: bounds.wilson(fpr, np.array(neg), z)[1])
        ceiling = precision(sweep._steps, lambda fpr: bounds.wilson(fpr, np.array(neg), z)[0])
    x, y = ("fpr", "tpr") if curve == "roc" else ("recall", "precision")
    return Table({x: grid, y: line, "low": np.fmin(low, floor), "high": np.fmax(high, ceiling)})
