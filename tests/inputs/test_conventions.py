"""Logits, a truth to ignore, axes of classes, and thresholds by label."""

import numpy as np
import pandas as pd
import pytest
from brute import close
from designs import GROUP, among, codes, each_design
from scattered import assert_same
from scipy import special
from sklearn import metrics as sk

import rocsolid as rs

RNG = np.random.default_rng(0)
Y, CLASSES = RNG.integers(0, 2, 240), RNG.integers(0, 4, 240)
LOGIT = RNG.normal(size=240) * 2 + 2 * Y - 1
LOGITS = RNG.normal(size=(240, 4)) + 2 * np.eye(4)[CLASSES] + RNG.normal(size=(240, 1)) * 9
SETS = RNG.integers(0, 2, (240, 3))
SET_LOGITS = RNG.normal(size=(240, 3)) + 2 * SETS - 1
UNLABELLED = RNG.random((240, 3)) < 0.35


def numbers(report):
    """Every estimate and matrix of a report's models and slices."""
    found = report.to_dict()
    for part in (found, *found["slices"]):
        for model in part["models"].values():
            model.pop("mistakes")
    return [found[key] for key in ("rows", "models", "slices", "comparisons")]


@each_design
@pytest.mark.parametrize(
    ("y", "logits", "chances"),
    [
        (Y, LOGIT, special.expit(LOGIT)),
        (Y, np.c_[LOGITS[:, 0], LOGITS[:, 0] + LOGIT], special.expit(LOGIT)),
        (CLASSES, LOGITS, special.softmax(LOGITS, axis=1)),
        (SETS, SET_LOGITS, special.expit(SET_LOGITS)),
    ],
    ids=["one", "two", "classes", "multilabel"],
)
def test_logits_give_the_report_of_their_probabilities(y, logits, chances, design):
    found, expected = (
        rs.evaluate(y, own, by=GROUP % 2, logits=flag, **design)
        for own, flag in ((logits, True), (chances, False))
    )
    assert_same(numbers(found), numbers(expected))
    assert codes(found).keys() == codes(expected).keys()
    assert [one.position for one in found.models["model"].mistakes] == [
        one.position for one in expected.models["model"].mistakes
    ]


def test_saturation_makes_no_ties():
    y, logit = [0, 1, 0, 1], np.array([-900, -800, 800, 900], np.float32)
    found = rs.score(y, logit, logits=True, metrics="roc_auc, log_loss, accuracy")
    assert found == {"roc_auc": 0.75, "log_loss": 400, "accuracy": 0.5}
    logits = [[900, 0, 0], [800, 0, 0], [0, 0, 700], [0, 0, 800]]
    found = rs.score([0, 1, 1, 2], logits, logits=True, metrics="roc_auc(each=class)")
    assert (found["roc_auc_class_0"], found["roc_auc_class_2"]) == (1, 1)


def test_a_threshold_on_logits_is_a_probability():
    report = rs.evaluate(Y, LOGIT, logits=True, threshold=0.8)
    assert report["recall"].value == close(sk.recall_score(Y, special.expit(LOGIT) >= 0.8))
    with pytest.raises(rs.InputError, match=r"For a logit of 0, give 0\.5"):
        rs.evaluate(Y, LOGIT, logits=True, threshold=0)


@pytest.mark.parametrize(
    ("y", "chances"), [(Y, special.expit(LOGIT)), (CLASSES, special.softmax(LOGITS, axis=1))]
)
def test_probabilities_given_as_logits_are_doubted(y, chances):
    assert codes(rs.evaluate(y, chances, logits=True))["looks-like-probabilities"].warning
    weak = rs.evaluate(Y, np.c_[0 * Y, LOGIT / 99], logits=True)
    assert "looks-like-probabilities" not in codes(weak)


def test_a_softmax_of_probabilities_is_doubted():
    twice = rs.evaluate(CLASSES, special.softmax(LOGITS, axis=1), softmax=True)
    assert "leave softmax=True out" in codes(twice)["looks-like-probabilities"].message
    assert "looks-like-probabilities" not in codes(rs.evaluate(CLASSES, LOGITS, softmax=True))


@each_design
@pytest.mark.parametrize("mark", [-100, np.nan, "pad"])
def test_ignored_rows_are_left_out_and_counted(mark, design):
    kept = GROUP % 4 > 0
    y = np.where(kept, CLASSES.astype(object), mark).tolist()
    spoilt = np.where(kept[:, None], LOGITS, np.nan)
    found = rs.evaluate(y, spoilt, by=GROUP % 2, ignore=mark, **design)
    expected = rs.evaluate(CLASSES[kept], LOGITS[kept], by=GROUP[kept] % 2, **among(design, kept))
    assert_same(numbers(found), numbers(expected))
    weighty = design.get("sample_weight", np.ones(240)) > 0
    assert codes(found)["ignored-rows"].numbers["rows"] == np.count_nonzero(~kept & weighty)
    assert all(kept[one.position] for one in found.models["model"].mistakes)


@each_design
@pytest.mark.parametrize("mark", [-1, np.nan])
def test_each_label_is_judged_on_the_rows_that_have_it(mark, design):
    y, chances = np.where(UNLABELLED, mark, SETS), special.expit(SET_LOGITS)
    report = rs.evaluate(y, chances, ignore=mark, **design)
    for label, known in enumerate(~UNLABELLED.T):
        alone = rs.evaluate(SETS[known, label], chances[known, label], **among(design, known))
        for name in ("roc_auc", "average_precision", "recall", "specificity", "f1"):
            found, expected = report.get(name, label=label), alone[name]
            assert found.value == close(expected.value)
            near = 0.02 if "cluster" in design else 1e-9
            assert (found.low, found.high) == close((expected.low, expected.high), near)
    weight = design.get("sample_weight", np.ones(240))[:, None].repeat(3, 1)[~UNLABELLED]
    true, pooled = SETS[~UNLABELLED], chances[~UNLABELLED]
    for name, oracle, output in (
        ("roc_auc_micro", sk.roc_auc_score, pooled),
        ("f1_micro", sk.f1_score, pooled >= 0.5),
        ("hamming_loss", sk.hamming_loss, pooled >= 0.5),
        ("log_loss", sk.log_loss, pooled),
        ("brier", sk.brier_score_loss, pooled),
    ):
        assert report[name].value == close(oracle(true, output, sample_weight=weight))


def test_a_label_that_nobody_gave_is_undefined():
    y = np.where(np.arange(3) == 1, -100, SETS)
    report = rs.evaluate(y, SET_LOGITS, logits=True, ignore=-100)
    assert np.isnan(report["roc_auc(label=1)"].value) and "<html" in report.to_html()
    rest = rs.evaluate(SETS[:, ::2], SET_LOGITS[:, ::2], logits=True)
    assert report["roc_auc_macro"].value == close(rest["roc_auc_macro"].value)


IMAGES = LOGITS.reshape(12, 4, 5, 4)
MASKS = np.where(GROUP < 3, 255, CLASSES).reshape(12, 4, 5)


@pytest.mark.parametrize(
    ("y", "scores", "axis"),
    [
        (MASKS, np.moveaxis(IMAGES, -1, 1), 1),
        (MASKS[:, None], np.moveaxis(IMAGES, -1, 1), 1),
        (MASKS, IMAGES, -1),
        (MASKS.reshape(12, 20), IMAGES.reshape(12, 20, 4), -1),
    ],
)
def test_each_image_is_a_cluster_of_rows(y, scores, axis):
    options = {"logits": True, "ignore": 255}
    image, site = np.arange(12).repeat(20), np.arange(12) % 2
    found = rs.evaluate(y, scores, class_axis=axis, by=site, **options)
    expected = rs.evaluate(MASKS.ravel(), LOGITS, cluster=image, by=site[image], **options)
    assert_same(numbers(found), numbers(expected))
    assert found.clusters == 12
    known = MASKS.ravel() != 255
    given = CLASSES[known], LOGITS[known].argmax(axis=1)
    wanted = {
        "iou_macro": close(sk.jaccard_score(*given, average="macro")),
        "dice_macro": close(sk.f1_score(*given, average="macro")),
    }
    assert rs.score(y, scores, class_axis=axis, metrics=[*wanted], **options) == wanted
    masks = scores.argmax(axis).reshape(y.shape)
    assert rs.score(y, y_pred=masks, class_axis=axis, metrics=[*wanted], ignore=255) == wanted


def test_masks_may_have_one_score_or_several_labels():
    one = rs.score(Y.reshape(12, 4, 5), LOGIT.reshape(12, 1, 4, 5), class_axis=1, logits=True)
    assert one == rs.score(Y, LOGIT, logits=True)
    y, scores = (np.moveaxis(own.reshape(12, 4, 5, 3), -1, 1) for own in (SETS, SET_LOGITS))
    assert rs.score(y, scores, class_axis=1, logits=True) == rs.score(SETS, SET_LOGITS, logits=True)


@pytest.mark.parametrize(
    ("y", "scores", "options", "words"),
    [
        (MASKS, IMAGES, {}, "class_axis"),
        (MASKS, IMAGES, {"class_axis": 0}, "names no axis"),
        (MASKS, IMAGES, {"class_axis": 1}, "does not fit"),
        (Y.reshape(12, 4, 5), LOGIT.reshape(12, 4, 5), {"class_axis": 1}, "add an axis"),
        (MASKS, IMAGES, {"class_axis": -1, "sample_weight": [1, 2]}, "each of the 12 images"),
        ([-100, -100], [0.1, 0.2], {"ignore": -100}, "nothing is left"),
        (Y, LOGIT, {"ignore": 1, "pos_label": 1}, "also named as a class"),
        (Y, LOGIT, {"ignore": True}, "takes the value"),
        (CLASSES, LOGITS, {"logits": True, "softmax": True}, "Leave softmax=True out"),
        (SETS, SET_LOGITS, {"threshold": [0, 0]}, "2 numbers, but there are 3 labels"),
        (SETS, SET_LOGITS, {"threshold": {0: 0.5}}, "none for 1 and 2"),
        (Y, LOGIT, {"threshold": [0, 1]}, "for the labels of multilabel"),
    ],
)
@pytest.mark.parametrize(
    "route", [rs.evaluate, lambda *a, **k: rs.score(*a, metrics="f1_macro", **k)]
)
def test_refusals(route, y, scores, options, words):
    with pytest.raises(rs.InputError, match=words):
        route(y, scores, **options)


@pytest.mark.parametrize(
    "threshold",
    [
        [0.2, 0.5, 0.9],
        np.array([0.2, 0.5, 0.9]),
        {"c": 0.9, "a": 0.2, "b": 0.5},
        {"model": [0.2, 0.5, 0.9]},
        pd.Series([0.9, 0.5, 0.2], [*"cba"]),
    ],
)
def test_each_label_may_have_its_threshold(threshold):
    report = rs.evaluate(SETS, SET_LOGITS, labels=[*"abc"], logits=True, threshold=threshold)
    predicted = special.expit(SET_LOGITS) >= [0.2, 0.5, 0.9]
    assert report["f1_macro"].value == close(sk.f1_score(SETS, predicted, average="macro"))
    assert report.to_dict()["models"]["model"]["thresholds"] == [0.2, 0.5, 0.9]
    again = rs.evaluate(SETS, SET_LOGITS, labels=[*"abc"], logits=True, baseline=report.to_dict())
    assert "0.2 to 0.9, by label" in str(again) and "<html" in report.to_html()


@pytest.mark.tensor
def test_mean_iou_is_that_of_torchmetrics():
    torch = pytest.importorskip("torch")
    theirs = pytest.importorskip("torchmetrics.functional.classification")
    y, logits = torch.tensor(MASKS), torch.tensor(IMAGES, requires_grad=True).movedim(-1, 1).half()
    expected = theirs.multiclass_jaccard_index(logits.detach(), y, 4, ignore_index=255).item()
    acc = rs.Accumulator(metrics="iou_macro", class_axis=1, ignore=255)
    acc.update(y, logits)
    assert acc.score()["iou_macro"] == close(expected, 1e-6)


@pytest.mark.parametrize("metrics", [None, "iou_macro, recall_macro"])
def test_an_ignored_class_that_is_predicted_is_a_miss_and_in_no_average(metrics):
    kept, said = CLASSES > 0, LOGITS.argmax(axis=1)
    given, options = (CLASSES[kept], said[kept]), {"labels": [1, 2, 3], "average": "macro"}
    expected = {
        "iou_macro": close(sk.jaccard_score(*given, **options)),
        "recall_macro": close(sk.recall_score(*given, **options)),
    }
    acc = rs.Accumulator(ignore=0, metrics=metrics)
    acc.update(CLASSES, LOGITS)
    reports = [
        rs.evaluate(CLASSES, LOGITS, ignore=0, labels=range(4), cluster=GROUP),
        rs.evaluate(CLASSES, y_pred=said, ignore=0),
        rs.evaluate_table({"label": CLASSES, "pred": said}, ignore=0),
        rs.evaluate_table(
            {"label": CLASSES, "pred": said}, ignore=0, memory=1, metrics="iou_macro"
        ),
    ]
    assert [one.score([*expected]) for one in (acc, *reports)] == [expected] * 5
    assert rs.score(CLASSES, LOGITS, ignore=0, metrics=[*expected]) == expected
    for report in reports:
        assert not codes(report).keys() & {"class-never-present", "unknown-answers"}
        assert (
            report["recall_macro"].low < report["recall_macro"].value < report["recall_macro"].high
        )


def test_logits_beside_one_hot_truth_are_doubted():
    with pytest.warns(UserWarning, match="softmax=True in place of logits=True"):
        rs.score(np.eye(4)[CLASSES[:5]], LOGITS[:5], logits=True)


def test_one_logit_a_token_is_not_taken_for_labels():
    y, logits = Y.reshape(12, 20), LOGIT.reshape(12, 20)
    with pytest.raises(rs.InputError, match=r"y_score\[\.\.\., None\]"):
        rs.score(y, logits, class_axis=-1, logits=True)
    assert rs.score(y, logits[..., None], class_axis=-1, logits=True) == rs.score(
        Y, LOGIT, logits=True
    )
