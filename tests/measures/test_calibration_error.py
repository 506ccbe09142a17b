"""The interval of the calibration error under clusters."""

import numpy as np
import pytest
from scipy.special import expit

import rocsolid as rs


def sample(rng, clusters, size, spread):
    """True risks, probabilities that are too extreme and too low, and each row's cluster."""
    cluster = np.arange(clusters).repeat(size)
    x = rng.normal(-1.5, 1.2, len(cluster))
    return expit(0.7 * x + 0.3 + rng.normal(0, spread, clusters)[cluster]), expit(x), cluster


def test_big_clusters_that_are_alike_say_nearly_as_much_as_their_rows():
    rng = np.random.default_rng(0)
    risk, p, cluster = sample(rng, 8, 2500, 0)
    y = rng.random(len(p)) < risk
    by_row, by_cluster = (rs.evaluate(y, p, cluster=c)["ece"] for c in (None, cluster))
    assert by_cluster.method == "delta-debiased-adjusted"
    assert 1 < (by_cluster.high - by_cluster.low) / (by_row.high - by_row.low) < 2


@pytest.mark.parametrize("spread", [0, 0.5])
def test_eight_big_clusters_cover_the_true_error(spread):
    rng, runs = np.random.default_rng(1), 300
    risk, p, _ = sample(rng, 300_000, 1, spread)
    true = np.abs(np.bincount((10 * p).astype(int), risk - p)).sum() / len(p)
    risk, p, cluster = sample(rng, 8 * runs, 100, spread)
    report = rs.evaluate(rng.random(len(p)) < risk, p, cluster=cluster, by={"run": cluster // 8})
    found = [report[f"calibration_error(run={run})"] for run in range(runs)]
    assert np.mean([one.low <= true <= one.high for one in found]) > 0.92
    assert np.median([one.high - one.value for one in found]) < 0.11
