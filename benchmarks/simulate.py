"""Simulate how often the intervals cover the truth, and how often the tests cry wolf.

Run `python benchmarks/simulate.py [RUNS]`. It prints the tables of docs/coverage.md, and then those
of the other pages.
"""

import importlib
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from harness import row
from scipy import integrate, special
from simulations import intervals

import rocsolid as rs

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


def designed(rng: Any, design: str, rows: int, truth: dict[str, float]) -> list[bool]:
    y, noise = rng.random(rows) < 0.1, rng.normal(size=rows)
    if "cluster" in design:  # Labels and scores are each correlated within a cluster of ten.
        shared = rng.normal(size=(2, rows // 10))[:, np.arange(rows) // 10]
        liability, noise = (shared + rng.normal(size=(2, rows))) / np.sqrt(2)
        y = liability < special.ndtri(0.1)
    elif "restated" in design:
        y = rng.random(rows) < 0.5
    shift = shift_for(truth["roc_auc"])
    sweep = rs.sweep(y, noise + shift * y)
    sweep = (
        sweep.at_prevalence(0.001 if "0.1%" in design else 0.1) if "restated" in design else sweep
    )
    # With one seed, every sample would have the same error of resampling.
    resampling = {"method": "bootstrap", "n_resamples": 400, "rng": int(rng.integers(1 << 30))}
    method = resampling if "bootstrap" in design else {}
    matrix = sweep.at(shift / 2)
    return [
        covers(sweep if name in ("roc_auc", "average_precision") else matrix, name, value, **method)
        for name, value in truth.items()
    ]


CLASS_METRICS = ("roc_auc_macro", "roc_auc_micro", "roc_auc_ovo", "average_precision_macro")
CLASS_METRICS += ("f1_macro", "precision_macro", "mcc", "kappa", "brier", "log_loss")


def class_rows(rng: Any, rows: int, classes: int, shift: float) -> tuple[Any, Any]:
    """Classes whose sizes fall evenly from three parts to one."""
    sizes = np.linspace(3, 1, classes)
    y = rng.choice(classes, rows, p=sizes / sizes.sum())
    return y, special.softmax(rng.normal(size=(rows, classes)) + shift * np.eye(classes)[y], axis=1)


def many_classes(rng: Any, shape: tuple[int, int, float], truth: Sequence[float]) -> list[bool]:
    report = rs.evaluate(*class_rows(rng, *shape))
    return [
        report[m].low <= true <= report[m].high
        for m, true in zip(CLASS_METRICS, truth, strict=True)
    ]


def equal_models(rng: Any, design: str, rows: int) -> list[bool]:
    classes = 4 if "classes" in design else 1
    y = rng.integers(4, size=rows) if classes > 1 else rng.random(rows) < 0.2
    y[:2] = 0, 1
    signal = 1.5 * (np.eye(4)[y] if classes > 1 else y[:, None] - 0.5) + 0.7 * rng.normal(
        size=(rows, classes)
    )
    noise = 0.7 * rng.normal(size=(2, rows, classes))
    options: dict[str, Any] = {"prevalence": 0.002} if "restated" in design else {}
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


def main(runs: int) -> None:
    intervals.main(runs)

    truth = population(0.85, 0.1)
    designs = [("bootstrap", 500), ("restated from 50%", 300), ("clusters of 10, ignored", 1000)]
    head = ("Design, rows", "AUC", "AP", "Precision", "Recall", "F1", "MCC")
    cells: dict[str, Any] = {f"{one}, {rows:,}": (one, rows, truth) for one, rows in designs}
    cells["restated from 50% to 0.1%, 400"] = "restated to 0.1%", 400, population(0.85, 0.001)
    table("Other designs, at AUC 0.85 and 10% positives", head, designed, runs // 2, cells)

    cells = {}
    for rows, classes, shift in ((150, 3, 1.5), (80, 10, 3.5), (1000, 10, 1.5), (1000, 50, 1.5)):
        many = 10_000_000 // max(classes, 10)
        whole = rs.evaluate(*class_rows(np.random.default_rng(1), many, classes, shift))
        name = f"{classes}, {rows:,}, {whole['roc_auc_macro'].value:.2f}"
        cells[name] = (rows, classes, shift), [whole[m].value for m in CLASS_METRICS]
    head = ("Classes, rows, AUC", *CLASS_METRICS)
    table("Coverage with many classes", head, many_classes, runs // 2, cells)

    designs = [("plain", 30), ("restated to 0.2%", 1000), ("4 classes", 300)]
    cells = {f"{design}, {rows:,}": (design, rows) for design, rows in designs}
    head = ("Design, rows", "AUC", "AP", "Accuracy", "F1", "Precision", "Recall")
    table("False alarms in other designs", head, equal_models, runs // 2, cells)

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


def others(runs: int) -> None:
    """The simulations whose tables stand beside what they are about."""
    for path in sorted(Path(__file__).with_name("simulations").glob("*.py")):
        if path.stem not in ("intervals", "populations"):
            importlib.import_module(f"simulations.{path.stem}").main(runs)


if __name__ == "__main__":
    main(runs := int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
    others(runs // 2)
