"""Tests, slices, clusters and ids, on cells as people and programs write them."""

import datetime
import shlex
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import rocsolid as rs
from rocsolid.tables.formats import typed


def table(cells):
    """Two rows for each cell, one of each class. `row` is the cell's place."""
    places = np.repeat(np.arange(len(cells)), 2)
    x = cells.take(places) if hasattr(cells, "take") else [cells[at] for at in places]
    return {"label": [0, 1] * len(cells), "score": [0.25, 0.75] * len(cells), "row": places, "x": x}


def report(cells, **options):
    return rs.evaluate_table(table(cells), truth="label", score="score", **options)


def taken(cells, where, **options):
    return [part.value for part in report(cells, where=where, by="row", **options).slices]


def slices(cells, by="x", **options):
    return {part.value: part.rows // 2 for part in report(cells, by=by, **options).slices}


def warnings_of(found):
    return [one.code for one in found.findings if one.warning]


AGES = ["70", "80", "NA", "", "nan", "30"]
STAMPS = ["2026-01-30 23:59:59", "2026-01-31T00:00:00", "2026-01-31 23:59:59.999", "2026-02-01"]
ZONED = pd.to_datetime(["2026-01-31 22:00", "2026-02-01 01:00"]).tz_localize("America/New_York")


@pytest.mark.parametrize(
    ("cells", "where", "rows"),
    [
        (AGES, "x>=65", [0, 1]),
        (AGES, "x<65", [5]),
        (AGES, "x!=70", [1, 5]),
        (AGES, "x=", [2, 3, 4]),
        (AGES, "x=NA", [2, 3, 4]),
        (AGES, "x!=", [0, 1, 5]),
        ([70, None, np.nan], "x!=NA", [0]),
        (["70", "7,5", "65,0"], "x>=65", [0, 2]),
        (["70", "7,5", "7,4"], "x>=7,5", [0, 1]),
        ([0.7, 0.6], "x>=0,7", [0]),
        (["1,500", "950", "12,000"], "x>=1000", [0, 2]),
        ([1500, 950, 1499], "x>=1,500", [0]),
        (["1.500", "950,5", "1.234,5"], "x>1300", [0]),
        (["1,500", "0,25", "2,125"], "x>=1,500", [0, 2]),
        (["1 500", "950", "1'200"], "x>=1 000", [0, 2]),
        (["15%", "5%"], "x>=10%", [0]),
        (["inf", "-Infinity", "3"], "x>2", [0, 2]),
        (np.float32([0.7, 0.6, 0.8]), "x>=0.7", [0, 2]),
        (np.float32([0.1, 0.6]), "x<=0.1", [0]),
        (np.float32([0.7, 0.6]), "x=0.699999988079071", [0]),
        (np.float32([0, 0.6]), "x>=1e-50", [1]),
        (np.float16([0.1, 0.7, 0.05]), "x=0.1", [0]),
        (np.float16([0.1, np.inf]), "x<1e6", [0]),
        (np.int8([1, 100]), "x<1000", [0, 1]),
        (np.uint8([0, 200]), "x>-1", [0, 1]),
        (pa.array([Decimal(0), Decimal("0.7")], pa.decimal128(38, 10)), "x=0", [0]),
        ([2**62, 2**62 + 1], f"x>{2**62}", [1]),
        (["01", "02"], "x=1", [0]),
        ([1, 2], "x=01", [0]),
        (["007", "7", "7.0"], "x=7", [1, 2]),
        (["007", "7", "7.0"], "x=007", [0]),
        (["12E3", "12000", "AB12", "CD34", "0E12"], "x=12E3", [0]),
        (["TRUE", "false", "NA"], "x=true", [0]),
        ([True, False], "x=0", [1]),
        (["NA", "EU", "", "APAC"], "x=NA", [0]),
        (["NA", "EU", "", "APAC"], "x!=EU", [0, 3]),
        (["north", "NA", "", "south"], "x=NA", [1]),
        (["north", "NA", "", "south"], "x!=north", [3]),
        (["None", "Mild", "Severe"], "x!=Severe", [0, 1]),
        (["+", "-", "."], "x!=+", [1]),
        (["e\u0301", "e"], "x=é", [0]),
        (["pending", "late", "2026-01-31 09:00"], "x!=2026-01-31", [0, 1]),
        (["1", "2a", "2b", "3a"], "x>=2", [1, 2, 3]),
        (["2026-Q1", "2026-Q2"], "x>=2026-Q2", [1]),
        (["70", "unknown", "30"], ["x!=unknown", "x>=65"], [0]),
        *(
            (cells, where, rows)
            for cells in (STAMPS, pd.to_datetime(STAMPS, format="ISO8601").as_unit("ns"))
            for where, rows in {
                "x<=2026-01-31": [0, 1, 2],
                "x!=2026-01-31": [0, 3],
                "x>2026-01-31": [3],
                "x=31 Jan 2026": [1, 2],
                "x<=2026-01": [0, 1, 2],
                "x=2026": [0, 1, 2, 3],
                "x<=2026-01-31 00:00": [0, 1],
                "x>2026-01-31T23:59:59.9": [2, 3],
            }.items()
        ),
        (ZONED, "x<=2026-01-31", [0]),
        (ZONED, "x>2026-02-01T04:00Z", [1]),
        (ZONED, "x<2026-01-31 23:00", [0]),
        (["31.01.2026", "01.02.2026", "15.12.2025"], "x>=2026-01-31", [0, 1]),
        (["31.01.2026", "01.02.2026", "15.12.2025"], "x<01.02.2026", [0, 2]),
        (["1/31/2026 1:00 PM", "1/31/2026 12:30 AM"], "x>2026-01-31 12:00", [0]),
        (["01/02/2026", "02/01/2026"], "x=01/02/2026", [0]),
        ([46053.75, 46054], "x<=2026-01-31", [0]),
        ([46053.75, 46054], "x=2026-01-31 18:00", [0]),
        ([46053, 46054], "x>46053", [1]),
    ],
)
def test_the_rows_that_pass(cells, where, rows):
    assert taken(cells, where) == rows


@pytest.mark.parametrize(
    ("cells", "where", "message"),
    [
        (AGES, "x>=old", "holds numbers, with 'old', which is no number"),
        ([1.5, 2.5], "x=abc", "holds numbers, with 'abc'"),
        ([30, 70], "x>=2026-01-31", "which is no number"),
        (STAMPS, "x>yesterday", "holds dates, with 'yesterday'"),
        (STAMPS, "x<=2026-02-30", "which is no date"),
        (STAMPS, "x>01/02/2026", "could be 2026-02-01 or 2026-01-02.*date_order='dmy'"),
        (STAMPS, "x>2026-01-31T00:00Z", "has no time zone"),
        (AGES, "x>NA", "compares with a missing value"),
        (["70", ">89", "30"], "x>=65", "position 2, column 'x': '>89' is text, where numbers"),
        (["unknown", "unknown", "70"], "x>=65", "'unknown' is text, where numbers"),
        (["pending", "pending", "2026-01-31"], "x>2026-01", "'pending' is text, where dates"),
        (["1.234,5", "3"], "x>1.200", "Write 1200 or 1,200"),
    ],
)
def test_what_cannot_be_compared_is_refused(cells, where, message):
    with pytest.raises(rs.InputError, match=message):
        report(cells, where=where)


def test_a_cell_that_cannot_be_compared_can_be_dropped():
    found = report(["70", ">89", "30"], where="x>=65", drop_missing=True)
    assert (found.rows, found.source.dropped) == (2, 2)


def test_doubtful_tests_keep_their_rows_and_warn():
    assert warnings_of(report(["70 years", "100 years"], where="x>=65")) == ["text-order"]
    for test in ("x!=", "x<>"):
        assert warnings_of(report([1, 2], where=f"{test}pending")) == ["text-value"]
        assert (
            f"Rows with no x do not pass {test}70." in report(AGES, where=f"{test}70").source.notes
        )


def test_thousands_in_a_table_with_decimal_commas(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("label;score;x\n0;0,2;1.500\n1;0,7;2.000\n0;0,4;950\n1;0,6;12\n")
    found = rs.evaluate_table(path, where="x>=1000")
    assert found.rows == 2 and "1.500 would be read as 1500" in " ".join(found.source.notes)
    path.write_text('label,pred,x\n0,0,"1,500"\n1,1,"2,000"\n0,1,950\n')
    found = rs.evaluate_table(path, where="x>=1000")
    assert (found.rows, warnings_of(found)) == (2, ["number-marks"])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["7", "7.0", "7.00", "7,0", "1e+01"], {7: 4, 10: 1}),
        (["7", "NA", "", "nan", "null", "#N/A"], {"7": 1, "(empty)": 5}),
        (["a", "NA", "", "None", "null"], {"a": 1, "(empty)": 4}),
        (["NA", "EU", ""], {"NA": 1, "EU": 1, "(empty)": 1}),
        (["007", "7", "1e5", "100000"], {"007": 1, "7": 1, "1e5": 1, "100000": 1}),
        (["1.9", "1.10", "1.1"], {"1.9": 1, "1.10": 1, "1.1": 1}),
        (["true", "TRUE", "False"], {"True": 2, "False": 1}),
        (np.float32([0.7, 0.1]), {"0.7": 1, "0.1": 1}),
        ([0.0, -0.0, 1.0], {0: 2, 1: 1}),
        (pd.cut([1, 5, 20], [0, 2, 10]), {"(0, 2]": 1, "(2, 10]": 1, "(empty)": 1}),
        (pd.period_range("2026-01", periods=2, freq="M"), {"2026-01": 1, "2026-02": 1}),
    ],
)
def test_slices(cells, expected):
    assert slices(cells) == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["1 Jan 2026", "31 January 2026", "1st Feb 2026"],
        ["Jan 1, 2026", "Sat, Jan 31, 2026", "February 1 2026"],
        ["01JAN2026", "31-Jan-26", "01FEB2026:09:30:00"],
        ["02.01.2026", "31.01.2026 23:59", "01.02.2026"],
        ["1/2/2026", "1/31/2026 11:59 PM", "2/1/2026"],
        ["1/2/26", "1/31/26", "2/1/26"],
        ["2026年1月2日", "2026/1/31", "2026-02-01_batch3"],
        [46023, 46053.99, 46054],
        ["46023", "46053,5", "46054"],
        [20260102, 20260131, 20260201],
        [1767225600, 1769903999, 1769904000],
        [1767225600000, 1769903999999, 1769904000000],
        pd.PeriodIndex(["2026-01", "2026-01", "2026-02"], freq="M"),
        [datetime.date(2026, 1, 2), datetime.date(2026, 1, 31), datetime.date(2026, 2, 1)],
    ],
)
def test_months(cells):
    assert slices(cells, "x:month") == {"2026-01": 2, "2026-02": 1}


def test_day_and_month_are_asked_for(run):
    pd.DataFrame(table(["01/02/2026", "01/03/2026", "NA"])).to_csv("t.csv", index=False)
    asked = run("report", "t.csv", "--by", "x:month", "--format", "json")
    assert asked.status == 2 and "line 2, column 'x': '01/02/2026' could be" in asked.err
    commands = [shlex.split(line)[1:] for line in asked.err.splitlines()[-2:]]
    assert [[s["value"] for s in run(*one).json()["slices"]] for one in commands] == [
        ["(empty)", "2026-02", "2026-03"],
        ["(empty)", "2026-01"],
    ]
    assert slices(["01/02/2026", "01/03/2025"], "x:year") == {2025: 1, 2026: 1}
    with pytest.raises(rs.InputError, match="'1/31/2026' is no date in the order dmy"):
        slices(["31/1/2026", "1/31/2026"], "x:month")
    with pytest.raises(rs.InputError, match="'soon' is not a date"):
        slices(["2026-01-31", "soon"], "x:month")


@pytest.mark.parametrize("memory", [None, 1])
@pytest.mark.parametrize(
    ("usual", "telling", "options", "expected"),
    [
        ("01/02/2026", "01/31/2026", {"by": "x:month"}, ["2026-01"]),
        ("01/02/2026", "31/01/2026", {"by": "x:month"}, ["2026-01", "2026-02"]),
        ("1,500", "7,5", {"by": "x"}, ["1.5", "7.5"]),
        ("1,500", "7.5", {"by": "x"}, ["1500", "7.5"]),
    ],
)
def test_one_cell_beyond_the_sample_settles_the_column(
    monkeypatch, memory, usual, telling, options, expected
):
    monkeypatch.setattr(typed, "sample_rows", lambda columns: 4)
    monkeypatch.setattr(typed, "_LEAST_ROWS", 1)
    monkeypatch.setattr(typed, "BATCH_CELLS", 12)
    found = report([usual] * 15 + [telling] + [usual] * 4, memory=memory, **options)
    assert [part.value for part in found.slices] == expected


def test_one_cell_beyond_the_sample_settles_the_marks_of_weights(monkeypatch):
    monkeypatch.setattr(typed, "sample_rows", lambda columns: 4)
    monkeypatch.setattr(typed, "_LEAST_ROWS", 1)
    monkeypatch.setattr(typed, "BATCH_CELLS", 12)
    found = report(["1,500"] * 15 + ["1,000,000"] + ["1,500"] * 4, count="x")
    plain = report([1500] * 15 + [1_000_000] + [1500] * 4, count="x")
    assert found.to_dict()["models"] == plain.to_dict()["models"]


@pytest.mark.parametrize("memory", [None, 1])
@pytest.mark.parametrize(
    ("cells", "count"),
    [
        (["7", "7.0", " 7.000", "7,0", "7e+00", "8"], 2),
        (["0", "-0.0", "0E-10", "100000", "1e+05"], 2),
        (["007", "7", "1e5", "100000", "12E3", "12000", "1,000", "1", "1.1", "1.10"], 10),
        ([str(10**25), str(10**25 + 1), f"{10**25}.0"], 2),
        (["2026-01-31", "2026-01-31 00:00:00", "2026-01-31T09:30", "2026-01-31 09:30:00.0"], 2),
        (["NA", "EU", "US"], 3),
        (pa.array([1, 2, 1001, 1], pa.duration("ns")), 3),
    ],
)
def test_clusters(memory, cells, count):
    assert report(cells, cluster="x", memory=memory).clusters == count


def test_a_row_with_no_cluster_is_refused_or_dropped():
    with pytest.raises(rs.InputError, match="position 2, column 'x': 'NA' is a missing value"):
        report(["1", "NA", "2"], cluster="x")
    found = report(["1", "NA", "2"], cluster="x", drop_missing=True)
    assert (found.clusters, found.source.dropped) == (2, 2)


def test_ids_that_floats_have_rounded_are_warned_of():
    assert "rounded-ids" in warnings_of(report([1.2345678e17, 2.2345678e17], cluster="x"))


@pytest.mark.parametrize("memory", [None, 1])
def test_ids_are_joined_as_values_and_empty_ones_match_nothing(memory):
    truth = {"id": ["1e+05", "7.00", "007", "", ""], "label": [1, 0, 1, 0, 0]}
    scores = {"id": ["007", "", "7", "100000", ""], "score": [0.8, 0.9, 0.1, 0.7, 0.95]}
    options = {"truth_file": truth, "id": "id", "memory": memory}
    found = rs.evaluate_table(scores, drop_missing=True, **options)
    assert (found.rows, found["roc_auc"].value, found.source.dropped) == (3, 1, 2)
    with pytest.raises(rs.InputError, match="position 1, column 'id': the cell is empty"):
        rs.evaluate_table(scores, **options)


@pytest.mark.parametrize(
    "labels",
    [
        ["0E+00", "1E+00"],
        ["0E-10", "1.0000000000"],
        pa.array([Decimal(0), Decimal(1)], pa.decimal128(38, 10)),
    ],
)
def test_labels_with_exponents_are_whole_numbers(labels):
    found = rs.evaluate_table({"label": labels, "p_0": [0.8, 0.3], "p_1": [0.2, 0.7]})
    assert (found.labels, found["roc_auc"].value) == ((0, 1), 1)


@pytest.mark.parametrize("separator", ";\t")
@pytest.mark.parametrize(("decimal", "other"), [",.", ".,"])
def test_weights_with_another_mark_than_the_scores(tmp_path, separator, decimal, other):
    def weighted(mark):
        text = f"label;score;w\n0;0{decimal}7;1{mark}500\n1;0{decimal}8;3\n"
        (path := tmp_path / "t.csv").write_text(text.replace(";", separator))
        return rs.evaluate_table(path, weight="w")

    with pytest.raises(rs.InputError, match=f"'w': '1{other}500' could have a decimal mark"):
        weighted(other)
    if decimal == "." or separator == ";":
        assert weighted(decimal)["accuracy"].value == pytest.approx(3 / 4.5)


def test_weights_that_may_be_thousands_between_semicolons(tmp_path):
    (path := tmp_path / "t.csv").write_text("label;pred;w\n0;1;1.500\n1;1;3\n")
    assert "number-marks" in warnings_of(rs.evaluate_table(path, weight="w"))
    path.write_text("label;pred;w\n0;1;1.500\n1;1;0.5\n")
    assert "number-marks" not in warnings_of(rs.evaluate_table(path, weight="w"))
