import json
import os
import pickle
import random
import re
import subprocess
import sys
import zipfile

import brute
import numpy as np
import pytest
from brute import close
from cases import CASES, arguments
from hypothesis import given, settings
from hypothesis import strategies as st
from paths import DATA, ROOT
from scipy import special

import rocsolid as rs
from rocsolid.accumulate import accumulator, readings

# The rows in the saved files. Made anew, their last bits would depend on the processor's `exp`.
ROWS = np.loadtxt(DATA / "accumulator-rows.csv", delimiter=",")
Y, P = ROWS[:, 0].astype(int), ROWS[:, 1:]
WORDS, HOT = np.array(["oak", "ash", "elm"]), np.eye(3)[Y] + (P > 0.6) > 0
TASKS = {
    "binary": ((Y == 0, P[:, 0], None), {}),
    "logits": ((Y == 0, np.log(P[:, 0]).astype("f4"), None), {"lower_is_positive": True}),
    "named": (
        (np.where(Y, "ok", "fraud"), P[:, 0], None),
        {"pos_label": "fraud", "threshold": 0.3, "strict": True},
    ),
    "with labels": ((Y % 2, P[:, 1], P.argmax(1) % 2), {}),
    "two columns": ((Y % 2, np.c_[1 - P[:, 1], P[:, 1]], None), {}),
    "two logits": ((Y % 2, np.log(P[:, :2]), None), {}),
    "multiclass": ((Y, P, None), {}),
    "softmax": ((WORDS[Y], np.log(P), None), {"labels": WORDS, "softmax": True}),
    "one of many": ((Y, P, None), {"pos_label": 2}),
    "labels only": ((WORDS[Y], None, WORDS[P.argmax(1)]), {}),
    "multilabel": ((HOT, P, None), {}),
    "label sets": ((HOT, None, P > 0.4), {"labels": WORDS}),
}


def fed(columns, weight=None, seed=0, **options):
    """Random batches, sorted by class so that many lack one, in three accumulators then merged."""
    rng, size = random.Random(seed), len(columns[0])
    order = np.argsort(columns[0], kind="stable") if columns[0].ndim == 1 else np.arange(size)
    batches = np.split(order, sorted(rng.choices(range(size), k=8)))
    rng.shuffle(batches)
    parts = [rs.Accumulator(**options) for _ in range(3)]
    for at in batches:
        rng.choice(parts).update(*(None if c is None else c[at] for c in (*columns, weight)))
    for part in parts[1:]:
        parts[0].merge(pickle.loads(pickle.dumps(part)))
    return parts[0]


@pytest.mark.parametrize("weights", [None, "sampling", "frequency"])
@pytest.mark.parametrize("task", TASKS)
def test_any_batching_gives_the_one_shot_report(monkeypatch, task, weights):
    monkeypatch.setattr(accumulator, "_WAITING_VALUES", 200)
    (y, s, p), options = TASKS[task]
    w = np.arange(120) % 4 if weights else None
    options = options | {"weight_kind": weights or "sampling"}
    later = {"prevalence": 0.1} if task == "named" else {}
    whole = rs.evaluate(y, s, y_pred=p, sample_weight=w, **options, **later)
    for seed in range(3):
        report = fed((y, s, p), w, seed, **options).report(**later)
        for name in ("task", "rows", "labels", "positive", "weights"):
            assert getattr(report, name) == getattr(whole, name)
        ours, theirs = report.models["model"], whole.models["model"]
        assert (ours.rule, ours.confusion) == (theirs.rule, close(theirs.confusion))
        for mine, its in zip([ours, *ours.classes], [theirs, *theirs.classes], strict=True):
            assert list(mine.metrics) == list(its.metrics)
            for name, e in mine.metrics.items():
                needs_rows = name.startswith(("roc_auc_", "average_precision_"))
                assert needs_rows == ("keeps no rows" in (e.reason or ""))
                assert name == "roc_auc_ovo" or e.value == close(its.metrics[name].value), name
                assert needs_rows or [e.low, e.high] == close(
                    [its.metrics[name].low, its.metrics[name].high], 1e-9
                ), name


@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel"])
def test_its_report_can_be_printed_and_drawn(task):
    report = fed(TASKS[task][0], np.arange(120) + 0.5, max_bins=16).report()
    assert "binned" in str(report)
    assert report.to_html().count("<svg") > 2


def test_batches_are_not_squashed_one_by_one():
    (case,) = (case for case in CASES if "batches" in case)
    y, s, _ = arguments(case)
    acc = rs.Accumulator()
    for at in np.split(np.arange(len(y)), np.cumsum(case["batches"])[:-1]):
        acc.update(np.array(y)[at], np.array(s)[at])
    assert acc.report()["roc_auc"].value == case["expect"]["value"]


def test_a_rejected_batch_changes_nothing_and_rows_are_copied():
    acc, y, s = rs.Accumulator(), np.array([0, 1, 1]), np.array([0.2, 0.1, 0.9])
    acc.update(y, s)
    y[:], s[:] = 0, 0
    for batch in [
        ([0], [np.nan]),
        ([2], [0.5]),
        (["a"], [0.5]),
        ([0], None, [0]),
        ([0], [[0.5, 0.5]]),
        ([0], [0.5], None, [2.5]),
        ([0], np.float32([1])),
    ]:
        with pytest.raises(rs.InputError):
            acc.update(*batch)
    with pytest.raises(rs.InputError, match="differ in threshold"):
        acc.merge(rs.Accumulator(threshold=1))
    assert (acc.report().rows, acc.report().labels, acc.report()["roc_auc"].value) == (
        3,
        (0, 1),
        0.5,
    )
    acc.merge(acc)
    assert acc.report().rows == 6


def test_many_small_updates_are_merged_a_few_times_only(monkeypatch):
    handled, add = [], readings.added
    monkeypatch.setattr(accumulator, "_WAITING_VALUES", 100)
    monkeypatch.setattr(
        readings,
        "added",
        lambda parts, *rest: handled.append(sum(p.rows for p in parts)) or add(parts, *rest),
    )
    acc, rng = rs.Accumulator(), np.random.default_rng(0)
    for _ in range(2000):
        acc.update(rng.integers(2, size=64), rng.random(64))
    assert sum(handled) < 4 * acc.report().rows


@settings(max_examples=80)
@given(
    brute.rows(both_classes=True), st.integers(4, 8), st.booleans(), st.sampled_from([None, 0.1])
)
def test_bounds_hold_and_do_not_depend_on_the_order(rows, bins, lower, prevalence):
    options = {"threshold": rows.s[0], "lower_is_positive": lower}
    exact = rs.evaluate(rows.y, rows.s, sample_weight=rows.w, prevalence=prevalence, **options)
    first, second = (
        fed((rows.y, rows.s, None), rows.w, seed, max_bins=bins, **options) for seed in (0, 1)
    )
    assert len(first._state().sums.histograms[0].low) <= bins
    report = first.report(prevalence=prevalence)
    assert report.models["model"].confusion == close(exact.models["model"].confusion)
    for name in ("roc_auc", "average_precision"):
        low, high = report[name].bounds or (report[name].value - 1e-12, report[name].value + 1e-12)
        assert low <= exact[name].value <= high
        assert low <= report[name].value <= high
        assert second.report(prevalence=prevalence)[name].value == close(report[name].value)


def test_averages_have_bounds_too():
    report, exact = fed((Y, P, None), max_bins=12).report(), rs.evaluate(Y, P)
    for name in ("auc_macro", "auc_micro", "ap_weighted", "ap_micro", "ap(label=1)"):
        assert report[name].bounds[0] < exact[name].value < report[name].bounds[1]
    assert report["log_loss"].value == close(exact["log_loss"].value)


@pytest.mark.parametrize("centre", [None, 0, -15, 15])
def test_65536_bins_pin_the_auc_to_a_ten_thousandth(centre):
    y, s = brute.binormal(np.random.default_rng(0), 400_000, 400_000)
    acc = rs.Accumulator(max_bins=65_536)
    acc.update(y, s if centre is None else special.expit(s + centre))
    low, high = acc.report()["roc_auc"].bounds
    assert high - low < 1e-4


def test_true_ties_do_not_widen_the_bounds():
    y, s = brute.binormal(np.random.default_rng(0), 5000, 5000)
    acc = rs.Accumulator(max_bins=64)
    acc.update(y, np.where(s < 3, 0, s))
    low, high = acc.report()["roc_auc"].bounds
    assert high - low < 1e-4


@pytest.mark.parametrize(
    ("name", "task", "bins"),
    [("exact", "named", None), ("binned", "softmax", 16), ("multilabel", "multilabel", None)],
)
def test_files_of_version_1_open_whole(name, task, bins):
    columns, options = TASKS[task]
    stored, fresh = (
        rs.Accumulator.load(DATA / f"accumulator-1-{name}.npz"),
        fed(columns, np.arange(120) + 0.5, max_bins=bins, **options),
    )
    for acc in (stored, fresh):
        acc.update(*columns, np.ones(120))
    ours, theirs = (
        acc.report().to_pandas()[["value", "low", "high"]].to_numpy() for acc in (stored, fresh)
    )
    assert ours == close(theirs, 1e-9)


def test_an_empty_accumulator_saves(tmp_path):
    rs.Accumulator(threshold=-np.inf).save(tmp_path / "a")
    loaded = rs.Accumulator.load(tmp_path / "a")
    loaded.update([0, 1], [0.0, 1.0])
    assert loaded.report()["flagged"].value == 1


def test_a_damaged_or_newer_file_is_refused(tmp_path):
    source, file = DATA / "accumulator-1-binned.npz", tmp_path / "a"
    original, expected, rng = (
        source.read_bytes(),
        rs.Accumulator.load(source).report().to_dict(),
        random.Random(0),
    )
    refused = 0
    for _ in range(200):
        at = rng.randrange(len(original))
        file.write_bytes(
            rng.choice(
                [original[:at], original[:at] + bytes([original[at] ^ 4]) + original[at + 1 :]]
            )
        )
        try:
            assert (
                rs.Accumulator.load(file).report().to_dict() == expected
            )  # A byte that means nothing.
        except rs.InputError as error:
            refused += "damaged" in str(error)
    assert refused > 150
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("header.json", json.dumps({"kind": "rocsolid accumulator", "version": 3}))
    with pytest.raises(rs.InputError, match=r"version 3.*Upgrade"):
        rs.Accumulator.load(file)


@pytest.mark.tensor
def test_the_recipe_for_torch_distributed(tmp_path):
    pytest.importorskip("torch", reason="PyTorch is not installed")
    recipe = re.search(
        r"```python\n(.*?)```",
        (ROOT / "docs" / "accumulator.md").read_text("utf-8"),
        re.DOTALL,
    )[1]
    program = f"""
import sys, torch, rocsolid as rs
{recipe}
rank = int(sys.argv[1])
dist.init_process_group("gloo", init_method=sys.argv[2], rank=rank, world_size=2)
acc = rs.Accumulator()
acc.update(torch.tensor([rank, rank]), torch.tensor([[0.1, 0.4], [0.35, 0.8]][rank]))
print(gathered(acc).report()["roc_auc"].value)
dist.destroy_process_group()
"""
    loopback = {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}
    workers = [
        subprocess.Popen(
            [sys.executable, "-c", program, rank, (tmp_path / "store").as_uri()],
            stdout=subprocess.PIPE,
            env=os.environ | loopback,
        )
        for rank in "01"
    ]
    assert [worker.communicate(timeout=120)[0].split()[-1] for worker in workers] == [b"0.75"] * 2
