"""Cells to numbers and vectors. Clean text is one cast; the rest is tidied first."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from rocsolid.inputs.arrays import from_arrow
from rocsolid.results.types import Array
from rocsolid.tables.cells.arrow import as_text, cell_texts, decoded, filled, numbers_and_nulls
from rocsolid.tables.vocabulary import MISSING

PLAIN = r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|(?i:inf(?:inity)?))"
_NUMBER = re.compile(
    rf"[+-]?[0-9][0-9.,' \xa0\u202f]*(?:[eE][+-]?[0-9]+)?\s*%?|{PLAIN}%?|[+-]?,[0-9]+"
)
_WRAPPED = re.compile(
    r"(?:tensor|array|np\.float\d+|np\.int\d+)\(([^,()]+)(?:,[^()]*)?\)|\[([^\[\],; ]+)\]|'(.+)"
)
_GROUPS = r"[+-]?[1-9][0-9]{{0,2}}(?:{0}[0-9]{{3}})"
_EITHER = {mark: re.compile(_GROUPS.format(re.escape(mark))) for mark in ",."}
_GROUPED = {
    mark: re.compile(_GROUPS.format(re.escape(mark)) + f"+(?:{re.escape(other)}[0-9]+)?")
    for mark, other in (",.", ".,")
}
_DECIMAL = {
    mark: re.compile(rf"[+-]?[0-9]*{re.escape(mark)}[0-9]+(?:[eE][+-]?[0-9]+)?") for mark in ",."
}
_VECTOR_NOISE = (
    r"(?:device|dtype|grad_fn|requires_grad)=.*|[A-Za-z_.]{1,30}[0-9]{0,3}\(|[\[\](){}\x22']"
)
_WIDE = str.maketrans("０１２３４５６７８９．％－−", "0123456789.%--")
_BOOLEANS = {"true": "1", "false": "0"}


class CellError(Exception):
    """A cell that cannot be read, and that dropping its row would not mend."""

    def __init__(self, row: int, problem: str) -> None:
        self.row, self.problem = row, problem


class Numbers(NamedTuple):
    """Values, with 0 in the rows marked `bad`. None marks no row."""

    values: Array
    bad: Array | None


def is_number(text: str) -> bool:
    """Whether a cell looks like a number in any of the styles that are read."""
    text = text.strip()
    return bool(_NUMBER.fullmatch(_unwrapped(text).translate(_WIDE)))


def _unwrapped(text: str) -> str:
    match = _WRAPPED.fullmatch(text) if text[-1:] in ")]" or text[:1] == "'" else None
    return match[match.lastindex or 0] if match else text


def _tidied(text: str) -> tuple[str, bool]:
    """A cell without spaces and wrapping, and whether it was a percentage."""
    text = _unwrapped(text.strip()).translate(_WIDE)
    text = re.sub(r"(?<=[0-9])[' \xa0\u202f](?=[0-9]{3}\b)", "", _BOOLEANS.get(text.lower(), text))
    return text.removesuffix("%").rstrip(), text.endswith("%")


def decimal_marks(cells: Iterable[str]) -> frozenset[str]:
    """The marks that some cell shows, beyond doubt, to be decimal."""
    marks = set()
    for text, _ in map(_tidied, cells):
        for mark, other in (",.", ".,"):
            if mark in text and not _EITHER[mark].fullmatch(text):
                if _GROUPED[mark].fullmatch(text):
                    marks.add(other)
                elif _DECIMAL[mark].fullmatch(text):
                    marks.add(mark)
    return frozenset(marks)


def doubtful_mark(text: str) -> str | None:
    """The mark in a cell such as 1,500, which could be for decimals or for thousands."""
    if "," not in text and "." not in text:
        return None
    text, percent = _tidied(text)
    return None if percent else next((m for m in ",." if _EITHER[m].fullmatch(text)), None)


def standard(text: str, marks: frozenset[str]) -> str | None:
    """A cell as plain decimal text; "nan" if it is no number; None if it could be two."""
    text, percent = _tidied(text)
    for mark, other in (",.", ".,"):
        if _EITHER[mark].fullmatch(text):
            if mark in marks or percent or (mark == "." and not marks):
                break
            # A dot among decimal commas is as likely a slip as a thousands mark.
            if marks != {"."}:
                return None
            text = text.replace(mark, "")
        elif _GROUPED[mark].fullmatch(text):
            text = text.replace(mark, "").replace(other, ".")
            break
    text = text.replace(",", ".")
    if not re.fullmatch(PLAIN, text):
        return "nan"
    if percent and "n" not in text.lower():  # Moving the exponent is exact, where dividing is not.
        digits, _, exponent = text.lower().partition("e")
        return f"{digits}e{int(exponent[:9] or 0) - 2}"
    return text


class NumberReader:
    """Reads one column's batches in the style that its sample shows."""

    def __init__(
        self, sample: Sequence[str], comma_dialect: bool = False, marks: Iterable[str] = ()
    ) -> None:
        filled = [cell for cell in sample if cell.casefold() not in MISSING]
        marked = [cell for cell in filled if "," in cell or "." in cell]
        self._marks = frozenset(marks) or decimal_marks(marked[:250] + marked[-250:])
        self._usual = frozenset("," if comma_dialect else "")
        self._whole = all(re.fullmatch(r"[+-]?[0-9]+", cell) for cell in filled)

    def __call__(self, column: Any) -> Numbers:
        column = decoded(column)
        if pa.types.is_boolean(column.type):
            column = column.cast(pa.uint8())
        if not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
            column = self._from_text(as_text(column))
        values, bad = numbers_and_nulls(column)
        if values.dtype.kind == "f" and len(values) and np.isnan(values.min()):
            bad = np.isnan(values) if bad is None else bad | np.isnan(values)
        return Numbers(values if bad is None else np.where(bad, values.dtype.type(0), values), bad)

    def _from_text(self, text: Any) -> Any:
        import pyarrow.compute as pc

        if self._marks != {","} and (found := self._cast(text)) is not None:
            return found
        # Next come the two common dialects, a whole batch at a time.
        trimmed = pc.ascii_trim_whitespace(text)
        if self._marks != {","} or not pc.any(pc.match_substring(trimmed, ".")).as_py():
            dotted = pc.replace_substring(trimmed, ",", ".") if self._marks == {","} else trimmed
            dotted = pc.replace_substring_regex(
                pc.replace_substring(dotted, "%", "e-2"), "^(NA)?$", "nan"
            )
            if (found := self._cast(dotted)) is not None:
                return found
        encoded = text.dictionary_encode()
        cells = cell_texts(encoded.dictionary)
        marks = self._marks | decimal_marks(cells) or self._usual
        tidy = [standard(cell, marks) for cell in cells]
        if None in tidy:
            row = int((from_arrow(encoded.indices.fill_null(-1), "") == tidy.index(None)).argmax())
            raise CellError(
                row,
                "could have a decimal mark or a thousands mark. Save the column without "
                "thousands marks, with a point for decimals",
            )
        whole = all(re.fullmatch(r"nan|[+-]?[0-9]{1,19}", cell or "") for cell in tidy)
        values = [
            None if cell == "nan" else int(cell or 0) if whole else float(cell or 0)
            for cell in tidy
        ]
        fits = whole and all(abs(value or 0) < 2**63 for value in values)
        typed = pa.array(
            values if fits else [None if v is None else float(v) for v in values],
            pa.int64() if fits else pa.float64(),
        )
        return typed.take(encoded.indices)

    def _cast(self, text: Any) -> Any:
        for kind in (pa.int64(), pa.uint64(), pa.float64())[0 if self._whole else 2 :]:
            try:
                return text.cast(kind)
            except pa.ArrowInvalid:
                continue
        return None


def vector_cells(text: str) -> list[str] | None:
    """The numbers in a cell such as "[0.7 0.3]" or "0.7;0.3"; None if it is not a vector."""
    inner = re.sub(_VECTOR_NOISE, " ", text)
    parts = re.split(r"[\s;|]+" if inner == text else r"[\s,;|]+", inner.strip(" ,\t\n"))
    if inner == text and (text.count(".") > 1 and "," in text):
        parts = re.split(r"[\s,]+", text.strip())
    return parts if len(parts) > 1 and all(re.fullmatch(PLAIN, part) for part in parts) else None


def read_vectors(column: Any, width: int) -> Numbers:
    """A column with `width` numbers in each cell, as a matrix."""
    import pyarrow.compute as pc

    column = decoded(column)
    if pa.types.is_struct(column.type):  # Spark ML's vectors, of which the dense are quick.
        dense = not column.null_count and from_arrow(column.field("type"), "").all()
        column = column.field("values") if dense else column
    if not hasattr(column, "value_lengths"):
        text = pc.replace_substring_regex(as_text(column), _VECTOR_NOISE, " ")
        column = pc.ascii_split_whitespace(
            pc.ascii_trim_whitespace(pc.replace_substring_regex(text, "[,;|]", " "))
        )
    sizes = from_arrow(filled(column.value_lengths(), 0), "")
    if len(odd := np.flatnonzero((sizes != width) & (sizes > 1))):
        raise CellError(
            int(odd[0]),
            f"has {sizes[odd[0]]} numbers where the first rows have {width}. Give every row "
            "one for each class",
        )
    values, bad = NumberReader(["0.5"])(column.flatten())
    if bad is None and (sizes == width).all():
        return Numbers(values.reshape(-1, width), None)
    whole = np.repeat(sizes == width, sizes)
    matrix = np.zeros((len(sizes), width), values.dtype)
    rows = sizes != width
    matrix[sizes == width] = values[whole].reshape(-1, width)
    if bad is not None:
        rows[sizes == width] = bad[whole].reshape(-1, width).any(axis=1)
    return Numbers(matrix, rows)
