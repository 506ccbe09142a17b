"""Metrics as plain floats: `score`, its twins on a Report and an Accumulator, and `scorer`."""

import math
import pickle
import re
import warnings

import numpy as np
import pytest
from brute import calibrated, close, multiclass
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.svm import LinearSVC

import rocsolid as rs
from rocsolid.evaluation import sources
from rocsolid.measures.registry import METRICS

Y, P = calibrated(300)
CLASSES, SCORES = multiclass(np.random.default_rng(1), 200, 4)
BARE = [name for name, one in METRICS.items() if one.reads == "counts" and not one.options]


def test_the_values_are_plain_floats_that_scikit_learn_gives():
    found = rs.score(Y, P, metrics=["roc_auc", "f1_macro", "log_loss"], prefix="val/")
    assert found == {
        "val/roc_auc": close(sk.roc_auc_score(Y, P)),
        "val/f1_macro": close(sk.f1_score(Y, P >= 0.5, average="macro")),
        "val/log_loss": close(sk.log_loss(Y, P)),
    }
    assert {type(value) for value in found.values()} == {float}


@given(
    st.lists(st.tuples(st.booleans(), st.sampled_from([0, 0.2, 0.5, 0.7, 1])), min_size=1),
    st.sampled_from([bool, np.int64, np.uint8]),
    st.sampled_from([np.float32, np.float64]),
)
def test_the_short_way_for_numpy_agrees_with_a_report(rows, kind, width):
    y, p = np.array(rows).T
    y, p, names = y.astype(kind), p.astype(width), ["roc_auc", "average_precision", *BARE]
    report = rs.evaluate(y, p)
    expected = {name: report[name].value for name in names}
    assert rs.score(y, p, metrics=names) == pytest.approx(expected, abs=1e-12, nan_ok=True)


@pytest.mark.parametrize(
    ("y", "scores", "names"),
    [
        (Y, P, None),
        (Y, P, "brier, fbeta(beta=2), recall.low, net_benefit(risk=0.2), calibration_slope"),
        (CLASSES, SCORES, None),
        (CLASSES, SCORES, ["top_k_accuracy(k=2)", "iou(each=class)", "roc_auc(each=class)"]),
        (CLASSES, SCORES, {"mean IoU": "iou_macro", "worst": "recall(label=3)"}),
    ],
)
def test_all_three_give_the_same(y, scores, names):
    acc = rs.Accumulator()
    acc.update(y[:70], scores[:70])
    acc.update(y[70:], scores[70:])
    found = rs.score(y, scores, metrics=names, prefix="a/")
    assert rs.evaluate(y, scores).score(names, prefix="a/") == pytest.approx(found)
    assert acc.score(names, prefix="a/") == pytest.approx(found)


def test_keys_suit_the_trackers():
    y = ["a b", "é/ü", "..", "a b"]
    names = ["fbeta_macro(beta=0.5)", "recall(each=class)", "accuracy(each=site)", "accuracy.low"]
    found = rs.score(
        y,
        y_pred={"new: 1": y, "old": y[::-1]},
        by={"site": [1, 1, 2, 2]},
        metrics=names,
        prefix="/val set/",
    )
    assert [key.removeprefix("val_set/old/") for key in found if "/old/" in key] == [
        *("fbeta_macro_beta_0.5", "recall_class__.", "recall_class_a_b", "recall_class_é_ü"),
        *("accuracy_site_1", "accuracy_site_2", "accuracy_low"),
    ]
    assert found["val_set/new_1/accuracy_site_2"] == 1
    assert all(re.fullmatch(r"[\w.\-]+(/[\w.\-]+)*", key) and ".." not in key for key in found)


def test_one_key_never_names_two_numbers():
    with pytest.raises(rs.InputError, match="'recall_class_a_b' would name two"):
        rs.score(["a b", "a/b"], y_pred=["a b", "a b"], metrics="recall(each=class)")
    found = rs.score(["C", "C++", "C#"], y_pred=["C", "C++", "C"], metrics="recall(each=class)")
    assert found == {"recall_class_C": 1, "recall_class_Csharp": 0, "recall_class_Cplusplus": 1}
    assert rs.score(Y, P, metrics=["f1", "f1"]).keys() == {"f1"}


def test_a_difference_has_its_key():
    report = rs.evaluate(Y, {"new": P, "old": P.round()})
    expected = {"roc_auc_minus_old": report["roc_auc(minus=old)"].value}
    assert rs.score(Y, {"new": P, "old": P.round()}, metrics="roc_auc(minus=old)") == expected


def test_nothing_else_is_computed(monkeypatch):
    asked, summarize = [], sources.PartitionedRows.summarize

    def spy(self, wants, *others):
        asked.extend(type(need).__name__ for need in wants)
        summarize(self, wants, *others)

    monkeypatch.setattr(sources.PartitionedRows, "summarize", spy)
    rs.score(Y, [*(10 * P)], metrics="roc_auc")
    rs.score(CLASSES, SCORES, metrics="f1_macro")
    assert asked == ["Areas", "OutcomeSums"]


@pytest.mark.parametrize(
    ("y", "options", "words"),
    [
        (Y, {"y_score": 10 * P - 5}, "chosen on this same data"),
        (Y, {"y_score": P, "logits": True}, "could all be probabilities"),
        (list("aabc"), {"y_pred": list("aab?")}, "invalid='wrong'"),
    ],
)
def test_what_a_report_would_say_is_a_warning(y, options, words):
    with pytest.warns(UserWarning, match=words):
        rs.score(y, metrics="f1_macro", **options)


def test_margins_need_no_threshold_for_an_area():
    with warnings.catch_warnings(action="error"):
        assert rs.score(Y, 10 * P - 5, metrics="roc_auc") == rs.score(Y, P, metrics="roc_auc")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"metrics": []}, "is empty"),
        ({"metrics": "roc_acu"}, "roc_auc"),
        ({"metrics": [sk.f1_score]}, "takes names"),
        ({"metrics": 3}, "not an expression"),
        ({"metrics": "f1", "prefix": None}, "a short text"),
        ({"metrics": {"x" * 300: "f1"}}, "250 characters"),
        ({"metrics": "f1", "by": {"sex": Y}}, r"accuracy\(each=sex\)"),
        ({"metrics": "f1(label=7)"}, "no class"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(rs.InputError, match=words):
        rs.score(Y, P, **options)


def test_an_undefined_metric_is_nan():
    assert math.isnan(rs.score(np.zeros(3, int), P[:3], metrics="roc_auc")["roc_auc"])


def test_an_estimate_acts_as_its_value():
    low, high = rs.Estimate(0.4, 0.1, 0.9), rs.Estimate(0.61)
    assert low < high <= 0.61 and high > np.float32(0.5) and np.float64(0.5) > low >= 0
    assert max([low, high]) is high and sorted([high, 0.5, low]) == [low, 0.5, high]
    assert (round(high, 1), round(high), f"{high:.0%}") == (0.6, 1, "61%")
    assert not rs.Estimate(math.nan) > -math.inf
    with pytest.raises(TypeError):
        _ = low < "0.5"


X, TWO = make_classification(120, 6, random_state=0, flip_y=0.2)
X3, THREE = make_classification(150, 6, n_informative=4, n_classes=3, random_state=0)


@pytest.mark.parametrize(
    ("ours", "theirs", "model", "rows"),
    [
        ("roc_auc", "roc_auc", LinearSVC(), (X, TWO)),
        ("roc_auc", "roc_auc", LogisticRegression(), (X, np.array(["ham", "spam"])[TWO])),
        (
            "average_precision",
            "average_precision",
            RandomForestClassifier(5, random_state=0),
            (X, TWO),
        ),
        ("log_loss", "neg_log_loss", LogisticRegression(), (X3, THREE)),
        ("f1_macro", "f1_macro", LinearSVC(), (X3, THREE)),
        ("roc_auc_macro", "roc_auc_ovr", LogisticRegression(), (X3, THREE)),
        (
            "roc_auc_macro",
            "roc_auc",
            RandomForestClassifier(5, random_state=0),
            make_multilabel_classification(90, n_classes=3, random_state=0),
        ),
    ],
)
def test_a_scorer_agrees_with_scikit_learns(ours, theirs, model, rows):
    scoring = {"ours": pickle.loads(pickle.dumps(rs.scorer(ours))), "theirs": theirs}
    found = cross_validate(model, *rows, scoring=scoring, cv=3, error_score="raise")
    assert found["test_ours"] == pytest.approx(found["test_theirs"])


def test_a_grid_search_takes_several_metrics_and_weights():
    weight = np.random.default_rng(0).uniform(0.1, 2, len(X))

    def search(scoring):
        grid = GridSearchCV(LogisticRegression(), {"C": [1e-3, 1]}, scoring=scoring, refit=False)
        return grid.fit(X, TWO, sample_weight=weight).cv_results_

    ours, theirs = search(rs.scorer(["f1", "log_loss"])), search(["f1", "neg_log_loss"])
    for key in ("mean_test_f1", "mean_test_neg_log_loss"):
        assert ours[key] == pytest.approx(theirs[key])


def test_a_scorer_takes_a_positive_class_and_a_threshold():
    model = LogisticRegression().fit(X, TWO)
    p = model.predict_proba(X)[:, 0]
    assert rs.scorer("average_precision", pos_label=0)(model, X, TWO) == close(
        sk.average_precision_score(TWO == 0, p)
    )
    assert rs.scorer("recall", pos_label=0, threshold=0.8)(model, X, TWO) == close(
        sk.recall_score(TWO == 0, p >= 0.8)
    )
    with pytest.raises(rs.InputError, match="Did you mean 'pos_label'"):
        rs.scorer("recall", poslabel=0)
