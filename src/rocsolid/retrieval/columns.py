"""Columns that grow a batch at a time. They grow in place, so no row is held twice."""

from typing import Any

import numpy as np
import pyarrow as pa

from rocsolid.inputs.arrays import from_arrow
from rocsolid.results.types import Array


class NumberColumn:
    """Scores or grades."""

    def __init__(self) -> None:
        self._values = bytearray()

    def add(self, values: Array) -> None:
        """Append a batch."""
        self._values += np.ascontiguousarray(values, np.float64).data

    def whole(self) -> Array:
        """All of them as floats."""
        return np.frombuffer(self._values)


class Items:
    """Ids, which come and go as Arrow arrays of large binary."""

    def __init__(self) -> None:
        self._data, self._offsets = bytearray(), bytearray(8)

    def add(self, ids: Any) -> None:
        """Append a batch."""
        data, offsets = id_buffers(ids)
        self._offsets += (offsets[1:] + (len(self._data) - offsets[0])).data
        self._data += data[offsets[0] : offsets[-1]].data

    def whole(self) -> Any:
        """All of them."""
        buffers = [None, pa.py_buffer(self._offsets), pa.py_buffer(self._data)]
        return pa.Array.from_buffers(pa.large_binary(), len(self._offsets) // 8 - 1, buffers)


class Queries:
    """Ids that each batch has encoded by itself. `known` gains a code for each new one."""

    def __init__(self, known: dict[bytes, int]) -> None:
        self._known, self._batches = known, list[Any]()

    def add(self, encoded: Any) -> None:
        """Append a batch."""
        self._batches.append(encoded)

    def whole(self) -> Array:
        """Each row's code."""
        known, chunks = self._known, pa.chunked_array(self._batches).unify_dictionaries().chunks
        self._batches.clear()
        ids = chunks[0].dictionary.to_pylist()
        codes = np.array([known.setdefault(one, len(known)) for one in ids], np.uint32)
        return np.concatenate([codes.take(from_arrow(own.indices, "")) for own in chunks])


def id_buffers(ids: Any) -> tuple[Array, Array]:
    """The bytes of some ids, and where each starts and the last stops."""
    _, offsets, data = ids.buffers()
    return (
        np.frombuffer(data, np.uint8),
        np.frombuffer(offsets, np.int64, len(ids) + 1, 8 * ids.offset),
    )
