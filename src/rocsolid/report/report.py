"""The Report that `evaluate` returns."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, get_args, overload

from rocsolid.evaluation.answers import Answers
from rocsolid.evaluation.lookup import look_up, request
from rocsolid.evaluation.risk_coverage import risk_coverage
from rocsolid.render.long_table import TABLES, long_table
from rocsolid.render.plain_data import report_dict
from rocsolid.render.text import sections_text
from rocsolid.report import sections
from rocsolid.report.scores import scores_of, wanted_of
from rocsolid.results.arguments import Metrics
from rocsolid.results.errors import check_choice
from rocsolid.results.estimate import Estimate
from rocsolid.results.expressions import parse_expression
from rocsolid.results.files import write_text
from rocsolid.results.language import Language, in_language
from rocsolid.results.report import ReportData
from rocsolid.results.table import Table
from rocsolid.results.types import LabelLike

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Report(ReportData):
    """The evaluation of one or more models. Print it, or ask it for a number.

    A report made from rows in memory keeps a copy of them, so that it can answer for any metric.
    `to_dict` gives the small form to store.

    Attributes
    ----------
    task : {"binary", "multiclass", "multilabel"}
        The kind of problem.
    verdict, headline : str
        The report in a sentence, and the metric that it rests on.
    models : mapping of str to ModelResult
        Each model on all the rows.
    comparisons, crossings, slices, slice_summaries, gaps, trends, findings, gates : tuple
        Of Comparison, Crossing, SliceResult, SliceSummary, Gap, Trend, Finding and Gate.
    weak_slices : tuple of WeakSlice
        What a search found, the most added errors first.
    slice_search : SliceSearch or None
        How it was made, if there was one.
    baseline : Baseline or None
        The changes since a stored report, if one was given.
    rows, level, labels, positive, prevalence, restated_prevalence, weights, clusters, source
        The rows and settings behind the numbers, which the base class describes.

    Examples
    --------
    >>> import rocsolid as rs
    >>> report = rs.evaluate([0, 1, 0, 1], [0.2, 0.3, 0.4, 0.9], by={"site": list("aabb")})
    >>> report.task, report["roc_auc"].value, report["recall(site=b)"].value
    ('binary', 0.75, 1.0)
    """

    _state: Answers
    _tables: ClassVar[Mapping[str, Callable[[Any], Table]]] = TABLES  # A subclass may have more.

    @overload
    def get(  # type: ignore[overload-overlap]
        self,
        metric: str,
        *,
        model: str | None = None,
        label: LabelLike | None = None,
        slice: Mapping[str, Any] | None = None,
        each: str | tuple[str, str],
        **options: LabelLike | None,
    ) -> dict[Any, Estimate]: ...

    @overload
    def get(
        self,
        metric: str,
        *,
        model: str | None = None,
        label: LabelLike | None = None,
        slice: Mapping[str, Any] | None = None,
        **options: LabelLike | None,
    ) -> Estimate: ...

    def get(
        self,
        metric: str,
        *,
        model: str | None = None,
        label: LabelLike | None = None,
        slice: Mapping[str, Any] | None = None,
        **options: LabelLike | tuple[str, str] | None,
    ) -> Estimate | dict[Any, Estimate]:
        """Any metric, with its interval. The keywords are the qualifiers of an expression.

        Parameters
        ----------
        metric : str
            A metric's name or an expression, such as "f1_macro" or "fbeta(beta=2)".
        model : str, optional
            The model, if there are several.
        label : label, optional
            The class to set against the rest.
        slice : dict, optional
            A slicing column and its value, such as `{"month": 3}`.
        **options
            `average=`; the metric's own, such as `beta=2`; `minus=`, a model to subtract, or
            "baseline"; `each=`, "class" or a slicing column, or a pair of both; `gap=` or `ratio=`,
            a slicing column whose extremes to compare; or `versus=`, a slice to subtract.

        Returns
        -------
        Estimate
            With `each=`, a dict of them by class, by slice, or by (class, slice). For an
            expression that ends in `.low` or `.high`, that end as a float.

        Examples
        --------
        >>> import rocsolid as rs
        >>> report = rs.evaluate([0, 1, 0, 1], [0.2, 0.3, 0.4, 0.9], by={"site": list("aabb")})
        >>> report.get("recall", slice={"site": "b"}).value
        1.0
        >>> {site: found.value for site, found in report.get("recall", each="site").items()}
        {'a': 0.0, 'b': 1.0}
        >>> report.get("recall", gap="site").value
        1.0
        """
        parsed = parse_expression(metric)
        given = {
            key: value for key, value in (("model", model), ("label", label)) if value is not None
        }
        qualifiers = {**parsed.qualifiers, **given, **options}
        asked = request(self._state.schema, parsed.metric, qualifiers, slice)
        evaluation = self._state.answering(asked.measure)
        return look_up(evaluation, asked, parsed.end)  # type: ignore[no-any-return]

    def __getitem__(self, expression: str) -> Estimate:
        """The Estimate that an expression names, as in `report["recall(label=cat)"]`.

        With `.low` or `.high` it is that end, a float, and with `each=` a dict by slice or class.
        A type checker cannot see into the text, so in checked code write `report["recall"].low`
        and `report.get("recall", each="class")`.
        """
        return self.get(expression)

    def score(self, metrics: Metrics | None = None, *, prefix: str = "") -> dict[str, float]:
        """Some metrics as plain floats, ready to log, just as `rocsolid.score` gives them.

        Examples
        --------
        >>> import rocsolid as rs
        >>> rs.evaluate([0, 1, 0, 1], [0.2, 0.3, 0.4, 0.9]).score("roc_auc", prefix="val/")
        {'val/roc_auc': 0.75}
        """
        return scores_of(self._state, wanted_of(metrics), prefix)

    def risk_coverage(self, model: str | None = None) -> Table:
        """The error rate among the answers that a model is surest of. Its area is `aurc`.

        Parameters
        ----------
        model : str, optional
            The model, if there are several. It must have confidences or probabilities.

        Returns
        -------
        Table
            For each distinct `confidence`, from the highest: the `coverage`, which is the share of
            all the rows that are answered at least so surely, and the `risk`, their error rate.

        Examples
        --------
        >>> import rocsolid as rs
        >>> report = rs.evaluate([0, 1, 1, 0], y_pred=[0, 1, 0, 0], confidence=[0.9, 0.8, 0.6, 0.6])
        >>> curve = report.risk_coverage()
        >>> curve.coverage.tolist(), curve.risk.tolist()
        ([0.25, 0.5, 1.0], [0.0, 0.0, 0.25])
        """
        return risk_coverage(self._state, model)

    __iter__ = None  # Otherwise Python would try report[0], report[1] and so on.

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data, ready for `json.dump`."""
        return report_dict(self)

    def to_pandas(self, table: str = "metrics") -> "pd.DataFrame":
        """One of the report's tables as a DataFrame.

        Parameters
        ----------
        table : {"metrics", "comparisons", "baseline", "weak_slices"}, default "metrics"
            "metrics" has a row for every estimate. The others have a row for each Comparison or
            Change, and a column for each of its fields.

        Returns
        -------
        pandas.DataFrame
            A copy of the numbers.

        Examples
        --------
        >>> import rocsolid as rs
        >>> scores = {"new": [0.2, 0.7, 0.4, 0.9], "old": [0.2, 0.3, 0.4, 0.9]}
        >>> frame = rs.evaluate([0, 1, 0, 1], scores).to_pandas(table="comparisons")
        >>> frame.loc[:1, ["a", "b", "metric"]].to_numpy().tolist()
        [['new', 'old', 'roc_auc'], ['new', 'old', 'average_precision']]
        """
        check_choice("table", table, [*self._tables])
        return self._tables[table](self).to_pandas()

    @overload
    def to_html(self, path: None = None, *, lang: Language | None = None) -> str: ...

    @overload
    def to_html(self, path: str | os.PathLike[str], *, lang: Language | None = None) -> None: ...

    def to_html(
        self, path: str | os.PathLike[str] | None = None, *, lang: Language | None = None
    ) -> str | None:
        """The report as one page that works offline.

        Parameters
        ----------
        path : str or path-like, optional
            The file to write, whole or not at all.
        lang : {"en", "zh"}, optional
            The language, if it is not to be the report's own.

        Returns
        -------
        str or None
            The page, if there is no path.

        Examples
        --------
        >>> import rocsolid as rs
        >>> "<html" in rs.evaluate([0, 1, 0, 1], [0.2, 0.3, 0.4, 0.9]).to_html()
        True
        """
        check_choice("lang", lang := lang or self.lang, get_args(Language))
        page = sections.page(replace(self, lang=lang))
        if path is None:
            return page
        write_text(path, page)
        return None

    def _repr_html_(self) -> str:
        from rocsolid.render.page.build import framed

        return framed(sections.page(self))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return long_table(self).__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        with in_language(self.lang):
            return sections_text(sections.describe(self))
