"""Type aliases shared by every layer."""

from typing import Any, Literal, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Label: TypeAlias = bool | int | str
Average: TypeAlias = Literal["macro", "micro", "weighted"]
WeightKind: TypeAlias = Literal["sampling", "frequency"]

AVERAGES: tuple[Average, ...] = ("macro", "micro", "weighted")
