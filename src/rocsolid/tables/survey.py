"""What must be known of all the rows before their cells can be given a meaning."""

import numpy as np

from rocsolid.results.types import Array
from rocsolid.tables import confidence
from rocsolid.tables.plan import Plan, Read
from rocsolid.tables.scan import Rows, Want


class Survey:
    """What all the rows show of how each model's scores go with its predicted labels."""

    def __init__(self, plan: Plan) -> None:
        self._pairs = [
            (s, p)
            for s, p in zip(plan.scores, plan.preds, strict=False)
            if p.wants[0].kind == "text" and not p.mark
        ]
        self.ends: dict[Want, Array] = {}  # The least and greatest score, by predicted cell.
        self.tops: dict[
            Want, dict[tuple[int, int], int]
        ] = {}  # Rows by predicted cell and top column.
        self.one_hot = plan.truth.wants[0].kind != "text"
        self._truth = plan.truth

    def see(self, rows: Rows) -> None:
        """Take in a batch that has no bad row."""
        if self.one_hot:
            self.one_hot = bool((matrix(rows, self._truth).sum(axis=1) == 1).all())
        for scores, pred in self._pairs:
            want, said, values = pred.wants[0], rows.values[pred.wants[0]], matrix(rows, scores)
            if values.ndim == 1:
                old = self.ends.get(want, np.empty((2, 0)))
                ends = confidence.ranges_by_prediction(
                    values, said, max(int(said.max()) + 1, old.shape[1])
                )
                at = slice(old.shape[1])
                ends[0, at], ends[1, at] = (
                    np.minimum(ends[0, at], old[0]),
                    np.maximum(ends[1, at], old[1]),
                )
                self.ends[want] = ends
            else:
                counts = self.tops.setdefault(want, {})
                pairs = said.astype(np.int64) * values.shape[1] + values.argmax(axis=1)
                for pair, count in zip(
                    *(a.tolist() for a in np.unique(pairs, return_counts=True)), strict=True
                ):
                    key = divmod(pair, values.shape[1])
                    counts[key] = counts.get(key, 0) + count


def matrix(rows: Rows, read: Read) -> Array:
    """A field's values: a column, or its columns side by side."""
    columns = [rows.values[want] for want in read.wants]
    return np.asarray(columns[0]) if len(columns) == 1 else np.array(columns).T
