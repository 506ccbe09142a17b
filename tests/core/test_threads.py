import multiprocessing

import brute
import numpy as np
import pytest

import rocsolid as rs
from rocsolid._core import threads


def test_thread_limits_are_honoured(monkeypatch):
    monkeypatch.delenv("ROCSOLID_THREADS", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert threads.thread_count() == 1


def _send_auc(y, s, pipe):
    pipe.send(rs.sweep(y, s).roc_auc())


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
def test_threads_survive_fork():
    y, s = brute.binormal(np.random.default_rng(0), 200_000, 200_000)
    expected = rs.sweep(y, s).roc_auc()
    mine, theirs = multiprocessing.Pipe()
    child = multiprocessing.get_context("fork").Process(target=_send_auc, args=(y, s, theirs))
    child.start()
    assert mine.poll(60)
    assert mine.recv() == expected
    child.join()
