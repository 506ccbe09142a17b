import dataclasses
import io
import itertools
import math
from pathlib import Path
from types import SimpleNamespace

import matplotlib as mpl
import numpy as np
import pytest
from brute import close
from matplotlib.figure import Figure
from scipy import special
from sklearn.metrics import roc_auc_score

import rocsolid as rs
from rocsolid import plot
from rocsolid.plot import comparisons, gallery
from rocsolid.render.page.build import draw
from rocsolid.results.leaderboard import ComparisonData, Ranks, Standing
from rocsolid.results.report import ReportData

Y = np.arange(300) % 2
NAN = math.nan


def scores(strengths):
    rng = np.random.default_rng(0)
    return {
        name: special.expit(rng.normal(size=len(Y)) + strength * (Y - 0.5))
        for name, strength in strengths.items()
    }


SCORES = scores({"weak": 0.3, "best": 2.6, "good": 1.5, "alike": 1.4})
REPORT = rs.evaluate(Y, SCORES, by={"site": np.arange(300) % 3})


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class StandIn(ComparisonData):
    _state: object
    get: object


def comparison(report, over=None):
    """A comparison with a report's numbers. With `over`, it has a schema and no rows."""
    values = {name: one.metrics["roc_auc"].value for name, one in report.models.items()}
    order = sorted(values, key=values.get, reverse=True)
    count = len(order)
    ranks = Ranks(
        "roc_auc",
        {name: 1 + 0.1 * (count - 1) + 0.8 * at for at, name in enumerate(order)},
        tuple("abcdefg"),
        ("h",),
        9.0,
        0.02,
        tuple(tuple(order[at : at + 2 + count // 4]) for at in range(0, count * 3 // 4, 2)),
    )
    return StandIn(
        **{field.name: getattr(report, field.name) for field in dataclasses.fields(ReportData)},
        over=over,
        leaderboard=tuple(
            Standing("roc_auc", name, at, values[name], NAN, NAN, NAN, NAN, None)
            for at, name in enumerate(order, 1)
        ),
        flips=None,
        ranks=(ranks,) if over == "datasets" else (),
        _state=SimpleNamespace(schema=report._state.schema) if over else report._state,
        get=report.get,
    )


def many(count, name="model {}"):
    strengths = {name.format(at): 0.5 + 2 * at / count for at in range(count)}
    return rs.evaluate(Y, scores(strengths), by={"site": np.arange(300) % 3})


def new_axes():
    return Figure(layout="constrained").add_subplot()


def rows_of(ax):
    """By each row's label: its value, its interval and its marker."""
    dots = {y: (x, line.get_marker()) for line in ax.lines[1:] for x, y in line.get_xydata()}
    bars = {a[1]: (a[0], b[0]) for lines in ax.collections for a, b in lines.get_segments()}
    return {
        label.get_text(): (dots.get(at, [None])[0], bars.get(at), dots.get(at, [None])[-1])
        for at, label in enumerate(ax.get_yticklabels())
    }


def test_differences_are_from_the_best_model():
    before, ax = dict(mpl.rcParams.copy()), new_axes()
    assert plot.differences(REPORT, ax=ax) is ax
    assert dict(mpl.rcParams.copy()) == before
    areas = {name: roc_auc_score(Y, score) for name, score in SCORES.items()}
    rows = rows_of(ax)
    assert ["best", *rows] == sorted(areas, key=areas.get, reverse=True)
    assert "each model − best" in ax.get_xlabel()
    for name, (value, ends, _) in rows.items():
        gap = REPORT.get("roc_auc", model=name, minus="best")
        assert [value, *ends] == close([areas[name] - areas["best"], gap.low, gap.high])


def test_the_verdicts_differ_in_shape():
    ax = plot.differences(REPORT, "auc", model="good", ax=new_axes())
    assert {name: row[2] for name, row in rows_of(ax).items()} == {
        "best": "^",
        "alike": "o",
        "weak": "v",
    }
    assert [text.get_text() for text in ax.get_legend().get_texts()] == [
        "better",
        "worse",
        "cannot tell",
    ]


def with_gaps(*gaps):
    return dataclasses.replace(REPORT, comparisons=tuple(rs.Comparison(*gap) for gap in gaps))


def test_the_lowest_loss_is_the_best():
    losses = {"weak": 0.7, "best": 0.2, "good": 0.3, "alike": 0.4}
    gaps = [(a, b, losses[a] - losses[b]) for a, b in itertools.combinations(losses, 2)]
    report = with_gaps(
        *(
            (a, b, "log_loss", gap, gap - 0.01, gap + 0.02, "t", 0, 0, b if gap > 0 else a, None)
            for a, b, gap in gaps
        )
    )
    ax = plot.differences(report, ax=new_axes())
    assert "lower is better" in ax.get_xlabel()
    assert [*rows_of(ax)] == ["good", "alike", "weak"]
    assert rows_of(ax)["good"] == (close(0.1), close((0.08, 0.11)), "v")


def test_what_is_not_judged_has_no_bar():
    report = with_gaps(
        ("weak", "best", "f1", NAN, NAN, NAN, None, NAN, NAN, None, "nothing is flagged"),
        ("best", "good", "f1", 0.2, 0.1, 0.3, "t", 0.001, 0.001, None, "tuned on these rows"),
    )
    assert [*rows_of(plot.differences(report, ax=new_axes())).items()] == [
        ("good (no interval)", (-0.2, None, "x")),
        ("weak (undefined)", (None, None, None)),
        ("alike (undefined)", (None, None, None)),
    ]


def test_two_models_get_a_row_for_each_metric():
    report = rs.evaluate(Y, {name: SCORES[name] for name in ("best", "weak")})
    ax = plot.differences(report, ax=new_axes())
    assert ax.get_xlabel().endswith("weak − best")
    assert [row[0] for row in rows_of(ax).values()] == [-c.difference for c in report.comparisons]
    assert [*rows_of(plot.differences(report, "roc_auc", ax=new_axes()))] == ["weak"]


def test_the_diagram_puts_each_name_and_bar_at_its_rank():
    report = comparison(REPORT, "datasets")
    ranks = dataclasses.replace(
        report.ranks[0],
        mean_ranks={"best": 1.25, "good": 2.0, "alike": 3.0, "weak": 3.75},
        groups=(("best", "good"), ("good", "alike", "weak")),
    )
    ax = plot.critical_difference(dataclasses.replace(report, ranks=(ranks,)), ax=new_axes())
    starts = {tuple(line.get_xydata()[-1]): line.get_xdata()[0] for line in ax.lines[:4]}
    assert {text.get_text(): starts[text.xy] for text in ax.texts} == {
        f"{name} ({rank:.2f})": rank for name, rank in ranks.mean_ranks.items()
    }
    first, second = ax.lines[4:]
    assert [[*first.get_xdata()], [*second.get_xdata()]] == [[1.25, 2], [2, 3, 3.75]]
    assert first.get_ydata()[0] != second.get_ydata()[0]
    assert "7 of 8 data sets, Friedman's p = 0.020" in ax.get_xlabel()


@pytest.mark.parametrize("count", [2, pytest.param(50, marks=pytest.mark.slow)])
def test_long_names_stay_apart_and_on_the_figure(count):
    report = comparison(many(count, "$\\a{{$ very long name, {}, that differs midway"), "datasets")
    for function, size, texts in (
        (plot.differences, comparisons.differences_size, lambda ax: ax.get_yticklabels()),
        (plot.critical_difference, comparisons.critical_difference_size, lambda ax: ax.texts),
    ):
        figure = Figure(size(report), layout="constrained")
        ax = function(report, ax=figure.add_subplot())
        figure.savefig(io.BytesIO(), format="png")
        boxes = [text.get_window_extent() for text in (*texts(ax), ax.xaxis.label)]
        assert len({text.get_text().split(" (")[0] for text in texts(ax)}) == len(texts(ax))
        assert all(figure.bbox.contains(*box.p0) and figure.bbox.contains(*box.p1) for box in boxes)
        assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plot.differences(rs.evaluate(Y, SCORES["best"])), "two or more models"),
        (lambda: plot.differences(REPORT, "npv"), "not compared on .npv.*roc_auc"),
        (lambda: plot.differences(REPORT, model="bets"), "bets"),
        (lambda: plot.critical_difference(REPORT), "over several data sets"),
        (lambda: plot.critical_difference(comparison(REPORT, "datasets"), "f1"), "not compared"),
    ],
)
def test_what_cannot_be_drawn_is_refused(call, message):
    with pytest.raises(rs.InputError, match=message):
        call()


@pytest.mark.parametrize(
    "name",
    sorted(
        {*plot.__all__}
        - {"critical_difference", "differences", "intervals", "gaps", "drift", "weak_slices"}
    ),
)
def test_means_have_no_curves(name):
    with pytest.raises(rs.InputError, match="means over runs"):
        getattr(plot, name)(comparison(REPORT, "runs"))


def kinds(report):
    return [one.kind for one in gallery.exhibits(report, gallery.scored(report))]


def test_the_exhibits_suit_the_comparison():
    plain = kinds(REPORT)
    assert "differences" not in plain
    assert kinds(comparison(REPORT)) == [*plain[:-3], "differences", "models", "slices", "gaps"]
    assert kinds(comparison(REPORT, "runs")) == ["differences", "models", "slices"]
    assert kinds(comparison(many(7))) == ["differences", "models", "slices"]
    assert "roc" in kinds(comparison(many(6)))
    assert "roc" in kinds(many(7))


def test_means_are_drawn_for_the_page_and_as_files(tmp_path):
    report, expected = comparison(REPORT, "datasets"), ["differences", "ranks", "models"]
    figures = draw(report, report)
    assert [one.exhibit.kind for one in figures.drawn] == [*expected, "slices"]
    assert figures.explorer is None
    crowded = comparison(many(13), "datasets")
    (ranks,) = draw(crowded, crowded).of("ranks")
    assert ranks.exhibit.wide
    assert not any(one.exhibit.wide for one in figures.drawn)
    paths = gallery.save_all(report, str(tmp_path), "svg")
    assert [Path(path).stem for path in paths] == [*expected, "slices-site"]


def test_the_intervals_of_a_comparison_start_with_the_best():
    report = comparison(many(8), "runs")
    order = [one.model for one in report.leaderboard]
    ax = plot.intervals(report, ax=new_axes())
    assert [label.get_text() for label in ax.get_yticklabels()] == order
    legend = plot.intervals(report, by="site", ax=new_axes()).get_legend()
    assert [text.get_text() for text in legend.get_texts()] == order[:6]
    assert legend.get_title().get_text() == "6 best of 8 by ROC AUC"
