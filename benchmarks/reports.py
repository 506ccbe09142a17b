"""The whole of `rs.evaluate`, and how every workload grows at ten times its size.

`python reports.py NAME SIZE` prints the seconds and the extra peak bytes of one, in a new process.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from subprocess import run
from typing import Any

import numpy as np
import pandas as pd
from harness import OURS, SKLEARN, Race, duration, row
from inputs import ROWS, binary, multiclass

import rocsolid as rs


def arguments(name: str, size: int) -> tuple[Any, Any, dict[str, Any]]:
    """The truth, scores and options of a report. `size` is its rows, or else its classes."""
    if name == "classes":
        return *multiclass(50_000, size), {}
    (y, _, p), rng = binary(size), np.random.default_rng(1)
    if name == "two models":
        return y, {"a": p, "b": (p + rng.random(size)) / 2}, {}
    if name == "100 models":
        return y, {f"m{number}": (p + rng.random(size)) / 2 for number in range(100)}, {}
    if name == "slices":
        return y, p, {"by": rng.integers(max(size // 100_000, 2), size=size)}
    return pd.Series(["no", "yes"]).take(y) if name == "text labels" else y, p, {}


def _by_scikit_learn(y: Any, scores: Any, options: dict[str, Any]) -> float:
    """The areas and the table by class, with no intervals or tests, and the first AUC."""
    from sklearn import metrics as sk

    def one(y: Any, p: Any) -> float:
        if p.ndim == 2:
            sk.classification_report(y, p.argmax(axis=1))
            sk.average_precision_score(y, p)
            return sk.roc_auc_score(y, p, multi_class="ovr")
        y = y == "yes" if isinstance(y, pd.Series) else y  # It is much slower on the text itself.
        sk.classification_report(y, p >= 0.5)
        sk.average_precision_score(y, p)
        return sk.roc_auc_score(y, p)

    areas = [one(y, p) for p in (scores.values() if isinstance(scores, dict) else [scores])]
    if options:
        for _, part in pd.DataFrame({"y": y, "p": scores}).groupby(options["by"]):
            one(part.y.to_numpy(), part.p.to_numpy())
    return areas[0]


def _by_us(y: Any, scores: Any, options: dict[str, Any]) -> float:
    report = rs.evaluate(y, scores, **options)
    return next(iter(report.models.values())).metrics[report.headline].value


REPORTS = {
    "one model": ("10M rows", ROWS),
    "two models": ("10M rows", ROWS),
    "slices": ("10M rows in 100", ROWS),
    "text labels": ("10M rows", ROWS),
    "classes": ("50,000 rows in 1,000", 1000),
}


SMALL_REPORTS = {"small": ("1,000 rows", 1000), "100 models": ("2,000 rows", 2000)}


def evaluate() -> Iterator[Race]:
    for name, (title, size) in (REPORTS | SMALL_REPORTS).items():
        given = arguments(name, size)
        contenders = {OURS: partial(_by_us, *given), SKLEARN: partial(_by_scikit_learn, *given)}
        yield Race(
            f"`rs.evaluate`, {name}, {title}", contenders, rounds=1 if name in REPORTS else 5
        )


def _job(name: str, size: int) -> Callable[[], Any]:
    if name in REPORTS:
        return partial(_by_us, *arguments(name, size))
    if name == "one-vs-rest AUC":
        y, p = multiclass(50_000, size)
        return lambda: rs.class_sweeps(y, p).roc_auc()
    if name == "confusion matrix":
        y, said = np.random.default_rng(0).integers(10, size=(2, size))
        return lambda: rs.confusion(y, said)
    y, _, p = binary(size)
    return {
        "ROC AUC": lambda: rs.sweep(y, p).roc_auc(),
        "average precision": lambda: rs.sweep(y, p).average_precision(),
        "weighted ROC AUC": lambda: rs.sweep(y, p, sample_weight=p).roc_auc(),
        "bootstrap": lambda: rs.interval(
            rs.sweep(y, p), "roc_auc", method="bootstrap", n_resamples=1000
        ),
    }[name]


def status(field: str) -> int:
    return 1024 * int(Path("/proc/self/status").read_text().split(field)[1].split()[0])


def tenfold() -> Iterator[Race]:
    sizes = dict.fromkeys(
        ("ROC AUC", "average precision", "weighted ROC AUC", "confusion matrix"), ROWS
    )
    sizes |= {"one-vs-rest AUC": 1000, "bootstrap": 100_000}
    # A report on 10,000 classes would not fit in memory beside its 4 GB of scores.
    sizes |= {name: size for name, (_, size) in REPORTS.items()} | {"classes": 300}
    for name, size in sizes.items():
        (seconds, used), (more_seconds, more_used) = (
            map(
                float,
                run(
                    [sys.executable, __file__, name, str(n)], check=True, capture_output=True
                ).stdout.split(),
            )
            for n in (size, 10 * size)
        )
        row(
            f"{name}, {size:,} to {10 * size:,}",
            f"{duration(more_seconds)}, {more_used / 2**20:,.0f} MiB",
            f"time {more_seconds / seconds:.3g}×, extra memory {more_used / used:.3g}×",
            f"13×: {'met' if more_seconds / seconds <= 13 else 'MISSED'}",
        )
    yield from ()


WORKLOADS = [evaluate, tenfold]

if __name__ == "__main__":
    kind, amount = sys.argv[1], int(sys.argv[2])
    _job(kind, 10 if kind in ("classes", "one-vs-rest AUC") else 1000)()  # This loads the modules.
    job = _job(kind, amount)
    Path("/proc/self/clear_refs").write_text("5")  # Linux forgets the peak so far.
    before, start = status("VmRSS:"), time.perf_counter()
    job()
    print(time.perf_counter() - start, status("VmHWM:") - before)
