"""The calibration slope, intercept and ratio, against statsmodels."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import rocsolid as rs
from rocsolid.engines import budget

sm = pytest.importorskip("statsmodels.api")

NAMES = "calibration_slope", "calibration_intercept", "observed_expected"


def sample(rows, centre=-1.0, spread=1.5, slope=0.7, shift=0.3, seed=0):
    rng = np.random.default_rng(seed)
    x = spread * rng.normal(size=rows)
    return rng.random(rows) < expit(centre + shift + slope * x), expit(centre + x)


def fits(y, p, weight=None, **how):
    x, family = logit(p.astype(float)), sm.families.Binomial()
    y, options = y * 1.0, {"family": family, "var_weights": weight}
    return (
        sm.GLM(y, sm.add_constant(x), **options).fit(tol=1e-12, **how),
        sm.GLM(y, np.ones(len(y)), offset=x, **options).fit(tol=1e-12, **how),
    )


def truth(y, p, weight=None):
    ratio = np.average(y, weights=weight) / np.average(p.astype(float), weights=weight)
    return [*(one.params[-1] for one in fits(y, p, weight)), ratio]


def values(report, **where):
    return [report.get(name, **where).value for name in NAMES]


SHAPES = {
    "usual": {},
    "rare": {"centre": -6, "slope": 1},
    "overconfident": {"spread": 7, "slope": 0.2},
    "crowded at a half": {"centre": 0, "spread": 0.01, "slope": 150},
    "crowded at a tenth": {"centre": -2.2, "spread": 0.001, "slope": 900},
    "reversed": {"slope": -1},
    "far too low": {"centre": -20, "shift": 19, "slope": 1},
}


@pytest.mark.parametrize(("rows", "tolerance"), [(3000, 1e-9), (20_000, 1e-6)])
@pytest.mark.parametrize("shape", SHAPES)
def test_values(shape, rows, tolerance):
    y, p = sample(rows, **SHAPES[shape])
    found = rs.evaluate(y, p).models["model"].metrics
    assert [found[name].value for name in NAMES] == pytest.approx(truth(y, p), rel=tolerance)


def test_far_out_logits_do_not_blur_the_rest():
    y, p = sample(20_000)
    more = np.r_[y, np.zeros(20_000, bool)], np.r_[p, expit(-np.linspace(60, 700, 20_000))]
    assert values(rs.evaluate(*more)) == pytest.approx(truth(y, p), rel=1e-6)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_narrow_and_tied_scores(dtype):
    y, p = sample(8000)
    p = p.round(2).clip(0.01, 0.99).astype(dtype)
    assert values(rs.evaluate(y, p)) == pytest.approx(truth(y, p), rel=1e-6)


@pytest.mark.parametrize("rows", [500, 12_000])
def test_weights_and_a_prevalence(rows):
    y, p = sample(rows)
    weight = np.random.default_rng(1).lognormal(size=rows)
    assert values(rs.evaluate(y, p, sample_weight=weight)) == pytest.approx(truth(y, p, weight))
    restated = weight * np.where(y, 0.05 / weight[y].sum(), 0.95 / weight[~y].sum())
    report = rs.evaluate(y, p, sample_weight=weight, prevalence=0.05)
    assert values(report) == pytest.approx(truth(y, p, restated))


@pytest.mark.parametrize("design", ["plain", "weights", "clusters"])
def test_a_large_sample_has_the_sandwich_interval(design):
    y, p = sample(12_000)
    weight = np.random.default_rng(1).uniform(1, 5, len(y)) if design == "weights" else None
    cluster = np.arange(len(y)) // 4 if design == "clusters" else None
    how = {"cov_type": "cluster", "cov_kwds": {"groups": cluster}}
    report = rs.evaluate(y, p, sample_weight=weight, cluster=cluster)
    theirs = fits(y, p, weight, **{"cov_type": "HC0"} if cluster is None else how)
    for name, fit in zip(NAMES, theirs, strict=False):
        found = report[name]
        assert (found.high - found.low) / 2 == pytest.approx(1.96 * fit.bse[-1], rel=0.004)


@pytest.mark.parametrize("name", NAMES)
def test_a_difference_has_the_jackknifes_variance(name):
    y, a = sample(4000)
    b = expit(1.3 * logit(a) + np.random.default_rng(1).normal(size=len(y)))
    gap = rs.evaluate(y, {"a": a, "b": b}).get(name, model="a", minus="b")
    at = NAMES.index(name)
    assert gap.value == pytest.approx(truth(y, a)[at] - truth(y, b)[at])
    rest = np.nonzero(np.arange(len(y)) % 100 != np.arange(100)[:, None])
    own = [rs.evaluate(y[rest[1]], p[rest[1]], by={"out": rest[0]}) for p in (a, b)]
    left = np.subtract(*([e.value for e in one.get(name, each="out").values()] for one in own))
    assert gap.high - gap.value == pytest.approx(1.96 * np.sqrt(99 * left.var()), rel=0.2)


@pytest.mark.parametrize(("slices", "tolerance"), [(3, 1e-6), (70, 1e-4)])
@pytest.mark.parametrize("memory", [None, 1])
def test_slices_in_memory_and_on_disk(monkeypatch, memory, slices, tolerance):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 7000)
    y, p = sample(30_000)
    rows = pd.DataFrame({"y": y, "p": p, "site": np.arange(len(y)) % slices})
    report = rs.evaluate_table(rows, truth="y", score="p", by="site", memory=memory)
    for site in (0, 2):
        wanted = truth(y[site::slices], p[site::slices])
        assert values(report, site=site) == pytest.approx(wanted, rel=tolerance)


@pytest.mark.parametrize("max_bins", [None, 64])
@pytest.mark.parametrize("weighted", [False, True])
def test_accumulated_and_saved(tmp_path, max_bins, weighted):
    y, p = sample(20_000)
    weight = np.random.default_rng(1).lognormal(size=len(y)) if weighted else None
    total = rs.Accumulator(max_bins=max_bins)
    for at in np.array_split(p.argsort(), 8):
        total.update(y[at], p[at], sample_weight=None if weight is None else weight[at])
        total.save(tmp_path / "saved")
        total = rs.Accumulator.load(tmp_path / "saved")
    found, wanted = total.report(), rs.evaluate(y, p, sample_weight=weight)
    assert values(found) == pytest.approx(truth(y, p, weight))
    assert [found[name].low for name in NAMES] == pytest.approx([wanted[n].low for n in NAMES])


def test_one_of_many_classes():
    rng = np.random.default_rng(0)
    p = rng.dirichlet(np.ones(3), 400)
    y = (p * rng.exponential(size=p.shape)).argmax(axis=1)
    report, binned = rs.evaluate(y, p), rs.Accumulator(max_bins=16)
    assert values(report, label=1) == pytest.approx(truth(y == 1, p[:, 1]))
    with pytest.raises(rs.InputError, match="each=class"):
        report["calibration_slope"]
    binned.update(y, p)
    assert "binned" in binned.report()["calibration_slope(label=1)"].reason


@pytest.mark.parametrize("rows", [300, 9000])
def test_probabilities_of_0_and_1(rows):
    y, p = sample(rows)
    right = rs.evaluate(np.r_[y, 0, 0, 1], np.r_[p, 0, 0, 1])
    assert values(right) == pytest.approx([*truth(y, p)[:2], (y.sum() + 1) / (p.sum() + 1)])
    wrong = rs.evaluate(np.r_[y, 1], np.r_[p, 0])
    assert "exactly 0 or 1" in wrong["calibration_slope"].reason
    assert expit(wrong["calibration_intercept"].value + logit(p)).sum() == pytest.approx(
        y.sum() + 1
    )


@pytest.mark.parametrize("times", [1, 3000])
@pytest.mark.parametrize(
    ("y", "p", "reason"),
    [
        ([0, 0, 1, 1], [0.1, 0.2, 0.3, 0.4], "separate"),
        ([1, 1, 0, 0], [0.1, 0.2, 0.3, 0.4], "separate"),
        ([0, 0, 1, 1], [0.1, 0.3, 0.3, 0.4], "separate"),
        ([0, 0, 1, 1], [0.0, 0.0, 1.0, 1.0], "separate"),
        ([0, 1, 0, 1], [0.3, 0.3, 0.3, 0.3], "all the same"),
        ([0, 0, 0, 0], [0.1, 0.2, 0.3, 0.4], "one class"),
    ],
)
def test_no_slope(y, p, reason, times):
    slope = rs.evaluate(y * times, p * times)["calibration_slope"]
    assert math.isnan(slope.value)
    assert reason in slope.reason


def test_a_constant_probability_has_the_interval_of_a_share():
    report = rs.evaluate([1] * 100 + [0] * 400, [0.1] * 500)
    assert values(report)[1:] == pytest.approx([logit(0.2) - logit(0.1), 2])
    assert report["calibration_intercept"].high == pytest.approx(
        logit(0.2) - logit(0.1) + 1.959964 / math.sqrt(80)
    )


def test_no_positives_still_bound_the_ratio():
    ratio = rs.evaluate([0] * 100, [0.1] * 100)["observed_expected"]
    assert (ratio.value, ratio.low, ratio.high) == pytest.approx((0, 0, 0.36993), abs=1e-5)


def test_gates_on_both_sides():
    gates = ["calibration_slope>=0.8", "calibration_slope<=1.25", "observed_expected.high<=2"]
    assert [gate.passed for gate in rs.evaluate(*sample(3000), require=gates).gates] == [0, 1, 1]
