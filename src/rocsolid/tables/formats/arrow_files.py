"""Arrow files and streams, and pyarrow's datasets."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from rocsolid.tables.formats.reader import UNNAMED, reading
from rocsolid.tables.formats.typed import Arrays, Typed, sliced


class ArrowFile(Typed):
    """An Arrow file or stream. Feather is the same."""

    _kind = "Arrow"

    def __init__(self, path: str, name: str) -> None:
        self._path = path
        with reading(name, self._kind), pa.OSFile(path) as file:
            self._stream = file.read(6) != b"ARROW1"
            file.seek(0)
            self._schema = (pa.ipc.open_stream if self._stream else pa.ipc.open_file)(file).schema
            rows = sum(map(len, self._batches([0]))) if len(self._schema) else 0
            self._begin(name, self._schema.names, rows)
        self.unnested()

    def _batches(self, included: list[int]) -> Iterator[Any]:
        with pa.OSFile(self._path) as file:
            options = pa.ipc.IpcReadOptions(included_fields=included)
            if self._stream:
                yield from pa.ipc.open_stream(file, options=options)
            else:
                reader = pa.ipc.open_file(file, options=options)
                yield from map(reader.get_batch, range(reader.num_record_batches))

    def _tables(self, fields: Sequence[int], size: int) -> Iterator[Arrays]:
        places = {field: place for place, field in enumerate(sorted(fields))}
        for batch in self._batches(list(places)):
            batch.validate(full=True)  # A damaged offset would otherwise be followed.
            yield from sliced([batch.column(places[field]) for field in fields], size)

    def _sampled_together(self) -> int:
        # A stream is read whole for any one column.
        return self._field_count if self._stream else super()._sampled_together()


class ArrowDataset(Typed):
    """A `pyarrow.dataset.Dataset`, which is read a batch at a time."""

    _kind = "a dataset"
    _by_position = True

    def __init__(self, dataset: Any) -> None:
        self._dataset, self._schema = dataset, dataset.schema
        with reading(UNNAMED, self._kind):
            self._begin(UNNAMED, self._schema.names, dataset.count_rows())
        self.unnested()

    def _tables(self, fields: Sequence[int], size: int) -> Iterator[Arrays]:
        from pyarrow import dataset

        options = None
        if isinstance(getattr(self._dataset, "format", None), dataset.ParquetFileFormat):
            options = dataset.ParquetFragmentScanOptions(use_buffered_stream=True, pre_buffer=False)
        for batch in self._dataset.to_batches(
            columns={str(at): dataset.field(self._schema.field(at).name) for at in fields},
            batch_size=size,
            batch_readahead=0,
            fragment_readahead=0,
            fragment_scan_options=options,
            use_threads=False,  # Threads would read ahead without bound.
        ):
            yield batch.columns
