"""Slices by the year, month or day of a column of dates."""

from collections.abc import Collection
from typing import Any

import pyarrow as pa

from rocsolid.inputs.arrays import from_arrow
from rocsolid.tables.cells.arrow import as_text
from rocsolid.tables.cells.numbers import CellError

_LENGTHS = {"year": 4, "month": 7, "day": 10}


def column_and_period(name: str, columns: Collection[str]) -> tuple[str, str | None]:
    """What a name such as "date:month" asks for, unless a column has that very name."""
    column, _, period = name.rpartition(":")
    return (column, period) if period in _LENGTHS and name not in columns else (name, None)


def periods(column: Any, period: str) -> Any:
    """Each date cut to its period. Text must start with the year, which alone is unambiguous."""
    import pyarrow.compute as pc

    text = column.cast(pa.string()) if pa.types.is_temporal(column.type) else as_text(column)
    text = pc.ascii_trim_whitespace(text.fill_null(""))
    start = r"^$|^\d{4}[-/.]\d\d" + (r"[-/.]\d\d" if period == "day" else "") + r"(\D|$)"
    dated = from_arrow(pc.match_substring_regex(text, start), "")
    if not dated.all():
        raise CellError(int(dated.argmin()), "is not a date like 2026-01-31. Save dates that way")
    return pc.replace_substring_regex(
        pc.utf8_slice_codeunits(text, 0, _LENGTHS[period]), "[/.]", "-"
    )
