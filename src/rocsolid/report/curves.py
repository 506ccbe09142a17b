"""The curves, and the control that moves the threshold along them. Only the page has these."""

from rocsolid.render.page.layout import Chapter, Curves, Figures
from rocsolid.results.report import ReportData

_MAIN = ("roc", "pr", "distributions")
_MINOR = ("thresholds", "reliability", "gain", "lift", "det", "net-benefit")


def on_page(report: ReportData, figures: Figures) -> Chapter:
    """The main curves beside the control, and the rest below."""
    main, minor = figures.of(*_MAIN), figures.of(*_MINOR)
    if not figures.explorer:
        main, minor = main + minor, []
    negative = next((label for label in report.labels if label != report.positive), "")
    panels = [Curves(main, minor, negative, report.positive)] if main else []
    return Chapter("curves", "Curves", panels, flows=False)
