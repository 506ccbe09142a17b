"""An Executor in temporary files.

The files have no names, so the system takes them back however this process ends. Nothing else can
open them, which is why they may hold pickles.
"""

import contextlib
import itertools
import pickle
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from rocsolid._core import threads
from rocsolid.engines.budget import share_out
from rocsolid.evaluation.executor import Executor, Merge, Task
from rocsolid.results.errors import InputError, option
from rocsolid.tables.scan import Progress

_ALIGN = 16
_PER_RESULT = 32 << 20  # With thousands of slices, a block's sums outweigh its rows.


@contextlib.contextmanager
def _on_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"The rows exceed memory, and cannot be spilled to {tempfile.tempdir or 'disk'}: "
            f"{error.strerror or error}. Nothing is left there. Set TMPDIR to a folder with more "
            f"room, or allow more with {option('memory')}."
        ) from None


class _File:
    """Pickles, one after another."""

    def __init__(self) -> None:
        with _on_disk():
            self._file = tempfile.TemporaryFile(prefix="rocsolid-", buffering=0)  # noqa: SIM115
        self.close = weakref.finalize(self, self._file.close)
        self._lock, self._end = threading.Lock(), 0

    def write(self, *parts: bytes | memoryview) -> tuple[int, int]:
        """Add some runs of bytes, each at a multiple of _ALIGN. Gives their start and size."""
        with self._lock, _on_disk():
            start = self._end
            for part in parts:
                left = memoryview(part)
                last = self._file.seek(self._end) + len(left)
                self._end += _padded(len(left))
                while left:
                    left = left[self._file.write(left) :]
        return start, last - start

    def read(self, start: int, size: int) -> memoryview:
        """The bytes that were written here."""
        left = data = memoryview(np.empty(size, np.uint8).data)
        with self._lock, _on_disk():
            self._file.seek(start)
            while left:
                left = left[self._file.readinto(left) or size :]
        return data

    def put(self, value: Any) -> tuple[int, int]:
        """Add a value, and give its start and size. Its arrays are written without a copy."""
        arrays: list[pickle.PickleBuffer] = []
        pickled = pickle.dumps(value, 5, buffer_callback=arrays.append)
        parts = [memoryview(pickled), *(array.raw() for array in arrays)]
        sizes = np.array([len(parts), *map(len, parts)], np.int64)
        return self.write(sizes.tobytes(), *parts)

    def get(self, start: int, size: int) -> Any:
        """The value that was put here."""
        data = self.read(start, size)
        count = data[:8].cast("q")[0]
        sizes = data[8 : 8 * (count + 1)].cast("q").tolist()
        starts = itertools.accumulate(map(_padded, [8 * (count + 1), *sizes]))
        pickled, *arrays = (data[at : at + own] for own, at in zip(sizes, starts, strict=False))
        return pickle.loads(pickled, buffers=arrays)


def _padded(size: int) -> int:
    return size + -size % _ALIGN


class Spill(Executor):
    """Works on a few blocks at a time, within about `size` bytes of memory.

    A collection is a function from a number to its value.
    """

    fan_in = 16

    def __init__(self, size: int, progress: Progress | None) -> None:
        super().__init__()
        self._workers, self.block = share_out(size)
        self.fan_in = min(max(size // _PER_RESULT, 2), self.fan_in)
        self._files: weakref.WeakSet[_File] = weakref.WeakSet()
        self._progress, self._passes = progress, 0

    def _file(self) -> _File:
        self._files.add(file := _File())
        return file

    def _run(
        self, task: Task, inputs: Sequence[Any], numbers: Sequence[int], then: Callable[[Any], Any]
    ) -> Iterator[list[Any]]:
        """One pass. Its results come a few at a time."""
        self._passes += 1
        lock, done = threading.Lock(), iter(range(1, len(numbers) + 1))

        def work(number: int) -> Any:
            result = then(task(number, [read(number) for read in inputs]))
            with lock:
                if self._progress and len(numbers) > Spill.fan_in:
                    self._progress(f"Pass {self._passes} on disk", next(done) / len(numbers))
            return result

        for start in range(0, len(numbers), self.fan_in):
            some = numbers[start : start + self.fan_in]
            yield threads.run(work, some, threads.PARALLEL_ROWS, self._workers)

    def store(self, values: Iterable[Any]) -> tuple[Any, int]:
        file = self._file()
        places = [file.put(value) for value in values]
        return lambda number: file.get(*places[number]), len(places)

    def collect(self, task: Task, inputs: Sequence[Any], numbers: Sequence[int]) -> list[Any]:
        return list(itertools.chain(*self._run(task, inputs, numbers, lambda result: result)))

    def reduce(self, task: Task, inputs: Sequence[Any], count: int, merge: Merge) -> Any:
        total: list[Any] = []
        for results in self._run(task, inputs, range(count), lambda result: result):
            total = [merge(total + results)]
            results.clear()
        return total[0]

    def persist(self, task: Task, inputs: Sequence[Any], count: int) -> Any:
        file, places, recipe = self._file(), dict[int, tuple[int, int]](), [(task, inputs)]

        def read(number: int) -> Any:
            if number in places:
                return file.get(*places[number])
            work, sources = recipe[0]
            value = work(number, [earlier(number) for earlier in sources])
            places[number] = file.put(value)
            if len(places) == count:
                recipe.clear()  # The files that it refers to can go.
            return value

        return read

    def shuffle(self, task: Task, inputs: Sequence[Any], count: int, targets: int) -> Any:
        file = self._file()

        # Each block's pieces have an index on the disk, so memory is not blocks × targets.
        def write(pieces: dict[int, Any]) -> int:
            index = np.zeros((targets, 2), np.int64)
            for target, piece in pieces.items():
                index[target] = file.put(piece)
            return file.write(index.tobytes())[0]

        def read(target: int) -> list[tuple[int, Any]]:
            places = (file.read(index + 16 * target, 16).cast("q") for index in indexes)
            return [(source, file.get(*place)) for source, place in enumerate(places) if place[1]]

        indexes = list(itertools.chain(*self._run(task, inputs, range(count), write)))
        return read

    def close(self) -> None:
        for file in list(self._files):
            file.close()
        super().close()
