"""Ordered types are shown in their own order, and their data stays sorted."""

import enum
import json
import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from matplotlib.figure import Figure

import rocsolid as rs

ORDER = ["low", "mid", "high"]
TRUE, PREDICTED = ["high"] * 3 + ["low"] * 2 + ["mid"], ["high", "high", "mid", "low", "low", "low"]
Level = enum.StrEnum("Level", ORDER)
ORDERED = {
    "pandas": lambda own: pd.Series(pd.Categorical(own, [*ORDER, "unused"], ordered=True)),
    "polars": lambda own: pl.Series(own, dtype=pl.Enum(ORDER)),
    "arrow": lambda own: pa.DictionaryArray.from_arrays(
        [ORDER.index(one) for one in own], ORDER, ordered=True
    ),
    "enum": lambda own: [Level(one) for one in own],
}
MATRIX = r"low +mid +high\s+low +2 +0 +0\s+mid +1 +0 +0\s+high +0 +1 +2"


def ticks(draw, *given, **options):
    ax = draw(*given, ax=Figure().add_subplot(), **options)
    return [label.get_text() for label in ax.get_yticklabels()][:3]


@pytest.mark.parametrize("kind", ORDERED)
def test_it_is_shown_in_its_own_order(kind):
    y = ORDERED[kind](TRUE)
    report, matrix = rs.evaluate(y, y_pred=PREDICTED, by={"grade": y}), rs.confusion(y, PREDICTED)
    acc = rs.Accumulator()
    acc.update(y, y_pred=PREDICTED)
    for shown in (report, matrix, pickle.loads(pickle.dumps(acc)).report()):
        assert re.search(MATRIX, str(shown))
        assert ticks(rs.plot.confusion, shown) == ORDER
    assert re.findall(r"^ *(low|mid|high) ", str(report).partition("By grade")[2], re.M) == ORDER
    for by in ("grade", "class"):
        assert ticks(rs.plot.intervals, report, "accuracy", by=by) == ORDER
    assert report.to_dict() == rs.evaluate(TRUE, y_pred=PREDICTED, by={"grade": TRUE}).to_dict()
    assert matrix.labels == ("high", "low", "mid")
    assert matrix.matrix.tolist() == [[2, 0, 1], [0, 2, 0], [0, 1, 0]]
    assert str(matrix + matrix).split()[3:6] == ORDER


@pytest.mark.parametrize("kind", ["pandas", "polars", "arrow"])
def test_so_is_a_column_of_a_table(kind):
    frame = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "arrow": pa.table}[kind]
    y = ORDERED[kind](TRUE)
    report = rs.evaluate_table(frame({"label": y, "pred": PREDICTED, "grade": y}), by="grade")
    assert re.search(MATRIX, str(report))
    assert ticks(rs.plot.intervals, report, "accuracy", by="grade") == ORDER
    assert report.labels == ("high", "low", "mid")


def test_score_columns_stay_sorted_and_listed_labels_win():
    y, scores = ORDERED["pandas"](TRUE), np.eye(3)[[0, 0, 0, 1, 1, 2]]
    assert rs.evaluate(y, scores)["accuracy"].value == 1
    assert re.findall("low|mid|high", str(rs.class_sweeps(y, scores))) == ORDER
    listed = ["mid", "high", "low"]
    assert ticks(rs.plot.confusion, rs.evaluate(y, y_pred=y, labels=listed)) == listed
    unordered = pd.Categorical(TRUE, ORDER)
    assert ticks(rs.plot.confusion, rs.confusion(unordered, unordered)) == sorted(ORDER)


AGES, BINS = [3, 7, 20, None], ["(0, 5]", "(5, 10]", "(10, 50]"]
DAYS = ["2026-01-02", "2026-02-03", "2026-10-04", None]


@pytest.mark.parametrize(
    ("column", "values"),
    [
        (pd.cut(pd.Series(AGES), [0, 5, 10, 50]), BINS),
        ([*BINS, None], BINS),
        (pd.PeriodIndex(DAYS, freq="M"), ["2026-01", "2026-02", "2026-10"]),
        (pd.Series(pd.to_datetime(DAYS)), DAYS[:3]),
        (np.array(DAYS, "M8[ns]"), DAYS[:3]),
        (pl.Series(DAYS).str.to_date(), DAYS[:3]),
        (np.array(AGES, float), AGES[:3]),
        (pa.array(AGES), AGES[:3]),
        (ORDERED["polars"](ORDER).append(pl.Series([None], dtype=pl.Enum(ORDER))), ORDER),
        ([*Level, None], ORDER),
    ],
)
def test_slices_of_any_type_with_some_missing(column, values):
    report = rs.evaluate([0, 1, 1, 0], [0.2, 0.7, 0.4, 0.6], by={"group": column})
    shown = [*map(str, values), "(empty)"]
    assert sorted(shown, key=str(report).partition("By group")[2].index) == shown
    slices = json.loads(json.dumps(report.to_dict()))["slices"]
    right = {
        part["value"]: part["models"]["model"]["metrics"]["accuracy"]["value"] for part in slices
    }
    assert right == dict(zip([*values, "(empty)"], [1, 1, 0, 0], strict=True))
    assert set(report.to_pandas()["slice"].dropna()) == set(right)


def test_the_page_shows_bins_in_order():
    bins = pd.cut(pd.Series(AGES), [0, 5, 10, 50])
    page = rs.evaluate([0, 1, 1, 0], y_pred=[0, 1, 0, 0], by={"age": bins}).to_html()
    assert sorted(BINS, key=page.rindex) == BINS
