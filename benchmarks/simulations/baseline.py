"""Coverage and false alarms of the change since a stored baseline.

    python benchmarks/simulations/baseline.py [RUNS]

Scores are N(shift, 1) against N(0, 1), cut halfway. The samples of one setting are the slices of
one report.
"""

import sys

import numpy as np
from scipy import integrate, special

import rocsolid as rs

METRICS = ("roc_auc", "average_precision", "recall", "f1")
# The baseline's rows, the present rows, and the positives' share.
SETTINGS = ((100, 100, 0.3), (300, 300, 0.1), (2000, 200, 0.3), (2000, 2000, 0.05))
BEFORE, AFTER = 0.85, 0.80


def shift_for(auc: float) -> float:
    return float(np.sqrt(2) * special.ndtri(auc))


def truth(auc: float, prevalence: float) -> np.ndarray:
    shift = shift_for(auc)

    def precision(cut: float) -> float:
        odds = np.exp(special.log_ndtr(-cut) - special.log_ndtr(shift - cut))
        return float(1 / (1 + odds * (1 - prevalence) / prevalence))

    area = integrate.quad(lambda z: precision(z + shift) * np.exp(-z * z / 2), -9, 9)[0]
    recall = special.ndtr(shift / 2)
    f1 = 2 / (1 / precision(shift / 2) + 1 / recall)
    return np.array([auc, area / np.sqrt(2 * np.pi), recall, f1])


def report(rng, runs, rows, prevalence, auc, baseline=None):
    y = rng.random(runs * rows) < prevalence
    scores = rng.normal(size=len(y)) + shift_for(auc) * (y - 0.5)
    by = {"run": np.arange(len(y)) // rows}
    return rs.evaluate(y, scores, threshold=0, by=by, baseline=baseline)


def covered(found: rs.Report, true: np.ndarray) -> np.ndarray:
    """For each metric, the percentage of intervals that hold the true change."""
    changes = [found.get(name, minus="baseline", each="run").values() for name in METRICS]
    held = [
        [one.low <= value <= one.high for one in own]
        for own, value in zip(changes, true, strict=True)
    ]
    return 100 * np.mean(held, axis=1)


def main(runs: int) -> None:
    print(f"\n## A change since a baseline: coverage (false alarms), of {runs:,} runs\n")
    print("| Rows then, now | Positives | AUC | AP | Recall | F1 |\n|---|--:|--:|--:|--:|--:|")
    rng = np.random.default_rng(0)
    for then, now, prevalence in SETTINGS:
        stored = report(rng, runs, then, prevalence, BEFORE).to_dict()
        same, worse = (report(rng, runs, now, prevalence, auc, stored) for auc in (BEFORE, AFTER))
        coverage = covered(worse, truth(AFTER, prevalence) - truth(BEFORE, prevalence))
        alarms = 100 - covered(same, np.zeros(len(METRICS)))
        cells = " | ".join(f"{a:.1f} ({b:.1f})" for a, b in zip(coverage, alarms, strict=True))
        print(f"| {then:,}, {now:,} | {prevalence:.0%} | {cells} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
