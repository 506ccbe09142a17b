"""How often the default intervals cover and the default tests cry wolf, over a grid of settings.

The corrections were tuned on `grid(1, 24)`. This reports on another.
"""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from harness import row
from simulations.populations import DESIGNS, Setting, grid

from rocsolid.measures.registry import measure

METRICS = (
    *("roc_auc", "average_precision", "recall", "specificity", "precision", "f1", "mcc"),
    *("accuracy", "brier", "log_loss"),
)
TESTED = ("roc_auc", "average_precision", "accuracy", "f1", "precision", "recall")
PLAIN = {"roc_auc": "delong-logit", "average_precision": "influence-logit"}
LEVELS = (0.9, 0.95, 0.99)
_PAIRS = [("a", "b"), ("a", "worse")]


class Covering(NamedTuple):
    """The percentage of intervals that hold the truth, their median width, and the percentage of
    samples that have none."""

    coverage: float
    width: float
    lacking: float


class Testing(NamedTuple):
    """Percentages: of equal models told apart, of worse ones found, and of intervals that hold the
    true difference from the worse."""

    false_alarms: float
    power: float
    coverage: float


class Results(NamedTuple):
    """By metric. `plain` is for the areas' intervals on the logit scale alone."""

    intervals: dict[str, Covering]
    plain: dict[str, Covering]
    tests: dict[str, Testing]


def _covering(low: Any, high: Any, truth: float) -> Covering:
    given = low <= high
    held = (low[given] <= truth + 1e-9) & (truth - 1e-9 <= high[given])
    return Covering(100 * held.mean(), np.median((high - low)[given]), 100 * (1 - given.mean()))


def simulated(
    setting: Setting, runs: int, seed: int, levels: Sequence[float]
) -> dict[float, Results]:
    """The results at each level, all on the same samples."""
    evaluation = setting.samples(runs, np.random.default_rng(seed))
    asked = {name: evaluation.plan.estimate("a", measure(name), "run").measure for name in METRICS}
    for name in TESTED:
        evaluation.plan.compare(_PAIRS, measure(name), "run")
    statistics = evaluation.statistics("run")
    truth, worse = setting.truth(METRICS), setting.truth(TESTED, setting.worse_auc)

    def interval(name: str, level: float, method: str | None = None) -> Covering:
        one = asked[name]
        found = one.metric.intervals([one], statistics, "a", level, method)[0]
        low, high = np.minimum(found.low, found.value), np.maximum(found.high, found.value)
        return _covering(low.clip(one.metric.low), high.clip(max=one.metric.high), truth[name])

    def test(name: str, level: float) -> Testing:
        found = asked[name].metric.test(asked[name], statistics, _PAIRS, level)
        alarms, power = 100 * (found.p_value < 1 - level).mean(axis=1)
        held = _covering(found.low[1], found.high[1], truth[name] - worse[name])
        return Testing(alarms, power, held.coverage)

    return {
        level: Results(
            {name: interval(name, level) for name in METRICS},
            {name: interval(name, level, method) for name, method in PLAIN.items()},
            {name: test(name, level) for name in TESTED},
        )
        for level in levels
    }


def _table(title: str, first: str, rows: dict[str, Sequence[str]]) -> None:
    print(f"\n### {title}\n")
    row(first, *(design.capitalize() for design in DESIGNS))
    row("---", *["--:"] * len(DESIGNS))
    for name, cells in rows.items():
        row(name, *cells)


def _spread(values: Any) -> str:
    return f"{np.median(values):.1f} ({min(values):.0f}–{max(values):.0f})"


def main(runs: int) -> None:
    """Print the tables. A cell has the median of a design's settings, and their range."""
    settings = grid(2, 24)
    found = [simulated(one, runs, 1000 + at, LEVELS) for at, one in enumerate(settings)]

    def cells(read: Any, level: float = 0.95, show: Any = _spread) -> list[str]:
        pairs = list(zip(settings, found, strict=True))
        return [show([read(own[level]) for one, own in pairs if one.design == d]) for d in DESIGNS]

    def median(values: Any) -> str:
        return f"{np.median(values):.2f}"

    titles = {name: measure(name).title for name in METRICS}
    _table(
        "Coverage at 95%",
        "Metric",
        {titles[n]: cells(lambda r, n=n: r.intervals[n].coverage) for n in METRICS},
    )
    rows = {}
    for n, method in PLAIN.items():
        rows[f"{titles[n]}: median width"] = cells(lambda r, n=n: r.intervals[n].width, show=median)
        rows[f"Width over that of `{method}`"] = cells(
            lambda r, n=n: r.intervals[n].width / r.plain[n].width, show=median
        )
        rows[f"Coverage of `{method}`"] = cells(lambda r, n=n: r.plain[n].coverage)
    rows["Recall: median width"] = cells(lambda r: r.intervals["recall"].width, show=median)
    rows["Samples with no interval for the AUC"] = cells(lambda r: r.intervals["roc_auc"].lacking)
    _table("Widths, and the intervals without corrections", "", rows)
    _table(
        "Coverage at other levels",
        "Metric, level",
        {
            f"{titles[n]}, {level:.0%}": cells(lambda r, n=n: r.intervals[n].coverage, level)
            for n in ("roc_auc", "average_precision", "recall", "f1")
            for level in (0.9, 0.99)
        },
    )
    for title, field in (
        ("False alarms at 5%", "false_alarms"),
        ("Power", "power"),
        ("Coverage of a difference", "coverage"),
    ):
        _table(
            title,
            "Test",
            {
                titles[n]: cells(lambda r, n=n, field=field: getattr(r.tests[n], field))
                for n in TESTED
            },
        )
    each = np.array([[own[0.95].intervals[n].coverage for n in METRICS] for own in found])
    alarms = np.array([[own[0.95].tests[n].false_alarms for n in TESTED] for own in found])
    print(
        f"\nOf {each.size:,} pairs of a setting and a metric, {(each < 92).sum()} cover under 92% "
        f"and {(each > 98.5).sum()} over 98.5%. Of {alarms.size} tests, {(alarms > 7).sum()} raise "
        "over 7% false alarms."
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
