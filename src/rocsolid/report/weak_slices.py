"""The slices that a search finds a model weak on."""

import itertools
from collections.abc import Mapping
from typing import Any

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.measures.registry import measure_of
from rocsolid.render.blocks import Block, Bullets, Section
from rocsolid.render.page.layout import Card, Chapter, Figures
from rocsolid.report.contents import PAGE_ROWS, TEXT_ROWS
from rocsolid.results.errors import InputError, counted, joined, more, option
from rocsolid.results.estimate import Estimate, with_interval
from rocsolid.results.language import clauses, phrases, sentences, tr
from rocsolid.results.report import ReportData
from rocsolid.results.text import decimal, p_text, percent
from rocsolid.results.weak_slices import SliceSearch, WeakSlice, in_words

_ERRORS = {"fnr": tr("misses"), "fpr": tr("false alarms")}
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
    if found[most:]:
        items.append(tr("{n:,} more are in the JSON.", n=len(found) - most))
    none = (
        tr("No slice is worse than chance explains.")
        if search.features
        else tr("No column is fit to search.")
    )
    opening: Block = Bullets(items) if items else none
    return [Section(tr("Weak slices"), [opening, _method(search, bool(found))])]


def on_page(report: ReportData, figures: Figures) -> Chapter:
    """The list, beside its figure."""
    cards = [Card(section) for section in describe(report, PAGE_ROWS)]
    return Chapter("weak-slices", tr("Weak slices"), [*cards, *figures.of("weak-slices")])


def _sentence(report: ReportData, one: WeakSlice) -> str:
    where = in_words(one.where)
    other = tr("{value} in the other rows", value=decimal(one.rest))
    if one.against_value is not None:
        other = tr("{value} for {slice}", value=decimal(one.against_value), slice=one.against)
    text = tr(
        "{slice} ({size}): {metric} {value}, against {other} (adjusted {test}).",
        slice=phrases([one.model, where]) if len(report.models) > 1 else where,
        size=phrases([counted(one.rows, "row"), percent(one.rows / report.rows)]),
        metric=measure_of(one.metric).in_prose,
        value=with_interval(Estimate(one.value, one.low, one.high)),
        other=other,
        test=p_text(one.p_adjusted),
    )
    return sentences(text, _errors(one))


def _errors(one: WeakSlice) -> str | None:
    """How many errors a slice adds, and how many of the other kind it saves."""
    if one.added_errors is None or one.saved_errors is None:
        return None
    errors = tr("errors")
    kinds = joined([_ERRORS.get(name, errors) for name in filter(None, (one.metric, one.also))])
    added = one.added_errors + one.saved_errors
    if one.saved_errors <= added / 5:
        return tr("That is about {n:,.0f} more {errors}.", n=added, errors=kinds)
    return tr(
        "That is about {n:,.0f} more {errors}, for {saved:,.0f} fewer {others}.",
        n=added,
        errors=kinds,
        saved=one.saved_errors,
        others=_ERRORS.get(_OTHER.get(one.metric, ""), errors),
    )


def _method(search: SliceSearch, found: bool) -> str:
    by_reason = sorted(search.left_out.items(), key=lambda item: item[1])
    groups = []
    for reason, own in itertools.groupby(by_reason, lambda item: item[1]):
        names = [name for name, _ in own]
        shown = [*names[:5], *([more(len(names) - 5)] if names[5:] else [])]
        groups.append(tr("{columns} ({reason})", columns=joined(shown), reason=reason))
    return sentences(
        tr(
            "Searched {columns} on {rows}, and tested on the other {others:,}.",
            columns=counted(len(search.features), "column"),
            rows=counted(search.searched, "row"),
            others=search.confirmed,
        ),
        tr("The figures are for all the rows.") if found else None,
        tr("Left out {columns}.", columns=clauses(groups)) if groups else None,
    )
