"""A folder gives all its rows and only those, or is refused."""

import json
import os
import struct
import sys
import zlib
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import parquet

import rocsolid as rs

RIGHT = {"label": [0, 1, 1, 0], "score": [0.1, 0.9, 0.2, 0.3]}
WRONG = {"label": [0, 1], "score": [0.99, 0.01]}


def write(path, columns=RIGHT):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(pa.table(columns), path)


def warnings(report):
    return [one.code for one in report.findings if one.warning]


def test_linked_folders_are_read_once(run):
    write("all/month=1/a.parquet")
    write("elsewhere/a.parquet")
    write("all/_staged/a.parquet")
    os.symlink("../elsewhere", "all/month=2")
    os.symlink("_staged", "all/month=3")
    os.symlink("month=1", "all/latest")
    os.symlink("../all", "elsewhere/back")
    report = rs.evaluate_table("all", by="month")
    assert [(str(own.value), own.rows) for own in report.slices] == [("1", 4), ("2", 4), ("3", 4)]
    assert "latest is a link to month=1" in " ".join(report.source.notes)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("gone", "all/x, a link to gone: No such file"),
        ("x", "all/x, a link to x: Too many levels"),
        ("..", "a folder that holds the link itself"),
        ("a.parquet", "given twice, the second time as all/a.parquet"),
    ],
)
def test_bad_links_are_refused(run, target, message):
    write("all/a.parquet")
    os.symlink(target, "all/x")
    with pytest.raises(rs.InputError, match=message):
        rs.evaluate_table("all")


@pytest.mark.parametrize(
    ("function", "path"), [("os.listdir", "all/b"), ("builtins.open", "all/b/a.parquet")]
)
def test_what_cannot_be_read_is_refused(run, monkeypatch, function, path):
    write("all/a.parquet")
    write("all/b/a.parquet")
    real = os.listdir if function == "os.listdir" else open

    def denying(name, *rest, **options):  # No permission stops root, who may run the tests.
        if str(name).endswith(path):
            raise PermissionError(13, "Permission denied")
        return real(name, *rest, **options)

    monkeypatch.setattr(function, denying)
    with pytest.raises(rs.InputError, match=f"Cannot read {path}.*Permission denied"):
        rs.evaluate_table("all")


@pytest.mark.parametrize(
    ("mark", "given", "kind"),
    [
        ("metadata/v2.metadata.json", "lake/t", "an Iceberg"),
        ("metadata/v2.metadata.json", "lake/t/data/m=1", "an Iceberg"),
        (".hoodie/hoodie.properties", "lake", "a Hudi"),
        ("data/m=1/.hoodie_partition_metadata", "lake/t/data/m=1", "a Hudi"),
    ],
)
def test_iceberg_and_hudi_are_refused(run, mark, given, kind):
    write("lake/t/data/m=1/a.parquet")
    Path("lake/t", mark).parent.mkdir(exist_ok=True)
    Path("lake/t", mark).write_text("{}")
    with pytest.raises(rs.InputError, match=f"{kind} table"):
        rs.evaluate_table(given)
    assert warnings(rs.evaluate_table("lake/t/data/m=1/a.parquet")) == ["files-of-a-table"]


def test_delta_needs_its_extra(run, monkeypatch):
    write("t/a.parquet")
    Path("t/_delta_log").mkdir()
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(rs.InputError, match=r"t is a Delta table.*rocsolid\[delta\]"):
        rs.evaluate_table("t")


@pytest.fixture
def delta(run):
    return pytest.importorskip("deltalake").write_deltalake


@pytest.mark.parametrize(
    "settings", [{}, {"delta.columnMapping.mode": "name"}, {"delta.enableDeletionVectors": "true"}]
)
def test_delta_gives_its_present_rows(delta, settings):
    options = {"partition_by": ["site"], "configuration": settings}
    delta("lake/run=7", pa.table(WRONG | {"site": ["a/b c", "d"]}), **options)
    present = pa.table(RIGHT | {"site": ["a/b c"] * 2 + ["d"] * 2})
    delta("lake/run=7", present, mode="overwrite", **options)
    report = rs.evaluate_table("lake", by="site", where="run=7")
    assert (report.rows, report["roc_auc"].value, warnings(report)) == (4, 0.75, [])
    assert [(own.value, own.rows) for own in report.slices] == [("a/b c", 2), ("d", 2)]
    assert "version 1 of a Delta table" in " ".join(report.source.notes)


def test_part_of_a_delta_table(delta):
    delta("t", pa.table(WRONG | {"m": [1, 2]}), partition_by=["m"])
    delta("t", pa.table(RIGHT | {"m": [1, 1, 2, 2]}), partition_by=["m"], mode="overwrite")
    report = rs.evaluate_table("t/m=1")
    assert (report.rows, report["roc_auc"].value) == (2, 1)
    with pytest.raises(rs.InputError, match="given twice"):
        rs.evaluate_table(["t", "t/m=1"])
    named = rs.evaluate_table(sorted(Path("t").glob("*/*.parquet")))
    assert named.rows == 6 and "files-of-a-table" in warnings(named)


def test_a_column_that_a_delta_table_gained(delta):
    delta("t", pa.table(WRONG))
    delta("t", pa.table(RIGHT | {"site": ["a"] * 4}), mode="append", schema_mode="merge")
    assert rs.evaluate_table("t", where="site=a")["roc_auc"].value == 0.75


def test_rows_in_a_deletion_vector_are_left_out(delta):
    rows = {name: WRONG[name] + RIGHT[name] for name in RIGHT}
    delta("t", pa.table(rows), configuration={"delta.enableDeletionVectors": "true"})
    log = Path("t/_delta_log")
    actions = map(json.loads, (log / f"{0:020}.json").read_text().splitlines())
    (add,) = (action["add"] for action in actions if "add" in action)
    # The magic number, then a 64-bit Roaring bitmap of one container, which holds rows 0 and 1.
    bitmap = struct.pack("<IQIIIHHIHH", 1681511377, 1, 0, 12346, 1, 0, 1, 16, 0, 1)
    framed = b"\1" + struct.pack(">I", len(bitmap)) + bitmap + struct.pack(">I", zlib.crc32(bitmap))
    Path("t/deleted.bin").write_bytes(framed)
    vector = {
        "storageType": "p",
        "pathOrInlineDv": Path("t/deleted.bin").resolve().as_uri(),
        "offset": 1,
        "sizeInBytes": len(bitmap),
        "cardinality": 2,
    }
    remove = {"path": add["path"], "dataChange": True, "deletionTimestamp": 1}
    commit = [{"remove": remove}, {"add": add | {"deletionVector": vector}}]
    (log / f"{1:020}.json").write_text("\n".join(map(json.dumps, commit)))
    report = rs.evaluate_table("t")
    assert (report.rows, report["roc_auc"].value) == (4, 0.75)


def test_a_damaged_delta_table_is_refused(delta):
    delta("t", pa.table(RIGHT))
    next(Path("t").glob("*.parquet")).unlink()
    with pytest.raises(rs.InputError, match="Cannot read t as a Delta table"):
        rs.evaluate_table("t")
