"""False winners between equal markers, the widths of planned studies, and the coverage of alerts.

Run `python benchmarks/simulations/decisions.py [RUNS]`. docs/decisions.md has its figures.
"""

import sys
from statistics import NormalDist
from typing import Any

import numpy as np

import rocsolid as rs

PLANS: list[tuple[str, dict[str, Any]]] = [
    ("roc_auc", {"value": 0.85, "width": 0.1, "prevalence": 0.2}),
    ("roc_auc", {"value": 0.7, "width": 0.2, "prevalence": 0.5}),
    ("roc_auc", {"value": 0.95, "width": 0.1, "prevalence": 0.1}),
    ("roc_auc", {"value": 0.95, "width": 0.04, "prevalence": 0.3}),
    ("roc_auc", {"value": 0.85, "width": 0.1, "prevalence": 0.2, "spread": 2}),
    ("roc_auc", {"value": 0.8, "width": 0.1, "prevalence": 0.3, "level": 0.99}),
    ("recall", {"value": 0.9, "width": 0.1, "prevalence": 0.2}),
    ("recall", {"value": 0.8, "width": 0.3, "prevalence": 0.05}),
    ("specificity", {"value": 0.95, "width": 0.05, "prevalence": 0.2}),
    ("precision", {"value": 0.6, "width": 0.1, "prevalence": 0.2}),
    ("precision", {"value": 0.3, "width": 0.15, "prevalence": 0.05, "recall": 0.9}),
]


def false_winners(runs: int) -> dict[str, float]:
    """For two markers with an AUC of 0.7 each, the share of default reports that name a winner."""
    rng, y = np.random.default_rng(0), np.arange(400) < 100
    shift, found = NormalDist().inv_cdf(0.7) * 2**0.5, []
    for _ in range(runs):
        report = rs.evaluate(y, {name: rng.normal(size=400) + shift * y for name in "ab"})
        named = {one.metric: one.better is not None for one in report.comparisons}
        found.append(
            {
                "On any metric": any(named.values()),
                "On the AUC, and so in the verdict": named["roc_auc"],
                "On average precision": named["average_precision"],
                "On any metric, were tuned thresholds taken as fixed": any(
                    one.p_adjusted < 0.05 for one in report.comparisons
                ),
            }
        )
    return {name: float(np.mean([one[name] for one in found])) for name in found[0]}


def widths(metric: str, plan: dict[str, Any], runs: int) -> tuple[int, Any]:
    """The planned rows, and the widths of the default interval in studies of so many."""
    rng, rows, found = np.random.default_rng(0), rs.sample_size(metric, **plan), []
    value, prevalence, spread = plan["value"], plan["prevalence"], plan.get("spread", 1)
    recall = plan.get("recall", value)
    fpr = 1 - value
    if metric == "precision":
        fpr = prevalence * recall * (1 / value - 1) / (1 - prevalence)
    shift = NormalDist().inv_cdf(value) * np.hypot(1, spread)
    for _ in range(runs):
        y, noise = rng.random(rows) < prevalence, rng.normal(size=rows)
        summary = (
            rs.sweep(y, np.where(y, shift + spread * noise, noise))
            if metric == "roc_auc"
            else rs.confusion(y, rng.random(rows) < np.where(y, recall, fpr))
        )
        estimate = rs.interval(summary, metric, level=plan.get("level", 0.95))
        found.append(estimate.high - estimate.low)
    return rows, np.array(found)


def alerts_covered(rows: int, share: float, runs: int) -> float:
    """How often the interval of `alerts` holds the number to expect among so many rows."""
    cells = np.outer([0.8, 0.2], [1 - share, share]).ravel()
    matrices = np.random.default_rng(0).multinomial(rows, cells, runs).reshape(-1, 2, 2)
    found = (rs.interval(rs.Confusion(matrix), "alerts") for matrix in matrices)
    return float(np.mean([one.low <= rows * share <= one.high for one in found]))


def main(runs: int = 2000) -> None:
    """Print the three tables."""
    print("| A winner is named | Reports |\n|---|---|")
    for name, share in false_winners(runs).items():
        print(f"| {name} | {share:.1%} |")
    print("\n| Metric | Plan | Rows | Mean width | Middle 80% |\n|---|---|---|---|---|")
    for metric, plan in PLANS:
        rows, found = widths(metric, plan, runs)
        low, high = np.nanquantile(found, [0.1, 0.9])
        asked = ", ".join(f"{name} {number}" for name, number in plan.items())
        print(
            f"| `{metric}` | {asked} | {rows:,} | {np.nanmean(found):.3f} | "
            f"{low:.3f} to {high:.3f} |"
        )
    print("\n| Rows | Alerts expected | Covered |\n|---|---|---|")
    for rows, share in ((50, 0.2), (50, 0.5), (100, 0.9), (1000, 0.01), (10_000, 0.05)):
        print(f"| {rows:,} | {rows * share:g} | {alerts_covered(rows, share, runs):.1%} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
