"""Answers that are no class: invalid ones, abstentions, and labels that are written loosely."""

from fractions import Fraction

import numpy as np
import pytest
from brute import close
from designs import GROUP, among, codes, each_design
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

import rocsolid as rs

RNG = np.random.default_rng(1)
NAMES = ["neg", "neu", "pos"]
Y = RNG.choice(NAMES, 240)
SURE = RNG.uniform(0.3, 1, 240).round(1)
SAID = np.where(RNG.random(240) < SURE, Y, RNG.choice(NAMES, 240))
ODD = RNG.random(240) < 0.2
YES, SAID_YES = (np.where(own == "pos", "yes", "no") for own in (Y, SAID))


def with_odd(said, *others):
    return np.where(ODD, np.resize(np.array(others, object), 240), said.astype(object))


def test_one_unparseable_answer_in_300():
    y = NAMES * 100
    said = ["I cannot say", *y[1:]]
    before = rs.evaluate(y, y_pred=said)
    assert "invalid='wrong'" in codes(before)["unknown-answers"].message
    with pytest.raises(rs.InputError, match="invalid='wrong'"):
        rs.evaluate(y, y_pred=said, labels=NAMES)
    with pytest.raises(rs.InputError, match="invalid='wrong'"):
        rs.evaluate(y, y_pred=[None, *y[1:]])
    report = rs.evaluate(y, y_pred=said, invalid="wrong")
    assert report.labels == tuple(NAMES) and report["invalid_rate"].value == 1 / 300
    assert report["f1_macro"].value == close((2 + 198 / 199) / 3)
    assert report["f1_macro"].low < 0.995


@each_design
@pytest.mark.parametrize(("y", "said"), [(Y, SAID), (YES, SAID_YES)], ids=["three", "two"])
def test_an_invalid_answer_is_a_miss_and_no_false_alarm(y, said, design):
    report = rs.evaluate(
        y, y_pred=with_odd(said, None, "Hm", 3.5, np.nan), invalid="wrong", **design
    )
    given, weight = (y, np.where(ODD, "?", said)), design.get("sample_weight")
    options = {"labels": report.labels, "sample_weight": weight}
    for average in ("macro", "micro", "weighted"):
        expected = sk.precision_recall_fscore_support(*given, average=average, **options)
        for name, value in zip(("precision", "recall", "f1"), expected, strict=False):
            found = report[f"{name}_{average}"]
            assert found.low < found.value == close(value)
    for name, oracle in (
        ("accuracy", sk.accuracy_score),
        ("mcc", sk.matthews_corrcoef),
        ("kappa", sk.cohen_kappa_score),
    ):
        assert report[name].value == close(oracle(*given, sample_weight=weight))
    assert report["invalid_rate"].value == close(np.average(ODD, weights=weight))
    assert "no column for invalid answers" in str(report) and "<html" in report.to_html()


def test_an_invalid_answer_is_never_a_true_negative():
    report = rs.evaluate(
        ["no"] * 4 + ["yes"], y_pred=["no", "no", "", "yes", "yes"], invalid="wrong"
    )
    assert (report["specificity"].value, report["npv"].value) == (0.5, 1)
    assert (report["accuracy"].value, report["precision"].value) == (0.6, 0.5)
    with pytest.raises(rs.InputError, match="some may be neither"):
        report["lr_plus"]


@each_design
@pytest.mark.parametrize(("y", "said"), [(Y, SAID), (YES, SAID_YES)], ids=["three", "two"])
def test_the_metrics_are_those_of_the_answered_rows(y, said, design):
    sure, by = np.where(ODD, np.nan, SURE), GROUP % 2
    answers = with_odd(said, "unsure", None)
    report = rs.evaluate(
        y, y_pred=answers, confidence=sure, abstain=["unsure", None], by=by, **design
    )
    alone = rs.evaluate(
        y[~ODD], y_pred=said[~ODD], confidence=sure[~ODD], by=by[~ODD], **among(design, ~ODD)
    )
    assert report["coverage"].value == close(np.average(~ODD, weights=design.get("sample_weight")))
    for part, expected in zip((report, *report.slices), (alone, *alone.slices), strict=True):
        for name, wanted in expected.models["model"].metrics.items():
            found = part.models["model"].metrics[name]
            assert (found.value, found.low, found.high) == close(
                (wanted.value, wanted.low, wanted.high), 1e-9
            ), name
    assert "answer" in report.verdict and "risk-coverage" in report.to_html().lower()


def test_the_areas_are_of_the_answered_rows_too():
    chance = np.where(SAID_YES == "yes", 0.5 + SURE / 2, 0.5 - SURE / 2)
    report = rs.evaluate(YES, chance, y_pred=with_odd(SAID_YES, "unsure"), abstain="unsure")
    alone = rs.evaluate(YES[~ODD], chance[~ODD])
    for name in ("roc_auc", "average_precision", "brier", "calibration_slope", "ks", "aurc"):
        assert (report[name].value, report[name].low) == close(
            (alone[name].value, alone[name].low), 1e-9
        ), name


def test_two_models_may_answer_different_rows():
    answers = {"a": with_odd(SAID, "unsure"), "b": np.where(GROUP % 2, "unsure", SAID), "c": SAID}
    report = rs.evaluate(Y, y_pred=answers, abstain="unsure", by=GROUP % 2)
    gap = report["accuracy(model=a, minus=b)"]
    assert (
        gap.low
        < gap.value
        == close(np.mean((Y == SAID)[~ODD]) - np.mean((Y == SAID)[GROUP % 2 == 0]))
    )
    assert report["coverage(model=c)"].value == 1
    assert np.isnan(report.slices[1].models["b"].metrics["accuracy"].value)
    assert "<html" in report.to_html()


def test_an_abstention_is_no_correct_negative():
    y, said = ["spam", "ham", "ham", "ham"], ["spam", "unsure", "unsure", "spam"]
    assert "abstain" in codes(rs.evaluate(y, y_pred=said, pos_label="spam"))["one-vs-rest"].message
    assert rs.evaluate(y, y_pred=said, pos_label="spam", abstain="unsure")["specificity"].value == 0


def test_a_model_that_never_answers_has_only_its_coverage():
    report = rs.evaluate(Y, y_pred=["?"] * 240, confidence=SURE, abstain="?")
    assert report["coverage"].value == 0 and np.isnan(report["accuracy"].value)
    assert "<html" in report.to_html() and not len(report.risk_coverage())


@given(
    st.lists(
        st.tuples(st.booleans(), st.integers(0, 4), st.integers(1, 3)), min_size=1, max_size=12
    )
)
def test_the_risk_coverage_curve_by_brute_force(rows):
    def risk(least):
        kept = [(wrong, weight) for wrong, sure, weight in rows if sure >= least]
        return Fraction(sum(w for wrong, w in kept if wrong), sum(w for _, w in kept))

    wrong, sure, weight = np.array(rows).T
    report = rs.evaluate(0 * wrong, y_pred=wrong, confidence=sure / 4, sample_weight=weight)
    area = sum(risk(own) * w for _, own, w in rows) / weight.sum()
    assert report["aurc"].value == close(float(area))
    curve, levels = report.risk_coverage(), sorted({*sure}, reverse=True)
    assert curve.confidence.tolist() == [own / 4 for own in levels]
    assert curve.risk.tolist() == close([float(risk(own)) for own in levels])
    assert curve.coverage.tolist() == close(
        [weight[sure >= own].sum() / weight.sum() for own in levels]
    )


def test_normalizing_lists_what_it_merged():
    forms = ["{}", "{}.", ' "{}" ', "“{}”。"]
    said = [forms[at % 4].format(own.upper() if at % 3 else own) for at, own in enumerate(SAID)]
    report = rs.evaluate(Y, y_pred=said, normalize=True)
    assert report.score() == rs.score(Y, y_pred=SAID)
    finding = codes(report)["normalized-labels"]
    assert finding.numbers["labels"] == NAMES and "NEG." in finding.numbers["spellings"][0]
    assert rs.score(
        [0, 1, 1],
        y_pred=["0.", " 1", "Unsure!"],
        normalize=True,
        abstain="unsure",
        metrics="accuracy, coverage",
    ) == {"accuracy": 1, "coverage": 2 / 3}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"y_pred": SAID, "abstain": "neu"}, "some rows truly have it"),
        ({"y_pred": SAID, "invalid": "drop"}, "wrong"),
        ({"y_score": SURE, "abstain": "?"}, "only scores"),
        ({"y_score": SURE, "confidence": 0.9}, "give level="),
        ({"y_pred": SAID, "confidence": 100 * SURE}, "divide percentages"),
        ({"y_pred": SAID, "confidence": np.where(ODD, np.nan, SURE)}, "NaN"),
        ({"y_pred": SAID, "normalize": True, "labels": [*NAMES, "Neg."]}, "named as two"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(rs.InputError, match=words):
        rs.evaluate(Y, **options)


@pytest.mark.parametrize(
    ("y", "said", "options"),
    [
        ([1, 2, 3, 1], ["1", " 2", "3.0", "dunno"], {"invalid": "wrong"}),
        ([True, False, True, True], ["true", "0", "TRUE", "7"], {"invalid": "wrong"}),
        ([1, 0, 1, 1], ["**True**.", "'0'", "1.", "0"], {"normalize": True}),
        (["1", "2", "3", "1", "2"], [1, 2, 3, 2, -1], {"abstain": "-1"}),
        (["A*", "A", "B", "A"], ["a*.", "*A*", "**b**", "A*"], {"normalize": True}),
    ],
)
def test_an_answer_may_be_written_in_another_type(y, said, options):
    assert rs.score(y, y_pred=said, metrics="accuracy", **options) == {"accuracy": 0.75}


def test_what_abstentions_cannot_go_with():
    with pytest.raises(rs.InputError, match="weigh the classes"):
        rs.evaluate(YES, y_pred=SAID_YES, abstain="?", prevalence=0.1)
    with pytest.raises(rs.InputError, match="y_pred holds strings, such as 'x'"):
        rs.evaluate([1, 2], y_pred=["x", "?"], abstain="?")
    stored = rs.evaluate(Y, y_pred=with_odd(SAID, "?"), abstain="?")
    assert (
        "leaves out abstentions" in rs.evaluate(Y, y_pred=SAID, baseline=stored).baseline.notes[-1]
    )
