"""With no threshold given, a net benefit treats the rows whose probability reaches its risk."""

import math

import numpy as np
import pandas as pd
import pytest

import rocsolid as rs
from rocsolid.engines import budget

RNG = np.random.default_rng(0)
P, Q = RNG.beta(1, 4, (2, 600)).round(2)
Y, W, SITE = RNG.random(600) < P, RNG.lognormal(size=600), np.arange(600) % 3
CLASS_P = RNG.dirichlet(np.ones(3), 600)
CLASS_Y = (CLASS_P * RNG.exponential(size=CLASS_P.shape)).argmax(axis=1)
ASKED = "net_benefit(risk=0.1)"


def benefit(y, treated, weight=None, risk=0.1):
    return pytest.approx(np.average(treated * np.where(y, 1, -risk / (1 - risk)), weights=weight))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_it_is_the_decision_curves_point(dtype):
    found = rs.evaluate(Y, P.astype(dtype))[ASKED].value
    assert found == benefit(Y, P >= 0.1)
    assert found == pytest.approx(rs.sweep(Y, P.astype(dtype)).net_benefit(0.1).net_benefit[0])


def test_options():
    assert rs.evaluate(Y, P, strict=True)[ASKED].value == benefit(Y, P > 0.1)
    assert rs.evaluate(Y, np.c_[1 - P, P])[ASKED].value == benefit(Y, P >= 0.1)
    assert rs.evaluate(Y, P, y_pred=P >= 0.5)[ASKED].value == benefit(Y, P >= 0.1)
    assert rs.evaluate(~Y, P, pos_label=False)[ASKED].value == benefit(Y, P >= 0.1)
    restated = np.where(Y, 0.05 / Y.sum(), 0.95 / (~Y).sum())
    assert rs.evaluate(Y, P, prevalence=0.05)[ASKED].value == benefit(Y, P >= 0.1, restated)


def test_a_given_threshold_or_predicted_labels_stand():
    assert rs.evaluate(Y, P, threshold=0.5)[ASKED].value == benefit(Y, P >= 0.5)
    assert rs.evaluate(Y, y_pred=P >= 0.3)[ASKED].value == benefit(Y, P >= 0.3)
    report = rs.evaluate(Y, {"p": P, "q": Q}, threshold={"q": 0.3})
    assert report.get(ASKED, model="p", minus="q").value == benefit(Y, 1 * (P >= 0.1) - (Q >= 0.3))


@pytest.mark.parametrize("cluster", [None, "patient"])
@pytest.mark.parametrize("memory", [None, 1])
def test_gates_slices_and_differences(monkeypatch, memory, cluster):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 200)
    rows = pd.DataFrame({"y": Y, "p": P, "q": Q, "w": W, "site": SITE, "patient": SITE + P * 100})
    gates = [f"net_benefit(risk=0.1, model=p{more})>0" for more in ("", ", site=1", ", minus=q")]
    roles = {"truth": "y", "score": ["p", "q"], "weight": "w", "by": "site", "cluster": cluster}
    report = rs.evaluate_table(rows, **roles, require=gates, memory=memory)
    assert [gate.value for gate in report.gates] == [
        benefit(Y, P >= 0.1, W),
        benefit(Y, P >= 0.1, W * (SITE == 1)),
        benefit(Y, 1 * (P >= 0.1) - (Q >= 0.1), W),
    ]


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_whole_percents_outlast_rows_on_disk(monkeypatch, dtype, strict):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 200)
    rows = pd.DataFrame({"y": Y, "p": P.astype(dtype), "w": W, "site": SITE})
    roles = {"truth": "y", "score": "p", "weight": "w", "by": "site", "strict": strict}
    gone, kept = (rs.evaluate_table(rows, **roles, memory=memory) for memory in (1, None))
    for risk, site in zip((0.01, 0.07, 0.1, 0.29, 0.99), (None, 0, 1, None, 2), strict=True):
        found, wanted = (one.get("net_benefit", risk=risk, site=site) for one in (gone, kept))
        assert (found.value, found.low) == pytest.approx((wanted.value, wanted.low))
    assert "name it in require=" in gone["net_benefit(risk=0.125)"].reason


def test_the_interval_of_many_rows_is_that_of_a_mean():
    gain = (P >= 0.1) * np.where(Y, 1, -1 / 9)
    found = rs.evaluate(Y, P, sample_weight=[100] * 600, weight_kind="frequency")[ASKED]
    assert found.high - found.low == pytest.approx(3.92 * gain.std() / math.sqrt(6e4), rel=1e-3)


@pytest.mark.parametrize("accumulated", [False, True])
def test_each_class_is_cut_by_its_own_probability(accumulated):
    def report(y, p):
        (total := rs.Accumulator()).update(y, p)
        return total.report() if accumulated else rs.evaluate(y, p)

    each = report(CLASS_Y, CLASS_P).get(ASKED, each="class")
    for label, found in each.items():
        assert found.value == benefit(label == CLASS_Y, CLASS_P[:, label] >= 0.1)
    macro = report(CLASS_Y, CLASS_P).get(ASKED, average="macro").value
    assert macro == pytest.approx(np.mean([found.value for found in each.values()]))
    other = report(Y, P)["net_benefit(risk=0.9, label=false)"].value
    assert other == benefit(~Y, P <= 0.1, risk=0.9)


def test_a_binned_accumulator_is_right_or_says_why_not():
    fine, coarse, declared = (
        rs.Accumulator(max_bins=bins, threshold=at)
        for bins, at in ((64, None), (4, None), (4, 0.1))
    )
    for total in (fine, coarse, declared):
        total.update(Y, P, sample_weight=W)
    assert fine.report()[ASKED].value == benefit(Y, P >= 0.1, W)
    assert declared.report()[ASKED].value == benefit(Y, P >= 0.1, W)
    assert "a bin lies across that risk" in coarse.report()[ASKED].reason
