"""The most confident rows of each wrong cell of a confusion matrix. Only the page has these."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.arrays import defined
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.mistakes import WorstMistakes, margins
from rocsolid.evaluation.sources import RowsInMemory
from rocsolid.measures.rows import ModelRows
from rocsolid.render.blocks import Block, Grid
from rocsolid.results.language import tr
from rocsolid.results.report import Mistake, ModelResult

Cell = tuple[int, int]  # The codes of the true and of the predicted class.


class WrongRow(NamedTuple):
    """A Mistake, less the classes that its cell gives."""

    position: int
    id: Any
    score: float
    margin: float


@dataclass(frozen=True)
class _WorstOfCells(WorstMistakes):
    """The `most` with the widest margin in each of some cells. Of equals, the earliest win."""

    cells: tuple[Cell, ...] = ()

    def of(self, rows: ModelRows) -> Any:
        (wrong,) = (rows.truth != rows.predicted).nonzero()
        margin, size = margins(rows, (wrong,)), len(rows.schema.answers)
        codes = rows.truth[wrong].astype(np.int64) * size + rows.predicted[wrong]
        order = np.lexsort((-defined(margin), codes))
        codes, found = codes[order], {}
        for true, predicted in self.cells:
            start, stop = codes.searchsorted(true * size + predicted + np.arange(2))
            found[true, predicted] = [
                _row(rows, int(wrong[at]), predicted, float(margin[at]))
                for at in order[start:stop][: self.most]
            ]
        return found

    def merged(self, parts: Sequence[Any]) -> Any:
        def worst(cell: Cell) -> list[WrongRow]:
            every = (row for part in parts for row in part[cell])
            return sorted(every, key=lambda row: -np.nan_to_num(row.margin))[: self.most]

        return {cell: worst(cell) for cell in self.cells}


def _row(rows: ModelRows, at: int, predicted: int, margin: float) -> WrongRow:
    scores = rows.output.confidence if rows.output.scores is None else rows.shown_scores
    score = math.nan if scores is None else scores[(at, predicted)[: scores.ndim]].item()
    return WrongRow(*rows.partition.name_row(at + (rows.at.start or 0)), score, margin)


def of_cells(
    evaluation: Evaluation, model: ModelResult, cells: Sequence[Cell], most: int
) -> dict[Cell, Sequence[WrongRow | Mistake]]:
    """Up to `most` rows of each cell. Where the rows are gone, those that the report lists."""
    if evaluation.options.mistakes == 0 or not cells:
        return {}
    if isinstance(evaluation.source, RowsInMemory):
        found: Any = evaluation.get(_WorstOfCells(most, tuple(cells)), model.name)
        return dict(found)
    labels = evaluation.schema.labels
    return {
        (true, predicted): [
            one
            for one in model.mistakes
            if (one.true, one.predicted) == (labels[true], labels[predicted])
        ][:most]
        for true, predicted in cells
    }


def table(rows: Sequence[WrongRow | Mistake]) -> Block:
    """Their ids or positions, and their scores if they have any."""
    by_id, scored = any(one.id is not None for one in rows), not math.isnan(rows[0].margin)
    lines: list[list[str]] = [
        [tr("id") if by_id else tr("position"), tr("score"), tr("margin")],
        *(
            [str(one.id if by_id else one.position), f"{one.score:.6g}", f"{one.margin:.3g}"]
            for one in rows
        ),
    ]
    return Grid([line if scored else line[:1] for line in lines])
