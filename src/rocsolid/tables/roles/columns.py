"""A table's columns while they are being given roles."""

import os
from collections.abc import Sequence
from typing import NoReturn

from rocsolid.results.errors import InputError, listed, option, suggestion
from rocsolid.results.report import Finding
from rocsolid.tables.cells.marks import CellMarks
from rocsolid.tables.formats.opening import Parts
from rocsolid.tables.roles.families import Field, matching
from rocsolid.tables.roles.profile import Profile
from rocsolid.tables.roles.unsettled import UnsettledError, Way
from rocsolid.tables.vocabulary import loose, parse_name


class Columns:
    """A table's columns.

    Attributes:
        free: Those that have no role yet.
        warnings: Doubts about the roles that were given.

    A cell that holds one of the `marks` says nothing of its column's role, and is taken as empty.
    """

    def __init__(
        self,
        table: Parts,
        marks: CellMarks | None = None,
        profiles: dict[str, Profile] | None = None,
    ) -> None:
        self.table, self.marks = table, marks
        index = [n for n in table.parts[0].reader.index_names if not parse_name(n).has("id")]
        self.free = [name for name in dict.fromkeys(table.names) if name and name not in index]
        self.warnings: list[Finding] = []
        self._profiles = {} if profiles is None else profiles

    def __getitem__(self, name: str) -> Profile:
        if name not in self._profiles:
            cells, marks = self.table.sample(name), self.marks
            if marks and (marked := {*filter(marks.holds, {*cells})}):
                cells = ["" if cell in marked else cell for cell in cells]
            self._profiles[name] = Profile(name, cells, marks.numbers if marks else ())
        return self._profiles[name]

    def without(self, names: Sequence[str]) -> "Columns":
        """A copy to try a reading on, in which some columns are not free."""
        other, hidden = Columns(self.table, self.marks, self._profiles), set(names)
        other.free = [name for name in self.free if name not in hidden]
        return other

    def take(self, field: Field) -> Field:
        """Give some columns a role."""
        taken = set(field.columns)
        self.free = [name for name in self.free if name not in taken]
        return field

    def find(self, name: str) -> str | None:
        """The column that the user means: of that very name, or the one that differs only in
        letter case and in what parts its words."""
        if name in self.table.names or name.strip() in self.table.names:
            return name.strip()
        alike = [other for other in set(self.table.names) if loose(other) == loose(name)]
        return alike[0] if len(alike) == 1 else None

    def title(self, role: str, name: str) -> str:
        """The column that the user gave for a role."""
        if (found := self.find(name)) is not None:
            return found
        if role == "truth" and os.path.isfile(name):
            raise InputError(
                f"{option(role)} takes a column. For a file, use {option('truth_file', name)}."
            )
        raise InputError(
            f"{option(role, name)}: {self.table.name} has no such column. Its columns are "
            f"{listed(self.table.names, 20)}.{suggestion(name, self.table.names[:2000])}"
        )

    def named(self, role: str, name: str, family: bool = False) -> Field:
        """Take the column that the user gave for a role. With `family` it may be a pattern, whose
        columns stay free."""
        is_pattern = family and "{}" in name and name not in self.table.names
        if is_pattern and len((found := matching(name, self.free)).columns) > 1:
            return found
        return self.take(Field.single(self.title(role, name)))

    def having(self, *kinds: str, without: Sequence[str] = ()) -> list[str]:
        """The free columns whose names have a word of these kinds, and none of those."""
        return [
            n
            for n in self.free
            if parse_name(n).has(*kinds) and not parse_name(n).has("other", *without)
        ]

    def plain(self) -> list[str]:
        """The free columns that neither name nor number the rows, nor are known to be beside the
        point."""
        names = [name for name in self.free if not parse_name(name).has("id", "other")]
        return [name for name in names if parse_name(name).is_role or not self[name].counts_rows]

    def refuse(
        self, problem: str, role: str, choices: Sequence[str], more: Sequence[Way] = ()
    ) -> NoReturn:
        """Say what is unclear, list the columns, and show how to settle it."""
        ways: list[Way] = [*more, *({role: choice} for choice in choices)]
        if role == "score" and 1 < len(choices) <= 4:
            ways.append({role: list(choices)})
        raise self.unsettled(problem, ways, [{role: "COLUMN"}])

    def unsettled(self, problem: str, ways: Sequence[Way], blanks: Sequence[Way]) -> UnsettledError:
        """A refusal that lists the columns."""
        columns = f"The columns of {self.table.name} are {listed(self.table.names, 20)}."
        return UnsettledError(" ".join([problem, columns, *self.table.notes]), ways, blanks)


def find_id(columns: Columns) -> str | None:
    """A column that names the rows."""
    names = [
        name
        for name in columns.having("id")
        if not parse_name(name).is_role and columns[name].unique
    ]
    return min(names, key=lambda name: len(parse_name(name).extra), default=None)
