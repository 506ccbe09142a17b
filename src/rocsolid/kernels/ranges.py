"""A range of scores: the unit of work that threads share.

A range holds whole ties. Given the weight above it, it can state the confusion matrix at each of
its scores, and so its exact share of every area.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from rocsolid.kernels import threads
from rocsolid.kernels.arrays import total
from rocsolid.results.types import Array

Result = TypeVar("Result")


class Weight(NamedTuple):
    """The positive and the negative weight of some rows, as Python numbers."""

    pos: Any
    neg: Any


class Levels(NamedTuple):
    """Each distinct score of a range, most positive first, with the weight at or above it."""

    ends: Array  # The place in the range of the last row that has each score.
    tp: Array
    fp: Array


class Steps(NamedTuple):
    """The scores of a range that positives hold: the places where the ROC curve rises.

    Between two steps lie only negatives, whose order changes no area. So the steps say all that
    the areas and their variances need, in no more entries than there are positives.
    """

    ends: Array  # The place in the range of each step's last row.
    tp: Array  # The weight at or above each step.
    fp: Array
    pos: Array | None  # The positive weight at each step; None for 1 everywhere.
    tied: Array | None  # The negative weight at each step; None for 0 everywhere.
    above: Weight  # The weight above the range.
    through: Weight  # The weight above and in the range.

    @property
    def fp_before(self) -> Array:
        """The negative weight strictly above each step."""
        return self.fp if self.tied is None else self.fp - self.tied

    def doubled_losses(self) -> Array:
        """For a positive at each step, twice the negative weight that outranks it, ties counting
        half. Doubling keeps counts whole."""
        doubled: Array = self.fp + self.fp_before
        return doubled

    def losses(self) -> Any:
        """The doubled weight of the pairs that are ranked the wrong way; exact for counts."""
        losses = self.doubled_losses()
        if losses.dtype.kind == "i" and self.through.pos * self.through.neg >= 1 << 62:
            losses = losses.astype(object)
        return total(self.pos, losses)

    def gaps(self) -> Array:
        """The negative weight between the steps, before the first and after the last."""
        gaps = np.append(self.fp_before, self.through.neg)
        gaps[0] -= self.above.neg
        gaps[1:] -= self.fp
        return np.maximum(gaps, 0, out=gaps) if gaps.dtype.kind == "f" else gaps

    def cells(self) -> "ByCell":
        """The weight of each cell."""
        tied = np.zeros_like(self.fp) if self.tied is None else self.tied
        return ByCell(self.gaps(), tied, np.ones_like(self.tp) if self.pos is None else self.pos)


class ByCell(NamedTuple):
    """A number for each *cell*: a set of rows that every area treats alike.

    Cell `3 * j` is the negatives in the gap above step `j`, `3 * j + 1` the negatives tied with
    the step and `3 * j + 2` its positives. The last cell is the gap below the last step.
    """

    gap: Array
    tied: Array
    pos: Array

    @classmethod
    def split(cls, joined: Array) -> "ByCell":
        """From one array in order of cell number."""
        return cls(joined[0::3], joined[1::3], joined[2::3])

    def joined(self) -> Array:
        """As one array in order of cell number."""
        out = np.empty(3 * len(self.pos) + 1, np.result_type(*self))
        out[0::3], out[1::3], out[2::3] = self
        return out

    def steps(self) -> Steps:
        """The steps that have these weights in their cells. Those with no positive are left out."""
        tp, fp = self.pos.cumsum(), (self.gap[:-1] + self.tied).cumsum()
        through = Weight(tp[-1:].sum().item(), (fp[-1:].sum() + self.gap[-1]).item())
        keep = (self.pos > 0).nonzero()[0]
        tp, fp, pos, tied = (column.take(keep) for column in (tp, fp, self.pos, self.tied))
        return Steps(keep, tp, fp, pos, tied, Weight(0, 0), through)


class Ranges(ABC):
    """Rows in order of score, cut into ranges of about a block each.

    Attributes:
        edges: The first row of each range, then the number of rows.
        offsets: The weight above each edge.
    """

    edges: Sequence[int]
    offsets: Sequence[Weight]
    _whole: Weight | None = None

    @property
    def total(self) -> Weight:
        """The weight of all the rows, those of any other parts included."""
        return self._whole or self.offsets[-1]

    def within(self, above: Weight, whole: Weight) -> Self:
        """These rows as one part of more, with this weight above them."""
        part = copy.copy(self)
        part.offsets = [Weight(above.pos + pos, above.neg + neg) for pos, neg in self.offsets]
        part._whole = whole
        return part

    def __len__(self) -> int:
        return self.edges[-1]

    def each(self, work: Callable[[int], Result]) -> list[Result]:
        """`work` on the number of each range, in order."""
        if len(self.edges) == 2:
            return [work(0)]
        return threads.run(work, range(len(self.edges) - 1), self.edges[-1])

    def steps(self, number: int) -> Steps:
        """The steps of one range."""
        ends, tp, fp = self.levels(number)
        above = self.offsets[number]
        pos = increments(tp, above.pos)
        keep = (pos > 0).nonzero()[0]
        tied = increments(fp, above.neg).take(keep)
        parts = ends.take(keep), tp.take(keep), fp.take(keep), pos.take(keep), tied
        return Steps(*parts, above, self.offsets[number + 1])

    def losses(self, number: int) -> Any:
        """The `Steps.losses` of one range."""
        return self.steps(number).losses()

    def all_steps(self) -> Steps:
        """The steps of all the ranges as one."""
        return self.join(self.each(self.steps))

    def join(self, parts: Sequence[Steps]) -> Steps:
        """The steps of each range, made one."""
        if len(parts) == 1:
            return parts[0]
        pos = tied = None
        if any(part.pos is not None for part in parts):
            pos = np.concatenate([np.ones_like(p.tp) if p.pos is None else p.pos for p in parts])
        if any(part.tied is not None for part in parts):
            tied = np.concatenate([p.fp * 0 if p.tied is None else p.tied for p in parts])
        return Steps(
            np.concatenate([p.ends + edge for p, edge in zip(parts, self.edges, strict=False)]),
            np.concatenate([part.tp for part in parts]),
            np.concatenate([part.fp for part in parts]),
            pos,
            tied,
            self.offsets[0],
            self.offsets[-1],
        )

    def cell_squares(self, number: int, steps: Steps) -> ByCell | None:
        """The sum of squared sampling weights in each cell of a range; None for counts."""
        return None

    def split_squares(self, cut: int) -> tuple[Weight, Weight]:
        """As `split`, for squared weights."""
        return self.split(cut)

    @abstractmethod
    def levels(self, number: int) -> Levels:
        """The distinct scores of one range."""

    @abstractmethod
    def scores(self, rows: Array | slice) -> Array:
        """The scores of some rows, by their places in the order."""

    @abstractmethod
    def rows(self, at: slice) -> tuple[Array, Array | None]:
        """Whether each of some rows is positive, and its weight unless all are 1."""

    @abstractmethod
    def split(self, cut: int) -> tuple[Weight, Weight]:
        """The weight of the first `cut` rows, and of the rest."""


def increments(running: Array, start: Any) -> Array:
    """What each entry of a running total added."""
    out = np.empty_like(running)
    out[:1] = running[:1] - start
    np.subtract(running[1:], running[:-1], out=out[1:])
    return out


def running_offsets(weights: Sequence[Weight]) -> list[Weight]:
    """The weight above each range and above the end, from the weight in each."""
    offsets = [Weight(0 * weights[0].pos, 0 * weights[0].neg)]
    for pos, neg in weights:
        offsets.append(Weight(offsets[-1].pos + pos, offsets[-1].neg + neg))
    return offsets
