"""Sums over the ranked items of many queries at once."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rocsolid.kernels import areas, threads
from rocsolid.kernels.keys import codec_for
from rocsolid.kernels.moments import quotient
from rocsolid.kernels.ordering import order_rows
from rocsolid.kernels.ranges import Steps, Weight, increments
from rocsolid.results.types import Array

Bounded = tuple[Array, Any, Any]  # Values, with the least and the greatest.


class QuerySums(NamedTuple):
    """One entry for each query."""

    items: Array
    relevant: Array
    hits: Array  # The expected number of relevant items in the top k.
    precision: Array  # The sum of the precision at each relevant item.
    doubled_losses: Array
    gain: Array  # The expected discounted gain of the top k.
    best_gain: Array

    def roc_auc(self) -> Array:
        """Each query's AUC."""
        return areas.roc_areas(
            self.doubled_losses, Weight(self.relevant, self.items - self.relevant)
        )

    def average_precision(self) -> Array:
        """Each query's average precision."""
        return np.asarray(quotient(self.precision, self.relevant))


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

    def steps(self) -> Steps:
        """Each tie as a step within its query. An item of any gain above 0 is positive."""
        running = np.append(0, (self.gains > 0).astype(np.int64).cumsum())
        through, nothing = running.take(self.ends + 1), Weight(0, 0)
        tp = through - running.take(self.first_rows).take(self.query)
        pos = increments(through, 0)
        return Steps(
            self.ends, tp, self.stop - tp, pos, self.stop - self.start - pos, nothing, nothing
        )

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


def each_tie(
    work: Callable[[Ties], Any], gains: Array, scores: Bounded, queries: Array, lower_first: bool
) -> Array:
    """`work` on the ties of a block of whole queries at a time, joined along the last axis."""
    order, last = order_rows(scores[0], codec_for(*scores, lower_first), queries)
    edges = np.append(0, np.bincount(queries).cumsum())
    cuts = np.unique(
        np.append(edges.searchsorted(range(0, len(order), threads.BLOCK)), len(edges) - 1)
    )

    def block(number: int) -> Any:
        bounds = edges[cuts[number] : cuts[number + 1] + 1]
        at = slice(bounds[0], bounds[-1])
        first_rows = bounds[:-1] - bounds[0]
        ends = last[at].nonzero()[0]
        query = np.repeat(np.arange(len(first_rows)), np.diff(bounds)).take(ends)
        stop = ends + 1 - first_rows.take(query)
        return work(
            Ties(query, stop - increments(ends, -1), stop, ends, first_rows, gains.take(order[at]))
        )

    return np.concatenate(threads.run(block, range(len(cuts) - 1), len(order)), axis=-1)


def log_discounts(places: int, base: float = 2.0) -> Array:
    """The total discount of the first 0, 1, ... `places` places."""
    return np.append(0.0, (np.log(base) / np.log(np.arange(places) + 2.0)).cumsum())


def discounted_gain(gains: Array, scores: Bounded, queries: Array, reach: Array) -> Array:
    """Each query's expected discounted gain, highest score first."""
    return each_tie(lambda ties: ties.discounted(reach), gains, scores, queries, False)


def query_sums(
    gains: Bounded, scores: Bounded, queries: Array, k: int, lower_first: bool
) -> QuerySums:
    """Everything that the ranking metrics need. Queries are numbered from 0 with no gaps."""
    items = np.bincount(queries)
    k = min(k, int(items.max()))
    reach = log_discounts(k)

    def sums(ties: Ties) -> Array:
        steps, size = ties.steps(), ties.stop - ties.start
        assert steps.pos is not None
        shown = np.clip(k - ties.start, 0, size) / size
        terms = (1, shown, areas.precisions(steps), steps.doubled_losses())
        return np.array(
            [*(ties.by_query(steps.pos * term) for term in terms), ties.discounted(reach)]
        )

    relevant, hits, precision, losses, gain = each_tie(sums, gains[0], scores, queries, lower_first)
    relevant = relevant.astype(np.int64)
    if gains[0].dtype.kind != "f" and gains[2] <= 1:
        best = reach.take(relevant, mode="clip")
    else:
        best = discounted_gain(gains[0], gains, queries, reach)
    return QuerySums(items, relevant, hits, precision, losses, gain, best)
