"""Find the header in a sheet of cells, below any title rows."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from rocsolid.results.errors import InputError, listed
from rocsolid.tables.cells.numbers import is_number
from rocsolid.tables.vocabulary import MISSING, parse_name

_MOST_TITLE_ROWS = 60

Row = Sequence[str]


class Body:
    """What the rows of a table look like, learnt from a sample of them."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
        columns = list(zip(*(row for row in rows if len(row) == self.width), strict=True))
        self.counts = [Counter(cell.strip() for cell in column) for column in columns]
        self.numeric, self.few = [], []
        for place, counts in enumerate(self.counts):
            filled = [cell for cell in counts.elements() if cell.casefold() not in MISSING][-40:]
            if filled and sum(map(is_number, filled)) > 0.7 * len(filled):
                self.numeric.append(place)
            elif filled and len(counts) <= counts.total() / 3:
                self.few.append(place)

    def fits(self, row: Row, ignoring: int = -1) -> bool:
        """Whether a row looks like data: numbers where they belong, and values seen elsewhere."""
        if len(row) != self.width:
            return False
        checks = [is_number(row[place]) for place in self.numeric[:50] if place != ignoring]
        checks += [
            self.counts[place][row[place].strip()] > 1 for place in self.few if place != ignoring
        ]
        return bool(checks) and all(checks)


def header_rank(row: Row, requested: Collection[str]) -> tuple[int, int]:
    """How like a header a row is: its names that are asked for or known, then its filled cells."""
    cells = [cell.strip() for cell in row]
    known = (
        3 * (cell in requested) + (len(cell) < 40 and parse_name(cell).is_role)
        for cell in cells[:200]
    )
    return sum(known), sum(map(bool, cells))


def find_header(rows: Sequence[Row], requested: Collection[str]) -> tuple[int, Body]:
    """The place of the header among some rows, none blank, and the look of the rows below it.

    The header is the most header-like row before the first that looks like data.
    """
    body = Body(rows[min(len(rows) // 3 + 1, _MOST_TITLE_ROWS, len(rows) - 1) :])
    best, best_rank = 0, (False, 0, 0)
    for place, row in enumerate(rows[: min(_MOST_TITLE_ROWS, len(rows) - 1)]):
        known, filled = header_rank(row, requested)
        if body.fits(row) and best_rank[0]:
            break
        # R leaves the column of row names out of the header, and some tools end rows with a
        # separator. pandas leaves its index's heading empty.
        unnamed_index = len(row) == 2 and not row[0].strip()
        rank = (
            filled + unnamed_index >= min(2, body.width) and len(row) >= body.width - 1,
            known,
            filled,
        )
        if rank > best_rank:
            best, best_rank = place, rank
    return best, Body(rows[best + 1 :] or rows)


def check_header(name: str, names: Row, body: Body) -> None:
    """Refuse a table whose first row is data."""
    fractions = [cell for cell in names if is_number(cell) and re.search(r"\d[.,]\d*[1-9]", cell)]
    if fractions and body.fits(names):
        raise InputError(
            f"{name} has no header: its first row is {listed(list(names), 4)}. "
            "Add a first row that names the columns, such as label,score."
        )
