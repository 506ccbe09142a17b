"""Find the families of columns that hold one model's score for each class."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from rocsolid.inputs.classes import plain_pair
from rocsolid.results.errors import joined, listed, option, quoted
from rocsolid.results.language import phrases, sentences, tr
from rocsolid.results.report import warning
from rocsolid.results.types import Array, Label
from rocsolid.tables.roles import relations
from rocsolid.tables.roles.columns import Columns
from rocsolid.tables.roles.families import Field, families, matching, patterns
from rocsolid.tables.roles.true_classes import TrueClasses
from rocsolid.tables.roles.unsettled import UnsettledError
from rocsolid.tables.vocabulary import loose, parse_name

_VERSION = re.compile(r"(?i)(?<![a-z])(v|ver|version|m|model|run|seed|fold|epoch)[ _.-]?\{\}")
_MOST_COLUMNS = 2000


def members(columns: Columns, field: Field, truth: TrueClasses) -> Field:
    """A pattern's columns that are class scores. A class that no row has keeps its column."""
    parts = {n: c for n, c in zip(field.columns, field.classes, strict=True) if columns[n].numeric}
    known = [name for name, part in parts.items() if loose(part) in truth.classes]
    if known and len(known) < len(parts):
        of_known, of_all = (_are_a_distribution(columns, [*names]) for names in (known, parts))
        if not of_all and (of_known or field.title == "{}"):
            every = truth.all_classes
            by_number = not of_known and all(part.isdecimal() for part in every)
            parts = {
                n: c for n, c in parts.items() if loose(c) in every or (by_number and c.isdecimal())
            }
    return Field(field.title, tuple(parts), tuple(parts.values())) if len(parts) > 1 else field


def named_after_classes(
    columns: Columns, numeric: list[str], classes: set[str], truth: TrueClasses
) -> list[Field]:
    """The families that are named after the classes, and whose numbers bear that out."""
    found = []
    for field in families(numeric, classes):
        words = parse_name(field.title)
        worded = words.has("score", "pred", "confidence") or not words.extra
        if worded or _are_a_distribution(columns, field.columns):
            whole = members(columns, matching(field.title, columns.free), truth)
            scored = words.has("score") or any(columns[name].fractional for name in whole.columns)
            if scored and not (len(classes) == 2 and _are_models(columns, whole, truth)):
                found.append(columns.take(whole))
    return found


def _are_models(columns: Columns, field: Field, truth: TrueClasses) -> bool:
    """Whether columns that are numbered like two classes are in fact a score of each model."""
    if truth.is_multilabel or field.title == "{}" or _are_a_distribution(columns, field.columns):
        return False
    first, second = (columns[name].numbers for name in field.columns[:2])
    by_number = field.classes[0].isdecimal()
    if by_number and (len(field.columns) > 2 or _VERSION.search(field.title)):
        return True
    between, few = relations.correlation(first, second), len(first) <= 5
    if few or parse_name(field.title).has("raw") or between < -max(0.2, 2 / len(first) ** 0.5):
        return False
    chances = all(columns[name].probabilities for name in field.columns)
    if truth.codes is not None and not chances and relations.pull_apart(truth.codes, first, second):
        return False
    if by_number and between > 0.2:
        return True
    as_models = [option("score", name) for name in field.columns]
    message = sentences(
        tr(
            "{columns} are named after the classes, but their rows do not add up to 1.",
            columns=listed(field.columns),
        ),
        tr("They are read as two models.")
        if by_number
        else tr("They are read as the class scores of one model."),
        tr(
            "Settle it with {one} for one model, or {two} for two.",
            one=option("score", field.title),
            two=tr("{one} with {other}", one=phrases(as_models[:-1]), other=as_models[-1]),
        ),
    )
    columns.warnings.append(warning("unsure-scores", message, columns=list(field.columns)))
    return by_number


def _are_a_distribution(columns: Columns, names: Sequence[str]) -> bool:
    return relations.add_up_to_one(_matrix(columns, names))


def _matrix(columns: Columns, names: Sequence[str]) -> Array:
    return relations.side_by_side(map(columns.__getitem__, names))


def numbered(
    columns: Columns, names: Sequence[str], classes: set[str], labelled: bool
) -> list[Field]:
    """Columns such as p0, p1 and p2 whose rows add up to 1, or that are as many as 3+ classes.

    Unless the user has `labelled` them, their numbers must be the classes.
    """
    found = []
    for field in _families(columns, names, len(classes)):
        if all(part.isdecimal() for part in field.classes) and (
            len(classes) > 2 or _are_a_distribution(columns, field.columns)
        ):
            if not labelled and not classes <= set(field.classes):
                raise _unmatched(field, classes, [sorted(classes)])
            found.append(columns.take(field))
    return found


def named_beside_numbers(columns: Columns, names: Sequence[str], truth: TrueClasses) -> list[Field]:
    """Columns whose rows add up to 1, and that name the classes where the truth numbers them."""
    return [
        columns.take(_with_numbers(columns, field, truth))
        for field in _families(columns, names, len(truth.numbers))
        if _are_a_distribution(columns, field.columns)
    ]


def _families(columns: Columns, names: Sequence[str], classes: int) -> Iterator[Field]:
    """The patterns with a column for each class, the most telling first, while those are free."""
    digits = matching("{}", [name for name in names if name.isdecimal()])
    fields = [*patterns(names[:_MOST_COLUMNS]).values(), digits]
    for field in sorted(fields, key=lambda one: (-len(one.columns), -len(one.title))):
        if len(field.columns) >= max(classes, 2) and {*field.columns} <= {*columns.free}:
            yield field


def _with_numbers(columns: Columns, field: Field, truth: TrueClasses) -> Field:
    """Give named columns the truth's numbers, in their own order if the scores bear that out."""
    width, numbers = len(field.columns), truth.numbers
    if len(numbers) != width:
        first = 0 if numbers[-1] < width else 1
        numbers = list(range(first, first + width))
    order = list(field.classes)
    if not set(truth.numbers) <= set(numbers):
        raise _unmatched(field, truth.classes, [])
    if numbers == [0, 1] and (pair := _negative_first(order)):
        return field._replace(classes=tuple(str(pair.index(name)) for name in order))
    scores, places = _matrix(columns, field.columns), truth.places_among(numbers)
    in_order = True
    if places is not None and not relations.fit_in_order(places, scores):
        best = [np.nanmean(scores[places == at], axis=0).argmax() for at in np.unique(places)]
        if sorted(best) != [*range(width)]:
            raise _unmatched(field, truth.classes, [])
        order, in_order = [order[at] for at in best], False
    pairs = [
        tr("{number} is {name}", number=number, name=quoted(name))
        for number, name in zip(numbers, order, strict=True)
    ]
    shown = joined(pairs[:3])
    if width > 3:
        shown = tr("{some} and so on", some=phrases(pairs[:3]))
    names = ",".join(order if width <= 12 else [*order[:3], "..."])
    message = sentences(
        tr("The truth holds numbers, and the scores are named after classes."),
        tr("They are matched in order: {pairs}.", pairs=shown)
        if in_order
        else tr("They are matched as if the model beats chance: {pairs}.", pairs=shown),
        tr("Settle it with {option}, or with another order.", option=option("labels", names)),
    )
    columns.warnings.append(warning("unsure-classes", message, columns=list(field.columns)))
    return field._replace(classes=tuple(str(numbers[order.index(name)]) for name in field.classes))


def _negative_first(names: Sequence[str]) -> Sequence[Label] | None:
    """Two names as for 0 and 1, if they say which is which: no and yes, or not_ill and ill."""
    negated = [name for name in names if parse_name(name).has("not")]
    if len(negated) == 1:
        return sorted(names, key=lambda name: name not in negated)
    return plain_pair(names)


def _unmatched(field: Field, classes: set[str], orders: Sequence[list[str]]) -> UnsettledError:
    return UnsettledError(
        f"{listed(field.columns, 3)} look like a score for each class, but are not named after "
        f"the classes, {listed(sorted(classes))}. List the classes' names in the order of their "
        "numbers.",
        [{"labels": order} for order in orders if len(order) <= 30],
        [{"labels": ["FIRST", "SECOND", "..."]}],
    )
