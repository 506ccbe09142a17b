"""Simulate how often the intervals cover the truth, and how often the tests cry wolf.

Run `python benchmarks/simulate.py [RUNS]`. It prints the tables of docs/coverage.md, and exits with
1 if a default interval for AUC or AP in the binormal grid covers under 90% or over 98%.
"""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
from harness import row
from scipy import integrate, special

import rocsolid as rs

SIZES = ((20, 20), (20, 200), (50, 50), (50, 5000), (200, 2000))
AUCS = (0.7, 0.85, 0.95)
Trial = Callable[..., Sequence[bool]]


def shift_for(auc: float) -> float:
    return float(np.sqrt(2) * special.ndtri(auc))


def population(auc: float, prevalence: float) -> dict[str, float]:
    """The true metrics of N(shift, 1) against N(0, 1), cut halfway between the means."""
    shift = shift_for(auc)

    def precision(t: float) -> float:
        odds = np.exp(special.log_ndtr(-t) - special.log_ndtr(shift - t))
        return float(1 / (1 + odds * (1 - prevalence) / prevalence))

    area = integrate.quad(lambda z: precision(z + shift) * np.exp(-z * z / 2), -9, 9)[0]
    recall, cut = float(special.ndtr(shift / 2)), precision(shift / 2)
    tp, fn = prevalence * recall, prevalence * (1 - recall)
    fp, tn = (1 - prevalence) * (1 - recall), (1 - prevalence) * recall
    return {
        "roc_auc": auc,
        "average_precision": area / np.sqrt(2 * np.pi),
        "precision": cut,
        "recall": recall,
        "f1": 2 / (1 / cut + 1 / recall),
        "mcc": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
    }


def covers(summary: Any, metric: str, truth: float, **options: Any) -> bool:
    found = rs.interval(summary, metric, **options)
    return bool(found.low <= truth <= found.high)


def fixed_sizes(rng: Any, pos: int, neg: int, truth: dict[str, float]) -> list[bool]:
    y = np.repeat([1, 0], [pos, neg])
    sweep = rs.sweep(y, rng.normal(size=len(y)) + shift_for(truth["roc_auc"]) * y)
    defaults = [covers(sweep, name, truth[name]) for name in ("roc_auc", "average_precision")]
    return [*defaults, covers(sweep, "roc_auc", truth["roc_auc"], method="delong")]


def designed(rng: Any, design: str, rows: int, truth: dict[str, float]) -> list[bool]:
    options: dict[str, Any] = {}
    y, noise = rng.random(rows) < 0.1, rng.normal(size=rows)
    if "20×" in design:  # One negative in twenty is kept.
        y = rng.random(rows) < 0.1 / (0.1 + 0.9 / 20)
        options["sample_weight"] = np.where(y, 1.0, 20.0)
    elif "lognormal" in design:
        options["sample_weight"] = rng.lognormal(0, 1, rows)
    elif "independent" in design:
        options["cluster"] = np.arange(rows) // 10
    elif "cluster" in design:  # Labels and scores are each correlated within a cluster of ten.
        cluster = np.arange(rows) // 10
        liability, noise = (
            rng.normal(size=(2, rows // 10))[:, cluster] + rng.normal(size=(2, rows))
        ) / np.sqrt(2)
        y = liability < special.ndtri(0.1)
        options = {} if "ignored" in design else {"cluster": cluster}
    elif "restated" in design:
        y = rng.random(rows) < 0.5
    shift = shift_for(truth["roc_auc"])
    sweep = rs.sweep(y, noise + shift * y, **options)
    sweep = (
        sweep.at_prevalence(0.001 if "0.1%" in design else 0.1) if "restated" in design else sweep
    )
    method = {"method": "bootstrap", "n_resamples": 400} if "bootstrap" in design else {}
    matrix = sweep.at(shift / 2)
    return [
        covers(sweep if name in ("roc_auc", "average_precision") else matrix, name, value, **method)
        for name, value in truth.items()
    ]


CLASS_METRICS = ("roc_auc_macro", "roc_auc_micro", "roc_auc_ovo", "average_precision_macro")
CLASS_METRICS += ("f1_macro", "precision_macro", "mcc", "kappa", "brier", "log_loss")


def class_rows(rng: Any, rows: int, classes: int) -> tuple[Any, Any]:
    """Classes whose sizes fall evenly from three parts to one."""
    sizes = np.linspace(3, 1, classes)
    y = rng.choice(classes, rows, p=sizes / sizes.sum())
    return y, special.softmax(rng.normal(size=(rows, classes)) + 1.5 * np.eye(classes)[y], axis=1)


def many_classes(rng: Any, rows: int, classes: int, truth: Sequence[float]) -> list[bool]:
    report = rs.evaluate(*class_rows(rng, rows, classes))
    return [
        report[m].low <= true <= report[m].high
        for m, true in zip(CLASS_METRICS, truth, strict=True)
    ]


def equal_models(rng: Any, design: str, rows: int) -> list[bool]:
    cluster = np.arange(rows) // (10 if "cluster" in design else 1)
    classes = 4 if "classes" in design else 1
    y = rng.integers(4, size=rows) if classes > 1 else rng.random(rows) < 0.2
    y[:2] = 0, 1
    signal = 1.5 * (np.eye(4)[y] if classes > 1 else y[:, None] - 0.5) + 0.7 * rng.normal(
        size=(rows, classes)
    )
    noise = (
        rng.normal(size=(2, rows, classes))[:, cluster] + rng.normal(size=(2, rows, classes))
    ) / 2
    options: dict[str, Any] = {"cluster": cluster} if "cluster" in design else {}
    options |= {"sample_weight": rng.lognormal(0, 1, rows)} if "weights" in design else {}
    options |= {"prevalence": 0.002} if "restated" in design else {}
    scores = {name: special.expit(signal + own) for name, own in zip("ab", noise, strict=True)}
    return [
        comparison.better is not None
        for comparison in rs.evaluate(y, scores, **options).comparisons
    ]


def equal_slices(rng: Any, slices: int, size: int) -> list[bool]:
    y = rng.random(slices * size) < 0.2
    scores = special.expit(rng.normal(size=len(y)) + 1.5 * y - 0.75)
    report = rs.evaluate(y, scores, by=np.arange(len(y)) % slices)
    return [any(finding.code == "weak-slice" for finding in report.findings)]


def promised(rng: Any, goal: str, require: Sequence[str], rows: int) -> list[bool]:
    y = rng.random(rows) < 0.3
    sweep = rs.sweep(y, rng.normal(size=rows) + 2 * y)

    def broken(confidence: float | None) -> bool | None:
        try:
            cut = rs.choose_threshold(
                sweep, maximize=goal, require=require, confidence=confidence
            ).threshold
        except rs.InputError:
            return None
        recall, fpr = special.ndtr(2 - cut), special.ndtr(-cut)
        true = {
            "recall": recall,
            "specificity": 1 - fpr,
            "precision": 0.3 * recall / (0.3 * recall + 0.7 * fpr),
        }
        return any(
            true[name] < float(least) for name, least in (text.split(">=") for text in require)
        )

    assured = broken(0.95)
    return [bool(assured), assured is None, bool(broken(None))]


def _shares(trial: Trial, runs: int, *settings: Any) -> Any:
    rng = np.random.default_rng(0)
    return 100 * np.mean([trial(rng, *settings) for _ in range(runs)], axis=0)


def table(title: str, head: Sequence[str], trial: Trial, runs: int, cells: dict[str, Any]) -> Any:
    """Print the percentage of runs in which each of a trial's outcomes is true."""
    print(f"\n## {title}\n\n{runs:,} runs a row.\n")
    row(*head)
    row("---", *["--:"] * (len(head) - 1))
    with ProcessPoolExecutor() as pool:
        futures = [pool.submit(_shares, trial, runs, *settings) for settings in cells.values()]
        for name, future in zip(cells, futures, strict=True):
            shares = [f"{share:.1f}" for share in future.result()]
            row(name, *shares, *[""] * (len(head) - 1 - len(shares)))
    return [future.result() for future in futures]


def main(runs: int) -> int:
    grid = {
        f"{p}, {n}, {auc}": (p, n, population(auc, p / (p + n))) for p, n in SIZES for auc in AUCS
    }
    head = ("Positives, negatives, AUC", "AUC", "AP", "AUC by plain DeLong")
    found = table("Coverage on the binormal grid", head, fixed_sizes, 2 * runs, grid)
    shares = np.array(found)[:, :2]

    truth = population(0.85, 0.1)
    designs = [("random class sizes", 300), ("random class sizes", 2000), ("bootstrap", 500)]
    designs += [
        ("negatives weighted 20×", 300),
        ("lognormal weights", 1000),
        ("restated from 50%", 300),
    ]
    designs += [("clusters of 10", 1000), ("clusters of 10, ignored", 1000)]
    designs += [("clusters of 10 independent rows", 1000)]
    head = ("Design, rows", "AUC", "AP", "Precision", "Recall", "F1", "MCC")
    cells = {f"{design}, {rows:,}": (design, rows, truth) for design, rows in designs}
    cells["restated from 50% to 0.1%, 400"] = "restated to 0.1%", 400, population(0.85, 0.001)
    table("Coverage by design, at AUC 0.85 and 10% positives", head, designed, runs, cells)

    cells = {}
    for rows, classes in ((150, 3), (1000, 10), (1000, 50)):
        whole = rs.evaluate(
            *class_rows(np.random.default_rng(1), 10_000_000 // max(classes, 10), classes)
        )
        cells[f"{classes}, {rows:,}"] = rows, classes, [whole[m].value for m in CLASS_METRICS]
    table(
        "Coverage with many classes",
        ("Classes, rows", *CLASS_METRICS),
        many_classes,
        runs // 2,
        cells,
    )

    designs = [
        ("plain", 30),
        ("plain", 100),
        ("restated to 0.2%", 1000),
        ("plain", 1000),
        ("weights", 1000),
        ("clusters of 10", 500),
        ("4 classes", 300),
    ]
    cells = {f"{design}, {rows:,}": (design, rows) for design, rows in designs}
    head = ("Design, rows", "AUC", "AP", "Accuracy", "F1", "Precision", "Recall")
    table("False alarms between two equally good models", head, equal_models, runs // 2, cells)

    cells = {f"{n} of {size:,} rows": (n, size) for n, size in ((5, 1000), (12, 100), (200, 25))}
    table(
        "False alarms among equally good slices",
        ("Slices", "Any flagged"),
        equal_slices,
        runs // 4,
        cells,
    )

    goals = [("specificity", ["recall>=0.9"], 300), ("recall", ["specificity>=0.95"], 300)]
    goals += [("recall", ["precision>=0.8"], 1000), ("recall", ["precision>=0.8"], 10_000)]
    goals += [("f1", ["recall>=0.75", "precision>=0.6"], 2000)]
    cells = {
        f"{' and '.join(require)}, {rows:,}": (goal, require, rows) for goal, require, rows in goals
    }
    head = ("Constraints, rows", "Broken", "Too few rows", "Broken without `confidence`")
    table("Thresholds chosen with `confidence=0.95`", head, promised, runs, cells)
    return 0 if ((shares >= 90) & (shares <= 98)).all() else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000))
