import brute
import numpy as np
import pandas as pd
import pytest
from brute import calibrated, close

import rocsolid as rs


def test_reference_folds(reference):
    for frame, setup, answers in reference.having("by_fold"):
        scores, fold = (
            frame[setup["probability_columns"]].to_numpy(),
            frame.get("fold", frame.get("Resample")),
        )
        report = rs.evaluate(
            frame[setup["truth"]],
            scores,
            y_pred=frame.pred,
            labels=setup["classes"],
            by={"f": fold},
        )
        for ours, theirs in (("f1_macro", "f1_macro"), ("roc_auc_ovo", "auc_ovo_macro")):
            assert {str(k): e.value for k, e in report[f"{ours}(each=f)"].items()} == close(
                answers[theirs]
            )


def three_tasks():
    rng = np.random.default_rng(0)
    y, p = brute.multiclass(rng, 90, 3, 0)
    return {
        "binary": (y == 0, p[:, 0]),
        "multiclass": (y, p),
        "multilabel": (np.eye(3)[y] + (p > 0.7) > 0, p),
    }


DESIGNS = {
    "plain": {},
    "weights": {"sample_weight": np.arange(90) % 7 * 10.0 ** (np.arange(90) % 3 * 9)},
    "clusters": {"cluster": np.arange(90) // 5},
}


@pytest.mark.parametrize("design", [*DESIGNS, "prevalence"])
@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel"])
def test_a_slice_is_the_report_on_its_rows(blocks, task, design):
    (y, p), by = three_tasks()[task], np.arange(90) % 3
    fixed = {"prevalence": 0.1} if design == "prevalence" and task == "binary" else {}
    columns = DESIGNS.get(design, {})
    report = rs.evaluate(y, {"a": p, "b": p**2}, by={"fold": by}, **columns, **fixed)
    for part in report.slices:
        at = by == part.value
        alone = rs.evaluate(
            y[at], {"a": p[at], "b": p[at] ** 2}, **{k: v[at] for k, v in columns.items()}, **fixed
        )
        assert (part.rows, part.prevalence) == (
            alone.rows,
            close(alone.prevalence) if task == "binary" else None,
        )
        ours, theirs = part.models["a"], alone.models["a"]
        assert ours.confusion == close(theirs.confusion)
        for mine, its in zip([ours, *ours.classes], [theirs, *theirs.classes], strict=True):
            for name, e in mine.metrics.items():
                other = its.metrics[name]
                assert [e.value, e.low, e.high] == close(
                    [other.value, other.low, other.high], 1e-8
                ), name
        for c in alone.comparisons:
            gap = report.get(c.metric, model="a", minus="b", slice={"fold": part.value})
            assert [gap.value, gap.low] == close([c.difference, c.low], 1e-8)


def test_metrics_without_a_closed_form_are_resampled_in_pairs_and_slices():
    y, p = calibrated(200)
    report = rs.evaluate(y, {"good": p, "noise": np.roll(p, 1)}, by=np.arange(200) % 2)
    assert report["ks(model=good, minus=noise).low"] > 0
    assert report["ks(model=good, slice=1)"].value == close(rs.sweep(y[1::2], p[1::2]).ks())


def test_slices_share_the_threshold_and_survive_one_class():
    y, p = calibrated(300)
    month = np.where(np.arange(300) < 20, "jan", np.where(np.arange(300) % 2, "feb", "mar"))
    y[:20] = 0
    report = rs.evaluate(y, p * 10, by=pd.Series(month, name="month"))
    assert {part.models["model"].threshold for part in report.slices} == {
        report.models["model"].threshold
    }
    assert "one class" in report.get("roc_auc", slice={"month": "jan"}).reason
    others = [report[f"roc_auc(month={name})"].value for name in ("feb", "mar")]
    summary = report.slice_summaries[0]
    assert [summary.mean, summary.sd, summary.slices] == close(
        [np.mean(others), np.std(others, ddof=1), 2]
    )
    assert "undefined in 1 slice" in " ".join(str(report).split())


def test_a_slice_that_lacks_a_class_has_the_intervals_of_its_own_rows():
    rng = np.random.default_rng(0)
    fold = np.arange(200) % 2
    y = rng.integers(3 + fold)
    scores = rng.dirichlet(np.ones(4), 200) + 0.3 * np.eye(4)[y]
    sliced = rs.evaluate(y, scores, by=fold).slices[0].models["model"].metrics
    alone = rs.evaluate(y[::2], scores[::2], labels=range(4)).models["model"].metrics
    for name in ("roc_auc_macro", "roc_auc_weighted", "average_precision_macro", "roc_auc_ovo"):
        assert sliced[name].low == pytest.approx(alone[name].low), name
