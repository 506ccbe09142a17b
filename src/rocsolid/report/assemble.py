"""Put a Report together from a Study."""

from rocsolid.report import sections
from rocsolid.report.report import Report
from rocsolid.report.study import Study
from rocsolid.results.report import Source


def assemble(study: Study, source: Source | None = None) -> Report:
    """The report."""
    report = Report(**sections.compute(study), source=source, _study=study)
    study.release()
    return report
