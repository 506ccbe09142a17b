"""The periods and intervals that pandas stores in Parquet and Arrow files, as it prints them."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from rocsolid.tables.cells.arrow import cell_texts, text_array

_UNITS = {"Y-DEC": "Y", "A-DEC": "Y", "M": "M", "D": "D", "h": "h", "min": "m", "s": "s"}
_OPENING = {"left": "[", "both": "["}
_CLOSING = {"right": "]", "both": "]"}


def readable(array: Any, metadata: Mapping[bytes, bytes] | None) -> Any:
    """An array as it is, or as text if its type or its field's metadata says that it is pandas'."""
    if pa.types.is_dictionary(array.type):
        values = readable(stored := array.dictionary, metadata)
        if values is stored:
            return array
        return pa.DictionaryArray.from_arrays(array.indices, values, ordered=array.type.ordered)
    if isinstance(array.type, pa.ExtensionType):  # So it is once pandas has registered them.
        name, details = array.type.extension_name, array.type.__arrow_ext_serialize__()
        array = array.storage
    else:
        name = (metadata or {}).get(b"ARROW:extension:name", b"").decode()
        details = (metadata or {}).get(b"ARROW:extension:metadata")
    if name == "pandas.interval":
        closed = json.loads(details)["closed"]
        opening, closing = _OPENING.get(closed, "("), _CLOSING.get(closed, ")")
        ends = zip(*map(cell_texts, array.flatten()), strict=True)
        return text_array([low and f"{opening}{low}, {high}{closing}" for low, high in ends])
    if name == "pandas.period":
        encoded, frequency = array.dictionary_encode(), json.loads(details)["freq"]
        names = [_period(number, frequency) for number in encoded.dictionary.to_pylist()]
        return text_array(names).take(encoded.indices)
    return array


def _period(number: int, frequency: str) -> str:
    """A period's name, from its number since 1970. One of a rare frequency keeps its number."""
    if frequency.startswith("Q"):
        return f"{1970 + number // 4}Q{number % 4 + 1}"
    if frequency == "W-SUN":
        monday = np.datetime64(7 * number - 10, "D")
        return f"{monday}/{monday + np.timedelta64(6, 'D')}"
    if frequency not in _UNITS:
        return str(number)
    text = str(np.array(number).astype(f"datetime64[{_UNITS[frequency]}]")).replace("T", " ")
    return f"{text}:00" if frequency == "h" else text
