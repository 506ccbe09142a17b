"""Keep what a command writes apart from what it reads. This is checked before a long read."""

import contextlib
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from rocsolid.cli.output import tell
from rocsolid.results.errors import InputError

_NO_PART = ("_", ".", "~$")  # How the names start that are passed over in a folder of parts.
_STANDARD_OUTPUT = "Standard output"


class _File(NamedTuple):
    """A regular file. It is the same by every name and link."""

    device: int
    number: int | str
    size: int


def check_targets(
    inputs: Sequence[str], html: str | None = None, plots: str | None = None, extension: str = ""
) -> None:
    """Refuse outputs that cannot be written or would fall on an input. Warn of one among parts."""
    if html is not None and (
        os.path.isdir(html) or not os.path.isdir(os.path.dirname(html) or ".")
    ):
        raise InputError(f"--html {html} is not a file in a folder that exists. Choose another.")
    if plots is not None and os.path.exists(plots) and not os.path.isdir(plots):
        raise InputError(f"--plots {plots} is a file. Name a folder for the figures.")
    paths = {
        f"{flag} {path}": path for flag, path in (("--html", html), ("--plots", plots)) if path
    }
    targets: dict[str, Any] = {_STANDARD_OUTPUT: sys.stdout, **paths}
    if plots is not None and os.path.isdir(plots):
        figures = (name for name in os.listdir(plots) if name.endswith(f".{extension}"))
        targets |= {f"{name} in --plots {plots}": os.path.join(plots, name) for name in figures}
    written = {file: what for what, target in targets.items() if (file := _file(target))}
    for given in inputs if written or paths else ():
        folders = dict(_folders(given))
        parts = [os.path.join(folder, name) for folder in folders for name in folders[folder]]
        for path in parts or [given]:
            if (file := _file(sys.stdin if path == "-" else path)) is None or file not in written:
                continue
            if parts and written[file] == _STANDARD_OUTPUT and not file.size:
                _warn(_STANDARD_OUTPUT, given)  # The shell has just made it, so it adds no rows.
                continue
            name = "the file on standard input" if path == "-" else f"the input {path}"
            why = f", which is read as a part of {given}" if parts else ""
            raise InputError(f"{written[file]} would overwrite {name}{why}. Write somewhere else.")
        real = set(map(os.path.realpath, folders))
        for what in (what for what, path in paths.items() if _would_be_read(path, real)):
            _warn(what, given)


def _warn(what: str, folder: str) -> None:
    tell(
        f"Warning: {what} goes into {folder}, where the next run would read it as a part. "
        "Write somewhere else, or under a name that starts with _."
    )


def _file(path_or_stream: Any) -> _File | None:
    with contextlib.suppress(OSError, ValueError):
        is_path = isinstance(path_or_stream, str)
        found = os.stat(path_or_stream if is_path else path_or_stream.fileno())
        if stat.S_ISREG(found.st_mode):
            number = found.st_ino or os.path.realpath(str(path_or_stream))  # Some disks have none.
            return _File(found.st_dev, number, found.st_size)
    return None


def _folders(top: str) -> Iterator[tuple[str, list[str]]]:
    """Each folder that is read under this path, through links too, with the names of its parts."""
    seen = set()
    for folder, inner, names in os.walk(top, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            inner.clear()
            continue
        seen.add(real)
        inner[:] = [name for name in inner if not name.startswith(_NO_PART)]
        yield folder, [name for name in names if not name.startswith(_NO_PART)]


def _would_be_read(path: str, folders: set[str]) -> bool:
    """Whether something new at this path would be among the parts in these real folders."""
    path = os.path.realpath(path)
    while path not in folders:
        path, name = os.path.split(path)
        if not name or name.startswith(_NO_PART):
            return False
    return True
