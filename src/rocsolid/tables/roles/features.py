"""Choose the columns to search for weak slices, and their bins."""

import datetime
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rocsolid.inputs.features import MOST_VALUES, Feature, Features
from rocsolid.results.errors import InputError, joined, option, quoted
from rocsolid.results.language import reworded, tr
from rocsolid.tables.cells.dates import DateError, read_date
from rocsolid.tables.cells.style import Style, form_of
from rocsolid.tables.cells.where import ColumnTest, Where
from rocsolid.tables.roles.columns import Columns
from rocsolid.tables.roles.plan import ReadPlan
from rocsolid.tables.roles.profile import Profile
from rocsolid.tables.roles.styles import style_of_feature
from rocsolid.tables.roles.true_classes import Distinct
from rocsolid.tables.rows import ColumnSpec
from rocsolid.tables.vocabulary import OF_ERRORS, words_of

MOST_FEATURES = 500
_FEW_CODES = 20  # Whole numbers of no more values may be codes, and are tried as both.
_LEAST_CELLS, _MOST_WORDS = 3, 3
_TIME = re.compile(r"[0-2][0-9](:[0-5][0-9]){1,2}")


def with_features(plan: ReadPlan, sides: Sequence[Columns], distinct: Distinct) -> ReadPlan:
    """The plan with features: the columns that were named, or else any that only describe rows."""
    describing = {*plan.sliced, *plan.where, *plan.prices.values()} - {*plan.splits.values()}
    used = {spec.column for own in plan.specs for spec in own if spec not in describing}
    named = plan.named
    specs, found = feature_specs(sides, used, named.features or (), named.date_order, distinct)
    more = zip(plan.specs, [*specs, []], strict=False)
    return replace(
        plan,
        specs=[own + added for own, added in more],
        features=found._replace(where=tuple(map(str, named.where))),
    )


def feature_specs(
    sides: Sequence[Columns],
    used: set[str],
    chosen: Sequence[str],
    date_order: str | None,
    distinct: Distinct,
) -> tuple[list[list[ColumnSpec]], Features]:
    """For each table, how to read its features: those `chosen`, or else all but the `used`."""
    specs: list[list[ColumnSpec]] = [[] for _ in sides]
    left_out: dict[str, str] = {}
    for at, name in _columns(sides, used, chosen):
        side, why = sides[at], None if chosen else _why_not(sides[at][name])
        if not why:
            try:
                style = style_of_feature(side.table, name, date_order, distinct)
                found = [*_features(side[name], style, bool(chosen))]
                specs[at] += [
                    ColumnSpec(name, "feature", "values", feature=f, style=style) for f in found
                ]
                why = None if found else tr("no values that a test can part")
            except _UnfitError as error:
                (why,) = error.args
        if why and chosen:
            raise InputError(f"{option('feature', name)} cannot be searched, having {why}.")
        left_out |= {name: why} if why else {}
    each = tuple(spec.feature for own in specs for spec in own if spec.feature)
    if not each:
        reasons = [f"{quoted(name)} ({why})" for name, why in left_out.items()][:6]
        spare = f" It left out {joined(reasons)}." if left_out else ""
        raise InputError(
            f"{option('find_slices', True)} finds no column to search in {sides[0].table.name}."
            f"{spare} Add columns that describe the rows, or name some with {option('feature')}."
        )
    return specs, Features(each, left_out)


class _UnfitError(Exception):
    """Why a column cannot be binned."""


def _columns(
    sides: Sequence[Columns], used: set[str], chosen: Sequence[str]
) -> list[tuple[int, str]]:
    """Each column, after the place of the first table that has it."""
    places: dict[str, int] = {}
    for name in chosen:
        at = next((at for at, side in enumerate(sides) if side.find(name)), 0)
        places[sides[at].title("feature", name)] = at
    for at, side in enumerate(() if chosen else sides):
        counts = Counter(side.table.names)
        for name in (name for name in counts if name and name not in used and counts[name] == 1):
            places.setdefault(name, at)
    if len(places) > MOST_FEATURES:
        raise InputError(
            f"There are {len(places):,} columns to search, and the limit is {MOST_FEATURES}. Name "
            f"some with {option('feature')}."
        )
    return [(at, name) for name, at in places.items()]


def _why_not(column: Profile) -> str | None:
    """Why a column's name and cells say that it describes no case."""
    name, words, cells = column.parsed_name, set(words_of(column.name)), column.filled
    if column.width and len(column.distinct) > _FEW_CODES:  # Fewer may be bins, as "(0, 5]" is.
        return tr("lists")
    if words & OF_ERRORS["sure"] or (words and words <= OF_ERRORS["alone"]):
        return tr("the errors, restated")
    of_a_model = name.has("score", "confidence") and (column.probabilities or not name.extra)
    if of_a_model or name.has("pred"):
        return tr("a model's output")
    all_differ = len(set(cells)) > 0.9 * len(cells) > 20
    if (
        "unnamed" in words
        or column.counts_rows
        or (name.has("id") and len(set(cells)) > len(cells) / 4)
    ):
        return tr("ids")
    if all_differ and sum(cell.count(" ") for cell in cells) > 3 * len(cells):
        return tr("prose")
    return None


def _features(column: Profile, style: Style, chosen: bool) -> Iterator[Feature]:
    """The column as edges, as codes, or as both."""
    name, cells = column.name, [cell for cell in column.cells if not style.lacks(cell)]
    if Where.of(f"{name}>=0").column != name:
        raise _UnfitError(tr("a name with =, < or >, which no test can spell"))
    counts = Counter(cells)
    words = () if style.kind == "text" else tuple(c for c in counts if form_of(c) == "text")
    few = style.kind == "number" and not column.fractional and len(counts) <= _FEW_CODES
    edges = [] if style.codes else _edges(column, cells, style)  # Postcodes have no order.
    if len(words) > _MOST_WORDS and not few:
        raise _UnfitError(tr("many kinds of text among its numbers or dates"))
    if edges and len(words) <= _MOST_WORDS and not (few and len(counts) == 2):
        yield Feature(name, tuple(edges), True, chosen, words)
    if not (few or style.codes or style.kind == "text"):
        return
    least = min(_LEAST_CELLS, 1 + len(cells) // 100)
    # Numbers come first, so that a Binner need not leave them to Python.
    common = sorted((c for c, n in counts.most_common() if n >= least), key=words.__contains__)
    values = _categories(name, common, style)
    if sum(counts[one] for one in values) >= len(cells) / 10 or chosen:
        if values and (len(counts) > 1 or len(cells) < len(column.cells) or chosen):
            yield Feature(name, tuple(values), False, chosen)
    elif not edges:
        raise _UnfitError(tr("text that nearly all differs"))


def _edges(column: Profile, cells: Sequence[str], style: Style) -> list[str]:
    if style.kind != "text":
        return _day_edges(cells, style) if style.kind == "date" else _number_edges(column, style)
    if style.order:
        return list(style.order[1:]) if len(style.order) <= MOST_VALUES else []
    if len({*map(len, cells)}) == 1 and all(map(_TIME.fullmatch, cells)):
        times = sorted({*cells})  # Such times of day go by the alphabet.
        return times[1 :: len(times) // MOST_VALUES + 1]
    return []


def _categories(name: str, cells: Sequence[str], style: Style) -> list[str]:
    """The first of each set of cells that a test takes for one, where a test can spell it."""
    found: dict[str, ColumnTest] = {}
    for cell in cells:
        where = Where(name, "=", cell)
        if Where.of(str(where)) == where and not any(one.holds(cell) for one in found.values()):
            found[cell] = ColumnTest(where, style)
        if len(found) == MOST_VALUES:
            break
    return list(found)


def _cuts(values: Sequence[float]) -> Iterator[tuple[float, float]]:
    """For each edge, a range of values that it may be above the first of, and up to the second."""
    ordered = np.sort(values)
    if len(distinct := np.unique(ordered)) > MOST_VALUES + 1:
        # The places are closer together in the tails, where a weak slice tends to be small.
        even = np.linspace(0, 1, MOST_VALUES + 1)
        shares = (even + (1 - np.cos(np.pi * even)) / 2) / 2
        distinct = np.unique(ordered[(shares * (len(ordered) - 1)).round().astype(int)])
    return itertools.pairwise(distinct.tolist())


def _number_edges(column: Profile, style: Style) -> list[str]:
    """The roundest number in each range."""
    numbers = column.numbers
    if style.marks != {"."} or any("," in cell for cell in column.distinct):
        numbers = np.array([style.number(cell) for cell in column.cells], np.float64)
    values = numbers[np.abs(numbers) < 2**53].tolist()
    edges = []
    for low, high in _cuts(values):
        digits = -math.floor(math.log10(max(abs(low), abs(high)))) - 1
        while not (edge := math.floor(high * 10.0**digits) / 10.0**digits) > low and digits < 300:
            digits += 1
        text = np.format_float_positional(float(f"{edge:.15g}") + 0.0, trim="-")
        # Among thousands marks, a point before three digits would be in doubt.
        edges.append(
            f"{text}0" if style.thousands == "." and len(text.partition(".")[2]) == 3 else text
        )
    return [edge for edge, _ in itertools.groupby(edges)]


def _day_edges(cells: Sequence[str], style: Style) -> list[str]:
    """In each range, the first day of a month if there is one, or else its last day."""
    try:
        dates = [read_date(cell, style.orders) for cell in cells]
    except DateError as error:
        why = f"a date that {str(error).partition('.')[0]}"
        raise _UnfitError(reworded(tr("a date that cannot be read"), why)) from None
    days = [datetime.date(*one.start()).toordinal() for one in dates if one]
    ends = ((low, datetime.date.fromordinal(int(high))) for low, high in _cuts(days))
    return [
        (first if (first := last.replace(day=1)).toordinal() > low else last).isoformat()
        for low, last in ends
    ]
