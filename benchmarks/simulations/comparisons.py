"""How often `compare` names a winner between equal methods, and between unequal ones.

    python benchmarks/simulations/comparisons.py [TRIALS]

It needs scikit-learn, for the models that are really trained.
"""

import functools
import itertools
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from scipy import special, stats

import rocsolid as rs

# The test rows, and the spread of a run's skill. With few rows and like runs, rows matter most.
SOURCES = {"seeds": (3000, 0.25), "both": (600, 0.12), "rows": (200, 0.0)}
SKILL, NOISE = 1.8, np.array([0.8, 0.45, 0.4])  # Of all models, of one method, and of one run.
RUNS = (3, 3), (5, 5), (10, 10), (3, 10), (1, 5)
METRICS = "roc_auc,average_precision,accuracy,f1,log_loss"


def winners(report):
    return [one.better is not None for one in report.comparisons]


def drawn_runs(seed, source, runs, gain):
    rng, (rows, spread) = np.random.default_rng(seed), SOURCES[source]
    y, shared = rng.random(rows) < 0.3, NOISE[0] * rng.normal(size=rows)

    def method(skill, count):
        own = shared + NOISE[1] * rng.normal(size=rows)
        skills = skill + spread * rng.normal(size=(count, 1))
        margins = skills * (y - 0.5) + own + NOISE[2] * rng.normal(size=(count, rows))
        return [{"label": y, "score": special.expit(one)} for one in margins]

    rivals = {f"b{at}": method(SKILL + gain, count) for at, count in enumerate(runs[1:])}
    return {"a": method(SKILL, runs[0]), **rivals}


def of_runs(seed, source, runs, gain, metrics=METRICS):
    """Whether each metric has a winner, and whether the first method's AUC is covered."""
    report = rs.compare(drawn_runs(seed, source, runs, gain), metrics=metrics)
    true = special.ndtr(SKILL / np.sqrt(2 * NOISE @ NOISE + SOURCES[source][1] ** 2))
    auc = report["roc_auc(model=a)"]
    return [*winners(report), auc.low <= true <= auc.high]


def of_many(seed, source, models, runs):
    """Whether any pair of equal methods has a winner by AUC."""
    rng = np.random.default_rng(seed)
    tables = drawn_runs(rng, source, [runs] * models, 0)
    return [any(winners(rs.compare(tables, metrics="roc_auc")))]


@functools.cache
def trained(kind, strong):
    """The truth of 1,297 digits, odd or even, and the scores of 120 models fitted to 500 others."""
    from sklearn import datasets, ensemble, neural_network

    x, digit = datasets.load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(x))
    x, y = x[order] / 16, digit[order] % 2

    def model(seed):
        if kind == "network":
            return neural_network.MLPClassifier(16, max_iter=40 + 25 * strong, random_state=seed)
        return ensemble.RandomForestClassifier(30, max_depth=3 + strong, random_state=seed)

    with warnings.catch_warnings(action="ignore"):
        fitted = [model(seed).fit(x[:500], y[:500]) for seed in range(120)]
    return y[500:], np.array([one.predict_proba(x[500:])[:, 1] for one in fitted])


def of_trained(seed, kind, rows, runs, strong):
    """Whether the AUC and the accuracy have a winner; and the AUC, if only the rows are counted."""
    rng, (y, weak), other = np.random.default_rng(seed), trained(kind, False), trained(kind, strong)
    test, seeds = rng.integers(len(y), size=rows), rng.permutation(len(weak))
    sides = {"a": weak[seeds[:runs]], "b": other[1][seeds[-runs:]]}
    tables = {m: [{"label": y[test], "score": s[test]} for s in own] for m, own in sides.items()}
    first = rs.compare({model: own[0] for model, own in tables.items()}, metrics="roc_auc")
    return [*winners(rs.compare(tables, metrics="roc_auc,accuracy")), *winners(first)]


def of_folds(seed, kind, folds, repeats, gain):
    """Two learners on a new data set, each with its own five features. Whether the AUC and the
    accuracy have a winner; and the AUC, by a plain t test of the folds."""
    from sklearn import linear_model, model_selection, tree

    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(300) % 2)
    x = {m: rng.normal(size=(300, 5)) + (0.5 + g) * y[:, None] for m, g in (("a", 0), ("b", gain))}
    learner = {
        "logistic": linear_model.LogisticRegression(),
        "tree": tree.DecisionTreeClassifier(min_samples_leaf=5, random_state=0),
    }[kind]
    splits = model_selection.RepeatedStratifiedKFold(
        n_splits=folds, n_repeats=repeats, random_state=seed
    )
    parts, areas = [], []
    for (at, (train, test)), model in itertools.product(enumerate(splits.split(y, y)), x):
        score = learner.fit(x[model][train], y[train]).predict_proba(x[model][test])[:, 1]
        keys = ([value] * len(test) for value in (model, at // folds, at % folds))
        parts.append([*keys, test, y[test], score])
        areas.append(rs.sweep(y[test], score).roc_auc())
    names = "model", "run", "fold", "id", "label", "score"
    table = dict(zip(names, map(np.concatenate, zip(*parts, strict=True)), strict=True))
    report = rs.compare(table, fold="fold", metrics="roc_auc,accuracy")
    return [*winners(report), stats.ttest_rel(areas[::2], areas[1::2]).pvalue < 0.05]


def _trial(trial, given, seed):
    return trial(seed, *given)


def main(trials):
    with ProcessPoolExecutor() as pool:

        def rates(trial, *given, count=trials):
            work = functools.partial(_trial, trial, given)
            return 100 * np.mean(list(pool.map(work, range(count), chunksize=25)), axis=0)

        def table(*head):
            print(f"\n| {' | '.join(head)} |\n|{' --- |' * len(head)}")

        def row(*cells):
            shown = (cell if isinstance(cell, str) else f"{cell:.1f}" for cell in cells)
            print(f"| {' | '.join(shown)} |", flush=True)

        head = "AUC", "AP", "Accuracy", "F1", "Log loss", "Mean AUC covered", "Power"
        table("Larger chance", "Runs", *head)
        for source, runs in itertools.product(SOURCES, RUNS):
            power = rates(of_runs, source, runs, 0.4, "roc_auc", count=trials // 2)[0]
            row(source, "{} and {}".format(*runs), *rates(of_runs, source, runs, 0), power)
        table("Larger chance", "Models, of 3 runs", "Any winner")
        for source, models in itertools.product(SOURCES, (4, 20)):
            row(source, str(models), *rates(of_many, source, models, 3, count=trials // 2))
        table("Model, test rows", "Runs", "AUC", "Accuracy", "One run each", "Power")
        for (kind, rows), runs in itertools.product(
            (("network", 3000), ("forest", 150)), (3, 5, 10)
        ):
            power = rates(of_trained, kind, rows, runs, True, count=trials // 2)[0]
            row(f"{kind}, {rows:,}", str(runs), *rates(of_trained, kind, rows, runs, False), power)
        table("Learner", "Folds", "AUC", "Accuracy", "Plain t test", "Power")
        for kind, split in itertools.product(("logistic", "tree"), ((5, 1), (10, 1), (5, 5))):
            power = rates(of_folds, kind, *split, 0.25, count=trials // 4)[0]
            own = rates(of_folds, kind, *split, 0, count=trials // 2)
            row(kind, "{1} × {0}".format(*split), *own, power)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
