"""From each row's influence to a variance, however the rows were sampled."""

from typing import Any

import numpy as np

from rocsolid.analysis.bounds import critical
from rocsolid.inputs.sample import Sample
from rocsolid.kernels.arrays import sums_by
from rocsolid.kernels.moments import quotient
from rocsolid.results.types import Array


def sum_of_squares(influence: Array, sample: Sample) -> Array:
    """For each group, the sum over independent units of their total influence squared.

    A unit is a cluster, or else a row; a row with a frequency weight is that many units.
    """
    if sample.cluster is None:
        square = sample.square if sample.sampling else sample.weight
        return sample.add_up(influence**2 if square is None else square * influence**2)
    weighed = influence if sample.weight is None else sample.weight * influence
    units = sums_by(sample.cluster, weighed.astype(np.float64, copy=False), sample.clusters)
    return sums_by(cluster_groups(sample), units**2, sample.groups)


def cluster_groups(sample: Sample) -> Array:
    """The group that each cluster lies in."""
    groups = np.zeros(sample.clusters, np.intp)
    if sample.group is not None:
        groups[sample.cluster] = sample.group
    return groups


def freedom(sample: Sample) -> Array | None:
    """Each group's degrees of freedom, if it has clusters."""
    if sample.cluster is None:
        return None
    return np.bincount(cluster_groups(sample), minlength=sample.groups) - 1


def few_clusters_factor(sample: Sample) -> Any:
    """The correction C / (C - 1) to a variance over C clusters."""
    degrees = freedom(sample)
    return 1.0 if degrees is None else (degrees + 1) / np.where(degrees > 0, degrees, np.nan)


def variance(influence: Array, sample: Sample) -> Array:
    """Each group's variance of a statistic on which the rows have this influence."""
    return np.asarray(sum_of_squares(influence, sample) * few_clusters_factor(sample))


def critical_value(sample: Sample, level: float) -> Any:
    """Each group's critical value."""
    return critical(level, freedom(sample))


def effective_units(member: Array, sample: Sample) -> Array:
    """How many equally heavy units would say as much as each group's rows that are members."""
    share = member.astype(np.float64)
    return np.nan_to_num(quotient(sample.sums(share) ** 2, sum_of_squares(share, sample)))  # type: ignore[no-any-return]
