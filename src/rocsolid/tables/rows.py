"""How a column is to be read, and the rows that reading some columns gives."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa

from rocsolid.inputs.classes import MAX_CLASSES
from rocsolid.inputs.features import Feature
from rocsolid.results.types import Array
from rocsolid.tables.cells.arrow import arrow_integers
from rocsolid.tables.cells.bins import Bins
from rocsolid.tables.cells.marks import CellMarks
from rocsolid.tables.cells.style import Style
from rocsolid.tables.cells.where import Where


class ColumnSpec(NamedTuple):
    """How to read a column.

    Attributes:
        kind: "text" gives codes into the column's distinct cells, and "form" into their
            `form_of`; "id" keeps the cells; "test" gives whether each passes `where`; "binned"
            gives floats, with NaN for no value; "feature" gives the bins of its `feature`.
        what: What a cell is, for messages.
        missing: For text and ids, the cells that leave a row unusable, in lower case.
        most: For text, the most distinct cells; for a vector, its length.
        period: For text, the one of PERIODS to cut dates to.
        style: How its cells are written, unless they are labels or scores.
        droppable: Whether a row with no value, which is otherwise in a slice of such rows, counts
            as lacking one where those are dropped.
        ignored: For a test, the cells that fail it. For numbers, those that become NaN.
        optional: Whether a number that is missing becomes NaN, since a row may not need it.
    """

    column: str
    kind: Literal["number", "vector", "text", "form", "id", "test", "binned", "feature"]
    what: str
    missing: frozenset[str] = frozenset()
    most: int = MAX_CLASSES
    where: Where | None = None
    period: str | None = None
    style: Style | None = None
    bins: Bins | None = None
    droppable: bool = False
    feature: Feature | None = None
    ignored: CellMarks | None = None
    optional: bool = False


def grouped(spec: ColumnSpec) -> str | None:
    """How to ask for fewer slices of a column of numbers or dates than it has values."""
    if spec.bins or spec.period or spec.style is None or spec.style.kind == "text":
        return None
    return f"{spec.column}:{'month' if spec.style.kind == 'date' else 4}"


class Rows(NamedTuple):
    """Some rows: each ColumnSpec's values, and which rows lack one. None marks no row."""

    values: Mapping[ColumnSpec, Any]
    bad: Array | None
    size: int

    def _passing(self) -> Array | None:
        tests = [matches for spec, matches in self.values.items() if spec.where]
        return np.logical_and.reduce(tests) if tests else None

    def _labelled(self) -> Array | None:
        """Whether each cell of the truth is not ignored, as a matrix; None if none can be."""
        cells = [
            own if spec.kind == "test" else ~np.isnan(own)
            for spec, own in self.values.items()
            if spec.ignored
        ]
        return np.column_stack(cells) if cells else None

    def chosen(self) -> Array | None:
        """Whether each row passes every test and has a truth to go by; None if all must."""
        passing, labelled = self._passing(), self._labelled()
        if labelled is None:
            return passing
        return np.asarray(labelled.any(axis=1) & (True if passing is None else passing))

    def ignored(self) -> Array:
        """How many of the rows that pass every test are ignored, and how many multilabel cells."""
        if (labelled := self._labelled()) is None:
            return np.zeros(2, np.int64)
        labelled = labelled if (passing := self._passing()) is None else labelled[passing]
        cells = np.count_nonzero(~labelled) if labelled.shape[1] > 1 else 0
        return np.array([np.count_nonzero(~labelled.any(axis=1)), cells])

    def usable(self) -> tuple[Array | None, int]:
        """Whether each row is chosen and lacks nothing, or None if all are so; and how many of
        those chosen lack a value."""
        chosen = self.chosen()
        if self.bad is None:
            return chosen, 0
        bad = self.bad if chosen is None else self.bad & chosen
        return ~bad if chosen is None else chosen & ~bad, int(np.count_nonzero(bad))

    def lacking(self, positions: Array | range, left_out: Array | None) -> "Rows":
        """The same rows, where those whose `positions` are `left_out` count as lacking a value."""
        if left_out is None:
            return self
        bad = np.isin(np.asarray(positions), left_out)
        return self._replace(bad=bad if self.bad is None else bad | self.bad)

    def take(self, rows: Array | slice) -> "Rows":
        """Some of the rows."""
        size = len(range(self.size)[rows] if isinstance(rows, slice) else rows)
        # A slice of an Arrow array would hold, and pickle, the whole.
        places = np.arange(self.size)[rows] if any(w.kind == "id" for w in self.values) else None
        values = {
            spec: column.take(arrow_integers(places)) if spec.kind == "id" else column[rows]
            for spec, column in self.values.items()
        }
        return Rows(values, None if self.bad is None else self.bad[rows], size)


def joined_rows(batches: Sequence[Rows]) -> Rows:
    """Batches as one."""
    values = {
        spec: (_joined_ids if spec.kind == "id" else np.concatenate)(
            [rows.values[spec] for rows in batches]
        )
        for spec in batches[0].values
    }
    bad = None
    if any(rows.bad is not None for rows in batches):
        bad = np.concatenate(
            [np.zeros(rows.size, bool) if rows.bad is None else rows.bad for rows in batches]
        )
    return Rows(values, bad, sum(rows.size for rows in batches))


def _joined_ids(columns: Sequence[Any]) -> Any:
    return pa.chunked_array(
        [chunk for c in columns for chunk in getattr(c, "chunks", [c])], pa.large_binary()
    )
