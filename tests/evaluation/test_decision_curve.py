"""The decision curve and its band."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import rocsolid as rs

RNG = np.random.default_rng(0)
P = RNG.beta(1, 3, 400).round(2)
Y = RNG.random(400) < P
DESIGNS = {
    "plain": {},
    "weights": {"sample_weight": RNG.lognormal(size=400)},
    "counts": {"sample_weight": RNG.integers(1, 4, 400), "weight_kind": "frequency"},
    "clusters": {"cluster": np.arange(400) % 20, "sample_weight": RNG.lognormal(size=400)},
}


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("prevalence", [None, 0.1])
@pytest.mark.parametrize("design", DESIGNS)
def test_each_point_is_a_reports(design, prevalence, dtype):
    risks, scores = [0.3, 0.07, 0.125, 0, 0.99], P.astype(dtype)
    sweep = rs.sweep(Y, scores, **DESIGNS[design])
    curve = rs.decision_curve(sweep.at_prevalence(0.1) if prevalence else sweep, risks, level=0.9)
    models = {"ours": scores, "all": np.ones(400)}
    report = rs.evaluate(Y, models, prevalence=prevalence, level=0.9, **DESIGNS[design])
    for at, risk in enumerate(risks):
        found = (report.get("net_benefit", risk=risk, model=model) for model in models)
        wanted = [risk, *(number for one in found for number in (one.value, one.low, one.high)), 0]
        assert [curve[name][at] for name in curve.columns] == pytest.approx(wanted)


def test_the_answers_of_dcurves():
    curve = rs.decision_curve(rs.sweep(Y, P), [0.05, 0.2, 0.5])
    assert curve.net_benefit == pytest.approx([0.2261842105, 0.114375, 0.0025])
    assert curve.treat_all == pytest.approx([0.2289473684, 0.084375, -0.465])


def test_the_figure_shades_the_band():
    ax = rs.plot.net_benefit(rs.evaluate(Y, P), ax=Figure().add_subplot())
    curve = rs.decision_curve(rs.sweep(Y, P))
    ours, everyone = (set(one.get_paths()[0].vertices[:, 1]) for one in ax.collections)
    assert ours == {*curve.low, *curve.high}
    assert everyone == {*curve.treat_all_low, *curve.treat_all_high}
    assert not rs.plot.net_benefit(
        rs.sweep(Y, P), ax=Figure().add_subplot(), band=False
    ).collections


def test_refusals():
    with pytest.raises(rs.InputError, match="probabilities"):
        rs.decision_curve(rs.sweep(Y, 3 * P))
    with pytest.raises(rs.InputError, match="a probability below 1"):
        rs.decision_curve(rs.sweep(Y, P), 10)
    with pytest.raises(rs.InputError, match="Sweep"):
        rs.decision_curve(Y)
