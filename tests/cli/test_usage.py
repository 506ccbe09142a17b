"""What the command says of how to use it, and how it takes its arguments."""

import re
import shutil
import sys

import pytest
import typer.core
from paths import DATA

from rocsolid.cli import main

CLEAN = DATA / "layouts" / "clean.csv"


@pytest.mark.parametrize("command", ["", "report", "threshold", "curve", "rank"])
def test_help_shows_no_python_types_and_cuts_nothing_short(run, monkeypatch, command):
    monkeypatch.setenv("COLUMNS", "80")
    text = run(*command.split(), "--help").out
    assert re.findall(r"<[\w\[\]|]+>|\{FILE\}|…", text) == []
    assert ("FILE is CSV" in text) == (command not in ("", "rank"))


def test_wildcards_are_literal_on_windows_too(run, monkeypatch, capsys):
    class Windows:
        name = "nt"

        def __getattr__(self, name, real=typer.core.os):
            return getattr(real, name)

    shutil.copy(CLEAN, "a1.csv")
    monkeypatch.setattr(typer.core, "os", Windows())
    monkeypatch.setattr(sys, "argv", ["rocsolid", "report", "a[1].csv"])
    for name in ("signal.signal", "rocsolid.cli.status._tune_the_process"):
        monkeypatch.setattr(name, lambda *_: None)  # This process has more to do.
    with pytest.raises(SystemExit, match="2"):
        main()
    assert "There is no file 'a[1].csv'" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["report", "threshold"])
@pytest.mark.parametrize(
    ("condition", "advice"),
    [
        ("flagged<=500", "For a number of rows, write alerts<=500."),
        ("recall>=500", "It is a share of the positive rows, so divide a count by their number: "
         "500 of 10,000 is 0.05."),
        ("fnr<=25", "For a percentage, write 25%. It is a share of the positive rows, so divide a "
         "count by their number: 25 of 1,000 is 0.025."),
        ("recall>=92.5", "For a percentage, write 92.5%."),
        ("f1>=80", "For a percentage, write 80%."),
        ("f1>=800", "Give a limit of 1 or less."),
        ("flagged<=500%", "Give a limit of 1 or less."),
        ("flagged<=inf", "Give a limit of 1 or less."),
    ],
)  # fmt: skip
def test_a_limit_beyond_the_range_gets_advice_that_works(run, command, condition, advice):
    outcome = run(command, "not yet read.csv", "--require", condition)
    assert (outcome.status, outcome.err.partition("is at most 1. ")[2]) == (2, f"{advice}\n")
