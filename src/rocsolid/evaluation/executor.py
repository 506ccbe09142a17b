"""Where partitions are kept and work on them runs. It is all that differs between the sources."""

import functools
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

# Given a number, and the value of that number in each input.
Task = Callable[[int, Sequence[Any]], Any]
Merge = Callable[[list[Any]], Any]


class Executor(ABC):
    """Keeps collections of values that are numbered from 0. What stands for one is its own affair.

    Each `collect`, `reduce` or `shuffle` is one pass over its inputs. A `persist` makes none of
    its own: its work is done along with the first pass that reads it.

    Attributes:
        block: How many scores one task may be given.
        fan_in: How many tasks' results this process may hold at a time.
        kept: The collections that are still referred to.
    """

    block = 1 << 21
    fan_in = 256

    def __init__(self) -> None:
        self.kept: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()

    @abstractmethod
    def store(self, values: Iterable[Any]) -> tuple[Any, int]:
        """A collection of some values, and their number."""

    @abstractmethod
    def collect(self, task: Task, inputs: Sequence[Any], numbers: Sequence[int]) -> list[Any]:
        """The task's results for some numbers, brought to this process."""

    @abstractmethod
    def persist(self, task: Task, inputs: Sequence[Any], count: int) -> Any:
        """A collection of the task's results."""

    @abstractmethod
    def shuffle(self, task: Task, inputs: Sequence[Any], count: int, targets: int) -> Any:
        """A collection of `targets` lists. The task gives a dict of pieces by target, and each
        piece arrives as a pair of its task's number and itself, in any order."""

    def reduce(self, task: Task, inputs: Sequence[Any], count: int, merge: Merge) -> Any:
        """All the task's results, merged in order. Many are first merged where they lie."""
        while count > self.fan_in:
            targets = -(-count // self.fan_in)
            send = functools.partial(_to_parent, task, self.fan_in)
            inputs = [self.shuffle(send, inputs, count, targets)]
            task, count = functools.partial(_merged_children, merge), targets
        return merge(self.collect(task, inputs, range(count)))

    def close(self) -> None:
        """Let go of every collection."""
        self.kept.clear()


def _to_parent(task: Task, fan_in: int, number: int, values: Sequence[Any]) -> dict[int, Any]:
    return {number // fan_in: task(number, values)}


def _merged_children(merge: Merge, number: int, values: Sequence[Any]) -> Any:
    return merge([piece for _, piece in sorted(values[0], key=operator.itemgetter(0))])


class InMemory(Executor):
    """A collection is a list. Tasks run in turn, and share their own work among threads."""

    def store(self, values: Iterable[Any]) -> tuple[Any, int]:
        return (held := list(values)), len(held)

    def collect(self, task: Task, inputs: Sequence[Any], numbers: Sequence[int]) -> list[Any]:
        return [task(number, [own[number] for own in inputs]) for number in numbers]

    def persist(self, task: Task, inputs: Sequence[Any], count: int) -> Any:
        return self.collect(task, inputs, range(count))

    def shuffle(self, task: Task, inputs: Sequence[Any], count: int, targets: int) -> Any:
        inboxes: list[list[Any]] = [[] for _ in range(targets)]
        for source, pieces in enumerate(self.collect(task, inputs, range(count))):
            for target, piece in pieces.items():
                inboxes[target].append((source, piece))
        return inboxes
