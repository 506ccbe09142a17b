"""The same table gives the same report, however it is stored and wherever its batches begin."""

import csv
import datetime
import json
from decimal import Decimal
from typing import Any, NamedTuple
from unittest import mock
from zoneinfo import ZoneInfo

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pyarrow import feather, parquet
from scattered import assert_same

import rocsolid as rs
from rocsolid.engines import budget
from rocsolid.tables.formats import typed

COMPARE = {
    "=": "__eq__",
    "!=": "__ne__",
    ">": "__gt__",
    ">=": "__ge__",
    "<": "__lt__",
    "<=": "__le__",
}
MOMENTS = [
    datetime.datetime(2025, 12, 31, 23, 59, 59),
    datetime.datetime(2026, 1, 2),
    datetime.datetime(2026, 1, 31),
    datetime.datetime(2026, 1, 31, 22, 30),
    datetime.datetime(2026, 2, 1, 0, 0, 1),
]


class Kind(NamedTuple):
    """Some values, their Arrow type, and ways to write them. Tests are of `key` of a value."""

    values: list[Any]
    type: Any
    spellings: list[Any]
    key: Any = lambda value: value


def day(moment):
    return moment.date()


KINDS = {
    "whole": Kind(
        [-3, 0, 7, 65, 1500, 20000],
        pa.int64(),
        [str, "{:.1f}".format, "{:,}".format, "{:.18e}".format],
    ),
    "huge": Kind([2**62, 2**62 + 1, 2**62 + 2, 5], pa.int64(), [str]),
    "float32": Kind(
        [0.1, 0.7, 7.0, 7.5, 65.25],
        pa.float32(),
        [str, "{:.2f}".format, lambda value: str(value).replace(".", ",")],
    ),
    "decimal": Kind(
        [*map(Decimal, ("0", "1", "0.7", "12.25"))], pa.decimal128(38, 10), [str, "{:.10f}".format]
    ),
    "flag": Kind([False, True], pa.bool_(), [str, lambda value: str(value).upper()]),
    "text": Kind(["007", "7", "12E3", "B", "é", "site a"], pa.string(), [str]),
    "day": Kind([*map(day, MOMENTS)], pa.date32(), [str, "{:%Y-%m-%d 00:00:00}".format]),
    "moment": Kind(MOMENTS, pa.timestamp("ns"), [str, "{:%Y-%m-%dT%H:%M:%S.000}".format], day),
    "zoned": Kind(
        [moment.replace(tzinfo=ZoneInfo("America/New_York")) for moment in MOMENTS],
        pa.timestamp("us", "America/New_York"),
        [str, "{:%Y-%m-%dT%H:%M:%S%z}".format],
        day,
    ),
}


def stored(folder, kind, values, spell, blank):
    """A table with a column `x` of these values, in each format."""
    rows = range(len(values))
    rest = {
        "label": [row % 2 for row in rows],
        "score": [(row * 37 % 64 + 0.5) / 64 for row in rows],
    }
    arrow = pa.table({**rest, "x": pa.array(values, kind.type)})
    with open(folder / "t.csv", "w", newline="", encoding="utf-8") as file:
        texts = [blank if value is None else spell(value) for value in values]
        csv.writer(file).writerows([arrow.column_names, *zip(*rest.values(), texts, strict=True)])
    records = [
        dict(zip(arrow.column_names, row, strict=True))
        for row in zip(*rest.values(), values, strict=True)
    ]
    (folder / "t.json").write_text(json.dumps(records, default=str))
    (folder / "t.jsonl").write_text("\n".join(json.dumps(one, default=str) for one in records))
    book = openpyxl.Workbook()
    book.active.append(arrow.column_names)
    for *others, value in (one.values() for one in records):
        holds = value is None or not (kind is KINDS["huge"] or kind is KINDS["zoned"])
        book.active.append([*others, value if holds else str(value)])
    book.save(folder / "t.xlsx")
    parquet.write_table(arrow, folder / "t.parquet", row_group_size=5)
    feather.write_feather(arrow, folder / "t.arrow", chunksize=7)
    pl.from_arrow(arrow).write_ipc(folder / "polars.arrow")
    frames = {
        "pandas": arrow.to_pandas(integer_object_nulls=kind is KINDS["huge"]),
        "pandas on Arrow": arrow.to_pandas(types_mapper=pd.ArrowDtype),
        "Polars": pl.from_arrow(arrow),
        "lists": {**rest, "x": values},
    }
    return {path.name: path for path in sorted(folder.iterdir())} | frames


def outcome(source, **options):
    try:
        return rs.evaluate_table(source, truth="label", score="score", **options).to_dict() | {
            "source": None
        }
    except rs.InputError:
        return None


def check(folder, name, data):
    kind = KINDS[name]
    values = kind.values + data.draw(
        st.lists(st.sampled_from([*kind.values, None]), min_size=8, max_size=20)
    )
    values = data.draw(st.permutations(values))
    blank = data.draw(st.sampled_from(["", "NA", "nan", "NULL", "#N/A"]))
    spell = data.draw(st.sampled_from(kind.spellings))
    sources = stored(folder, kind, values, spell, blank)
    # An id keeps a fraction, a thousands mark or a capital as it was written.
    as_written = spell is not str and (
        name in ("float32", "decimal", "flag") or "," in spell(kind.values[-1])
    )
    comparison = data.draw(st.sampled_from(["=", "!="] if name == "text" else [*COMPARE]))
    limit = kind.key(data.draw(st.sampled_from(kind.values)))
    passes = [v is not None and getattr(kind.key(v), COMPARE[comparison])(limit) for v in values]
    by = "x:month" if name in ("day", "moment", "zoned") and data.draw(st.booleans()) else "x"
    groups = [v if by == "x" or v is None else (v.year, v.month) for v in values]
    filled = [v for v in values if v is not None]
    asked = [
        ({"where": f"x{comparison}{limit}"}, lambda found: found["rows"], sum(passes)),
        (
            {"by": by, "id": None if as_written else "x"},
            lambda found: sorted(part["rows"] for part in found["slices"]),
            sorted(map(groups.count, set(groups))),
        ),
        (
            {"cluster": "x", "drop_missing": True},
            lambda found: (found["rows"], found["clusters"]),
            (len(filled), len(set(filled))),
        ),
    ]
    options, read, truth = data.draw(st.sampled_from(asked))
    first = outcome(sources["t.parquet"], **options)
    if first is None:  # The test left no row, or one class.
        assert len({row % 2 for row in np.flatnonzero(passes)}) < 2 and "where" in options
    else:
        assert read(first) == truth
    for title, source in sources.items():
        assert_same(outcome(source, **options), first, title)
    with (
        mock.patch.object(budget, "LEAST_BLOCK", 16),
        mock.patch.multiple(typed, BATCH_CELLS=9, _LEAST_ROWS=1),
    ):
        title = data.draw(st.sampled_from(sorted(sources)))
        assert_same(outcome(sources[title], memory=1, **options), first)


@pytest.mark.parametrize("name", KINDS)
@settings(max_examples=2, phases=[Phase.generate])
@given(data=st.data())
def test_every_format_gives_the_same_report(tmp_path, name, data):
    check(tmp_path, name, data)


@pytest.mark.slow
@pytest.mark.parametrize("name", KINDS)
@settings(max_examples=12, phases=[Phase.generate])
@given(data=st.data())
def test_so_do_many_more_tables(tmp_path, name, data):
    check(tmp_path, name, data)
