"""Prices by row and a capacity in rows, against trying every threshold."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocsolid as rs
from rocsolid._core import threads
from rocsolid.engines import budget


def cheapest(y, s, fp, fn, w=1, most=np.inf, prevalence=None):
    """The least total cost, and the weight flagged for it."""
    y, w = np.asarray(y, bool), w * np.ones(len(y))
    if prevalence:
        w = w * w.sum() * np.where(y, prevalence / w[y].sum(), (1 - prevalence) / w[~y].sum())
    flags = [np.asarray(s >= cut) for cut in [np.inf, *np.unique(s)]]
    return min(
        (round((w * np.where(y, fn * ~own, fp * own)).sum(), 7), w[own & ~y].sum(), -w[own].sum())
        for own in flags
        if w[own].sum() <= most
    )[::2] * np.array([1, -1])


def found(choice):
    return [choice.total_cost, choice.confusion.metric("alerts")]


digits = st.integers(0, 9)
rows = st.lists(
    st.tuples(st.integers(0, 1), digits, digits, digits, st.integers(0, 3)), max_size=25
)


@given(rows, st.booleans(), st.booleans(), st.sampled_from([None, 0.125]), st.integers(0, 40))
def test_arrays(rows, lower, weighted, prevalence, most):
    y, s, fp, fn, w = np.array([(0, 3, 1, 1, 1), (1, 5, 1, 1, 1), *rows]).T
    sw = rs.sweep(
        y, s, sample_weight=w if weighted else None, lower_is_positive=lower, keep_order=True
    )
    sw, most = sw.at_prevalence(prevalence) if prevalence else sw, most + 0.001
    for prices in ((fp, fn), (2, fn), (fp, 0.5), (2, 3)):
        costs = dict(zip(("fp", "fn"), prices, strict=True))
        choice = rs.choose_threshold(sw, costs=costs, require=f"alerts<={most}")
        wanted = cheapest(y, -s if lower else s, *prices, w if weighted else 1, most, prevalence)
        assert found(choice) == pytest.approx(wanted, abs=1e-6)


@pytest.fixture
def payments(monkeypatch):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 200)
    monkeypatch.setattr(threads, "BLOCK", 32)
    rng = np.random.default_rng(0)
    y = rng.random(600) < 0.2
    return pd.DataFrame(
        {
            "id": range(600),
            "label": y * 1,
            "score": (rng.normal(size=600) + y).round(1),
            "other": rng.normal(size=600) - 2 * y,
            "amount": rng.lognormal(3, 1.5, 600).round(2) * (rng.random(600) < 0.9),
            "fee": rng.integers(9, size=600),
            "w": rng.integers(4, size=600),
        }
    )


def check_table(source, t, weights=None, prevalence=None, **more):
    choices = rs.choose_table_thresholds(
        source,
        costs={"fp": "fee", "fn": "amount"},
        require="alerts<=150",
        score=["score", "other"],
        lower_is_positive={"other": True},
        prevalence=prevalence,
        **({weights: "w"} if weights else {}),
        **more,
    )
    for name, s in (("score", t.score), ("other", -t.other)):
        w = t.w.to_numpy() if weights else 1
        wanted = cheapest(t.label, s, t.fee, t.amount, w, 150, prevalence)
        assert found(choices[name]) == pytest.approx(wanted)


@pytest.mark.parametrize("memory", [None, 1])
@pytest.mark.parametrize(
    ("weights", "prevalence"), [(None, None), ("weight", 0.05), ("count", None)]
)
def test_tables(payments, memory, weights, prevalence):
    check_table(payments, payments, weights, prevalence, memory=memory)


@pytest.mark.parametrize("memory", [None, 1])
def test_prices_stay_with_their_rows_through_a_join_a_test_and_gaps(payments, memory):
    gaps = payments.assign(amount=payments.amount.where(payments.id % 7 > 0))
    truth = gaps[["id", "label", "amount"]].sample(frac=1, random_state=0)
    options = {"truth_file": truth, "where": "w>0", "drop_missing": True, "memory": memory}
    check_table(gaps.drop(columns=["label", "amount"]), gaps.dropna().query("w > 0"), **options)


@pytest.mark.dask
def test_on_dask(payments, dd, client):
    check_table(dd.from_pandas(payments, npartitions=3), payments, "weight", scheduler=client)


@pytest.mark.spark
def test_on_spark(payments, spark):
    check_table(spark.createDataFrame(payments), payments, "count")


def test_many_ranges_of_a_sweep(payments):
    t = payments
    sw = rs.sweep(t.label, t.other, lower_is_positive=True, keep_order=True)
    choice = rs.choose_threshold(sw, costs={"fp": 5, "fn": t.amount})
    assert found(choice) == pytest.approx(cheapest(t.label, -t.other, 5, t.amount))
    assert "cost(fp=5, fn=by row)" in repr(choice)


def test_a_promise_holds_whatever_the_prices(payments):
    sw = rs.sweep(payments.label, payments.score, keep_order=True)
    goal = {"require": "recall>=0.9", "confidence": 0.9}
    fixed = rs.choose_threshold(sw, costs={"fp": 1, "fn": 2}, **goal)
    by_row = rs.choose_threshold(sw, costs={"fp": 1, "fn": [2] * 600}, **goal)
    assert found(by_row) == pytest.approx(found(fixed))


def test_the_command_shows_the_total(run, payments):
    payments.to_csv("a.csv", index=False)
    command = "threshold", "a.csv", "--cost", "fp=5,fn=amount", "--require", "alerts<=100"
    total, _ = cheapest(payments.label, payments.score, 5, payments.amount, most=100)
    report = run(*command, "--format", "json").json()
    choice = report["models"]["score"]["choice"]
    assert [choice["total_cost"], choice["value"]] == pytest.approx([total, total / 600])
    assert choice["objective"] == "cost(fp=5, fn=amount)"
    assert report["source"]["columns"]["costs"] == ["amount"]
    assert f"{total:,.2f}" in run(*command).out
    assert f"total_cost,{choice['total_cost']}" in run(*command, "--format", "csv").out


@pytest.mark.parametrize("more", [[], ["--memory", "1B"]])
@pytest.mark.parametrize(
    ("cell", "cost", "message"),
    [
        (-1, "fp=5,fn=amount", "1 negative price, at position 450"),
        (np.inf, "fp=amount,fn=1", "column 'amount' has"),
        (np.nan, "fp=5,fn=amount", "line 452, column 'amount'"),
        (np.nan, "fp=5,fn=amount", "or 0 where that error costs nothing"),
        (1, "fp=5,fn=amuont", "Did you mean 'amount'?"),
        (1, "fp=-5,fn=amount", "a price of 0 or more"),
        (1, "fp=5,fn=", "must price both errors"),
    ],
)
def test_bad_columns(run, payments, more, cell, cost, message):
    payments.loc[450, "amount"] = cell
    payments.to_csv("a.csv", index=False)
    outcome = run("threshold", "a.csv", "--cost", cost, *more)
    assert outcome.status == 2
    assert message in " ".join(outcome.err.split())


@pytest.mark.parametrize(
    ("price", "keep_order", "message"),
    [
        ([1, 2, 3], False, "keep_order=True"),
        ("amount", True, "a Sweep has no columns"),
        ([1, 2], True, r"costs\['fn'\] has 2"),
        ([1, np.nan, 2], True, "1 NaN value, at position 1"),
        (np.ones((3, 2)), True, "one price per row"),
    ],
)
def test_bad_arrays(price, keep_order, message):
    sw = rs.sweep([0, 1, 1], [1, 2, 3], keep_order=keep_order)
    with pytest.raises(rs.InputError, match=message):
        rs.choose_threshold(sw, costs={"fp": 1, "fn": price})


@pytest.mark.parametrize(
    ("options", "message"),
    [({"costs": {"fp": 1, "fn": [1] * 600}}, "To give arrays"), ({"threshold": 1}, "Leave thr")],
)
def test_what_a_table_does_not_take(payments, options, message):
    with pytest.raises(rs.InputError, match=message):
        rs.choose_table_thresholds(payments, **options)


def test_alerts_are_counted_exactly():
    sw = rs.sweep(np.arange(49) % 2, np.arange(49))
    for most in range(50):
        choice = rs.choose_threshold(sw, maximize="flagged", require=f"alerts<={most}")
        assert choice.confusion.matrix[:, 1].sum() == most


def test_alerts_in_a_gate():
    y, s = np.arange(1000) % 2, np.arange(1000) / 1000
    report = rs.evaluate(y, s, require=["alerts<=500", "alerts<500"])
    assert [gate.passed for gate in report.gates] == [True, False]
    # The rows are as many on every sample, so it varies as a binomial count does.
    assert (report["alerts"].low, report["alerts"].high) == pytest.approx((469, 531), abs=2)
    with pytest.raises(rs.InputError, match="alerts is a number of rows"):
        rs.evaluate(y, s, require="alerts<=2%")


def test_prices_with_another_index_get_a_warning(payments):
    label = payments.label.copy()
    sw = rs.sweep(label, payments.score.to_numpy(), keep_order=True)
    label.index = label.index[::-1]
    aligned = rs.choose_threshold(sw, costs={"fp": 5, "fn": payments.amount})
    assert found(aligned) == pytest.approx(
        cheapest(payments.label, payments.score, 5, payments.amount)
    )
    with pytest.warns(UserWarning, match=r"y_true and costs\['fn'\] have different pandas indexes"):
        rs.choose_threshold(sw, costs={"fp": 5, "fn": payments.amount.sort_values()})


@pytest.mark.parametrize("limit", ["alerts<=1,000", "alerts <= 1,000,000", "recall>=0,9"])
def test_a_comma_in_a_limit_is_named(limit):
    with pytest.raises(rs.InputError, match="a number takes no comma"):
        rs.choose_threshold(rs.sweep([0, 1], [1, 2]), require=limit)


def test_a_table_takes_no_option_that_only_a_report_has():
    table = {"label": [0, 1, 0, 1], "score": [0.1, 0.3, 0.4, 0.8]}
    with pytest.raises(rs.InputError, match="metrics= is for a report"):
        rs.choose_table_thresholds(table, metrics="recall")
    with pytest.raises(TypeError, match="class_axis"):
        rs.choose_table_thresholds(table, class_axis=1)
