"""Find the ids that pair a table of predictions with a table of the truth."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from rocsolid.results.language import tr
from rocsolid.tables.cells.arrow import as_text
from rocsolid.tables.cells.ids import id_cells
from rocsolid.tables.formats.frames import Frame, as_arrow
from rocsolid.tables.formats.opening import Parts
from rocsolid.tables.roles.columns import Columns
from rocsolid.tables.vocabulary import parse_name

INDEX = "the index"  # The column that is made of an index with no name.


def find_keys(predictions: Columns, truth: Columns, given: str | None) -> tuple[str, str] | None:
    """The id column of each table, or None if they must pair by position."""
    if given is not None:
        return predictions.named("id", given).title, truth.named("id", given).title
    sides = predictions, truth
    frames = differently_indexed(predictions.table, truth.table)
    if frames and _share_names(frames[0].index, frames[1].index):
        return _by_index(sides, frames)
    indexes = [side.table.parts[0].reader.index_names for side in sides]
    own, other = ([n for n in c.free if n not in at] for c, at in zip(sides, indexes, strict=True))
    pairs = (
        _candidates(predictions, truth, own, other)
        # An index may be a column of the other table.
        or _candidates(predictions, truth, [n for n in indexes[0] if n in other], other)
        or _candidates(predictions, truth, own, [n for n in indexes[1] if n in own])
    )
    if len(pairs) > 1:
        predictions.refuse(
            "Several columns could be the id to join on.", "id", [a for a, _ in pairs]
        )
    if pairs:
        return predictions.named("id", pairs[0][0]).title, truth.named("id", pairs[0][1]).title
    if frames and _name_rows(frames[0].index, frames[1].index):
        return _by_index(sides, frames)
    return None


def differently_indexed(first: Parts, second: Parts) -> list[Frame]:
    """The frames of two tables, if both have a pandas index and those differ; else nothing."""
    readers = (table.parts[0].reader for table in (first, second))
    frames = [one for one in readers if isinstance(one, Frame) and one.index is not None]
    return frames if len(frames) == 2 and not frames[0].index.equals(frames[1].index) else []


def doubt_positions(predictions: Parts, truth: Parts) -> None:
    """Warn if tables that pair by position have indexes that differ."""
    frames = differently_indexed(predictions, truth)
    if frames and len(frames[0].index) == len(frames[1].index):  # Otherwise they are refused.
        frames[0].warn_of_indexes(
            tr(
                "The predictions and the truth have different pandas indexes, and their rows are "
                "paired by position. To pair them by index, give both with .rename_axis('id'); if "
                "position is right, give both with .reset_index(drop=True)."
            )
        )


def _candidates(
    predictions: Columns, truth: Columns, names: Sequence[str], true_names: Sequence[str]
) -> list[tuple[str, str]]:
    """The pairs of some columns that are likeliest to be the ids."""
    twins = {name.casefold(): name for name in true_names}
    shared = [
        (a, twins[a.casefold()])
        for a in names[:500]
        if a.casefold() in twins and not parse_name(a).is_role
    ]
    distinct = [
        (a, b)
        for a, b in shared
        if predictions[a].unique and truth[b].unique and not predictions[a].fractional
    ]
    # A column that only numbers each file's rows would pair them by position, whatever its name.
    telling = [
        (a, b) for a, b in distinct if not (predictions[a].counts_rows and truth[b].counts_rows)
    ]
    own, other = (
        [n for n in columns.having("id") if n in among and not parse_name(n).is_role]
        for columns, among in ((predictions, names), (truth, true_names))
    )
    named = [pair for pair in shared if pair[0] in own]
    return (
        [pair for pair in named if pair in telling][:1]
        or telling
        or named
        or [(a, b) for a in own for b in other]
    )


def _is_default(index: Any) -> bool:
    """Whether an index is the 0, 1, 2 that pandas gives rows which have no names."""
    whole = index.nlevels == 1 and index.dtype.kind in "iu"
    return bool(whole and np.array_equal(index, np.arange(len(index))))


def _share_names(first: Any, second: Any) -> bool:
    """Whether two indexes say by their names that they are the same ids."""
    named = None not in first.names and set(first.names) == set(second.names)
    is_id = any(parse_name(str(name)).has("id") for name in first.names)
    # A repeated id is refused when the rows are joined; a repeated date is no id.
    usable = (first.is_unique and second.is_unique) or (is_id and len(first) != len(second))
    return bool(named and usable and not (_is_default(first) and _is_default(second)))


def _name_rows(first: Any, second: Any) -> bool:
    """Whether two indexes show by their values that they are the same ids.

    A default index shows nothing: predictions made from shuffled rows have one, and pair with the
    shuffled truth by position.
    """
    if first.nlevels != second.nlevels or _is_default(first) or _is_default(second):
        return False
    if not (first.is_unique and second.is_unique):
        return False
    shared = int(first.isin(second).sum())
    by_chance = first.dtype.kind in "iu" and shared < len(first) == len(second)
    return shared > 0 and not by_chance


def _by_index(sides: Sequence[Columns], frames: Sequence[Frame]) -> tuple[str, str]:
    """Join on the indexes, making a column of each unless they are one already."""
    levels = list(frames[0].index.names)
    same_levels = None not in levels and set(levels) == set(frames[1].index.names)
    title = ", ".join(map(str, levels)) if same_levels else INDEX
    if not all(title in frame.index_names for frame in frames):
        while any(title in frame.names for frame in frames):
            title += " (index)"
        for side, frame in zip(sides, frames, strict=True):
            order = map(frame.index.names.index, levels) if same_levels else range(len(levels))
            frame.add_index_column(
                title, _joined([frame.index.get_level_values(at) for at in order])
            )
            side.table.names.append(title)
    return sides[0].named("id", title).title, sides[1].named("id", title).title


def _joined(levels: Sequence[Any]) -> Any:
    """The levels of an index as one id for each row."""
    import pyarrow.compute as pc

    if len(levels) == 1:
        return levels[0]
    texts = [pc.replace_substring(as_text(id_cells(as_arrow(one))), ",", ",,") for one in levels]
    return pc.binary_join_element_wise(*texts, pa.scalar(", ", pa.large_string()))
