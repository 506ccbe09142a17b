"""The corrections for thin data: their formulas, their continuity, and a small simulation."""

import itertools

import brute
import numpy as np
import pytest
from brute import close
from scipy import special, stats
from simulations import intervals
from simulations.populations import Setting

import rocsolid as rs
from rocsolid.inference import paired


def test_the_default_auc_interval_follows_its_formula():
    y, s = brute.binormal(np.random.default_rng(0), 12, 90, 2)
    sw = rs.sweep(y, s)
    plain, found = (rs.interval(sw, "roc_auc", method=one) for one in ("delong-logit", None))
    auc, unseen = found.value, 0.4 * (1 - 0.025 ** (1 / 12))
    low = auc - np.hypot(auc - plain.low, unseen * auc)
    high = auc + np.hypot(plain.high - auc, unseen * (1 - auc))
    assert (found.low, found.high, found.method) == (close(low), close(high), "delong-adjusted")


@pytest.mark.parametrize("metric", ["roc_auc", "average_precision", "recall", "f1"])
@pytest.mark.parametrize("design", [{}, {"cluster": np.arange(210) % 30}])
def test_a_perfect_model_has_the_best_bound_and_no_jump_to_it(metric, design):
    y, lows = np.arange(210) >= 200, []
    for swaps in range(3):
        scores = np.arange(210.0)
        scores[200] -= swaps + 0.5 * (swaps > 0)
        lows.append(rs.evaluate(y, scores, threshold=200, **design)[metric].low)
    assert lows == sorted(lows, reverse=True)
    assert lows[0] - lows[1] < (0.01 if metric == "roc_auc" else 0.14)


def test_no_bound_jumps_as_a_class_grows():
    """Weights that are less alike make the effective rows pass smoothly through 30, 20 and 10."""
    rng = np.random.default_rng(1)
    y, a = brute.binormal(rng, 32, 200, 1.5)
    models = {"a": special.expit(a - 1), "b": special.expit(a - 1 + rng.normal(size=len(y)))}
    logs, found = rng.normal(size=len(y)), []
    for spread in np.linspace(0, 1.1, 56):
        report = rs.evaluate(y, models, sample_weight=np.exp(spread * logs))
        names = "roc_auc(model=a)", "roc_auc(model=a, minus=b)", "f1_macro(model=a)"
        found.append([report[name].low for name in names])
    weight = np.exp(1.1 * logs[y == 1])
    assert weight.sum() ** 2 / (weight**2).sum() < 9
    assert np.abs(np.diff(found, 2, axis=0)).max() < 0.004


def test_a_near_perfect_average_over_small_classes_is_told_from_chance():
    y, p = brute.multiclass(np.random.default_rng(0), 80, 10)
    found = rs.evaluate(y, special.softmax(np.log(p) + 2.5 * np.eye(10)[y], axis=1))[
        "roc_auc_macro"
    ]
    assert found.value > 0.99
    assert found.low > 0.9


@pytest.mark.parametrize("clusters", [8, 9, 10])
def test_few_large_clusters_keep_their_power(clusters):
    rng = np.random.default_rng(0)
    y = rng.random(16_000) < 0.3
    models = {name: rng.normal(size=len(y)) + shift * y for name, shift in (("a", 1.8), ("b", 1.2))}
    report = rs.evaluate(y, models, cluster=np.arange(len(y)) % clusters)
    assert [one.p_value < 1e-4 for one in report.comparisons[:2]] == [True, True]
    assert report["roc_auc(model=a)"].low > 0.88


def test_an_empty_cell_is_filled_at_the_weight_that_its_rows_would_have():
    y, flagged = np.repeat([1, 0, 0], [90, 40, 60]), np.repeat([1, 1, 0], [90, 40, 60])
    verified = rs.evaluate(y, y_pred=flagged, sample_weight=np.where(flagged, 1, 50))["recall"]
    downsampled = rs.evaluate(y, y_pred=flagged, sample_weight=np.where(y, 1, 50))["recall"]
    assert verified.low < 90 / (90 + 2 * 50)  # Two unseen misses would be no surprise.
    assert downsampled.low > 0.94


@pytest.mark.parametrize("level", [0.8, 0.9, 0.95, 0.99, 0.999])
def test_mcnemars_interval_holds_0_just_where_its_test_does(level):
    first, second = np.array([*itertools.product(range(40), repeat=2)], float).T
    for more in (1, 50, 5000):
        found = paired.mcnemar(first, second, first + second + more, level)
        assert (((found.low < 0) & (found.high > 0)) == (found.p_value >= 1 - level)).all()
        assert (found.low * found.high != 0).all()  # A gate `.low>=0` would pass at exactly 0.
        assert ((found.low <= found.value + 1e-12) | (more == 1)).all()
    assert found.p_value[40 * 9 + 2] == close(stats.binomtest(9, 11).pvalue)


SETTINGS = [
    Setting("plain", "wide positives", 0.97, 12, 150),
    Setting("plain", "mixed", 0.99, 40, 200),
    Setting("lognormal weights", "skewed", 0.9, 40, 200),
    Setting("negatives kept", "binormal", 0.85, 60, 120),
    Setting("verified", "binormal", 0.95, 120, 400),
    Setting("clusters", "tied", 0.85, 60, 180, 10, 0.3),
    Setting("one label", "binormal", 0.9, 60, 140, 20, 0.3),
    Setting("verified", "wide positives", 0.8, 100, 600),
    Setting("2% verified", "binormal", 0.9, 400, 2000),
    Setting("clusters", "wide negatives", 0.95, 60, 600, 16, 0.6, True),
]


@pytest.mark.parametrize("setting", SETTINGS, ids=lambda one: f"{one.design}, {one.shape}")
def test_intervals_cover_and_tests_raise_few_false_alarms(setting):
    found = intervals.simulated(setting, 500, seed=0, levels=(0.95,))[0.95]
    for name in ("roc_auc", "average_precision", "recall", "f1"):
        assert found.intervals[name].coverage >= 92, name
    assert found.intervals["roc_auc"].coverage <= 99
    assert max(test.false_alarms for test in found.tests.values()) <= 7
    assert found.tests["roc_auc"].coverage >= 92


def test_a_calibration_slope_has_no_interval_from_one_positive():
    risks = np.linspace(0.05, 0.95, 30)
    slope = rs.evaluate(np.arange(30) == 20, risks)["calibration_slope"]
    assert slope.value > 0
    assert np.isnan([slope.low, slope.high]).all()
    assert slope.reason
    assert rs.evaluate(np.arange(30) % 11 == 10, risks)["calibration_slope"].low < 0.5
