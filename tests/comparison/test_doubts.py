"""Tables that would give a plausible wrong comparison get the right one, a warning or a refusal."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scattered import CLASSES, table

import rocsolid as rs

TABLE = table()
OLD, NEW = (TABLE[["label", "month"]].assign(score=TABLE[name]) for name in "ab")
GAP = "roc_auc(model=old, minus=new)"
RIGHT = rs.compare({"old": OLD, "new": NEW})[GAP]


def warned(report):
    return [one.code for one in report.findings if one.warning]


def saved(folder, kind, **frames):
    for name, frame in frames.items():
        getattr(frame, f"to_{kind}")(folder / f"{name}.{kind}")
    return [folder / f"{name}.{kind}" for name in frames]


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_saved_index_joins_two_sorted_files(tmp_path, kind):
    old, new = (own.drop(columns="month").sort_values(["label", "score"]) for own in (OLD, NEW))
    found = rs.compare(saved(tmp_path, kind, old=old, new=new))[GAP]
    assert [found.value, found.low] == pytest.approx([RIGHT.value, RIGHT.low])


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_saved_index_in_one_file_is_warned_of(tmp_path, kind):
    paths = saved(tmp_path, kind, old=OLD, new=NEW[["score"]].sort_values("score"))
    assert warned(rs.compare(paths)) == ["different-indexes"]
    if kind == "csv":
        assert rs.compare(paths, id="(unnamed)")[GAP] == RIGHT
    assert warned(rs.compare(saved(tmp_path, kind, old=OLD, new=NEW[["score"]]))) == []


@pytest.mark.parametrize("by", [None, "month"])
def test_a_shared_column_in_another_order_is_refused(by):
    new = NEW.drop(columns="label").sort_values("month").reset_index(drop=True)
    with pytest.raises(rs.InputError, match=r"in row \d+, 'month' is .* sort them alike"):
        rs.compare({"old": OLD, "new": new}, by=by)


def test_a_long_table_is_paired_on_the_column_that_recurs():
    parts = (
        own.assign(sample=TABLE.id, model=name).sort_values(["label", "score"])
        for name, own in (("old", OLD), ("new", NEW))
    )
    found = rs.compare(pd.concat(parts).reset_index(drop=True).assign(id=range(1200)))[GAP]
    assert found.low == pytest.approx(RIGHT.low)


@pytest.mark.parametrize("interleaved", [False, True])
def test_runs_under_an_unknown_name_are_warned_of(interleaved):
    def runs(frame):
        whole = pd.concat(frame.assign(attempt=n, score=frame.score ** (n + 1)) for n in range(3))
        return (whole.sort_index(kind="stable") if interleaved else whole).reset_index(drop=True)

    long = pd.concat([runs(OLD).assign(model="old"), runs(NEW).assign(model="new")])
    assert "stacked-rows" in warned(rs.compare(long))
    assert rs.compare(long.rename(columns={"attempt": "random_state"})).rows == 600


def test_a_copy_among_runs_is_warned_of():
    assert warned(rs.compare({"a": [OLD, NEW, OLD], "b": NEW})) == ["identical-runs"]
    assert warned(rs.compare({"a": [OLD, OLD, OLD], "b": NEW})) == []


def test_a_softmax_leaves_probabilities_alone():
    p = TABLE[[f"p_{name}" for name in CLASSES]].assign(label=TABLE.kind)
    logits = np.log(p.drop(columns="label")).add_prefix("logit_").assign(label=TABLE.kind)
    logits.columns = [name.replace("_p_", "_") for name in logits]
    found = rs.compare({"p": p, "logits": logits}, softmax=True, metrics="log_loss")
    assert found["log_loss(model=p, minus=logits)"].value == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("metrics", ["f1", "f1,accuracy"])
def test_a_metric_that_only_two_classes_have_is_refused_beside_more(metrics):
    parts = {"two": TABLE[["label", "said"]], "four": TABLE[["kind", "guess"]]}
    long = pd.concat(
        own.astype(str).set_axis(["label", "pred"], axis=1).assign(dataset=name, model=model)
        for name, own in parts.items()
        for model in "ab"
    )
    with pytest.raises(rs.InputError, match="In metrics='f1'"):
        rs.compare(long, metrics=metrics)


def test_a_column_that_one_model_lacks_is_named():
    labels = TABLE[["label"]].assign(pred=TABLE.said, model="rule")
    scores = OLD.assign(pred=(OLD.score > 0.5).astype(int), model="net")
    with pytest.raises(rs.InputError, match="'score' is empty for the model 'rule'"):
        rs.compare(pd.concat([scores, labels]).reset_index(drop=True))


def test_frames_are_named_by_their_models():
    tables = {"old": OLD.assign(id=TABLE.id), "new": NEW[["score"]].assign(id=TABLE.id)[3:]}
    with pytest.raises(rs.InputError, match=r"model 'new' is missing 3 ids of .* model 'old'"):
        rs.compare(tables)


def test_lazy_frames_and_starred_runs(tmp_path):
    lazy = {name: pl.from_pandas(own).lazy() for name, own in (("old", OLD), ("new", NEW))}
    assert rs.compare(lazy)[GAP] == RIGHT
    saved(tmp_path, "csv", a0=OLD, a1=NEW, b0=NEW)
    found = rs.compare({name: tmp_path / f"{name}*.csv" for name in "ab"})
    assert [found.models[name].metrics["f1"].runs for name in "ab"] == [2, 1]


def test_indexes_that_differ_are_doubted_unless_the_truth_shows_the_order():
    found = rs.compare({"old": OLD, "new": NEW.set_axis(NEW.index + len(NEW))})
    assert (found[GAP], warned(found)) == (RIGHT, [])
    old, new = (own.drop(columns="month").sort_values(["label", "score"]) for own in (OLD, NEW))
    for other in (new, new[["score"]]):
        with pytest.warns(UserWarning, match="paired by position") as caught:
            found = rs.compare({"old": old.reset_index(drop=True), "new": other})
        assert (warned(found).count("different-indexes"), len(caught)) == (1, 1)
