"""Sections as text for an 80-column terminal."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence

from rocsolid.render.blocks import Block, Bullets, Cell, Command, Grid, Matrix, Section
from rocsolid.results.estimate import Estimate, interval_text
from rocsolid.results.grid import matrix_lines
from rocsolid.results.text import aligned, decimal, plain, shorten, width

WIDTH = 80
_INDENT = "  "
_NAME_WIDTH = 28
_STAR = " *"
# Chinese may break after any character, but not before a closing mark or after an opening one.
_WORDS = re.compile(r" *[（“]*(?:[一-鿿]|[^ 一-鿿（“。，、；：？！）”]+|[^ ])[。，、；：？！）”]*")


def sections_text(
    sections: Sequence[Section], heading: Callable[[str], str] = str, room: int = WIDTH
) -> str:
    """Any sections as text. `heading` may add emphasis to a line, and tables may fill `room`."""
    parts = []
    for title, blocks, _ in sections:
        body = "\n\n".join(filter(None, ("\n".join(_lines(block, room)) for block in blocks)))
        if body or not blocks:
            parts.append("\n".join([*map(heading, wrapped(title, "", "")), *filter(None, [body])]))
    return "\n\n".join(parts)


def _lines(block: Block, room: int) -> list[str]:
    if isinstance(block, str):
        return wrapped(block, _INDENT, _INDENT)
    if isinstance(block, Command):
        return [_INDENT * 2 + plain(block.text)]
    if isinstance(block, Bullets):
        return [line for item in block.items for line in wrapped(item, f"{_INDENT}- ", _INDENT * 2)]
    room -= len(_INDENT)
    lines = matrix_lines(*block, room) if isinstance(block, Matrix) else list(_grid(block, room))
    return [(_INDENT + line).rstrip() for line in lines or ()]


def wrapped(text: str, first: str, rest: str) -> list[str]:
    """Break prose into lines, counting wide characters as two columns."""
    lines, line = [], first
    for word in _WORDS.findall(plain(text)):
        if width(line + word) > WIDTH and line.strip(" -"):
            lines.append(line)
            line, word = rest, word.lstrip()
        if width(line + word) <= WIDTH:
            line += word
            continue
        for char in word:
            if width(line + char) > WIDTH:
                lines.append(line)
                line = rest
            line += char
    return [*lines, line]


def _grid(grid: Grid, room: int) -> Iterator[str]:
    """The table in the fullest form that fits, or else in several parts side by side."""
    columns = list(zip(*grid.rows, strict=True))
    longest = _NAME_WIDTH if grid.names == 1 else (room - 24) // grid.names - 2
    strong = [{row for row, column in grid.strong if column == at} for at in range(len(columns))]
    names = [
        _starred(_names([*map(plain, column)], longest), strong[at])
        for at, column in enumerate(columns[: grid.names])
    ]

    def lines(chosen: Sequence[int], terse: bool) -> list[str]:
        cells = [*names, *(_column(columns[at], strong[at], terse) for at in chosen)]
        return aligned(list(zip(*cells, strict=True)), left=len(cells))

    rest = range(grid.names, len(columns))
    for terse in (False, True):
        if max(map(width, whole := lines(rest, terse))) <= room or not rest:
            yield from whole
            return
    while rest:
        count = len(rest)
        while count > 1 and max(map(width, lines(rest[:count], True))) > room:
            count -= 1
        yield from lines(rest[:count], True)
        if rest := rest[count:]:
            yield ""


def _names(texts: Sequence[str], most: int) -> list[str]:
    """A heading and names, cut to fit. If that would make two alike, they lose what all share."""
    head, *names = texts
    if len({shorten(name, most) for name in names}) < len({*names}):
        start = _shared(names)
        end = _shared([name[start:][::-1] for name in names])
        start, end = max(start - 4, 0), max(end - 4, 0)
        before, after = "…" if start else "", "…" if end else ""
        names = [f"{before}{name[start : len(name) - end]}{after}" for name in names]
    return [shorten(text, most) for text in (head, *names)]


def _shared(texts: Sequence[str]) -> int:
    """How many characters all these start with."""
    return len(os.path.commonprefix(texts))  # noqa: RUF071


def _starred(texts: Sequence[str], strong: Collection[int]) -> list[str]:
    return [text + _STAR if row in strong else text for row, text in enumerate(texts)]


def _column(cells: Sequence[Cell], strong: Collection[int], terse: bool) -> list[str]:
    """Cells padded so that the values line up. A `terse` interval has no leading zeros."""
    if not any(isinstance(cell, Estimate) for cell in cells):
        texts = [shorten(plain(cell), _NAME_WIDTH) for cell in cells]
        most = max(map(width, texts))
        return _starred([" " * (most - width(text)) + text for text in texts], strong)
    size = max(len(decimal(cell.value)) for cell in cells if isinstance(cell, Estimate))

    def text(cell: Cell) -> str:
        if isinstance(cell, str):
            return shorten(plain(cell), 40)
        interval = interval_text(cell)
        interval = re.sub(r"(?<!\d)0\.", ".", interval) if terse else interval
        return f"{decimal(cell.value):<{size}} {interval}".rstrip()

    return _starred([text(cell) for cell in cells], strong)
