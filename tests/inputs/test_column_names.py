"""Columns of class scores go by their names, whatever their order."""

import itertools

import numpy as np
import pandas as pd
import pytest

import rocsolid as rs

RNG = np.random.default_rng(0)
Y = RNG.integers(0, 3, 90)
P = np.exp(RNG.normal(size=(90, 3)) + 2 * np.eye(3)[Y])
P /= P.sum(axis=1, keepdims=True)
ACCURACY = np.mean(P.argmax(axis=1) == Y)
WORDS = np.array(["cat", "dog", "eel"])


def frame(names, order=(2, 0, 1)):
    return pd.DataFrame({names[at]: P[:, at] for at in order})


@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize(
    ("classes", "names"),
    [
        (WORDS, ["p_cat", "p_dog", "p_eel"]),
        (WORDS, ["Cat", "DOG", "eel"]),
        (np.array(["a", "b", "c"]), ["proba_a", "proba_b", "proba_c"]),
        (np.arange(3), ["0", "1", "2"]),
        (np.arange(3), ["0.0", "1.0", "2.0"]),
        (np.arange(-1, 2), ["p(-1)", "p(0)", "p(1)"]),
        (np.array(["0", "1", "2"]), [0, 1, 2]),
    ],
)
def test_names_in_one_pattern(classes, names, listed):
    y, labels = classes[Y], classes.tolist() if listed else None
    assert rs.evaluate(y, frame(names), labels=labels)["accuracy"].value == ACCURACY
    accumulator = rs.Accumulator(labels=labels)
    for _ in range(2):
        accumulator.update(y, frame(names))
    assert accumulator.report()["accuracy"].value == ACCURACY


def test_two_named_columns():
    y, scores = Y > 0, pd.DataFrame({"True": 1 - P[:, 0], "False": P[:, 0]})
    auc = rs.sweep(y, 1 - P[:, 0]).roc_auc()
    assert rs.sweep(y, scores).roc_auc() == rs.evaluate(y, scores)["roc_auc"].value == auc


def test_multilabel_scores_named_after_the_truth():
    truth = pd.DataFrame(P > 0.3, columns=WORDS)
    assert rs.evaluate(truth, frame([f"p_{word}" for word in WORDS]))["roc_auc"].value == 1


@pytest.mark.parametrize("names", [["column_0", "column_1", "column_2"], ["0", "1", "2"]])
def test_names_that_only_count_follow_the_labels(names):
    scores = pd.DataFrame(P[:, ::-1], columns=names)
    assert rs.evaluate(Y, scores, labels=[2, 1, 0])["accuracy"].value == ACCURACY


def test_each_model_is_matched_on_its_own():
    forms = [P, frame([0, 1, 2]), frame("012"), frame("012", range(3)), frame("012", (1, 0, 2))]
    for first, second in itertools.permutations(forms, 2):
        report = rs.evaluate(Y, {"a": first, "b": second})
        assert [report[f"accuracy(model={name})"].value for name in "ab"] == [ACCURACY] * 2
