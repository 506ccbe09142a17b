import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rocsolid.inference.ranks import friedman, midranks, signed_rank_test, undivided_runs


@pytest.mark.parametrize("shape", [(1,), (9,), (20, 7), (3, 4, 5)])
def test_midranks_are_scipys(shape):
    values = np.random.default_rng(0).choice([-np.inf, -1, 0, 0.5, 0.500001, 1e300, np.inf], shape)
    assert midranks(values).tolist() == stats.rankdata(values, axis=-1).tolist()


def test_rounding_breaks_no_tie_and_a_nan_has_no_rank():
    values = np.array([0.3 - 0.2, 0.2 - 0.1, 0.9000001 - 0.9, 0.1000001 - 0.1, 0.1 + 0.2 - 0.3, 0])
    assert len(set(values)) == 6
    assert midranks(values).tolist() == [5.5, 5.5, 3.5, 3.5, 1.5, 1.5]
    ranks = midranks(np.array([[1, np.nan], [2, 1]]))
    np.testing.assert_equal(ranks, [[np.nan, np.nan], [2, 1]])
    assert np.isnan(friedman(ranks)).all()


@pytest.mark.parametrize("shape", [(10, 3), (14, 4), (30, 8), (12, 50)])
def test_friedman_is_scipys_on_enough_data_sets(shape):
    values = np.random.default_rng(0).normal(size=shape)
    for table in (values, np.vstack([values, values.round()])):
        assert friedman(midranks(table)) == pytest.approx(tuple(stats.friedmanchisquare(*table.T)))


@pytest.mark.parametrize(("shape", "error"), [((5, 3), 1e-12), ((3, 4), 1e-12), ((2, 5), 0.01)])
@pytest.mark.parametrize("seed", range(3))
def test_friedman_on_few_data_sets_is_the_permutation_test(shape, error, seed):
    values = np.random.default_rng(seed).integers(4, size=shape) + np.arange(shape[1]) // 2
    ranks = stats.rankdata(values, axis=1)
    tables = np.array([*itertools.product(*map(itertools.permutations, ranks))])
    share = np.mean(np.square(tables.sum(1)).sum(1) >= np.square(ranks.sum(0)).sum())
    statistic, p_value = friedman(ranks)
    assert statistic == pytest.approx(stats.friedmanchisquare(*values.T).statistic)
    assert p_value == pytest.approx(share, abs=error)
    assert friedman(ranks[::-1, ::-1]) == (statistic, p_value)


@pytest.mark.parametrize(("wins", "losses"), [(2, 0), (4, 0), (3, 3), (12, 4), (70, 130)])
def test_friedman_of_two_models_is_the_sign_test(wins, losses):
    ranks = np.array([[1, 2]] * wins + [[2, 1]] * losses + [[1.5, 1.5]] * 3)
    expected = (wins - losses) ** 2 / (wins + losses), stats.binomtest(wins, wins + losses).pvalue
    assert friedman(ranks) == pytest.approx(expected)


def test_friedman_of_ties_alone():
    assert friedman(np.full((4, 3), 2.0)) == (0, 1)


def false_alarms(row, datasets):
    """The exact share of tables, each row some order of `row`, that get p < 0.05."""
    orders = sorted(set(itertools.permutations(row)))
    counts, examples = Counter({(0,) * len(row): 1}), {(0,) * len(row): []}
    for _ in range(datasets):
        earlier, counts, tables, examples = counts, Counter(), examples, {}
        for (sums, count), order in itertools.product(earlier.items(), orders):
            added = tuple(a + b for a, b in zip(sums, order, strict=True))
            counts[added] += count
            examples[added] = [*tables[sums], order]
    squares = {sums: sum(x * x for x in sums) for sums in counts}
    one_of_each = {square: sums for sums, square in squares.items()}
    p_values = {key: friedman(np.array(examples[sums]))[1] for key, sums in one_of_each.items()}
    return sum(n for sums, n in counts.items() if p_values[squares[sums]] < 0.05) / counts.total()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("row", "most"),
    [((1, 2), 20), ((1, 2, 3), 16), ((1, 2.5, 2.5), 24), ((1, 2, 3, 4), 6), ((1, 3, 3, 3), 20)],
)
def test_friedman_keeps_its_level(row, most):
    assert 0.03 < max(false_alarms(row, datasets) for datasets in range(2, most + 1)) <= 0.07


@pytest.mark.parametrize("count", [1, 2, 6, 25, 50, 51, 200])
def test_wilcoxon_is_scipys(count):
    differences = np.random.default_rng(count).normal(0.3, size=count)
    method = "exact" if count <= 50 else "approx"
    expected = stats.wilcoxon(differences, method=method).pvalue
    assert signed_rank_test(np.append(differences, [0, 0]), 0.95)[2] == pytest.approx(expected)


def test_wilcoxon_corrects_many_differences_for_ties():
    differences = np.random.default_rng(0).integers(-3, 5, 120)
    expected = stats.wilcoxon(differences, method="approx").pvalue
    assert signed_rank_test(differences, 0.95)[2] == pytest.approx(expected)


@given(st.lists(st.integers(-4, 6), max_size=11))
def test_wilcoxon_with_ties_counts_every_choice_of_signs(steps):
    kept = np.array([step for step in steps if step])
    ranks = stats.rankdata(np.abs(kept))
    signs = np.array([*itertools.product((-1, 1), repeat=len(kept))])
    share = np.mean(np.abs(signs @ ranks) >= abs(np.sign(kept) @ ranks))
    base = np.linspace(0.3, 0.9, len(steps))  # It leaves a different rounding in each difference.
    low, high, p_value = signed_rank_test(base + 0.1 + np.array(steps) / 100 - base - 0.1, 0.95)
    assert p_value == pytest.approx(share)
    assert p_value < 0.05 or not (low > 0 or high < 0)
    assert math.isnan(low) == math.isnan(high) == (len(steps) < 6)


@pytest.mark.parametrize("count", [8, 13, 50, 51, 90])
@pytest.mark.parametrize("level", [0.8, 0.95, 0.99])
def test_the_interval_ends_where_scipys_test_starts_to_reject(count, level):
    differences = np.random.default_rng(count).normal(0.3, size=count)
    low, high, _ = signed_rank_test(differences, level)
    method = "exact" if count <= 50 else "approx"
    rejected = [
        stats.wilcoxon(differences - shift, method=method).pvalue < 1 - level
        for shift in (low - 1e-9, low + 1e-9, high - 1e-9, high + 1e-9)
    ]
    assert rejected == [True, False, False, True]


def test_zeros_count_in_the_interval():
    assert signed_rank_test(np.zeros(8), 0.95) == (0, 0, 1)
    assert signed_rank_test(np.array([0.0] * 40 + [1] * 6), 0.95) == (0, 0, 2 / 64)


def test_differences_that_are_not_finite():
    assert np.isnan(signed_rank_test(np.array([1, 2, 3, 4, 5, 6, np.nan]), 0.95)).all()
    assert signed_rank_test(np.array([1, 2, 3, 4, 5, np.inf]), 0.95) == (1, np.inf, 2 / 64)
    low, high, _ = signed_rank_test(np.array([-np.inf, 1, 2, 3, 4, np.inf]), 0.95)
    assert (low, high) == (-np.inf, np.inf)


@given(st.sets(st.frozensets(st.sampled_from("abcdefg"), min_size=2, max_size=2)))
def test_the_runs_are_all_those_that_cannot_grow(differ):
    order = "cafbged"
    whole = [
        order[start:end]
        for start in range(7)
        for end in range(start + 2, 8)
        if not any(pair <= set(order[start:end]) for pair in differ)
    ]
    longest = [tuple(run) for run in whole if sum(run in other for other in whole) == 1]
    assert undivided_runs(order, differ) == longest
