"""The pieces of a document, before it is set as text, Markdown or HTML."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeAlias

from rocsolid.measures.registry import measure_of
from rocsolid.results.estimate import Estimate, with_interval
from rocsolid.results.grid import CORNER
from rocsolid.results.language import tr
from rocsolid.results.text import amount
from rocsolid.results.types import Array, Label

Cell: TypeAlias = str | Estimate


class Grid(NamedTuple):
    """A table whose first row is its header and whose first `names` columns are not numbers.

    Attributes:
        strong: The row and column of each cell that is to stand out. The header is row 0.
    """

    rows: Sequence[Sequence[Cell]]
    names: int = 1
    strong: Collection[tuple[int, int]] = ()


class Matrix(NamedTuple):
    """A confusion matrix."""

    labels: Sequence[Label]
    weights: Array

    def grid(self) -> Grid:
        """As a plain table."""
        names = [str(label) for label in self.labels]
        rows = [
            [name, *map(amount, row)]
            for name, row in zip(names, self.weights.tolist(), strict=True)
        ]
        return Grid([[CORNER, *names], *rows])


class Bullets(NamedTuple):
    """A list of sentences."""

    items: Sequence[str]


class Command(NamedTuple):
    """Words to paste into a shell, which must stay on one line."""

    text: str


Block: TypeAlias = str | Grid | Matrix | Bullets | Command


class Section(NamedTuple):
    """Blocks under a heading. All their text is plain: a renderer escapes it."""

    title: str
    blocks: Sequence[Block]
    detail: bool = False


def title_of(name: str) -> str:
    """A metric's name in a report, as prose."""
    return measure_of(name).title


def short_title(name: str) -> str:
    """The same for a crowded table."""
    return tr("FPR") if name == "fpr" else title_of(name)


def cell_text(cell: Cell) -> str:
    """A cell on one line."""
    return cell if isinstance(cell, str) else with_interval(cell)
