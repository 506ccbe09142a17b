"""What the four worked examples lean on: choosing rows, dates, directions and advice."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scattered import assert_same

import rocsolid as rs
from rocsolid.engines import budget

FRAUD = Path(__file__).parents[1] / "examples" / "fraud.csv"


def without_source(report):
    data = report.to_dict() | {"source": None}
    for model in data["models"].values():
        model["mistakes"] = [one["score"] for one in model["mistakes"]]
    return data


@pytest.mark.parametrize("memory", [None, 1])
@pytest.mark.parametrize(
    ("where", "query"),
    [
        ("date<2026-02", "date < '2026-02-01'"),
        (["date >= 2026-03", "champion_score>99"], "date >= '2026-03-01' and champion_score > 99"),
        ("date!=2026-01-01", "date != '2026-01-01'"),
    ],
)
def test_where_gives_the_report_of_those_rows(monkeypatch, memory, where, query):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 4000)
    rows = pd.read_csv(FRAUD).query(query)
    found = rs.evaluate_table(FRAUD, score="challenger_score", where=where, memory=memory)
    assert_same(
        without_source(found), without_source(rs.evaluate_table(rows, score="challenger_score"))
    )
    assert f"Took the {len(rows):,} of 12,000 rows" in found.source.notes[-1]
    assert {one.position for one in found.models["challenger_score"].mistakes} <= set(rows.index)


@pytest.mark.parametrize("memory", [None, 1])
def test_rows_that_are_not_chosen_may_lack_their_labels(memory):
    table = {
        "month": [1, 1, 1, 1, 2, 2],
        "label": ["0", "1", "", "1", "pending", ""],
        "score": [0.1, 0.8, 0.5, 0.7, 0.3, None],
    }
    report = rs.evaluate_table(table, where="month=1", drop_missing=True, memory=memory)
    assert (report.rows, report.labels, report.source.dropped) == (3, (0, 1), 1)
    assert rs.evaluate_table(table, where=["month=1.0", "label!="], memory=memory).rows == 3
    with pytest.raises(rs.InputError, match=r"No row of the table has month=3.*holds '1' and '2'"):
        rs.evaluate_table(table, where="month=3", memory=memory)
    with pytest.raises(rs.InputError, match="is not a test on a column"):
        rs.evaluate_table(table, where="month")


@pytest.mark.parametrize("typed", [False, True])
def test_dates_are_sliced_by_period(typed):
    frame = pd.read_csv(FRAUD, parse_dates=["date"] if typed else [])
    sizes = pd.to_datetime(frame.date).dt.strftime("%Y-%m").value_counts().to_dict()
    report = rs.evaluate_table(frame, score="champion_score", by=["date:month", "date:year"])
    assert {s.value: s.rows for s in report.slices} == sizes | {2026: 12_000}
    assert set(report["recall(each=month)"]) == set(sizes)


def test_an_ambiguous_date_is_refused():
    table = {"date": ["2026/01/02", "01/02/2026"], "label": [0, 1], "score": [0.1, 0.9]}
    with pytest.raises(
        rs.InputError, match=r"position 1.*'01/02/2026' could be 2026-02-01 or 2026-01-02"
    ):
        rs.evaluate_table(table, by="date:month")


@pytest.fixture
def markers(tmp_path):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=300)
    columns = {"label": y, "a": rng.normal(5 + y), "low b": rng.normal(5 - 2 * y)}
    pd.DataFrame(columns).to_csv(tmp_path / "in.csv", index=False)
    return "in.csv", "--score", "a", "--score", "low b"


def test_one_marker_can_point_the_other_way(run, markers):
    unturned = run("report", *markers, "--format", "json").json()
    assert "But low b may be reversed" in unturned["verdict"]
    assert any("--lower-is-positive-for 'low b'" in one["message"] for one in unturned["findings"])
    assert "probably reversed" in " ".join(run("threshold", *markers).out.split())
    turned = run("report", *markers, "--lower-is-positive-for", "low b", "--format", "json").json()
    assert turned["comparisons"][0]["better"] == "low b"
    assert turned["models"]["a"]["metrics"] == unturned["models"]["a"]["metrics"]


def test_the_printed_flags_apply_every_models_threshold(run, markers):
    words = "threshold", *markers, "--lower-is-positive-for", "low b", "--strict"
    (flags,) = [line for line in run(*words).out.splitlines() if line.startswith("    --threshold")]
    applied = run("report", *markers, *shlex.split(flags), "--format", "json").json()["models"]
    for name, model in run(*words, "--format", "json").json()["models"].items():
        assert applied[name]["confusion"] == model["confusion"]


def test_a_class_that_is_mostly_missed_is_named():
    truth, said = ["a"] * 50 + ["b"] * 50 + ["c"] * 50, ["a"] * 90 + ["b"] * 10 + ["c"] * 50
    (found,) = [f for f in rs.evaluate(truth, y_pred=said).findings if f.code == "weak-class"]
    assert "'b' (recall 0.200; 80% are taken for 'a')" in found.message


def test_unlike_thresholds_are_pointed_out():
    scores = {"p": [0.1, 0.6, 0.4, 0.9], "points": [10, 60, 40, 90]}
    for threshold, flagged in ((None, True), ({"p": 0.5, "points": 50}, False)):
        findings = rs.evaluate([0, 0, 1, 1], scores, threshold=threshold).findings
        assert any(one.code == "unlike-thresholds" for one in findings) == flagged


def test_clusters_that_mean_nothing_hardly_widen_average_precision():
    rng = np.random.default_rng(0)
    y = rng.random(40_000) < 0.005
    scores, cluster = rng.normal(2.5 * y), rng.integers(2000, size=len(y))
    alone, grouped = (
        rs.evaluate(y, scores, cluster=c)["average_precision"] for c in (None, cluster)
    )
    assert grouped.value - grouped.low == pytest.approx(alone.value - alone.low, rel=0.1)


def test_near_misses_get_the_right_advice(run, markers):
    assert "use --truth-file in.csv" in run("report", *markers, "--truth", "in.csv").err
    assert "write 85%" in run("report", *markers, "--require", "auc>=85").err
    assert "minus=old" in run("report", *markers, "--require", "auc(model=a)>auc(model=b)").err
    assert "--score a --score 'low b'" in run("report", "in.csv").err
    restated = run("report", *markers, "--prevalence", "7%", "--format", "json").json()
    assert restated["restated_prevalence"] == 0.07


def test_slices_may_be_the_true_classes():
    report = rs.evaluate_table({"label": [0, 0, 1], "score": [0.1, 0.6, 0.9]}, by="label")
    assert [(part.value, part.rows) for part in report.slices] == [(0, 2), (1, 1)]


def visits(**columns):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 300)
    chance = (0.3 * y + 0.7 * rng.random(300)).round(4)
    return {"label": y, "prob": chance, **{name: make(rng) for name, make in columns.items()}}


@pytest.mark.parametrize("name", ["PatID", "USUBJID", "住院号", "病案号"])
def test_a_repeated_patient_is_known_by_the_usual_names(name):
    report = rs.evaluate_table(visits(**{name: lambda rng: 1000 + rng.integers(0, 90, 300)}))
    assert report.findings[0].code == "repeated-subjects"


def test_a_feature_that_is_named_like_a_score_is_doubted():
    table = visits(credit_score=lambda rng: rng.integers(300, 850, 300))
    table["churn_prob"] = table.pop("prob")
    assert "score='churn_prob'" in rs.evaluate_table(table).findings[0].message


def test_a_flag_is_the_truth_beside_an_attribute_of_two_values():
    table = visits(
        channel=lambda rng: rng.choice(["web", "pos"], 300),
        amount=lambda rng: rng.integers(999, size=300),
    )
    table["is_fraud"] = table.pop("label")
    assert rs.evaluate_table(table).source.columns["truth"] == ("is_fraud",)


def test_seeds_with_a_short_suffix_are_not_taken_for_models_in_silence():
    found = rs.compare(dict.fromkeys(["aug_s0", "aug_s1", "base_s0"], visits())).findings
    assert any("'aug_s{run}'" in one.message for one in found if one.code == "runs-as-models")


def test_a_threshold_may_be_a_percentage_and_latex_does_not_hide_a_warning(run):
    pd.DataFrame(visits(patient=lambda rng: rng.integers(0, 90, 300))).to_csv("a.csv", index=False)
    outcome = run("report", "a.csv", "--threshold", "20%", "--format", "latex")
    assert "0.2" in outcome.out and "Column 'patient' repeats" in outcome.err
