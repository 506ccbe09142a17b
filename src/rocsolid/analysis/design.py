"""From each row's influence to a variance, however the rows were sampled."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rocsolid.analysis.bounds import critical
from rocsolid.analysis.held import Held, Here
from rocsolid.inputs.sample import Sample
from rocsolid.kernels import threads
from rocsolid.kernels.arrays import sums_by
from rocsolid.kernels.moments import quotient
from rocsolid.results.types import Array


@dataclass(frozen=True, eq=False)
class Design:
    """The independent units among some rows, in each of their groups.

    A unit is a cluster, or else a row; a row with a frequency weight is that many units.

    Attributes:
        everyone: The value 1 for each row.
    """

    samples: Held[Sample]
    everyone: Any
    groups: int
    weighted: bool
    sampling: bool
    clustered: bool

    @staticmethod
    def of(sample: Sample, rows: int) -> "Design":
        """The design of rows in memory."""
        traits = sample.weight is not None, sample.sampling, sample.cluster is not None
        return Design(Here(sample), np.broadcast_to(1.0, rows), sample.groups, *traits)

    @property
    def sample(self) -> Sample:
        """The sample of rows that are in memory."""
        assert isinstance(self.samples, Here)
        sample: Sample = self.samples.block
        return sample

    @cached_property
    def by_row(self) -> "Design":
        """The same rows, as if they had no clusters."""
        return replace(self, clustered=False)

    def sums(self, values: Any) -> Array:
        """Each group's weighted sum of a value for each row."""
        return np.asarray(self.samples.sum(Sample.sums, values))

    def at_rows(self, by_group: Array) -> Any:
        """A number for each group, as one for each row."""
        return self.samples.rows(lambda sample: sample.at_rows(by_group))

    def cluster_products(self, values: Any, kinds: int = 0) -> Array:
        """For each group, the products of each cluster's `cluster_sums`, added up."""
        sample = self.sample
        return products(cluster_sums(sample, values, kinds), cluster_groups(sample), self.groups)

    @cached_property
    def clusters(self) -> Array:
        """The number of clusters in each group."""
        return np.bincount(cluster_groups(self.sample), minlength=self.groups)

    @property
    def freedom(self) -> Array | None:
        """Each group's degrees of freedom, if it has clusters."""
        return self.clusters - 1 if self.clustered else None

    @property
    def few_clusters_factor(self) -> Any:
        """The correction C / (C - 1) to a variance over C clusters."""
        degrees = self.freedom
        return 1.0 if degrees is None else (degrees + 1) / np.where(degrees > 0, degrees, np.nan)

    def critical(self, level: float) -> Any:
        """Each group's critical value."""
        return critical(level, self.freedom)

    def _sum_of_squares(self, influence: Any) -> Array:
        if self.clustered:
            return self.cluster_products(influence)[:, 0, 0]
        return np.asarray(self.samples.sum(_row_squares, influence))

    def variance(self, influence: Any) -> Array:
        """Each group's variance of a statistic on which the rows have this influence."""
        return np.asarray(self._sum_of_squares(influence) * self.few_clusters_factor)

    def effective_units(self, member: Any) -> Array:
        """How many equally heavy units would say as much as each group's rows that are members."""
        share = member * 1.0
        return np.asarray(
            np.nan_to_num(quotient(self.sums(share) ** 2, self._sum_of_squares(share)))
        )

    @cached_property
    def units(self) -> Array:
        """The `effective_units` of all the rows."""
        return self.effective_units(self.everyone)


def _row_squares(sample: Sample, influence: Array) -> Array:
    def add_up(at: slice) -> Array:
        block, squares = sample.block(at), influence[at] ** 2
        weight = block.square if sample.sampling else block.weight
        return block.add_up(squares if weight is None else weight * squares)

    return np.asarray(
        sum(threads.in_blocks(add_up, len(influence), 1 / (1 + sample.groups / 1000)))
    )


def cluster_groups(sample: Sample) -> Array:
    """The group that each cluster lies in."""
    groups = np.zeros(sample.clusters, np.intp)
    if sample.group is not None:
        groups[sample.cluster] = sample.group
    return groups


def cluster_sums(sample: Sample, values: Array, kinds: int) -> Array:
    """A column for each cluster, holding its weighted sum of a value for each row.

    With `kinds`, the values are codes below that number, and the column has the weight of each.
    """
    assert sample.cluster is not None
    if kinds:
        weight = sums_by(kinds * sample.cluster + values, sample.weight, kinds * sample.clusters)
        return weight.reshape(-1, kinds).T.astype(np.float64)
    weighed = values if sample.weight is None else sample.weight * values
    return sums_by(sample.cluster, weighed.astype(np.float64, copy=False), sample.clusters)[None]


def products(sums: Array, group: Array, groups: int) -> Array:
    """Each group's sum over its clusters of a column times its transpose."""
    return np.array([[sums_by(group, a * b, groups) for a in sums] for b in sums]).T
