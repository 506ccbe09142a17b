"""The workloads that are measured as whole processes."""

import compileall
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator

import polars as pl
from harness import OURS, SKLEARN, Race, row
from inputs import binary

import rocsolid

_MEMORY = """
import numpy as np
from {module} import {name}

def peak():
    with open("/proc/self/status") as status:
        return 1024 * int(next(line for line in status if line.startswith("VmHWM")).split()[1])

rng = np.random.default_rng(0)
y, s = rng.integers(2, size={rows}), rng.random({rows})
auc = lambda y, s: {call}
auc(y[:1000], s[:1000])
before = peak()
auc(y, s)
print((peak() - before) / len(y))
"""


def python(code: str) -> str:
    """What a new interpreter prints."""
    return subprocess.run(
        [sys.executable, "-c", code], check=True, capture_output=True, text=True
    ).stdout


def memory() -> Iterator[Race]:
    """Growth of the peak resident memory, which Linux reports."""
    ours, drop_in, theirs = (
        float(python(_MEMORY.format(module=module, name=name, call=name + call, rows=10_000_000)))
        for module, name, call in (
            ("rocsolid", "sweep", "(y, s).roc_auc()"),
            ("rocsolid.metrics", "roc_auc_score", "(y, s)"),
            ("sklearn.metrics", "roc_auc_score", "(y, s)"),
        )
    )
    for title, used in (
        ("Extra memory for ROC AUC, 10M", ours),
        ("… through `rocsolid.metrics`", drop_in),
    ):
        verdict = f"9.2 bytes a row: {'met' if used <= 9.2 else 'MISSED'}"
        row(title, f"{used:.1f} bytes a row", f"{SKLEARN} {theirs:.0f} bytes a row", verdict)
    yield from ()


def imports() -> Iterator[Race]:
    # pip compiled NumPy when it installed it, but an editable checkout may have no bytecode.
    compileall.compile_dir(rocsolid.__path__[0], quiet=1)
    contenders = {
        OURS: lambda: python("import rocsolid; rocsolid.sweep"),
        "numpy": lambda: python("import numpy"),
    }
    yield Race("`import rocsolid`, with `sweep` loaded", contenders, {}, None, 9)
    contenders = contenders | {OURS: lambda: python("import rocsolid")}
    yield Race("`import rocsolid`", contenders, {"numpy": 1 / 1.1}, None, 9)


_PANDAS = """
import pandas as pd
from sklearn import metrics

frame = pd.read_csv({path!r})
print(metrics.classification_report(frame.label, frame.score >= 0.5))
print(metrics.roc_auc_score(frame.label, frame.score))
print(metrics.average_precision_score(frame.label, frame.score))
"""


def command(*arguments: object) -> list[float]:
    """The AUC and AP that `rocsolid report` prints."""
    words = [sys.executable, "-m", "rocsolid", "report", *map(str, arguments), "--format", "json"]
    (model,) = json.loads(subprocess.run(words, check=True, capture_output=True).stdout)[
        "models"
    ].values()
    return [model["metrics"][name]["value"] for name in ("roc_auc", "average_precision")]


def csv_report() -> Iterator[Race]:
    y, _, p = binary()
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/predictions.csv"
        pl.DataFrame({"label": y, "score": p}).write_csv(path)
        contenders = {
            OURS: lambda: command(path),
            "pandas + scikit-learn": lambda: [
                float(x) for x in python(_PANDAS.format(path=path)).split()[-2:]
            ],
        }
        yield Race(
            "`rocsolid report`, 10M-row CSV, whole process",
            contenders,
            {"pandas + scikit-learn": 10},
        )


WORKLOADS = [csv_report, memory, imports]
