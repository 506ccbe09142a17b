"""Put a Report together from an Evaluation."""

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.report import sections
from rocsolid.report.report import Report
from rocsolid.results.report import Source


def assemble(evaluation: Evaluation, source: Source | None = None) -> Report:
    """The report."""
    report = Report(**sections.compute(evaluation), source=source, _state=evaluation)
    for own in filter(None, (evaluation, evaluation.as_multilabel)):
        own.source.keep()
    return report
