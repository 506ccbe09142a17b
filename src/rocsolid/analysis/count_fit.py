"""Intervals for the metrics of a confusion matrix.

A share of plain counts gets a binomial interval. Everything else gets the delta method.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np

from rocsolid.analysis import bounds, delta, outcomes
from rocsolid.analysis.bounds import Estimates
from rocsolid.analysis.delta import TwoByTwo, gradient, pair_influence, smoothed
from rocsolid.analysis.design import Design
from rocsolid.analysis.held import Held, Here
from rocsolid.inputs.sample import Sample
from rocsolid.kernels.arrays import sums_by
from rocsolid.kernels.moments import quotient
from rocsolid.results.types import Array
from rocsolid.summaries.confusion import Confusion, Predictions, class_counts
from rocsolid.summaries.multilabel import MultilabelConfusion
from rocsolid.summaries.registry import Counts, Measure, find_metric

# With one label per row, each of these is the accuracy.
_ACCURACY: set[tuple[str, str | None]] = {
    (name, "micro") for name in ("precision", "recall", "f1", "fbeta")
}
_ACCURACY |= {("recall", "weighted"), ("accuracy", None)}


class CountFit:
    """A confusion summary's metrics with their intervals, for each group of its rows.

    `rows` must be given where they have groups or clusters, or are multilabel.
    """

    def __init__(
        self,
        summary: Confusion | MultilabelConfusion,
        rows: Held[Predictions] | None,
        design: Design,
    ) -> None:
        self.summary, self._rows, self.design = summary, rows, design
        self.classes = classes = len(summary.labels)
        self._covariances: dict[int, Array] = {}
        if isinstance(summary, Confusion):
            self.weighted, self.cells = summary._sampling, summary._cells
            if design.groups > 1:
                self.cells = self.rows.reduce(
                    partial(outcomes.cells_of, classes=classes), outcomes.merged_cells
                )
            counts = squares = class_counts(self.cells, self.cells.weight, classes, design.groups)
            if self.weighted:
                squares = class_counts(self.cells, self.cells.square, classes, design.groups)
        else:
            self.weighted = design.sampling
            counts = squares = Counts(*self.rows.sum(partial(outcomes.label_counts, squared=False)))
            if self.weighted:
                squares = Counts(*self.rows.sum(partial(outcomes.label_counts, squared=True)))
        self.counts = counts
        self._floats = counts.floats()
        self._squares = squares.floats()

    @classmethod
    def of(cls, summary: Confusion | MultilabelConfusion) -> "CountFit":
        """The fit of a summary by itself."""
        if isinstance(summary, MultilabelConfusion):
            rows = summary._rows
        elif summary._clustered and summary._rows:
            rows = summary._rows()
        else:
            return cls(summary, None, Design.of(Sample(), 0))
        return cls(summary, Here(rows), Design.of(rows.sample, len(rows.truth)))

    @property
    def rows(self) -> Held[Predictions]:
        """The rows."""
        assert self._rows is not None
        return self._rows

    def units(self) -> Array:
        """The number of rows in each group; under sampling weights, Kish's effective number."""
        return np.asarray(quotient(self._floats.total**2, self._squares.total)[:, 0])

    def _class_sizes(self) -> Array:
        """The rows of each (group, true class); under sampling weights, Kish's effective number."""
        return np.asarray(quotient(self._floats.positives**2, self._squares.positives))

    def class_rows(self) -> list[float]:
        """The effective number of rows of each true class in the first group."""
        return list(np.nan_to_num(self._class_sizes()[0]).tolist())

    def _covariance(self, places: range) -> Array | None:
        if not self.design.clustered:
            return None
        for place in set(places) - self._covariances.keys():
            kinds = self.rows.rows(partial(outcomes.kinds, place=place))
            self._covariances[place] = self.design.cluster_products(kinds, 4)
        return np.stack([self._covariances[place] for place in places], axis=1)

    def _two_by_two(self, places: range) -> TwoByTwo:
        at = np.s_[:, places.start : places.stop]
        counts, squares = (Counts(*(cell[at] for cell in c)) for c in (self._floats, self._squares))
        return TwoByTwo(counts, squares, self._covariance(places))

    @cached_property
    def _right_and_wrong(self) -> TwoByTwo:
        def merged(c: Counts) -> Counts:
            right, wrong = (cell.sum(axis=1, keepdims=True) for cell in (c.tp, c.fn))
            return Counts(right, 0 * right, wrong, 0 * right)

        return TwoByTwo(merged(self._floats), merged(self._squares), self._covariance(range(-1, 0)))

    def by_class(
        self, measure: Measure, level: float, method: str | None = None, place: int | None = None
    ) -> Estimates:
        """The metric of every class against the rest, or of one, with shape (groups, classes)."""
        places = range(self.classes) if place is None else range(place, place + 1)
        share = self.summary._shares()
        if share is None or measure.metric.prevalence_free:
            return self._of_matrices(measure, self._two_by_two(places), None, level, method)
        share = share[places.start : places.stop]
        return self._of_matrices(
            measure, self._two_by_two(places), lambda c: c.at_prevalence(share), level, method
        )

    def estimates(self, measure: Measure, level: float, method: str | None = None) -> Estimates:
        """The metric for each group, with shape (groups, 1)."""
        place = self.summary._place(measure)
        key = (measure.metric.name, measure.average)
        if place is not None:
            return self.by_class(measure, level, method, place)
        single = isinstance(self.summary, Confusion) and self.summary._prevalence is None
        if single and (key in _ACCURACY or key == ("error_rate", None)):
            rate = Measure(find_metric("recall" if key in _ACCURACY else "fnr"))
            found = self._of_matrices(rate, self._right_and_wrong, None, level, method)
            return found._replace(metric=measure.metric)
        statistic = self.summary._statistic(measure)
        matrices = TwoByTwo(self._floats, self._squares, None)
        counts, added = smoothed(matrices)
        slopes = gradient(statistic, counts)
        spread = self._spread(slopes) + (added * slopes**2).sum(axis=(0, 2))
        value, centre = (statistic.of(c)[:, None] for c in (self._floats, counts))
        rows = self.units()[:, None]
        found = bounds.by_delta(
            measure.metric, value, centre, spread[:, None], rows, level, self._z(level)
        )
        small = (self._class_sizes() < 2 * bounds.FEW).any(axis=1)
        if measure.average not in ("macro", "weighted") or not small.any():
            return found
        bias = (delta.jackknife_bias(statistic, self._floats, self._squares) * small)[:, None]
        return found._replace(low=found.low - bias.clip(min=0), high=found.high - bias.clip(max=0))

    def _z(self, level: float) -> Array:
        return np.reshape(self.design.critical(level), (-1, 1))

    def _of_matrices(
        self,
        measure: Measure,
        matrices: TwoByTwo,
        restate: Callable[[Counts], Counts] | None,
        level: float,
        method: str | None,
    ) -> Estimates:
        metric, z = measure.metric, self._z(level)

        def formula(counts: Counts) -> Array:
            with np.errstate(all="ignore"):
                return measure.of(counts if restate is None else restate(counts))

        value = formula(matrices.counts)
        binomial = not self.weighted and matrices.covariance is None and restate is None
        if metric.rate and binomial and method != "delta":
            trials = metric.parts(matrices.counts)[1]
            found = Estimates(
                metric, value, *bounds.wilson(value, trials, z), level, "wilson", trials
            )
        else:
            counts, added = smoothed(matrices)
            slopes = delta.slopes_of(formula, counts)
            if matrices.covariance is None:
                spread = (np.array(matrices.squares) * slopes**2).sum(axis=0)
            else:
                spread = np.einsum("agk,gkab,bgk->gk", slopes, matrices.covariance, slopes).clip(0)
                spread *= np.reshape(self.design.few_clusters_factor, (-1, 1))
            spread += (added * slopes**2).sum(axis=0)
            rows = quotient(matrices.counts.total**2, matrices.squares.total)
            found = bounds.by_delta(metric, value, formula(counts), spread, rows, level, z)
            if self.weighted or restate is not None:
                pos, neg = delta.typical_weights(*matrices[:2])
                lopsided = (restate is not None) | (pos * neg > 2 * np.minimum(pos, neg) ** 2)
                ends = np.where(lopsided, delta.rate_extremes(formula, *matrices[:2], z), np.nan)
                low = np.fmin.reduce(ends, initial=np.inf)
                high = np.fmax.reduce(ends, initial=-np.inf)
                found = found._replace(
                    low=np.minimum(found.low, low), high=np.maximum(found.high, high)
                )
        if method != "clopper-pearson":
            return found
        return found.with_exact_tails(z, method if binomial else f"delta-{method}")

    def _spread(self, slopes: Array) -> Array:
        if isinstance(self.summary, Confusion) and not self.design.clustered:
            first, second, _, square = self.cells
            squares = square * pair_influence(slopes, first, second) ** 2
            return sums_by(first // self.classes, squares, self.design.groups)
        return self.design.variance(self._row_influence(slopes))

    def _row_influence(self, slopes: Array) -> Any:
        return self.rows.rows(partial(outcomes.influence, slopes=slopes))

    def slopes(self, measure: Measure) -> tuple[Array, Array]:
        """The metric for each group, and its gradient at the observed counts."""
        statistic = self.summary._statistic(measure)
        return statistic.of(self._floats), gradient(statistic, self._floats)

    def heaviest_row(self, measure: Measure) -> Array:
        """For each group, the most that one typical row moves the metric by turning wrong."""
        counts, _ = smoothed(TwoByTwo(self._floats, self._squares, None))
        tp, fp, fn, tn = gradient(self.summary._statistic(measure), counts)
        pos, neg = delta.typical_weights(self._floats, self._squares)
        if isinstance(self.summary, Confusion):
            return np.asarray((np.abs(tp - fn + np.roll(tn - fp, 1, axis=1)) * pos).max(axis=1))
        return np.asarray(np.maximum(np.abs(tp - fn) * pos, np.abs(tn - fp) * neg).max(axis=1))

    def linear(self, measure: Measure) -> tuple[Array, Any]:
        """The metric for each group, and each row's influence on it."""
        value, slopes = self.slopes(measure)
        return value, self._row_influence(slopes)
