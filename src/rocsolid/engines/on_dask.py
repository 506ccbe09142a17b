"""A Cluster on Dask: the current client, one that is named, or else Dask's own threads."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import dask
import numpy as np
from dask.delayed import delayed

from rocsolid.engines.cluster import Cluster, Reader, check_versions, version_probe
from rocsolid.evaluation.executor import Task
from rocsolid.results.errors import InputError, option
from rocsolid.tables.formats.reader import SAMPLE_ROWS
from rocsolid.tables.formats.typed import spread

_FAN = 32  # The most tasks that one sends to, in a stage of a shuffle.
_CONNECT_SECONDS = 10


class _Opaque:
    """Keeps Dask from looking for tasks in a value, and tells it the value's size."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __sizeof__(self) -> int:
        size, seen, waiting = 0, set(), [self.value]
        while waiting:
            if id(item := waiting.pop()) not in seen:
                seen.add(id(item))
                if isinstance(item, np.ndarray) or hasattr(item, "get_total_buffer_size"):
                    size += item.nbytes
                elif isinstance(item, list | tuple | dict):
                    waiting += item.values() if isinstance(item, dict) else item
                elif type(item).__module__.startswith("rocsolid"):
                    waiting += getattr(item, "__dict__", {}).values()
        return size


def _literal(value: Any) -> Any:
    return delayed(_Opaque(value), traverse=False)


def _work(task: _Opaque, number: int, *inputs: _Opaque) -> _Opaque:
    return _Opaque(task.value(number, [box.value for box in inputs]))


def _read(read: _Opaque, number: int, partition: Any) -> _Opaque:
    return _Opaque([read.value(partition, number, 0)])


def _addressed(pieces: _Opaque, source: int) -> _Opaque:
    return _Opaque([(target, source, piece) for target, piece in pieces.value.items()])


def _picked(box: _Opaque, unit: int, base: int, digit: int) -> _Opaque:
    return _Opaque([sent for sent in box.value if sent[0] // unit % base == digit])


def _gathered(*boxes: _Opaque) -> _Opaque:
    return _Opaque([sent for box in boxes for sent in box.value])


def _delivered(box: _Opaque) -> _Opaque:
    return _Opaque([(source, piece) for _, source, piece in box.value])


def _sampled(partition: Any) -> Any:
    return partition.take(spread(len(partition), SAMPLE_ROWS))


class OnDask(Cluster):
    """A collection is a list of persisted Delayed values. Dask works out any that it loses."""

    def __init__(self, scheduler: Any) -> None:
        super().__init__()
        self._own = isinstance(scheduler, str)
        self._client = _connected(scheduler) if self._own else scheduler or _current_client()

    def check(self) -> None:
        if self._client is None:
            return
        if not hasattr(self._client, "run_on_scheduler"):
            raise InputError(f"{option('scheduler')} takes an address, or a Dask Client.")
        found = {"the scheduler": self._client.run_on_scheduler(version_probe())}
        workers = self._client.run(version_probe())
        found |= {f"the worker at {address}": version for address, version in workers.items()}
        check_versions(found, "Install it there, and restart the workers.")
        if self._own and not workers:
            raise InputError(
                f"The scheduler at {self._client.scheduler.address} has no workers. Start some."
            )

    def _compute(self, values: Iterable[Any]) -> tuple[Any, ...]:
        return tuple(dask.compute(*values, scheduler=self._client, optimize_graph=False))

    def _persist(self, values: Iterable[Any]) -> list[Any]:
        if self._client is None:
            return list(dask.persist(*values, optimize_graph=False))
        # Dask 2025.1's own `persist` brings the values here, unless the client is the default one.
        return list(self._client.persist(list(values), optimize_graph=False))

    def _tasks(self, task: Task, inputs: Sequence[Any], numbers: Iterable[int]) -> list[Any]:
        shared = _literal(task)
        return [delayed(_work)(shared, n, *(own[n] for own in inputs)) for n in numbers]

    def store(self, values: Iterable[Any]) -> tuple[Any, int]:
        literals = list(map(_literal, values))
        return literals, len(literals)

    def collect(self, task: Task, inputs: Sequence[Any], numbers: Sequence[int]) -> list[Any]:
        return [box.value for box in self._compute(self._tasks(task, inputs, numbers))]

    def persist(self, task: Task, inputs: Sequence[Any], count: int) -> Any:
        return self._persist(self._tasks(task, inputs, range(count)))

    def shuffle(self, task: Task, inputs: Sequence[Any], count: int, targets: int) -> Any:
        # A piece moves by one digit of its target at a time, so tasks are not count × targets.
        stages = max(math.ceil(math.log(max(count, targets), _FAN)), 1)
        base = next(n for n in itertools.count(1) if n**stages >= max(count, targets))
        sent = self._tasks(task, inputs, range(count))
        boxes = {at: delayed(_addressed)(pieces, at) for at, pieces in enumerate(sent)}
        for unit in (base**stage for stage in range(stages)):
            arriving = defaultdict(list)
            for (at, box), digit in itertools.product(boxes.items(), range(base)):
                if (to := at + (digit - at // unit % base) * unit) % (unit * base) < targets:
                    arriving[to].append(delayed(_picked)(box, unit, base, digit))
            boxes = {at: delayed(_gathered)(*parts) for at, parts in arriving.items()}
        return self._persist(delayed(_delivered)(boxes[target]) for target in range(targets))

    def sample(self, frame: Any) -> Any:
        import pandas as pd

        partitions, found = frame.to_delayed(), list[Any]()
        while len(found) < len(partitions) and sum(map(len, found)) < SAMPLE_ROWS:
            more = partitions[len(found) : 4 * len(found) + 1]
            found += self._compute(map(delayed(_sampled), more))
        later = partitions[len(found) :][::-1]
        found += self._compute(map(delayed(_sampled), later[:: len(later) // 4 + 1][::-1]))
        return pd.concat([rows for rows in found if len(rows)] or found)

    def scan(self, frame: Any, columns: Sequence[int], rows: int, read: Reader) -> tuple[Any, int]:
        partitions = frame[[frame.columns[at] for at in columns]].to_delayed()
        shared = _literal(read)
        tasks = [delayed(_read)(shared, *numbered) for numbered in enumerate(partitions)]
        return self._persist(tasks), len(tasks)

    def close(self) -> None:
        super().close()
        if self._own:
            self._client.close()


def _current_client() -> Any:
    from dask.base import get_scheduler

    client = getattr(get_scheduler(), "__self__", None)
    return client if hasattr(client, "run_on_scheduler") else None


def _connected(address: str) -> Any:
    from distributed import Client

    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler with {option('scheduler', address)}: {error}. Check "
            "the address, which is like tcp://host:8786, and that the scheduler is running."
        ) from None
