import numpy as np
import pytest
from brute import close
from hypothesis import given
from hypothesis import strategies as st

import rocsolid as rs
from rocsolid.measures.registry import METRICS

COUNT_METRICS = [name for name, metric in METRICS.items() if metric.reads == "counts"]
pairs = st.lists(
    st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(1, 4)), min_size=1, max_size=30
).map(lambda rows: np.array(rows).T)


def options(name):
    return dict.fromkeys(METRICS[name].options, 0.5)


def test_each_formula_on_a_known_matrix():
    cm = rs.Confusion([[60, 12], [15, 26]])
    recall, specificity, precision = 26 / 41, 60 / 72, 26 / 38
    chance = (38 * 41 + 75 * 72) / 113**2
    assert cm.accuracy() == close(86 / 113)
    assert cm.balanced_accuracy() == close((recall + specificity) / 2)
    assert [cm.precision(), cm.recall(), cm.specificity()] == close(
        [precision, recall, specificity]
    )
    assert [cm.npv(), cm.fpr(), cm.fnr()] == close([60 / 75, 12 / 72, 15 / 41])
    assert cm.f1() == close(2 / (1 / precision + 1 / recall))
    assert cm.fbeta(2) == close(5 * precision * recall / (4 * precision + recall))
    assert cm.jaccard() == close(26 / 53)
    assert cm.youden() == close(recall + specificity - 1)
    assert cm.lr_plus() == close(recall / (1 - specificity))
    assert cm.lr_minus() == close((1 - recall) / specificity)
    assert cm.mcc() == close((26 * 60 - 12 * 15) / (38 * 41 * 72 * 75) ** 0.5)
    assert cm.kappa() == close((86 / 113 - chance) / (1 - chance))


@given(pairs, st.integers(0, 2**32))
def test_every_metric_keeps_every_invariant(rows, seed):
    y, p, w = rows
    order = np.random.default_rng(seed).permutation(len(y))
    names = np.array(list("vwxyz"))[::-1]
    base = rs.confusion(y, p, sample_weight=w, labels=range(5))
    same = [
        rs.confusion(y[order], p[order], sample_weight=w[order] * 1e-9),
        rs.confusion(names[y], names[p], sample_weight=w, weight_kind="frequency"),
        rs.confusion(y.repeat(w), p.repeat(w)),
    ]
    for name in (name for name in COUNT_METRICS if METRICS[name].averaged):
        for average in ("macro", "micro", "weighted"):
            value = base.metric(name, average=average, **options(name))
            assert np.isnan(value) or METRICS[name].low <= value <= METRICS[name].high + 1e-12
            for other in same:
                assert other.metric(name, average=average, **options(name)) == close(value, 1e-9)


@pytest.mark.parametrize("name", COUNT_METRICS)
def test_the_registry_says_truly_what_depends_on_prevalence(name):
    usual, rarer = rs.Confusion([[60, 12], [15, 26]]), rs.Confusion([[600, 120], [15, 26]])
    same = usual.metric(name, **options(name)) == close(rarer.metric(name, **options(name)))
    assert same == METRICS[name].prevalence_free


def test_rounding_does_not_make_an_undefined_rate_defined():
    cm = rs.confusion([0, 1, 2], [0, 0, 0], sample_weight=[0.1, 0.2, 0.7])
    assert np.isnan(cm.npv(label=0))
