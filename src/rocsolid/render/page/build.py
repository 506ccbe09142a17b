"""Draw a report's figures, and set chapters as one page."""

import base64
import functools
import hashlib
import html
import math
from collections.abc import Iterable
from pathlib import Path

import jinja2
from markupsafe import Markup

from rocsolid.plot import gallery
from rocsolid.plot.series import Series
from rocsolid.render import blocks
from rocsolid.render.page.explorer import offered
from rocsolid.render.page.layout import HEADER, Chapter, Figures
from rocsolid.render.page.svg import picture
from rocsolid.results.estimate import interval_text
from rocsolid.results.report import ReportData
from rocsolid.results.text import decimal, plain

_HERE = Path(__file__).parent


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else plain(value),
    )
    environment.filters |= {
        "decimal": decimal,
        "interval": interval_text,
        "title_of": blocks.title_of,
    }
    environment.globals["kind"] = lambda block: type(block).__name__
    return environment.get_template("page.html")


def draw(report: ReportData) -> Figures:
    """Every figure of the page. The threshold control needs a score and rows of both classes."""
    found = gallery.scored(report)
    with gallery.own_settings(**{"svg.fonttype": "none"}):
        drawn = [
            picture(one, f"f{at}-")
            for at, one in enumerate(gallery.exhibits(report, found, for_page=True))
        ]
    explored = [
        offered(one, report.models[one.name or next(iter(report.models))].rule)
        for one in found
        if isinstance(one, Series) and not math.isnan(one.estimate("roc_auc").value)
    ]
    explorer = {"models": explored, "prevalence": report.restated_prevalence}
    return Figures(drawn, explorer if explored else None)


def page_html(title: str, chapters: Iterable[Chapter], figures: Figures) -> str:
    """The whole page."""
    by_id: dict[str, Chapter] = {}
    for chapter in chapters:
        earlier = by_id[chapter.id].panels if chapter.id in by_id else ()
        by_id[chapter.id] = chapter._replace(panels=[*earlier, *chapter.panels])
    header = by_id.pop(HEADER[0])
    script = (_HERE / "page.js").read_text("utf-8")
    return _template().render(
        title=title,
        header=header,
        chapters=[chapter for chapter in by_id.values() if chapter.panels],
        explorer=figures.explorer,
        style=Markup((_HERE / "page.css").read_text("utf-8")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def framed(page: str) -> str:
    """The page inside a frame, so that its style and script keep out of a notebook's."""
    look = 'title="Evaluation" style="width:100%;height:820px;border:0"'
    return f'<iframe {look} sandbox="allow-scripts" srcdoc="{html.escape(page)}"></iframe>'
