"""Arrow's structs, and lists of a label and its score, as several columns."""

from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from rocsolid.inputs.arrays import from_arrow
from rocsolid.tables.cells.arrow import cell_texts, decoded, distinct_cells
from rocsolid.tables.vocabulary import parse_name

# The names of the members that lead to a column. In a list they are the score's, then the label.
Path: TypeAlias = tuple[str, ...]


def _is_list(kind: Any) -> bool:
    return kind.num_fields == 1 and hasattr(kind, "value_type") and not pa.types.is_map(kind)


def _is_record(kind: Any) -> bool:
    """Whether a type is a struct, other than a vector of Spark ML."""
    return pa.types.is_struct(kind) and not {"type", "values"} <= {one.name for one in kind}


def _label_and_score(kind: Any) -> tuple[str, str] | None:
    """The names of the two members, in a list like [{"label": "cat", "score": 0.9}]."""
    if _is_list(kind) and pa.types.is_struct(kind.value_type) and kind.value_type.num_fields == 2:
        label, score = sorted(kind.value_type, key=lambda one: pa.types.is_floating(one.type))
        if parse_name(score.name).has("score", "confidence") and pa.types.is_floating(score.type):
            return label.name, score.name
    return None


def has_records(field: Any) -> bool:
    """Whether a field holds several columns."""
    is_extension = b"ARROW:extension:name" in (field.metadata or ())
    return not is_extension and (_is_record(field.type) or bool(_label_and_score(field.type)))


def paths(sample: Any) -> list[Path]:
    """The columns within some rows of a field."""
    if _is_record(sample.type):
        members = zip(sample.type, sample.flatten(), strict=True)
        return [(one.name, *path) for one, array in members for path in paths(array)] or [()]
    if names := _label_and_score(sample.type):
        labels = dict.fromkeys(cell_texts(sample.flatten().field(names[0])))
        return [(names[1], label) for label in labels] or [()]
    return [()]


def member(array: Any, path: Path) -> Any:
    """The column at a path. It has a null where a row lacks it."""
    if not path:
        return array
    if pa.types.is_struct(array.type):
        at = array.type.get_field_index(path[0])
        return member(array.flatten()[at] if at >= 0 else pa.nulls(len(array)), path[1:])
    if not (names := _label_and_score(array.type)):
        return pa.nulls(len(array))
    items = array.flatten()
    labels, codes = distinct_cells(items.field(names[0]))
    wanted = np.flatnonzero(
        np.array([own == path[1].encode() for own in labels], bool)[codes.astype(np.intp)]
    )
    ends = from_arrow(array.value_lengths().fill_null(0), "").cumsum()
    places = np.full(len(array), -1)
    places[ends.searchsorted(wanted, "right")] = wanted
    return items.field(names[1]).take(pa.array(places, mask=places < 0))


def width(array: Any) -> int:
    """About how many cells a row of an array holds. Each 16 bytes of text count as one."""
    if pa.types.is_struct(array.type):
        return sum(map(width, array.flatten()))
    if _is_list(array.type):
        items = array.flatten()
        return max(len(items) * width(items) // max(len(array), 1), 1)
    is_text = not (pa.types.is_primitive(array.type) or pa.types.is_dictionary(array.type))
    return max(decoded(array).nbytes // (16 * len(array) + 1), 1) if is_text else 1


def taken(array: Any, rows: Any) -> Any:
    """Some rows of an array."""
    if pa.types.is_dictionary(array.type):
        return decoded(array.take(rows))
    try:
        return decoded(array).take(rows)
    except pa.ArrowNotImplementedError:  # It has string views within it.
        return pa.concat_arrays([array.slice(row, 1) for row in rows.to_pylist()])
