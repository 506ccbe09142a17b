"""Figures in Chinese, and the colours that stand for models and classes."""

import io
import re
import warnings

import brute
import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text
from scipy import special

import rocsolid as rs
from rocsolid import plot
from rocsolid.plot import gallery, lettering, style

Y, LOGIT = brute.binormal(np.random.default_rng(0), 300, 500, 1.5)
P = special.expit(LOGIT - 0.75)
ROW = np.arange(800)
needs_a_font = pytest.mark.skipif(not lettering._cjk_font(), reason="no CJK font is installed")


def new_axes():
    return Figure().add_subplot()


def texts(ax):
    """Drawing warns of any character that its font lacks, and a warning fails the test."""
    ax.figure.savefig(io.BytesIO(), format="png", dpi=30)
    return " ".join(text.get_text() for text in ax.figure.findobj(Text) if text.get_visible())


def reports():
    """Between them they have every figure, and no name with a Latin letter."""
    months = [f"2026-0{1 + n % 4}" for n in ROW]
    y, p = brute.multiclass(np.random.default_rng(0), 300, 8)
    rows = np.arange(2000)
    said = rows % 2 * np.where(rows >= 1500, rows % 7 > 3, rows % 7 > 0)
    table = {"dataset": ROW % 3, "label": Y, "甲": P, "乙": P.round(1)}
    by = {"月": months, "地": ROW % 3}
    yield rs.evaluate(Y, {"甲": P, "乙": P.round(1)}, by=by, lang="zh")
    yield rs.evaluate(y, {"甲": p, "乙": p[::-1]}, lang="zh")
    yield rs.evaluate(np.eye(8)[y] + (p > 0.3) > 0, p, lang="zh")
    yield rs.evaluate(rows % 2, y_pred=said, find_slices={"龄": rows // 25}, lang="zh")
    yield rs.evaluate(Y, y_pred=P > 0.5, confidence=abs(P - 0.5), lang="zh")
    yield rs.compare(table, dataset="dataset", score=["甲", "乙"], lang="zh")


@needs_a_font
@pytest.mark.slow
def test_no_figure_of_a_chinese_report_has_english_in_it():
    kinds = set()
    for report in reports():
        for exhibit in gallery.exhibits(report, gallery.scored(report)):
            kinds.add(exhibit.kind)
            words = set(re.findall(r"[A-Za-z]{2,}|\\u", texts(exhibit.on(Figure()))))
            assert words <= {"ROC", "AUC", "PSI", "Friedman", "dataset"}, exhibit.kind
    assert kinds == set(gallery.KINDS)


@needs_a_font
def test_lang_overrules_the_reports_own():
    chinese = rs.evaluate(Y, P, lang="zh")
    assert plot.pr(chinese, ax=new_axes()).get_ylabel() == "精确率"
    assert plot.pr(source=chinese, ax=new_axes()).get_ylabel() == "精确率"
    assert plot.pr(chinese, ax=new_axes(), lang="en").get_ylabel() == "Precision"
    assert plot.pr(rs.sweep(Y, P), ax=new_axes(), lang="zh").get_ylabel() == "精确率"
    with pytest.raises(rs.InputError, match="lang"):
        plot.pr(chinese, ax=new_axes(), lang="fr")


def test_without_a_font_figures_are_in_english_and_say_why_once(monkeypatch):
    monkeypatch.setattr(lettering, "_cjk_font", lambda: None)
    lettering._say_that_it_is_english.cache_clear()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for draw in (plot.pr, plot.roc):
            assert "Recall" in texts(draw(rs.sweep(Y, P), ax=new_axes(), lang="zh"))
    assert ["Install Noto Sans CJK" in str(warning.message) for warning in caught] == [True]


def colours(ax):
    return {to_hex(line.get_color()) for line in ax.lines} - {style.MUTED, "#000000"}


@pytest.mark.parametrize(
    "draw", [plot.roc, plot.gain, plot.det, plot.reliability, plot.net_benefit, plot.thresholds]
)
def test_a_model_keeps_its_colour_when_drawn_alone(draw):
    report = rs.evaluate(Y, {"first": LOGIT, "second": P})
    assert colours(draw(report, model="second", ax=new_axes())) == {style.COLOURS[1]}


def test_a_class_keeps_its_colour_whatever_its_rank_and_no_model_has_it():
    y, p = brute.multiclass(np.random.default_rng(0), 300, 3)
    for spoilt in range(3):
        scores = np.where(np.arange(3) == spoilt, p[::-1], p)
        weakest = plot.roc(rs.class_sweeps(y, scores), ax=new_axes()).lines[1]
        assert weakest.get_color() == style.CLASS_COLOURS[spoilt]
    assert not {*style.CLASS_COLOURS, style.WRONG} & {*style.COLOURS}
