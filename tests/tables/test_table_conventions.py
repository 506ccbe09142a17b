"""A table read under the conventions of input gives the report of its arrays."""

import numpy as np
import pandas as pd
import pytest
from scattered import assert_same
from scipy import special

import rocsolid as rs
from rocsolid.engines import budget

RNG = np.random.default_rng(3)
N, NAMES = 500, ["neg", "neu", "pos"]
Y, CLASS, SETS = RNG.integers(0, 2, N), RNG.integers(0, 3, N), RNG.integers(0, 2, (N, 3))
LOGIT, LOGITS = 2 * RNG.normal(size=N) + 2 * Y - 1, RNG.normal(size=(N, 3)) + 2 * np.eye(3)[CLASS]
SET_LOGITS, SURE = RNG.normal(size=(N, 3)) + 2 * SETS - 1, RNG.uniform(0.2, 1, N).round(2)
ODD = (RNG.random(N) < 0.15) | (np.arange(N) > 330)
TRUE = np.array(NAMES)[CLASS]
SAID = np.where(RNG.random(N) < SURE, TRUE, RNG.choice(NAMES, N))
SAID_Y = np.where(RNG.random(N) < SURE, Y, 1 - Y)
IN_PART = np.where((RNG.random((N, 3)) < 0.3) | (np.arange(N)[:, None] > 400), np.nan, SETS)
LOOSE = [["{}", "{}.", '"{}"'][at % 3].format(own.title()) for at, own in enumerate(SAID)]


def odd(values, *others):
    return np.where(ODD, np.resize(np.array(others, object), N), np.array(values, object))


def named(prefix, matrix):
    return {f"{prefix}_{name}": own for name, own in zip(NAMES, matrix.T, strict=True)}


BY_LABEL = dict(zip(NAMES, (0.2, 0.5, 0.7), strict=True))
# The columns, the options, and the same rows as arguments of `evaluate`.
CASES = {
    "one logit": ({"label": Y, "logit": LOGIT}, {"logits": True}, (Y, {"y_score": LOGIT})),
    "logits beside probabilities": (
        {"label": Y, "logit": LOGIT, "prob": special.expit(LOGIT).round(1)},
        {"logits": True},
        (Y, {"y_score": LOGIT}),
    ),
    "the other class's logit": (
        {"label": np.where(Y, "spam", "ham"), "logit_ham": -LOGIT},
        {"logits": True, "pos_label": "spam"},
        (np.where(Y, "spam", "ham"), {"y_score": LOGIT}),
    ),
    "padding": (
        {"label": odd(CLASS, -100), **{f"logit_{at}": odd(LOGITS[:, at], None) for at in range(3)}},
        {"logits": True, "ignore": -100},
        (odd(CLASS, -100), {"y_score": LOGITS}),
    ),
    "no truth": (
        {"label": odd(Y, None, "skip"), "score": special.expit(LOGIT)},
        {"ignore": [np.nan, "skip"]},
        (odd(Y, None, "skip"), {"y_score": special.expit(LOGIT)}),
    ),
    "empty cells": (
        {**named("y", IN_PART), **named("logit", SET_LOGITS)},
        {"logits": True, "ignore": np.nan, "threshold": BY_LABEL},
        (IN_PART, {"y_score": SET_LOGITS, "labels": NAMES}),
    ),
    "marked vectors": (
        {
            "labels": np.nan_to_num(IN_PART, nan=-1).astype(int).tolist(),
            "logits": SET_LOGITS.tolist(),
        },
        {"logits": True, "ignore": -1},
        (np.nan_to_num(IN_PART, nan=-1), {"y_score": SET_LOGITS}),
    ),
    "invalid": (
        {
            "label": TRUE,
            "pred": odd(SAID, None, "As a model, I", "7"),
            "confidence": odd(SURE, None),
        },
        {"invalid": "wrong"},
        (TRUE, {"y_pred": odd(SAID, None), "confidence": SURE * ~ODD}),
    ),
    "invalid numbers": (
        {"label": Y, "pred": odd(SAID_Y, "maybe", -1, 2), "confidence": odd(SURE, None)},
        {"invalid": "wrong"},
        (Y, {"y_pred": odd(SAID_Y, None), "confidence": SURE * ~ODD}),
    ),
    "abstentions": (
        {"label": Y, "pred": odd(SAID_Y, "unsure"), "confidence": odd(100 * SURE, None)},
        {"abstain": "unsure"},
        (Y, {"y_pred": odd(SAID_Y, "unsure"), "confidence": (100 * SURE) / 100}),
    ),
    "all at once": (
        {"label": TRUE, "pred": odd(LOOSE, "Unsure.", "Hm", None)},
        {"abstain": "unsure", "invalid": "wrong", "normalize": True},
        (TRUE, {"y_pred": odd(SAID, "unsure", None, None)}),
    ),
}
each_case = pytest.mark.parametrize(("columns", "options", "arrays"), CASES.values(), ids=CASES)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 200)


def summary(report):
    (model,) = report.to_dict()["models"].values()
    counted = [dict(one.numbers) for one in report.findings if one.code == "ignored-rows"]
    return [report.rows, [*report.labels], model["metrics"], model["confusion"], counted]


@each_case
@pytest.mark.parametrize("memory", [None, 1], ids=["in memory", "on disk"])
def test_a_file_gives_the_report_of_its_arrays(tmp_path, columns, options, arrays, memory):
    pd.DataFrame(columns).to_csv(path := tmp_path / "rows.csv", index=False)
    found = rs.evaluate_table(path, memory=memory, **options)
    assert_same(summary(found), summary(rs.evaluate(arrays[0], **arrays[1], **options)))
    assert found.source.dropped == 0 and not [one for one in found.findings if one.warning]


@each_case
@pytest.mark.parametrize("long", [False, True], ids=["files", "long"])
def test_a_comparison_reads_each_table_so(tmp_path, columns, options, arrays, long):
    frame = pd.DataFrame({"id": range(N), **columns})
    tables = {"a": frame, "b": frame[::-1]}
    if long:
        tables = {"both": pd.concat(tables, names=["model"]).reset_index(level=0)}
    for name, table in tables.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    found = rs.compare(tmp_path / "both.csv" if long else sorted(tmp_path.iterdir()), **options)
    expected = rs.evaluate(arrays[0], **arrays[1], **options).score()
    assert found.score() == pytest.approx(
        {f"{m}/{k}": v for m in "ab" for k, v in expected.items()}
    )


def test_a_comparison_leaves_probabilities_alone():
    tables = {
        "raw": {"label": Y, "score": LOGIT},
        "cooked": {"label": Y, "score": special.expit(LOGIT)},
    }
    found = rs.compare(tables, logits=True).score("log_loss")
    assert found["raw/log_loss"] == pytest.approx(found["cooked/log_loss"])


def test_the_flags(run):
    said = odd(LOOSE, "Unsure.", "Hm", None)
    pd.DataFrame({"label": np.where(Y, TRUE, "-100"), "pred": said}).to_csv("a.csv", index=False)
    refused = run("report", "a.csv", "--ignore", -100)
    assert refused.status == 2 and "--invalid wrong" in refused.err
    flags = "--ignore", -100, "--invalid", "wrong", "--abstain", "unsure", "--normalize"
    found = run("report", "a.csv", *flags, "--format", "json").json()
    metrics, kept = found["models"]["pred"]["metrics"], Y == 1
    assert metrics["coverage"]["value"] == pytest.approx(np.mean(said[kept] != "Unsure."))
    assert {"ignored-rows", "normalized-labels", "invalid-answers", "abstentions"} <= {
        one["code"] for one in found["findings"]
    }


def test_a_missing_truth_is_not_ignored_unless_that_is_asked_for():
    table = {"label": ["0", "1", "", "-100"], "score": [0.1, 0.2, 0.3, 0.4]}
    with pytest.raises(rs.InputError, match="drop_missing"):
        rs.evaluate_table(table, ignore=-100)
    report = rs.evaluate_table(table, ignore=-100, drop_missing=True)
    assert (report.rows, report.source.dropped) == (2, 1)
    with pytest.raises(rs.InputError, match="nothing is left"):
        rs.evaluate_table(table, ignore=[0, 1, -100, None], truth="label", score="score")


def test_a_threshold_chosen_on_logits_is_a_probability():
    table = {"label": Y, "score": LOGIT}
    (found,) = rs.choose_table_thresholds(table, maximize="f1", logits=True).values()
    (expected,) = rs.choose_table_thresholds(table, maximize="f1").values()
    assert found.threshold == pytest.approx(special.expit(expected.threshold))


@pytest.mark.parametrize("memory", [None, "1KB"])
def test_ties_that_come_of_turning_a_probability_round_are_warned_of(memory):
    def report(least, positive):
        ham = [0.9, 0.6, least, least / 100] * 50
        frame = pd.DataFrame({"label": ["ham", "ham", "ham", "spam"] * 50, "p_ham": ham})
        found = rs.evaluate_table(frame, pos_label=positive, memory=memory)
        return found["roc_auc"].value, [one for one in found.findings if one.warning]

    auc, (warning,) = report(1e-20, "spam")
    assert auc < 1 and warning.code == "rounded-scores" and "pos_label='ham'" in warning.message
    assert report(1e-20, "ham") == report(1e-9, "spam") == (1, [])
