"""How often the intervals of calibration and net benefit cover, and how often the tests cry wolf.

    python benchmarks/simulations/calibration.py [RUNS]

The allowances were set on TUNING. The docs report the other grid, REPORTED.
"""

import functools
import itertools
import sys
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtri

import rocsolid as rs
from rocsolid.evaluation.arrays import check_predictions
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.options import Options
from rocsolid.evaluation.sources import RowsInMemory
from rocsolid.inputs.row_arguments import RowArguments
from rocsolid.measures.registry import measure

METRICS = "calibration_slope", "calibration_intercept", "observed_expected", "net_benefit"
DESIGNS = (
    *("independent", "lognormal weights", "case-control weights", "stated prevalence"),
    *("8 clusters", "8 unequal clusters", "30 unequal clusters"),
)


class Population(NamedTuple):
    """Logits of a shape, centre and spread. The true ones are shift + slope × x + bend × x²."""

    shape: str
    centre: float
    spread: float
    slope: float = 1
    shift: float = 0
    bend: float = 0

    def draw(self, rng, size, site=0.0):
        """Two models that are equally good, each row's true risk, and the logit behind them."""
        z = {
            "normal": lambda: rng.normal(size=size),
            "skewed": lambda: (rng.gamma(4, size=size) - 4) / 2,
            "mixed": lambda: rng.normal(size=size) * 0.7 + 2.5 * (rng.random(size) < 0.1),
            "tied": lambda: rng.normal(size=size).round(),
        }[self.shape]()
        x = self.spread * z
        a, b = x + (self.shape != "tied") * 0.3 * rng.normal(size=(2, *x.shape))
        return expit(self.centre + a), expit(self.centre + b), self.risk(x, site), x

    def risk(self, x, site):
        return expit(self.centre + self.shift + self.slope * x + self.bend * x**2 + site)


TUNING = (
    [
        Population("normal", -2, 1),
        Population("normal", -3, 2.5, 0.6, 0.4),
        Population("skewed", -1, 1, 1.6, -0.5),
        Population("tied", -2.5, 1.5, 1, 0, 0.05),
        Population("normal", -1.5, 1.5, 0.8, -0.4),
        Population("skewed", -3, 1.8, 1, 0.3, -0.04),
        Population("mixed", -2.5, 1.2, 1.3),
        Population("tied", -0.5, 2, 0.5, -0.6),
    ],
    (10, 30, 150),
)
REPORTED = (
    [
        Population("normal", -2.2, 1.7, 0.9, 0.2),
        Population("skewed", -2, 1.3, 0.7, -0.4, 0.03),
        Population("mixed", -1.5, 1.5, 1.2, -0.3),
        Population("tied", -3, 1.2, 1.1, 0.5),
    ],
    (10, 25, 100),
)
FINDINGS = {
    "Calibrated, 10% positive": Population("normal", -2.55, 1),
    "Calibrated, 50% positive": Population("normal", 0, 1.5),
    "Calibrated, AUC 0.96": Population("normal", -2, 4.5),
    "Slope 0.48": Population("normal", -3, 1.8, 0.48, 0.6),
    "Risk understated 1.8-fold": Population("normal", -3.3, 1, 1, 0.68),
}
SITE_SPREAD = 0.4  # The standard deviation of a cluster's own logit.


@functools.cache
def truths(population, clustered):
    """Each metric's measure and value on a great many rows, and the share of positives."""
    rng, size = np.random.default_rng(1), 400_000
    a, b, risk, _ = population.draw(rng, size, clustered * SITE_SPREAD * rng.normal(size=size))
    y, p = np.repeat([1, 0], 2 * size), np.tile(np.r_[a, b], 2)
    whole = evaluation(y, p, sample_weight=np.r_[risk, risk, 1 - risk, 1 - risk])
    share = float(risk.mean())
    asked = [*map(measure, METRICS[:3]), measure(METRICS[3], risk=min(1.5 * share, 0.6))]
    found = whole.estimates("model", asked)
    return {one: estimate.value for one, (estimate,) in zip(asked, found, strict=True)}, share


def evaluation(y, scores, level=0.95, prevalence=None, **columns):
    """The rows, ready for just the questions that are put to them."""
    options = Options(level=level, prevalence=prevalence)
    return Evaluation(
        RowsInMemory(check_predictions(RowArguments.of(y, scores, None, **columns), options)),
        options,
    )


def samples(population, design, positives, prevalence, runs, rng):
    """The truth, two models, each row's sample, the design's options and x, for many samples."""
    size, options = round(positives / prevalence), {}
    run, site = np.arange(runs).repeat(size), 0.0
    if "clusters" in design:
        count = int(design.split()[0])
        shares = np.geomspace(1, 8 if "unequal" in design else 1, count)
        own = np.searchsorted(shares.cumsum() / shares.sum(), (np.arange(size) + 0.5) / size)
        options["cluster"] = cluster = run * count + np.tile(own, runs)
        site = SITE_SPREAD * rng.normal(size=runs * count)[cluster]
    a, b, risk, x = population.draw(rng, len(run), site)
    y, kept = rng.random(len(run)) < risk, slice(None)
    if design == "lognormal weights":
        options["sample_weight"] = rng.lognormal(0, 0.8, len(y))
    elif design in ("case-control weights", "stated prevalence"):
        kept = y | (rng.random(len(y)) < 0.4)
        weights = {"sample_weight": np.where(y, 1, 2.5)[kept]}
        options = weights if "weights" in design else {"prevalence": prevalence}
    return y[kept], {"a": a[kept], "b": b[kept]}, run[kept], options, x[kept]


def outcomes(population, design, positives, runs, level=0.95, stretch=1):
    """A row for each metric: its coverage, its median width, the share of samples that have an
    interval, and the share in which two models are told apart. They are equal unless the
    second's logits have a `stretch`."""
    rng = np.random.default_rng(positives)
    truth, prevalence = truths(population, "clusters" in design)
    y, scores, run, options, _ = samples(population, design, positives, prevalence, runs, rng)
    scores["b"] = scores["b"] if stretch == 1 else expit(stretch * logit(scores["b"]))
    each, rows = evaluation(y, scores, level, by={"run": run}, **options), []
    for one in truth:
        each.plan.compare([("a", "b")], one, "run")
    for one, value in truth.items():
        ends = np.array([(own.low, own.high) for own in each.estimates("a", [one], "run")[0]])
        low, high = ends[~np.isnan(ends).any(axis=1)].T
        (tests,) = each.differences([("a", "b")], one, "run")
        alarms = np.mean([p_value < 1 - level for _, p_value in tests])
        covered = np.mean((low <= value) & (value <= high))
        rows.append([covered, np.median(high - low), len(low) / runs, alarms])
    return np.array(rows)


def alarms(population, rows, runs):
    """The share of samples that get the finding `poor-calibration`."""
    rng, found = np.random.default_rng(rows), 0
    for _ in range(runs):
        x = population.spread * rng.normal(size=rows)
        y = rng.random(rows) < expit(population.centre + population.shift + population.slope * x)
        report = rs.evaluate(y, expit(population.centre + x))
        found += any(one.code == "poor-calibration" for one in report.findings)
    return found / runs


def band_coverage(population, design, positives, runs):
    """How often the smooth curve's band holds the truth a tenth, half and nine tenths along it."""
    rng, held = np.random.default_rng(positives), []
    _, prevalence = truths(population, "clusters" in design)
    sites = ("clusters" in design) * SITE_SPREAD * ndtri((np.arange(50) + 0.5) / 50)[:, None]
    for _ in range(runs):
        y, _, _, options, x = samples(population, design, positives, prevalence, 1, rng)
        sweep = rs.sweep(y, expit(population.centre + x), pos_label=True, **options)
        if curve := rs.calibration(sweep).smooth_curve():
            at = [10, 50, 90]
            risk = population.risk(logit(curve.predicted[at]) - population.centre, sites).mean(0)
            held.append((curve.low[at] <= risk) & (risk <= curve.high[at]))
    return np.mean(held)


def _table(head, rows):
    print("\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows]), "\n")


def _span(shares):
    return f"{100 * np.min(shares):.1f} to {100 * np.max(shares):.1f}"


def powers(runs):
    """For each size, how often a model is told from one whose logits are half as large again."""
    populations, sizes = REPORTED
    for k in sizes:
        own = [outcomes(p, "independent", k, runs, stretch=1.5)[:, 3] for p in populations]
        yield [str(k), *map(_span, np.transpose(own))]


def main(runs=1000):
    populations, sizes = REPORTED
    cells = list(itertools.product(populations, sizes))
    found = {d: np.array([outcomes(p, d, k, runs) for p, k in cells]) for d in DESIGNS}
    rows = [
        [d, *map(_span, own[..., 0].T), f"{100 * own[..., 3].max():.1f}"]
        for d, own in found.items()
    ]
    _table(["Coverage, %", *METRICS, "Most false alarms, %"], rows)
    plain = found["independent"].reshape(len(populations), len(sizes), -1, 4)
    rows = [
        [str(k), *(f"{w:.3f}" for w in np.median(own[..., 1], axis=0)), f"{own[:, 0, 2].min():.0%}"]
        for k, own in zip(sizes, plain.swapaxes(0, 1), strict=True)
    ]
    _table(["Positives", *METRICS, "Least share with a slope"], rows)
    _table(["Power, %", *METRICS], powers(runs))
    rows = []
    for level in (0.9, 0.99):
        own = np.array([outcomes(p, d, 25, runs, level) for p in populations for d in DESIGNS])
        rows.append([f"{level:.0%}", *map(_span, own[..., 0].T), f"{100 * own[..., 3].max():.1f}"])
    _table(["Level", *METRICS, "Most false alarms, %"], rows)
    designs = "independent", "lognormal weights", "8 unequal clusters"
    rows = [
        [d, *(_span([band_coverage(p, d, k, runs // 4) for p in populations]) for k in sizes)]
        for d in designs
    ]
    _table(["Smooth curve's coverage, %", *(f"{k} positives" for k in sizes)], rows)
    counts = 100, 300, 1000, 5000
    rows = [
        [name, *(f"{alarms(population, count, runs // 2):.1%}" for count in counts)]
        for name, population in FINDINGS.items()
    ]
    _table(["`poor-calibration`", *(f"{count:,} rows" for count in counts)], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
