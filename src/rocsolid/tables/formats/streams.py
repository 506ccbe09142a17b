"""A file as bytes, whatever it is compressed with, and as chunks of whole lines in UTF-8."""

import bz2
import codecs
import contextlib
import copy
import gzip
import lzma
import os
import sys
import zipfile
from collections.abc import Iterator, Sequence
from typing import IO, Any

import numpy as np
import pyarrow as pa

from rocsolid.results.errors import InputError, counted, option
from rocsolid.tables import limits
from rocsolid.tables.formats.encodings import Guess, check_encoding, guess_encoding
from rocsolid.tables.formats.reader import TableReader, reading

CHUNK_BYTES = 2 << 20
SPAN_BYTES = 32 << 20
_START_BYTES = 1 << 18


class TextReader(TableReader):
    """A table that is read from a Text, a chunk at a time."""

    text: "Text"
    _quotes_cells = False

    def split(self, rows: int) -> Sequence[TableReader]:
        parts = []
        for span in self.text.spans(self._quotes_cells):
            parts.append(part := copy.copy(self))
            part.text = span
        return parts


def members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """The files in a zip archive, without the folders and what macOS adds."""
    return [
        m for m in archive.infolist() if not m.is_dir() and not m.filename.startswith("__MACOSX/")
    ]


@contextlib.contextmanager
def unpacked(path: str, name: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The file's content as a stream, and the file itself. Its first bytes tell the compression."""
    with contextlib.ExitStack() as stack:
        file = stack.enter_context(open(path, "rb"))
        magic = file.read(10)
        file.seek(0)
        stream: Any = file
        if magic.startswith(b"\x1f\x8b"):
            stream = gzip.open(file)  # noqa: SIM115
        elif magic.startswith(b"BZh") and magic[4:7] == b"1AY":
            stream = bz2.open(file)  # noqa: SIM115
        elif magic.startswith(b"\xfd7zXZ"):
            stream = lzma.open(file)  # noqa: SIM115
        elif codec := {b"\x28\xb5\x2f\xfd": "zstd", b"\x04\x22\x4d\x18": "lz4"}.get(magic[:4]):
            stream = pa.CompressedInputStream(pa.PythonFile(file, "r"), codec)
        elif magic.startswith(b"PK\x03\x04"):
            archive = stack.enter_context(zipfile.ZipFile(file))
            if len(inside := members(archive)) != 1:
                raise InputError(
                    f"{name} holds {counted(len(inside), 'file')}. Unpack it and name one."
                )
            stream = archive.open(inside[0])
        yield stack.enter_context(stream), file


class Text:
    """A text file.

    Attributes:
        guess: Its encoding.
        all_ascii: Whether its start was plain ASCII, which leaves the encoding of the rest open.
        first_byte, first_line, most_bytes: The span of the file that is read.
    """

    def __init__(self, path: str, name: str, encoding: str | None) -> None:
        self.path, self.name, self.progress = path, name, 0.0
        self.first_byte, self.first_line, self.most_bytes = 0, 1, sys.maxsize
        with reading(name, "text"), unpacked(path, name) as (stream, _):
            start = stream.read(_START_BYTES)
        self.guess = Guess(check_encoding(encoding)) if encoding else guess_encoding(start)
        if self.guess.encoding == "utf-16" and not start.startswith((codecs.BOM_LE, codecs.BOM_BE)):
            self.guess = Guess("utf-16-le" if start[:1] != b"\0" else "utf-16-be")
        self.all_ascii = not encoding and self.guess.encoding == "utf-8" and start.isascii()
        self.start = start.decode(self.guess.encoding, "replace").lstrip("\ufeff")
        if "\0" in self.start[:4000]:
            raise InputError(
                f"{name} is not text, nor Parquet, Arrow, xlsx or npz. Save it as one of those; "
                f"if it is text, name its encoding with {option('encoding')}."
            )

    @property
    def reaches_end(self) -> bool:
        """Whether this is the whole file, or its last span."""
        return self.most_bytes == sys.maxsize

    def spans(self, quoted: bool) -> list["Text"]:
        """The file in spans of whole lines, which can be read apart. If cells may be `quoted`, a
        span ends only after an even number of quotes. Compressed text, and UTF-16, stay whole."""
        spans, quotes, line = [copy.copy(self)], 0, 1
        with reading(self.name, "text"), unpacked(self.path, self.name) as (stream, file):
            if stream is not file or self.guess.encoding.startswith(("utf-16", "utf-32")):
                return spans
            size = os.fstat(file.fileno()).st_size
            while piece := file.read(CHUNK_BYTES) + file.readline(limits.RECORD_BYTES):
                quotes = quotes + quoted * piece.count(b'"')
                line = line + piece.count(b"\n")
                last, at = spans[-1], file.tell()
                full = min(at - last.first_byte, 8 * (size - at)) >= SPAN_BYTES
                if full and not quotes % 2 and piece.endswith(b"\n"):
                    spans.append(following := copy.copy(self))
                    following.first_byte, following.first_line = at, line
                    last.most_bytes = at - last.first_byte
        return spans

    def chunks(self) -> Iterator[tuple[bytes, int]]:
        """Whole lines in UTF-8, each ended by a line feed, with the number of the first."""
        encoding, rest, line, left = self.guess.encoding, b"", self.first_line, self.most_bytes
        decoder = None if encoding == "utf-8" else codecs.getincrementaldecoder(encoding)("replace")
        with reading(self.name, "text"), unpacked(self.path, self.name) as (stream, file):
            size, first = os.fstat(file.fileno()).st_size, True
            if self.first_byte:
                stream.seek(self.first_byte)
            while True:
                raw = stream.read(min(CHUNK_BYTES, left))
                left -= len(raw)
                self.progress = 1.0 if file.closed else file.tell() / max(size, 1)
                data = rest + (decoder.decode(raw, not raw).encode() if decoder else raw)
                data = data.removeprefix(codecs.BOM_UTF8) if first else data
                first = False
                if b"\r" in data:
                    held = b"\r" if raw and data.endswith(b"\r") else b""  # A \n may follow.
                    data = data.removesuffix(held).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
                    data += held
                if not raw and (data := data.rstrip(b"\x1a")):
                    data += b"\n" if not data.endswith(b"\n") else b""
                end = data.rfind(b"\n") + 1
                if len(data) - end > limits.RECORD_BYTES:
                    raise InputError(
                        f"{self.name}, line {line:,} is longer than the limit of "
                        f"{limits.size_text(limits.RECORD_BYTES)}. Save one row per line."
                    )
                chunk, rest = data[:end], data[end:]
                if chunk:
                    yield chunk, line
                    line += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == 10))
                if not raw:
                    return
