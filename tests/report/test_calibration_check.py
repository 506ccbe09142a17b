"""The finding `poor-calibration` says which way the risks are off."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

import rocsolid as rs

SIMULATION = Path(__file__).parents[2] / "benchmarks" / "simulations" / "calibration.py"
RNG = np.random.default_rng(0)
X = RNG.normal(size=3000)
RISK = expit(X - 3.2)
Y = RNG.random(3000) < RISK


def said(y, p, **options):
    findings = rs.evaluate(y, p, **options).findings
    return " ".join(one.message for one in findings if one.code == "poor-calibration")


@pytest.mark.parametrize(
    ("p", "way"),
    [
        (RISK / 1.8, "are too low (observed / expected 1."),
        (RISK * 1.6, "too high (observed / expected 0."),
        (expit(X / 0.48 - 4.3), "too extreme (calibration slope 0."),
        (expit(X / 2 - 2.9), "are too close together (calibration slope "),
        (expit(-X - 3.2), "reversed"),
        (expit(X / 0.48 - 4.3).round(2), "without 0 and 1"),
    ],
)
def test_it_names_the_way(p, way):
    assert way in said(Y, p.clip(0, 1))


def test_either_class_may_be_the_rare_one():
    assert "too high" in said(~Y, 1 - RISK / 1.8)


def test_it_is_silent_on_true_risks_and_on_slight_faults():
    assert said(Y, RISK) == ""
    assert said(Y, RISK * 0.9, sample_weight=[1000] * 3000, weight_kind="frequency") == ""


def test_a_bend_is_placed():
    p = np.repeat([0.15, 0.45, 0.85], 1000)
    y = np.tile(np.arange(1000), 3) < np.repeat([60, 700, 700], 1000)
    assert "too low from 0.4 to 0.5" in said(y, p)


@pytest.mark.slow
def test_false_alarms_and_coverage():
    simulation = runpy.run_path(str(SIMULATION))
    assert simulation["alarms"](simulation["FINDINGS"]["Calibrated, 10% positive"], 150, 400) < 0.07
    for design in simulation["DESIGNS"]:
        covered, _, _, alarms = simulation["outcomes"](
            simulation["REPORTED"][0][0], design, 25, 1000
        ).T
        assert 0.92 <= covered.min() <= covered.max() <= 0.985, design
        assert alarms.max() <= 0.07, design
