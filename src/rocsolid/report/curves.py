"""The curves, and the control that moves the threshold along them. Only the page has these."""

from rocsolid.evaluation.curve_needs import Drawing
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.measures.curve_metric import CurveMetric
from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import METRICS
from rocsolid.measures.statistics import CurveValue
from rocsolid.render.page.layout import Chapter, ClassPicker, Control, Figures, Goals, Panel, Row
from rocsolid.report.matrices import matrix_of
from rocsolid.results.language import tr
from rocsolid.results.report import ReportData

_OF_THRESHOLDS = ("roc", "pr", "distributions", "thresholds", "gain", "lift", "det")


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
    """With one score a row, the control over all that follows it. Otherwise just the curves."""
    if not figures.explorer:
        classes = {one["number"]: one["shown"] for one in figures.classes}
        picker = [ClassPicker(dict(sorted(classes.items())))] if classes else []
        drawn = [one for one in figures.drawn if one.exhibit.kind in _OF_THRESHOLDS]
        rows = [Row(drawn[at : at + 2]) for at in range(0, len(drawn), 2)]
        return Chapter("curves", tr("Curves"), [*picker, *rows], flows=False)
    panels: list[Panel] = [Control(), Row([Goals(), *figures.of("roc", "pr")])]
    for name in report.models:
        of = name if len(report.models) > 1 else None
        own = [one for one in figures.of("distributions", "thresholds") if one.exhibit.of == of]
        matrix = [matrix_of(report, name)] if name in figures.explored else []
        panels += [Row([*matrix, *own])] if own else []
    panels.append(Row(figures.of("gain", "lift", "det")))
    return Chapter("threshold", tr("Threshold"), panels, flows=False, fixed=False)


def risks_on_page(report: ReportData, figures: Figures) -> Chapter:
    """The figures that read scores as probabilities, or as confidence."""
    drawn = figures.of("reliability", "net-benefit", "risk-coverage")
    title = tr("Calibration") if figures.of("reliability") else tr("Confidence")
    return Chapter("calibration", title, [Row(drawn)] if drawn else [], flows=False)
