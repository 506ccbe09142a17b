import datetime
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

import rocsolid as rs

Y, S = [0, 1, 1, 0, 1], [0.125, 0.5, 0.25, 0.375, 0.75]
WORDS = ["no", "yes", "yes", "no", "yes"]
AUC = 5 / 6


def chunked(values, kind=None):
    return pa.chunked_array([values[:2], values[2:]], kind)


@pytest.mark.parametrize(
    "y",
    [
        tuple(Y),
        np.array(Y, bool),
        np.array(Y, "f4"),
        np.array(Y, ">i4"),
        np.array(Y, object),
        np.array(Y)[:, None],
        np.array(Y, "i1") * 2 - 1,
        np.array(Y).repeat(2)[::2],
        np.array(WORDS),
        np.array(WORDS, "S"),
        np.array(WORDS, np.dtypes.StringDType()),
        np.ma.array(Y),
        ["否", "是", "是", "否", "是"],
        [0, 1.0, True, False, 1],
        pd.Series(Y, dtype="Int64"),
        pd.Series(Y, dtype="boolean"),
        pd.Series(Y, dtype="int64[pyarrow]"),
        pd.Series(WORDS),
        pd.Series(WORDS, dtype=object),
        pd.Series(WORDS, dtype="string"),
        pd.Index(WORDS),
        pd.DataFrame({"y": WORDS}),
        pd.Categorical(WORDS, categories=["yes", "unused", "no"]),
        pd.Series(WORDS, dtype="category"),
        pl.Series(Y),
        pl.Series(Y).cast(pl.Boolean),
        pl.Series(WORDS),
        pl.Series(WORDS, dtype=pl.Categorical),
        pl.Series(WORDS, dtype=pl.Enum(["yes", "maybe", "no"])),
        pa.array([9, *Y])[1:],
        chunked(Y, pa.uint8()),
        chunked(WORDS),
        pa.chunked_array([pa.array(part).dictionary_encode() for part in (WORDS[:1], WORDS[1:])]),
    ],
)
def test_labels_from_every_container(y):
    assert rs.sweep(y, S).roc_auc() == AUC
    assert rs.confusion(y, y).matrix.tolist() == [[2, 0], [0, 3]]


@pytest.mark.parametrize(
    "s",
    [
        np.array(S, "f2"),
        np.array(S, ">f8"),
        np.array(S, np.longdouble),
        np.array(S, object),
        np.array(S).repeat(2)[::2],
        np.array(S)[:, None],
        np.c_[1 - np.array(S), S],
        [Decimal(s) for s in S],
        [int(s * 2**70) for s in S],
        pd.Series(S, dtype="Float32"),
        pd.Series(S, dtype="category"),
        pd.Series(S, dtype="double[pyarrow]"),
        pd.DataFrame({"1": S, "0": 0.0}),
        pd.Series([[0, s] for s in S]),
        pl.Series(S, dtype=pl.Float32),
        pl.DataFrame({"a": [0.0] * 5, "b": S}),
        pl.Series([[0.0, s] for s in S]),
        chunked(S),
        pa.array(np.array(S, "f2")),
        pa.array([[0, s] for s in S], pa.list_(pa.float32(), 2)),
        pa.table({"score": S}),
    ],
)
def test_scores_from_every_container(s):
    assert rs.sweep(Y, s).roc_auc() == AUC


@pytest.mark.tensor
@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_tensors_with_gradients(dtype):
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    s = torch.tensor(S, dtype=getattr(torch, dtype), requires_grad=True) * 1
    assert rs.sweep(torch.tensor(Y), s, sample_weight=s * 0 + 2).roc_auc() == pytest.approx(AUC)
    assert rs.sweep(list(torch.tensor(Y)), list(s)).roc_auc() == AUC


def test_other_kinds_of_label():
    days = [datetime.date(2026, 1, 2), datetime.date(2026, 1, 1)]
    for y in (days, np.array(days, "M8[D]"), pa.array(days)):
        assert rs.confusion(y, y).labels == ("2026-01-01", "2026-01-02")
    assert rs.confusion([2**63 + 1, 2**63], [2**63] * 2).labels == (2**63, 2**63 + 1)
    assert rs.confusion(np.array([-128, 127], "i1"), [127, 127]).labels == (-128, 127)
    hot = scipy.sparse.csr_array(np.eye(3))
    assert rs.confusion(hot, hot).subset_accuracy() == 1


@pytest.mark.parametrize(
    "y",
    [
        [0, None, 1],
        ["a", None, "b"],
        ["a", np.nan, "b"],
        np.ma.array([0, 1, 1], mask=[0, 1, 0]),
        pd.Series([0, None, 1], dtype="Int64"),
        pd.Series([False, None, True], dtype="boolean"),
        pd.Series(["a", None, "b"]),
        pd.Series(["a", None, "b"], dtype="category"),
        pl.Series(["a", None, "b"]),
        pl.Series([0, None, 1]),
        pa.chunked_array(
            [pa.array(["a", None]).dictionary_encode(), pa.array(["b"]).dictionary_encode()]
        ),
        pa.array(["a", None, "b"]).dictionary_encode(null_encoding="encode"),
        pa.chunked_array([pa.array(["a", None, "b"]).dictionary_encode(null_encoding="encode")]),
    ],
)
def test_a_missing_label_is_refused_with_its_place(y):
    with pytest.raises(rs.InputError, match=r"y_true has 1 missing value.*position 1"):
        rs.confusion(y, y)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rs.sweep([], []).roc_auc(), "y_true is empty"),
        (lambda: rs.sweep(1, 0.5), "single int"),
        (lambda: rs.sweep([0, 1], [0.5]), "y_true has 2 rows but y_score has 1"),
        (lambda: rs.sweep(Y, [0, np.nan, 1, np.nan, 1]), "2 NaN values, the first at position 1"),
        (lambda: rs.sweep(Y, pl.Series([0.1, None, 1, 1, 1])), "missing value.*position 1"),
        (lambda: rs.sweep(Y, WORDS), "non-numeric.*y_pred="),
        (lambda: rs.sweep(S, Y), "scores, not labels.*wrong way round"),
        (lambda: rs.confusion(Y, S), "y_pred has 5 fractional.*y_score="),
        (lambda: rs.confusion(np.arange(10**5), np.arange(10**5) % 2), "looks like ids"),
        (lambda: rs.confusion([f"c{i}" for i in range(40)], ["a", "b"] * 20), "looks like ids"),
        (lambda: rs.sweep(np.arange(50), np.ones(50), pos_label=1), "looks like ids"),
        (lambda: rs.confusion([0, "a"], [0, 0]), "mixes strings and numbers"),
        (lambda: rs.sweep(["a", "b"], [1, 2]), "pos_label='b'"),
        (lambda: rs.sweep([1, 2], [1, 2]), "which class is positive"),
        (lambda: rs.sweep([0, 1, 2], [1, 2, 3]), "3 classes"),
        (lambda: rs.sweep(["fraud", "ok"], [1, 2], pos_label="Fraud"), "Did you mean 'fraud'"),
        (lambda: rs.confusion(Y, Y, labels=[0]), "not listed"),
        (lambda: rs.confusion(Y, Y, labels=[0, 1, 1]), "twice"),
        (lambda: rs.confusion(Y, np.eye(5)), "several values per row"),
        (lambda: rs.sweep(Y, S, sample_weight=[0] * 5), "Every weight"),
        (lambda: rs.sweep(Y, S, sample_weight=[np.inf] * 5), "infinite"),
        (lambda: rs.sweep(Y, S, sample_weight=[1e200] * 5), "extreme"),
        (lambda: rs.sweep(Y, S, sample_weight=S, weight_kind="frequency"), "fractional count"),
        (lambda: rs.sweep(Y, S).at(np.nan), "not a number"),
        (lambda: rs.sweep([0, 1], [2**70, 2**70 + 1]), "tie falsely"),
        (lambda: rs.class_sweeps([0, 1], [[1, 2], [1]]), "ragged"),
        (lambda: rs.class_sweeps(["a", "b"], np.ones((2, 3))), "3 columns.*labels="),
        (lambda: rs.class_sweeps([0, 1], [[1, 2], [np.nan, 1]]), "position 1, column 0"),
        (lambda: rs.Confusion([[1, 2, 3], [1, 2, 3]]), "square"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(rs.InputError, match=message):
        call()


def test_rows_of_zero_weight_are_absent():
    cm = rs.confusion(["a", "b", "z"], ["a", "b", "q"], sample_weight=[1, 1, 0])
    assert cm.labels == ("a", "b")


def test_pandas_rows_pair_by_position_with_a_warning():
    with pytest.warns(UserWarning, match="indexes") as caught:
        sw = rs.sweep(pd.Series(Y), pd.Series(S, index=[4, 3, 2, 1, 0]))
    assert sw.roc_auc() == AUC
    assert caught[0].filename == __file__


@pytest.mark.parametrize("weighted", [False, True])
def test_the_callers_arrays_are_neither_changed_nor_kept(weighted):
    y, s, w = np.array(Y, bool), np.array(S), np.arange(1.0, 6)
    p = np.asfortranarray(np.c_[1 - s, s])
    given = {"sample_weight": w if weighted else None}
    before = [array.copy() for array in (y, s, w, p)]

    def summaries():
        return rs.sweep(y, s, **given), rs.class_sweeps(y, p, **given), rs.evaluate(y, s, **given)

    def answers(sw, cs, report):
        return repr(sw.table()), cs.roc_auc_ovo(), cs.top_k_accuracy(1), report["fbeta(beta=3)"]

    expected, made = answers(*summaries()), summaries()
    assert all(map(np.array_equal, before, (y, s, w, p)))
    for array in (y, s, w, p):
        array[...] = 1
    assert repr(answers(*made)) == repr(expected)


def test_the_summaries_load_numpy_and_nothing_else():
    code = (
        "import sys, numpy; before = set(sys.modules); import rocsolid as rs;"
        "rs.sweep([0, 1], [1, 2]).roc_auc();"
        "print({sys.modules[m].__name__.partition('.')[0] for m in set(sys.modules) - before"
        " if 'cython' not in m}"
        " - sys.stdlib_module_names - {'numpy'})"
    )
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert output.strip() == "{'rocsolid'}"


@pytest.mark.parametrize("kind", ["i2", "u2", "i4", "u4", "i8", "u8", ">i2", ">i8"])
@pytest.mark.parametrize("late", [2, 254, 256, 1 << 14, 1 << 56, -256])
def test_a_late_label_beyond_a_byte_keeps_its_value(kind, late):
    limits = np.iinfo(np.dtype(kind).newbyteorder("="))
    late = min(max(late, limits.min), limits.max - 1) or 3
    y = np.tile([0, 0, 1, 1], 150_000).astype(kind)[::2]
    y[-1] = late
    found = rs.confusion(y, y, labels=[0, 1, late])
    sizes = dict(zip(found.labels, found.matrix.diagonal().tolist(), strict=True))
    assert sizes == {0: 150_000, 1: 149_999, late: 1}
