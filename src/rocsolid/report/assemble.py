"""Put a Report together from an Evaluation."""

from dataclasses import replace
from typing import TypeVar

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.report import sections
from rocsolid.report.report import Report
from rocsolid.results.language import Language, translated
from rocsolid.results.report import ReportData, Source

Made = TypeVar("Made", bound=ReportData)


def assemble(evaluation: Evaluation, source: Source | None = None) -> Report:
    """The report."""
    report = Report(**sections.compute(evaluation), source=source, _state=evaluation)
    for own in filter(None, (evaluation, evaluation.as_multilabel)):
        own.source.keep()
    return in_its_language(report, evaluation.options.lang)


def in_its_language(report: Made, lang: Language) -> Made:
    """The report to be shown in a language, which its verdict and findings are then in."""
    findings = tuple(replace(one, message=translated(one.message, lang)) for one in report.findings)
    return replace(report, verdict=translated(report.verdict, lang), findings=findings, lang=lang)
