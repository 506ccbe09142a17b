"""The Report that `evaluate` returns."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.lookup import look_up, request
from rocsolid.render.long_table import long_table
from rocsolid.render.plain_data import report_dict
from rocsolid.render.text import sections_text
from rocsolid.report import sections
from rocsolid.results.expressions import parse_expression
from rocsolid.results.files import replacing
from rocsolid.results.report import ReportData


@dataclass(frozen=True, eq=False, repr=False)
class Report(ReportData):
    """The evaluation of one or more models. Print it, or ask it for a number.

    A report made from rows in memory keeps a copy of them, so that it can answer for any metric.
    `to_dict` gives the small form to store.
    """

    _state: Evaluation

    def get(
        self,
        metric: str,
        *,
        model: str | None = None,
        label: Any = None,
        slice: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Any:
        """The Estimate of any metric, as in `get("recall", label="cat", slice={"month": 3})`.

        The keywords are the qualifiers of an expression, `minus=` and `each=` among them.
        """
        parsed = parse_expression(metric)
        given = {
            key: value for key, value in (("model", model), ("label", label)) if value is not None
        }
        qualifiers = {**parsed.qualifiers, **given, **options}
        asked = request(self._state.schema, parsed.metric, qualifiers, slice)
        return look_up(self._state, asked, parsed.end)

    def __getitem__(self, expression: str) -> Any:
        """The Estimate that an expression names. With `.low` or `.high` it is that end, a float,
        and with `each=` a dict by slice or class."""
        return self.get(expression)

    __iter__ = None  # Otherwise Python would try report[0], report[1] and so on.

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data, ready for `json.dump`."""
        return report_dict(self)

    def to_pandas(self) -> Any:
        """Every estimate as a row of one long DataFrame."""
        return long_table(self).to_pandas()

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str | None:
        """Write the report as one page that works offline. With no path, return the page."""
        page = sections.page(self)
        if path is None:
            return page
        with replacing(path) as file:
            file.write(page.encode(errors="replace"))
        return None

    def _repr_html_(self) -> str:
        from rocsolid.render.page.build import framed

        return framed(sections.page(self))

    def __arrow_c_stream__(self, requested_schema: object = None) -> Any:
        return long_table(self).__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        return sections_text(sections.describe(self))
