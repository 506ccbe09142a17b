"""A table's rows with all their cells, as they were written."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from rocsolid.results.types import Array
from rocsolid.tables.cells.arrow import arrow_integers, binary_array, cell_texts, decoded, is_text
from rocsolid.tables.formats.opening import Part, Parts
from rocsolid.tables.formats.reader import TableReader


class Heading(NamedTuple):
    """A column's name, and how many columns before it have that name too."""

    name: str
    repeat: int = 0


def headings(names: Iterable[str]) -> list[Heading]:
    """The headings of some columns."""
    seen, found = Counter[str](), []
    for name in names:
        found.append(Heading(name, seen[name]))
        seen[name] += 1
    return found


def headings_of(table: Parts) -> list[Heading]:
    """The columns of a table, and after them any that only its later parts have."""
    return [*dict.fromkeys(itertools.chain(*(headings(part.names) for part in table.parts)))]


class WholeBatch(NamedTuple):
    """Some consecutive rows, as Arrow's columns, and the reader that knows their encoding."""

    columns: Mapping[Heading, Any]
    size: int
    reader: TableReader | None = None

    def texts(self, heading: Heading, rows: Array) -> list[str]:
        """A column's cells in some of the rows. They are empty if this part lacks the column."""
        if heading not in self.columns:
            return [""] * len(rows)
        column = decoded(self.columns[heading]).take(arrow_integers(rows))
        if self.reader is None or not is_text(column.type):
            return cell_texts(column)
        cells = [cell or b"" for cell in column.cast(pa.large_binary()).to_pylist()]
        if b"".join(cells).isascii():
            return [*map(bytes.decode, cells)]
        return self.reader.decode(cells, heading.name)


def whole_batches(parts: Sequence[Part], only: str | None = None) -> Iterator[WholeBatch]:
    """The rows in the order that they are numbered in, with every column or with `only` one."""
    for reader, constants in parts:
        own = headings([*reader.names, *constants])
        places = [at for at, name in enumerate(reader.names) if only in (None, name)] or [0]
        for piece in reader.pieces(places):
            found = piece().columns
            size, columns = len(found[0]), {own[at]: found[n] for n, at in enumerate(places)}
            for heading, value in zip(own[len(reader.names) :], constants.values(), strict=True):
                columns[heading] = binary_array([value.encode()] * size)
            if size:
                yield WholeBatch(columns, size, reader)
