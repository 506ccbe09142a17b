"""Draw a report's figures, and set chapters as one page."""

import base64
import functools
import hashlib
import html
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import jinja2
from markupsafe import Markup

from rocsolid.plot import gallery, style
from rocsolid.render.page import words
from rocsolid.render.page.explorer import class_curves, explorer
from rocsolid.render.page.layout import HEADER, Chapter, Figures, InlineSvg
from rocsolid.render.page.links import Links
from rocsolid.render.page.svg import picture
from rocsolid.results.estimate import Estimate, interval_text
from rocsolid.results.language import current_language
from rocsolid.results.report import Gate, ReportData
from rocsolid.results.text import decimal, plain

_HERE = Path(__file__).parent
_STYLES = ("base", "summary", "tables", "figures", "control", "print")
# Each script uses only those before it.
_SCRIPTS = (
    *("page", "state", "numbers", "curve", "goal", "view", "command", "control", "advice"),
    *("matrices", "chart", "marks", "zoom", "picking", "pointer", "tables", "links", "start"),
)
_LANGUAGE_TAGS = {"en": "en", "zh": "zh-Hans"}
# The lines are simplified less than usual, so that they bear zooming in.
_FIGURE_SETTINGS = {"svg.fonttype": "none", "path.simplify_threshold": 0.03}
_UNBROKEN = re.compile(r"(\bp [<=] [\d.]+|\[-?[\d.]+, -?[\d.]+\])")


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else plain(value),
    )
    environment.filters["interval"] = interval_text
    environment.filters["unbroken"] = _unbroken
    environment.globals["kind"] = lambda block: type(block).__name__
    return environment.get_template("page.html")


def _unbroken(text: str) -> Markup:
    """A sentence in which no line ends inside a p-value or an interval."""
    whole = Markup('<span class="unbroken">{}</span>')
    parts = enumerate(_UNBROKEN.split(plain(text)))
    return Markup().join(whole.format(part) if at % 2 else part for at, part in parts)


def _pictures(exhibits: Iterable[gallery.Exhibit]) -> list[InlineSvg]:
    """Some figures, drawn."""
    with gallery.own_settings(**_FIGURE_SETTINGS):
        return [picture(one, f"f{at}-") for at, one in enumerate(exhibits)]


def of_estimates(estimates: Mapping[str, Estimate], title: str) -> Figures:
    """For a page with no Report behind it: one metric's interval for each model."""
    return Figures(_pictures([gallery.estimates_for_page(estimates, title)]), models=[*estimates])


def draw(report: ReportData, leaders: ReportData) -> Figures:
    """Every figure of the page. `leaders` is the report on the models that are shown in detail."""
    found = gallery.scored(leaders)
    drawn = _pictures(gallery.for_page(report, leaders, found))
    return Figures(drawn, explorer(leaders, found), class_curves(found), [*leaders.models])


def honest(gates: Sequence[Gate], value: float) -> str:
    """A metric, with more places where rounding would carry it to the limit of a failed gate."""
    shortfalls = [-gate.margin for gate in gates if gate.value == value and gate.margin < 0]
    if not (shortfalls and math.isfinite(value)):
        return decimal(value)
    room = min(shortfalls) / 2
    if abs(float(decimal(value).replace(",", "")) - value) < room:
        return decimal(value)
    texts = (f"{value:.{n}f}" for n in range(3, 17) if abs(round(value, n) - value) < room)
    return next(texts, repr(value))


def page_html(
    title: str, chapters: Iterable[Chapter], figures: Figures, gates: Sequence[Gate] = ()
) -> str:
    """The whole page."""
    by_id: dict[str, Chapter] = {}
    for chapter in chapters:
        first = by_id.get(chapter.id, chapter._replace(panels=()))
        by_id[chapter.id] = first._replace(panels=[*first.panels, *chapter.panels])
    header, *shown = by_id.pop(HEADER[0]), *(one for one in by_id.values() if one.panels)
    script = '"use strict";\n' + _joined("script", _SCRIPTS, "js")
    coloured = figures.models if 1 < len(figures.models) <= len(style.COLOURS) else ()
    return _template().render(
        title=title,
        lang=_LANGUAGE_TAGS[current_language()],
        header=header,
        chapters=shown,
        links=Links([header, *shown]),
        colours={name: number for number, name in enumerate(coloured)},
        number=functools.partial(honest, [gate for gate in gates if not gate.passed]),
        words=words.TEMPLATE,
        explorer=figures.explorer,
        data={
            "words": words.for_script(),
            "explorer": figures.explorer,
            "classes": figures.classes,
        },
        style=Markup(_joined("style", _STYLES, "css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _joined(folder: str, names: Sequence[str], extension: str) -> str:
    return "".join((_HERE / folder / f"{name}.{extension}").read_text("utf-8") for name in names)


def framed(page: str) -> str:
    """The page inside a frame, so that its style and script keep out of a notebook's."""
    look = 'title="Evaluation" style="width:100%;height:820px;border:0"'
    return f'<iframe {look} sandbox="allow-scripts" srcdoc="{html.escape(page)}"></iframe>'
