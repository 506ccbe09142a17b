"""Tests of several models over several data sets, by ranks (Demšar, 2006)."""

import functools
import itertools
import math
from collections.abc import Collection, Sequence

import numpy as np

from rocsolid.results.types import Array

# A difference of two metrics keeps their rounding, however small it is. Hence the absolute part.
_ROUNDING, _RELATIVE_ROUNDING = 1e-14, 1e-10
_CHI_SQUARE_DATASETS = 10
_EXACT_MODELS = 4
_SHUFFLES = 19_999
_EXACT_DIFFERENCES = 50


def midranks(values: Array) -> Array:
    """Ranks from 1 along the last axis, the lowest first. Ties share the mean of their ranks.

    Values that differ only by rounding are ties. A row with a NaN has no ranks, and is all NaN.

    >>> midranks(np.array([0.3 - 0.2, 0.5, 0.2 - 0.1])).tolist()
    [1.5, 3.0, 1.5]
    """
    values = np.asarray(values, float)
    order, ordered = values.argsort(-1), np.sort(values, -1)
    below, above = ordered[..., :-1], ordered[..., 1:]
    slack = _ROUNDING + _RELATIVE_ROUNDING * np.minimum(np.abs(below), np.abs(above))
    with np.errstate(invalid="ignore", over="ignore"):
        tied = (above == below) | ((above - below <= slack) & np.isfinite(slack))
    places = np.broadcast_to(np.arange(1.0, values.shape[-1] + 1), values.shape)
    first, last = places.copy(), places.copy()
    first[..., 1:][tied], last[..., :-1][tied] = 0, np.inf
    first = np.maximum.accumulate(first, -1)
    last = np.minimum.accumulate(last[..., ::-1], -1)[..., ::-1]
    ranks = np.empty(values.shape)
    np.put_along_axis(ranks, order, (first + last) / 2, -1)
    return np.where(np.isnan(values).any(-1, keepdims=True), np.nan, ranks)


def friedman(ranks: Array) -> tuple[float, float]:
    """Friedman's chi-square, corrected for ties, and its p-value. `ranks` is (data sets, models).

    The p-value is the chi-square distribution's for three or more models, once the ranks vary as
    much as those of ten data sets without ties. Short of that it can give twice the false alarms
    that it should, as can Iman and Davenport's F. The p-value is then that of permuting each data
    set's ranks: exact for up to four models, and from a fixed set of shuffles for more.

    >>> friedman(np.array([[1, 2]] * 4))
    (4.0, 0.125)
    """
    from scipy.special import chdtrc

    if np.isnan(ranks).any():
        return math.nan, math.nan
    models = ranks.shape[1]
    # Twice a midrank's distance from the middle is whole, so the sums below compare exactly.
    centred = np.rint(2 * ranks - (models + 1)).astype(np.int64)
    centred = centred[centred.any(1)]
    if not len(centred):
        return 0.0, 1.0
    observed, spread = int(np.square(centred.sum(0)).sum()), int(np.square(centred).sum())
    statistic = (models - 1) * observed / spread
    if models > 2 and 3 * spread >= _CHI_SQUARE_DATASETS * (models**3 - models):
        return statistic, float(chdtrc(models - 1, statistic))
    tail = _exact_tail if models <= _EXACT_MODELS else _shuffled_tail
    # Sorted, so that the order of the models and the data sets cannot change the answer.
    return statistic, tail(sorted(np.sort(centred).tolist()), observed)


def _exact_tail(rows: list[list[int]], observed: int) -> float:
    """The chance that the squared column sums reach `observed`, with each row in any order."""
    models, reach = len(rows[0]), len(rows) * len(rows[0])
    sums, chances = np.zeros((1, models), np.int64), np.ones(1)
    for row in rows:
        orders = np.array(sorted(set(itertools.permutations(row))))
        # The models are exchangeable, so sums that differ only in their order are one state.
        reached = np.sort((sums[:, None] + orders).reshape(-1, models))
        codes = np.ravel_multi_index(tuple(reached.T + reach), (2 * reach + 1,) * models)
        _, kept, state = np.unique(codes, return_index=True, return_inverse=True)
        sums, chances = reached[kept], np.bincount(state, chances.repeat(len(orders))) / len(orders)
    return min(float(chances[np.square(sums).sum(1) >= observed].sum()), 1.0)


def _shuffled_tail(rows: list[list[int]], observed: int) -> float:
    """The same from random orders. The observed one counts among them, which keeps the level."""
    rng = np.random.default_rng(0)
    sums = np.zeros((_SHUFFLES, len(rows[0])), np.int64)
    for row in rows:
        sums += rng.permuted(np.broadcast_to(row, sums.shape), axis=1)
    return (1 + int((np.square(sums).sum(1) >= observed).sum())) / (1 + _SHUFFLES)


def signed_rank_test(differences: Array, level: float) -> tuple[float, float, float]:
    """The ends of the Hodges-Lehmann interval, and the two-sided p-value of Wilcoxon's test.

    The test drops zeros. It is exact for up to 50 other differences, tied or not, and normal with
    a correction for ties beyond. The interval is for the pseudomedian of all the differences, zeros
    included, and its ends are NaN where they are too few for the level. It excludes 0 just when
    the test rejects, except that with ties or zeros it errs on the wide side.

    >>> signed_rank_test(np.array([1.0, 2, 3, 4, 5, 6]), 0.95)
    (1.0, 6.0, 0.03125)
    """
    differences = _zeroed(np.asarray(differences, float))
    if np.isnan(differences).any():
        return math.nan, math.nan, math.nan
    p_value = _signed_rank_p(differences[differences != 0])
    if not (depth := _rejected_sums(len(differences), level)):
        return math.nan, math.nan, p_value
    with np.errstate(invalid="ignore"):
        means = _zeroed(np.add.outer(differences / 2, differences / 2))
    walsh = means[np.tri(len(differences), dtype=bool)]
    # The mean of opposite infinities could be anything, so it counts against each end.
    low, high = (
        side * np.partition(np.where(np.isnan(walsh), -np.inf, side * walsh), depth - 1)[depth - 1]
        for side in (1, -1)
    )
    if p_value >= 1 - level:
        low, high = min(low, 0), max(high, 0)
    return float(low), float(high), p_value


def _zeroed(values: Array) -> Array:
    return np.where(np.abs(values) <= _ROUNDING, 0.0, values)


def _signed_rank_p(differences: Array) -> float:
    """The two-sided p-value of differences that are not zero."""
    ranks = midranks(np.abs(differences))
    lesser = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    if len(ranks) > _EXACT_DIFFERENCES:
        return float(_normal_p(lesser, ranks))
    doubled = tuple(np.sort(2 * ranks).astype(int).tolist())
    return float(_exact_p(doubled)[int(2 * lesser)])


def _normal_p(sums: Array, ranks: Array) -> Array:
    """The two-sided p-values of rank sums below the mean. Midranks correct for ties."""
    from scipy.special import ndtr

    return np.asarray(2 * ndtr((2 * sums - ranks.sum()) / math.sqrt(ranks @ ranks)))


@functools.lru_cache(maxsize=1024)
def _exact_p(ranks: tuple[int, ...]) -> Array:
    """The two-sided p-value of each sum of some of these ranks, from 0 to the mean.

    The counts are of subsets of at most 50 ranks, so floats hold them exactly.
    """
    counts = np.zeros(sum(ranks) // 2 + 1)
    counts[0] = 1
    for rank in ranks:
        counts[rank:] = counts[rank:] + counts[:-rank]
    return np.asarray(np.minimum(2 * counts.cumsum() / 2.0 ** len(ranks), 1))


@functools.lru_cache(maxsize=1024)
def _rejected_sums(count: int, level: float) -> int:
    """How many rank sums, from 0 up, the test rejects among `count` untied differences.

    The rank sum against a shift is the number of Walsh averages beyond it, so the interval's ends
    are the averages that lie this deep from either side.
    """
    if count > _EXACT_DIFFERENCES:
        p_values = _normal_p(np.arange(count * (count + 1) // 4), np.arange(1.0, count + 1))
    else:
        p_values = _exact_p(tuple(range(1, count + 1)))
    return int((p_values < 1 - level).sum())


def undivided_runs(
    order: Sequence[str], differ: Collection[frozenset[str]]
) -> list[tuple[str, ...]]:
    """The maximal runs of two or more neighbours in `order` that hold no pair of `differ`.

    >>> undivided_runs("abcd", [frozenset("ac")])
    [('a', 'b'), ('b', 'c', 'd')]
    """
    divided, runs, start = set(differ), [], 0
    for end, name in enumerate(order):
        if rivals := [at for at in range(start, end) if frozenset((order[at], name)) in divided]:
            runs.append(tuple(order[start:end]))
            start = rivals[-1] + 1
    return [run for run in (*runs, tuple(order[start:])) if len(run) > 1]
