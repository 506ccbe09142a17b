"""Look for signs that rows which are paired by position are not the same cases."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from rocsolid.inputs.doubts import warn_of
from rocsolid.inputs.predictions import Predictions
from rocsolid.results.errors import InputError, option, quoted
from rocsolid.results.language import tr
from rocsolid.results.report import Finding, warning
from rocsolid.tables.formats.frames import Frame
from rocsolid.tables.formats.opening import Parts
from rocsolid.tables.formats.reader import sample_rows
from rocsolid.tables.roles.columns import Columns
from rocsolid.tables.roles.keys import differently_indexed
from rocsolid.tables.roles.plan import ReadPlan
from rocsolid.tables.roles.pooling import same_truth

UNNAMED = "(unnamed)"  # What a column with no heading is called, so that it can be the id.
_MOST_COLUMNS, _MOST_REPEATS, _ROWS = 100, 100, 2000


def name_the_index(table: Parts) -> str:
    """Name a first column that has no heading, as pandas and R write an index."""
    if table.names[:1] == [""] and table.names.count("") == 1 and UNNAMED not in table.names:
        for names in (table.names, *(part.reader.names for part in table.parts)):
            names[0] = names[0] or UNNAMED  # type: ignore[index]
    return UNNAMED


def saved_order(table: Parts) -> str | None:
    """The column of a file's saved index, if that does more than count the rows."""
    reader, columns = table.parts[0].reader, Columns(table)
    names = [] if isinstance(reader, Frame) else ["", UNNAMED, "Unnamed: 0", "__index_level_0__"]
    saved = (columns[name] for name in names if name in table.names)
    return next((own.name for own in saved if own.unique and not own.counts_rows), None)


def check_order(first: ReadPlan, other: ReadPlan, names: tuple[str, str]) -> Iterator[Finding]:
    """Refuse tables whose shared columns are in different orders, and warn of a saved index."""
    tables = first.tables[0], other.tables[0]
    reads = (read for plan in (first, other) for read in (plan.truth, *plan.scores, *plan.preds))
    outputs = {name for read in reads for name in read.field.columns}
    named = {spec.column for spec in (*first.sliced, first.cluster) if spec}
    a, b = map(Columns, tables)
    for name in [n for n in a.free if n in b.free and n not in {*outputs, UNNAMED}][:_MOST_COLUMNS]:
        x, y = a[name].labels, b[name].labels
        whole = len(x) == len(y) < sample_rows(max(len(own.names) for own in tables))
        head = len(x) if whole else min(len(x), len(y)) // 2  # The rest of a sample is spread out.
        alike = whole and Counter(x) == Counter(y) and not a[name].parsed_name.has("other")
        alike = alike and not a[name].parsed_name.is_role
        rows = (row for row in range(head) if x[row] != y[row])
        if (name in named or alike) and (row := next(rows, None)) is not None:
            raise InputError(
                f"{names[0]} and {names[1]} share no id, so rows are paired by position; but in "
                f"row {row + 1:,}, {quoted(name)} is {quoted(a[name].cells[row])} and "
                f"{quoted(b[name].cells[row])}. Give both an id column, or sort them alike."
            )
    yield from on_a_saved_order(tables, names)
    if len(first.tables) == len(other.tables) == 1 and differently_indexed(*tables):
        truths = (a[first.truth.field.columns[0]], b[other.truth.field.columns[0]])
        heads = [
            np.array(own.labels[: min(len(one.cells) for one in truths) // 2]) for own in truths
        ]
        if not same_truth(heads):  # An irregular truth that agrees shows that the orders do.
            message = tr(
                "The pandas indexes of {table} and {other} differ, and their rows are paired by "
                "position. To pair them by index, give both with .rename_axis('id'); if position "
                "is right, give both with .reset_index(drop=True).",
                table=names[0],
                other=names[1],
            )
            warn_of([doubt := warning("different-indexes", message)])
            yield doubt


def on_a_saved_order(tables: tuple[Parts, Parts], names: tuple[str, str]) -> Iterator[Finding]:
    """A warning if just one of two tables has an index that may name its rows."""
    saved = [
        name for table, name in zip(tables, names, strict=True) if saved_order(table) is not None
    ]
    if len(saved) == 1:
        yield warning(
            "different-indexes",
            tr(
                "{table} has a saved index that is not 0, 1, 2, as sorted or shuffled rows have, "
                "and its rows are paired with those of {other} by position. If their orders "
                "differ, every figure is wrong: save both with an id column.",
                table=saved[0],
                other=names[saved[0] == names[0]],
            ),
            table=saved[0],
        )


def on_repeats(rows: Predictions, size: int, name: str) -> Iterator[Finding]:
    """A warning if the truth of a table's first `rows` shows the same cases several times over."""
    truth = rows.truth if rows.truth.ndim == 1 else rows.truth[:, 0]
    for times in (n for n in range(_MOST_REPEATS, 1, -1) if size % n == 0):
        cases = size // times
        count = min(cases, _ROWS)
        stacked = truth[:count], truth[cases : cases + count]
        interleaved = truth[::times][:count], truth[times - 1 :: times][:count]
        if same_truth(stacked) or (same_truth(interleaved) and count >= 100):
            yield warning(
                "stacked-rows",
                tr(
                    "{table} seems to hold the same {cases:,} cases {times} times, and they are "
                    "pooled, so the intervals are too narrow. If those are runs, name their column "
                    "with {option}, or put {field} in the pattern.",
                    table=name,
                    cases=cases,
                    times=times,
                    option=option("run"),
                    field="{run}",
                ),
                cases=cases,
            )
            return
