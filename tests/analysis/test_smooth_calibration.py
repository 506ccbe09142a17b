"""The smooth calibration curve, and recalibration."""

import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.special import expit, logit
from sklearn.isotonic import IsotonicRegression

import rocsolid as rs

sm = pytest.importorskip("statsmodels.api")


def bent(rows):
    rng = np.random.default_rng(0)
    x = rng.normal(-1, 1.3, rows)
    return rng.random(rows) < expit(0.6 * x + 0.15 * x**2 - 0.3), expit(x)


@pytest.mark.parametrize("rows", [4000, 20_000])
@pytest.mark.parametrize("design", ["plain", "weights", "clusters"])
def test_it_is_a_regression_on_a_natural_spline(design, rows):
    from patsy import cr

    y, p = bent(rows)
    weight = np.random.default_rng(1).uniform(1, 4, rows) if design == "weights" else np.ones(rows)
    cluster = np.arange(rows) // 3 if design == "clusters" else None
    curve = rs.calibration(rs.sweep(y, p, sample_weight=weight, cluster=cluster)).smooth_curve()
    order, shares = p.argsort(), weight / np.where(y, weight @ y, weight @ ~y) / 2
    places = shares[order].cumsum().searchsorted([0.05, 0.275, 0.5, 0.725, 0.95])
    low, *inner, high = logit(p[order][places])
    terms = cr(logit(np.r_[p, curve.predicted]), knots=inner, lower_bound=low, upper_bound=high)
    weighted = {"var_weights": weight} if design == "weights" else {}
    how = {"cov_type": "cluster", "cov_kwds": {"groups": cluster}}
    model = sm.GLM(y * 1.0, terms[:rows], sm.families.Binomial(), **weighted)
    fit = model.fit(**{"cov_type": "HC0"} if cluster is None else how)
    wanted = fit.get_prediction(terms[rows:]).summary_frame()
    assert curve.observed == pytest.approx(wanted["mean"], abs=1e-7 if rows == 4000 else 1e-3)
    width = wanted.mean_ci_upper - wanted.mean_ci_lower
    assert curve.high - curve.low == pytest.approx(width, rel=0.03)


def test_a_reports_figure_is_at_the_stated_prevalence():
    y, p = bent(3000)
    weight = np.where(y, 0.1 / y.sum(), 0.9 / (~y).sum())
    ax = rs.plot.reliability(rs.evaluate(y, p, prevalence=0.1), ax=Figure().add_subplot())
    curve = rs.calibration(y, p, sample_weight=weight).smooth_curve()
    assert ax.lines[1].get_ydata() == pytest.approx(curve.observed)
    assert len(ax.collections) == 2  # The band and the dots.


@pytest.mark.parametrize(
    ("y", "p"), [([0, 0, 1], [0.1, 0.2, 0.3]), ([0, 1], [0.5, 0.5]), ([0, 1, 0], [0, 1, 1])]
)
def test_where_nothing_can_be_fitted(y, p):
    found = rs.calibration(y, p)
    assert len(found.smooth_curve()) == 0
    assert np.isnan(found.calibration_slope)
    with pytest.raises(rs.InputError, match="Use method='isotonic'"):
        found.recalibrate([0.5])


def test_recalibration():
    y, p = bent(1500)
    weight, new = np.random.default_rng(1).lognormal(size=len(y)), np.linspace(0.001, 0.999, 300)
    found = pickle.loads(pickle.dumps(rs.calibration(y, p, sample_weight=weight)))
    model = sm.GLM(y * 1.0, sm.add_constant(logit(p)), sm.families.Binomial(), var_weights=weight)
    assert found.recalibrate(new) == pytest.approx(model.fit().predict(sm.add_constant(logit(new))))
    isotonic = IsotonicRegression(out_of_bounds="clip").fit(p, y, weight)
    assert found.recalibrate(new, "isotonic") == pytest.approx(isotonic.predict(new))
    after = rs.calibration(y, found.recalibrate(p), sample_weight=weight)
    numbers = after.calibration_slope, after.calibration_intercept, after.observed_expected
    assert numbers == pytest.approx((1, 0, 1), abs=1e-8)


def test_0_and_1_get_the_share_seen_at_them():
    y, p = bent(300)
    found = rs.calibration(np.r_[y, 0, 0, 0, 1], np.r_[p, 0, 0, 0, 0])
    inner = rs.calibration(y, p).recalibrate([0.3])[0]
    assert found.recalibrate([0, 0.3, 1]) == pytest.approx([0.25, inner, 1])


@pytest.mark.parametrize(
    ("scores", "method", "message"),
    [
        ([0.2, 1.5], "logistic", "outside 0 to 1"),
        ([0.2, np.nan], "isotonic", "NaN"),
        ([[0.2, 0.8]], "logistic", "one probability for each row"),
        ([0.2], "platt", "isotonic"),
    ],
)
def test_refusals(scores, method, message):
    with pytest.raises(rs.InputError, match=message):
        rs.calibration(*bent(100)).recalibrate(scores, method)
