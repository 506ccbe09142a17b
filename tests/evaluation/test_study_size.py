"""Planned sizes, against the textbook's formulas and against studies of that size."""

import math
import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import norm

import rocsolid as rs

SIMULATION = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/simulations/decisions.py"))
USUAL = {"value": 0.85, "width": 0.1, "prevalence": 0.2}


def wilson_width(share, trials, level):
    z = norm.ppf((1 + level) / 2)
    return 2 * z * math.sqrt(trials * share * (1 - share) + z**2 / 4) / (trials + z**2)


@pytest.mark.parametrize("level", [0.9, 0.99])
@pytest.mark.parametrize(
    ("metric", "more", "counted"),
    [
        ("sensitivity", {}, 0.2),
        ("specificity", {}, 0.8),
        ("ppv", {}, 0.2),
        ("precision", {"recall": 0.5}, 0.1 / 0.85),
        ("precision", {"recall": 1}, 0.2 / 0.85),
    ],
)
def test_a_rate_gets_the_fewest_rows_that_are_enough(metric, more, counted, level):
    rows = rs.sample_size(metric, **USUAL, level=level, **more)
    assert type(rows) is int
    enough, too_few = (wilson_width(0.85, n * counted, level) for n in (rows, rows - 1))
    assert enough <= 0.1 < too_few


def test_a_large_study_has_the_variance_of_the_mann_whitney_statistic():
    rows = rs.sample_size("roc_auc", value=0.5, width=0.001, prevalence=0.2)
    assert rows == pytest.approx((2 * 1.959964 / 0.001) ** 2 / 12 / (0.2 * 0.8), rel=0.002)


def test_ten_of_the_rarer_class_at_least():
    assert rs.sample_size("roc_auc", value=0.9, width=0.9, prevalence=0.99) == 1000


@pytest.mark.parametrize(
    ("metric", "more", "message"),
    [
        ("f1", {}, "Plan for roc_auc"),
        ("recall_macro", {}, "Plan for roc_auc"),
        ("recall", {"value": 85}, "value=85 is not between"),
        ("recall", {"width": 0}, "width=0 is not between"),
        ("recall", {"prevalence": math.nan}, "prevalence=nan"),
        ("recall", {"width": 1e-9}, "needs over"),
        ("roc_auc", {"prevalence": 1e-320}, "needs over"),
        ("recall", {"spread": 2}, "for planning roc_auc"),
        ("roc_auc", {"spread": 0}, "not a ratio"),
        ("precision", {"value": 0.1, "recall": 0.9}, "precision is at least 0.184"),
    ],
)
def test_refusals(metric, more, message):
    with pytest.raises(rs.InputError, match=message):
        rs.sample_size(metric, **USUAL | more)


def test_the_command(run):
    command = "plan", "roc_auc", "--value", "0.85", "--width", "0.1", "--prevalence", "20%"
    rows = rs.sample_size("roc_auc", **USUAL)
    assert run(*command).out == f"{rows}\n"
    assert run(*command, "--format", "json").json()["rows"] == rows
    assert "--width 2 is not between" in run(*command, "--width", "2").err
    assert run(*command[:-2]).status == 2


@pytest.mark.slow
@pytest.mark.parametrize(("metric", "plan"), SIMULATION["PLANS"])
def test_studies_of_that_size_get_that_width(metric, plan):
    _, widths = SIMULATION["widths"](metric, plan, 300)
    assert np.nanmean(widths) == pytest.approx(plan["width"], rel=0.12)


@pytest.mark.slow
def test_equal_markers_seldom_get_a_winner():
    assert SIMULATION["false_winners"](300)["On any metric"] < 0.12
