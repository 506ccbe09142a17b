"""`rocsolid rank` beside pytrec_eval, each as a whole process from TREC files."""

import compileall
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import OURS, Race

import rocsolid

QUERIES, DEPTH = 7_000, 1_000  # As in the development set of MS MARCO's passages.
NAMES = {"mean_average_precision": "map", "mrr": "recip_rank"} | {
    f"{ours}(k={k})": f"{theirs}_{k}"
    for ours, theirs in (("ndcg", "ndcg_cut"), ("precision", "P"), ("recall", "recall"))
    for k in (10, 100)
}
PEER = """
import sys, pytrec_eval
with open(sys.argv[1]) as run, open(sys.argv[2]) as qrels:
    run, qrels = pytrec_eval.parse_run(run), pytrec_eval.parse_qrel(qrels)
found = pytrec_eval.RelevanceEvaluator(qrels, set(sys.argv[3:])).evaluate(run).values()
print([sum(one[name] for one in found) / len(found) for name in sys.argv[3:]])
"""


def write_files(folder: Path) -> tuple[Path, Path]:
    """A run with no ties, and graded qrels of which it misses some."""
    rng, run, qrels = np.random.default_rng(0), folder / "dense.run", folder / "qrels.txt"
    with run.open("w") as lists, qrels.open("w") as grades:
        for query in rng.choice(1_000_000, QUERIES, replace=False).tolist():
            items = rng.choice(9_000_000, 2 * DEPTH, replace=False).tolist()
            scores = (40 - rng.uniform(0.001, 0.05, DEPTH).cumsum()).tolist()
            lists.writelines(
                f"{query} Q0 {items[at]} {at + 1} {scores[at]:.6f} dense\n" for at in range(DEPTH)
            )
            judged = np.unique(((2 * DEPTH) ** rng.random(8)).astype(int) - 1)
            grades.writelines(f"{query} 0 {items[at]} {rng.integers(4)}\n" for at in judged)
    return run, qrels


def _json_of(*words: object) -> object:
    words = sys.executable, *map(str, words)
    return json.loads(subprocess.run(words, check=True, capture_output=True).stdout)


def rank() -> Iterator[Race]:
    compileall.compile_dir(rocsolid.__path__[0], quiet=1)  # As pip does when it installs.
    with tempfile.TemporaryDirectory() as folder:
        run, qrels = write_files(Path(folder))

        def ours() -> list[float]:
            flags = "--qrels", qrels, "-k", 10, "-k", 100, "--format", "json"
            metrics = _json_of("-m", "rocsolid", "rank", run, *flags)["models"]["dense"]["metrics"]
            return [metrics[name]["value"] for name in NAMES]

        yield Race(
            f"`rocsolid rank`, a TREC run of {QUERIES * DEPTH:,} rows",
            {OURS: ours, "pytrec_eval": lambda: _json_of("-c", PEER, run, qrels, *NAMES.values())},
            {"pytrec_eval": 5},
        )


WORKLOADS = [rank]
