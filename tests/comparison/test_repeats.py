"""Means over runs, folds and data sets, against formulas written out here."""

import math
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scattered import assert_same
from scipy import special, stats
from simulations import comparisons as simulation
from sklearn import metrics as sk

import rocsolid as rs

ROWS = 300
RNG = np.random.default_rng(0)
Y, SHARED = RNG.random(ROWS) < 0.4, RNG.normal(size=ROWS)


def a_run(skill, seed, rows=slice(None)):
    rng = np.random.default_rng(seed)
    margin = (skill + 0.3 * rng.normal()) * (Y - 0.5) + SHARED + 0.5 * rng.normal(size=ROWS)
    frame = pd.DataFrame({"id": [f"r{n}" for n in range(ROWS)], "label": Y.astype(int)})
    frame = frame.assign(
        score=special.expit(margin), site=np.arange(ROWS) % 2, ward=np.arange(ROWS) % 25
    )
    return frame.iloc[rows].sample(frac=1, random_state=seed)


RUNS = {
    "a": [a_run(1.5, seed) for seed in range(3)],
    "b": [a_run(1.0, 9 + seed) for seed in range(5)],
}


def long(tables, key):
    return pd.concat(
        own.assign(model=model, **{key: at})
        for model in tables
        for at, own in enumerate(tables[model])
    )


def auc(frame):
    return sk.roc_auc_score(frame.label, frame.score)


def test_means_and_standard_deviations_over_runs():
    found = rs.compare(RUNS, by="site").to_dict()
    assert found["over"] == "runs"
    for model, runs in RUNS.items():
        losses = [sk.log_loss(own.label, own.score) for own in runs]
        for metric, values in (("roc_auc", [*map(auc, runs)]), ("log_loss", losses)):
            own = found["models"][model]["metrics"][metric]
            assert own["runs"] == len(runs)
            assert [own["value"], own["sd"]] == pytest.approx(
                [np.mean(values), np.std(values, ddof=1)]
            )
        in_slice = found["slices"][1]["models"][model]["metrics"]["roc_auc"]["value"]
        assert in_slice == pytest.approx(np.mean([auc(own[own.site == 1]) for own in runs]))
    plain = rs.evaluate(Y, {"a": SHARED, "b": -SHARED}).to_dict()
    assert found["comparisons"][0].keys() == plain["comparisons"][0].keys()
    assert list(found)[: len(plain)] == list(plain)


@pytest.mark.parametrize("cluster", [None, "ward"])
def test_the_test_over_runs_is_that_of_a_crossed_design(cluster):
    """For accuracy, a row's influence is its rightness less the mean, over the rows."""
    units = np.arange(ROWS) % 25 if cluster else np.arange(ROWS)
    factor, spreads, means = 25 / 24 if cluster else 1, [], []

    def over_rows(right):
        return factor * np.square(np.bincount(units, right - right.mean())).sum() / ROWS**2

    for runs in RUNS.values():
        right = np.array([((r.score >= 0.5) == r.label).sort_index() for r in runs], float)
        count, mean = len(runs), right.mean(axis=0)
        by_rows = sum(over_rows(own - mean) for own in right) / (count - 1)
        spreads.append((right.mean(axis=1).var(ddof=1), by_rows, count))
        means.append(mean)
    gap, rows = (means[0] - means[1]).mean(), over_rows(means[0] - means[1])
    variance = rows + sum(max(all_of_it - by_rows, 0) / n for all_of_it, by_rows, n in spreads)
    noise = sum((s / n) ** 2 / (n - 1) for s, _, n in spreads) + (rows**2 / 24 if cluster else 0)
    law = stats.t(max(variance**2 / noise, 2), scale=math.sqrt(variance))
    (found,) = rs.compare(RUNS, metrics="accuracy", cluster=cluster).comparisons
    expected = [gap, gap - law.ppf(0.975), 2 * law.sf(abs(gap))]
    assert [found.difference, found.low, found.p_value] == pytest.approx(expected, rel=1e-6)


def test_runs_that_are_all_alike_leave_the_chance_in_the_rows():
    a, b = RUNS["a"][0], RUNS["b"][0]
    once = rs.compare({"a": a, "b": b}, metrics="roc_auc,gini,brier").comparisons
    often = rs.compare({"a": [a] * 3, "b": [b] * 4}, metrics="roc_auc,gini,brier").comparisons
    for single, repeated in zip(once, often, strict=True):
        assert repeated.high - repeated.low == pytest.approx(single.high - single.low, rel=0.1)


def test_runs_are_the_same_from_files_a_long_table_and_the_disk(tmp_path, monkeypatch):
    options = {"by": "site", "cluster": "ward", "require": "recall(minus=b, each=site).low>0"}
    expected = rs.compare(RUNS, **options).to_dict()
    for model, runs in RUNS.items():
        for seed, own in enumerate(runs):
            own.to_parquet(tmp_path / f"{model}_seed{seed}.parquet", index=False)
    monkeypatch.setattr("rocsolid.engines.budget.LEAST_BLOCK", 900)
    for source in (tmp_path / "{model}_seed{run}.parquet", long(RUNS, "seed")):
        for memory in (None, "1KB"):
            found = rs.compare(source, memory=memory, **options).to_dict()
            for key in ("models", "comparisons", "slices", "gates", "leaderboard"):
                assert_same(found[key], expected[key])
    assert len(expected["gates"]) == 2
    assert all(gate["p_value"] > 0 for gate in expected["gates"])


def test_a_model_with_one_run_borrows_the_spread_of_the_other():
    found = rs.compare({"a": RUNS["a"][0], "b": RUNS["b"]}, metrics="roc_auc")
    (test,), sd = found.comparisons, found["roc_auc(model=b)"].sd
    assert test.high - test.difference > 2 * sd
    assert found["roc_auc(model=a)"].runs == 1
    assert [one.numbers["models"] for one in found.findings if one.code == "single-run"] == [["a"]]


def test_a_value_that_one_run_lacks_is_not_averaged_over():
    silent = RUNS["a"][0].assign(score=lambda rows: rows.score / 3)
    found = rs.compare({"a": [silent, *RUNS["a"]], "b": RUNS["b"]})
    assert math.isnan(found["precision(model=a)"].value)
    assert found["precision(model=a)"].reason.startswith("in 1 of 4 runs")
    assert [s.rank for s in found.leaderboard if s.metric == "precision"] == [1, None]


def test_what_was_not_asked_says_how_to_ask():
    found = rs.compare(RUNS, metrics="roc_auc", require="fbeta(beta=2, model=a)>0")
    assert found.passed
    assert "metrics=" in found["mcc(model=a)"].reason
    assert "metrics=" in found["fbeta(beta=2, model=a, minus=b)"].reason


def test_tuned_thresholds_name_no_winner():
    margins = {m: [r.assign(score=special.logit(r.score)) for r in RUNS[m]] for m in RUNS}
    found = rs.compare(margins)
    assert {c.better for c in found.comparisons if c.metric == "f1"} == {None}
    assert [s.tied_with_best for s in found.leaderboard if s.metric == "f1"] == [True, None]


def test_memory_does_not_grow_with_the_runs():
    rows = np.random.default_rng(0).random((2, 50_000))
    frame = pd.DataFrame({"label": rows[0] < rows[1], "score": rows[1]})

    def peak(runs):
        tracemalloc.start()
        rs.compare({"a": [frame] * runs, "b": [frame] * runs}, metrics="roc_auc,f1")
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    peak(2)
    assert peak(12) < 1.15 * peak(3)


@pytest.mark.parametrize("source", simulation.SOURCES)
def test_equal_methods_seldom_get_a_winner(source):
    winners = [simulation.of_runs(seed, source, (3, 3), 0, "roc_auc")[0] for seed in range(100)]
    assert sum(winners) <= 10


def folds(skill, seed, count=5, repeats=1):
    orders = (np.random.default_rng(repeat).permutation(ROWS) for repeat in range(repeats))
    splits = [rows for order in orders for rows in np.array_split(order, count)]
    return [a_run(skill, seed + at, rows) for at, rows in enumerate(splits)]


def corrected(gaps, ratio):
    error = math.sqrt((1 / len(gaps) + ratio) * np.var(gaps, ddof=1))
    law = stats.t(len(gaps) - 1, scale=error)
    return pytest.approx([np.mean(gaps) - law.ppf(0.975), 2 * law.sf(abs(np.mean(gaps)))])


def ends(found):
    assert found.comparisons[0].test == "nadeau-bengio"
    return [found.comparisons[0].low, found.comparisons[0].p_value]


def gaps_of(tables):
    return [auc(a) - auc(b) for a, b in zip(*tables.values(), strict=True)]


def test_folds_and_repeated_folds_have_the_corrected_test():
    tables = {"a": folds(2, 0), "b": folds(1, 50)}
    assert ends(rs.compare(long(tables, "fold"), fold="fold")) == corrected(gaps_of(tables), 1 / 4)
    tables = {"a": folds(2, 0, repeats=3), "b": folds(1, 50, repeats=3)}
    numbered, expected = long(tables, "fold"), corrected(gaps_of(tables), 1 / 4)
    found = rs.compare(numbered.assign(run=numbered.fold // 5, fold=numbered.fold % 5), fold="fold")
    assert ends(found) == expected
    assert (found.rows, found["roc_auc(model=a)"].runs) == (ROWS, 15)
    # The ids show that these 15 are three times 5.
    assert ends(rs.compare(numbered, fold="fold")) == expected


def test_seeds_on_the_same_folds_are_no_more_folds():
    seeds = [{"a": folds(2, 100 * seed), "b": folds(1, 100 * seed + 50)} for seed in range(3)]
    table = pd.concat(long(own, "fold").assign(seed=at) for at, own in enumerate(seeds))
    expected = corrected(np.mean([*map(gaps_of, seeds)], axis=0), 1 / 4)
    assert ends(rs.compare(table, fold="fold")) == expected
    a = np.mean([[*map(auc, own["a"])] for own in seeds], axis=0)
    uneven = table[(table.model == "a") | (table.seed == 0)]
    assert ends(rs.compare(uneven, fold="fold")) == corrected(a - [*map(auc, seeds[0]["b"])], 1 / 4)


def test_ids_that_start_again_in_each_fold_show_no_overlap():
    tables = {"a": folds(2, 0), "b": folds(1, 50)}
    again = {
        m: [f.sort_index().assign(id=[f"n{n}" for n in range(60)]) for f in tables[m]]
        for m in tables
    }
    assert ends(rs.compare(long(again, "fold"), fold="fold")) == corrected(gaps_of(tables), 1 / 4)


def test_files_may_each_hold_their_folds_and_share_a_truth():
    tables = {"a": folds(2, 0), "b": folds(1, 50)}
    whole = {m: long({m: own}, "fold")[["id", "fold", "score"]] for m, own in tables.items()}
    found = rs.compare(whole, fold="fold", truth_file=a_run(0, 0)[["id", "label"]])
    assert ends(found) == corrected(gaps_of(tables), 1 / 4)


def test_perfect_folds_are_not_certain():
    tables = {"a": folds(40, 0), "b": folds(1, 50)}
    found = rs.compare(long(tables, "fold"), fold="fold")["accuracy(model=a)"]
    assert (found.value, found.sd) == (1, 0)
    assert 0.95 < found.low < 0.995


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"a": folds(2, 0), "b": folds(1, 9)[:4]}, "no predictions for model 'b', fold 4"),
        ({"a": folds(2, 0), "b": folds(1, 9)[::-1]}, "is missing 60 ids"),
        ({"a": RUNS["a"], "b": RUNS["b"][:3]}, "hold the same test rows, so they are runs"),
    ],
)
def test_folds_that_do_not_match_are_refused(tables, words):
    with pytest.raises(rs.InputError, match=words):
        rs.compare(long(tables, "fold"), fold="fold")


SETS = {
    model: [a_run(skill + at / 4, 20 * at + seed, slice(at * 10, None)) for at in range(12)]
    for seed, (model, skill) in enumerate({"weak": 0.2, "good": 1.5, "fine": 1.4}.items())
}


def test_data_sets_are_ranked_and_tested_as_scipy_does():
    found = rs.compare(long(SETS, "dataset"), metrics="roc_auc", require="f1(each=dataset)>0")
    values = {model: np.array([*map(auc, own)]) for model, own in SETS.items()}
    (ranks,) = found.ranks
    means = stats.rankdata(-np.array([*values.values()]), axis=0).mean(axis=1)
    assert dict(ranks.mean_ranks) == pytest.approx(dict(zip(values, means, strict=True)))
    assert [ranks.statistic, ranks.p_value] == pytest.approx(
        [*stats.friedmanchisquare(*values.values())]
    )
    for c in found.comparisons:
        assert c.p_value == pytest.approx(stats.wilcoxon(values[c.a], values[c.b]).pvalue)
    assert found.comparisons[0].p_adjusted == pytest.approx(3 * found.comparisons[0].p_value)
    assert [{*group} for group in ranks.groups] == [{"good", "fine"}]
    assert [s.model for s in found.leaderboard] == [*ranks.mean_ranks]
    assert found["roc_auc(model=weak, dataset=3)"].value == pytest.approx(values["weak"][3])
    assert len(found.gates) == 36


def test_a_missing_cell_is_shown_and_its_data_set_left_out_for_all():
    table = long(SETS, "dataset")
    found = rs.compare(table[(table.model != "good") | (table.dataset != 2)], metrics="roc_auc")
    weak = found["roc_auc(model=weak)"]
    assert weak.runs == 11
    assert weak.value == pytest.approx(np.delete([*map(auc, SETS["weak"])], 2).mean())
    assert found.ranks[0].left_out == (2,)
    assert found.findings[0].warning
    assert found.findings[0].numbers["cells"] == [[2, "good"]]
    assert "missing" in repr(found).split("by data set")[1]


def test_data_sets_may_differ_in_classes_and_hold_runs():
    rng = np.random.default_rng(0)
    classes = {"pets": ["cat", "dog", "eel"], "mail": ["ham", "spam"], "bits": ["0", "1"]}
    truths = {name: rng.choice(own, 80) for name, own in classes.items()}
    table = pd.concat(
        pd.DataFrame(
            {"label": y, "pred": np.where(rng.random(80) < skill, y, rng.permutation(y))}
        ).assign(dataset=name, model=model, seed=seed)
        for name, y in truths.items()
        for model, skill in (("a", 0.8), ("b", 0.3))
        for seed in range(2)
    )
    found = rs.compare(table)
    own = table[table.model == "b"].groupby(["dataset", "seed"])
    expected = np.mean([sk.f1_score(rows.label, rows.pred, average="macro") for _, rows in own])
    assert found["f1_macro(model=b)"].value == pytest.approx(expected)
    assert found["accuracy(model=a, dataset=mail)"].runs == 2
    assert found.comparisons[0].better is None
    assert "too few data sets" in found.comparisons[0].reason


def test_gaps_over_data_sets_and_over_the_slices_of_runs():
    gates = ["mcc(gap=dataset)<1", "recall(each=class, each=dataset)>=0"]
    assert rs.compare(long(SETS, "dataset"), metrics="roc_auc", require=gates).passed
    found = rs.compare(RUNS, by="site", metrics="roc_auc", require="fpr(gap=site, model=a)<1")
    rates = found.get("fpr", model="a", each="site").values()
    assert found.gates[0].value == pytest.approx(np.ptp([one.value for one in rates]))
