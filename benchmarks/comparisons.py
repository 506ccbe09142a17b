"""`rocsolid compare` on 30 files of a million rows, as a whole process."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator

import numpy as np
import polars as pl
from harness import OURS, Race, row
from processes import python
from scipy.special import expit

ROWS, MODELS, RUNS = 1_000_000, 3, 10
THEIRS = "pandas + scikit-learn"

# Each file is joined to the first by id and checked, and gives the metrics that are compared.
_PANDAS = """
import numpy as np
import pandas as pd
from sklearn import metrics

first, areas = None, []
for path in {paths!r}:
    frame = (pd.read_csv if path.endswith("csv") else pd.read_parquet)(path).set_index("id")
    first = frame if first is None else first
    frame = frame.reindex(first.index)
    assert frame.label.equals(first.label)
    y, said = frame.label, frame.score >= 0.5
    metrics.accuracy_score(y, said)
    metrics.precision_recall_fscore_support(y, said, average="binary")
    metrics.average_precision_score(y, frame.score)
    areas.append(metrics.roc_auc_score(y, frame.score))
print(*np.reshape(areas, ({models}, -1)).mean(axis=1))
"""


_PEAK = """
import rocsolid
rocsolid.compare({pattern!r})
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def _ours(pattern: str) -> list[float]:
    """The models' mean AUCs."""
    words = [sys.executable, "-m", "rocsolid", "compare", pattern, "--format", "json"]
    models = json.loads(subprocess.run(words, check=True, capture_output=True).stdout)["models"]
    return [model["metrics"]["roc_auc"]["value"] for model in models.values()]


def _peak(pattern: str) -> int:
    return 1024 * int(python(_PEAK.format(pattern=pattern)))


def _races(kind: str) -> Iterator[Race]:
    rng = np.random.default_rng(0)
    y, shared = (rng.random(ROWS) < 0.2).astype(np.int8), rng.normal(size=ROWS)
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/m{m}_seed{run}.{kind}" for m in range(MODELS) for run in range(RUNS)]
        for path in paths:
            score = expit(rng.normal(1.5, 0.05) * y + shared + 0.5 * rng.normal(size=ROWS) - 2)
            frame = pl.DataFrame({"id": np.arange(ROWS), "label": y, "score": score})
            getattr(frame, f"write_{kind}")(path)
        pattern = f"{folder}/{{model}}_seed{{run}}.{kind}"
        code = _PANDAS.format(paths=paths, models=MODELS)
        contenders = {
            OURS: lambda: _ours(pattern),
            THEIRS: lambda: [*map(float, python(code).split())],
        }
        yield Race(
            f"`rocsolid compare`, 30 {kind} files of 1M rows", contenders, {THEIRS: 8}, rounds=2
        )
        many = _peak(pattern)
        for path in (path for at, path in enumerate(paths) if at % RUNS >= 3):
            os.remove(path)
        few = _peak(pattern)
        row("… its peak memory", f"{many / 2**20:,.0f} MiB", f"9 files: {few / 2**20:,.0f} MiB", "")


def compare() -> Iterator[Race]:
    yield from _races("csv")
    yield from _races("parquet")


WORKLOADS = [compare]
