"""Write the example files: from two public data sets, and a simulation of card fraud.

Run `python examples/make_examples.py`. README.md in this folder credits the data.
"""

import csv
import itertools
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

HERE = Path(__file__).parent
MODELS = {
    "logreg": make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000)),
    "forest": RandomForestClassifier(100, random_state=0),
}


def out_of_fold(data: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """The id and fold of each row, and each model's class probabilities for it."""
    folds = np.empty(len(data.target), int)
    splits = StratifiedKFold(5, shuffle=True, random_state=0).split(data.data, data.target)
    for number, (_, held_out) in enumerate(splits, 1):
        folds[held_out] = number
    probabilities = {
        name: cross_val_predict(
            model, data.data, data.target, cv=PredefinedSplit(folds), method="predict_proba"
        )
        for name, model in MODELS.items()
    }
    return {"id": np.arange(len(folds)), "fold": folds}, probabilities


def write(name: str, columns: dict[str, Any]) -> None:
    with open(HERE / name, "w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))


def fraud(rows: int = 12_000) -> dict[str, Any]:
    """Four months of payments. The champion's signal fades from month to month."""
    rng = np.random.default_rng(0)
    day = np.sort(rng.integers(120, size=rows))
    is_fraud = rng.random(rows) < 0.02
    shared, own, other = rng.normal(size=(3, rows))
    champion = 0.8 * shared + 0.6 * own + (2.9 - day / 200) * is_fraud
    challenger = 0.8 * shared + 0.6 * other + 3.1 * is_fraud
    return {
        "date": np.datetime64("2026-01-01") + day,
        "is_fraud": is_fraud.astype(int),
        "champion_score": (400 + 100 * champion).round().astype(int),
        "challenger_score": (400 + 100 * challenger).round().astype(int),
    }


def loans(rows: int = 4000) -> dict[str, Any]:
    """A scorecard with 600 points at odds of 30 to 1, and 20 more to double them."""
    rng = np.random.default_rng(0)
    points = rng.normal(590, 35, rows).round().astype(int)
    return {
        "defaulted": (rng.random(rows) < 1 / (1 + 30 * 2 ** ((points - 600) / 20))).astype(int),
        "points": points,
        "loss_if_default": rng.lognormal(8, 0.7, rows).round(-1).astype(int),
    }


def readmissions(rows: int = 2000) -> dict[str, Any]:
    """A risk model at new hospitals, where its risks are too low and too extreme."""
    rng = np.random.default_rng(0)
    hospital, logit = rng.integers(12, size=rows), rng.normal(-2.6, 1.3, rows)
    true_logit = -0.15 + 0.7 * logit + rng.normal(0, 0.2, 12)[hospital]
    return {
        "hospital": [f"H{number + 1:02}" for number in hospital],
        "readmitted": (rng.random(rows) < 1 / (1 + np.exp(-true_logit))).astype(int),
        "risk": (1 / (1 + np.exp(-logit))).round(4),
    }


def tickets(rows: int = 6000) -> dict[str, Any]:
    """Support tickets that may need escalating. The model misses those in short chats, and cries
    wolf on new customers in the south."""
    rng = np.random.default_rng(0)
    channel = rng.choice(["email", "chat", "phone"], rows, p=[0.5, 0.3, 0.2])
    region = rng.choice(["north", "south", "east", "west"], rows)
    words, months = rng.lognormal(4, 0.7, rows).astype(int), rng.integers(0, 60, rows)
    escalated = rng.random(rows) < 0.3
    signal = np.where(escalated, 1.4 - 2.0 * ((channel == "chat") & (words < 50)), -1.9)
    signal += 1.8 * (~escalated & (region == "south") & (months < 12))
    return {
        "ticket_id": 10_000 + np.arange(rows),
        "opened": np.datetime64("2026-01-01") + np.sort(rng.integers(180, size=rows)),
        "channel": channel,
        "region": region,
        "words": words,
        "months_a_customer": np.where(rng.random(rows) < 0.04, "", months.astype(str)),
        "label": escalated.astype(int),
        "score": (1 / (1 + np.exp(-signal - 1.3 * rng.normal(size=rows)))).round(3),
    }


def write_runs(digits: Any) -> None:
    """Odd or even? Two sizes of network, each trained briefly from five seeds."""
    x, y = digits.data / 16, digits.target % 2
    (HERE / "runs").mkdir(exist_ok=True)
    for (name, units), seed in itertools.product({"narrow": 16, "wide": 64}.items(), range(5)):
        with warnings.catch_warnings(action="ignore"):
            network = MLPClassifier(units, max_iter=40, random_state=seed).fit(x[:1200], y[:1200])
        score = network.predict_proba(x[1200:])[:, 1].round(4)
        columns = {"id": np.arange(1200, len(y)), "label": y[1200:], "score": score}
        write(f"runs/{name}_seed{seed}.csv", columns)


def digit_pairs(digits: Any) -> dict[str, Any]:
    """Twelve tasks of telling two digits apart, each learnt from ten images by three models."""
    models = {"logreg": LogisticRegression(), "bayes": GaussianNB(), "forest": MODELS["forest"]}
    parts = []
    for pair in ("17", "18", "19", "23", "28", "35", "38", "39", "49", "58", "79", "89"):
        rows = np.isin(digits.target, [*map(int, pair)])
        x, y = digits.data[rows][:110] / 16, (digits.target[rows][:110] == int(pair[1])).astype(int)
        part = {"dataset": ["-vs-".join(pair)] * 100, "label": y[10:]}
        for name, model in models.items():
            part[f"{name}_score"] = model.fit(x[:10], y[:10]).predict_proba(x[10:])[:, 1].round(3)
        parts.append(part)
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def write_search() -> None:
    """Two simulated runs that each list 20 of a query's 60 documents, and graded qrels."""
    rng = np.random.default_rng(3)
    lines: dict[str, list[str]] = {"qrels.txt": [], "bm25.run": [], "dense.run": []}
    for query in range(101, 141):
        ids, grades = rng.choice(9000, 60, replace=False) + 1000, np.zeros(60, int)
        relevant = rng.integers(1, 8)
        grades[:relevant] = rng.choice([1, 1, 2, 3], relevant)
        judged = np.argsort(ids[: relevant + 3])
        lines["qrels.txt"] += [f"{query} 0 D{ids[at]} {grades[at]}\n" for at in judged]
        signal, shared = rng.uniform(0.2, 1.1) * np.sqrt(grades), 0.85 * rng.normal(size=60)
        for name, skill, middle, scale in (("bm25", 1.5, 12, 2), ("dense", 1.85, 0.6, 0.07)):
            scores = middle + scale * (skill * signal + shared + 0.5 * rng.normal(size=60))
            lines[f"{name}.run"] += [
                f"{query} Q0 D{ids[at]} {rank} {scores[at]:.5f} {name}\n"
                for rank, at in enumerate(np.argsort(-scores)[:20], 1)
            ]
    (HERE / "search").mkdir(exist_ok=True)
    for name, own in lines.items():
        (HERE / "search" / name).write_text("".join(own))


def main() -> None:
    cancer = load_breast_cancer()
    columns, probabilities = out_of_fold(cancer)
    columns["diagnosis"] = cancer.target_names[cancer.target]
    for model, p in probabilities.items():
        columns[f"{model}_p_malignant"] = [f"{value:.9g}" for value in p[:, 0]]
    write("breast_cancer.csv", columns)

    order = np.random.default_rng(0).permutation(len(cancer.target))
    write("submission.csv", {"id": order, "malignant": probabilities["logreg"][order, 0].round(5)})
    write("truth.csv", {"id": columns["id"], "malignant": 1 - cancer.target})
    markers = {"radius": "mean radius", "concavity": "mean concavity", "texture": "mean texture"}
    places = {name: list(cancer.feature_names).index(title) for name, title in markers.items()}
    write(
        "markers.csv",
        {"diagnosis": columns["diagnosis"]} | {n: cancer.data[:, at] for n, at in places.items()},
    )
    write("fraud.csv", fraud())
    write("tickets.csv", tickets())
    write_search()
    write("loans.csv", loans())
    write("readmissions.csv", readmissions())

    digits = load_digits()
    columns, probabilities = out_of_fold(digits)
    columns["label"] = digits.target
    for model, p in probabilities.items():
        for digit in range(10):
            columns[f"{model}_p_{digit}"] = [f"{value:.4g}" for value in p[:, digit]]
    write("digits.csv", columns)
    write_runs(digits)
    write("digit_pairs.csv", digit_pairs(digits))


if __name__ == "__main__":
    main()
