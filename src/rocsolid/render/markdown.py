"""Sections as Markdown, sized for a comment on a pull request."""

import re
from collections.abc import Sequence

from rocsolid.render.blocks import Block, Bullets, Command, Grid, Matrix, Section, cell_text
from rocsolid.results.language import tr
from rocsolid.results.text import plain

_MARKUP = re.compile(r"[\\`*\[\]<>|&~$!#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=^\d)[.)](?= )")
# Hosts turn these into links or notifications however they are escaped; a joiner breaks them up.
_LIVE = re.compile(r"(@|(?<=\w):(?=//)|www(?=\.)|#(?=\d)|:(?=\w+:))", re.IGNORECASE)


def escaped(text: str) -> str:
    """Text that Markdown shows as it is."""
    marked = _LIVE.sub("\\1\u2060", plain(text).strip())
    return _MARKUP.sub(lambda match: f"\\{match[0]}", marked)


def sections_markdown(sections: Sequence[Section]) -> str:
    """The sections. Those of detail are folded away."""
    parts = []
    for number, (title, blocks, detail) in enumerate(sections):
        heading = f"{'###' if number else '##'} {escaped(title)}"
        parts.append((detail, "\n\n".join([heading, *map(_block, blocks)])))
    main, folded = (
        [text for detail, text in parts if detail == wanted] for wanted in (False, True)
    )
    if folded:
        main += [f"<details><summary>{plain(tr('Details'))}</summary>", *folded, "</details>"]
    return "\n\n".join(main)


def _block(block: Block) -> str:
    if isinstance(block, str):
        return escaped(block)
    if isinstance(block, Command):
        return f"    {plain(block.text)}"
    if isinstance(block, Bullets):
        return "\n".join(f"- {escaped(item)}" for item in block.items)
    grid: Grid = block.grid() if isinstance(block, Matrix) else block
    cells = [[escaped(cell_text(cell)) for cell in row] for row in grid.rows]
    for row, column in set(grid.strong):
        if text := cells[row][column]:
            cells[row][column] = f"**{text}**"
    head, *rows = cells
    rule = [":--" if place < grid.names else "--:" for place in range(len(head))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *rows))
