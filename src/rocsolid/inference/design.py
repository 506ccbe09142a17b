"""How the rows were sampled, in sums."""

from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.arrays import defined, quotient
from rocsolid.inference.bounds import critical
from rocsolid.inference.small_samples import KNOWN, Student
from rocsolid.results.types import Array


class Clusters(NamedTuple):
    """The clusters of each group.

    Attributes:
        number: How many there are.
        effective: How many equally heavy ones would say as much.
        by_class: The same for each class's positives and negatives: shape (groups, classes, 2).
    """

    number: Array
    effective: Array
    by_class: Array


class Design(NamedTuple):
    """The independent units in each group: clusters, or else rows.

    A row with a frequency weight is that many units. Its square is then the weight itself.

    Attributes:
        rows: Each group's rows, those with a frequency weight counted that often.
        weight, square: Each group's sum of weights, and of their squares.
        support, support_square: The same by (group, true class).
        one_label_each: Whether the rows are multilabel, and all have just one label.
        labelled: The weight that has a truth, by (group, label), where some cells have none.
    """

    rows: Array
    weight: Array
    square: Array
    support: Array
    support_square: Array
    one_label_each: bool = False
    clusters: Clusters | None = None
    labelled: Array | None = None

    @property
    def negatives(self) -> Array:
        """The weight that is not of each class, by (group, class)."""
        whole = self.weight[:, None] if self.labelled is None else self.labelled
        return np.asarray(whole - self.support)

    @property
    def effective_rows(self) -> Array:
        """Each group's rows; under sampling weights, Kish's effective sample size."""
        return effective_size(self.weight, self.square)

    @property
    def class_rows(self) -> Array:
        """The `effective_rows` of each (group, true class)."""
        return effective_size(self.support, self.support_square)

    @property
    def units(self) -> Array:
        """Each group's effective number of independent units."""
        return self.effective_rows if self.clusters is None else self.clusters.effective

    @property
    def cluster_count(self) -> int | None:
        """How many clusters an unsliced table has, if it has any."""
        return None if self.clusters is None else int(self.clusters.number[0])

    @property
    def degrees_of_freedom(self) -> Array | None:
        """Each group's, if it has clusters."""
        return None if self.clusters is None else self.clusters.number - 1

    @property
    def few_clusters_factor(self) -> Any:
        """The correction C / (C - 1) to a variance over C clusters."""
        degrees = self.degrees_of_freedom
        return 1.0 if degrees is None else (degrees + 1) / np.where(degrees > 0, degrees, np.nan)

    @property
    def student(self) -> Student:
        """For a variance over all the clusters that has the `few_clusters_factor` already."""
        if self.clusters is None:
            return KNOWN
        number, effective, _ = self.clusters
        found = Student.of(np.ones((1, len(number))), effective[None], number)
        return found._replace(factor=found.factor / self.few_clusters_factor)

    def critical(self, level: float, axes: int = 1) -> Any:
        """Each group's critical value, to go with arrays that have this many axes."""
        if (degrees := self.degrees_of_freedom) is None:
            return critical(level)
        return critical(level, degrees).reshape(-1, *[1] * (axes - 1))


def effective_size(weight: Array, square: Array) -> Array:
    """How many equally heavy units would say as much as those with these sums."""
    return defined(quotient(np.square(weight, dtype=np.float64), square))
