"""Rows that are either here in memory, or in blocks on a disk or a cluster.

Code that reaches its rows through `Held` serves both. It hands over work on one block, and gets
back either sums, or a value for each row. Such a value is an array where the rows are here;
elsewhere it only stands for one, and allows arithmetic.
"""

import functools
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Generic, TypeVar

Block = TypeVar("Block", covariant=True)
Result = TypeVar("Result")


class Held(ABC, Generic[Block]):
    """Blocks of rows. `work` is given a block, and the same block's share of each of `others`."""

    @abstractmethod
    def map(self, work: Callable[..., Result], *others: Any) -> "Held[Result]":
        """The blocks that `work` makes of these."""

    @abstractmethod
    def rows(self, work: Callable[..., Any], *others: Any) -> Any:
        """The value for each row that `work` gives."""

    @abstractmethod
    def reduce(
        self, work: Callable[..., Result], merge: Callable[[list[Result]], Result], *others: Any
    ) -> Result:
        """The results of `work`, made one. `merge` may be given what it has merged before."""

    def sum(self, work: Callable[..., Any], *others: Any) -> Any:
        """The sum of the results of `work`."""
        return self.reduce(work, functools.partial(functools.reduce, operator.add), *others)


class Here(Held[Block]):
    """All the rows as one block in memory."""

    def __init__(self, block: Block) -> None:
        self.block = block

    def map(self, work: Callable[..., Result], *others: Any) -> "Here[Result]":
        return Here(self.rows(work, *others))

    def rows(self, work: Callable[..., Any], *others: Any) -> Any:
        return work(self.block, *(o.block if isinstance(o, Here) else o for o in others))

    def reduce(
        self, work: Callable[..., Result], merge: Callable[[list[Result]], Result], *others: Any
    ) -> Result:
        result: Result = self.rows(work, *others)
        return result
