"""No English prose is left in the sections and findings of a Chinese report."""

import re

import pytest
from paths import ROOT

EXAMPLES = ROOT / "examples"
# Columns, values and options, and the names that Chinese keeps.
NAMES = re.compile(
    r"\w*_\w*|--[a-z-]+|\w+[<>]?=\S*|"
    r"\b(wide|narrow|month|region|score|north|south|east|west)\b"
)


def english_in(text):
    """Lower-case words after the opening, which names the files and the columns."""
    return re.findall(r"\b[a-z]{3,}", NAMES.sub("", text.split("\n\n", 1)[1]))


@pytest.mark.parametrize(
    "words",
    [
        "report fraud.csv --by date:month",
        "report tickets.csv --by region",
        "report digits.csv",
        "threshold fraud.csv --maximize precision --require recall>=0.9 --confidence 0.9",
        "compare runs/narrow_seed0.csv runs/wide_seed0.csv",
        "compare runs/{model}_seed{run}.csv --metrics roc_auc,f1",
        "compare breast_cancer.csv --fold fold",
        "compare digit_pairs.csv --metrics roc_auc",
    ],
)
def test_the_examples(run, words):
    command, *rest = (EXAMPLES / one if ".csv" in one else one for one in words.split())
    assert english_in(run(command, *rest, "--lang", "zh").out) == []
