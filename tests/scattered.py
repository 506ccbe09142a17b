"""Tables, and options for them, whose reports must not depend on where the rows are."""

import math
import re

import numpy as np
import pandas as pd

CLASSES = ["ant", "bee", "cat", "dog"]


def table(rows=600, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.random(rows) < 0.3
    kind = rng.choice(4, rows, p=[0.5, 0.3, 0.15, 0.05])
    frame = pd.DataFrame(
        {
            "id": [f"r{row}" for row in rng.permutation(rows)],
            "label": y.astype(int),
            "a": 1 / (1 + np.exp(1 - rng.normal(size=rows) - 2 * y)),
            "b": (1 / (1 + np.exp(-rng.normal(size=rows) - y))).round(1),
            "margin": rng.normal(size=rows) + y,
            "tie": np.where(rng.random(rows) < 0.9, 0.5, rng.random(rows) * (1 + y) / 2),
            "w": rng.exponential(size=rows) * (rng.random(rows) < 0.9),
            "n": rng.integers(0, 4, rows),
            "month": rng.choice(["jan", "feb", "mar", "rare"], rows, p=[0.5, 0.3, 0.195, 0.005]),
            "fold": np.arange(rows) * 3 // rows,
            "patient": [f"p{number}" for number in rng.integers(rows // 8, size=rows)],
            "kind": np.array(CLASSES)[kind],
            "guess": np.array(CLASSES)[
                np.where(rng.random(rows) < 0.7, kind, rng.permutation(kind))
            ],
            "holes": np.where(rng.random(rows) < 0.2, np.nan, rng.random(rows)),
        }
    )
    frame["said"] = (frame.margin + rng.normal(size=rows) > 0.5).astype(int)
    for prefix, skill in (("p", 1.5), ("q", 0.8)):
        odds = np.exp(rng.normal(size=(rows, 4)) + skill * np.eye(4)[kind])
        shares = odds / odds.sum(axis=1, keepdims=True)
        frame[[f"{prefix}_{name}" for name in CLASSES]] = shares.round(2 if prefix == "q" else 12)
    for name in "xyz":
        frame[f"has_{name}"] = (rng.random(rows) < 0.4).astype(int)
        frame[f"s_{name}"] = (0.3 * frame[f"has_{name}"] + 0.7 * rng.random(rows)).round(3)
        frame[f"z_{name}"] = frame[f"has_{name}"] + rng.normal(size=rows)
    return frame


ONE = {"truth": "label", "score": "a"}
TWO = {"truth": "label", "score": ["a", "b"]}
MANY = {"truth": "kind", "score": "p_{}"}
CASES = {
    "one score": ONE,
    "ties": {"truth": "label", "score": "b", "threshold": 0.6, "strict": True},
    "one huge tie": {"truth": "label", "score": "tie"},
    "tuned threshold": {"truth": "label", "score": "margin", "strict": True},
    "low scores positive": {
        "truth": "label",
        "score": "margin",
        "pos_label": 0,
        "lower_is_positive": True,
    },
    "sampling weights": {"truth": "label", "score": "b", "weight": "w"},
    "counts": ONE | {"count": "n"},
    "prevalence": ONE | {"prevalence": 0.02},
    "labels and scores": {"truth": "label", "score": "margin", "pred": "said"},
    "labels alone": {"truth": "kind", "pred": "guess", "by": "month"},
    "dropped rows": {"truth": "label", "score": "holes", "drop_missing": True},
    "two models": TWO | {"require": ["roc_auc(model=b, minus=a).low>0", "brier(minus=a)<0"]},
    "two models, weights, slices": TWO | {"weight": "w", "by": ["month", "fold"]},
    "slices at a prevalence": TWO | {"by": "month", "prevalence": 0.05, "count": "n"},
    "clusters": TWO | {"cluster": "patient", "by": "fold", "weight": "w"},
    "classes": MANY,
    "classes, two models, weights, slices": {
        "truth": "kind",
        "score": ["p_{}", "q_{}"],
        "weight": "w",
        "by": "month",
        "require": "roc_auc(label=cat, minus=q, each=month)>0",
    },
    "classes in clusters": MANY | {"cluster": "patient", "by": "fold"},
    "one class against the rest": MANY | {"pos_label": "bee"},
    "multilabel": {"truth": "has_{}", "score": ["s_{}", "z_{}"], "by": "fold", "weight": "w"},
}


def assert_same(found, expected, path=""):
    """Equal plain data, but for the rounding of floats."""
    if isinstance(expected, dict):
        assert found.keys() == expected.keys(), path
        for key in expected:
            assert_same(found[key], expected[key], f"{path}/{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), path
        for at, pair in enumerate(zip(found, expected, strict=True)):
            assert_same(*pair, f"{path}/{at}")
    elif isinstance(expected, float):
        # Of many rows, these are fitted to bins of the logit, which depend on the blocks.
        near = 1e-7 if re.search("calibration_(slope|intercept)|observed_expected", path) else 1e-10
        assert math.isclose(found, expected, rel_tol=1e-8, abs_tol=near), (path, found, expected)
    else:
        assert found == expected, (path, found, expected)
