"""The types of scikit-learn's options."""

from typing import Literal, TypeAlias

AreaAverage: TypeAlias = Literal["micro", "macro", "weighted", "samples"]
CountAverage: TypeAlias = Literal["binary", "micro", "macro", "weighted", "samples"]
ZeroDivision: TypeAlias = Literal["warn"] | float
