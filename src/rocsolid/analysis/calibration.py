"""Whether probabilities mean what they say."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rocsolid.inputs.arrays import check_length, column_names, refuse, warn_of_indexes
from rocsolid.inputs.classes import binary_pair, check_labels, codes_in, is_class, refuse_ids
from rocsolid.inputs.labels import Labels, encode
from rocsolid.inputs.numbers import Scores, check_scores, rows_off_one
from rocsolid.inputs.sample import Sample, check_sample, keep
from rocsolid.inputs.truth import class_truth, rows_in
from rocsolid.kernels.arrays import sums_by
from rocsolid.kernels.ranges import increments
from rocsolid.results.errors import InputError, check_choice, check_count
from rocsolid.results.table import Table
from rocsolid.results.text import decimal
from rocsolid.results.types import Array, WeightKind
from rocsolid.summaries.probabilities import Bins, Probabilities
from rocsolid.summaries.sweep import Sweep

_MOST_BINS = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class Calibration:
    """How well probabilities match what happened.

    With many classes, the error and the curves are about each row's top class: its probability
    against how often it is right. Multilabel rows pool all their labels.

    Attributes:
        brier: The mean squared error. Over three or more classes it is summed, so at most 2.
        log_loss: The mean of minus the log of the probability given to what happened.
        calibration_error: The mean gap between `predicted` and `observed` over the bins, by weight.
        reliability: For each bin that holds rows: `low`, `high`, `weight`, `predicted`, `observed`.
        isotonic: The same columns for each level stretch of the isotonic fit, which needs no bins.
    """

    brier: float
    log_loss: float
    calibration_error: float
    reliability: Table
    isotonic: Table

    def __repr__(self) -> str:
        return (
            f"Brier score {decimal(self.brier)}, log loss {decimal(self.log_loss)}, "
            f"calibration error {decimal(self.calibration_error)}\n{self.reliability}"
        )


def calibration(
    y_true: Any,
    y_score: Any = None,
    *,
    labels: Any = None,
    pos_label: Any = None,
    sample_weight: Any = None,
    weight_kind: WeightKind = "sampling",
    bins: int = 10,
    strategy: Literal["uniform", "quantile"] = "uniform",
) -> Calibration:
    """Brier score, log loss, calibration error and reliability curves.

    Args:
        y_true: The truth, as for `evaluate`; or a Sweep alone, which is not sorted again.
        y_score: The positive class's probability per row, or a matrix with a column per class.
        labels, pos_label, sample_weight, weight_kind: As for `evaluate`.
        bins: The number of bins.
        strategy: Bins of equal width ("uniform") or of about equal weight ("quantile").

    >>> round(calibration([0, 1, 1, 0], [0.1, 0.9, 0.8, 0.3]).brier, 4)
    0.0375
    """
    check_choice("strategy", strategy, ("uniform", "quantile"))
    if (count := check_count("bins", bins)) > _MOST_BINS:
        raise InputError(
            f"bins={bins} is more than {_MOST_BINS:,}. The isotonic curve needs no bins."
        )
    if isinstance(y_true, Sweep):
        sweep, rows = y_true, _of_sweep(y_true)
    else:
        rows = _of_rows(y_true, y_score, labels, pos_label, sample_weight, weight_kind)
        sweep = forecast_sweep(rows)
    scores, tp, fp = sweep._levels()
    rows.edges = np.arange(count + 1) / count
    if strategy == "quantile":
        flagged = (tp + fp) / (tp[-1] + fp[-1])
        inner = scores[flagged.searchsorted(rows.edges[1:-1], "right").clip(max=len(scores) - 1)]
        rows.edges = np.r_[0.0, np.unique(inner), 1.0]
    brier, log_loss, error = (
        rows.row_mean(name).mean() for name in ("brier", "log_loss", "calibration_error")
    )
    return Calibration(brier, log_loss, error, reliability(rows.edges, rows.bins), isotonic(sweep))


def reliability(edges: Array, bins: Bins, prevalence: float | None = None) -> Table:
    """The binned reliability curve."""
    weight, forecast = bins.weight[0], bins.forecast[0]
    if prevalence is not None and (sizes := weight.sum(axis=1, keepdims=True)).all():
        scale = np.array([[1 - prevalence], [prevalence]]) * sizes.sum() / sizes
        weight, forecast = weight * scale, forecast * scale
    return _curve(edges[:-1], edges[1:], weight.sum(axis=0), forecast.sum(axis=0), weight[1])


def isotonic(sweep: Sweep) -> Table:
    """The isotonic reliability curve, whose level stretches are the edges of the ROC hull."""
    scores, tp, fp = sweep._levels()
    floors, hull_tp, hull_fp = sweep.hull()._levels()
    lasts = len(scores) - 1 - scores[::-1].searchsorted(floors)
    firsts = np.append(0, lasts[:-1] + 1)
    stretch = np.repeat(np.arange(len(lasts)), lasts - firsts + 1)
    forecast = sums_by(stretch, increments(tp + fp, 0) * scores.astype(np.float64), len(lasts))
    columns = (
        floors,
        scores[firsts],
        increments(hull_tp + hull_fp, 0),
        forecast,
        increments(hull_tp, 0),
    )
    return _curve(*(column[::-1] for column in columns))


def _curve(*columns: Array) -> Table:
    low, high, weight, forecast, came = (column[columns[2] > 0] for column in columns)
    rates = {"predicted": forecast / weight, "observed": came / weight}
    return Table({"low": low, "high": high, "weight": weight} | rates)


def forecast_sweep(rows: Probabilities) -> Sweep:
    """The Sweep of whether each forecast came true, by its probability."""
    outcome, forecast = rows.forecasts(slice(None))
    weight = rows.sample.weight
    sample = Sample(None if weight is None else np.broadcast_to(weight, forecast.shape).ravel())
    return Sweep._of_rows(
        outcome.ravel(), Scores.of(forecast.ravel()), sample, (False, True), False
    )


def _of_sweep(sweep: Sweep) -> Probabilities:
    if sweep.lower_is_positive or sweep._prevalence is not None or sweep._no_interval:
        raise InputError(
            "Calibration needs a Sweep of the positive class's probabilities as they were "
            "observed: not a hull, not at another prevalence, and not with lower_is_positive."
        )
    positive, scores, weight = sweep._entries()
    _check_probabilities(Scores.of(scores))
    return Probabilities("binary", positive, scores, Sample(weight))


def _of_rows(
    y_true: Any, y_score: Any, labels: Any, pos_label: Any, sample_weight: Any, weight_kind: str
) -> Probabilities:
    warn_of_indexes({"y_true": y_true, "y_score": y_score, "sample_weight": sample_weight})
    truth, scores = encode(y_true, "y_true"), check_scores(y_score)
    check_length("y_score", len(scores.values), rows_in(truth))
    _check_probabilities(scores)
    if (
        isinstance(truth, Labels)
        and scores.values.ndim == 2
        and (off := rows_off_one(scores.values)).any()
    ):
        refuse(
            "y_score", off, "row", "Give probabilities of all the classes.", " not adding up to 1"
        )
    sample, kept = check_sample(rows_in(truth), sample_weight, weight_kind)
    truth, scores = keep(truth, kept), keep(scores, kept)
    if isinstance(truth, Labels) and scores.values.ndim == 1:
        refuse_ids("y_true", truth, 2)
        classes = truth.classes if labels is None else check_labels(labels)
        positive = is_class(
            Labels(classes, codes_in(truth, classes, "y_true")), binary_pair(classes, pos_label)[1]
        )
        return Probabilities("binary", positive, scores.values, sample)
    true, scores, classes = class_truth(
        truth, scores, labels, column_names(y_true), column_names(y_score)
    )
    if true.ndim == 2:
        return Probabilities("multilabel", true.T, scores.values.T, sample)
    if len(classes) > 2 and pos_label is None:
        return Probabilities("multiclass", true, scores.values.T, sample)
    place = classes.index(binary_pair(classes, pos_label)[1])
    return Probabilities("binary", true == place, scores.values[:, place], sample)


def _check_probabilities(scores: Scores) -> None:
    if not scores.are_probabilities:
        fix = "Calibration needs probabilities: apply the model's sigmoid or softmax first."
        refuse(
            "y_score", (scores.values < 0) | (scores.values > 1), "value", fix, " outside 0 to 1"
        )
