"""A few weighted logits that stand in for any number of rows in a logistic regression.

Few rows are kept as they are. Many are put in narrow bins of the logit, and each bin's rows of one
outcome become the two nodes of their Gaussian quadrature: two weighted rows that have the same sum
of any cubic. So the sum of a smooth function is off only by the fourth power of a bin's width. The
bins are narrowest where the rows say most, at whatever scale the logits have, and widen outward.
"""

import enum
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rocsolid._core import _logistic, _quadrature
from rocsolid._core.arrays import sums_by
from rocsolid._core.weights import Weights
from rocsolid.results.types import Array

CERTAIN = 1000.0  # Stands for the logit of 1. No other probability's is beyond 745 either way.
_EXACT_ROWS = 4096
_LEAST_SPREAD, _OCTAVES = 2.0**-14, 25  # So many doublings reach from any logit to any other.


class Fault(enum.IntEnum):
    """Why a slope cannot be fitted."""

    NONE = 0
    ONE_CLASS = 1
    REFUTED = 2  # A probability of 0 or 1 was wrong. The other rows are still fitted.
    CONSTANT = 3
    SEPARATED = 4


def logit(probabilities: Array) -> Array:
    """The log odds, with CERTAIN in place of infinity."""
    odds: Array = np.empty(probabilities.shape)
    certain = _quadrature.odds(probabilities.astype(np.float64, copy=False).ravel(), odds.ravel())
    with np.errstate(divide="ignore"):
        np.log(odds, out=odds)
    return odds.clip(-CERTAIN, CERTAIN, out=odds) if certain else odds


def within_reach(logits: Array) -> Array:
    """Log odds in the form that `logit` gives."""
    return np.asarray(logits.astype(np.float64).clip(-CERTAIN, CERTAIN))


def expit(logits: Array) -> Array:
    """The probabilities that have these log odds."""
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(np.negative(logits, dtype=np.float64))))


def _bits(groups: int) -> int:
    """There are 2 ** bits bins to a doubling. Many groups have fewer each, to bound the memory."""
    return 5 if groups <= 8 else 3


class Nodes(NamedTuple):
    """Weighted rows. `group` is None if all are in one, and `binned` if any stands for a bin."""

    logit: Array
    positive: Array
    weight: Array
    group: Array | None
    groups: int
    binned: bool = False

    @classmethod
    def merged(cls, parts: Sequence["Nodes"]) -> "Nodes":
        """Those for the rows of all the parts."""
        logits, positive, weight = (np.concatenate([one[at] for one in parts]) for at in range(3))
        each = [one.group for one in parts if one.group is not None]
        group, binned = np.concatenate(each) if each else None, any(one.binned for one in parts)
        return cls(logits, positive, weight, group, parts[0].groups, binned).thinned()

    def total(self, values: Array) -> Array:
        """Each group's weighted sum of a value for each node."""
        if self.group is None:
            return np.asarray(np.add.reduce(self.weight * values, keepdims=True))
        return sums_by(self.group, self.weight * values, self.groups)

    def spread(self, by_group: Array) -> Array:
        """A number for each group, as one for each node."""
        return by_group if self.group is None else by_group.take(self.group)

    def _grids(self) -> tuple[Array, Array]:
        """Each group's centre and spread, from some of its rows. Far-out logits count little."""
        some = slice(None, None, len(self.logit) // (1024 + 32 * self.groups) | 1)
        logits, group = self.logit[some], None if self.group is None else self.group[some]
        weight = self.weight[some] / np.square(1 + logits**2) * (np.abs(logits) < CERTAIN)
        sample = self._replace(weight=weight, group=group)
        size = sample.total(np.ones(len(logits))).clip(1e-300)
        centre = sample.total(logits) / size
        spread = sample.total(np.abs(logits - sample.spread(centre))) / size
        return centre, spread.clip(_LEAST_SPREAD)

    def thinned(self) -> "Nodes":
        """Fewer that give the same sums, if these are many. Their weights are their own."""
        bits, groups, rows = _bits(self.groups), self.groups, len(self.logit)
        if rows <= _EXACT_ROWS + 400 * groups:
            return self._replace(positive=self.positive.copy(), weight=self.weight.copy())
        (centre, spread), bins = self._grids(), 4 * _OCTAVES << bits
        slots, sums = np.full((groups, bins), -1, np.int32), np.empty((min(rows, groups * bins), 5))
        given = self.logit, self.positive.view(np.uint8), self.weight, self.group
        grids = np.array([centre, 1 / spread]).T.copy()
        lines = _quadrature.add_powers(*given, grids, bits, slots, sums)
        (logits, weight), owned = np.empty((2, 2 * lines)), np.empty(2 * lines, np.uint32)
        kept = slice(_quadrature.nodes(sums, slots, logits, weight, owned))
        group = None if self.group is None else owned[kept] >> 1
        return Nodes(logits[kept], owned[kept] & 1 == 1, weight[kept], group, groups, True)

    def fit(self) -> tuple[Array, Array]:
        """Each group's intercept, slope and intercept at slope 1, as three rows; and its Fault."""
        if not len(self.logit):  # The kernel takes the address of the first row.
            unfitted = np.full((3, self.groups), np.nan)
            return unfitted, np.full(self.groups, Fault.ONE_CLASS, np.uint8)
        order: Array | slice = slice(None)
        starts = np.array([0, len(self.logit)])
        if self.group is not None:
            order = self.group.argsort(kind="stable")
            starts = np.append(0, sums_by(self.group, None, self.groups).cumsum())
        rows = (self.logit, self.positive.view(np.uint8), self.weight)
        logits, outcomes, weight = (np.ascontiguousarray(column[order]) for column in rows)
        out, faults = np.empty((self.groups, 3)), np.empty(self.groups, np.uint8)
        _logistic.fit(logits, outcomes, weight, starts, CERTAIN, np.empty(len(logits)), out, faults)
        if self.binned:  # A curve that rises from 0 to 1 within one bin is beyond the quadrature.
            (centre, spread), (intercept, slope, _) = self._grids(), out.T
            rise = np.abs(intercept + slope * centre) + np.abs(slope) * spread
            steep = rise > 4 << _bits(self.groups)
            out[steep, :2], faults[steep] = np.nan, Fault.SEPARATED
        return out.T, faults


class Logits(NamedTuple):
    """The Nodes of some rows by their weights; under sampling weights, by their squares too."""

    nodes: Nodes
    squares: Nodes | None

    @classmethod
    def of(
        cls,
        positive: Array,
        logits: Array,
        weights: Weights,
        group: Array | None = None,
        groups: int = 1,
    ) -> "Logits":
        """Those of some rows, whose logits are floats no further out than CERTAIN."""
        weight, square = weights.floats()
        weight = np.broadcast_to(1.0, len(logits)) if weight is None else weight
        rows = Nodes(logits, np.ascontiguousarray(positive), weight, group, groups)
        squares = None if square is None else rows._replace(weight=square).thinned()
        return cls(rows.thinned(), squares)

    @classmethod
    def merged(cls, parts: Sequence["Logits"]) -> "Logits":
        """Those of the rows of all the parts."""
        squares = [one.squares for one in parts if one.squares is not None]
        nodes = Nodes.merged([one.nodes for one in parts])
        return cls(nodes, Nodes.merged(squares) if squares else None)
