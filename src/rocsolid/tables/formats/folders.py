"""The files of a folder: all of them, or a refusal that names what is in the way."""

import os
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from rocsolid.results.errors import InputError
from rocsolid.results.language import tr
from rocsolid.tables.formats import lakes


class File(NamedTuple):
    """A file to read.

    Attributes:
        name: What to call it in a message.
        constants: The values that folders such as `month=3` give to all its rows.
    """

    path: str
    name: str
    constants: Mapping[str, str]


def files_in(folder: str, notes: list[str]) -> Iterator[File]:
    """The files in and below a folder, in order. A Delta table is given as its folder."""
    # Each folder that is yet to be read, its constants, and where the links on the way lead.
    waiting = [(folder, dict[str, str](), [Path(folder).resolve()])]
    while waiting:
        folder, constants, roots = waiting.pop()
        names = _listed(folder)
        if lakes.is_delta(folder):
            yield File(folder, folder, constants)
            continue
        lakes.refuse_others(folder)
        inner = []
        for name in sorted(names, key=lambda name: (len(name), name)):
            path = os.path.join(folder, name)
            if is_passed_over(name):
                continue
            if not _is_folder(path):
                yield File(path, path, constants)
            elif not os.path.islink(path):
                inner.append((path, constants | _constant(name), roots))
            elif _leads_elsewhere(path, roots):
                inner.append((path, constants | _constant(name), [*roots, Path(path).resolve()]))
            else:
                notes.append(
                    tr(
                        "{path} is a link to {target}, which is read only once.",
                        path=path,
                        target=os.readlink(path),
                    )
                )
        waiting += sorted(inner, key=lambda own: own[0], reverse=True)


def is_passed_over(name: str) -> bool:
    """Whether a file or folder of this name holds no part."""
    return name.startswith((".", "~$")) or (name.startswith("_") and "=" not in name)


def _constant(name: str) -> dict[str, str]:
    key, mark, value = name.partition("=")
    return {key: unquote(value).replace("__HIVE_DEFAULT_PARTITION__", "")} if mark else {}


def _listed(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError as error:
        raise unreachable(folder, error) from None


def _is_folder(path: str) -> bool:
    try:
        mode = os.stat(path).st_mode
    except OSError as error:
        raise unreachable(path, error) from None
    if not (stat.S_ISDIR(mode) or stat.S_ISREG(mode)):
        raise InputError(f"{path} is neither a file nor a folder. Move it, or name the parts.")
    return stat.S_ISDIR(mode)


def unreachable(path: str, error: OSError) -> InputError:
    """The refusal of a file or folder that is there, but cannot be read."""
    link = f", a link to {os.readlink(path)}" if os.path.islink(path) else ""
    return InputError(
        f"Cannot read {path}{link}: {error.strerror}. Its rows would be missing. Mend or move it, "
        "or name the parts to read."
    )


def _leads_elsewhere(link: str, roots: list[Path]) -> bool:
    """Whether a linked folder's files are reached by no other way."""
    target = Path(link).resolve()
    ways = [target.relative_to(root).parts for root in roots if target.is_relative_to(root)]
    if any(not any(map(is_passed_over, steps)) for steps in ways):
        return False
    if any(root.is_relative_to(target) for root in roots):
        raise InputError(
            f"{link} is a link to {target}, a folder that holds the link itself. Remove it, or "
            "name the parts to read."
        )
    return True
