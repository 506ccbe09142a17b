"""Arrays of random sizes, types and strides go through every compiled module, by both ways of
sorting. `.ci/sanitize` runs these to find bad reads and writes. Set ROCSOLID_DRAWS for more."""

import os

import numpy as np
import pytest
from scipy import stats

import rocsolid as rs
from rocsolid._core import sorting, threads
from rocsolid.retrieval.evaluate import evaluate_runs

DRAWS = int(os.environ.get("ROCSOLID_DRAWS", "4"))
SIZES = [4, 7, 8, 9, 15, 16, 17, 31, 33, 64, 255, 257, 2049, 4097, 5003]
TYPES = ["f8", "f4", "f2", "i8", "u8", "i4", "u1", "?"]
each_seed = pytest.mark.parametrize("seed", range(DRAWS))


@pytest.fixture
def rng(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(sorting, "is_numpy_slow", lambda dtype: seed % 2)
    monkeypatch.setattr(threads, "BLOCK", block := int(rng.choice([61, 1000, 1 << 17])))
    monkeypatch.setattr(threads, "PARALLEL_ROWS", 2 * block)
    return rng


def scores(rng, *shape):
    """Probabilities, ties, or any bits at all; side by side in memory, or not."""
    dtype, count = np.dtype(rng.choice(TYPES)), 2 * np.prod(shape)
    if dtype.kind == "b" or rng.random() < 0.2:
        values = rng.integers(0, 3, count).astype(dtype)
    elif dtype.kind == "f" and rng.random() < 0.7:
        values = rng.random(count).astype(dtype)
    else:
        values = np.frombuffer(rng.bytes(count * dtype.itemsize), dtype).copy()
        values[np.isnan(values)] = 0
    return [values[::2], values[::-2], values[1 : count // 2 + 1]][rng.integers(3)].reshape(shape)


def classes(rng, rows, count):
    return rng.permutation(np.append(range(count), rng.integers(0, count, rows - count)))


def auc(y, score, weight):
    """By Mann and Whitney's ranks, with each row repeated by its weight."""
    y, ranks = (
        y.repeat(weight),
        stats.rankdata(np.unique(score, return_inverse=True)[1].repeat(weight)),
    )
    return (ranks[y].mean() - (y.sum() + 1) / 2) / (~y).sum()


def design(rng, rows):
    """Options, and the weight that they give each row."""
    weight, group = rng.integers(1, 4, rows), rng.integers(0, 6, rows)
    options = [{}, {"sample_weight": weight / 2}, {"cluster": group}, {"by": {"group": group}}]
    options += [{"sample_weight": weight, "weight_kind": "frequency"}]
    chosen = options[rng.integers(5)] | options[rng.integers(4)]
    if chosen.get("weight_kind"):
        chosen["sample_weight"] = weight
    return chosen, weight if "sample_weight" in chosen else 1


@each_seed
def test_two_classes(rng):
    y = classes(rng, rows := rng.choice(SIZES), 2) == 1
    both, (options, weight) = {name: scores(rng, rows) for name in "ab"}, design(rng, rows)
    report = rs.evaluate(y, both, **options)
    for name, own in both.items():
        assert report.get("roc_auc", model=name).value == pytest.approx(auc(y, own, weight))
    sweep = rs.sweep(y, both["a"], sample_weight=options.get("sample_weight"))
    assert sweep.roc_auc() == pytest.approx(auc(y, both["a"], weight))
    found = rs.interval(sweep, "roc_auc", method="bootstrap", n_resamples=40)
    assert not found.low > found.high


@each_seed
def test_the_search_for_weak_slices(rng):
    y = classes(rng, rows := rng.choice(SIZES[-5:]), 2)
    features = {"a": scores(rng, rows), "b": rng.normal(size=rows), "c": y * 0}
    report = rs.evaluate(y, rng.random(rows), find_slices=features, **design(rng, rows)[0])
    assert all(one.rows > 0 for one in report.weak_slices) and "b" in report.slice_search.features


@each_seed
def test_runs(rng, tmp_path):
    """Ids of any length, and any spaces between the fields. Every item is judged."""
    query = rng.integers(0, rng.choice([1, 3, 500]), rows := rng.choice(SIZES))
    score, grade = rng.permutation(rows), rng.integers(0, 3, rows)
    items = [f"{'é' * size}{at}" for at, size in enumerate(rng.integers(0, 40, rows))]
    gap, end = rng.choice([" ", "\t", "  "]), rng.choice(["", "\n"])
    files = {
        "run": [(q, "Q0", *own, "t") for q, *own in zip(query, items, score, score, strict=True)],
        "qrels": [(q, 0, *own) for q, *own in zip(query, items, grade, strict=True)][::-1],
    }
    for name, lines in files.items():
        text = "\n".join(gap.join(map(str, line)) for line in lines)
        (tmp_path / name).write_text(text + end, "utf-8")
    found = evaluate_runs([f"{tmp_path}/run"], f"{tmp_path}/qrels").models["run"].metrics["mrr"]
    ranked = (grade[query == q][np.argsort(-score[query == q])] > 0 for q in np.unique(query))
    assert found.value == pytest.approx(np.mean([r.any() / (r.argmax() + 1) for r in ranked]))


@each_seed
def test_many_classes(rng):
    count = rng.choice([3, 4, 40])
    y = classes(rng, rows := max(rng.choice(SIZES), count), count)
    matrix, (options, weight) = scores(rng, rows, count), design(rng, rows)
    if rng.random() < 0.4:
        matrix = rng.dirichlet(np.ones(count), rows)
    expected = np.mean([auc(y == at, own, weight) for at, own in enumerate(matrix.T)])
    found = rs.evaluate(y, matrix, **options)["roc_auc_macro"]
    assert found.value == pytest.approx(expected)
    weight = options.get("sample_weight")
    assert rs.score(y, matrix, sample_weight=weight, metrics="roc_auc_macro") == pytest.approx(
        {"roc_auc_macro": expected}
    )
