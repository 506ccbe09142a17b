"""What must be known of all the rows before their cells can be given a meaning."""

import numpy as np

from rocsolid.results.types import Array
from rocsolid.tables import confidence
from rocsolid.tables.plan import Plan, Read
from rocsolid.tables.scan import Rows, Want


class Survey:
    """What all the rows show of how each model's scores go with its predicted labels."""

    def __init__(self, plan: Plan, rows: Rows) -> None:
        self.one_hot = plan.truth.wants[0].kind != "text" and bool(
            (matrix(rows, plan.truth).sum(axis=1) == 1).all()
        )
        # By predicted cell: the least and greatest score; and the rows with each top column.
        self.ends: dict[Want, Array] = {}
        self.tops: dict[Want, dict[tuple[int, int], int]] = {}
        for scores, pred in zip(plan.scores, plan.preds, strict=False):
            if (want := pred.wants[0]).kind == "text" and not pred.mark:
                self._see(want, rows.values[want], matrix(rows, scores))

    def _see(self, want: Want, said: Array, values: Array) -> None:
        """Take in one model. Several may share a column of predicted labels."""
        if values.ndim == 1:
            ends = confidence.ranges_by_prediction(values, said, int(said.max()) + 1)
            old = self.ends.get(want, ends)
            self.ends[want] = np.array([np.minimum(ends[0], old[0]), np.maximum(ends[1], old[1])])
            return
        counts, width = self.tops.setdefault(want, {}), values.shape[1]
        pairs = said.astype(np.int64) * width + values.argmax(axis=1)
        distinct, sizes = np.unique(pairs, return_counts=True)
        for pair, size in zip(distinct.tolist(), sizes.tolist(), strict=True):
            key = divmod(pair, width)
            counts[key] = counts.get(key, 0) + size


def matrix(rows: Rows, read: Read) -> Array:
    """A field's values: a column, or its columns side by side."""
    columns = [rows.values[want] for want in read.wants]
    return np.asarray(columns[0]) if len(columns) == 1 else np.array(columns).T
