"""Which table holds which model, run, fold and data set."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rocsolid.comparison import patterns
from rocsolid.results.errors import InputError, counted, quoted
from rocsolid.results.language import phrases, tr
from rocsolid.results.types import Label
from rocsolid.tables.formats.opening import is_path

MAX_MODELS = 200  # Every pair is tested.
_SUFFIX = re.compile(r"(?<=.)\.[a-z][a-z0-9]{0,8}(\.(gz|bz2|xz|zst|lz4|zip))?$", re.IGNORECASE)


class Key(NamedTuple):
    """Whose predictions some are. With no `model`, the columns name the models."""

    dataset: Label | None = None
    model: str | None = None
    run: Label | None = None
    fold: Label | None = None

    @property
    def text(self) -> str:
        """As prose, such as "model 'a', run 3"."""
        roles = (
            tr("data set {name}", name=quoted(self.dataset)),
            tr("model {name}", name=quoted(self.model)),
            tr("run {name}", name=quoted(self.run)),
            tr("fold {name}", name=quoted(self.fold)),
        )
        return phrases(text for text, value in zip(roles, self, strict=True) if value is not None)


class Entry(NamedTuple):
    """A table as `evaluate_table` takes one, and its table of the truth if that is apart."""

    key: Key
    source: Any
    truth: Any

    @property
    def paths(self) -> list[str]:
        """The files and folders of the predictions."""
        return paths_in(self.source)

    @property
    def name(self) -> str:
        """What messages call it."""
        if self.paths:
            return tr("standard input") if self.paths[0] == "-" else self.paths[0]
        return tr("the table of {key}", key=self.key.text) if self.key.text else tr("the table")


def paths_in(source: Any) -> list[str]:
    """The paths of a table; none for a data frame."""
    given = source if isinstance(source, list | tuple) else [source]
    return [os.fspath(one) for one in given if is_path(one)]


def entries_of(source: Any, truth: Any, one_table: bool) -> list[Entry]:
    """The tables of `compare`'s source. With `one_table`, a column names the models, and plain
    paths are the parts of one table."""
    if isinstance(source, Mapping) and source and all(map(_holds_tables, source.values())):
        if len({*map(str, source)}) < len(source):
            raise InputError("Two models have the same name as text. Rename one.")
        found = [e for name, own in source.items() for e in _of_a_model(str(name), own, truth)]
    elif paths := paths_in(source):
        if isinstance(source, list | tuple) and len(paths) < len(source):
            raise InputError("A list holds paths only. Give data frames in a dict, by model.")
        found = list(_of_paths(paths, truth, one_table))
    elif isinstance(source, list | tuple) and (not source or _is_table(source[0], frame=True)):
        raise InputError("Give the tables in a dict by model, as in {'old': old, 'new': new}.")
    else:
        found = [Entry(Key(), source, truth)]
    _refuse_twice(found)
    check_counts({entry.key.model for entry in found}, len(found))
    return found


def check_counts(models: set[Any], tables: int) -> None:
    """Refuse more than can be compared."""
    if len(models) > MAX_MODELS:
        raise InputError(
            f"There are over {MAX_MODELS} models, which is the limit. If some are runs or folds of "
            "one model, say so; otherwise compare fewer at a time."
        )
    if tables > patterns.MAX_TABLES:
        raise InputError(
            f"There are over {counted(patterns.MAX_TABLES, 'set')} of predictions, which is the "
            "limit. Compare fewer at a time."
        )


def _is_table(value: Any, frame: bool = False) -> bool:
    named_columns = any(
        hasattr(type(value), name) for name in ("columns", "column_names", "schema")
    )
    return named_columns or (not frame and (is_path(value) or isinstance(value, Mapping)))


def _holds_tables(value: Any) -> bool:
    """Whether a dict's value is a model's table or its runs, and not a column."""
    if not isinstance(value, list | tuple):
        return _is_table(value)
    first = next(iter(value), None)
    return _is_table(first) and (
        not isinstance(first, str) or os.path.exists(first) or bool(_SUFFIX.search(first))
    )


def _of_a_model(model: str, given: Any, truth: Any) -> Iterator[Entry]:
    if isinstance(given, list | tuple):
        yield from (Entry(Key(None, model, run), own, truth) for run, own in enumerate(given))
    elif is_path(given) and (runs := patterns.expanded(os.fspath(given), paths_in(truth)))[1:]:
        yield from _of_a_model(model, runs, truth)
    elif is_path(given) and patterns.is_pattern(os.fspath(given)):
        for entry in _matching(os.fspath(given), truth):
            if entry.key.model is not None:
                raise InputError(f"The dict names the model, so take {{model}} out of {given}.")
            yield entry._replace(key=entry.key._replace(model=model))
    else:
        yield Entry(Key(model=model), runs[0] if is_path(given) else given, truth)


def _of_paths(given: Sequence[str], truth: Any, one_table: bool) -> Iterator[Entry]:
    paths = [path for one in given for path in patterns.expanded(one, paths_in(truth))]
    plain = [path for path in paths if not patterns.is_pattern(path)]
    if len(plain) == len(paths) and (one_table or len(paths) == 1):
        yield Entry(Key(), paths, truth)
        return
    unnamed = [path for path in paths if path in plain or "model" not in patterns.roles_in(path)]
    _refuse_twice([Entry(Key(run=at), path, None) for at, path in enumerate(plain)])
    names = dict(zip(unnamed, _names(unnamed), strict=True))
    for path in paths:
        name = None if one_table or len(paths) == 1 else names.get(path)
        for entry in [Entry(Key(), path, truth)] if path in plain else _matching(path, truth):
            yield entry._replace(key=entry.key._replace(model=entry.key.model or name))


def _matching(pattern: str, truth: Any) -> Iterator[Entry]:
    for match in patterns.matches(pattern, paths_in(truth)):
        own = patterns.filled(os.fspath(truth), match.texts) if is_path(truth) else truth
        yield Entry(Key(**match.values), match.paths, own)


def _names(paths: Sequence[str]) -> list[str]:
    """Each path's stem, or else what tells the paths apart.

    >>> _names(["a/x.csv.gz", "a/y.csv"]), _names(["runs/a/out/x.csv", "runs/b/out/x.csv"])
    (['x', 'y'], ['a', 'b'])
    """
    steps = [os.path.abspath(patterns.bare(path)).split(os.sep) for path in paths]
    stems = [
        [*own[:-1], own[-1] if os.path.isdir(path) else _SUFFIX.sub("", own[-1])]
        for path, own in zip(paths, steps, strict=True)
    ]
    stems = [[step for step in own if step] for own in stems]
    for names in ([own[-1] for own in stems], _unshared(stems), _unshared(steps)):
        if len(set(names)) == len(names):
            return ["stdin" if name == "-" else name for name in names]
    return list(paths)


def _unshared(steps: list[list[str]]) -> list[str]:
    for end in (0, -1):
        while all(len(own) > 1 for own in steps) and len({own[end] for own in steps}) == 1:
            steps = [own[1:] if end == 0 else own[:-1] for own in steps]
    return ["/".join(own) for own in steps]


def _refuse_twice(entries: Sequence[Entry]) -> None:
    keys: dict[Key, Entry] = {}
    files: set[str] = set()
    for entry in entries:
        if (other := keys.setdefault(entry.key, entry)) is not entry:
            raise InputError(
                f"{other.paths[0]} and {entry.paths[0]} are both {entry.key.text or 'unnamed'}. "
                "Rename one, or tell them apart in the pattern."
            )
        for path in entry.paths:
            if (real := os.path.realpath(path)) in files:
                raise InputError(f"{path} is given twice. Name it once.")
            files.add(real)
