"""The slices that a search finds a model weak on."""

import itertools
from collections.abc import Mapping
from typing import Any

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.measures.registry import measure_of
from rocsolid.render.blocks import Block, Bullets, Section
from rocsolid.render.page.layout import Card, Chapter, Figures
from rocsolid.report.contents import PAGE_ROWS, TEXT_ROWS
from rocsolid.results.errors import InputError, counted, joined, option
from rocsolid.results.estimate import Estimate, with_interval
from rocsolid.results.report import ReportData
from rocsolid.results.text import decimal, p_text, percent
from rocsolid.results.weak_slices import SliceSearch, WeakSlice, in_words

_ERRORS = {"fnr": "misses", "fpr": "false alarms"}
_OTHER = {"fnr": "fpr", "fpr": "fnr"}


def plan(evaluation: Evaluation) -> None:
    """Refuse a metric that cannot be searched by, before any long work."""
    if (schema := evaluation.schema).features:
        if schema.abstains or any(model.unlabelled for model in schema.models.values()):
            raise InputError(
                f"{option('find_slices')} needs an answer and a truth in every row. Keep only the "
                f"rows that have both, or name the slices with {option('by')}."
            )
        from rocsolid.search.weak_slices import jobs_of

        jobs_of(evaluation)


def compute(evaluation: Evaluation, later: Mapping[str, Any]) -> dict[str, Any]:
    """The weak slices, if features were given to search."""
    if not evaluation.schema.features:
        return {}
    from rocsolid.search.weak_slices import find

    return dict(zip(("weak_slices", "slice_search"), find(evaluation), strict=True))


def describe(report: ReportData, most: int = TEXT_ROWS) -> list[Section]:
    """A sentence for each slice, and one on the search."""
    if (search := report.slice_search) is None:
        return []
    found = report.weak_slices
    items = [_sentence(report, one) for one in found[:most]]
    items += [f"{len(found) - most:,} more are in the JSON."] if found[most:] else []
    none = (
        "No slice is worse than chance explains."
        if search.features
        else "No column is fit to search."
    )
    opening: Block = Bullets(items) if items else none
    return [Section("Weak slices", [opening, _method(search, bool(found))])]


def on_page(report: ReportData, figures: Figures) -> Chapter:
    """The list, beside its figure."""
    cards = [Card(section) for section in describe(report, PAGE_ROWS)]
    return Chapter("weak-slices", "Weak slices", [*cards, *figures.of("weak-slices")])


def _sentence(report: ReportData, one: WeakSlice) -> str:
    who = f"{one.model}, " if len(report.models) > 1 else ""
    size = f"{counted(one.rows, 'row')}, {percent(one.rows / report.rows)}"
    other = f"{decimal(one.rest)} in the other rows"
    if one.against_value is not None:
        other = f"{decimal(one.against_value)} for {one.against}"
    value = with_interval(Estimate(one.value, one.low, one.high))
    text = (
        f"{who}{in_words(one.where)} ({size}): {measure_of(one.metric).in_prose} {value}, "
        f"against {other} (adjusted {p_text(one.p_adjusted)})."
    )
    if one.added_errors is None or one.saved_errors is None:
        return text
    kinds = joined([_ERRORS.get(name, "errors") for name in filter(None, (one.metric, one.also))])
    more = one.added_errors + one.saved_errors
    fewer = f", for {one.saved_errors:,.0f} fewer {_ERRORS.get(_OTHER.get(one.metric, ''))}"
    fewer = fewer if one.saved_errors > more / 5 else ""
    return f"{text} That is about {more:,.0f} more {kinds}{fewer}."


def _method(search: SliceSearch, found: bool) -> str:
    text = (
        f"Searched {counted(len(search.features), 'column')} on {counted(search.searched, 'row')}, "
        f"and tested on the other {search.confirmed:,}."
    )
    text += " The figures are for all the rows." if found else ""
    by_reason = sorted(search.left_out.items(), key=lambda item: item[1])
    groups = []
    for reason, own in itertools.groupby(by_reason, lambda item: item[1]):
        names = [name for name, _ in own]
        shown = [*names[:5], *([f"{len(names) - 5:,} more"] if names[5:] else [])]
        groups.append(f"{joined(shown)} ({reason})")
    return f"{text} Left out {'; '.join(groups)}." if groups else text
