"""A report on rows that are spilled to disk is the report on rows in memory."""

import io
import json
import os
import pickle
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from paths import DATA
from scattered import CASES, MANY, ONE, TWO, assert_same, table

import rocsolid as rs
from rocsolid.engines import budget, spill
from rocsolid.evaluation.curve_needs import Drawing
from rocsolid.evaluation.sources import DistributedRows

LAYOUTS = DATA / "layouts"
TABLE = table()


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 200)
    monkeypatch.setattr(spill.Spill, "fan_in", 3)


def both(source, **options):
    spilled = rs.evaluate_table(source, memory=1, **options)
    assert isinstance(spilled._state.source, DistributedRows)
    return spilled, rs.evaluate_table(source, **options)


def check(source, **options):
    spilled, whole = both(source, **options)
    assert_same(spilled.to_dict(), whole.to_dict())
    return spilled


@pytest.mark.parametrize("case", CASES)
def test_the_report_is_the_same(case):
    check(TABLE, **CASES[case])


@pytest.mark.parametrize("order", ["a", "label", "month"])
def test_sorted_rows_give_the_same_report(order):
    check(TABLE.sort_values(order), **TWO, by="month")


SCORES = st.sampled_from([-np.inf, -1.5, -0.0, 0.0, 0.25, 0.5, 1.0, 1e300, np.inf])
ROWS = st.tuples(st.integers(0, 1), SCORES, SCORES, st.sampled_from([1, 3, 0.5]), st.integers(0, 2))


@pytest.mark.slow
@settings(max_examples=40)
@given(st.lists(ROWS, min_size=1, max_size=25), st.integers(2, 9), st.booleans(), st.booleans())
def test_any_small_table_in_any_blocks(monkeypatch, rows, block, weighted, lower):
    monkeypatch.setattr(budget, "LEAST_BLOCK", block)
    frame = pd.DataFrame(rows, columns=["label", "a", "b", "w", "fold"])
    options = {"weight": "w" if weighted else None, "lower_is_positive": lower}
    check(frame, **TWO, by="fold", **options)
    check(frame, **ONE, **options)


@pytest.mark.parametrize(
    "entry", json.loads((LAYOUTS / "expected.json").read_text()), ids=lambda entry: entry["args"][0]
)
def test_every_layout_reads_the_same(run, monkeypatch, entry):
    monkeypatch.chdir(LAYOUTS)
    words = "report", *entry["args"], "--format", "json"
    spilled, whole = run(*words, "--memory", "1B"), run(*words)
    assert spilled.status == whole.status
    if whole.out:
        assert_same(spilled.json(), whole.json())


def test_what_only_late_rows_show_is_still_seen(tmp_path):
    frame = TABLE.astype({"fold": object, "kind": object}).assign(score=np.arange(600) % 2 * 1.0)
    frame.loc[599, ["fold", "score", "p_ant"]] = "last", 2.5, 0.999
    assert (
        check(frame, truth="label", score="score", by="fold").models["score"].rule.source == "tuned"
    )
    assert "brier" not in check(frame, **MANY).models["p"].metrics
    late = frame[["kind"]].assign(guess=[*frame.guess[:-1], "eel"])
    assert "eel" in check(late, truth="kind", pred="guess").labels
    # Whole numbers in one file, and fractions in the next.
    frame[:300].astype({"score": int}).to_parquet(tmp_path / "1.parquet")
    frame[300:599].to_parquet(tmp_path / "2.parquet")
    check(tmp_path, truth="label", score="score")


@pytest.fixture
def submission():
    truth = TABLE[["id", "label", "month"]].sample(frac=1, random_state=0)
    return TABLE[["id", "a"]], truth


def test_a_truth_file_is_joined_by_id_or_by_position(submission):
    predictions, truth = submission
    check(predictions, truth_file=truth, **ONE, by="month")
    check(predictions[50:], truth_file=truth[:500], **ONE, drop_missing=True)
    check(predictions, truth_file=truth[:2], **ONE, drop_missing=True)
    check(TABLE[["a"]], truth_file=TABLE[["label"]], **ONE)


def test_a_failed_join_says_why(submission):
    predictions, truth = submission
    with pytest.raises(rs.InputError, match=r"is missing at least 1 id of the table: 'r\d+'"):
        rs.evaluate_table(predictions[1:], truth_file=truth, **ONE, memory=1)
    with pytest.raises(rs.InputError, match="has at least 1 duplicate id"):
        rs.evaluate_table(
            pd.concat([predictions, predictions[:1]]), truth_file=truth, **ONE, memory=1
        )
    with pytest.raises(rs.InputError, match="is missing at least"):
        rs.evaluate_table(
            TABLE[["id", "a"]][:300],
            truth_file=TABLE[["id", "label"]][300:],
            **ONE,
            drop_missing=True,
            memory=1,
        )
    with pytest.raises(rs.InputError, match="has 599 rows and the table has 600"):
        rs.evaluate_table(TABLE[["a"]][1:], truth_file=TABLE[["label"]], **ONE, memory=1)


@pytest.mark.parametrize("memory", [None, 1])
def test_an_error_names_the_row_of_the_table(memory):
    frame = TABLE.assign(w=np.where(np.arange(600) == 555, -1.0, 1.0))
    frame.loc[555, "holes"] = 0.5
    with pytest.raises(
        rs.InputError, match=r"'w' has (at least )?1 negative weight, at position 555"
    ):
        rs.evaluate_table(
            frame, truth="label", score="holes", weight="w", drop_missing=True, memory=memory
        )
    with pytest.raises(rs.InputError, match="Every weight in column 'w' is zero"):
        rs.evaluate_table(frame.assign(w=0), **ONE, weight="w", memory=memory)
    with pytest.raises(rs.InputError, match="Every row of the table lacks a value"):
        rs.evaluate_table(frame.assign(a=np.nan), **ONE, drop_missing=True, memory=memory)


def test_limits_on_weights_are_those_of_the_whole_table():
    check(TABLE.assign(w=np.where(TABLE.fold, 1, 1e-70)), **ONE, weight="w")
    with pytest.raises(rs.InputError, match=r"add up to 2\*\*61"):
        rs.evaluate_table(TABLE.assign(n=2**52), **ONE, count="n", memory=1)


def test_a_very_light_class_keeps_its_areas():
    frame = TABLE.assign(w=np.where(TABLE.kind == "ant", 1e17, 1))
    spilled, whole = both(frame, **MANY, weight="w", by="fold")
    for fold, rows in frame.groupby("fold"):
        alone = rs.sweep(rows.kind == "dog", rows.p_dog, sample_weight=rows.w).roc_auc()
        for report in (spilled, whole):
            assert report[f"roc_auc(label=dog, fold={fold})"].value == pytest.approx(alone)


def test_a_convex_curve_is_thinned(monkeypatch):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 30_000)
    p = (np.arange(40_000) + 0.5) / 40_000
    soft = pd.DataFrame(
        {"label": np.repeat([1, 0], len(p)), "a": np.r_[p, p], "w": np.r_[p, 1 - p]}
    )
    report = rs.evaluate_table(soft, **ONE, weight="w", memory=1)
    assert len(report._state.get(Drawing("one-vs-rest"), "a")[0].scores) < len(p) / 3


def test_metrics_of_the_curve_have_their_values_and_intervals(monkeypatch):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 4000)
    names = ["ks", "equal_error_rate", "partial_auc(max_fpr=0.3)", "ks(each=fold)", "ks(minus=b)"]
    frame, gates = table(12_000), [f"{name}>0" for name in names]
    spilled = rs.evaluate_table(frame, **TWO, by="fold", require=gates, memory=1)
    sweeps = [rs.sweep(frame.label, frame[name]) for name in "ab"]
    folds = [rs.sweep(part.label, part[name]) for name in "ab" for _, part in frame.groupby("fold")]
    expected = [
        *(sweep.ks() for sweep in sweeps),
        *(sweep.equal_error_rate() for sweep in sweeps),
        *(sweep.roc_auc(fpr=0.3, standardize=True) for sweep in sweeps),
        *(sweep.ks() for sweep in folds),
        sweeps[0].ks() - sweeps[1].ks(),
    ]
    assert [gate.value for gate in spilled.gates] == pytest.approx(expected, rel=1e-12)
    assert spilled["ks(model=a).low"] == pytest.approx(rs.interval(sweeps[0], "ks").low)


def test_each_form_of_the_rows_leaves_the_disk_once_it_is_used(monkeypatch):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 20_000)
    rng, run, sizes = np.random.default_rng(0), spill.Spill._run, []
    rows = pd.DataFrame({"label": rng.integers(2, size=10**5), "score": rng.random(10**5)})

    def watched(self, *arguments):
        yield from run(self, *arguments)
        sizes.append(sum(file._end for file in self._files) / len(rows))

    monkeypatch.setattr(spill.Spill, "_run", watched)
    rs.evaluate_table(rows, memory=1)
    assert 17 < max(sizes) < 28  # The rows take 9 bytes, shuffled 9 more, and sorted 8.


@pytest.mark.slow
def test_the_report_outlives_its_files():
    spilled, whole = both(TABLE, **TWO, by="month")
    for report in (spilled, pickle.loads(pickle.dumps(spilled))):
        for name in ("fbeta(beta=2, model=a, month=jan)", "gini(model=b)", "roc_auc(minus=a)"):
            assert report[name].low == pytest.approx(whole[name].low)
        assert "name it in require=" in report["brier(minus=a)"].reason
        assert spilled.to_html().count("<svg") == whole.to_html().count("<svg")
    spilled, whole = both(TABLE, truth="has_{}", score="s_{}")
    assert spilled["mcc_macro"].value == pytest.approx(whole["mcc_macro"].value)
    page = pickle.loads(pickle.dumps(check(TABLE, **MANY))).to_html()
    assert "micro" in page
    assert "undefined" not in re.sub("<script.*?</script>", "", page, flags=re.DOTALL)


@pytest.fixture
def large_csv(tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 3000)
    table(9000)[["label", "a", "b", "w"]].to_csv(tmp_path / "large.csv", index=False)
    return "large.csv", "--score", "a", "--score", "b"


@pytest.mark.parametrize(
    "goal",
    [
        "",
        "--strict --cost fp=1,fn=20 --prevalence 0.01",
        "--maximize precision --require recall>=0.93 --weight w",
        "--minimize flagged --require recall>=0.9 --confidence 0.95",
        "--maximize recall --require precision>=0.4 --confidence 0.9 --strict",
        "--require recall>=0.99 --require precision>=0.99",
    ],
)
def test_the_same_threshold_is_chosen(run, large_csv, goal):
    words = "threshold", *large_csv, *goal.split(), "--format", "json"
    spilled, whole = run(*words, "--memory", "1KB"), run(*words)
    assert (spilled.status, spilled.err) == (whole.status, whole.err)
    assert_same(json.loads(spilled.out or "0"), json.loads(whole.out or "0"))


def test_the_page_has_the_counts_at_a_chosen_threshold(run, large_csv):
    table(40_000)[["label", "a"]].to_csv("large.csv", index=False)
    words = "threshold large.csv --require flagged<=0.1234 --memory 1KB --format json --html p.html"
    (_, fp), (_, tp) = run(*words.split()).json()["models"]["a"]["confusion"]
    page = Path("p.html").read_text("utf-8")
    data = json.JSONDecoder().raw_decode(page, page.index('{"classes"'))[0]
    shown = data["explorer"]["models"][0]["own"]
    assert (shown["tp"], shown["fp"]) == (tp, fp)


@pytest.mark.parametrize("flags", ["", "--strict", "--hull", "--hull --strict", "--weight w"])
def test_the_curve_is_the_same(run, large_csv, flags):
    words = "curve", *large_csv, *flags.split()
    spilled, whole = (
        pd.read_csv(io.StringIO(run(*words, *more).out)) for more in (["--memory", "1KB"], [])
    )
    assert len(whole) > 20
    pd.testing.assert_frame_equal(spilled, whole, rtol=1e-9)


@pytest.mark.parametrize("shape", ["distinct", "sorted", "one huge tie"])
def test_no_task_is_given_much_more_than_a_block(monkeypatch, shape):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 5000)
    rng, given_sizes, run_tasks = np.random.default_rng(0), [], spill.Spill._run

    def measured(self, task, *rest):
        def weighed(number, values):
            given_sizes.append(len(pickle.dumps(values)))
            return task(number, values)

        return run_tasks(self, weighed, *rest)

    monkeypatch.setattr(spill.Spill, "_run", measured)
    scores = np.sort(rng.random(200_000)) if shape == "sorted" else rng.random(200_000)
    scores[: 180_000 * (shape == "one huge tie")] = 0.5
    check({"label": rng.random(200_000) < scores, "score": scores})
    assert max(given_sizes) < 40 * 5000  # The rows take 9 * 200_000 bytes.


@pytest.mark.parametrize(
    ("size", "expected"),
    [("512MB", 512_000_000), ("1.5 GiB", 3 << 29), ("2g", 2_000_000_000), (4096, 4096)],
)
def test_sizes(size, expected):
    assert budget.budget(size) == expected


@pytest.mark.parametrize("size", ["512", "lots", "-1GB", "0MB", "1e999GB"])
def test_a_size_needs_a_unit(run, size):
    outcome = run("report", "absent.csv", f"--memory={size}")
    assert outcome.status == 2
    assert "is not a size. Give one like 512MB" in outcome.err


def start(tmp_path, prelude=""):
    (spills := tmp_path / "spills").mkdir()
    code = (
        f"{prelude}\nfrom rocsolid.cli import main\nmain('report in.parquet --memory 1MB'.split())"
    )
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"label": rng.integers(2, size=500_000), "score": rng.random(500_000)})
    frame.to_parquet(tmp_path / "in.parquet")
    return spills, subprocess.Popen(
        [sys.executable, "-c", code],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(spills)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's limits and /proc")


@linux
def test_a_full_disk_is_a_clear_error(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))"
    spills, process = start(tmp_path, limit)
    out, err = process.communicate(timeout=120)
    assert (process.returncode, out, list(spills.iterdir())) == (2, "", [])
    assert f"cannot be spilled to {spills}" in err
    assert "Set TMPDIR" in err
    assert "Traceback" not in err


_STALL = """
import signal, sys, time
from rocsolid.engines.spill import Spill
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
def stall(*_):
    print("spilled", flush=True)
    time.sleep(100)
Spill.shuffle = stall
"""


@pytest.mark.slow
@linux
@pytest.mark.parametrize(
    ("number", "status", "words"),
    [(signal.SIGINT, 130, "Interrupted"), (signal.SIGTERM, 143, "Terminated"), (9, -9, "")],
)
def test_a_signal_leaves_no_files(tmp_path, number, status, words):
    spills, process = start(tmp_path, _STALL)
    assert process.stdout.readline() == "spilled\n"
    opened = [os.readlink(link) for link in Path(f"/proc/{process.pid}/fd").iterdir()]
    assert any(str(spills) in path for path in opened)
    process.send_signal(number)
    _, err = process.communicate(timeout=60)
    assert (process.returncode, list(spills.iterdir())) == (status, [])
    assert err == (f"rocsolid: {words}. No temporary file is left.\n" if words else "")
