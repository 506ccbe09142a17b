"""Decide which columns hold each model's scores and predicted labels."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rocsolid.inputs.classes import plain_pair
from rocsolid.results.errors import InputError, listed, option, quoted, retry_with
from rocsolid.tables.roles.columns import Columns
from rocsolid.tables.roles.families import Field, families, matching, named_class, patterns
from rocsolid.tables.roles.profile import Profile, loose_classes, split_list
from rocsolid.tables.vocabulary import loose, parse_name


class Models(NamedTuple):
    """The scores and the predicted labels. Equal numbers of each pair in order.

    `unsure` is "score" or "pred" if that is to be used only if it proves to be the same model's.
    """

    scores: list[Field]
    preds: list[Field]
    unsure: str | None


def sampled_classes(columns: Columns, truth: Field, names: Iterable[str]) -> set[str]:
    """The classes that the truth's sample shows."""
    if truth.classes:
        return set(map(loose, truth.classes))
    column = columns[truth.title]
    if column.indicators:
        return set(map(str, range(column.width)))
    mark = column.list_mark(name_parts(names))
    return (
        loose_classes(part for cell in column.distinct for part in split_list(cell, mark))
        if mark
        else column.classes
    )


def name_parts(names: Iterable[str]) -> set[str]:
    """What could be classes in some column names."""
    return {loose(part) for field in patterns(list(names)[:500]).values() for part in field.classes}


def find_models(
    columns: Columns,
    classes: set[str],
    all_classes: Callable[[], set[str]],
    score: Sequence[str],
    pred: Sequence[str],
    labelled: bool,
) -> Models:
    """The models' columns. `all_classes` reads the whole truth, where the sample may not do."""
    preds = [columns.take(columns.named("pred", name, True)) for name in pred]
    scores = [columns.named("score", name, True) for name in score]
    scores = [
        columns.take(_members(columns, f, classes, all_classes) if f.classes else f) for f in scores
    ]
    unsure = "pred" if score and not pred else "score" if pred and not score else None
    if not pred:
        preds = _find_preds(columns, classes, all_classes, bool(score))
        preds = [
            f for f in preds if not score or f.classes or _may_match(columns[f.title], classes)
        ]
    if not score and len(pred) < 2:
        guessed = {c for field in preds if not field.classes for c in columns[field.title].classes}
        scores = _find_scores(
            columns, classes | guessed, all_classes, bool(preds), labelled, bool(pred)
        )
    if not preds and len(scores) < 2 and (left := _left_over(columns, classes, bool(scores))):
        preds = [columns.take(Field.single(left))]
        unsure = "pred" if scores else None
    if scores and preds and not (score and pred):
        if pred:
            scores = scores if len(scores) == 1 else []
        else:
            preds = _paired(scores, preds)
    if not score and not preds and len(scores) == 1 and not scores[0].classes:
        _check_not_confidence(columns, scores[0].title, classes)
    if not scores and not preds:
        numeric = [
            name
            for name in columns.free[:200]
            if columns[name].numeric and not parse_name(name).has("id", "other")
        ]
        columns.refuse("No column is plainly a score or a predicted label.", "score", numeric)
    if scores and preds and len(scores) != len(preds):
        raise InputError(
            f"There are {len(scores)} of {option('score')} and {len(preds)} of {option('pred')}. "
            "Give the same number of each, in the same order, or only one kind."
        )
    if len(titles := [field.model for field in scores or preds]) > len(set(titles)):
        raise InputError(
            f"Two of the models {listed(titles)} have the same name. Name each column once."
        )
    return Models(scores, preds, unsure)


def _may_match(column: Profile, classes: set[str]) -> bool:
    """Whether a column's labels could be predictions of these classes, in some spelling."""
    own = {name.removeprefix("label ") for name in column.classes}
    return not own.isdisjoint(classes) or plain_pair(sorted(own)) is not None


def _paired(scores: list[Field], preds: list[Field]) -> list[Field]:
    """Predicted labels in the order of the scores whose names share their own words."""
    if len(scores) == len(preds) == 1:
        return preds
    by_words = {parse_name(field.title).extra: field for field in preds}
    ordered = [by_words.get(parse_name(field.title).extra) for field in scores]
    return [field for field in ordered if field] if all(ordered) else []


def _left_over(columns: Columns, classes: set[str], has_scores: bool) -> str | None:
    """A column of the truth's classes that no word calls a prediction: a second "label", as
    Hugging Face writes, or the only other column."""
    others = [
        n
        for n in columns.free
        if not parse_name(n).has("id", "other", "true") and not columns[n].scores
    ]
    alone = not has_scores and len(columns.free) - len(columns.having("id", "other")) <= 1
    names = [
        n
        for n in others
        if (alone or parse_name(n).has("label"))
        and columns[n].classes
        and {c.removeprefix("label ") for c in columns[n].classes} <= classes
    ]
    return names[0] if len(names) == 1 else None


def _check_not_confidence(columns: Columns, name: str, classes: set[str]) -> None:
    """Refuse a score that looks like the confidence of a prediction which was not found."""
    column = columns[name]
    if len(column.cells) < 10 or not column.probabilities or np.nanmin(column.numbers) < 0.5:
        return
    alike = [other for other in columns.free[:200] if columns[other].classes == classes]
    if column.parsed_name.has("confidence") or (alike and np.nanmin(column.numbers) < 0.6):
        ways = [option("pred", other) for other in alike[:2] or ["COLUMN"]]
        raise InputError(
            f"{quoted(name)} is never below one half, so it may be the confidence of a predicted "
            "class and not a score for one class. Name the truth and the predicted labels, or "
            "name "
            "it as the score." + retry_with([*ways, option("score", name)])
        )


def _find_preds(
    columns: Columns, classes: set[str], all_classes: Callable[[], set[str]], optional: bool
) -> list[Field]:
    names = [
        n for n in columns.having("pred", without=("score", "confidence")) if not columns[n].scores
    ]
    flags = [
        f
        for f in families(names, classes)
        if not parse_name(f.title).extra or parse_name(f.title).has("pred")
    ]
    if flags:
        return [columns.take(field) for field in flags]
    names = [name for name in names if not _is_graded(columns[name], classes, all_classes)]
    if len(names) > 1 and len({parse_name(name).extra for name in names}) < len(names):
        pure = [name for name in names if not parse_name(name).extra] or names
        names = [] if optional else [columns.one_of(pure, "pred", "the predicted label", classes)]
    return [columns.take(Field.single(name)) for name in names]


def _is_graded(column: Profile, classes: set[str], all_classes: Callable[[], set[str]]) -> bool:
    """Whether a column has too many whole numbers to be two classes, as percentages have."""
    return (
        column.numeric and len(column.classes) > 3 and len(classes) <= 2 and len(all_classes()) <= 2
    )


def _rise_together(columns: Columns, field: Field) -> bool:
    """Whether two columns move as two models' scores do, and not as two classes' scores do."""
    first, second = (
        np.nan_to_num(columns[name].numbers, posinf=0, neginf=0).clip(-1e100, 1e100)
        for name in field.columns[:2]
    )
    first, second = first - first.mean(), second - second.mean()
    return len(first) > 5 and bool(
        (first * second).sum() > 0.2 * np.sqrt((first**2).sum()) * np.sqrt((second**2).sum())
    )


def _members(
    columns: Columns, field: Field, classes: set[str], all_classes: Callable[[], set[str]]
) -> Field:
    """A pattern's columns that are class scores. A class that no row has keeps its column."""
    parts = {n: c for n, c in zip(field.columns, field.classes, strict=True) if columns[n].numeric}
    known = [name for name, part in parts.items() if loose(part) in classes]
    if len(known) < len(parts):
        sums = [
            np.nanmedian(np.nan_to_num(sum((columns[n].numbers for n in names), np.zeros(1))))
            for names in (known, parts)
        ]
        if abs(sums[1] - 1) > 0.02 and (abs(sums[0] - 1) <= 0.02 or field.title == "{}"):
            every = all_classes()
            numbered = all(part.isdecimal() for part in every)
            parts = {
                n: c
                for n, c in parts.items()
                if loose(c) in every or (numbered and c.isdecimal() and abs(sums[0] - 1) > 0.02)
            }
    return Field(field.title, tuple(parts), tuple(parts.values())) if len(parts) > 1 else field


def _find_scores(
    columns: Columns,
    classes: set[str],
    all_classes: Callable[[], set[str]],
    has_preds: bool,
    labelled: bool,
    optional: bool,
) -> list[Field]:
    numeric = [name for name in columns.free if columns[name].numeric]
    if (
        len(numeric) > 1
        and len(classes) < len(numeric)
        and (len(classes) < 2 or not plain_pair(sorted(classes)))
    ):
        classes = classes | all_classes()
    if found := _class_scores(columns, numeric, classes, all_classes):
        return _least_raw(found)
    names = columns.having("score", "confidence", "pred", without=("id", "true"))
    names = [name for name in names if columns[name].numeric or columns[name].width]
    if numbered := _numbered_family(columns, names or numeric, len(classes)):
        if labelled or classes <= set(numbered.classes):
            return [columns.take(numbered)]
        raise InputError(
            f"{listed(numbered.columns, 3)} look like a score for each class, but are not named "
            f"after the classes, {listed(sorted(classes))}. Say which class each is for, in order."
            + retry_with([option("labels", ",".join(sorted(classes)[:8]))])
        )
    if len(names) == 1 and not optional:
        _check_not_a_feature(columns, names[0], numeric)
    if not names and not has_preds:
        names = _only_fractions(columns, numeric)
    return [columns.take(field) for field in _choose_scores(columns, names, classes, optional)]


def _class_scores(
    columns: Columns, numeric: list[str], classes: set[str], all_classes: Callable[[], set[str]]
) -> list[Field]:
    """The families of columns that are named after the classes and hold their scores."""
    found = []
    for field in families(numeric, classes):
        words = parse_name(field.title)
        numbered = len(classes) == 2 and field.classes[0].isdecimal() and field.title != "{}"
        if numbered and _rise_together(columns, field):
            continue
        if words.has("score", "pred", "confidence") or not words.extra:
            whole = _members(columns, matching(field.title, columns.free), classes, all_classes)
            if words.has("score") or any(columns[name].fractional for name in whole.columns):
                found.append(columns.take(whole))
    return found


def _check_not_a_feature(columns: Columns, name: str, numeric: list[str]) -> None:
    """Refuse a name such as "credit_score" beside a probability whose name says nothing."""
    if not parse_name(name).extra or columns[name].probabilities or columns[name].width:
        return
    rivals = [n for n in numeric if columns[n].probabilities and not parse_name(n).has("other")]
    if rivals:
        columns.refuse(
            f"{listed([*rivals, name])} could each be the score.", "score", [*rivals, name]
        )


def _only_fractions(columns: Columns, numeric: list[str]) -> list[str]:
    """The one column of fractions, if no other column of numbers could be meant."""
    plain = [name for name in columns.free if not parse_name(name).has("id", "other")]
    names = [name for name in plain if columns[name].scores]
    return names if len(names) == 1 and set(numeric) & set(plain) <= set(names) else []


def _numbered_family(columns: Columns, names: Sequence[str], classes: int) -> Field | None:
    """Columns such as p0, p1 and p2 whose rows add up to 1, or that are as many as 3+ classes."""
    for field in (
        *patterns(names).values(),
        matching("{}", [name for name in names if name.isdecimal()]),
    ):
        if len(field.columns) >= max(classes, 2) and all(
            part.isdecimal() for part in field.classes
        ):
            sums = sum((columns[name].numbers for name in field.columns), np.zeros(1))
            if classes > 2 or np.all(np.abs(sums[~np.isnan(sums)] - 1) < 0.02):
                return field
    return None


def _least_raw(fields: list[Field]) -> list[Field]:
    """Probabilities, where a model's logits stand beside them."""
    cooked = [field for field in fields if not parse_name(field.title).has("raw")]
    models = {parse_name(field.title).extra for field in cooked}
    return [
        field for field in fields if field in cooked or parse_name(field.title).extra not in models
    ]


def _choose_scores(
    columns: Columns, names: Sequence[str], classes: set[str], optional: bool
) -> list[Field]:
    """One score; or several, where their names differ only in what must be a model's name."""

    def own_words(name: str) -> tuple[str, ...]:
        found = named_class(name, classes)
        return parse_name(found[0] if found and not found[1].isdecimal() else name).extra

    names = [field.title for field in _least_raw([Field.single(name) for name in names])]
    # A plain name wins over a model's own, but not a band, a decision or a margin over a
    # probability.
    if chances := [n for n in names if columns[n].probabilities and not parse_name(n).has("raw")]:
        names = [n for n in names if own_words(n) or n in chances or columns[n].width]
    pure = [name for name in names if not own_words(name)]
    vectors = [n for n in pure if columns[n].width]
    plain = [n for n in pure if not parse_name(n).has("confidence")]
    pure = vectors or plain or pure
    if len(pure) == 1:
        return [Field.single(pure[0])]
    alike = len({parse_name(name).kinds for name in names}) == 1 and len(
        set(map(own_words, names))
    ) == len(names)
    if len(names) > 1 and not alike:
        if optional:
            return []
        columns.refuse(f"{listed(pure or names)} could each be the score.", "score", pure or names)
    return [Field.single(name) for name in names]
