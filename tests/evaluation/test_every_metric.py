"""Every metric, from every source, with every kind of weights, with clusters and without."""

import functools
import math
from dataclasses import asdict

import pytest
from scattered import CLASSES, assert_same, table

import rocsolid as rs
from rocsolid.engines import budget
from rocsolid.evaluation.sources import UNAVAILABLE
from rocsolid.measures.registry import FORMS, METRICS

TABLE = table(300)
OPTIONS = {"beta": 2, "k": 2, "max_fpr": 0.5, "fp": 1, "fn": 5, "risk": 0.2}
OPTIONS |= {"min_fpr": 0.1, "min_tpr": 0.6, "max_tpr": 0.9, "weights": "quadratic"}
OPTIONS |= dict.fromkeys(("sensitivity", "specificity", "recall"), 0.8)
TASKS = {  # The columns, the same as arrays, and one class.
    "binary": ({"truth": "label", "score": "a"}, "label", "a", None),
    "multiclass": ({"truth": "kind", "score": "p_{}"}, "kind", [f"p_{c}" for c in CLASSES], "bee"),
    "multilabel": (
        {"truth": "has_{}", "score": "s_{}"},
        [f"has_{name}" for name in "xyz"],
        [f"s_{name}" for name in "xyz"],
        "y",
    ),
}
WEIGHTS = {"unweighted": {}, "sampling": {"weight": "w"}, "frequency": {"count": "n"}}
NO_VALUE = {*UNAVAILABLE["accumulated"].values()}
NO_INTERVAL = {*NO_VALUE, *UNAVAILABLE["distributed"].values()}
NO_INTERVAL |= {*UNAVAILABLE["summed weights"].values()}

each_task = pytest.mark.parametrize("task", TASKS)
each_weights = pytest.mark.parametrize("weights", WEIGHTS)
each_cluster = pytest.mark.parametrize("cluster", [None, "patient"])


@functools.cache
def expressions(task):
    """For each metric that suits the task: it plain, averaged, and for one class, where it can."""
    found = {}
    report = rs.evaluate_table(TABLE, **TASKS[task][0])
    for metric in (*METRICS.values(), *FORMS):
        name, options = metric.name, [f"{key}={OPTIONS[key]}" for key in metric.options]
        forms = [(name, options)]
        if label := TASKS[task][3]:
            forms += [(f"{name}_macro", options), (name, [*options, f"label={label}"])]
        for stem, given in forms:
            text = f"{stem}({', '.join(given)})" if given else stem
            try:
                report[text]
            except rs.InputError:
                continue
            found[text] = name
    return found


def answers(report, task):
    return {text: asdict(report[text]) for text in expressions(task)}


def of_table(rows, task, weights, cluster, **more):
    gates = [f"{text}>-9" for text in expressions(task)]
    options = TASKS[task][0] | WEIGHTS[weights] | more
    return answers(rs.evaluate_table(rows, **options, cluster=cluster, require=gates), task)


@functools.cache
def in_memory(task, weights, cluster):
    return of_table(TABLE, task, weights, cluster)


def check(found, expected, may_lack_values=False):
    """Each answer is the one from memory, or lacks its interval or value for a listed reason."""
    for text, one in found.items():
        if may_lack_values and one["reason"] in NO_VALUE and math.isnan(one["value"]):
            continue
        if one["reason"] in NO_INTERVAL or one["method"] == "bootstrap":
            assert one["value"] == pytest.approx(expected[text]["value"]), text
        else:
            assert_same({text: one}, {text: expected[text]})


def test_every_metric_suits_a_task():
    found = {name for task in TASKS for name in expressions(task).values()}
    # test_stability.py has the first of these, and test_answers.py the others.
    assert found == set(METRICS) - {"psi", "coverage", "invalid_rate"}


@each_task
@each_weights
@each_cluster
def test_in_memory(task, weights, cluster):
    independent = in_memory(task, weights, None)
    for text, one in in_memory(task, weights, cluster).items():
        assert math.isfinite(one["value"]), text
        assert one["value"] == pytest.approx(independent[text]["value"]), text
        assert one["low"] < one["high"], text


@each_task
def test_counts_are_repeated_rows(task):
    repeated = TABLE.loc[TABLE.index.repeat(TABLE.n)]
    check(of_table(repeated, task, "unweighted", None), in_memory(task, "frequency", None))


@pytest.mark.slow
@each_task
@each_weights
@each_cluster
def test_on_disk(monkeypatch, task, weights, cluster):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 200)
    check(of_table(TABLE, task, weights, cluster, memory=1), in_memory(task, weights, cluster))


@each_task
@each_weights
def test_accumulated(task, weights):
    _, truth, scores, _ = TASKS[task]
    labels = {"multiclass": CLASSES, "multilabel": list("xyz")}.get(task)
    kind = "frequency" if weights == "frequency" else "sampling"
    accumulator = rs.Accumulator(labels=labels, weight_kind=kind)
    for rows in (TABLE[:100], TABLE[100:]):
        weight = next((rows[column] for column in WEIGHTS[weights].values()), None)
        accumulator.update(rows[truth].to_numpy(), rows[scores].to_numpy(), sample_weight=weight)
    check(answers(accumulator.report(), task), in_memory(task, weights, None), True)


@pytest.mark.dask
@each_task
@each_weights
@each_cluster
def test_on_dask(dd, client, task, weights, cluster):
    found = of_table(dd.from_pandas(TABLE, npartitions=2), task, weights, cluster, scheduler=client)
    check(found, in_memory(task, weights, cluster))


@pytest.mark.spark
@each_task
@each_weights
@each_cluster
def test_on_spark(spark, task, weights, cluster):
    found = of_table(spark.createDataFrame(TABLE), task, weights, cluster)
    check(found, in_memory(task, weights, cluster))
