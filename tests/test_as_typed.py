"""Flags as people type them, and columns as a merge leaves them."""

import numpy as np
import pandas as pd
import pytest
from scattered import table

import rocsolid as rs

ROWS = table(120).assign(day=[f"2026-0{1 + at % 3}-11" for at in range(120)])
TWO = {"truth": "label", "score": ["a", "b"]}
FLAGS = "report", "rows.csv", "--truth", "label", "--score", "a"


@pytest.fixture
def command(run):
    ROWS.to_csv("rows.csv", index=False)
    return lambda *flags: run(*FLAGS, *flags)


@pytest.mark.parametrize("memory", [None, 1])
@pytest.mark.parametrize("call", [rs.evaluate_table, rs.compare])
def test_a_gate_may_name_a_slicing_as_it_was_asked_for(call, memory):
    def gates(*texts):
        by, require = ["day:month", "fold*holes:2"], [f"recall({text})>0.9" for text in texts]
        found = call(ROWS.drop(columns="month"), **TWO, by=by, require=require, memory=memory)
        return [(gate.by, gate.slice, gate.value) for gate in found.gates]

    assert gates("each=day:month", "day:month=2026-02", "each=fold*holes:2") == gates(
        "each=month", "month=2026-02", "each=fold*holes"
    )
    with pytest.raises(rs.InputError, match="no slices by 'fold\\*holes:3'"):
        gates("each=fold*holes:3")


@pytest.mark.parametrize("on", [["id"], ["id", "label"]])
def test_a_merge_is_two_models(on):
    first, second = (ROWS[["id", "label"]].assign(score=ROWS[name]) for name in "ab")
    found = rs.evaluate_table(first.merge(second, on=on)).score("roc_auc")
    expected = rs.evaluate_table(ROWS, **TWO).score("roc_auc")
    assert found == {f"score_{x}/roc_auc": expected[f"{a}/roc_auc"] for x, a in ("xa", "yb")}


def test_a_difference_stays_within_what_the_metric_allows():
    scores = {"a": [0.1, 0.6, 0.4, 0.9], "b": [0.2, 0.3, 0.8, 0.7]}
    found = rs.evaluate([0, 0, 1, 1], scores)
    assert found["roc_auc(model=a, minus=b)"].low == -1
    assert all(not abs(end) > 1 for one in found.comparisons[:2] for end in (one.low, one.high))


@pytest.mark.parametrize("silence", [{"abstain": "?!"}, {"invalid": "wrong"}])
def test_a_period_with_no_answer_has_no_stability_index(silence):
    rows = ROWS.assign(guess=ROWS.guess.mask(ROWS.day == "2026-02-11", "?!"))
    found = rs.evaluate_table(rows, truth="kind", pred="guess", by="day:month", **silence)
    values = [one.value for one in found.get("psi", each="day:month").values()]
    assert np.isnan(values).tolist() == [False, True, False]


@pytest.mark.parametrize("test", ["month <> jan", "month != 'jan'", 'month!="jan"'])
def test_where_as_in_sql(test):
    assert rs.evaluate_table(ROWS, **TWO, where=test).rows == (ROWS.month != "jan").sum()


def test_a_list_of_marks_is_not_taken_for_one(run):
    said = ["yes", "no", "no, sorry", "yes"]
    pd.DataFrame({"label": ["yes", "no"] * 2, "pred": said}).to_csv("a.csv", index=False)
    assert "Repeat --abstain" in run("report", "a.csv", "--abstain", "unsure,idk").err
    found = run("report", "a.csv", "--abstain", '"no, sorry"', "--format", "json").json()
    assert found["models"]["pred"]["metrics"]["coverage"]["value"] == 0.75


def test_thresholds_and_metrics(command):
    assert "twice" in command("--threshold", "a=0.2", "--threshold", "a=0.3").err
    loose = command("--threshold", "a = 0.3", "--metrics", "fbeta (beta = 2), F1")
    assert loose == command("--threshold", "0.3", "--metrics", "fbeta(beta=2),f1")
    assert command("--threshold", "9" * 400) == command("--threshold", "inf")


def test_an_empty_truth_is_refused():
    with pytest.raises(rs.InputError, match="diagnosis"):
        rs.evaluate_table({"diagnosis": [""] * 3, "p_malignant": [0.1, 0.2, 0.7]})
