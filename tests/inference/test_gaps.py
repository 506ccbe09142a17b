"""The extremes of some groups, and the test of a trend."""

import itertools
import math

import numpy as np
import pytest
from brute import close
from scipy import stats

from rocsolid.inference import gaps, trend


@pytest.mark.parametrize("groups", [2, 3, 20, 1000])
@pytest.mark.parametrize("level", [0.5, 0.95, 0.9999])
def test_the_critical_value_is_the_studentised_range(groups, level):
    wanted = stats.studentized_range.ppf(level, groups, np.inf) / math.sqrt(2)
    assert gaps.critical_range(groups, level) == pytest.approx(wanted, abs=1e-5)


@pytest.mark.parametrize("correlation", [0.0, -1.0])
@pytest.mark.parametrize("seed", range(5))
def test_leaving_out_groups_that_cannot_matter_changes_nothing(seed, correlation):
    rng = np.random.default_rng(seed)
    arms = rng.lognormal(-4, 0.7, (2, 60))
    arms[:, 0] *= 1 + 30 * (seed % 2)  # One group that would best be paired with itself.
    arms = gaps.Arms(rng.uniform(0.3, 0.6, 60).round(2), *arms)
    few, every = (gaps.Groups(arms, arms, r) for r in (correlation, np.full((60, 60), correlation)))
    assert gaps.gap(few, 0.95) == close(gaps.gap(every, 0.95))
    assert gaps.ratio(few) == close(gaps.ratio(every))
    value, down, up = arms
    add = np.add if correlation else np.hypot
    pairs = itertools.permutations(range(60), 2)
    most = max(value[a] - value[b] + add(up[a], down[b]) for a, b in pairs)
    assert gaps.gap(few, 0.95)[1] == close(most)


@pytest.mark.parametrize("r", [0.0, 0.6, -1.0])
def test_a_ratios_ends_are_where_the_weighted_difference_reaches_zero(r):
    arms = gaps.Arms(*np.array([[0.2, 0.5], [0.03, 0.06], [0.05, 0.07]]))
    low, high = gaps.ratio(gaps.Groups(arms, arms, r))
    for end, small, large in ((low, 0.03, 0.07 * low), (high, 0.05, 0.06 * high)):
        assert (0.2 - 0.5 * end) ** 2 == close(small**2 + large**2 - 2 * r * small * large)


def test_the_trend_of_a_rate_is_cochran_and_armitages():
    times, rows, hits = np.array([[0.0, 1, 4, 5], [80, 120, 120, 80], [50, 70, 55, 35]])
    share = hits.sum() / rows.sum()
    line = trend.fit(times, hits / rows, rows, np.sqrt(share * (1 - share) / rows))
    time = np.repeat(times, rows.astype(int))
    hit = np.concatenate([np.arange(n) < k for n, k in zip(rows, hits, strict=True)])
    fitted = stats.linregress(time, hit)
    assert [line.start, line.end] == close(fitted.intercept + fitted.slope * times[[0, -1]])
    assert line.p_value == close(stats.norm.cdf(fitted.rvalue * math.sqrt(len(hit))))


def test_a_miss_in_a_small_late_period_is_no_sure_fall():
    times, rows = np.array([[0.0, 1, 1000], [1000, 1000, 5]])
    errors = np.sqrt(0.99 * 0.01 / rows)
    line = trend.fit(times, np.array([0.99, 0.99, 0.8]), rows, errors)
    assert line.p_value > 0.005  # The normal tail is 0.00001, and the exact one 0.049.
