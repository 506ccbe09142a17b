"""Rows for the tests of the page, and ways to read it as a person would."""

import functools

import brute
import numpy as np
from paths import ROOT
from scipy import special

import rocsolid as rs

Y, LOGIT = brute.binormal(np.random.default_rng(0), 400, 1600, 1.5)
P = special.expit(LOGIT - 1)
HOSTILE = "</script><img src=//x.invalid onerror=alert(1)>\"'&$x${rule}"
EXAMPLES = ROOT / "examples"
OWN = {"champion_score": 557, "challenger_score": 574}


@functools.cache
def fraud(lang="en"):
    """The page of the fraud example."""
    gates = ["roc_auc>=0.9", "recall(each=month)>=0.8"]
    report = rs.evaluate_table(
        EXAMPLES / "fraud.csv", by="date:month", threshold=OWN, require=gates, lang=lang
    )
    return report.to_html()


def number(text):
    return np.nan if text == "n/a" else float(text.replace(",", ""))


def outcome(page):
    """The control's recall, precision and alerts."""
    return [page.inner_text(f"#{name}") for name in ("recall", "precision", "alerts")]


def matrix(page, model=0):
    """A model's live matrix: tn, fp, fn and tp."""
    card = page.locator("[data-live]").nth(model)
    cells = ("tn", "fp", "fn", "tp")
    return [number(card.locator(f'[data-cell="{cell}"]').inner_text()) for cell in cells]


def rule(page, model=0):
    """The threshold that a model's matrix says that it is at, and whether that is strict."""
    text = page.locator("[data-live] > .rule").nth(model).inner_text()
    _, sign, threshold = text.partition(";")[0].split()
    return float(threshold), sign in "<>"


def aim(page, goal):
    """Enter a goal, and give what the page says of it."""
    page.fill("#goal", goal)
    page.press("#goal", "Enter")
    return page.text_content("#goal-outcome")


def figure(page, kind, number=0):
    return page.locator(f'figure[data-kind="{kind}"]').nth(number)


def middle(locator):
    """The middle of an element, in the window's pixels."""
    return np.array(
        locator.evaluate(
            "e => { const b = e.getBoundingClientRect(); "
            "return [b.x + b.width / 2, b.y + b.height / 2]; }"
        )
    )


def read_off(chart, pixels, ticks=".unzoomed"):
    """The first coordinate of a place in a figure, judged by the labels under its axis."""
    labels = chart.locator(
        f'{ticks} text[style*="middle"], {ticks} text[text-anchor="middle"]'
    ).all()
    at = [middle(label)[0] for label in labels]
    return np.polyval(np.polyfit(at, [float(label.text_content()) for label in labels], 1), pixels)
