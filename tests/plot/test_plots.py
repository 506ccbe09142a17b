import io
import os
import warnings
from pathlib import Path

import brute
import matplotlib as mpl
import numpy as np
import pytest
from brute import close
from hypothesis import given, settings
from matplotlib.figure import Figure
from paths import DATA
from scipy import special

import rocsolid as rs
from rocsolid import plot
from rocsolid.analysis.curves import class_histograms, thinned
from rocsolid.plot import lettering
from rocsolid.plot.series import single

Y, LOGIT = brute.binormal(np.random.default_rng(0), 60, 90, 1.5)
P = special.expit(LOGIT - 0.75)
CLEAN = DATA / "layouts" / "clean.csv"
OF_ONE_MODEL = sorted(
    {*plot.__all__} - {"critical_difference", "differences", "drift", "gaps", "weak_slices"}
)
CURVES = [plot.roc, plot.pr, plot.det, plot.gain, plot.lift, plot.net_benefit, plot.reliability]


def new_axes(size=5):
    return Figure(figsize=(size, size), layout="constrained").add_subplot()


def rendered(ax):
    ax.figure.savefig(io.BytesIO(), format="png", dpi=40)
    return [text.get_text() for text in ax.figure.findobj(mpl.text.Text)]


@pytest.mark.parametrize("function", [getattr(plot, name) for name in OF_ONE_MODEL])
def test_each_figure_draws_on_the_axes_given_and_changes_no_setting(function):
    before, ax = dict(mpl.rcParams.copy()), new_axes()
    assert function(rs.evaluate(Y, P), ax=ax) is ax
    assert ax.get_xlabel() in rendered(ax)
    assert {
        k: v for k, v in mpl.rcParams.copy().items() if k != "backend"
    }.items() <= before.items()


def test_without_axes_a_figure_is_made():
    from matplotlib import pyplot

    ax = plot.roc(rs.sweep(Y, P))
    assert pyplot.gcf() is ax.figure
    pyplot.close(ax.figure)


@pytest.mark.parametrize("function", CURVES)
def test_the_curves_take_every_kind_of_summary(function):
    y, p = brute.multiclass(np.random.default_rng(0), 200, 8)
    for source in (
        rs.sweep(Y, P),
        {"a": rs.sweep(Y, P), "b": rs.sweep(Y, P**2)},
        rs.class_sweeps(y, p),
        rs.evaluate(y, p),
    ):
        ax = function(source, ax=new_axes())
        assert len(ax.lines) > 1
        assert rendered(ax)


def test_roc_and_pr_show_the_numbers_that_they_claim():
    sw = rs.sweep(Y, P.round(1))
    ax = plot.roc(sw, threshold=0.5, ax=new_axes())
    _, curve, point = ax.lines
    assert np.trapezoid(curve.get_ydata(), curve.get_xdata()) == close(sw.roc_auc())
    assert point.get_xydata() == close([[sw.at(0.5).fpr(), sw.at(0.5).recall()]])
    found = rs.interval(sw, "roc_auc")
    assert f"{found.value:.3f} [{found.low:.3f}, {found.high:.3f}]" in rendered(ax)
    assert len(ax.collections) == 1
    ax = plot.pr(sw, ax=new_axes())
    (steps,) = (line for line in ax.lines if line.get_drawstyle() == "steps-pre")
    assert np.diff(steps.get_xdata()) @ steps.get_ydata()[1:] == close(sw.average_precision())
    assert "guessing: 0.4" in rendered(ax)


@pytest.mark.parametrize("function", [*CURVES, plot.intervals])
def test_one_model_of_a_dict_is_drawn_alone(function):
    sweeps = {"older": rs.sweep(Y, P**2), "newer": rs.sweep(Y, P)}
    texts = " ".join(rendered(function(sweeps, model="newer", ax=new_axes())))
    assert "newer" in texts and "older" not in texts
    with pytest.raises(rs.InputError, match="newest"):
        function(sweeps, model="newest", ax=new_axes())


def test_the_matrix_has_its_margins():
    ax = plot.confusion(rs.Confusion([[60, 12], [15, 26]], ["Good", "Poor"]), ax=new_axes())
    cells = {text.get_position(): text.get_text() for text in ax.texts}
    assert [cells[at] for at in ((1, 0), (2, 1), (1, 2), (2, 2))] == [
        "12",
        "0.63",
        "0.68",
        "accuracy\n0.76",
    ]


def test_many_classes_are_cut_to_what_fits():
    y, p = brute.multiclass(np.random.default_rng(0), 2000, 100)
    cm = rs.confusion(y, p.argmax(1))
    assert len(plot.confusion(cm, ax=new_axes(14)).get_yticks()) == 101
    small = plot.confusion(cm, ax=new_axes(4))
    assert len(small.get_yticks()) < 40
    assert "of 100" in small.get_title()
    assert len(plot.roc(rs.class_sweeps(y, p), ax=new_axes()).get_legend().get_texts()) == 7


@pytest.mark.parametrize(("metric", "end"), [("accuracy", "lowest"), ("error_rate", "highest")])
def test_of_many_slices_the_worst_are_shown(metric, end):
    site, row = np.divmod(np.arange(5000), 100)
    report = rs.evaluate(row % 2, y_pred=(row % 2) ^ (row < site), by={"site": site})
    ax = plot.intervals(report, metric, by="site", ax=new_axes())
    assert [int(tick.get_text()) for tick in ax.get_yticklabels()] == [*range(49, 9, -1)]
    assert ax.get_ylabel() == f"site (40 {end} of 50)"


def test_estimates_may_be_of_a_metric_that_reports_lack():
    ndcg = rs.ranking([[1, 0], [0, 1]], [[0.9, 0.2], [0.8, 0.3]]).metrics["ndcg(k=10)"]
    assert "ndcg(k=10)" in plot.intervals({"a": ndcg}, "ndcg(k=10)", ax=new_axes()).get_xlabel()


def test_names_stay_text():
    names = ["$\\nosuch{$", "_hidden"]
    report = rs.evaluate(
        np.array(names)[Y], dict.fromkeys(names, P), pos_label=names[1], by={names[0]: Y}
    )
    for function in (plot.roc, plot.pr, plot.det, plot.reliability, plot.intervals):
        shown = "".join(rendered(function(report, ax=new_axes())))
        assert all(name in shown for name in names)
    for function in (plot.confusion, plot.distributions, plot.thresholds):
        assert names[0] in "".join(rendered(function(report, model=names[0], ax=new_axes())))
    assert names[0] in rendered(plot.intervals(report, "recall", by=names[0], ax=new_axes()))


def test_chinese_names_use_an_installed_font():
    if lettering._cjk_font() is None:
        pytest.skip("no CJK font is installed")
    assert "猫" in rendered(plot.confusion(rs.confusion(["猫", "狗"], ["猫", "猫"]), ax=new_axes()))


def test_a_missing_font_is_named_once(monkeypatch):
    monkeypatch.setattr(lettering, "_cjk_font", lambda: None)
    lettering._say_which_font.cache_clear()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert "\\u732b" in rendered(
            plot.confusion(rs.confusion(["猫", "狗"], ["猫", "猫"]), ax=new_axes())
        )
    assert ["Noto Sans CJK" in str(warning.message) for warning in caught] == [True]


def drawn(sweep):
    return single(sweep, None, None).curve


@pytest.mark.parametrize("kind", ["distinct", "lumpy", "weighted"])
def test_thinning_changes_nothing_that_shows(kind):
    rng = np.random.default_rng(0)
    y, s = brute.binormal(rng, 20_000, 1_000_000, 2.5)
    s = np.where((s > 1) & (s < 2), s.round(1), s) if kind == "lumpy" else s
    sw = rs.sweep(y, s, sample_weight=rng.random(len(y)) if kind == "weighted" else None)
    whole, thin = sw.table("fpr", "tpr", "precision"), thinned(drawn(sw))
    assert len(thin.tp) < 4000
    kept = len(whole) - 1 - whole.threshold[::-1].searchsorted(thin.scores)
    fpr, tpr = thin.fp / thin.total.neg, thin.tp / thin.total.pos
    precision = thin.tp / (thin.tp + thin.fp)
    assert thin.tp == close(whole.tp[kept], 1e-9)
    assert thin.fp == close(whole.fp[kept], 1e-9)
    along = np.interp(whole.fpr + whole.tpr, np.append(0, fpr + tpr), np.append(0, tpr))
    assert np.abs(along - whole.tpr).max() < 0.002
    assert (
        np.abs(precision[kept.searchsorted(np.arange(len(whole)))] - whole.precision)[
            whole.tp > 50
        ].max()
        < 0.03
    )
    assert set(whole.fp[whole.fp < 10].round(6)) <= {0, *thin.fp.round(6)} or kind == "weighted"


@pytest.mark.slow
@settings(max_examples=25)
@given(brute.rows(both_classes=True, types=("f8", "f2", "i8")))
def test_any_scores_can_be_drawn(rows):
    sw = rs.sweep(rows.y, rows.s, sample_weight=rows.w)
    _, positive, negative = class_histograms(drawn(sw))
    assert [positive.sum(), negative.sum()] == close([1, 1])
    for function in (plot.distributions, plot.thresholds):
        assert rendered(function(sw, threshold=rows.s[0], ax=new_axes()))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("form", "magic"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_the_command_writes_the_figures(run, form, magic):
    Path("a.csv").write_text("label,pred,../x\na,a,1\nb,a,2\n")
    source = [CLEAN] if form == "png" else ["a.csv", "--by", "../x"]
    assert run("report", *source, "--plots", "out", "--plot-format", form).status == 0
    assert len(os.listdir("out")) == (10 if form == "png" else 3)
    assert all(file.read_bytes().startswith(magic) for file in Path("out").iterdir())
