"""From paths, folders, standard input or a data frame to one table in parts."""

import contextlib
import functools
import os
import stat
import sys
import tempfile
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import IO, Any, NamedTuple

import numpy as np

from rocsolid.results.errors import InputError, listed, quoted, suggestion
from rocsolid.results.language import tr
from rocsolid.results.report import Finding
from rocsolid.tables import limits
from rocsolid.tables.formats import lakes
from rocsolid.tables.formats.arff import Arff, looks_like_arff
from rocsolid.tables.formats.arrow_files import ArrowFile
from rocsolid.tables.formats.delimited import Delimited
from rocsolid.tables.formats.folders import File, files_in, unreachable
from rocsolid.tables.formats.frames import open_frame
from rocsolid.tables.formats.json_files import looks_like_json, open_json
from rocsolid.tables.formats.npz import open_npz
from rocsolid.tables.formats.parquet import Parquet
from rocsolid.tables.formats.reader import TableReader, reading
from rocsolid.tables.formats.stand_ins import refuse_stand_in
from rocsolid.tables.formats.statistical import Statistical, is_catalog, statistical_kind
from rocsolid.tables.formats.streams import Text, unpacked
from rocsolid.tables.formats.workbook import Workbook

_MAGIC_BYTES = 64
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

    def value_labels(self, name: str) -> Mapping[str, str]:
        """The label of each code in a column, where the file has such labels."""
        return self.reader.value_labels.get(name, {})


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
        self.name = parts[0].reader.name if len(parts) == 1 else files[0]
        if len(parts) > 1 and len(files) > 1:
            self.name = tr("{file} and the other parts", file=files[0])
        self._samples = dict(samples or {})

    def sample(self, name: str) -> Sequence[str]:
        """Some cells of a column, from parts spread over the whole."""
        if name not in self._samples:
            cells: list[str] = []
            self._samples[name] = cells
            places = np.linspace(0, len(self.parts) - 1, min(len(self.parts), _SAMPLED_PARTS))
            for source, constants in (self.parts[round(place)] for place in places):
                if name in source.names:
                    cells += source.sample(source.names.index(name))
                elif name in constants and source.names:
                    cells += [constants[name]] * len(source.sample(0))
        return self._samples[name]

    def value_labels(self, name: str) -> Mapping[str, str]:
        """The labels of a column's codes in the first part."""
        return self.parts[0].value_labels(name)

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
    notes: list[str] = []
    found = [file for path in given for file in _files(path, how.cleanup, notes)]
    _refuse_twice((file.path, file.name) for file in found)
    parts: list[Part] = []
    loose: dict[str, str] = {}  # The Parquet files that no log vouches for.
    for file in found:
        if os.path.isdir(file.path):
            parts += _delta_parts(file, how)
        elif len(found) == 1 or _has_rows(file):
            parts.append(part := open_part(file, how))
            loose |= {file.path: file.name} if isinstance(part.reader, Parquet) else {}
    if not parts:
        raise InputError(f"There are no files with data in {listed(given)}.")
    _refuse_twice((own.path, own.name) for own, _ in parts if own.path)  # Those of Delta tables.
    parts[0].reader.notes[:0] = notes
    for doubt in lakes.strays(loose):
        parts[0].reader.warn(doubt)
    return Parts(parts, [tr("standard input") if path == "-" else path for path in given])


def _refuse_twice(files: Iterable[tuple[str, str]]) -> None:
    seen: dict[str, str] = {}
    for path, name in files:
        if (real := os.path.realpath(path)) in seen:
            again = "" if name == seen[real] else f", the second time as {name}"
            raise InputError(
                f"{seen[real]} is given twice{again}, which would count its rows twice. "
                "Name it once."
            )
        seen[real] = name


def _files(path: str, cleanup: contextlib.ExitStack, notes: list[str]) -> Iterator[File]:
    """The files that a path stands for. A Delta table, or a partition of one, is its folder."""
    if copy := copy_of_pipe(path, cleanup):
        yield copy
    elif os.path.isdir(path) and not lakes.partitioned_table(path):
        yield from files_in(path, notes)
    else:
        yield File(path, path, {})


def copy_of_pipe(path: str, cleanup: contextlib.ExitStack) -> File | None:
    """A copy of standard input or a named pipe; None for any other path, which must exist."""
    if path == "-":
        return File(_copied(sys.stdin.buffer, cleanup), tr("standard input"), {})
    try:
        if not stat.S_ISFIFO(os.stat(path).st_mode):
            return None
    except (OSError, ValueError) as error:
        raise _no_file(path, error) from None
    with reading(path, "a file"), open(path, "rb") as pipe:
        return File(_copied(pipe, cleanup), path, {})


def _no_file(path: str, error: Exception) -> InputError:
    if isinstance(error, OSError) and (isinstance(error, PermissionError) or os.path.islink(path)):
        return unreachable(path, error)
    folder, name = os.path.split(path)
    near = ""
    with contextlib.suppress(OSError, ValueError):
        near = suggestion(name, os.listdir(folder or ".")[:5000])
    hint = near or " Check the path; it is taken literally."
    return InputError(f"There is no file {quoted(path, 300)}.{hint}")


def _has_rows(file: File) -> bool:
    """Whether a file among several is a part. Spark writes empty ones."""
    with reading(file.name, "a file"), open(file.path, "rb") as stream:
        magic = stream.read(_MAGIC_BYTES)
    return bool(magic) and not is_catalog(magic)


def open_part(file: File, how: Reading) -> Part:
    """Open one file, in whatever format it is."""
    opened = _open_file(os.path.abspath(file.path), file.name, how)
    return Part(opened, {k: v for k, v in file.constants.items() if k not in opened.names})


def _delta_parts(folder: File, how: Reading) -> list[Part]:
    root = folder.path if lakes.is_delta(folder.path) else lakes.partitioned_table(folder.path)
    scratch = functools.partial(_scratch, how.cleanup)
    table = lakes.delta_files(str(root), folder.name, folder.path, scratch)
    parts = []
    for path, partition in table.files.items():
        name = path if path.startswith(str(root)) else folder.name
        reader, constants = open_part(File(path, name, {**folder.constants, **partition}), how)
        stored = {part for own in reader.names for part in (own, own.partition(".")[0])}
        lacking = dict.fromkeys((own for own in table.columns if own not in stored), "")
        parts.append(Part(reader, lacking | dict(constants)))
        reader.note(table.note)
    return parts


def _scratch(cleanup: contextlib.ExitStack) -> str:
    """The path of a file that is removed after the run."""
    folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="rocsolid-"))
    return os.path.join(folder, "input")


def _copied(stream: IO[bytes], cleanup: contextlib.ExitStack, most: int = sys.maxsize) -> str:
    """A copy of a stream, which is cut soon after `most` bytes."""
    with open(path := _scratch(cleanup), "wb") as file:
        while file.tell() <= most and (piece := stream.read(1 << 20)):
            file.write(piece)
    return path


def _open_file(path: str, name: str, how: Reading) -> TableReader:
    """The format is told by the content, since names lie."""
    with reading(name, "a file"), open(path, "rb") as file:
        magic = file.read(_MAGIC_BYTES)
        inside = zipfile.ZipFile(file).namelist() if magic.startswith(b"PK\x03\x04") else []
    reader: TableReader
    if "[Content_Types].xml" in inside:
        return Workbook(path, name, how.sheet, how.requested)
    if inside and all(member.endswith(".npy") for member in inside):
        reader = open_npz(path, name)
    elif opener := _binary_format(magic, name, how):
        reader = opener(path, name)
    else:
        with reading(name, "text"), unpacked(path, name) as (stream, _):
            opener = _binary_format(stream.read(_MAGIC_BYTES), name, how)
        if opener:  # These formats are read by seeking, so they are unpacked first.
            path = _unpacked_copy(path, name, how.cleanup)
        reader = opener(path, name) if opener else _open_text(Text(path, name, how.encoding), how)
    reader.path = path
    return reader


def _binary_format(
    magic: bytes, name: str, how: Reading
) -> Callable[[str, str], TableReader] | None:
    if magic.startswith(b"PAR1"):
        return Parquet
    if magic.startswith((b"ARROW1", b"\xff\xff\xff\xff")):
        return ArrowFile
    if kind := statistical_kind(magic):
        return functools.partial(Statistical, kind=kind, encoding=how.encoding)
    if magic.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old or encrypted Excel file. Save it as .xlsx or CSV.")
    if is_catalog(magic):
        raise InputError(f"{name} is a SAS catalog of value labels. Give the .sas7bdat beside it.")
    return None


def _unpacked_copy(path: str, name: str, cleanup: contextlib.ExitStack) -> str:
    with reading(name, "a compressed file"), unpacked(path, name) as (stream, _):
        copy = _copied(stream, cleanup, limits.ARCHIVE_BYTES)
    if os.path.getsize(copy) > limits.ARCHIVE_BYTES:
        limit = limits.size_text(limits.ARCHIVE_BYTES)
        raise InputError(f"{name} unpacks to over the limit of {limit}. Unpack it first.")
    return copy


def _open_text(text: Text, how: Reading) -> TableReader:
    start = text.start()
    refuse_stand_in(text.name, start)
    if start.lstrip().startswith(("%", "@")) and looks_like_arff(text.start(limits.RECORD_BYTES)):
        return Arff(text)
    if looks_like_json(start):
        return open_json(text, how.requested)
    return Delimited(text, how.requested)
