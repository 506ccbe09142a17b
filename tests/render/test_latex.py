"""LaTeX tables, as source and as the PDF that TeX makes of them."""

import random
import re
import shutil
import string
import subprocess
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocsolid as rs
from rocsolid.render.blocks import Bullets, Command, Grid, Matrix, Section
from rocsolid.render.latex import latex_table, sections_latex
from rocsolid.results.estimate import Estimate
from rocsolid.results.language import in_language, tr

LITERAL = [
    *("[1pt]", "*star", "a--b---c", "<<a>>|b", '"q"', "a,,b", "50%&#1$", "{a}}", "^^M^^5c"),
    *(r"\end{table}", r"\undefined", "a\\", "(a)", "x]y", "~a"),
]
AWKWARD = [
    *LITERAL,
    *("", " ", " [a", "a_b", "!`?`''", "a\n\nb\r\x00\x1b\x7f", "\ud800\ufffd\u2028\u202e\xa0"),
    *(
        "Demšar Ærø Łódź naïve Ça ệ ą",
        "e\u0301\u0301",
        "αβγ ΔΩ ά",
        "猫狗分类器",
        "модель",
        "😀👩‍🔬",
    ),
    *("W" * 5000, "long name " * 500, "猫" * 300, "0.8 ± 0.1 − ≥ … p < 0.001 -0.5"),
]


def leaderboard(models):
    rows = [
        [f"model_{at}", f"{0.9 - at / 100:.3f} ± 0.012", Estimate(-at / 100, -0.6, 0.1), "< 0.001"]
        for at in range(models)
    ]
    return Grid([["model", "ROC AUC", "difference", "p"], *rows], strong=[(1, 1), (1, 2)])


def test_a_small_table_is_plain_booktabs():
    rows = [["model", "gap"], ["[a]_1-2", Estimate(-0.25, -0.5, 0.125)], ["*é", "1 ± 2"]]
    assert latex_table(Grid(rows, strong=[(2, 0), (2, 1)]), "Top 5%").splitlines() == [
        r"% Needs \usepackage{booktabs}.",
        "",
        r"\begin{table}[htbp]",
        r"\centering\frenchspacing",
        r"\caption{Top 5\%}",
        r"\smallskip",
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"model & gap \\",
        r"\midrule",
        r"{[}a]\_1-2 & $-$0.250 [$-$0.500, 0.125] \\",
        r"\textbf{{*}\'{e}} & \textbf{\boldmath 1 $\pm$ 2} \\",
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]


@given(st.text() | st.sampled_from(AWKWARD))
def test_prose_stays_in_comments(text):
    source = sections_latex([Section(text, [text, Bullets([text, text]), Command(text)])])
    assert all(line.startswith("%") for line in source.splitlines() if line)


@pytest.fixture(params=["pdflatex", "xelatex"])
def engine(request):
    for program in (request.param, "pdftotext"):
        if shutil.which(program) is None:
            pytest.skip(f"no {program} is on the PATH")
    return request.param


@pytest.fixture
def compiled(engine, tmp_path):
    """The text of each page. Nothing may be missing or stick out."""

    def pages(body, preamble="", runs=1):
        head = rf"\documentclass{{article}}\usepackage{{booktabs}}\pagestyle{{empty}}{preamble}"
        document = f"{head}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
        (tmp_path / "paper.tex").write_text(document, "utf-8")
        for _ in range(runs):
            command = [engine, "-interaction=batchmode", "-no-shell-escape", "paper.tex"]
            done = subprocess.run(command, cwd=tmp_path, capture_output=True)
            log = (tmp_path / "paper.log").read_text("utf-8", "replace")
            assert not re.findall(r"(?m)^! .*|Missing char.*|Float too large.*|Overfull.*", log)
            assert done.returncode == 0
        command = ["pdftotext", "-layout", "paper.pdf", "-"]
        text = subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")
        return unicodedata.normalize("NFKC", text).split("\f")[:-1]

    return pages


@pytest.mark.slow
def test_any_names_compile(compiled):
    rng = random.Random(0)
    alphabet = [*string.printable, *string.punctuation * 4, *map(chr, range(0x80, 0x500, 3))]
    names = [*AWKWARD, *("".join(rng.choices(alphabet, k=rng.randrange(12))) for _ in range(150))]
    names += ["".join(map(chr, range(start, start + 16))) for start in range(0, 0x400, 16)]
    names += [chr(rng.randrange(0x20000)) for _ in range(100)]
    sections = [
        Section(name, [name, Grid([[name, name], [name, name]], strong=[(1, 1)])])
        for name in AWKWARD
    ]
    rows = [[name, f"row{at}."] for at, name in enumerate(names)]
    sections.append(Section("All", [Grid([["name", "place"], *rows])]))
    text = "".join(compiled(sections_latex(sections) + "\n\\listoftables", runs=2))
    assert re.findall(r"row(\d+)\.", text) == [str(at) for at in range(len(names))]


@pytest.mark.slow
@pytest.mark.parametrize("preamble", ["", r"\usepackage[T1]{fontenc}\usepackage{lmodern}"])
def test_names_read_as_they_were_written(compiled, preamble):
    grid = Grid([["name"], *([name] for name in LITERAL), ["猫😀"], ["a\nb"]])
    (page,) = compiled(latex_table(grid, "Names"), preamble)
    # The default font's circumflex and tilde are accents to a reader of PDFs.
    page = page.replace("ˆ", "^").replace(" \u0303", "~").replace(" ", "")
    assert page.split()[2:] == [*LITERAL, "[U+732B][U+1F600]", r"a\nb"]


@pytest.mark.slow
def test_a_unicode_engine_sets_what_its_font_has(compiled, engine):
    (page,) = compiled(latex_table(Grid([["name"], ["Việt"]]), "Names"))
    assert page.split()[-1] == ("Vi[U+1EC7]t" if engine == "pdflatex" else "Việt")


@pytest.mark.slow
def test_fifty_rows_fit_a_page_and_more_go_on(compiled):
    (page,) = compiled(latex_table(leaderboard(50), "Fifty models"))
    assert re.search(r"model.49 +0\.410 ± 0\.012 +−0\.490 \[−0\.600, 0\.100\] +< 0\.001", page)
    pages = compiled(latex_table(leaderboard(120), "More"))
    assert ["continued" in page for page in pages] == [False, True, True]
    assert re.findall(r"model.(\d+)", "".join(pages)) == [str(at) for at in range(120)]


@pytest.mark.slow
def test_a_wide_matrix_loses_no_cell(compiled):
    weights = np.arange(100, 1000).reshape(30, 30)
    source = sections_latex([Section("Matrix", [Matrix([f"c{at}" for at in range(30)], weights)])])
    found = re.findall(r"\b\d{3}\b", "".join(compiled(source)))
    assert sorted(map(int, found)) == weights.ravel().tolist()


def chinese_comparison():
    old = {"label": [0, 1, 0, 1], "score": [0.2, 0.3, 0.4, 0.9]}
    new = {"label": [0, 1, 0, 1], "score": [0.2, 0.7, 0.4, 0.9]}
    return rs.compare({"旧😀": old, "new": new}, metrics="recall", lang="zh").to_latex()


def test_a_chinese_report_gives_chinese_that_can_be_edited():
    source = chinese_comparison()
    assert r"\usepackage{ctex}" in source.splitlines()[0]
    assert r"\caption[{指标值及 95\% 置信区间，基于 4 个样本}]" in source
    assert "模型 & 召回率" in source and r"旧\rsChar{128512}" in source
    with in_language("zh"):
        assert "% - 发现" in sections_latex([Section("", [Bullets([tr("Findings")])])])
        assert r"\caption{发现 （续）}" in latex_table(leaderboard(120), tr("Findings"))


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["xelatex"])
def test_chinese_is_set_or_stops_with_what_it_needs(compiled):
    font = r'\usepackage{fontspec}\setmainfont{Noto Sans CJK SC}\XeTeXlinebreaklocale "zh"'
    (page,) = compiled(chinese_comparison(), font)
    assert "召回率" in page and "旧[U+1F600]" in page.replace(" ", "")
    with pytest.raises(AssertionError, match="This table is in Chinese"):
        compiled(chinese_comparison())
