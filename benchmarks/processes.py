"""The workloads that are measured as whole processes."""

import subprocess
import sys
from collections.abc import Iterator

from harness import OURS, SKLEARN, Race, row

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
    calls = (
        ("rocsolid", "sweep", "sweep(y, s).roc_auc()"),
        ("sklearn.metrics", "roc_auc_score", "roc_auc_score(y, s)"),
    )
    ours, theirs = (
        float(python(_MEMORY.format(module=module, name=name, call=call, rows=10_000_000)))
        for module, name, call in calls
    )
    verdict = "met" if ours <= 12 else "MISSED"
    row(
        "Extra memory for ROC AUC, 10M",
        f"{ours:.1f} bytes a row",
        f"{SKLEARN} {theirs:.0f} bytes a row",
        f"12 bytes a row: {verdict}",
    )
    yield from ()


def imports() -> Iterator[Race]:
    contenders = {
        OURS: lambda: python("import rocsolid; rocsolid.sweep"),
        "numpy": lambda: python("import numpy"),
    }
    yield Race("`import rocsolid`, with `sweep` loaded", contenders, {"numpy": 1 / 1.5}, None, 9)


WORKLOADS = [memory, imports]
