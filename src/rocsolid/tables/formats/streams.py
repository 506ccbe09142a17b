"""A file as bytes, whatever it is compressed with, and as chunks of whole lines in UTF-8."""

import bz2
import codecs
import contextlib
import copy
import gzip
import itertools
import lzma
import os
import re
import sys
import zipfile
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import pyarrow as pa

from rocsolid.results.errors import InputError, counted, option
from rocsolid.tables import limits
from rocsolid.tables.formats.encodings import TITLES, Guess, check_encoding, guess_encoding
from rocsolid.tables.formats.reader import reading

CHUNK_BYTES = 2 << 20
SPAN_BYTES = 32 << 20
# To reach a span of compressed text, all before it is unpacked. So its spans grow, to this factor.
_LONGER_SPANS = 4
_START_BYTES = 1 << 18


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
        guessed: Whether that is a legacy encoding which nobody named.
        all_ascii: Whether its start was plain ASCII, which leaves the encoding of the rest open.
        seekable: Whether its lines can be found in the file's own bytes.
        first_byte, first_line, most_bytes: The span that is read: of the file if it is seekable,
            and else of its chunks.
    """

    def __init__(self, path: str, name: str, encoding: str | None) -> None:
        self.path, self.name, self.progress = path, name, 0.0
        self.first_byte, self.first_line, self.most_bytes = 0, 1, sys.maxsize
        with reading(name, "text"), unpacked(path, name) as (stream, file):
            start = stream.read(_START_BYTES)
        self.guess = Guess(check_encoding(encoding)) if encoding else guess_encoding(start)
        if self.guess.encoding == "utf-16" and not start.startswith((codecs.BOM_LE, codecs.BOM_BE)):
            self.guess = Guess("utf-16-le" if start[:1] != b"\0" else "utf-16-be")
        self.guessed = not encoding and self.guess.encoding in TITLES
        self.all_ascii = not encoding and self.guess.encoding == "utf-8" and start.isascii()
        self.seekable = (
            stream is file
            and not self.guess.encoding.startswith(("utf-16", "utf-32"))
            and not re.search(rb"\r[^\n]", start)
        )
        if "\0" in self._decoded(start)[:4000]:
            raise InputError(
                f"{name} is not text, nor Parquet, Arrow, xlsx, npz, SPSS, Stata or SAS. Save it "
                f"as one of those; if it is text, name its encoding with {option('encoding')}."
            )

    def start(self, size: int = _START_BYTES) -> str:
        """The first bytes, as text."""
        with reading(self.name, "text"), unpacked(self.path, self.name) as (stream, _):
            return self._decoded(stream.read(size))

    def _decoded(self, start: bytes) -> str:
        return start.decode(self.guess.encoding, "replace").lstrip("\ufeff")

    def in_utf8(self, line: bytes) -> bytes:
        """A line of a seekable file, as a chunk would have it."""
        encoding = self.guess.encoding
        return line if encoding == "utf-8" else line.decode(encoding, "replace").encode()

    @property
    def reaches_end(self) -> bool:
        """Whether this is the whole file, or its last span."""
        return self.most_bytes == sys.maxsize

    def whole(self) -> "Text":
        """All of the file that this is a span of."""
        whole = copy.copy(self)
        whole.first_byte, whole.first_line, whole.most_bytes = 0, 1, sys.maxsize
        return whole

    def spans(self, quoted: bool) -> list["Text"]:
        """The file in spans of whole lines, which can be read apart. If cells may be `quoted`, a
        span ends only after an even number of quotes."""
        spans, quotes, line, at = [copy.copy(self)], 0, 1, 0
        for piece in self._own_lines() if self.seekable else self._lines():
            quotes += piece.count(b'"') if quoted else 0
            size = SPAN_BYTES * (1 if self.seekable else min(1 + len(spans) // 8, _LONGER_SPANS))
            last, full = spans[-1], at + len(piece) - spans[-1].first_byte >= size
            if full and (cut := _after_closed_quotes(piece, quotes)):
                spans.append(following := copy.copy(self))
                following.first_byte, following.first_line = (
                    at + cut,
                    line + piece.count(b"\n", 0, cut),
                )
                last.most_bytes = at + cut - last.first_byte
            line, at = line + line_feeds(piece), at + len(piece)
        if len(spans) > 1 and at - spans[-1].first_byte < SPAN_BYTES / 8:
            spans.pop()  # The total rows must all be in the last span.
            spans[-1].most_bytes = sys.maxsize
        return spans

    def chunks(self, first_line: int = 1) -> Iterator[tuple[bytes, int]]:
        """Whole lines in UTF-8 from `first_line` on, each ended by a line feed, with the number
        of the first."""
        line, at = self.first_line, 0
        for chunk in self._lines():
            if not self.seekable:
                start, at = self.first_byte - at, at + len(chunk)
                if start + self.most_bytes <= 0:
                    return
                chunk = chunk[max(start, 0) : start + self.most_bytes]
            if line < first_line:
                *above, chunk = chunk.split(b"\n", first_line - line)
                line += len(above)
            if chunk:
                yield chunk, line
                line += line_feeds(chunk)

    def _own_lines(self) -> Iterator[bytes]:
        with reading(self.name, "text"), open(self.path, "rb") as file:
            while piece := file.read(CHUNK_BYTES) + file.readline(limits.RECORD_BYTES):
                yield piece

    def _lines(self) -> Iterator[bytes]:
        """Whole lines in UTF-8: those of the span if it can be sought, and else all."""
        span, encoding = self if self.seekable else self.whole(), self.guess.encoding
        rest, left, done = b"", span.most_bytes, 0
        decoder = None if encoding == "utf-8" else codecs.getincrementaldecoder(encoding)("replace")
        with reading(self.name, "text"), unpacked(self.path, self.name) as (stream, file):
            size, first = os.fstat(file.fileno()).st_size, True
            if span.first_byte:
                stream.seek(span.first_byte)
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
                    before = itertools.islice(self._lines(), done)
                    line = span.first_line + sum(map(line_feeds, before))
                    raise InputError(
                        f"{self.name}, line {line:,} is longer than the limit of "
                        f"{limits.size_text(limits.RECORD_BYTES)}. Save one row per line."
                    )
                chunk, rest = data[:end], data[end:]
                if chunk:
                    yield chunk
                    done += 1
                if not raw:
                    return


def line_feeds(chunk: bytes) -> int:
    """How many lines end in some text."""
    return int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == 10))


def _after_closed_quotes(piece: bytes, quotes: int) -> int:
    """The end of the last line that an even number of quotes precede, of `quotes` in all; or 0."""
    cut = len(piece) if piece.endswith(b"\n") else 0
    while cut and quotes % 2:
        start = piece.rfind(b"\n", 0, max(piece.rfind(b'"', 0, cut), 0)) + 1
        cut, quotes = start, quotes - piece.count(b'"', start, cut)
    return cut
