"""All that an engine must provide: somewhere to keep numbered values, and to run work on them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

# Given a number, and the value of that number in each input.
Task = Callable[[int, Sequence[Any]], Any]


class Pool(ABC):
    """Keeps collections of values that are numbered from 0. What stands for one is its own affair.

    Attributes:
        block: How many scores one task may be given.
        fan_in: How many tasks' results this process may hold at a time.
        kept: The collections that are still referred to.
    """

    block = 1 << 21
    fan_in = 256

    def __init__(self) -> None:
        self.kept: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()
        self.closed = False

    @abstractmethod
    def store(self, values: Iterable[Any]) -> tuple[Any, int]:
        """A collection of some values, and their number."""

    @abstractmethod
    def collect(self, task: Task, inputs: Sequence[Any], numbers: Sequence[int]) -> list[Any]:
        """The task's results for some numbers, brought to this process."""

    @abstractmethod
    def keep(self, task: Task, inputs: Sequence[Any], count: int) -> Any:
        """A collection of the task's results."""

    @abstractmethod
    def exchange(self, task: Task, inputs: Sequence[Any], count: int, targets: int) -> Any:
        """A collection of `targets` lists. The task gives a dict of pieces by target, and each
        piece arrives as a pair of its task's number and itself, in any order."""

    def close(self) -> None:
        """Let go of every collection."""
        self.closed = True
        self.kept.clear()
