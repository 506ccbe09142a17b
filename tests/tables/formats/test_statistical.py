"""SPSS, Stata and SAS files, with their value labels and missing codes."""

import gzip
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import rocsolid as rs
from rocsolid.tables.formats import statistical

FRAME = pd.DataFrame({"label": [0, 1, 1, 0], "score": [0.1, 0.9, 0.2, 0.3], "stage": [1, 1, 3, 2]})
LABELS = {"label": {0: "Healthy", 1: "Diseased"}, "stage": {1: "Low", 2: "Middle", 3: "High"}}


@pytest.fixture
def stat(run):
    return pytest.importorskip("pyreadstat")


def test_the_extra_is_named(run, monkeypatch):
    FRAME.to_stata("a", write_index=False)
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(rs.InputError, match=r"a is a Stata file.*rocsolid\[stats\]"):
        rs.evaluate_table("a")


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("sav", {}),
        ("sav", {"compress": True}),
        ("por", {}),
        ("dta", {}),
        ("dta", {"version": 8}),
        ("sas7bdat", {"row_compress": True}),
        ("xport", {"file_format_version": 5}),
        ("xport", {"file_format_version": 8}),
    ],
)
@pytest.mark.parametrize("cells", [1, 3, 1000])
def test_formats_are_told_by_content(stat, monkeypatch, kind, options, cells):
    monkeypatch.setattr(statistical, "_CELLS", cells)
    getattr(stat, f"write_{kind}")(FRAME, "a", **options)
    Path("packed").write_bytes(gzip.compress(Path("a").read_bytes()))
    for name in ("a", "packed"):
        report = rs.evaluate_table(name)
        assert (report.rows, report.labels, report["roc_auc"].value) == (4, (0, 1), 0.75)


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_labels_and_codes_both_name_a_value(stat, run, kind):
    getattr(stat, f"write_{kind}")(FRAME, "a", variable_value_labels=LABELS)
    report = rs.evaluate_table("a", by="stage")
    assert (set(report.labels), report["roc_auc"].value) == ({"Healthy", "Diseased"}, 0.75)
    assert {own.value: own.rows for own in report.slices} == {"Low": 2, "Middle": 1, "High": 1}
    for positive, auc in (("Diseased", 0.75), (1, 0.75), ("healthy", 0.25), ("0", 0.25)):
        assert rs.evaluate_table("a", pos_label=positive)["roc_auc"].value == auc
    for test in ("stage=Low", "stage=low", "stage=1", "stage<Middle", "stage<2"):
        assert rs.evaluate_table("a", where=test)["roc_auc"].value == 1
    assert rs.evaluate_table("a", where="label=Diseased")["recall"].value == 0.5
    assert "'Low', 'Middle' and 'High'" in run("report", "a", "--where", "stage=Lo").err


@pytest.mark.parametrize(
    ("outputs", "labels"),
    [
        ({"pred": [0, 1, 0, 0]}, {}),
        ({"pred": ["Healthy", "Diseased", "Healthy", "Healthy"]}, {}),
        ({"pred": [1, 0, 1, 1]}, {"pred": {0: "Diseased", 1: "Healthy"}}),
        ({"pred": [2, 1, 2, 2]}, {"pred": {1: "Diseased", 2: "Healthy"}}),
        ({"p_0": 1 - FRAME.score, "p_1": FRAME.score}, {}),
        ({"p_Healthy": 1 - FRAME.score, "p_Diseased": FRAME.score}, {}),
        ({"p_Healthy": 1 - FRAME.score}, {}),
    ],
)
def test_outputs_may_go_by_labels_or_by_codes(stat, outputs, labels):
    frame = FRAME[["label"]].assign(**outputs)
    stat.write_sav(frame, "a", variable_value_labels={"label": LABELS["label"]} | labels)
    report = rs.evaluate_table("a", pos_label=1)
    assert (report["accuracy"].value, report["recall"].value) == (0.75, 0.5)


@pytest.mark.parametrize("names", [("1", "2", "3"), ("oak", "ash", "elm")])
def test_three_labelled_classes(stat, names):
    scores = [[0.6, 0.3, 0.1], [0.1, 0.6, 0.3], [0.3, 0.1, 0.6], [0.6, 0.1, 0.3]] * 2
    frame = pd.DataFrame(scores, columns=[f"p_{name}" for name in names])
    labels = {"label": {1: "oak", 2: "ash", 3: "elm"}}
    stat.write_dta(frame.assign(label=[1, 2, 3, 3] * 2), "a", variable_value_labels=labels)
    report = rs.evaluate_table("a")
    assert (report.labels, report["accuracy"].value) == (("oak", "ash", "elm"), 0.75)


def test_a_labelled_rating_is_a_score(stat):
    stat.write_sav(FRAME[["label", "stage"]], "a", variable_value_labels=LABELS)
    assert rs.evaluate_table("a", score="stage")["roc_auc"].value == 0.625


def test_labels_among_fractions(stat):
    stat.write_sav(FRAME.assign(stage=[1, 1, 1.5, 1.5]), "a", variable_value_labels=LABELS)
    assert {own.value for own in rs.evaluate_table("a", by="stage").slices} == {"Low", "1.5"}


def test_files_that_code_a_label_differently(stat):
    stat.write_dta(FRAME, "a", variable_value_labels=LABELS)
    turned = {"label": {1: "Healthy", 0: "Diseased"}}
    stat.write_dta(FRAME.assign(label=1 - FRAME.label), "b", variable_value_labels=turned)
    assert rs.evaluate_table(["a", "b"])["roc_auc"].value == 0.75
    with pytest.raises(rs.InputError, match="no one code"):
        rs.evaluate_table(["a", "b"], where="label=Healthy")


@pytest.mark.parametrize("kind", ["sav", "dta", "sas7bdat"])
def test_missing_codes(stat, kind):
    label, score = {"sav": (9, -99), "dta": ("a", "b"), "sas7bdat": ("A", "_")}[kind]
    frame = pd.DataFrame({"label": [*FRAME.label, label, 1], "score": [*FRAME.score, 0.5, score]})
    options = {"missing_user_values": {"label": [label], "score": [score]}}
    if kind == "sav":
        options = {"missing_ranges": {"label": [9], "score": [{"lo": -100, "hi": -1}]}}
    getattr(stat, f"write_{kind}")(frame, "a", **options)
    with pytest.raises(rs.InputError, match=r"a, row [56], column"):
        rs.evaluate_table("a")
    report = rs.evaluate_table("a", drop_missing=True)
    assert (report.rows, report["roc_auc"].value) == (4, 0.75)


def test_labels_from_a_sas_catalog(stat, monkeypatch):
    Path("all").mkdir()
    stat.write_sas7bdat(FRAME, "all/a.sas7bdat", variable_format={"label": "DXF."})
    # Only SAS writes catalogs.
    Path("all/formats.sas7bcat").write_bytes(bytes(12) + b"\xc2\xea\x81\x63")
    catalog = SimpleNamespace(value_labels={"DXF": {0.0: "Healthy", 1.0: "Diseased"}})
    monkeypatch.setattr(stat, "read_sas7bcat", lambda path, **options: ({}, catalog))
    report = rs.evaluate_table("all")
    assert (set(report.labels), report["roc_auc"].value) == ({"Healthy", "Diseased"}, 0.75)


@pytest.mark.parametrize("kind", ["sav", "dta", "sas7bdat"])
def test_a_cut_file_is_refused(stat, kind):
    rows = pd.DataFrame({"label": [0, 1] * 2000, "score": np.linspace(0, 1, 4000)})
    getattr(stat, f"write_{kind}")(rows, "a")
    Path("a").write_bytes(Path("a").read_bytes()[:-9000])
    with pytest.raises(rs.InputError, match="Cannot read a as"):
        rs.evaluate_table("a")
