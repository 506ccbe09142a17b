"""What the intervals of count metrics read off rows of true and predicted classes."""

from collections.abc import Sequence

import numpy as np

from rocsolid.analysis.delta import pair_influence
from rocsolid.kernels.arrays import code_type, sums_by
from rocsolid.kernels.counting import Cells, count_pairs
from rocsolid.results.types import Array
from rocsolid.summaries.confusion import Predictions


def _true_classes(rows: Predictions, classes: int) -> Array:
    """Each row's true class, numbered on from group to group."""
    group = rows.sample.group
    return rows.truth if group is None else group * classes + rows.truth


def cells_of(rows: Predictions, classes: int) -> Cells:
    """The weight of each (group and true class, predicted class)."""
    sample, shape = rows.sample, (rows.sample.groups * classes, classes)
    true = _true_classes(rows, classes)
    return count_pairs(true, rows.predicted, shape, sample.weight, sample.square)


def joint_cells(first: Predictions, second: Predictions, classes: int) -> Cells:
    """The weight of each (group and true class, pair of two models' predictions)."""
    sample, shape = first.sample, (first.sample.groups * classes, classes**2)
    pair = first.predicted.astype(code_type(classes**2 + 1)) * classes + second.predicted
    return count_pairs(_true_classes(first, classes), pair, shape, sample.weight, sample.square)


def merged_cells(parts: Sequence[Cells]) -> Cells:
    """The cells of all the parts' rows."""
    first, second, weight, square = map(np.concatenate, zip(*parts, strict=True))
    return count_pairs(first, second, (int(first.max()) + 1, int(second.max()) + 1), weight, square)


def kinds(rows: Predictions, place: int) -> Array:
    """Whether each row is a class's tp, fp, fn or tn, as 0 to 3. Place -1 is being right."""
    truth, predicted, _ = rows
    if place < 0:
        return np.asarray(2 * (truth != predicted))
    true, said = (c == place if c.ndim == 1 else c[:, place] for c in (truth, predicted))
    return np.asarray(2 * ~said + ~true)


def label_counts(rows: Predictions, squared: bool) -> Array:
    """The four counts of multilabel rows, or their squares, with shape (4, groups, labels)."""
    sample, labels = rows.sample, rows.truth.shape[1]
    weight = sample.square if squared else sample.weight
    start = 0 if sample.group is None else 4 * sample.group
    by_label = [sums_by(start + kinds(rows, at), weight, 4 * sample.groups) for at in range(labels)]
    return np.reshape(by_label, (labels, -1, 4)).T


def influence(rows: Predictions, slopes: Array) -> Array:
    """Each row's influence on a metric that has these slopes by count, group and class."""
    classes = slopes.shape[-1]
    if rows.truth.ndim == 1:
        true = _true_classes(rows, classes).astype(np.intp, copy=False)
        return np.asarray(pair_influence(slopes, true, rows.predicted))
    group = 0 if rows.sample.group is None else rows.sample.group
    return np.asarray(sum(slopes[kinds(rows, at), group, at] for at in range(classes)))
