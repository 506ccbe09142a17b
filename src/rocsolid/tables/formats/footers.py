"""Find the last rows of a table that sum up the others."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rocsolid.results.errors import option, quoted
from rocsolid.results.language import tr
from rocsolid.results.report import warning
from rocsolid.tables.cells.numbers import is_number
from rocsolid.tables.formats.headers import Row
from rocsolid.tables.formats.reader import TableReader
from rocsolid.tables.vocabulary import MEAN, MISSING, TOTAL

MOST_TOTAL_ROWS = 4
_ROW_COUNT = re.compile(r"\(\d+ rows?( affected)?\)")
_ASIDE = re.compile(r"[(（].*[)）]|\bn ?= ?\d+")
_WORDS = TOTAL | MEAN


class Footer(NamedTuple):
    """The end of a table.

    Attributes:
        rows: How many of the last rows plainly sum up the others.
        doubts: For each row before those that may do so too, the column and word that say so.
    """

    rows: int
    doubts: Sequence[tuple[str, str]] = ()

    def tell(self, reader: TableReader, unit: str, numbers: Sequence[int]) -> None:
        """Note what is left out, and warn of what is not. `numbers` are those of the last rows."""
        for number in numbers[::-1][: self.rows]:
            reader.note(
                tr("Line {n:,} sums up the rows, and is left out.", n=number)
                if unit == "line"
                else tr("Row {n:,} sums up the rows, and is left out.", n=number)
            )
        if self.doubts:
            column, word = self.doubts[0]
            tests = [f"{name}!={cell}" for name, cell in self.doubts]
            at = numbers[-1 - self.rows]
            message = tr(
                "{table}, {place} has {word} in column {column}, so it may sum up the rows above "
                "it. It counts as a row; leave it out with {option}.",
                table=reader.name,
                place=tr("line {n:,}", n=at) if unit == "line" else tr("row {n:,}", n=at),
                word=quoted(word),
                column=quoted(column),
                option=" ".join(option("where", test) for test in tests),
            )
            reader.warn(warning("possible-total-row", message, where=tests))


def find_footer(last: Sequence[Row], names: Row, sample: Callable[[], Sequence[Row]]) -> Footer:
    """Judge a table's last rows by a sample that ends with them. A class may be named "total"."""
    rows, doubts = 0, list[tuple[str, str]]()
    for count, row in enumerate(last[::-1][:MOST_TOTAL_ROWS], 1):
        if [bool(_ROW_COUNT.fullmatch(cell)) for cell in row if cell] == [True] and not doubts:
            rows += 1
            continue
        texts = (at for at, cell in enumerate(row) if not (is_number(cell) or _is_missing(cell)))
        place = next(texts, None)
        words = [] if place is None else _words(row[place])
        if place is None or not words or not {words[0], " ".join(words)} & _WORDS:
            break
        others = [other for other in sample()[:-count] if len(other) >= len(names)]
        verdict = place >= len(names) or _is_total(row, place, others)
        if verdict and not doubts:
            rows += 1
        elif verdict is False or place >= len(names):
            break
        else:
            doubts.append((names[place], row[place]))
    return Footer(rows, doubts)


def _is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING


def _words(cell: str) -> list[str]:
    return re.findall(r"[^\W_]+", _ASIDE.sub(" ", cell[:100].casefold()))


def _is_total(row: Row, place: int, others: Sequence[Row]) -> bool | None:
    """Whether a row whose first text starts like a total is one. None if it could be either."""
    column = Counter(other[place] for other in others if not _is_missing(other[place]))
    words = _words(row[place])
    repeats = column.pop(row[place], 0)
    numeric = sum(count for cell, count in column.items() if is_number(cell)) > 0.7 * column.total()
    unique = max(column.values(), default=0) <= 1
    numbered = unique and sum(bool(re.search(r"\d", cell)) for cell in column) > len(column) / 2
    surely = " ".join(words) in TOTAL or words[0] in TOTAL
    if repeats and not (numbered or (numeric and surely)):
        return False
    if repeats and (repeats >= MOST_TOTAL_ROWS or others[-1][place] != row[place]):
        return None  # Such rows stand among the others too, where only a test can leave them out.
    if numeric:
        return True
    if not (" ".join(words) in _WORDS or {*words} <= _WORDS):
        return False  # As "Total knee replacement" is.
    usual = any(
        cell and cell == other[at] for other in others for at, cell in enumerate(row[: len(other)])
    )
    if not unique:  # The column holds classes or groups, and the word could be one.
        return (surely and not usual) or None
    return (surely and not any(row[:place])) or numbered or not usual or None
