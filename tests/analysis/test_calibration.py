import brute
import numpy as np
import pytest
from brute import close
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve
from sklearn.isotonic import IsotonicRegression

import rocsolid as rs


@pytest.fixture
def forecasts():
    rng = np.random.default_rng(0)
    p = rng.random(300).round(2)
    return (rng.random(300) < p**2).astype(int), p, rng.random(300)


def test_binary_matches_scikit_learn(blocks, forecasts):
    y, p, w = forecasts
    for result in (
        rs.calibration(y, p, sample_weight=w),
        rs.calibration(rs.sweep(y, p, sample_weight=w)),
    ):
        assert result.brier == close(sk.brier_score_loss(y, p, sample_weight=w))
        assert result.log_loss == close(sk.log_loss(y, p, sample_weight=w))
        curve = result.isotonic
        fitted = IsotonicRegression().fit(p, y, sample_weight=w).predict(p)
        assert curve.observed[curve.high.searchsorted(p)] == close(fitted)
        assert curve.weight @ curve.predicted == close(w @ p)


@pytest.mark.parametrize("bins", [8, 64])
def test_the_binned_curve_and_its_error(forecasts, bins):
    y, p, _ = forecasts
    result = rs.calibration(y, p, bins=bins)
    observed, predicted = calibration_curve(y, p, n_bins=bins)
    assert result.reliability.observed == close(observed)
    assert result.reliability.predicted == close(predicted)
    assert result.calibration_error == close(
        np.abs(observed - predicted) @ result.reliability.weight / 300
    )


def test_quantile_bins_hold_equal_weight():
    p = np.random.default_rng(0).random(100) ** 4
    assert (
        rs.calibration(p > 0.1, p, bins=4, strategy="quantile").reliability.weight.tolist()
        == [25] * 4
    )


def test_multiclass_is_about_the_top_class(blocks):
    y, p = brute.multiclass(np.random.default_rng(0), 200, 4, 0)
    result, report = rs.calibration(y, p), rs.evaluate(y, p)
    assert result.brier == close(report["brier"].value) == sk.brier_score_loss(y, p)
    assert result.log_loss == close(sk.log_loss(y, p))
    top = rs.calibration(p.argmax(axis=1) == y, p.max(axis=1))
    assert result.calibration_error == close(top.calibration_error) == report["ece"].value


def test_multilabel_pools_its_labels(forecasts):
    y, p, _ = forecasts
    pooled, flat = rs.calibration(y.reshape(-1, 3), p.reshape(-1, 3)), rs.calibration(y, p)
    assert [pooled.brier, pooled.calibration_error] == close([flat.brier, flat.calibration_error])


def test_scores_that_are_not_probabilities_are_refused():
    with pytest.raises(rs.InputError, match="outside 0 to 1, at position 1"):
        rs.calibration([0, 1], [0.5, 1.5])
    with pytest.raises(rs.InputError, match="not adding up to 1"):
        rs.calibration([0, 1, 2], np.full((3, 3), 0.5))
    with pytest.raises(rs.InputError, match="probabilities"):
        rs.evaluate([0, 1], [0.5, 1.5])["brier"]


def test_reference_answers(reference):
    for y, s, answers in reference.scores():
        if "brier" in answers:
            result = rs.calibration(y, s)
            assert [result.brier, result.log_loss] == close([answers["brier"], answers["log_loss"]])
    frame, setup, answers = next(reference.having("probabilities"))
    result = rs.calibration(frame[setup["truth"]], frame[setup["probability_columns"]])
    assert [result.brier, result.log_loss] == close([answers["brier"], answers["log_loss"]])


def test_a_score_on_a_bins_edge_falls_alike_in_any_type():
    p = np.repeat(np.arange(11) / 10, 10)
    weights = [
        rs.calibration(p > 0.3, p.astype(t)).reliability.weight.tolist() for t in ("f4", "f8")
    ]
    assert weights[0] == weights[1]
