"""Weighted kappa, and the diagnostic odds ratio."""

import math

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import rocsolid as rs
from rocsolid.measures import weighted_kappa

each_weights = pytest.mark.parametrize("weights", ["linear", "quadratic"])
RNG = np.random.default_rng(0)
TRUE = RNG.choice([0, 1, 3, 4], 300)
SAID, WORSE = (np.where(RNG.random(300) < p, RNG.permutation(TRUE), TRUE) for p in (0.3, 0.7))
WORDS = np.array(["none", "mild", "moderate", "severe", "fatal"])


@each_weights
@pytest.mark.parametrize("labels", [None, [0, 1, 2, 3, 4], [3, 0, 4, 1]])
@pytest.mark.parametrize("weight", [None, RNG.random(300)])
def test_against_scikit_learn(weights, labels, weight):
    options = {"labels": labels, "sample_weight": weight}
    cm, text = rs.confusion(TRUE, SAID, **options), f"kappa(weights={weights})"
    found = [
        cm.kappa(weights=weights),
        (cm + cm).kappa(weights=weights),
        rs.Confusion(cm.matrix).kappa(weights=weights),
        rs.evaluate(TRUE, y_pred=SAID, **options)[text].value,
        rs.interval(cm, text, method="bootstrap", n_resamples=50).value,
        rs.metrics.cohen_kappa_score(TRUE, SAID, weights=weights, **options),
    ]
    assert found == pytest.approx([cohen_kappa_score(TRUE, SAID, weights=weights, **options)] * 6)


@each_weights
def test_the_variance_is_that_of_statsmodels(monkeypatch, weights):
    inter_rater = pytest.importorskip("statsmodels.stats.inter_rater")
    monkeypatch.setattr(weighted_kappa, "UNSEEN_ROWS", 0)
    cm = rs.Confusion(10_000 * rs.confusion(TRUE, SAID).matrix)
    found, wanted = rs.interval(cm, "kappa", weights=weights), inter_rater.cohens_kappa
    wanted = wanted(cm.matrix, wt=weights)
    assert [found.low, found.high] == pytest.approx([wanted.kappa_low, wanted.kappa_upp], abs=1e-5)
    assert found.high - found.low == pytest.approx(wanted.kappa_upp - wanted.kappa_low, rel=1e-4)


def test_the_order_of_words(tmp_path):
    text = "kappa(weights=linear)"
    true, said = (pd.Categorical(WORDS[own], WORDS, ordered=True) for own in (TRUE, SAID))
    frame = pd.DataFrame({"truth": true, "pred": said})
    frame.to_parquet(tmp_path / "ordered.parquet")
    frame.to_csv(tmp_path / "plain.csv", index=False)
    listed = rs.confusion(WORDS[TRUE], WORDS[SAID], labels=WORDS)
    accumulator = rs.Accumulator(labels=WORDS)
    accumulator.update(WORDS[TRUE], y_pred=WORDS[SAID])
    reports = [
        rs.evaluate(true, y_pred=said),
        rs.evaluate_table(tmp_path / "ordered.parquet"),
        rs.evaluate_table(tmp_path / "plain.csv", labels=list(WORDS)),
        accumulator.report(),
    ]
    matrices = [listed, rs.Confusion(listed.matrix, WORDS), rs.confusion(true, said)]
    found = [one[text].value for one in reports] + [one.kappa(weights="linear") for one in matrices]
    wanted = cohen_kappa_score(TRUE, SAID, labels=range(5), weights="linear")
    assert found == pytest.approx([wanted] * 7)
    with pytest.raises(rs.InputError, match="order of the grades"):
        rs.evaluate_table(tmp_path / "plain.csv")[text]


def test_two_classes_need_no_order():
    cm = rs.confusion(WORDS[TRUE % 2], WORDS[SAID % 2], pos_label="mild")
    assert cm.kappa(weights="quadratic") == cm.kappa()


def test_slices_gates_and_pairs():
    site = np.where(TRUE == 1, "a", RNG.choice(["a", "b"], 300))  # One slice lacks a grade.
    gate = "kappa(weights=quadratic, model=x, minus=y).low>0"
    report = rs.evaluate(TRUE, y_pred={"x": SAID, "y": WORSE}, by={"site": site}, require=gate)
    rows = site == "b"
    wanted = cohen_kappa_score(TRUE[rows], SAID[rows], labels=[0, 1, 3, 4], weights="quadratic")
    assert report["kappa(weights=quadratic, model=x, site=b)"].value == pytest.approx(wanted)
    assert report.passed


@each_weights
def test_full_agreement_is_not_certain(weights):
    perfect, slipped = (
        rs.interval(
            rs.Confusion([[10, slip, 0], [0, 10 - slip, 0], [0, 0, 10]]), "kappa", weights=weights
        )
        for slip in (0, 1)
    )
    assert slipped.low <= perfect.low + 0.005 < 0.95 < perfect.high == 1
    assert rs.interval(rs.Confusion(np.diag([0, 5, 0])), "kappa", weights=weights).reason


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": "cubic"}, "linear or quadratic"),
        ({"weights": 2}, "linear or quadratic"),
        ({"weights": "linear", "label": 1}, "one number for all classes"),
        ({"weights": "linear", "average": "macro"}, "one number for all classes"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(rs.InputError, match=message):
        rs.confusion(TRUE, SAID).kappa(**options)


def test_diagnostic_odds_ratio():
    tables = pytest.importorskip("statsmodels.stats.contingency_tables")
    cm = rs.Confusion([[540, 320], [270, 2310]])
    wanted, found = tables.Table2x2(cm.matrix), rs.interval(cm, "dor")
    assert cm.diagnostic_odds_ratio() == pytest.approx(wanted.oddsratio)
    assert [found.low, found.high] == pytest.approx(wanted.oddsratio_confint(), rel=0.01)
    assert rs.Confusion([[5, 0], [1, 4]]).diagnostic_odds_ratio() == math.inf
    assert math.isnan(rs.Confusion([[5, 0], [5, 0]]).diagnostic_odds_ratio())
