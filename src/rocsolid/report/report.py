"""The Report that `evaluate` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rocsolid.render.long_table import long_table
from rocsolid.render.plain_data import report_dict
from rocsolid.render.text import report_text
from rocsolid.report.evidence import Evidence
from rocsolid.report.lookup import look_up
from rocsolid.results.estimate import Estimate
from rocsolid.results.expressions import parse_expression
from rocsolid.results.report import ReportData


@dataclass(frozen=True, eq=False, repr=False)
class Report(ReportData):
    """The evaluation of one or more models. Print it, or ask it for a number.

    A report made from rows in memory keeps a copy of them, so that it can answer for any metric.
    `to_dict` gives the small form to store.
    """

    _evidence: Mapping[str, Evidence]

    def get(
        self, metric: str, *, model: str | None = None, label: Any = None, **options: Any
    ) -> Estimate:
        """Any registered metric, such as `get("recall", model="new", label="cat")`."""
        given = {
            key: value for key, value in (("model", model), ("label", label)) if value is not None
        }
        return look_up(self._evidence, metric, given | options)

    def __getitem__(self, expression: str) -> Any:
        """The Estimate that an expression names; with `.low` or `.high`, that end as a float."""
        parsed = parse_expression(expression)
        estimate = look_up(self._evidence, parsed.metric, parsed.qualifiers)
        return getattr(estimate, parsed.end) if parsed.end else estimate

    __iter__ = None  # Otherwise Python would try report[0], report[1] and so on.

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data, ready for `json.dump`."""
        return report_dict(self)

    def to_pandas(self) -> Any:
        """Every estimate as a row of one long DataFrame."""
        return long_table(self).to_pandas()

    def __arrow_c_stream__(self, requested_schema: object = None) -> Any:
        return long_table(self).__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        return report_text(self)
