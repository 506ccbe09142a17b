"""From paths, folders, standard input or a data frame to one table in parts."""

import contextlib
import os
import shutil
import stat
import sys
import tempfile
import zipfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote

from rocsolid.results.errors import InputError, listed, quoted, suggestion
from rocsolid.results.report import Finding
from rocsolid.tables.formats.arrow_files import ArrowFile
from rocsolid.tables.formats.delimited import Delimited
from rocsolid.tables.formats.frames import open_frame
from rocsolid.tables.formats.json_files import looks_like_json, open_json
from rocsolid.tables.formats.npz import open_npz
from rocsolid.tables.formats.parquet import Parquet
from rocsolid.tables.formats.reader import TableReader, reading
from rocsolid.tables.formats.streams import Text
from rocsolid.tables.formats.workbook import Workbook

_SAMPLED_PARTS = 8


class Reading(NamedTuple):
    """How to open files.

    Attributes:
        requested: The column names that the user gave, which help to find the header.
        cleanup: Removes the copies made of input that can be read only once.
    """

    encoding: str | None
    sheet: str | None
    requested: Collection[str]
    cleanup: contextlib.ExitStack


class Part(NamedTuple):
    """A file, and the values that folders such as `month=3` give to all its rows."""

    reader: TableReader
    constants: Mapping[str, str]

    @property
    def names(self) -> list[str]:
        """The columns."""
        return [*self.reader.names, *self.constants]


class Parts:
    """One table, in any number of files that have the same columns in any order."""

    def __init__(
        self,
        parts: Sequence[Part],
        files: Sequence[str],
        samples: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.parts = parts
        self.files = tuple(files)
        self.names = parts[0].names
        self.name = (
            parts[0].reader.name
            if len(parts) == 1
            else files[0] + (" and the other parts" if len(files) > 1 else "")
        )
        self._samples = dict(samples or {})

    def sample(self, name: str) -> Sequence[str]:
        """Some cells of a column, from parts spread over the whole."""
        if name not in self._samples:
            cells: list[str] = []
            self._samples[name] = cells
            for source, constants in self.parts[:: -(-len(self.parts) // _SAMPLED_PARTS)]:
                if name in source.names:
                    cells += source.sample(source.names.index(name))
                elif name in constants and source.names:
                    cells += [constants[name]] * len(source.sample(0))
        return self._samples[name]

    @property
    def notes(self) -> list[str]:
        """What was done in reading the parts."""
        return list(dict.fromkeys(note for part in self.parts for note in part.reader.notes))[:8]

    @property
    def warnings(self) -> list[Finding]:
        """The doubts about the parts' rows, the first of each kind."""
        found = [one for part in reversed(self.parts) for one in part.reader.warnings]
        return list({one.code: one for one in found}.values())


def is_path(source: Any) -> bool:
    """Whether a source names a file or folder."""
    return isinstance(source, str | os.PathLike)


def open_table(source: Any, how: Reading) -> Parts:
    """Open a path, a list of paths, or a data frame."""
    paths = [source] if is_path(source) else source
    if not (isinstance(paths, list | tuple) and paths and all(map(is_path, paths))):
        return Parts([Part(open_frame(source), {})], ())
    given = [os.fspath(path) for path in paths]
    found = [file for path in given for file in _files(path, how.cleanup)]
    seen: dict[str, str] = {}
    for path, name, _ in found:
        if (real := os.path.realpath(path)) in seen:
            raise InputError(
                f"{seen[real]} is given twice, which would count its rows twice. Name it once."
            )
        seen[real] = name
    parts = []
    for path, name, folders in found:
        if len(found) == 1 or os.path.getsize(path):  # Spark writes empty parts.
            opened = _open_file(os.path.abspath(path), name, how)
            opened.path = os.path.abspath(path)
            parts.append(Part(opened, {k: v for k, v in folders.items() if k not in opened.names}))
    if not parts:
        raise InputError(f"There are no files with data in {listed(given)}.")
    return Parts(parts, ["standard input" if path == "-" else path for path in given])


def _files(path: str, cleanup: contextlib.ExitStack) -> Iterator[tuple[str, str, dict[str, str]]]:
    """Each file's path, its name for messages, and what its folders say of it."""
    if path == "-":
        yield _copied(sys.stdin.buffer, cleanup), "standard input", {}
    elif os.path.isdir(path):
        for folder, inner, names in os.walk(path):
            inner[:] = sorted(name for name in inner if not name.startswith(("_", ".")))
            steps = (step.partition("=") for step in os.path.relpath(folder, path).split(os.sep))
            constants = {
                key: unquote(value).replace("__HIVE_DEFAULT_PARTITION__", "")
                for key, mark, value in steps
                if mark
            }
            for name in sorted(names, key=lambda name: (len(name), name)):
                if not name.startswith(("_", ".", "~$")):
                    yield os.path.join(folder, name), os.path.join(folder, name), constants
    elif not os.path.exists(path):
        folder, name = os.path.split(path)
        near = (
            suggestion(name, os.listdir(folder or ".")[:5000])
            if os.path.isdir(folder or ".")
            else ""
        )
        raise InputError(
            "There is no file "
            f"{quoted(path, 300)}.{near or ' Check the path; it is taken literally.'}"
        )
    elif stat.S_ISFIFO(os.stat(path).st_mode):
        with open(path, "rb") as pipe:
            yield _copied(pipe, cleanup), path, {}
    else:
        yield path, path, {}


def _copied(stream: Any, cleanup: contextlib.ExitStack) -> str:
    path = os.path.join(
        cleanup.enter_context(tempfile.TemporaryDirectory(prefix="rocsolid-")), "input"
    )
    with open(path, "wb") as file:
        shutil.copyfileobj(stream, file, 1 << 20)
    return path


def _open_file(path: str, name: str, how: Reading) -> TableReader:
    """The format is told by the content, since names lie."""
    with reading(name, "a file"), open(path, "rb") as file:
        magic = file.read(8)
        inside = zipfile.ZipFile(file).namelist() if magic.startswith(b"PK\x03\x04") else []
    if magic.startswith(b"PAR1"):
        return Parquet(path, name)
    if magic.startswith((b"ARROW1", b"\xff\xff\xff\xff")):
        return ArrowFile(path, name)
    if "[Content_Types].xml" in inside:
        return Workbook(path, name, how.sheet, how.requested)
    if inside and all(member.endswith(".npy") for member in inside):
        return open_npz(path, name)
    if magic.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old or encrypted Excel file. Save it as .xlsx or CSV.")
    text = Text(path, name, how.encoding)
    return open_json(text) if looks_like_json(text.start) else Delimited(text, how.requested)
