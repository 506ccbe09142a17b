"""The interval of a net benefit: the true positives' share less a multiple of the false ones'.

Each share gets Wilson's interval, and the two are joined by Zou and Donner's (2008) method of
variance estimates recovery. Under weights a share has as many trials as would give its variance.
"""

from typing import Any

import numpy as np

from rocsolid._core.arrays import defined, quotient
from rocsolid.inference import bounds
from rocsolid.inference.counts import Counts
from rocsolid.results.types import Array


def arms(
    counts: Counts, squares: Counts, risk: Any, prevalence: float | None, z: Any
) -> tuple[Array, Array]:
    """How far the interval reaches below the value and above it, for independent rows."""
    hits, hit_squares = np.array(counts[:2]), np.array(squares[:2])
    classes = np.array([counts.positives, counts.negatives])
    class_squares = np.array([squares.positives, squares.negatives])
    if prevalence is None:
        whole, whole_square, worth = counts.total, squares.total, (1.0, risk / (1 - risk))
    else:
        whole, whole_square = classes, class_squares
        worth = prevalence, (1 - prevalence) * risk / (1 - risk)
    share = quotient(hits, whole)
    variance = hit_squares * (1 - share) ** 2 + (whole_square - hit_squares) * share**2
    # A cell of few rows may lack the heavy ones, so its class's weights cap its trials.
    typical = np.where(classes > 0, quotient(class_squares, classes), squares.total / counts.total)
    varies = (share > 0) & (share < 1 - 1e-12)
    trials = np.where(varies, quotient(hits * (whole - hits), variance), np.inf)
    low, high = bounds.wilson(share, np.minimum(trials, quotient(whole, typical)), z)
    correlation: Any = 0.0
    if prevalence is None:
        covariance = whole_square * share[0] * share[1] - (hit_squares * share[::-1]).sum(axis=0)
        correlation = defined(quotient(covariance, np.sqrt(variance.prod(axis=0)))).clip(-1, 1)

    def joined(gain: Array, loss: Array) -> Array:
        gain, loss = worth[0] * gain, worth[1] * loss
        return np.asarray(np.sqrt(np.abs(gain**2 + loss**2 - 2 * correlation * gain * loss)))

    below, above = share - low, high - share
    return joined(below[0], above[1]), joined(above[0], below[1])
