"""Threads share an Accumulator without losing a row."""

import copy
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import rocsolid as rs
from rocsolid.accumulate import accumulator

Y, S = np.arange(100) % 2, np.random.default_rng(0).random(100)


@pytest.fixture(autouse=True)
def eager_switching(monkeypatch):
    monkeypatch.setattr(accumulator, "_WAITING_VALUES", 1000)
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(before)


@pytest.mark.parametrize("use", ["repr", "report", "save", "merge", "pickle", "copy"])
def test_no_row_is_lost(tmp_path, use):
    acc = rs.Accumulator()
    acc.update(Y, S)
    read = {
        "repr": lambda: repr(acc),
        "report": acc.report,
        "save": lambda: acc.save(tmp_path / "a"),
        "merge": lambda: rs.Accumulator().merge(acc),
        "pickle": lambda: pickle.dumps(acc),
        "copy": lambda: copy.copy(acc).update(Y, S),
    }[use]
    with ThreadPoolExecutor(3) as pool:
        updates = [pool.submit(acc.update, Y, S) for _ in range(299)]
        while not updates[-1].done():
            read()
    assert [update.result() for update in updates] == [None] * 299
    report = acc.report()
    assert (report.rows, report["roc_auc"].value) == (30_000, rs.sweep(Y, S).roc_auc())


def test_two_can_merge_each_other():
    a, b = rs.Accumulator(), rs.Accumulator()
    a.update(Y, S)
    b.update(Y, S)
    with ThreadPoolExecutor(4) as pool:
        merges = [pool.submit(x.merge, y) for x, y in [(a, b), (b, a)] * 10]
        assert [merge.result(60) for merge in merges] == [None] * 20
    assert a.report()["roc_auc"].value == pytest.approx(rs.sweep(Y, S).roc_auc())
