"""The gap and the ratio between the extremes of some groups, allowing for their being picked.

Each pair of groups gets Zou and Donner's interval from the two groups' own. The end that claims a
gap holds for all pairs at once, by Tukey and Kramer's critical value. The other end needs no such
allowance: it is wrong only if it is wrong for the one pair that truly is the furthest apart.
"""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rocsolid._core.arrays import defined, quotient
from rocsolid.inference.bounds import has_variance
from rocsolid.inference.paired import joint_arm
from rocsolid.results.types import Array

_PAIRS_AT_A_TIME = 1 << 18
_TRUSTED = 0.8


class Arms(NamedTuple):
    """Some groups' values, and how far their intervals reach below and above them."""

    value: Array
    down: Array
    up: Array

    def take(self, at: Array) -> "Arms":
        """Some of the groups."""
        return Arms(self.value[at], self.down[at], self.up[at])


OfPairs = Callable[[Arms, Arms, Array | float], Array]


class Groups(NamedTuple):
    """Two or more groups.

    Attributes:
        plain: Their intervals at the level.
        strict: The same at the `critical_range`.
        correlation: That of each two groups' values, as a matrix or as one number for all.
    """

    plain: Arms
    strict: Arms
    correlation: Array | float


def trusted_correlation(covariance: Array) -> Array:
    """The groups' correlations. A positive one narrows a difference, and is discounted: a sample
    that lacks clusters on which two groups disagree is no proof that there are none."""
    errors = np.sqrt(np.where(has_variance(own := covariance.diagonal()), own, np.nan))
    found: Array = defined(quotient(covariance, np.outer(errors, errors))).clip(-1, 1)
    found[found > 0] *= _TRUSTED
    np.fill_diagonal(found, 1)
    return found


def range_tail(groups: int, z: float) -> float:
    """The chance that, of so many equal normal means, some pair is over `z` standard errors apart.

    >>> round(range_tail(2, 1.959964), 4), round(range_tail(20, 3.5438), 4)
    (0.05, 0.05)
    """
    from scipy.special import log_ndtr

    if not 0 < z < 40:
        return float(z <= 0)
    reach, step = z * math.sqrt(2), 0.05
    top = np.arange(-9, 9 + reach, step)  # The largest mean; all the others lie below it.
    below = log_ndtr(top)
    with np.errstate(divide="ignore"):
        beyond = -np.expm1((groups - 1) * np.log1p(-np.exp(log_ndtr(top - reach) - below)))
    density = groups * np.exp((groups - 1) * below - top**2 / 2) / math.sqrt(2 * math.pi)
    return min(float((density * beyond).sum()) * step, 1.0)


@functools.lru_cache(256)
def critical_range(groups: int, level: float) -> float:
    """The `z` at which the `range_tail` is what the level leaves."""
    low, high = 0.0, 16.0
    while high - low > 1e-3:
        middle = (low + high) / 2
        low, high = (middle, high) if range_tail(groups, middle) > 1 - level else (low, middle)
    over, under = (range_tail(groups, end) - (1 - level) for end in (low, high))
    return low + (high - low) * over / (over - under)


def gap(groups: Groups, level: float) -> tuple[float, float, float]:
    """The ends for the largest value less the smallest, and the p-value of there being no gap."""
    plain, strict, correlation = groups
    least = _most(strict, correlation, lambda a, b, r: a[0] - b[0] - joint_arm(a.down, b.up, r))
    most = _most(plain, correlation, lambda a, b, r: a[0] - b[0] + joint_arm(a.up, b.down, r), 1)
    count = len(plain.value)
    z = _most(strict, correlation, _sureness) * critical_range(count, level)
    return max(least, 0.0), most, range_tail(count, z)


def _sureness(high: Arms, low: Arms, r: Array | float) -> Array:
    apart = high.value - low.value
    return np.where(apart > 0, quotient(apart, joint_arm(high.down, low.up, r)), 0)


def surest_pair(groups: Groups) -> tuple[int, int]:
    """The places of the higher and the lower of the two groups that most surely differ."""
    return _best(groups.strict, groups.correlation, _sureness, -1)[1:]


def ratio(groups: Groups) -> tuple[float, float]:
    """The ends for the smallest value over the largest. No value is below 0, and not all are 0."""
    plain, strict, correlation = groups
    # These are the least and the most that the largest could be over the smallest.
    least = _most(strict, correlation, lambda a, b, r: _floor(a[0], a.down, b[0], b.up, r))
    most = _most(plain, correlation, lambda a, b, r: 1 / _floor(b[0], b.down, a[0], a.up, r), 1)
    return 1 / most, 1 / max(least, 1.0)


def _floor(top: Array, down: Array, bottom: Array, up: Array, r: Array | float) -> Array:
    """The least k at which the interval of `top` less k times `bottom` reaches 0 (Fieller)."""
    square, cross, rest = bottom**2 - up**2, top * bottom - r * down * up, top**2 - down**2
    root = np.sqrt(np.maximum(cross**2 - square * rest, 0))
    return np.where(top > down, quotient(rest, cross + root), 0.0)


def _most(arms: Arms, correlation: Array | float, of_pairs: OfPairs, reach: int = -1) -> float:
    return _best(arms, correlation, of_pairs, reach)[0]


def _best(
    arms: Arms, correlation: Array | float, of_pairs: OfPairs, reach: int
) -> tuple[float, int, int]:
    """The most that a function gives for any two groups, and their places.

    It grows with the first's value and falls with the second's. With a `reach` of 1 it grows with
    the first's upper arm and the second's lower; with -1 it falls with their other arms. So with
    one correlation for all, a group that others outdo in both respects need not be tried.
    """
    first = second = np.arange(len(arms.value))
    if not isinstance(correlation, np.ndarray) and len(first) > 40:
        own, other = (arms.up, arms.down) if reach > 0 else (-arms.down, -arms.up)
        first, second = _leaders(arms.value, own), _leaders(-arms.value, other)
    found = (-math.inf, 0, 0)
    for some in np.array_split(first[:, None], 1 + len(first) * len(second) // _PAIRS_AT_A_TIME):
        r = correlation[some, second] if isinstance(correlation, np.ndarray) else correlation
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            each = of_pairs(arms.take(some), arms.take(second), r)
        a, b = divmod(int(np.where(some != second, each, -math.inf).argmax()), len(second))
        found = max(found, (float(each[a, b]), int(some[a, 0]), int(second[b])))
    return found


def _leaders(first: Array, second: Array) -> Array:
    """The places that no other outdoes in both; and their runners-up, as none pairs with itself."""
    rest, found = np.lexsort((-second, -first)), []
    for _ in range(2):
        own = second[rest]
        leads = own > np.maximum.accumulate(np.append(-np.inf, own))[:-1]
        found.append(rest[leads])
        rest = rest[~leads]
    return np.concatenate(found)
