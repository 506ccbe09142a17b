"""A figure as SVG that can stand inside a page and take the page's colours."""

import io
import itertools
import re
from typing import Any

from markupsafe import Markup, escape
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D

from rocsolid.plot import style
from rocsolid.plot.gallery import Exhibit
from rocsolid.plot.lettering import BrowserFigure
from rocsolid.render.page.layout import InlineSvg, LegendLine
from rocsolid.results.language import labelled
from rocsolid.results.text import plain

_VARIABLES = {"#000000": "ink", "#ffffff": "card", style.MUTED: "muted", style.WRONG: "wrong"}
_VARIABLES |= {colour: f"model{number}" for number, colour in enumerate(style.COLOURS)}
_VARIABLES |= {colour: f"class{number}" for number, colour in enumerate(style.CLASS_COLOURS)}
# Pixels for each point of a figure. Below the least its text is too small, so it scrolls.
_LEAST_SCALE, _MOST_SCALE = 1.1, 1.55
# In hundredths of a point, how far a line may stray to save bytes. Some figures can be zoomed.
_SLACK, _SLACK_OF = 50, dict.fromkeys(("roc", "pr", "gain", "lift"), 2)
_LONG_LINE = re.compile(r'<path d="M ((?:-?[\d.]+ -?[\d.]+ L ){8,}-?[\d.]+ -?[\d.]+) (z )?"')


def picture(exhibit: Exhibit, key: str) -> InlineSvg:
    """Draw a figure. `key` keeps its ids apart from those of the page's other figures."""
    ax, out = exhibit.on(figure := BrowserFigure()), io.StringIO()
    figure.patch.set_visible(False)
    ax.patch.set_visible(False)
    figure.savefig(out, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    width, height = 72 * figure.get_size_inches()
    box = ax.get_position()
    across = *ax.get_xlim(), box.x0 * width, box.x1 * width
    up = *ax.get_ylim(), (1 - box.y0) * height, (1 - box.y1) * height
    text = out.getvalue()
    body = text[text.index(">", text.index("<svg")) + 1 :]
    body = re.sub(
        r"<style.*?</style>|<metadata>.*?</metadata>|<!--.*?-->", "", body, flags=re.DOTALL
    )
    # Users' text lies between tags, where Matplotlib has escaped it, and is never touched.
    body = re.sub(r">\s*\n\s*<", "><", re.sub(r"<[^>]*>", lambda tag: _tag(tag[0], key), body))
    slack = _SLACK_OF.get(exhibit.kind, _SLACK)
    body = _LONG_LINE.sub(lambda line: f'<path d="{_steps(line[1], slack)}{line[2] or ""}"', body)
    label = escape(plain(labelled(exhibit.title, exhibit.reading)))
    room = f"--least:{_LEAST_SCALE * width:.0f}px;--most:{_MOST_SCALE * width:.0f}px"
    head = (
        f'<svg class="plot" viewBox="0 0 {width:g} {height:g}" style="{room}" role="img" '
        f'aria-label="{label}">'
    )
    axes = " ".join(f"{float(value):.17g}" for value in (*across, *up))
    legend = [_legend_line(*entry) for entry in figure.legend_entries]
    return InlineSvg(exhibit, Markup(head + body), axes, figure.legend_title, legend)


def _css(colour: str) -> str:
    return f"var(--{_VARIABLES[colour]})" if colour in _VARIABLES else colour


def _tag(tag: str, key: str) -> str:
    """One of Matplotlib's tags, with the page's colours and fonts, and names for its script."""
    tag = re.sub(r"#[0-9a-f]{6}\b(?=[;\"])", lambda colour: _css(colour[0]), tag)
    tag = re.sub(rf' id="({style.CHOSEN}|{style.UNZOOMED})-\w+"', r' class="\1"', tag)
    tag = re.sub(rf' id="{style.SERIES}-(\w+)"', r' data-series="\1"', tag)
    tag = re.sub(r' id="[xy]tick_\d+"', f' class="{style.UNZOOMED}"', tag)
    tag = re.sub(r' id="[a-zA-Z0-9.]+_\d+"|font-family:[^;"]*;? ?', "", tag)
    tag = re.sub(r"(font: [^;\"]*?px) [^;\"]*", r"\1 system-ui, sans-serif", tag)
    tag = re.sub(r'( id="|url\(#|href="#)', rf"\1{key}", tag)
    tag = re.sub(r' transform="rotate\(-0 [^"]*"', "", tag)
    if tag.startswith(("<path", "<use", "<text")):
        tag = re.sub(r"\s+", " ", re.sub(r"(\.\d\d)\d+", r"\1", tag))
    return tag


def _steps(line: str, slack: int) -> str:
    """A line as steps from point to point, less the points within `slack` of the one before.

    >>> _steps("1 2 L 1.1 2 L 1.5 2 L 1.5 1.75", 20)
    'M1 2l.5 0 0-.25'
    """
    numbers = [round(100 * float(word)) for word in line.split() if word != "L"]
    first, *middle, last = map(complex, numbers[::2], numbers[1::2])
    kept = [first]
    for point in middle:
        kept += [point] if abs(point - kept[-1]) >= slack else []
    moves = [first, *(b - a for a, b in itertools.pairwise([*kept, last]))]
    start, *steps = (f"{move.real / 100:.10g} {move.imag / 100:.10g}" for move in moves)
    return re.sub(r"\b0(?=\.)| (?=-)", "", f"M{start}l {' '.join(steps)}").replace("l ", "l")


def _legend_line(handle: Any, text: str) -> LegendLine:
    if not isinstance(handle, Line2D):  # A histogram's area and its outline.
        return LegendLine(text, _css(to_hex(handle[1].get_edgecolor())), "None", "s", "")
    hollow = handle.get_markerfacecolor() == "none"
    marker = "ring" if hollow else str(handle.get_marker())
    series = re.fullmatch(rf"{style.SERIES}-(\w*\d)", handle.get_gid() or "")
    colour, line = _css(to_hex(handle.get_color())), str(handle.get_linestyle())
    return LegendLine(text, colour, line, marker, series[1] if series else "")
