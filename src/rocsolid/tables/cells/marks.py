"""The cells that mark a truth to ignore, or an abstention."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from rocsolid.inputs.normalizing import normalized
from rocsolid.tables.cells.ids import whole_text
from rocsolid.tables.vocabulary import MISSING


class CellMarks(NamedTuple):
    """Some marks, as they may be written in a table.

    Attributes:
        blanks: If a missing value is one of the marks, the cells that are one, in lower case.

    >>> marks = CellMarks.of([-100, "Unsure", None], False)
    >>> [marks.holds(cell) for cell in ("-100.0", "unsure", "", "100")]
    [True, True, True, False]
    """

    keys: frozenset[str]
    blanks: frozenset[str]
    normalize: bool

    @classmethod
    def of(cls, marks: Sequence[Any], normalize: bool) -> "CellMarks":
        """Those that the user gave, where None is a missing value."""
        keys = frozenset(_key(str(mark), normalize) for mark in marks if mark is not None)
        return cls(keys, MISSING if None in marks else frozenset(), normalize)

    def holds(self, cell: str) -> bool:
        """Whether a cell is one."""
        return cell.casefold() in self.blanks or _key(cell, self.normalize) in self.keys

    def among(self, missing: frozenset[str]) -> "CellMarks":
        """The same for a column in which only some words stand for a missing value."""
        return self._replace(blanks=self.blanks & missing)

    @property
    def numbers(self) -> list[int]:
        """Those that are whole numbers."""
        return [int(key) for key in self.keys if key.removeprefix("-").isdecimal()]


def _key(text: str, normalize: bool) -> str:
    return whole_text(normalized(text) or "" if normalize else text.strip().casefold())
