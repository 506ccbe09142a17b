"""How paths, patterns and dicts become models, runs, folds and data sets."""

from pathlib import Path

import pandas as pd
import pytest

import rocsolid as rs
from rocsolid.comparison import layout, patterns
from rocsolid.comparison.layout import Key, entries_of


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def keys(source, files=(), truth=None):
    for path in map(Path, files):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    return [entry.key for entry in entries_of(source, truth, False)]


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["old.csv", "out/new.parquet"], ["old", "new"]),
        (["lr0.01.csv.gz", "lr0.1.csv"], ["lr0.01", "lr0.1"]),
        (["exp/a/out/pred.csv", "exp/b/out/pred.csv"], ["a", "b"]),
        (["a/x.csv", "b/x.csv", "b/y.csv"], ["a/x", "b/x", "b/y"]),
        (["m.csv", "m.json"], ["m.csv", "m.json"]),
        (["旧.csv", "-"], ["旧", "stdin"]),
    ],
)
def test_a_file_is_named_by_what_tells_it_apart(paths, names):
    assert [key.model for key in keys(paths)] == names


def test_fields_are_filled_and_runs_are_in_order_of_number():
    files = [f"runs/{model}_seed{run}.csv" for model in ("big_net", "lr") for run in (10, 9)]
    expected = [Key(None, model, run) for model in ("big_net", "lr") for run in (9, 10)]
    assert keys("runs/{model}_seed{run}.csv", files) == expected
    assert keys("./runs/{model}_seed{seed}.csv") == expected
    assert keys({"lr": "runs/lr_seed{run}.csv"}) == expected[2:]
    assert keys(["base.csv", "runs/lr_seed{run}.csv"]) == [Key(model="base"), *expected[2:]]


def test_a_name_may_hold_the_mark_that_parts_the_fields():
    assert {k.model for k in keys("{model}_{run}.csv", ["my_net_1.csv", "my_net_2.csv"])} == {
        "my_net"
    }
    files = [
        f"x/{data}_{model}.csv" for data in ("iris", "wine", "seeds") for model in ("a_b", "c_d")
    ]
    assert {key.model for key in keys("x/{dataset}_{model}.csv", files)} == {"a_b", "c_d"}
    with pytest.raises(rs.InputError, match="in two ways"):
        keys("y/{dataset}_{model}.csv", ["y/a_b_c.csv"])


def test_a_field_may_stand_twice_and_a_star_gathers_parts():
    files = ["a/a-0.csv", "a/a-1.csv", "a/b-0.csv", "b/b-0.csv"]
    keys(["x", "y"], files)
    found = entries_of("{model}/{model}-*.csv", None, False)
    assert [[Path(path).name for path in one.source] for one in found] == [
        ["a-0.csv", "a-1.csv"],
        ["b-0.csv"],
    ]


def test_the_truth_is_no_model_and_may_have_fields():
    files = ["d1/a.csv", "d1/truth.csv", "d2/a.csv", "d2/truth.csv"]
    assert keys("d1/*.csv", [*files, "d1/b.csv"], "d1/truth.csv") == [Key(model=m) for m in "ab"]
    found = entries_of("{dataset}/{model}.csv", "{dataset}/truth.csv", False)
    assert [one.truth for one in found] == ["d1/truth.csv", "d1/truth.csv", "d2/truth.csv"]


def test_a_file_whose_name_has_braces_is_that_file():
    assert keys(["{model}.csv", "b.csv"], ["{model}.csv"]) == [Key(model="{model}"), Key(model="b")]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("{modle}.csv", r"has the field \{modle\}"),
        ("none/{model}.csv", "No file matches"),
        (["a.csv", "./a.csv"], "given twice"),
        (["a.csv", "{model}.csv"], "are both model 'a'"),
        ([pd.DataFrame(), pd.DataFrame()], "in a dict by model"),
        ({1: "a.csv", "1": "b.csv"}, "same name"),
        ("*a" * 9 + "{model}", "over 8 fields"),
        ([f"m{number}.csv" for number in range(layout.MAX_MODELS + 1)], "over 200 models"),
    ],
)
def test_what_cannot_be_laid_out_is_refused(source, words):
    with pytest.raises(rs.InputError, match=words):
        keys(source, ["a.csv"])


def test_too_many_files_are_refused(monkeypatch):
    monkeypatch.setattr(patterns, "MAX_TABLES", 2)
    with pytest.raises(rs.InputError, match="over the limit of 2 files"):
        keys("{model}.csv", ["a.csv", "b.csv", "c.csv"])


def test_a_dict_of_columns_is_one_table():
    assert keys({"model": ["a", "b"], "label": ["x", "y"], "pred": ["x", "x"]}) == [Key()]
