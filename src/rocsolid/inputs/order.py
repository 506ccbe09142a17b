"""The order that some types give their values. It decides how they are shown and graded."""

import enum
import math
import re
from collections.abc import Sequence
from typing import Any

from rocsolid.inputs.arrays import as_arrow, first_object, library
from rocsolid.inputs.labels import plain_label

# A bin as `cut` spells it, or a duration as NumPy does.
_MEASURED = re.compile(r"[(\[](-?(?:inf|\d+\.?\d*(?:e[+-]?\d+)?)), ?\S+[)\]]|(-?\d+) [a-z]*seconds")


def own_order(*columns: Any) -> tuple[Any, ...]:
    """The values of the first ordered Categorical, Arrow dictionary or Enum; else nothing."""
    return next((tuple(map(plain_label, own)) for own in map(_values, columns) if own), ())


def _values(column: Any) -> list[Any]:
    if library(column) == "pandas" and getattr(getattr(column, "dtype", None), "ordered", False):
        return list(column.dtype.categories)
    ordered = library(column) != "polars" or type(getattr(column, "dtype", None)).__name__ == "Enum"
    if ordered and (arrow := as_arrow(column)) is not None:
        chunks = getattr(arrow, "chunks", [arrow]) if getattr(arrow.type, "ordered", False) else []
        return [value for chunk in chunks for value in chunk.dictionary.to_pylist()]
    first = first_object(column)
    return list(type(first)) if isinstance(first, enum.Enum) else []


def shown_order(values: Sequence[Any], order: Sequence[Any] | None) -> list[int]:
    """The places of some values as they are shown. Those that the order lacks come last.

    Text that spells bins has an order even where its type has none.

    >>> shown_order(["high", "low", "other"], ["low", "high"])
    [1, 0, 2]
    >>> shown_order(["(10, 20]", "(5, 10]"], None)
    [1, 0]
    """
    rank = [math.inf if own is None else own for own in ranks(values, order)]
    return sorted(range(len(values)), key=rank.__getitem__)


def ranks(values: Sequence[Any], order: Sequence[Any] | None) -> list[float | None]:
    """Each value's place in an order; with none, where the bin that it spells starts."""
    texts, known = [str(value) for value in values], dict.fromkeys(map(str, order or ()))
    rank: dict[str, float] = {text: at for at, text in enumerate(known)} or {
        match[0]: float(match[1] or match[2]) for match in map(_MEASURED.fullmatch, texts) if match
    }
    return [rank.get(text) for text in texts]
