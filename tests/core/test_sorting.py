"""Both ways to sort keys give what Python's own sort does."""

import numpy as np
import pytest
from brute import binormal
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

import rocsolid as rs
from rocsolid._core import sorting, threads

RNG = np.random.default_rng(0)
SHAPES = {
    "even": lambda n, top: RNG.integers(0, top, n, np.uint64, endpoint=True),
    "by powers": lambda n, top: top >> RNG.integers(0, top.bit_length(), n, np.uint64),
    "one tie": lambda n, top: np.where(RNG.random(n) < 0.9, top // 2, SHAPES["even"](n, top)),
    "two clumps": lambda n, top: (
        (top - 999) * RNG.integers(0, 2, n, np.uint64) + SHAPES["even"](n, 999)
    ),
    "all alike": lambda n, top: np.full(n, top, np.uint64),
    "falling": lambda n, top: top - np.arange(n, dtype=np.uint64) ** 2,
}


@pytest.fixture(params=["NumPy's", "ours"])
def way(request, monkeypatch):
    monkeypatch.setattr(sorting, "is_numpy_slow", lambda dtype: request.param == "ours")
    monkeypatch.setattr(threads, "thread_count", lambda: 3)


def sorted_as_packed(values):
    def pack(rows, out):
        out[:] = values[rows]
        return True

    return sorting.sorted_keys(pack, np.empty_like(values))


@given(st.lists(st.integers(0, 2**64 - 1) | st.integers(0, 40), min_size=1, max_size=200))
def test_a_few_keys(values):
    sorting.sort(keys := np.array(values, np.uint64))
    assert keys.tolist() == sorted(values)


@pytest.mark.parametrize("dtype", [np.uint32, np.uint64])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("block", [7, 500, 1 << 17])
def test_many_keys(way, monkeypatch, dtype, shape, block):
    monkeypatch.setattr(threads, "BLOCK", block)
    monkeypatch.setattr(threads, "PARALLEL_ROWS", 2 * block)
    values = SHAPES[shape](min(20_011, 150 * block), int(np.iinfo(dtype).max)).astype(dtype)
    assert sorted_as_packed(values).tolist() == sorted(values.tolist())


def test_a_bad_row_is_found_and_the_areas_are_right(way, monkeypatch):
    monkeypatch.setattr(threads, "BLOCK", 300)
    monkeypatch.setattr(threads, "PARALLEL_ROWS", 600)
    y, score = binormal(RNG, 3000, 7000)
    for weight in (None, RNG.random(len(y))):
        expected = sk.roc_auc_score(y, score, sample_weight=weight)
        assert rs.sweep(y, score, sample_weight=weight).roc_auc() == pytest.approx(
            expected, abs=1e-12
        )
    score[4321] = np.nan
    with pytest.raises(rs.InputError, match="position 4321"):
        rs.sweep(y, score)
