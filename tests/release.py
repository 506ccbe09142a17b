"""Questions whose answers from the first release are stored in `data/release-1`.

They use the public interface only, so any version can be asked. `record_release.py` stores the
answers and `test_release.py` checks them.
"""

import contextlib
import csv
import dataclasses
import functools
import gzip
import io
import itertools
import json
import math
import pickle
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import scattered
from scattered import CLASSES, MANY, ONE, TWO

import rocsolid as rs
from rocsolid.cli import main

FOLDER = Path(__file__).parent / "data" / "release-1"
SEED = 0
SMALL_BLOCK = 200


@functools.cache
def stored(name):
    return json.loads(gzip.decompress((FOLDER / f"{name}.json.gz").read_bytes()))


@functools.cache
def table():
    """The rows. They are stored too, since `exp` differs between processors."""
    columns = stored("table")
    return pd.DataFrame({name: np.array(values, kind) for name, (kind, values) in columns.items()})


def plain(value):
    """Any result as JSON data."""
    if isinstance(value, rs.Report):
        return {key: part for key, part in value.to_dict().items() if key != "version"}
    if isinstance(value, rs.Table):
        return {name: plain(value[name]) for name in value.columns}
    if isinstance(value, rs.Confusion):
        return plain(value.matrix)
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        return {name: plain(getattr(value, name)) for name in names if not name.startswith("_")}
    if isinstance(value, Mapping):
        return {str(key): plain(part) for key, part in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(part) for part in value]
    is_text = isinstance(value, str) or (isinstance(value, float) and not math.isfinite(value))
    return str(value) if is_text else value


def answer(function, *arguments, **options):
    """What a call gives, or the words of its refusal."""
    try:
        return plain(function(*arguments, **options))
    except rs.InputError as error:
        return {"refused": str(error)}


# Reports

PAIR = {"truth": "kind", "score": ["p_{}", "q_{}"]}
TAGS = {"truth": "has_{}", "score": "s_{}"}
TAG_PAIR = {"truth": "has_{}", "score": ["s_{}", "z_{}"]}
WEIGHTS = {
    "no weights": {},
    "sampling weights": {"weight": "w"},
    "counts": {"count": "n"},
}
TASKS = {
    "binary": TWO,
    "binary labels": {"truth": "label", "pred": ["said", "hunch"]},
    "multiclass": PAIR,
    "multiclass labels": {"truth": "kind", "pred": ["guess", "other_guess"]},
    "multilabel": TAG_PAIR,
}
# `rows`, a query, and `columns`, a pattern, pick part of the table. The rest are options.
REPORTS = {
    **scattered.CASES,
    **{
        f"{task}, {weights}{name}": TASKS[task] | WEIGHTS[weights] | design
        for task, weights in itertools.product(TASKS, WEIGHTS)
        for name, design in {
            ", slices": {"by": "site"},
            ", many clusters": {"cluster": "patient"},
        }.items()
    },
    **{f"{task}, few clusters": TASKS[task] | {"cluster": "clinic"} for task in TASKS},
    **{f"one score, {name}": ONE | options for name, options in WEIGHTS.items() if options},
    **{
        f"{name} scores{suffix}": {"truth": "label", "score": name} | more
        for name in ("single", "whole", "huge", "perfect", "constant", "hunch", "extreme", "wild")
        for suffix, more in {"": {}, ", weights, slices": {"weight": "w", "by": "site"}}.items()
    },
    "a float32 threshold": {"truth": "label", "score": "single", "threshold": 0.3},
    "float32 classes": {"truth": "kind", "score": "f_{}"},
    "unlike models": {"truth": "label", "score": ["a", "whole", "perfect", "constant"]},
    "near-identical models": {"truth": "label", "score": ["a", "single", "twin"]},
    "three models, clusters": {
        "truth": "label",
        "score": ["a", "b", "margin"],
        "cluster": "patient",
        "level": 0.9,
    },
    "options by model": {
        "truth": "label",
        "score": ["a", "margin"],
        "threshold": {"a": 0.4, "margin": 0.25},
        "lower_is_positive": {"a": False, "margin": True},
    },
    "low scores, weights, slices": TWO | {"lower_is_positive": True, "weight": "w", "by": "site"},
    "low scores for classes": {"truth": "kind", "score": "l_{}", "lower_is_positive": True},
    "tuned, weights, slices": {"truth": "label", "score": "margin", "weight": "w", "by": "month"},
    "tuned at a prevalence": {"truth": "label", "score": "margin", "prevalence": 0.01},
    "prevalence, weights, clusters": TWO | {"prevalence": 0.1, "weight": "w", "cluster": "patient"},
    "labels at a prevalence": {"truth": "label", "pred": "said", "prevalence": 0.1},
    "heavy negatives": TWO | {"weight": "heavy"},
    "rare positives": {"truth": "rare", "score": ["a", "b"], "by": "fold"},
    "rare positives, clusters": {"truth": "rare", "score": ["a", "b"], "cluster": "patient"},
    "clusters that are the slices": TWO | {"cluster": "clinic", "by": "clinic"},
    "slices of one class": ONE | {"by": "label"},
    "a weak slice": {"truth": "label", "score": "patchy", "by": "fold"},
    "named mistakes": ONE | {"id": "id"},
    "top-1 confidence": {"truth": "kind", "pred": "guess", "score": "confidence"},
    "top-1 confidence, weights, slices": {
        "truth": "kind",
        "pred": "guess",
        "score": "confidence",
        "weight": "w",
        "by": "site",
    },
    "two columns": {"truth": "animal", "score": "t_{}", "pos_label": "dog", "by": "site"},
    "two columns, no positive": {"truth": "animal", "score": "t_{}"},
    "two columns, the first positive": {"truth": "animal", "score": "t_{}", "pos_label": "cat"},
    "one score against the rest": {"truth": "kind", "score": "p_cat", "pos_label": "cat"},
    "labels against the rest": {"truth": "kind", "pred": "guess", "pos_label": "cat"},
    "a pair against the rest": PAIR | {"pos_label": "dog", "weight": "w", "by": "site"},
    "class scores and labels": MANY | {"pred": "guess"},
    "logits": {"truth": "kind", "score": "l_{}"},
    "softmax": {"truth": "kind", "score": "l_{}", "softmax": True},
    "multilabel labels": {"truth": "has_{}", "pred": "got_{}", "columns": "has_|got_"},
    "multilabel at a threshold": TAGS | {"threshold": 0.4, "strict": True},
    "multilabel in clusters and slices": TAGS | {"cluster": "patient", "by": "site"},
    **{
        f"{task}, {size} rows": TASKS[task] | {"rows": f"index < {size}"}
        for task, size in itertools.product(TASKS, (6, 25))
    },
    "small classes, weights, clusters": PAIR
    | {"rows": "index < 60", "weight": "w", "cluster": "patient"},
    "one positive": TWO | {"rows": "label == 0 or index == label.idxmax()"},
    "no positives": TWO | {"rows": "label == 0"},
    "no negatives": TWO | {"rows": "label == 1"},
    "an absent class": PAIR | {"rows": "kind != 'bee'", "labels": CLASSES},
    "an absent label": TAG_PAIR | {"rows": "has_y == 0"},
    "gates": TWO
    | {
        "by": "site",
        "require": [
            "recall.low>=0.5",
            "fpr(each=site)<=20%",
            "fbeta(beta=2, site=east).high>0.7",
            "gini(minus=b).low>0",
            "log_loss(minus=b, each=site).high<0",
            "calibration_error.high<0.1",
            "cost(fp=1, fn=5, minus=a).low>0",
            "average_precision(minus=b, each=site).low>0",
        ],
    },
    "gates of classes": PAIR
    | {
        "weight": "w",
        "require": [
            "recall(each=class).low>=0.5",
            "top_k_accuracy(k=3, minus=q).low>0",
            "roc_auc_micro(minus=q).low>0",
            "average_precision_weighted(minus=q).low>0",
            "roc_auc_ovo.low>0.5",
            "brier(minus=q).high<0",
            "mcc_macro(minus=q).low>0",
        ],
    },
    "gates that need the bootstrap": TWO
    | {"require": ["ks(model=a).low>0.1", "partial_auc(max_fpr=0.3, minus=b).high<0.9"]},
}


def rows_and_options(case):
    options = dict(REPORTS[case], rng=SEED)
    rows, frame = options.pop("rows", None), table().filter(regex=options.pop("columns", "."))
    return frame.query(rows).reset_index(drop=True) if rows else frame, options


def evaluated(case, **more):
    rows, options = rows_and_options(case)
    return rs.evaluate_table(rows, **options, **more)


def report(case, **more):
    return answer(evaluated, case, **more)


def from_arrays(case):
    t = table()
    p, q = (t[[f"{model}_{name}" for name in CLASSES]].to_numpy() for model in "pq")
    truth, tags = (t[[f"{prefix}_{name}" for name in "xyz"]].to_numpy() for prefix in ("has", "s"))
    codes = t.kind.map(CLASSES.index).to_numpy(int)
    arguments, options = {
        "binary": ((t.label.to_numpy(bool), t.a.to_numpy()), {}),
        "bytes": ((t.label.to_numpy(), (t.b * 200).to_numpy(np.uint8)), {}),
        "float16": ((t.label.to_numpy(), t.a.to_numpy(np.float16)), {}),
        "models": (
            (t.label, {"a": t.a, "b": t.single}),
            {"y_pred": {"c": t.said}, "by": {"site": t.site}, "ids": t.id, "cluster": t.patient},
        ),
        "whole sampling weights": ((t.label, t.b), {"sample_weight": t.n}),
        "large counts": (
            (t.label, {"a": t.a, "b": t.b}),
            {"sample_weight": t.n * 10**12, "weight_kind": "frequency"},
        ),
        "multiclass": ((codes, {"p": p, "q": q}), {"sample_weight": t.w}),
        "one-hot truth": ((np.eye(4, dtype=int)[codes], p), {}),
        "multilabel": ((truth, tags), {}),
    }[case]
    return answer(rs.evaluate, *arguments, **options)


ARRAYS = [
    *("binary", "bytes", "float16", "models", "whole sampling weights", "large counts"),
    *("multiclass", "one-hot truth", "multilabel"),
]

# Late questions

COUNT_METRICS = [
    *("accuracy", "error_rate", "balanced_accuracy", "precision", "recall", "specificity", "npv"),
    *("fpr", "fnr", "f1", "fbeta(beta=2)", "jaccard", "youden", "lr_plus", "lr_minus", "mcc"),
    *("kappa", "prevalence", "flagged", "lift", "cost(fp=1,fn=5)", "net_benefit(risk=0.2)"),
]
CURVE_METRICS = ["ks", "equal_error_rate", "partial_auc(max_fpr=0.3)"]
METRICS = [
    *COUNT_METRICS,
    *("subset_accuracy", "hamming_loss", "roc_auc", "average_precision", "gini", "roc_auc_ovo"),
    *("top_k_accuracy(k=2)", "brier", "log_loss", "calibration_error"),
]
AVERAGES = [f"average={name}" for name in ("macro", "weighted", "micro")]
MISTAKEN = ["auroc", "rocauc", "fbeta", "f1(beta=2)", "f1(label=eel)", "f1(each=ward)", "f1.low"]
LATE = [
    *("one score", "tuned at a prevalence", "perfect scores", "no positives", "binary, 25 rows"),
    *(f"binary, {weights}, slices" for weights in WEIGHTS),
    *("binary, sampling weights, many clusters", "binary, few clusters"),
    *("prevalence, weights, clusters", "binary labels, no weights, slices"),
    *("multiclass, no weights, slices", "multiclass, sampling weights, many clusters"),
    *("multiclass, counts, slices", "multiclass, 25 rows", "an absent class"),
    *("multiclass labels, few clusters", "top-1 confidence", "a pair against the rest"),
    *("multilabel, sampling weights, slices", "multilabel, no weights, many clusters"),
]


def qualified(metric, *qualifiers):
    name, _, own = metric.rstrip(")").partition("(")
    inside = ",".join(filter(None, [own, *qualifiers]))
    return f"{name}({inside})" if inside else name


def needs_bootstrap(expression):
    return expression.startswith(("ks", "equal_error_rate", "partial_auc")) or (
        expression.startswith("roc_auc_ovo") and "weighted" in expression
    )


def expressions(found, metrics):
    """Each metric with each qualifier that the report could answer for."""
    first, *others = found.models
    model = f"model={first}" if others else ""
    label = f"label={found.labels[0]}"
    classes = ["", label] if found.task == "binary" else ["", *AVERAGES, label, "each=class"]
    forms = [(which,) for which in [*classes, AVERAGES[0]]]
    if others:
        forms += [(which, f"minus={others[0]}") for which in classes if which != "each=class"]
    if found.slices:
        by, value = found.slices[0].by, found.slices[0].value
        which = "" if found.task == "binary" else AVERAGES[0]
        forms += [(which, f"each={by}"), (label, f"{by}={value}")]
        forms += [(which, f"each={by}", f"minus={other}") for other in others[:1]]
    return [qualified(metric, model, *form) for metric in metrics for form in forms]


def late_answers(found, bootstrap=False):
    asked = expressions(found, METRICS + CURVE_METRICS) + MISTAKEN
    return {one: answer(found.get, one) for one in asked if bootstrap or not needs_bootstrap(one)}


def late(case):
    return late_answers(evaluated(case))


def late_when_spilled(case):
    return late_answers(evaluated(case, memory=1), bootstrap=True)


LATE_BOOTSTRAP = {
    "one score": [*CURVE_METRICS, "ks(label=0)", "ks_macro"],
    "perfect scores": CURVE_METRICS,
    "no positives": ["ks(model=a)", "ks(minus=a)"],
    "binary, sampling weights, slices": ["ks(model=b,each=site)", "ks(minus=b,each=site)"],
    "binary, counts, slices": ["equal_error_rate(minus=b)", "ks(model=a,site=east)"],
    "binary, few clusters": ["ks(model=a)", "partial_auc(max_fpr=0.3,minus=b)"],
    "multiclass, no weights, slices": [
        *("ks(model=p)", "ks(model=p,label=cat)", "ks(minus=q,label=cat)"),
        *("roc_auc_ovo_weighted(model=p)", "roc_auc_ovo_weighted(minus=q)"),
    ],
    "multilabel, no weights, many clusters": ["ks(model=s,label=x)", "ks_micro(model=s)"],
}


def late_bootstrap(case):
    found = evaluated(case)
    return {one: answer(found.get, one) for one in LATE_BOOTSTRAP[case]}


# Summaries

DESIGNS = {
    "plain": {},
    "sampling weights": {"sample_weight": "w"},
    "counts": {"sample_weight": "n"},
    "many clusters": {"cluster": "patient"},
    "few clusters, sampling weights": {"cluster": "clinic", "sample_weight": "w"},
    "many clusters, counts": {"cluster": "patient", "sample_weight": "n"},
}


def columns(rows, prefix, names):
    return rows[[f"{prefix}_{name}" for name in names]].set_axis(list(names), axis=1)


def design_of(rows, design):
    options = {key: rows[name] for key, name in DESIGNS[design].items()}
    return options | ({"weight_kind": "frequency"} if "counts" in design else {})


SUMMARIES = {
    "sweep": lambda t, o: rs.sweep(t.label, t.a, **o),
    "tied sweep": lambda t, o: rs.sweep(t.label, t.b, pos_label=0, lower_is_positive=True, **o),
    "restated sweep": lambda t, o: rs.sweep(t.label, t.single, **o).at_prevalence(0.02),
    "perfect sweep": lambda t, o: rs.sweep(t.label, t.perfect, **o),
    "constant sweep": lambda t, o: rs.sweep(t.label, t.constant, **o),
    "class sweeps": lambda t, o: rs.class_sweeps(t.kind, columns(t, "q", CLASSES), **o),
    "label sweeps": lambda t, o: rs.class_sweeps(
        columns(t, "has", "xyz"), columns(t, "s", "xyz"), **o
    ),
    "binary confusion": lambda t, o: rs.confusion(t.label, t.said, **o),
    "confusion at a threshold": lambda t, o: rs.sweep(t.label, t.b, **o).at(0.6),
    "restated confusion": lambda t, o: rs.confusion(t.label, t.said, **o).at_prevalence(0.02),
    "multiclass confusion": lambda t, o: rs.confusion(t.kind, t.guess, **o),
    "multilabel confusion": lambda t, o: rs.confusion(
        columns(t, "has", "xyz"), columns(t, "got", "xyz"), **o
    ),
}
SUMMARY_CASES = [f"{kind}: {design}" for kind in SUMMARIES for design in DESIGNS]
SUMMARY_CASES += [f"{kind}: plain: 25" for kind in SUMMARIES]
SWEEPS = [case for case in SUMMARY_CASES if "sweep:" in case]
# A count metric of 25 rows moves in steps too large for two seeds to agree on.
FINE_GRAINED = [case for case in SUMMARY_CASES if not ("confusion" in case and "25" in case)]
METHODS = ["delong-logit", "delong", "influence-logit", "wilson", "clopper-pearson", "delta"]


def summary(case, size=600):
    kind, design, *fewer = case.split(": ")
    rows = table()[: int(fewer[0]) if fewer else size]
    return SUMMARIES[kind](rows, design_of(rows, design))


def metrics_of(found):
    """Each metric with its averages and a class. Of the other kind of metric, only one."""
    counted = isinstance(found, rs.Confusion | rs.MultilabelConfusion)
    others = [name for name in METRICS + CURVE_METRICS if name not in COUNT_METRICS]
    metrics = [*COUNT_METRICS, *others[:3]] if counted else ["f1", *others]
    forms = ["", f"label={found.labels[0]}", *AVERAGES[: 3 if len(found.labels) > 2 else 1]]
    return [qualified(metric, form) for metric in metrics for form in forms]


def intervals(case):
    found, answers = summary(case), {}
    for metric in metrics_of(found):
        if not needs_bootstrap(metric):
            answers[metric] = default = answer(rs.interval, found, metric)
            for method in [] if "refused" in default else METHODS:
                one = answer(rs.interval, found, metric, method=method, level=0.9)
                if "refused" not in one or method == "delong":
                    answers[f"{metric} by {method}"] = one
    return answers


def bootstrap_intervals(case):
    """Every metric, with the classes and averages taken in turn."""
    found = summary(case, 300)
    by_metric = itertools.groupby(metrics_of(found), lambda name: name.partition("(")[0])
    answers = {}
    for turn, (_, group) in enumerate(by_metric, SUMMARY_CASES.index(case)):
        forms = list(group)
        for metric in forms[turn % len(forms) :] + forms:
            options = {"method": "bootstrap", "n_resamples": 1000, "level": 0.9, "rng": SEED}
            answers[metric] = answer(rs.interval, found, metric, **options)
            if "refused" not in answers[metric]:
                break
    return answers


def bands(case):
    return {
        curve: answer(rs.band, summary(case), curve, points=11, rng=SEED) for curve in ("roc", "pr")
    }


GOALS = [
    {},
    {"maximize": "youden", "strict": True},
    {"maximize": "mcc"},
    {"maximize": "precision", "require": "recall>=0.9"},
    {"minimize": "fnr", "require": ["precision>=0.6", "flagged<=0.5"]},
    {"costs": {"fp": 1, "fn": 7.3}},
    {"maximize": "specificity", "require": "recall>=0.8", "confidence": 0.9},
    {"maximize": "recall", "require": "precision>=0.4", "confidence": 0.9},
    {"require": ["recall>=0.99", "precision>=0.99"]},
]


def sweep_answers(case):
    found, few = summary(case), summary(case, 40)
    other = summary(f"tied sweep: {case.partition(': ')[2]}")
    curves = "table", "roc_curve", "pr_curve", "det_curve", "gain_curve"
    return {
        **{name: answer(getattr(few, name)) for name in curves},
        **{name: answer(found.metric, name) for name in ("roc_auc", "gini", "ks", "eer")},
        **{
            f"average_precision by {method}": answer(found.average_precision, method=method)
            for method in ("step", "integral", "voc", "voc11", "coco")
        },
        "missed": answer(found.average_precision, method="voc", missed=10),
        "partial in fpr": answer(found.roc_auc, fpr=(0.1, 0.4), standardize=True),
        "partial in tpr": answer(found.roc_auc, tpr=(0.8, 1)),
        "hull": answer(lambda: found.hull().roc_curve()),
        "hull's area": answer(lambda: found.hull().roc_auc()),
        "cost_ranges": answer(found.cost_ranges, "f1"),
        "net_benefit": answer(found.net_benefit, [0.1, 0.3, 0.5]),
        "dominates": answer(found.dominates, other),
        "at": [answer(found.at, 0.5, strict=strict) for strict in (False, True)],
        "choices": [answer(rs.choose_threshold, found, **goal) for goal in GOALS],
    }


def class_tables(case):
    found = summary(case)
    answers = {"per_class": answer(found.per_class)}
    if isinstance(found, rs.ClassSweeps):
        answers["micro"] = answer(lambda: found.micro().cost_ranges())
        answers["one-vs-one"] = answer(found.roc_auc_ovo, average="weighted")
    else:
        answers["normalized"] = answer(found.normalized)
    return answers


def calibrations(design):
    t = table()
    inputs = {name: (t.label, t[name]) for name in ("a", "b", "single", "extreme", "margin")}
    inputs["classes"] = t.kind, columns(t, "p", CLASSES)
    return {
        f"{name}, {strategy}": answer(
            rs.calibration, *pair, bins=bins, strategy=strategy, **design_of(t, design)
        )
        for name, pair in inputs.items()
        for strategy, bins in (("uniform", 10), ("quantile", 7))
    }


def rankings(score):
    t = table()
    return answer(rs.ranking, t.label, t[score], query=t.patient, k=3)


# The command

COMMANDS = [
    "threshold --score a",
    "threshold --score a --score b --maximize youden --by site",
    "threshold --score margin --strict --cost fp=1,fn=20 --prevalence 0.01",
    "threshold --score a --maximize precision --require recall>=0.93 --weight w",
    "threshold --score b --maximize mcc --count n --cluster patient",
    "threshold --score a --minimize flagged --require recall>=0.9 --confidence 0.95",
    "threshold --score a --maximize recall --require precision>=0.4 --confidence 0.9 --strict",
    "threshold --score margin --positive 0 --lower-is-positive",
    "threshold --score whole --require flagged<=0.2",
    "threshold --score a --require recall>=0.99 --require precision>=0.99",
    "curve --score a --metric f1",
    "curve --score b --score whole --strict",
    "curve --score b --weight w --prevalence 0.05",
    "curve --score b --count n --positive 0 --lower-is-positive --metric mcc",
    "curve --score b --by site",
    "curve --score a --score margin --hull",
    "curve --score wild --hull --strict --weight w",
]


def _cell(text):
    try:
        return plain(float(text))
    except ValueError:
        return text


def command(line, *more):
    name, *flags = line.split()
    flags += ["--format", "json"] if name == "threshold" else []
    out, err = io.StringIO(), io.StringIO()
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        table().to_parquet("rows.parquet")
        try:
            main([name, "rows.parquet", "--truth", "label", *flags, *more])
        except SystemExit as stop:
            status = stop.code
    if name == "threshold":
        result = json.loads(out.getvalue() or "{}")
        result.pop("version", None)
    else:
        result = [[*map(_cell, row)] for row in csv.reader(out.getvalue().splitlines())]
    return {"status": status, "out": result, "err": err.getvalue()}


# Accumulators

STREAMS = {
    "binary": ({}, lambda t: {"y_true": t.label, "y_score": t.a}),
    "tuned": ({"strict": True}, lambda t: {"y_true": t.label, "y_score": t.margin}),
    "low scores": (
        {"pos_label": 0, "lower_is_positive": True, "threshold": 0.3},
        lambda t: {"y_true": t.label, "y_score": t.single},
    ),
    "scores and labels": ({}, lambda t: {"y_true": t.label, "y_score": t.whole, "y_pred": t.said}),
    "labels": ({}, lambda t: {"y_true": t.kind, "y_pred": t.guess}),
    "multiclass": (
        {"labels": CLASSES},
        lambda t: {"y_true": t.kind, "y_score": columns(t, "q", CLASSES)},
    ),
    "against the rest": (
        {"labels": CLASSES, "pos_label": "bee", "softmax": True},
        lambda t: {"y_true": t.kind, "y_score": columns(t, "l", CLASSES)},
    ),
    "multilabel": (
        {},
        lambda t: {"y_true": columns(t, "has", "xyz"), "y_score": columns(t, "s", "xyz")},
    ),
}
ACCUMULATORS = [
    f"{stream}: {design}: {bins}"
    for stream in STREAMS
    for design in ("plain", "sampling weights", "counts")
    for bins in ("exact", "binned")
    if (stream, bins) != ("labels", "binned")
]
LATE_ACCUMULATORS = [
    case
    for case in ACCUMULATORS
    if case.startswith(("binary", "multi", "labels")) and "counts: binned" not in case
]
SAVED = [case for turn, case in enumerate(ACCUMULATORS) if turn % 6 in (0, 3, 4)]
SAVED_ROWS = 150


def feed(accumulator, case, start, stop):
    stream, design, _ = case.split(": ")
    for first in range(start, stop, 75):
        rows = table()[first : min(first + 75, stop)]
        weight = design_of(rows, design).get("sample_weight")
        accumulator.update(**STREAMS[stream][1](rows), sample_weight=weight)
    return accumulator


def accumulated(case, start=0, stop=600):
    stream, design, bins = case.split(": ")
    accumulator = rs.Accumulator(
        32 if bins == "binned" else None,
        weight_kind="frequency" if design == "counts" else "sampling",
        **STREAMS[stream][0],
    )
    return feed(accumulator, case, start, stop)


def accumulator_reports(case):
    accumulator = accumulated(case)
    answers = {"all rows": answer(accumulator.report)}
    if case in SAVED:
        answers["saved rows"] = answer(accumulated(case, 0, SAVED_ROWS).report)
    if case.startswith(("binary", "tuned")):
        options = {"prevalence": 0.05, "level": 0.9, "require": "lift.low>2"}
        answers["restated"] = answer(accumulator.report, **options)
    return answers


def late_accumulator(case):
    exact_curve = case.endswith("exact") and "sampling" not in case
    return late_answers(accumulated(case).report(), bootstrap=not exact_curve)


def accumulator_bootstrap(case):
    found = accumulated(case).report(rng=SEED)
    label = "" if found.task == "binary" else f"label={found.labels[0]}"
    return {metric: answer(found.get, qualified(metric, label)) for metric in CURVE_METRICS}


def saved_forms(case):
    """An Accumulator's file and its pickle, as bytes."""
    accumulator = accumulated(case, 0, SAVED_ROWS)
    with tempfile.TemporaryDirectory() as folder:
        accumulator.save(path := Path(folder, "saved.npz"))
        return {"file": path.read_bytes(), "pickle": pickle.dumps(accumulator, protocol=4)}


# Each group is one stored file: the function that answers, and the cases that it is given.
IN_MEMORY = {
    "reports": (report, REPORTS),
    "arrays": (from_arrays, ARRAYS),
    "late": (late, LATE),
    "intervals": (intervals, SUMMARY_CASES),
    "sweeps": (sweep_answers, SWEEPS),
    "classes": (class_tables, [case for case in SUMMARY_CASES if case not in SWEEPS]),
    "calibration": (calibrations, ["plain", "sampling weights", "counts"]),
    "ranking": (rankings, ["a", "b"]),
    "commands": (command, COMMANDS),
    "accumulators": (accumulator_reports, ACCUMULATORS),
    "accumulators-late": (late_accumulator, LATE_ACCUMULATORS),
}
RESAMPLED = {
    "bootstrap-late": (late_bootstrap, LATE_BOOTSTRAP),
    "bootstrap-intervals": (bootstrap_intervals, FINE_GRAINED),
    "bootstrap-bands": (bands, SWEEPS),
    "bootstrap-accumulators": (
        accumulator_bootstrap,
        ["binary: plain: exact", "low scores: counts: exact", "multiclass: plain: exact"],
    ),
}
# These are asked with blocks of SMALL_BLOCK scores, and stored only where memory answers otherwise.
SPILLED = {
    "spilled-reports": (functools.partial(report, memory=1), REPORTS),
    "spilled-late": (late_when_spilled, LATE),
    "spilled-commands": (lambda line: command(line, "--memory", "1B"), COMMANDS),
}


def expected(group, case):
    if group in SPILLED and case not in stored(group):
        group = group.removeprefix("spilled-")
    return stored(group)[case]


# Comparing

# With 1,000 resamples, two seeds give ends that differ by about 3% of the interval's width.
# The rest is room for statistics that move in steps.
MONTE_CARLO = 0.25
MONTE_CARLO_GATE = 0.03


def _leeway(parent, key):
    """How far a number may move if the bootstrap draws other resamples."""
    if key in ("low", "high") and parent.get("method") == "bootstrap":
        return MONTE_CARLO * (float(parent["high"]) - float(parent["low"]))
    if key in ("value", "margin") and isinstance(gate := parent.get("require"), str):
        return MONTE_CARLO_GATE * (needs_bootstrap(gate) and (".low" in gate or ".high" in gate))
    if key in ("low", "high") and parent.keys() & {"tpr", "precision"}:  # A band.
        ends = np.array([parent["low"], parent["high"]], float)
        return (MONTE_CARLO * (ends[1] - ends[0])).tolist()
    return 0


NEW_FINDINGS = {"repeated-subjects", "unequal-errors", "drift", "unknown-answers"}
NEW_ADVICE = {"looks-like-logits", "one-vs-rest"}
ADDED_WORDS = re.compile(
    r" An AUC of [\d.]+ is \w+ by rule of thumb[^.]*\.| and the risk-coverage curve"
)
NEW_METRICS = {"calibration_slope", "calibration_intercept", "observed_expected", "aurc"}


def _without_net_benefits_at_a_half(found, wanted):
    """With no threshold given, the release cut probabilities at 0.5, and not at the risk."""
    keys = [key for key in wanted if key.startswith("net_benefit(")]
    answers = str([found.get(key) for key in keys])
    if not re.search("mover-wilson|across that risk|needs the rows", answers):
        return wanted
    return {key: own for key, own in wanted.items() if key not in keys or "refused" in str(own)}


OF_AN_INTERVAL = {"low", "high", "level", "method", "reason"}


def _with_calibration_as_it_was(found, wanted):
    """`poor-calibration` is found for more models, and says which way the risks are off."""
    was = {one["model"] for one in wanted if one["code"] == "poor-calibration"}
    kept = [one for one in found if one["code"] != "poor-calibration" or one["model"] in was]
    return [
        one | {"message": re.sub(r": (too|reversed).*?\. The r", ". The r", one["message"])}
        if one["code"] == "poor-calibration"
        else one
        for one in kept
    ]


INFERENCE = {"method", "test", "low", "high", "level", "reason", "p_value", "p_adjusted", "better"}


def _corrected(found, wanted):
    """The keys that follow from an interval or a test which is now corrected for thin data."""
    name = str(found.get("method") or found.get("test"))
    if name.endswith("-adjusted") or name == "unpaired":  # That rests on the models' intervals.
        return INFERENCE
    if found.get("code") in NEW_ADVICE:
        return (
            {"message"}
            if found["message"].split(". ")[0] == wanted["message"].split(". ")[0]
            else ()
        )
    if found.get("code") == "auc-reading":  # It says whether the interval reaches 0.5.
        return {"message"}
    if (wanted.get("test") or wanted.get("method"), name) == ("delong", "paired-delta"):
        return {"test", "method"}  # The same test, which for an average or weights is not DeLong's.
    if isinstance(gate := found.get("require"), str) and re.search(r"\.(low|high)", gate):
        return {"value", "margin", "passed", "reason"}
    if "verdict" in found and "-adjusted" in repr((found["models"], found["comparisons"])):
        return (
            {"verdict", "passed"}
            if re.search(r"\.(low|high)", repr(found["gates"]))
            else {"verdict"}
        )
    return ()


def differences(found, wanted, path="", leeway=0):
    """A line for each place where an answer is not the stored one. It may have more keys, and
    the NEW_FINDINGS."""
    if path.endswith("/findings") and isinstance(found, list):
        found = [one for one in found if one["code"] not in NEW_FINDINGS]
    if path.endswith("/slice_summaries") and isinstance(found, list):
        found = [one for one in found if one["metric"] not in NEW_METRICS]
    if not path and isinstance(found, dict):
        wanted = _without_net_benefits_at_a_half(found, wanted)
    if path.endswith("/findings") and isinstance(found, list) and isinstance(wanted, list):
        found = _with_calibration_as_it_was(found, wanted)
    if isinstance(found, str):
        found = ADDED_WORDS.sub("", found)
    if path == "/err":
        found = re.sub(r"Warning: Column 'patient' repeats.*\n", "", found)
    if isinstance(wanted, dict) and isinstance(found, dict):
        if "better" in wanted and "was tuned on these rows" in str(found.get("reason")):
            wanted = wanted | {"better": None, "reason": found["reason"]}
        if "needs the bootstrap" in str(wanted.get("reason")) and "require=" in str(found):
            wanted = wanted | {"reason": found["reason"]}  # It can now be asked for in time.
        if found.get("method") in ("wilson-roc", "paired-roc"):  # These took the bootstrap.
            wanted = {key: part for key, part in wanted.items() if key not in OF_AN_INTERVAL}
        if "does not apply to" in str(wanted.get("refused")) and "refused" in found:
            found = {"refused": re.sub(r"'[a-z]+-adjusted'(, | or )?", "", found["refused"])}
        if ("refused" in found) != ("refused" in wanted):
            yield f"{path}: {found!r:.200}, was {wanted!r:.200}"
            return
        corrected = _corrected(found, wanted)
        for key, part in wanted.items():
            if key in corrected:
                continue
            if key in found:
                yield from differences(found[key], part, f"{path}/{key}", _leeway(wanted, key))
            else:
                yield f"{path}/{key}: missing, was {part!r:.200}"
    elif isinstance(wanted, list) and isinstance(found, list) and len(found) == len(wanted):
        leeways = leeway if isinstance(leeway, list) else [leeway] * len(wanted)
        for at, (one, part, room) in enumerate(zip(found, wanted, leeways, strict=True)):
            yield from differences(one, part, f"{path}/{at}", room)
    elif isinstance(wanted, float) and isinstance(found, float):
        if path.endswith(("/low", "/high")) and abs(found) == 1 < wanted * found:
            return  # The release let the difference of two shares pass 1 or -1.
        if not math.isclose(found, wanted, rel_tol=1e-8, abs_tol=max(1e-10, leeway)):
            yield f"{path}: {found!r}, was {wanted!r}"
    elif found != wanted or type(found) is not type(wanted):
        yield f"{path}: {found!r:.200}, was {wanted!r:.200}"
