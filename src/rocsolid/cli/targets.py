"""Keep what a command writes apart from what it reads. This is checked before a long read."""

import contextlib
import os
import stat
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from rocsolid.cli.output import tell
from rocsolid.results.errors import InputError
from rocsolid.results.files import check_writable
from rocsolid.tables.formats.folders import files_in, is_passed_over

_STANDARD_OUTPUT = "Standard output"


class _Inode(NamedTuple):
    """A regular file. It is the same by every name and link."""

    device: int
    number: int | str
    size: int


def check_targets(
    inputs: Sequence[str],
    html: str | None = None,
    plots: str | None = None,
    extension: str = "",
    flips: str | None = None,
    *,
    mistakes: str | None = None,
) -> None:
    """Refuse outputs that cannot be written or would fall on an input. Warn of one among parts."""
    named = {"--html": html, "--flips": flips, "--mistakes-file": mistakes}
    files = {flag: path for flag, path in named.items() if path is not None}
    for flag, path in files.items():
        check_writable(f"{flag} {path}", path)
    if len({*map(os.path.realpath, files.values())}) < len(files):
        raise InputError(f"{' and '.join(files)} would both write {html}. Name two files.")
    if plots is not None and os.path.exists(plots) and not os.path.isdir(plots):
        raise InputError(f"--plots {plots} is a file. Name a folder for the figures.")
    paths = {f"{flag} {path}": path for flag, path in (*files.items(), ("--plots", plots)) if path}
    targets: dict[str, Any] = {_STANDARD_OUTPUT: sys.stdout, **paths}
    if plots is not None and os.path.isdir(plots):
        figures = (name for name in os.listdir(plots) if name.endswith(f".{extension}"))
        targets |= {f"{name} in --plots {plots}": os.path.join(plots, name) for name in figures}
    written = {file: what for what, target in targets.items() if (file := _file(target))}
    for given in inputs if written or paths else ():
        parts, folders = _contents(given) if os.path.isdir(given) else ([], set())
        for path in parts or [given]:
            if (file := _file(sys.stdin if path == "-" else path)) is None or file not in written:
                continue
            if parts and written[file] == _STANDARD_OUTPUT and not file.size:
                _warn(_STANDARD_OUTPUT, given)  # The shell has just made it, so it adds no rows.
                continue
            name = "the file on standard input" if path == "-" else f"the input {path}"
            why = f", which is read as a part of {given}" if parts else ""
            raise InputError(f"{written[file]} would overwrite {name}{why}. Write somewhere else.")
        for what in (what for what, path in paths.items() if _would_be_read(path, folders)):
            _warn(what, given)


def _warn(what: str, folder: str) -> None:
    tell(
        f"Warning: {what} goes into {folder}, where the next run would read it as a part. "
        "Write somewhere else, or under a name that starts with _."
    )


def _file(path_or_stream: Any) -> _Inode | None:
    with contextlib.suppress(OSError, ValueError):
        is_path = isinstance(path_or_stream, str)
        found = os.stat(path_or_stream if is_path else path_or_stream.fileno())
        if stat.S_ISREG(found.st_mode):
            number = found.st_ino or os.path.realpath(str(path_or_stream))  # Some disks have none.
            return _Inode(found.st_dev, number, found.st_size)
    return None


def _contents(folder: str) -> tuple[list[str], set[str]]:
    """The files that are read for a folder, and the real folders in which a new one would be."""
    files, folders = [], set()
    for path, *_ in files_in(folder, []):
        if os.path.isdir(path):  # A Delta table reads only the files that its log names.
            files += [os.path.join(own, name) for own, _, names in os.walk(path) for name in names]
        else:
            files.append(path)
            folders |= {folder, os.path.dirname(path)}
    return files, set(map(os.path.realpath, folders))


def _would_be_read(path: str, folders: set[str]) -> bool:
    """Whether something new at this path would be among the parts in these real folders."""
    path = os.path.realpath(path)
    while path not in folders:
        path, name = os.path.split(path)
        if not name or is_passed_over(name):
            return False
    return True
