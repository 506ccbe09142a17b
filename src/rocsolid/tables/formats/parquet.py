"""Parquet files."""

import copy
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from rocsolid._core.threads import thread_count
from rocsolid.results.types import Array
from rocsolid.tables.formats.reader import TableReader, reading
from rocsolid.tables.formats.typed import Arrays, Typed

# A row is reached only by decoding its row group up to it. So a large file's sample comes from a
# few row groups, and from as far into each as these bytes go. The last gets more, to reach its end.
_SAMPLED_GROUPS = 16
_SAMPLED_BYTES = 64 << 20
_LAST_BYTES = 256 << 20


class Parquet(Typed):
    """A Parquet file. It is open only while it is read, so a folder can hold any number."""

    _kind = "Parquet"
    row_groups: list[int] | None = None
    metadata: Any = None

    def __init__(self, path: str, name: str) -> None:
        self._path = path
        with reading(name, self._kind), self._open() as file:
            self._schema, self.metadata = file.schema_arrow, file.metadata
            self._begin(name, self._schema.names, file.metadata.num_rows)
        self.unnested()

    def _open(self) -> Any:
        from pyarrow.parquet import ParquetFile

        return ParquetFile(
            pa.OSFile(self._path), metadata=self.metadata, buffer_size=1 << 20, pre_buffer=False
        )

    def _tables(self, fields: Sequence[int], size: int) -> Iterator[Arrays]:
        with self._open() as file:
            yield from self._batches(file, fields, size, self.row_groups)

    def _batches(
        self, file: Any, fields: Sequence[int], size: int, groups: list[int] | None
    ) -> Iterator[Arrays]:
        names = [self._schema.field(field).name for field in fields]
        for batch in file.iter_batches(size, groups, names, use_threads=thread_count() > 1):
            columns = dict(zip(batch.schema.names, batch.columns, strict=True))
            yield [columns[name] for name in names]

    def _taken(self, fields: Sequence[int], rows: Array) -> Iterator[Arrays]:
        size = self._batch_rows(fields)
        with self._open() as file:
            for groups, own in _within_reach(file.metadata, rows):
                batches = self._batches(file, fields, min(size, int(own[-1]) + 1), groups)
                yield from self._picked(fields, batches, own)

    def split(self, rows: int) -> Sequence[TableReader]:
        parts: dict[int, Parquet] = {}
        first = 0
        for group in range(self.metadata.num_row_groups):
            if first // rows not in parts:
                part = parts[first // rows] = copy.copy(self)
                part.first_row, part.row_groups, part.metadata = first, [], None
            part.row_groups = [*(part.row_groups or ()), group]
            first += self.metadata.row_group(group).num_rows
        return list(parts.values()) or [self]


def _within_reach(metadata: Any, rows: Array) -> Iterator[tuple[list[int] | None, Array]]:
    """Row groups, and rows within them, that stand for a sample's `rows` and are cheap to read."""
    groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
    counts = np.array([group.num_rows for group in groups])
    sizes = np.maximum([group.total_byte_size for group in groups], counts * metadata.num_columns)
    head = int(np.count_nonzero(rows == np.arange(len(rows))))
    if sizes.sum() <= _SAMPLED_BYTES or head == len(rows):
        yield None, rows
        return
    yield None, rows[:head]
    ends = counts.cumsum()
    owners = ends.searchsorted(rows[head:], "right")
    # Each run of the rows goes to the row group of its last.
    runs = np.array_split(owners, min(_SAMPLED_GROUPS, len(owners)))
    for at, same in itertools.groupby(runs, lambda run: int(run[-1])):
        share = _LAST_BYTES if at == owners[-1] else _SAMPLED_BYTES // _SAMPLED_GROUPS
        first, wanted = max(head - ends[at] + counts[at], 0), sum(map(len, same))
        reach = min(max(counts[at] * share // sizes[at], first + wanted), counts[at])
        steps = -(-np.arange(1, wanted + 1) * (reach - first) // wanted)
        yield [at], np.unique(first - 1 + steps)
