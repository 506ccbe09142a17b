"""How the rows were sampled: their weights, and the clusters that they come in."""

from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from rocsolid.inputs.arrays import check_length, refuse
from rocsolid.inputs.labels import Labels, encode_column
from rocsolid.inputs.numbers import Scores, check_scores
from rocsolid.kernels.arrays import copied, sums_by
from rocsolid.results.errors import InputError, check_choice, option
from rocsolid.results.types import Array

Column = TypeVar("Column", bound=Labels | Scores | Array)

_WEIGHT_LIMIT = 1e60  # The product of four sums of weights must stay within float64.


class Sample(NamedTuple):
    """The weight and the cluster of each row.

    Attributes:
        weight: None if each row counts once; int64 for counts; float64 for sampling weights.
            All are above zero.
        cluster: Each row's cluster, numbered from 0 with no gaps; None for independent rows.
        group: Each row's slice, numbered likewise, if results are wanted for each of `groups`.
        squares: Where a row stands for several with sampling weights, the sum of their squares.
    """

    weight: Array | None = None
    cluster: Array | None = None
    group: Array | None = None
    groups: int = 1
    squares: Array | None = None

    @property
    def sampling(self) -> bool:
        """Whether the weights are sampling weights, not counts."""
        return self.weight is not None and self.weight.dtype.kind == "f"

    @property
    def square(self) -> Array | None:
        """The squares of sampling weights; None for counts."""
        if self.squares is not None:
            return self.squares
        return self.weight**2 if self.weight is not None and self.sampling else None

    @property
    def clusters(self) -> int:
        """The number of clusters, or 0 for independent rows."""
        return 0 if self.cluster is None else int(self.cluster.max()) + 1

    def sliced(self, slices: Labels) -> "Sample":
        """The same rows in groups. A cluster that spans groups becomes one in each."""
        group, cluster = slices.codes.astype(np.intp), self.cluster
        if cluster is not None:
            cluster = np.unique(group * self.clusters + cluster, return_inverse=True)[1]
        return Sample(self.weight, cluster, group, len(slices.classes))

    def add_up(self, values: Array) -> Array:
        """Each group's sum of a value for each row."""
        values = values.astype(np.float64, copy=False)
        return (
            values.sum(keepdims=True)
            if self.group is None
            else sums_by(self.group, values, self.groups)
        )

    def sums(self, values: Array) -> Array:
        """Each group's weighted sum of a value for each row."""
        return self.add_up(values if self.weight is None else self.weight * values)

    def at_rows(self, by_group: Array) -> Any:
        """A number for each group, as one for each row."""
        return by_group[0] if self.group is None else by_group.take(self.group)

    def block(self, at: slice) -> "Sample":
        """The weights and groups of some consecutive rows."""
        weight, group, squares = (
            None if column is None else column[at]
            for column in (self.weight, self.group, self.squares)
        )
        return Sample(weight, None, group, self.groups, squares)

    def take(self, rows: Array) -> "Sample":
        """The sample of some of the rows."""
        cluster = self.cluster
        if cluster is not None:
            cluster = np.unique(cluster[rows], return_inverse=True)[1]
        return Sample(None if self.weight is None else self.weight[rows], cluster)

    def owned(self) -> "Sample":
        """The same, sharing no memory with the caller."""
        return self if self.weight is None else self._replace(weight=copied(self.weight))

    def joined(self, other: "Sample", rows: int, other_rows: int) -> "Sample":
        """The sample of these rows followed by the other's."""
        check_addable(self.sampling, other.sampling, bool(self.clusters or other.clusters))
        if self.weight is None and other.weight is None:
            return self
        parts = ((self.weight, rows), (other.weight, other_rows))
        return Sample(np.concatenate([np.ones(n, np.int64) if w is None else w for w, n in parts]))


def check_addable(sampling: bool, other_sampling: bool, clustered: bool) -> None:
    """Refuse to add summaries whose rows were sampled in ways that do not combine."""
    if sampling != other_sampling:
        raise InputError(
            "One summary has sampling weights and the other holds counts, so they do not add. "
            "Give both the same kind of weight."
        )
    if clustered:
        raise InputError(
            "Summaries with clusters do not add, since a cluster may span both. "
            "Join the rows and summarise them once."
        )


def check_sample(
    rows: int, sample_weight: Any, weight_kind: str, cluster: Any = None, whole: bool = True
) -> tuple[Sample, Array | None]:
    """The sample, and the positions of the rows that count if zero weights leave some out.

    Unless these are the `whole` of the rows, the caller must `check_scale` on all of them.
    """
    check_choice("weight_kind", weight_kind, ("sampling", "frequency"))
    weight = codes = kept = None
    if sample_weight is not None:
        weight, kept = _check_weights(sample_weight, rows, weight_kind == "frequency", whole)
    if cluster is not None:
        codes = encode_column(cluster, "cluster", classes_only=False).codes.astype(np.intp)
        check_length("cluster", len(codes), rows)
    sample = Sample(weight, codes)
    return (sample, None) if kept is None else (sample.take(kept), kept)


def _check_weights(values: Any, rows: int, counts: bool, whole: bool) -> tuple[Array, Array | None]:
    name = "sample_weight"
    weight, low, high = check_scores(values, name)
    if weight.ndim != 1:
        raise InputError(f"{name} has shape {weight.shape}. Give one weight per row.")
    check_length(name, len(weight), rows)
    if low < 0:
        refuse(name, weight < 0, "negative weight", "Give weights of zero or more.")
    if high == np.inf:
        refuse(name, np.isinf(weight), "infinite weight", "Give finite weights.")
    if counts and weight.dtype.kind == "f" and (fractional := weight % 1 != 0).any():
        fix = f"Counts are whole numbers; give other weights as {option('sample_weight')} alone."
        refuse(name, fractional, "fractional count", fix)
    if whole:
        check_scale(float(high), weight.sum(dtype=np.float64) if counts else None)
    weight = weight.astype(np.int64 if counts else np.float64, copy=False)
    return weight, weight.nonzero()[0] if low == 0 else None


def check_scale(largest: float, count: float | None) -> None:
    """Refuse weights that are all zero or too extreme. `count` is their sum, if they are counts."""
    if largest == 0:
        raise InputError(
            "Every weight in sample_weight is zero. Give some row a weight above zero."
        )
    if count is not None and count >= 2.0**61:
        raise InputError("The counts in sample_weight add up to 2**61 or more. Scale them down.")
    if count is None and not 1 / _WEIGHT_LIMIT <= largest <= _WEIGHT_LIMIT:
        raise InputError(
            f"The largest weight in sample_weight is {largest:g}, too extreme to square and sum. "
            "Divide the weights by it: scaling them all changes no result."
        )


def keep(column: Column, rows: Array | None) -> Column:
    """Some rows of a checked column; all of them for None."""
    if rows is None:
        return column
    if isinstance(column, Scores):
        return cast(Column, Scores.of(column.values[rows]))
    return cast(Column, column.take(rows) if isinstance(column, Labels) else column[rows])
