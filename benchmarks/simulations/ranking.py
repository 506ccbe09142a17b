"""How often the intervals over queries cover the truth, and the paired test cries wolf.

Run `python benchmarks/simulations/ranking.py [RUNS]`. docs/ranking.md has its figures.
"""

import sys

import numpy as np

import rocsolid as rs
from rocsolid.inference.queries import difference_over_queries, mean_over_queries

POPULATION, ITEMS = 100_000, 100
SKILLS = {"Weak": 0.0, "Fair": 1.5, "Strong": 4.5}
COLUMNS = {
    "MAP": "average_precision",
    "MRR": "reciprocal_rank",
    "NDCG@10": "ndcg",
    "Recall@10": "recall_at_k",
    "Hit rate@1": "hit_rate(k=1)",
}


def population(skill: float) -> list[np.ndarray]:
    """Two equally good systems' metrics by query. Queries differ in size and in difficulty."""
    rng = np.random.default_rng(0)
    relevant = np.arange(ITEMS) < rng.geometric(0.4, (POPULATION, 1))
    grades = relevant * rng.integers(1, 4, relevant.shape)
    shared = relevant * rng.normal(skill, 0.7, (POPULATION, 1))
    shared += 0.9 * rng.normal(size=grades.shape)
    tables = (
        rs.ranking(grades, shared + 0.4 * rng.normal(size=grades.shape), k=[10, 1]).per_query
        for _ in range(2)
    )
    return [np.array([table[name] for name in COLUMNS.values()]) for table in tables]


def main(runs: int = 4000) -> None:
    """Print coverage, and beside it the share of tests that name a winner."""
    print(f"\n| System, its MAP | Queries | {' | '.join(COLUMNS)} |")
    print(f"|---|{'--:|' * (len(COLUMNS) + 1)}")
    rng = np.random.default_rng(1)
    for name, skill in SKILLS.items():
        first, second = population(skill)
        for size in (10, 50, 500):
            samples, cells = rng.integers(POPULATION, size=(runs, size)), []
            for a, b in zip(first, second, strict=True):
                truth, means = a.mean(), (mean_over_queries(a[at], 0.95) for at in samples)
                covered = np.mean([one.low <= truth <= one.high for one in means])
                p_values = [difference_over_queries(a[at], b[at], 0.95)[1] for at in samples]
                cells.append(f"{100 * covered:.1f} / {100 * np.less(p_values, 0.05).mean():.1f}")
            print(f"| {name}, {first[0].mean():.2f} | {size} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
