"""Split delimited text into cells. This is the careful way; clean chunks go to pyarrow instead."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rocsolid.results.types import Array

SPACES = b" "  # As a separator, it stands for any run of spaces and tabs.


class Record(NamedTuple):
    """A row's cells, the line that it starts on, and its text."""

    cells: list[bytes]
    line: int
    text: bytes


class OpenQuoteError(Exception):
    """A cell begins with a quote that is not closed where a cell could end.

    Attributes:
        may_close: Whether the text ran out first, so that more of it might close the quote.
    """

    def __init__(self, line: int, column: int, may_close: bool) -> None:
        self.line, self.column, self.may_close = line, column, may_close


@functools.cache
def _patterns(separator: bytes) -> tuple[re.Pattern[bytes], ...]:
    mark = rb"[ \t]+" if separator == SPACES else re.escape(separator)
    stop = rb" \t" if separator == SPACES else re.escape(separator)
    pad = b"" if separator == SPACES else b" *"
    end = rb"(?:(?P<last>[ ]*\n)|" + mark + rb")"
    return tuple(
        re.compile(pattern)
        for pattern in (
            pad + rb'"(?P<cell>(?:[^"]++|"")*+)"' + pad + end,
            pad
            + rb'"(?P<cell>(?:[^"\\]++|\\(?s:.))*+)"'
            + pad
            + end,  # Spark escapes a quote as \".
            # Quotes that do not wrap the cell, as in `5" nail` or `"so" he said`, are just text.
            rb'(?P<cell>(?: *"[^"\n' + stop + rb']*"|(?! *"))[^\n' + stop + rb"]*)" + end,
            pad + rb'"(?:[^"]++|"")*+\Z',
        )
    )


def records(
    text: bytes, separator: bytes, line: int = 1, lenient: bool = False
) -> Iterator[Record]:
    """The records of whole lines. If `lenient`, a line with an open quote is split as it is."""
    at = 0
    while at < len(text):
        stop = text.index(b"\n", at) + 1
        own = text[at : stop - 1]
        cells = own.split() if separator == SPACES else own.split(separator)
        if b'"' in own:
            try:
                cells, stop = _quoted_cells(text, at, separator, line)
            except OpenQuoteError:
                if not lenient:
                    raise
        yield Record(cells, line, text[at:stop])
        at, line = stop, line + text.count(b"\n", at, stop)


def _quoted_cells(text: bytes, start: int, separator: bytes, line: int) -> tuple[list[bytes], int]:
    doubled, escaped, bare, unfinished = _patterns(separator)
    cells: list[bytes] = []
    at = start
    while separator == SPACES and text[at] in b" \t":
        at += 1
    while True:
        if match := doubled.match(text, at):
            cells.append(match["cell"].replace(b'""', b'"'))
        elif match := escaped.match(text, at):
            cells.append(match["cell"].replace(b'\\"', b'"'))
        elif match := bare.match(text, at):
            cells.append(match["cell"])
        else:
            opened = line + text.count(b"\n", start, at)
            raise OpenQuoteError(opened, len(cells), bool(unfinished.match(text, at)))
        at = match.end()
        if match["last"]:
            return cells, at


def is_plain(chunk: bytes, separator: bytes) -> bool:
    """Whether each line is one record, and every quote wraps a whole cell or is doubled."""
    if separator == SPACES:
        return False
    if b'"' not in chunk:
        return True
    quotes = _wrapping_quotes(chunk, separator)
    return quotes is not None and not (quotes.searchsorted(line_ends(chunk)) & 1).any()


def line_ends(text: bytes) -> Array:
    """The place after each line feed."""
    return np.flatnonzero(np.frombuffer(text, np.uint8) == 10) + 1


def record_ends(text: bytes, separator: bytes) -> Array:
    """The place after each whole record of some lines."""
    ends = line_ends(text)
    if b'"' not in text:
        return ends
    if (quotes := _wrapping_quotes(text, separator)) is not None:
        return ends.compress(quotes.searchsorted(ends) % 2 == 0)
    return np.cumsum([len(record.text) for record in records(text, separator, lenient=True)])


def _wrapping_quotes(text: bytes, separator: bytes) -> Array | None:
    """The places of the quotes in whole lines, if each wraps a whole cell or is doubled."""
    data = np.frombuffer(text, np.uint8)
    quotes = np.flatnonzero(data == ord('"'))
    allowed = np.zeros(256, bool)
    allowed[list(separator + b'\n"')] = True
    # The text ends with a line feed, which also stands before its first byte at index -1.
    wrap = allowed[data[quotes[::2] - 1]].all() and allowed[data[quotes[1::2] + 1]].all()
    return quotes if wrap else None
