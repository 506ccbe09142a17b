"""The Sweep: every confusion matrix that any threshold on a score can give."""

import math
import numbers
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from rocsolid.inputs.classes import Rest
from rocsolid.inputs.numbers import Scores
from rocsolid.inputs.sample import Sample, check_addable
from rocsolid.kernels import areas
from rocsolid.kernels.ranges import Steps
from rocsolid.results.errors import InputError, check_choice, option, quoted
from rocsolid.results.table import Table
from rocsolid.results.text import amount, decimal
from rocsolid.results.types import Array, Label
from rocsolid.summaries.confusion import (
    Confusion,
    check_as_observed,
    merged_labels,
    restated,
    shared_positive,
)
from rocsolid.summaries.counted import count_columns
from rocsolid.summaries.pr_areas import METHODS, interpolated_area
from rocsolid.summaries.registry import Measure, from_area, measure
from rocsolid.summaries.roc_shape import (
    Leads,
    check_range,
    equal_error_rate,
    hull_points,
    ks_distance,
    leads,
    partial_area,
)
from rocsolid.summaries.sorted_rows import SortedRows, joined_scores, level_entries, negative_odds


class Sweep(SortedRows):
    """The positive and negative weight at each distinct score. Make one with `rocsolid.sweep`.

    The rows are sorted once, and every curve, area and threshold comes from that order.
    Two Sweeps add up to the Sweep of all their rows.
    """

    def roc_auc(self, *, fpr: Any = None, tpr: Any = None, standardize: bool = False) -> float:
        """The chance that a random positive outranks a random negative, ties counting half.

        NaN if either class is absent.

        Args:
            fpr, tpr: A range such as `(0, 0.1)`, for the partial area over that range of one rate.
            standardize: Rescale a partial area as McClish did: 0.5 for chance and 1 for perfect.
        """
        ranges = self._ranges
        if fpr is None and tpr is None:
            shares = ranges.each(ranges.losses)
            return areas.roc_area(shares, ranges.total)
        if fpr is not None and tpr is not None:
            raise InputError("A partial area is over a range of fpr or of tpr. Give only one.")
        axis, ends = ("fpr", fpr) if tpr is None else ("tpr", tpr)
        return partial_area(self._steps, axis, *check_range(axis, ends), standardize)

    def average_precision(self, *, method: str = "step", missed: float = 0) -> float:
        """The mean, over the positives, of the precision at their scores. NaN with no positives.

        A score that knows nothing earns about `prevalence`.

        Args:
            method: "step"; "integral", which interpolates between points as PRROC does; or
                object detection's "voc", "voc11" or "coco", on detections matched to the truth.
            missed: The number or weight of true objects that were never detected.
        """
        check_choice("method", method, METHODS)
        if not (isinstance(missed, numbers.Real) and 0 <= missed < math.inf):
            raise InputError(f"missed={missed!r} is not a count. Give a number of 0 or more.")
        missed = int(missed) if missed % 1 == 0 else float(missed)
        ranges, odds = self._ranges, self._odds
        if method != "step":
            return interpolated_area(self._steps, method, odds, missed)
        shares = ranges.each(lambda at: areas.precision_share(ranges.steps(at), odds))
        return areas.precision_area([*shares, (0.0, missed)])

    def gini(self) -> float:
        """Twice the AUC, less 1."""
        return self.metric("gini")

    def ks(self) -> float:
        """The Kolmogorov-Smirnov distance: the greatest gap between TPR and FPR, either way."""
        return self.metric("ks")

    def equal_error_rate(self) -> float:
        """The rate at which FPR equals FNR, on the line between the ROC points."""
        return self.metric("equal_error_rate")

    def metric(self, name: str, **options: float) -> float:
        """Any registered metric of scores by name, such as `metric("partial_auc", max_fpr=0.1)`."""
        return self._value(measure(name, None, None, **options))

    def _value(self, wanted: Measure) -> float:
        return of_steps(self._checked(wanted), self._steps, self._prevalence)

    def _checked(self, wanted: Measure) -> Measure:
        if wanted.metric.needs != "scores":
            hint = " Cut it first, as with sweep.at(0.5)." * (wanted.metric.needs == "counts")
            raise InputError(f"{wanted.name} needs {wanted.metric.needs}, not a Sweep.{hint}")
        if wanted.average or wanted.label not in (None, self.positive):
            raise InputError(
                f"There is one score per row, for {quoted(self.positive)}, so {wanted.metric.name} "
                "takes no average and no other label."
            )
        return wanted

    def table(self, *metrics: str) -> Table:
        """A row for each distinct score: `threshold`, `tp`, `fp`, `fn`, `tn` and these metrics.

        A metric is any count metric's name, such as "f1" or "fbeta(beta=2)".
        """
        scores, tp, fp = self._levels()
        return Table({"threshold": scores} | count_columns(self._counts(tp, fp), metrics))

    def _curve(self, *metrics: str, origin: bool) -> Table:
        scores, tp, fp = self._with_origin(*self._levels()) if origin else self._levels()
        counts = self._counts(tp, fp).floats()
        return Table({"threshold": scores} | {name: measure(name).of(counts) for name in metrics})

    def roc_curve(self) -> Table:
        """`threshold`, `fpr` and `tpr`, from flagging nothing to flagging everything.

        The first threshold is infinite; it is NaN if a score is that infinity itself.
        """
        return self._curve("fpr", "tpr", origin=True)

    def pr_curve(self) -> Table:
        """`threshold`, `recall` and `precision` at each distinct score. No point is made up."""
        return self._curve("recall", "precision", origin=False)

    def det_curve(self) -> Table:
        """`threshold`, `fpr` and `fnr`: the trade-off between the two errors."""
        return self._curve("fpr", "fnr", origin=True)

    def gain_curve(self) -> Table:
        """`threshold`, the share `flagged`, the `gain` (recall), and the `lift` over guessing."""
        return self._curve("flagged", "gain", "lift", origin=True)

    def net_benefit(self, risks: Any = None) -> Table:
        """A decision curve: the `net_benefit` of treating rows whose probability reaches each
        `risk`, beside that of `treat_all`. Treating none earns 0. Risks default to 0.01 to 0.99.
        """
        ends = self._score(0), self._score(len(self._ranges) - 1)
        if self._lower or min(ends) < 0 or max(ends) > 1:
            raise InputError("A decision curve needs scores that are the positives' probabilities.")
        risks = np.arange(1, 100) / 100 if risks is None else np.atleast_1d(risks)
        measures = [measure("net_benefit", risk=risk) for risk in risks.tolist()]
        ours = [self.at(one.options["risk"])._value(one) for one in measures]
        everything = self._counts(*self._ranges.total).floats()
        return Table(
            {
                "risk": risks.copy(),
                "net_benefit": ours,
                "treat_all": [one.of(everything) for one in measures],
            }
        )

    def at(self, threshold: float, *, strict: bool = False) -> Confusion:
        """The Confusion when `score >= threshold` is positive, or `>` if `strict`.

        The comparison is turned round where lower scores are positive.
        """
        return self._confusion(self._cut(threshold, strict))

    def at_prevalence(self, prevalence: float) -> "Sweep":
        """The Sweep to expect where positives are this share of the rows.

        The ROC curve stays as it is. Precision, NPV, AP and the best thresholds change.
        """
        return restated(self, prevalence, all(self._ranges.total))

    def hull(self) -> "Sweep":
        """The ROC convex hull: only the thresholds that are the cheapest for some costs."""
        steps, last = self._steps, len(self._ranges) - 1
        points = hull_points(steps)
        ends, tp, fp = steps.ends[points], steps.tp[points], steps.fp[points]
        if last not in ends[-1:]:
            ends = np.append(ends, last)
            tp, fp = np.append(tp, steps.through.pos), np.append(fp, steps.through.neg)
        made = self._of_levels(ends, tp, fp)
        made._no_interval = (
            "a hull's corners were picked on these same rows, so it flatters the model. "
            "Ask the Sweep that it came from"
        )
        return made

    def _of_levels(self, ends: Array, tp: Array, fp: Array) -> "Sweep":
        """The same rows with only some thresholds left, given by their last rows and counts."""
        levels = self._ranges.scores(ends), tp, fp
        return sweep_of_levels(levels, self._labels, self._lower, self._prevalence)

    def cost_ranges(self, *metrics: str) -> Table:
        """The hull's thresholds as in `table`, flagging nothing included. Each is the cheapest
        while a false negative costs from `ratio_low` to `ratio_high` times a false positive."""
        scores, tp, fp = self._with_origin(*self.hull()._levels())
        counts = self._counts(tp, fp)
        with np.errstate(divide="ignore"):
            ratios = np.diff(counts.fp) / np.diff(counts.tp)
        ranges = {"ratio_low": np.append(0, ratios), "ratio_high": np.append(ratios, np.inf)}
        return Table({"threshold": scores} | count_columns(counts, metrics) | ranges)

    def dominates(self, other: "Sweep") -> bool:
        """Whether this ROC curve lies nowhere below the other's. A curve dominates itself."""
        if not (isinstance(other, Sweep) and all(self._ranges.total + other._ranges.total)):
            raise InputError("Dominance compares two Sweeps that each have both classes.")
        return bool((self._leads(other).area > 0).all())

    # Where the rows are not in memory, a subclass answers the next three from where they are.

    def _parts(self) -> Iterator["Sweep"]:
        """The rows in order, in parts that each fit in memory."""
        yield self

    def _narrowed(self, choose: Callable[["Sweep"], Iterable[int]]) -> "Sweep":
        """A Sweep in memory that has at least the cuts which `choose` finds in each part."""
        return self

    def _leads(self, other: Any) -> Leads:
        return leads(self._ranges, other._ranges)

    def __add__(self, other: "Sweep") -> "Sweep":
        if not isinstance(other, Sweep):
            return NotImplemented
        clustered = self._cluster is not None or other._cluster is not None
        check_addable(self._sampling, other._sampling, clustered)
        check_as_observed(self, other)
        shared_positive(self.positive, other.positive)
        if self._lower != other._lower:
            raise InputError(
                f"The two sweeps differ in {option('lower_is_positive')}, so they do not add."
            )
        labels = merged_labels(self._labels, other._labels)
        negative = (
            labels[labels[0] == self.positive] if len(labels) == 2 else Rest(f"not {self.positive}")
        )
        mine, theirs = self._entries(), other._entries()
        positive, weight = (np.concatenate([mine[at], theirs[at]]) for at in (0, 2))
        scores = joined_scores(mine[1], theirs[1])
        return Sweep._of_rows(
            positive, scores, Sample(weight), (negative, self.positive), self._lower
        )

    def __radd__(self, other: object) -> "Sweep":
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __repr__(self) -> str:
        pos, neg = self._ranges.total
        return (
            f"Sweep of {amount(pos)} positive ({quoted(self.positive)}) and {amount(neg)} "
            f"negative: ROC AUC {decimal(self.roc_auc())}, average precision "
            f"{decimal(self.average_precision())} (baseline {decimal(self.prevalence)})"
        )


def sweep_of_levels(
    levels: Sequence[Array],
    labels: tuple[Label, Label],
    lower_is_positive: bool,
    prevalence: float | None,
) -> Sweep:
    """The Sweep that has only some thresholds, given as their scores, tp and fp."""
    positive, scores, weight = level_entries(*levels)
    made = Sweep._of_rows(positive, Scores.of(scores), Sample(weight), labels, lower_is_positive)
    made._prevalence, made._no_interval = prevalence, "it holds only some thresholds"
    return made


def of_steps(wanted: Measure, steps: Steps, prevalence: float | None) -> float:
    """A metric of scores, from the steps of a whole sweep or of a bootstrap replicate."""
    name = wanted.metric.name
    if name == "average_precision":
        odds = negative_odds(steps.through, prevalence)
        return areas.precision_area([areas.precision_share(steps, odds)])
    if name == "partial_auc":
        return partial_area(steps, "fpr", 0.0, wanted.options["max_fpr"], True)
    if name in ("ks", "equal_error_rate"):
        return ks_distance(steps) if name == "ks" else equal_error_rate(steps)
    return float(from_area(wanted.metric, areas.roc_area([steps.losses()], steps.through)))
