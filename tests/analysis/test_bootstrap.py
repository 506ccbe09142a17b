from unittest.mock import Mock

import brute
import numpy as np
import pytest
from brute import close
from scipy import special, stats

import rocsolid as rs
from rocsolid._core import keys

Z = stats.norm.ppf(0.975)


@pytest.mark.slow
@pytest.mark.parametrize("weights", [None, "sampling", "frequency", "cluster"])
def test_the_bootstrap_agrees_with_the_closed_forms(weights):
    rng = np.random.default_rng(0)
    y, p = brute.multiclass(rng, 600, 3)
    options = {"cluster": np.arange(600) // 3} if weights == "cluster" else {}
    if weights in ("sampling", "frequency"):
        options = {"sample_weight": rng.integers(1, 4, 600), "weight_kind": weights}
    sw = rs.sweep(y == 0, p[:, 0], **options)
    cases = [
        (sw, "roc_auc gini ap"),
        (sw.at_prevalence(0.2), "ap"),
        (sw.at(0.4), "precision recall f1 lr_plus"),
    ]
    cases += [(sw.at_prevalence(0.1).at(0.4), "precision npv")]
    cases += [(rs.confusion(y, p.argmax(1), **options), "accuracy f1_macro mcc")]
    cases += [(rs.confusion(np.eye(3)[y], p > 0.4, **options), "hamming_loss f1_micro")]
    cases += [
        (
            rs.class_sweeps(y, p, **options),
            "auc_macro ap_micro roc_auc_ovo top_k_accuracy(k=1) ap(label=1)",
        )
    ]
    for summary, metrics in cases:
        for metric in metrics.split():
            closed = rs.interval(summary, metric)
            resampled = rs.interval(summary, metric, method="bootstrap", n_resamples=400)
            assert resampled.value == close(closed.value)
            assert resampled.high - resampled.low == pytest.approx(
                closed.high - closed.low, rel=0.2
            ), metric


def test_the_bootstrap_is_seeded_whatever_the_threads_and_sorts_once(monkeypatch):
    sw = rs.sweep(
        *brute.binormal(np.random.default_rng(0), 2000, 3000), sample_weight=np.ones(5000)
    )
    monkeypatch.setattr(keys, "sorted_keys", sort := Mock(wraps=keys.sorted_keys))
    first = rs.interval(sw, "ks", method="bootstrap", n_resamples=200, rng=7)
    assert sort.call_count == 1
    monkeypatch.setenv("ROCSOLID_THREADS", "1")
    assert (
        rs.interval(sw, "ks", method="bootstrap", n_resamples=200, rng=7)
        == first
        != rs.interval(sw, "ks", method="bootstrap", n_resamples=200)
    )


@pytest.mark.parametrize("size", [500, 20_000])
def test_bands_hold_their_curves_and_match_a_rates_interval(size):
    sw = rs.sweep(*brute.binormal(np.random.default_rng(0), size, size))
    roc, pr = (rs.band(sw, curve, points=11, n_resamples=400) for curve in ("roc", "pr"))
    assert ((roc.low <= roc.tpr) & (roc.tpr <= roc.high))[1:].all()
    assert ((pr.low <= pr.precision) & (pr.precision <= pr.high))[1:].all()
    recall, slope = special.ndtr(1), np.exp(-0.5)  # At FPR 0.5 for a shift of 1.
    expected = 2 * Z * np.sqrt((recall * (1 - recall) + slope**2 / 4) / size)
    assert roc.high[5] - roc.low[5] == pytest.approx(expected, rel=0.25)


def test_resampling_owns_up_to_what_it_cannot_see():
    separable = rs.sweep(np.repeat([0, 1], 20), np.arange(40))
    assert all((rs.band(separable, c, n_resamples=100).low < 0.9).all() for c in ("roc", "pr"))
    useless = rs.sweep(*brute.binormal(np.random.default_rng(1), 100, 100, 0))
    assert rs.interval(useless, "ks", method="bootstrap", n_resamples=200).low == 0
    assert rs.interval(useless, "partial_auc(max_fpr=0.01)", method="bootstrap").reason
    with pytest.raises(rs.InputError, match="39 or more"):
        rs.interval(useless, "ks", method="bootstrap", n_resamples=20)
