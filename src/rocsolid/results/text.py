"""Numbers and users' text, made fit to print."""

import math
import unicodedata
from collections.abc import Sequence

from rocsolid.results.language import tr, translated


def plain(value: object) -> str:
    """Text that cannot move a cursor, break a line or reorder its neighbours.

    A message is translated too, since every renderer puts its text through this.

    >>> print(plain("a\\x1b[2Jb"))
    a\\x1b[2Jb
    """
    text = str(translated(value) if isinstance(value, str) else value)
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() or unicodedata.category(char) == "Zs" else ascii(char)[1:-1]
        for char in text
    )


def width(text: str) -> int:
    """The number of terminal columns that `text` takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def shorten(text: str, most: int) -> str:
    """Cut the middle out of text wider than `most`. Long names often differ only at the end."""
    if width(text) <= most:
        return text
    head = text[: most // 2]
    tail = text[-((most - 1) // 2) :] if most > 2 else ""
    while width(head) + width(tail) >= most:
        head, tail = (head[:-1], tail) if width(head) > width(tail) else (head, tail[1:])
    return f"{head}…{tail}"


def decimal(value: float, places: int = 3) -> str:
    """A metric to a few places, with more where rounding would show a false 0 or 1.

    >>> [decimal(x) for x in (0.8236, 0.99996, 0.00004, 1.0, float("nan"))]
    ['0.824', '0.99996', '0.00004', '1.000', 'n/a']
    """
    if not math.isfinite(value):
        return "n/a" if math.isnan(value) else str(value)
    if 1.05 <= abs(value) < 1000:
        return f"{value:.{2 if abs(value) < 10 else 1}f}"
    if abs(value) >= 1000:
        return f"{value:,.0f}" if abs(value) < 1e9 else f"{value:.2e}"
    for digits in range(places, 7):
        if abs(round(value, digits)) not in (0, 1):
            return f"{value:.{digits}f}"
    return f"{round(value, places) + 0.0:.{places}f}"


def span(low: float, high: float, between: str) -> str:
    """The ends of an interval, with enough places that they differ.

    >>> span(0.98701, 0.98716, " to ")
    '0.9870 to 0.9872'
    """
    places = next((n for n in range(3, 7) if decimal(low, n) != decimal(high, n)), 3)
    return f"{decimal(low, places)}{between}{decimal(high, places)}"


def amount(value: float) -> str:
    """A count or a sum of weights."""
    if value == int(value) and abs(value) < 1e15:
        return f"{int(value):,}"
    return f"{value:,.1f}" if 100 <= abs(value) < 1e15 else f"{value:.4g}"


def money(value: float) -> str:
    """A sum of prices.

    >>> [money(x) for x in (12345.678, 250.0, 0.00125)]
    ['12,345.68', '250', '0.00125']
    """
    return f"{value:,.2f}".removesuffix(".00") if 1 <= value < 1e15 else amount(value)


def percent(share: float) -> str:
    """A share as a percentage with about three significant digits."""
    if math.isnan(share):
        return "n/a"
    text = f"{100 * share:.3g}"
    return f"{100 * share:.6g}%" if text == "100" or "e" in text else f"{text}%"


def p_text(p_value: float) -> str:
    """A p-value as a paper gives it."""
    if math.isnan(p_value):
        return tr("no test")
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.{2 if p_value >= 0.1 else 3}f}"


def p_cell(p_value: float) -> str:
    """The same in a column of p-values."""
    text = p_text(p_value)
    return text if math.isnan(p_value) else text.removeprefix("p ").removeprefix("= ")


def aligned(rows: Sequence[Sequence[str]], left: int = 1, gap: int = 2) -> list[str]:
    """Rows of cells as lines, the first `left` columns flush left and the rest flush right."""
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]

    def pad(place: int, cell: str) -> str:
        space = " " * (widths[place] - width(cell))
        return cell + space if place < left else space + cell

    return [(" " * gap).join(map(pad, range(len(row)), row)).rstrip() for row in rows]
