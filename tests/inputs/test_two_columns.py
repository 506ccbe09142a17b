"""Two columns of logits rank by their difference, by every route."""

import io
import pickle

import numpy as np
import pytest
from scipy import special
from sklearn.metrics import roc_auc_score

import rocsolid as rs
from rocsolid.accumulate import readings, storage
from rocsolid.engines import budget

RNG = np.random.default_rng(0)
Y = RNG.integers(2, size=600)
MARGIN = RNG.normal(size=600) + 2 * Y - 1
LOGITS = np.c_[0 * MARGIN, MARGIN] + 5 * RNG.normal(size=(600, 1))
P = special.softmax(LOGITS, axis=1)
AUC = roc_auc_score(Y, MARGIN)
MIXED = np.r_[P[:400], LOGITS[400:]]
SCORES = {
    "logits": LOGITS,
    "float16": LOGITS.astype(np.float16),
    "unsigned": (4 * LOGITS + 100).astype(np.uint8),
    "within 0 to 1": LOGITS / 60 + 0.5,
    "probabilities": P,
    "percentages": 100 * P,
    "log-probabilities": np.log(P),
    "logits that start like probabilities": MIXED,
    "logits that end like probabilities": MIXED[::-1],
}


def accumulated(y, scores, size=200, **options):
    whole = rs.Accumulator(**options)
    for start in range(0, len(y), size):
        part = rs.Accumulator(**options) if start % (2 * size) else whole
        part.update(y[start : start + size], scores[start : start + size])
        if part is not whole:
            whole.merge(part)
        whole = pickle.loads(pickle.dumps(whole))
    return whole


def table(y, scores, **options):
    columns = {"label": y, "z_0": scores[:, 0].astype(float), "z_1": scores[:, 1].astype(float)}
    return rs.evaluate_table(columns, score="z_{}", **options)


REPORTS = {
    "arrays": rs.evaluate,
    "accumulator": lambda y, s, **options: accumulated(y, s, **options).report(),
    "table": table,
    "blocks": lambda y, s, **options: table(y, s, memory=1, **options),
}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 600)


def test_a_perfect_model_has_an_auc_of_1():
    report = rs.evaluate([0, 1, 1, 0], [[5, 4], [0, 1], [-3, -1], [3, 2]])
    assert (report["accuracy"].value, report["roc_auc"].value) == (1, 1)
    assert "score for 1 less that for 0" in " ".join(str(report).split())


@pytest.mark.parametrize("route", REPORTS)
@pytest.mark.parametrize("kind", SCORES)
def test_every_report_ranks_by_the_difference(route, kind):
    scores = SCORES[kind]
    report, margin = REPORTS[route](Y, scores), scores[:, 1].astype(float) - scores[:, 0]
    assert report["roc_auc"].value == pytest.approx(roc_auc_score(Y, margin), abs=1e-12)
    assert report["accuracy"].value == np.mean(scores.argmax(axis=1) == Y)
    assert ("brier" in report.models[next(iter(report.models))].metrics) == (scores is P)


@pytest.mark.parametrize("kind", SCORES)
def test_every_summary_does(kind):
    scores = SCORES[kind]
    wanted = pytest.approx(roc_auc_score(Y, scores[:, 1].astype(float) - scores[:, 0]), abs=1e-12)
    parts = rs.class_sweeps(Y[:200], scores[:200]) + rs.class_sweeps(Y[200:], scores[200:])
    assert rs.sweep(Y, scores).roc_auc() == wanted
    assert rs.sweep(Y, scores, pos_label=0).roc_auc() == wanted
    assert [parts[0].roc_auc(), parts[1].roc_auc(), parts.roc_auc()] == [wanted] * 3


@pytest.mark.parametrize("route", REPORTS)
def test_the_positive_class_and_the_direction(route):
    first = REPORTS[route](Y, LOGITS, pos_label=0, threshold=0)
    assert first["roc_auc"].value == pytest.approx(AUC)
    assert first["recall"].value == np.mean(MARGIN[Y == 0] <= 0)
    distances = REPORTS[route](Y, -LOGITS, lower_is_positive=True)
    assert distances["roc_auc"].value == pytest.approx(AUC)
    assert not any(one.warning for one in first.findings + distances.findings)


@pytest.mark.parametrize("route", REPORTS)
def test_a_threshold_keeps_the_scale_of_a_distribution(route):
    wanted = np.mean(P[Y == 1, 1] >= 0.3)
    for scores, threshold in ((P, 0.3), (100 * P, 30), (np.log(P), np.log(0.3))):
        assert REPORTS[route](Y, scores, threshold=threshold)["recall"].value == wanted
    report = REPORTS[route](Y, LOGITS, threshold=0.3)
    assert report["recall"].value == np.mean(MARGIN[Y == 1] >= 0.3)
    assert report.findings[0].code == "threshold-on-difference"


@pytest.mark.parametrize(
    "rising",
    [
        [[np.inf, 0], [1, 0], [np.inf, np.inf], [0, 1], [0, 1e308], [-np.inf, 0]],
        [[1.7e308, -1.7e308], [1e308, -1e308], [0, 0], [-1e308, 1e308], [-1.7e308, 1.7e308]],
        np.float16([[0, 0], [-4e4, 4e4], [-6e4, 6e4]]),
        np.int8([[127, -128], [0, 0], [-128, 127]]),
        [[2**63 - 1, -(2**63)], [2**62, 2**62], [2**62, 2**62 + 1], [-(2**63), 2**63 - 1]],
        np.float32([[-30, 0], [-20, 0], [-1e-3, -7], [0, -20], [0, -30]])[::-1],
    ],
)
def test_extreme_scores_keep_their_order(rising):
    for cut in range(1, len(rising)):
        assert rs.sweep(np.arange(len(rising)) >= cut, rising).roc_auc() == 1


def test_a_mistake_is_measured_from_even_odds():
    (mistake,) = rs.evaluate([0, 1, 1], [[1, 4], [0, 5], [2, 9]]).models["model"].mistakes
    assert (mistake.score, mistake.margin) == (3, 3)


def test_logits_that_the_first_release_saved_go_on_with_a_warning():
    column = rs.Accumulator()
    column.update(Y[:300], LOGITS[:300, 1], LOGITS[:300].argmax(axis=1))
    state = column._state()
    form = storage.BatchSchema(False, (0, 1), "float64", False, False, 1, (0, 1))
    storage.write(file := io.BytesIO(), state._replace(form=form))
    old = rs.Accumulator()
    old.__setstate__(file.getvalue())
    old.update(Y[300:], LOGITS[300:])
    report = pickle.loads(pickle.dumps(old)).report()
    assert report["roc_auc"].value == pytest.approx(roc_auc_score(Y, LOGITS[:, 1]))
    assert (report.findings[0].code, report.findings[0].warning) == ("ranked-by-one-column", True)
    with pytest.raises(rs.InputError, match="by their difference"):
        old.merge(accumulated(Y, LOGITS))
    assert old.report().rows == 600


def test_many_probabilities_are_summed_once(monkeypatch):
    monkeypatch.setattr(readings, "SURE_ROWS", 300)
    acc = accumulated(Y, P)
    assert acc._state().readings.other is None
    assert acc.report()["roc_auc"].value == pytest.approx(AUC)
    acc.update(Y, LOGITS)
    assert acc.report().findings[0].code == "ranked-by-one-column"
