import itertools
import pickle
from fractions import Fraction

import brute
import numpy as np
import pytest
from brute import Rows, close
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from sklearn import metrics as sk

import rocsolid as rs

two_models = st.lists(
    st.tuples(st.integers(0, 1), st.integers(0, 4), st.integers(0, 1)), max_size=12
).map(lambda rows: np.array([(0, 1, 0), (1, 2, 0), *rows]).T)


def points(rows):
    return [(0, 0), *((tp, fp) for _, tp, fp, _, _ in brute.table(rows))]


def precision_along(curve, found):
    """The precision once `found` true positives are reached, by the non-linear interpolation."""
    for (tp0, fp0), (tp1, fp1) in itertools.pairwise(curve):
        if tp0 < found <= tp1:
            return found / (found + fp0 + (fp1 - fp0) * (found - tp0) / (tp1 - tp0))
    raise AssertionError


@given(two_models, st.booleans())
def test_dominance_in_roc_space_is_dominance_in_pr_space(blocks, columns, weighted):
    y, first, noise = columns
    second = first + noise * (1 - 2 * y) if noise.sum() % 2 else first + noise
    w = np.full(len(y), 0.1) if weighted else None
    for a, b in ((first, second), (second, first)):
        # Between whole numbers of positives both curves are straight, so their ends decide.
        ends = [
            n - gap for n in range(1, y.sum() + 1) for gap in (Fraction(0), 1 - Fraction(1, 10**6))
        ]
        upper, lower = (points(Rows(y, scores, None)) for scores in (a, b))
        in_pr = all(precision_along(upper, at) >= precision_along(lower, at) for at in ends)
        assert rs.sweep(y, a, sample_weight=w).dominates(rs.sweep(y, b)) == in_pr


def test_dominance_does_not_order_step_average_precision():
    y = [1, 1, 1, 0, 0, 0, 0, 0]
    upper, lower = rs.sweep(y, [3, 2, 2, 2, 2, 2, 2, 1]), rs.sweep(y, [3, 2, 1, 2, 2, 1, 1, 1])
    assert upper.dominates(lower)
    assert not lower.dominates(upper)
    assert [upper.average_precision(), lower.average_precision()] == close([13 / 21, 5 / 8])
    assert upper.average_precision(method="integral") > lower.average_precision(method="integral")


def test_the_report_says_where_each_curve_leads(blocks):
    y = [1, 0, 0, 0, 0, 1]
    report = rs.evaluate(y, {"sure": [6, 5, 4, 3, 2, 1], "flat": [1] * 6, "best": y})
    crossing = report.crossings[0]
    assert [(x.model, x.fpr_low, x.fpr_high) for x in crossing.leads] == [
        ("sure", 0, 0.5),
        ("flat", 0.5, 1),
    ]
    text = " ".join(str(report).split())
    assert "sure leads at FPR 0 to 0.5; flat leads at FPR 0.5 to 1" in text
    assert "best is nowhere below that of sure" in text


@given(brute.rows(both_classes=True, weights=False))
def test_ten_times_the_negatives(rows):
    copies = np.where(rows.y, 1, 10)
    sw, diluted = rs.sweep(rows.y, rows.s), rs.sweep(rows.y.repeat(copies), rows.s.repeat(copies))
    assert diluted.roc_curve().fpr.tolist() == sw.roc_curve().fpr.tolist()
    assert diluted.roc_curve().tpr.tolist() == sw.roc_curve().tpr.tolist()
    assert (diluted.pr_curve().precision <= sw.pr_curve().precision).all()
    restated = sw.at_prevalence(diluted.prevalence)
    assert restated.pr_curve().precision == close(diluted.pr_curve().precision)
    for method in ("step", "integral", "voc", "coco"):
        assert restated.average_precision(method=method) == close(
            diluted.average_precision(method=method)
        )
    t = rows.s[0]
    assert restated.at(t).npv() == close(diluted.at(t).npv())
    assert restated.at(t).normalized("total") == close(diluted.at(t).normalized("total"))


@given(brute.rows(both_classes=True), st.floats(0.01, 0.99))
def test_partial_areas_add_up(blocks, rows, cut):
    sw = rs.sweep(rows.y, rows.s, sample_weight=rows.w)
    for axis in ("fpr", "tpr"):
        parts = [sw.roc_auc(**{axis: ends}) for ends in ((0, cut), (cut, 1))]
        assert sum(parts) == close(brute.auc(rows))


@given(brute.rows(both_classes=True, most=8))
def test_the_integral_matches_quadrature(rows):
    curve = points(rows)
    pieces = [(a[0], b[0]) for a, b in itertools.pairwise(curve) if b[0] > a[0]]
    area = sum(
        integrate.quad(lambda at: float(precision_along(curve, Fraction(at))), low, high)[0]
        for low, high in pieces
    )
    ours = rs.sweep(rows.y, rows.s, sample_weight=rows.w).average_precision(method="integral")
    assert ours == close(area / pieces[-1][1], 1e-7)


@given(brute.rows(weights=False), st.integers(0, 9))
def test_detection_forms_compare_recall_exactly(blocks, rows, missed):
    sw, objects = rs.sweep(rows.y, rows.s), int(rows.y.sum()) + missed
    if not objects:
        assert np.isnan(sw.average_precision(method="coco"))
        return

    precisions = [(tp / objects, tp / (tp + fp)) for tp, fp in points(rows)[1:]]

    def best(recall):
        return max((precision for reached, precision in precisions if reached >= recall), default=0)

    grids = {
        "voc11": [Fraction(i, 10) for i in range(11)],
        "coco": [Fraction(i, 100) for i in range(101)],
        "voc": [Fraction(i, objects) for i in range(1, objects + 1)],
    }
    for method, grid in grids.items():
        expected = Fraction(sum(map(best, grid))) / len(grid)
        assert sw.average_precision(method=method, missed=missed) == close(expected)
    step = (brute.average_precision(rows) or 0) * Fraction(objects - missed, objects)
    assert sw.average_precision(missed=missed) == close(step)


def test_distances_and_other_curves(blocks):
    y, s = brute.binormal(np.random.default_rng(0), 30, 50)
    p = (1 / (1 + np.exp(-s))).round(1)
    sw = rs.sweep(y, p)
    assert sw.gini() == close(2 * sk.roc_auc_score(y, p) - 1)
    distance = stats.ks_2samp(p[y == 1], p[y == 0]).statistic
    assert [sw.ks(), rs.sweep(y, -p).ks()] == close([distance] * 2)
    fpr, tpr, _ = sk.roc_curve(y, p, drop_intermediate=False)
    assert np.interp(sw.equal_error_rate(), fpr, tpr) == close(1 - sw.equal_error_rate())
    assert sw.det_curve().fnr == close(1 - tpr)
    assert sw.metric("partial_auc", max_fpr=0.3) == close(sk.roc_auc_score(y, p, max_fpr=0.3))
    gain = sw.gain_curve()
    assert gain.lift[1:] == close(tpr[1:] / [(p >= t).mean() for t in gain.threshold[1:]])
    benefit = sw.net_benefit([0.6])
    assert benefit.net_benefit == close([np.mean((p >= 0.6) * np.where(y, 1, -1.5))])
    assert benefit.treat_all == close([np.mean(np.where(y, 1, -1.5))])


def test_a_report_at_another_prevalence():
    y, s = brute.binormal(np.random.default_rng(0), 30, 50)
    p = 1 / (1 + np.exp(-s))
    restated = rs.evaluate(y, p, prevalence=0.02)
    weighted = rs.evaluate(y, p, sample_weight=np.where(y, 0.02 / 30, 0.98 / 50))
    for name, estimate in weighted.models["model"].metrics.items():
        assert restated[name].value == close(estimate.value), name
    assert "by guessing 0.020" in " ".join(str(restated).split())


def test_reference_areas(reference):
    for y, s, answers in reference.scores():
        sw = rs.sweep(y, s)
        for key, expected in answers.items():
            if key.startswith("pauc") and expected is not None:
                _, axis, low, high, form, *_ = key.split("_")
                ends = {axis: (float(low), float(high))}
                assert sw.roc_auc(**ends, standardize=form == "mcclish") == close(expected), key
        assert sw.average_precision(method="integral") == close(answers["pr_area_integral"])
        if not answers["has_mixed_class_ties"]:
            keys = {"voc": "ap_voc_all_point", "voc11": "ap_voc11_exact_grid", "coco": "ap_coco101"}
            for method, key in keys.items():
                assert sw.average_precision(method=method) == close(answers[key])
    answers = reference.answers["pathology.csv"]["labels"]
    cm = rs.Confusion(answers["confusion"], pos_label=0).at_prevalence(0.25)
    assert {"ppv": cm.precision(), "npv": cm.npv()} == close(answers["ppv_npv_at_prevalence_0.25"])


@given(two_models, st.integers(0, 3))
def test_missed_positives_are_those_that_no_threshold_reaches(rows, missed):
    y, score, _ = rows
    sweep = rs.sweep(y, score)
    curve = sweep.pr_curve(missed=missed)
    whole = rs.sweep([*y, *[1] * missed, 0], [*score, *[-1] * (missed + 1)]).pr_curve()
    for name in whole:
        assert curve[name] == close(whole[name][:-1])
    area = np.diff(curve.recall, prepend=0) @ curve.precision
    assert sweep.average_precision(missed=missed) == close(area)


@pytest.mark.parametrize("nothing", [[], np.zeros(0), np.zeros(0, bool)])
def test_a_detector_that_found_nothing(nothing):
    empty, some = pickle.loads(pickle.dumps(rs.sweep(nothing, nothing))), rs.sweep([0, 1], [1, 2])
    for method in ("step", "integral", "voc", "voc11", "coco"):
        assert empty.average_precision(method=method, missed=3) == 0
    assert np.isnan(empty.average_precision())
    assert len(empty.pr_curve(missed=3)) == 0
    assert sum([empty, empty, some, empty]).average_precision(missed=1) == 0.5
    assert repr(empty) == "Sweep of no rows"
    for use in (rs.Sweep.roc_auc, rs.Sweep.roc_curve, rs.choose_threshold, some.dominates):
        with pytest.raises(rs.InputError, match="y_true is empty"):
            use(empty)
    with pytest.raises(rs.InputError, match="y_true is empty"):
        rs.interval(empty, "roc_auc")
    with pytest.raises(rs.InputError, match="y_true is empty"):
        rs.sweep(nothing, [0.5])
    with pytest.raises(rs.InputError, match="not a count"):
        empty.pr_curve(missed=-1)
