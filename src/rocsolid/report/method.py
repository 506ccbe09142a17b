"""How the numbers were computed. Only the page has this."""

from collections.abc import Sequence

from rocsolid.measures.registry import measure_of
from rocsolid.render.page.layout import Chapter, Figures, Terms
from rocsolid.report.metrics import rule_text
from rocsolid.report.summary import how_read
from rocsolid.results.errors import joined, more
from rocsolid.results.language import clauses, labelled, tr
from rocsolid.results.report import ReportData
from rocsolid.results.text import percent
from rocsolid.results.version import __version__

_MOST_LISTED = 12
_AVERAGES = {"macro": tr("macro"), "micro": tr("micro"), "weighted": tr("weighted")}


def on_page(report: ReportData, figures: Figures) -> Chapter:
    """The files, columns, thresholds and interval methods."""
    terms: dict[str, str] = {}
    if source := report.source:
        if source.files:
            terms[tr("Files")] = joined(_first(source.files))
        terms[tr("Columns")] = how_read(source)
    if report.positive is not None:
        terms[tr("Positive class")] = str(report.positive)
    rules = [labelled(name, rule_text(model.rule)) for name, model in report.models.items()]
    terms[tr("Predictions")] = clauses(_first(rules))
    if report.weights:
        terms[tr("Weights")] = (
            tr("Read as sampling weights")
            if report.weights == "sampling"
            else tr("Read as frequency weights")
        )
    methods = _interval_methods(report)
    if figures.explorer:
        methods.append(tr("bands by the bootstrap, point by point"))
    if methods:
        terms[tr("{level} intervals", level=percent(report.level))] = clauses(methods)
    return chapter(terms)


def chapter(terms: dict[str, str]) -> Chapter:
    """Some terms, and then the version."""
    panel = Terms(terms | {tr("Made with"): f"rocsolid {__version__}"})
    return Chapter("method", tr("How it was computed"), [panel], flows=False, fixed=False)


def _first(items: Sequence[str]) -> list[str]:
    rest = items[_MOST_LISTED:]
    return [*items[:_MOST_LISTED], *([more(len(rest))] if rest else [])]


def _interval_methods(report: ReportData) -> list[str]:
    """Each method with its metrics. An average is named only where averages differ in method."""
    used = {
        (estimate.method, name): measure_of(name)
        for model in report.models.values()
        for name, estimate in model.metrics.items()
        if estimate.method
    }
    by_method: dict[str, dict[str, None]] = {}
    for (method, _), one in used.items():
        mixed = any(own.metric == one.metric and key[0] != method for key, own in used.items())
        title: str = one._replace(average=None).title
        if mixed and one.average:
            title = tr("{name} ({numbers})", name=title, numbers=_AVERAGES[one.average])
        by_method.setdefault(method, {})[title] = None
    return [
        tr("{test} for {metrics}", test=method, metrics=joined([*names]))
        for method, names in by_method.items()
    ]
