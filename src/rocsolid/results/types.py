"""Type aliases shared by every layer."""

from collections.abc import Collection, Sequence
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray


class SupportsArray(Protocol):
    """An array, column, frame or tensor of NumPy, pandas, Polars, Arrow, PyTorch or their like."""

    def __array__(self) -> Any: ...
    def __len__(self) -> int: ...


class SparseMatrix(Protocol):
    """A sparse matrix or array of SciPy's."""

    def toarray(self) -> Any: ...


# What users give. An entry of a sequence is a label, a number, a row of them or a set of labels.
ArrayLike: TypeAlias = SupportsArray | SparseMatrix | Sequence[Any]
LabelLike: TypeAlias = bool | int | float | str | np.generic
LabelsLike: TypeAlias = Collection[Any] | SupportsArray

# What they get back.
Array: TypeAlias = NDArray[Any]
FloatArray: TypeAlias = NDArray[np.float64]
Label: TypeAlias = bool | int | str

Average: TypeAlias = Literal["macro", "micro", "weighted"]
Task: TypeAlias = Literal["binary", "multiclass", "multilabel"]
WeightKind: TypeAlias = Literal["sampling", "frequency"]

AVERAGES: tuple[Average, ...] = ("macro", "micro", "weighted")
