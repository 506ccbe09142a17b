"""The search finds what was planted, and its tests select exactly the rows that it counts."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scattered import assert_same
from scipy import special
from simulations import weak_slices as simulation

import rocsolid as rs
from rocsolid._core import _histograms
from rocsolid.evaluation.executor import Executor
from rocsolid.inputs.features import BINS, Feature, FeatureTest
from rocsolid.search import split
from rocsolid.search.beam import BeamSearch, passing

ROWS = 6000
RNG = np.random.default_rng(0)
FEATURES = pd.DataFrame(
    {
        "age": RNG.integers(18, 90, ROWS),
        "dose": RNG.random(ROWS).round(2).astype(np.float32),
        "income": np.where(RNG.random(ROWS) < 0.1, np.nan, RNG.lognormal(7, 1, ROWS).round(3)),
        "region": RNG.choice(["EU", "NA", "APAC", "LATAM"], ROWS),
        "zip": RNG.choice(["01234", "1234", "99999", "00501"], ROWS),
        "store": RNG.integers(1, 9, ROWS),
        "member": RNG.random(ROWS) < 0.3,
        "seen": np.datetime64("2026-01-01") + RNG.integers(300 * 86_400, size=ROWS).astype("m8[s]"),
    }
)
Y, LUCK = RNG.random(ROWS) < 0.4, RNG.random(ROWS)
F = FEATURES
PLANTED = {
    "a range and a code": (F.age >= 60) & (F.region == "NA"),
    "float32": (F.dose >= 0.7) & F.member,
    "missing values": F.income.isna(),
    "large numbers": F.income >= 4000,
    "a postcode": (F.zip == "01234") & (F.age < 50),
    "a number that is a code": F.store == 4,
    "dates": F.seen >= "2026-09-01",
    "three conditions": (F.age >= 40) & (F.age < 70) & F.member,
}
WEAK = PLANTED["a range and a code"]


def scores(weak, luck=LUCK):
    wrong = luck < np.where(weak, 0.5, 0.08)
    return np.where(Y ^ wrong, 0.5, 0) + np.random.default_rng(1).random(ROWS) / 2


def table(weak=WEAK):
    return FEATURES.assign(label=Y.astype(int), score=scores(weak))


def written(frame, form, folder):
    if form == "frame":
        return frame
    path = folder / f"rows.{form}"
    if form == "parquet":
        frame.to_parquet(path)
    else:
        frame.to_csv(path, index=False, **{"txt": {"sep": ";", "decimal": ","}}.get(form, {}))
    return path


@pytest.mark.parametrize("form", ["frame", "csv", "txt", "parquet"])
@pytest.mark.parametrize("case", PLANTED)
def test_a_planted_slice_is_first_and_its_tests_select_its_rows(case, form, tmp_path):
    source = written(table(PLANTED[case]), form, tmp_path)
    report = rs.evaluate_table(source, find_slices=True)
    first = report.weak_slices[0]
    assert first.rows == pytest.approx(PLANTED[case].sum(), rel=0.15)
    assert first.value > 0.4
    for one in report.weak_slices:
        alone = rs.evaluate_table(source, where=one.where)
        assert (alone.rows, alone[one.metric].value) == (one.rows, pytest.approx(one.value))


def test_the_rest_and_the_added_errors():
    (found,) = rs.evaluate(Y, scores(F.member), find_slices=FEATURES).weak_slices
    wrong = (scores(F.member) >= 0.5) != Y
    sides = [(wrong[F.member & side], wrong[~F.member & side]) for side in (~Y, Y)]
    assert (found.where, found.metric, found.also) == (("member=True",), "fpr", "fnr")
    assert [found.value, found.rest] == pytest.approx([own.mean() for own in sides[0]])
    added = sum(inside.sum() - len(inside) * rest.mean() for inside, rest in sides)
    assert found.added_errors == pytest.approx(added)


def test_a_slice_is_not_weak_for_holding_more_positives():
    y = np.where(F.member, 0.9, 0.1) > LUCK
    said = y & (np.random.default_rng(2).random(ROWS) < 0.5)
    assert rs.evaluate(y, y_pred=said, find_slices=FEATURES).weak_slices == ()
    by_errors = rs.evaluate(y, y_pred=said, find_slices=FEATURES, slice_metric="accuracy")
    assert by_errors.weak_slices[0].where == ("member=True",)


def credit(shift=0.0, flipped=False):
    """A model that knows the true risk, but for the self-employed."""
    rng = np.random.default_rng(3)
    x = pd.DataFrame(
        {"fico": rng.normal(680, 60, 20_000).round(), "own": rng.random(20_000) < 0.06}
    )
    logit = -1.5 - 0.03 * (x.fico - 680) + 0.6 * rng.normal(size=20_000)
    y = rng.random(20_000) < special.expit(logit)
    said = np.where(x.own, (-3 - logit if flipped else logit) + shift, logit)
    return rs.evaluate(y, special.expit(said), find_slices=x).weak_slices


def test_the_two_sides_of_a_threshold_are_no_weak_slices():
    (band,) = credit()  # Errors do gather near the threshold, on both sides.
    assert [test[:5] for test in band.where] == ["fico>", "fico<"]


@pytest.mark.parametrize("flaw", [{"flipped": True}, {"shift": -2.5}], ids=str)
def test_a_flaw_is_found_beside_the_errors_near_the_threshold(flaw):
    assert any("own=True" in one.where for one in credit(**flaw))


def test_of_nested_slices_one_is_given():
    days = np.datetime64("2026-01-01") + np.digitize(F.age, [54, 83])
    assert len(rs.evaluate(Y, scores(F.age >= 76), find_slices={"day": days}).weak_slices) == 1


GRADES = pd.Categorical.from_codes(F.store - 1, list("hgfedcba"), ordered=True)
ODD_COLUMNS = {
    "sparse": (np.where(F.age > 87, F.dose + 1, 0), F.age > 87),
    "a top category": (np.where(F.store > 6, "7+", F.store.astype(str)), F.store > 6),
    "a word": (np.where(F.store == 1, "unknown", F.age.astype(str)), (F.store > 1) & (F.age > 70)),
    "times of day": (F.seen.dt.strftime("%H:%M"), F.seen.dt.hour >= 19),
    "an order": (GRADES, F.store > 5),
    "bins": (pd.cut(F.age, [0, 30, 60, 99]), F.age > 60),
}


@pytest.mark.parametrize("case", ODD_COLUMNS)
def test_other_kinds_of_column(case):
    column, weak = ODD_COLUMNS[case]
    source = table(weak)[["label", "score"]].assign(x=column)
    first = rs.evaluate_table(source, find_slices=True).weak_slices[0]
    assert first.rows == pytest.approx(weak.sum(), rel=0.2)
    assert len(first.where) == 1 + (case == "a word")
    assert rs.evaluate_table(source, where=first.where).rows == first.rows


def test_slices_are_distinct_and_in_order_of_their_errors():
    small, large = F.store == 4, (F.age >= 60) & (F.store != 4)
    found = rs.evaluate(Y, scores(small | large), find_slices=FEATURES).weak_slices
    assert [one.where for one in found] == [("age>=60",), ("store=4",)]


def test_columns_that_describe_no_case_are_left_out():
    s = scores(WEAK)
    extra = {
        "id": RNG.permutation(ROWS) + 1000,
        "token": [f"{n:x}" for n in RNG.integers(1 << 60, size=ROWS)],
        "comment": [f"this is the {n}th of many remarks" for n in range(ROWS)],
        "correct": (s >= 0.5) == Y,
        "fine": (s >= 0.5) == Y,
        "outcome_name": np.where(Y, "ill", "well"),
        "cell": 2 * Y + (s >= 0.5),
        "z": np.log(s / (1 - s)),
        "nll": -np.log(np.where(Y, s, 1 - s)),
        "other_prob": RNG.random(ROWS),
        "credit_score": RNG.integers(300, 850, ROWS),
        "visits": np.where(np.arange(ROWS) == 4001, "unknown", RNG.integers(99, size=ROWS)),
        "lost": Y & (s < 0.5),
    }
    report = rs.evaluate_table(
        table().assign(**extra), truth="label", score="score", find_slices=True
    )
    assert {*report.slice_search.features} == {*FEATURES, "credit_score"}
    assert {*report.slice_search.left_out} == {*extra} - {"id", "credit_score"}
    assert len(report.weak_slices) == 1
    chosen = rs.evaluate_table(
        table().assign(**extra), truth="label", score="score", feature="fine"
    )
    assert chosen.weak_slices[0].where == ("fine=False",)


def test_a_site_that_holds_nearly_all_the_errors_is_found():
    said = Y ^ ((F.store == 4) | (LUCK < 0.003))
    assert rs.evaluate(Y, y_pred=said, find_slices=F).weak_slices[0].where == ("store=4",)


def test_where_the_second_model_falls_behind():
    old, new = table(), table(WEAK | (F.store == 4))
    both = old.rename(columns={"score": "score_old"}).assign(score_new=new.score)
    tables = {"score_old": old, "score_new": new[["label", "score"]]}
    for report in (rs.evaluate_table(both, find_slices=True), rs.compare(tables, find_slices=True)):
        (behind,) = (one for one in report.weak_slices if one.against)
        assert (behind.model, behind.against) == ("score_new", "score_old")
        assert "store=4" in behind.where
        assert behind.against_value < 0.2 < 0.4 < behind.value
        assert sum("store=4" in one.where for one in report.weak_slices) == 1
    with pytest.raises(rs.InputError, match="one run of each model"):
        rs.compare({"a": [old, new]}, find_slices=True)


def test_many_classes_and_label_sets():
    y = RNG.integers(4, size=ROWS)
    wrong = np.where(WEAK, 0.5, 0.08) > LUCK
    sets = RNG.random((ROWS, 3)) < 0.4
    for truth, said in ((y, (y + wrong) % 4), (sets, sets ^ wrong[:, None])):
        (found,) = rs.evaluate(truth, y_pred=said, find_slices=FEATURES).weak_slices
        assert (found.metric, found.where[1]) == ("error_rate", "region=NA")


def test_the_report_s_own_tests_come_first():
    (found,) = rs.evaluate_table(table(), where="store!=1", find_slices=True).weak_slices
    assert found.where[0] == "store!=1"
    assert rs.evaluate_table(table(), where=found.where).rows == found.rows


DESIGNED = table().assign(
    w=RNG.exponential(size=ROWS) * (RNG.random(ROWS) < 0.9),
    patient=[f"p{n}" for n in RNG.integers(900, size=ROWS)],
)
DESIGNS = [{}, {"weight": "w"}, {"cluster": "patient"}, {"slice_metric": "roc_auc"}]


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_the_same_on_disk(design, monkeypatch):
    monkeypatch.setattr("rocsolid.engines.budget.LEAST_BLOCK", 3500)
    found, expected = (
        rs.evaluate_table(DESIGNED, feature=[*F], memory=size, **design).to_dict()
        for size in (1, None)
    )
    assert expected["weak_slices"]
    assert_same(found["weak_slices"], expected["weak_slices"])


@pytest.mark.dask
def test_the_same_on_dask(dd, client, monkeypatch):
    monkeypatch.setattr(Executor, "block", 3500)
    options = {"feature": ["age", "region"], "cluster": "patient"}
    found = rs.evaluate_table(dd.from_pandas(DESIGNED, npartitions=3), scheduler=client, **options)
    expected = rs.evaluate_table(DESIGNED, **options)
    assert_same(found.to_dict()["weak_slices"], expected.to_dict()["weak_slices"])


def test_of_many_rows_a_sample_is_searched_and_all_the_others_confirm(monkeypatch):
    monkeypatch.setattr(split, "MOST_SEARCHED", 1500)
    report = rs.evaluate_table(table(), find_slices=True)
    assert report.slice_search.searched == pytest.approx(1500, rel=0.1)
    assert report.slice_search.searched + report.slice_search.confirmed == ROWS
    assert report.weak_slices[0].rows == pytest.approx(WEAK.sum(), rel=0.2)


def test_a_cluster_is_never_on_both_sides():
    """One bad patient, with features of their own, is nothing that other patients confirm."""
    patient = np.arange(ROWS) // 300
    said = Y ^ (np.where(patient == 7, 0.6, 0.08) > LUCK)
    features = {"ward": np.array(list("abcdefghijklmnopqrst"))[patient]}
    assert rs.evaluate(Y, y_pred=said, find_slices=features).weak_slices
    for seed in range(4):
        report = rs.evaluate(Y, y_pred=said, find_slices=features, cluster=patient, rng=seed)
        assert report.weak_slices == ()


@pytest.mark.parametrize("design", ["plain", "counts", "clusters", "two models"])
def test_no_weak_slice_is_seldom_shown(design):
    assert sum(simulation.with_no_weak_slice(seed, design, 1000) for seed in range(25)) <= 2


def test_a_matrix_and_few_rows():
    report = rs.evaluate(Y, scores(F.age >= 60), find_slices=F[["dose", "age"]].to_numpy())
    assert report.weak_slices[0].where == ("x1>=60",)
    for rows in (2, 3, 12):
        few = rs.evaluate([0, 1, *Y[: rows - 2]], LUCK[:rows], find_slices={"x": LUCK[::-1][:rows]})
        assert few.weak_slices == ()
        assert "No slice is worse" in repr(few)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"find_slices": True}, "the features to search"),
        ({"slice_metric": "f1"}, "the features to search"),
        ({"find_slices": F[1:]}, "has 5,999 rows and y_true has 6,000"),
        ({"find_slices": {"id": range(ROWS)}}, "no column to search"),
        ({"find_slices": F, "slice_metric": "flagged"}, "neither a higher nor a lower"),
        ({"find_slices": F, "slice_metric": "nope"}, "no metric named"),
        ({"find_slices": {f"x{n}": LUCK for n in range(501)}}, "the limit is 500"),
    ],
)
def test_what_is_refused(options, words):
    with pytest.raises(rs.InputError, match=words):
        rs.evaluate(Y, scores(WEAK), **options)


def test_the_command(run):
    table().to_csv("rows.csv", index=False)
    (found,) = run("report", "rows.csv", "--find-slices", "--format", "json").json()["weak_slices"]
    assert {"model", "where", "rows", "metric", "value", "rest", "p_adjusted"} <= found.keys()
    words = itertools.chain(*(("--where", test) for test in found["where"]))
    assert run("report", "rows.csv", *words, "--format", "json").json()["rows"] == found["rows"]
    out = run(
        "report", "rows.csv", "--find-slices", "--format", "csv", "--table", "weak_slices"
    ).out
    assert " and ".join(found["where"]) in out
    assert "no such column" in run("report", "rows.csv", "--feature", "agee").err


@given(st.integers(0, 10**6))
@settings(max_examples=15)
def test_the_search_does_as_well_as_trying_every_pair(seed):
    rng = np.random.default_rng(seed)
    features = [Feature(f"x{at}", ("1", "2", "3"), at < 2) for at in range(4)]
    codes = rng.integers(4, size=(4, 1500), dtype=np.uint8)
    every = [FeatureTest(*one) for one in itertools.product(range(4), range(3), (False, True))]
    weak = passing(features, codes, tuple(every[at] for at in rng.choice(24, 2, replace=False)))
    wrong = rng.random(1500) < np.where(weak, 0.6, 0.1)
    harm = wrong - wrong.mean()

    def score(conditions):
        inside = passing(features, codes, conditions)
        share, whole = inside.mean(), np.square(harm).sum()
        own = (np.square(harm[inside]).sum() + share * whole) / 2
        if inside.sum() < 8 or share > 0.7 or harm[inside].sum() <= 0:
            return 0
        return harm[inside].sum() ** 2 / ((1 - share) ** 2 * own + share**2 * (whole - own))

    terms = np.column_stack([harm, harm**2, np.ones(1500), np.zeros(1500)])
    found = BeamSearch(features, codes, np.arange(1500), np.zeros(1500, np.uint8), terms).best()
    price = 2 * np.log(16) + 2
    assert found.score == pytest.approx(
        score(found.conditions) - price * (len(found.conditions) - 1)
    )
    tried = [*((one,) for one in every), *itertools.combinations(every, 2)]
    assert found.score >= max(score(one) - price * (len(one) - 1) for one in tried) - 1e-5


@pytest.mark.parametrize("size", [0, 1, 2048, 5000])
def test_the_kernels(size):
    rng = np.random.default_rng(size)
    codes, side = (
        rng.integers(BINS, size=(3, 5000), dtype=np.uint8),
        rng.integers(2, size=5000, dtype=np.uint8),
    )
    rows, terms = (
        np.sort(rng.choice(5000, size, replace=False)),
        rng.integers(9, size=(5000, 4)) * 1.0,
    )
    found, expected = np.zeros((2, 3, 2, BINS, 4))
    _histograms.add_histograms(codes, rows, side, terms, found)
    for column in range(3):
        np.add.at(expected[column], (side[rows], codes[column, rows]), terms[rows])
    assert np.array_equal(found, expected)
    edges, values, bins = (
        np.sort(rng.integers(99, size=125)) * 1.0,
        rng.integers(-1, 101, size) * 1.0,
        np.empty(size, np.uint8),
    )
    _histograms.count_edges(values, np.append(edges, [np.nan] * 3), bins)
    assert np.array_equal(bins, edges.searchsorted(values, "right"))


def test_the_figure_and_the_page():
    named = FEATURES.rename(columns={"member": "$x$ & y"})
    report = rs.evaluate(Y, scores(F.member), find_slices=named)
    ax = rs.plot.weak_slices(report, ax=Figure().add_subplot())
    (found,) = report.weak_slices
    assert [line.get_xdata()[0] for line in ax.lines] == [found.value, found.rest]
    assert 'data-kind="weak-slices"' in report.to_html()
    with pytest.raises(rs.InputError, match="no weak slices"):
        rs.plot.weak_slices(rs.evaluate(Y, LUCK))
