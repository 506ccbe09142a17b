"""Numbered blocks in a Pool, and the work on them that has yet to be done.

Work is recorded as a graph of steps, and runs only when something is kept, exchanged or collected.
A block may be None, for no rows, and then so is all that is made from it. An InputError travels
in the same way, so that every engine reports the first block's, in the same words.
"""

import functools
import itertools
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from rocsolid.analysis.held import Held
from rocsolid.results.errors import InputError, current_spelling, spelling
from rocsolid.results.types import Array
from rocsolid.scatter.pool import Pool

Block = TypeVar("Block", covariant=True)
Result = TypeVar("Result")
Inbox = list[tuple[int, Any]]  # Pieces in order, each after the number of the block that sent it.


class RowsGoneError(Exception):
    """The Pool has been closed, or the blocks were left behind by a pickle."""


@dataclass(frozen=True, eq=False)
class _Step:
    """A value made from others. With no `work`, it is read from a collection in the Pool; with
    no `inputs`, it is made from the block's number."""

    work: Callable[..., Any] | None = None
    inputs: tuple["_Step", ...] = ()


class _Task:
    """Works out a step for one block. It refers to no Pool, so it can be sent to a worker."""

    def __init__(self, step: _Step) -> None:
        self._step, self._flags = step, current_spelling()
        self.stored = list(dict.fromkeys(self._stored_under(step)))

    def _stored_under(self, step: _Step) -> Iterator[_Step]:
        yield from [step] * (step.work is None)
        for earlier in step.inputs:
            yield from self._stored_under(earlier)

    def __call__(self, number: int, values: Sequence[Any]) -> Any:
        try:
            with spelling(self._flags):
                return _value(self._step, number, dict(zip(self.stored, values, strict=True)))
        except InputError as error:
            return InputError(str(error))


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


class Shards(Held[Block]):
    """Blocks that are numbered from 0. Blocks of arrays allow arithmetic."""

    def __init__(self, pool: Pool | None, count: int, step: _Step) -> None:
        self._pool, self.count, self._step = pool, count, step

    @staticmethod
    def of(pool: Pool, collection: Any, count: int) -> "Shards[Any]":
        """The blocks of a collection, which lasts for as long as anything refers to them."""
        pool.kept[step := _Step()] = collection
        return Shards(pool, count, step)

    @staticmethod
    def store(pool: Pool, blocks: Iterable[Result]) -> "Shards[Result]":
        """Put some blocks in a Pool."""
        return Shards.of(pool, *pool.store(blocks))

    @property
    def pool(self) -> Pool:
        """Where the blocks are."""
        if self._pool is None or self._pool.closed:
            raise RowsGoneError
        return self._pool

    @property
    def numbers(self) -> "Shards[int]":
        """Each block's own number."""
        return Shards(self._pool, self.count, _Step(int))

    def map(self, work: Callable[..., Result | None], *others: Any) -> "Shards[Result]":
        assert all(other.count == self.count for other in others)
        steps = tuple(shards._step for shards in (self, *others))
        return Shards(self._pool, self.count, _Step(work, steps))

    def rows(self, work: Callable[..., Any], *others: Any) -> "Shards[Any]":
        return self.map(work, *others)

    def _task(self) -> tuple[_Task, list[Any]]:
        task = _Task(self._step)
        return task, [self.pool.kept[step] for step in task.stored]

    def kept(self) -> "Shards[Block]":
        """The same blocks, worked out once."""
        return Shards.of(self.pool, self.pool.keep(*self._task(), self.count), self.count)

    def exchange(self, split: Callable[..., Any], targets: int, *others: Any) -> "Shards[Inbox]":
        """Cut each block into a dict of pieces by target, and bring each target's together."""
        task, inputs = self.map(split, *others)._task()
        send = functools.partial(_sent, task, targets)
        collection = self.pool.exchange(send, inputs, self.count, targets)
        return Shards.of(self.pool, collection, targets).map(_received)

    def _fetched(self, numbers: Sequence[int]) -> list[Block]:
        found = self.pool.collect(*self._task(), numbers)
        return [_unless_error(value) for value in found if value is not None]

    def collect(self, work: Callable[..., Result | None], *others: Any) -> list[Result]:
        """The results of `work`, which must be small, in order."""
        return self.map(work, *others)._fetched(range(self.count))

    def in_turn(self) -> Iterator[Block]:
        """The blocks themselves, one at a time."""
        return itertools.chain.from_iterable(self._fetched([at]) for at in range(self.count))

    def reduce(
        self, work: Callable[..., Result], merge: Callable[[list[Result]], Result], *others: Any
    ) -> Result:
        found = self.reduce_if_any(work, merge, *others)
        assert found is not None
        return found

    def reduce_if_any(
        self, work: Callable[..., Result], merge: Callable[[list[Result]], Result], *others: Any
    ) -> Result | None:
        """As `reduce`, but None if no block has rows."""
        results, width = self.map(work, *others), self.pool.fan_in
        while results.count > width:
            results = results.exchange(
                lambda result, number: {number // width: result},
                -(-results.count // width),
                results.numbers,
            ).map(lambda inbox: merge(pieces_of(inbox)) if inbox else None)
        found = results._fetched(range(results.count))
        return merge(found) if found else None

    def _with(self, operation: Callable[[Any, Any], Any], other: Any) -> "Shards[Any]":
        if isinstance(other, Shards):
            return self.map(operation, other)
        return self.map(lambda values: operation(values, other))

    def __add__(self, other: Any) -> "Shards[Any]":
        return self._with(operator.add, other)

    def __sub__(self, other: Any) -> "Shards[Any]":
        return self._with(operator.sub, other)

    def __mul__(self, other: Any) -> "Shards[Any]":
        return self._with(operator.mul, other)

    def __invert__(self) -> "Shards[Any]":
        return self.map(operator.invert)

    def __reduce__(self) -> tuple[Any, ...]:
        return Shards, (None, self.count, _Step())


def pieces_of(inbox: Inbox) -> list[Any]:
    """The pieces without their senders."""
    return [piece for _, piece in inbox]


def sent_back(
    answers: Shards[Array], senders: Shards[list[tuple[int, int]]], count: int
) -> Shards[Array]:
    """Return an answer for each item of an exchange to the block that sent the item.

    `senders` has the number of each piece's block and its items. A block gets its answers in the
    order of their targets.
    """

    def split(values: Array, sizes: list[tuple[int, int]]) -> dict[int, Array]:
        sources, lengths = zip(*sizes, strict=True)
        return dict(zip(sources, np.split(values, np.cumsum(lengths)[:-1]), strict=True))

    inboxes = answers.exchange(split, count, senders)
    return inboxes.map(lambda inbox: np.concatenate(pieces_of(inbox)) if inbox else None)
