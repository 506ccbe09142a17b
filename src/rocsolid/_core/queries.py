"""Sums over the ranked items of many queries at once."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core import threads
from rocsolid._core.areas import Layout, SegmentSums, area_values
from rocsolid._core.arrays import increments, sums_by
from rocsolid._core.keys import LAST, Scores
from rocsolid._core.sorted_scores import SortedScores
from rocsolid.results.types import Array


class QuerySums(NamedTuple):
    """One entry for each query, along the last axis. A matrix has a row for each cutoff k.

    Where scores tie, all but `areas` are means over every order of the tie.
    """

    items: Array
    found: Array  # The relevant items in the list.
    relevant: Array  # Those and the missed ones.
    tied: Array  # Whether a relevant item shares its score.
    areas: Array  # The list's AUC, then its average precision.
    hits: Array  # The relevant items in the top k.
    gain: Array  # The discounted gain of the top k.
    best_gain: Array
    any_hit: Array  # The chance of a relevant item in the top k.
    reciprocal_rank: Array  # It has one more row, for the whole list.


class Graded(NamedTuple):
    """Relevant items in any order: so many of this grade, in this query."""

    query: Array
    grade: Array
    size: Array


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


def _first_hits(start: Array, size: Array, found: Array) -> tuple[Array, Array, Array]:
    """Where the first of a tie's relevant items can fall: the tie, the rank from 1, its odds.

    With j items ahead of it, the others have C(size - j - 1, found - 1) ways to lie.
    """
    choices = size - found + 1
    tie = np.arange(len(size)).repeat(choices)
    ahead = np.arange(len(tie)) - (choices.cumsum() - choices).take(tie)
    log_factorial = np.append(0, np.log(np.arange(1, size.max(initial=0) + 1)).cumsum())
    behind, others = size.take(tie) - ahead - 1, found.take(tie) - 1
    ways = log_factorial.take(behind) - log_factorial.take(behind - others)
    return tie, start.take(tie) + ahead + 1, np.exp(ways - ways.take(np.arange(len(tie)) - ahead))


def _list_sums(ties: Ties, cutoffs: Sequence[int], reach: Array) -> Array:
    """The rows of `found`, `tied` and the whole list's reciprocal rank; then four for each k."""
    rows = (ties.gains > 0).nonzero()[0]  # Only the ties that hold these add anything.
    owners = ties.ends.searchsorted(rows)
    firsts = np.diff(owners, prepend=-1).nonzero()[0]
    found = np.diff(firsts, append=len(rows))
    gain = np.add.reduceat(ties.gains.take(rows), firsts, dtype=np.float64)
    query, start, stop = (column.take(owners.take(firsts)) for column in ties[:3])
    size, count = stop - start, len(ties.first_rows)
    top = np.diff(query, prepend=-1).nonzero()[0]
    tie, rank, odds = _first_hits(start.take(top), size.take(top), found.take(top))
    asked = query.take(top).take(tie)
    all_odds = np.maximum(np.bincount(asked, odds, count), 1)

    def by_query(values: Array) -> Array:
        return np.bincount(query, values, count)

    def expected(values: Array) -> Array:
        return np.asarray(np.bincount(asked, odds * values, count) / all_odds)

    sums = [by_query(found), by_query(size > 1), expected(1 / rank)]
    for k in cutoffs:
        first, last = np.minimum(start, k), np.minimum(stop, k)
        sums.append(by_query(found * ((last - first) / size)))
        sums.append(by_query(gain * (reach.take(last) - reach.take(first)) / size))
        sums += [expected(rank <= k), expected((rank <= k) / rank)]
    return np.array(sums)


def _best_gains(relevant: Graded, count: int, cutoffs: Sequence[int], reach: Array) -> Array:
    """The discounted gain of each query's best order, for each k."""
    nothing = np.zeros(count, np.uint8)  # So that no query is without a row.
    query = np.append(relevant.query, np.arange(count))
    grade, size = np.append(relevant.grade, nothing), np.append(relevant.size, nothing)
    order = rank_items(grade, Scores.of(grade), query, False).order
    assert order is not None
    rows = order.rows(slice(None))
    query, grade, size = query.take(rows), grade.take(rows), size.take(rows)
    through = size.cumsum(dtype=np.int64)
    stop = through - np.append(0, through.take(order.group_stops - 1)).take(query)
    shares = (reach.take(stop.clip(0, k)) - reach.take((stop - size).clip(0, k)) for k in cutoffs)
    return np.array([np.bincount(query, grade * share, count) for share in shares])


def query_sums(
    gains: Array,
    scores: Array,
    queries: Array,
    count: int,
    missed: Graded,
    cutoffs: Sequence[int],
    lower_first: bool,
) -> QuerySums:
    """Everything that the ranking metrics need, for `count` queries. Some may have no items."""
    sizes, unlisted = sums_by(queries, None, count), np.zeros(count, np.int64)
    np.add.at(unlisted, missed.query, missed.size)
    cutoffs = [min(k, int((sizes + unlisted).max())) for k in cutoffs]
    reach, listed = log_discounts(max(cutoffs)), sizes > 0
    sums, areas = np.zeros((3 + 4 * len(cutoffs), count)), np.full((2, count), np.nan)
    if len(queries):
        gapless = queries if listed.all() else (listed.cumsum() - 1).take(queries)
        items = rank_items(gains, Scores.of(scores), gapless, lower_first)
        sums[:, listed] = each_tie(lambda ties: _list_sums(ties, cutoffs, reach), gains, items)
        areas[:, listed] = query_areas(items).T
    found = sums[0].astype(np.int64)
    relevant = found + unlisted
    if gains.dtype.kind != "f" and gains.max(initial=0) <= 1 and (missed.grade == 1).all():
        best = reach.take(np.minimum.outer(cutoffs, relevant))
    else:
        rows = gains.nonzero()[0]
        own = queries.take(rows), gains.take(rows), np.ones(len(rows), np.int64)
        best = _best_gains(Graded(*map(np.append, own, missed)), count, cutoffs, reach)
    hits, gain, any_hit, reciprocal = (sums[at::4] for at in range(3, 7))
    reciprocal = np.vstack([reciprocal, sums[2]])
    return QuerySums(
        sizes, found, relevant, sums[1] > 0, areas, hits, gain, best, any_hit, reciprocal
    )
