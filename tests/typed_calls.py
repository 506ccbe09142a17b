"""Ordinary calls, which test_interface.py has strict mypy check. Nothing here is run."""

from pathlib import Path
from typing import Any, assert_type, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

import rocsolid as rs


def lists(truth: list[str], scores: list[float], matrix: list[list[float]]) -> None:
    sweep = rs.sweep(truth, scores, pos_label="cat", cluster=range(9))
    assert_type(sweep.roc_auc(fpr=(0, 0.1)), float)
    assert_type(sweep.net_benefit([0.1, 0.2]), rs.Table)
    assert_type(rs.interval(sweep.at(0.5), "fbeta", beta=2, rng=None), rs.Estimate)
    assert_type(rs.band(sweep, "pr", rng=np.random.default_rng()), rs.Table)
    assert_type(rs.calibration(sweep), rs.Calibration)
    assert_type(rs.choose_threshold(sweep, costs={"fp": 1, "fn": 20}), rs.ThresholdChoice)
    assert_type(rs.class_sweeps(truth, matrix, labels=("cat", "dog"))["cat"], rs.Sweep)
    rs.Confusion(matrix, truth).normalized("true")
    assert_type(rs.roc_to_pr(0.1, 0.9, prevalence=0.01), rs.Table)


def label_sets(truth: list[set[str]]) -> None:
    assert_type(rs.confusion(truth, truth).f1(average="micro"), float)
    assert_type(cast(rs.MultilabelConfusion, rs.confusion(truth, truth)).hamming_loss(), float)


def arrays(truth: NDArray[np.int64], scores: NDArray[np.float32]) -> None:
    matrix = rs.confusion(truth, scores > 0.5, labels=np.unique(truth), sample_weight=scores)
    assert_type(matrix + matrix, rs.Confusion)
    assert_type(matrix.recall(label=np.int64(1)), float)
    assert_type(rs.ranking(truth, scores, query=truth), rs.Ranking)
    assert_type(rs.pr_to_roc(scores, scores, prevalence=0.1), rs.Table)


def untyped(column: Any) -> None:
    """pandas without its stubs, and whatever scikit-learn returns."""
    assert_type(rs.confusion(column, column), rs.Confusion)
    assert_type(rs.evaluate(column, column).get(column, label=column), rs.Estimate)


def frames(frame: pl.DataFrame) -> None:
    assert_type(rs.evaluate(frame["y"], frame.drop("y"), by=frame.select("site")), rs.Report)
    assert_type(rs.confusion(frame["y"], frame["p"], labels=frame["y"].unique()), rs.Confusion)
    rs.Accumulator(labels=range(3)).update(frame["y"], frame.drop("y"))
    rs.evaluate_table(frame, truth_file=frame.lazy())


def tables() -> None:
    columns = {"label": [0, 1], "score": [0.2, 0.7]}
    assert_type(rs.evaluate_table(columns), rs.Report)
    rs.evaluate_table([Path("a.csv"), "b.csv"], truth_file="truth.csv", score=["old", "new"])


def models(truth: list[int], old: list[float], new: NDArray[np.float64]) -> None:
    scores = {"old": old, "new": new}
    report = rs.evaluate(truth, scores, threshold={"old": 0.3}, by={"site": truth})
    assert_type(report["roc_auc(model=new)"], rs.Estimate)
    assert_type(report.get("roc_auc", model="new", minus="old"), rs.Estimate)
    assert_type(report.get("recall", model="new", each="site"), dict[Any, rs.Estimate])
    assert_type(report.to_html(), str)


def slips(truth: list[int]) -> None:
    """Strict mypy reports an `ignore` that is not needed, so each of these must be an error."""
    rs.sweep(truth, 0.5)  # type: ignore[arg-type]
    rs.sweep(truth, {"model": truth})  # type: ignore[arg-type]
    rs.confusion(truth, truth, pos_label=[1])  # type: ignore[arg-type]
    rs.evaluate(truth, truth, rng=0.5)  # type: ignore[arg-type]
    rs.evaluate_table(truth)  # type: ignore[arg-type]
