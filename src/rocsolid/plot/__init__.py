"""Figures of summaries and reports.

Each function takes `ax=` or makes a new figure, returns the Axes, and changes none of Matplotlib's
settings. The curves take a Sweep, a dict of Sweeps by name, ClassSweeps or a Report.
"""

from rocsolid.plot.comparisons import critical_difference, differences
from rocsolid.plot.curves import pr, roc
from rocsolid.plot.forest import intervals
from rocsolid.plot.matrix import confusion
from rocsolid.plot.risks import net_benefit, reliability
from rocsolid.plot.scores import distributions, thresholds
from rocsolid.plot.selective import risk_coverage
from rocsolid.plot.slices import drift, gaps
from rocsolid.plot.tradeoffs import det, gain, lift
from rocsolid.plot.weak import weak_slices

__all__ = [
    "confusion",
    "critical_difference",
    "det",
    "differences",
    "distributions",
    "drift",
    "gain",
    "gaps",
    "intervals",
    "lift",
    "net_benefit",
    "pr",
    "reliability",
    "risk_coverage",
    "roc",
    "thresholds",
    "weak_slices",
]
