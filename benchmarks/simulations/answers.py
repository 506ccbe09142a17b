"""How often the intervals cover where answers are invalid, withheld, or come with a confidence.

python benchmarks/simulations/answers.py [RUNS]
"""

import itertools
import sys

import numpy as np

import rocsolid as rs
from rocsolid.evaluation.arrays import evaluation_of_arrays
from rocsolid.evaluation.options import Options
from rocsolid.inputs.row_arguments import RowArguments
from rocsolid.measures.registry import measure

METRICS = "aurc", "coverage", "invalid_rate", "accuracy", "f1_macro", "kappa"
OPTIONS = {"invalid": "wrong", "abstain": -1, "labels": [0, 1, 2]}


def draw(rng, units, each, skill):
    """Three classes, and two models that are equally good. A unit's rows are alike in ease."""
    ease = rng.normal(size=units).repeat(each) * 0.7 + rng.normal(size=units * each) * 0.7
    y, said, sure = rng.choice(3, len(ease), p=[0.6, 0.3, 0.1]), {}, {}
    for model in "ab":
        chance = 1 / (1 + np.exp(-skill - 1.5 * ease - 0.5 * rng.normal(size=len(y))))
        right, luck = rng.random((2, len(y)))
        answer = np.where(right < chance, y, (y + rng.integers(1, 3, len(y))) % 3)
        said[model] = np.where(luck < 0.03, 9, np.where(luck > 0.7 + 0.3 * chance, -1, answer))
        sure[model] = chance.round(2)
    return y, said, sure


def covered(rng, runs, units, each, skill):
    """The accuracy, the coverage of each of METRICS, and the false alarms of the area's test."""
    y, said, sure = draw(rng, 2_000_000, 1, skill)
    truth = rs.score(y, y_pred=said["a"], confidence=sure["a"], metrics=METRICS, **OPTIONS)
    y, said, sure = draw(rng, runs * units, each, skill)
    row, measures = np.arange(len(y)), [*map(measure, METRICS)]
    columns = {"by": {"run": row // (units * each)}, "cluster": row // each if each > 1 else None}
    given = RowArguments.of(y, None, said, confidence=sure, **columns)
    rows = evaluation_of_arrays(given, Options(**OPTIONS))
    found = zip(rows.estimates("a", measures, "run"), truth.values(), strict=True)
    shares = [np.mean([one.low <= true <= one.high for one in own]) for own, true in found]
    (tests,) = rows.differences([("a", "b")], measures[0], "run")
    return [truth["accuracy"], *shares, np.mean([p_value < 0.05 for _, p_value in tests])]


def main(count):
    generator = np.random.default_rng(0)
    print("| Rows | Right |", " | ".join(f"`{name}`" for name in METRICS), "| False alarms |")
    print("|---|--:|" + "--:|" * (len(METRICS) + 1))
    sizes = (50, 1), (300, 1), (2000, 1), (20, 15)
    for (units, each), skill in itertools.product(sizes, (1, 4)):
        shares = (f"{100 * one:.1f}" for one in covered(generator, count, units, each, skill))
        size = f"{units:,}" if each == 1 else f"{units} clusters of {each}"
        print(f"| {size} |", " | ".join(shares), "|")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
