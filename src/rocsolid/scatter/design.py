"""Variances over rows in blocks. A cluster may have rows in many, so its sums are exchanged."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rocsolid.analysis.design import Design, cluster_groups, cluster_sums, products
from rocsolid.inputs.sample import Sample
from rocsolid.kernels.arrays import rows_by_code, sums_by
from rocsolid.results.types import Array
from rocsolid.scatter.shards import Inbox, Shards, pieces_of

_OWNER_BITS = 40  # A cluster's number fits in these, and a group's in the rest.


@dataclass(frozen=True, eq=False)
class ScatteredDesign(Design):
    """Each block's Sample numbers its own clusters.

    Attributes:
        owners: Each row's cluster, numbered alike in all blocks, if there are clusters.
        rows: The number of rows in all the blocks.
    """

    samples: Shards[Sample]
    owners: Shards[Array] | None
    rows: int

    def _by_cluster(self, values: Any, kinds: int) -> Shards[tuple[Array, Array]]:
        """The `cluster_sums` of whole clusters, and each one's group."""
        targets = self.samples.count

        def split(sample: Sample, owners: Array, own: Array) -> dict[int, tuple[Array, Array]]:
            owner = np.empty(sample.clusters, np.int64)
            owner[sample.cluster] = owners
            keys = cluster_groups(sample).astype(np.int64) << _OWNER_BITS | owner
            sums = cluster_sums(sample, own, kinds)
            return {to: (keys[at], sums[:, at]) for to, at in rows_by_code(owner % targets).items()}

        return self.samples.exchange(split, targets, self.owners, values).map(_added)

    def cluster_products(self, values: Any, kinds: int = 0) -> Array:
        groups = self.groups
        return np.asarray(
            self._by_cluster(values, kinds).sum(lambda own: products(own[0], own[1], groups))
        )

    @cached_property
    def clusters(self) -> Array:
        groups = self.groups
        found = self._by_cluster(self.everyone, 0)
        return np.asarray(found.sum(lambda own: np.bincount(own[1], minlength=groups)))


def _added(inbox: Inbox) -> tuple[Array, Array] | None:
    if not inbox:
        return None
    keys, sums = map(np.hstack, zip(*pieces_of(inbox), strict=True))
    keys, cluster = np.unique(keys, return_inverse=True)
    return np.array([sums_by(cluster, row, len(keys)) for row in sums]), keys >> _OWNER_BITS
