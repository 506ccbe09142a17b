"""Seeded inputs for the workloads."""

from typing import Any

import numpy as np

ROWS = 10_000_000


def binary(rows: int = ROWS, share: float = 0.5) -> tuple[Any, Any, Any]:
    """Labels as int64, logits, and the probabilities of those logits."""
    rng = np.random.default_rng(0)
    y = (rng.random(rows) < share).astype(np.int64)
    logits = rng.normal(size=rows) + 1.5 * y - 0.75
    return y, logits, 1 / (1 + np.exp(-logits))


def multiclass(rows: int, classes: int) -> tuple[Any, Any]:
    """Labels, and probabilities that add up to 1."""
    rng = np.random.default_rng(0)
    y, p = rng.integers(classes, size=rows), rng.random((rows, classes))
    p[np.arange(rows), y] += 0.4
    return y, p / p.sum(axis=1, keepdims=True)
