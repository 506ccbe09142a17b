"""Where one ROC curve lies above another."""

import bisect
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from rocsolid._core import _crossings, threads
from rocsolid._core.areas import Layout
from rocsolid._core.cells import Ranges
from rocsolid.results.types import Array
from rocsolid.summaries.thresholds import ROUNDING

# A stretch of FPR, and the area between two curves over it: positive where the first leads. It
# runs on over any part inside it where the curves coincide.
Lead: TypeAlias = tuple[float, float, float]


def sloping_pieces(rows: Ranges, layout: Layout, start: int = 0) -> list[Array]:
    """For each range of one curve, its pieces that are not upright: start, height and slope.

    The ranges are the layout's segments from `start` on.
    """

    def of_range(number: int) -> Array:
        cells, (above, _, total) = rows.cells(number).weight, layout.ends(start + number)
        out = np.empty((2 * len(cells) + 1, 3))
        return out[: _crossings.sloping_pieces(cells, *above, *total, out)].copy()

    return [pieces for pieces in rows.each(of_range) if len(pieces)]


def leads(first: list[Array], second: list[Array], low: float, end: float) -> list[Lead]:
    """The leads over a range of FPR, from the `sloping_pieces` of two curves that cover it."""
    if len(first) == len(second) == 1:
        return _crossings.leads(first[0], second[0], low, end, ROUNDING)
    starts = [np.array([pieces[0, 0] for pieces in curve]) for curve in (first, second)]
    cuts = np.unique(np.concatenate([*starts, [low, end]]).clip(low, end))
    mine, theirs = ((own.searchsorted(cuts, "right") - 1).clip(0) for own in starts)

    def between(at: int) -> list[Lead]:
        ends = cuts[at], cuts[at + 1]
        pieces = covering(first[mine[at]], *ends), covering(second[theirs[at]], *ends)
        return _crossings.leads(*pieces, *ends, ROUNDING)

    return joined_leads(threads.run(between, range(len(cuts) - 1), sum(map(len, first + second))))


def covering(pieces: Array, low: float, high: float) -> Array:
    """The pieces that reach into a range of FPR."""
    first = max(bisect.bisect_right(pieces[:, 0], low) - 1, 0)
    return pieces[first : max(bisect.bisect_left(pieces[:, 0], high), first + 1)]


def joined_leads(parts: Iterable[list[Lead]]) -> list[Lead]:
    """The leads over neighbouring ranges of FPR, as one."""
    found: list[Lead] = []
    for part in parts:
        if found and part and (found[-1][2] > 0) == (part[0][2] > 0):
            low, _, area = found.pop()
            part = [(low, part[0][1], area + part[0][2]), *part[1:]]
        found += part
    return found
