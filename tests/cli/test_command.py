import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from brute import close
from paths import DATA, ROOT
from sklearn import metrics as sk

import rocsolid as rs

EXAMPLES = ROOT / "examples"
CLEAN = DATA / "layouts" / "clean.csv"


def test_version_and_help(run):
    assert run("--version").out == f"rocsolid {rs.__version__}\n"
    assert "Exit status" in run("--help").out
    assert run("report", "--no-such-flag").status == 2


def test_json_of_the_example(run):
    frame = pd.read_csv(EXAMPLES / "breast_cancer.csv")
    data = run(
        *("report", EXAMPLES / "breast_cancer.csv", "--truth", "diagnosis", "--format", "json"),
        *("--score", "forest_p_malignant", "--positive", "malignant", "--threshold", "0.3"),
    ).json()
    y, s = frame.diagnosis == "malignant", frame.forest_p_malignant
    assert (data["format"], data["task"], data["rows"]) == (1, "binary", 569)
    assert (data["labels"], data["positive"]) == (["benign", "malignant"], "malignant")
    model = data["models"]["forest_p_malignant"]
    assert model["confusion"] == sk.confusion_matrix(y, s >= 0.3).tolist()
    assert model["metrics"]["roc_auc"]["value"] == close(sk.roc_auc_score(y, s))


def test_parquet_gives_what_csv_gives(run):
    pd.read_csv(CLEAN).to_parquet("clean.parquet")
    both = [run("report", file, "--format", "json").json() for file in (CLEAN, "clean.parquet")]
    assert both[0]["models"] == both[1]["models"]


@pytest.mark.parametrize("content", [None, b"", b"label,score\n", b"PAR1\0\1\2", b"a,b\n1,2\n"])
def test_a_bad_file_is_named_without_a_traceback(run, content):
    if content is not None:
        Path("bad.csv").write_bytes(content)
    outcome = run("report", "bad.csv")
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.startswith("rocsolid: ")


def test_messages_speak_of_flags(run):
    Path("a.csv").write_text("label,score\nx,0.1\ny,0.9\n")
    assert "--positive y" in run("report", "a.csv").err


def test_a_fault_of_ours_exits_with_3(run, monkeypatch):
    monkeypatch.delenv("ROCSOLID_DEBUG")
    monkeypatch.setattr("rocsolid.report.sections.describe", lambda report: 1 / 0)
    outcome = run("report", CLEAN)
    assert outcome.status == 3
    assert "Traceback" not in outcome.err


def test_a_closed_pipe_and_an_ascii_terminal_are_no_error(tmp_path):
    (tmp_path / "a.csv").write_text("label,pred\n猫,猫\n狗,猫\n", encoding="utf-8")
    command = [sys.executable, "-m", "rocsolid", "report", tmp_path / "a.csv"]
    done = subprocess.run(
        command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert done.returncode == 0
    assert rb"\u732b" in done.stdout
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
