"""Thresholds whose constraints hold with a given confidence."""

import numpy as np
import pytest
from brute import calibrated
from scipy import special, stats

import rocsolid as rs


@pytest.mark.parametrize("strict", [False, True])
def test_an_assured_threshold_is_an_order_statistic(blocks, strict):
    y, p = calibrated(300)
    choice = rs.choose_threshold(
        rs.sweep(y, p),
        maximize="specificity",
        require="recall>=0.9",
        confidence=0.95,
        strict=strict,
    )
    needed = min(k for k in range(y.sum()) if stats.binom.sf(k - 1, y.sum(), 0.9) <= 0.05)
    assert choice.confusion.matrix[1, 1] in range(needed, needed + 8)
    assert choice.confusion.matrix[0, 1] == (p[y == 0] > np.sort(p[y == 1])[-needed]).sum()


@pytest.mark.slow
def test_an_assured_precision_holds_in_the_population():
    rng, broken = np.random.default_rng(0), []
    for _ in range(200):
        y = rng.random(2000) < 0.3
        sw = rs.sweep(y, rng.normal(size=2000) + 2 * y)
        t = rs.choose_threshold(
            sw, maximize="recall", require="precision>=0.7", confidence=0.9
        ).threshold
        broken.append(0.3 * special.ndtr(2 - t) * 0.3 < 0.7 * 0.7 * special.ndtr(-t))
    assert np.mean(broken) <= 0.1


def test_what_cannot_be_assured():
    y, p = calibrated(100)
    for sw, require, message in [
        (rs.sweep(y, p), "recall>=0.99", "too few rows.*at least 299 positives"),
        (rs.sweep(y, p), "f1>=0.5", "cannot promise"),
        (rs.sweep(y, p, sample_weight=p), "recall>=0.5", "no sampling weights"),
        (rs.sweep(y, p, cluster=np.arange(100) // 2), "recall>=0.5", "no clusters"),
    ]:
        with pytest.raises(rs.InputError, match=message):
            rs.choose_threshold(sw, require=require, confidence=0.95)
