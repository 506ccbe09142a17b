"""The Accumulator in a training loop: its conventions of input, counts alone, and version 2."""

import io
import json
import pickle
import zipfile

import numpy as np
import pytest
from paths import DATA
from scipy import special

import rocsolid as rs

RNG = np.random.default_rng(2)
Y, CLASSES, SETS = RNG.integers(0, 2, 200), RNG.integers(0, 4, 200), RNG.integers(0, 2, (200, 3))
LOGIT = 3 * RNG.normal(size=200) + 2 * Y - 1
LOGITS = (RNG.normal(size=(200, 4)) + 2 * np.eye(4)[CLASSES]).astype(np.float32)
SET_LOGITS = RNG.normal(size=(200, 3)) + 2 * SETS - 1
PADDED = np.where((np.arange(200) < 9) | (RNG.random(200) < 0.2), -100, CLASSES)
IN_PART = np.where((RNG.random((200, 3)) < 0.3) | (np.arange(200)[:, None] < [9, 9, 110]), -1, SETS)
CASES = {
    "one logit": (Y, LOGIT, {"logits": True}),
    "a threshold": (Y, LOGIT, {"logits": True, "threshold": 0.8}),
    "two logits": (Y, np.c_[LOGITS[:, 0], LOGITS[:, 0] + LOGIT], {"logits": True}),
    "two probabilities": (Y, special.expit(np.c_[-LOGIT, LOGIT]), {}),
    "classes": (CLASSES, LOGITS, {"logits": True}),
    "named classes": (np.array([*"dcba"])[CLASSES], LOGITS, {"labels": [*"dcba"]}),
    "one of many": (CLASSES, LOGITS, {"logits": True, "pos_label": 2, "threshold": 0.3}),
    "one-hot": (np.eye(4, dtype=int)[CLASSES], special.softmax(LOGITS, axis=1), {}),
    "padded": (PADDED, LOGITS, {"logits": True, "ignore": -100}),
    "multilabel": (SETS, SET_LOGITS, {"logits": True}),
    "by label": (SETS, SET_LOGITS, {"threshold": [-1, 0, np.inf]}),
    "by name": (SETS, SET_LOGITS, {"labels": [*"abc"], "threshold": {"c": 1, "a": 0, "b": -1}}),
    "in part": (IN_PART, SET_LOGITS, {"logits": True, "ignore": -1}),
    "never labelled": (
        np.where([0, 1, 0], np.nan, SETS),
        SET_LOGITS,
        {"logits": True, "ignore": np.nan},
    ),
}
each_case = pytest.mark.parametrize(("y", "scores", "options"), CASES.values(), ids=CASES)
each_weight = pytest.mark.parametrize(
    "weight", [None, RNG.uniform(0.2, 3, 200)], ids=["", "weighted"]
)


def fed(y, scores, weight=None, **options):
    """Two Accumulators merged, one of them through its saved form."""
    both = [rs.Accumulator(**options), rs.Accumulator(**options)]
    for number, at in enumerate(np.split(np.arange(len(y)), [3, 8, len(y) // 2])):
        both[number % 2].update(y[at], scores[at], None, None if weight is None else weight[at])
        both[0] = pickle.loads(pickle.dumps(both[0]))
    both[0].merge(both[1])
    return both[0]


def ignored(report):
    return [dict(one.numbers) for one in report.findings if one.code == "ignored-rows"]


@each_weight
@each_case
def test_batches_give_the_report_of_all_the_rows(y, scores, options, weight):
    found = fed(y, scores, weight, **options).report()
    expected = rs.evaluate(y, scores, sample_weight=weight, **options)
    assert (found.rows, ignored(found)) == (expected.rows, ignored(expected))
    ours, theirs = (report.models["model"] for report in (found, expected))
    assert ours.rule == theirs.rule and ours.metrics.keys() == theirs.metrics.keys()
    for name, wanted in theirs.metrics.items():
        if not (one := ours.metrics[name]).reason or "keeps no rows" not in one.reason:
            assert (one.value, one.low) == pytest.approx((wanted.value, wanted.low), nan_ok=True), (
                name
            )
        elif one.value == one.value:
            assert one.value == pytest.approx(wanted.value), name
    assert "<html" in found.to_html()


@each_weight
@each_case
@pytest.mark.parametrize(
    "names", ["iou_macro, f1_micro, recall(each=class)", "accuracy, f1_macro.low"]
)
def test_counts_alone_give_the_same_scores(y, scores, options, weight, names):
    acc = fed(y, scores, weight, metrics=names, **options)
    expected = rs.evaluate(y, scores, sample_weight=weight, **options)
    assert acc.score() == pytest.approx(expected.score(names), nan_ok=True)
    assert acc.report().rows == expected.rows and "F1" in str(acc.report())
    with pytest.raises(rs.InputError, match="Name it in metrics="):
        acc.score("roc_auc_macro")


@pytest.mark.parametrize("shape", [(50,), (50, 4), (50, 30)], ids=["one", "classes", "multilabel"])
def test_counts_do_not_grow_with_the_batches(shape):
    acc, sizes = rs.Accumulator(metrics="f1_macro", logits=True), []
    for _ in range(2):
        for _ in range(20):
            y = RNG.integers(0, 4, 50) if shape[1:] == (4,) else RNG.integers(0, 2, shape)
            acc.update(y, RNG.normal(size=shape))
        sizes.append(len(pickle.dumps(acc)))
    assert sizes[1] <= sizes[0] + 2


@pytest.mark.parametrize("metrics", [None, "iou_macro"])
def test_pixels_have_no_intervals_and_say_why(metrics):
    y, scores = PADDED.reshape(20, 2, 5), np.moveaxis(LOGITS.reshape(20, 2, 5, 4), -1, 1)
    options = {"class_axis": 1, "ignore": -100, "logits": True}
    report = fed(y, scores, metrics=metrics, **options).report()
    assert report["iou_macro"].value == pytest.approx(
        rs.evaluate(y, scores, **options)["iou_macro"].value
    )
    table = report.to_pandas()
    assert table.low.isna().all() and "not independent" in report["accuracy"].reason
    assert "not independent" in str(report) and "<html" in report.to_html()


def test_bad_scores_are_refused_though_only_counts_are_kept():
    acc, scores = rs.Accumulator(metrics="accuracy", class_axis=1), np.zeros((2, 3, 4))
    with pytest.raises(rs.InputError, match="y_score has 1 NaN"):
        acc.update(
            np.zeros((2, 4), int), np.where(np.arange(24).reshape(2, 3, 4) == 7, np.nan, scores)
        )
    with pytest.raises(rs.InputError, match="ignore=255"):
        acc.update(
            np.arange(8).reshape(2, 4) % 3 + 255 * np.eye(2, 4, dtype=int) * [1, 0, 0, 0], scores
        )
    with pytest.raises(rs.InputError, match="logits=True"):
        rs.Accumulator(metrics="f1").update(Y, LOGIT)


def test_reset_forgets_the_rows_and_keeps_the_options():
    acc = rs.Accumulator(logits=True, ignore=-100, metrics=["roc_auc"])
    acc.update(PADDED, LOGITS)
    acc.reset()
    with pytest.raises(rs.InputError, match="no rows yet"):
        acc.score()
    acc.update(Y, LOGIT)
    assert acc.score() == rs.score(Y, LOGIT, metrics="roc_auc") and not ignored(acc.report())


def version_of(acc):
    return json.loads(zipfile.ZipFile(io.BytesIO(acc.__getstate__())).read("header.json"))[
        "version"
    ]


def test_version_2_is_written_only_for_what_version_1_cannot_hold():
    assert version_of(fed(Y, LOGIT, threshold=0)) == 1
    for options in ({"logits": True}, {"ignore": 9}, {"metrics": "f1"}, {"threshold": [0, 0]}):
        assert version_of(rs.Accumulator(**options)) == 2


def test_a_stored_version_1_merges_with_a_new_accumulator():
    old = rs.Accumulator.load(DATA / "accumulator-1-exact.npz")
    new = pickle.loads(pickle.dumps(old))
    new.reset()
    new.merge(old)
    assert new.score() == old.report().score()


@pytest.mark.parametrize(("y", "logits"), [(Y, LOGIT), (SETS, SET_LOGITS)])
def test_counts_alone_still_doubt_probabilities_given_as_logits(y, logits):
    with pytest.warns(UserWarning, match="could all be probabilities"):
        fed(y, special.expit(logits), logits=True, metrics="f1_macro").score()


def test_a_report_takes_a_baseline_and_chosen_metrics_as_evaluate_does():
    options = {"baseline": rs.evaluate(Y, -LOGIT, logits=True), "metrics": ["f1", "roc_auc"]}
    acc = rs.Accumulator(logits=True)
    acc.update(Y, LOGIT)
    own, whole = acc.report(**options), rs.evaluate(Y, LOGIT, logits=True, **options)
    assert own.chosen == ("f1", "roc_auc")
    assert own.baseline.changes
    for a, b in zip(own.baseline.changes, whole.baseline.changes, strict=True):
        assert (a.metric, a.difference, a.low) == pytest.approx((b.metric, b.difference, b.low))
