"""What the formats that store types share: a sample, and batches of a bounded number of cells."""

import functools
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np
import pyarrow as pa

from rocsolid.results.language import tr
from rocsolid.results.types import Array
from rocsolid.tables.cells.arrow import arrow_integers, cell_texts, decoded, one_array
from rocsolid.tables.formats import nested
from rocsolid.tables.formats.pandas_types import readable
from rocsolid.tables.formats.reader import Batch, TableReader, reading, sample_rows

BATCH_CELLS = 1 << 19
_LEAST_ROWS = 1000  # Of single values. Fewer would cost more in calls than they save in memory.
_SAMPLED_GROUPS = 16

Arrays = Sequence[Any]


class Typed(TableReader):
    """A table of Arrow columns. A *field* is a stored column, which may hold several columns."""

    _rows: int
    _kind: str
    _schema: Any = None
    _by_position = False  # Whether its rows count from 0, as those of an object in Python do.
    first_row = 0  # The number of rows before these, where they are part of a table.

    @abstractmethod
    def _tables(self, fields: Sequence[int], size: int) -> Iterator[Arrays]:
        """The fields, about `size` rows at a time."""

    def _begin(self, name: str, names: Sequence[Any], rows: int) -> None:
        self.name = name
        self.names = [str(n).strip() for n in names]
        self.notes = []
        self.check_width(len(names))
        self._rows, self._field_count = rows, len(names)
        self._paths: list[tuple[int, nested.Path]] = [(field, ()) for field in range(len(names))]
        self._samples: dict[int, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_samples": {}}

    def unnested(self) -> Self:
        """The table with a column for each member of a struct, named as in JSON: `scores.cat`."""
        with reading(self.name, self._kind):
            found = [
                (".".join((name, *path)), (at, path))
                for at, name in enumerate(self.names)
                for path in (nested.paths(self._sampled(at)) if self._has_records(at) else [()])
            ]
        self.check_width(len(found))
        self.names, self._paths = [name for name, _ in found], [path for _, path in found]
        return self

    def _has_records(self, field: int) -> bool:
        return self._rows > 0 and nested.has_records(self._schema.field(field))

    def _readable(self, field: int, array: Any) -> Any:
        return readable(one_array(array), self._schema and self._schema.field(field).metadata)

    def sample(self, column: int) -> Sequence[str]:
        field, path = self._paths[column]
        if not self._rows:
            return []
        with reading(self.name, self._kind):
            return [text.strip() for text in cell_texts(nested.member(self._sampled(field), path))]

    def _sampled(self, field: int) -> Any:
        """A field's sampled rows. Its neighbours are read too, so a wide table takes few reads."""
        if field not in self._samples:
            step = self._sampled_together()
            fields = range(max(self._field_count, field + 1))[field - field % step :][:step]
            rows = spread(self._rows, sample_rows(self._field_count))
            pieces = zip(*self._taken(fields, rows), strict=True)
            for own, arrays in zip(fields, pieces, strict=True):
                self._samples[own] = pa.concat_arrays([decoded(array) for array in arrays])
        return self._samples[field]

    def _sampled_together(self) -> int:
        return -(-self._field_count // _SAMPLED_GROUPS)

    def _taken(self, fields: Sequence[int], rows: Array) -> Iterator[Arrays]:
        """These rows of the fields, in pieces."""
        return self._picked(fields, self._tables(fields, self._batch_rows(fields)), rows)

    def _picked(
        self, fields: Sequence[int], tables: Iterable[Arrays], rows: Array
    ) -> Iterator[Arrays]:
        """Some rows, in rising order, of consecutive tables. No table is read beyond the last."""
        start = 0
        for arrays in tables:
            stop = start + len(arrays[0])
            if len(own := rows[rows.searchsorted(start) : rows.searchsorted(stop)]):
                places = arrow_integers(own - start)
                yield [
                    nested.taken(self._readable(field, array), places)
                    for field, array in zip(fields, arrays, strict=True)
                ]
            if (start := stop) > rows[-1]:
                return
            pa.default_memory_pool().release_unused()  # The rows that are kept would pin it.

    def order(self, column: int) -> Sequence[str] | None:
        field, path = self._paths[column]
        if path or not self._rows:
            return None
        with reading(self.name, self._kind):
            array = self._readable(field, next(t[0] for t in self._tables([field], 1) if len(t[0])))
            if pa.types.is_dictionary(array.type) and array.type.ordered:
                return [text.strip() for text in cell_texts(array.dictionary)]
        return None

    def _batch_rows(self, fields: Sequence[int]) -> int:
        """How many rows make a batch, where each item of a list counts as a cell."""
        cells = max(min(BATCH_CELLS, self.most_cells or BATCH_CELLS), _LEAST_ROWS * len(fields))
        return max(cells // max(self._cells_in_row(fields), 1), 1)

    def _cells_in_row(self, fields: Sequence[int]) -> int:
        if self._schema and all(
            pa.types.is_primitive(self._schema.field(at).type) for at in fields
        ):
            return len(fields)
        return sum(nested.width(one_array(array)) for array in next(self._tables(fields, 64), ()))

    def pieces(self, columns: Sequence[int]) -> Iterator[Callable[[], Batch]]:
        paths = [self._paths[column] for column in columns]
        fields = list(dict.fromkeys(field for field, _ in paths))

        def batch(arrays: Arrays, start: int) -> Batch:
            with reading(self.name, self._kind):
                read = {f: self._readable(f, own) for f, own in zip(fields, arrays, strict=True)}
                found = [nested.member(read[field], path) for field, path in paths]
            return Batch(found, functools.partial(self._place, self.first_row + start))

        start = 0
        with reading(self.name, self._kind):
            for arrays in self._tables(fields, self._batch_rows(fields)):
                yield functools.partial(batch, arrays, start)
                start += len(arrays[0])
                self.progress = start / max(self._rows, 1)

    def _place(self, start: int, row: int) -> str:
        at = start + row
        return tr("position {n}", n=at) if self._by_position else tr("row {n:,}", n=at + 1)


def spread(rows: int, size: int) -> Array:
    """The rows of a sample: all, or else the first for one half, and for the other the rest evenly.

    >>> spread(100, 8).tolist()
    [0, 1, 2, 3, 27, 51, 75, 99]
    """
    if rows <= size:
        return np.arange(rows)
    head = size // 2
    steps = np.arange(1, size - head + 1) * (rows - head) // (size - head)
    return np.append(np.arange(head), head - 1 + steps)


def sliced(arrays: Arrays, size: int) -> Iterator[Arrays]:
    """Arrays of one length, `size` rows at a time."""
    for start in range(0, len(arrays[0]), size):
        yield [array[start : start + size] for array in arrays]
