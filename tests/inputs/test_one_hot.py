"""One-hot truth beside rows that add up to 1 is one class a row."""

import pickle

import brute
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import rocsolid as rs
from rocsolid.measures.registry import METRICS


def rows(classes):
    y, p = brute.multiclass(np.random.default_rng(0), 90, classes, None)
    return y, np.eye(classes, dtype=int)[y], p


def accumulated(truth, p, **options):
    acc = rs.Accumulator(**options)
    for at in np.array_split(np.arange(len(p)), 3):
        acc.update(truth[at], p[at])
        acc = pickle.loads(pickle.dumps(acc))
    return acc.report()


def test_the_top_class_is_the_prediction():
    report = rs.evaluate(np.eye(3), [[0.4, 0.3, 0.3], [0.3, 0.4, 0.3], [0.1, 0.1, 0.8]])
    assert (report.task, report["accuracy"].value) == ("multiclass", 1)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("options", [{}, {"pos_label": 0, "threshold": 0.3}, {"softmax": True}])
@pytest.mark.parametrize("route", [rs.evaluate, accumulated])
def test_it_gives_the_report_of_its_labels(classes, options, route):
    y, hot, p = rows(classes)
    scores = np.log(p) + 3 if "softmax" in options else p
    assert route(hot, scores, **options).to_dict() == route(y, scores, **options).to_dict()


def test_columns_are_matched_by_name_and_predictions_may_be_of_either_form():
    y, hot, p = rows(3)
    names = np.array(["z", "a", "m"])
    wanted = rs.evaluate(names[y], p, y_pred=names[y[::-1]], labels=names).to_dict()
    truth, scores = (pd.DataFrame(own, columns=names) for own in (hot, p))
    for predicted in (hot[::-1], names[y[::-1]]):
        assert rs.evaluate(truth, scores[["m", "z", "a"]], y_pred=predicted).to_dict() == wanted


@pytest.mark.parametrize("labels", [[0, 1], ["cat", "dog"], [0, 1, 2, 3]])
@pytest.mark.parametrize("route", [rs.evaluate, accumulated])
def test_every_name_of_a_multilabel_report_still_answers(labels, route):
    y, hot, p = rows(len(labels))
    report, multilabel = (route(hot, scores, labels=labels) for scores in (p, p / 2))
    assert multilabel.task == "multilabel"
    ways = [{}, {"each": "class"}, {"label": labels[0]}, {"average": "micro"}, {"average": "macro"}]
    # Those of calibration are newer than the release that read one-hot truth as multilabel.
    left_out = (
        "ks",
        "equal_error_rate",
        "calibration_slope",
        "calibration_intercept",
        "observed_expected",
    )
    for name in (n for n, metric in METRICS.items() if n not in left_out and not metric.options):
        for way in ways:
            try:
                multilabel.get(name, **way)
            except rs.InputError:
                continue
            found = report.get(name, **way)
            assert all(e.value == e.value for e in (found.values() if "each" in way else [found]))
    top = p.argmax(axis=1)
    assert report["subset_accuracy"].value == pytest.approx(sk.accuracy_score(y, top))
    wrong = sk.hamming_loss(hot, np.eye(len(labels))[top])
    assert report["hamming_loss"].value == pytest.approx(wrong)
    area = sk.average_precision_score(hot, p, average="micro")
    assert report["average_precision_micro"].value == pytest.approx(area)


@pytest.mark.parametrize("classes", [2, 3])
def test_and_so_do_gates(classes):
    _, hot, p = rows(classes)
    require = ["subset_accuracy>0.1", "hamming_loss(each=slice)<0.9", "roc_auc_macro.low>0.5"]
    report = rs.evaluate(hot, p, by=np.arange(90) % 2, cluster=np.arange(90) // 2, require=require)
    assert [gate.passed for gate in report.gates] == [True] * 4
    assert (
        report.gates[-1].value
        < sk.roc_auc_score(hot, p)
        == pytest.approx(pickle.loads(pickle.dumps(report))["roc_auc_macro"].value)
    )


@pytest.mark.parametrize("route", [rs.evaluate, accumulated])
@pytest.mark.parametrize("row", [0, -1])
def test_one_other_row_makes_them_all_multilabel(route, row):
    _, hot, p = rows(3)
    assert route(hot, p, threshold=0.3).task == "multilabel"
    hot[row] = 1
    report = route(hot, p)
    assert report.task == "multilabel"
    assert report["accuracy"].value == pytest.approx(sk.accuracy_score(hot, p >= 0.5))


def test_a_missing_indicator_is_refused():
    with pytest.raises(rs.InputError, match="missing value"):
        rs.evaluate(np.array([[1, pd.NA], [0, 1]], object), np.eye(2))


def test_the_summaries_read_it_so_too():
    y, hot, p = rows(3)
    assert rs.class_sweeps(hot, p).top_k_accuracy(1) == pytest.approx(np.mean(p.argmax(1) == y))
    assert rs.sweep(hot, p, pos_label=2).roc_auc() == pytest.approx(
        sk.roc_auc_score(y == 2, p[:, 2])
    )
    assert rs.calibration(hot, p).brier == rs.calibration(y, p).brier
    both = rs.class_sweeps(hot, p) + rs.class_sweeps(1 - hot, p)
    assert both.roc_auc() == pytest.approx(0.5)
