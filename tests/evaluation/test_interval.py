"""`rs.interval` across metrics, weights and clusters."""

import brute
import numpy as np
import pytest
from brute import Rows, close
from hypothesis import given
from scipy import special

import rocsolid as rs
from rocsolid.measures.registry import METRICS


def ends(estimate):
    return [estimate.low, estimate.high]


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    y, s = brute.binormal(rng, 18, 22)
    return Rows(y, s.round(1), rng.random(40) + 0.2)


def every_estimate(report):
    return report.to_pandas()[["value", "low", "high"]].to_numpy()


@pytest.mark.parametrize("classes", [2, 4])
def test_both_kinds_of_weight(blocks, classes):
    rng = np.random.default_rng(0)
    (y, p), count = brute.multiclass(rng, 40, classes, 0), rng.integers(1, 4, 40)
    by = np.arange(40) % 2
    counted = rs.evaluate(y, p, sample_weight=count, weight_kind="frequency", by=by)
    repeated = rs.evaluate(y.repeat(count), p.repeat(count, axis=0), by=by.repeat(count))
    assert counted.rows == repeated.rows
    assert every_estimate(counted) == close(every_estimate(repeated), 1e-9)
    small, large = (
        rs.evaluate(y, p, sample_weight=count * scale, by=by) for scale in (1e-30, 1e30)
    )
    assert every_estimate(small) == close(every_estimate(large), 1e-9)


def test_copies_of_a_row_in_one_cluster_say_no_more_than_the_row(rows):
    once = rs.evaluate(rows.y, special.expit(rows.s), cluster=np.arange(40))
    many = rs.evaluate(
        rows.y.repeat(5), special.expit(rows.s).repeat(5), cluster=np.arange(40).repeat(5)
    )
    for name, estimate in once.models["model"].metrics.items():
        # The classes' parts in a variance, which set its degrees of freedom, go by the rows.
        assert ends(many[name]) == close(ends(estimate), 5e-3), name


def test_refusals(rows):
    sw = rs.sweep(rows.y, rows.s)
    for call, message in [
        (lambda: rs.interval(sw.hull(), "roc_auc"), "hull"),
        (lambda: rs.interval(sw.hull().at(0), "recall"), "hull"),
        (lambda: rs.band(sw.hull()), "hull"),
        (
            lambda: rs.interval(sw, "roc_auc", method="wilson"),
            "'delong-logit', 'delong' or 'bootstrap'",
        ),
        (lambda: rs.interval(sw, "recall"), "Cut it first"),
        (lambda: rs.interval(sw.at(0), "roc_auc"), "needs scores"),
        (lambda: rs.interval(sw, "roc_auc", level=95), "between 0 and 1"),
    ]:
        with pytest.raises(rs.InputError, match=message):
            call()


@given(brute.rows(types=("f8",), most=8))
def test_every_count_metric_has_an_interval_round_it_or_a_reason(rows):
    cm = rs.sweep(rows.y, rows.s, sample_weight=rows.w).at(rows.s[0])
    for name, metric in METRICS.items():
        if metric.reads == "counts":
            found = rs.interval(cm, name, **dict.fromkeys(metric.options, 0.5))
            assert found.value == close(cm.metric(name, **dict.fromkeys(metric.options, 0.5)))
            assert found.reason or (
                found.low <= found.value <= found.high and found.low < found.high
            )
