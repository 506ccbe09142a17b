"""Every function of rocsolid.metrics against its namesake."""

import functools
import inspect
from collections.abc import Iterator
from typing import Any

import numpy as np
from harness import OURS, SKLEARN, Race, measure, row
from sklearn import metrics as sk
from workloads import ROWS, binary, multiclass

from rocsolid import metrics

NAMES = [name for name in metrics.__all__ if name.islower()]


def reports() -> Iterator[Race]:
    y, p = np.random.default_rng(0).integers(10, size=(2, ROWS))

    def race(title: str, call: Any) -> Race:
        contenders = {OURS: lambda: call(metrics), SKLEARN: lambda: call(sk)}
        return Race(title, contenders, {SKLEARN: 15})

    yield race(
        "`classification_report`, 10M, 10 classes",
        lambda module: module.classification_report(y, p, output_dict=True)["macro avg"][
            "f1-score"
        ],
    )
    two, said = y % 2, p % 2
    yield race("`f1_score`, 10M, 2 classes", lambda module: module.f1_score(two, said))


def _arguments(name: str, rows: int) -> tuple[tuple[Any, ...], dict[str, Any]]:
    y, logits, p = binary(rows)
    second = list(inspect.signature(getattr(sk, name)).parameters)[1]
    if name == "auc":
        return (np.sort(p), logits), {}
    if name == "metric_at_thresholds":
        return (y, p.round(1), lambda true, said: np.mean(true == said)), {}
    if name == "top_k_accuracy_score":
        return multiclass(rows, 5), {}
    if name.startswith(("label_ranking", "coverage", "dcg", "ndcg")):
        # A million entries: scikit-learn loops over rows here, and takes minutes on a million.
        return (y.reshape(-1, 10), p.reshape(-1, 10)) if rows > 100 else (
            np.resize(y, (rows, 5)),
            multiclass(rows, 5)[1],
        ), {}
    other = {"y_pred": 1 * (p > 0.5), "y2": 1 * (p > 0.5), "pred_decision": logits}.get(second, p)
    return (y, other), {"beta": 2} if name == "fbeta_score" else {}


def namesakes() -> Iterator[Race]:
    for rows in (100, 1_000_000):
        ratios = {}
        for name in NAMES:
            args, options = _arguments(name, rows)
            calls = {
                key: functools.partial(getattr(module, name), *args, **options)
                for key, module in ((OURS, metrics), (SKLEARN, sk))
            }
            times, _ = measure(
                Race(name, calls, rounds=1 if name.startswith("label_ranking_av") else 3)
            )
            ratios[name] = times[SKLEARN] / times[OURS]
        ranked = sorted(ratios, key=ratios.__getitem__)
        least = ", ".join(f"`{name}` {ratios[name]:.3g}×" for name in ranked[:3])
        summary = f"median {np.median([*ratios.values()]):.3g}×; least {least}"
        verdict = "met" if ratios[ranked[0]] >= 1 else "MISSED"
        row(
            f"All {len(NAMES)} of `rocsolid.metrics`, {rows:,} rows",
            "",
            summary,
            f"none slower: {verdict}",
        )
    yield from ()


WORKLOADS = [reports, namesakes]
