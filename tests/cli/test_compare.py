"""`rocsolid compare`, as it is typed."""

import csv
import io
import os
import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
from paths import ROOT

import rocsolid as rs
from rocsolid.results.text import width

PATTERN = "runs/{model}_seed{run}.csv"


@pytest.fixture(autouse=True)
def files(run):
    shutil.copytree(ROOT / "examples" / "runs", "runs")
    shutil.copy(ROOT / "examples" / "digit_pairs.csv", "pairs.csv")
    shutil.copy("runs/narrow_seed0.csv", "old.csv")
    pd.read_csv("runs/wide_seed0.csv")[::-1].to_csv("new.csv", index=False)


def test_a_gate_and_the_flips(run):
    gate = "roc_auc(model=new, minus=old).low>-0.01"
    done = run("compare", "old.csv", "new.csv", "--flips", "changed.csv", "--require", gate)
    assert (done.status, done.err) == (0, "rocsolid: Wrote changed.csv.\n")
    fixed, broken = (sum(pd.read_csv("changed.csv").change == one) for one in ("fixed", "broken"))
    assert ["all", str(fixed), str(broken)] in [line.split()[:3] for line in done.out.splitlines()]
    failed = run(
        "compare", "old.csv", "new.csv", "--require", "roc_auc(model=old, minus=new).low>0"
    )
    assert failed.status == 1
    assert "Not every gate is met" in failed.err


def test_the_json_is_that_of_the_function(run):
    found = run("compare", PATTERN, "--metrics", "roc_auc,f1", "--format", "json").json()
    report = rs.compare(PATTERN, metrics=["roc_auc", "f1"])
    assert found == report.to_dict() == pickle.loads(pickle.dumps(report)).to_dict()
    assert [*found["models"]["wide"]["metrics"]["f1"]][:3] == ["value", "sd", "runs"]


def test_a_long_table_in_parts_with_its_columns_named(run):
    for name in os.listdir("runs"):
        model, seed = name.removesuffix(".csv").split("_seed")
        pd.read_csv(f"runs/{name}").assign(classifier=model, s=seed).to_csv(
            f"all_{name}", index=False
        )
    parts = sorted(f"all_{name}" for name in os.listdir("runs"))
    found = run("compare", *parts, "--model", "classifier", "--run", "s", "--format", "json").json()
    assert found["comparisons"] == rs.compare(PATTERN).to_dict()["comparisons"]
    assert not [one for one in found["findings"] if one["warning"]]


@pytest.mark.parametrize(
    ("source", "table", "rows"),
    [
        ([PATTERN], "comparisons", 6),
        ([PATTERN], "leaderboard", 12),
        (["old.csv", "new.csv"], "flips", 2),
        (["pairs.csv"], "ranks", 18),
        ([PATTERN], "ranks", 0),
    ],
)
def test_each_table_as_csv_and_for_pandas(run, source, table, rows):
    head, *body = csv.reader(
        io.StringIO(run("compare", *source, "--format", "csv", "--table", table).out)
    )
    frame = rs.compare(source).to_pandas(table)
    assert (head, len(body), len(frame)) == (list(frame), rows, rows)


def test_the_usual_table_has_the_columns_of_a_report(run):
    heads = [
        run(*words, "--format", "csv").out.splitlines()[0]
        for words in (("compare", PATTERN), ("report", "old.csv"))
    ]
    assert heads[0] == heads[1]


def test_latex_and_markdown(run):
    latex = run("compare", PATTERN, "--metrics", "roc_auc", "--format", "latex").out
    found = rs.compare(PATTERN)["roc_auc(model=narrow)"]
    assert rf"narrow & {found.value:.3f} $\pm$ {found.sd:.3f} \\" in latex
    assert (
        run("compare", "pairs.csv", "--metrics", "f1", "--format", "latex").out.count(r"\toprule")
        == 2
    )
    assert r"\toprule" in run("report", "old.csv", "--format", "latex").out
    assert "| 1 | wide | **0.9" in run("compare", PATTERN, "--format", "markdown").out


@pytest.mark.parametrize(
    ("source", "figures"),
    [
        (["old.csv", "new.csv"], {"differences", "roc"}),
        ([PATTERN], {"differences", "models"}),
        (["pairs.csv"], {"differences", "ranks", "slices"}),
        (["runs/wide_seed{run}.csv"], set()),
    ],
)
@pytest.mark.slow
def test_the_page_and_the_figures(run, source, figures):
    assert run("compare", *source, "--html", "page.html", "--plots", "figures").status == 0
    with open("page.html", encoding="utf-8") as file:
        page = file.read()
    assert "Leaderboard" in page
    assert all(f'data-kind="{kind}"' in page for kind in figures)
    assert figures <= {name.split(".")[0].split("-")[0] for name in os.listdir("figures")}


def test_fifty_models_fit_the_terminal_with_a_line_each(run):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=300)
    scores = {
        f"residual_network_lr{n}_wd0.01_augmented": y * n / 50 + rng.random(300) for n in range(50)
    }
    tables = {name: {"label": y, "score": own / 2} for name, own in scores.items()}
    report = rs.compare(tables, metrics="roc_auc")
    lines = repr(report).splitlines()
    assert max(map(width, lines)) <= 80
    board = [line for line in lines if "_wd0" in line and "[" in line]
    assert len({line.split()[1] for line in board}) == len(board) == 50
    assert ["*" in line for line in board] == [one.tied_with_best for one in report.leaderboard]
    assert 1 < sum("*" in line for line in board) < 25


def test_seeds_given_as_models_are_warned_of(run):
    found = run("compare", "runs/wide_seed0.csv", "runs/wide_seed1.csv", "--format", "json").json()
    assert found["findings"][0]["code"] == "runs-as-models"
    assert "wide_seed{run}" in found["findings"][0]["message"]


def test_names_stay_text(run):
    name = "=1+1 <b>\x1b[2J"
    report = rs.compare({name: "old.csv", "new": "new.csv"}, flips="flips.csv")
    with open("flips.csv", encoding="utf-8") as file:
        assert "\x1b" not in file.read() + repr(report) + report.to_latex()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["old.csv"], "only one model"),
        (["old.csv", "gone.csv"], "There is no file 'gone.csv'"),
        ([PATTERN, "--flips", "f.csv"], "--flips is for two models"),
        (["pairs.csv", "--flips", "f.csv"], "--flips is for two models"),
        (["old.csv", "new.csv", "--flips", "new.csv"], "would overwrite the input new.csv"),
        ([PATTERN, "--html", "runs/wide_seed3.csv"], "would overwrite the input"),
        (["old.csv", "new.csv", "--flips", "x", "--html", "x"], "would both write"),
        (["old.csv", "new.csv", "--flips", "no/f.csv"], "not a file in a folder that exists"),
        ([PATTERN, "--run", "id"], "in the names of the tables already"),
        (["pairs.csv", "--model", "mdl"], "--model mdl: pairs.csv has no such column"),
        (["pairs.csv", "--fold", "dataset", "--run", "dataset"], "need a column each"),
        (["old.csv", "new.csv", "--threshold", "nwe=0.3"], "names the model 'nwe'"),
        ([PATTERN, "--require", "f1(model=x)>0"], "There is no model 'x'"),
        (["old.csv", "new.csv", "--flips", "f.parquet"], "writes CSV"),
        (["runs/{model}_seed*.csv"], "or with fields in a pattern"),
        ([PATTERN, "--table", "ranks"], "--format csv"),
    ],
)
def test_what_is_refused(run, words, said):
    done = run("compare", *words)
    assert (done.status, done.out) == (2, "")
    assert said in done.err
    assert not os.path.exists("f.csv")
