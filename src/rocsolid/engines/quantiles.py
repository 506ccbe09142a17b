"""The edges of quantile bins, which are exact and the same wherever the rows lie.

Each block is sorted once. A value of given rank is then found a byte at a time, by counting in
every block the rows below each value that the next byte could give. Only whole numbers are added,
so the way that rows are dealt into blocks changes nothing.
"""

import decimal
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rocsolid.evaluation.options import Options
from rocsolid.evaluation.partitions import Partitions
from rocsolid.results.errors import counted, option
from rocsolid.results.language import tr
from rocsolid.results.types import Array
from rocsolid.tables.cells.bins import Bins
from rocsolid.tables.roles.plan import Edges, ReadPlan
from rocsolid.tables.rows import ColumnSpec, Rows

_SIGN = np.uint64(1 << 63)
_SHORT = 6  # An edge with more digits than this is shortened, if that moves no row.
_MANY = 12  # A greater number of bins may have been meant as an edge.


class ValueCounts(NamedTuple):
    """A block's distinct values as rising keys; and the rows below each, and then all the rows."""

    keys: Array
    below: Array


Tallies: TypeAlias = Mapping[Bins, Sequence[Partitions[ValueCounts]]]


def tallies_of(plan: ReadPlan, rows: Partitions[Rows], options: Options) -> Tallies:
    """The values of each column whose quantiles are yet to be found, in rows that lack nothing."""
    counts = options.weight_kind == "frequency"
    return {
        spec.bins: [rows.map(partial(_tally, spec, plan.weight, counts)).persist()]
        for spec in plan.sliced
        if spec.bins and spec.bins.quantiles and spec.bins not in plan.edges
    }


def _tally(spec: ColumnSpec, weight: ColumnSpec | None, counts: bool, rows: Rows) -> ValueCounts:
    """A row stands for its count. A sampling weight matters only if it is 0."""
    values = rows.values[spec]
    kept = ~np.isnan(values) & (rows.values[weight] > 0 if weight else True)
    if weight and counts:
        keys, places = np.unique(_keys(values[kept]), return_inverse=True)
        sizes = np.zeros(len(keys), np.int64)
        # Counts that this would alter are refused along with the other checks of the rows.
        np.add.at(sizes, places, np.minimum(rows.values[weight][kept], np.int64(2**61)).astype(int))
    else:
        keys, sizes = np.unique(_keys(values[kept]), return_counts=True)
    return ValueCounts(keys, np.append(0, sizes.cumsum()))


def _keys(values: Array) -> Array:
    """Floats as unsigned integers in the same order."""
    bits = values.view(np.uint64)
    return np.where(bits >= _SIGN, ~bits, bits | _SIGN)


def _values(keys: Array) -> list[float]:
    found: list[float] = np.where(keys >= _SIGN, keys ^ _SIGN, ~keys).view(np.float64).tolist()
    return found


def edges_of(tallies: Tallies) -> Edges:
    """The edges of each column's bins."""
    return {bins: _edges(own, bins.quantiles) for bins, own in tallies.items()}


def _edges(parts: Sequence[Partitions[ValueCounts]], bins: int) -> tuple[float, ...]:
    def over_all(work: Callable[[ValueCounts], Any], merge: Any = np.add.reduce) -> Any:
        return merge([own.reduce(work, merge) for own in parts])

    rows = int(over_all(lambda own: own.below[-1]))
    if rows <= 0:
        return (0.0,)  # Every row is in the slice of those with no value.
    wanted = np.array([(rows - 1) * at // bins for at in range(1, bins + 1)])
    keys = np.zeros(bins, np.uint64)
    for shift in range(56, -8, -8):
        tried = keys[:, None] | np.arange(256, dtype=np.uint64) << np.uint64(shift)
        below = over_all(partial(_below, tried))
        keys = tried[np.arange(bins), (below <= wanted[:, None]).sum(axis=1) - 1]
    top = keys[-1]
    if keys[-2] == top:  # No row lies above that, so the cut goes just under the tie.
        under = over_all(lambda own: own.keys[own.keys < top].max(initial=0), np.maximum.reduce)
        if not under:
            return (*_values(keys[-1:]),)
        keys = np.minimum(keys, under)
    keys = np.unique(keys[:-1])
    following = over_all(
        lambda own: np.append(own.keys, top)[own.keys.searchsorted(keys, "right")],
        np.minimum.reduce,
    )
    return tuple(map(_shortened, _values(keys), _values(following)))


def _below(keys: Array, tally: ValueCounts) -> Array:
    return np.asarray(tally.below[tally.keys.searchsorted(keys)])


def _shortened(edge: float, following: float) -> float:
    """A long edge, rounded up as far as it can be without reaching the next value.

    >>> _shortened(0.31415926, 0.4), _shortened(0.31415926, 0.3142), _shortened(12.125, 20)
    (0.315, 0.31416, 12.125)
    """
    exact = decimal.Decimal(repr(edge))
    if not np.isfinite(edge) or edge % 1 == 0 or len(exact.as_tuple().digits) <= _SHORT:
        return edge
    for digits in range(max(3, exact.adjusted() + 1), 17):
        if (short := float(decimal.Context(digits, decimal.ROUND_CEILING).plus(exact))) < following:
            return short
    return edge


def notes_on(edges: Edges) -> list[str]:
    """What may surprise in some quantile bins."""
    notes = list[str]()
    for (column, asked, _), own in edges.items():
        if len(own) + 1 < asked:
            notes.append(
                tr(
                    "{column} has fewer bins than the {n:,} asked for, since equal values stay "
                    "together.",
                    column=column,
                    n=asked,
                )
            )
        if asked > _MANY:
            notes.append(
                tr(
                    "{column}:{n} asks for {bins}; {option} would cut at that value.",
                    column=column,
                    n=asked,
                    bins=counted(asked, "bin"),
                    option=option("by", f"{column}:{asked},"),
                )
            )
    return notes
