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
_MOST_WILDCARDS = 8  # Matching takes time that grows as a power of their number.
_STEP = f"[^{re.escape(os.sep)}]"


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
    paths = [path for path in _files(pattern, truths) if _regex(pattern, "+", "").fullmatch(path)]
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
    pieces = re.split(r"\{\w*\}|\*+", pattern)
    if len(pieces) > _MOST_WILDCARDS + 1:
        raise InputError(
            f"{quoted(pattern, 300)} has over {_MOST_WILDCARDS} fields and stars. Use fewer."
        )
    found = list(itertools.islice(glob.iglob("*".join(map(glob.escape, pieces))), MAX_TABLES + 1))
    if len(found) > MAX_TABLES:
        raise InputError(
            f"{quoted(pattern, 300)} matches over the limit of {MAX_TABLES:,} files. Narrow it."
        )
    return found


def _natural(path: str) -> list[Any]:
    return [int(run) if at % 2 else run for at, run in enumerate(re.split(r"([0-9]{1,30})", path))]


def _regex(pattern: str, repeat: str, digits: Collection[str]) -> re.Pattern[str]:
    parts, seen = [], set()
    for at, piece in enumerate(_FIELD.split(pattern)):
        if at % 2 == 0:
            parts.append(f"{_STEP}*".join(map(re.escape, re.split(r"\*+", piece))))
        elif (role := _ROLES[piece.lower()]) in seen:
            parts.append(f"(?P={role})")
        else:
            seen.add(role)
            one = r"(?<![0-9])[0-9]+" if role in digits else _STEP + repeat
            parts.append(f"(?P<{role}>{one})")
    return re.compile("".join(parts))


def _parsed(pattern: str, paths: Sequence[str]) -> list[dict[str, str]]:
    """Each path's fields. In '{dataset}_{model}' either could hold an underscore, so the reading
    is taken in which runs and folds are numbers, and then the one with the fewest names."""
    for digits in (("run", "fold"), ("run",), ("fold",), ()):
        found = [[*map(_regex(pattern, way, digits).fullmatch, paths)] for way in ("+", "+?")]
        if all(found[0]):
            break
    greedy, lazy = ([match.groupdict() for match in own if match] for own in found)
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
