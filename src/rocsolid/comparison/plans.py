"""Choose the columns of each table of a comparison, and the id that pairs their rows."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from rocsolid.comparison import positions
from rocsolid.comparison.layout import Entry, Key, check_counts
from rocsolid.comparison.splitting import SplitTable, Stash, key_columns
from rocsolid.engines.workspace import Workspace
from rocsolid.results.errors import InputError, listed, option, quoted
from rocsolid.results.language import tr
from rocsolid.results.report import Finding, warning
from rocsolid.tables.formats.opening import Parts
from rocsolid.tables.roles.columns import Columns
from rocsolid.tables.roles.keys import find_keys
from rocsolid.tables.roles.plan import Named, ReadPlan
from rocsolid.tables.roles.slicings import factors_of

Group = TypeVar("Group")
_NUMBERED = re.compile(
    r"(?<![a-z])(seed|run|fold|rep|trial|(?<=[-_])s(?=[0-9]+$))([-_= ]?)[0-9]+", re.IGNORECASE
)


class Piece(NamedTuple):
    """The predictions of one key: a whole table, or the rows in a `stash`."""

    key: Key
    entry: Entry
    name: str
    stash: Stash | None = None


def grouped(pieces: Iterable[Piece], by: Callable[[Key], Group]) -> dict[Group, list[Piece]]:
    """The pieces by something of their keys, in the order in which they come."""
    found: dict[Group, list[Piece]] = {}
    for piece in pieces:
        found.setdefault(by(piece.key), []).append(piece)
    return found


class Planner:
    """The pieces of a comparison, and how to read each."""

    def __init__(
        self,
        workspace: Workspace,
        named: Named,
        entries: Sequence[Entry],
        columns: Mapping[str, str],
    ) -> None:
        self._workspace, self.named, self._held = workspace, named, 0
        self._opened: dict[Key, Parts] = {}
        self._last: list[tuple[tuple[Key, Key], ReadPlan]] = []
        for role in columns:
            if any(getattr(entry.key, role) is not None for entry in entries):
                raise InputError(
                    f"The {role} is in the names of the tables already. Leave out {option(role)}."
                )
        lone = len(entries) == 1 and entries[0].key == Key()
        self.pieces = [piece for entry in entries for piece in self._split(entry, columns, lone)]
        check_counts({piece.key.model for piece in self.pieces}, len(self.pieces))
        # A fold or a data set may predict only its own part of a table of the truth.
        self._subset = len({(one.key.dataset, one.key.fold) for one in self.pieces}) > 1

    def _split(self, entry: Entry, given: Mapping[str, str], find: bool) -> list[Piece]:
        name = entry.name
        if not (given or find):
            return [Piece(entry.key, entry, name)]
        table = self._table(entry)
        if not (columns := key_columns(table, given, self.named, find)):
            return [Piece(entry.key, entry, name)]
        tables = [table, *self._truth(entry)]
        split = SplitTable(self._workspace, tables, self.named, columns, self._held)
        self._held += split.held
        return [
            Piece(key, entry, f"{name} ({_only(key, columns).text})", stash)
            for key, stash in split.stashes(entry.key).items()
        ]

    def _table(self, entry: Entry) -> Parts:
        """The last few stay open, since each is looked at more than once."""
        table = self._opened.pop(entry.key, None) or self._open(entry.source)
        if not entry.paths:
            table.name = table.parts[0].reader.name = entry.name
        self._opened = dict([*self._opened.items(), (entry.key, table)][-3:])
        return table

    def _open(self, source: Any) -> Parts:
        table = self._workspace.open(source)
        if self.named.id == positions.UNNAMED:
            positions.name_the_index(table)
        return table

    def _truth(self, entry: Entry) -> list[Parts]:
        return [] if entry.truth is None else [self._open(entry.truth)]

    def _plan(self, tables: list[Parts], named: Named) -> ReadPlan:
        plan = replace(self._workspace.plan(tables, named), subset=self._subset)
        if len(tables) > 1 and plan.keys is None:
            names = tables[0].name, tables[1].name
            plan.warnings += positions.on_a_saved_order((tables[0], tables[1]), names)
        return plan

    def doubts(self) -> list[Finding]:
        """A warning if models' names say that they are runs or folds of one."""
        names = dict.fromkeys(p.key.model for p in self.pieces if p.key.run is p.key.fold is None)
        shapes: dict[str, list[str]] = {}
        for name in filter(None, names):
            shapes.setdefault(_NUMBERED.sub(_as_a_field, name), []).append(name)
        for shape, own in shapes.items():
            if len(own) > 1:
                message = tr(
                    "{models} look like runs or folds of one model, and are compared as models. To "
                    "compare methods, give a pattern with {pattern} in it.",
                    models=listed(own, 3),
                    pattern=quoted(shape),
                )
                return [warning("runs-as-models", message, models=own)]
        return []

    def id_of(self, plan: ReadPlan) -> str | None:
        """The column that pairs a plan's rows with another's; None for their positions."""
        return plan.id.column if plan.id and (plan.keys or plan.named.id) else None

    def _keys(self, table: Parts, first: Parts) -> tuple[str, str] | None:
        named, names = self.named, [*table.names, *first.names]
        taken = [one.column for text in named.by for one in factors_of(text, names)]
        taken += [named.cluster or "", named.weight or "", positions.UNNAMED]
        own, other = (
            side.without([*filter(None, map(side.find, taken))])
            for side in map(Columns, (table, first))
        )
        if found := find_keys(own, other, named.id):
            return found
        a, b = map(positions.saved_order, (table, first))
        if a is None or b is None:
            return None
        return a or positions.name_the_index(table), b or positions.name_the_index(first)

    def first(self, pieces: Sequence[Piece]) -> tuple[Piece, ReadPlan]:
        """The first piece that has all the columns, and its plan."""
        if stash := pieces[0].stash:
            return pieces[0], self._stashed(stash)
        errors = []
        for piece, *_ in grouped(pieces, lambda key: key.model).values():
            table, named = self._table(piece.entry), self.named
            other = next((one for one in pieces if one is not piece), None)
            truth = self._truth(piece.entry)
            if other and not truth and (keys := self._keys(self._table(other.entry), table)):
                named = replace(named, id=keys[1])
            try:
                return piece, self._plan([table, *truth], named)
            except InputError as error:
                errors.append(error)
        raise errors[0]

    def _stashed(self, stash: Stash) -> ReadPlan:
        return replace(stash.table.plan, subset=stash.table.plan.subset or self._subset)

    def beside(self, piece: Piece, first: Piece, known: ReadPlan) -> ReadPlan:
        """The plan of another piece on the same rows. What it lacks is taken from the first."""
        if piece.stash:
            return self._stashed(piece.stash)
        table, group = self._table(piece.entry), piece.key._replace(run=None)
        plans = dict([((first.key, first.key._replace(run=None)), known), *self._last])
        earlier = plans.get((first.key, group))
        # A pandas index, or a table of the truth, may pair each run's rows in a way of its own.
        plain = piece.entry.truth is None and getattr(table.parts[0].reader, "index", None) is None
        if earlier and plain and earlier.tables[0].names == table.names:
            # A model's runs are read as the parts of a table are, by one sample and one plan.
            sampled = earlier.tables[0]
            samples = {spec.column: sampled.sample(spec.column) for spec in earlier.specs[0]}
            tables = [Parts(table.parts, table.files, samples), *earlier.tables[1:]]
            return replace(earlier, tables=tables, warnings=[], left_out=None)
        plan = self._afresh(piece, table, first, known)
        self._last = [((first.key, group), plan)]
        return plan

    def _afresh(self, piece: Piece, table: Parts, first: Piece, known: ReadPlan) -> ReadPlan:
        named = replace(self.named, features=None)  # Those of the first piece serve.
        if truth := self._truth(piece.entry):
            return self._plan([table, *truth], _having(named, [table, *truth]))
        keys, expected = self._keys(table, known.tables[0]), self.id_of(known)
        if keys and keys[1] != expected:
            how = f"on {quoted(expected)}" if expected else "by position"
            raise InputError(
                f"{piece.name} and {first.name} share the column {quoted(keys[1])}, but other "
                f"tables are paired {how}. Give all one id, and name it with {option('id')}."
            )
        try:
            return self._plan([table], _having(replace(named, id=keys and keys[0]), [table]))
        except InputError as alone:
            true = known.truth.field.title
            try:
                plan = self._plan([table, known.tables[0]], replace(named, truth=true))
            except InputError as joined:
                raise (alone if Columns(table).find(true) else joined) from None
        if true in [read.field.title for read in (*plan.scores, *plan.preds)]:
            raise InputError(
                f"{piece.name} has only {quoted(true)}, which is the truth in {first.name}. If it "
                f"holds the truth, give it as {option('truth_file', piece.name)}; if it holds "
                "predictions, rename that column."
            )
        return replace(plan, subset=False)


def _as_a_field(match: re.Match[str]) -> str:
    return match[1] + match[2] + ("{fold}" if match[1].lower() == "fold" else "{run}")


def _only(key: Key, roles: Mapping[str, str]) -> Key:
    return Key(**{role: getattr(key, role) for role in roles})


def _having(named: Named, tables: Sequence[Parts]) -> Named:
    """Without the slices and clusters that some tables lack. Only the first piece's are used."""
    names = [name for table in tables for name in table.names]

    def has(name: str) -> bool:
        return any(Columns(table).find(name) for table in tables)

    cluster = named.cluster if named.cluster and has(named.cluster) else None
    by = [text for text in named.by if all(has(one.column) for one in factors_of(text, names))]
    return replace(named, by=by, cluster=cluster)
