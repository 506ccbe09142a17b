"""Coverage, false alarms and power for the metrics of the ROC curve and for weighted kappa.

    python benchmarks/simulations/points.py [RUNS]

The samples of one setting are the slices of one Evaluation. The constants of the intervals were
chosen on TUNING, and the docs report CURVES and GRADES.
"""

import functools
import sys
from dataclasses import dataclass

import numpy as np

import rocsolid as rs
from rocsolid.evaluation.arrays import evaluation_of_arrays
from rocsolid.evaluation.lookup import request
from rocsolid.evaluation.options import Options
from rocsolid.inputs.row_arguments import RowArguments
from rocsolid.results.expressions import parse_expression

METRICS = (
    *("sensitivity_at(specificity=0.9)", "specificity_at(sensitivity=0.9)"),
    *("precision_at(recall=0.9)", "partial_auc(max_fpr=0.2)", "partial_auc(min_tpr=0.8)"),
    *("ks", "equal_error_rate"),
)
KAPPAS = ("kappa(weights=linear)", "kappa(weights=quadratic)")
POPULATION = 1_000_000


@dataclass(frozen=True)
class Design:
    """How rows are drawn. A cluster holds 30% of the variance of what is drawn for its rows."""

    rows: int
    clusters: int = 0
    uneven: bool = False
    weights: bool = False
    level: float = 0.95
    verified: float = 1.0  # The share that is kept, and weighted up, of the rows of low score.

    def draw(self, rng, runs):
        """Each row's sample and cluster, its weight, and a maker of standard normal noise."""
        size, count = runs * self.rows, max(self.clusters, 1)
        shares = np.geomspace(1, 5 if self.uneven else 1, count)
        run = np.arange(runs).repeat(self.rows)
        cluster = run * count + rng.choice(count, size, p=shares / shares.sum())
        shared = 0.3 if self.clusters else 0

        def noise():
            common = rng.normal(size=runs * count)[cluster]
            return shared**0.5 * common + (1 - shared) ** 0.5 * rng.normal(size=size)

        weight = rng.lognormal(size=size) if self.weights else None
        options = {"by": run, "cluster": cluster if shared else None, "sample_weight": weight}
        return options, noise

    def __str__(self):
        parts = [f"{self.rows:,} rows", "lognormal weights" if self.weights else ""]
        if self.clusters:
            parts.append(f"{self.clusters} {'uneven ' if self.uneven else ''}clusters")
        parts.append(f"{self.verified:.0%} of low scores verified" if self.verified < 1 else "")
        parts.append(f"level {self.level}" if self.level != 0.95 else "")
        return ", ".join(filter(None, parts))


@dataclass(frozen=True)
class Scores:
    """Negatives are standard normal, and positives `shift` higher with a `shape`."""

    prevalence: float
    shift: float
    shape: str = "equal"
    metrics = METRICS

    def draw(self, rng, noise, size, gain=1.0):
        """The truth, and two models' scores. The second's shift is `gain` times the first's."""
        truth, found = rng.random(size) < self.prevalence, []
        common = np.where(truth, noise(), noise())
        for shift in (self.shift, gain * self.shift):
            own = 0.7**0.5 * common + 0.3**0.5 * np.where(truth, noise(), noise())
            shaped = {
                "wide": lambda z, d: 2 * z + d,
                "narrow": lambda z, d: z / 2 + d,
                "skewed": lambda z, d: d + 1.5 * (1.2 - np.exp(-0.6 * z)),
                "mixed": lambda z, d: z + d * (z > -0.8),
            }.get(self.shape, np.add)
            score = np.where(truth, shaped(own, shift), own)
            found.append(np.floor(score / 0.8) if self.shape == "tied" else score)
        return truth, {"y_score": dict(zip("ab", found, strict=True))}

    def value(self, truth, output, name, options):
        return rs.sweep(truth, output).metric(name, **options)

    def __str__(self):
        return f"{self.prevalence:.0%} positive, {self.shape}, shift {self.shift:g}"


@dataclass(frozen=True)
class Grades:
    """Two gradings of one normal trait. A share of the predictions are `slips` to any grade."""

    cuts: tuple
    error: float
    slips: float = 0.0
    metrics = KAPPAS

    def draw(self, rng, noise, size, gain=1.0):
        trait, common, found = noise(), noise(), []
        for error in (self.error, self.error / gain):
            grade = np.searchsorted(self.cuts, trait + error * (common + noise()) / 2**0.5)
            anyhow = rng.integers(0, len(self.cuts) + 1, size)
            found.append(np.where(rng.random(size) < self.slips, anyhow, grade))
        return np.searchsorted(self.cuts, trait), {"y_pred": dict(zip("ab", found, strict=True))}

    def value(self, truth, output, name, options):
        return rs.confusion(truth, output).metric(name, **options)

    def __str__(self):
        slips = f", {self.slips:.0%} slips" if self.slips else ""
        return f"{len(self.cuts) + 1} grades, error {self.error:g}{slips}"


TUNING = [
    (Scores(0.1, 1.5), Design(120)),
    (Scores(0.5, 1.0, "wide"), Design(60)),
    (Scores(0.3, 0.0), Design(200)),
    (Scores(0.2, 2.5, "skewed"), Design(300)),
    (Scores(0.3, 1.2, "tied"), Design(300)),
    (Scores(0.3, 0.6), Design(1500)),
    (Scores(0.3, 1.5), Design(300, weights=True)),
    (Scores(0.3, 1.5), Design(400, clusters=8)),
    (Scores(0.05, 2.2), Design(2000, verified=0.04)),
    (Scores(0.4, 1.5), Design(30)),
    (Scores(0.3, 0.4), Design(150)),
    (Grades((-1, 0, 1), 0.4), Design(40)),
    (Grades((0, 0.8, 1.3, 1.8), 0.3, 0.05), Design(100)),
    (Grades((-0.5, 0.5), 1.5), Design(50)),
    (Grades((-1, 0, 1), 0.6), Design(200, weights=True)),
    (Grades((-1, 0, 1), 0.6), Design(300, clusters=8)),
]
CURVES = [
    (Scores(0.05, 1.2), Design(200)),
    (Scores(0.5, 1.2), Design(24)),
    (Scores(0.2, 2.5, "wide"), Design(150)),
    (Scores(0.25, 1.5, "narrow"), Design(200)),
    (Scores(0.25, 1.8, "skewed"), Design(400)),
    (Scores(0.25, 2.0, "mixed"), Design(400)),
    (Scores(0.2, 1.7, "tied"), Design(250)),
    (Scores(0.4, 0.3), Design(250)),
    (Scores(0.3, 3.0), Design(300)),
    (Scores(0.1, 1.4), Design(3000)),
    (Scores(0.25, 1.4), Design(200, level=0.9)),
    (Scores(0.25, 1.4), Design(200, level=0.99)),
    (Scores(0.25, 1.8, "wide"), Design(400, weights=True)),
    (Scores(0.25, 1.2), Design(240, clusters=8)),
    (Scores(0.4, 1.8), Design(900, clusters=12, uneven=True)),
    (Scores(0.25, 1.4, "skewed"), Design(500, clusters=30, weights=True)),
    (Scores(0.08, 2.0), Design(2500, verified=0.02)),
]
GRADES = [
    (Grades((-0.6, 0.6), 0.5), Design(30)),
    (Grades((-1.2, -0.4, 0.4, 1.2), 0.25), Design(60)),
    (Grades((0.3, 0.9, 1.5), 0.5, 0.03), Design(120)),
    (Grades((-0.8, 0, 0.8), 2.0), Design(80)),
    (Grades((0, 0.7, 1.2, 1.7), 0.4, 0.1), Design(1000)),
    (Grades((-0.8, 0, 0.8), 0.7), Design(100, level=0.9)),
    (Grades((-0.8, 0, 0.8), 0.7), Design(100, level=0.99)),
    (Grades((-0.6, 0.6), 0.5, 0.03), Design(250, weights=True)),
    (Grades((-0.8, 0, 0.8), 0.7), Design(240, clusters=8)),
    (Grades((-0.6, 0.6), 0.8), Design(600, clusters=15, uneven=True)),
]


@functools.cache
def true_values(kind, model="a", gain=1.0):
    rng = np.random.default_rng(0)
    drawn = kind.draw(rng, lambda: rng.normal(size=POPULATION), POPULATION, gain)
    drawn = drawn[0], next(iter(drawn[1].values()))[model]
    named = {metric: parse_expression(metric) for metric in kind.metrics}
    found = {key: kind.value(*drawn, one.metric, one.qualifiers) for key, one in named.items()}
    return found | ({"ks": 0.0} if getattr(kind, "shift", 1) == 0 else {})


def estimates(kind, design, runs, seed, gain=1.0):
    """A function that gives the ends of an expression's interval in each sample."""
    rng = np.random.default_rng(seed)
    options, noise = design.draw(rng, runs)
    truth, outputs = kind.draw(rng, noise, runs * design.rows, gain)
    if design.verified < 1:
        chance = np.where(outputs["y_score"]["a"] > 1, 1, design.verified)
        kept = rng.random(len(truth)) < chance
        options |= {"by": options["by"][kept], "sample_weight": 1 / chance[kept]}
        truth, outputs = (
            truth[kept],
            {"y_score": {k: v[kept] for k, v in outputs["y_score"].items()}},
        )
    given, level = (outputs.get("y_score"), outputs.get("y_pred")), Options(level=design.level)
    evaluation = evaluation_of_arrays(RowArguments.of(truth, *given, **options), level)

    def ends(metric, **more):
        expression = parse_expression(metric)
        qualifiers = {**expression.qualifiers, **more, "each": "slice"}
        asked = request(evaluation.schema, expression.metric, qualifiers)
        found = [one.estimate for one in asked.answers(evaluation, asked.model)]
        return np.array([(one.low, one.high) for one in found if one.low == one.low]).T

    return ends


def coverage(kind, design, runs, seed=1):
    """For each metric: how often the interval covers, and its mean width."""
    ends, found = estimates(kind, design, runs, seed), {}
    for metric, value in true_values(kind).items():
        low, high = ends(metric, model="a")
        found[metric] = np.mean((low <= value) & (value <= high)), np.mean(high - low)
    return found


def alarms(kind, design, runs, seed=2, gain=1.0):
    """For each metric: how often a difference's interval leaves out 0, and how often it covers."""
    ends, found = estimates(kind, design, runs, seed, gain), {}
    for metric, value in true_values(kind).items():
        low, high = ends(metric, model="a", minus="b")
        gap = 0 if gain == 1 else value - true_values(kind, "b", gain)[metric]
        found[metric] = np.mean((low > 0) | (high < 0)), np.mean((low <= gap) & (gap <= high))
    return found


def _table(title, settings, cells):
    metrics = settings[0][0].metrics
    print(f"\n{title}\n\n| Setting | {' | '.join(f'`{one}`' for one in metrics)} |")
    print("|---" * (len(metrics) + 1) + "|")
    for seed, (kind, design) in enumerate(settings, 100):
        print(f"| {kind}; {design} | {' | '.join(cells(kind, design, seed))} |", flush=True)


def main(runs):
    def covered(kind, design, seed):
        found = coverage(kind, design, runs, seed).values()
        return [f"{100 * share:.1f} ({width:.2f})" for share, width in found]

    def tested(kind, design, seed):
        same = alarms(kind, design, runs // 2, seed).values()
        apart = alarms(kind, design, runs // 4, seed, 1.5).values()
        return [
            f"{100 * false:.1f} ({100 * power:.0f}, {100 * share:.0f})"
            for (false, _), (power, share) in zip(same, apart, strict=True)
        ]

    for settings, more in ((CURVES, CURVES[13:14]), (GRADES, GRADES[7:9])):
        _table("Coverage in percent (mean width)", settings, covered)
        title = "False alarms in percent (power, and coverage of a real difference)"
        _table(title, settings[::3] + more, tested)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
