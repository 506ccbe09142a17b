"""The workloads that run in one process, each through the public interface with its checks on."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import polars as pl
import polars_ds
import rapidstats
import scors
import torch
from harness import DROP_IN, FASTEST, OURS, SKLEARN, SORT, Race, duration, row
from inputs import ROWS, binary, multiclass
from scipy import special
from sklearn import metrics as sk
from torchmetrics.functional import classification as tm

import rocsolid as rs
from rocsolid import metrics


def _auc_contenders(y: Any, s: Any) -> dict[str, Callable[[], Any]]:
    # Each peer is handed its own types ready made; we pay for our conversions.
    frame = pl.DataFrame({"y": y.astype(np.uint32), "s": s})
    flags, small, tensors = y.astype(bool), y.astype(np.uint8), (torch.tensor(s), torch.tensor(y))
    return {
        OURS: lambda: rs.sweep(y, s).roc_auc(),
        DROP_IN: lambda: metrics.roc_auc_score(y, s),
        SKLEARN: lambda: sk.roc_auc_score(y, s),
        "torchmetrics": lambda: tm.binary_auroc(*tensors),
        "rapidstats": lambda: rapidstats.metrics.roc_auc(flags, s),
        "polars-ds": lambda: frame.select(polars_ds.query_roc_auc("y", "s")).item(),
        "scors": lambda: scors.roc_auc(small, s),
        SORT: lambda: np.sort(s),
    }


def auc() -> Iterator[Race]:
    for share in (0.5, 0.01):
        y, _, p = binary(share=share)
        targets = {SKLEARN: 35, FASTEST: 7, SORT: 1}
        yield Race(f"ROC AUC, 10M float64, {share:.0%} positive", _auc_contenders(y, p), targets)
    y, logits, p = binary()
    targets = {SKLEARN: 25, FASTEST: 5}
    yield Race("ROC AUC, 10M float32", _auc_contenders(y, p.astype(np.float32)), targets, 1e-6)
    yield Race("ROC AUC, 10M logits", _auc_contenders(y, logits), targets)
    targets = {SKLEARN: 25, FASTEST: 1}
    yield Race("ROC AUC, 10M rounded to 2 places", _auc_contenders(y, p.round(2)), targets)


def small() -> Iterator[Race]:
    y, _, p = binary(1000)
    yield Race("ROC AUC, 1,000 rows", _auc_contenders(y, p), {FASTEST: 1}, rounds=9)


def average_precision() -> Iterator[Race]:
    y, _, p = binary()
    flags, small, tensors = y.astype(bool), y.astype(np.uint8), (torch.tensor(p), torch.tensor(y))
    contenders = {
        OURS: lambda: rs.sweep(y, p).average_precision(),
        DROP_IN: lambda: metrics.average_precision_score(y, p),
        SKLEARN: lambda: sk.average_precision_score(y, p),
        "torchmetrics": lambda: tm.binary_average_precision(*tensors),
        "rapidstats": lambda: rapidstats.metrics.average_precision(flags, p),
        "scors": lambda: scors.average_precision(small, p),
        SORT: lambda: np.sort(p),
    }
    yield Race("Average precision, 10M", contenders, {SKLEARN: 35, FASTEST: 6, SORT: 1})


def weighted() -> Iterator[Race]:
    y, _, p = binary()
    w, flags, small = np.random.default_rng(1).random(ROWS), y.astype(bool), y.astype(np.uint8)
    contenders = {
        OURS: lambda: rs.sweep(y, p, sample_weight=w).roc_auc(),
        DROP_IN: lambda: metrics.roc_auc_score(y, p, sample_weight=w),
        SKLEARN: lambda: sk.roc_auc_score(y, p, sample_weight=w),
        "rapidstats": lambda: rapidstats.metrics.roc_auc(flags, p, w),
        "scors": lambda: scors.roc_auc(small, p, weights=w),
        SORT: lambda: np.sort(p),
    }
    yield Race("Weighted ROC AUC, 10M", contenders, {SKLEARN: 25, FASTEST: 3})


def confusion() -> Iterator[Race]:
    y, p = np.random.default_rng(0).integers(10, size=(2, ROWS))
    tensors = torch.tensor(p), torch.tensor(y)
    contenders = {
        OURS: lambda: rs.confusion(y, p).matrix,
        DROP_IN: lambda: metrics.confusion_matrix(y, p),
        SKLEARN: lambda: sk.confusion_matrix(y, p),
        "torchmetrics": lambda: tm.multiclass_confusion_matrix(*tensors, 10).numpy(),
    }
    yield Race("Confusion matrix, 10M, 10 classes", contenders, {SKLEARN: 50})


def one_vs_rest() -> Iterator[Race]:
    y, p = multiclass(50_000, 1000)
    tensors = torch.tensor(p), torch.tensor(y)
    contenders = {
        OURS: lambda: rs.class_sweeps(y, p).roc_auc(),
        DROP_IN: lambda: metrics.roc_auc_score(y, p, multi_class="ovr"),
        SKLEARN: lambda: sk.roc_auc_score(y, p, multi_class="ovr"),
        "torchmetrics": lambda: tm.multiclass_auroc(*tensors, 1000),
    }
    yield Race("One-vs-rest AUC, 50,000 × 1,000", contenders, {SKLEARN: 50})


def bootstrap() -> Iterator[Race]:
    y, _, p = binary(100_000, 0.1)
    flags = y.astype(bool)

    def ours() -> list[float]:
        found = rs.interval(rs.sweep(y, p), "roc_auc", method="bootstrap", n_resamples=1000)
        return [found.low, found.value, found.high]

    contenders = {
        OURS: ours,
        "rapidstats": lambda: rapidstats.Bootstrap(1000, seed=0).roc_auc(flags, p),
    }
    yield Race("1,000 bootstrap AUCs, 100,000 rows", contenders, {"rapidstats": 35}, 2e-3)


def ranking() -> Iterator[Race]:
    y, _, p = binary(share=0.2)
    query = np.random.default_rng(1).integers(1_000_000, size=ROWS)
    contenders = {
        OURS: lambda: rs.ranking(y, p, query=query),
        SKLEARN: lambda: sk.roc_auc_score(y, p),
    }
    yield Race(
        "All ranking metrics, 10M in 1M queries, against one AUC", contenders, {SKLEARN: 1}, None
    )


def accumulator() -> Iterator[Race]:
    y, logits, p = binary()
    kinds = {
        "probabilities": p,
        "logits": logits,
        "near 0": special.expit(logits - 15),
        "near 1": special.expit(logits + 15),
    }
    widths, start = {}, time.perf_counter()
    for kind, scores in kinds.items():
        acc = rs.Accumulator(max_bins=65_536)
        for at in range(0, ROWS, 10_000):
            acc.update(y[at : at + 10_000], scores[at : at + 10_000])
        low, high = acc.report()["roc_auc"].bounds or (0, 0)
        widths[kind] = high - low
    row(
        "Accumulator, 65,536 bins, 10M in batches of 10,000",
        duration((time.perf_counter() - start) / len(kinds)),
        "width of the AUC's bounds: "
        + ", ".join(f"{kind} {width:.1e}" for kind, width in widths.items()),
        f"1e-4: {'met' if max(widths.values()) <= 1e-4 else 'MISSED'}",
    )
    yield from ()


WORKLOADS = [
    auc,
    average_precision,
    weighted,
    small,
    confusion,
    one_vs_rest,
    bootstrap,
    ranking,
    accumulator,
]
