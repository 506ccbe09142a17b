"""Exact, fast evaluation of classifiers, with honest uncertainty.

>>> import rocsolid as rs
>>> rs.sweep([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).roc_auc()
0.75
"""

import importlib

from rocsolid.results.version import __version__

TYPE_CHECKING = False  # Type checkers know the name, and `typing` is slow to import.
if TYPE_CHECKING:
    from rocsolid import metrics as metrics
    from rocsolid import plot as plot
    from rocsolid.accumulate.accumulator import Accumulator
    from rocsolid.analysis.bands import band
    from rocsolid.analysis.calibration import Calibration, calibration
    from rocsolid.analysis.conversions import pr_to_roc, roc_to_pr
    from rocsolid.analysis.ranking import Ranking, ranking
    from rocsolid.analysis.thresholds import ThresholdChoice, choose_threshold
    from rocsolid.comparison.compare import compare
    from rocsolid.comparison.report import ComparisonReport
    from rocsolid.engines.evaluate import evaluate
    from rocsolid.engines.score import score
    from rocsolid.engines.scorer import scorer
    from rocsolid.engines.table import evaluate_table
    from rocsolid.engines.thresholds import choose_table_thresholds
    from rocsolid.evaluation.decision_curve import decision_curve
    from rocsolid.evaluation.intervals import interval
    from rocsolid.evaluation.study_size import sample_size
    from rocsolid.report.report import Report
    from rocsolid.results.baseline import Baseline, Change
    from rocsolid.results.comparisons import Comparison, Crossing, Lead
    from rocsolid.results.errors import InputError
    from rocsolid.results.estimate import Estimate, MeanEstimate
    from rocsolid.results.leaderboard import ClassFlips, Flips, Ranks, Standing
    from rocsolid.results.report import (
        ClassResult,
        Confused,
        Finding,
        Gate,
        Mistake,
        ModelResult,
        SliceResult,
        SliceSummary,
        Source,
    )
    from rocsolid.results.slices import Gap, Trend
    from rocsolid.results.table import Table
    from rocsolid.results.weak_slices import SliceSearch, WeakSlice
    from rocsolid.summaries.build import class_sweeps, confusion, sweep
    from rocsolid.summaries.class_sweeps import ClassSweeps
    from rocsolid.summaries.confusion import Confusion
    from rocsolid.summaries.multilabel import MultilabelConfusion
    from rocsolid.summaries.sweep import Sweep

# Each name's module is imported on first use. That keeps `import rocsolid` quick, and lets the
# command take charge of Ctrl-C before anything large loads.
_HOMES = {
    "Accumulator": "accumulate.accumulator",
    "Baseline": "results.baseline",
    "Calibration": "analysis.calibration",
    "Change": "results.baseline",
    "ClassFlips": "results.leaderboard",
    "ClassResult": "results.report",
    "ClassSweeps": "summaries.class_sweeps",
    "Comparison": "results.comparisons",
    "ComparisonReport": "comparison.report",
    "Confused": "results.report",
    "Confusion": "summaries.confusion",
    "Crossing": "results.comparisons",
    "Estimate": "results.estimate",
    "Finding": "results.report",
    "Flips": "results.leaderboard",
    "Gap": "results.slices",
    "Gate": "results.report",
    "InputError": "results.errors",
    "Lead": "results.comparisons",
    "MeanEstimate": "results.estimate",
    "Mistake": "results.report",
    "ModelResult": "results.report",
    "MultilabelConfusion": "summaries.multilabel",
    "Ranking": "analysis.ranking",
    "Ranks": "results.leaderboard",
    "Report": "report.report",
    "SliceResult": "results.report",
    "SliceSearch": "results.weak_slices",
    "SliceSummary": "results.report",
    "Source": "results.report",
    "Standing": "results.leaderboard",
    "Sweep": "summaries.sweep",
    "Table": "results.table",
    "ThresholdChoice": "analysis.thresholds",
    "Trend": "results.slices",
    "WeakSlice": "results.weak_slices",
    "band": "analysis.bands",
    "calibration": "analysis.calibration",
    "choose_table_thresholds": "engines.thresholds",
    "choose_threshold": "analysis.thresholds",
    "class_sweeps": "summaries.build",
    "compare": "comparison.compare",
    "confusion": "summaries.build",
    "decision_curve": "evaluation.decision_curve",
    "evaluate": "engines.evaluate",
    "evaluate_table": "engines.table",
    "interval": "evaluation.intervals",
    "pr_to_roc": "analysis.conversions",
    "ranking": "analysis.ranking",
    "roc_to_pr": "analysis.conversions",
    "sample_size": "evaluation.study_size",
    "score": "engines.score",
    "scorer": "engines.scorer",
    "sweep": "summaries.build",
}

__all__ = [
    "Accumulator",
    "Baseline",
    "Calibration",
    "Change",
    "ClassFlips",
    "ClassResult",
    "ClassSweeps",
    "Comparison",
    "ComparisonReport",
    "Confused",
    "Confusion",
    "Crossing",
    "Estimate",
    "Finding",
    "Flips",
    "Gap",
    "Gate",
    "InputError",
    "Lead",
    "MeanEstimate",
    "Mistake",
    "ModelResult",
    "MultilabelConfusion",
    "Ranking",
    "Ranks",
    "Report",
    "SliceResult",
    "SliceSearch",
    "SliceSummary",
    "Source",
    "Standing",
    "Sweep",
    "Table",
    "ThresholdChoice",
    "Trend",
    "WeakSlice",
    "__version__",
    "band",
    "calibration",
    "choose_table_thresholds",
    "choose_threshold",
    "class_sweeps",
    "compare",
    "confusion",
    "decision_curve",
    "evaluate",
    "evaluate_table",
    "interval",
    "pr_to_roc",
    "ranking",
    "roc_to_pr",
    "sample_size",
    "score",
    "scorer",
    "sweep",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in ("metrics", "plot"):
            return importlib.import_module(f"rocsolid.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'rocsolid' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"rocsolid.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return list(__all__)
