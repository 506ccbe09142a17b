"""A file's sample is its first rows, then rows spread over the rest, however the file is stored."""

import contextlib
import csv
import gzip
import io
import json
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocsolid as rs
from rocsolid.tables.formats import reader, sampling, streams
from rocsolid.tables.formats.opening import Reading, open_table

SIZE = 40


def check_spread(numbers, rows, size=SIZE):
    if rows <= size:
        assert numbers == list(range(rows))
        return
    assert size - 4 <= len(numbers) <= size
    assert numbers[: size // 2] == list(range(size // 2))
    assert numbers[-3:] == [rows - 3, rows - 2, rows - 1]
    gaps = np.diff(numbers)
    assert gaps.min() > 0 and gaps.max() <= 4 * rows / (size / 2 - 8) / 2 + 1


@given(st.lists(st.integers(0, 400), max_size=8), st.integers(20, 60))
def test_the_sample_depends_only_on_the_number_of_rows(lengths, size):
    ends = np.cumsum([0, *lengths]).tolist()
    found = sampling.spread(map(range, ends, ends[1:]), size)
    assert found == sampling.spread([range(ends[-1])], size)
    assert len(found) == min(size, ends[-1])
    check_spread(found, ends[-1], size)


def delimited(rows, note="a", after="", end="\n"):
    text = io.StringIO()
    csv.writer(text, lineterminator=end).writerows(
        [["n", "again", "note"], *([f"{n:05}", f"{n:05}", note] for n in range(rows))]
    )
    return text.getvalue() + after


def records(rows):
    return [{"n": n, "again": n, "note": " " * (5 - len(str(n)))} for n in range(rows)]


def workbook(rows):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in (["n", "again"], *([n, n] for n in range(rows)), ["Total", 7]):
        book.active.append(row)
    book.save(out)
    return out.getvalue()


STORED = {
    "plain": lambda n: delimited(n).encode(),
    "title, CRLF": lambda n: ("Run 7\r\n\r\n" + delimited(n, end="\r\n")).encode(),
    "CR": lambda n: delimited(n, end="\r").encode(),
    "doubled line ends": lambda n: delimited(n, end="\r\r\n").encode(),
    "total": lambda n: delimited(n, after="Total,9,\n").encode(),
    "blank tail": lambda n: delimited(n, after=",,\n" * 5000).encode(),
    "quoted line breaks": lambda n: delimited(n, 'x\na,b,c\n"y"\nd,e,f').encode(),
    "stray quotes": lambda n: delimited(n, "@").replace("@", '5" nail').encode(),
    "UTF-16": lambda n: delimited(n, "上\u0a0a").encode("utf-16"),
    "GBK": lambda n: delimited(n, "没有问题").encode("gbk"),
    "gzip": lambda n: gzip.compress(delimited(n, "x\ny").encode()),
    "JSON Lines": lambda n: "\n".join(map(json.dumps, records(n))).encode(),
    "JSON": lambda n: json.dumps(records(n)).encode(),
    "ARFF": lambda n: (
        "@relation r\n@attribute n real\n@attribute again real\n@attribute note string\n@data\n"
        + delimited(n).partition("\n")[2]
    ).encode(),
    "xlsx": workbook,
}


@contextlib.contextmanager
def opened(path):
    with contextlib.ExitStack() as cleanup:
        yield open_table(path, Reading(None, None, (), cleanup))


@pytest.mark.parametrize("rows", [SIZE - 1, SIZE + 1, 900])
@pytest.mark.parametrize("way", STORED)
def test_samples_of_files(tmp_path, monkeypatch, way, rows):
    monkeypatch.setattr(reader, "SAMPLE_ROWS", SIZE)
    monkeypatch.setattr(streams, "CHUNK_BYTES", 1000)
    (tmp_path / "a").write_bytes(STORED[way](rows))
    with opened(tmp_path / "a") as table:
        assert table.sample("n") == table.sample("again")
        check_spread(list(map(int, table.sample("n"))), rows)


def test_a_large_plain_file_is_not_passed_through(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK_BYTES", 1000)
    monkeypatch.setattr(sampling, "spread", None)
    (tmp_path / "a").write_text(delimited(30_000, after="Total,9,\n"))
    with opened(tmp_path / "a") as table:
        check_spread(list(map(int, table.sample("n"))), 30_000, 2000)


def test_the_last_of_many_parts_is_sampled(tmp_path):
    for part in range(20):
        (tmp_path / f"{part}.csv").write_text(f"n,again\n{part},0\n")
    with opened(tmp_path) as table:
        assert table.sample("n")[::7] == ["0", "19"]


def test_a_sorted_file_shows_its_scores(run):
    Path("a.csv").write_text("label,prediction\n" + "0,0\n" * 5000 + "1,0.75\n0,0.8\n1,0.9\n" * 100)
    report = rs.evaluate_table("a.csv")
    assert report.source.columns["score"] == ("prediction",)
    assert report["roc_auc"].value == pytest.approx(1 - 50 / 5100)


@pytest.mark.parametrize("way", ["plain", "CR", "quoted line breaks", "UTF-16", "gzip", "ARFF"])
def test_any_text_is_split_into_small_parts_for_workers(tmp_path, monkeypatch, way):
    monkeypatch.setattr(streams, "CHUNK_BYTES", 500)
    monkeypatch.setattr(streams, "SPAN_BYTES", 1000)
    (tmp_path / "a").write_bytes(STORED[way](2000))
    with opened(tmp_path / "a") as table:
        whole = table.parts[0].reader
        parts = [[piece() for piece in part.pieces([0])] for part in whole.split(100)]
        last = [piece() for piece in whole.pieces([0])][-1]
    numbers = [[int(n) for batch in own for n in batch.columns[0].to_pylist()] for own in parts]
    assert [n for own in numbers for n in own] == list(range(2000))
    assert max(map(len, numbers)) < 400
    assert parts[-1][-1].place(len(parts[-1][-1].columns[0]) - 1) == last.place(
        len(last.columns[0]) - 1
    )
