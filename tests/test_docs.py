"""The docs' examples run, and the docs name everything that is registered."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from scattered import ONE, table
from sklearn.metrics import roc_curve

import rocsolid as rs
from rocsolid.engines import budget
from rocsolid.measures import count_formulas, curve_metric, mean_formulas, registry, score_formulas
from rocsolid.measures.registry import METRICS

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    ROOT / "README.zh.md",
    ROOT / "CONTRIBUTING.md",
    *sorted((ROOT / "docs").glob("*.md")),
]


def fenced(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_print_what_is_shown(page, run):
    shutil.copytree(ROOT / "examples", "examples")
    text = "\n".join(fenced(page, "pycon"))
    test = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed == 0
    for block in fenced(page, "console"):
        for entry in block.replace("\\\n", " ").split("$ rocsolid ")[1:]:
            command, _, shown = entry.partition("\n")
            outcome = run(*shlex.split(command, comments=True))
            assert outcome.status == (1 if "# exits with 1" in command else 0), outcome.err
            printed = iter(outcome.out.splitlines())
            for line in shown.splitlines():
                assert line.strip() in ("", "...") or line in printed, outcome.out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_other_example_is_run_by_a_test():
    others = [
        (page.name, language)
        for page in PAGES
        for language in re.findall(r"^```(\w+)", page.read_text("utf-8"), re.MULTILINE)
        if language not in ("pycon", "console")
    ]
    assert others == [
        ("README.md", "sh"),  # Below, and .ci/installs.
        ("README.zh.md", "sh"),  # The same.
        *[("CONTRIBUTING.md", "python")] * 3,  # Below.
        ("accumulator.md", "python"),  # accumulate/test_accumulator.py
        ("scale.md", "sh"),  # engines/test_clusters.py
        *[("training.md", "python")] * 5,  # frameworks.py
    ]


def test_the_first_command_of_the_readme(run):
    shutil.copy(ROOT / "examples" / "breast_cancer.csv", "predictions.csv")
    (command,) = re.findall(r"^rocsolid (.*)", fenced(PAGES[0], "sh")[0], re.MULTILINE)
    assert "ROC AUC" in run(*shlex.split(command, comments=True)).out


@pytest.fixture
def recipes(monkeypatch):
    for name in ("METRICS", "_BY_NAME"):
        monkeypatch.setattr(registry, name, dict(getattr(registry, name)))
    modules = count_formulas, mean_formulas, score_formulas
    for module, recipe in zip(modules, fenced(ROOT / "CONTRIBUTING.md", "python"), strict=True):
        exec(recipe, vars(curve_metric) | vars(module))


@pytest.mark.parametrize("memory", [None, 1])
def test_the_recipes_for_new_metrics(recipes, monkeypatch, memory):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 200)
    rows = table()
    y, p = rows.label.to_numpy(), rows.a.to_numpy()
    fpr, tpr, _ = roc_curve(y, p, drop_intermediate=False)
    expected = {
        "fdr": (1 - y[p >= 0.5].mean(), "wilson"),
        "absolute_error": (np.abs(y - p).mean(), "delta-wilson"),
        "corner_distance": (np.hypot(fpr, 1 - tpr).min(), None if memory else "bootstrap"),
    }
    gates = [f"{name}<=1" for name in expected]
    report = rs.evaluate_table(rows, **ONE, require=gates, memory=memory)
    for name, (value, method) in expected.items():
        assert (report[name].value, report[name].method) == (pytest.approx(value), method)


def test_every_metric_is_defined():
    page = (ROOT / "docs" / "metrics.md").read_text("utf-8")
    assert [
        name for name in METRICS if not re.search(rf"^\| `{name}[`(]", page, re.MULTILINE)
    ] == []


def test_the_reference_has_every_public_name():
    names = re.findall(
        r"^::: rocsolid\.(\w+)", (ROOT / "docs" / "reference.md").read_text("utf-8"), re.MULTILINE
    )
    assert sorted(names) == sorted({*rs.__all__, "plot", "metrics"} - {"__version__"})
