import dataclasses
import json
import pickle

import brute
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from brute import close
from sklearn import metrics as sk

import rocsolid as rs
from rocsolid.report.metrics import baseline
from rocsolid.results.text import width


@pytest.fixture
def binary():
    y, logits = brute.binormal(np.random.default_rng(0), 80, 120, 2)
    return y, 1 / (1 + np.exp(1 - logits))


def codes(report):
    return [finding.code for finding in report.findings]


def test_binary_report_matches_scikit_learn(blocks, binary):
    y, p = binary
    w = np.random.default_rng(0).integers(3, size=len(y)) / 2
    report = rs.evaluate(y, p, sample_weight=w)
    assert (report.task, report.rows, report.positive) == ("binary", np.count_nonzero(w), 1)
    assert report["roc_auc"].value == close(sk.roc_auc_score(y, p, sample_weight=w))
    assert report["mcc"].value == close(sk.matthews_corrcoef(y, p >= 0.5, sample_weight=w))
    expected = sk.fbeta_score(y, p >= 0.5, beta=2, sample_weight=w)
    assert report["fbeta(beta=2)"].value == report.get("fbeta", beta=2).value == close(expected)
    assert report.get("recall", label=0).value == report["specificity"].value


def test_the_threshold_is_the_users_then_the_labels_then_a_half_then_youdens(binary):
    y, p = binary

    def rule(report):
        return report.models["model"].rule[:2]

    assert rule(rs.evaluate(y, p, y_pred=y, threshold=0.3)) == ("given", 0.3)
    assert rs.evaluate(y, p, y_pred=y)["accuracy"].value == 1
    assert rule(rs.evaluate(y, p)) == ("default", 0.5)
    tuned = rs.evaluate(y, p * 10)
    fpr, tpr, thresholds = sk.roc_curve(y, p * 10)
    assert rule(tuned) == ("tuned", thresholds[np.argmax(tpr - fpr)])
    assert "tuned-threshold" in codes(tuned)


def test_threshold_and_direction_by_model(binary):
    y, p = binary
    report = rs.evaluate(
        y,
        {"up": p, "down": -p},
        threshold={"up": 0.4, "down": -0.4},
        lower_is_positive={"down": True},
    )
    assert report.models["up"].confusion.tolist() == report.models["down"].confusion.tolist()
    assert report["roc_auc(model=up)"].value == report.get("roc_auc", model="down").value
    with pytest.raises(rs.InputError, match="Name one"):
        report["roc_auc"]
    with pytest.raises(rs.InputError, match="'side'"):
        rs.evaluate(y, {"up": p}, threshold={"side": 1})


def test_the_positive_class_may_sort_first(binary):
    y, p = binary
    names = np.where(y, "fraud", "ok")
    expected = rs.evaluate(y, p).models["model"].metrics
    for scores in (p, np.c_[p, 1 - p]):
        report = rs.evaluate(names, scores, pos_label="fraud")
        for name, estimate in report.models["model"].metrics.items():
            assert estimate.value == close(expected[name].value)
    with pytest.raises(rs.InputError, match="pos_label"):
        rs.evaluate(names, p)


def test_one_class_is_undefined_with_a_reason():
    for report in (
        rs.evaluate([0, 0], [0.1, 0.9]),
        rs.evaluate(["a", "a"], [0.1, 0.9], pos_label="a"),
    ):
        assert np.isnan(report["roc_auc"].value)
        assert "one class" in report["roc_auc"].reason
        assert report["accuracy"].value == 0.5
        entry = report.to_dict()["models"]["model"]["metrics"]["roc_auc"]
        assert entry["value"] is None
        assert entry["reason"]


def test_multiclass_report():
    y, p = brute.multiclass(np.random.default_rng(0), 200, 4)
    report = rs.evaluate(y, np.c_[p, np.zeros(200)])
    assert report.labels == (0, 1, 2, 3, 4)
    assert report["roc_auc_macro"].value == close(sk.roc_auc_score(y, p, multi_class="ovr"))
    assert report["f1_macro"].value == close(sk.f1_score(y, p.argmax(1), average="macro"))
    assert report["top_k_accuracy(k=3)"].value == close(sk.top_k_accuracy_score(y, p, k=3))
    assert report["roc_auc(label=2)"].value == close(sk.roc_auc_score(y == 2, p[:, 2]))
    assert report.findings[codes(report).index("class-never-present")].numbers["labels"] == [4]
    baselines = [
        baseline(report, f"average_precision_{kind}") for kind in ("macro", "micro", "weighted")
    ]
    assert baselines == close([1 / 4, 1 / 5, ((np.bincount(y) / 200) ** 2).sum()])
    logits = np.log(p) + np.arange(200)[:, None] % 5
    assert "looks-like-logits" in codes(rs.evaluate(y, logits))
    softened = rs.evaluate(y, logits, softmax=True)
    assert softened["roc_auc_macro"].value == close(report["roc_auc_macro"].value)


def test_one_class_against_the_rest():
    y, p = brute.multiclass(np.random.default_rng(0), 200, 4)
    report = rs.evaluate(y, p, pos_label=2)
    assert report.labels == ("not 2", 2)
    assert report["roc_auc"].value == close(sk.roc_auc_score(y == 2, p[:, 2]))
    assert report["f1"].value == close(sk.f1_score(y == 2, p.argmax(1) == 2))
    assert "one-vs-rest" in codes(report)


def test_labels_alone_need_no_positive_class():
    report = rs.evaluate(["cat", "dog", "dog"], y_pred=["cat", "cat", "dog"])
    assert (report.task, report.positive) == ("binary", None)
    assert report["recall(label=dog)"].value == 0.5
    with pytest.raises(rs.InputError, match="needs scores"):
        report["roc_auc"]


def test_multilabel_report():
    rng = np.random.default_rng(0)
    y = rng.random((100, 3)) < 0.4
    p = (rng.random((100, 3)) + 0.5 * y) / 1.5
    report = rs.evaluate(y, p, labels=["a", "b", "c"])
    assert report.task == "multilabel"
    assert report["hamming_loss"].value == close(sk.hamming_loss(y, p >= 0.5))
    assert report["average_precision_macro"].value == close(sk.average_precision_score(y, p))
    assert report.to_dict()["models"]["model"]["confusion"] == (
        sk.multilabel_confusion_matrix(y, p >= 0.5).tolist()
    )
    assert "Subset accuracy" in str(report)
    assert "tuned-threshold" in codes(rs.evaluate(y, p * 5))


def test_reports_are_immutable_picklable_and_convert(binary):
    report = pickle.loads(pickle.dumps(rs.evaluate(*binary, threshold=np.inf)))
    with pytest.raises(dataclasses.FrozenInstanceError):
        report.rows = 1
    with pytest.raises(TypeError):
        report.models["model"].metrics["f1"] = None
    assert (
        json.loads(json.dumps(report.to_dict(), allow_nan=False))["models"]["model"]["threshold"]
        == "inf"
    )
    frame = report.to_pandas()
    assert frame.loc[frame.metric == "roc_auc", "value"].item() == report["roc_auc"].value
    assert pa.table(report).num_rows == len(frame)


@pytest.mark.parametrize("classes", [2, 3, 12, 1000])
def test_text_fits_a_terminal_and_stays_short(classes):
    y, p = brute.multiclass(np.random.default_rng(0), 3000, classes)
    labels = [f"{'很长的类别名称' * 5}\x1b[2J\n{number}" for number in range(classes)]
    models = {f"model {'x' * 50} {number}": p for number in range(3)}
    positive = labels[1] if classes == 2 else None
    text = str(rs.evaluate(np.array(labels)[y], models, labels=labels, pos_label=positive))
    assert max(map(width, text.splitlines())) <= 80
    assert len(text.splitlines()) < 330
    assert "\x1b" not in text


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_data_frames(binary, make):
    y, p = binary
    report = rs.evaluate_table(make({"id": np.arange(len(y)), "label": y, "score": p}))
    assert report["roc_auc"].value == rs.sweep(y, p).roc_auc()
    assert list(report.models) == ["score"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("recall(label=In Situ)", "quote a name"),
        ("recall(label='a)", "not closed"),
        ("recall.lo", r"\.low or \.high"),
        ("recall(label=1, label=0)", "twice"),
        ("__import__('os').system('x')", "Cannot read"),
        ("fbeta", "needs beta"),
        ("f1(beta=2)", "no option"),
        ("recall(label=7)", "no class '7'"),
    ],
)
def test_bad_expressions(binary, text, problem):
    with pytest.raises(rs.InputError, match=problem):
        rs.evaluate(*binary)[text]
