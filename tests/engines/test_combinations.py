"""Options drawn at random, and crossed: each draw gives the answer of the plain route, in memory,
on disk and on Dask, or the same refusal. Set ROCSOLID_DRAWS for more of them."""

import json
import os
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from scattered import CLASSES, assert_same, table
from scipy import special

import rocsolid as rs
from rocsolid.engines import budget
from rocsolid.evaluation.executor import Executor

DRAWS = int(os.environ.get("ROCSOLID_DRAWS", "48"))
DESIGNS = [{}, {"weight": "w"}, {"count": "n"}, {"cluster": "patient"}]
DESIGNS += [{"cluster": "patient", "weight": "w"}, {"cluster": "patient", "count": "n"}]
SLICINGS = [None, None, "month", "holes:3", "holes:0.2,0.7", "fold*month", "fold*holes:2"]
SLICINGS += ["day:month", ["fold", "day:quarter*holes:2"]]


class Draw(NamedTuple):
    """A table with options on its input, and a plain one that means the same without them."""

    frame: pd.DataFrame
    conventions: dict
    plain: pd.DataFrame
    options: dict


def scores(rng, plain, odd):
    kind = rng.choice(["binary", "two models", "classes", "multilabel"])
    frame, conventions = plain.copy(), {}
    if kind == "multilabel":
        options, columns = {"truth": "has_{}", "score": "s_{}"}, ["s_x", "s_y", "s_z"]
        plain[columns] = plain[columns].clip(0.01, 0.99) + 1e-4
        options["threshold"] = [None, {"x": 0.3, "y": 0.5, "z": 0.6}][rng.integers(2)]
    elif kind == "classes":
        options, columns = {"truth": "kind", "score": "p_{}"}, [f"p_{one}" for one in CLASSES]
    else:
        columns = ["a", "tie"][: 1 + (kind == "two models")]
        options = {"truth": "label", "score": columns, "threshold": [None, 0.3][rng.integers(2)]}
        plain["tie"] += 1e-4
    frame[columns] = plain[columns]
    if rng.random() < 0.6:
        frame[columns] = (np.log if kind == "classes" else special.logit)(plain[columns])
        conventions["logits"] = True
    if kind != "multilabel" and rng.random() < 0.6:
        frame[options["truth"]] = frame[options["truth"]].astype(str).mask(odd, "-100")
        conventions["ignore"], plain = -100, plain[~odd]
    return Draw(frame, conventions, plain, options)


def answers(rng, plain, odd):
    if rng.random() < 0.5:
        plain["kind"], plain["guess"] = (np.where(plain[c], "yes", "no") for c in ("label", "said"))
    options = {"truth": "kind", "pred": "guess"}
    if rng.random() < 0.5:
        plain["confidence"], options["score"] = 0.5 + plain.b / 2, "confidence"
    frame, conventions = plain.copy(), {}
    if rng.random() < 0.6:
        wrong = rng.random(len(plain)) < 0.1
        frame["guess"] = frame.guess.mask(wrong, "I think " + frame.id)
        plain["guess"], options["invalid"] = plain.guess.mask(wrong, "?!x"), "wrong"
    if rng.random() < 0.6:
        unsure = rng.random(len(plain)) < rng.choice([0.1, 0.9])
        frame["guess"], plain["guess"] = (
            own.guess.mask(unsure, "unsure") for own in (frame, plain)
        )
        options["abstain"] = "unsure"
    if rng.random() < 0.6:
        frame["guess"] = frame.guess.mask(
            rng.random(len(plain)) < 0.3, frame.guess.str.title() + "."
        )
        conventions["normalize"] = True
    if rng.random() < 0.4:
        frame["kind"], conventions["ignore"], plain = (
            frame.kind.mask(odd, "skip"),
            "skip",
            plain[~odd],
        )
    return Draw(frame, conventions, plain, options)


def drawn(seed):
    rng = np.random.default_rng(seed)

    def one_of(*choices):
        return choices[rng.integers(len(choices))]

    plain = table(rows := one_of(12, 40, 300, 300), seed)
    plain["day"] = [f"2026-{month:02}-11" for month in rng.integers(1, 8, rows)]
    odd = (rng.random(rows) < 0.15) | (np.arange(rows) > rows * one_of(0.6, 1))
    draw = one_of(scores, answers)(rng, plain, odd)
    draw.options.update(one_of(*DESIGNS), by=one_of(*SLICINGS), id="id", lang=one_of("en", "zh"))
    draw.options.update(one_of({}, {}, {"metrics": one_of("f1_macro", "accuracy,mcc", "brier")}))
    draw.options.update(one_of({}, {}, {"find_slices": True, "feature": ["month", "margin"]}))
    return draw


def outcome(source, **options):
    try:
        return rs.evaluate_table(source, **options)
    except rs.InputError as error:
        return str(error)


def numbers(report):
    data = report.to_dict()
    for row in (row for model in data["models"].values() for row in model.get("mistakes") or ()):
        del row["position"]  # Ignored rows are counted in it. The id is compared.
    return {key: data.get(key) for key in ("rows", "labels", "models", "comparisons", "slices")}


def check_elsewhere(seed, folder, source=lambda frame: frame, **where):
    frame, conventions, _, options = drawn(seed)
    options |= conventions
    if isinstance(earlier := outcome(frame[::2], **options), rs.Report) and seed % 3 == 0:
        options["baseline"] = earlier
    files = [folder / name if seed % 2 else None for name in ("here.csv", "there.csv")]
    here = outcome(frame, mistakes_file=files[0], **options)
    there = outcome(source(frame), mistakes_file=files[1], **options, **where)
    if isinstance(here, str) or isinstance(there, str):
        assert there == here
        return
    found, expected = (
        json.loads(json.dumps(one.to_dict()).replace("there.csv", "here.csv"))
        for one in (there, here)
    )
    assert_same(found, expected)
    if seed % 2:
        pd.testing.assert_frame_equal(*map(pd.read_csv, files))


def seeds(quick, every=1):
    marks = [[] if seed < quick else pytest.mark.slow for seed in range(DRAWS // every)]
    return pytest.mark.parametrize("seed", [pytest.param(n, marks=m) for n, m in enumerate(marks)])


@seeds(quick=12)
def test_the_answer_is_that_of_the_plain_table(seed):
    frame, conventions, plain, options = drawn(seed)
    found, expected = outcome(frame, **conventions, **options), outcome(plain, **options)
    if isinstance(expected, str) or isinstance(found, str):
        assert type(found) is type(expected), (found, expected)
        return
    assert_same(numbers(found), numbers(expected))
    assert str(found).count("\n") > 5 and len(found.to_pandas())


@seeds(quick=6)
def test_the_answer_on_disk_is_the_same(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 200)
    check_elsewhere(seed, tmp_path, memory=1)


@pytest.mark.dask
@seeds(quick=DRAWS, every=6)
def test_the_answer_on_dask_is_the_same(seed, tmp_path, monkeypatch, dd, client):
    monkeypatch.setattr(Executor, "block", 3000)
    check_elsewhere(seed, tmp_path, lambda frame: dd.from_pandas(frame, 3), scheduler=client)


@seeds(quick=0, every=6)
def test_every_figure_is_drawn(seed):
    frame, conventions, _, options = drawn(seed)
    if isinstance(report := outcome(frame, **conventions, **options), rs.Report):
        assert "<svg" in report.to_html()
