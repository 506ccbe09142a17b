"""How often the search shows a slice where none is weak, and how often it finds a planted one.

python benchmarks/simulations/weak_slices.py [TRIALS]
"""

import functools
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from scipy import special

import rocsolid as rs

NULLS = (
    *("plain", "rare errors", "positives gather", "clusters", "weights", "counts", "four classes"),
    *("two models", "by ROC AUC", "by precision"),
)


def columns(rng, rows, count):
    """Normal, whole-numbered and categorical columns in turn."""
    kinds = (
        lambda: rng.normal(size=rows),
        lambda: rng.integers(18, 90, rows),
        lambda: rng.choice(list("abcdef"), rows),
    )
    return {f"x{at}": kinds[at % 3]() for at in range(count)}


def with_no_weak_slice(seed, design, rows):
    """Whether any is shown."""
    rng, options = np.random.default_rng(seed), {}
    x, noise = columns(rng, rows, 6), rng.normal(size=rows)
    y = rng.random(rows) < (special.expit(2 * x["x0"] - 1) if "gather" in design else 0.3)
    if design == "clusters":  # A patient's rows share their features, and much of their luck.
        options["cluster"] = patient = np.arange(rows) // 10
        x = {name: own[patient] for name, own in x.items()}
        noise = (noise + rng.normal(size=rows)[patient]) / np.sqrt(2)
    score = special.expit(noise + (4.5 if "rare" in design else 2.2) * y - 1.6)
    if design == "weights":
        options["sample_weight"] = rng.lognormal(size=rows)
    elif design == "counts":  # Each row is a cell of a table of features, truth and prediction.
        x = {name: x[name] for name in ("x2", "x5")}
        keys = np.column_stack([*x.values(), y, score >= 0.5])
        _, first, counts = np.unique(keys, axis=0, return_index=True, return_counts=True)
        x, y, score = {name: own[first] for name, own in x.items()}, y[first], score[first]
        options = {"sample_weight": counts, "weight_kind": "frequency"}
    elif design == "four classes":
        y = rng.integers(4, size=rows)
        score = special.softmax(rng.normal(size=(rows, 4)) + 2 * np.eye(4)[y], axis=1)
    elif design == "two models":
        score = {"old": score, "new": special.expit(special.logit(score) + rng.normal(size=rows))}
    elif design.startswith("by"):
        options["slice_metric"] = design[3:].lower().replace(" ", "_")
    return bool(rs.evaluate(y, score, find_slices=x, rng=seed, **options).weak_slices)


def planted(seed, rows, errors, count=20):
    """Whether the first slice shown is the planted one: 3% of the rows, with thrice the errors.

    It is if the rows that both hold are 80% of those that either does.
    """
    rng = np.random.default_rng(seed)
    x = columns(rng, rows, count)
    tests = (
        lambda own: own > special.ndtri(0.82),
        lambda own: own < 31,
        lambda own: own == "c",
    )
    weak = np.all([tests[at % 3](x[f"x{at}"]) for at in rng.choice(count, 2, replace=False)], 0)
    y = rng.random(rows) < 0.3
    said = y ^ (rng.random(rows) < errors * np.where(weak, 3, 1))
    found = rs.evaluate(y, y_pred=said, find_slices=x, rng=seed).weak_slices
    inside = np.all([_passes(x, test) for test in found[0].where], axis=0) if found else ~weak
    return (inside & weak).sum() >= 0.8 * (inside | weak).sum()


def _passes(x, test):
    for sign, compare in (
        (">=", np.greater_equal),
        ("<", np.less),
        ("!=", np.not_equal),
        ("=", np.equal),
    ):
        name, found, value = test.partition(sign)
        if found:
            return compare(x[name], value if x[name].dtype.kind == "U" else float(value))
    raise ValueError(test)


def _trial(trial, given, seed):
    return trial(seed, *given)


def main(trials):
    with ProcessPoolExecutor() as pool:

        def rate(trial, count, *given):
            work = functools.partial(_trial, trial, given)
            return f"{100 * np.mean(list(pool.map(work, range(count), chunksize=10))):.1f}"

        print("\n| No weak slice | 400 rows | 4,000 rows |\n| --- | --- | --- |")
        for design in NULLS:
            rates = (rate(with_no_weak_slice, trials, design, rows) for rows in (400, 4000))
            print(f"| {design} | {' | '.join(rates)} |", flush=True)
        print("\n| Errors elsewhere | 20,000 rows | 100,000 rows |\n| --- | --- | --- |")
        for errors in (0.02, 0.05, 0.1, 0.2):
            rates = (rate(planted, trials // 4, rows, errors) for rows in (20_000, 100_000))
            print(f"| {errors:.0%} | {' | '.join(rates)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 400)
