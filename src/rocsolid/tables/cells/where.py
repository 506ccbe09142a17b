"""A test on a column that chooses which rows of a table to evaluate."""

import contextlib
import operator
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from rocsolid.inputs.arrays import from_arrow
from rocsolid.results.errors import InputError, listed, option, quoted
from rocsolid.results.types import Array
from rocsolid.tables.cells.arrow import (
    arrow_integers,
    as_text,
    decoded,
    distinct_cells,
    numbers_and_nulls,
)
from rocsolid.tables.cells.dates import Date, DateError, distinct_days, read_date, readings
from rocsolid.tables.cells.numbers import PLAIN, decimal_marks, doubtful_mark
from rocsolid.tables.cells.style import Style, is_code

_COMPARE = {"!=": operator.ne, ">=": operator.ge, "<=": operator.le, "==": operator.eq}
_COMPARE |= {"<>": operator.ne, "=": operator.eq, ">": operator.gt, "<": operator.lt}


class Where(NamedTuple):
    """A column compared with a value, as it was typed."""

    column: str
    comparison: str
    value: str

    @staticmethod
    def of(text: object) -> "Where":
        """Read a test such as "month=2026-01"."""
        match = re.fullmatch(f"(.+?)({'|'.join(_COMPARE)})(.*)", str(text), re.DOTALL)
        if match is None:
            raise InputError(
                f"{option('where', text)} is not a test on a column. Write it like month=2026-01 "
                "or 'age>=65'."
            )
        return Where(*(part.strip() for part in match.groups()))

    @property
    def ranks(self) -> bool:
        """Whether it asks which is greater, and not only whether the two are the same."""
        return self.comparison.rstrip("=") in ("<", ">")

    @property
    def excludes(self) -> bool:
        """Whether it asks for the rows that differ from the value."""
        return self.comparison in ("!=", "<>")

    def __str__(self) -> str:
        return "".join(self)


class Compared(NamedTuple):
    """A batch in which plain numbers have been compared.

    The other `rows` are left for `ColumnTest.holds`: `codes` gives the place of each in `cells`.
    """

    passes: Array
    rows: Array | slice
    cells: list[bytes]
    codes: Array


class ColumnTest:
    """A Where on a column of a known Style.

    Attributes:
        number, date: The value, if it is compared as one.

    >>> late = ColumnTest(Where.of("date>2026-01"), Style("date"))
    >>> late.holds("31 Jan 2026 23:59"), late.holds("2026-02-01"), late.holds("soon")
    (False, True, None)
    """

    def __init__(self, where: Where, style: Style) -> None:
        self._where, self._style, self._compare = where, style, _COMPARE[where.comparison]
        self._name = style.name(where.value)
        in_quotes = re.fullmatch(r"(['\"])(.*)\1", where.value, re.DOTALL)
        self._unquoted = style.name(in_quotes[2]) if in_quotes else self._name
        self._asks_missing = style.lacks(where.value)
        self.number = None if style.kind == "date" else self._typed_number()
        self.date = self._typed_date() if style.kind == "date" else None
        if where.ranks and self._asks_missing:
            raise self._refusal(
                "compares with a missing value, which nothing is above or below. Give a value, or "
                f"write {where.column}!= for the rows that have one."
            )
        if style.order and where.value not in style.order:
            raise self._refusal(
                f"names no value of its column. Give one of {listed(style.order, 12)}."
            )
        if where.ranks and style.kind != "text" and self.number is None and self.date is None:
            raise self.mismatch()

    def _refusal(self, problem: str) -> InputError:
        return InputError(f"{option('where', str(self._where))} {problem}")

    def mismatch(self) -> InputError:
        """The error for a value that is not of the column's kind."""
        column, _, value = self._where
        kind, example = self._style.kind, "2026-01-31" if self._style.kind == "date" else "1.5"
        return self._refusal(
            f"compares {quoted(column)}, which holds {kind}s, with {quoted(value)}, which is no "
            f"{kind}. Write a {kind} like {example}."
        )

    def _typed_number(self) -> int | float | None:
        value, style = self._where.value, self._style
        if doubtful_mark(value) == ".":
            if style.thousands == ".":
                raise self._refusal(
                    "has a point that could be a decimal mark or a thousands mark, as in its "
                    f"column. Write {value.replace('.', '')} or {value.replace('.', ',')}."
                )
            return Style().number(value)
        return self._number(value, style._replace(marks=decimal_marks([value]) or style.marks))

    def _number(self, cell: str, style: Style) -> int | float | None:
        is_name = style.codes or (style.kind == "text" and "e" in cell.lower())
        return None if is_name and not self._where.ranks and is_code(cell) else style.number(cell)

    def _typed_date(self) -> Date | None:
        found = readings(self._where.value)
        orders = [order for order in self._style.orders if order in found] or [*found]
        try:
            return read_date(self._where.value, orders)
        except DateError as error:
            raise self._refusal(f"has a date that {error}") from None

    def numbers(self, column: Any) -> tuple[Array | None, Array | slice, list[bytes], Array]:
        """A batch's plain numbers, if it is compared as such; then the rest, as in a Compared."""
        column = decoded(column)
        if self.date is not None and self.date.clock is None:
            return None, slice(None), *distinct_days(column)
        if self.number is None or abs(self.number) >= 2**53 or self._style.codes:
            return None, slice(None), *distinct_cells(column)
        if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
            values, nulls = numbers_and_nulls(column)
        elif self._style.kind == "number":
            values, nulls = plain_numbers(as_text(column), self._style.marks), None
        else:
            return None, slice(None), *distinct_cells(column)
        rest = np.flatnonzero(np.isnan(values) | (False if nulls is None else nulls))
        return values, rest, *distinct_cells(column.take(arrow_integers(rest)))

    def batch(self, column: Any) -> Compared:
        """Compare what needs no Python. This may run in any thread."""
        values, rows, cells, codes = self.numbers(column)
        if values is None or self.number is None:
            return Compared(np.zeros(len(column), bool), rows, cells, codes)
        passes = self._compare(values, at_precision(self.number, values.dtype))
        return Compared(passes, rows, cells, codes)

    def holds(self, cell: str) -> bool | None:
        """Whether a cell passes; None if it cannot be ranked beside the value.

        A missing value passes no comparison, but for `column=`, which asks for those.
        """
        style, ranks = self._style, self._where.ranks
        if self._asks_missing:
            return bool(self._compare(style.lacks(cell), True))
        if style.lacks(cell):
            return False
        if order := style.order:
            places = (order.index(own) for own in (cell, self._where.value))
            return bool(self._compare(*places)) if cell in order else None
        if self.number is not None and (number := self._number(cell, style)) is not None:
            return bool(self._compare(number, self.number))
        if self.date is not None and (found := self._dated(cell, self.date)) is not None:
            return found
        if ranks and style.kind != "text":
            return None
        name = style.name(cell)  # Quotes round the value may be its own, or be as in SQL.
        return bool(self._compare(name, name if name == self._name else self._unquoted))

    def passed_by(self, sample: Sequence[str]) -> list[bool]:
        """Whether each cell passes. One that cannot be read does not, and is left to the scan."""
        passing = set()
        for cell in set(sample):
            with contextlib.suppress(DateError):
                passing |= {cell} if self.holds(cell) else set()
        return [cell in passing for cell in sample]

    def _dated(self, cell: str, value: Date) -> bool | None:
        """A year, month or day takes in every moment within it."""
        parts = len(value.parts)
        if (date := read_date(cell, self._style.orders, parts)) is None:
            return None
        if value.clock is None:
            return bool(self._compare(date.start(parts), value.parts))
        in_utc = value.offset is not None
        if in_utc and date.offset is None:
            raise DateError(f"has no time zone, as {self._where} has. Leave it out of the test.")
        return bool(self._compare(date.moment(in_utc), value.moment(in_utc)))


def plain_numbers(text: Any, marks: frozenset[str]) -> Array:
    """The cells that are numbers as they stand, and NaN for the others."""
    import pyarrow.compute as pc

    if marks == {"."}:
        with contextlib.suppress(pa.ArrowInvalid):
            values, nulls = numbers_and_nulls(text.cast(pa.float64()))
            return values if nulls is None else np.where(nulls, np.nan, values)
    pattern = PLAIN if marks == {"."} else r"[+-]?[0-9]+(?:,[0-9]+)?"
    plain, nulls = numbers_and_nulls(
        pc.match_substring_regex(text, f"^{pattern}$").cast(pa.uint8())
    )
    rows = np.flatnonzero(plain if nulls is None else plain * ~nulls)
    values = np.full(len(text), np.nan)
    dotted = pc.replace_substring(text.take(arrow_integers(rows)), ",", ".")
    values[rows] = from_arrow(dotted.cast(pa.float64()), "")
    return values


def at_precision(number: float, dtype: np.dtype[Any]) -> Any:
    """A value rounded as a column's floats are, so that float32's 0.7 is 0.7."""
    with np.errstate(over="ignore", under="ignore"):
        rounded = (dtype.type if dtype.kind == "f" else np.float64)(number)
    return rounded if rounded and np.isfinite(rounded) else np.float64(number)
