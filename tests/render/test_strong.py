import re

from rocsolid.render.blocks import Grid, Section
from rocsolid.render.markdown import sections_markdown
from rocsolid.render.page.build import page_html
from rocsolid.render.page.layout import HEADER, Card, Chapter, Figures
from rocsolid.render.text import sections_text
from rocsolid.results.estimate import Estimate

ROWS = [
    ["model", "AUC", "runs"],
    ["<a>*", Estimate(0.9, 0.8, 0.95), "5"],
    ["猫", Estimate(0.7), "10"],
]
SECTION = Section("Best", [Grid(ROWS, strong=[(0, 1), (1, 0), (1, 1), (1, 2)])])


def test_stars_leave_the_digits_in_line():
    assert sections_text([SECTION]).splitlines()[1:] == [
        "  model   AUC *                   runs",
        "  <a>* *  0.900 [0.800, 0.950] *     5 *",
        "  猫      0.700                     10",
    ]


def test_stars_follow_their_cells_when_a_table_is_split():
    rows = [[f"r{row}", *(f"cell-{row}-{at}" for at in range(1, 30))] for row in range(4)]
    strong = {(1 + at % 3, at) for at in range(1, 30, 2)}
    text = sections_text([Section("Wide", [Grid(rows, strong=strong)])])
    assert text.count("r0") > 3
    assert max(map(len, text.splitlines())) <= 80
    assert {(int(r), int(c)) for r, c in re.findall(r"cell-(\d)-(\d+) \*", text)} == strong


def test_markdown_is_bold():
    assert sections_markdown([SECTION]).splitlines()[2:] == [
        "| model | **AUC** | runs |",
        "| :-- | --: | --: |",
        r"| **\<a\>\*** | **0.900 \[0.800, 0.950\]** | **5** |",
        "| 猫 | 0.700 | 10 |",
    ]
    assert "*" not in sections_markdown([Section("Empty", [Grid([["a"], [""]], strong=[(1, 0)])])])


def test_the_page_is_bold():
    page = page_html("Title", [Chapter(*HEADER, [Card(SECTION)])], Figures())
    assert re.findall("<strong>(.*?)</strong>", page) == [
        "AUC",
        "&lt;a&gt;*",
        '0.900 <span class="range">[0.800, 0.950]</span>',
        "5",
    ]
