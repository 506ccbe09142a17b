"""Two models on the same rows."""

import brute
import numpy as np
import pytest
from brute import close

import rocsolid as rs


def test_reference_delong_and_mcnemar(reference):
    for frame, setup, pairs in reference.having("pairs"):
        models = {name: frame[name] for name in setup["score_columns"]}
        report = rs.evaluate(frame[setup["truth"]], models, pos_label=setup["positive"])
        found = {(f"{c.a} vs {c.b}", c.metric): c for c in report.comparisons}
        for pair, answers in pairs.items():
            auc, expected = found[pair, "roc_auc"], answers["delong_paired"]
            assert auc.p_value == close(expected["p"], 1e-9)
            low, high = expected["diff_lo"], expected["diff_hi"]
            if auc.test == "delong":
                assert [auc.low, auc.high] == close([low, high], 1e-9)
            else:  # Areas near 1.
                assert (auc.test, auc.low <= low + 1e-9, auc.high > high) == (
                    "delong-adjusted",
                    True,
                    True,
                )
            if "at_threshold_0.5" in answers:
                exact = answers["at_threshold_0.5"]["mcnemar_exact"]["p"]
                assert (found[pair, "accuracy"].test, found[pair, "accuracy"].p_value) == (
                    "mcnemar",
                    close(exact, 1e-9),
                )


def test_one_command_compares_three_markers(reference, run):
    markers = [word for name in ("wfns", "s100b", "ndka") for word in ("--score", name)]
    data = run(
        "report", reference.folder / "asah.csv", "--positive", "Poor", *markers, "--format", "json"
    ).json()
    first = data["comparisons"][0]
    assert (first["a"], first["b"], first["test"], first["better"]) == (
        "wfns",
        "s100b",
        "delong",
        None,
    )
    assert first["p_adjusted"] == close(2 * first["p_value"])
    assert "wfns (0.824) is better than ndka" in data["verdict"]


def three_tasks():
    rng = np.random.default_rng(0)
    y, p = brute.multiclass(rng, 90, 3, 0)
    return {
        "binary": (y == 0, p[:, 0]),
        "multiclass": (y, p),
        "multilabel": (np.eye(3)[y] + (p > 0.7) > 0, p),
    }


DESIGNS = {
    "plain": {},
    "weights": {"sample_weight": np.arange(90) % 7 * 10.0 ** (np.arange(90) % 3 * 9)},
    "clusters": {"cluster": np.arange(90) // 5},
}


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel"])
def test_a_model_against_itself(task, design):
    y, p = three_tasks()[task]
    report = rs.evaluate(y, {"a": p, "b": p}, **DESIGNS[design])
    assert {(c.difference, c.p_value, c.p_adjusted, c.better) for c in report.comparisons} == {
        (0, 1, 1, None)
    }
    assert "cannot tell" in report.verdict
    alone = rs.evaluate(y, p, **DESIGNS[design]).models["model"].metrics
    for name, estimate in report.models["a"].metrics.items():
        assert [estimate.value, estimate.low] == close([alone[name].value, alone[name].low], 1e-9)
        assert estimate.method


def test_a_difference_that_no_row_varies_is_not_certain():
    report = rs.evaluate([0, 0, 1, 1], {"perfect": [1, 2, 3, 4], "constant": [1, 1, 1, 1]})
    assert report.comparisons[0].difference == 0.5
    assert report.comparisons[0].p_value > 0.05


def test_a_handful_of_rows_decides_nothing():
    tiny = rs.evaluate([0, 0, 1, 1], {"a": [0.1, 0.2, 0.7, 0.8], "b": [0.9, 0.5, 0.5, 0.1]})
    y = np.repeat([0, 1, 2], [500, 500, 2])
    rare = rs.evaluate(y, y_pred={"a": y, "b": y % 2})
    for comparison in (*tiny.comparisons, *rare.comparisons):
        assert comparison.better is None
        assert comparison.low <= 0 <= comparison.high


def test_agreeing_on_few_rows_is_not_proof_of_being_as_good():
    y, s = np.repeat([0, 1], 12), np.linspace(0.1, 0.9, 24)
    assert all(c.low < -0.05 for c in rs.evaluate(y, {"a": s, "b": s**1.01}).comparisons)
