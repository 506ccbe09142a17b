"""Choosing a threshold on the page. The truth is counted from the rows, or is Python's choice."""

import ast
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from statistics import NormalDist

import brute
import numpy as np
import pages
import pytest
from pages import EXAMPLES, LOGIT, P, Y, aim, figure, fraud, matrix, middle, outcome, read_off, rule

import rocsolid as rs
from rocsolid.render.page import explorer

WEIGHTS = np.arange(2000) % 3 + 0.5
KINDS = {
    "plain": (P, {}),
    "weighted": (P, {"sample_weight": WEIGHTS}),
    "restated": (P, {"prevalence": 0.01}),
    "reversed": (1 - P, {"lower_is_positive": True, "strict": True}),
    "single floats": (P.round(2).astype("f4"), {}),
    "half floats": (P.astype("f2"), {"strict": True}),
    "integers": ((100 * LOGIT).astype(int), {}),
    "infinite": (np.select([P > 0.9, P < 0.05], [np.inf, -np.inf], P), {}),
    "logits": (12 * LOGIT, {"logits": True}),
}


def check(page, scores, options, y=Y):
    """The page's matrix and metrics are those of a new report with the keywords that it offers."""
    call = ast.parse(f"f({page.inner_text('#command')})", mode="eval").body
    offered = {
        one.arg: float(ast.unparse(one.value).replace("float('inf')", "inf"))
        if one.arg == "threshold"
        else ast.literal_eval(one.value)
        for one in call.keywords
    }
    assert offered["threshold"] == rule(page)[0]
    report = rs.evaluate(y, scores, **options | offered)
    counts = report.models["model"].confusion.ravel()
    assert matrix(page) == pytest.approx(counts, abs=0 if counts.dtype.kind == "i" else 0.051)
    shown = page.locator("[data-live] [data-metric]").evaluate_all(
        "cells => cells.map(cell => [cell.dataset.metric, cell.textContent])"
    )
    for name, text in [*shown, *zip(("recall", "precision"), outcome(page), strict=False)]:
        assert pages.number(text) == pytest.approx(report[name].value, abs=0.00051, nan_ok=True)
    assert pages.number(outcome(page)[2]) == pytest.approx(report["alerts"].value, abs=0.101)
    return report


def slide(page, share):
    page.locator("#slider").evaluate(
        "(e, value) => { e.value = value; e.dispatchEvent(new Event('input')); }", share
    )


@pytest.mark.parametrize("kind", KINDS)
def test_every_way_to_set_a_threshold_gives_pythons_numbers(show, kind):
    scores, options = KINDS[kind]
    page = show(rs.evaluate(Y, scores, **options))
    start = check(page, scores, options)
    for share in (0, 1, 0.37, 0.8):
        slide(page, share)
        check(page, scores, options)
        assert kind == "infinite" or "inf" not in page.input_value("#cut")
    before = rule(page)[0]
    page.press("#slider", "ArrowLeft")
    assert rule(page)[0] < before
    check(page, scores, options)
    page.click("#higher")
    assert rule(page)[0] == before
    for typed in ("0.3", "0.7", "0,41", "99%"):
        page.fill("#cut", typed)
        assert rule(page)[0] == float(typed.replace(",", ".").replace("%", "e-2"))
        check(page, scores, options)
    assert "fewest alerts" in aim(page, "recall at least 80%")
    assert check(page, scores, options)["recall"].value >= 0.8
    page.click("#use-cheapest")
    check(page, scores, options)
    page.click("#reset")
    assert rule(page)[0] == start.models["model"].threshold


def test_the_fraud_example_reaches_508_and_509_does_not_look_like_it(show):
    page = show(fraud(), "#threshold")
    assert aim(page, "recall at least 90%") == "≥ 508 meets the goal with the fewest alerts."
    assert page.inner_text("#recall-detail") == "207 of 229"
    page.click("#higher")
    assert (page.input_value("#cut"), outcome(page)[0]) == ("509", "0.8996")
    assert page.inner_text("#goal-outcome").startswith("This threshold misses the goal")
    page.click("#reset")
    page.fill("#cut", "509")
    assert outcome(page)[0] == "0.8996"
    box, seen = page.locator("#slider").bounding_box(), set()
    page.mouse.move(box["x"] + 0.40 * box["width"], box["y"] + 15)
    page.mouse.down()
    for pixel in range(int(0.46 * box["width"]), int(0.52 * box["width"])):
        page.mouse.move(box["x"] + pixel, box["y"] + 15)
        seen.add(page.input_value("#cut"))
    assert "508" in seen


def test_a_number_beside_a_failed_gate_does_not_round_up_to_it(show):
    report = rs.evaluate_table(
        EXAMPLES / "fraud.csv", score="champion_score", threshold=509, require="recall>=0.9"
    )
    page = show(report, java_script_enabled=False)
    assert "0.8996" in page.locator(".tiles .card", has_text="Recall").inner_text()
    assert "0.8996" in page.locator(".data tr", has_text="Recall").inner_text()


GOALS = {
    "recall at least 90%": {"minimize": "flagged", "require": "recall>=0.9"},
    "Sensitivity > 0,75": {"minimize": "flagged", "require": "recall>0.75"},
    "at most 500 alerts": {"maximize": "recall", "require": "alerts<=500"},
    "alerts < 1,000": {"maximize": "recall", "require": "alerts<1000"},
    "精确率不低于６０％": {"maximize": "recall", "require": "precision>=0.6"},
    "最多 500 条告警": {"maximize": "recall", "require": "alerts<=500"},
    "fpr<=5%": {"maximize": "recall", "require": "fpr<=0.05"},
    "flagged 10%": {"maximize": "recall", "require": "flagged<=0.1"},
    "precision >= .5 and at most 300 alerts": {
        "maximize": "recall",
        "require": ["precision>=0.5", "alerts<=300"],
    },
}


@pytest.mark.parametrize("room", [400_000, 14_000], ids=["whole", "thinned"])
def test_a_goal_gives_the_threshold_that_python_chooses(show, monkeypatch, room):
    monkeypatch.setattr(explorer, "MODELS_ROOM", room)
    page, sweep = show(rs.evaluate(Y, P)), rs.sweep(Y, P)
    for goal, keywords in GOALS.items():
        assert "meets the goal with the" in aim(page, goal), goal
        assert (
            matrix(page) == rs.choose_threshold(sweep, **keywords).confusion.matrix.ravel().tolist()
        )
    assert aim(page, "recall 99% and precision 99%") == "No threshold meets this goal."


def binned(y, scores):
    accumulator = rs.Accumulator(max_bins=64)
    accumulator.update(y, scores)
    return accumulator.report()


def spilled(y, scores):
    return rs.evaluate_table({"label": y, "score": scores}, memory="1KB")


@pytest.mark.parametrize("make", [rs.evaluate, spilled, binned])
def test_a_thinned_curve_claims_only_what_it_knows(show, monkeypatch, make):
    monkeypatch.setattr(explorer, "MODELS_ROOM", 4000)
    page, snapped = show(make(Y, P)), 0
    for share in (0.613, 0.777, 0.901):
        assert "best of the" in aim(page, f"recall >= {share}")
        assert check(page, P, {})["recall"].value >= share
    assert "None of the" in aim(page, "recall 99% and precision 99%")
    for typed in ("0.123", "0.2345", "0.61", "0.999999"):
        page.fill("#cut", typed)
        check(page, P, {})
        is_snapped = rule(page)[0] != float(typed)
        assert ("does not hold the counts" in page.text_content("#cut-problem")) == is_snapped
        snapped += is_snapped
    assert snapped >= 2
    assert ("is cheapest" in page.inner_text("#advice")) == (make is rs.evaluate)


def test_costs_give_pythons_threshold_in_few_digits_and_the_prevalence_restates_all(show):
    page = show(rs.evaluate(Y, {"first": P**2, "second": P}))
    page.select_option("#model", label="second")
    for field, value in (("#cost-fp", "2"), ("#cost-fn", "150"), ("#prevalence", "0,5")):
        page.fill(field, value)
    page.click("#use-cheapest")
    choice = rs.choose_threshold(rs.sweep(Y, P).at_prevalence(0.005), costs={"fp": 2, "fn": 150})
    assert matrix(page, 1) == pytest.approx(choice.confusion.matrix.ravel(), abs=0.051)
    assert len(page.input_value("#cut")) <= 6 < len(repr(choice.threshold))
    precision = page.locator('[data-live="1"] [data-metric="precision"]').inner_text()
    assert precision == outcome(page)[1]
    assert float(precision) == pytest.approx(choice.confusion.precision(), abs=0.00051)
    assert page.inner_text("#precision-detail") == "at prevalence 0.5%"
    for chart in (figure(page, kind) for kind in ("pr", "gain", "lift", "thresholds")):
        assert "prevalence of 20%, not at the 0.5% that you set" in chart.inner_text()
        assert chart.locator("circle.mark:visible").count() == 0
    assert figure(page, "roc").locator(".mark:visible").count() == 2
    for chapter in (".headlines", "#classes", "#comparison"):
        assert "second ≥ 0.5) and prevalence (20%)" in page.inner_text(f"{chapter} > .fixed")
    assert "at ≥ 0.5" in page.locator(".tiles .card", has_text="Precision").last.inner_text()
    page.fill("#prevalence", "20")
    assert page.locator(".drawn-at:visible").count() == 0
    assert figure(page, "pr").locator(".mark:visible").count() == 2


def test_a_bad_field_is_marked_and_moves_nothing(show):
    page = show(rs.evaluate(Y, P))
    before = outcome(page)
    bad = {
        "cut": ["abc", "1,500", "0.5.1"],
        "cost-fp": ["-1", "", "inf"],
        "prevalence": ["0", "100", "1e"],
        "goal": ["recall 90", "recall at most 90%", "f1 0.5", "recall not 90%", "500"],
    }
    for field, texts in bad.items():
        for text in texts:
            page.fill(f"#{field}", text)
            page.press(f"#{field}", "Enter")
            assert page.get_attribute(f"#{field}", "aria-invalid") == "true", text
            assert page.is_visible(f"#{field}-problem") and outcome(page) == before
        assert page.is_disabled("#use-cheapest") == (field in ("cost-fp", "prevalence"))
        page.click("#reset")
        assert page.locator('[aria-invalid="true"]').count() == 0


def everything(page):
    fields = page.locator("input, select").evaluate_all("all => all.map(one => one.value)")
    marks = page.locator(".mark").evaluate_all("all => all.map(one => one.outerHTML)")
    return fields, marks, page.inner_text("main")


def test_back_a_reload_and_a_shared_address_show_the_same(show, tmp_path):
    page = show(fraud())
    start = everything(page)
    page.select_option("#model", label="challenger_score")
    page.fill("#cost-fn", "25")
    page.fill("#prevalence", "0.5")
    aim(page, "at most 500 alerts")
    figure(page, "roc").get_by_label("Zoom in").click()
    page.click("#slices th button:has-text('Recall')")
    page.click("#use-cheapest")
    chosen = everything(page)
    assert chosen != start
    (elsewhere := tmp_path / "elsewhere.html").write_text("<link rel=icon href=data:,>")
    page.goto(elsewhere.as_uri())
    page.go_back()
    assert everything(page) == chosen
    page.reload()
    assert everything(page) == chosen
    page.click("nav a:has-text('Drift')")
    shared = show(fraud(), "#" + page.url.partition("#")[2])
    assert everything(shared) == chosen
    assert 40 < shared.locator("#drift").bounding_box()["y"] < 80
    page.go_back()
    assert everything(page) == chosen and "drift" not in page.url


def test_a_mangled_address_does_no_harm(show):
    fragment = "#model=9&threshold1=<b>&pick=%22]&zoom.threshold-3=1_1&sort.slices-2=77&at=%5C"
    page = show(fraud(), fragment)
    assert page.get_attribute("#cut", "aria-invalid") == "true" and rule(page)[0] == 557


def test_every_mark_follows_the_threshold(show):
    page = show(rs.evaluate(Y, P))
    page.fill("#cut", "0.31")
    cm = rs.sweep(Y, P).at(0.31)
    flagged = cm.metric("flagged")
    expected = {"roc": cm.fpr(), "pr": cm.recall(), "gain": flagged, "lift": flagged}
    for kind, value in (expected | {"distributions": 0.31, "thresholds": 0.31}).items():
        chart = figure(page, kind)
        assert read_off(chart, middle(chart.locator(".mark"))[0]) == pytest.approx(value, abs=0.004)
    det, deviate = figure(page, "det"), NormalDist().inv_cdf
    low, high = (middle(det.get_by_text(tick, exact=True).first)[0] for tick in ("5%", "50%"))
    share = (middle(det.locator(".mark"))[0] - low) / (high - low)
    assert deviate(0.05) * (1 - share) == pytest.approx(deviate(cm.fpr()), abs=0.02)
    assert page.locator(".chosen").count() == 0


@pytest.mark.parametrize("width", [1280, 360])
def test_the_numbers_and_the_command_stay_in_view(show, width):
    page = show(fraud(), viewport={"width": width, "height": 700})
    figure(page, "det").scroll_into_view_if_needed()
    for name in ("cut", "recall", "precision", "alerts", "command"):
        assert 40 <= page.locator(f"#{name}").bounding_box()["y"] < 240, name


def test_print_shows_the_threshold_that_the_marks_are_at(show, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    page = show(fraud(), "#threshold1=508")
    page.pdf(path=tmp_path / "page.pdf")
    command = ["pdftotext", str(tmp_path / "page.pdf"), "-"]
    text = " ".join(
        subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    )
    for words in ("at ≥ 508", "207 of 229", f"{matrix(page)[0]:,.0f}", "at ≥ 557", "numbers stay"):
        assert words in text
    assert "Reset" not in text


@pytest.mark.parametrize(
    "verb", ["report --threshold 0.4 --by=g", "threshold --cost fp=1,fn=3", "compare"]
)
def test_the_command_reproduces_the_numbers(show, run, verb):
    rows = zip(np.array(["x", "z"])[Y], P, (1 - P).round(2), np.arange(2000) % 3, strict=True)
    lines = ["label,it's p,b,g", *(",".join(map(str, row)) for row in rows)]
    Path("my rows.csv").write_text("\n".join(lines))
    flags = ["--score", "it's p", "--score", "b", "--positive", "z", "--where", "g>0"]
    flags += ["--lower-is-positive-for", "b", "--strict", "--html", "page.html"]
    assert run(*verb.split(), "my rows.csv", *flags).status == 0
    page = show(Path("page.html").read_text("utf-8"), permissions=["clipboard-read"])
    page.fill("#prevalence", "3")
    aim(page, "recall 85%")
    page.click("#copy")
    program, *words = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    assert program == "rocsolid" and "--html" not in words
    models = run(*words, "--format", "json").json()["models"]
    for at, model in enumerate(models.values()):
        assert matrix(page, at) == pytest.approx(np.ravel(model["confusion"]), abs=0.051)
    precision = models["it's p"]["metrics"]["precision"]["value"]
    assert float(outcome(page)[1]) == pytest.approx(precision, abs=0.00051)


def test_given_predictions_stay_until_a_threshold_is_set(show):
    said = (P > 0.3) & (np.arange(2000) % 5 > 0)
    page = show(rs.evaluate(Y, P, y_pred=said))
    assert matrix(page) == rs.confusion(Y, said).matrix.ravel().tolist()
    assert page.inner_text("[data-live] > .rule") == "as given"
    page.fill("#cut", "0.6")
    assert matrix(page) == rs.sweep(Y, P).at(0.6).matrix.ravel().tolist()


def test_invalid_answers_are_not_counted_as_correct_negatives(show):
    said = np.where(np.arange(2000) % 7, np.where(P > 0.3, "1", "0"), "junk")
    report = rs.evaluate(Y.astype(str), P, y_pred=said, invalid="wrong", pos_label="1")
    cells = show(report).locator(".matrix :is(.right, .wrong)").all_inner_texts()
    assert [*map(pages.number, cells)] == report.models["model"].confusion.ravel().tolist()


def test_the_control_works_inside_a_notebooks_frame(show):
    frame = show(rs.evaluate(Y, P)._repr_html_()).frames[1]
    frame.click("nav a:has-text('Threshold')")
    frame.fill("#cut", "0")
    assert outcome(frame) == ["1.000", "0.200", "2,000"]


@pytest.mark.slow
def test_the_page_is_small_at_any_size():
    y, logit = brute.binormal(np.random.default_rng(0), 1_000_000, 1_000_000)
    html = rs.evaluate(y, logit, sample_weight=logit**2).to_html()
    assert len(html.encode()) < 700_000 and re.search('"whole": false', html)
