"""Tables as HTML for a notebook. They set no colour of text or ground, so any theme shows them."""

import html
from collections.abc import Sequence

from rocsolid.results.text import amount, plain, shorten
from rocsolid.results.types import Array, Label

MOST_COLUMNS = 20
_CELL = "padding:.25em .6em;text-align:right"
_HEAD = f"{_CELL};border-bottom:1px solid #888"


def abridged(count: int, most: int) -> list[int | None]:
    """The places to show of so many, with None where the middle is left out."""
    if count <= most:
        return [*range(count)]
    return [*range(most // 2), None, *range(count - most // 2, count)]


def table_html(head: Sequence[str], rows: Sequence[Sequence[str]], note: str) -> str:
    """Plain texts as a table, over a note."""
    body = ["".join(_cell("td", text) for text in row) for row in rows]
    return _framed(head, body, note)


def matrix_html(labels: Sequence[Label], matrix: Array) -> str:
    """A confusion matrix, each cell shaded by its share of the row."""
    names, body = [shorten(plain(label), 30) for label in labels], []
    for at, (name, row) in enumerate(zip(names, matrix.tolist(), strict=True)):
        cells, total = [_cell("th", name)], sum(row) or 1
        for column, weight in enumerate(row):
            hue = "56,132,255" if column == at else "240,120,20"
            shade = f"background:rgba({hue},{0.45 * weight / total:.2f})"
            cells.append(_cell("td", amount(weight), f"{_CELL};{shade}"))
        body.append("".join(cells))
    return _framed(["true \\ predicted", *names], body, "")


def _cell(tag: str, text: str, style: str = _CELL) -> str:
    return f'<{tag} style="{style}">{html.escape(text)}</{tag}>'


def _framed(head: Sequence[str], rows: Sequence[str], note: str) -> str:
    # The classes keep MathJax from reading a pair of dollar signs in users' text as a formula.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">'
        '<table style="border-collapse:collapse;color:inherit;font-variant-numeric:tabular-nums">'
        f"<thead><tr>{''.join(_cell('th', name, _HEAD) for name in head)}</tr></thead>"
        f"<tbody>{''.join(f'<tr>{row}</tr>' for row in rows)}</tbody></table>"
        f"{f'<p>{html.escape(note)}</p>' if note else ''}</div>"
    )
