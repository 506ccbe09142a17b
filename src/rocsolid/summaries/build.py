"""The public functions that check rows and summarise them."""

from collections.abc import Sequence, Sized
from dataclasses import replace
from typing import Any

import numpy as np

from rocsolid._core.keys import USUAL_CODECS, packed_keys
from rocsolid._core.sorted_scores import SortedScores
from rocsolid.inputs.arrays import library
from rocsolid.inputs.classes import binary_pair, is_class, refuse_ids, score_classes
from rocsolid.inputs.doubts import doubting
from rocsolid.inputs.front_door import MODEL, check_rows, one_model
from rocsolid.inputs.labels import Labels
from rocsolid.inputs.one_hot import as_one_class_a_row
from rocsolid.inputs.order import own_order
from rocsolid.inputs.padding import on_padding, suspect_of
from rocsolid.inputs.predictions import Predictions
from rocsolid.inputs.schema import Schema
from rocsolid.inputs.tasks import settle_predicted, top_classes
from rocsolid.inputs.truth import class_truth, positive_score
from rocsolid.results.errors import InputError
from rocsolid.results.report import Finding
from rocsolid.results.types import ArrayLike, LabelLike, LabelsLike, WeightKind
from rocsolid.summaries.class_sweeps import ClassState, ClassSweeps
from rocsolid.summaries.confusion import Confusion, MatrixState
from rocsolid.summaries.multilabel import LabelSetState, MultilabelConfusion
from rocsolid.summaries.summary import wrap
from rocsolid.summaries.sweep import Sweep
from rocsolid.summaries.sweep_state import NoRows, SweepState

# For labels of 0 and 1: the classes, and the type that the core reads them as.
_PLAIN_LABELS = {
    np.dtype(bool): ((False, True), np.uint8),
    np.dtype(np.uint8): ((0, 1), np.uint8),
    np.dtype(np.int8): ((0, 1), np.uint8),
    np.dtype(np.int64): ((0, 1), np.int64),
}


def confusion(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: LabelsLike | None = None,
    pos_label: LabelLike | None = None,
    sample_weight: ArrayLike | None = None,
    weight_kind: WeightKind = "sampling",
    cluster: ArrayLike | None = None,
) -> Confusion:
    """Count each pair of true and predicted class.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n_rows,) or (n_rows, n_labels)
        A label per row. For multilabel rows, a matrix of 0 and 1, or a set or list per row.
    labels : array-like of shape (n_classes,), optional
        The classes in the order wanted. By default, those that occur, sorted.
    pos_label : label, optional
        The positive class, where it is not plain.
    sample_weight : array-like of shape (n_rows,), optional
        A weight of zero or more per row.
    weight_kind : {"sampling", "frequency"}, default "sampling"
        "frequency" if a row stands for that many rows. It affects only intervals.
    cluster : array-like of shape (n_rows,), optional
        The patient or user of each row, if rows are not independent. It affects only intervals.

    Returns
    -------
    Confusion
        For multilabel rows, a `MultilabelConfusion`.

    Notes
    -----
    The type of an array does not tell whether its rows are multilabel, so the result is annotated
    as a Confusion. The two classes share their count metrics; to reach `hamming_loss` or
    `subset_accuracy` in checked code, `typing.cast` the result to MultilabelConfusion.

    Examples
    --------
    >>> cm = confusion(["cat", "dog", "dog", "cat"], ["cat", "dog", "cat", "cat"])
    >>> cm
    true \\ predicted  cat  dog
    cat                 2    0
    dog                 1    1
    >>> cm.accuracy(), cm.recall(label="dog")
    (0.75, 0.5)
    """
    given = check_rows(y_true, {}, one_model("y_pred", y_pred), sample_weight, weight_kind, cluster)
    with doubting(given, labels) as doubts:
        rows = settle_predicted(given, labels, pos_label)
        if labels is None:
            doubts += _on_padding(rows)
        rows = _in_order(rows, own_order(y_true, y_pred) if labels is None else rows.schema.labels)
    if rows.schema.multilabel:
        return wrap(MultilabelConfusion, LabelSetState.of(rows.owned()))  # type: ignore[return-value]
    return wrap(Confusion, MatrixState.of(rows))


def sweep(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: LabelLike | None = None,
    sample_weight: ArrayLike | None = None,
    weight_kind: WeightKind = "sampling",
    lower_is_positive: bool = False,
    cluster: ArrayLike | None = None,
    keep_order: bool = False,
) -> Sweep:
    """Sort rows by score, once, for every curve, area and threshold.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        A label per row.
    y_score : array-like of shape (n_rows,) or (n_rows, n_classes)
        A score per row, ranked as given. Of a column per class, the positive's is used; of two
        logits, the positive's less the other's.
    pos_label : label, optional
        The positive class, where it is not plain. All others are negative.
    sample_weight, weight_kind, cluster
        As for `confusion`.
    lower_is_positive : bool, default False
        Whether low scores stand for the positive class.
    keep_order : bool, default False
        Remember where each row came from, so that `choose_threshold` can take a price for each.

    Returns
    -------
    Sweep
        The positive and negative weight at each distinct score. With no rows, as when a detector
        found nothing, it has only `average_precision` and `pr_curve`, and adds to others.

    Examples
    --------
    >>> sw = sweep([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> sw.roc_auc(), sw.at(0.5).recall()
    (0.75, 0.5)
    """
    lower = bool(lower_is_positive)
    plain = pos_label is None and sample_weight is None and cluster is None and not keep_order
    if plain and weight_kind == "sampling" and (state := plain_sweep(y_true, y_score, lower)):
        return wrap(Sweep, state)
    if all_empty(y_true, y_score, sample_weight, cluster):
        return wrap(Sweep, NoRows())
    rows = check_rows(
        y_true, one_model("y_score", y_score), {}, sample_weight, weight_kind, cluster
    )
    rows, columns = as_one_class_a_row(rows, None) or (rows, None)
    truth, (_, scores, names) = rows.truth.values, rows.scores[MODEL]
    if not isinstance(truth, Labels):
        raise InputError("y_true has several values per row. For multilabel rows use class_sweeps.")
    with doubting(rows):
        refuse_ids("y_true", truth, 2)
        pair = binary_pair(columns or truth.classes, pos_label)
        if scores.values.ndim == 2:
            width = scores.values.shape[1]
            classes = score_classes(truth.classes, width, columns, names, "y_score")
            scores = positive_score(scores, classes, pair[1])
    positive, numbered = is_class(truth, pair[1]), cluster is not None or bool(keep_order)
    ordered = SortedScores.of(
        positive, scores, lower, rows.weights, numbered=numbered, borrowed=True
    )
    given = (rows.size, rows.kept) if keep_order else None
    indexed = _indexed(y_true=y_true, y_score=y_score) if keep_order else None
    return wrap(Sweep, SweepState(ordered, pair, rows.cluster, given=given, indexed=indexed))


def all_empty(first: Any, second: Any, *optional: Any) -> bool:
    """Whether every argument that is given is a sequence of no rows."""
    given = first, second, *(one for one in optional if one is not None)
    return all(isinstance(one, Sized) and getattr(one, "ndim", 1) and not len(one) for one in given)


def _indexed(**columns: Any) -> dict[str, Any]:
    """Views of those that are pandas objects. A view keeps its index if theirs is replaced."""
    return {
        name: values.iloc[:]
        for name, values in columns.items()
        if hasattr(values, "iloc") and library(values) == "pandas"
    }


def plain_sweep(y_true: Any, y_score: Any, lower_is_positive: bool = False) -> SweepState | None:
    """Sort NumPy's labels of 0 and 1 by its floats, checking both as they are packed.

    None for any other input, good or bad, which then takes the front door.
    """
    if not (type(y_true) is type(y_score) is np.ndarray):
        return None
    plain = _PLAIN_LABELS.get(y_true.dtype)
    if not (plain and y_true.size and y_true.shape == y_score.shape == (y_true.size,)):
        return None
    for codec in USUAL_CODECS.get((y_score.dtype, lower_is_positive), ()):
        if (keys := packed_keys(y_true.view(plain[1]), y_score, codec)) is not None:
            return SweepState(SortedScores(keys, codec), plain[0])
    return None


def class_sweeps(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    labels: LabelsLike | None = None,
    sample_weight: ArrayLike | None = None,
    weight_kind: WeightKind = "sampling",
    lower_is_positive: bool = False,
    cluster: ArrayLike | None = None,
) -> ClassSweeps:
    """Set each class's score against the rest.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,) or (n_rows, n_classes)
        A label per row; or multilabel rows, as for `confusion`.
    y_score : array-like of shape (n_rows, n_classes)
        A column per class. Rows need not sum to 1. Each of two logits counts less the other.
    labels : array-like of shape (n_classes,), optional
        The class of each column. By default a data frame's column names if they name the classes,
        else the sorted classes, else the column numbers.
    sample_weight, weight_kind, lower_is_positive, cluster
        As for `sweep`.

    Returns
    -------
    ClassSweeps
        A Sweep for each class, and their averages.

    Examples
    --------
    >>> cs = class_sweeps(["a", "b", "c"], [[0.6, 0.3, 0.1], [0.2, 0.3, 0.5], [0.1, 0.1, 0.8]])
    >>> cs["b"].roc_auc(), cs.top_k_accuracy(2)
    (0.75, 1.0)
    """
    rows = check_rows(
        y_true, one_model("y_score", y_score), {}, sample_weight, weight_kind, cluster
    )
    (_, truth, true_names), (_, scores, names) = rows.truth, rows.scores[MODEL]
    with doubting(rows, labels) as doubts:
        truth, scores, classes = class_truth(truth, scores, labels, true_names, names)
        predictions = Predictions.of_one_model(
            Schema.of(classes, multilabel=truth.ndim == 2),
            truth,
            rows.weights,
            rows.cluster,
            scores=scores,
            lower_is_positive=bool(lower_is_positive),
        )
        if labels is None:
            doubts += _on_padding(predictions)
            predictions = _in_order(predictions, own_order(y_true))
    return wrap(ClassSweeps, ClassState(predictions.owned()))


def _on_padding(rows: Predictions) -> list[Finding]:
    schema, predicted = rows.schema, rows.outputs[MODEL].predicted
    if schema.multilabel or suspect_of(schema.labels) is None:
        return []
    if predicted is None:
        predicted, _ = top_classes(rows.scores(MODEL), schema.models[MODEL].lower_is_positive)
    return on_padding(schema.labels, rows.truth, predicted, rows.weights.values)


def _in_order(rows: Predictions, order: Sequence[Any]) -> Predictions:
    return replace(rows, schema=replace(rows.schema, orders={None: order})) if order else rows
