"""Finding the columns, reading their labels, and the formats that are not delimited text."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import brute
import numpy as np
import openpyxl
import pandas as pd
import pytest
from brute import close

import rocsolid as rs
from rocsolid.tables import limits

Y, LOGIT = brute.binormal(np.random.default_rng(0), 30, 30, 1.5)
P = 1 / (1 + np.exp(0.75 - LOGIT))
AUC = rs.sweep(Y, P).roc_auc()
PETS, SAID = (np.array(["cat", "dog"])[codes] for codes in (Y, 1 * (P >= 0.5)))
Y3, P3 = brute.multiclass(np.random.default_rng(0), 60, 3)
AUC3 = rs.class_sweeps(Y3, P3).roc_auc()
TREES = np.array(["oak", "ash", "In Situ"])


def read(columns, **options):
    pd.DataFrame(columns).to_csv("a.csv", index=False)
    return rs.evaluate_table("a.csv", **options)


@pytest.fixture(autouse=True)
def _scratch(run):
    """Every test here works in a scratch folder."""


@pytest.mark.parametrize(
    "columns",
    [
        {"LabelTrue": Y, "probabilityPredicted": P, "age": LOGIT[::-1]},
        {"is_fraud": Y, "fraud_score": P, "amount": LOGIT[::-1], "weight": 1},
        {"churned": Y, "xgb": P},
        {"is_gold": Y[::-1], "churn_label": Y, "score": P},
        {"merchant_category": TREES[Y3], "is_fraud": Y, "score": P},
        {"label": Y, "decision": 1 * (P > 0.5), "fraud_prob": P},
        {"label": Y, "margin": LOGIT[::-1], "churn_prob": P},
        {"label": Y, "margin": P[::-1], "churn_prob": P},
        {"outcome": Y, "_LEVEL_": 1, "phat": P},
        {"label": Y, "pred_50": 1 * (P > 0.5), "pred_30": 1 * (P > 0.3), "prob": P},
        {
            "true_label": Y,
            "label": [f"LABEL_{1 * (p >= 0.5)}" for p in P],
            "score": np.maximum(P, 1 - P),
        },
        {
            "true_label": PETS,
            "label": SAID,
            "score": np.maximum(P, 1 - P),
            "_": {"pos_label": "dog"},
        },
        {"label": np.where(Y, "yes", "no"), "prob_no_show": P},
        {"label": np.where(Y, "fraud", "legit"), "p_not_fraud": 1 - P},
        {"label": Y, ".pred_0": 1 - P},
        {"obs": Y, "X0": 1 - P, "X1": P},
        {"label": Y, "P (Churn=0)": 1 - P, "P (Churn=1)": P},
        {"label": Y, "prediction": P},
        {"label": Y, "prediction": (P * 1e9).astype(int)},
        {"label": Y, "probability": P, "credit_score": LOGIT[::-1], "logit": -LOGIT},
        {"label": Y, "label_name": PETS, "score": P},
        {"实际类别": PETS, "dog的概率": P},
        {"label": PETS, "P(cat)": 1 - P},
        {
            "label": PETS,
            "pred": SAID,
            "conf": np.maximum(P, 1 - P) * 100,
            "_": {"pos_label": "dog"},
        },
        {
            "label": PETS,
            "pred": SAID,
            "score": np.maximum(P, 1 - P),
            "_": {"pos_label": "cat", "score": "score"},
        },
        {"label": PETS, "p_cat": 1 - P, "_": {"pos_label": "dog"}},
        {"label": np.where(Y, "Y", "N"), "y_prob": P, "y_pred": 1 * (P >= 0.5)},
        {"label": Y + 1, "prob_2": P, "prob_1": 1 - P, "_": {"pos_label": 2}},
        {"label": np.where(Y, "Dog", np.where(P > 0.3, "cat", "CAT")), "p_dog": P},
    ],
)
def test_binary_layouts(columns):
    options = columns.pop("_", {})
    assert read(columns, **options)["roc_auc"].value == close(AUC)


@pytest.mark.parametrize(
    "columns",
    [
        {
            "label": TREES[Y3],
            ".pred_In.Situ": P3[:, 2],
            ".pred_oak": P3[:, 0],
            ".pred_ash": P3[:, 1],
        },
        {"label": TREES[Y3], **dict(zip(TREES, P3.T, strict=True)), "age": 3.5},
        {
            "label": Y3,
            **{f"p_{n}": P3[:, n] for n in (2, 0, 1)},
            "p_value": 0.9,
            "confidence": P3.max(1),
        },
        {
            "label": Y3,
            **{
                f"{kind}_{n}": p[:, n]
                for kind, p in (("logit", -P3), ("prob", P3))
                for n in range(3)
            },
        },
        {"label": Y3, "probs": [f"tensor({row.tolist()}, device='cuda:0')" for row in P3]},
        {"label": Y3 + 1, "scores": [";".join(map(str, row)) for row in P3]},
        {"label": np.eye(3, dtype=int)[Y3].tolist(), "scores": P3.tolist()},
        {"label": TREES[2 - Y3], "scores": P3.tolist(), "pred": TREES[2 - P3.argmax(1)]},
        {"label": TREES[Y3], "scores": P3.tolist(), "_": {"labels": list(TREES)}},
        {"label": TREES[Y3], **{f"p{n}": P3[:, n] for n in range(3)}, "_": {"labels": list(TREES)}},
    ],
)
def test_multiclass_layouts(columns):
    options = columns.pop("_", {})
    report = read(columns, **options)
    assert (report.task, report["roc_auc_macro"].value) == ("multiclass", close(AUC3))


def test_a_file_sorted_by_class_shows_one_class_at_first():
    order = np.argsort(Y3).repeat(300)
    assert read({"label": TREES[Y3][order], **dict(zip(TREES, P3[order].T, strict=True))})[
        "roc_auc"
    ].value == close(AUC3)


HOT = (np.eye(3)[Y3] + (P3 > 0.4) > 0) & (np.arange(60) > 0)[:, None]


@pytest.mark.parametrize(
    "truth",
    [
        {f"true_{name}": HOT[:, at] * 1 for at, name in enumerate(TREES)},
        {name: HOT[:, at] for at, name in enumerate(TREES)},
        {"labels": [TREES[row].tolist() for row in HOT]},
        {"labels": [TREES[row] for row in HOT]},
        {"tags": ["|".join(TREES[row]) for row in HOT]},
    ],
)
def test_multilabel_layouts(truth):
    report = read(truth | {f"p_{TREES[at]}": P3[:, at] for at in (1, 2, 0)})
    assert (report.task, report.rows) == ("multilabel", 60)
    assert report["ap(label=oak)"].value == close(rs.sweep(HOT[:, 0], P3[:, 0]).average_precision())


def test_several_models_and_their_predictions():
    report = read({"label": Y, "pred_b": 1 - Y, "score_a": P, "score_b": -P, "pred_a": Y})
    assert [report[f"accuracy(model={m})"].value for m in ("score_a", "score_b")] == [1, 0]
    assert read({"label": Y, "pred": 1 - Y, "other": P}, score="other").source.skipped == ("pred",)
    with pytest.raises(rs.InputError, match="same number"):
        read({"label": Y, "a": P, "b": P, "c": Y}, score=["a", "b"], pred="c")


def test_confidence_among_many_classes_is_only_for_calibration():
    report = read({"label": Y3, "pred": P3.argmax(1), "confidence": P3.max(1)})
    assert "roc_auc_macro" not in report.models["pred"].metrics
    assert report["ece"].value == close(rs.calibration(Y3, P3).calibration_error)
    assert "only for calibration" in report.source.notes[0]


@pytest.mark.parametrize(
    ("columns", "settle"),
    [
        ({"label": Y, "target": Y[::-1], "score": P}, "--truth target"),
        ({"label": Y, "score": P, "probability": 1 - P}, "--score probability"),
        ({"is_mobile": Y[::-1], "fraud": Y, "score": P}, "--truth fraud"),
        (
            {
                "is_web": np.resize(Y, 3000 + len(Y)),
                "fraud": np.r_[[0] * 3000, Y],
                "score": np.resize(P, 3000 + len(Y)),
            },
            "--truth fraud",
        ),
        ({"real_estate": Y[::-1], "default": Y, "score": P}, "--truth default"),
        ({"label": Y, "credit_score": LOGIT, "pd": P}, "--score pd"),
        ({"label": Y, "confidence": np.maximum(P, 1 - P)}, "--pred COLUMN"),
        ({"default": Y, "Label": 1 * (P >= 0.5), "Score": np.maximum(P, 1 - P)}, "--truth default"),
        ({"outcome": Y, "a": P, "b": LOGIT}, "--score b"),
        ({"label": TREES[Y3], "scores": P3.tolist()}, "--labels 'In Situ,ash,oak'"),
        ({"label": TREES[Y3], **{f"p{n}": P3[:, n] for n in range(3)}}, "--labels"),
    ],
)
def test_two_readings_are_refused_with_the_command_that_settles_it(run, columns, settle):
    pd.DataFrame(columns).to_csv("a.csv", index=False)
    outcome = run("report", "a.csv")
    assert outcome.status == 2
    assert f"rocsolid report a.csv {settle}" in outcome.err


def test_class_columns_are_never_matched_by_position():
    with pytest.raises(rs.InputError, match="no column for the class 0"):
        read({"label": Y3, **{f"p{n + 1}": P3[:, n] for n in range(3)}})


@pytest.mark.parametrize(
    ("truth", "pred", "labels"),
    [
        (["01", "1", "2"], ["1", "1.0", "2"], ("01", "1", "2")),
        (["01", "02", "10"], ["1", "2", "10"], ("01", "02", "10")),
        (["NA", "None", "EU"], ["NA", "NA", "EU"], ("EU", "NA", "None")),
        (["Cat", "Dog", "Ant"], ["cat", "dog", "dog"], ("Ant", "Cat", "Dog")),
        (["us", "US", "uk"], ["us", "us", "uk"], ("US", "uk", "us")),
        (["True", "False", "True"], ["1", "0", "0"], (0, 1)),
        (["-1", "1", "1"], ["0", "1", "0"], (-1, 1)),
        (["1:2", "1:3", "1:2"], ["1:2", "1:2", "1:3"], ("1:2", "1:3")),
    ],
)
def test_labels(truth, pred, labels):
    assert read({"label": truth, "pred": pred}).labels == labels


FRAME = pd.DataFrame({"id": np.arange(60) * 7, "label": Y, "score": P})


def as_json(orient):
    return lambda path: FRAME.to_json(path, orient=orient, double_precision=15, indent=2)


@pytest.mark.parametrize(
    "write",
    [
        FRAME.to_feather,
        FRAME.astype({"label": "category", "score": "Float32"}).to_parquet,
        lambda path: FRAME.to_json(path, orient="records", lines=True, compression="gzip"),
        *map(as_json, ("records", "columns", "split", "index", "table")),
        lambda path: Path(path).write_text(json.dumps(FRAME.to_dict("list"))),
        lambda path: Path(path).write_text(
            "\n".join(json.dumps({"y": int(y), "out": {"p": p}}) for y, p in zip(Y, P, strict=True))
        ),
        lambda path: np.savez(
            path, y_true=Y, y_score=np.c_[1 - P, P], classes=[0, 1], extra=np.array([None] * 60)
        ),
    ],
)
def test_formats_are_told_by_content(write):
    write("data.npz")
    assert rs.evaluate_table("data.npz")["roc_auc"].value == close(AUC)


def test_json_lines_whose_types_change_or_break():
    lines = ['{"label": 0, "score": 0}'] * 3000 + ['{"label": "1", "score": 0.5}']
    Path("a.jsonl").write_text("\n".join(lines))
    assert rs.evaluate_table("a.jsonl")["roc_auc"].value == 1
    for last, message in (
        ('{"label": 1}', "line 3,002, column 'score'"),
        ('{"label": ', "line 3,002 is not valid"),
    ):
        Path("a.jsonl").write_text("\n".join([*lines, last]))
        with pytest.raises(rs.InputError, match=message):
            rs.evaluate_table("a.jsonl")


def test_sheets(monkeypatch):
    book = openpyxl.Workbook()
    book.active.append(["Notes only"])
    for name, scores in (("new", P), ("old", -P)):
        sheet = book.create_sheet(name)
        for row in [("label", "score"), *zip(Y.tolist(), scores.tolist(), strict=True)]:
            sheet.append(row)
        book.save(f"{name}.xlsx")
    assert rs.evaluate_table("new.xlsx")["roc_auc"].value == AUC
    assert rs.evaluate_table("old.xlsx", sheet="old")["roc_auc"].value == close(1 - AUC)
    with pytest.raises(rs.InputError, match="sheet='new' or sheet='old'"):
        rs.evaluate_table("old.xlsx")
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 1000)
    with pytest.raises(rs.InputError, match="unpacks to over"):
        rs.evaluate_table("new.xlsx")


def test_parts_folders_and_standard_input(run, monkeypatch):
    FRAME.assign(month=np.arange(60) % 2).to_parquet("folder", partition_cols=["month"])
    Path("folder/_SUCCESS").touch()
    report = rs.evaluate_table("folder", by="month")
    assert (report["roc_auc"].value, [part.rows for part in report.slices]) == (AUC, [30, 30])
    FRAME[:25].to_csv("a.csv")
    FRAME[25:].iloc[:, ::-1].to_csv("b.tsv", sep="\t")
    assert rs.evaluate_table(["a.csv", "b.tsv"])["roc_auc"].value == AUC
    assert "twice" in run("report", "a.csv", "./a.csv").err
    FRAME.to_parquet(data := io.BytesIO())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data.getvalue())))
    assert run("report", "-", "--format", "json").json()["rows"] == 60


def test_truth_files():
    FRAME[["id", "label"]].rename(columns={"label": "target"}).assign(site=Y[::-1]).to_csv(
        "truth.csv", index=False
    )
    submission = {"ID": FRAME.id[::-1] * 1.0, "target": FRAME.score[::-1]}
    report = read(submission, truth_file="truth.csv", by="site")
    assert (report["roc_auc"].value, len(report.slices)) == (AUC, 2)
    by_position = read({"score": P}, truth_file="truth.csv")
    assert by_position["roc_auc"].value == AUC
    assert "by position" in by_position.source.notes[0]
    with pytest.raises(rs.InputError, match="59 rows"):
        read({"score": P[1:]}, truth_file="truth.csv")
    assert read(FRAME[["id", "score"]][5:], truth_file="truth.csv", drop_missing=True).rows == 55


def test_dropped_rows_are_counted_and_keep_their_positions():
    report = read(
        {"label": [1, 0, None, 0, 1], "score": [0.9, "oops", 0.5, 0.8, 0.7]}, drop_missing=True
    )
    assert (report.rows, report.source.dropped) == (3, 2)
    assert report.models["score"].mistakes[0].position == 3


def test_errors_speak_of_columns():
    with pytest.raises(rs.InputError, match=r"a\.csv: column 'w' has 1 negative weight"):
        read({"label": [0, 1], "score": [0.1, 0.9], "w": [1, -1]}, weight="w")


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="no pseudo-terminals here")
def test_a_long_read_shows_progress_on_a_terminal():
    FRAME.to_csv("a.csv")
    code = (
        "import rocsolid.cli.progress as p, rocsolid.cli as c; p._PATIENCE = 0; "
        "c.main(['report', 'a.csv'])"
    )
    mine, theirs = os.openpty()
    done = subprocess.run(
        [sys.executable, "-c", code],
        stdout=subprocess.PIPE,
        stderr=theirs,
        env={"TERM": "xterm", "PYTHONPATH": os.environ.get("PYTHONPATH", "")},
    )
    assert b"%" in os.read(mine, 1 << 16)
    assert b"\x1b" not in done.stdout
    os.close(mine)
    os.close(theirs)


def test_models_numbered_like_the_classes_are_models():
    assert list(read({"label": Y, "pred_0": P, "pred_1": P**2}).models) == ["pred_0", "pred_1"]


def test_each_named_score_is_checked_against_its_own_prediction():
    sure, said = np.maximum(P, 1 - P), 1 * (P >= 0.5)
    columns = {"label": Y, "a_pred": said, "a_score": sure, "b_pred": said, "b_score": P}
    report = read(columns, score=["a_score", "b_score"])
    assert [model.metrics["roc_auc"].value for model in report.models.values()] == close([AUC] * 2)


def test_predicted_digits_in_a_file_sorted_by_class():
    y = np.arange(10).repeat(1100)
    assert (
        read(
            {"label": y, "pred": np.where(np.arange(len(y)) % 10, y, np.arange(len(y)) // 10 % 10)}
        ).task
        == "multiclass"
    )


def test_rows_with_no_labels_are_rows():
    report = read({"labels": ["a|b", "", "b", "", "a"], "predicted": ["a", "", "b", "", "a|b"]})
    assert (report.rows, report["hamming_loss"].value) == (5, 0.2)


@pytest.mark.parametrize("index", ["Unnamed: 0", "id", "序号"])
def test_a_row_number_is_not_what_pairs_two_files(index):
    patients = np.array([f"p{n}" for n in range(60)])
    pd.DataFrame({index: range(60), "patient": patients, "Survived": Y, "Sex": Y[::-1]}).to_csv(
        "t.csv", index=False
    )
    report = read(
        {index: range(60), "patient": patients[::-1], "Survived": P[::-1]}, truth_file="t.csv"
    )
    assert report["roc_auc"].value == AUC


def test_a_last_row_that_says_mean_may_be_data():
    assert (
        read(
            {
                "id": range(5),
                "label": ["good", "poor"] * 2 + ["average"],
                "pred": ["good"] * 4 + ["average"],
            }
        ).rows
        == 5
    )
    assert read({"pooling": ["max"] * 59 + ["mean"], "label": Y, "score": P}).rows == 60


def test_an_unused_count_is_pointed_out():
    assert (
        "count='count'"
        in read({"actual": [0, 1], "predicted": [0, 1], "count": [90, 5]}).source.notes[0]
    )


def test_a_confidence_that_wins_over_named_scores_is_warned_of():
    scores = np.linspace(0.1, 0.9, 40)
    table = {"label": np.arange(40) % 2, "score_old": scores, "conf": abs(scores - 0.5)}
    first = rs.evaluate_table(table).findings[0]
    assert (first.code, first.warning) == ("unsure-scores", True)
    assert "score='score_old'" in first.message
