"""Find the truth. A name proposes a column, and the content must bear it out."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple, NoReturn

from rocsolid.inputs.classes import plain_pair
from rocsolid.results.errors import InputError, listed, option, quoted
from rocsolid.results.language import sentences, tr
from rocsolid.results.report import warning
from rocsolid.tables.roles import relations
from rocsolid.tables.roles.columns import Columns
from rocsolid.tables.roles.families import Field, are_merged, families, patterns
from rocsolid.tables.roles.outputs import Outputs
from rocsolid.tables.roles.profile import Profile
from rocsolid.tables.roles.unsettled import UnsettledError
from rocsolid.tables.vocabulary import loose, parse_name, words_of

_MOST_COLUMNS = 200  # To look into, where no name points to the truth.


class Found(NamedTuple):
    """The truth.

    Attributes:
        decisions: The columns that were named like it, but proved to be a model's decisions.
    """

    field: Field
    decisions: Sequence[str] = ()


class TruthSearch:
    """Looks among some `columns`, which are the `predictions`' own unless the truth is apart."""

    def __init__(self, columns: Columns, predictions: Columns, outputs: Outputs) -> None:
        self._columns, self._predictions, self._outputs = columns, predictions, outputs
        self._apart = columns.table is not predictions.table

    def find(self, slices: Sequence[str]) -> Found:
        """The truth. A column that is sliced by is taken only for want of a better."""
        columns = self._columns
        try:
            field = self._among(columns.without(slices))
        except UnsettledError:
            if not any(parse_name(name).has("true", "label") for name in slices):
                raise
            field = self._among(columns)
        if not self._apart and (found := self._beside_decisions(field)):
            return found
        if field.classes:
            return Found(field)
        name = field.title if self._apart else self._against_rivals(field.title, slices)
        name = self._as_outputs_spell_it(name)
        return Found(Field.single(name if self._apart else self._as_predicted(name)))

    def _among(self, columns: Columns) -> Field:
        names = columns.having("true", "label", without=("pred", "score", "confidence"))
        names = [name for name in names if not columns[name].scores]
        if family := self._label_columns(columns, names):
            return family
        names = [name for name in names if parse_name(name).has("sure") or not _is_flag_name(name)]
        # A file may hold a single class, and a class may have a long name; but any rival wins.
        telling = [name for name in names if columns[name].holds_classes or columns[name].width]
        found = _best_named(telling) or self._beside_constants(columns, _best_named(names))
        first = columns[found[0]]
        if not all(relations.are_one_column(first, columns[name]) for name in found[1:]):
            columns.refuse(f"{listed(found)} could each be the truth.", "truth", found)
        spellings = self._outputs.predicted
        return Field.single(max(found, key=lambda name: len(columns[name].classes & spellings)))

    def _beside_constants(self, columns: Columns, named: list[str]) -> list[str]:
        """The truth by content, where any column `named` like it is a constant or prose.

        A plain "label" stays unless the outputs bear on the other, since rows may be of one class.
        """
        is_plain = any(len(words_of(name)) == 1 or _says_true(name) for name in named)
        try:
            found = self._by_content(columns.without(named))
        except UnsettledError as error:
            if is_plain or (named and not error.ways):
                return named
            raise
        if named and not columns[found[0]].holds_classes:
            return named
        if is_plain and (self._apart or not self._outputs.bear_on(columns[found[0]])):
            return named
        if is_plain:
            self._doubt(
                found[0], named[0], tr("{column} tells no rows apart.", column=quoted(named[0]))
            )
        return found

    def _label_columns(self, columns: Columns, names: Sequence[str]) -> Field | None:
        """Columns of 0 and 1 with a score or prediction for each under the same label."""
        if are_merged(names) and relations.agreement(*map(columns.__getitem__, names)) == 1:
            return None
        found = [f for p, f in patterns(names).items() if _is_bare_role(p)]
        if all(parse_name(name).extra for name in names):
            bare = tuple(n for n in columns.free if not parse_name(n).kinds and columns[n].flags)
            found.append(Field("{}", bare, bare))
        for field in sorted(found, key=lambda field: (-len(field.columns), len(field.title))):
            others = self._predictions.free if self._apart else columns.without(field.columns).free
            partners = families(others, set(map(loose, field.classes)))
            if partners and all(columns[name].flags for name in field.columns):
                shared = set(map(loose, partners[0].classes))
                kept = [
                    (name, label)
                    for name, label in zip(field.columns, field.classes, strict=True)
                    if loose(label) in shared or field.title != "{}"
                ]
                return Field(field.title, *map(tuple, zip(*kept, strict=True)))
        return None

    def _by_content(self, columns: Columns) -> list[str]:
        """Where no name says so, the one column that the rest of the table points to."""
        outputs, found = self._outputs, self._candidates(columns)
        # A sample may show only one of two values.
        two_valued = [n for n in found if len(columns[n].classes) == 2 or columns[n].flags]
        unexplained = [name for name in two_valued if not parse_name(name).is_attribute]
        others = [n for n in columns.plain() if n not in outputs.names and not columns[n].scores]
        for chosen in (
            [name for name in columns.free[:_MOST_COLUMNS] if _is_answer_key(columns, name)],
            [name for name in found if self._apart and name in self._predictions.free],
            [name for name in found if outputs.words.intersection(parse_name(name).extra)],
            [name for name in found if _shares_most(columns[name].classes, outputs.predicted)],
            [name for name in found if self._names_the_scores(columns[name])],
            [
                name
                for name in two_valued
                if [name] in (two_valued, unexplained) and _is_flag_name(name)
            ],
            [name for name in found if parse_name(name).has("true") and _has_twin(columns, name)],
            [name for name in found if _is_echoed(columns, name)],
            [name for name in found if len(others) <= 1 and self._stands_alone(name)],
        ):
            if len(chosen) == 1:
                return chosen
        return self._refuse(sorted(found, key=lambda name: name not in two_valued))

    def _candidates(self, columns: Columns) -> list[str]:
        names = [n for n in columns.plain() if not parse_name(n).has("pred", "score", "confidence")]
        return [name for name in names[:_MOST_COLUMNS] if _could_be_truth(columns[name])]

    def _names_the_scores(self, column: Profile) -> bool:
        named = not column.numeric and _shares_most(self._outputs.scored, column.classes)
        return named and column.holds_classes and (self._apart or not self._outputs.decide(column))

    def _stands_alone(self, name: str) -> bool:
        """Whether the only column left may be the truth. One such as sex seldom is."""
        if not parse_name(name).is_attribute:
            return True
        return self._apart or self._outputs.bear_on(self._columns[name])

    def _refuse(self, candidates: Sequence[str]) -> NoReturn:
        columns, outputs = self._columns, self._outputs
        likely = [n for n in candidates if columns[n].holds_classes or columns[n].flags]
        if not self._apart:
            likely = [n for n in likely if not parse_name(n).is_attribute]
            likely = [n for n in likely if not outputs.ignore(columns[n])]
            likely = [n for n in likely if not outputs.decide(columns[n])] or likely
        blanks = (
            [{"truth": "COLUMN"}] if self._apart else [{"truth_file": "FILE"}, {"truth": "COLUMN"}]
        )
        problem = "No column is plainly the truth." if likely else "No column looks like the truth."
        raise columns.unsettled(problem, [{"truth": name} for name in likely], blanks)

    def _beside_decisions(self, field: Field) -> Found | None:
        """Another truth, if these columns only restate the scores and the scores bear on it."""
        columns, outputs = self._columns, self._outputs
        cuts = [n for n in field.columns if not _says_true(n) and outputs.decide(columns[n])]
        if 2 * len(cuts) < len(field.columns):
            return None
        candidates = self._candidates(columns)
        decisions = [name for name in candidates if outputs.decide(columns[name])]
        rivals = [
            n
            for n in candidates
            if n not in (*decisions, *field.columns) and columns[n].holds_classes
        ]
        rivals = [name for name in rivals if not parse_name(name).is_attribute]
        classes = len(columns[field.columns[0]].classes)
        rivals = [name for name in rivals if len(columns[name].classes) == classes]
        named = [n for n in rivals if parse_name(n).has("sure") and not outputs.ignore(columns[n])]
        rivals = _best_named(named) or [n for n in rivals if outputs.bear_on(columns[n])]
        if not rivals:
            return None
        if _is_bare_role(field.title) and not field.classes and not named:
            cause = tr(
                "{columns} can be read off the scores, as a prediction can, and a perfect model's "
                "truth too.",
                columns=listed(cuts),
            )
            self._doubt(field.title, rivals[0], cause)
            return None
        if len(rivals) > 1:
            problem = (
                f"{listed(cuts)} can be read off the scores, as a prediction can, and "
                f"{listed(rivals)} could each be the truth."
            )
            columns.refuse(problem, "truth", rivals)
        cause = tr(
            "{columns} can be read off the scores, as a prediction can.", columns=listed(cuts)
        )
        self._doubt(rivals[0], field.title, cause)
        return Found(Field.single(rivals[0]), field.columns)

    def _against_rivals(self, name: str, slices: Sequence[str]) -> str:
        """Doubt a truth that beat a column which is as likely named, or that is an attribute."""
        columns, outputs = self._columns, self._outputs
        rivals: list[str] = []
        if parse_name(name).has("true") and not _says_true(name):
            rivals += [other for other in columns.having("sure") if _is_bare_role(other)]
        with contextlib.suppress(InputError):
            rivals += self._among(columns).columns if slices else ()
        for rival in rivals:
            other = columns[rival]
            if rival == name or not other.holds_classes or rival in outputs.names:
                continue
            if relations.are_one_column(columns[name], other) or self._is_prediction(name, other):
                continue
            if not parse_name(rival).has("sure") and not outputs.bear_on(other):
                continue
            surer = _is_bare_role(rival) and (
                parse_name(rival).has("sure") or "y" in words_of(rival)
            )
            surer = surer and not parse_name(name).has("sure", "true")
            if surer or (outputs.ignore(columns[name]) and outputs.bear_on(other)):
                name, rival = rival, name
            cause = tr("{columns} could each be the truth.", columns=listed([name, rival]))
            self._doubt(name, rival, cause)
            return name
        pointed_to = outputs.predicted or outputs.words & {*columns[name].classes, *words_of(name)}
        if parse_name(name).is_attribute and not pointed_to:
            message = tr(
                "{column} is taken as the truth only because no other column could be. If the "
                "truth is elsewhere, give {file_option}; if this is it, {option} says so.",
                column=quoted(name),
                file_option=option("truth_file", "FILE"),
                option=option("truth", name),
            )
            columns.warnings.append(warning("unsure-truth", message, truth=name))
        return name

    def _is_prediction(self, truth: str, column: Profile) -> bool:
        """Whether a second "label" is the model's, as Hugging Face writes it."""
        outputs = self._outputs
        if not parse_name(truth).has("true") or outputs.predicted:
            return False
        scores = [self._columns[name] for name in outputs.names]
        return outputs.decide(column) or all(score.may_be_confidence for score in scores)

    def _doubt(self, taken: str, other: str, cause: str) -> None:
        choice = tr(
            "The truth is taken from {column}. Settle it with {one} or {other}.",
            column=quoted(taken),
            one=option("truth", taken),
            other=option("truth", other),
        )
        message = sentences(cause, choice)
        self._columns.warnings.append(warning("unsure-truth", message, truth=taken, rival=other))

    def _as_outputs_spell_it(self, name: str) -> str:
        """Of columns that map one to one, that whose classes the scores or predictions name."""
        columns, outputs = self._columns, self._outputs
        own = columns[name]
        names = columns.having("true", "label", without=("pred", "score", "confidence"))
        twins = [n for n in names[:_MOST_COLUMNS] if relations.are_one_column(own, columns[n])]
        if len(twins) < 2 or _shares_most(outputs.scored, own.classes):
            return name
        fitting = [n for n in twins if _shares_most(outputs.scored, columns[n].classes)]
        # Predictions in another plain pair, as 1 and 0 for yes and no, are translated.
        plain = all(
            plain_pair(sorted(classes)) for classes in (own.classes, outputs.predicted or "0")
        )
        if not plain and own.classes.isdisjoint(outputs.predicted):
            fitting += [n for n in twins if _shares_most(outputs.predicted, columns[n].classes)]
        return next(iter(fitting), name)

    def _as_predicted(self, name: str) -> str:
        """The one column with the predicted classes, if this one has nothing to do with them."""
        columns, predicted = self._columns, self._outputs.predicted
        own = {label.removeprefix("label ") for label in predicted}
        plain = all(plain_pair(sorted(classes)) for classes in (columns[name].classes, own or "0"))
        if (
            len(own) < 2
            or plain
            or columns[name].numeric
            or not own.isdisjoint(columns[name].classes)
        ):
            return name
        found = [n for n in self._candidates(columns) if columns[n].classes == own]
        found = [
            n
            for n in found
            if not parse_name(n).is_attribute and not self._outputs.ignore(columns[n])
        ]
        return (
            found[0]
            if len(found) == 1 and not _says_true(name) and not columns[name].list_mark()
            else name
        )


def _best_named(names: Sequence[str]) -> list[str]:
    """The names that speak most plainly of the truth."""
    bare = [name for name in names if _is_bare_role(name)]
    sure = [name for name in names if parse_name(name).has("sure")]
    for found in (bare, sure):
        if found:
            return [name for name in found if parse_name(name).has("true")] or found
    return []


def _is_bare_role(name: str) -> bool:
    return parse_name(name).is_role and not parse_name(name).extra


def _says_true(name: str) -> bool:
    """Whether a name has a word such as "true" or "actual", which no prediction is called."""
    return parse_name(name).has("outright")


def _is_flag_name(name: str) -> bool:
    return name.lower().startswith(("is_", "is ", "是否"))


def _shares_most(classes: set[str], of: set[str]) -> bool:
    return len(classes & of) > len(of) / 2


def _has_twin(columns: Columns, name: str) -> bool:
    return any(columns[name].resembles(columns[other]) for other in columns.free[:_MOST_COLUMNS])


def _is_answer_key(columns: Columns, name: str) -> bool:
    """Whether it is like "correct_answer", and not like "is_correct"."""
    words = words_of(name)
    return (
        len(words) == 2
        and words[0] == "correct"
        and _could_be_truth(columns[name])
        and not columns[name].flags
    )


def _is_echoed(columns: Columns, name: str) -> bool:
    """Whether outputs are named after it, as "$R-churn" and "$RC-churn" are after "churn"."""
    echoes = [n for n in columns.table.names[:_MOST_COLUMNS] if n != name and n.endswith(name)]
    alike = any(columns[other].classes == columns[name].classes for other in echoes)
    return alike and any(columns[other].probabilities for other in echoes)


def _could_be_truth(column: Profile) -> bool:
    is_id = column.unique and len(column.cells) > 4
    return bool(column.distinct) and not (column.scores or is_id or column.prose)
