"""The peak resident memory of a process keeps to `--memory`."""

import gc
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import rocsolid as rs

_PEAK = """
import sys
from rocsolid.cli import main
try:
    main()
finally:
    status = dict(line.split(":") for line in open("/proc/self/status"))
    print("pandas" in sys.modules, status["VmHWM"].split()[0], file=sys.stderr)
"""
ROWS = 1_000_000
linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def peak(folder, words):
    """In MB. Arrow loads pandas at the least excuse, and that would take 50 of them."""
    command = [sys.executable, "-c", _PEAK, *words.split(), "--memory", "16MB"]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    has_pandas, kilobytes = done.stderr.split()[-2:]
    assert (done.returncode, has_pandas) == (0, b"False"), done.stderr
    return int(kilobytes) * 1024 / 1e6


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("bound"), np.random.default_rng(0)
    frame = pd.DataFrame({"label": rng.integers(2, size=ROWS), "score": rng.random(ROWS).round(7)})
    frame[:500].assign(id=range(500)).to_parquet(folder / "small.parquet")
    frame.assign(patient=range(ROWS), site=rng.integers(1000, size=ROWS)).to_parquet(
        folder / "rows.parquet"
    )
    named = frame[: ROWS // 3].assign(id=[f"patient-{at:020}" for at in range(ROWS // 3)])
    named[["id", "score"]].to_csv(folder / "scores.csv", index=False)
    named[["id", "label"]][::-1].to_csv(folder / "truth.csv", index=False)
    named[:100_000].assign(id=lambda own: own.id + "x" * 400).to_parquet(folder / "long.parquet")
    return folder


@pytest.fixture(scope="module")
def libraries(folder):
    return peak(folder, "report small.parquet --cluster id")


@linux
@pytest.mark.slow
@pytest.mark.xdist_group("bound")
@pytest.mark.parametrize(
    "words",
    [
        "report rows.parquet --score score --cluster patient",
        "report rows.parquet --score score --by site",
        "report long.parquet --cluster id",
        "report scores.csv --truth-file truth.csv",
        "curve rows.parquet --score score",
    ],
)
def test_the_peak_is_near_that_of_a_small_table(folder, libraries, words):
    slices = 50 if "--by" in words else 0  # Each of 1,000 keeps the logits of its calibration.
    assert peak(folder, words) < libraries + 16 + 30 + slices


def test_sorting_leaves_no_rows_to_the_garbage_collector():
    def sort():
        rs.sweep([0, 1, 1], [0.2, 0.1, 0.7], sample_weight=[1, 2, 3]).roc_auc()

    sort()
    gc.collect()
    sort()
    assert gc.collect() == 0
