"""Files as models: the numbers are those of a report on the joined table."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scattered import CLASSES, assert_same, table

import rocsolid as rs
from rocsolid.evaluation.executor import Executor

TABLE = table()
SHARED = ["id", "w", "n", "month", "patient"]
SAME = ("task", "rows", "labels", "positive", "prevalence", "weights", "clusters", "headline")
SAME += ("models", "comparisons", "crossings", "slices", "slice_summaries", "gates")


def binary(column):
    return TABLE[[*SHARED, "label", column]].rename(columns={column: "score"})


def of_classes(prefix):
    names = {f"{prefix}_{name}": f"prob_{name}" for name in CLASSES}
    return TABLE[[*SHARED, "kind", *names]].rename(columns=names | {"kind": "label"})


def of_labels(prefix):
    names = {f"{prefix}_{name}": f"score_{name}" for name in "xyz"}
    return TABLE[["id", "has_x", "has_y", "has_z", *names]].rename(columns=names)


def shuffled(frame, seed=0):
    return frame.sample(frac=1, random_state=seed).reset_index(drop=True)


def without_runs(data):
    if isinstance(data, dict):
        one_run = data.get("runs") == 1 and data["sd"] is None
        kept = (key for key in data if not (one_run and key in ("sd", "runs")))
        return {key: without_runs(data[key]) for key in kept}
    return [*map(without_runs, data)] if isinstance(data, list) else data


def check(found, expected):
    found, expected = without_runs(found.to_dict()), expected.to_dict()
    assert_same({key: found[key] for key in SAME}, {key: expected[key] for key in SAME})


@pytest.fixture(params=["memory", "disk"])
def place(request, monkeypatch):
    if request.param == "memory":
        return {}
    monkeypatch.setattr("rocsolid.engines.budget.LEAST_BLOCK", 700)
    return {"memory": "1KB"}


DESIGNS = {
    "plain": {},
    "weights and slices": {"weight": "w", "by": "month"},
    "counts": {"count": "n", "prevalence": 0.05},
    "clusters": {"cluster": "patient"},
    "chosen rows": {"where": "month!=jan", "threshold": {"a": 0.4, "b": 0.7}},
    "gates": {"require": ["roc_auc(model=b, minus=a).low>0", "brier(minus=a)<0"]},
    "one reversed": {"lower_is_positive": {"b": True}},
}


@pytest.mark.parametrize("design", DESIGNS)
def test_two_classes(design, place):
    found = rs.compare({"a": binary("a"), "b": shuffled(binary("b"))}, **DESIGNS[design], **place)
    check(found, rs.evaluate_table(TABLE, truth="label", score=["a", "b"], **DESIGNS[design]))


def test_classes_whose_columns_come_in_another_order(place):
    second = shuffled(of_classes("p"))
    found = rs.compare({"q": of_classes("q"), "p": second[second.columns[::-1]]}, **place)
    check(found, rs.evaluate_table(TABLE, truth="kind", score=["q_{}", "p_{}"]))


def test_multilabel(place):
    tables = {"s": of_labels("s"), "z": shuffled(of_labels("z"))}
    found = rs.compare(tables, truth="has_{}", **place)
    check(found, rs.evaluate_table(TABLE, truth="has_{}", score=["s_{}", "z_{}"]))


def test_a_class_that_only_one_model_predicts(place):
    truth = np.where(TABLE.label, "yes", "no")
    first = np.where(TABLE.a > 0.5, "yes", "no")
    second = np.where(TABLE.b > 0.8, "unsure", first)
    tables = {"a": {"label": truth, "pred": first}, "b": {"label": truth, "pred": second}}
    joined = {"label": truth, "a": first, "b": second}
    check(rs.compare(tables, **place), rs.evaluate_table(joined, pred=["a", "b"]))


JOINED = rs.evaluate_table(TABLE[["id", "label", "a", "b"]], score=["a", "b"])


@pytest.mark.parametrize("bare", ["a", "b"])
def test_only_one_table_needs_the_truth(bare, place):
    tables = {name: binary(name)[["id", "label", "score"]] for name in "ab"}
    tables[bare] = tables[bare].drop(columns="label")
    check(rs.compare(tables, **place), JOINED)


def test_the_truth_in_a_table_of_its_own(place):
    tables = {"a": binary("a")[["id", "score"]], "b": shuffled(binary("b"))[["id", "score"]]}
    truth = shuffled(TABLE[["id", "label", "month"]], 1)
    expected = rs.evaluate_table(TABLE, truth="label", score=["a", "b"], by="month")
    check(rs.compare(tables, truth_file=truth, by="month", **place), expected)


def test_slices_and_clusters_that_only_the_first_table_has():
    tables = {"a": binary("a"), "b": shuffled(binary("b"))[["id", "label", "score"]]}
    options = {"by": "month", "cluster": "patient"}
    expected = rs.evaluate_table(TABLE, truth="label", score=["a", "b"], **options)
    check(rs.compare(tables, **options), expected)


def test_the_second_table_may_score_the_other_class():
    truth = np.where(TABLE.label, "cat", "dog")
    tables = {
        "a": {"label": truth, "prob_cat": TABLE.a},
        "b": {"label": truth, "prob_dog": 1 - TABLE.a},
    }
    found = rs.compare(tables)
    assert found.positive == "cat"
    assert found["recall(model=b)"].value == found["recall(model=a)"].value


def test_a_long_table_and_a_wide_one(place):
    long = pd.concat([binary("a").assign(model="a"), shuffled(binary("b")).assign(model="b")])
    check(rs.compare(long, **place), JOINED)
    check(rs.compare(TABLE[["id", "label", "a", "b"]], score=["a", "b"], **place), JOINED)
    mixed = shuffled(long.rename(columns={"model": "which"}))
    found = rs.compare(mixed, model="which", where="month=jan", **place)
    expected = rs.evaluate_table(TABLE, truth="label", score=["a", "b"], where="month=jan")
    assert found.rows == expected.rows
    for expression in ("roc_auc(model=a)", "f1(model=b, minus=a).low"):
        assert float(found[expression]) == pytest.approx(float(expected[expression]))


def test_a_long_table_whose_id_only_numbers_its_rows():
    long = pd.concat([binary(name)[["label", "score"]].assign(model=name) for name in "ab"])
    found = rs.compare(long.assign(id=range(len(long))))
    assert found["roc_auc(model=a, minus=b)"] == JOINED["roc_auc(model=a, minus=b)"]


def test_rows_that_any_model_lacks_can_be_dropped_from_all(place):
    holed = binary("b").assign(score=TABLE.b.mask(TABLE.index % 7 == 0))
    tables = {"a": binary("a")[20:], "b": shuffled(holed[:-30])}
    found = rs.compare(tables, drop_missing=True, **place)
    kept = TABLE[20:-30][lambda rows: rows.index % 7 != 0]
    expected = rs.evaluate_table(kept, truth="label", score=["a", "b"])
    assert (found.rows, found.source.dropped) == (len(kept), 580 - len(kept))
    assert_same(found.to_dict()["comparisons"], expected.to_dict()["comparisons"])


def changed(column, row, value):
    frame = binary("b")
    frame.loc[row, column] = value
    return frame


FIRST = TABLE.id[0]
REFUSED = {
    "another truth": (
        shuffled(changed("label", 0, 1 - TABLE.label[0])),
        f"disagree on the truth of 1 row: id '{FIRST}' has {TABLE.label[0]} and",
    ),
    "a missing id": (binary("b")[1:], f"is missing (at least )?1 id of .*'a': '{FIRST}'"),
    "an extra id": (
        pd.concat([binary("b"), binary("b")[:1].assign(id="more")]),
        "'a' is missing (at least )?1 id of .*'more'",
    ),
    "a repeated id": (
        pd.concat([binary("b"), binary("b")[:1]]),
        f"1 duplicate id in column 'id': '{FIRST}'",
    ),
    "no id, another order": (
        shuffled(binary("b"))[["label", "score"]],
        r"disagree on the truth of \d+ rows: row \d+ has .* paired by position",
    ),
    "no id, fewer rows": (binary("b")[["label", "score"]][1:], "has 600 rows and .* has 599"),
    "only the truth": (TABLE[["id", "label"]], "has only 'label', which is the truth"),
    "two models": (
        binary("b").rename(columns={"score": "score_old"}).assign(score_new=TABLE.a),
        "stands for one model, but holds",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_tables_that_do_not_agree_are_refused_with_examples(case, place):
    second, words = REFUSED[case]
    with pytest.raises(rs.InputError, match=words):
        rs.compare({"a": binary("a"), "b": second}, **place)


def test_an_id_that_repeats_in_both_alike_is_refused(place):
    tables = {name: pd.concat([binary(name), binary(name)[:1]]) for name in "ab"}
    with pytest.raises(rs.InputError, match="duplicate id"):
        rs.compare(tables, **place)


def test_weights_that_do_not_agree_are_refused():
    row = int(TABLE.w.idxmax())
    with pytest.raises(rs.InputError, match=f"the weight of 1 row: id '{TABLE.id[row]}'"):
        rs.compare({"a": binary("a"), "b": changed("w", row, 99.0)}, weight="w")


def test_dropping_cannot_mend_ids_that_never_meet():
    other = binary("b").assign(id=lambda rows: "x" + rows.id)
    with pytest.raises(rs.InputError, match="is missing 600 ids"):
        rs.compare({"a": binary("a"), "b": other}, drop_missing=True)


def test_flips_are_counted_and_written(place, tmp_path):
    tables = {"old": binary("a"), "new": shuffled(binary("b"))}
    flips = rs.compare(tables, flips=tmp_path / "flips.csv", **place).flips
    old, new = ((TABLE[name] >= 0.5) == TABLE.label for name in "ab")
    fixed, broken = TABLE[new & ~old], TABLE[old & ~new]
    assert (flips.old, flips.new, flips.fixed, flips.broken) == (
        "old",
        "new",
        len(fixed),
        len(broken),
    )
    for own in flips.classes:
        assert [own.fixed, own.broken] == [sum(one.label == own.label) for one in (fixed, broken)]
    written = pd.read_csv(tmp_path / "flips.csv")
    expected = TABLE[old != new]
    assert written.id.tolist() == expected.id.tolist()
    assert written.change.tolist() == np.where(new[old != new], "fixed", "broken").tolist()
    assert written.score_new.tolist() == expected.b.tolist()
    assert written.pred_old.tolist() == (expected.a >= 0.5).astype(int).tolist()


def test_flips_of_label_sets_and_of_weights():
    found = rs.compare({"s": of_labels("s"), "z": of_labels("z")}, truth="has_{}", threshold=0.5)
    old, new = (
        np.array([(TABLE[f"{prefix}_{n}"] >= 0.5) == TABLE[f"has_{n}"] for n in "xyz"])
        for prefix in "sz"
    )
    assert [own.broken for own in found.flips.classes] == (old & ~new).sum(axis=1).tolist()
    assert found.flips.fixed == (new.all(axis=0) & ~old.all(axis=0)).sum()
    flips = rs.compare({"a": binary("a"), "b": binary("b")}, count="n").flips
    old, new = ((TABLE[name] >= 0.5) == TABLE.label for name in "ab")
    assert flips.fixed == TABLE.n[new & ~old].sum()


def test_no_flips_still_give_a_header(tmp_path):
    rs.compare({name: binary("a")[["label", "score"]] for name in "ab"}, flips=tmp_path / "f.csv")
    assert (tmp_path / "f.csv").read_text() == "row,change,truth,pred_a,pred_b,score_a,score_b\n"


def test_chosen_metrics_rank_by_the_first_and_in_its_direction():
    tables = {"b": binary("b"), "a": binary("a"), "same": binary("a")}
    found = rs.compare(tables, metrics="log_loss, fbeta(beta=2)")
    assert [*found.models["a"].metrics] == ["log_loss", "fbeta(beta=2)"]
    board = [(s.model, s.rank, s.tied_with_best) for s in found.leaderboard[:3]]
    assert board == [("a", 1, True), ("same", 1, True), ("b", 3, False)]
    assert found.leaderboard[2].difference == pytest.approx(
        JOINED["log_loss(model=b, minus=a)"].value
    )
    assert "a (" in found.verdict.split("is better")[0]
    assert "these fitted models, not their methods" in found.verdict


@pytest.mark.parametrize(
    ("metrics", "words"),
    [
        ("auroc_", "no metric named"),
        ("recall(label=1)", "narrower"),
        ("flagged", "cannot rank"),
        ("hamming_loss", "for multilabel rows"),
        (" ", "names no metric"),
    ],
)
def test_metrics_that_cannot_rank_are_refused(metrics, words):
    with pytest.raises(rs.InputError, match=words):
        rs.compare({"a": binary("a"), "b": binary("b")}, metrics=metrics)


@pytest.mark.dask
def test_on_dask(dd, client, monkeypatch, tmp_path):
    monkeypatch.setattr(Executor, "block", 1500)
    frames = {"a": binary("a"), "b": shuffled(binary("b"))}
    apart = {name: dd.from_pandas(own, npartitions=3) for name, own in frames.items()}
    check(rs.compare(apart, scheduler=client), JOINED)
    runs = [{"a": [own["a"], own["b"]], "b": [own["b"], own["b"]]} for own in (apart, frames)]
    found, expected = rs.compare(runs[0], scheduler=client), rs.compare(runs[1])
    assert_same(found.to_dict()["comparisons"], expected.to_dict()["comparisons"])
    fewer = apart | {"b": dd.from_pandas(frames["b"][9:], npartitions=2)}
    found = rs.compare(fewer, scheduler=client, drop_missing=True, flips=tmp_path / "flips.csv")
    assert found.rows == 591
    assert len(pd.read_csv(tmp_path / "flips.csv")) == found.flips.fixed + found.flips.broken
    for name, fold in itertools.product("ab", range(3)):
        binary(name)[TABLE.fold == fold].to_parquet(
            tmp_path / f"{name}_{fold}.parquet", index=False
        )
    folds = [rs.compare(tmp_path / "{model}_{fold}.parquet", scheduler=on) for on in (client, None)]
    assert_same(*(own.to_dict()["comparisons"] for own in folds))


@pytest.mark.parametrize("target", ["a.csv", "b.csv", "truth.csv"])
def test_flips_are_not_written_on_an_input(tmp_path, target):
    texts = {
        "a.csv": "id,score\n1,.1\n2,.9\n3,.6\n4,.7\n",
        "b.csv": "id,score\n1,.1\n2,.4\n3,.2\n4,.7\n",
        "truth.csv": "id,label\n1,0\n2,1\n3,0\n4,1\n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    a, b, truth = (tmp_path / name for name in texts)
    with pytest.raises(rs.InputError, match="would overwrite the input"):
        rs.compare([a, b], truth_file=truth, flips=tmp_path / target)
    assert {name: (tmp_path / name).read_text() for name in texts} == texts
