"""Input that can grow is refused past the limit that docs/files.md states."""

import itertools

import numpy as np
import pytest
from paths import ROOT

import rocsolid as rs
from rocsolid.retrieval.evaluate import evaluate_runs

Y, SCORE = [0, 1, 0, 1], [0.1, 0.8, 0.6, 0.4]
CALLS = {
    "Values of `--ignore`": ("1,000", lambda: rs.evaluate(Y, SCORE, ignore=range(2, 1003))),
    "Metrics": ("1,000", lambda: rs.evaluate(Y, SCORE, metrics=["f1"] * 1001)),
    "Metrics that": ("1,000", lambda: rs.score(Y, SCORE, metrics=itertools.repeat("f1"))),
    "Classes": ("50,000", lambda: rs.Accumulator(threshold=np.full(50_001, 0.5))),
    "Cutoffs": ("100", lambda: rs.ranking(Y, SCORE, query=Y, k=range(1, 102))),
    "Models": ("200", lambda: evaluate_runs([f"{at}.run" for at in range(201)], "qrels")),
    "Columns searched": ("500", lambda: rs.evaluate(Y, SCORE, find_slices=np.ones((4, 501)))),
}


@pytest.mark.parametrize("what", CALLS)
def test_the_limit_is_the_stated_one(what):
    limit, call = CALLS[what]
    with pytest.raises(rs.InputError, match=rf"\b{limit}\b"):
        call()
    lines = (ROOT / "docs/files.md").read_text("utf-8").splitlines()
    assert any(line.startswith(f"| {what}") and f"| {limit}" in line for line in lines)
