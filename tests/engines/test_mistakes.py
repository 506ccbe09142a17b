"""The mistakes that are listed and written, against a plain search of the rows."""

import csv
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scattered import CLASSES, table

import rocsolid as rs
from rocsolid.engines import budget, mistakes_file, wrong_rows
from rocsolid.render.csv_text import csv_records

FRAME = table()
ONE = {"truth": "label", "score": "a"}


def listed(*arguments, **options):
    return rs.evaluate(*arguments, **options).models["model"].mistakes


@pytest.fixture
def written(tmp_path):
    def write(source=FRAME, **options):
        rs.evaluate_table(source, mistakes_file=tmp_path / "wrong.csv", **options)
        return pd.read_csv(tmp_path / "wrong.csv")

    return write


@pytest.fixture(params=[None, "1KB"])
def memory(request, monkeypatch):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 150)
    monkeypatch.setattr(wrong_rows, "_AT_A_TIME", 8)
    return request.param


def wrong_in(frame, score="a", threshold=0.5):
    wrong = frame[(frame[score] >= threshold) != frame.label]
    return wrong.iloc[np.argsort(-abs(wrong[score] - threshold).to_numpy(), kind="stable")]


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("share", [0.0002, 0.3])
@pytest.mark.parametrize("count", [0, 1, 4, 7, 50])
def test_half_are_of_each_kind(count, share, lower):
    rng = np.random.default_rng(count)
    y, p = rng.random(40_000) < share, rng.random(40_000).round(3)
    flagged = p <= 0.7 if lower else p >= 0.7
    order = [row for row in np.argsort(-abs(p - 0.7), kind="stable") if flagged[row] != y[row]]
    sure = {row for true in (0, 1) for row in [r for r in order if y[r] == true][: count // 2]}
    sure |= set([row for row in order if row not in sure][: count - len(sure)])
    found = listed(y, p, threshold=0.7, lower_is_positive=lower, mistakes=count)
    assert [one.position for one in found] == [row for row in order if row in sure]


def test_the_text_has_both_kinds_and_the_data_the_worst_five():
    report = rs.evaluate([0] * 6 + [1] * 3, [0.9] * 6 + [0.4, 0.3, 0.45])
    assert [one.position for one in report.models["model"].mistakes] == [0, 1, 2, 3, 4]
    lines = str(report).partition("Most confident mistakes\n")[2].splitlines()[1:]
    assert [int(line.split()[0]) for line in lines] == [0, 1, 2, 3, 4, 7, 6]


def test_labels_alone_list_their_first_mistakes(run):
    y, said = [0, 0, 0, 1, 1, 1], [1, 1, 1, 1, 0, 0]
    assert listed(y, y_pred=said) == ()
    assert [one.position for one in listed(y, y_pred=said, mistakes=2)] == [0, 4]
    pd.DataFrame({"label": y, "pred": said}).to_csv("t.csv", index=False)
    assert "With no scores" in run("report", "t.csv", "--mistakes", 2).out
    found = run("report", "t.csv", "--mistakes", 1, "--format", "json").json()
    assert found["models"]["pred"]["mistakes"] == [
        {"position": 0, "id": None, "true": 0, "predicted": 1, "score": None, "margin": None}
    ]


def test_equal_mistakes_of_one_row_go_by_label():
    found = listed([[0, 1, 0], [1, 0, 1]], [[0.75, 0.25, 0.75], [0.9, 0.1, 0.9]], threshold=0.5)
    assert [one.true for one in found] == ["not 0", 1, "not 2"]


@pytest.mark.parametrize("count", [-1, 2.5, "5", True, 10_001])
def test_a_bad_number(count):
    with pytest.raises(rs.InputError, match="mistakes="):
        listed([0, 1], [0.2, 0.8], mistakes=count)


def test_the_file_has_every_wrong_row_and_agrees_with_the_list(written, memory):
    found, wanted = written(**ONE, memory=memory), wrong_in(FRAME)
    pd.testing.assert_frame_equal(found[FRAME.columns], wanted.reset_index(drop=True))
    assert [*found.mistake_row - 1] == [*wanted.index]
    assert [*found.mistake_kind] == [*np.where(wanted.label, "miss", "false alarm")]
    assert [*found.mistake_margin] == pytest.approx([*abs(wanted.a - 0.5)])
    report = rs.evaluate_table(FRAME, **ONE, mistakes=10_000, memory=memory)
    assert [one.id for one in report.models["a"].mistakes] == [*found.id]


def test_several_models_with_ties_and_a_tuned_threshold(written, memory):
    options = {"truth": "label", "score": ["b", "margin"], "memory": memory}
    found, report = written(**options), rs.evaluate_table(FRAME, **options)
    wanted = [
        (name, row)
        for name, model in report.models.items()
        for row in wrong_in(FRAME, name, model.threshold).id
    ]
    assert [*zip(found.mistake_model, found.id, strict=True)] == wanted


def test_only_rows_that_are_evaluated(written, memory):
    options = {"where": "month!=jan", "weight": "w", "drop_missing": True, "memory": memory}
    found = written(truth="label", score="holes", **options)
    wanted = wrong_in(FRAME.query("month != 'jan' and w > 0").dropna(), "holes")
    assert [*found.id] == [*wanted.id]
    assert [*found.mistake_row - 1] == [*wanted.index]


def test_many_classes(written, memory):
    scores = FRAME[[f"p_{name}" for name in CLASSES]].to_numpy()
    margin = scores.max(axis=1) - scores[FRAME.index, FRAME.kind.map(CLASSES.index)]
    order = np.argsort(-margin, kind="stable")[: np.count_nonzero(margin)]
    found = written(FRAME.drop(columns="guess"), truth="kind", score="p_{}", memory=memory)
    assert [*found.id] == [*FRAME.id[order]]
    assert [*found.mistake_predicted] == [CLASSES[at] for at in scores[order].argmax(axis=1)]
    found = written(FRAME[["id", "kind", "guess"]], truth="kind", pred="guess", memory=memory)
    assert [*found.id] == [*FRAME.id[FRAME.kind != FRAME.guess]]
    assert found.mistake_margin.isna().all()
    assert {*found.mistake_kind} == {"wrong class"}


def test_a_multilabel_row_is_written_once(written):
    rows = {"y_a": [1, 1, 0, 1], "y_b": [1, 0, 0, 0]}
    rows |= {"p_a": [0.25, 0.9, 0.625, 0.375], "p_b": [0.9, 0.1, 0.1, 1.0]}
    found = written(rows, truth="y_{}", score="p_{}").fillna("")
    assert found.iloc[:, -5:].to_numpy().tolist() == [
        ["both", "a", "b", 0.5, 4],
        ["miss", "a;b", "b", 0.25, 1],
        ["false alarm", "", "a", 0.125, 3],
    ]


@pytest.mark.parametrize("by_id", [True, False])
def test_the_columns_of_a_truth_file_come_too(written, memory, by_id):
    own, truth = FRAME[["id", "a", "b", "month"]], FRAME[["id", "label", "month", "patient"]]
    if by_id:
        own, truth = own[20:], truth[:-20].sample(frac=1, random_state=0, ignore_index=True)
    else:
        truth = truth.drop(columns="id")
    options = {"score": ["a", "b"], "drop_missing": True, "memory": memory}
    found = written(own, truth_file=truth, **options)
    wanted = pd.concat([wrong_in(FRAME[20:-20] if by_id else FRAME, name) for name in "ab"])
    assert [*found.columns[:7]] == ["id", "a", "b", "month", "label", "month_2", "patient"]
    for column in ("id", "label", "patient"):
        assert [*found[column]] == [*wanted[column]]


@pytest.mark.parametrize("cell", ["=1", " @a", "-2+3", "+A1", "-1\n+A1", "-", "\xa0=1"])
def test_one_formula_among_numbers_is_found(cell):
    first, second, last = csv_records([["-1.5", cell, "+2"]])
    assert (first, second.strip('"'), last) == ("-1.5", f"'{cell}", "+2")


def test_cells_stay_as_written_unless_they_are_formulas(run):
    cells = ["007", "-1.50", " a ", "two\nlines", 'say "hi", ok', "NA", "", "é\u200d", "+1e-3"]
    formulas = ["=1+1", "@SUM(A1)", "-2+3", "+A1", "\t=1"]
    with open("t.csv", "w", newline="", encoding="utf-8") as file:
        rows = [[1, "0.10", cell, "x", "y"] for cell in cells + formulas]
        header = ["label", "score", "note", "note", "mistake_row"]
        csv.writer(file).writerows([header, *rows, [0, "0.2", "", "", ""]])
    outcome = run("report", "t.csv", "--mistakes-file", "wrong.csv")
    assert "Wrote wrong.csv" in outcome.err
    with open("wrong.csv", newline="", encoding="utf-8") as file:
        names, *found = csv.reader(file)
    assert (names[:5], names[-1]) == (header, "mistake_row_2")
    assert [row[1:3] for row in found] == [["0.10", c] for c in cells + [f"'{f}" for f in formulas]]


@pytest.mark.parametrize("form", ["csv", "parquet", "jsonl", "xlsx", "folder"])
def test_formats(form, tmp_path, written):
    frame, path = FRAME[["id", "label", "a", "fold"]].round(6), tmp_path / f"t.{form}"
    {
        "csv": lambda: frame.to_csv(path),
        "parquet": lambda: frame.to_parquet(path, row_group_size=100),
        "jsonl": lambda: frame.to_json(path, orient="records", lines=True),
        "xlsx": lambda: frame.to_excel(path, index=False),
        "folder": lambda: frame.to_parquet(path, partition_cols=["fold"]),
    }[form]()
    found = written(path, **ONE)[frame.columns]
    pd.testing.assert_frame_equal(found, wrong_in(frame).reset_index(drop=True))


def test_no_mistakes_leave_a_header(written):
    truth = {"id": [2, 1], "label": [1, 0]}
    found = written({"id": [1, 2], "score": [0.1, 0.9]}, truth_file=truth)
    assert (len(found), [*found.columns[:3]]) == (0, ["id", "score", "label"])


def test_no_input_is_overwritten_and_no_failure_leaves_a_file(run):
    FRAME[["label", "a"]].to_csv("t.csv", index=False)
    os.symlink("t.csv", "link.csv")
    before = Path("t.csv").read_bytes()
    for target, problem in (("link.csv", "would overwrite"), ("no/w.csv", "folder that exists")):
        assert problem in run("report", "t.csv", "--mistakes-file", target).err
        with pytest.raises(rs.InputError, match=problem):
            rs.evaluate_table("t.csv", mistakes_file=target)
    assert "both write" in run("report", "t.csv", "--mistakes-file", "w", "--html", "w").err
    assert run("report", "t.csv", "--mistakes-file", "w", "--require", "f1(each=x)>0").status == 2
    assert (Path("t.csv").read_bytes(), sorted(os.listdir())) == (before, ["link.csv", "t.csv"])
    assert run("report", "t.csv", "--mistakes-file", "w", "--require", "f1>1e-9").status == 0


def test_a_file_that_changes_is_refused(tmp_path, written, monkeypatch):
    FRAME.to_csv(path := tmp_path / "t.csv", index=False)

    def shortening(*arguments):
        FRAME[1:].to_csv(path, index=False)
        return wrong_rows.wrong_rows(*arguments)

    monkeypatch.setattr(mistakes_file, "wrong_rows", shortening)
    with pytest.raises(rs.InputError, match="had other rows"):
        written(path, **ONE)
    assert os.listdir(tmp_path) == ["t.csv"]


@pytest.mark.dask
def test_on_dask(dd, written):
    own, truth = FRAME[["id", "a", "month"]], FRAME[["id", "label", "patient"]][::-1]
    truth = truth.reset_index(drop=True)
    wanted = written(own, truth_file=truth, score="a", where="month!=jan")
    own, truth = (dd.from_pandas(frame, npartitions=3) for frame in (own, truth))
    found = written(own, truth_file=truth, score="a", where="month!=jan")
    pd.testing.assert_frame_equal(found, wanted)


@pytest.mark.dask
def test_a_frame_that_is_shuffled_anew_is_refused(dd, written):
    seeds = iter(range(1000))
    frame = FRAME[["label", "a"]]
    shuffled = dd.from_pandas(frame, npartitions=2).map_partitions(
        lambda rows: rows.sample(frac=1, random_state=next(seeds)), meta=frame[:0]
    )
    with pytest.raises(rs.InputError, match="had other rows"):
        written(shuffled, **ONE)


@pytest.mark.spark
def test_on_spark(spark, written):
    frame = FRAME[["id", "label", "a", "month"]]
    found = written(spark.createDataFrame(frame), **ONE, by="month*a:3")
    pd.testing.assert_frame_equal(found, written(frame, **ONE))
