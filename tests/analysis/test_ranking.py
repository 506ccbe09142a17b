import itertools

import brute
import numpy as np
import pandas as pd
import pytest
from brute import Rows, close
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

import rocsolid as rs

items = st.lists(st.tuples(*(st.integers(0, most) for most in (3, 2, 3))), min_size=1, max_size=12)


@given(items, st.integers(1, 4), st.booleans())
def test_each_query_matches_every_way_to_break_its_ties(blocks, rows, k, graded):
    gain, score, query = np.array(rows).T
    gain = gain if graded else gain % 2
    if np.bincount(query).max() > 6:
        query = np.arange(len(query)) % 3
    result = rs.ranking(gain, score, query=query * 1000003, k=k)
    table = result.per_query
    for place, name in enumerate(table.query):
        g, s = gain[query * 1000003 == name], score[query * 1000003 == name]
        orders = [
            sorted(o, key=lambda i, s=s: -s[i])[:k] for o in itertools.permutations(range(len(g)))
        ]
        hits = np.mean([(g[order] > 0).sum() for order in orders])
        discount = 1 / np.log2(np.arange(len(orders[0])) + 2)
        assert table.precision_at_k[place] == close(hits / k)
        assert table.roc_auc[place] == close(brute.auc(Rows(g > 0, s, None)))
        assert table.average_precision[place] == close(
            brute.average_precision(Rows(g > 0, s, None))
        )
        if g.any():
            gained = np.mean([g[order] @ discount for order in orders])
            assert table.ndcg[place] == close(gained / (np.sort(g)[::-1][:k] @ discount))
            assert table.recall_at_k[place] == close(hits / (g > 0).sum())
    assert result.undefined["ndcg"] == (table.relevant == 0).sum()
    assert result.undefined["mean_auc"] == (table.relevant % table["items"] == 0).sum()


def test_a_matrix_is_a_query_per_row():
    rng = np.random.default_rng(0)
    gain, score = rng.random((50, 8)) * 3, rng.normal(size=(50, 8)).round(1)
    assert rs.ranking(gain, score, k=5).ndcg == close(sk.ndcg_score(gain, score, k=5))


def test_labels_and_direction():
    result = rs.ranking(
        ["no", "yes", "no"], [2, 1, 1], query=["u", "u", "v"], lower_is_positive=True
    )
    assert (result.mean_auc, result.undefined["mean_auc"]) == (1, 1)
    assert rs.ranking([-1, 1], [1, 2]).ndcg == 1
    with pytest.raises(rs.InputError, match="negative"):
        rs.ranking([-2, 1], [1, 2])


lost = st.dictionaries(
    st.integers(0, 4), st.integers(0, 2) | st.lists(st.integers(0, 3), max_size=3)
)


@given(items, lost, st.lists(st.integers(1, 9), min_size=1, max_size=3), st.booleans())
def test_missed_items_and_several_cutoffs_match_brute_force(blocks, rows, missed, ks, lower):
    gain, score, query = np.array(rows).T
    query = query if np.bincount(query).max() < 6 else np.arange(len(query)) % 3
    signed = -score if lower else score
    result = rs.ranking(gain, signed, query=query, k=ks, missed=missed, lower_is_positive=lower)
    table = result.per_query
    assert sorted(table.query) == sorted({*query, *missed})
    for place, name in enumerate(table.query):
        own = missed.get(name, 0)
        grades = own if isinstance(own, list) else [1] * own
        expected = brute.ranking(gain[query == name], score[query == name], grades, ks)
        assert {key: table[key][place] for key in expected} == {
            key: close(value) for key, value in expected.items()
        }
    assert (result.k, result.ndcg) == (ks[0], close(result.metrics[f"ndcg(k={ks[0]})"].value))
    if not np.isnan(table.reciprocal_rank).all():
        assert result.mrr == close(np.nanmean(table.reciprocal_rank))
        assert result.hit_rate == close(np.nanmean(table[f"hit_rate(k={ks[0]})"]))


def test_lists_that_come_sorted_equal_shuffled_ones(blocks):
    rng = np.random.default_rng(0)
    gain, query = rng.integers(3, size=300), rng.permutation(6).repeat(50)
    score = -np.sort(rng.integers(40, size=(6, 50))).ravel()
    score[-50:] *= -1  # Only the first rows need be in order.
    tables = [
        rs.ranking(gain[at], score[at], query=query[at]).per_query.to_pandas()
        for at in (slice(None), rng.permutation(300))
    ]
    pd.testing.assert_frame_equal(*tables)


def test_a_count_holds_for_every_query():
    result = rs.ranking([[1, 0], [0, 0]], [[2, 1], [2, 1]], missed=3)
    assert result.per_query.average_precision.tolist() == [0.25, 0]
    assert (result.mrr, result.hit_rate, result.undefined["ndcg"]) == (0.5, 0.5, 0)


def test_a_system_that_found_nothing_scores_0():
    assert rs.ranking([], [], missed=3).mean_average_precision == 0
    result = rs.ranking([], [], query=[], missed=pd.Series({"a": 2, "b": 1}))
    assert (result.queries, result.ndcg, result.mrr, result.recall_at_k) == (2, 0, 0, 0)


def test_one_large_tie_has_the_closed_form():
    size = 100_000
    result = rs.ranking(np.arange(size) == 7, np.zeros(size), k=[10, 10**18])
    assert result.mrr == close((1 / np.arange(1, size + 1)).mean(), 1e-10)
    assert result.hit_rate == close(10 / size, 1e-10)
    assert result.metrics[f"recall(k={10**18})"].value == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"missed": -1}, "missed is not a whole number"),
        ({"missed": [1, 2]}, "a dict from each query"),
        ({"missed": {"a": 1.5}}, r"missed\['a'\] is not a whole number"),
        ({"missed": {"a": 10**400}}, "from 0 to 100,000,000"),
        ({"missed": {"a": [-1]}}, "negative"),
        ({"missed": {1: 1}}, "both as text, or both as numbers"),
        ({"missed": {pd.Timestamp("2026-01-01"): 1}}, "both as text"),
        ({"k": [1, [2]]}, "whole number"),
        ({"k": []}, "from 1 to 100"),
        ({"k": range(1, 102)}, "from 1 to 100"),
        ({"k": [5, 0]}, "whole number"),
        ({"k": 10**400}, "too large"),
        ({"level": 95}, "between 0 and 1"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(rs.InputError, match=words):
        rs.ranking([1, 0], [2, 1], query=["a", "a"], **options)
