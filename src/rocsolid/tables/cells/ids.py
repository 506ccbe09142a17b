"""One spelling for each id, so that 7 and 7.0 are the same while 007 and 1e5 stay apart."""

import functools
import re
from collections.abc import Collection
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa

from rocsolid.inputs.arrays import from_arrow
from rocsolid.results.types import Array
from rocsolid.tables.cells.arrow import (
    arrow_integers,
    as_text,
    binary_array,
    decoded,
    distinct_cells,
    filled,
    iso_text,
    numbers_and_nulls,
)

# Programs write an exponent with its sign. Without one, as in 12E3, it is likelier a code.
_EXPONENT = r"-?[0-9](?:[.,][0-9]{1,40})?[eE][+-][0-9]{1,2}"
_MIDNIGHT = r"[T ]00:00(?::00(?:\.0+)?)?"
_TIME = r"[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9].*"


@functools.cache
def _zeros(thousands: str) -> str:
    """A pattern for a whole number with a fraction of zeros, but not for a thousand."""
    decimal = re.escape(",.".replace(thousands, ""))
    return rf"(-?[0-9]+)(?:[{decimal}]000|[,.](?:00?|0000+))"


def whole_text(text: str, thousands: str = ",") -> str:
    """A whole number without the fraction or exponent that it was written with; else the text.

    >>> [whole_text(text) for text in ("7.0", "0E-10", "1e+05", "007", "1e5", "1,000")]
    ['7', '0', '100000', '007', '1e5', '1,000']
    """
    if match := re.fullmatch(_zeros(thousands), text):
        text = match[1]
    elif re.fullmatch(_EXPONENT, text):
        number = Decimal(text.replace(",", "."))
        text = str(int(number)) if number == int(number) else text
    return "0" if text == "-0" else text


def id_text(text: str, thousands: str = ",") -> str:
    """A cell in the spelling in which ids are compared. Midnight is its day."""
    if re.fullmatch(_TIME, text):
        return text[:10] if re.fullmatch(_MIDNIGHT, text[10:]) else iso_text(text)
    return whole_text(text, thousands)


def id_cells(column: Any, missing: Collection[str] = (), thousands: str = ",") -> Any:
    """`id_text` of a column, as bytes. A null, or a cell among `missing`, is empty."""
    import pyarrow.compute as pc

    column = _as_integers(decoded(column))
    text = as_text(column).cast(pa.large_string())
    text = filled(text, b"")
    if pa.types.is_integer(column.type) or not len(text) or _only_digits(text):
        return text.view(pa.large_binary())
    if pa.types.is_decimal(column.type):
        text = pc.replace_substring_regex(text, r"\.0+$|(\.[0-9]*[1-9])0+$", r"\1")
    text = pc.ascii_trim_whitespace(text)
    edges = np.frombuffer(text.buffers()[1], np.int64, len(text) + 1, 8 * text.offset)
    data = bytes(text.buffers()[2] or b"")[: edges[-1]] + b"\0"
    first, sizes = np.frombuffer(data, np.uint8)[edges[:-1]], np.diff(edges)
    # Most columns of ids show by a few bytes that no cell of theirs can change.
    is_digit = (first >= ord("0")) & (first <= ord("9"))
    odd = ~is_digit & _may_be_missing(first, sizes, missing)
    marked = any(mark in data for mark in (b".", b",", b":", b"+", b"E-", b"-0"))
    if marked and (is_digit | (first == ord("-"))).any():
        if pc.any(pc.ends_with(text, ".0")).as_py():  # What a pass through floats leaves.
            text = pc.replace_substring_regex(text, r"^(-?[0-9]+)\.0$", r"\1")
        pattern = f"^(?:{_zeros(thousands)}|{_EXPONENT}|{_TIME}|-0)$"
        odd |= from_arrow(pc.match_substring_regex(text, pattern), "")
    cells = text.view(pa.large_binary())
    if not odd.any():
        return cells
    distinct, codes = distinct_cells(cells.take(arrow_integers(odd.nonzero()[0])))
    texts = (cell.decode(errors="surrogateescape") for cell in distinct)
    spelt = ["" if one.casefold() in missing else id_text(one, thousands) for one in texts]
    places = np.arange(len(cells))
    places[odd] = len(cells) + codes
    changed = binary_array([one.encode(errors="surrogateescape") for one in spelt])
    return pa.concat_arrays([cells, changed]).take(arrow_integers(places))


def empty_ids(ids: Any) -> Array:
    """Whether each of `id_cells` is empty."""
    import pyarrow.compute as pc

    return np.asarray(from_arrow(pc.binary_length(ids), "") == 0)


def _only_digits(text: Any) -> bool:
    data = np.frombuffer(text.buffers()[2] or b"", np.uint8)
    return bool(len(data) and ord("0") <= data.min() and data.max() <= ord("9"))


def _may_be_missing(first: Array, sizes: Array, missing: Collection[str]) -> Array:
    """Whether each cell has the length and the first byte of a word for no value."""
    table = np.zeros((256, 16), bool)
    for word in filter(None, missing):
        table[[word.encode()[0], word.upper().encode()[0]], min(len(word.encode()), 15)] = True
    return np.asarray(table[first, sizes.clip(0, 15)])


def _as_integers(column: Any) -> Any:
    """A column of floats as integers, where they all are. That is far quicker to spell."""
    if pa.types.is_floating(column.type):
        values, nulls = numbers_and_nulls(column)
        values = values.astype(np.float64)
        if nulls is None and (np.abs(values) < 2**53).all() and not (values % 1).any():
            return arrow_integers(values)
    return column
