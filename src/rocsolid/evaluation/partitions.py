"""Numbered partitions on an Executor, and the work on them that has yet to be done.

Work is recorded as a graph of steps, and runs only when something is collected or shuffled. A
partition may be None, for no rows, and then so is all that is made from it. An InputError travels
in the same way, so that every executor reports the first partition's, in the same words.
"""

import functools
import itertools
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from rocsolid.evaluation.executor import Executor, Merge
from rocsolid.results.errors import (
    DuplicateIdError,
    InputError,
    UnmatchedRowsError,
    current_spelling,
    spelling,
)

Value = TypeVar("Value", covariant=True)
Result = TypeVar("Result")
Inbox = list[tuple[int, Any]]  # Pieces in order, each after the number of its sender.


@dataclass(frozen=True, eq=False)
class _Step:
    """A value made from others. With no `work`, it is read from a collection in the Executor; with
    no `inputs`, it is made from the partition's number."""

    work: Callable[..., Any] | None = None
    inputs: tuple["_Step", ...] = ()


class _Task:
    """Works out a step for one partition. It holds no Executor, so it can go to a worker."""

    def __init__(self, step: _Step) -> None:
        self._step, self._flags = step, current_spelling()
        self.stored = list(dict.fromkeys(self._stored_under(step)))

    def _stored_under(self, step: _Step) -> Iterator[_Step]:
        if step.work is None:
            yield step
        for earlier in step.inputs:
            yield from self._stored_under(earlier)

    def __call__(self, number: int, values: Sequence[Any]) -> Any:
        try:
            with spelling(self._flags):
                return _value(self._step, number, dict(zip(self.stored, values, strict=True)))
        except InputError as error:
            # A copy holds no rows through a traceback. A comparison reads the type of these two.
            of_ids = isinstance(error, DuplicateIdError | UnmatchedRowsError)
            return (type(error) if of_ids else InputError)(str(error))


def _value(step: _Step, number: int, known: dict[_Step, Any]) -> Any:
    if step not in known:
        assert step.work is not None
        given = [_value(earlier, number, known) for earlier in step.inputs] or [number]
        known[step] = None if any(value is None for value in given) else step.work(*given)
    return _unless_error(known[step])


def _unless_error(value: Any) -> Any:
    if isinstance(value, InputError):
        raise value
    return value


def _sent(task: _Task, targets: int, number: int, values: Sequence[Any]) -> Any:
    pieces = task(number, values) or {}
    return dict.fromkeys(range(targets), pieces) if isinstance(pieces, InputError) else pieces


def _received(pieces: Inbox) -> Inbox:
    in_order = sorted(pieces, key=operator.itemgetter(0))
    return [(source, _unless_error(piece)) for source, piece in in_order]


def _merged(merge: Merge, results: list[Any]) -> Any:
    found = [result for result in results if result is not None]
    errors = (result for result in found if isinstance(result, InputError))
    return next(errors, None) or (merge(found) if len(found) > 1 else next(iter(found), None))


class Partitions(Generic[Value]):
    """Values numbered from 0. `work` is given one, and the same one of each of `others`."""

    def __init__(self, executor: Executor, count: int, step: _Step) -> None:
        self.executor, self.count, self.step = executor, count, step

    @staticmethod
    def of(executor: Executor, collection: Any, count: int) -> "Partitions[Any]":
        """The values of a collection, which lasts for as long as anything refers to them."""
        executor.kept[step := _Step()] = collection
        return Partitions(executor, count, step)

    @staticmethod
    def store(executor: Executor, values: Iterable[Result]) -> "Partitions[Result]":
        """Hand some values to an Executor."""
        return Partitions.of(executor, *executor.store(values))

    @property
    def numbers(self) -> "Partitions[int]":
        """Each partition's own number."""
        return Partitions(self.executor, self.count, _Step(int))

    def map(
        self, work: Callable[..., Result | None], *others: "Partitions[Any]"
    ) -> "Partitions[Result]":
        """What `work` makes of each."""
        assert all(other.count == self.count for other in others)
        steps = tuple(partitions.step for partitions in (self, *others))
        return Partitions(self.executor, self.count, _Step(work, steps))

    def _task(self, step: _Step) -> tuple[_Task, list[Any]]:
        task = _Task(step)
        return task, [self.executor.kept[stored] for stored in task.stored]

    def persist(self) -> "Partitions[Value]":
        """The same values, worked out once."""
        collection = self.executor.persist(*self._task(self.step), self.count)
        return Partitions.of(self.executor, collection, self.count)

    def shuffle(
        self, split: Callable[..., Any], targets: int, *others: "Partitions[Any]"
    ) -> "Partitions[Inbox]":
        """Cut each value into a dict of pieces by target, and bring each target's together."""
        task, inputs = self._task(self.map(split, *others).step)
        send = functools.partial(_sent, task, targets)
        collection = self.executor.shuffle(send, inputs, self.count, targets)
        return Partitions.of(self.executor, collection, targets).map(_received)

    def _fetched(self, step: _Step, numbers: Sequence[int]) -> list[Any]:
        found = self.executor.collect(*self._task(step), numbers)
        return [_unless_error(value) for value in found if value is not None]

    def collect(
        self, work: Callable[..., Result | None], *others: "Partitions[Any]"
    ) -> list[Result]:
        """The results of `work`, which must be small, in order."""
        return self._fetched(self.map(work, *others).step, range(self.count))

    def at(self, number: int) -> Value:
        """One of the values, which is known to have rows."""
        found: Value = self._fetched(self.step, [number])[0]
        return found

    def on(self, executor: Executor) -> "Partitions[Value]":
        """The same values in an Executor, so that they can be mapped together with its others."""
        return self if self.executor is executor else Partitions.store(executor, self.in_turn())

    def in_turn(self) -> Iterator[Value]:
        """The values themselves, one at a time."""
        each = (self._fetched(self.step, [at]) for at in range(self.count))
        return itertools.chain.from_iterable(each)

    def reduce_if_any(
        self,
        work: Callable[..., Result | None],
        merge: Callable[[list[Result]], Result],
        *others: "Partitions[Any]",
    ) -> Result | None:
        """The results of `work`, made one. `merge` may be given what it has merged before."""
        task, inputs = self._task(self.map(work, *others).step)
        found: Result | None = _unless_error(
            self.executor.reduce(task, inputs, self.count, functools.partial(_merged, merge))
        )
        return found

    def reduce(
        self,
        work: Callable[..., Result | None],
        merge: Callable[[list[Result]], Result],
        *others: "Partitions[Any]",
    ) -> Result:
        """As `reduce_if_any`, where some partition has rows."""
        found = self.reduce_if_any(work, merge, *others)
        assert found is not None
        return found


def pieces_of(inbox: Inbox) -> list[Any]:
    """The pieces without their senders."""
    return [piece for _, piece in inbox]
