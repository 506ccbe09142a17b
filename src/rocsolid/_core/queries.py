"""Sums over the ranked items of many queries at once."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core import threads
from rocsolid._core.areas import Layout, SegmentSums, area_values
from rocsolid._core.arrays import increments
from rocsolid._core.keys import LAST, Scores
from rocsolid._core.sorted_scores import SortedScores
from rocsolid.results.types import Array


class QuerySums(NamedTuple):
    """One entry for each query."""

    items: Array
    relevant: Array
    hits: Array  # The expected number of relevant items in the top k.
    areas: Array  # The AUC and the average precision.
    gain: Array  # The expected discounted gain of the top k.
    best_gain: Array


class Ties(NamedTuple):
    """The ties of some whole queries. A tie fills the places from `start` up to `stop`."""

    query: Array
    start: Array
    stop: Array
    ends: Array  # The last row of each tie, among these queries' rows.
    first_rows: Array  # The first row of each query.
    gains: Array  # Each row's gain, in order.

    def by_query(self, values: Array) -> Array:
        """The sum of a value of each tie."""
        return np.bincount(self.query, values, len(self.first_rows))

    def relevant(self) -> tuple[Array, Array]:
        """The items of any gain above 0 in each tie, and those of its query up to its end."""
        running = np.append(0, (self.gains > 0).astype(np.int64).cumsum())
        through = running.take(self.ends + 1)
        return increments(through, 0), through - running.take(self.first_rows).take(self.query)

    def discounted(self, reach: Array) -> Array:
        """Each query's gain, where `reach[n]` is the total discount of the first `n` places."""
        size = self.stop - self.start
        gain = (
            np.add.reduceat(self.gains, self.ends - size + 1, dtype=np.float64)
            if len(size) < len(self.gains)
            else self.gains
        )
        share = reach.take(self.stop, mode="clip") - reach.take(self.start, mode="clip")
        return self.by_query(gain * share / size)


def rank_items(gains: Array, scores: Scores, queries: Array, lower_first: bool) -> SortedScores:
    """Sort the items of queries that are numbered from 0 with no gaps."""
    return SortedScores.of(gains > 0, scores, lower_first, groups=queries)


def query_areas(items: SortedScores) -> Array:
    """Each query's AUC and average precision."""
    layout = Layout.of(items.groups, items.totals())

    def scan(number: int) -> SegmentSums:
        context = layout.context[items.spans[number]]
        return SegmentSums.of(items.cells(number), context, variances=False)

    return area_values(SegmentSums.joined(items.each(scan)), layout)


def each_tie(work: Callable[[Ties], Any], gains: Array, items: SortedScores) -> Array:
    """`work` on the ties of a block of whole queries at a time, joined along the last axis."""
    order = items.order
    assert order is not None
    edges = np.append(0, order.group_stops)
    cuts = np.unique(
        np.append(edges.searchsorted(range(0, items.size, threads.BLOCK)), len(edges) - 1)
    )

    def block(number: int) -> Any:
        bounds = edges[cuts[number] : cuts[number + 1] + 1]
        at = slice(bounds[0], bounds[-1])
        first_rows = bounds[:-1] - bounds[0]
        ends = (order.keys[at].astype(np.uint8) & LAST != 0).nonzero()[0]
        query = np.repeat(np.arange(len(first_rows)), np.diff(bounds)).take(ends)
        stop = ends + 1 - first_rows.take(query)
        own = gains.take(order.rows(at))
        return work(Ties(query, stop - increments(ends, -1), stop, ends, first_rows, own))

    return np.concatenate(threads.run(block, range(len(cuts) - 1), items.size), axis=-1)


def log_discounts(places: int, base: float = 2.0) -> Array:
    """The total discount of the first 0, 1, ... `places` places."""
    return np.append(0.0, (np.log(base) / np.log(np.arange(places) + 2.0)).cumsum())


def discounted_gain(gains: Array, scores: Scores, queries: Array, reach: Array) -> Array:
    """Each query's expected discounted gain, highest score first."""
    items = rank_items(gains, scores, queries, False)
    return each_tie(lambda ties: ties.discounted(reach), gains, items)


def query_sums(
    gains: Scores, scores: Scores, queries: Array, k: int, lower_first: bool
) -> QuerySums:
    """Everything that the ranking metrics need."""
    sizes = np.bincount(queries)
    k = min(k, int(sizes.max()))
    reach, items = log_discounts(k), rank_items(gains.values, scores, queries, lower_first)

    def sums(ties: Ties) -> Array:
        (found, _), size = ties.relevant(), ties.stop - ties.start
        shown = np.clip(k - ties.start, 0, size) / size
        return np.array(
            [ties.by_query(found), ties.by_query(found * shown), ties.discounted(reach)]
        )

    relevant, hits, gain = each_tie(sums, gains.values, items)
    relevant = relevant.astype(np.int64)
    if gains.values.dtype.kind != "f" and gains.high <= 1:
        best = reach.take(relevant, mode="clip")
    else:
        best = discounted_gain(gains.values, gains, queries, reach)
    return QuerySums(sizes, relevant, hits, query_areas(items), gain, best)
