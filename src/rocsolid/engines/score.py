"""A few metrics as plain floats, for a training loop."""

import contextlib
import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from rocsolid.evaluation.arrays import evaluation_of_arrays
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.options import Options
from rocsolid.inference.counts import Counts
from rocsolid.inputs.row_arguments import RowArguments
from rocsolid.measures.count_metric import CountMetric, of_counts
from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import measure
from rocsolid.report.scores import Wanted, only_counts, prefix_of, scores_with_doubts, wanted_of
from rocsolid.results.arguments import Marks, Metrics, OneOrNamedArrays, Thresholds
from rocsolid.results.errors import InputError
from rocsolid.results.types import ArrayLike, LabelLike, LabelsLike, WeightKind
from rocsolid.summaries.build import plain_sweep

_AREAS = "roc_auc", "average_precision"


def score(
    y_true: ArrayLike,
    y_score: OneOrNamedArrays | None = None,
    *,
    y_pred: OneOrNamedArrays | None = None,
    metrics: Metrics | None = None,
    prefix: str = "",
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
) -> dict[str, float]:
    """Some metrics as plain floats, ready to log. Nothing else is computed.

    Parameters
    ----------
    y_true, y_score, y_pred
        As for `evaluate`.
    metrics : str, list of str, or dict, optional
        Names or expressions, such as "f1_macro", "fbeta(beta=2)" or "iou(each=class)"; or a dict
        of them under keys of your own. By default, those that models are compared on.
    prefix : str, default ""
        What each key starts with, such as "val/".
    labels, pos_label, sample_weight, weight_kind, threshold, strict, lower_is_positive
        As for `evaluate`.
    softmax, logits, class_axis, ignore, invalid, abstain, normalize, confidence
        As for `evaluate`.
    prevalence, by, cluster
        As for `evaluate`.

    Returns
    -------
    dict of str to float
        NaN where a metric is undefined. A key has only characters that MLflow, TensorBoard and
        W&B accept, so "fbeta(beta=2)" becomes "fbeta_beta_2". With several models it has the
        model's name and a slash after the prefix.

    Warns
    -----
    UserWarning
        Where a report would doubt the input, and where a threshold was tuned on these rows.

    Examples
    --------
    >>> score([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], metrics=["roc_auc", "recall"], prefix="val/")
    {'val/roc_auc': 0.75, 'val/recall': 0.5}
    """
    given, wanted = dict(locals()), wanted_of(metrics)
    plain = wanted and all(given[name] is usual for name, usual in _USUAL)
    if wanted and plain and (found := _of_plain_rows(y_true, y_score, wanted, prefix_of(prefix))):
        return found
    rows = RowArguments.taken_from(given)
    del given["metrics"], given["prefix"]
    return scores_with_doubts(_evaluation(rows, Options(**given), wanted), wanted, prefix)


def _evaluation(
    rows: RowArguments, options: Options, wanted: Sequence[Wanted] | None
) -> Evaluation:
    clustered = any(one.expression.end for one in wanted or ())
    if (
        only_counts(wanted)
        and options.takes_top_class
        and (tops := rows.as_top_classes(options.class_axis, options.labels))
    ):
        with contextlib.suppress(InputError):  # The scores themselves then get the right message.
            return evaluation_of_arrays(tops[0], replace(options, labels=tops[1]), clustered)
    return evaluation_of_arrays(rows, options, clustered)


_USUAL = [
    own for own in (score.__kwdefaults__ or {}).items() if own[0] not in ("metrics", "prefix")
]


@functools.lru_cache(1024)
def _of_the_positives(name: str) -> Measure | None:
    """The measure of a bare name, if it is an area or is made of the positive class's counts."""
    found = measure(name)
    is_count = isinstance(found.metric, CountMetric) and found.metric.reads == "counts"
    return found if not found.average and (is_count or found.metric.name in _AREAS) else None


def _of_plain_rows(
    y_true: Any, y_score: Any, wanted: Sequence[Wanted], prefix: str
) -> dict[str, float] | None:
    """The same numbers for NumPy's labels of 0 and 1 and its probabilities, without an Evaluation,
    which takes longer to set up than a small batch does to sort. None for anything else."""
    if any(
        one.expression.qualifiers or one.expression.end or one.key != one.text for one in wanted
    ):
        return None
    measures = [_of_the_positives(one.text) for one in wanted]
    if None in measures or (state := plain_sweep(y_true, y_score)) is None:
        return None
    areas, found, counts = dict(zip(_AREAS, state.areas(), strict=True)), {}, None
    if areas["roc_auc"] != areas["roc_auc"]:  # One class is absent.
        return None
    for one, own in zip(wanted, filter(None, measures), strict=True):
        if (number := areas.get(own.metric.name)) is None:
            if (counts := counts or _counts_at_half(y_true, y_score)) is None:
                return None
            number = float(of_counts(own, counts))
        found[prefix + one.key] = number
    return found


def _counts_at_half(y_true: Any, y_score: Any) -> Counts | None:
    if y_score.min() < 0 or y_score.max() > 1:
        return None
    flagged = y_true[y_score >= 0.5]
    positives, tp = np.count_nonzero(y_true), np.count_nonzero(flagged)
    fp = len(flagged) - tp
    return Counts(*np.array([tp, fp, positives - tp, len(y_true) - positives - fp], np.float64))
