"""The pieces of a document, before it is set as text, Markdown or HTML."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from rocsolid.results.estimate import Estimate
from rocsolid.results.expressions import parse_expression
from rocsolid.results.text import amount, decimal, span
from rocsolid.results.types import Array, Label
from rocsolid.summaries.registry import measure

Cell: TypeAlias = str | Estimate


class Grid(NamedTuple):
    """A table whose first row is its header and whose first `names` columns are not numbers."""

    rows: Sequence[Sequence[Cell]]
    names: int = 1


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
        return Grid([["true \\ predicted", *names], *rows])


class Bullets(NamedTuple):
    """A list of sentences."""

    items: Sequence[str]


Block: TypeAlias = str | Grid | Matrix | Bullets


class Section(NamedTuple):
    """Blocks under a heading. All their text is plain: a renderer escapes it."""

    title: str
    blocks: Sequence[Block]
    detail: bool = False


def title_of(name: str) -> str:
    """A metric's name in a report, as prose."""
    expression = parse_expression(name)
    return measure(expression.metric, **expression.qualifiers).title


def interval_text(estimate: Estimate) -> str:
    """The interval in brackets, or nothing if there is none."""
    if math.isnan(estimate.low):
        return ""
    return f"[{span(estimate.low, estimate.high, ', ')}]"


def cell_text(cell: Cell) -> str:
    """A cell on one line."""
    return cell if isinstance(cell, str) else f"{decimal(cell.value)} {interval_text(cell)}".strip()
