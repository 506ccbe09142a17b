"""The gains table, against one made row by row in exact fractions."""

import io
import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocsolid as rs
from rocsolid._core import threads
from rocsolid.engines import budget


def by_hand(y, s, w, bins, lower=False, prevalence=None):
    y, s, w = np.asarray(y, bool), np.asarray(s), np.array([Fraction(int(x)) for x in w])
    if prevalence:
        pos, neg = w[y].sum() / w.sum(), w[~y].sum() / w.sum()
        w = w * np.where(y, prevalence / pos, (1 - prevalence) / neg)
    order, total, positives = s if lower else -s, w.sum(), w[y].sum()
    middles = {at: w[order < at].sum() + w[order == at].sum() / Fraction(2) for at in set(order)}
    number = np.array([math.ceil(middles[at] * bins / total) for at in order])
    lines = []
    for place, one in enumerate(np.unique(number), 1):
        own, so_far = number == one, number <= one
        rate, recall = w[own & y].sum() / w[own].sum(), w[so_far & y].sum() / positives
        flagged, fpr = w[so_far].sum() / total, w[so_far & ~y].sum() / (total - positives)
        lines.append(
            [
                *(place, s[own].min(), s[own].max(), w[own].sum(), w[own & y].sum(), rate),
                *(rate * total / positives, flagged, recall, recall / flagged, abs(recall - fpr)),
            ]
        )
    return np.array(lines, float)


rows = st.lists(st.tuples(st.integers(0, 1), st.integers(0, 12), st.integers(1, 5)), max_size=30)


@given(
    rows, st.integers(1, 12), st.booleans(), st.sampled_from([None, Fraction(1, 10)]), st.booleans()
)
def test_against_fractions(rows, bins, lower, prevalence, sampling):
    y, s, w = np.array([(0, 3, 1), (1, 5, 1), *rows]).T
    scale, kind = (0.1, "sampling") if sampling else (1, "frequency")
    sw = rs.sweep(y, s, sample_weight=w * scale, weight_kind=kind, lower_is_positive=lower)
    sw = sw.at_prevalence(float(prevalence)) if prevalence else sw
    wanted = by_hand(y, s, w, bins, lower, prevalence)
    wanted[:, 3:5] *= scale
    assert sw.gains(bins).to_pandas().to_numpy() == pytest.approx(wanted, abs=1e-9)


def test_deciles_of_distinct_scores_are_equal():
    table = rs.sweep(np.arange(100) % 3 == 0, np.arange(100)).gains(metrics=["precision"])
    assert table.rows.tolist() == [10] * 10
    assert table.score_high.tolist() == list(range(99, 0, -10))
    assert table.cumulative_precision[0] == 0.4


def test_a_large_tie_does_not_swallow_the_rows_above_it():
    scores = np.r_[np.zeros(85), 1:16]
    assert rs.sweep(scores > 10, scores).gains().rows.tolist() == [10, 5, 85]


def test_one_class_and_infinite_scores():
    table = rs.sweep([0, 0], [-np.inf, np.inf]).gains(10**30)
    assert (table.score_low.tolist(), table.rate.tolist()) == ([np.inf, -np.inf], [0, 0])
    assert np.isnan([table.lift, table.ks]).all()


@pytest.mark.parametrize("more", [[], ["--memory", "1B"]])
@pytest.mark.parametrize("prevalence", [None, Fraction(1, 20)])
def test_the_command(run, monkeypatch, more, prevalence):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 200)
    monkeypatch.setattr(threads, "BLOCK", 32)
    rng = np.random.default_rng(0)
    y, a, b, n = rng.integers([0, 0, 0, 1], [2, 150, 7, 4], (400, 4)).T
    pd.DataFrame({"label": y, "a": a, "b": b, "n": n}).to_csv("a.csv", index=False)
    flags = ["--score=a", "--score=b", "--count=n", "--lower-is-positive-for=b", "--bins=10"]
    flags += ["--prevalence", "5%"] if prevalence else []
    table = pd.read_csv(io.StringIO(run("curve", "a.csv", *flags, *more).out), index_col="model")
    for name, scores in (("a", a), ("b", b)):
        wanted = by_hand(y, scores, n, 10, name == "b", prevalence)
        assert table.loc[name].to_numpy() == pytest.approx(wanted, abs=1e-9)


@pytest.mark.parametrize("bins", [0, -1, 2.5, "ten", None, math.inf])
def test_bad_bins(bins):
    with pytest.raises(rs.InputError, match="whole number, 1 or more"):
        rs.sweep([0, 1], [1, 2]).gains(bins)


@pytest.mark.parametrize("flags", ["--bins 0", "--bins x", "--bins 10 --hull"])
def test_bad_flags_are_refused_before_reading(run, flags):
    outcome = run("curve", "absent.csv", *flags.split())
    assert (outcome.status, "--bins" in outcome.err) == (2, True)
