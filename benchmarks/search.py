"""The search for weak slices, beside SliceLine; and its memory on 10M rows.

`python search.py ROWS` prints the seconds and the extra peak bytes of one search.
"""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from harness import OURS, Race, duration, row
from reports import status

import rocsolid as rs

COLUMNS = 20


def _rows(size: int, coded: bool) -> tuple[Any, Any, dict[str, Any]]:
    """The truth, the predictions and the features. Two of those mark 3% with more errors."""
    rng = np.random.default_rng(0)
    features = {
        f"x{at}": rng.integers(6, size=size) if coded or at < 6 else rng.normal(size=size)
        for at in range(COLUMNS)
    }
    y, weak = rng.random(size) < 0.3, (features["x0"] == 2) & (features["x1"] == 3)
    return y, y ^ (rng.random(size) < np.where(weak, 0.3, 0.1)), features


def _race(size: int) -> Race:
    from sliceline.slicefinder import Slicefinder

    y, said, features = _rows(size, True)  # SliceLine takes only binned columns.
    matrix, wrong = np.column_stack([*features.values()]), (y != said).astype(float)

    def theirs() -> float:
        # With three conditions, as we try, it asks for 76 GiB.
        finder = Slicefinder(alpha=0.99, k=5, max_l=2, min_sup=size // 1000, verbose=False)
        return float(finder.fit(matrix, wrong).top_slices_statistics_[0]["slice_size"])

    def ours() -> float:
        return float(rs.evaluate(y, y_pred=said, find_slices=features).weak_slices[0].rows)

    title = f"Weak slices, {size:,} rows × {COLUMNS}"
    return Race(title, {OURS: ours, "sliceline": theirs}, {"sliceline": 10}, rounds=1)


def search() -> Iterator[Race]:
    yield _race(100_000)
    words = [sys.executable, __file__, "10000000"]
    seconds, used = map(
        float, subprocess.run(words, check=True, capture_output=True).stdout.split()
    )
    verdict = f"2 GB: {'met' if used < 2e9 else 'MISSED'}"
    row(f"… 10M rows × {COLUMNS}", f"{duration(seconds)}, {used / 2**20:,.0f} MiB", "", verdict)


WORKLOADS = [search]

if __name__ == "__main__":
    truth, predicted, columns = _rows(int(sys.argv[1]), False)
    Path("/proc/self/clear_refs").write_text("5")  # Linux forgets the peak so far.
    before, start = status("VmRSS:"), time.perf_counter()
    rs.evaluate(truth, y_pred=predicted, find_slices=columns)
    print(time.perf_counter() - start, status("VmHWM:") - before)
