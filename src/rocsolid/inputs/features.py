"""The columns that are searched for weak slices. Each row has a byte for each: its bin."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rocsolid.results.types import Array

BINS = 128
# The last two are for text among numbers or dates: any, and one of a Feature's `words`.
MISSING, UNREADABLE, WORD = BINS - 1, BINS - 2, BINS - 3
MOST_VALUES = BINS - 4


class Feature(NamedTuple):
    """A column's bins.

    Attributes:
        values: As a test on the column spells them. If it is `ordered` they are edges, and a
            row's bin is the number of edges that it reaches. Otherwise a row's bin is its value's
            place, or their number for any other value.
        chosen: Whether the user named it.
        words: Cells such as "unknown", which a test must pass by before it can rank the others.
    """

    column: str
    values: tuple[str, ...]
    ordered: bool
    chosen: bool = False
    words: tuple[str, ...] = ()


class FeatureTest(NamedTuple):
    """A test on a feature: below or equal to one of its values; or, `turned`, the opposite.

    A missing value passes neither, unless the `place` is MISSING.
    """

    feature: int
    place: int
    turned: bool

    def bins(self, feature: Feature) -> Array:
        """Whether each bin passes."""
        bins = np.arange(BINS)
        ranked = feature.ordered and self.place != MISSING
        passes = bins <= self.place if ranked else bins == self.place
        return np.asarray(
            ~passes & (bins < (WORD if ranked else UNREADABLE)) if self.turned else passes
        )

    def texts(self, feature: Feature) -> list[str]:
        """As `where` takes it.

        >>> FeatureTest(0, 1, True).texts(Feature("age", ("18", "65"), True, words=("unknown",)))
        ['age!=unknown', 'age>=65']
        """
        ranked = feature.ordered and self.place != MISSING
        comparison = (("<", ">=") if ranked else ("=", "!="))[self.turned]
        value = "" if self.place == MISSING else feature.values[self.place]
        guards = [f"{feature.column}!={word}" for word in feature.words] if ranked else []
        return [*guards, f"{feature.column}{comparison}{value}"]


class Features(NamedTuple):
    """The features of a table.

    Attributes:
        left_out: The other columns that have no role, each with the reason.
        where: The tests that all the evaluated rows pass.
    """

    each: tuple[Feature, ...]
    left_out: Mapping[str, str]
    where: tuple[str, ...] = ()


class Binned(NamedTuple):
    """Some rows' bins, a column for each feature.

    Attributes:
        cluster_hashes: A number for each row's cluster that is the same wherever the rows are.
    """

    codes: tuple[Array, ...]
    cluster_hashes: Array | None = None

    def take(self, rows: Array | None) -> "Binned":
        """Some of the rows; for None, all."""
        if rows is None:
            return self
        hashes = None if self.cluster_hashes is None else self.cluster_hashes[rows]
        return Binned(tuple(own[rows] for own in self.codes), hashes)
