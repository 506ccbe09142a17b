"""The exit status and the result hold, whatever has become of the standard streams."""

import contextlib
import io
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from paths import DATA

CLEAN = DATA / "layouts" / "clean.csv"
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs sh and /dev/full")

STATUSES = [
    (["curve", CLEAN], 0),
    (["report", CLEAN, "--format", "csv"], 0),
    (["threshold", CLEAN, "--format", "json"], 0),
    (["report", CLEAN, "--require", "roc_auc>=1"], 1),
    (["threshold", CLEAN, "--require", "recall>=1", "--require", "precision>=1"], 1),
    (["report", "absent.csv"], 2),
    (["report", "--no-such-flag"], 2),
    (["report", "--help"], 0),
    (["--version"], 0),
]


@contextlib.contextmanager
def redirected(file, *names):
    """Closing the file flushes it, as Python does at exit, and that must not fail either."""
    with file, pytest.MonkeyPatch.context() as patch:
        for name in names:
            patch.setattr(sys, name, file)
        yield


@pytest.mark.parametrize("names", [["stdout"], ["stderr"], ["stdout", "stderr"]], ids="+".join)
@pytest.mark.parametrize(("words", "status"), STATUSES)
def test_a_reader_that_has_gone_changes_no_status(run, names, words, status):
    reader, writer = os.pipe()
    os.close(reader)
    with redirected(os.fdopen(writer, "w", buffering=1), *names):
        assert run(*words).status == status


@pytest.mark.parametrize(("words", "status"), STATUSES)
def test_messages_that_meet_a_full_disk_change_no_status(run, words, status):
    with redirected(Path("/dev/full").open("w", buffering=1), "stderr"):
        assert run(*words).status == status


@pytest.mark.parametrize("words", [words for words, status in STATUSES if not status])
def test_a_result_that_meets_a_full_disk_is_an_error(run, words):
    with redirected(Path("/dev/full").open("w"), "stdout"):
        outcome = run(*words)
    assert outcome.status == 2
    assert "Cannot write to standard output: No space left on device" in outcome.err


def in_a_shell(line):
    command = f"{shlex.quote(sys.executable)} -m rocsolid {line.format(shlex.quote(str(CLEAN)))}"
    return subprocess.run(command, shell=True, capture_output=True, text=True, timeout=60)


def test_notes_stay_out_of_the_csv_when_standard_error_is_closed(run):
    done = in_a_shell("curve {} 2>&- <&-")
    assert (done.returncode, done.stdout) == (0, run("curve", CLEAN).out)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("curve {} >&-", 0, "Read truth"),
        ("report {} --memory 1B >&- 2>&- <&-", 0, ""),
        ("report {} --require 'roc_auc>=1' >&-", 1, "FAILED"),
        ("report - <&-", 2, "standard input is empty"),
        ("report --help >&-", 0, ""),
        ("report {} >/dev/full", 2, "No space left"),
        ("report absent.csv 2>/dev/full", 2, ""),
    ],
)
def test_closed_and_full_streams_of_a_process(line, status, words):
    done = in_a_shell(line)
    assert (done.returncode, done.stdout) == (status, "")
    assert words in done.stderr
    assert "Error" not in done.stderr


@pytest.mark.parametrize(
    "words", ["curve", "report --format csv", "report --format markdown", "threshold --format csv"]
)
def test_redirected_documents_are_utf8_in_any_locale(run, words):
    Path("a.csv").write_text("label,北京,é\n0,0.1,0.2\n1,0.9,0.7\n", "utf-8")
    stream = io.TextIOWrapper(written := io.BytesIO(), "cp1252")
    with contextlib.redirect_stdout(stream):
        assert run(*words.split(), "a.csv", "--score", "北京", "--score", "é").status == 0
    text = written.getvalue().decode("utf-8")
    assert ("北京" in text, "é" in text, "\\u" in text) == (True, True, False)


_INTERRUPTED_IMPORT = """
import runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.

def plainly():
    signal.raise_signal(signal.SIGINT)

def in_an_extension():
    try:
        plainly()
    except BaseException:
        raise ImportError("The extension could not be loaded") from None

def in_a_finalizer():
    type("Garbage", (), dict(__del__=lambda self: plainly()))()

class Finder:
    def find_spec(self, name, *_):
        if name == "{module}":
            sys.meta_path.remove(self)
            {how}()

sys.meta_path.insert(0, Finder())
{start}
"""
AS_A_MODULE = "runpy.run_module('rocsolid', run_name='__main__')"
AS_A_SCRIPT = "from rocsolid.cli import main; main()"


@pytest.mark.parametrize(
    ("start", "module", "how"),
    [
        (AS_A_MODULE, "numpy", "plainly"),
        (AS_A_SCRIPT, "rocsolid.results.errors", "plainly"),
        (AS_A_SCRIPT, "typer", "in_an_extension"),
        (AS_A_SCRIPT, "typer", "in_a_finalizer"),
    ],
)
def test_ctrl_c_during_start_up(start, module, how):
    code = _INTERRUPTED_IMPORT.format(start=start, module=module, how=how)
    done = subprocess.run([sys.executable, "-c", code, "report", CLEAN], capture_output=True)
    assert (done.returncode, done.stdout) == (128 + signal.SIGINT, b"")
    assert done.stderr in (b"", b"rocsolid: Interrupted. No temporary file is left.\n")
