"""Decide which spellings are the same class."""

import functools
import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from rocsolid.inputs.classes import plain_pair
from rocsolid.inputs.spelling import composed, folded
from rocsolid.results.errors import listed
from rocsolid.results.language import tr
from rocsolid.results.types import Label
from rocsolid.tables.cells.ids import whole_text
from rocsolid.tables.roles.families import named_class
from rocsolid.tables.roles.profile import without_weka_index
from rocsolid.tables.vocabulary import loose, parse_name

_WHOLE = re.compile(r"([+-]?[0-9]{1,30})(?:[.,]0*(?:[eE]\+?0+)?)?")
_PADDED = re.compile(r"[+-]?0[0-9]+")


class ClassSpellings(NamedTuple):
    """The class of each spelling, and what the user should know of that."""

    of: Mapping[str, Label]
    notes: list[str]

    def find(self, text: object) -> Label:
        """The class that a flag or a name means. One that no row has is typed like the rest."""
        text = str(text).strip()
        if text in self.of:
            return self.of[text]
        labels = set(self.of.values())
        if text in labels:
            return text
        for same in (_number, loose):
            found = {
                label
                for spelling, label in self.of.items()
                if same(text) in (same(spelling), same(str(label)))
            }
            if len(found) == 1:
                return found.pop()
        if any(isinstance(label, str) for label in labels):
            return text
        number = _number(text)
        return (
            bool(number)
            if number in (0, 1) and all(isinstance(x, bool) for x in labels)
            else number
        )


def _number(text: str) -> int | str:
    """The whole number that text spells, where true is 1; otherwise the text."""
    match = _WHOLE.fullmatch(text)
    return int(match[1]) if match else {"true": 1, "false": 0}.get(text.casefold(), text)


def resolve(
    columns: Sequence[Collection[str]], one_score: bool, named: Collection[str] = ()
) -> ClassSpellings:
    """The classes of the distinct cells of some columns, the truth first.

    Args:
        one_score: Whether there is a single score per row, so that two classes are expected.
        named: The classes that score columns are named after.
    """
    spellings = list(dict.fromkeys(cell for column in columns for cell in column))
    bare = dict(zip(spellings, map(whole_text, without_weka_index(spellings)), strict=True))
    bare = {
        cell: match[1] if (match := _WHOLE.fullmatch(text)) else text for cell, text in bare.items()
    }
    if all(bare[cell].isdecimal() for cell in columns[0]):
        # These are Hugging Face's names for class numbers.
        bare = {cell: re.sub(r"^LABEL_(?=[0-9]+$)", "", text) for cell, text in bare.items()}
    notes = list[str]()
    merge_forms = _one_reading([{bare[cell] for cell in own} for own in columns], one_score, named)
    if merge_forms:
        bare = _with_plain_numbers(bare, notes)
    columns = [{bare[cell] for cell in column} for column in columns]
    texts = list(dict.fromkeys(bare.values()))

    def apart(key: Callable[[str], object]) -> bool:
        """Whether some column holds two spellings that `key` would make one."""
        return any(len(set(map(key, column))) < len(column) for column in columns)

    labels: dict[str, Label]
    if all(text.casefold() in ("true", "false") for text in texts):
        labels = {text: text.casefold() == "true" for text in texts}
    elif all(isinstance(_number(text), int) for text in texts) and not any(
        map(_PADDED.fullmatch, texts)
    ):
        labels = {text: _number(text) for text in texts}
    else:
        merge_zeros = not apart(lambda text: _number(text) if _WHOLE.fullmatch(text) else text)
        # Composed and decomposed accents look the same, so they are never two classes.
        canonical = functools.partial(unicodedata.normalize, "NFC")
        with_case = apart(lambda text: canonical(text).casefold())
        fold: Callable[[str], str] = (
            folded if merge_forms else canonical if with_case else lambda t: canonical(t).casefold()
        )
        groups: dict[object, list[str]] = {}
        for text in texts:
            key = _number(text) if merge_zeros and _WHOLE.fullmatch(text) else fold(text)
            groups.setdefault(key, []).append(text)
        labels = {text: _chosen(group, columns[0]) for group in groups.values() for text in group}
        if merged := [group for group in groups.values() if len(group) > 1]:
            first = listed(sorted(merged[0]))
            notes.append(
                tr("{labels} are taken as one class, and others likewise.", labels=first)
                if len(merged) > 1
                else tr("{labels} are taken as one class.", labels=first)
            )
    labels |= _translation([{labels[text] for text in column} for column in columns], labels, notes)
    return ClassSpellings({cell: labels[text] for cell, text in bare.items()}, notes)


def _one_reading(columns: Sequence[set[str]], one_score: bool, named: Collection[str]) -> bool:
    """Whether spellings that differ only in case or Unicode form can only be the same class."""
    classes = sorted({folded(text) for column in columns for text in column})
    two = plain_pair(classes) is not None or (one_score and len(classes) == 2)
    names = set(map(loose, named))
    by_columns = len(names) == len(named) and names.issuperset(map(loose, classes))
    return two or by_columns or all(len(set(map(folded, own))) == len(own) for own in columns)


def _with_plain_numbers(bare: dict[str, str], notes: list[str]) -> dict[str, str]:
    """Full-width numbers and booleans as plain ones, where there are both or they are 0 and 1."""
    texts = set(bare.values())
    plain = {text: composed(text) for text in texts if not text.isascii()}
    plain = {text: own for text, own in plain.items() if isinstance(_number(own), int)}
    is_pair = plain and plain_pair(sorted(set(map(folded, texts))))
    if not is_pair and texts.isdisjoint(plain.values()):
        return bare
    first = min(plain)
    said = {"text": repr(first), "label": plain[first]}
    notes.append(
        tr("{text} is taken as {label}, and others likewise.", **said)
        if len(plain) > 1
        else tr("{text} is taken as {label}.", **said)
    )
    return {cell: plain.get(text, text) for cell, text in bare.items()}


def _chosen(spellings: Sequence[str], truth: Collection[str]) -> str:
    """The spelling to show: the truth's, the usual form, then lower case, in any order of rows."""
    return max(spellings, key=lambda text: (text in truth, text == composed(text), len(text), text))


def _translation(
    columns: Sequence[set[Label]], labels: Mapping[str, Label], notes: list[str]
) -> dict[str, Label]:
    """Where the truth is one plain pair and a prediction another, as yes/no and 1/0, match them."""
    truth = plain_pair(sorted(columns[0], key=str)) if columns[0] else None
    found: dict[str, Label] = {}
    for column in columns[1:]:
        if (
            truth
            and column
            and (
                column.isdisjoint(truth)
                or (column != columns[0] and len(column) == len(columns[0]) == 2)
            )
            and (own := plain_pair(sorted(column, key=str)))
        ):
            found |= {
                text: truth[own.index(label)] for text, label in labels.items() if label in own
            }
            notes.append(
                tr(
                    "The predictions {predictions} are taken as {classes}.",
                    predictions=listed(own),
                    classes=listed(truth),
                )
            )
    return found


def class_in_name(name: str, classes: ClassSpellings, only_score: bool) -> Label | None:
    """The class that a score column is named after, as in "p_fraud" or "p_not_fraud"."""
    present = sorted(set(classes.of.values()))
    found = named_class(name, {loose(text) for text in (*classes.of, *map(str, present))})
    if found is None:
        return None
    rest, label = parse_name(found[0]), classes.find(found[1])
    # A digit or a short common word may be there for another reason: "score_v1", "prob_no_show".
    if (not isinstance(label, str) or plain_pair(present)) and (rest.extra or not only_score):
        return None
    if parse_name(found[1]).is_role and (
        not rest.has("score", "pred", "confidence") or name.casefold().startswith("y")
    ):
        return None  # The "y" of "y_prob" is not the class "Y".
    if rest.has("not"):
        return next(other for other in present if other != label) if len(present) == 2 else None
    return label
