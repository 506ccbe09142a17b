"""A figure as SVG that can stand inside a page and take the page's colours."""

import io
import re

from markupsafe import Markup, escape

from rocsolid.plot import style
from rocsolid.plot.gallery import Exhibit
from rocsolid.plot.lettering import BrowserFigure
from rocsolid.render.page.layout import InlineSvg

_VARIABLES = {"#000000": "ink", "#ffffff": "card", style.MUTED: "muted"}
_VARIABLES |= {colour: f"c{number}" for number, colour in enumerate(style.COLOURS)}


def picture(exhibit: Exhibit, key: str) -> InlineSvg:
    """Draw a figure. `key` keeps its ids apart from those of the page's other figures."""
    ax, out = exhibit.on(figure := BrowserFigure()), io.StringIO()
    figure.patch.set_visible(False)
    ax.patch.set_visible(False)
    figure.savefig(out, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    width, height = 72 * figure.get_size_inches()
    box = ax.get_position()
    axes = (
        *ax.get_xlim(),
        box.x0 * width,
        box.x1 * width,
        *ax.get_ylim(),
        (1 - box.y0) * height,
        (1 - box.y1) * height,
    )

    def rewritten(match: re.Match[str]) -> str:
        # Users' text lies between tags, where Matplotlib has escaped it, and is never touched.
        tag = re.sub(
            r"#[0-9a-f]{6}\b(?=[;\"])",
            lambda c: f"var(--{_VARIABLES[c[0]]})" if c[0] in _VARIABLES else c[0],
            match[0],
        )
        tag = re.sub(rf' id="{style.CHOSEN}-\w+"', ' class="chosen"', tag)
        tag = re.sub(r' id="[a-zA-Z0-9.]+_\d+"|font-family:[^;"]*;? ?', "", tag)
        tag = re.sub(r"(font: [^;\"]*?px) [^;\"]*", r"\1 system-ui, sans-serif", tag)
        tag = re.sub(r'( id="|url\(#|href="#)', rf"\1{key}", tag)
        if tag.startswith("<path"):
            tag = re.sub(r"\s+", " ", re.sub(r"(\.\d\d)\d+", r"\1", tag))
        return tag

    text = out.getvalue()
    body = text[text.index(">", text.index("<svg")) + 1 :]
    body = re.sub(
        r"<style.*?</style>|<metadata>.*?</metadata>|<!--.*?-->", "", body, flags=re.DOTALL
    )
    body = re.sub(r">\s*\n\s*<", "><", re.sub(r"<[^>]*>", rewritten, body))
    label = escape(f"{exhibit.title}. {exhibit.reading}")
    room = f' style="max-width:{1.4 * width:.0f}px"' if exhibit.wide else ""
    head = f'<svg viewBox="0 0 {width:g} {height:g}"{room} role="img" aria-label="{label}">'
    return InlineSvg(
        exhibit, Markup(head + body), " ".join(f"{float(value):.17g}" for value in axes)
    )
