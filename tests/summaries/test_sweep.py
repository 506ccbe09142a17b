import tracemalloc

import brute
import numpy as np
import pytest
from brute import close
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk

import rocsolid as rs


def sweep(rows, **options):
    return rs.sweep(rows.y, rows.s, sample_weight=rows.w, **options)


@given(brute.rows())
def test_areas_match_brute_force(blocks, rows):
    sw = sweep(rows)
    assert sw.roc_auc() == close(brute.auc(rows))
    assert sw.average_precision() == close(brute.average_precision(rows))


@given(brute.rows(weights=False, both_classes=True))
def test_unweighted_auc_is_the_correctly_rounded_fraction(blocks, rows):
    assert sweep(rows).roc_auc() == float(brute.auc(rows))


@given(brute.rows())
def test_table_holds_every_distinct_score_exactly(blocks, rows):
    table, expected = sweep(rows).table(), brute.table(rows)
    assert table.threshold.dtype == rows.s.dtype
    assert table.threshold.tolist() == [row[0] for row in expected]
    for place, name in enumerate(("tp", "fp", "fn", "tn"), 1):
        assert table[name] == close([row[place] for row in expected])
        assert (table[name] == 0).tolist() == [row[place] == 0 for row in expected]


@given(brute.rows(), st.data(), st.booleans(), st.booleans())
def test_matrix_at_a_threshold(blocks, rows, data, strict, lower):
    t = data.draw(st.sampled_from([*rows.s.tolist(), 0.5, -np.inf, np.inf]))
    tp, fp, fn, tn = brute.counts(
        rows, lambda s: (s < t if lower else s > t) or (s == t and not strict)
    )
    cm = sweep(rows, lower_is_positive=lower).at(t, strict=strict)
    assert cm.matrix == close([[tn, fp], [fn, tp]])


@given(brute.rows(both_classes=True))
def test_lower_is_positive_mirrors_the_auc(blocks, rows):
    assert sweep(rows, lower_is_positive=True).roc_auc() == close(1 - brute.auc(rows))


@given(brute.rows(both_classes=True), st.integers(1, 23))
def test_parts_add_up_to_the_whole(blocks, rows, cut):
    cut = cut % (len(rows.y) - 1) + 1
    w = None if rows.w is None else rows.w + 1
    parts = [
        rs.sweep(rows.y[at], rows.s[at], sample_weight=None if w is None else w[at])
        for at in (slice(cut), slice(cut, None))
    ]
    whole, added = rs.sweep(rows.y, rows.s, sample_weight=w), sum(parts)
    assert added.labels == (0, 1)
    assert added.roc_auc() == close(whole.roc_auc())
    for name in whole.table():
        assert added.table()[name] == close(whole.table()[name])


@given(brute.rows(weights=False), st.data())
def test_counts_equal_repeated_rows(rows, data):
    size = len(rows.y)
    count = np.array(data.draw(st.lists(st.integers(1, 4), min_size=size, max_size=size)))
    counted = rs.sweep(rows.y, rows.s, sample_weight=count, weight_kind="frequency")
    repeated = rs.sweep(rows.y.repeat(count), rows.s.repeat(count))
    assert counted.table().tp.tolist() == repeated.table().tp.tolist()
    assert counted.roc_auc() == close(repeated.roc_auc(), 0)


def test_pair_counts_beyond_64_bits_stay_exact():
    big = 10**15
    sw = rs.sweep(
        [1, 0, 1, 0], [4, 3, 2, 1], sample_weight=[big, big, big, 1], weight_kind="frequency"
    )
    assert sw.roc_auc() == (big * (big + 1) + big) / (2 * big * (big + 1))
    assert sw.at(2).matrix.tolist() == [[1, big], [0, 2 * big]]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["logits", "rounded", "float32", "crowded", "wide"])
@pytest.mark.parametrize("weighted", [False, True])
def test_large_threaded_input_matches_scikit_learn(kind, weighted):
    rng = np.random.default_rng(1)
    y, s = brute.binormal(rng, 100_000, 200_000)
    if kind == "crowded":  # Leading bits collide, so the order must be repaired.
        s = np.where(rng.random(len(s)) < 0.01, 1e-200, 1 + np.round(s * 1e4) * 2.0**-52)
    elif kind == "wide":
        s = s * 10.0 ** rng.integers(-320, 300, len(s))
    s = s.round(1) if kind == "rounded" else s.astype("f4") if kind == "float32" else s
    w = rng.random(len(y)) if weighted else None
    sw = rs.sweep(y, s, sample_weight=w)
    assert sw.roc_auc() == close(sk.roc_auc_score(y, s, sample_weight=w))
    assert sw.average_precision() == close(sk.average_precision_score(y, s, sample_weight=w))
    fpr, tpr, thresholds = sk.roc_curve(y, s, sample_weight=w, drop_intermediate=False)
    np.testing.assert_array_equal(sw.roc_curve().threshold, thresholds)
    np.testing.assert_allclose([sw.roc_curve().fpr, sw.roc_curve().tpr], [fpr, tpr], atol=1e-12)


def test_a_threshold_is_compared_in_the_scores_own_type():
    s = np.array([0.7, 0.1], np.float32)
    assert float(s[0]) < 0.7
    assert rs.sweep([1, 0], s).at(0.7).recall() == 1
    big = rs.sweep([1, 0], [2**62 + 1, 2**62])
    assert big.at(2**62 + 1).accuracy() == 1
    assert big.roc_curve().threshold.tolist() == [np.inf, 2**62 + 1, 2**62]


def test_curves_make_up_no_point():
    sw = rs.sweep([1, 0, 1], [np.inf, 0.5, 0.25])
    assert sw.roc_curve().threshold == close([np.nan, np.inf, 0.5, 0.25])
    assert sw.pr_curve().precision == close([1, 1 / 2, 2 / 3])
    assert sw.table("fbeta(beta=2)")["fbeta(beta=2)"] == close([5 / 9, 1 / 2, 10 / 11])


def test_a_batch_may_lack_the_negative_class():
    only = rs.sweep(["fraud"], [0.9], pos_label="fraud")
    both = rs.sweep(["ok", "fraud"], [0.5, 0.1], pos_label="fraud")
    assert (only + both).labels == (both + only).labels == ("ok", "fraud")
    assert (only.at(0.3) + both.at(0.3)).matrix.tolist() == [[0, 1], [1, 1]]


def test_summaries_of_different_kinds_do_not_add():
    plain = rs.sweep([0, 1], [1, 2])
    with pytest.raises(rs.InputError, match="sampling weights"):
        plain + rs.sweep([0, 1], [1, 2], sample_weight=[1, 2])
    with pytest.raises(rs.InputError, match="positive class"):
        plain + rs.sweep([0, 1], [1, 2], pos_label=0)
    with pytest.raises(rs.InputError, match="lower_is_positive"):
        plain + rs.sweep([0, 1], [1, 2], lower_is_positive=True)


@pytest.mark.parametrize("tied", [False, True])
def test_auc_needs_under_12_bytes_a_row(tied, monkeypatch):
    monkeypatch.setenv("ROCSOLID_THREADS", "2")
    y, s = brute.binormal(np.random.default_rng(0), 2_000_000, 2_000_000)
    s = np.where(s < 2, 0.5, s) if tied else s
    tracemalloc.start()
    rs.sweep(y, s).roc_auc()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12 * len(y)


def test_reference_areas(reference):
    for y, s, answers in reference.scores():
        sw = rs.sweep(y, s)
        assert sw.roc_auc() == close(answers["auc"])
        assert sw.average_precision() == close(answers["ap_step"])


@pytest.mark.parametrize("strays", [0, 500, 40_000])
@pytest.mark.parametrize("dtype", ["f8", "f4", "i2"])
def test_few_distinct_scores_are_counted_exactly(strays, dtype):
    rng = np.random.default_rng(0)
    y, s = brute.binormal(rng, 150_000, 150_000)
    s = (s * 10).round()  # Both zeros occur.
    s[1 : 2 * strays : 2] = rng.normal(size=strays) * 1000
    s = s.astype(dtype)
    table = rs.sweep(y, s).table()
    levels, inverse = np.unique(s, return_inverse=True)
    np.testing.assert_array_equal(table.threshold, levels[::-1])
    np.testing.assert_array_equal(table.tp, np.bincount(inverse, y)[::-1].cumsum())
    np.testing.assert_array_equal(table.fp, np.bincount(inverse, 1 - y)[::-1].cumsum())


@pytest.mark.parametrize("distinct", [300, 20_000, 2**40])
@pytest.mark.parametrize("rows", [4095, 4099, 300_001])
def test_the_auc_of_long_ranges_is_the_rank_sum(rows, distinct):
    rng = np.random.default_rng(0)
    y, scores = rng.integers(2, size=rows), rng.integers(distinct, size=rows)
    pos = int(y.sum())
    doubled_wins = int((2 * stats.rankdata(scores))[y == 1].sum()) - pos * (pos + 1)
    assert rs.sweep(y, scores).roc_auc() == doubled_wins / (2 * pos * (rows - pos))
