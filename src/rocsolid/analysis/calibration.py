"""Whether probabilities mean what they say."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from rocsolid._core.arrays import increments, sums_by, total
from rocsolid._core.keys import Scores
from rocsolid._core.logits import CERTAIN, Logits, expit, logit
from rocsolid._core.sorted_scores import SortedScores
from rocsolid._core.weights import Weights
from rocsolid.analysis.smooth_calibration import Clustered, smooth_curve
from rocsolid.inference.calibration import NO_SLOPE, LogisticLine
from rocsolid.inputs.arrays import column_names, refuse
from rocsolid.inputs.classes import (
    binary_pair,
    check_labels,
    codes_in,
    is_class,
    plain_pair,
    refuse_ids,
)
from rocsolid.inputs.front_door import MODEL, check_rows, one_model
from rocsolid.inputs.labels import Labels
from rocsolid.inputs.numbers import check_scores, rows_off_one
from rocsolid.inputs.one_hot import as_one_class_a_row
from rocsolid.inputs.padding import refuse_padding
from rocsolid.inputs.truth import class_truth
from rocsolid.measures.probabilities import ForecastBins, Probabilities
from rocsolid.results.errors import InputError, check_choice, check_count, check_share
from rocsolid.results.table import Table
from rocsolid.results.text import decimal
from rocsolid.results.types import Array, ArrayLike, LabelLike, LabelsLike, WeightKind
from rocsolid.summaries.summary import state_of
from rocsolid.summaries.sweep import Sweep
from rocsolid.summaries.sweep_state import SweepState
from rocsolid.summaries.thresholds import Thresholds

_MOST_BINS = 100_000


class _Fit(NamedTuple):
    """What a Calibration's regressions are fitted to. Multilabel rows are `pooled`."""

    logits: Logits
    clustered: Clustered | None
    pooled: bool


@dataclass(frozen=True, eq=False, repr=False)
class Calibration:
    """How well probabilities match what happened.

    With many classes, the error and the curves are about each row's top class: its probability
    against how often it is right. Multilabel rows pool all their labels.

    Attributes
    ----------
    brier : float
        The mean squared error. Over three or more classes it is summed, so at most 2.
    log_loss : float
        The mean of minus the log of the probability given to what happened.
    calibration_error : float
        The mean gap between `predicted` and `observed` over the bins, by weight.
    reliability : Table
        For each bin that holds rows: `low`, `high`, `weight`, `predicted` and `observed`.
    isotonic : Table
        The same columns for each level stretch of the isotonic fit, which needs no bins.
    calibration_slope, calibration_intercept, observed_expected : float
        As in a report, which has their intervals, and the reason where one is NaN.

    Examples
    --------
    >>> curve = calibration([0, 1, 1, 1], [0.2, 0.3, 0.7, 0.8], bins=2).reliability
    >>> curve.predicted.tolist(), curve.observed.tolist()
    ([0.25, 0.75], [0.5, 1.0])
    """

    brier: float
    log_loss: float
    calibration_error: float
    reliability: Table
    isotonic: Table
    _fit: _Fit | None = field(default=None, kw_only=True)

    def _fitted_to(self) -> _Fit:
        if self._fit is None:
            raise InputError("This Calibration holds no logits. Make one with calibration.")
        return self._fit

    @cached_property
    def _line(self) -> LogisticLine:
        return LogisticLine.of(self._fitted_to().logits, None)

    @property
    def calibration_slope(self) -> float:
        """The slope of the outcome's logistic regression on the logit; below 1 is too extreme."""
        return math.nan if self._line.faults[0] else float(self._line.slope.value[0])

    @property
    def calibration_intercept(self) -> float:
        """The intercept of that regression at a slope of 1; above 0, the risks are too low."""
        return float(self._line.intercept.value[0])

    @property
    def observed_expected(self) -> float:
        """The positives, over the sum of the probabilities."""
        return float(self._line.ratio.value[0])

    def smooth_curve(self, *, level: float = 0.95) -> Table:
        """The calibration curve as a spline, with a band that holds at each point by itself.

        Parameters
        ----------
        level : float, default 0.95
            The confidence level. The band honours weights, and the clusters of a Sweep.

        Returns
        -------
        Table
            At 101 `predicted` probabilities, the `observed` share with its `low` and `high`. It
            is empty if the classes are separated, or the probabilities all the same. Multilabel
            rows have NaN for a band, since their labels are not independent.

        Examples
        --------
        >>> curve = calibration([0, 1, 0, 0, 1, 1, 1, 0], [0.2] * 4 + [0.6] * 4).smooth_curve()
        >>> curve.predicted[[0, -1]].round(2).tolist(), curve.observed[[0, -1]].round(2).tolist()
        ([0.2, 0.6], [0.25, 0.75])
        """
        logits, clustered, pooled = self._fitted_to()
        level = check_share("level", level)
        return smooth_curve(logits, None if pooled else level, None, clustered)

    def recalibrate(
        self, scores: ArrayLike, method: Literal["logistic", "isotonic"] = "logistic"
    ) -> Array:
        """Turn the same model's probabilities on other rows into the risks observed on these.

        Parameters
        ----------
        scores : array-like of shape (n_rows,)
            The positive class's probabilities; with many classes, the top class's. For multilabel
            rows, a column for each label.
        method : {"logistic", "isotonic"}, default "logistic"
            The logistic regression on the logit, in which 0 and 1 each get the share observed at
            them; or the isotonic fit, joined by straight lines, which needs more rows.

        Returns
        -------
        ndarray
            The risks, in the shape of `scores`.

        Examples
        --------
        >>> fit = calibration([0, 1, 0, 0, 1, 1, 1, 0], [0.2] * 4 + [0.6] * 4)
        >>> fit.recalibrate([0.2, 0.4, 0.6], method="isotonic").round(2).tolist()
        [0.25, 0.5, 0.75]
        """
        check_choice("method", method, ("logistic", "isotonic"))
        given, (logits, _, pooled) = check_scores(scores, "scores"), self._fitted_to()
        _check_probabilities(given, "scores")
        if given.values.ndim > 1 and not pooled:
            raise InputError(
                f"scores has {given.values.shape[1]} columns. Give one probability for each row: "
                "the positive class's, or with many classes the top class's."
            )
        if method == "isotonic":
            steps = np.c_[self.isotonic.low, self.isotonic.high].ravel()
            return np.asarray(np.interp(given.values, steps, self.isotonic.observed.repeat(2)))
        line, nodes, asked = self._line.slope.residual, logits.nodes, logit(given.values)
        if math.isnan(line.slope[0]):
            raise InputError(
                f"No logistic regression can be fitted, since {NO_SLOPE[self._line.faults[0]]}. "
                "Use method='isotonic', or more rows."
            )
        risks = expit(line.intercept + line.slope * asked)
        for end in (-CERTAIN, CERTAIN):
            if (there := nodes.logit == end).any():
                risks[asked == end] = nodes.total(there & nodes.positive) / nodes.total(there)
        return risks

    def __repr__(self) -> str:
        return (
            f"Brier score {decimal(self.brier)}, log loss {decimal(self.log_loss)}, "
            f"calibration error {decimal(self.calibration_error)}\n{self.reliability}"
        )


def calibration(
    y_true: ArrayLike | Sweep,
    y_score: ArrayLike | None = None,
    *,
    labels: LabelsLike | None = None,
    pos_label: LabelLike | None = None,
    sample_weight: ArrayLike | None = None,
    weight_kind: WeightKind = "sampling",
    bins: int = 10,
    strategy: Literal["uniform", "quantile"] = "uniform",
) -> Calibration:
    """Brier score, log loss, calibration error and reliability curves.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,) or (n_rows, n_labels), or Sweep
        The truth, as for `evaluate`; or a Sweep alone, which is not sorted again.
    y_score : array-like of shape (n_rows,) or (n_rows, n_classes), optional
        The positive class's probability, or a column per class. Needed unless a Sweep is given.
    labels, pos_label, sample_weight, weight_kind
        As for `evaluate`.
    bins : int, default 10
        The number of bins.
    strategy : {"uniform", "quantile"}, default "uniform"
        Bins of equal width, or of about equal weight.

    Returns
    -------
    Calibration
        The numbers and the curves, and the means to recalibrate.

    Examples
    --------
    >>> round(calibration([0, 1, 1, 0], [0.1, 0.9, 0.8, 0.3]).brier, 4)
    0.0375
    """
    check_choice("strategy", strategy, ("uniform", "quantile"))
    if (count := check_count("bins", bins)) > _MOST_BINS:
        raise InputError(
            f"bins={bins} is more than {_MOST_BINS:,}. The isotonic curve needs no bins."
        )
    if isinstance(y_true, Sweep):
        rows, weights = _of_sweep(state_of(y_true))
        every = state_of(y_true).thresholds()
    else:
        rows, weights = _of_rows(y_true, y_score, labels, pos_label, sample_weight, weight_kind)
        every = _forecast_thresholds(rows, weights)
    edges = np.arange(count + 1) / count
    if strategy == "quantile":
        flagged = (every.tp + every.fp) / sum(every.total)
        inner = every.scores.take(flagged.searchsorted(edges[1:-1], "right"), mode="clip")
        edges = np.r_[0.0, np.unique(inner), 1.0]
    weight = weights.values
    brier, log_loss = (
        float(total(weight, losses) / (len(losses) if weight is None else weight.sum()))
        for losses in (rows.brier(), rows.log_loss())
    )
    sums = ForecastBins(*rows.bin_sums(weights, None, 1, edges))
    error = float(sums.error()[0])
    outcome, forecast = rows.forecasts()
    each = weights.repeated(forecast.size // len(forecast))
    clustered = Clustered.of(state_of(y_true)) if isinstance(y_true, Sweep) else None
    fit = _Fit(
        Logits.of(outcome.ravel(), logit(forecast.ravel()), each), clustered, forecast.ndim > 1
    )
    curves = reliability_table(edges, sums), _isotonic(every)
    return Calibration(brier, log_loss, error, *curves, _fit=fit)


def reliability_table(edges: Array, bins: ForecastBins, prevalence: float | None = None) -> Table:
    """The binned reliability curve."""
    weight, forecast = bins.weight[0], bins.forecast[0]
    if prevalence is not None and (sizes := weight.sum(axis=1, keepdims=True)).all():
        scale = np.array([[1 - prevalence], [prevalence]]) * sizes.sum() / sizes
        weight, forecast = weight * scale, forecast * scale
    return _curve(edges[:-1], edges[1:], weight.sum(axis=0), forecast.sum(axis=0), weight[1])


def _isotonic(every: Thresholds) -> Table:
    """The isotonic reliability curve, whose level stretches are the edges of the ROC hull."""
    scores, _, tp, fp = every[:4]
    floors, _, hull_tp, hull_fp = every.hull()[:4]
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


def _forecast_thresholds(rows: Probabilities, weights: Weights) -> Thresholds:
    """The thresholds of whether each forecast came true, by its probability."""
    outcome, forecast = rows.forecasts()
    weights = weights.repeated(forecast.size // len(forecast))
    ordered = SortedScores.of(outcome.ravel(), Scores.of(forecast.ravel()), False, weights)
    return SweepState(ordered, (False, True)).thresholds()


def _of_sweep(state: SweepState) -> tuple[Probabilities, Weights]:
    if state.lower_is_positive or state.prevalence is not None or state.no_interval:
        raise InputError(
            "Calibration needs a Sweep of the positive class's probabilities as they were "
            "observed: not a hull, not at another prevalence, and not with lower_is_positive."
        )
    positive, scores, weights = state.entries()
    _check_probabilities(scores)
    return Probabilities(positive, scores.values), weights


def _of_rows(
    y_true: Any, y_score: Any, labels: Any, pos_label: Any, sample_weight: Any, weight_kind: str
) -> tuple[Probabilities, Weights]:
    given = check_scores(y_score)  # Errors name positions among all the rows, whatever they weigh.
    beside = {"y_score": y_score}
    rows = check_rows(
        y_true, one_model("y_score", given), {}, sample_weight, weight_kind, beside=beside
    )
    _check_probabilities(given)
    refuse_padding(rows, labels)
    rows = rows._replace(scores={MODEL: rows.scores[MODEL]._replace(columns=column_names(y_score))})
    single, columns = as_one_class_a_row(rows, labels) or (None, ())
    if single and (len(columns) > 2 or pos_label is not None or plain_pair(columns)):
        rows, labels = single, columns
    truth, (_, scores, names) = rows.truth.values, rows.scores[MODEL]
    if isinstance(truth, Labels) and scores.values.ndim == 1:
        refuse_ids("y_true", truth, 2)
        classes = truth.classes if labels is None else check_labels(labels)
        listed = Labels(classes, codes_in(truth, classes, "y_true"))
        positive = is_class(listed, binary_pair(classes, pos_label)[1])
        return Probabilities(positive, scores.values), rows.weights
    if isinstance(truth, Labels) and (off := rows_off_one(given.values)).any():
        fix = "Give probabilities of all the classes."
        refuse("y_score", off, "row", fix, " not adding up to 1")
    true, scores, classes = class_truth(truth, scores, labels, rows.truth.columns, names)
    if true.ndim == 2 or (len(classes) > 2 and pos_label is None):
        return Probabilities(true, scores.values), rows.weights
    place = classes.index(binary_pair(classes, pos_label)[1])
    return Probabilities(true == place, scores.values[:, place]), rows.weights


def _check_probabilities(scores: Scores, name: str = "y_score") -> None:
    if not scores.are_probabilities:
        fix = "Calibration needs probabilities: apply the model's sigmoid or softmax first."
        refuse(name, (scores.values < 0) | (scores.values > 1), "value", fix, " outside 0 to 1")
