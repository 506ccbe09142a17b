"""No output falls on an input, by whatever name."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from paths import DATA

CLEAN = DATA / "layouts" / "clean.csv"
COMMANDS = pytest.mark.parametrize("command", ["report", "threshold"])


@pytest.fixture(autouse=True)
def files(run):
    for folder in ("parts/fold=1", "far", "figures"):
        os.makedirs(folder)
    inputs = ["a.csv", "b.csv", "parts/fold=1/part.csv", "far/part.csv"]
    for name in inputs:
        shutil.copy(CLEAN, name)
    os.symlink("a.csv", "soft.html")
    os.link("a.csv", "hard.html")
    os.symlink("parts", "alias")
    os.symlink("../a.csv", "figures/roc.png")
    os.mkdir("linked")
    os.symlink("../far", "linked/inner")
    os.symlink("../a.csv", "linked/part.csv")
    yield
    assert {Path(name).read_bytes() for name in inputs} == {CLEAN.read_bytes()}


@COMMANDS
@pytest.mark.parametrize(
    "words",
    [
        "a.csv --html a.csv",
        "a.csv --html far/../a.csv",
        "b.csv a.csv --html soft.html",
        "soft.html --html a.csv",
        "a.csv --html hard.html",
        "parts --html parts/fold=1/part.csv",
        "parts/ --html alias/fold=1/part.csv",
        "alias --html parts/fold=1/part.csv",
        "linked --html far/part.csv",
        "linked --html a.csv",
        "b.csv --truth-file a.csv --html hard.html",
        "b.csv --truth-file parts --html parts/fold=1/part.csv",
        "a.csv --plots figures",
        "b.csv --truth-file figures/roc.png --plots figures",
    ],
)
def test_an_output_onto_an_input_is_refused(run, command, words):
    outcome = run(command, *words.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert "would overwrite the input" in outcome.err


@COMMANDS
@pytest.mark.parametrize("words", ["- --html a.csv", "b.csv --truth-file - --plots figures"])
def test_a_file_on_standard_input_is_an_input(run, monkeypatch, command, words):
    with open("a.csv") as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert "would overwrite the file on standard input" in run(command, *words.split()).err


@pytest.mark.parametrize("command", ["report", "threshold", "curve"])
def test_a_result_is_not_appended_to_its_input(run, monkeypatch, command):
    with open("parts/fold=1/part.csv", "a") as file, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", file)
        assert "Standard output would overwrite the input" in run(command, "parts").err


@pytest.fixture
def quick_outputs(monkeypatch):
    monkeypatch.setattr("rocsolid.cli.commands.save", lambda *_: None)


@pytest.mark.parametrize(
    ("words", "warned"),
    [
        ("--html parts/page.html", True),
        ("--html alias/fold=1/page.html", True),
        ("--plots parts", True),
        ("--plots parts/new/figures", True),
        ("--html parts/_page.html", False),
        ("--plots parts/_new/figures", False),
        ("--html parts.html --plots .", False),
    ],
)
def test_an_output_among_the_parts_is_warned_of(run, quick_outputs, words, warned):
    outcome = run("report", "parts", *words.split())
    assert (outcome.status, "the next run would read it" in outcome.err) == (0, warned)


def test_a_result_redirected_among_the_parts_is_warned_of(run, monkeypatch):
    with open("parts/curve.csv", "w") as file, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", file)
        outcome = run("curve", "parts")
    assert (outcome.status, "the next run would read it" in outcome.err) == (0, True)


def test_earlier_outputs_may_be_written_again(run, quick_outputs):
    for name in ("parts/_page.html", "far/roc.png"):
        Path(name).write_text("old")
    assert run("report", "parts", "--html", "parts/_page.html", "--plots", "far").status == 0


def test_the_log_of_a_delta_table_is_an_input(run):
    os.makedirs("lake/_delta_log")
    Path(log := f"lake/_delta_log/{0:020}.json").write_text("{}")
    assert "would overwrite the input" in run("report", "lake", "--html", log).err


def test_figures_need_a_folder(run):
    assert "--plots a.csv is a file" in run("report", "a.csv", "--plots", "a.csv").err
