"""Sums over independent units: rows, or clusters. A cluster may have rows in many partitions."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rocsolid._core.arrays import rows_by_code, sums_by
from rocsolid._core.keys import Scores, order_rows
from rocsolid._core.moments import squared_gaps
from rocsolid._core.threads import cached
from rocsolid._core.weights import Weights
from rocsolid.evaluation.partitions import Inbox, Partitions, pieces_of
from rocsolid.inputs.predictions import Predictions
from rocsolid.results.types import Array

CLUSTER_COUNT = "clusters"  # The key of the number of clusters in each group.
_CLUSTER_BITS = 40  # A cluster's number fits in these, and a group's in the rest.
_CLUSTER = (1 << _CLUSTER_BITS) - 1


class ByCluster(NamedTuple):
    """Some sums for each cluster, with shape (sums, clusters), that are to be squared when whole.

    The result has the products of every two sums, with shape (groups, sums, sums); or, given some
    `pairs` of sums, the squares of their differences, with shape (pairs, groups). For one sum
    `across` the groups, it has the products of a cluster's sums in every two: (groups, groups).
    """

    sums: Array
    pairs: Array | None = None
    across: bool = False

    def squared(self, keys: Array, group: Array, groups: int) -> Array:
        """The result for whole clusters, which have these keys and lie in these groups."""
        sums = self.sums
        if self.across:
            from scipy.sparse import csr_array

            distinct, cluster = _factorized(keys & _CLUSTER)
            table = csr_array((sums[0], (cluster, group)), (len(distinct), groups))
            return np.asarray((table.T @ table).toarray())
        if self.pairs is not None:
            return np.array(
                [squared_gaps(sums[a], sums[b], None, group, groups) for a, b in self.pairs]
            )
        return np.array([[sums_by(group, a * b, groups) for a in sums] for b in sums]).T


class Units:
    """The rows of a partition as units of one slicing. A cluster counts once in each slice."""

    def __init__(self, rows: Predictions, by: str | None, whole: bool) -> None:
        self.rows, self.group, self.groups = rows, rows.group(by), rows.schema.groups(by)
        self._whole = whole

    @cached
    def _clusters(self) -> tuple[Array, Array]:
        cluster = self.rows.cluster
        assert cluster is not None
        if self.group is not None:
            return _factorized(self.group.astype(np.int64) << _CLUSTER_BITS | cluster)
        return (np.arange(cluster.max() + 1), cluster) if self._whole else _factorized(cluster)

    @property
    def keys(self) -> Array:
        """A number for each cluster, with its group, that is the same in every partition."""
        return self._clusters[0]

    @cached
    def row_squares(self) -> Array | None:
        """Each row's part in a variance: its count, or its squared sampling weight."""
        weight, square = self.rows.weights.floats()
        return weight if square is None else square

    def squared_gaps(self, first: Array, second: Array | None = None) -> Array:
        """Each group's variance of an influence, or of a difference, for independent rows."""
        return squared_gaps(first, second, self.row_squares, self.group, self.groups)

    def paired(self, influences: Iterable[Array], pairs: Array) -> Array | ByCluster:
        """The term for the variance of each pair's difference. `pairs` has two places each, and
        a second place that is past the last stands for no influence."""
        if self.rows.cluster is not None:
            sums = [self.cluster_sums(own) for own in influences]
            sums += [np.zeros(len(self.keys))] if pairs.max() == len(sums) else []
            return ByCluster(np.array(sums), pairs)
        held: list[Any] = [*influences, None]
        return np.array([self.squared_gaps(held[a], held[b]) for a, b in pairs.tolist()])

    def cluster_sums(self, values: Array) -> Array:
        """Each cluster's weighted sum of a value for each row."""
        weight, (keys, codes) = self.rows.weights.values, self._clusters
        return sums_by(codes, values if weight is None else weight * values, len(keys))

    def cluster_weights(self, kind: Array, kinds: int, weights: Weights) -> Array:
        """Each cluster's weight of each kind of row, with shape (kinds, clusters)."""
        keys, codes = self._clusters
        weight = sums_by(kinds * codes + kind, weights.values, kinds * len(keys))
        return weight.reshape(-1, kinds).T.astype(np.float64, order="C")


Terms: TypeAlias = Iterable[tuple[Hashable, Array | ByCluster]]
ByKey: TypeAlias = dict[Hashable, Array]


def add_up(
    predictions: Partitions[Predictions],
    by: str | None,
    clustered: bool,
    work: Callable[..., Terms],
    *others: Partitions[Any],
) -> ByKey:
    """The totals, by key, of the terms that `work` gives for each partition's Units.

    Sums by cluster that may not be whole are first shuffled, each cluster to one partition.
    """
    whole, targets = predictions.count == 1, predictions.count

    def at_once(rows: Predictions, *more: Any) -> ByKey:
        units = Units(rows, by, whole)
        terms = work(units, *more)
        return _squared(terms, units.keys, units.groups) if clustered else dict(terms)  # type: ignore[arg-type]

    def split(rows: Predictions, *more: Any) -> dict[int, Any]:
        units = Units(rows, by, whole)
        terms = list(work(units, *more))
        by_cluster = {key: term for key, term in terms if isinstance(term, ByCluster)}
        rest = {key: term for key, term in terms if key not in by_cluster}
        pieces = {}
        for target, at in rows_by_code((units.keys & _CLUSTER) % targets).items():
            own = {key: term._replace(sums=term.sums[:, at]) for key, term in by_cluster.items()}
            pieces[target], rest = (units.keys[at], units.groups, own, rest), {}
        return pieces

    if whole or not clustered:
        return predictions.reduce(at_once, _added, *others)
    return predictions.shuffle(split, targets, *others).reduce(_of_inbox, _added)


def _squared(terms: Terms, keys: Array, groups: int) -> ByKey:
    group = (keys >> _CLUSTER_BITS).astype(np.uint32)
    found = {
        key: term.squared(keys, group, groups) if isinstance(term, ByCluster) else term
        for key, term in terms
    }
    return found | {CLUSTER_COUNT: sums_by(group, None, groups)}


def _of_inbox(inbox: Inbox) -> ByKey | None:
    if not inbox:
        return None
    keys, groups, by_cluster, rest = zip(*pieces_of(inbox), strict=True)
    distinct, codes = _factorized(np.concatenate(keys))

    def whole(key: Hashable, term: ByCluster) -> ByCluster:
        sums = np.hstack([piece[key].sums for piece in by_cluster])
        return term._replace(
            sums=np.array(list(map(partial(sums_by, codes, size=len(distinct)), sums)))
        )

    terms = ((key, whole(key, term)) for key, term in by_cluster[0].items())
    return _added([_squared(terms, distinct, groups[0]), *rest])


def _added(parts: Sequence[ByKey]) -> ByKey:
    total: ByKey = {}
    for key, value in (item for part in parts for item in part.items()):
        total[key] = total[key] + value if key in total else value
    return total


def _factorized(keys: Array) -> tuple[Array, Array]:
    """The distinct keys, and each key's place among them."""
    order, last = order_rows(Scores.of(keys), True)
    codes = np.empty(len(keys), np.int64)
    codes[order] = last.cumsum() - last
    return keys[order[last]], codes
