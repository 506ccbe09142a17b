"""SPSS, Stata and SAS files, through pyreadstat."""

import functools
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from rocsolid.results.errors import listed, option
from rocsolid.results.language import tr
from rocsolid.tables.cells.arrow import cell_text, text_array
from rocsolid.tables.formats.encodings import check_encoding
from rocsolid.tables.formats.reader import Batch, TableReader, needing, reading, sample_rows
from rocsolid.tables.formats.sampling import spread

_CELLS = 500_000  # At a time, each as a Python object.
_KINDS = {  # By the name of pyreadstat's function, a format's title and how it starts.
    "sav": ("an SPSS file", rb"\$FL[23]"),
    "por": ("an SPSS portable file", rb"(?s:.){40}ASCII SPSS PORT FILE"),
    "dta": ("a Stata file", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01[\x00\x01]"),
    "sas7bdat": ("a SAS file", rb"\x00{12}\xc2\xea\x81\x60"),
    "xport": ("a SAS transport file", rb"HEADER RECORD\*{7}LIB"),
}


def statistical_kind(magic: bytes) -> str | None:
    """Which of these formats a file that starts so is in."""
    return next((kind for kind, (_, start) in _KINDS.items() if re.match(start, magic)), None)


def is_catalog(magic: bytes) -> bool:
    """Whether a file that starts so is a SAS catalog, which holds value labels and no rows."""
    return magic.startswith(bytes(12) + b"\xc2\xea\x81\x63")


class Statistical(TableReader):
    """A file's codes. Missing codes, whether declared or special such as .a, are missing."""

    def __init__(self, path: str, name: str, kind: str, encoding: str | None) -> None:
        self._path, self.name, self._kind, self.notes = path, name, kind, []
        self._options: dict[str, Any] = {"output_format": "dict"}
        if encoding and kind != "por":
            self._options["encoding"] = check_encoding(encoding)
        declared = {"user_missing": True} if kind == "sav" else {}
        meta = self._read(metadataonly=True, **declared)[1]
        self.names, self._rows = meta.column_names, meta.number_rows or 0
        self.check_width(len(self.names))
        labelled = meta.variable_value_labels or self._catalog(meta.variable_to_label)
        self.value_labels = {column: _labels(own) for column, own in labelled.items()}
        self._samples: dict[int, Sequence[str]] = {}
        if meta.missing_ranges:
            self.note(
                tr(
                    "The missing codes of {columns} count as missing.",
                    columns=listed([*meta.missing_ranges]),
                )
            )

    def _read(self, **options: Any) -> tuple[dict[str, Any], Any]:
        title = _KINDS[self._kind][0]
        read = getattr(
            needing("pyreadstat", "stats", f"{self.name} is {title}"), f"read_{self._kind}"
        )
        with reading(self.name, title, f"or name its encoding with {option('encoding')}"):
            data, meta = read(self._path, **self._options, **options)
        return data, meta

    def _catalog(self, formats: Mapping[str, str]) -> dict[str, Any]:
        """SAS keeps value labels in a catalog, which is named after the file, or "formats"."""
        stems = (
            os.path.splitext(self._path)[0],
            os.path.join(os.path.dirname(self._path), "formats"),
        )
        path = next(filter(os.path.isfile, (f"{stem}.sas7bcat" for stem in stems)), None)
        if path is None or self._kind != "sas7bdat":
            return {}
        import pyreadstat

        with reading(os.path.basename(path), "a SAS catalog"):
            labels = pyreadstat.read_sas7bcat(path, **self._options)[1].value_labels
        self.note(tr("The value labels are from {file}.", file=os.path.basename(path)))
        bare = {name: own.rstrip(".0123456789") for name, own in formats.items()}  # Less the width.
        return {name: labels[own] for name, own in bare.items() if own in labels}

    def order(self, column: int) -> Sequence[str] | None:
        return list(self.value_labels.get(self.names[column], {}).values()) or None

    def _chunks(self, columns: Sequence[int]) -> Iterator[list[Any]]:
        names, size = [self.names[column] for column in columns], _CELLS // len(columns) + 1
        start, count = 0, size
        while count == size and start != (self._rows or None):
            data = self._read(usecols=names, row_offset=start, row_limit=size)[0]
            if count := len(data[names[0]]):
                yield [data[name] for name in names]
            start += count

    def sample(self, column: int) -> Sequence[str]:
        if column not in self._samples:
            # Each read passes over the file, so neighbours are sampled together.
            width = min(_CELLS // self._rows + 1, 64) if self._rows else 8
            group = range(len(self.names))[column - column % width :][:width]
            chunks = (_Across(columns) for columns in self._chunks(group))
            rows = spread(chunks, sample_rows(len(self.names)))
            self._samples |= {own: [_text(row[at]) for row in rows] for at, own in enumerate(group)}
        return self._samples[column]

    def pieces(self, columns: Sequence[int]) -> Iterator[Callable[[], Batch]]:
        start, labelled = 0, [self.names[column] in self.value_labels for column in columns]
        for values in self._chunks(columns):
            arrays = list(map(_array, values, labelled))
            yield functools.partial(Batch, arrays, functools.partial(_place, start))
            start += len(arrays[0])
            self.progress = start / max(self._rows, start)


class _Across:
    """Columns as rows."""

    def __init__(self, columns: Sequence[Any]) -> None:
        self._columns = columns

    def __len__(self) -> int:
        return len(self._columns[0])

    def __getitem__(self, at: int) -> list[Any]:
        return [column[at] for column in self._columns]


def _labels(labels: Mapping[Any, str]) -> dict[str, str]:
    """Value labels by their codes as text, less those of special missing values such as .a."""
    codes = sorted(code for code in labels if not isinstance(code, str) and code == code)
    return {_text(code): labels[code].strip() for code in codes or labels if labels[code].strip()}


def _place(start: int, row: int) -> str:
    return tr("row {n:,}", n=start + row + 1)


def _text(value: Any) -> str:
    """A cell as text. These formats keep whole numbers as floats."""
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return cell_text(int(value) if whole else value).strip()


def _array(values: Sequence[Any], labelled: bool) -> Any:
    if not isinstance(next((value for value in values if value is not None), None), int | float):
        return text_array(values)
    numbers = np.array(values, np.float64)
    present = np.packbits(~np.isnan(numbers), bitorder="little")  # `pa.array` would import pandas.
    array = pa.Array.from_buffers(
        pa.float64(), len(numbers), [*map(pa.py_buffer, (present, numbers))]
    )
    try:
        return array.cast(pa.int64())
    except pa.ArrowInvalid:
        # Among fractions, a whole code must still be spelt as its label's is.
        return text_array(list(map(_text, values))) if labelled else array
