import itertools

import brute
import numpy as np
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
