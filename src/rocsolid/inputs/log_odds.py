"""Logits as the log odds of each class, which rank as its probability does and never saturate."""

import numpy as np

from rocsolid._core import threads
from rocsolid._core.keys import Scores
from rocsolid.inputs.numbers import check_top_scores
from rocsolid.results.types import Array


def class_log_odds(scores: Scores, name: str) -> Scores:
    """Each class's logit less the log-sum-exp of the others': the log odds of its softmax."""
    logits, out = scores.values, np.empty(scores.values.shape)
    if not (np.isfinite(scores.low) and np.isfinite(scores.high)):
        check_top_scores(logits.max(axis=1), name)
    threads.in_blocks(lambda at: np.copyto(out[at], _of_rows(logits[at])), *logits.shape)
    return Scores.of(out)


@np.errstate(all="ignore")
def _of_rows(logits: Array) -> Array:
    """The others are summed relative to the runner-up, so the top class's odds stay finite.

    Two classes that tie for the top go through the same arithmetic, and so still tie.
    """
    rest = logits.astype(np.float64)
    top = np.arange(len(rest)), rest.argmax(axis=1)
    first = rest[top][:, None]
    rest[top] = -np.inf
    second = rest.max(axis=1, keepdims=True)
    second = np.where(second > -np.inf, second, first)
    shares, scale = np.exp(rest - second), np.exp(second - first)
    total = shares.sum(axis=1, keepdims=True)
    odds = rest - first - np.log(total * scale + (1 - shares * scale))
    odds[top] = (first - second - np.log(total))[:, 0]
    return np.asarray(odds)
