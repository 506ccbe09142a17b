"""Coverage of gaps, ratios and differences of slices; false alarms and power of their findings.

    python benchmarks/simulations/gaps_and_drift.py [RUNS]

Scores are N(shift / 2, 1) against N(-shift / 2, 1), cut at 0. Clusters account for a quarter of a
score's variance. For the intervals, many samples are the slices of one report. For the findings,
each sample is a whole report, of which there are half as many.
"""

import sys
from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy import special

import rocsolid as rs
from rocsolid.evaluation.gaps import Extremes
from rocsolid.measures.registry import measure
from rocsolid.report.gaps import unequal_errors

AUC, WORSE = 0.9, 0.8
METRICS = ("recall", "fpr", "roc_auc")
CLUSTERS = 30
MOST_SLICES = 1000


class Groups(NamedTuple):
    """Each group's rows. `design` is "weights", "nested" clusters, or clusters that span the
    groups and move them "alike" or in "opposite" ways."""

    title: str
    sizes: tuple[int, ...]
    design: str = ""


GROUPS = (
    Groups("2 of 1,000 rows", (1000,) * 2),
    Groups("2 of 60", (60,) * 2),
    Groups("2, of 150 and 3,000", (150, 3000)),
    Groups("20 of 1,000", (1000,) * 20),
    Groups("20 of 30 to 2,000", tuple(np.geomspace(30, 2000, 20).astype(int))),
    Groups("2 of 1,000, weighted", (1000,) * 2, "weights"),
    Groups("2 of 30 clusters each", (600,) * 2, "nested"),
    Groups("2 that 30 clusters move alike", (600,) * 2, "alike"),
    Groups("2 that 30 clusters move apart", (600,) * 2, "opposite"),
)


def shift_for(auc):
    return np.sqrt(2) * special.ndtri(auc)


def truth(metric, auc):
    recall = special.ndtr(shift_for(auc) / 2)
    return {"recall": recall, "fpr": 1 - recall, "roc_auc": auc}[metric]


def noise(rng, design, sample, group, groups, sign):
    """Standard normal noise, and the keywords that describe its design."""
    own = rng.normal(size=len(group))
    if design in ("", "weights"):
        return own, {"sample_weight": rng.lognormal(0, 0.7, len(group))} if design else {}
    cluster = rng.integers(CLUSTERS, size=len(group))
    cluster += CLUSTERS * (sample * groups + group if design == "nested" else sample)
    effect = rng.normal(size=cluster.max() + 1)[cluster] * sign
    effect *= np.where(2 * group < groups, 1, -1) if design == "opposite" else 1
    return 0.5 * effect + 0.75**0.5 * own, {"cluster": cluster}


def samples(rng, setting, runs, first_auc):
    """For each sample, an Evaluation and the places of its groups there."""
    count = len(setting.sizes)
    at_a_time = min(MOST_SLICES // count, 1_000_000 // sum(setting.sizes))
    for some in np.diff([*range(0, runs, at_a_time), runs]).tolist():
        code = np.repeat(np.arange(some * count), setting.sizes * some)
        sample, group = np.divmod(code, count)
        sign = np.where(y := rng.random(len(code)) < 0.3, 1, -1)
        error, design = noise(rng, setting.design, sample, group, count, sign)
        scores = error + sign * shift_for(np.where(group == 0, first_auc, AUC)) / 2
        report = rs.evaluate(y, scores, threshold=0, by={"g": code}, **design)
        yield from ((report._state, own) for own in np.arange(some * count).reshape(some, -1))


def intervals(setting, runs, first_auc, seed=0):
    """For each metric: how often the gap's, the ratio's and the first difference's intervals hold
    the truth, how often the gap's lower end is above 0, and its mean width."""
    found = {metric: [] for metric in METRICS}
    for state, places in samples(np.random.default_rng(seed), setting, runs, first_auc):
        for metric, own in found.items():
            first, rest = truth(metric, first_auc), truth(metric, AUC)
            extremes = Extremes(state, "model", one := measure(metric), "g", places)
            gap, ratio = extremes.gap()[0], extremes.ratio()
            ((versus, _),) = state.between("model", one, "g", [(places[0], places[-1])])
            true = abs(first - rest), min(first, rest) / max(first, rest), first - rest
            held = [e.low <= t <= e.high for e, t in zip((gap, ratio, versus), true, strict=True)]
            own += [(*held, gap.low > 0, gap.high - gap.low)] if gap.method else []
    return {metric: np.mean(own, axis=0) for metric, own in found.items()}


class Course(NamedTuple):
    """The rows of each period, or of each group, and what moves from the first to the last."""

    title: str
    sizes: tuple[int, ...]
    prevalence: float = 0.3
    design: str = ""
    models: int = 1
    classes: int = 2
    auc: float = AUC
    last_auc: float | None = None
    last_prevalence: float | None = None
    last_offset: float = 0.0


FRAUD = Course("4 of 3,000 rows, 2% positive, 2 models", (3000,) * 4, 0.02, models=2, auc=0.98)
YEAR = Course("12 of 500", (500,) * 12)
STEADY = (
    Course("2 of 1,000", (1000,) * 2),
    YEAR,
    FRAUD,
    Course("60 of 20", (20,) * 60),
    Course("3 of 2,000 and 1 of 30", (2000, 2000, 2000, 30), auc=0.98),
    YEAR._replace(title="12 of 500, weighted", design="weights"),
    Course("4 of 30 clusters each", (600,) * 4, design="nested"),
    Course("4 that 30 clusters move apart", (600,) * 4, design="opposite"),
    Course("6 of 500, 4 classes", (500,) * 6, classes=4),
)
MOVING = (
    YEAR._replace(title="12 of 500: AUC 0.90 to 0.85", last_auc=0.85),
    FRAUD._replace(title="4 of 3,000, 2% positive: AUC 0.98 to 0.95", last_auc=0.95),
    YEAR._replace(title="12 of 500: scores fall by 0.3 SD", last_offset=-0.3),
    YEAR._replace(title="12 of 500: prevalence 30% to 20%", last_prevalence=0.2),
)


def whole_report(rng, course):
    count = len(course.sizes)
    group = np.repeat(np.arange(count), course.sizes)

    def moving(first, last):
        return first + ((first if last is None else last) - first) * group / (count - 1)

    if course.classes > 2:
        y = rng.integers(course.classes, size=len(group))
        scores = rng.normal(size=(len(y), course.classes)) + 1.8 * np.eye(course.classes)[y]
        return rs.evaluate(y, scores, by={"year": 2000 + group})
    y = rng.random(len(group)) < moving(course.prevalence, course.last_prevalence)
    sign, scores = np.where(y, 1, -1), {}
    for model in range(course.models):  # Only the first model's positives move.
        error, design = noise(rng, course.design, 0, group, count, sign)
        auc = moving(course.auc, None if model else course.last_auc)
        offset = moving(0, course.last_offset) - shift_for(course.auc) / 2
        scores[f"m{model}"] = error + y * shift_for(auc) + offset
    return rs.evaluate(y, scores, threshold=0, by={"year": 2000 + group}, **design)


def raised(course, runs, seed=0):
    """How many reports would have unequal errors, were their slices not periods; and how many have
    drift, by the cause that the first such finding names."""
    rng, unequal, drift = np.random.default_rng(seed), 0, Counter()
    for _ in range(runs):
        report = whole_report(rng, course)
        unequal += any(unequal_errors(report._state, report.gaps, []))
        drift.update([one.numbers["cause"] for one in report.findings if one.code == "drift"][:1])
    return unequal, drift


def print_row(*cells):
    print(f"| {' | '.join(cells)} |")


def print_intervals(runs):
    def cells(found, at, digits=1, scale=100):
        return " / ".join(f"{scale * own[at]:.{digits}f}" for own in found.values())

    print(f"\n## Gaps in recall / FPR / AUC, of {runs:,} runs\n")
    print(
        "| Groups | No gap: lower end 0 | `versus` covers | A gap: covers | Ratio covers |", end=""
    )
    print(" `versus` covers | Found | Width |\n|---" + "|--:" * 7 + "|")
    for setting in GROUPS:
        same, worse = (intervals(setting, runs, auc) for auc in (AUC, WORSE))
        row = [cells(same, 0), cells(same, 2), *(cells(worse, at) for at in range(3))]
        print_row(setting.title, *row, cells(worse, 3, 0), cells(worse, 4, 2, 1))


def print_findings(most):
    print(f"\n## Reports with a finding, of {most:,}; with a real change, of {most // 4:,}\n")
    print("| Slices | `unequal-errors` | `drift` | Its causes |\n|---|--:|--:|---|")
    for course in (*STEADY, *MOVING):
        runs = most // 4 if course in MOVING else most
        unequal, drift = raised(course, runs)
        causes = ", ".join(f"{cause} {n / runs:.0%}" for cause, n in drift.most_common())
        shares = (f"{own / runs:.1%}" for own in (unequal, drift.total()))
        print_row(course.title, *shares, causes * (course in MOVING))


def main(runs: int) -> None:
    print_intervals(runs)
    print_findings(runs // 2)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
