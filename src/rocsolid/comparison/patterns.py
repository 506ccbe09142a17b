"""Find the files of a pattern such as 'runs/{model}_seed{run}.csv'."""

import glob
import itertools
import os
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from rocsolid.results.errors import InputError, quoted

MAX_TABLES = 100_000
_ROLES = {"model": "model", "run": "run", "seed": "run", "fold": "fold", "dataset": "dataset"}
_FIELD = re.compile(r"\{(\w*)\}")
_WILDCARD = re.compile(r"(\{\w*\}|\*+)")
_DIGITS = re.compile("(?<![0-9])[0-9]+")
_MOST_WILDCARDS = 8


class Match(NamedTuple):
    """The files that fill a pattern's fields alike, which are the parts of one table.

    Attributes:
        texts, values: What fills each role, as it is written and as it is meant.
    """

    paths: list[str]
    texts: Mapping[str, str]
    values: Mapping[str, Any]


def is_pattern(path: str) -> bool:
    """Whether a path has fields, and is no file's own name."""
    return bool(_FIELD.search(path)) and not os.path.exists(path)


def roles_in(pattern: str) -> list[str]:
    """The role of each field, in order."""
    for name in (names := _FIELD.findall(pattern)):
        if name.lower() not in _ROLES:
            raise InputError(
                f"{quoted(pattern, 300)} has the field {{{name}}}. A pattern may have {{model}}, "
                "{run}, {fold} and {dataset}, and * for anything else."
            )
    return [_ROLES[name.lower()] for name in names]


def bare(path: str) -> str:
    """A pattern without its fields and the words that lead up to them.

    >>> bare("runs/net_seed{run}.csv")
    'runs/net.csv'
    """
    lead = r"[-_. ]?((?<![a-z])(seed|run|fold)[-_= ]?)?\{\w*\}"
    return re.sub(lead, "", path, flags=re.IGNORECASE) if is_pattern(path) else path


def filled(pattern: str, texts: Mapping[str, str]) -> str:
    """A path with its fields filled in."""
    if not is_pattern(pattern):
        return pattern
    roles = roles_in(pattern)
    if lacking := [role for role in roles if role not in texts]:
        raise InputError(
            f"{quoted(pattern, 300)} has {{{lacking[0]}}}, and the predictions' pattern has not. "
            "Use only fields that it has."
        )
    own = iter(roles)
    return _FIELD.sub(lambda _: texts[next(own)], pattern)


def expanded(path: str, truths: Sequence[str]) -> list[str]:
    """The files of a path that has * and no field, as a shell would give them."""
    if "*" not in path or is_pattern(path) or os.path.exists(path):
        return [path]
    return _files(path, truths)


def matches(pattern: str, truths: Sequence[str]) -> list[Match]:
    """The tables of a pattern, in natural order. Files of the truth are not among them."""
    roles, pattern = roles_in(pattern), os.path.normpath(pattern)
    pieces = _WILDCARD.split(pattern)
    paths = [path for path in _files(pattern, truths) if _fields(pieces, path) is not None]
    if not paths:
        raise _no_match(pattern)
    grouped: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for path, texts in zip(paths, _parsed(pattern, paths), strict=True):
        grouped.setdefault(tuple(texts.items()), []).append(path)
    typed = {role: _typed(role, {dict(own)[role] for own in grouped}) for role in roles}
    return [
        Match(files, dict(own), {role: typed[role][text] for role, text in own})
        for own, files in grouped.items()
    ]


def _no_match(pattern: str) -> InputError:
    return InputError(
        f"No file matches {quoted(pattern, 300)}. Check the folder and the spelling; a field or * "
        "stands for part of one name."
    )


def _files(pattern: str, truths: Sequence[str]) -> list[str]:
    found = _globbed(pattern)
    apart = {
        os.path.realpath(path)
        for truth in truths
        for path in (_globbed(truth) if is_pattern(truth) else [truth])
    }
    if not (found := [path for path in found if os.path.realpath(path) not in apart]):
        raise _no_match(pattern)
    return sorted(found, key=_natural)


def _globbed(pattern: str) -> list[str]:
    pieces = _WILDCARD.split(pattern)[::2]
    if len(pieces) > _MOST_WILDCARDS + 1:
        raise InputError(
            f"{quoted(pattern, 300)} has over {_MOST_WILDCARDS} fields and stars. Use fewer."
        )
    if "\0" in pattern:
        raise _no_match(pattern)
    found = list(itertools.islice(glob.iglob("*".join(map(glob.escape, pieces))), MAX_TABLES + 1))
    if len(found) > MAX_TABLES:
        raise InputError(
            f"{quoted(pattern, 300)} matches over the limit of {MAX_TABLES:,} files. Narrow it."
        )
    return found


def _natural(path: str) -> list[Any]:
    return [int(run) if at % 2 else run for at, run in enumerate(re.split(r"([0-9]{1,30})", path))]


def _fields(
    pieces: Sequence[str], path: str, digits: Collection[str] = (), lazy: bool = False
) -> dict[str, str] | None:
    """What fills each role in a path, if it fits. The pieces are text and wildcards by turns.

    A field is as long as it can be, or if `lazy` as short. No dead end is tried twice, which in a
    regular expression takes time that grows as a power of the number of wildcards.
    """
    roles = [_ROLES.get(piece[1:-1].lower()) for piece in pieces[1::2]]
    dead_ends = set()

    def rest(at: int, start: int, texts: dict[str, str]) -> dict[str, str] | None:
        if not path.startswith(pieces[2 * at], start):
            return None
        start += len(pieces[2 * at])
        if at == len(roles):
            return texts if start == len(path) else None
        if (state := (at, start, *(texts.get(one or "") for one in roles[at:]))) in dead_ends:
            return None
        dead_ends.add(state)
        if (role := roles[at]) in texts:
            fits = path.startswith(texts[role], start)
            return rest(at + 1, start + len(texts[role]), texts) if fits else None
        end = (path + os.sep).index(os.sep, start)
        if role in digits:
            end = number.end() if (number := _DIGITS.match(path, start)) else start
        stops = range(start + bool(role), end + 1)
        for stop in stops if lazy and role and role not in digits else reversed(stops):
            own = texts | {role: path[start:stop]} if role else texts
            if (found := rest(at + 1, stop, own)) is not None:
                return found
        return None

    return rest(0, 0, {})


def _parsed(pattern: str, paths: Sequence[str]) -> list[dict[str, str]]:
    """Each path's fields. In '{dataset}_{model}' either could hold an underscore, so the reading
    is taken in which runs and folds are numbers, and then the one with the fewest names."""
    pieces = _WILDCARD.split(pattern)
    for digits in (("run", "fold"), ("run",), ("fold",), ()):
        if all(_fields(pieces, path, digits) is not None for path in paths):
            break
    greedy, lazy = (
        [_fields(pieces, path, digits, way) or {} for path in paths] for way in (False, True)
    )
    names = [len({item for texts in own for item in texts.items()}) for own in (greedy, lazy)]
    if greedy != lazy and names[0] == names[1]:
        path, first, second = next(o for o in zip(paths, greedy, lazy, strict=True) if o[1] != o[2])
        raise InputError(
            f"{quoted(pattern, 300)} fits {path} in two ways: {first} and {second}. Part the "
            "fields by a mark that no name holds, such as a folder."
        )
    return greedy if names[0] <= names[1] else lazy


def _typed(role: str, texts: Collection[str]) -> dict[str, Any]:
    """Runs and folds as numbers, where all are different ones."""
    numbers = {text: int(text) for text in texts if re.fullmatch("[0-9]{1,18}", text)}
    whole = role in ("run", "fold") and len({*numbers.values()}) == len(texts)
    return numbers if whole else {text: text for text in texts}
