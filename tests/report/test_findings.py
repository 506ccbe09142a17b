"""Findings, and the most confident mistakes."""

import brute
import numpy as np
from brute import calibrated
from scipy import special

import rocsolid as rs
from rocsolid.results.text import width


def codes(report):
    return {finding.code for finding in report.findings} - {"auc-reading"}


def test_a_weak_slice_is_found_among_thousands():
    y, p = calibrated(60_000)
    by = np.where(np.arange(60_000) < 200, -1, np.arange(60_000) % 3000)
    assert "weak-slice" not in codes(rs.evaluate(y, p, by=by))
    p[:200] = p[200:400]
    report = rs.evaluate(y, p, by=by)
    assert {tuple(f.numbers["slices"]) for f in report.findings if f.code == "weak-slice"} == {
        (-1,)
    }
    lines = str(report).splitlines()
    assert len(lines) < 100
    assert max(map(width, lines)) <= 80


def test_findings():
    y, p = calibrated()
    healthy = rs.evaluate(y, p)
    assert [(f.code, f.numbers["reading"]) for f in healthy.findings] == [("auc-reading", "good")]
    assert "auc-reversed" in codes(rs.evaluate(y, 1 - p))
    assert codes(rs.evaluate(y, p**4)) == {"poor-calibration"}
    assert codes(rs.evaluate(y, p.round())) == {"hard-labels"}
    assert "saturated-scores" in codes(rs.evaluate(y, np.clip(8 * p - 3.5, 0, 1)))
    assert codes(rs.evaluate(y, p, threshold=2)) == {
        "class-never-predicted",
        "no-better-than-majority",
    }
    assert "rare-positives" in codes(rs.evaluate(*calibrated(5000, 0.01)))
    assert "too-few-rows" in codes(rs.evaluate(y[:30], p[:30]))
    assert "labels-differ-in-case" in codes(rs.evaluate(["a", "A", "b"], y_pred=["a", "A", "b"]))
    assert "average precision" in rs.evaluate(*calibrated(5000, 0.01)).verdict


def test_the_most_confident_mistakes(blocks):
    y, p = calibrated(200)
    w = np.arange(200) % 2
    report = rs.evaluate(y, p, sample_weight=w, ids=[f"r{n}" for n in range(200)])
    worst = np.argsort(-np.abs(y - p) * w)[:5]
    assert [(m.position, m.id, m.score) for m in report.models["model"].mistakes] == [
        (n, f"r{n}", p[n]) for n in worst
    ]
    y, p = brute.multiclass(np.random.default_rng(0), 50, 4)
    worst = np.argsort(p[np.arange(50), y] - p.max(axis=1))[:5]
    assert [
        (m.position, m.id, m.true, m.predicted) for m in rs.evaluate(y, p).models["model"].mistakes
    ] == [(n, None, y[n], p[n].argmax()) for n in worst]


def test_slices_of_few_clusters_are_not_called_weak():
    rng = np.random.default_rng(0)
    y, cluster = rng.random(2000) < 0.4, np.arange(2000) // 100
    p = special.expit(rng.normal(size=2000) + (1 + 2 * rng.normal(size=20)[cluster]) * y)
    for per_slice in (1, 2):
        assert "weak-slice" not in codes(
            rs.evaluate(y, p, cluster=cluster, by=cluster // per_slice)
        )
