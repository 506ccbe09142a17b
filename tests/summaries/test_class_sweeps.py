import itertools

import brute
import numpy as np
import pandas as pd
import pytest
from brute import Rows, close
from sklearn import metrics as sk

import rocsolid as rs


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("places", [None, 0])
def test_averages_match_scikit_learn(blocks, weighted, places):
    rng = np.random.default_rng(0)
    y, p = brute.multiclass(rng, 80, 4, places)
    w = rng.random(80) if weighted else None
    hot = np.eye(4, dtype=int)[y]
    for truth in (y, hot):
        cs = rs.class_sweeps(truth, p, sample_weight=w)
        for average in ("macro", "weighted", "micro"):
            given = {"average": average, "sample_weight": w}
            assert cs.roc_auc(average=average) == close(sk.roc_auc_score(hot, p, **given))
            expected = sk.average_precision_score(hot, p, **given)
            assert cs.average_precision(average=average) == close(expected)


@pytest.mark.parametrize("average", ["macro", "weighted"])
def test_one_vs_one_matches_scikit_learn(blocks, average):
    y, p = brute.multiclass(np.random.default_rng(1), 70, 4, 0)
    expected = sk.roc_auc_score(y, p, multi_class="ovo", average=average)
    assert rs.class_sweeps(y, p).roc_auc_ovo(average=average) == close(expected)


def test_weighted_one_vs_one_skips_an_absent_class():
    rng = np.random.default_rng(2)
    y, w, s = rng.choice([0, 1, 3], 30), rng.random(30), rng.integers(4, size=(30, 4))
    pairs = [
        brute.auc(Rows(y[both] == a, s[both, a], w[both]))
        for a, b in itertools.permutations([0, 1, 3], 2)
        for both in [(y == a) | (y == b)]
    ]
    assert rs.class_sweeps(y, s, sample_weight=w).roc_auc_ovo() == close(sum(pairs) / 6)


@pytest.mark.parametrize("k", [1, 2, 3, 9])
def test_top_k_is_the_mean_over_every_way_to_break_ties(blocks, k):
    rng = np.random.default_rng(3)
    y, s = rng.integers(4, size=25), rng.integers(3, size=(25, 4))
    hits = [
        label in sorted(order, key=lambda c, row=row: -row[c])[:k]
        for label, row in zip(y, s, strict=True)
        for order in itertools.permutations(range(4))
    ]
    assert rs.class_sweeps(y, s).top_k_accuracy(k) == close(np.mean(hits))
    assert rs.class_sweeps(y, -s, lower_is_positive=True).top_k_accuracy(k) == close(np.mean(hits))


def test_parts_add_up_to_the_whole():
    y, p = brute.multiclass(np.random.default_rng(4), 50, 3)
    added = rs.class_sweeps(y[:2], p[:2]) + rs.class_sweeps(y[2:], p[2:])
    assert added.per_class().roc_auc == close(rs.class_sweeps(y, p).per_class().roc_auc)


def test_data_frame_columns_are_matched_by_name():
    scores = pd.DataFrame({"dog": [0.9, 0.2, 0.1], "cat": [0.1, 0.7, 0.2], "ant": [0, 0.1, 0.7]})
    y = ["dog", "cat", "ant"]
    assert rs.class_sweeps(y, scores).top_k_accuracy(1) == 1
    assert rs.class_sweeps(y, scores, labels=["ant", "cat", "dog"]).top_k_accuracy(1) == 1
    assert rs.class_sweeps(pd.get_dummies(y), scores).roc_auc() == 1


def test_reference_answers(reference):
    for frame, setup, answers in reference.having("probabilities"):
        scores = frame[setup["probability_columns"]].to_numpy()
        cs = rs.class_sweeps(frame[setup["truth"]], scores, labels=setup["classes"])
        for average in ("macro", "weighted", "micro"):
            assert cs.roc_auc(average=average) == close(answers[f"auc_ovr_{average}"])
            assert cs.average_precision(average=average) == close(answers[f"ap_{average}"])
        assert cs.per_class().roc_auc == close(answers["auc_ovr_per_class"])
        assert cs.per_class().average_precision == close(answers["ap_per_class"])
        assert cs.roc_auc_ovo() == close(answers["auc_hand_till_pROC"])
        assert cs.roc_auc_ovo(average="weighted") == close(answers["auc_ovo_weighted"])
        if setup["truth"] == "obs":  # The digits have ties, which scikit-learn breaks by column.
            assert cs.top_k_accuracy(2) == close(answers["top2_accuracy"])
