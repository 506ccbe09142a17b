"""A Cluster on Spark."""

import bisect
import contextlib
import itertools
import pickle
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark import StorageLevel, TaskContext
from pyspark.sql.functions import monotonically_increasing_id

from rocsolid.engines.cluster import Cluster, Reader, check_versions, version_probe
from rocsolid.evaluation.executor import Task
from rocsolid.results.errors import InputError
from rocsolid.tables.cells.arrow import text_array
from rocsolid.tables.formats.reader import SAMPLE_ROWS

# A collection is an RDD with a partition for each number, and all have this same partitioner, so
# their union lines the partitions up with no shuffle. A record is (number, (tag, source, pickle)):
# the tag tells collections apart in a union, and the source is None for a whole value.
_PARTITIONER = int
_IDS_A_PARTITION = 1 << 33  # As `monotonically_increasing_id` numbers the rows.


class OnSpark(Cluster):
    """A collection is an RDD, its tag, and whether each of its values is a list of pieces."""

    def __init__(self, frame: Any) -> None:
        super().__init__()
        if "connect" in type(frame).__module__ or getattr(frame, "isStreaming", True):
            raise InputError(
                "rocsolid needs a Spark DataFrame that is not a stream, in a session with RDDs, "
                "which Spark Connect lacks. Save the table as Parquet and evaluate that."
            )
        self._context = frame.sparkSession.sparkContext
        self._persisted: list[Any] = []
        self._tags = itertools.count()

    def check(self) -> None:
        tasks = min(self._context.defaultParallelism, 64)
        found = self._context.parallelize(range(tasks), tasks).map(version_probe()).collect()
        check_versions(
            {f"the Python that ran task {task}": version for task, version in enumerate(found)},
            "Install it there, or set PYSPARK_PYTHON to a Python that has it.",
        )

    def _persist(self, rdd: Any) -> Any:
        self._persisted.append(rdd.persist(StorageLevel.DISK_ONLY))
        return rdd

    def _run(self, work: Any, task: Task, inputs: Sequence[Any], same_place: bool) -> Any:
        """The records that `work` makes of each number and its result."""
        kinds = [(tag, is_list) for _, tag, is_list in inputs]
        rdds = [rdd for rdd, _, _ in inputs]
        lined_up = rdds[0] if len(rdds) == 1 else self._context.union(rdds)
        assert lined_up.getNumPartitions() == rdds[0].getNumPartitions()
        return lined_up.mapPartitionsWithIndex(partial(_work, work, task, kinds), same_place)

    def store(self, values: Iterable[Any]) -> tuple[Any, int]:
        tag = next(self._tags)
        records = [_record(tag, at, None, value) for at, value in enumerate(values)]
        rdd = self._context.parallelize(records, len(records))
        return (rdd.partitionBy(len(records), _PARTITIONER), tag, False), len(records)

    def collect(self, task: Task, inputs: Sequence[Any], numbers: Sequence[int]) -> list[Any]:
        rdd = self._run(lambda _, result: [pickle.dumps(result, 5)], task, inputs, False)
        return list(map(pickle.loads, self._context.runJob(rdd, iter, list(numbers))))

    def persist(self, task: Task, inputs: Sequence[Any], count: int) -> Any:
        tag = next(self._tags)
        rdd = self._run(lambda at, result: [_record(tag, at, None, result)], task, inputs, True)
        return self._persist(rdd), tag, False

    def shuffle(self, task: Task, inputs: Sequence[Any], count: int, targets: int) -> Any:
        tag = next(self._tags)

        def send(source: int, pieces: dict[int, Any]) -> Iterator[Any]:
            return (_record(tag, int(to), source, piece) for to, piece in pieces.items())

        return self._run(send, task, inputs, False).partitionBy(targets, _PARTITIONER), tag, True

    def sample(self, frame: Any) -> Any:
        rows = frame.limit(SAMPLE_ROWS + 1).collect()
        if len(rows) > SAMPLE_ROWS:  # Rows from the middle would take a pass over them all.
            rows = rows[: SAMPLE_ROWS // 2] + _last_rows(frame, SAMPLE_ROWS // 2)
        columns = [
            text_array([_plain(row[at]) for row in rows]) for at in range(len(frame.columns))
        ]
        return pa.Table.from_arrays(columns, frame.columns)

    def scan(self, frame: Any, columns: Sequence[int], rows: int, read: Reader) -> tuple[Any, int]:
        names = [frame.columns[at] for at in columns]
        chosen = _by_number(frame).select(*map(str, columns))
        schema = "partition long, first long, size long, piece binary"
        pieces = chosen.mapInArrow(partial(_pieces, names, rows, read), schema)
        pieces = self._persist(pieces.rdd.map(tuple))
        # Partitions may be of any size, so their pieces are dealt into blocks of even size.
        places, blocks, seen = [], [], 0
        for partition, first, size in pieces.map(lambda piece: piece[:3]).collect():
            places.append((partition, first))
            blocks.append(seen // rows)
            seen += size
        tag, count = next(self._tags), max(blocks, default=0) + 1

        def dealt(piece: tuple[Any, ...]) -> Any:
            at = max(bisect.bisect_right(places, piece[:2]) - 1, 0)
            return blocks[at], (tag, piece[:2], bytes(piece[3]))

        by_block = pieces.map(dealt).partitionBy(count, _PARTITIONER), tag, True
        return self.persist(_in_order, [by_block], count), count

    def close(self) -> None:
        super().close()
        for rdd in self._persisted:
            with contextlib.suppress(Exception):  # The session may have died, which is reported.
                rdd.unpersist()


def _by_number(frame: Any) -> Any:
    """The frame with its columns named by number, since their own names may repeat or have dots."""
    return frame.toDF(*map(str, range(len(frame.columns))))


def _last_rows(frame: Any, count: int) -> Any:
    """`frame.tail(count)`, which copies `count` rows for each row of the partitions that it reads.

    So the end is found first, and the rows before it are filtered out. That gives too few only if
    the last partition is short, or is another one the second time.
    """
    numbered = _by_number(frame).withColumn("at", monotonically_increasing_id())
    for (last,) in numbered.select("at").tail(1):
        if last % _IDS_A_PARTITION >= count:
            rows = numbered.where(numbered["at"] > last - count).drop("at").tail(count)
            if len(rows) == count:
                return rows
    return frame.tail(count)


def _record(tag: int, number: int, source: int | None, value: Any) -> Any:
    return number, (tag, source, pickle.dumps(value, 5))


def _work(work: Any, task: Task, kinds: list[tuple[int, bool]], number: int, records: Any) -> Any:
    found: dict[int, list[tuple[Any, Any]]] = {tag: [] for tag, _ in kinds}
    for _, (tag, source, data) in records:
        found[tag].append((source, pickle.loads(data)))
    values = [found[tag] if is_list else found[tag][0][1] for tag, is_list in kinds]
    return work(number, task(number, values))


def _in_order(number: int, inputs: Sequence[Any]) -> list[Any]:
    return [piece for _, piece in sorted(inputs[0], key=lambda sent: sent[0])]


def _pieces(names: list[str], rows: int, read: Reader, batches: Iterable[Any]) -> Iterator[Any]:
    context = TaskContext.get()
    partition = context.partitionId() if context else 0
    first = 0
    held = list[Any]()
    for batch in itertools.chain(batches, [None]):
        if batch is not None:
            held.append(batch)
        size = sum(one.num_rows for one in held)
        if size and (batch is None or 4 * size >= rows):
            table = pa.Table.from_batches(held).rename_columns(names)
            piece = pickle.dumps(read(table, partition, first), 5)
            cells = {"partition": partition, "first": first, "size": size, "piece": piece}
            yield pa.RecordBatch.from_pylist([cells])
            first, held = first + size, []


def _plain(value: Any) -> Any:
    """A cell as Arrow would give it, where that differs: a vector of Spark ML is a list."""
    return value.toArray().tolist() if hasattr(value, "toArray") else value
