"""The thresholds of a curve that a page has room for, packed for its script.

The counts at each one that is kept are exact. Three flags say what else the script may claim.
"""

import base64
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.arrays import increments
from rocsolid.analysis.curves import thinned
from rocsolid.results.types import Array
from rocsolid.summaries.thresholds import Ranked, Thresholds

_MOST_DETAIL = 1200
_KEPT_PER_DETAIL = 5  # About how many thresholds `thinned` keeps for each unit of detail.


class Kept(NamedTuple):
    """Some thresholds, and which of all the curve's they are known to include.

    Attributes:
        whole: Every one.
        frontier: Every one that finds more positives. The best for any goal is among those.
        hull: Every corner of the ROC hull. The cheapest at any costs is among those.
    """

    some: Thresholds
    whole: bool = False
    frontier: bool = False
    hull: bool = False


def of_rows(ranked: Ranked, drawn: Thresholds, room: int) -> Kept:
    """As many of a score's thresholds as fit in about `room` bytes, the most useful first."""
    sizes = ranked.each(lambda own: (len(own.tp), len(_frontier(own).tp)))
    every, rising = map(sum, zip(*sizes, strict=True))
    if every * _bytes_each(drawn, whole=True) <= room:
        return Kept(Thresholds.joined(ranked.each(lambda own: own)), True, True, True)
    if (left := room - rising * _bytes_each(drawn)) >= room / 4:
        parts = [_thinned(drawn, left), *ranked.each(_frontier)]
        return Kept(_merged(parts), frontier=True, hull=True)
    if len((hull := ranked.hull()).tp) * _bytes_each(drawn) > room / 2:
        return Kept(_thinned(drawn, room))
    return Kept(_merged([_thinned(drawn, room), hull]), hull=True)


def of_drawing(drawn: Thresholds, room: int) -> Kept:
    """The same where the rows are gone, and only the thresholds for figures are left."""
    is_whole = np.array_equal(drawn.following[:-1], drawn.scores[1:])
    if is_whole and len(drawn.tp) * _bytes_each(drawn, whole=True) <= room:
        return Kept(_without_ties(drawn), True, True, True)
    return Kept(_thinned(drawn, room, hull=True))


def of_bins(drawn: Thresholds, room: int) -> Kept:
    """The same for binned scores, where unknown scores may lie right beside each bin's end."""
    some = _thinned(drawn, room, hull=True)
    way = 1 if some.lower_is_positive else -1
    is_float = some.scores.dtype.kind == "f"
    beside = np.nextafter(some.scores, way * np.inf) if is_float else some.scores + np.int8(way)
    return Kept(some._replace(following=beside))


def packed(kept: Kept, first: float) -> dict[str, Any]:
    """For JSON. No row has a more positive score than `first`."""
    some = kept.some
    is_float = some.scores.dtype.kind == "f"
    counted = some.tp.dtype.kind != "f"
    return {
        "scores": _column(some.scores),
        "following": None if kept.whole else _column(np.append(first, some.following)),
        "tp": _column(increments(some.tp, 0) if counted else some.tp),
        "fp": _column(increments(some.fp, 0) if counted else some.fp),
        "increments": counted,
        "bits": 8 * some.scores.itemsize if is_float else 64,
        "lower": some.lower_is_positive,
        "whole": kept.whole,
        "frontier": kept.frontier,
        "hull": kept.hull,
    }


def fits_a_double(some: Thresholds) -> bool:
    """Whether a script, whose numbers are doubles, can tell its scores apart."""
    ends = some.scores[[0, -1]].tolist()
    return some.scores.dtype.kind == "f" or max(map(abs, ends)) < 1 << 53


def _column(values: Array) -> tuple[str, str]:
    """The name of the narrowest typed array that holds some numbers exactly, and its bytes."""
    with np.errstate(invalid="ignore", over="ignore"):
        kinds = ("uint8", "uint16", "int32", "float32")
        kind = next((k for k in kinds if np.array_equal(values.astype(k), values)), "float64")
    data = values.astype(np.dtype(kind).newbyteorder("<")).tobytes()
    return kind, base64.b64encode(data).decode()


def _bytes_each(some: Thresholds, whole: bool = False) -> float:
    counts = 16 if some.tp.dtype.kind == "f" else 3
    return 4 / 3 * (counts + (8 if whole else 16))


def _frontier(some: Thresholds) -> Thresholds:
    return some.take((increments(some.tp, some.above.pos) > 0).nonzero()[0])


def _thinned(drawn: Thresholds, room: float, hull: bool = False) -> Thresholds:
    detail = int(np.clip(room / _bytes_each(drawn) / _KEPT_PER_DETAIL, 20, _MOST_DETAIL))
    return _without_ties(thinned(drawn, detail, hull=hull))


def _without_ties(some: Thresholds) -> Thresholds:
    """Log odds that differ may be one probability, and only the last of those is a threshold."""
    return some.take(np.append(some.scores[:-1] != some.following[:-1], True).nonzero()[0])


def _merged(parts: list[Thresholds]) -> Thresholds:
    every = Thresholds.joined(parts)
    rising = np.unique(every.scores, return_index=True)[1]
    return every.take(rising if every.lower_is_positive else rising[::-1])
