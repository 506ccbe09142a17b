"""Put the page together."""

import base64
import functools
import hashlib
import html
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from rocsolid.plot import gallery
from rocsolid.plot.series import Series
from rocsolid.render import blocks, judgements, outline
from rocsolid.render.page.explorer import offered
from rocsolid.render.page.svg import picture
from rocsolid.results.errors import joined
from rocsolid.results.estimate import interval_text
from rocsolid.results.report import ReportData
from rocsolid.results.text import decimal, percent, plain
from rocsolid.results.version import __version__

_HERE = Path(__file__).parent
_MOST_ROWS = 50
_HEADLINES = (
    "roc_auc",
    "roc_auc_macro",
    "average_precision",
    "average_precision_macro",
    "precision",
    "recall",
)
_OTHER_HEADLINES = (
    "accuracy",
    "f1",
    "f1_macro",
    "balanced_accuracy",
    "mcc",
    "f1_micro",
    "subset_accuracy",
    "hamming_loss",
)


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
        "percent": percent,
        "interval": interval_text,
        "title_of": blocks.title_of,
    }
    environment.globals["kind"] = lambda block: type(block).__name__
    environment.globals["baseline"] = outline.baseline
    return environment.get_template("page.html")


def report_page(report: ReportData) -> str:
    """The whole page."""
    found = gallery.scored(report)
    with gallery.own_settings(**{"svg.fonttype": "none"}):
        pictures = [
            picture(one, f"f{at}-")
            for at, one in enumerate(gallery.exhibits(report, found, for_page=True))
        ]
    cut = [one for one in found if isinstance(one, Series) and all(one.sweep._ranges.total)]
    explored = [
        offered(one, report.models[one.name or next(iter(report.models))].rule) for one in cut
    ]
    script = (_HERE / "page.js").read_text("utf-8")
    details = [
        s
        for model in report.models.values()
        for s in outline.model_sections(report, model, _MOST_ROWS)
    ]
    return _template().render(
        report=report,
        heading=outline.heading(report),
        headlines=_headlines(report),
        gates=judgements.gates(report),
        findings=outline.findings(report),
        metrics=outline.metrics(report),
        comparison=judgements.comparisons(report, _MOST_ROWS),
        slices=judgements.slices(report, _MOST_ROWS // 2),
        details=[
            section for section in details if not isinstance(section.blocks[0], blocks.Matrix)
        ],
        pictures=lambda *kinds: [
            one for kind in kinds for one in pictures if one.exhibit.kind == kind
        ],
        explorer={"models": explored, "prevalence": report.restated_prevalence}
        if explored
        else None,
        negative=next((label for label in report.labels if label != report.positive), ""),
        method=list(_method(report, bool(explored))),
        style=Markup((_HERE / "page.css").read_text("utf-8")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def framed(page: str) -> str:
    """The page inside a frame, so that its style and script keep out of a notebook's."""
    look = 'title="Evaluation" style="width:100%;height:820px;border:0"'
    return f'<iframe {look} sandbox="allow-scripts" srcdoc="{html.escape(page)}"></iframe>'


def _headlines(report: ReportData) -> list[str]:
    models = report.models.values()
    return [
        name
        for name in _HEADLINES + _OTHER_HEADLINES
        if any(name in model.metrics for model in models)
    ][:4]


def _interval_methods(report: ReportData) -> list[str]:
    """Each method with its metrics. An average is named only where averages differ in method."""
    used = [
        (estimate.method, *blocks.title_of(name).partition(", ")[::2])
        for model in report.models.values()
        for name, estimate in model.metrics.items()
        if estimate.method
    ]
    by_method: dict[str, dict[str, None]] = {}
    for method, metric, average in used:
        mixed = average and any(name == metric and other != method for other, name, _ in used)
        by_method.setdefault(method, {})[f"{metric} ({average})" if mixed else metric] = None
    return [f"{method} for {joined([*names])}" for method, names in by_method.items()]


def _method(report: ReportData, banded: bool) -> Iterator[tuple[str, Any]]:
    if source := report.source:
        yield from [("Files", outline.some(source.files))] * bool(source.files)
        yield "Columns", outline.how_read(source)
    if report.positive is not None:
        yield "Positive class", report.positive
    rules = [f"{name}: {outline.rule_text(model.rule)}" for name, model in report.models.items()]
    yield "Predictions", "; ".join(rules)
    if report.weights:
        yield "Weights", f"Read as {report.weights} weights"
    yield (
        f"{percent(report.level)} intervals",
        "; ".join(_interval_methods(report) + ["bands by the bootstrap, point by point"] * banded),
    )
    yield "Made with", f"rocsolid {__version__}"
