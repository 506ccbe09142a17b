"""The public functions that check rows and summarise them."""

from typing import Any

from rocsolid.inputs.arrays import check_length, column_names, warn_of_indexes
from rocsolid.inputs.classes import (
    binary_pair,
    classes_of,
    codes_in,
    is_class,
    refuse_ids,
)
from rocsolid.inputs.labels import Labels, encode
from rocsolid.inputs.numbers import check_scores
from rocsolid.inputs.sample import check_sample, keep
from rocsolid.inputs.truth import (
    class_truth,
    label_sets,
    positive_column,
    rows_in,
)
from rocsolid.kernels.arrays import transposed
from rocsolid.results.errors import InputError
from rocsolid.results.types import WeightKind
from rocsolid.summaries.class_sweeps import ClassSweeps
from rocsolid.summaries.confusion import Confusion, Predictions, with_positive
from rocsolid.summaries.multilabel import MultilabelConfusion
from rocsolid.summaries.sweep import Sweep


def confusion(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = None,
    sample_weight: Any = None,
    weight_kind: WeightKind = "sampling",
    cluster: Any = None,
) -> Any:
    """Count each pair of true and predicted class.

    Args:
        y_true, y_pred: A label per row. For multilabel rows: matrices of 0 and 1 with a column
            per label, or a set of labels per row.
        labels: The classes in the order wanted. By default, those that occur, sorted.
        pos_label: The positive class, where it is not plain.
        sample_weight: A weight of zero or more per row.
        weight_kind: "frequency" if a row stands for that many rows. It affects only intervals.
        cluster: The patient or user of each row, if rows are not independent; for intervals.

    Returns:
        A `Confusion`; for multilabel rows, a `MultilabelConfusion`.

    >>> cm = confusion(["cat", "dog", "dog", "cat"], ["cat", "dog", "cat", "cat"])
    >>> cm
    true \\ predicted  cat  dog
    cat                 2    0
    dog                 1    1
    >>> cm.accuracy(), cm.recall(label="dog")
    (0.75, 0.5)
    """
    warn_of_indexes({"y_true": y_true, "y_pred": y_pred, "sample_weight": sample_weight})
    truth, predicted = encode(y_true, "y_true"), encode(y_pred, "y_pred")
    check_length("y_pred", rows_in(predicted), rows_in(truth))
    sample, kept = check_sample(rows_in(truth), sample_weight, weight_kind, cluster)
    if not (isinstance(truth, Labels) and isinstance(predicted, Labels)):
        columns = {
            "y_true": (truth, column_names(y_true)),
            "y_pred": (predicted, column_names(y_pred)),
        }
        (true, said), classes = label_sets(columns, labels, pos_label)
        rows = Predictions(keep(true, kept), keep(said, kept), sample.owned())
        return MultilabelConfusion(rows, classes)
    named = {"y_true": keep(truth, kept), "y_pred": keep(predicted, kept)}
    classes, positive = with_positive(classes_of(named, labels), pos_label, labels is not None)
    true, said = (codes_in(column, classes, name) for name, column in named.items())
    if sample.sampling or sample.cluster is not None:
        true, said, sample = true.copy(), said.copy(), sample.owned()
    return Confusion._of_rows(Predictions(true, said, sample), classes, positive)


def sweep(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    sample_weight: Any = None,
    weight_kind: WeightKind = "sampling",
    lower_is_positive: bool = False,
    cluster: Any = None,
) -> Sweep:
    """Sort rows by score, once, for every curve, area and threshold.

    Args:
        y_true: A label per row.
        y_score: A score per row, ranked as given. Of a column per class, the positive's is used.
        pos_label: The positive class, where it is not plain. All others are negative.
        sample_weight, weight_kind, cluster: As for `confusion`.
        lower_is_positive: Whether low scores stand for the positive class.

    >>> sw = sweep([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> sw.roc_auc(), sw.at(0.5).recall()
    (0.75, 0.5)
    """
    warn_of_indexes({"y_true": y_true, "y_score": y_score, "sample_weight": sample_weight})
    truth, scores = encode(y_true, "y_true"), check_scores(y_score)
    if not isinstance(truth, Labels):
        raise InputError("y_true has several values per row. For multilabel rows use class_sweeps.")
    check_length("y_score", len(scores.values), len(truth.codes))
    sample, kept = check_sample(len(truth.codes), sample_weight, weight_kind, cluster)
    truth, scores = keep(truth, kept), keep(scores, kept)
    refuse_ids("y_true", truth, 2)
    pair = binary_pair(truth.classes, pos_label)
    if scores.values.ndim == 2:
        scores = positive_column(scores, truth, pair[1], column_names(y_score))
    positive = is_class(truth, pair[1])
    return Sweep._of_rows(positive, scores, sample, pair, bool(lower_is_positive), owned=False)


def class_sweeps(
    y_true: Any,
    y_score: Any,
    *,
    labels: Any = None,
    sample_weight: Any = None,
    weight_kind: WeightKind = "sampling",
    lower_is_positive: bool = False,
    cluster: Any = None,
) -> ClassSweeps:
    """Set each class's score against the rest.

    Args:
        y_true: A label per row; or multilabel rows, as for `confusion`.
        y_score: A matrix with a column per class. Rows need not sum to 1.
        labels: The class of each column. By default a data frame's column names if they name
            the classes, else the sorted classes, else the column numbers.
        sample_weight, weight_kind, cluster, lower_is_positive: As for `sweep`.

    >>> cs = class_sweeps(["a", "b", "c"], [[0.6, 0.3, 0.1], [0.2, 0.3, 0.5], [0.1, 0.1, 0.8]])
    >>> cs["b"].roc_auc(), cs.top_k_accuracy(2)
    (0.75, 1.0)
    """
    warn_of_indexes({"y_true": y_true, "y_score": y_score, "sample_weight": sample_weight})
    truth, scores = encode(y_true, "y_true"), check_scores(y_score)
    check_length("y_score", len(scores.values), rows_in(truth))
    sample, kept = check_sample(rows_in(truth), sample_weight, weight_kind, cluster)
    names = column_names(y_true), column_names(y_score)
    true, scores, classes = class_truth(keep(truth, kept), keep(scores, kept), labels, *names)
    true = true.copy() if true.ndim == 1 else transposed(true)
    columns = scores._replace(values=transposed(scores.values))
    return ClassSweeps(true, columns, sample.owned(), classes, bool(lower_is_positive))
