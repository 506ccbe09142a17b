"""Bins of a column of numbers: how they are asked for, which rows they hold, and their names."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from rocsolid.inputs.slices import EMPTY
from rocsolid.results.errors import InputError, number_or_percent, option
from rocsolid.results.types import Array
from rocsolid.tables.cells.arrow import (
    arrow_integers,
    as_text,
    decoded,
    distinct_cells,
    numbers_and_nulls,
)
from rocsolid.tables.cells.numbers import CellError
from rocsolid.tables.cells.style import Style
from rocsolid.tables.cells.where import plain_numbers

MAX_BINS = 1000
_EXACT = 2**53  # Floats hold every whole number below this.


class Bins(NamedTuple):
    """So many quantile bins of a column, or else the `edges` that the user gave.

    A given edge starts a bin, as 18 starts the adults. A quantile ends one, as in pandas' `qcut`.
    """

    column: str
    quantiles: int = 0
    edges: tuple[float, ...] = ()

    @staticmethod
    def of(column: str, text: str) -> "Bins":
        """Read what follows the colon in "age:4" or "age:18,40,65"."""
        asked = option("by", f"{column}:{text}")
        if (text := text.strip()).isdecimal():
            if not (len(text) < 9 and 2 <= int(text) <= MAX_BINS):
                raise InputError(
                    f"{asked} asks for that many bins, and there can be 2 to {MAX_BINS:,}. To cut "
                    f"at that value, end with a comma: {option('by', f'{column}:{text},')}."
                )
            return Bins(column, int(text))
        try:
            edges = [number_or_percent(part.strip()) for part in text.removesuffix(",").split(",")]
        except ValueError:
            edges = []
        if not any(map(math.isfinite, edges)) or any(map(math.isnan, edges)):
            raise InputError(
                f"{asked} names no way to group {column}. After the colon, write a number of bins "
                "such as 4, edges such as 18,40,65, or year, quarter, month, week or day."
            )
        if any(low >= high for low, high in itertools.pairwise(edges)):
            raise InputError(
                f"The edges in {asked} do not rise. Give each once, from the least, with a point "
                "for decimals and no thousands marks."
            )
        if len(edges) >= MAX_BINS:
            raise InputError(f"The edges of {column} make over {MAX_BINS:,} bins. Give fewer.")
        return Bins(column, edges=tuple(edge + 0.0 for edge in edges if math.isfinite(edge)))

    def names(self, edges: Sequence[float]) -> list[str]:
        """The name of each bin, and last that of the rows with no value.

        >>> Bins("age", 3).names([31, 45.5]), Bins("age").names([18, 65])
        (['<=31', '(31, 45.5]', '>45.5', '(empty)'], ['<18', '[18, 65)', '>=65', '(empty)'])
        """
        first, middle, last = ("<=", "({}, {}]", ">") if self.quantiles else ("<", "[{}, {})", ">=")
        texts = [repr(float(edge)).removesuffix(".0") for edge in edges]
        between = itertools.starmap(middle.format, itertools.pairwise(texts))
        return [first + texts[0], *between, last + texts[-1], EMPTY]

    def codes(self, values: Array, edges: Sequence[float]) -> Array:
        """Each value's place among the `names`."""
        codes = np.searchsorted(edges, values, "left" if self.quantiles else "right")
        codes[np.isnan(values)] = len(edges) + 1
        return codes


class Measured(NamedTuple):
    """A batch whose plain numbers have been read.

    The other `rows` are left for `Style.number`: `codes` gives the place of each in `cells`.
    """

    values: Array
    rows: Array
    cells: list[bytes]
    codes: Array


def measured(column: Any, style: Style) -> Measured:
    """Read what needs no Python, as float64. This may run in any thread."""
    column = decoded(column)
    if column.type == pa.float32():  # As it prints, so that float32's 0.7 is 0.7.
        column = column.cast(pa.string())
        style = Style()
    if pa.types.is_integer(column.type) or column.type == pa.float64():
        values, nulls = numbers_and_nulls(column)
    else:
        values, nulls = plain_numbers(as_text(column), style.marks), None
    values = values.astype(np.float64) + 0.0
    if nulls is not None:
        values[nulls] = np.nan
    whole = not pa.types.is_floating(column.type)
    rest = np.flatnonzero(np.isnan(values) | (whole & (np.abs(values) >= _EXACT)))
    cells, codes = distinct_cells(column.take(arrow_integers(rest)))
    for code, cell in enumerate(cells):
        digits = cell.strip().lstrip(b"+-")
        if digits.isdigit() and (len(digits) > 300 or float(digits) != int(digits)):
            raise CellError(
                int(rest[(codes == code).argmax()]),
                "has too many digits to be binned exactly. Scale the column down, or save it as "
                "dates if it holds times",
            )
    return Measured(values, rest, cells, codes)
