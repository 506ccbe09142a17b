"""ARFF, nested JSON, total rows, guessed encodings, and what stands in for data."""

import gzip
import json
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import parquet

import rocsolid as rs
from rocsolid.tables.formats import streams

ROWS = [(0, 0.1), (1, 0.9), (1, 0.2), (0, 0.3)]


def table_of(text, **options):
    Path("a").write_bytes(text if isinstance(text, bytes) else text.encode())
    return rs.evaluate_table("a", **options)


def warnings(report):
    return [one.message for one in report.findings if one.warning]


ARFF = """% It's a comment, with "quotes".

@RELATION 'a run'
@attribute note string
@Attribute 'true label' { 'no, never' , "it's so"}  % The truth.
@ATTRIBUTE score\tREAL
@data
"""


@pytest.mark.parametrize(
    "rows",
    [
        """a,"no, never",0\nb,"it's so",0.9\n?,"it's so",0.2\n'?',"no, never",0.3\n""",
        "a, 'no, never', 0 % x\n% b,c\n\n'{%' 'it\\'s so'\t.9\nc,'it\\'s so',0.2\nd,'no, never',.3",
        "{}\n{1 'it\\'s so', 2 0.9}\n{0 'a b', 1 'it\\'s so',2 0.2}\r\n{2 0.3}\n",
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_arff(run, rows, pack):
    report = table_of(pack((ARFF + rows).encode()), pos_label="it's so")
    assert (report.rows, report["roc_auc"].value) == (4, 0.75)
    assert set(report.labels) == {"no, never", "it's so"}


@pytest.mark.parametrize("comment", ["", "% This makes it no CSV.\n"])
def test_a_question_mark_in_arff_is_missing_unless_quoted(run, comment):
    head = "@relation r\n@attribute label {a,b,'?'}\n@attribute pred {a,b,'?'}\n@data\n"
    text = head + "a,a\nb,'?'\n'?',b\n?,a\n" + comment
    with pytest.raises(rs.InputError, match="line 8, column 'label'"):
        table_of(text)
    report = table_of(text, drop_missing=True)
    assert (report.rows, report.labels) == (3, ("?", "a", "b"))


def test_arff_weights(run):
    head = "@relation r\n@attribute label {a,b}\n@attribute pred {a,b}\n@data\n"
    text = head + "a,a,{3}\n{0 b}, {4}\nb,b\n"
    assert "instance_weight" in " ".join(table_of(text, pos_label="a").source.notes)
    assert table_of(text, count="instance_weight", pos_label="a")["accuracy"].value == 0.5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ARFF + "a,b\n", "line 8 has 2 values for 3 attributes"),
        (ARFF + "a,'b,0.5\n", "line 8 has a quote that is not closed"),
        (ARFF + "{3 1}\n", "line 8 is not pairs of an index below 3"),
        (ARFF + "{1 a, 1 b}\n", "line 8 is not pairs"),
        (ARFF, "no rows"),
        (ARFF.replace("@data", ""), "lacks @attribute or @data"),
        (ARFF.replace("string", "relational"), "line 4 declares a relational"),
    ],
)
def test_bad_arff(run, text, message):
    with pytest.raises(rs.InputError, match=message):
        table_of(text)


def lines(records):
    return "\n".join(map(json.dumps, records))


def test_json_lines_with_a_long_first_record(run):
    records = [{"text": "x" * 300_000, "label": y, "score": p} for y, p in ROWS]
    assert table_of(lines(records))["roc_auc"].value == 0.75


@pytest.mark.parametrize(
    ("name", "score", "more"),
    [
        ("label", "score", {}),
        ("class", "probability", {}),
        ("intent", "confidence", {}),
        ("displayName", "prob", {"id": 4}),
    ],
)
@pytest.mark.parametrize("dump", [lines, json.dumps])
def test_a_record_for_each_class(run, name, score, more, dump):
    def scores(p):
        both = [{name: "no", score: 1 - p} | more, {name: "yes", score: p} | more]
        return sorted(both, key=lambda own: -own[score])

    report = table_of(dump([{"label": ("no", "yes")[y], "out": scores(p)} for y, p in ROWS]))
    assert (report["roc_auc"].value, report["accuracy"].value) == (0.75, 0.75)


def test_items_of_a_list_are_columns_that_can_be_named(run):
    records = [
        {"label": y, "score": p, "found": [{"doc": f"{p}{n}", "score": n - p} for n in range(12)]}
        for y, p in ROWS
    ]
    assert table_of(lines(records)).source.skipped == ("found",)
    assert table_of(lines(records), score="found.11.score")["roc_auc"].value == 0.25
    judged = [{"label": y, "votes": [{"says": int(p > 0.5)}]} for y, p in ROWS]
    with pytest.raises(rs.InputError, match=r"votes\.0\.says"):
        table_of(lines(judged))
    assert table_of(lines(judged), pred="votes.0.says")["accuracy"].value == 0.75


@pytest.mark.parametrize("dump", [lines, json.dumps])
def test_a_key_that_first_appears_late(run, monkeypatch, dump):
    monkeypatch.setattr(streams, "CHUNK_BYTES", 10_000)
    usual = [{"label": 0, "score": 0.5}] * 4001
    rare = [{"label": y, "score": p, "audit": {"by": "me"}} for y, p in ROWS[1:3] + ROWS[3:]]
    report = table_of(dump(usual + rare + usual * 3), where="audit.by=me")
    assert (report.rows, report["roc_auc"].value) == (3, 0.5)


def test_a_bad_line_that_the_sample_meets_is_named(run):
    with pytest.raises(rs.InputError, match="line 3,001 is not valid JSON"):
        table_of(lines([{"label": 0, "score": 0.5}] * 3000) + '\n{"label": ')


@pytest.mark.parametrize("first", ["```json", "// Run 7, on Monday", "# Run 7"])
def test_a_comment_above_json_is_named(run, first):
    with pytest.raises(rs.InputError, match="line 1 is not valid JSON"):
        table_of(f"{first}\n" + lines([{"label": y, "score": p} for y, p in ROWS]))


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("version https://git-lfs.github.com/spec/v1\noid sha256:12\nsize 5\n", "git lfs pull"),
        ("\n<!DOCTYPE html>\n<html><body>label,score</body></html>", "a web page"),
        ('<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code></Error>', "error message"),
        ("404: Not Found", "error message"),
        ("outs:\n- md5: 12ab\n  path: a.csv\n", "dvc pull"),
        ("/annex/objects/SHA256E-s5--12.csv\n", "git annex get"),
    ],
)
def test_stand_ins(run, text, what):
    with pytest.raises(rs.InputError, match=what):
        table_of(text)


def test_a_compressed_binary_file(run):
    parquet.write_table(pa.table(list(zip(*ROWS, strict=True)), ["label", "score"]), "plain")
    assert table_of(gzip.compress(Path("plain").read_bytes()))["roc_auc"].value == 0.75


def with_first(cells):
    rows = (f"{cell},{y},{p}\n" for cell, (y, p) in zip(cells, ROWS, strict=True))
    return "case,label,score\n" + "".join(rows)


@pytest.mark.parametrize(
    ("cells", "last"),
    [
        ("1234", "Overall,1,0.5"),
        ("1234", "All patients,1,0.5"),
        (["p1", "p2", "p3", "p4"], "Average,1,0.5"),
        (["p1", "p2", "p3", "p4"], "Total (n=4):,1,0.5\nmacro avg,0,0.5"),
        ("1234", "Total,2,\nTotal,4,"),
        ("abcd", "OVERALL,1,0.5"),
        ("aabb", "Overall,0.5,0.375"),
    ],
)
def test_a_plain_total_row_is_left_out(run, cells, last):
    report = table_of(with_first(cells) + last)
    assert (report.rows, warnings(report)) == (4, [])
    assert "Line 6 sums up the rows, and is left out." in report.source.notes


@pytest.mark.parametrize(
    ("cells", "last"), [("aabb", "Overall,1,0.5"), ("abcd", "mean,1,0.5\nmedian,1,0.5")]
)
def test_a_doubtful_total_row_is_warned_of(run, cells, last):
    report = table_of(with_first(cells) + last)
    (doubt,) = (one for one in report.findings if one.warning)
    assert (report.rows, doubt.code) == (5 + last.count("\n"), "possible-total-row")
    settled = table_of(with_first(cells) + last, where=list(doubt.numbers["where"]))
    assert (settled.rows, settled["roc_auc"].value, warnings(settled)) == (4, 0.75, [])


def test_totals_among_the_rows_are_warned_of(run):
    text = with_first("1234") + "Total,1,0.5\n5,0,0.1\nTotal,0,0.1\n"
    assert "where='case!=Total'" in warnings(table_of(text))[0]
    assert table_of(text, where="case!=Total").rows == 5


@pytest.mark.dask
def test_a_warning_comes_back_from_a_worker(run, client):
    text = gzip.compress((with_first("aabb") + "Overall,1,0.5").encode())
    assert warnings(table_of(text, scheduler=client)) == warnings(table_of(text)) != []


@pytest.mark.parametrize(
    "text",
    [
        with_first(["total", "a", "a", "b"]) + "total,1,0.5",
        with_first("aabb") + "Total knee replacement,1,0.5",
        "k,label,score\n" + "".join(f"{k},0,0.1\n{k},1,0.9\n" for k in (1, 5, 10, "all")),
        "label,score,note\n" + "0,0.1,\n1,0.9,\n" * 2 + "1,0.5,all good",
        "label,pred\n" + "good,good\npoor,good\n" * 2000 + "total,none\n" * 9,
    ],
)
def test_data_that_only_looks_like_a_total(run, text):
    report = table_of(text)
    assert (report.rows, warnings(report)) == (len(text.splitlines()) - 1, [])


def test_a_guessed_encoding_is_named_and_warned_of_where_it_matters(run):
    korean = "label,pred,note\n정상,정상,a\n불량,정상,b\n불량,불량,c\n양호,양호,d\n".encode("cp949")
    Path("a").write_bytes(korean)
    for flags in ([], ["--memory", "1b"]):
        assert "--encoding gb18030" in " ".join(run("report", "a", *flags).out.split())
    assert "cp949" in warnings(table_of(korean))[0]
    report = table_of(korean, encoding="cp949")
    assert (report.labels, warnings(report)) == (("불량", "양호", "정상"), [])
    aside = table_of("label,score,note\n0,0.1,정상\n1,0.9,불량\n".encode("cp949"))
    assert warnings(aside) == [] and "GBK; encoding=" in aside.source.notes[0]
    named = table_of("label,정상 score\n0,0.1\n1,0.9\n".encode("cp949"))
    assert "guessed to be GBK" in warnings(named)[0]
