"""No winner is named at a threshold that the same rows chose."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import rocsolid as rs
from rocsolid.report.comparisons import TUNED

RNG = np.random.default_rng(0)
Y = np.arange(400) < 100
GOOD, POOR = RNG.normal(size=(2, 400)) + np.outer([3, 0.3], Y)
MARKERS = {"good": GOOD, "poor": POOR}
AT_A_CUT = ("accuracy", "f1", "precision", "recall")


def winners(report):
    return {c.metric: (c.better, c.reason) for c in report.comparisons}


@pytest.mark.parametrize("threshold", [None, {"good": 1.5}, {"poor": 0.1}])
def test_only_the_areas_are_judged(threshold):
    areas = dict.fromkeys(("roc_auc", "average_precision"), ("good", None))
    report = rs.evaluate(Y, MARKERS, threshold=threshold)
    assert winners(report) == areas | dict.fromkeys(AT_A_CUT, (None, TUNED))
    for shown in (repr(report), report.to_html()) if threshold is None else [repr(report)]:
        assert "not judged" in shown
        assert "No winner is named on accuracy, F1, precision or recall" in shown


def test_given_thresholds_are_judged():
    report = rs.evaluate(Y, MARKERS, threshold={"good": 1.5, "poor": 0.1})
    assert set(winners(report).values()) == {("good", None)}
    assert "No winner" not in repr(report)


def test_only_the_pairs_with_a_tuned_model_go_unjudged():
    report = rs.evaluate(
        Y, {"tuned": POOR}, y_pred={"right": GOOD > 1.5, "wrong": POOR > 0, "same": GOOD > 1.5}
    )
    for one in report.comparisons:
        assert (one.reason == TUNED) == ("tuned" in (one.a, one.b))
    assert report.verdict.startswith("By accuracy, right (0.9")
    assert "is better than wrong" in report.verdict
    assert "This data cannot tell it from same" in report.verdict
    assert "It is not judged against tuned (0." in report.verdict


def test_the_verdict_names_no_tuned_winner():
    verdict = rs.evaluate(Y, {"good": GOOD}, y_pred={"poor": POOR > 0}).verdict
    assert "better" not in verdict
    assert "since a threshold was tuned on these rows." in verdict


def test_multilabel_rows():
    truth = np.c_[Y, ~Y, Y]
    report = rs.evaluate(truth, {n: np.c_[s, 3 - s, s] for n, s in MARKERS.items()})
    assert {c.metric for c in report.comparisons if c.reason == TUNED} == {
        *("f1_micro", "f1_macro", "subset_accuracy")
    }


def test_after_the_threshold_command(run):
    chances = {name: 1 / (1 + np.exp(-own)) for name, own in MARKERS.items()}
    pd.DataFrame({"label": Y, **chances}).to_csv("a.csv", index=False)
    command = "threshold", "a.csv", "--score", "good", "--score", "poor", "--format"
    found = {c["metric"]: c["better"] for c in run(*command, "json").json()["comparisons"]}
    assert found == {"roc_auc": "good", "average_precision": "good"} | dict.fromkeys(AT_A_CUT)
    assert "No winner is named" in run(*command, "markdown").out


@pytest.mark.parametrize(
    ("gate", "threshold", "warned"),
    [
        ("f1(model=good, minus=poor).low>0", None, True),
        ("f1(minus=poor)>0", {"good": 1.5}, True),
        ("f1(minus=poor).low>0", 1.0, False),
        ("roc_auc(minus=poor).low>0", None, False),
        ("f1>0", None, False),
    ],
)
def test_a_gate_keeps_its_outcome_and_warns(gate, threshold, warned):
    report = rs.evaluate(Y, MARKERS, threshold=threshold, require=gate)
    assert report.passed
    assert [one.code for one in report.findings if one.warning] == (
        ["tuned-gate"] if warned else []
    )


def test_an_unknown_test_is_shown_by_its_name():
    report = rs.evaluate(Y, MARKERS)
    renamed = replace(report, comparisons=(replace(report.comparisons[0], test="new-test"),))
    assert "Paired tests: new-test for ROC AUC." in repr(renamed)


def test_weighted_kappa_of_two_classes_is_as_unjudged_as_plain_kappa():
    names = ["kappa", "kappa(weights=linear)"]
    report = rs.evaluate(Y, MARKERS, metrics=names)
    assert winners(report) == dict.fromkeys(names, (None, TUNED))
