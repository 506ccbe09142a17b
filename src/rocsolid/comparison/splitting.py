"""Split a long table by its columns of models, runs, folds and data sets. It is read once."""

import itertools
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rocsolid._core.arrays import rows_by_code
from rocsolid.comparison.layout import Key, check_counts
from rocsolid.engines.checking import refuse_no_rows
from rocsolid.engines.local import Streams
from rocsolid.engines.workspace import Workspace
from rocsolid.evaluation.executor import InMemory
from rocsolid.evaluation.partitions import Partitions
from rocsolid.inputs.labels import recode
from rocsolid.inputs.marks import on_ignoring
from rocsolid.results.errors import InputError, counted, joined, option, quoted
from rocsolid.results.language import tr
from rocsolid.tables.cells.style import Style, slice_values
from rocsolid.tables.formats.opening import Parts
from rocsolid.tables.roles.columns import Columns
from rocsolid.tables.roles.plan import Named, ReadPlan
from rocsolid.tables.roles.profile import Profile
from rocsolid.tables.roles.readings import Texts
from rocsolid.tables.rows import ColumnSpec, Rows
from rocsolid.tables.scan import refuse_empty
from rocsolid.tables.vocabulary import KEYS, TRAINING, parse_name, words_of

_HELD_SHARE = 4  # Of the memory, one part in so many may hold split rows.


def key_columns(table: Parts, given: Mapping[str, str], named: Named, find: bool) -> dict[str, str]:
    """The column of each role: those given, and if we may `find` more, those that say so by name.

    Folds are never found, since pooling the predictions of all folds is as often what is meant.
    """
    columns = Columns(table)
    found = {role: columns.title(role, name) for role, name in given.items()}
    if len({*found.values()}) < len(found):
        raise InputError(
            f"{joined([*map(option, found)])} need a column each. Name different ones."
        )
    taken = {*found.values(), *map(columns.find, named.all() - {w.column for w in named.where})}
    for role in ("model", "run", "dataset") if find else ():
        names = [n for n in columns.free if n not in taken and _names_keys(columns, n, role)]
        if role not in found and len(names) > 1:
            columns.refuse(f"Several columns could name the {role}.", role, names)
        found |= {} if role in found else dict(zip([role], names, strict=False))
    return found


def _names_keys(columns: Columns, name: str, role: str) -> bool:
    words = words_of(name)
    plain = " ".join(word for word in words if word not in KEYS["filler"])
    if KEYS[role].isdisjoint((plain, " ".join(words))):
        return False
    own = columns[name]
    of_a_split = any(cell.casefold() in TRAINING for cell in own.distinct)
    return not (own.scores or own.unique or of_a_split or (role == "model" and own.numeric))


@dataclass
class Stash:
    """The rows of one key.

    Attributes:
        numbers: Its batches among those of the table.
        codes: For each column of labels, the codes that its rows have.
    """

    table: "SplitTable"
    numbers: list[int] = field(default_factory=list)
    codes: dict[ColumnSpec, set[int]] = field(default_factory=dict)

    def streams(self, workspace: Workspace) -> Streams:
        """Its batches, as if no other rows were there; and those of the truth if that is apart."""
        texts, mappings = dict(self.table.texts), {}
        for spec, codes in self.codes.items():
            cells = list(texts[spec])
            texts[spec] = own = {cells[code]: at for at, code in enumerate(sorted(codes))}
            mappings[spec] = [own.get(cell, 0) for cell in cells] or [0]

        def batches() -> Iterator[Rows]:
            for rows in map(self.table.batches.at, self.numbers):
                own = {s: recode(rows.values[s], m, len(m) + 1) for s, m in mappings.items()}
                yield rows._replace(values={**rows.values, **own})

        truth = workspace.streams(self.table.plan)
        return Streams([batches(), *truth.batches[1:]], {**truth.texts, **texts})


class SplitTable:
    """A long table's rows by key.

    Attributes:
        plan: How to read any one key's rows.
        held: The bytes of them that are in memory.
    """

    def __init__(
        self,
        workspace: Workspace,
        tables: list[Parts],
        named: Named,
        columns: Mapping[str, str],
        held: int,
    ) -> None:
        if workspace.cluster is not None:
            raise InputError(
                f"A table is split by {joined([*map(quoted, columns.values())])} on one machine "
                "only. Give a cluster one table for each model and run."
            )
        own = Columns(tables[0])
        by = [name for name in named.by if own.find(name) not in columns.values()]
        row_id = named.id or _find_id(own, [*columns.values()], named, tables[1:])
        whole = workspace.plan(tables, replace(named, by=by, splits=[*columns.values()], id=row_id))
        if not whole.where:
            _check_blanks(whole, own, columns)
        self.columns, self.notes, self.held = columns, list[str](), 0
        self._specs = {role: whole.splits[name] for role, name in columns.items()}
        self._tests = [spec for spec in whole.where if spec in whole.specs[0]]
        self._ignoring = [spec for spec in whole.specs[0] if spec.ignored and spec.kind == "test"]
        self._marks = named.conventions.ignore
        self._by_codes: dict[tuple[int, ...], Stash] = {}
        self._labels = [
            spec
            for read in (whole.truth, *whole.preds)
            for spec in read.specs
            if spec.kind == "text" and spec in whole.specs[0]
        ]
        (stream, *_), texts = workspace.streams(whole)
        self.texts: Texts = {spec: texts[spec] for spec in whole.specs[0] if spec in texts}
        self.batches = self._stored(workspace, self._split(stream), held)
        if not self._by_codes:
            refuse_no_rows(whole, 0) if self._tests else refuse_empty(tables[0])
        self.plan = replace(
            whole,
            splits={},
            where=[spec for spec in whole.where if spec not in self._tests],
            subset=bool(self._tests),
            # An id recurs from key to key by design.
            warnings=[one for one in whole.warnings if one.numbers.get("column", "") != row_id],
        )

    def _stored(self, workspace: Workspace, batches: Iterator[Rows], held: int) -> Partitions[Rows]:
        first = deque[Rows]()
        for rows in batches:
            first.append(rows)
            self.held += sum(column.nbytes for column in rows.values.values())
            if held + self.held > workspace.size / _HELD_SHARE:
                drained, self.held = (first.popleft() for _ in range(len(first))), 0
                return Partitions.store(workspace.spill, itertools.chain(drained, batches))
        return Partitions.store(InMemory(), first)

    def _split(self, stream: Iterable[Rows]) -> Iterator[Rows]:
        count, read, taken, ignored = itertools.count(), 0, 0, 0
        gone = {*self._specs.values(), *self._tests, *self._ignoring}
        for rows in stream:
            read, ignored = read + rows.size, ignored + int(rows.ignored()[0])
            if (chosen := rows.chosen()) is not None:
                rows = rows.take(chosen.nonzero()[0])
            taken += rows.size
            keys = [rows.values[spec] for spec in self._specs.values()]
            rest = rows._replace(values={s: v for s, v in rows.values.items() if s not in gone})
            for at in _groups(keys):
                own = rest if len(at) == rest.size else rest.take(at)
                stash = self._by_codes.setdefault(tuple(int(k[at[0]]) for k in keys), Stash(self))
                stash.numbers.append(next(count))
                for spec in self._labels:
                    codes = own.values[spec] if own.bad is None else own.values[spec][~own.bad]
                    stash.codes.setdefault(spec, set()).update(np.unique(codes).tolist())
                yield own
            models = self.texts[self._specs["model"]] if "model" in self._specs else ()
            check_counts(set(models), len(self._by_codes))
        if tests := joined([str(spec.where) for spec in self._tests]):
            self.notes.append(
                tr(
                    "Took the {n:,} of {rows} with {tests}.",
                    n=taken + ignored,
                    rows=counted(read, "row"),
                    tests=tests,
                )
            )
        self.notes += [one.message for one in on_ignoring(self._marks, ignored)]

    def stashes(self, key: Key) -> dict[Key, Stash]:
        """Each key's rows, in order of appearance. `key` is what the table's own name says."""
        values = {role: self._values(role) for role in self._specs}
        found: dict[Key, Stash] = {}
        for codes, stash in self._by_codes.items():
            own = {role: values[role][code] for role, code in zip(values, codes, strict=True)}
            # 7 and 7.0 are one run.
            if (first := found.setdefault(key._replace(**own), stash)) is not stash:
                first.numbers += stash.numbers
                for spec, more in stash.codes.items():
                    first.codes[spec] |= more
        return found

    def _values(self, role: str) -> Sequence[Any]:
        spec = self._specs[role]
        cells = list(self.texts[spec])
        style = spec.style or Style()
        lacking = "" in cells if role == "model" else any(map(style.lacks, cells))
        if lacking and role != "run":  # A model with no randomness may have no seed.
            raise InputError(
                f"{self.plan.name}, column {quoted(spec.column)} has empty cells, so some rows "
                f"have no {role}. Fill them in, or leave those rows out."
            )
        return cells if role == "model" else slice_values(cells, style)


def _groups(keys: Sequence[Any]) -> Iterable[Any]:
    """The rows of each combination of codes."""
    if not len(keys[0]):
        return []
    group = np.zeros(len(keys[0]), np.int64)
    for codes in (codes for codes in keys if codes.min() < codes.max()):
        group = np.unique(group * (int(codes.max()) + 1) + codes, return_inverse=True)[1]
    return sorted(rows_by_code(group).values(), key=lambda rows: rows[0])


def _names_cases(column: Profile, blocks: Sequence[Any]) -> bool:
    recurring = len(column.cells) - len(column.distinct)
    return not (column.scores or column.width) and recurring >= max(len(blocks) / 3, 10)


def _check_blanks(plan: ReadPlan, columns: Columns, keys: Mapping[str, str]) -> None:
    """Refuse a model's column that is empty for a whole model or data set."""
    outputs = [name for read in (*plan.scores, *plan.preds) for name in read.field.columns]
    for role, name in itertools.product(keys.keys() & {"model", "dataset"}, outputs[:200]):
        owners = columns[keys[role]].cells
        filled = {own for own, cell in zip(owners, columns[name].cells, strict=False) if cell}
        sizes = Counter(owners)
        if blank := [own for own in sizes if own not in filled and sizes[own] >= 10]:
            raise InputError(
                f"In {plan.name}, column {quoted(name)} is empty for the {role} "
                f"{quoted(blank[0])}. A long table's columns must serve all its rows. Save a file "
                "for each, without the columns that it lacks, "
                f"and give a pattern such as '{{{role}}}.csv'."
            )


def _find_id(
    columns: Columns, keys: Sequence[str], named: Named, truths: Sequence[Parts]
) -> str | None:
    """The column that names the cases, which differ within a key and recur from key to key."""
    taken = {*keys, *map(columns.find, (*named.sliced, named.cluster or ""))}
    names = [
        name
        for name in columns.having("id")
        if name not in taken
        and not parse_name(name).is_role
        and all(Columns(truth).find(name) for truth in truths)
    ]
    blocks = list(zip(*(columns[key].cells for key in keys), strict=True))

    def differs(name: str) -> bool:
        return len(set(zip(blocks, columns[name].cells, strict=False))) == len(blocks)

    # Where a plain id repeats within a key, that is an error to be named.
    names = [name for name in names if differs(name) or not parse_name(name).extra]
    # One that numbers all the rows of the table pairs none of them.
    names = [
        name for name in names if truths or not (columns[name].counts_rows and len(set(blocks)) > 1)
    ]
    if not (names or truths):  # Any column whose cells recur from key to key may name the cases.
        spare = (n for n in columns.free[:100] if n not in taken and not parse_name(n).is_role)
        names = [name for name in spare if _names_cases(columns[name], blocks) and differs(name)]
    return min(names, key=lambda n: (columns[n].unique, len(parse_name(n).extra)), default=None)
