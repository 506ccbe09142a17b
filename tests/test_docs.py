"""The docs' examples run, and the docs name everything that is registered."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from rocsolid.summaries.registry import METRICS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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


def test_every_metric_is_defined():
    page = (ROOT / "docs" / "metrics.md").read_text("utf-8")
    assert [
        name for name in METRICS if not re.search(rf"^\| `{name}[`(]", page, re.MULTILINE)
    ] == []
