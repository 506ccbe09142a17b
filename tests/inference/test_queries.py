import numpy as np
import pytest
from brute import close
from scipy import stats

from rocsolid.inference.queries import difference_over_queries, mean_over_queries

POPULATIONS = {
    "rare hits": (lambda rng, size: 1.0 * (rng.random(size) < 0.08), 0.08),
    "skewed": (lambda rng, size: rng.beta(0.3, 3, size), 0.3 / 3.3),
    "near 1": (lambda rng, size: rng.beta(3, 0.3, size), 3 / 3.3),
    "bell": (lambda rng, size: rng.beta(3, 3, size), 0.5),
}


@pytest.mark.parametrize("name", POPULATIONS)
def test_intervals_cover(name):
    (draw, truth), rng = POPULATIONS[name], np.random.default_rng(0)
    found = [mean_over_queries(draw(rng, 50), 0.95) for _ in range(1000)]
    assert 0.93 < np.mean([one.low <= truth <= one.high for one in found]) < 0.995


def test_many_queries_give_students_interval():
    values = np.random.default_rng(0).beta(1, 2, 5000)
    found = mean_over_queries(np.append(values, np.nan), 0.9)
    expected = stats.ttest_1samp(values, 0).confidence_interval(0.9)
    assert [found.low, found.high] == close([*expected], 2e-4)


@pytest.mark.parametrize("value", [0.0, 0.3, 1.0])
def test_equal_values_still_leave_doubt(value):
    found = mean_over_queries(np.full(10, value), 0.95)
    assert 0 <= found.low <= value <= found.high <= 1 and found.high - found.low > 0.1


def test_the_paired_test_is_students():
    a, b = np.random.default_rng(0).random((2, 40))
    gap, p_value = difference_over_queries(np.append(a, np.nan), np.append(b, 1), 0.9)
    expected = stats.ttest_rel(a, b)
    assert [gap.low, gap.high, p_value] == close([*expected.confidence_interval(0.9), expected[1]])


def test_a_few_queries_that_differ_name_no_winner():
    gap, p_value = difference_over_queries(np.ones(4), np.full(4, 0.5), 0.95)
    assert p_value == stats.binomtest(4, 4).pvalue and gap.low <= 0 < gap.value < gap.high
    gap, p_value = difference_over_queries(np.full(30, 0.1 + 0.2), np.full(30, 0.3), 0.95)
    assert p_value == 1 and gap.low < gap.value == 0 < gap.high


def test_one_query_has_a_reason_and_no_interval():
    one = np.array([0.5, np.nan])
    for found in (mean_over_queries(one, 0.95), difference_over_queries(one, 0 * one, 0.95)[0]):
        assert (found.value, found.low, "one query" in found.reason) == (0.5, close(None), True)
