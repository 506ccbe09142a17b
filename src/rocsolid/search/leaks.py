"""Tell which columns only restate the truth, a model's output or its errors."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rocsolid.measures.rows import ModelRows
from rocsolid.results.language import tr
from rocsolid.results.types import Array

_NEARLY_ALL, _ALL = 0.9, 0.995
_SCORE_BINS, _ROWS_A_BIN = 200, 10


def _foretold(by: Array, classes: Array) -> float:
    """The share of a guesser's mistakes on some classes that knowing a code would save.

    Each row is guessed from the other rows of its code, so that many small codes foretell nothing.
    """
    _, cell, cells = np.unique(
        by.astype(np.int64) * (int(classes.max()) + 1) + classes,
        return_inverse=True,
        return_counts=True,
    )
    others = np.bincount(by)[by] - 1
    blind = 1 - np.square(np.bincount(classes) / len(classes)).sum()
    if not blind > 0:
        return 0.0
    right = np.where(others > 0, (cells[cell] - 1) / np.maximum(others, 1), 1 - blind)
    return float(1 - (1 - right.mean()) / blind)


def _follows(order: Array, codes: Array) -> bool:
    """Whether an ordered column barely varies among rows that are neighbours in some order."""
    step = max(len(order) // _SCORE_BINS, _ROWS_A_BIN)
    ranked = codes[order][: len(order) // step * step].astype(np.float64)
    if len(ranked) < 4 * step or not ranked.var():
        return False
    # The roughest two stretches may straddle the end of a class.
    within = np.sort(ranked.reshape(-1, step).var(axis=1, ddof=1))[:-2]
    return bool(within.mean() < 0.02 * ranked.var() and np.bincount(codes).max() < 0.8 * len(codes))


def by_score(model: ModelRows) -> Array | None:
    """The rows by true class, and then by score or top score. A model's logit, entropy and loss
    are smooth in this order. Ties are shuffled, or a sorted file would seem so too."""
    scores = model.output.scores if model.output.confidence is None else model.output.confidence
    if scores is None:
        return None
    top, shuffled = (
        scores.reshape(len(scores), -1).max(axis=1),
        np.random.default_rng(0).random(len(scores)),
    )
    return np.lexsort((shuffled, top, model.truth) if scores.ndim == 1 else (shuffled, top))


def _columns(labels: Array) -> Iterator[Array]:
    """Classes; or for multilabel rows, each of the first labels."""
    return iter([labels] if labels.ndim == 1 else labels.T[:20].view(np.uint8))


def restates(codes: Array, model: ModelRows, order: Array | None) -> str | None:
    """What a binned column restates, if anything. `order` is `by_score`, for an ordered column."""
    if any(_foretold(codes, own) > _NEARLY_ALL for own in _columns(model.truth)):
        return tr("the truth, restated")
    # One broken site may hold nearly all the errors, and that is to be found.
    wrong, two = model.rightness(), model.schema.positive is not None
    kinds: list[Any] = [slice(None), *([model.positive, ~model.positive] if two else [])]
    if any(len(codes[rows]) and _foretold(codes[rows], wrong[rows]) > _ALL for rows in kinds):
        return tr("the errors, restated")
    predicts = any(_foretold(codes, own) > _NEARLY_ALL for own in _columns(model.predicted))
    return (
        tr("a model's output")
        if predicts or (order is not None and _follows(order, codes))
        else None
    )
