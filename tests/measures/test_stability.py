"""Which slices are periods, and their population stability index."""

import datetime

import numpy as np
import pandas as pd
import pytest
from brute import close
from scattered import MANY, assert_same, table

import rocsolid as rs
from rocsolid.engines import budget
from rocsolid.inputs.schema import Schema
from rocsolid.measures.periods import periods_of

TABLE = table().assign(period=lambda rows: np.array([3, 4, 7])[rows.fold])
TABLE = TABLE.assign(whole=(TABLE.margin * 100).astype(int), even=0.1)


def times(name, values):
    found = periods_of(Schema("binary", (0, 1), 1, slices={name: values}), name)
    if found is None:
        return None
    steps = np.diff(found.times)
    return [values[at] for at in found.places], (steps / steps.min()).tolist()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("a", ["2025-12", "2026-01", "2026-03"]),
        ("a", ["2026-01-31", "2026-02-01", "2026-02-03"]),
        ("a", ["2026-W53", "2027-W01", "2027-W03"]),
        ("a", ["2025-Q4", "2026-Q1", "2026-Q3"]),
        ("a", ["2025Q4", "2026Q1", "2026Q3"]),
        ("a", ["2026-01-05/2026-01-11", "2026-01-12/2026-01-18", "2026-01-26/2026-02-01"]),
        ("a", [f"2026-01-01 0{hour}:00:00+00:00" for hour in (1, 2, 4)]),
        ("slice", [2019, 2020, 2022]),
        ("admissionYear", ["2019", "2020", "2022"]),
        ("order_month", [202512, 202601, 202603]),
        ("week", [202552, 202601, 202603]),
        ("date", [20260131, 20260201, 20260203]),
        ("Month", [9, 10, 12]),
        ("week_no", [52, 53, 55]),
        ("period", [0, 1, 3]),
    ],
)
def test_periods(name, values):
    assert times(name, [*values[::-1], "(empty)"]) == (values, [1, 2])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("fold", [1, 2, 3]),
        ("slice", [1, 2, 3]),
        ("store", [2001, 2002, 2003]),
        ("birth_year", [1980, 1990]),
        ("date_of_birth", ["1980-01-01", "1990-01-01"]),
        ("hours_per_week", [20, 40]),
        ("day_of_week", [1, 2]),
        ("month", [1, 2, 11, 12]),
        ("month", ["jan", "feb"]),
        ("month", [0.5, 1.5]),
        ("season", ["2019-20", "2020-21"]),
        ("a", ["2026-01", "2026-Q2"]),
        ("a", ["2026-01", "other"]),
        ("a", ["(empty)"]),
    ],
)
def test_other_slices(name, values):
    assert times(name, values) is None


def psi(report, by="slice"):
    return [one.value for one in report[f"psi(each={by})"].values()]


def index(now, then):
    now, then = (np.asarray(own) / np.sum(own) for own in (now, then))
    return ((now - then) * np.log(now / then)).sum()


def of_scores(first, second, **options):
    by = np.repeat(["2026-01", "2026-02"], [len(first), len(second)])
    return psi(rs.evaluate(np.arange(len(by)) % 2, np.append(first, second), by=by, **options))


def test_the_bins_are_the_first_periods_deciles():
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=1000), rng.normal(0.5, 1.2, 700)
    edges = [-np.inf, *np.sort(first)[100::100], np.inf]
    wanted = [0, index(np.histogram(second, edges)[0], [100] * 10)]
    assert of_scores(first, second) == close(wanted)
    assert of_scores(-first, -second, lower_is_positive=True) == close(wanted)
    assert of_scores(first, second, sample_weight=np.full(1700, 0.1)) == close(wanted)


def test_an_empty_bin_has_half_a_row():
    assert of_scores(np.arange(100), [500] * 40)[1] == close(index([40] + [0.5] * 9, [10] * 10))


def test_a_heavy_tie_is_a_bin_of_its_own():
    first, second = np.arange(100) < 5, np.arange(100) < 40
    assert of_scores(first, second)[1] == close(index([40, 60], [5, 95]))


def test_small_periods_are_said_to_be_noisy():
    text = str(rs.evaluate_table(TABLE, truth="label", score="a", by="period"))
    assert "chance alone gives a PSI of about 0.09" in " ".join(text.split())


def test_counts_are_repeated_rows():
    options = {"truth": "label", "score": "b", "by": "period"}
    repeated = rs.evaluate_table(TABLE.loc[TABLE.index.repeat(TABLE.n)], **options)
    counted = rs.evaluate_table(TABLE, **options, count="n")
    assert psi(counted, "period") == close(psi(repeated, "period"))


@pytest.mark.parametrize("options", [MANY, {"truth": "label", "pred": "said"}])
def test_without_one_score_the_bins_are_the_predicted_classes(options):
    report = rs.evaluate_table(TABLE, **options, by="period")
    counts = [next(iter(part.models.values())).confusion.sum(axis=0) for part in report.slices]
    assert psi(report, "period") == close([index(own, counts[0]) for own in counts])


def test_missing_dates_are_no_period():
    days = [datetime.date(2026, 1, 1 + row % 2) if row % 5 else None for row in range(len(TABLE))]
    report = rs.evaluate(TABLE.label, TABLE.a, by={"day": days}, require="psi(each=day)<0.25")
    assert report.passed and [gate.slice for gate in report.gates] == ["2026-01-01", "2026-01-02"]
    stored = [part["models"]["a"]["metrics"]["psi"] for part in report.to_dict()["slices"]]
    assert [one["value"] for one in stored] == [*psi(report, "day"), None]
    assert "not a period" in stored[2]["reason"]


def test_other_slicings_gather_nothing_for_it():
    report = rs.evaluate(TABLE.label, TABLE.a, by={"fold": TABLE.fold})
    assert "psi" not in report.slices[0].models["a"].metrics
    gathered = {type(need).__name__ for need in report._state.statistics("fold").sums}
    assert not gathered & {"Deciles", "BinWeights"}
    for text in ("psi", "psi(each=fold)"):
        with pytest.raises(rs.InputError, match="date:month"):
            report[text]
    with pytest.raises(rs.InputError, match="needs periods"):
        rs.interval(rs.sweep(TABLE.label, TABLE.a), "psi")


SCORES = {"truth": "label", "score": ["a", "b", "tie", "whole"], "by": "period"}
DESIGNS = [{}, {"weight": "even"}, {"weight": "w", "cluster": "patient", "lower_is_positive": True}]


def check_same(rows, design, **more):
    found = rs.evaluate_table(rows, **SCORES, **design, **more).to_dict()
    wanted = rs.evaluate_table(TABLE, **SCORES, **design).to_dict()
    for key in ("slices", "gaps", "trends"):
        assert wanted[key]
        assert_same(found[key], wanted[key])


@pytest.mark.parametrize("design", DESIGNS)
def test_on_disk(monkeypatch, design):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 50)
    check_same(TABLE, design, memory="1KB")


@pytest.mark.dask
@pytest.mark.parametrize("design", DESIGNS)
def test_on_dask(dd, client, design):
    check_same(dd.from_pandas(TABLE, npartitions=3), design, scheduler=client)


def test_over_runs_it_is_their_mean():
    runs = [pd.DataFrame({**TABLE[["label", "period"]], "score": TABLE[one]}) for one in "ab"]
    report = rs.compare({"x": runs, "y": runs[::-1]}, by="period", require="psi(each=period)<9")
    each = [psi(rs.evaluate_table(one, by="period"), "period") for one in runs]
    assert [gate.value for gate in report.gates[:3]] == close(np.mean(each, axis=0))
