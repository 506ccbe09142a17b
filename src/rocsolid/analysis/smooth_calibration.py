"""The smooth calibration curve: a logistic regression on a restricted cubic spline of the logit.

The spline and the quantiles of its knots are those of Harrell's Regression Modeling Strategies.
Ours are the number of knots, and that both classes count alike in placing them.
"""

from typing import NamedTuple

import numpy as np

from rocsolid._core import threads
from rocsolid._core.arrays import sums_by
from rocsolid._core.logits import CERTAIN, Fault, Logits, Nodes, expit, logit
from rocsolid.inference import bounds
from rocsolid.inference.calibration import Strata
from rocsolid.inference.design import effective_size
from rocsolid.inference.small_samples import degrees_from, toward_expected
from rocsolid.results.table import Table
from rocsolid.results.types import Array
from rocsolid.summaries.sweep_state import SweepState

# The knots' quantiles, by the rows that the smaller class must have. With fewer it is a line.
_KNOTS = {
    300: (0.05, 0.275, 0.5, 0.725, 0.95),
    100: (0.05, 0.35, 0.65, 0.95),
    20: (0.1, 0.5, 0.9),
}
_DRAWN = 0.01, 0.99  # The curve spans these quantiles.
_POINTS = 101


class Clustered(NamedTuple):
    """Rows, and the cluster of each."""

    rows: Nodes
    cluster: Array

    @classmethod
    def of(cls, state: SweepState) -> "Clustered | None":
        """Those of a Sweep of probabilities, if it has clusters."""
        if state.cluster is None:
            return None
        rows = state.rows()
        assert rows.cluster is not None
        logits, weight = logit(state.sorted.scores(slice(None))), rows.weights.filled(len(rows))
        return cls(Nodes(logits, rows.truth.view(bool), weight * 1.0, None, 1), rows.cluster)


class _Spline(NamedTuple):
    knots: Array
    coefficients: Array

    def basis(self, logits: Array) -> Array:
        """A row for each term: 1, the logit, and one for each knot but the last two."""
        first, span = self.knots[0], np.ptp(self.knots)
        x, knots = (logits - first) / span, (self.knots[:, None] - first) / span
        cubes, (before, last) = (x - knots).clip(0) ** 3, knots[-2:]
        tails = cubes[-2] * (last - knots[:-2]) - cubes[-1] * (before - knots[:-2])
        return np.vstack([np.ones(len(x)), x, cubes[:-2] - tails / (last - before)])

    def information(self, rows: Nodes) -> Array | None:
        """Fisher's information; None if it is all but singular."""
        basis = self.basis(rows.logit)
        risk = expit(self.coefficients @ basis)
        found: Array = basis * (rows.weight * risk * (1 - risk)) @ basis.T
        return found if np.linalg.cond(found) < 1e12 else None

    def scores(self, rows: Nodes) -> Array:
        """Each row's term in the likelihood's gradient."""
        basis = self.basis(rows.logit)
        residual = rows.positive - expit(self.coefficients @ basis)
        return np.asarray(basis * residual * (np.abs(rows.logit) < CERTAIN))


def _quantiles(rows: Nodes, shares: tuple[float, ...]) -> Array:
    """The distinct logits at some quantiles, with half the weight in each class."""
    order = rows.logit.argsort()
    sizes = np.where(rows.positive, rows.total(rows.positive), rows.total(~rows.positive))
    running = (rows.weight / sizes)[order].cumsum()
    places = running.searchsorted(np.multiply(shares, running[-1]) - 1e-9)
    return np.unique(rows.logit[order.take(places, mode="clip")])


def _line(knots: Array, intercept: float, slope: float) -> _Spline:
    """A straight line, as a spline with these knots."""
    knots = knots if len(knots) > 1 else knots + np.arange(2)
    straight = intercept + slope * knots[0], slope * np.ptp(knots)
    return _Spline(knots, np.r_[straight, np.zeros(len(knots) - 2)])


def _fitted(rows: Nodes, knots: Array, intercept: float, slope: float) -> _Spline | None:
    """Newton's method from the straight line; None if the spline separates the classes."""
    spline, sign = _line(knots, intercept, slope), np.where(rows.positive, -1, 1)
    basis = spline.basis(rows.logit)

    def loss(coefficients: Array) -> float:
        return float(rows.weight @ np.logaddexp(0, sign * (coefficients @ basis)))

    for _ in range(25):
        at, information = spline.coefficients, spline.information(rows)
        if information is None:
            return None
        step = np.linalg.solve(information, spline.scores(rows) @ rows.weight)
        if np.abs(step).max() < 1e-6 * (1 + np.abs(at).max()):
            return _Spline(knots, at + step)
        most, tries = loss(at) * (1 + 1e-12), (at + step / 2**halved for halved in range(30))
        spline = _Spline(knots, next((one for one in tries if loss(one) <= most), at))
    return None


def smooth_curve(
    logits: Logits,
    level: float | None,
    prevalence: float | None = None,
    clustered: Clustered | None = None,
) -> Table:
    """`predicted`, `observed`, and its `low` and `high`. It is empty where no line can be fitted.

    Probabilities of 0 and 1 have no logit, and no part in it. With no `level` the band is NaN.
    """
    strata, nodes = Strata.of(logits, prevalence), logits.nodes
    rows = strata.restated(nodes)
    finite = np.abs(rows.logit) < CERTAIN
    rows = Nodes(
        rows.logit[finite], rows.positive[finite], rows.weight[finite], None, 1, rows.binned
    )
    (intercept, slope, _), (fault,) = rows.fit()
    if fault != Fault.NONE:
        return Table({name: np.empty(0) for name in ("predicted", "observed", "low", "high")})
    choices = (_quantiles(rows, at) for least, at in _KNOTS.items() if strata.smaller[0] >= least)
    fits = (_fitted(rows, knots, intercept[0], slope[0]) for knots in choices if len(knots) > 2)
    spline = next(filter(None, fits), _line(_quantiles(rows, _DRAWN), intercept[0], slope[0]))
    ends = expit(_quantiles(rows, _DRAWN)[[0, -1]])
    margin = np.ptp(ends) / _POINTS / 2  # Next to 0 or 1, one step would span most of the logits.
    first, last = ends.clip(margin, 1 - margin)
    predicted = np.linspace(first, last, _POINTS)
    drawn = spline.basis(logit(predicted))
    error = _error(spline, drawn, rows, logits, strata, level, clustered) if level else np.nan
    centre = spline.coefficients @ drawn
    observed, low, high = expit(np.array([centre, centre - error, centre + error]))
    return Table({"predicted": predicted, "observed": observed, "low": low, "high": high})


def _error(
    spline: _Spline,
    drawn: Array,
    rows: Nodes,
    logits: Logits,
    strata: Strata,
    level: float,
    clustered: Clustered | None,
) -> Array:
    """Half the band's width on the logit scale, by the same variance as the calibration slope's."""
    basis, nodes, factor = spline.basis(rows.logit), logits.nodes, strata.factor[:, 0]
    risk = expit(spline.coefficients @ basis)
    if (information := spline.information(rows)) is None:
        return np.full(_POINTS, np.nan)
    levers = np.linalg.solve(information, drawn)
    sides = np.array([~nodes.positive, nodes.positive]) * nodes.weight / strata.weight
    means = spline.scores(nodes) @ sides.T * strata.fixed

    def influences(own: Nodes) -> Array:
        side = own.positive.view(np.uint8)
        return np.asarray((spline.scores(own) - means[:, side]) * factor[side])

    def variance(terms: Array, weight: Array | float) -> Array:
        products = terms * weight @ terms.T
        return np.asarray(np.einsum("ap,ab,bp->p", levers, products, levers).clip(1e-300))

    squares, (negative, positive) = logits.squares or nodes, strata.typical[:, 0]
    sandwich = variance(influences(squares), squares.weight)
    expected = variance(-basis * risk - means[:, :1], negative * rows.weight * (1 - risk))
    expected += variance(basis * (1 - risk) - means[:, 1:], positive * rows.weight * risk)
    if clustered is None:
        raised = toward_expected(sandwich, expected, strata.smaller)
        return np.asarray(bounds.critical(level) * np.sqrt(raised))
    (each, cluster), count = clustered, int(clustered.cluster.max()) + 1
    sums = np.zeros((len(basis), count))
    for start in range(0, len(cluster), step := max(threads.BLOCK, count)):
        at = slice(start, start + step)
        own = Nodes(each.logit[at], each.positive[at], each.weight[at], None, 1)
        sums += [sums_by(cluster[at], term, count) for term in influences(own) * own.weight]
    sizes = np.array(
        [
            sums_by(cluster, each.weight * side, count)
            for side in (~each.positive, each.positive, True)
        ]
    )
    units = effective_size(sizes.sum(axis=1), np.square(sizes).sum(axis=1))
    raised = toward_expected(sandwich, expected, units[:2].min()) / sandwich
    number = int(np.count_nonzero(sizes[2]))
    error = np.sqrt(variance(sums, number / max(number - 1, 1)) * raised)
    return np.asarray(bounds.critical(level, degrees_from(units[2:])) * error)
