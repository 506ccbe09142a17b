"""Labels of any type to small integer codes."""

import math
import numbers
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np

from rocsolid._core import arrays, threads
from rocsolid.inputs.arrays import as_arrow, from_arrow, library, refuse, refuse_missing, to_numpy
from rocsolid.results.errors import InputError, option, quoted
from rocsolid.results.types import Array


class Labels(NamedTuple):
    """A column as its distinct values, sorted, and each row's place among them.

    `codes` may share the caller's memory.
    """

    classes: Sequence[Any]
    codes: Array

    def take(self, rows: Array) -> "Labels":
        """Some of the rows, with only the classes that they hold."""
        return drop_unused(self.classes, self.codes[rows])


def encode(values: Any, name: str, *, classes_only: bool = True) -> Labels | Array:
    """A column as Labels, or a matrix of several columns as it is.

    With `classes_only`, values that cannot be classes are refused, such as fractions. Without
    it they are kept, as the names of groups.
    """
    if type(values) is not np.ndarray and (own := _in_own_library(values, name, classes_only)):
        return own
    array = to_numpy(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim > 1:
        return array
    if array.dtype.kind in "biu":
        return _from_integers(array)
    if array.dtype.kind == "f":
        return _from_floats(array, name, classes_only)
    if array.dtype.kind in "mM":
        refuse_missing(name, np.isnat(array))
        distinct, codes = np.unique(array, return_inverse=True)
        names = np.datetime_as_string(distinct, "auto") if array.dtype.kind == "M" else distinct
        return from_distinct([str(value) for value in names], codes, name)
    items = array.tolist()
    try:
        index = {value: place for place, value in enumerate(dict.fromkeys(items))}
    except TypeError:
        if isinstance(items[0], set):
            return array
        raise InputError(
            f"{name} holds values that cannot be labels. Give one number or text per row."
        ) from None
    if isinstance(items[0], frozenset):
        return array
    codes = np.fromiter(map(index.__getitem__, items), arrays.code_type(len(index)), len(items))
    return from_distinct(list(index), codes, name, classes_only)


def encode_column(values: Any, name: str, *, classes_only: bool = True) -> Labels:
    """As `encode`, where only a single column will do."""
    encoded = (
        values if isinstance(values, Labels) else encode(values, name, classes_only=classes_only)
    )
    if not isinstance(encoded, Labels):
        raise InputError(f"{name} has several values per row. Give one per row.")
    return encoded


def _in_own_library(values: Any, name: str, classes_only: bool) -> Labels | None:
    """Encode text and categories where they lie, which is many times faster than via NumPy."""
    if isinstance(values, Labels):
        return values
    if (column := as_arrow(values)) is not None and len(column):
        import pyarrow as pa

        kind = column.type
        if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_nested(kind):
            return None
        if pa.types.is_null(kind):
            refuse_missing(name, np.ones(len(column), bool))
        if not pa.types.is_dictionary(kind):
            column = column.dictionary_encode()
        if isinstance(column, pa.ChunkedArray):
            if any(chunk.dictionary.null_count for chunk in column.chunks):
                column = column.cast(column.type.value_type).dictionary_encode()
            column = column.unify_dictionaries().combine_chunks()
        distinct = column.dictionary.to_pylist()
        codes = from_arrow(column.indices, name)
    elif library(values) == "pandas" and values.ndim == 1 and len(values):
        categorical = values.dtype.name == "category"
        if not categorical and values.dtype.kind in "biufmM" and not hasattr(values.dtype, "tz"):
            return None
        column = getattr(values, "array", values)
        if isinstance(column[0], list | np.ndarray | set | frozenset):
            return None
        codes, found = (column.codes, column.categories) if categorical else values.factorize()
        refuse_missing(name, codes < 0)
        distinct = found.tolist()
    else:
        return None
    return from_distinct(*drop_unused(distinct, codes), name, classes_only)


def _from_integers(array: Array) -> Labels:
    if (
        array.itemsize > 1
        and len(array) > threads.BLOCK
        and (small := arrays.as_bytes(array)) is not None
    ):
        array = small
    low, high = map(int, arrays.extremes(array))
    if array.dtype == bool:
        codes: Array = array.view(np.uint8)
        return Labels((False, True), codes) if low < high else Labels((bool(low),), codes * 0)
    if high - low >= max(1 << 16, 2 * len(array)) or high >= 1 << 63:
        distinct, codes = np.unique(array, return_inverse=True)
        return Labels(distinct.tolist(), codes.astype(arrays.code_type(len(distinct))))
    narrow = arrays.code_type(high - low + 1)
    codes = array if array.dtype == narrow and not low else arrays.copied(array, narrow)
    if low:
        codes -= np.int64(low).astype(codes.dtype)  # Both wrap round alike.
    if high - low < 2:
        return Labels((low, high) if low < high else (low,), codes)
    return drop_unused(range(low, high + 1), codes)


def _from_floats(array: Array, name: str, classes_only: bool) -> Labels:
    with np.errstate(invalid="ignore"):
        whole = array.astype(np.int64)
    fractional = whole != array
    if not fractional.any():
        return _from_integers(whole)
    refuse_missing(name, np.isnan(array))
    if classes_only:
        _refuse_fractions(name, fractional, array[fractional.argmax()].item())
    distinct, codes = np.unique(array, return_inverse=True)
    return Labels(distinct.tolist(), codes)


def _refuse_fractions(name: str, fractional: Array, example: object) -> NoReturn:
    if "pred" in name:
        fix = f"Give scores as {option('y_score')}, or apply a threshold to them first."
    else:
        fix = "Give the true classes here; the arguments may be the wrong way round."
    aside = f" such as {example}"
    refuse(
        name, fractional, "fractional value", f"These look like scores, not labels. {fix}", aside
    )


def drop_unused(classes: Sequence[Any], codes: Array) -> Labels:
    """Renumber codes over the classes that some row holds."""
    used = arrays.sums_by(codes[: threads.BLOCK], None, len(classes)) > 0
    if len(codes) > threads.BLOCK and not used.all():
        used = arrays.sums_by(codes, None, len(classes)) > 0
    if used.all():
        return Labels(classes, codes)
    kept = [classes[place] for place in used.nonzero()[0].tolist()]
    return Labels(kept, recode(codes, used.cumsum() - 1, len(kept)))


def recode(codes: Array, mapping: Any, count: int) -> Array:
    """`mapping[codes]` in the narrowest type for `count` classes."""
    table = np.asarray(mapping).astype(arrays.code_type(count))
    if np.array_equal(table, np.arange(len(table))):
        return codes if codes.dtype == table.dtype else arrays.copied(codes, table.dtype)
    return arrays.gathered(table, codes)


def from_distinct(
    distinct: Sequence[Any], codes: Array, name: str, classes_only: bool = True
) -> Labels:
    """Labels from values in any order, which are checked, made plain, merged and sorted."""
    if any(map(is_missing, distinct)):
        refuse_missing(name, np.array([is_missing(value) for value in distinct])[codes])
    values = [plain_label(value) for value in distinct]
    text = np.array([isinstance(value, str) for value in values])
    if text.any() and not text.all():
        word, number = values[text.argmax()], values[text.argmin()]
        raise InputError(
            f"{name} mixes strings and numbers: {quoted(word)} at position {text[codes].argmax()} "
            f"and {number} at position {text[codes].argmin()}. Convert them all to one type."
        )
    fractional = np.array([isinstance(value, float) for value in values])
    if classes_only and fractional.any():
        _refuse_fractions(name, fractional[codes], values[fractional.argmax()])
    classes = sorted(set(values))
    place = {value: code for code, value in enumerate(classes)}
    return Labels(classes, recode(codes, [place[value] for value in values], len(classes)))


def is_missing(value: Any) -> bool:
    """Whether a Python value stands for no value: None, NaN, or pandas' NA or NaT."""
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, numbers.Number) and value != value


def plain_label(value: Any) -> Any:
    """A label as a bool, int or str, so that `1.0` is `1`; only a fraction stays a float."""
    if type(value) in (str, int, bool):
        return value
    if hasattr(value, "item") and np.ndim(value) == 0:
        value = value.item()
    if isinstance(value, bool):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, numbers.Number) and not isinstance(value, complex):
        number: Any = value
        return int(number) if math.isfinite(number) and number == int(number) else float(number)
    return str.__str__(value) if isinstance(value, str) else str(value)
