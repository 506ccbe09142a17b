"""Give each item of a run its grade, and find the relevant items that the run missed."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from rocsolid._core import _listings, threads
from rocsolid._core.arrays import sums_by
from rocsolid._core.queries import Graded
from rocsolid.results.errors import InputError, counted, joined, option, quoted
from rocsolid.results.types import Array
from rocsolid.retrieval.columns import id_buffers
from rocsolid.retrieval.reading import Listing, check_rows
from rocsolid.tables.cells.arrow import arrow_integers


class Judgements(NamedTuple):
    """Each judged pair of query and item once, and how many rows `repeated` another."""

    query: Array
    items: Any
    grade: Array
    repeated: int

    @classmethod
    def of(cls, listings: Sequence[Listing], queries: Iterable[bytes]) -> "Judgements":
        """Those of the qrels; or of tables, pooled so that all are held to the same items."""
        query = np.concatenate([one.query for one in listings])
        grade = np.concatenate([one.relevance for one in listings if one.relevance is not None])
        if unnamed := [one.name for one in listings if one.items is None]:
            if len(listings) > 1:
                raise InputError(
                    f"{unnamed[0]} names no items, so what it missed of the other tables' relevant "
                    f"ones cannot be told. Name that column with {option('item')}."
                )
            return cls(query, None, grade, 0)
        check_rows(where := joined([one.name for one in listings]), len(query))
        items = pa.concat_arrays([one.items for one in listings])
        earlier = _earlier(query[:0], items[:0], query, items)
        again = (earlier >= 0).nonzero()[0]
        if len(clashes := again[grade[again] != grade[earlier[again]]]):
            row = clashes[0]
            raise InputError(
                f"In {where}, {_pair(query, items, row, queries)} has the grades "
                f"{grade[earlier[row]]:g} and {grade[row]:g}. Keep one."
            )
        kept = (earlier < 0).nonzero()[0]
        return cls(query[kept], items.take(arrow_integers(kept)), grade[kept], len(again))

    def applied(self, run: Listing, queries: Iterable[bytes]) -> tuple[Array, Graded, int]:
        """Each row's gain, the relevant items that no row has, and how many rows are judged.

        An item that is not judged, or has a negative grade, gains nothing.
        """
        rows = own = np.arange(known := len(self.query))
        if run.items is not None:
            earlier = _earlier(self.query, self.items, run.query, run.items)[known:]
            rows = (earlier >= 0).nonzero()[0]
            own = earlier.take(rows)
            if len(again := rows[own >= known]):
                raise InputError(
                    f"{run.name} lists {_pair(run.query, run.items, again[0], queries)} twice, "
                    f"and has {counted(len(again), 'such repeat')} in all. Keep one row for each, "
                    "and give each model its own file or score column."
                )
        grade = self.grade.clip(0)
        if grade.max() < 256 and not (grade % 1).any():
            grade = grade.astype(np.uint8)
        gains, lacking = np.zeros(len(run.query), grade.dtype), grade > 0
        gains[rows], lacking[own] = grade.take(own), False
        ones = np.ones(np.count_nonzero(lacking), np.int64)
        return gains, Graded(self.query[lacking], grade[lacking], ones), len(rows)


def _earlier(first_query: Array, first_items: Any, query: Array, items: Any) -> Array:
    """For each row of two lists end to end, the last earlier one of its query and item; or -1."""
    count = int(max(first_query.max(initial=0), query.max())) + 1
    sizes = sums_by(first_query, None, count) + sums_by(query, None, count)
    edges = np.append(0, sizes.cumsum())
    places, (order, earlier) = edges[:-1].copy(), np.empty((2, edges[-1]), np.int32)
    _listings.group_rows(first_query, 0, places, order)
    _listings.group_rows(query, len(first_query), places, order)
    ids = *id_buffers(first_items), *id_buffers(items)

    def link(at: slice) -> None:
        slots = np.empty(4 * sizes[at].max() + 1, np.int32)
        _listings.link_equal(*ids, order, edges[at.start : at.stop + 1], slots, earlier)

    threads.in_blocks(link, len(sizes), len(order) / len(sizes))
    return np.asarray(earlier)


def _pair(query: Array, items: Any, row: int, queries: Iterable[bytes]) -> str:
    item, asked = items[int(row)].as_py(), list(queries)[query[row]]
    return f"item {quoted(id_text(item))} of query {quoted(id_text(asked))}"


def id_text(cell: bytes) -> str:
    """An id as it is shown."""
    return cell.decode(errors="backslashreplace")
