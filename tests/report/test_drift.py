"""Trends over periods, and the finding of drift."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from paths import ROOT
from simulations import gaps_and_drift as simulation

import rocsolid as rs

MONTHS = np.array([f"2026-{month:02}" for month in range(1, 7)])


def drifts(report):
    return [one for one in report.findings if one.code == "drift"]


def course(prevalence=0.0, signal=0.0, offset=0.0, months=MONTHS, labels=False, **options):
    rng = np.random.default_rng(0)
    month = rng.integers(6, size=30_000)
    y = rng.random(len(month)) < 0.3 + prevalence * month
    scores = rng.normal(size=len(y)) + (2 + signal * month) * (y - 0.5) + offset * month
    given = {"y_pred": scores > 0} if labels else {"y_score": scores, "threshold": 0}
    return rs.evaluate(y, **given, by={"month": months[month]}, **options)


@pytest.mark.parametrize("more", [[], ["--threshold", "600"], ["--memory", "1KB"]])
def test_the_champion_fades_and_the_challenger_does_not(run, more):
    path = ROOT / "examples" / "fraud.csv"
    report = run("report", path, "--by", "date:month", "--format", "json", *more).json()
    (found,) = (one for one in report["findings"] if one["code"] == "drift")
    assert found["model"] == "champion_score"
    assert (found["numbers"]["cause"], found["numbers"]["worst"]) == ("ranking", "2026-04")


@pytest.mark.parametrize(
    ("change", "metric", "cause"),
    [
        ({"signal": -0.1}, "roc_auc", "ranking"),
        ({"offset": -0.1}, "recall", "scores"),
        ({"offset": 0.1}, "specificity", "scores"),
        ({"offset": -0.1, "labels": True}, "recall", "scores"),
        ({"signal": -0.1, "labels": True}, "recall", "unclear"),
        ({"prevalence": -0.04}, "precision", "prevalence"),
        ({"prevalence": 0.04}, "npv", "prevalence"),
        ({"signal": -0.1, "prevalence": -0.04}, "roc_auc", "ranking"),
    ],
)
def test_the_cause_is_told(change, metric, cause):
    report = course(**change)
    (found,) = drifts(report)
    assert [found.numbers[key] for key in ("metric", "cause", "worst")] == [
        metric,
        cause,
        "2026-06",
    ]
    assert ("prevalence" in found.message) == ("prevalence" in change)
    assert "unequal-errors" not in [one.code for one in report.findings]
    assert max(map(len, str(report).splitlines())) <= 80


def test_no_fall_is_no_drift():
    assert not drifts(course()) and not drifts(course(signal=0.1))
    assert not course(signal=-0.1, months=np.array([*"abcdef"])).trends


def test_a_stated_prevalence_does_not_move():
    rng = np.random.default_rng(0)
    month = rng.integers(6, size=9000)
    y = rng.random(9000) < 0.5 - 0.06 * month
    assert not drifts(rs.evaluate(y, rng.normal(size=9000) + y, by=MONTHS[month], prevalence=0.1))


def test_periods_stand_at_their_own_times():
    days = np.datetime64("2026-01-01") + np.array([0, 1, 2, 3, 4, 40])
    report = course(offset=-0.1, months=days)
    trend = next(one for one in report.trends if one.metric == "recall")
    values = [one.value for one in report["recall(each=month)"].values()]
    rows = [part.rows * part.prevalence for part in report.slices]
    line = np.polyfit([0, 1, 2, 3, 4, 40], values, 1, w=np.sqrt(rows))
    assert [trend.start, trend.end] == pytest.approx(np.polyval(line, [0, 40]))


def test_rows_with_no_date_are_not_the_latest():
    trend = course(signal=-0.1, months=np.array([*MONTHS[:5], None])).trends[0]
    assert trend.last == trend.worst == "2026-05"


@pytest.mark.parametrize(
    ("mix", "fading", "cause"), [(0.08, 0, "prevalence"), (0, 0.15, "ranking")]
)
def test_many_classes(mix, fading, cause):
    rng = np.random.default_rng(0)
    month = rng.integers(6, size=20_000)
    y = np.where(rng.random(len(month)) < 0.1 + mix * month, 2, rng.integers(2, size=len(month)))
    scores = (
        rng.normal(size=(len(y), 3)) + np.diag([3, 3, 1])[y] * (1 - fading * month / 2)[:, None]
    )
    (found,) = drifts(rs.evaluate(y, scores, by=MONTHS[month]))
    assert found.numbers["cause"] == cause


def test_a_cluster_to_a_period_and_one_class_periods():
    rng = np.random.default_rng(0)
    day = np.arange(3000) // 50
    y = (rng.random(3000) < 0.3) & (day != 7)
    scores = rng.normal(size=3000) + (2.5 - day / 30) * y
    report = rs.evaluate(y, scores, by={"period": day}, cluster=day)
    assert drifts(report)[0].numbers["metric"] == "roc_auc"


def test_the_figures_and_the_page():
    report = course(offset=-0.1)
    ax = rs.plot.drift(report, ax=Figure().subplots())
    (ring,) = (line for line in ax.lines if line.get_gid() == "worst")
    assert ring.get_ydata()[0] == report["recall(month=2026-06)"].value
    assert ax.get_xticklabels()[0].get_text() == "2026-01"
    page = report.to_html()
    assert all(words in page for words in ("Drift: month", "Population stability", "Trend by"))
    with pytest.raises(rs.InputError, match="slicing in time"):
        rs.plot.drift(course(months=np.array([*"abcdef"])))


def test_a_fall_is_mostly_found():
    assert simulation.raised(simulation.MOVING[0], 20)[1]["ranking"] >= 12
