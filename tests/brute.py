"""The slow, obvious implementations, in exact fractions, and strategies that feed them."""

import itertools
import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import strategies as st
from scipy import special


class Rows(NamedTuple):
    y: np.ndarray
    s: np.ndarray
    w: np.ndarray | None

    def triples(self):
        weights = [1] * len(self.y) if self.w is None else self.w.tolist()
        rows = zip(self.y.tolist(), self.s.tolist(), map(Fraction, weights), strict=True)
        return [row for row in rows if row[2]]


def close(expected, tolerance=1e-12):
    if expected is None:
        expected = math.nan
    if isinstance(expected, Fraction):
        expected = float(expected)
    if isinstance(expected, list):
        expected = np.array(expected, float)
    return pytest.approx(expected, abs=tolerance, rel=tolerance, nan_ok=True)


def ratio(top, bottom):
    return Fraction(top) / bottom if bottom else None


def auc(rows):
    triples = rows.triples()
    pairs = [(a, b, v * w) for y, a, v in triples if y for z, b, w in triples if not z]
    won = sum(w * (1 if a > b else Fraction(1, 2) if a == b else 0) for a, b, w in pairs)
    return ratio(won, sum(w for _, _, w in pairs))


def counts(rows, flags):
    """tp, fp, fn and tn when `flags(score)` is the prediction."""
    return tuple(
        sum(w for y, s, w in rows.triples() if (bool(y), flags(s)) == cell)
        for cell in ((True, True), (False, True), (True, False), (False, False))
    )


def table(rows):
    """Each distinct score, highest first, with its tp, fp, fn and tn."""
    levels = sorted({s for _, s, _ in rows.triples()}, reverse=True)
    return [(t, *counts(rows, lambda s, t=t: s >= t)) for t in levels]


def average_precision(rows):
    precision = {t: ratio(tp, tp + fp) for t, tp, fp, _, _ in table(rows)}
    positives = [(s, w) for y, s, w in rows.triples() if y]
    return ratio(sum(w * precision[s] for s, w in positives), sum(w for _, w in positives))


def ranking(gains, scores, missed, cutoffs):
    """One query's columns of `per_query`: means over every order of its ties."""
    best = sorted((int(gain) for gain in (*gains, *missed) if gain), reverse=True)
    orders = [
        [int(gains[at]) for at in sorted(order, key=lambda at: -scores[at])]
        for order in itertools.permutations(range(len(gains)))
    ]

    def discounted(order):
        return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(order, 1))

    def reciprocal(order):
        return next((Fraction(1, rank) for rank, gain in enumerate(order, 1) if gain), 0)

    def mean(of, k=None, over=1):
        return ratio(sum(of(order[:k]) for order in orders), len(orders) * over * bool(best))

    listed = average_precision(Rows(gains > 0, scores, None)) or 0
    found = {
        "average_precision": ratio(listed * int(np.count_nonzero(gains)), len(best)),
        "reciprocal_rank": mean(reciprocal),
    }
    for k in cutoffs:
        found[f"precision(k={k})"] = mean(np.count_nonzero, k, k) or 0
        found[f"recall(k={k})"] = mean(np.count_nonzero, k, len(best))
        found[f"ndcg(k={k})"] = mean(discounted, k, discounted(best[:k]))
        found[f"hit_rate(k={k})"] = mean(any, k)
        found[f"mrr(k={k})"] = mean(reciprocal, k)
    return found


def _values(dtype):
    dtype = np.dtype(dtype)
    if dtype.kind in "iu":
        low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
        return st.integers(low, high) | st.sampled_from([low, low + 1, high - 1, high, 0, 1])
    tiny, eps = float(np.finfo(dtype).smallest_subnormal), float(np.finfo(dtype).eps)
    edges = [0.0, -0.0, math.inf, -math.inf, tiny, -tiny, 1.0, 1 + eps, 1 + 2 * eps, 1 - eps]
    width = 8 * dtype.itemsize
    return (
        st.floats(allow_nan=False, width=width)
        | st.floats(0, 1, width=width)
        | st.sampled_from(edges)
    )


WEIGHTS = st.sampled_from([0.0, 0.1, 0.25, 1.0, 1.0, 2.0, 3.0, 7.3])
TYPES = ("f8", "f8", "f8", "f4", "f2", "i8", "u8", "i4", "i1", "u1")


@st.composite
def rows(draw, types=TYPES, weights=True, both_classes=False, most=24):
    """Labels with scores that tie often and reach the ends of their type."""
    dtype = draw(st.sampled_from(types))
    pool = draw(st.lists(_values(dtype), min_size=1, max_size=12))
    size = draw(st.integers(2 if both_classes else 1, most))

    def column(values):
        return draw(st.lists(values, min_size=size, max_size=size))

    y, s = np.array(column(st.integers(0, 1))), np.array(column(st.sampled_from(pool)), dtype)
    w = np.array(column(WEIGHTS)) if weights and draw(st.booleans()) else None
    if both_classes:
        y[:2] = 0, 1
    if w is not None:
        w[:2] += 1
    return Rows(y, s, w)


def binormal(rng, positives, negatives, shift=1.0):
    y = np.repeat([1, 0], [positives, negatives])
    rng.shuffle(y)
    return y, rng.normal(size=len(y)) + shift * y


def multiclass(rng, size, classes, places=None):
    y = np.concatenate([np.arange(classes), rng.integers(classes, size=size - classes)])
    logits = rng.normal(size=(size, classes)) + 1.5 * np.eye(classes)[y]
    p = np.exp(logits if places is None else logits.round(places))
    return y, p / p.sum(axis=1, keepdims=True)


def calibrated(size=2000, share=0.4, shift=2.0, seed=0):
    rng = np.random.default_rng(seed)
    y = (rng.random(size) < share).astype(int)
    return y, special.expit(
        shift * (rng.normal(size=size) + shift * (y - 0.5)) + special.logit(share)
    )
