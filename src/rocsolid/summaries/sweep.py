"""The Sweep: every confusion matrix that any threshold on a score can give."""

import math
import numbers
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from rocsolid._core.cells import Vertices
from rocsolid._core.sorted_scores import SortedScores
from rocsolid.inputs.classes import Rest
from rocsolid.inputs.front_door import MODEL
from rocsolid.inputs.weights import check_addable, joined_weights
from rocsolid.measures.curve_metric import ScoreMetric
from rocsolid.measures.metric import Measure
from rocsolid.measures.partial_areas import partial_area, standardized
from rocsolid.measures.registry import measure
from rocsolid.results.errors import InputError, check_choice, option, quoted
from rocsolid.results.table import Table
from rocsolid.results.text import amount, decimal
from rocsolid.results.types import ArrayLike, Label
from rocsolid.summaries.confusion import Confusion, check_prevalence
from rocsolid.summaries.crossings import leads, sloping_pieces
from rocsolid.summaries.gains import gains_table
from rocsolid.summaries.merging import (
    check_as_observed,
    joined_scores,
    merged_labels,
    shared_positive,
)
from rocsolid.summaries.pr_areas import METHODS, interpolated_area
from rocsolid.summaries.summary import Summary, state_of, wrap
from rocsolid.summaries.sweep_state import NoRows, SweepState
from rocsolid.summaries.thresholds import RISKS, Thresholds


class Sweep(Summary[SweepState]):
    """The positive and negative weight at each distinct score. Make one with `rocsolid.sweep`.

    The rows are sorted once, and every curve, area and threshold comes from that order.
    Two Sweeps add up to the Sweep of all their rows.

    Examples
    --------
    >>> import rocsolid as rs
    >>> sw = rs.sweep([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> sw.roc_auc(), sw.roc_curve().tpr.tolist()
    (0.75, [0.0, 0.5, 0.5, 1.0, 1.0])
    """

    @property
    def labels(self) -> tuple[Label, Label]:
        """The negative class, then the positive."""
        return self._state.labels

    @property
    def positive(self) -> Label:
        """The positive class."""
        return self._state.labels[1]

    @property
    def lower_is_positive(self) -> bool:
        """Whether low scores stand for the positive class."""
        return self._state.lower_is_positive

    @property
    def prevalence(self) -> float:
        """The positives' share of the weight: the precision, and the AP, of guessing."""
        pos, neg = self._state.total
        return self._state.prevalence or float(pos / (pos + neg))

    def roc_auc(
        self,
        *,
        fpr: float | ArrayLike | None = None,
        tpr: float | ArrayLike | None = None,
        standardize: bool = False,
    ) -> float:
        """The chance that a random positive outranks a random negative, ties counting half.

        Parameters
        ----------
        fpr, tpr : (float, float) or float, optional
            A range of one rate, such as `(0, 0.1)`, for the partial area over it. One number
            reaches to the better end: FPR from 0, or TPR to 1.
        standardize : bool, default False
            Rescale a partial area as McClish did: 0.5 for chance and 1 for perfect.

        Returns
        -------
        float
            NaN if either class is absent.

        Examples
        --------
        >>> import rocsolid as rs
        >>> sw = rs.sweep([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> sw.roc_auc(), sw.roc_auc(fpr=(0, 0.5))
        (0.75, 0.25)
        """
        if fpr is None and tpr is None:
            return self._state.areas()[0]
        if fpr is not None and tpr is not None:
            raise InputError("A partial area is over a range of fpr or of tpr. Give only one.")
        axis, ends = ("fpr", fpr) if tpr is None else ("tpr", tpr)
        span = axis, *_check_range(axis, ends)
        if not all(self._state.total):
            return math.nan
        area = partial_area(Vertices.of(self._state.cells), *span)
        return standardized(area, *span) if standardize else area

    def average_precision(
        self,
        *,
        method: Literal["step", "integral", "voc", "voc11", "coco"] = "step",
        missed: float = 0,
    ) -> float:
        """The mean, over the positives, of the precision at their scores.

        Parameters
        ----------
        method : {"step", "integral", "voc", "voc11", "coco"}, default "step"
            "integral" interpolates between points as PRROC does. The last three are object
            detection's, for detections matched to the truth.
        missed : float, default 0
            The number or weight of true objects that were never detected.

        Returns
        -------
        float
            NaN with no positives. A score that knows nothing earns about `prevalence`.

        Examples
        --------
        >>> import rocsolid as rs
        >>> sw = rs.sweep([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> round(sw.average_precision(), 3), round(sw.average_precision(missed=2), 3)
        (0.833, 0.417)
        """
        check_choice("method", method, METHODS)
        missed, state = _check_missed(missed), self._state
        if isinstance(state, NoRows):
            return 0.0 if missed else math.nan
        if method == "step":
            return state.areas(missed)[1]
        odds = state.total.negative_odds(state.prevalence)
        return interpolated_area(state.cells, method, odds, missed)

    def gini(self) -> float:
        """Twice the AUC, less 1."""
        return self.metric("gini")

    def ks(self) -> float:
        """The Kolmogorov-Smirnov distance: the greatest gap between TPR and FPR, either way."""
        return self.metric("ks")

    def equal_error_rate(self) -> float:
        """The rate at which FPR equals FNR, on the line between the ROC points."""
        return self.metric("equal_error_rate")

    def sensitivity_at(self, specificity: float) -> float:
        """The greatest sensitivity among the thresholds with at least this specificity."""
        return self.metric("sensitivity_at", specificity=specificity)

    def specificity_at(self, sensitivity: float) -> float:
        """The greatest specificity among the thresholds with at least this sensitivity."""
        return self.metric("specificity_at", sensitivity=sensitivity)

    def precision_at(self, recall: float) -> float:
        """The greatest precision among the thresholds with at least this recall."""
        return self.metric("precision_at", recall=recall)

    def metric(self, name: str, **options: float) -> float:
        """Any registered metric of scores by name, such as `metric("partial_auc", max_fpr=0.1)`."""
        return sweep_value(
            self._state, for_sweep(measure(name, None, None, **options), self._state)
        )

    def table(self, *metrics: str) -> Table:
        """The confusion matrix at every threshold.

        Parameters
        ----------
        *metrics : str
            Count metrics to add as columns, such as "f1" or "fbeta(beta=2)".

        Returns
        -------
        Table
            A row for each distinct score: `threshold`, `tp`, `fp`, `fn`, `tn` and the metrics.

        Examples
        --------
        >>> import rocsolid as rs
        >>> sw = rs.sweep([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> sw.table("recall").recall.tolist()
        [0.5, 0.5, 1.0, 1.0]
        """
        return self._state.thresholds().table(*metrics)

    def roc_curve(self) -> Table:
        """`threshold`, `fpr` and `tpr`, from flagging nothing to flagging everything.

        The first threshold is infinite; it is NaN if a score is that infinity itself.
        """
        return self._state.thresholds().curve("fpr", "tpr")

    def pr_curve(self, *, missed: float = 0) -> Table:
        """`threshold`, `recall` and `precision` at each distinct score. No point is made up.

        With `missed` positives that have no score, as in `average_precision`, recall stops short
        of 1.
        """
        missed = _check_missed(missed)
        if isinstance(self._state, NoRows):
            return Table(dict.fromkeys(("threshold", "recall", "precision"), np.zeros(0)))
        thresholds = self._state.thresholds()
        curve = thresholds.curve("recall", "precision", origin=False)
        if not missed:
            return curve
        return Table({**curve, "recall": thresholds.tp / (thresholds.total.pos + missed)})

    def det_curve(self) -> Table:
        """`threshold`, `fpr` and `fnr`: the trade-off between the two errors."""
        return self._state.thresholds().curve("fpr", "fnr")

    def gain_curve(self) -> Table:
        """`threshold`, the share `flagged`, the `gain` (recall), and the `lift` over guessing."""
        return self._state.thresholds().curve("flagged", "gain", "lift")

    def gains(self, bins: int = 10, *, metrics: Sequence[str] = ()) -> Table:
        """The decile table: the rows in bins of about equal weight, most positive scores first.

        Parameters
        ----------
        bins : int, default 10
            How many. Tied scores stay together, in the bin of their middle, so there may be fewer.
        metrics : list of str, optional
            Count metrics to add as cumulative columns, such as "precision".

        Returns
        -------
        Table
            Each `bin`'s `score_low`, `score_high`, `rows`, `positives`, their `rate` and its
            `lift`. Then, were it and all before it flagged: `cumulative_flagged`,
            `cumulative_recall`, `cumulative_lift`, and `ks`, the gap between TPR and FPR.

        Examples
        --------
        >>> import rocsolid as rs
        >>> table = rs.sweep([0, 0, 1, 0, 1, 1], [1, 2, 3, 4, 5, 6]).gains(bins=3)
        >>> table.positives.tolist(), table.lift.tolist()
        ([2, 1, 0], [2.0, 1.0, 0.0])
        """
        names = [metrics] if isinstance(metrics, str) else metrics
        return gains_table(self._state.ranked(), bins, names)

    def net_benefit(self, risks: float | ArrayLike | None = None) -> Table:
        """A decision curve: the gain from treating the rows whose probability reaches each risk.

        Parameters
        ----------
        risks : float or array-like of shape (n_risks,), optional
            The probabilities at which treatment is just worthwhile. By default 0.01 to 0.99.

        Returns
        -------
        Table
            `risk`, the model's `net_benefit`, and that of `treat_all`. Treating none earns 0.

        Examples
        --------
        >>> import rocsolid as rs
        >>> sw = rs.sweep([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> sw.net_benefit(0.5).net_benefit.tolist()
        [0.25]
        """
        given = RISKS if risks is None else np.atleast_1d(risks)  # type: ignore[arg-type]
        marks = np.array([measure("net_benefit", risk=r).options["risk"] for r in given.tolist()])
        parts = self._state.ranked().each(lambda own: own.at_marks(marks))
        return Thresholds.joined(parts).net_benefit(marks)

    def at(self, threshold: float, *, strict: bool = False) -> Confusion:
        """The confusion matrix when `score >= threshold` is positive.

        Parameters
        ----------
        threshold : float
            Where to cut. The comparison is turned round where lower scores are positive.
        strict : bool, default False
            Whether a score equal to the threshold is negative.

        Returns
        -------
        Confusion
            With the negative class first.

        Examples
        --------
        >>> import rocsolid as rs
        >>> sw = rs.sweep([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> sw.at(0.35).recall(), sw.at(0.35, strict=True).recall()
        (1.0, 0.5)
        """
        return wrap(Confusion, self._state.at(threshold, strict))

    def at_prevalence(self, prevalence: float) -> "Sweep":
        """The Sweep to expect where positives are this share of the rows.

        The ROC curve stays as it is. Precision, NPV, AP and the best thresholds change.

        Parameters
        ----------
        prevalence : float
            The positive class's share, between 0 and 1.

        Returns
        -------
        Sweep
            A new one, on the same sorted rows.

        Examples
        --------
        >>> import rocsolid as rs
        >>> sw = rs.sweep([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> round(sw.at_prevalence(0.1).at(0.35).precision(), 3)
        0.182
        """
        share = check_prevalence(prevalence, all(self._state.total))
        return wrap(Sweep, replace(self._state, prevalence=share))

    def hull(self) -> "Sweep":
        """The ROC convex hull: only the thresholds that are the cheapest for some costs."""
        flattered = (
            "a hull's corners were picked on these same rows, so it flatters the model. "
            "Ask the Sweep that it came from"
        )
        corners = self._state.ranked().hull()
        return wrap(Sweep, SweepState.of_thresholds(corners, self.labels, flattered))

    def cost_ranges(self, *metrics: str) -> Table:
        """The range of costs for which each threshold of the hull is the cheapest.

        Parameters
        ----------
        *metrics : str
            As for `table`.

        Returns
        -------
        Table
            The hull's thresholds as in `table`, flagging nothing included. Each is the cheapest
            while a false negative costs from `ratio_low` to `ratio_high` times a false positive.

        Examples
        --------
        >>> import rocsolid as rs
        >>> sw = rs.sweep([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> ranges = sw.cost_ranges()
        >>> ranges.threshold[(ranges.ratio_low <= 5) & (5 < ranges.ratio_high)].tolist()
        [0.35]
        """
        return self._state.ranked().hull().cost_ranges(*metrics)

    def dominates(self, other: "Sweep") -> bool:
        """Whether this ROC curve lies nowhere below the other's. A curve dominates itself."""
        if not (isinstance(other, Sweep) and all(self._state.total + state_of(other).total)):
            raise InputError("Dominance compares two Sweeps that each have both classes.")
        mine, theirs = (sloping_pieces(s.sorted, s.layout) for s in map(state_of, (self, other)))
        return all(area > 0 for _, _, area in leads(mine, theirs, 0.0, 1.0))

    def __add__(self, other: "Sweep") -> "Sweep":
        """The Sweep of the rows of both, which must agree on the positive class and direction."""
        if not isinstance(other, Sweep):
            return NotImplemented
        mine, theirs = self._state, state_of(other)
        if isinstance(mine, NoRows) or isinstance(theirs, NoRows):
            return other if isinstance(mine, NoRows) else self
        clustered = mine.cluster is not None or theirs.cluster is not None
        check_addable(mine.sorted.weights.sampling, theirs.sorted.weights.sampling, clustered)
        check_as_observed(mine.prevalence, mine.no_interval, theirs.prevalence, theirs.no_interval)
        shared_positive(self.positive, other.positive)
        if self.lower_is_positive != other.lower_is_positive:
            raise InputError(
                f"The two sweeps differ in {option('lower_is_positive')}, so they do not add."
            )
        labels = merged_labels(self.labels, other.labels)
        negative = (
            labels[labels[0] == self.positive] if len(labels) == 2 else Rest(f"not {self.positive}")
        )
        (a, a_scores, a_weights), (b, b_scores, b_weights) = mine.entries(), theirs.entries()
        rows = SortedScores.of(
            np.concatenate([a, b]),
            joined_scores(a_scores.values, b_scores.values),
            self.lower_is_positive,
            joined_weights(a_weights, b_weights, len(a), len(b)),
        )
        return wrap(Sweep, SweepState(rows, (negative, self.positive)))

    def __repr__(self) -> str:
        if isinstance(self._state, NoRows):
            return "Sweep of no rows"
        (pos, neg), (auc, precision) = self._state.total, self._state.areas()
        return (
            f"Sweep of {amount(pos)} positive ({quoted(self.positive)}) and {amount(neg)} "
            f"negative: ROC AUC {decimal(auc)}, average precision "
            f"{decimal(precision)} (baseline {decimal(self.prevalence)})"
        )


def _check_missed(missed: Any) -> float:
    if not (isinstance(missed, numbers.Real) and 0 <= float(missed) < math.inf):
        raise InputError(f"missed={missed!r} is not a count. Give a number of 0 or more.")
    return int(float(missed)) if missed % 1 == 0 else float(missed)


def for_sweep(wanted: Measure, state: SweepState) -> Measure:
    """A measure as it is applied to a Sweep, which may refuse it."""
    if (reads := wanted.metric.reads) != "scores":
        hint = " Cut it first, as with sweep.at(0.5)." if reads == "counts" else ""
        raise InputError(f"{wanted.name} needs {reads}, not a Sweep.{hint}")
    return wanted.metric.applied(wanted, state.schema, MODEL)


def sweep_value(state: SweepState, applied: Measure) -> float:
    """A metric of scores."""
    assert isinstance(applied.metric, ScoreMetric)
    return applied.metric.of_cells(applied, state.cells, state.prevalence)


def _check_range(name: str, value: Any) -> tuple[float, float]:
    """A range of a rate. One number reaches to the better end: FPR from 0, or TPR to 1."""
    try:
        ends = value if np.ndim(value) else (0, value) if name == "fpr" else (value, 1)
        low, high = map(float, ends)
    except (TypeError, ValueError):
        low = high = math.nan
    if not 0 <= low < high <= 1:
        raise InputError(
            f"{option(name, value)} is not a range from 0 to 1. Give one like (0, 0.1)."
        )
    return low, high
