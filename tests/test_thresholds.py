import csv
import io
import math
import re
from fractions import Fraction

import brute
import numpy as np
import pandas as pd
import pytest
from brute import close, ratio
from hypothesis import given
from hypothesis import strategies as st

import rocsolid as rs


def signed_square_of_mcc(tp, fp, fn, tn):
    top = tp * tn - fp * fn
    return ratio(top * abs(top), (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))


EXACT = {
    "f1": lambda tp, fp, fn, tn: ratio(2 * tp, 2 * tp + fp + fn),
    "fbeta(beta=2)": lambda tp, fp, fn, tn: ratio(5 * tp, 5 * tp + 4 * fn + fp),
    "youden": lambda tp, fp, fn, tn: ratio(tp, tp + fn) - ratio(fp, fp + tn),
    "precision": lambda tp, fp, fn, tn: ratio(tp, tp + fp),
    "recall": lambda tp, fp, fn, tn: ratio(tp, tp + fn),
    "accuracy": lambda tp, fp, fn, tn: ratio(tp + tn, tp + fp + fn + tn),
    "flagged": lambda tp, fp, fn, tn: ratio(tp + fp, tp + fp + fn + tn),
    "mcc": signed_square_of_mcc,
    "costs": lambda tp, fp, fn, tn: -(fp + 3 * fn),
}
limits = st.lists(
    st.tuples(
        st.sampled_from(["precision", "recall", "flagged"]), st.booleans(), st.integers(0, 10)
    ),
    max_size=2,
)


def candidates(rows):
    return [brute.counts(rows, lambda s: False), *(row[1:] for row in brute.table(rows))]


@given(brute.rows(both_classes=True), st.sampled_from(list(EXACT)), limits, st.booleans())
def test_choice_matches_brute_force(blocks, rows, goal, limits, strict):
    if rows.w is not None:
        rows = rows._replace(w=np.ceil(rows.w * 4) / 4)  # Sums of quarters are exact.

    def allowed(counts):
        return EXACT[goal](*counts) is not None and all(
            (value := EXACT[name](*counts)) is not None
            and (value >= Fraction(tenths, 10) if floor else value < Fraction(tenths, 10))
            for name, floor, tenths in limits
        )

    sw = rs.sweep(rows.y, rows.s, sample_weight=rows.w)
    options = {"costs": {"fp": 0.1, "fn": 0.3}} if goal == "costs" else {"maximize": goal}
    options["require"] = [f"{name}{'>=' if floor else '<'}{n / 10}" for name, floor, n in limits]
    possible = list(filter(allowed, candidates(rows)))
    if not possible:
        with pytest.raises(rs.InputError):
            rs.choose_threshold(sw, **options)
        return
    tp, fp, fn, tn = max(possible, key=lambda c: (EXACT[goal](*c), -c[1], c[0]))
    choice = rs.choose_threshold(sw, strict=strict, **options)
    assert choice.confusion.matrix.tolist() == [[tn, fp], [fn, tp]]
    assert sw.at(choice.threshold, strict=choice.strict) == choice.confusion


def test_an_impossible_constraint_says_what_is_attainable():
    sw = rs.sweep([1, 0, 1, 0], [4, 3, 2, 1])
    with pytest.raises(rs.InputError, match=r"With recall>=1, precision is at most 0\.666667"):
        rs.choose_threshold(sw, require=["recall>=1", "precision>=90%"])
    with pytest.raises(rs.InputError, match="no value at a single threshold"):
        rs.choose_threshold(sw, maximize="roc_auc")
    with pytest.raises(rs.InputError, match="only one"):
        rs.choose_threshold(sw, maximize="f1", costs={"fp": 1, "fn": 1})
    assert rs.choose_threshold(sw, minimize="fpr", require="recall>=1").threshold == 2


@given(brute.rows(both_classes=True, weights=False))
def test_the_hull_holds_just_the_thresholds_that_can_be_cheapest(blocks, rows):
    table, every = rs.sweep(rows.y, rows.s).cost_ranges(), candidates(rows)
    assert (table.ratio_low[1:] == table.ratio_high[:-1]).all()
    assert (table.ratio_low[1:-1] < table.ratio_high[1:-1]).all()
    for fp, fn, low, high in zip(
        table.fp, table.fn, table.ratio_low, table.ratio_high, strict=True
    ):
        for price in {low, min(high, low + 1000)} - {math.inf}:
            assert fp + price * fn == close(float(min(c[1] + price * c[2] for c in every)))


@pytest.mark.parametrize("dtype", ["f4", "f8", "i8"])
@pytest.mark.parametrize(
    "extra", [[], ["--strict"], ["--lower-is-positive"], ["--strict", "--lower-is-positive"]]
)
@pytest.mark.parametrize(
    "goal", [["--maximize", "youden"], ["--minimize", "flagged"], ["--maximize", "flagged"]]
)
def test_the_printed_threshold_gives_the_printed_matrix(run, dtype, extra, goal):
    y, s = brute.binormal(np.random.default_rng(0), 20, 30)
    s = (
        (s * 100).astype(dtype) + 2**60
        if dtype == "i8"
        else np.r_[np.inf, -np.inf, s[2:]].astype(dtype)
    )
    pd.DataFrame({"label": y, "score": s}).to_parquet("a.parquet")
    chosen = run("threshold", "a.parquet", *goal, *extra).out
    flags = re.search(r"To apply it:\s+(.*)", chosen)[1].split()
    applied = run("report", "a.parquet", *flags).out
    assert chosen.partition("Confusion matrix")[2].strip() in applied
    assert "true \\ predicted" in chosen


@pytest.mark.parametrize("extra", [[], ["--strict"], ["--hull"], ["--hull", "--strict"]])
def test_each_row_of_the_curve_is_the_matrix_at_its_threshold(run, extra):
    y, s = brute.binormal(np.random.default_rng(0), 20, 30)
    pd.DataFrame({"label": y, "score": s.astype("f4")}).to_parquet("a.parquet")
    rows = list(csv.DictReader(io.StringIO(run("curve", "a.parquet", *extra).out)))
    assert len(rows) == 50 or ("--hull" in extra and "ratio_low" in rows[0])
    for row in rows:
        cm = rs.sweep(y, s.astype("f4")).at(float(row["threshold"]), strict="--strict" in extra)
        assert cm.matrix.ravel().tolist() == [int(row[name]) for name in ("tn", "fp", "fn", "tp")]


def test_threshold_command(run):
    pd.DataFrame({"label": [1, 0, 1, 0], "score": [4, 3, 2, 1]}).to_csv("a.csv", index=False)
    model = run("threshold", "a.csv", "--cost", "fp=1,fn=20", "--format", "json").json()["models"][
        "score"
    ]
    assert (model["threshold"], model["choice"]["value"]) == (2, 0.25)
    rare = run(
        "threshold", "a.csv", "--cost", "fp=1,fn=20", "--prevalence", "0.01", "--format", "json"
    )
    assert rare.json()["models"]["score"]["threshold"] == 4
    assert "threshold,2.0," in run("threshold", "a.csv", "--format", "csv").out
    impossible = run("threshold", "a.csv", "--require", "recall>=1", "--require", "precision>=1")
    assert (impossible.status, impossible.out) == (1, "")
    assert run("threshold", "a.csv", "--cost", "fp=1").status == 2


def test_reference_youden_counts_and_hull_areas(reference):
    for y, s, answers in reference.scores():
        sw = rs.sweep(y, s)
        choice = rs.choose_threshold(sw, maximize="youden")
        counts = choice.confusion.matrix.ravel().tolist()
        optima = [
            [best[name] for name in ("tn", "fp", "fn", "tp")] for best in answers["youden_midpoint"]
        ]
        assert counts == min(optima, key=lambda cells: cells[1])
        if len(optima) == 1:
            assert choice.threshold == close(answers["youden_observed"]["threshold"])
        assert sw.hull().roc_auc() == close(answers["auc_convex_hull"])
