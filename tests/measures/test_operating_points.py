"""Operating points and partial areas, and the intervals of every metric of the curve's shape."""

import json
import pickle
import runpy
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from paths import ROOT, SHARED
from release import qualified
from scipy.stats import binomtest

import rocsolid as rs
from rocsolid._core import threads
from rocsolid.measures.registry import measure

REFERENCE = SHARED / "reference"
POINTS = [
    *("sensitivity_at(specificity=0.9)", "specificity_at(sensitivity=0.9)"),
    "precision_at(recall=0.9)",
]
SHAPES = [*POINTS, "ks", "equal_error_rate", "partial_auc(max_fpr=0.2)", "partial_auc(min_tpr=0.8)"]
each_shape = pytest.mark.parametrize("metric", SHAPES)


def sample(size=400, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.random(size) < 0.3
    a = rng.normal(size=size) + 1.5 * y
    return y, a, a + rng.normal(size=size) * 1.5


def ends(found):
    return [found.value, found.low, found.high]


@given(
    st.lists(st.tuples(st.booleans(), st.integers(0, 8), st.integers(1, 3)), max_size=20),
    st.integers(1, 10),
    st.sampled_from([None, 0.1, 1 / 3]),
    st.booleans(),
)
def test_the_best_among_all_thresholds(rows, tenths, unit, lower):
    rows = [*rows, (True, 3, 1), (False, 4, 1)]
    least, table = Fraction(tenths, 10), []
    pos, neg = (sum(w for y, _, w in rows if y is kind) for kind in (True, False))
    for cut in range(10):
        tp, fp = (sum(w for y, s, w in rows if y is kind and s >= cut) for kind in (True, False))
        table.append((Fraction(tp, pos), 1 - Fraction(fp, neg), Fraction(tp, tp + fp or 1)))
    y, s, w = map(np.array, zip(*rows, strict=True))
    weights = {"sample_weight": w * (unit or 1), "weight_kind": "sampling" if unit else "frequency"}
    sw = rs.sweep(y, -s if lower else s, lower_is_positive=lower, **weights)
    found = [one(tenths / 10) for one in (sw.sensitivity_at, sw.specificity_at, sw.precision_at)]
    wanted = [
        max(row[goal] for row in table if row[condition] >= least)
        for goal, condition in ((0, 1), (1, 0), (2, 0))
    ]
    assert found == pytest.approx(wanted, abs=1e-12)


@pytest.mark.parametrize("weight", [None, 0.1, 0.7])
def test_nine_of_ten_meets_the_condition(weight):
    y = [0] + [1] * 9 + [0] * 9 + [1]
    sw = rs.sweep(y, -np.arange(20), sample_weight=weight and [weight] * 20)
    found = sw.sensitivity_at(0.9), sw.specificity_at(0.9), sw.precision_at(0.9)
    assert found == pytest.approx([0.9] * 3)
    assert (sw.sensitivity_at(0.900001), sw.specificity_at(0.900001)) == (0, 0)


def test_precision_at_a_prevalence():
    y, a, _ = sample()
    sw = rs.sweep(y, a).at_prevalence(0.01)
    curve = sw.pr_curve()
    wanted = curve.precision[curve.recall >= 0.8].max()
    found = rs.evaluate(y, a, prevalence=0.01)["precision_at(recall=0.8)"]
    assert [sw.precision_at(0.8), found.value] == pytest.approx([wanted] * 2)
    assert ends(found) == pytest.approx(ends(rs.interval(sw, "precision_at", recall=0.8)))
    assert 0.01 < found.low < wanted < found.high < 0.1


@pytest.mark.skipif(not REFERENCE.exists(), reason="needs the reference answers")
@pytest.mark.parametrize("score", ["wfns", "s100b", "ndka"])
def test_against_proc(score):
    rows = pd.read_csv(REFERENCE / "asah.csv")
    stored = json.loads((REFERENCE / "expected.json").read_text())["asah.csv"]["scores"][score]
    sw = rs.sweep(rows.outcome, rows[score], pos_label="Poor")
    for key, options in {
        "tpr_0.9_1": {"min_tpr": 0.9},
        "fpr_0.1_0.2": {"min_fpr": 0.1, "max_fpr": 0.2},
        "fpr_0_0.2": {"max_fpr": 0.2},
    }.items():
        found, wanted = sw.metric("partial_auc", **options), stored[f"pauc_{key}_mcclish"]["value"]
        assert found < 0.5 if wanted is None else found == pytest.approx(wanted)
    for best in stored["youden_midpoint"]["value"]:  # No threshold beats it on both rates.
        assert sw.sensitivity_at(best["tn"] / 72) == pytest.approx(best["sensitivity"])
        assert sw.specificity_at(best["tp"] / 41) == pytest.approx(best["specificity"])


def test_a_range_of_sensitivity_is_one_of_specificity_with_the_classes_swapped():
    y, a, _ = sample()
    ours = rs.interval(rs.sweep(y, a), "partial_auc(min_tpr=0.7, max_tpr=0.9)")
    swapped = rs.interval(rs.sweep(~y, -a), "partial_auc(min_fpr=0.1, max_fpr=0.3)")
    assert ends(ours) == pytest.approx(ends(swapped), abs=2e-3)
    assert rs.sweep(y, a).metric("partial_auc", min_tpr=0) == pytest.approx(
        rs.sweep(y, a).roc_auc()
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sensitivity_at", "needs specificity"),
        ("sensitivity_at(specificity=90)", "such as 0.9"),
        ("precision_at(recall=0)", "above 0"),
        ("precision_at(sensitivity=0.9)", "It takes recall"),
        ("partial_auc(max_fpr=0.1, min_tpr=0.9)", "cannot mix"),
        ("partial_auc(min_tpr=0.9, max_tpr=0.8)", "no range"),
        ("partial_auc(max_tpr=0.8)", "needs min_tpr"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(rs.InputError, match=message):
        rs.evaluate(*sample(40)[:2])[text]


def test_each_form_survives_pickling():
    for options in ({"max_fpr": 0.5}, {"min_tpr": 0.5}, {"min_tpr": 0.5, "max_tpr": 0.6}):
        one = measure("partial_auc", **options)
        assert pickle.loads(pickle.dumps(one)) == one


def test_a_threshold_that_is_not_in_doubt_gets_wilsons_interval():
    y, s, n = [1, 1, 0, 0], [1, 0, 1, 0], [30, 10, 10, 990]
    sw = rs.sweep(y, s, sample_weight=n, weight_kind="frequency")
    wanted = binomtest(30, 40).proportion_ci(method="wilson")
    assert ends(rs.interval(sw, POINTS[0])) == pytest.approx([0.75, *wanted])


def test_too_few_positives_cannot_bound_the_specificity():
    y = np.arange(210) < 10  # Ten of ten are found one time in three at a sensitivity of 0.9.
    assert rs.interval(rs.sweep(y, -np.arange(210)), POINTS[1]).low == 0


@each_shape
@pytest.mark.parametrize("cluster", [None, np.arange(260) % 20])
def test_no_bound_jumps_as_a_model_becomes_perfect(metric, cluster):
    y, s = np.arange(260) < 60, -np.arange(260.0)
    perfect = rs.interval(rs.sweep(y, s, cluster=cluster), metric)
    s[[59, 60]] = s[[60, 59]]
    swapped = rs.interval(rs.sweep(y, s, cluster=cluster), metric)
    assert perfect.method == swapped.method == "wilson-roc"
    assert perfect.low < perfect.high
    assert ends(perfect) == pytest.approx(ends(swapped), abs=0.06)


@each_shape
def test_ranges_slices_and_directions_change_nothing(monkeypatch, metric):
    y, a, _ = sample(3000)
    part, w = np.arange(3000) % 2, np.random.default_rng(1).lognormal(size=3000)
    wanted = rs.interval(rs.sweep(y[1::2], a[1::2], sample_weight=w[1::2]), metric)
    monkeypatch.setattr(threads, "BLOCK", 256)
    report = rs.evaluate(y, -a, by=part, sample_weight=w, lower_is_positive=True)
    assert ends(report[qualified(metric, "slice=1")]) == pytest.approx(ends(wanted))


@each_shape
def test_many_rows_agree_with_the_bootstrap(metric):
    y, a, _ = sample(20_000)
    sw = rs.sweep(y, a)
    ours, theirs = (rs.interval(sw, metric, method=m, n_resamples=200) for m in (None, "bootstrap"))
    assert theirs.method == "bootstrap"
    assert ours.high - ours.low == pytest.approx(theirs.high - theirs.low, rel=0.3)


@each_shape
def test_copies_within_a_cluster_add_nothing(metric):
    y, a, _ = sample(1000)
    copied = rs.sweep(y.repeat(5), a.repeat(5), cluster=np.arange(1000).repeat(5))
    wanted = rs.interval(rs.sweep(y, a), metric)
    assert ends(rs.interval(copied, metric)) == pytest.approx(ends(wanted), abs=0.01)


@each_shape
def test_paired(metric):
    y, a, b = sample(1500)
    report, sign = rs.evaluate(y, {"a": a, "b": b, "twin": 2 * a}), -1 if "error" in metric else 1
    gap, none = (report[qualified(metric, "model=a", f"minus={other}")] for other in ("b", "twin"))
    assert min(sign * gap.low, sign * gap.high) > 0
    assert none.low < none.value == 0 < none.high < (gap.high - gap.low) / 2


@pytest.mark.slow
def test_simulated_coverage_and_false_alarms():
    path = ROOT / "benchmarks" / "simulations" / "points.py"
    points = runpy.run_path(str(path))
    for setting in (*points["CURVES"][4:14:3], *points["GRADES"][2::3]):
        for metric, (share, _) in points["coverage"](*setting, 300).items():
            assert share - setting[1].level + 0.95 >= 0.91, (metric, setting)
    for setting in (points["CURVES"][6], points["CURVES"][13], points["GRADES"][8]):
        assert max(share for share, _ in points["alarms"](*setting, 300).values()) < 0.09


def test_positives_may_be_missing_among_the_few_low_scores_that_were_verified():
    y, s = np.arange(400) < 100, -np.arange(400.0)
    by_class, by_score = np.where(y, 1, 50), np.where(s > -300, 1, 50)
    plain, thinned, verified = (
        rs.interval(rs.sweep(y, s, sample_weight=w), POINTS[0]) for w in (None, by_class, by_score)
    )
    assert thinned.low == pytest.approx(plain.low)
    assert verified.low < 100 / (100 + 2 * 50)


def test_a_class_in_one_cluster_has_no_interval():
    y, a, _ = sample()
    assert rs.interval(rs.sweep(y, a, cluster=np.where(y, 0, np.arange(400))), "ks").reason


def test_two_constant_scores_have_nearly_the_same_ks():
    y, a, _ = sample()
    assert 0 < rs.evaluate(y, {"a": 0 * a, "b": 0 * a})["ks(model=a, minus=b).high"] < 0.1


@pytest.mark.parametrize(
    "metric",
    ["sensitivity_at(specificity={})", "partial_auc(min_tpr={})", "net_benefit(risk={})"],
)
def test_a_rate_may_be_a_percentage(metric):
    report = rs.evaluate([0, 0, 1, 0, 1, 1], [0.1, 0.2, 0.3, 0.4, 0.5, 0.6])
    assert report[metric.format("57%")] == report[metric.format(0.57)]
    with pytest.raises(rs.InputError, match="does not suit"):
        report[metric.format("157%")]


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        ("cost(fp=5%, fn=1)", "does not suit"),
        ("fbeta(beta=50%)", "does not suit"),
        ("sensitivity_at(0.9)", "an option is name=value"),
    ],
)
def test_options_that_are_no_named_rate(metric, message):
    with pytest.raises(rs.InputError, match=message):
        rs.evaluate([0, 1], [0.1, 0.9])[metric]
