"""The HTML report, in a real Chromium."""

import contextlib
import os
import shutil
from pathlib import Path

import brute
import numpy as np
import pytest
from brute import close
from scipy import special

import rocsolid as rs
from rocsolid.results.text import decimal
from rocsolid.summaries.summary import wrap

Y, LOGIT = brute.binormal(np.random.default_rng(0), 400, 1600, 1.5)
P = special.expit(LOGIT - 1)
HOSTILE = "</script><img src=//x.invalid onerror=alert(1)>\"'&$x$"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if path is None:
        pytest.skip("no Chromium is on the PATH")
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]
    with (
        playwright.sync_playwright() as driver,
        contextlib.closing(driver.chromium.launch(executable_path=path, args=quiet)) as opened,
    ):
        yield opened


@pytest.fixture
def show(browser, tmp_path):
    """Open a report. Afterwards, nothing may have gone wrong and nothing been requested."""
    trouble = []

    def opened(report, html=None, **options):
        file = tmp_path / "page.html"
        file.write_text(html, "utf-8") if html else report.to_html(file)
        page = stack.enter_context(
            contextlib.closing(browser.new_context(offline=True, **options))
        ).new_page()
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on(
            "request", lambda r: r.url.startswith(("data:", file.as_uri())) or trouble.append(r.url)
        )
        page.goto(file.as_uri())
        return page

    with contextlib.ExitStack() as stack:
        yield opened
    assert trouble == []


def check_against_python(page, sweep):
    sign, threshold = page.inner_text("#rule").split()
    cm = sweep.at(float(threshold), strict=sign in "<>")
    shown = [
        float(page.inner_text(f"#{cell}").replace(",", "")) for cell in ("tn", "fp", "fn", "tp")
    ]
    assert shown == pytest.approx(
        cm.matrix.ravel(), abs=0 if cm.matrix.dtype.kind == "i" else 0.051
    )
    for cell in page.locator("[data-metric]").all():
        name = cell.get_attribute("data-metric")
        value = np.nan if cell.inner_text() == "n/a" else float(cell.inner_text())
        assert value == pytest.approx(cm.metric(name), abs=0.00051, nan_ok=True), name
    return cm


def position(page, kind, shape, number=0):
    """Where a mark is drawn, in the figure's data units, judged by the drawn ticks at 0 and 1."""
    figure = page.locator(f'figure[data-kind="{kind}"]').first
    box = (
        figure.locator(f"{shape}.mark")
        .nth(number)
        .evaluate("e => e.getBBox().x + e.getBBox().width / 2")
    )
    zero, one = (
        float(figure.locator("text", has_text=text).first.get_attribute("x"))
        for text in ("0.0", "1.0")
    )
    return (box - zero) / (one - zero)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sample_weight": np.arange(2000) % 3 + 0.5},
        {"prevalence": 0.01},
        {"lower_is_positive": True, "strict": True},
    ],
    ids=["plain", "weighted", "restated", "reversed"],
)
def test_the_control_gives_pythons_numbers(show, options):
    scores = 1 - P if "lower_is_positive" in options else P
    report = rs.evaluate(Y, scores, **options)
    page, sweep = show(report), wrap(rs.Sweep, report._state.source.sweep("model", None))
    assert check_against_python(page, sweep).matrix == close(report.models["model"].confusion, 1e-9)
    last = int(page.get_attribute("#threshold", "max"))
    for place in (0, last, last // 3, last - 40):
        page.fill("#threshold", str(place))
        cm = check_against_python(page, sweep)
        assert position(page, "roc", "circle") == pytest.approx(cm.fpr(), abs=1e-3)
    assert position(page, "pr", "circle") == pytest.approx(cm.recall(), abs=1e-3)
    threshold = float(page.inner_text("#rule").split()[1])
    assert position(page, "distributions", "line") == pytest.approx(threshold, abs=1e-3)
    page.focus("#threshold")
    page.keyboard.press("ArrowLeft")
    assert float(page.inner_text("#rule").split()[1]) < threshold
    page.click("#reset")
    assert page.inner_text("#rule").endswith(" 0.5")


def test_costs_and_prevalence_give_pythons_threshold(show):
    page = show(rs.evaluate(Y, {"first": P**2, "second": P}))
    page.select_option("#model", label="second")
    for field, value in (("#cost-fp", "2"), ("#cost-fn", "150"), ("#prevalence", "1.5")):
        page.fill(field, value)
    choice = rs.choose_threshold(rs.sweep(Y, P).at_prevalence(0.015), costs={"fp": 2, "fn": 150})
    assert (
        f"≥ {choice.threshold!r}: expect precision {decimal(choice.confusion.precision())}"
        in page.inner_text("#advice")
    )
    page.click("#use-best")
    assert check_against_python(page, rs.sweep(Y, P)) == rs.sweep(Y, P).at(choice.threshold)
    page.fill("#prevalence", "")
    assert page.is_disabled("#use-best")


def every_kind():
    y, p = brute.multiclass(np.random.default_rng(0), 300, 3)
    names = [HOSTILE, "猫", "b"]
    return {
        "binary": lambda: rs.evaluate(
            np.array(names)[Y],
            {HOSTILE: P, "b": LOGIT},
            pos_label="猫",
            by={HOSTILE: np.array(names)[np.arange(2000) % 3]},
            ids=[HOSTILE] * 2000,
            require="f1>0.9",
        ),
        "multiclass": lambda: rs.evaluate(np.array(names)[y], p, labels=names),
        "multilabel": lambda: rs.evaluate(np.eye(3)[y] + (p > 0.6) > 0, p, labels=names),
        "labels only": lambda: rs.evaluate(np.array(names)[y], y_pred=np.array(names)[p.argmax(1)]),
        "one class": lambda: rs.evaluate([HOSTILE] * 2, [0.2, np.inf], pos_label=HOSTILE),
    }


@pytest.mark.parametrize("kind", every_kind())
def test_every_kind_of_report_is_whole_escaped_and_fits_a_phone(show, kind):
    report = every_kind()[kind]()
    html = report.to_html()
    for scripts in (True, False):
        page = show(
            report, html, java_script_enabled=scripts, viewport={"width": 360, "height": 700}
        )
        assert page.inner_text("h1") == report.verdict
        assert HOSTILE in page.inner_text("main")
        assert page.locator("img").count() == 0
        assert page.locator("figure svg").count() == page.locator("figcaption").count() > 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.locator("input:visible").count() == 4 * (scripts and kind == "binary")


def test_the_page_works_inside_a_notebooks_frame(show):
    frame = show(None, rs.evaluate(Y, P)._repr_html_()).frames[1]
    frame.fill("#threshold", "0")
    assert frame.inner_text('[data-metric="recall"]') == "1.000"


def test_the_page_tells_averages_apart_where_their_methods_differ():
    page = rs.evaluate([0, 1, 2, 2, 1, 0], y_pred=[0, 1, 2, 1, 1, 2]).to_html()
    before, _, after = page.partition("; delta-wilson-adjusted for ")
    assert "F1 (micro)" in before.rpartition("wilson for ")[2]
    assert "F1 (macro)" in after.partition("<")[0]


@pytest.mark.slow
def test_the_page_is_small_at_any_size():
    y, logit = brute.binormal(np.random.default_rng(0), 1_000_000, 1_000_000)
    assert (
        len(rs.evaluate(y, special.expit(logit), sample_weight=logit**2).to_html().encode())
        < 600_000
    )


def test_a_failed_write_leaves_the_old_page(run, monkeypatch):
    Path("a.csv").write_text("label,pred\na,a\nb,a\n")
    Path("page.html").write_text("old")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    outcome = run("report", "a.csv", "--html", "page.html")
    assert (outcome.status, "No space left" in outcome.err) == (2, True)
    assert (sorted(os.listdir()), Path("page.html").read_text()) == (["a.csv", "page.html"], "old")
    assert "overwrite the input" in run("report", "a.csv", "--html", "a.csv").err
