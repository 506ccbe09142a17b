"""Decide which columns hold each model's scores and predicted labels."""

from collections.abc import Sequence
from typing import NamedTuple

from rocsolid.inputs.classes import plain_pair
from rocsolid.results.errors import InputError, listed, option, quoted
from rocsolid.results.language import tr
from rocsolid.results.report import warning
from rocsolid.tables.roles import class_scores, mismatches, relations
from rocsolid.tables.roles.columns import Columns
from rocsolid.tables.roles.families import Field, are_merged, families, named_class
from rocsolid.tables.roles.plan import Named
from rocsolid.tables.roles.profile import Profile
from rocsolid.tables.roles.true_classes import TrueClasses
from rocsolid.tables.roles.unsettled import UnsettledError, Way
from rocsolid.tables.vocabulary import loose, parse_name, words_of

_MOST_COLUMNS = 200  # To look into, where no name points to a role.


class Models(NamedTuple):
    """The scores and the predicted labels. Equal numbers of each pair in order.

    `unsure` is "score" or "pred" if that is to be used only if it proves to be the same model's.
    """

    scores: list[Field]
    preds: list[Field]
    unsure: str | None


def find_models(
    columns: Columns, truth: TrueClasses, named: Named, decisions: Sequence[str]
) -> Models:
    """The models' columns. `decisions` are known to be predictions, whatever their names."""
    score, pred = named.score, named.pred
    preds = [columns.take(columns.named("pred", name, True)) for name in pred]
    scores = [columns.named("score", name, True) for name in score]
    scores = [
        columns.take(class_scores.members(columns, f, truth) if f.classes else f) for f in scores
    ]
    unsure = "pred" if score and not pred else "score" if pred and not score else None
    if not pred:
        preds = _find_preds(columns, truth, bool(score), decisions, named.conventions.invalid)
        preds = [f for f in preds if not score or f.classes or _may_match(columns[f.title], truth)]
    if not score and len(pred) < 2:
        scores = _find_scores(columns, truth, preds, named)
    if not preds and len(scores) < 2 and (left := _left_over(columns, truth, bool(scores))):
        preds = [columns.take(left)]
        unsure = "pred" if scores else None
    if scores and preds and not (score and pred):
        if pred:
            scores = scores if len(scores) == 1 else []
        else:
            preds = _paired(scores, preds)
    if not score and not preds and len(scores) == 1 and not scores[0].classes:
        _check_not_confidence(columns, columns[scores[0].title], truth, named)
    if not scores and not preds:
        columns.refuse(
            "No column is plainly a score or a predicted label.",
            "score",
            _likely_scores(columns, truth),
            [{"pred": name} for name in holding_the_classes(columns, truth)],
        )
    if scores and preds and len(scores) != len(preds):
        raise InputError(
            f"There are {len(scores)} of {option('score')} and {len(preds)} of {option('pred')}. "
            "Give the same number of each, in the same order, or only one kind."
        )
    if len(titles := [field.model for field in scores or preds]) > len(set(titles)):
        raise InputError(
            f"Two of the models {listed(titles)} have the same name. Name each column once."
        )
    for field in scores:
        mismatches.check_not_ranked(columns, field, truth)
    is_confidence = named.conventions.of_answers and any(
        parse_name(f.title).has("confidence") for f in scores
    )
    if not (score or pred or unsure or is_confidence) and len(scores) == len(preds) == 1:
        mismatches.check_followed(columns, scores[0], preds[0])
    return Models(scores, preds, unsure)


def holding_the_classes(columns: Columns, truth: TrueClasses) -> list[str]:
    """The free columns that could be predictions by their content."""
    names = [n for n in columns.plain()[:_MOST_COLUMNS] if not parse_name(n).is_attribute]
    return [n for n in names if columns[n].holds_classes and _labels(columns[n]) <= truth.spellings]


def _likely_scores(columns: Columns, truth: TrueClasses) -> list[str]:
    """The columns of numbers, probabilities first."""
    names = [name for name in columns.plain()[:_MOST_COLUMNS] if columns[name].numeric]
    names = [name for name in names if len(columns[name].classes) > 2]
    return sorted(names, key=lambda name: not columns[name].probabilities)


def _labels(column: Profile) -> set[str]:
    return {name.removeprefix("label ") for name in column.classes}


def _may_match(column: Profile, truth: TrueClasses) -> bool:
    """Whether a column's labels could be predictions of the classes, in some spelling."""
    own = _labels(column)
    return not own.isdisjoint(truth.spellings) or plain_pair(sorted(own)) is not None


def _paired(scores: list[Field], preds: list[Field]) -> list[Field]:
    """Predicted labels in the order of the scores whose names share their own words."""
    if len(scores) == len(preds) == 1:
        return preds
    by_words = {parse_name(field.title).extra: field for field in preds}
    ordered = [by_words.get(parse_name(field.title).extra) for field in scores]
    return [field for field in ordered if field] if all(ordered) else []


def _left_over(columns: Columns, truth: TrueClasses, has_scores: bool) -> Field | None:
    """Predictions that no word calls so: a second "label", as Hugging Face writes; or, where there
    is no score, the only other column, the truth's namesakes, or the one that resembles it."""
    if truth.field.classes:
        namesakes = not has_scores and {*truth.field.columns} <= {*columns.free}
        return truth.field if namesakes else None
    plain = columns.plain()
    others = [n for n in plain if not parse_name(n).has("true") and not columns[n].scores]
    others = [n for n in others if columns[n].classes and _labels(columns[n]) <= truth.spellings]
    names = [n for n in others if parse_name(n).has("label") or n.endswith(truth.field.title)]
    names = [name for name in names if columns[name].holds_classes or len(words_of(name)) == 1]
    if not has_scores and len(plain) <= 1:
        names = others
    elif not has_scores and not names and (own := truth.column) and own.parsed_name.has("true"):
        names = [name for name in others if own.resembles(columns[name])]
    return Field.single(names[0]) if len(names) == 1 else None


def _check_not_confidence(
    columns: Columns, score: Profile, truth: TrueClasses, named: Named
) -> None:
    """Refuse a score that looks like the confidence of a prediction which was not found."""
    many = len(truth.classes) > 2 and named.pos_label is None and not truth.is_multilabel
    least = 1 / len(truth.classes) if many else 0.5
    if len(score.cells) < 10 or not score.probabilities or score.least < least:
        return
    alike = [n for n in holding_the_classes(columns, truth) if columns[n].classes == truth.classes]
    if not (alike and (many or score.least < 0.6)) and (
        many or not score.parsed_name.has("confidence")
    ):
        return
    own = truth.column
    if own and len(own.cells) >= 2 * relations.ENOUGH_ROWS:
        alike = [name for name in alike if relations.are_associated(own.codes, columns[name].codes)]
    # A mere "label" may be a model's. A column that no word marks is then the truth.
    swap = (
        own is not None
        and not named.truth
        and own.parsed_name.has("label")
        and not own.parsed_name.has("true")
    )
    ways: list[Way] = [{"truth" if swap else "pred": name} for name in alike]
    problem = (
        f"{quoted(score.name)} is never below {'an even share' if many else 'one half'}, so it "
        "may be the confidence of a predicted "
        "class and not a score for one class. Name the truth and the predicted labels; or, if it "
        f"is a score, say so with {option('score', score.name)}."
    )
    raise UnsettledError(problem, ways, [{"pred": "COLUMN"}, {"score": score.name}])


def _find_preds(
    columns: Columns, truth: TrueClasses, optional: bool, decisions: Sequence[str], stray: bool
) -> list[Field]:
    """The predicted labels. Some answers may be `stray` ones, which are no class."""
    names = [
        n for n in columns.having("pred", without=("score", "confidence")) if not columns[n].scores
    ]
    flags = [
        f
        for f in families(names, truth.classes)
        if (not parse_name(f.title).extra or parse_name(f.title).has("pred"))
        and all(columns[name].flags for name in f.columns)
        and (truth.is_multilabel or truth.classes <= set(map(loose, f.classes)))
    ]
    if flags:
        return [columns.take(field) for field in flags]
    names = [n for n in names if stray or not _is_graded(columns[n], truth)] or list(decisions)
    if len(names) > 1 and not truth.is_multilabel:
        names = [name for name in names if _may_match(columns[name], truth)] or names
        names = _without_repeats(columns, names, truth)
    if len(names) > 1 and len({parse_name(name).extra for name in names}) < len(names):
        names = [name for name in names if not parse_name(name).extra] or names
        if len(names) > 1 and not optional:
            columns.refuse(f"{listed(names)} could each be the predicted label.", "pred", names)
        names = [] if optional else names
    return [columns.take(Field.single(name)) for name in names]


def _without_repeats(columns: Columns, names: Sequence[str], truth: TrueClasses) -> list[str]:
    """Leave out a model's second spelling of its prediction, and its second and later choices."""
    kept: list[Profile] = []
    ranked = sorted(names, key=lambda name: -len(columns[name].classes & truth.spellings))
    for column in map(columns.__getitem__, ranked):
        twins = (own for own in kept if own.parsed_name.extra == column.parsed_name.extra)
        if not any(relations.are_one_column(own, column) for own in twins):
            kept.append(column)
    kept.sort(key=lambda column: names.index(column.name))
    first = kept[0]
    if len(truth.classes) > 2 and len(first.cells) >= relations.ENOUGH_ROWS:
        later = [own for own in kept[1:] if relations.agreement(first, own) == 0]
        kept = [own for own in kept if own not in later]
    return [column.name for column in kept]


def _is_graded(column: Profile, truth: TrueClasses) -> bool:
    """Whether a column has too many whole numbers to be two classes, as percentages have."""
    many = column.numeric and len(column.classes) > 3
    return many and len(truth.classes) <= 2 and len(truth.all_classes) <= 2


def _find_scores(
    columns: Columns, truth: TrueClasses, preds: Sequence[Field], named: Named
) -> list[Field]:
    numeric = [name for name in columns.free if columns[name].numeric]
    predicted = {c for field in preds if not field.classes for c in columns[field.title].classes}
    classes = truth.classes | (set() if truth.renamed else predicted)
    complete = len(classes) >= 2 and plain_pair(sorted(classes))
    if len(numeric) > max(len(classes), 1) and not complete:
        classes = classes | truth.all_classes
    if found := class_scores.named_after_classes(columns, numeric, classes, truth):
        return _least_raw(found)
    names = columns.having("score", "confidence", "pred", without=("id", "true"))
    names = [name for name in names if columns[name].numeric or columns[name].width]
    labelled = named.labels is not None
    found = class_scores.numbered(columns, names or numeric, classes, labelled)
    if not found and truth.numbers and not labelled and all(parse_name(n).extra for n in names):
        try:
            found = class_scores.named_beside_numbers(columns, names, truth)
        except UnsettledError:
            if not named.pred:
                raise
    if found:
        return _least_raw(found)
    if len(names) == 1 and not named.pred:
        _check_not_a_feature(columns, names[0], numeric)
    if not names and not preds:
        echoes = [n for n in numeric if n.endswith(truth.field.title) and columns[n].probabilities]
        names = _only_fractions(columns, numeric)
        if len(echoes) == 1 and any(
            n.endswith(truth.field.title) for n in holding_the_classes(columns, truth)
        ):
            names = echoes
    chosen = _choose_scores(columns, names, classes, bool(named.pred))
    if len(chosen) == 1 and not preds:
        _doubt_a_confidence(columns, chosen[0], names)
    _doubt_a_feature(columns, chosen)
    return [columns.take(Field.single(name)) for name in chosen]


def _doubt_a_feature(columns: Columns, chosen: Sequence[str]) -> None:
    """Warn where a column such as "credit_score" is taken for a model beside probabilities."""
    chances = [name for name in chosen if columns[name].probabilities]
    whole = [name for name in chosen if columns[name].numeric and not columns[name].fractional]
    if chances and whole:
        message = tr(
            "{columns} may describe the rows, but is taken for a model's scores. If only the "
            "probabilities are meant, name them, as with {option}.",
            columns=listed(whole),
            option=option("score", chances[0]),
        )
        columns.warnings.append(warning("unsure-scores", message, columns=whole))


def _doubt_a_confidence(columns: Columns, chosen: str, names: Sequence[str]) -> None:
    """Warn where a confidence wins over probabilities, with no prediction for it to be of."""
    others = [name for name in names if name != chosen and columns[name].probabilities]
    if others and parse_name(chosen).has("confidence"):
        message = tr(
            "{column} is taken for the score, but it may be the confidence of a prediction, and "
            "{others} could be meant. Name the score, as with {option}.",
            column=quoted(chosen),
            others=listed(others),
            option=option("score", others[0]),
        )
        columns.warnings.append(warning("unsure-scores", message, columns=[chosen]))


def _check_not_a_feature(columns: Columns, name: str, numeric: list[str]) -> None:
    """Refuse a name such as "credit_score" beside a probability whose name says nothing."""
    if not parse_name(name).extra or columns[name].probabilities or columns[name].width:
        return
    rivals = [n for n in numeric if columns[n].probabilities and not parse_name(n).has("other")]
    if rivals:
        names = [*rivals, name]
        columns.refuse(f"{listed(names)} could each be the score.", "score", names)


def _only_fractions(columns: Columns, numeric: list[str]) -> list[str]:
    """The one column of fractions, if no other column of numbers could be meant."""
    plain = columns.plain()
    names = [name for name in plain if columns[name].scores]
    return names if len(names) == 1 and set(numeric) & set(plain) <= set(names) else []


def _least_raw(fields: list[Field]) -> list[Field]:
    """Probabilities, where a model's logits stand beside them."""
    cooked = [field for field in fields if not parse_name(field.title).has("raw")]
    models = {parse_name(field.title).extra for field in cooked}
    return [
        field for field in fields if field in cooked or parse_name(field.title).extra not in models
    ]


def _choose_scores(
    columns: Columns, names: Sequence[str], classes: set[str], optional: bool
) -> list[str]:
    """One score; or several, where their names differ only in what must be a model's name."""

    def own_words(name: str) -> tuple[str, ...]:
        found = named_class(name, classes)
        return parse_name(found[0] if found and not loose(found[1]).isdecimal() else name).extra

    names = [field.title for field in _least_raw([Field.single(name) for name in names])]
    if are_merged(names):  # Here y is no word for the truth.
        return names
    # A plain name wins over a model's own, but not a band, a decision or a margin over a
    # probability.
    if chances := [n for n in names if columns[n].probabilities and not parse_name(n).has("raw")]:
        names = [n for n in names if own_words(n) or n in chances or columns[n].width]
    pure = [name for name in names if not own_words(name)]
    vectors = [n for n in pure if columns[n].width]
    plain = [n for n in pure if not parse_name(n).has("confidence")]
    pure = vectors or plain or pure
    if len(pure) == 1:
        return pure
    one_kind = len({parse_name(name).kinds for name in names}) == 1
    if len(names) > 1 and not (one_kind and len(set(map(own_words, names))) == len(names)):
        if optional:
            return []
        rivals = pure or names
        likely = [name for name in rivals if name in chances]
        likely = likely if len(likely) > 1 else rivals
        columns.refuse(f"{listed(rivals)} could each be the score.", "score", likely)
    return list(names)
