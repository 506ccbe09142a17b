"""What `rocsolid rank` computes, beside pytrec_eval, brute force and SciPy."""

import io
from pathlib import Path

import brute
import numpy as np
import pandas as pd
import pytest
from brute import close
from scipy import stats

CUTOFFS = 1, 5, 50
KS = [word for k in CUTOFFS for word in ("-k", k)]
PEER_NAMES = {"ndcg": "ndcg_cut", "precision": "P", "recall": "recall", "hit_rate": "success"}


def simulated(seed, depth=30, ties=False):
    """Qrels and two runs. Some queries are not judged, not answered, or have nothing relevant."""
    rng = np.random.default_rng(seed)

    def some(values, most, queries):
        return {
            f"q{query}": dict(zip((f"d{at}" for at in items), values(len(items)), strict=True))
            for query in queries
            for items in [rng.choice(depth + 5, rng.integers(1, most + 1), replace=False)]
        }

    def scores(size):
        return (rng.integers(3, size=size) if ties else rng.permutation(size) / 4 - 2).tolist()

    qrels = some(lambda size: rng.choice([0, 0, 1, 1, 2, 3], size).tolist(), 8, range(40))
    runs = {"a": some(scores, depth, range(2, 43)), "b": some(scores, depth, range(39))}
    for name, own in {"qrels": qrels, **runs}.items():
        line = "{} 0 {} {}\n" if name == "qrels" else "{} Q0 {} 0 {} tag\n"
        lines = [line.format(query, *pair) for query in own for pair in own[query].items()]
        Path(name).write_text("".join(rng.permutation(lines)))
    return qrels, runs


def by_query(run, *words):
    outcome = run("rank", *words, "--format", "csv", "--table", "queries")
    return pd.read_csv(io.StringIO(outcome.out), index_col=["model", "query"])


@pytest.mark.parametrize("least", [None, 2])
@pytest.mark.parametrize("seed", range(3))
def test_values_equal_pytrec_evals(run, blocks, seed, least):
    peer = pytest.importorskip("pytrec_eval")
    qrels, runs = simulated(seed)
    names = {"mean_average_precision": "map", "mrr": "recip_rank"}
    names |= {f"{a}(k={k})": f"{b}_{k}" for a, b in PEER_NAMES.items() for k in CUTOFFS}
    words = "a", "b", "--qrels", "qrels", *KS, *(["--min-relevance", least] if least else [])
    table, report = by_query(run, *words), run("rank", *words, "--format", "json").json()
    judge = peer.RelevanceEvaluator(qrels, {*names.values()}, relevance_level=least or 1)
    for model, own in runs.items():
        expected = pd.DataFrame(judge.evaluate(own)).T.sort_index()
        found = table.loc[model].sort_index()
        assert [*found.index] == [*expected.index]
        for ours, theirs in names.items():
            assert found[ours].tolist() == close(expected[theirs].tolist()), ours
            mean = report["models"][model]["metrics"][ours]["value"]
            assert mean == close(expected[theirs].mean())


def test_ties_and_unanswered_queries_match_brute_force(run, blocks):
    qrels, runs = simulated(0, depth=5, ties=True)
    table = by_query(run, "a", "--qrels", "qrels", "--complete", *KS).loc["a"]
    table.columns = ["average_precision", "reciprocal_rank", *table.columns[2:]]
    assert sorted(table.index) == sorted(qrels)
    for query, grades in qrels.items():
        own = runs["a"].get(query, {})
        gains = np.array([grades.get(item, 0) for item in own])
        missed = [grade for item, grade in grades.items() if item not in own]
        expected = brute.ranking(gains, np.array([*own.values()]), missed, CUTOFFS)
        assert dict(table.loc[query]) == {name: close(one or 0) for name, one in expected.items()}


def test_pairs_are_tested_on_shared_queries_with_holms_adjustment(run):
    simulated(1)
    Path("b").rename("c")
    simulated(2)
    words = "a", "b", "c", "--qrels", "qrels"
    values = by_query(run, *words)["mrr"].unstack("model")
    report = run("rank", *words, "--format", "json").json()
    found = sorted((c for c in report["comparisons"] if c["metric"] == "mrr"), key=_p_value)
    for one in found:
        pair = values[[one["a"], one["b"]]].dropna().to_numpy().T
        test = stats.ttest_rel(*pair)
        assert [one["low"], one["high"], one["p_value"]] == close(
            [*test.confidence_interval(), test.pvalue]
        )
    holm = np.maximum.accumulate(np.array([*map(_p_value, found)]) * [3, 2, 1]).clip(0, 1)
    assert [one["p_adjusted"] for one in found] == close(holm)


def _p_value(comparison):
    return comparison["p_value"]


def test_tables_pool_their_judgements(run):
    Path("a.csv").write_text("user,item,score,clicked\nu,x,2,1\nu,y,1,0\n")
    Path("b.csv").write_text("user,item,score,clicked\nu,y,2,0\nu,z,1,1\n")
    assert by_query(run, "a.csv")["mean_average_precision"].tolist() == [1]
    assert by_query(run, "a.csv", "b.csv")["mean_average_precision"].tolist() == [0.5, 0.25]


def test_each_score_column_is_a_model(run):
    Path("t.csv").write_text("query,old,new,relevance\nq,1,2,1\nq,2,1,0\n")
    found = by_query(run, "t.csv", "--score", "old", "--score", "new")["mrr"]
    assert found.to_dict() == {("old", "q"): 0.5, ("new", "q"): 1}


def test_negative_grades_gain_nothing_and_fractions_are_kept(run):
    Path("r").write_text("q Q0 spam 1 3 t\nq Q0 fair 2 2 t\n")
    Path("qrels").write_text("q 0 spam -2\nq 0 fair 0.5\nq 0 best 300\n")
    found = by_query(run, "r", "--qrels", "qrels").iloc[0]
    gain = 0.5 / np.log2(3)
    assert [found["mrr"], found["ndcg(k=10)"]] == close([0.5, gain / (300 + gain)])
