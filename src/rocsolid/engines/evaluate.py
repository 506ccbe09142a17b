"""Evaluate rows that are in memory."""

from collections.abc import Iterable, Mapping
from typing import Literal

from rocsolid.evaluation.arrays import evaluation_of_arrays
from rocsolid.evaluation.baseline import read_baseline
from rocsolid.evaluation.options import Options
from rocsolid.inputs.row_arguments import RowArguments
from rocsolid.report.assemble import assemble
from rocsolid.report.report import Report
from rocsolid.results.arguments import (
    Marks,
    OneOrNamedArrays,
    PathLike,
    Seed,
    TableLike,
    Thresholds,
)
from rocsolid.results.language import Language
from rocsolid.results.types import ArrayLike, LabelLike, LabelsLike, WeightKind


def evaluate(
    y_true: ArrayLike,
    y_score: OneOrNamedArrays | None = None,
    *,
    y_pred: OneOrNamedArrays | None = None,
    labels: LabelsLike | None = None,
    pos_label: LabelLike | None = None,
    sample_weight: ArrayLike | None = None,
    weight_kind: WeightKind = "sampling",
    threshold: Thresholds | None = None,
    strict: bool = False,
    lower_is_positive: bool | Mapping[str, bool] = False,
    softmax: bool = False,
    logits: bool = False,
    class_axis: int | None = None,
    ignore: Marks | None = None,
    invalid: Literal["wrong"] | None = None,
    abstain: Marks | None = None,
    normalize: bool = False,
    confidence: OneOrNamedArrays | None = None,
    prevalence: float | None = None,
    by: OneOrNamedArrays | None = None,
    cluster: ArrayLike | None = None,
    ids: ArrayLike | None = None,
    find_slices: TableLike | ArrayLike | None = None,
    slice_metric: str | None = None,
    mistakes: int | None = None,
    require: str | Iterable[str] | None = None,
    baseline: PathLike | Mapping[str, object] | Report | None = None,
    level: float = 0.95,
    rng: Seed = 0,
    metrics: str | Iterable[str] | None = None,
    lang: Language = "en",
) -> Report:
    """Evaluate one or more classifiers on the same rows.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,) or (n_rows, n_labels)
        A label per row. For multilabel rows, a matrix of 0 and 1, or a set or list per row.
        A one-hot matrix is one class per row where every row of scores adds up to 1.
    y_score : array-like of shape (n_rows,) or (n_rows, n_classes), or dict, optional
        A score per row, a column per class, or a dict of either by model. Two columns of logits
        become one score: the positive class's less the other's.
    y_pred : array-like or dict, optional
        Predicted labels in the form of `y_true`, or a dict of them by model. Give this,
        `y_score` or both.
    labels : array-like of shape (n_classes,), optional
        The classes, in the order of the score columns.
    pos_label : label, optional
        The positive class, where it is not plain. Of many, it is set against the rest.
    sample_weight : array-like of shape (n_rows,), optional
        A weight of zero or more per row.
    weight_kind : {"sampling", "frequency"}, default "sampling"
        "frequency" if a row stands for that many rows.
    threshold : float or dict of float by model, optional
        Where to cut the scores. Without it the predicted labels stand; else 0.5 is used for
        scores from 0 to 1; else Youden's threshold. Multilabel rows may have one for each label,
        as a list or a dict.
    strict : bool, default False
        Whether a score equal to the threshold is negative.
    lower_is_positive : bool or dict of bool by model, default False
        Whether low scores stand for the positive class.
    softmax : bool, default False
        Whether to turn each row of class scores from logits into probabilities.
    logits : bool, default False
        Whether the scores are logits: of a sigmoid for one score or for multilabel rows, and of a
        softmax for classes. Thresholds are then probabilities. Rows are ranked by their log odds,
        so those whose probabilities round to 1 do not tie.
    class_axis : int, optional
        The axis of classes in scores for each pixel or token: 1 for (N, C, H, W), -1 for
        (B, T, C). The truth and any predicted masks lack that axis, unless they are multilabel.
        Each image or sequence is a cluster. Weights, slices, clusters and ids may be given for
        each of those, or for each position.
    ignore : label, float or list of them, optional
        The truth of rows to leave out and count, such as -100, or NaN. In a multilabel matrix it
        marks the cells that nobody labelled.
    invalid : {"wrong"}, optional
        Count a predicted label that is missing or no class as a miss, and report their share.
    abstain : label, float or list of them, optional
        The predicted label by which a model declines to answer. Its metrics are then of the rows
        that it answers, and `coverage` is their share.
    normalize : bool, default False
        Whether to ignore case, spaces, quotes and closing punctuation in labels.
    confidence : array-like of shape (n_rows,), or dict, optional
        The probability that each of `y_pred` is right, for a model with no scores.
    prevalence : float, optional
        Adjust the metrics for a population with this share of positives.
    by : array-like of shape (n_rows,), or a list, dict or data frame of them, optional
        The columns to slice by, such as the month or fold.
    cluster : array-like of shape (n_rows,), optional
        The patient or user of each row, if rows are not independent.
    ids : array-like of shape (n_rows,), optional
        A name for each row, to identify the most confident mistakes.
    find_slices : data frame, dict of columns or matrix of shape (n_rows, n_features), optional
        Features to search for slices on which a model is weak. See `Report.weak_slices`. A matrix's
        columns are named x0, x1 and so on.
    slice_metric : str, optional
        What makes a slice weak. By default its misses or its false alarms, or with more classes
        its errors.
    mistakes : int, optional
        How many mistakes of each model to list, up to 10,000, shared evenly between misses and
        false alarms. By default, the five most confident of either kind.
    require : str or list of str, optional
        Gates, such as "roc_auc>=0.9" or "recall.low>=0.8". See `Report.passed`.
    baseline : path, dict or Report, optional
        An earlier report of other rows: its JSON file, its `to_dict()`, or itself. The result
        then has each metric's change, and a gate can say "roc_auc(minus=baseline).low>-0.02".
    level : float, default 0.95
        The confidence level of every interval and test.
    rng : int, numpy.random.Generator or None, default 0
        The seed for the few metrics that need the bootstrap.
    metrics : str or list of str, optional
        The only metrics to show and compare, in every form, such as "roc_auc,ks,gini". The verdict
        rests on the first.
    lang : {"en", "zh"}, default "en"
        The language of the verdict, findings, text, page and figures. "zh" is Simplified Chinese.

    Returns
    -------
    Report
        Each model's metrics with intervals, and the comparisons, slices, findings and gates.

    Examples
    --------
    >>> report = evaluate([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> report["roc_auc"].value, report["recall"].value
    (0.75, 0.5)
    """
    given = {name: value for name, value in locals().items() if name != "find_slices"}
    rows = RowArguments.taken_from(given)
    given["baseline"] = read_baseline(baseline)
    evaluation = evaluation_of_arrays(rows, Options(**given))
    if find_slices is not None or slice_metric is not None:
        from rocsolid.engines.features import with_features

        evaluation = with_features(evaluation, find_slices, y_true)
    return assemble(evaluation)
