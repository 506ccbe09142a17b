"""Text files in any dialect give the clean result, and broken files a clear refusal."""

import bz2
import csv
import gzip
import io
import lzma
import random
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from brute import close
from hypothesis import given, settings
from hypothesis import strategies as st
from paths import DATA

import rocsolid as rs
from rocsolid.tables import limits
from rocsolid.tables.formats import streams

LAYOUTS = DATA / "layouts"
LANGUAGES = {
    "utf-8": (("label", "score", "note"), ("0", "1"), "naïve, 猫"),
    "utf-8-sig": (("Actual", "Predicted Probability", "x"), ("FALSE", "TRUE"), 'said "hi"; left'),
    "utf-16": (("y_true", "y_prob", "text"), ("no", "yes"), "two\nlines"),
    "utf-16-be": (("target", "Score", "text"), ("-1", "1"), "a|b\tc"),
    "gbk": (("真实标签", "预测概率", "备注"), ("阴性", "阳性"), "没有问题"),
    "cp932": (("正解ラベル", "予測確率", "メモ"), ("0.0", "1.0"), "ソフト表"),
    "cp1252": (("Class", "p_défaut", "résumé"), ("réglé", "défaut"), "l’été à Zürich"),
}
STYLES = {
    "plain": lambda n: str(n / 1000),
    "comma": lambda n: str(n / 1000).replace(".", ","),
    "percent": lambda n: f"{n / 10}%",
    "spaced percent": lambda n: f"{n / 10} %".replace(".", ","),
    "exponent": lambda n: f"{n / 1000:.3E}",
}


@pytest.mark.slow
@settings(max_examples=300)
@given(
    st.integers(0, 2**32),
    st.sampled_from(list(LANGUAGES)),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(list(STYLES)),
    st.sets(
        st.sampled_from(["title", "blanks", "total", "spaces", "quoted", "trailing", "unended"])
    ),
    st.sampled_from([97, 1 << 20]),
)
def test_random_tables_in_random_dialects(
    tmp_path, monkeypatch, seed, encoding, mark, end, style, traits, chunk
):
    monkeypatch.setattr(streams, "CHUNK_BYTES", chunk)
    rng, (header, classes, note) = random.Random(seed), LANGUAGES[encoding]
    size = rng.randint(8, 60)
    y, thousandths = [0, 1, *rng.choices([0, 1], k=size - 2)], rng.choices(range(1, 1000), k=size)
    order = rng.sample(range(3), 3)
    rows = [
        header,
        *(
            (classes[a], STYLES[style](n), rng.choice(["ok", note, ""]))
            for a, n in zip(y, thousandths, strict=True)
        ),
    ]
    rows = [[f" {row[at]} " if "spaces" in traits else row[at] for at in order] for row in rows]
    rows = [[*row, ""] for row in rows] if "trailing" in traits else rows
    width = len(rows[0])
    for _ in range(3 * ("blanks" in traits)):
        rows.insert(rng.randint(0, len(rows)), rng.choice([[], [""] * width]))
    rows = (
        [["Holdout run 7", *[""] * rng.choice([0, width - 1])], [], *rows]
        if "title" in traits
        else rows
    )
    rows += [["Total", "17", *[""] * (width - 2)]] if "total" in traits else []
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=mark,
        lineterminator="\n",
        quoting=csv.QUOTE_ALL if "quoted" in traits else 0,
    ).writerows(rows)
    content = text.getvalue().removesuffix("\n" if "unended" in traits else "").replace("\n", end)
    (tmp_path / "a.txt").write_bytes(content.encode(encoding))
    report, clean = (
        rs.evaluate_table(tmp_path / "a.txt"),
        rs.evaluate(y, np.array(thousandths) / 1000),
    )
    assert report.rows == size
    assert list(report.models) == [header[1]]
    for name in ("roc_auc", "brier", "f1"):
        assert report[name].value == close(clean[name].value)


@pytest.mark.slow
@pytest.mark.parametrize("file", sorted(LAYOUTS.glob("*.*")), ids=lambda file: file.name)
def test_mutated_files_never_give_a_traceback(run, file):
    rng, original = random.Random(file.name), file.read_bytes()
    pieces = [
        b"",
        b'"',
        b",",
        b"\n",
        b"\0",
        b"\xff",
        b"1e999",
        b"-",
        b"[",
        b"}",
        b"\r",
        b" ",
        b"nan",
        b"\xe7\x8c",
    ]
    for _ in range(20):
        data = bytearray(original)
        for _ in range(rng.choice([1, 1, 3, 20])):
            at = rng.randrange(rng.choice([min(40, len(data)), len(data)]) + 1)
            data[at : at + rng.choice([0, 1, 1, 9, len(data) * (rng.random() < 0.2)])] = rng.choice(
                pieces
            )
        Path("a.bin").write_bytes(data)
        outcome = run("report", "a.bin", *rng.choice([[], ["--drop-missing"]]))
        assert (outcome.status, bool(outcome.out), bool(outcome.err)) in (
            (0, True, False),
            (2, False, True),
        )


def zipped(data):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("inner.csv", data)
    return out.getvalue()


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        zipped,
        *(lambda d, c=c: pa.compress(d, c, asbytes=True) for c in ("zstd", "lz4")),
    ],
)
def test_compressed_text(run, pack):
    packed = pack((LAYOUTS / "clean.csv").read_bytes())
    Path("a[1].csv").write_bytes(packed)
    assert rs.evaluate_table("a[1].csv")["accuracy"].value == 0.75
    Path("cut").write_bytes(packed[:-30])
    assert run("report", "cut").status == 2


def table_of(text, **options):
    Path("a.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return rs.evaluate_table("a.csv", **options)


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\nlabel;score\n0;0,1\n1;0,9\n1;0,2\n0;0,3\n",
        'label score\n"1" 0 0.1\n"2" 1 0.9\n"3" 1 0.2\n"4" 0 0.3\n',
        "# label   score\n0   0.1\n1   0.9\n 1   0.2\n0   0.3 \n",
        "Model:,xgb\nExported:,today\nlabel,score\n0,0.1\n1,0.9\n1,0.2\n0,0.3\n",
        'label,score,note\n0,0.1,5" nail\n1,0.9,"so" he said\n1,0.2,"a \\"b\\", c"\n0,0.3,\n',
        'label,score\n0,"1,000.5"\n1,"9,000"\n1,"2,000"\n0,"3,000"\n',
        "label;score\n0;1,100\n1;9,100\n1;2,100\n0;3,100\n",
        "label,score\n0,−9\n1,inf\n1,tensor(0.2)\n0,[0.3]\n(4 rows)\n",
        f"label,score\n0,{2**62}\n1,{2**62 + 3}\n1,{2**62 + 1}\n0,{2**62 + 2}\n",
    ],
)
def test_other_dialects(run, text):
    report = table_of(text)
    assert (report.rows, report["roc_auc"].value) == (4, 0.75)


def test_a_column_whose_look_changes_late(run):
    early = "label,score\n" + "0,0\n1,1\n" * 300_000
    report = table_of(early + '1.0,0.7\n0,"0,8"\n1,90%\n')
    assert (report.rows, report.labels) == (600_003, (0, 1))
    assert report["brier"].value == close((0.09 + 0.64 + 0.01) / 600_003)
    with pytest.raises(rs.InputError, match="line 600,003, column 'score': 'oops' is text"):
        table_of(early + "\n1,oops\n" + "0,0\n" * 9)
    assert (
        "狗"
        in table_of(
            ("label,pred\n" + "cat,cat\n" * 50_000 + "狗,cat\n鸟类,cat\n").encode("gbk")
        ).labels
    )


def test_the_encoding_is_asked_for_only_when_it_matters(run):
    unclear = "鑫".encode("gbk") + b"\xe8\xe8"
    assert table_of(b"label,pred,note\na,a," + unclear + b"\nb,a,\n").rows == 2
    text = b"label,pred\n" + unclear + b",a\na,a\n"
    with pytest.raises(rs.InputError, match="Cannot tell the encoding"):
        table_of(text)
    assert table_of(text, encoding="gbk").labels == ("a", unclear.decode("gbk"))
    assert "GBK" in rs.evaluate_table(LAYOUTS / "excel-gbk.csv").source.notes[0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ('1,0.5,"open\n0,0.1,b\n1,0.9,shut"\n', "line 8, column 'note': a quote opens"),
        ('1,0.5,"open\n0,0.1,"b"\n', "line 8, column 'note': a quote opens"),
        ("1,0.5\n", "line 8 has 2 cells but the header has 3"),
        ("label,score,note\n", "line 8"),
        (",0.5,a\n", "line 8, column 'label': the cell is empty"),
        ("NA,0.5,a\n", "line 8, column 'label': 'NA' is a missing value"),
        ("1,,a\n", "line 8, column 'score'.*drop_missing"),
    ],
)
def test_refusals_name_the_place(run, rows, message):
    good = "0,0.25,a\n1,0.75,b\n" * 3
    with pytest.raises(rs.InputError, match=rf"a\.csv, {message}"):
        table_of(f"label,score,note\n{good}{rows}{good}")


def test_what_cannot_be_told_is_refused(run):
    for text, message in [
        ('label,score\n0,"1,234"\n1,987\n', "decimal mark or a thousands mark"),
        ("0,0.25\n1,0.75\n0,0.5\n1,0.1\n", "no header"),
        ("label,pred\na,a\nb,a\nlabel,pred\nb,b\n", "line 4 repeats the header"),
    ]:
        with pytest.raises(rs.InputError, match=message):
            table_of(text)


def test_a_class_may_be_named_like_a_total(run):
    assert table_of("label,pred\n" + "good,good\naverage,poor\n" * 5).rows == 10
    assert table_of("label,pred\n" + "good,good\npoor,good\n" * 5 + "average,good\n").rows == 11


def test_limits_are_enforced_in_little_memory(run):
    Path("long.gz").write_bytes(
        gzip.compress(b"label,score\n0,0.1\n1," + b"9" * (12 * limits.RECORD_BYTES), 1)
    )
    tracemalloc.start()
    outcome = run("report", "long.gz")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "line 3 is longer than the limit" in outcome.err
    assert peak < 5 * limits.RECORD_BYTES
    with pytest.raises(rs.InputError, match="columns, over the limit"):
        table_of("a," * 10**6 + "\n")
    with pytest.raises(rs.InputError, match="looks like ids"):
        table_of("label,pred\n" + "".join(f"c{n},c1\n" for n in range(60_000)))


def test_bare_decimal_commas_after_ids_are_not_row_names(tmp_path):
    rows = "".join(f"{at},{at % 2},{at % 3 % 2},0,{at + 11}\n" for at in range(30))
    (path := tmp_path / "a.csv").write_text("id,label,pred,score\n" + rows)
    with pytest.raises(rs.InputError, match=r"line 2 has 5 cells.*decimal comma"):
        rs.evaluate_table(path)
    path.write_text("label,score\n" + "".join(f"{at},{at % 2},0.{at + 11}\n" for at in range(30)))
    assert rs.evaluate_table(path).rows == 30
