"""Finding things on the page, in a real Chromium."""

import os
import re
from pathlib import Path

import brute
import numpy as np
import pytest
from pages import EXAMPLES, HOSTILE, LOGIT, P, Y, figure, fraud, middle, read_off, rule

import rocsolid as rs
from rocsolid.render.page import words

CLASSES, SCORES = brute.multiclass(np.random.default_rng(0), 900, 8)
PHONE = {"viewport": {"width": 360, "height": 700}}


def every_kind(lang="en"):
    y, p = brute.multiclass(np.random.default_rng(0), 300, 3)
    names = [HOSTILE, "猫", "b"]
    labels = np.array(names)
    table = {"label": Y, HOSTILE: P, "b": P.round(1), "part": np.arange(2000) % 4}
    return {
        "binary": lambda: rs.evaluate(
            labels[Y],
            {HOSTILE: P, "b": LOGIT},
            pos_label="猫",
            by={HOSTILE: labels[np.arange(2000) % 3]},
            ids=[HOSTILE] * 2000,
            require="f1>0.9",
            lang=lang,
        ),
        "multiclass": lambda: rs.evaluate(labels[y], p, labels=names, lang=lang),
        "multilabel": lambda: rs.evaluate(np.eye(3)[y] + (p > 0.6) > 0, p, labels=names, lang=lang),
        "labels only": lambda: rs.evaluate(labels[y], y_pred=labels[p.argmax(1)], lang=lang),
        "one class": lambda: rs.evaluate(
            [HOSTILE] * 2, [0.2, np.inf], pos_label=HOSTILE, lang=lang
        ),
        "folds": lambda: rs.compare(table, score=[HOSTILE, "b"], fold="part", lang=lang),
        "data sets": lambda: rs.compare(table, score=[HOSTILE, "b"], dataset="part", lang=lang),
    }


@pytest.mark.parametrize("kind", every_kind())
def test_every_kind_of_report_is_whole_escaped_and_fits_a_phone(show, kind):
    report = every_kind()[kind]()
    html = report.to_html()
    for scripts in (True, False):
        page = show(html, java_script_enabled=scripts, **PHONE)
        assert page.text_content("h1") == report.verdict
        assert HOSTILE in page.inner_text("main")
        assert page.locator("img").count() == 0
        assert page.locator("figure svg").count() == page.locator("figcaption").count()
        assert page.locator("figure, .matrix").count() > 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.locator("input:visible").count() == (6 if scripts and kind == "binary" else 0)
        ids = page.evaluate("[...document.querySelectorAll('[id]')].map(e => '#' + e.id)")
        links = page.evaluate("[...document.links].map(a => a.getAttribute('href'))")
        assert len(ids) == len({*ids}) and {*links} <= {*ids}
        assert page.locator(".points li:not(:has(a))").count() == 0
        heights = page.evaluate(
            "[...document.querySelectorAll('svg text')].map(text => "
            "parseFloat(getComputedStyle(text).fontSize) * text.ownerSVGElement.getScreenCTM().a)"
        )
        assert min(heights, default=10) >= 9


@pytest.mark.parametrize("kind", ["binary", "multiclass", "multilabel", "data sets"])
def test_a_chinese_page_has_no_english(show, kind):
    page = show(every_kind("zh")[kind](), "#threshold1=0.3&prevalence=2&goal=召回率至少 90%25")
    assert page.get_attribute("html", "lang") == "zh-Hans"
    page.evaluate("document.querySelectorAll('script, code').forEach(one => one.remove())")
    hints = page.locator("[aria-label], [title]").evaluate_all(
        "all => all.map(one => one.title + (one.ariaLabel ?? ''))"
    )
    text = " ".join([page.text_content("body"), *hints])
    assert "置信区间" in text
    pairs = re.findall(r"\b[A-Za-z]{2,} [a-z]{2,}\b", text)
    assert [pair for pair in pairs if pair not in HOSTILE] == []


def test_the_templates_and_the_script_use_just_the_words_that_there_are():
    folder = Path(words.__file__).parent
    templates, script = (
        "".join(path.read_text("utf-8") for path in folder.glob(pattern))
        for pattern in ("templates/*.html", "script/*.js")
    )
    assert {*re.findall(r"words\.(\w+)", templates)} == {*words.TEMPLATE}
    assert {*re.findall(r'say\("(\w+)"', script)} <= {*words.SCRIPT}
    assert [name for name in words.SCRIPT if not re.search(rf'"{name}"|\b{name}: /', script)] == []
    assert not re.search(r">[^<>{}%]*[A-Za-z]{2}[^<>{}%]*<", templates), "a word outside words.py"


def test_a_failed_gate_leads_looks_failed_and_links_to_its_row(show):
    page = show(fraud())
    failed, passed = page.locator(".points.failed li").all()
    assert "recall(each=month)" in failed.inner_text() and "roc_auc" in passed.inner_text()
    looks = "e => getComputedStyle(e, '::before').content"
    assert (failed.evaluate(looks), passed.evaluate(looks)) == ('"✕"', '"✓"')
    assert failed.bounding_box()["y"] < page.locator(".tiles").bounding_box()["y"]
    failed.locator("a").click()
    assert page.inner_text(".card.linked h3") == "By month: champion_score"
    assert page.inner_text("tr.linked th") == "2026-04"
    assert 40 < page.locator(".card.linked").bounding_box()["y"] < 80


def test_the_worst_period_and_the_weakest_class_are_named(show):
    month = np.arange(2000) % 4
    scores = np.where((month == 1) & (np.arange(2000) % 3 == 0), 1 - P, P)
    page = show(rs.evaluate(Y, scores, by={"month": [f"2026-0{n + 1}" for n in month]}))
    worst = rs.sweep(Y[month == 1], scores[month == 1]).roc_auc()
    assert f"is 2026-02: the ROC AUC is {worst:.3f}" in page.inner_text(".attention")
    said = np.where((CLASSES == 5) & (np.arange(900) % 3 > 0), 2, CLASSES)
    page = show(rs.evaluate(CLASSES, y_pred=said))
    point = page.locator(".attention li", has_text="The weakest class is 5")
    assert (
        f"taken for 2 ({(said != CLASSES).sum()} of {(CLASSES == 5).sum()})" in point.inner_text()
    )
    point.locator("a").click()
    assert page.inner_text("tr.linked th") == "5"


def test_tables_sort_by_any_column_and_keep_their_footer(show):
    sizes = {"a9": 1100, "a10": 95, "b": 805}
    groups = np.random.default_rng(5).permutation(np.repeat([*sizes], [*sizes.values()]))
    page = show(rs.evaluate(Y, P, by={"g": groups}))
    table = page.locator("#slices table")

    def click(column):
        table.locator("thead button").nth(column).click()
        *names, mean, sd = table.locator("tr > th[scope=row]").all_inner_texts()
        assert (mean, sd) == ("mean", "SD")
        return names

    first = table.locator("tbody th").all_inner_texts()
    assert [click(1), click(1), click(1)] == [["a10", "b", "a9"], ["a9", "b", "a10"], first]
    assert click(0) == ["a9", "a10", "b"]
    click(3)
    areas = [
        float(text.split()[0]) for text in table.locator("tbody td:nth-child(4)").all_inner_texts()
    ]
    assert areas == sorted(areas) and len({*areas}) == 3


def test_on_a_phone_a_wide_table_says_that_it_scrolls_and_keeps_its_first_column(show):
    page = show(fraud(), **PHONE)
    card = page.locator("#slices .card", has_text="By month: champion_score")
    name = card.locator("tbody th").first
    left = name.bounding_box()["x"]
    assert card.locator(".scrolls").is_visible()
    assert card.locator(".scroll").evaluate("e => (e.scrollLeft = 200, e.scrollLeft)") == 200
    assert name.bounding_box()["x"] == left
    assert figure(page, "roc").locator(".scrolls").is_hidden()


def test_a_phone_shows_the_worst_slice_and_the_line_of_no_difference(show):
    reports = {
        "weak-slices": rs.evaluate_table(EXAMPLES / "tickets.csv", find_slices=True),
        "differences": rs.compare(EXAMPLES / "breast_cancer.csv", fold="fold"),
    }
    for kind, report in reports.items():
        assert figure(show(report, **PHONE), kind).locator(".overflows").count() == 0


def test_on_a_desktop_the_table_of_classes_needs_no_scrolling(show):
    page = show(rs.evaluate(CLASSES, y_pred=SCORES.argmax(1)))
    assert page.locator("#classes .overflows").count() == 0


def test_no_line_ends_inside_a_p_value(show):
    test = show(fraud(), **PHONE).locator("h1 .unbroken")
    assert test.inner_text() == "p < 0.001"
    assert test.evaluate("e => e.getClientRects().length") == 1


def test_zooming_keeps_the_curve_the_mark_and_the_ticks_together(show):
    page = show(rs.evaluate(Y, 2 * Y + LOGIT, threshold=2), "#threshold")
    chart, fpr = figure(page, "roc"), rs.sweep(Y, 2 * Y + LOGIT).at(2).fpr()
    before = middle(chart.locator(".mark"))
    for _ in range(3):
        chart.get_by_label("Zoom in").click()
    x, y = middle(chart.locator(".mark"))
    assert x > before[0] + 20 and read_off(chart, x, ".ticks") == pytest.approx(fpr, abs=0.0005)
    assert chart.locator('[data-series="0"] path[style*="fill: none"]').evaluate(
        "(line, [x, y]) => line.isPointInStroke("
        "new DOMPoint(x, y).matrixTransform(line.getScreenCTM().inverse()))",
        [x, y],
    )
    for _ in range(3):
        chart.get_by_label("Zoom out").click()
    assert middle(chart.locator(".mark")) == pytest.approx(before)
    page.mouse.move(before[0] - 4, before[1] - 8)
    page.mouse.down()
    page.mouse.move(before[0] + 40, before[1] + 40)
    page.mouse.up()
    assert read_off(chart, middle(chart.locator(".mark"))[0], ".ticks") == pytest.approx(
        fpr, abs=0.001
    )
    assert rule(page)[0] == 2


def tip(page):
    found = re.search(
        r"≥ (\S+)\n.*\n([\d,]+) found, ([\d,]+) missed, ([\d,]+) false", page.inner_text("#tip")
    )
    return [float(text.replace(",", "")) for text in found.groups()]


def test_the_pointer_shows_a_threshold_and_its_counts_and_a_click_sets_it(show):
    page = show(rs.evaluate(Y, P), "#threshold")
    x, y = middle(figure(page, "roc").locator(".mark"))
    page.mouse.move(x + 25, y - 45)
    threshold, *counts = tip(page)
    flagged = threshold <= P
    assert counts == [flagged[Y == 1].sum(), (~flagged[Y == 1]).sum(), flagged[Y == 0].sum()]
    page.mouse.click(x + 25, y - 45)
    assert rule(page)[0] == threshold != 0.5


def test_any_class_can_be_picked_and_pointed_at(show):
    page = show(rs.evaluate(CLASSES, SCORES), "#curves")
    chart = figure(page, "roc")
    sweeps = [rs.sweep(label == CLASSES, SCORES[:, label]) for label in range(8)]
    strongest = int(np.argmax([one.roc_auc() for one in sweeps]))
    page.select_option("#class", label=str(strongest))
    assert f"{strongest}: {sweeps[strongest].roc_auc():.3f}" in chart.inner_text()
    assert (
        chart.locator("[data-series]:not(.dimmed)").count() == page.locator(".picked").count() / 2
    )
    x, y = chart.locator(".picked").evaluate(
        "e => { const p = e.getPointAtLength(e.getTotalLength() / 2)"
        ".matrixTransform(e.getScreenCTM()); return [p.x, p.y]; }"
    )
    page.mouse.move(x, y)
    threshold, found, _, alarms = tip(page)
    assert [alarms, found] == sweeps[strongest].at(threshold).matrix[:, 1].tolist()
    chart.locator(".legend button").first.click()
    assert page.input_value("#class") == f"class{np.argmin([one.roc_auc() for one in sweeps])}"


def test_a_picked_model_stands_out_and_has_one_colour_everywhere(show):
    page = show(fraud())
    figure(page, "roc").locator("button", has_text="challenger").click()
    assert page.input_value("#cut") == "574"
    for kind in ("roc", "pr", "gain", "slices", "drift"):
        lit = figure(page, kind).locator("[data-series]:not(.dimmed)")
        assert {*lit.evaluate_all("all => all.map(e => e.dataset.series)")} == {"1"}
    colours = page.evaluate(
        """() => [...document.querySelectorAll(".name, .legend li")]
          .filter(e => e.textContent.includes("challenger"))
          .map(e => e.querySelector("i").style.getPropertyValue("--colour"))"""
    )
    assert len(colours) > 10 and {*colours} == {"var(--model1)"}
    assert page.locator('figure[data-kind="distributions"]:visible').count() == 2


@pytest.mark.parametrize("scripts", [True, False])
def test_a_cell_leads_to_its_most_confident_rows(show, scripts):
    page = show(rs.evaluate(CLASSES, SCORES), java_script_enabled=scripts)
    (rows,) = ((CLASSES == 2) & (SCORES.argmax(1) == 6)).nonzero()
    cell = page.locator(".matrix tbody tr").nth(2).locator("td").nth(6)
    assert cell.inner_text() == str(len(rows))
    cell.locator("a").click()
    worst = rows[np.argsort(SCORES[rows, 2] - SCORES[rows, 6])][:5]
    assert page.locator(".cell-rows:visible tbody th").all_inner_texts() == [*map(str, worst)]


def test_no_rows_are_listed_if_none_were_asked_for():
    assert 'class="cell-rows"' in rs.evaluate(Y, P).to_html()
    assert 'class="cell-rows"' not in rs.evaluate(Y, P, mistakes=0).to_html()


@pytest.mark.slow
@pytest.mark.parametrize("make", [rs.evaluate_table, rs.compare])
def test_of_fifty_models_the_best_have_curves_and_the_page_stays_small(show, make):
    noise = np.random.default_rng(0).normal(size=2000)
    scores = {f"m{n}": noise + Y * n / 20 for n in range(50)}
    report = make({"label": Y, "g": np.arange(2000) % 3, **scores}, score=[*scores], by="g")
    html = report.to_html()
    assert len(html.encode()) < 1_000_000
    page = show(html)
    assert page.locator("#model option").all_inner_texts() == [f"m{n}" for n in range(49, 43, -1)]
    assert len(page.inner_text(".attention")) < 3000
    assert "the 6 best of 50 models" in page.inner_text("#threshold")
    assert page.locator("#classes table.data").first.locator("tbody tr").count() == 50


def test_a_comparison_on_few_metrics_has_a_page_even_when_its_rows_are_gone():
    table = {"label": Y, "a": P, "b": P.round(1)}
    kept, gone = (
        rs.compare(table, score=["a", "b"], metrics="f1", memory=memory).to_html()
        for memory in (None, "1KB")
    )
    assert 'data-kind="roc"' in kept and 'data-kind="roc"' not in gone and "Leaderboard" in gone


def test_the_page_of_runs_has_the_same_parts(show, run):
    files = [EXAMPLES / "search" / name for name in ("bm25.run", "dense.run", "qrels.txt")]
    run("rank", *files[:2], "--qrels", files[2], "--require", "mrr>0.99", "--html", "page.html")
    page = show(Path("page.html").read_text("utf-8"), **PHONE)
    page.click(".points.failed a")
    assert page.locator("nav [aria-current]").count() == figure(page, "models").count() == 1
    assert page.url.endswith("#ranking") and page.locator("th button").count() > 3


def test_the_page_tells_averages_apart_where_their_methods_differ():
    page = rs.evaluate([0, 1, 2, 2, 1, 0], y_pred=[0, 1, 2, 1, 1, 2]).to_html()
    before, _, after = page.partition("; delta-wilson-adjusted for ")
    assert "F1 (micro)" in before.rpartition("wilson for ")[2]
    assert "F1 (macro)" in after.partition("<")[0]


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
