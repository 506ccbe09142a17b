"""The curves, and the control that moves the threshold along them. Only the page has these."""

from rocsolid.evaluation.curve_needs import Drawing
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.measures.curve_metric import CurveMetric
from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import METRICS
from rocsolid.measures.statistics import CurveValue
from rocsolid.render.page.layout import Chapter, Curves, Figures
from rocsolid.results.report import ReportData

_MAIN = ("roc", "pr", "distributions")
_MINOR = ("thresholds", "reliability", "risk-coverage", "gain", "lift", "det", "net-benefit")


def plan(evaluation: Evaluation) -> None:
    """If the rows will be gone later: the curves to draw, and the metrics of their shape."""
    schema = evaluation.schema
    if evaluation.source.transient:
        scored = [name for name, model in schema.models.items() if model.scored]
        evaluation.plan.add(Drawing("one-vs-rest"), scored)
        evaluation.plan.add(Drawing("micro"), scored if schema.positive is None else [])
        for metric in METRICS.values():
            if isinstance(metric, CurveMetric) and not metric.options:
                evaluation.plan.add(CurveValue(Measure(metric)), scored)


def on_page(report: ReportData, figures: Figures) -> Chapter:
    """The main curves beside the control, and the rest below."""
    main, minor = figures.of(*_MAIN), figures.of(*_MINOR)
    if not figures.explorer:
        main, minor = main + minor, []
    negative = next((label for label in report.labels if label != report.positive), "")
    panels = [Curves(main, minor, negative, report.positive)] if main else []
    return Chapter("curves", "Curves", panels, flows=False)
