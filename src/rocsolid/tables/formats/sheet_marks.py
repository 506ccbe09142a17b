"""What a sheet's XML says beside its values, which openpyxl does not tell when it streams them."""

import functools
import re
import zipfile
from collections import defaultdict
from typing import NamedTuple
from xml.parsers import expat

_ANY_MARK = re.compile(rb"[<:](?:f[\s>/]|mergeCell\s)|hidden=[\"'][1t]")
_ASKS_TO_CALCULATE = re.compile(rb"fullCalcOnLoad=[\"'][1t]|(?:calcOnSave|calcCompleted)=[\"'][0f]")
# A function of some rows of one column, or of a column of an Excel table.
_AGGREGATE = re.compile(
    r"=?(?P<function>SUM|AVERAGE|MEDIAN|COUNTA?|SUBTOTAL)\((?:\d+,)?"
    r"(?:\$?(?P<column>[A-Z]+)\$?\d+:\$?(?P=column)\$?(?P<last>\d+)|[\w.]*\[[^\[\]@]+\])\)"
)


class Area(NamedTuple):
    """A rectangle of cells, ends included. Rows count from 1, and columns from 0."""

    top: int
    bottom: int
    left: int
    right: int


class SheetMarks:
    """One sheet's marks.

    Attributes:
        merged: Its merged cells, from the top down.
        hidden: The rows that are hidden, by hand or by a filter.
        summing: The rows with a formula that sums up the cells above it.
        subtotals: Those of them that Excel's Subtotal command puts after each group.
    """

    def __init__(self, archive: zipfile.ZipFile, sheet: str, workbook: str) -> None:
        self.merged: list[Area] = []
        self.hidden: set[int] = set()
        self.summing: set[int] = set()
        self.subtotals: set[int] = set()
        # By column: the rows whose formulas have no value, and those whose value is 0.
        self._empty, self._zero = (
            defaultdict[int, list[int]](list),
            defaultdict[int, list[int]](list),
        )
        self._calculated: set[int] = set()  # The columns where some formula has another value.
        self._stale = bool(_ASKS_TO_CALCULATE.search(archive.read(workbook)))
        self._row, self._column, self._tag = 0, -1, ""
        self._cell: dict[str, str] = {}
        with archive.open(sheet) as xml:
            last = b""
            while (piece := xml.read(1 << 20)) and not _ANY_MARK.search(last[-20:] + piece):
                last = piece
        if piece:
            parser = expat.ParserCreate(namespace_separator=" ")
            parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
            parser.CharacterDataHandler = self._text
            with archive.open(sheet) as xml:
                parser.ParseFile(xml)
        self.merged.sort()

    def uncalculated(self) -> dict[int, set[int]]:
        """By column, the rows whose formulas were never calculated, apart from subtotals.

        Writers that cannot calculate store no value; or else 0, and ask the reader to calculate.
        """
        found = {column: set(rows) for column, rows in self._empty.items()}
        for column in self._zero.keys() - self._calculated if self._stale else ():
            found.setdefault(column, set()).update(self._zero[column])
        return {column: rows - self.subtotals for column, rows in found.items()}

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._tag = tag = name.rpartition(" ")[2]
        if tag == "c":
            place = attributes.get("r")
            self._column = _column(place.rstrip("0123456789")) if place else self._column + 1
            self._cell = {"type": attributes.get("t", "n")}
        elif tag in ("f", "v"):
            self._cell[tag] = ""
            if attributes.get("t") == "array":
                self._cell["fills"] = attributes.get("ref", "")
        elif tag == "row":
            self._row, self._column = int(float(attributes.get("r", self._row + 1))), -1
            if attributes.get("hidden") in ("1", "true"):
                self.hidden.add(self._row)
        elif tag == "mergeCell":
            self.merged.append(_area(attributes["ref"]))

    def _text(self, text: str) -> None:
        if self._tag in ("f", "v"):
            self._cell[self._tag] += text

    def _end(self, name: str) -> None:
        self._tag, cell = "", self._cell
        if "f" not in cell or name.rpartition(" ")[2] != "c":
            return
        value, columns = cell.get("v"), range(self._column, self._column + 1)
        if cell.get("fills"):
            columns = range(self._column, _area(cell["fills"]).right + 1)
        for column in columns:
            if value == "0":
                self._zero[column].append(self._row)
            elif value or cell["type"] == "inlineStr" or (value == "" and cell["type"] == "str"):
                self._calculated.add(column)
            else:
                self._empty[column].append(self._row)
        match = _AGGREGATE.fullmatch(cell["f"])
        if match and match["column"]:
            if int(match["last"]) < self._row and _column(match["column"]) == self._column:
                self.summing.add(self._row)
                self.subtotals.update([self._row] if match["function"] == "SUBTOTAL" else ())
        elif match and match["function"] == "SUBTOTAL":
            self.summing.add(self._row)


@functools.cache
def _column(letters: str) -> int:
    from openpyxl.utils import column_index_from_string

    return int(column_index_from_string(letters)) - 1


def _area(reference: str) -> Area:
    corners = re.findall(r"([A-Z]+)\$?([0-9]+)", reference.upper())
    (left, top), (right, bottom) = corners[0], corners[-1]
    return Area(int(top), int(bottom), _column(left), _column(right))
