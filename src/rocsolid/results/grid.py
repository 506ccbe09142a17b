"""A confusion matrix as lines of text."""

from collections.abc import Sequence

from rocsolid.results.language import tr
from rocsolid.results.text import aligned, amount, plain, shorten, width
from rocsolid.results.types import Array, Label

CORNER = tr("true \\ predicted")


def matrix_lines(labels: Sequence[Label], matrix: Array, most: int = 78) -> list[str] | None:
    """The matrix with both axes labelled, or None if it cannot fit in `most` columns."""
    cells = [[amount(value) for value in row] for row in matrix.tolist()]
    for longest, gap in ((24, 2), (14, 2), (9, 2), (6, 1)):
        names = [shorten(plain(label), longest) for label in labels]
        body = [[name, *row] for name, row in zip(names, cells, strict=True)]
        lines = aligned([[plain(CORNER), *names], *body], gap=gap)
        if max(map(width, lines)) <= most and len(set(names)) == len(names):
            return lines
    return None
