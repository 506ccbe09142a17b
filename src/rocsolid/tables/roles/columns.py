"""Choose columns by name and content, and find the truth and the id among them.

A name proposes a role and the content must bear it out. Where two readings remain, the table is
refused with the options that would settle it.
"""

import os
from collections.abc import Collection, Sequence
from typing import NoReturn

from rocsolid.results.errors import (
    InputError,
    current_spelling,
    listed,
    option,
    retry_with,
    suggestion,
)
from rocsolid.tables.formats.opening import Parts
from rocsolid.tables.roles.families import Field, families, matching, patterns
from rocsolid.tables.roles.profile import Profile
from rocsolid.tables.vocabulary import loose, parse_name


class Columns:
    """A table's columns, less those that have been given a role."""

    def __init__(self, table: Parts) -> None:
        self.table = table
        index = [n for n in table.parts[0].reader.index_names if not parse_name(n).has("id")]
        self.free = [name for name in dict.fromkeys(table.names) if name and name not in index]
        self._profiles: dict[str, Profile] = {}

    def __getitem__(self, name: str) -> Profile:
        if name not in self._profiles:
            self._profiles[name] = Profile(name, self.table.sample(name))
        return self._profiles[name]

    def take(self, field: Field) -> Field:
        """Give some columns a role."""
        taken = set(field.columns)
        self.free = [name for name in self.free if name not in taken]
        return field

    def named(self, role: str, name: str, family: bool = False) -> Field:
        """The column, or with `family` perhaps the pattern, that the user gave for a role."""
        name = str(name)
        if name in self.table.names or name.strip() in self.table.names:
            return self.take(Field.single(name.strip()))
        if family and "{}" in name and len((found := matching(name, self.free)).columns) > 1:
            return found
        if role == "truth" and os.path.isfile(name):
            raise InputError(
                f"{option(role)} takes a column. For a file, use {option('truth_file', name)}."
            )
        raise InputError(
            f"{option(role, name)}: {self.table.name} has no such column. Its columns are "
            f"{listed(self.table.names, 20)}.{suggestion(name, self.table.names[:2000])}"
        )

    def having(self, *kinds: str, without: Sequence[str] = ()) -> list[str]:
        """The free columns whose names have a word of these kinds, and none of those."""
        return [
            n
            for n in self.free
            if parse_name(n).has(*kinds) and not parse_name(n).has("other", *without)
        ]

    def refuse(self, problem: str, role: str, choices: Sequence[str], *others: str) -> NoReturn:
        """Say what is unclear, list the columns, and show how to settle it."""
        notes = " ".join(self.table.notes)
        ways = [option(role, choice) for choice in choices[:4]] or [option(role, "COLUMN")]
        if role == "score" and 1 < len(choices) <= 4:
            ways.append(" ".join(ways) if current_spelling() else option(role, list(choices)))
        raise InputError(
            f"{problem} The columns of {self.table.name} are {listed(self.table.names, 20)}. "
            f"{notes}".rstrip()
            + retry_with([*ways, *others])
        )

    def one_of(self, names: Sequence[str], role: str, what: str, like: Collection[str] = ()) -> str:
        """The one of some candidates. Columns that only rename the same classes are one reading."""
        first = self[names[0]].cells
        for other in (self[name].cells for name in names[1:]):
            same = len(set(zip(first, other, strict=False))) == len(set(first)) == len(set(other))
            shared = set(first) & set(other)
            if not same or len(set(first)) < 2 or (shared and list(first) != list(other)):
                self.refuse(f"{listed(names)} could each be {what}.", role, names)
        return max(names, key=lambda name: len(self[name].classes & set(like)))


def find_truth(columns: Columns, predictions: Columns) -> Field:
    """The truth: one column, or for multilabel rows one for each label."""
    names = columns.having("true", "label", without=("pred", "score", "confidence"))
    names = [name for name in names if not columns[name].scores]
    if family := _label_columns(columns, predictions, names):
        return columns.take(family)
    guessed = {
        c
        for name in predictions.having("pred")
        if not predictions[name].scores
        for c in predictions[name].classes
    }
    names = [name for name in names if parse_name(name).has("sure") or not _is_flag_name(name)]
    pure = [name for name in names if not parse_name(name).extra]
    sure = [name for name in names if parse_name(name).has("sure")]
    found = next(
        filter(
            None,
            (
                [n for n in pure if parse_name(n).has("true")],
                pure,
                [n for n in sure if parse_name(n).has("true")],
                sure,
            ),
        ),
        None,
    )
    found = found or _truth_by_content(columns, predictions, guessed)
    return columns.take(Field.single(columns.one_of(found, "truth", "the truth", guessed)))


def _truth_by_content(columns: Columns, predictions: Columns, guessed: set[str]) -> list[str]:
    """Where no name says so, the one column that the rest of the table points to."""
    found = [name for name in columns.free if _could_be_truth(columns[name])]
    outputs = predictions.having("pred", "score", "confidence")
    words = {word for name in outputs for word in parse_name(name).extra}
    # In a file sorted by class, the sample shows only one of the two values.
    two_valued = [name for name in found if len(columns[name].classes) == 2 or columns[name].flags]
    known = [
        n
        for n in columns.free
        if parse_name(n).has("pred", "score", "confidence", "id", "other") or columns[n].scores
    ]
    for chosen in (
        [name for name in found if columns is not predictions and name in predictions.free],
        [name for name in found if words.intersection(parse_name(name).extra)],
        [name for name in found if len(columns[name].classes & guessed) > len(guessed) / 2],
        [name for name in two_valued if len(two_valued) == 1 and _is_flag_name(name)],
        found if len(known) + 1 >= len(columns.free) else [],
    ):
        if len(chosen) == 1:
            return chosen
    return columns.refuse(
        "No column is plainly the truth.",
        "truth",
        sorted(found, key=lambda name: name not in two_valued),
        *([option("truth_file", "FILE")] if columns is predictions and not two_valued else []),
    )


def _is_flag_name(name: str) -> bool:
    return name.lower().startswith(("is_", "is ", "是否"))


def _could_be_truth(column: Profile) -> bool:
    named = column.parsed_name.has("pred", "score", "confidence", "id", "other")
    return not (named or column.scores or (column.unique and len(column.cells) > 4)) and bool(
        column.distinct
    )


def _label_columns(columns: Columns, predictions: Columns, names: Sequence[str]) -> Field | None:
    """Columns of 0 and 1 with a score or prediction for each under the same label."""
    found = [
        f for p, f in patterns(names).items() if parse_name(p).is_role and not parse_name(p).extra
    ]
    if not any(not parse_name(name).extra for name in names):
        bare = [name for name in columns.free if not parse_name(name).kinds and columns[name].flags]
        found.append(Field("{}", tuple(bare), tuple(bare)))
    for field in sorted(found, key=lambda field: (-len(field.columns), len(field.title))):
        others = [
            name
            for name in predictions.free
            if predictions is not columns or name not in field.columns
        ]
        partners = families(others, set(map(loose, field.classes)))
        if partners and all(columns[name].flags for name in field.columns):
            shared = set(map(loose, partners[0].classes))
            kept = [
                (n, c)
                for n, c in zip(field.columns, field.classes, strict=True)
                if loose(c) in shared or field.title != "{}"
            ]
            return Field(field.title, *map(tuple, zip(*kept, strict=True)))
    return None


def find_id(columns: Columns) -> str | None:
    """A column that names the rows."""
    names = [
        name
        for name in columns.having("id")
        if not parse_name(name).is_role and columns[name].unique
    ]
    return min(names, key=lambda name: len(parse_name(name).extra), default=None)
