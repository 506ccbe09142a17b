"""Store the answers of the first release, commit 91409a1, to the questions in `release.py`.

    git worktree add ../release-1 91409a1
    PYTHONPATH=../release-1/src python tests/record_release.py [GROUP ...]

Run it to add a question, and never with later code: the answers are what that code is held to.
"""

import base64
import gzip
import json
import sys

import numpy as np
import release
import scattered
from scattered import CLASSES

from rocsolid.engines import budget


def make_table():
    t, rng = scattered.table(), np.random.default_rng(1)
    rows, y = len(t), t.label.to_numpy()
    logits = np.log(t[[f"p_{name}" for name in CLASSES]].to_numpy()) + rng.normal(size=(rows, 1))
    more = {
        "site": rng.choice(["east", "west"], rows, p=[0.7, 0.3]),
        "clinic": rng.integers(5, size=rows),
        "rare": y * (rng.random(rows) < 0.05),
        "heavy": np.where(y, 1, 80.5),
        "single": t.a.astype(np.float32),
        "twin": t.a + 1e-3 * rng.random(rows) * (1 - t.a),
        "whole": (t.margin * 4).round().astype(np.int64),
        "huge": 2**60 + (t.margin * 4).round().astype(np.int64),
        "perfect": (0.6 * y + 0.4 * rng.random(rows)).round(3),
        "constant": np.full(rows, 0.25),
        "extreme": (3 * t.b - 1).clip(0, 1).round(1),
        "wild": rng.choice([-np.inf, -1e300, -0.0, 0.0, 5e-324, 1.0, np.inf], rows) * (1 + y),
        "patchy": np.where(t.fold == 1, 1 - t.a, t.a),
        "hunch": (t.a > 0.4).astype(int),
        "other_guess": np.array(CLASSES)[logits.argmax(axis=1)],
        "confidence": (0.3 + 0.2 * (t.kind == t.guess) + 0.5 * rng.random(rows)).round(3),
        "animal": np.where(y, "dog", "cat"),
        "t_cat": 1 - t.a.round(3),
        "t_dog": t.a.round(3),
        **{f"l_{name}": logits[:, at].round(3) for at, name in enumerate(CLASSES)},
        **{f"f_{name}": t[f"p_{name}"].astype(np.float32) for name in CLASSES},
        **{f"got_{name}": (t[f"s_{name}"] > 0.55).astype(int) for name in "xyz"},
    }
    arrays = {name: column.to_numpy() for name, column in t.assign(**more).items()}
    return {name: [values.dtype.name, values.tolist()] for name, values in arrays.items()}


def write(name, data):
    text = json.dumps(data, separators=(",", ":"))
    (release.FOLDER / f"{name}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
    release.stored.cache_clear()


def rounded(data):
    """With eleven digits, which is three more than are checked."""
    return json.loads(json.dumps(data), parse_float=lambda text: float(f"{float(text):.11g}"))


def record(group):
    if group == "saved":
        return {
            case: {
                form: base64.b64encode(content).decode()
                for form, content in release.saved_forms(case).items()
            }
            for case in release.SAVED
        }
    ask, cases = (release.IN_MEMORY | release.RESAMPLED | release.SPILLED)[group]
    answers = rounded({case: ask(case) for case in cases})
    if group not in release.SPILLED:
        return answers
    in_memory = release.stored(group.removeprefix("spilled-"))
    return {
        case: answer
        for case, answer in answers.items()
        if any(release.differences(in_memory[case], answer))
    }


if __name__ == "__main__":
    budget.LEAST_BLOCK = release.SMALL_BLOCK
    release.FOLDER.mkdir(exist_ok=True)
    if not (release.FOLDER / "table.json.gz").exists():
        write("table", make_table())
    for group in sys.argv[1:] or [
        *release.IN_MEMORY,
        "saved",
        *release.RESAMPLED,
        *release.SPILLED,
    ]:
        write(group, record(group))
        print(group, flush=True)
