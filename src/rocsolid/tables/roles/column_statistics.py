"""Statistics of whole columns, from which the roles of scores and predictions are decided."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.counting import count_pairs
from rocsolid.results.types import Array
from rocsolid.tables.roles import confidence
from rocsolid.tables.roles.plan import Read, ReadPlan
from rocsolid.tables.rows import ColumnSpec, Rows

TINY = 1e-15  # Taken from 1, all the probabilities under this give just ten different floats.


class ColumnStatistics(NamedTuple):
    """What rows show of how each model's scores go with its predicted labels.

    Attributes:
        ends: By column of predictions, the least and the greatest score beside each of its cells.
        tops: Likewise, the number of rows that have each cell and each top column of scores.
        types: The type of each column of numbers.
        tiny: The single scores that have a value above 0 and under TINY.
    """

    rows: int
    one_hot: bool
    ends: Mapping[ColumnSpec, Array]
    tops: Mapping[ColumnSpec, Counter[tuple[int, int]]]
    types: Mapping[ColumnSpec, np.dtype[Any]]
    tiny: frozenset[ColumnSpec] = frozenset()

    @staticmethod
    def of(plan: ReadPlan, rows: Rows) -> "ColumnStatistics":
        """The statistics of rows that lack nothing."""
        indicators = plan.truth.specs[0].kind != "text"
        one_hot = indicators and bool((matrix(rows, plan.truth).sum(axis=1) == 1).all())
        types = {w: v.dtype for w, v in rows.values.items() if w.kind in ("number", "vector")}
        single = (read.specs[0] for read in plan.scores if len(read.specs) == 1)
        tiny = (one for one in single if one.kind == "number" and _has_tiny(rows.values[one]))
        parts = [ColumnStatistics(rows.size, one_hot, {}, {}, types, frozenset(tiny))]
        for scores, pred in zip(plan.scores, plan.preds, strict=False):
            if (spec := pred.specs[0]).kind == "text" and not pred.mark:
                parts.append(_of_model(spec, rows.values[spec], matrix(rows, scores)))
        return ColumnStatistics.merged(parts)

    @staticmethod
    def merged(parts: Sequence["ColumnStatistics"]) -> "ColumnStatistics":
        """The statistics of all the parts' rows, or models: several may share their predictions."""
        ends: dict[ColumnSpec, Array] = {}
        tops: dict[ColumnSpec, Counter[tuple[int, int]]] = {}
        types: dict[ColumnSpec, np.dtype[Any]] = {}
        for part in parts:
            for spec, own in part.ends.items():
                ends[spec] = confidence.merged_ranges(own, ends.get(spec, own))
            for spec, counts in part.tops.items():
                tops.setdefault(spec, Counter()).update(counts)
            types |= {w: np.result_type(own, types.get(w, own)) for w, own in part.types.items()}
        rows = sum(part.rows for part in parts)
        one_hot = all(part.one_hot for part in parts)
        tiny = frozenset(spec for part in parts for spec in part.tiny)
        return ColumnStatistics(rows, one_hot, ends, tops, types, tiny)


def _has_tiny(scores: Array) -> bool:
    if scores.dtype.kind != "f" or not 0 <= scores.min(initial=1) < TINY:
        return False
    return bool(scores[scores < TINY].any())


def _of_model(spec: ColumnSpec, predicted: Array, scores: Array) -> ColumnStatistics:
    if scores.ndim == 1:
        ends = confidence.ranges_by_prediction(scores, predicted, int(predicted.max()) + 1)
        return ColumnStatistics(0, True, {spec: ends}, {}, {})
    shape = int(predicted.max()) + 1, scores.shape[1]
    cells, top, sizes, _ = count_pairs(predicted, scores.argmax(axis=1), shape)
    pairs = zip(cells.tolist(), top.tolist(), strict=True)
    return ColumnStatistics(
        0, True, {}, {spec: Counter(dict(zip(pairs, sizes.tolist(), strict=True)))}, {}
    )


def matrix(rows: Rows, read: Read) -> Array:
    """A field's values: a column, or its columns side by side."""
    columns = [rows.values[spec] for spec in read.specs]
    return np.asarray(columns[0]) if len(columns) == 1 else np.array(columns).T
