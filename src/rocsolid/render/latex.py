"""Tables as LaTeX to paste into a paper. They need booktabs, and in Chinese a Chinese document.

Without other packages a table can be neither scaled nor broken across pages, and what runs off the
page is lost. So sizes are estimated here: long cells wrap, a large table gets smaller type, and
one that is still too large is set in parts.
"""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rocsolid.render.blocks import Bullets, Command, Grid, Matrix, Section, cell_text
from rocsolid.render.latex_text import CHARACTER_MACRO, readable, typeset
from rocsolid.render.text import wrapped
from rocsolid.results.language import current_language, tr

_NEEDS = {
    "en": r"% Needs \usepackage{booktabs}.",
    "zh": r"% 需要 \usepackage{booktabs} 和 \usepackage{ctex}，请用 XeLaTeX 编译。",
}
# XeTeX and LuaTeX would drop every character that the font lacks, and say so only in the log.
_NEEDS_CHINESE = r"""\ifnum0\ifdefined\Umathcode\iffontchar\font20013 1\fi\else1\fi
  \ifdefined\xeCJKsetup1\fi\ifdefined\ltjsetparameter1\fi=0
  \errmessage{This table is in Chinese. Load the package ctex}\fi"""
_SMALL = r"\fontsize{8}{9}\selectfont\setlength{\tabcolsep}{4pt}"
# Widths in ems and heights in lines, for the page of the article class.
_WIDTH, _LINES = 32, 34
_SMALL_WIDTH, _SMALL_LINES = 40, 57
_WITH_MARGINS = 52
_NAME_WIDTH, _NUMBER_WIDTH, _HEAD_WIDTH = 22, 16, 11
_LONGEST_CELL, _LONGEST_CAPTION, _LONGEST_LISTED = 120, 300, 26
_RULES = 2
_WAITING_FLOATS = 16  # Older versions of LaTeX stop when more than 18 wait for a place.


class _Box(NamedTuple):
    """A cell or a tabular, with its estimated size."""

    source: str
    ems: float
    lines: int


def latex_table(grid: Grid, caption: str) -> str:
    """A `table` environment; or several, if one page cannot hold it."""
    return _joined(_tables(grid, caption))


def sections_latex(sections: Sequence[Section]) -> str:
    """Each table with its section's title as the caption, and all else as comments."""
    parts = []
    for title, blocks, _ in sections:
        parts.append(_comment(title))
        for block in blocks:
            if isinstance(block, str):
                parts.append(_comment(block))
            elif isinstance(block, Command):
                parts.append(f"%   {readable(block.text)}")
            elif isinstance(block, Bullets):
                parts.append("\n".join(_comment("- " + item) for item in block.items))
            else:
                parts += _tables(block.grid() if isinstance(block, Matrix) else block, title)
    return _joined(parts)


def _comment(text: str) -> str:
    return "\n".join(line.rstrip() for line in wrapped(readable(text), "% ", "% "))


def _joined(parts: Sequence[str]) -> str:
    whole, floats = [_NEEDS[current_language()]], 0
    for part in filter(None, parts):
        if part.startswith(r"\begin{table}"):
            if floats and not floats % _WAITING_FLOATS:
                whole.append(r"\clearpage")
            floats += 1
        whole.append(part)
    return "\n\n".join(whole)


def _tables(grid: Grid, caption: str) -> list[str]:
    caption_lines = math.ceil(typeset(caption, _LONGEST_CAPTION, _WIDTH).ems / _WIDTH + 0.3)
    room = _SMALL_LINES - 1.5 * caption_lines
    tabulars = list(_tabulars(grid, room))
    pages: list[list[_Box]] = []
    for one in tabulars:
        if not pages or sum(box.lines for box in (*pages[-1], one)) > room:
            pages.append([])
        pages[-1].append(one)
    small = len(tabulars) > 1 or any(
        one.ems > _WIDTH or one.lines + caption_lines > _LINES for one in tabulars
    )
    continued = " " + readable(tr("(continued)"))
    return [
        _table(page, caption, continued if number else "", small)
        for number, page in enumerate(pages)
    ]


def _table(tabulars: Sequence[_Box], caption: str, suffix: str, small: bool) -> str:
    long = typeset(caption, _LONGEST_CAPTION, _WIDTH).source + suffix
    first = re.split(r"\. |。", readable(caption))[0]
    listed = typeset(first, _LONGEST_LISTED, _WIDTH, stand_ins=True).source + suffix
    body = "\n\\par\\medskip\n".join(
        f"\\makebox[\\linewidth]{{%\n{one.source}}}" if one.ems > _SMALL_WIDTH else one.source
        for one in tabulars
    )
    lines = [
        r"\begin{table}[htbp]",
        _NEEDS_CHINESE if current_language() == "zh" else "",
        CHARACTER_MACRO if r"\rsChar" in long + body else "",
        r"\centering\frenchspacing",
        # The list of tables is set where the macro is not defined.
        rf"\caption{{{long}}}" if long == listed else rf"\caption[{{{listed}}}]{{{long}}}",
        r"\smallskip" + (_SMALL if small else ""),
        body,
        r"\end{table}",
    ]
    return "\n".join(filter(None, lines))


def _tabulars(grid: Grid, room: float) -> Iterator[_Box]:
    """The grid in parts that each fit a page. All have the header and the names."""
    strong = set(grid.strong)
    cells = [
        [_cell(grid, row, column, (row, column) in strong) for column in range(len(own))]
        for row, own in enumerate(grid.rows)
    ]
    widths = [1 + max(cell.ems for cell in column) for column in zip(*cells, strict=True)]
    for columns in _column_parts(widths, grid.names):
        head, *rows = ([row[at] for at in columns] for row in cells)
        layout = "".join("l" if at < grid.names else "r" for at in columns)
        for part in _row_parts(rows, room - _RULES - _height(head)):
            lines = [
                rf"\begin{{tabular}}{{{layout}}}",
                r"\toprule",
                _line(head),
                r"\midrule",
                *map(_line, part),
                r"\bottomrule",
                r"\end{tabular}",
            ]
            height = _RULES + sum(map(_height, (head, *part)))
            yield _Box("\n".join(lines), sum(widths[at] for at in columns), height)


def _column_parts(widths: Sequence[float], names: int) -> Iterator[list[int]]:
    part = list(range(min(names, len(widths))))
    for column in range(names, len(widths)):
        if len(part) > names and sum(widths[at] for at in (*part, column)) > _WITH_MARGINS:
            yield part
            part = part[:names]
        part.append(column)
    yield part


def _row_parts(rows: Sequence[list[_Box]], room: float) -> Iterator[list[list[_Box]]]:
    part: list[list[_Box]] = []
    for row in rows:
        if part and sum(map(_height, (*part, row))) > room:
            yield part
            part = []
        part.append(row)
    yield part


def _height(row: Sequence[_Box]) -> int:
    return max(cell.lines for cell in row)


def _line(row: Sequence[_Box]) -> str:
    return " & ".join(cell.source for cell in row) + r" \\"


def _cell(grid: Grid, row: int, column: int, strong: bool) -> _Box:
    is_name, stretch = column < grid.names, 1.15 if strong else 1
    room = _NUMBER_WIDTH if row else _HEAD_WIDTH
    if is_name:
        room = max(min(_NAME_WIDTH, (_WITH_MARGINS - _NUMBER_WIDTH) // grid.names - 1), 9)
    source, ems = typeset(cell_text(grid.rows[row][column]), _LONGEST_CELL, room / stretch)
    if strong:
        source = rf"\textbf{{\boldmath {source}}}" if "$" in source else rf"\textbf{{{source}}}"
    if (ems := ems * stretch) <= room:
        return _Box(source, ems, 1)
    place, ragged = "t" if row else "b", r"\raggedright" if is_name else r"\raggedleft"
    source = rf"\parbox[{place}]{{{room}em}}{{{ragged}\strut{{}}{source}\strut}}"
    return _Box(source, room, math.ceil(ems / (room - 4)))
