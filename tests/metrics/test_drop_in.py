"""rocsolid.metrics beside scikit-learn: the same values, types, errors and warnings."""

import inspect
import os
import random
import re
import subprocess
import sys
import warnings

import numpy as np
import pytest
import scipy.sparse
from cases import CASES, arguments, each
from sklearn import exceptions
from sklearn import metrics as sk

from rocsolid import metrics

HOMES = ("sklearn.metrics._classification", "sklearn.metrics._ranking")
NAMES = sorted(
    n for n in sk.__all__ if inspect.isfunction(f := getattr(sk, n)) and f.__module__ in HOMES
)


def test_all_35_functions_have_the_same_signatures():
    def shape(function):
        return [
            (p.name, p.kind, repr(p.default))
            for p in inspect.signature(function).parameters.values()
        ]

    assert len(NAMES) == 35
    assert {n: shape(getattr(metrics, n)) for n in NAMES} == {
        n: shape(getattr(sk, n)) for n in NAMES
    }


def outcome(function, *args, **kwargs):
    """The result or the kind of error, and the kinds of warning that are not NumPy's own."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*args, **kwargs)
        except (ValueError, TypeError, IndexError, NotImplementedError):
            return "refused", set()
        except ZeroDivisionError:
            return "crashed", set()
    kinds = (exceptions.UndefinedMetricWarning, FutureWarning, UserWarning)
    return result, {next((k for k in kinds if issubclass(w.category, k)), None) for w in caught} - {
        None
    }


def trimmed(text):
    """A report without the last digits of its weighted supports, which follow the order of a
    sum."""
    return text and re.sub(
        r" +([\d.]{15,})$", lambda m: f" {float(m[1]):.9f}", text, flags=re.MULTILINE
    )


def assert_same(ours, theirs, tolerance=1e-12):
    if isinstance(theirs, tuple | dict):
        assert (type(ours), len(ours)) == (type(theirs), len(theirs))
        for key in theirs if isinstance(theirs, dict) else range(len(theirs)):
            assert_same(ours[key], theirs[key], tolerance)
    elif theirs is None or isinstance(theirs, str) or isinstance(ours, str):
        assert (type(ours), trimmed(ours)) == (type(theirs), trimmed(theirs))
    else:
        assert isinstance(ours, np.ndarray) == isinstance(theirs, np.ndarray)
        assert np.shape(ours) == np.shape(theirs)
        np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)
        if isinstance(theirs, np.ndarray) and (
            theirs.dtype.kind != "f" or (theirs != theirs.round()).any()
        ):
            assert ours.dtype == theirs.dtype


def random_call(name, seed):
    """Arguments that mostly suit a function, with ties, weights, absent classes and every
    option."""
    pick, rng = random.Random(seed).choice, np.random.default_rng(seed)
    parameters = inspect.signature(getattr(sk, name)).parameters
    rows, second = pick([1, 2, 5, 12, 40, 40]), list(parameters)[1]
    if name == "auc":
        return (np.sort(rng.normal(size=rows).round(1))[:: pick([1, -1])], rng.random(rows)), {}
    by_row = name.startswith(("label_ranking", "coverage", "dcg", "ndcg"))
    two = name.endswith(("curve", "thresholds", "ratios"))
    task = (
        "multilabel"
        if by_row
        else pick(["binary"] * (8 if two else 2) + ["multiclass", "multiclass", "multilabel"])
    )
    count = 2 if task == "binary" else pick([3, 4])
    classes = np.array(
        pick(
            [
                [0, 1, 2, 3],
                [0, 1, 2, 3],
                [-1, 1, 5, 7],
                [1, 2, 3, 9],
                list("abcd"),
                [0.0, 1.0, 2.0, 3.0],
            ]
        )[:count]
    )

    def labels():
        if task != "multilabel":
            return classes[rng.integers(count, size=rows)]
        hot = (rng.random((rows, count)) < 0.4) * (
            rng.integers(4, size=(rows, count)) if "dcg" in name else 1
        )
        return scipy.sparse.csr_array(hot) if second == "y_pred" and pick([0, 0, 1]) else hot

    y, other = labels(), labels()
    if second not in ("y_pred", "y2"):
        other = rng.random((rows, count)).round(pick([1, 15])) + 0.1
        other = other / other.sum(axis=1, keepdims=True) if pick([1, 1, 1, 0]) else other - 0.1
        other = (
            other[:, 1]
            if task == "binary" and (second == "pred_decision" or pick([1, 1, 1, 0]))
            else other
        )
        other = other * 4 - 2 if second != "y_proba" and pick([0, 0, 0, 1]) else other
    named = range(count) if task == "multilabel" else classes
    choices = {
        "sample_weight": [
            None,
            None,
            rng.random(rows),
            rng.integers(1, 4, rows),
            np.r_[1, rng.integers(3, size=rows - 1) / 2],
        ],
        "labels": [None, None, list(named), list(named)[::-1], list(named)[1:]],
        "pos_label": [
            parameters["pos_label"].default if "pos_label" in parameters else 1,
            named[0],
            named[1],
            named[1],
        ],
        "average": [
            "micro",
            "macro",
            "weighted",
            "samples",
            None,
            *(["binary"] * 2 if second == "y_pred" else []),
        ],
        "zero_division": ["warn", 0, 1.0, *([] if name == "jaccard_score" else [np.nan])],
        "normalize": ["true", "pred", "all", None] if name == "confusion_matrix" else [True, False],
        "beta": [0, 0.5, 2, np.inf],
        "weights": [None, "linear", "quadratic"],
        "max_fpr": [None, None, 0.3, 1],
        "multi_class": ["ovr", "ovr", "ovo", "raise"],
        "k": [1, 2, 3, *([None] if by_row else [])],
        "log_base": [2, 10],
        "digits": [2, 5],
        "scale_by_half": ["auto", True, False],
        "replace_undefined_by": [np.nan, 1.0],
        "metric_func": [sk.accuracy_score],
        **{
            flag: [True, False]
            for flag in (
                "adjusted",
                "samplewise",
                "output_dict",
                "drop_intermediate",
                "ignore_ties",
            )
        },
    }
    options = {key: pick(values) for key, values in choices.items() if key in parameters}
    if (
        name
        in ("d2_brier_score", "d2_log_loss_score", "log_loss", "brier_score_loss", "hinge_loss")
        and task == "multilabel"
    ):
        options["labels"] = None
    return (y, other), options


@pytest.mark.parametrize("name", NAMES)
def test_random_calls_agree(name):
    answered = 0
    for seed in range(int(os.environ.get("CALLS", "150"))):
        args, options = random_call(name, seed)
        (ours, warned), (theirs, expected) = (
            outcome(getattr(m, name), *args, **options) for m in (metrics, sk)
        )
        if isinstance(theirs, str) and theirs == "crashed":
            continue
        try:
            assert_same(ours, theirs)
            assert warned == expected
        except AssertionError as error:
            error.add_note(
                f"seed {seed}: {args if len(str(args)) < 400 else np.shape(args[1])} "
                f"{ ({k: v for k, v in options.items() if np.size(v) < 6}) }"
            )
            raise
        answered += not (isinstance(theirs, str) and theirs == "refused")
    assert answered > 20


@each(CASES)
def test_the_cases_follow_scikit_learn(case):
    y, other, options = arguments(case)
    if "repeat" in case["args"] and sum(case["args"]["repeat"]) > 10**6:
        assert getattr(metrics, case["call"])(y, other) == case["expect"]["value"]
    elif "bfloat16" not in case["id"]:
        ours, theirs = (
            outcome(getattr(m, case["call"]), y, other, **options)[0] for m in (metrics, sk)
        )
        assert_same(ours, theirs, 1e-6 if "float32" in case["id"] else 1e-12)


@pytest.mark.parametrize(
    "name", ["roc_curve", "precision_recall_curve", "det_curve", "roc_auc_score", "log_loss"]
)
@pytest.mark.parametrize("weight", [None, np.full(300_000, 0.1)])
def test_large_input_agrees(name, weight):
    rng = np.random.default_rng(0)
    y, s = rng.integers(2, size=300_000), rng.random(300_000).round(7)
    assert_same(
        *(getattr(module, name)(y, s, sample_weight=weight) for module in (metrics, sk)), 1e-11
    )


@pytest.mark.slow
def test_scorers_work_across_processes():
    from sklearn.datasets import load_breast_cancer
    from sklearn.model_selection import GridSearchCV, cross_validate
    from sklearn.naive_bayes import GaussianNB

    def results(module, jobs):
        scoring = {
            "auc": sk.make_scorer(module.roc_auc_score, response_method="predict_proba"),
            "ap": sk.make_scorer(
                module.average_precision_score, response_method="predict_proba", pos_label=0
            ),
            "loss": sk.make_scorer(
                module.log_loss, response_method="predict_proba", greater_is_better=False
            ),
            "f2": sk.make_scorer(module.fbeta_score, beta=2),
        }
        data = load_breast_cancer(return_X_y=True)
        folds = cross_validate(
            GaussianNB(), *data, scoring=scoring, n_jobs=jobs, error_score="raise"
        )
        search = GridSearchCV(
            GaussianNB(), {"var_smoothing": [1e-9, 1e-2]}, scoring=scoring, refit="auc", n_jobs=jobs
        )
        return {key: folds[f"test_{key}"] for key in scoring} | {
            "best": search.fit(*data).best_score_
        }

    assert_same(results(metrics, 2), results(sk, None))


def test_a_filter_on_either_warning_class_applies():
    for category in (exceptions.UndefinedMetricWarning, metrics.UndefinedMetricWarning):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", category)
            assert metrics.precision_score([0, 1], [0, 0]) == 0


def test_it_works_without_scikit_learn():
    code = (
        "import sys; sys.modules['sklearn'] = None; from rocsolid.metrics import *; "
        "print(precision_score([0, 1], [0, 0]))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "0.0\n"
    assert done.stderr.startswith("<string>:1: UndefinedMetricWarning")
