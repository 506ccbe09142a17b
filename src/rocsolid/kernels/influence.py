"""How much each cell of rows moves the AUC and the average precision.

A statistic's variance is the sum of its rows' squared influences, the derivatives by their
weights. For the AUC that is DeLong's variance. Rows in one cell have the same influence, so it
comes from the steps, and a range's part of it from that range and the weight above it.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocsolid.kernels import areas
from rocsolid.kernels.moments import Moments
from rocsolid.kernels.ranges import ByCell, Ranges, Steps, Weight
from rocsolid.results.types import Array


def loss_shares(steps: Steps, whole: Weight, tail: float = 0.0) -> ByCell:
    """For a row of each cell, the share of the other class that it is ranked wrongly against.

    Its mean over either class is 1 - AUC. `tail` is the share of positives below these steps.
    """
    below = (whole.pos - steps.tp) / whole.pos
    own = (1 if steps.pos is None else steps.pos) / whole.pos
    pos = steps.doubled_losses() / (2 * whole.neg)
    return ByCell(np.append(below + own, tail), below + own / 2, pos)


def suffix_sums(values: Array) -> Array:
    """The sum of each entry and those after it."""
    return values[::-1].cumsum()[::-1]


def precision_effects(
    steps: Steps, odds: Any, suffix: Callable[[Array], Array] = suffix_sums
) -> tuple[ByCell, Weight]:
    """The derivative of the positives' summed precision by the weight of a row in each cell.

    A row moves the precision at its own step and at every step below: a positive up, a negative
    down. A positive also adds its own precision. The second result is these steps' part in the
    effect of a positive, and of a negative, above them all.
    """
    precision = areas.precisions(steps, odds)
    reach = (precision if steps.pos is None else steps.pos * precision) / np.maximum(
        steps.tp, _TINY
    )
    raised = suffix(reach * (1 - precision))
    reach *= precision
    lowered = suffix(reach * -odds)
    above = Weight(float(raised[:1].sum()), float(lowered[:1].sum()))
    return ByCell(np.append(lowered, 0.0), lowered, raised + precision), above


_TINY = np.finfo(np.float64).tiny


class AreaSums(NamedTuple):
    """What consecutive ranges give to both areas and their variances. Pairs are (pos, neg)."""

    losses: Any
    precision: tuple[float, float]
    roc: tuple[Moments, Moments]
    pr: tuple[Moments, Moments]
    effect_above: tuple[float, float]  # These steps' part in the effect of any row above them.

    @classmethod
    def merged(cls, parts: Sequence["AreaSums"]) -> "AreaSums":
        """The sums of ranges that are given from the most positive down."""
        shifted, up, down = [], 0.0, 0.0
        for part in reversed(parts):
            shifted.append((part.pr[0].shifted(up), part.pr[1].shifted(down)))
            up, down = up + part.effect_above[0], down + part.effect_above[1]
        roc = [Moments.merged(part.roc[side] for part in parts) for side in (0, 1)]
        pr = [Moments.merged(pair[side] for pair in shifted) for side in (0, 1)]
        summed, weight = map(sum, zip(*(part.precision for part in parts), strict=True))
        losses = sum(part.losses for part in parts)
        return cls(losses, (summed, weight), (roc[0], roc[1]), (pr[0], pr[1]), (up, down))


def area_sums(ranges: Ranges, odds: float) -> AreaSums:
    """The sums of some ranges."""
    whole = ranges.total
    sizes = Weight(whole.pos or 1, whole.neg or 1)

    def of_range(number: int) -> AreaSums:
        steps = ranges.steps(number)
        squares = ranges.cell_squares(number, steps) or (None, None, None)
        gaps = steps.gaps()

        def moments(values: ByCell) -> tuple[Moments, Moments]:
            negatives = [Moments.of(values.gap, gaps, squares[0])]
            if steps.tied is not None:
                negatives.append(Moments.of(values.tied, steps.tied, squares[1]))
            return Moments.of(values.pos, steps.pos, squares[2]), Moments.merged(negatives)

        shares = loss_shares(steps, sizes, (whole.pos - steps.through.pos) / sizes.pos)
        effects, above = precision_effects(steps, odds)
        precision = areas.precision_share(steps, odds)
        return AreaSums(steps.losses(), precision, moments(shares), moments(effects), above)

    return AreaSums.merged(ranges.each(of_range))
