"""The types of arguments that only the higher-level functions take.

They are apart from `types` so that `import rocsolid` does not load `numpy.random`.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np

from rocsolid.results.types import ArrayLike, LabelLike


class DataFrameLike(Protocol):
    """A data frame, eager or lazy, of pandas, Polars, Arrow, Dask or Spark."""

    @property
    def columns(self) -> Any: ...


class SupportsArrowStream(Protocol):
    """Anything that exports its rows through the Arrow stream protocol."""

    def __arrow_c_stream__(self) -> object: ...


class DaskClient(Protocol):
    """A `distributed.Client`."""

    def scheduler_info(self) -> Any: ...


Seed: TypeAlias = (
    int
    | np.integer[Any]
    | np.random.Generator
    | np.random.BitGenerator
    | np.random.SeedSequence
    | None
)

# The values are array-like, but mypy infers `object` for a dict whose columns differ in type.
NamedArrays: TypeAlias = Mapping[Any, object]

OneOrNamedArrays: TypeAlias = ArrayLike | NamedArrays
Marks: TypeAlias = LabelLike | float | Sequence[LabelLike | float | None]
Metrics: TypeAlias = str | Iterable[str] | Mapping[str, str]
Thresholds: TypeAlias = float | ArrayLike | NamedArrays
PathLike: TypeAlias = str | os.PathLike[str]
TableLike: TypeAlias = (
    PathLike | Sequence[PathLike] | DataFrameLike | SupportsArrowStream | NamedArrays
)
