import csv
import io
import re

import brute
import numpy as np
import pandas as pd
import pytest

import rocsolid as rs


@pytest.mark.parametrize("dtype", ["f4", "f8", "i8"])
@pytest.mark.parametrize(
    "extra", [[], ["--strict"], ["--lower-is-positive"], ["--strict", "--lower-is-positive"]]
)
@pytest.mark.parametrize(
    "goal", [["--maximize", "youden"], ["--minimize", "flagged"], ["--maximize", "flagged"]]
)
def test_the_printed_threshold_gives_the_printed_matrix(run, dtype, extra, goal):
    y, s = brute.binormal(np.random.default_rng(0), 20, 30)
    s = (
        (s * 100).astype(dtype) + 2**60
        if dtype == "i8"
        else np.r_[np.inf, -np.inf, s[2:]].astype(dtype)
    )
    pd.DataFrame({"label": y, "score": s}).to_parquet("a.parquet")
    chosen = run("threshold", "a.parquet", *goal, *extra).out
    flags = re.search(r"To apply it:\s+(.*)", chosen)[1].split()
    applied = run("report", "a.parquet", *flags).out
    assert chosen.partition("Confusion matrix")[2].strip() in applied
    assert "true \\ predicted" in chosen


@pytest.mark.parametrize("extra", [[], ["--strict"], ["--hull"], ["--hull", "--strict"]])
def test_each_row_of_the_curve_is_the_matrix_at_its_threshold(run, extra):
    y, s = brute.binormal(np.random.default_rng(0), 20, 30)
    pd.DataFrame({"label": y, "score": s.astype("f4")}).to_parquet("a.parquet")
    rows = list(csv.DictReader(io.StringIO(run("curve", "a.parquet", *extra).out)))
    assert len(rows) == 50 or ("--hull" in extra and "ratio_low" in rows[0])
    for row in rows:
        cm = rs.sweep(y, s.astype("f4")).at(float(row["threshold"]), strict="--strict" in extra)
        assert cm.matrix.ravel().tolist() == [int(row[name]) for name in ("tn", "fp", "fn", "tp")]


def test_threshold_command(run):
    pd.DataFrame({"label": [1, 0, 1, 0], "score": [4, 3, 2, 1]}).to_csv("a.csv", index=False)
    model = run("threshold", "a.csv", "--cost", "fp=1,fn=20", "--format", "json").json()["models"][
        "score"
    ]
    assert (model["threshold"], model["choice"]["value"]) == (2, 0.25)
    rare = run(
        "threshold", "a.csv", "--cost", "fp=1,fn=20", "--prevalence", "0.01", "--format", "json"
    )
    assert rare.json()["models"]["score"]["threshold"] == 4
    assert "threshold,2.0," in run("threshold", "a.csv", "--format", "csv").out
    impossible = run("threshold", "a.csv", "--require", "recall>=1", "--require", "precision>=1")
    assert (impossible.status, impossible.out) == (1, "")
    assert run("threshold", "a.csv", "--cost", "fp=1").status == 2


def test_the_page_of_a_threshold_says_what_was_chosen(run, tmp_path):
    table, page = tmp_path / "payments.csv", tmp_path / "page.html"
    table.write_text("label,score,amount\n0,0.1,9\n1,0.3,2\n0,0.4,30\n1,0.8,70\n")
    run("threshold", table, "--cost", "fp=5,fn=amount", "--html", page)
    assert "is then 2" in page.read_text() and "--threshold 0.8" in page.read_text()
