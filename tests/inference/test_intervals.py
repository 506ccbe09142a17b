"""The closed-form intervals, against brute force and other tools."""

import brute
import numpy as np
import pytest
from brute import Rows, close
from hypothesis import given
from scipy import special, stats

import rocsolid as rs

Z = stats.norm.ppf(0.975)


def ends(estimate):
    return [estimate.low, estimate.high]


def logit_ends(value, variance, z=Z):
    half = z * np.sqrt(variance) / (value * (1 - value))
    return special.expit(special.logit(value) + np.array([-half, half]))


def influence(statistic, w):
    """Each row's weight times the derivative by it, from central differences."""
    steps = np.eye(len(w)) * 1e-6
    return np.array([(statistic(w * (1 + h)) - statistic(w * (1 - h))) / 2e-6 for h in steps])


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    y, s = brute.binormal(rng, 18, 22)
    return Rows(y, s.round(1), rng.random(40) + 0.2)


@given(brute.rows(weights=False, both_classes=True))
def test_delong_matches_the_placements_of_every_pair(blocks, rows):
    pos, neg = rows.s[rows.y == 1, None], rows.s[rows.y == 0]
    wins = (pos > neg) + 0.5 * (pos == neg)
    found = rs.interval(rs.sweep(rows.y, rows.s), "roc_auc", method="delong-logit")
    if min(wins.shape) < 2:
        assert np.isnan(found.low)
        assert "too few" in found.reason
        return
    variance = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    if variance > 1e-20:
        assert ends(found) == close(logit_ends(wins.mean(), variance), 1e-9)
    assert found.low < found.high


@pytest.mark.parametrize("prevalence", [None, 0.35])
@pytest.mark.parametrize("clustered", [False, True])
def test_ap_variance_is_that_of_its_numerical_derivatives(blocks, rows, prevalence, clustered):
    cluster = np.arange(40) // 2 if clustered else None

    def sweep(w):
        sw = rs.sweep(rows.y, rows.s, sample_weight=w, cluster=cluster)
        return sw.at_prevalence(prevalence) if prevalence else sw

    effects = influence(lambda w: sweep(w).average_precision(), rows.w)
    variance, z = (effects**2).sum(), Z
    if clustered:
        variance, z = (np.bincount(cluster, effects) ** 2).sum() * 20 / 19, stats.t.ppf(0.975, 19)
    found = rs.interval(sweep(rows.w), "average_precision", method="influence-logit")
    assert ends(found) == close(logit_ends(found.value, variance, z), 1e-7)


def wilson_ends(share, trials, z=Z):
    return np.sort(np.roots([1 + z**2 / trials, -(2 * share + z**2 / trials), share**2]))


@pytest.mark.parametrize(
    "metric", ["precision(label=1)", "accuracy", "f1_macro", "f1_weighted", "mcc", "kappa"]
)
@pytest.mark.parametrize("form", ["plain", "clustered", "multilabel"])
def test_count_variances_are_those_of_numerical_derivatives(metric, form):
    rng = np.random.default_rng(0)
    y, p, w = *rng.integers(3, size=(2, 900)), rng.random(900) + 0.2
    cluster = np.arange(900) // 3 if form == "clustered" else None
    if form == "multilabel":
        y, p = rng.random((2, 900, 3)) < 0.5
        metric += "_macro" if metric in ("mcc", "kappa") else ""

    def estimate(w):
        return rs.interval(rs.confusion(y, p, sample_weight=w, cluster=cluster), metric)

    # Rows with the same labels have the same derivative, so one of each kind is moved.
    kinds = np.unique(np.c_[y, p], axis=0, return_inverse=True)[1].ravel()
    weights = np.bincount(kinds, w)
    by_kind = influence(lambda own: estimate(w * (own / weights)[kinds]).value, weights)
    effects, found = w * (by_kind / weights)[kinds], estimate(w)
    variance, z = (effects**2).sum(), Z
    if cluster is not None:
        variance, z = (
            (np.bincount(cluster, effects) ** 2).sum() * 300 / 299,
            stats.t.ppf(0.975, 299),
        )
    low = -1 if metric[:3] in ("mcc", "kap") else 0
    share = (found.value - low) / (1 - low)
    expected = wilson_ends(share, share * (1 - share) / variance * (1 - low) ** 2, z)
    # With so many rows, the corrections for thin data are a small part of an arm.
    arms = found.value - (low + (1 - low) * expected)
    assert found.value - np.array(ends(found)) == pytest.approx(arms, rel=0.015)


@pytest.mark.parametrize(
    "metric",
    ["roc_auc_macro", "roc_auc_weighted", "roc_auc_micro", "roc_auc_ovo", "ap_macro", "ap_micro"],
)
def test_averaged_areas_add_their_classes_influence_by_row(metric):
    rng = np.random.default_rng(0)
    (y, p), w, cluster = brute.multiclass(rng, 75, 3, 0), rng.random(75) + 1, np.arange(75) // 2

    def estimate(w):
        found = rs.class_sweeps(y, p, sample_weight=w, cluster=cluster)
        return rs.interval(
            found, metric, method="influence-logit" if "ap" in metric else "delong-logit"
        )

    found = estimate(w)
    variance = (
        (np.bincount(cluster, influence(lambda w: estimate(w).value, w)) ** 2).sum() * 38 / 37
    )
    low, high = logit_ends(found.value, variance, stats.t.ppf(0.975, 37))
    assert found.high == close(high, 1e-7)
    assert found.low < low if metric == "ap_macro" else found.low == close(low, 1e-7)


def test_a_perfect_score_on_few_rows_is_not_certain():
    y = np.repeat([0, 1], 10)
    sw = rs.sweep(y, np.arange(20))
    for method in ("delong-logit", "delong"):
        assert ends(rs.interval(sw, "roc_auc", method=method)) == close([0.025 ** (1 / 10), 1])
    for name, estimate in (
        rs.evaluate(y, y * 0.8 + np.arange(20) / 100).models["model"].metrics.items()
    ):
        if name == "calibration_slope":
            assert "separate the classes" in estimate.reason
        else:
            assert estimate.high - estimate.low > 0.005, name
    assert rs.interval(sw, "ks").low < 0.75
    assert rs.interval(sw.at(10), "f1", method="bootstrap").low < 0.9


def test_reference_intervals(reference):
    for y, s, answers in reference.scores():
        sw = rs.sweep(y, s)
        assert ends(rs.interval(sw, "roc_auc", method="delong")) == close(
            answers["delong_ci95"], 1e-9
        )
        expected = logit_ends(answers["auc"], answers["delong_var"])
        assert ends(rs.interval(sw, "roc_auc", method="delong-logit")) == close(expected, 1e-9)
    for _, _, answers in reference.having("labels"):
        cm = rs.Confusion(answers["confusion"], pos_label=0)
        for key, expected in answers.items():
            name, _, method = key.removesuffix("95").partition("_")
            if key.endswith("95"):
                found = rs.interval(cm, name, method=method.replace("_", "-"))
                assert ends(found) == close(expected, 1e-9), key


def test_precision_at_a_low_prevalence_reaches_what_the_fpr_allows():
    cm = rs.Confusion([[200, 0], [100, 100]])
    worst = rs.roc_to_pr(rs.interval(cm, "fpr").high, 0.5, prevalence=0.001).precision[0]
    assert rs.interval(cm.at_prevalence(0.001), "precision").low <= worst + 1e-12


def test_a_class_of_one_row_does_not_narrow_an_average():
    y, p = brute.multiclass(np.random.default_rng(0), 600, 3)
    kept = (y < 2) | (np.arange(600) == 2)
    found = rs.interval(rs.class_sweeps(y[kept], p[kept]), "roc_auc_macro")
    assert found.high - found.low > 0.12
