import math
from fractions import Fraction

import brute
import numpy as np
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
