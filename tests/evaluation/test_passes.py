"""The rows are read a fixed number of times, however much is asked of them."""

from collections import Counter

import pytest
from scattered import CASES, TWO, table

import rocsolid as rs
from rocsolid.engines import budget
from rocsolid.engines.spill import Spill
from rocsolid.evaluation.sources import DistributedRows

TABLE = table()
MOST_PASSES = 12


@pytest.fixture
def passes(monkeypatch):
    """The passes for each slicing; under "table", those that read the table and check it."""
    monkeypatch.setattr(budget, "LEAST_BLOCK", 200)
    counted, running = Counter(), []

    def watch(owner, name, key):
        method = getattr(owner, name)

        def watched(*arguments):
            if owner is Spill and "pass" not in running:
                counted[running[-1] if running else "table"] += 1
            running.append(key(arguments))
            try:
                return method(*arguments)
            finally:
                running.pop()

        monkeypatch.setattr(owner, name, watched)

    for name in ("collect", "reduce", "shuffle"):
        watch(Spill, name, lambda _: "pass")
    watch(DistributedRows, "survey", lambda arguments: arguments[1])
    watch(DistributedRows, "summarize", lambda arguments: arguments[3])
    return counted


@pytest.mark.parametrize("case", CASES)
def test_each_slicing_takes_at_most_twelve_passes(passes, case):
    report = rs.evaluate_table(TABLE, memory=1, **CASES[case])
    assert set(passes) == {"table", None, *(slicing.by for slicing in report.slices)}
    assert max(passes.values()) <= MOST_PASSES


def test_more_models_and_gates_take_no_more_passes(passes):
    rs.evaluate_table(TABLE, memory=1, **TWO, cluster="patient", by="fold")
    few = dict(passes)
    passes.clear()
    gates = ["ks(model=a)>0", "mcc(model=b, minus=a).low>-1", "gini(model=tie, fold=1).low>-1"]
    many = {"score": ["a", "b", "tie", "s_x"], "require": gates}
    rs.evaluate_table(TABLE, memory=1, **TWO | many, cluster="patient", by="fold")
    assert passes == few


@pytest.mark.parametrize("design", [{}, {"cluster": "patient", "weight": "w"}])
def test_periods_take_no_more_passes_than_other_slices(passes, design):
    rs.evaluate_table(TABLE.assign(week=TABLE.fold), memory=1, **TWO, **design, by=["fold", "week"])
    assert passes["week"] == passes["fold"] <= MOST_PASSES
