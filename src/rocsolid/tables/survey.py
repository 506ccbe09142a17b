"""What must be known of all the rows before their cells can be given a meaning."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocsolid.kernels.counting import count_pairs
from rocsolid.results.types import Array
from rocsolid.tables import confidence
from rocsolid.tables.plan import Plan, Read
from rocsolid.tables.scan import Rows, Want


class Survey(NamedTuple):
    """What rows show of how each model's scores go with its predicted labels.

    Attributes:
        ends: By column of predictions, the least and the greatest score beside each of its cells.
        tops: Likewise, the number of rows that have each cell and each top column of scores.
        types: The type of each column of numbers.
    """

    rows: int
    one_hot: bool
    ends: Mapping[Want, Array]
    tops: Mapping[Want, Counter[tuple[int, int]]]
    types: Mapping[Want, np.dtype[Any]]

    @staticmethod
    def of(plan: Plan, rows: Rows) -> "Survey":
        """The survey of rows that lack nothing."""
        indicators = plan.truth.wants[0].kind != "text"
        one_hot = indicators and bool((matrix(rows, plan.truth).sum(axis=1) == 1).all())
        types = {w: v.dtype for w, v in rows.values.items() if w.kind in ("number", "vector")}
        parts = [Survey(rows.size, one_hot, {}, {}, types)]
        for scores, pred in zip(plan.scores, plan.preds, strict=False):
            if (want := pred.wants[0]).kind == "text" and not pred.mark:
                parts.append(_of_model(want, rows.values[want], matrix(rows, scores)))
        return Survey.merged(parts)

    @staticmethod
    def merged(parts: Sequence["Survey"]) -> "Survey":
        """The survey of all the parts' rows, or models: several may share their predictions."""
        ends: dict[Want, Array] = {}
        tops: dict[Want, Counter[tuple[int, int]]] = {}
        types: dict[Want, np.dtype[Any]] = {}
        for part in parts:
            for want, own in part.ends.items():
                ends[want] = confidence.merged_ranges(own, ends.get(want, own))
            for want, counts in part.tops.items():
                tops.setdefault(want, Counter()).update(counts)
            types |= {w: np.result_type(own, types.get(w, own)) for w, own in part.types.items()}
        rows = sum(part.rows for part in parts)
        one_hot = all(part.one_hot for part in parts)
        return Survey(rows, one_hot, ends, tops, types)


def _of_model(want: Want, said: Array, scores: Array) -> Survey:
    if scores.ndim == 1:
        ends = confidence.ranges_by_prediction(scores, said, int(said.max()) + 1)
        return Survey(0, True, {want: ends}, {}, {})
    shape = int(said.max()) + 1, scores.shape[1]
    cells, top, sizes, _ = count_pairs(said, scores.argmax(axis=1), shape, None, None)
    pairs = zip(cells.tolist(), top.tolist(), strict=True)
    return Survey(0, True, {}, {want: Counter(dict(zip(pairs, sizes.tolist(), strict=True)))}, {})


def matrix(rows: Rows, read: Read) -> Array:
    """A field's values: a column, or its columns side by side."""
    columns = [rows.values[want] for want in read.wants]
    return np.asarray(columns[0]) if len(columns) == 1 else np.array(columns).T
