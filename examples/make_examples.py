"""Write the example files: out-of-fold predictions of two models on two public data sets.

Run `python examples/make_examples.py`. README.md in this folder credits the data.
"""

import csv
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, StratifiedKFold, cross_val_predict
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


def main() -> None:
    cancer = load_breast_cancer()
    columns, probabilities = out_of_fold(cancer)
    columns["diagnosis"] = cancer.target_names[cancer.target]
    for model, p in probabilities.items():
        columns[f"{model}_p_malignant"] = [f"{value:.9g}" for value in p[:, 0]]
    write("breast_cancer.csv", columns)

    digits = load_digits()
    columns, probabilities = out_of_fold(digits)
    columns["label"] = digits.target
    for model, p in probabilities.items():
        for digit in range(10):
            columns[f"{model}_p_{digit}"] = [f"{value:.4g}" for value in p[:, digit]]
    write("digits.csv", columns)


if __name__ == "__main__":
    main()
