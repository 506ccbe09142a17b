"""How the numbers were computed. Only the page has this."""

from rocsolid.render.blocks import title_of
from rocsolid.render.page.layout import Chapter, Figures, Terms
from rocsolid.report.metrics import rule_text
from rocsolid.report.summary import abridged, how_read
from rocsolid.results.errors import joined
from rocsolid.results.report import ReportData
from rocsolid.results.text import percent
from rocsolid.results.version import __version__


def on_page(report: ReportData, figures: Figures) -> Chapter:
    """The files, columns, thresholds and interval methods."""
    terms = {}
    if source := report.source:
        if source.files:
            terms["Files"] = abridged(source.files)
        terms["Columns"] = how_read(source)
    if report.positive is not None:
        terms["Positive class"] = str(report.positive)
    rules = [f"{name}: {rule_text(model.rule)}" for name, model in report.models.items()]
    terms["Predictions"] = "; ".join(rules)
    if report.weights:
        terms["Weights"] = f"Read as {report.weights} weights"
    methods = _interval_methods(report)
    if figures.explorer:
        methods.append("bands by the bootstrap, point by point")
    terms[f"{percent(report.level)} intervals"] = "; ".join(methods)
    terms["Made with"] = f"rocsolid {__version__}"
    return Chapter("method", "How it was computed", [Terms(terms)], flows=False)


def _interval_methods(report: ReportData) -> list[str]:
    """Each method with its metrics. An average is named only where averages differ in method."""
    used = [
        (estimate.method, *title_of(name).partition(", ")[::2])
        for model in report.models.values()
        for name, estimate in model.metrics.items()
        if estimate.method
    ]
    by_method: dict[str, dict[str, None]] = {}
    for method, metric, average in used:
        mixed = average and any(name == metric and other != method for other, name, _ in used)
        by_method.setdefault(method, {})[f"{metric} ({average})" if mixed else metric] = None
    return [f"{method} for {joined([*names])}" for method, names in by_method.items()]
