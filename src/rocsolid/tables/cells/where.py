"""A test on a column that chooses which rows of a table to evaluate."""

import operator
import re
from typing import NamedTuple

from rocsolid.results.errors import InputError, option

_COMPARE = {"!=": operator.ne, ">=": operator.ge, "<=": operator.le, "==": operator.eq}
_COMPARE |= {"=": operator.eq, ">": operator.gt, "<": operator.lt}


class Where(NamedTuple):
    """A column compared with a value: as numbers if both are, and otherwise as text.

    >>> Where.of("age>=9").holds("10"), Where.of("month>2026-01").holds("2026-02")
    (True, True)
    """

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

    def holds(self, cell: str) -> bool:
        """Whether a cell passes. An empty one is neither above nor below any value."""
        compare = _COMPARE[self.comparison]
        if not cell and compare not in (operator.eq, operator.ne):
            return False
        try:
            return bool(compare(_number(cell), _number(self.value)))
        except ValueError:
            if {cell.casefold(), self.value.casefold()} <= {"true", "false"}:
                return bool(compare(cell.casefold(), self.value.casefold()))
            return bool(compare(cell, self.value))

    def __str__(self) -> str:
        return "".join(self)


def _number(text: str) -> int | float:
    number = int(text) if text.lstrip("+-").isdecimal() else float(text)
    if number != number:
        raise ValueError(text)
    return number
