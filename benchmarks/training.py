"""What a training loop calls at every step."""

from collections.abc import Iterator

import numpy as np
from harness import OURS, Race
from sklearn import metrics

import rocsolid as rs


def score() -> Iterator[Race]:
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 1000)
    p = 1 / (1 + np.exp(1 - 2 * y - rng.normal(size=len(y))))
    names = ["roc_auc", "average_precision", "f1"]

    def theirs() -> list[float]:
        areas = metrics.roc_auc_score(y, p), metrics.average_precision_score(y, p)
        return [*areas, metrics.f1_score(y, p >= 0.5)]

    yield Race(
        "`rs.score` for AUC, AP and F1, 1,000 rows",
        {OURS: lambda: [*rs.score(y, p, metrics=names).values()], "scikit-learn": theirs},
        {"scikit-learn": 30},
    )


def iou() -> Iterator[Race]:
    import torch
    from torchmetrics.classification import MulticlassJaccardIndex

    torch.manual_seed(0)
    logits, masks = torch.randn(8, 21, 256, 256), torch.randint(0, 21, (8, 256, 256))
    masks[:, :8] = 255
    acc = rs.Accumulator(metrics=["iou_macro"], class_axis=1, ignore=255, logits=True)
    peer = MulticlassJaccardIndex(21, ignore_index=255)

    def ours() -> float:
        acc.update(masks, logits)
        return acc.score()["iou_macro"]

    def theirs() -> float:
        peer.update(logits, masks)
        return peer.compute().item()

    yield Race(
        "Mean IoU, updated from 8 × 21 × 256 × 256 logits",
        {OURS: ours, "torchmetrics": theirs},
        {"torchmetrics": 3},
        tolerance=1e-6,
    )


WORKLOADS = [score, iou]
