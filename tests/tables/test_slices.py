"""Bins, periods and crossed columns, against pandas."""

import re

import numpy as np
import pandas as pd
import pytest
from scattered import assert_same

import rocsolid as rs
from rocsolid.engines import blocks, budget
from rocsolid.tables import slices


def people(rows=600, seed=0):
    rng = np.random.default_rng(seed)
    label = rng.integers(2, size=rows)
    return pd.DataFrame(
        {
            "id": np.arange(rows) * 7,
            "label": label,
            "score": (rng.random(rows) + 0.3 * label) / 1.3,
            "age": np.where(rng.random(rows) < 0.05, np.nan, rng.integers(3, 110, rows)),
            "income": rng.normal(size=rows) * 10.0 ** rng.integers(-3, 9, rows),
            "sex": rng.choice(["F", "M"], rows),
            "ward": rng.choice([2, 10, 31], rows),
            "date": pd.Timestamp("2020-12-01") + pd.to_timedelta(rng.integers(420, size=rows), "D"),
            "n": rng.integers(0, 9, rows),
        }
    )


FRAME = people()


def report_of(source=FRAME, **options):
    return rs.evaluate_table(source, **{"truth": "label", "score": "score"} | options)


def sizes(source=FRAME, **options):
    return [(part.value, part.rows) for part in report_of(source, **options).slices]


def with_column(values, **more):
    return {"label": np.arange(len(values)) % 2, "score": [0.5] * len(values), "x": values} | more


def where_of(column, name):
    """The tests that a bin's name stands for."""
    if name == "(empty)":
        return [f"{column}="]
    if match := re.fullmatch(r"([(\[])(.+), (.+)([)\]])", name):
        low, high = {"(": ">", "[": ">="}[match[1]], {")": "<", "]": "<="}[match[4]]
        return [column + low + match[2], column + high + match[3]]
    return [column + name]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 150)


@pytest.mark.parametrize("column", ["age", "income"])
@pytest.mark.parametrize("bins", [2, 3, 4, 10])
def test_quantile_bins_hold_the_rows_of_qcut(column, bins):
    codes = pd.qcut(FRAME[column], bins, labels=False).fillna(bins)
    wanted = rs.evaluate(FRAME.label, FRAME.score, by=codes)
    found = report_of(by=f"{column}:{bins}")
    assert [part.rows for part in found.slices] == [part.rows for part in wanted.slices]
    assert [*found[f"brier(each={column})"].values()] == [*wanted[f"brier(each={column})"].values()]


def test_edges_start_their_bins():
    cut = pd.cut(FRAME.age, [-np.inf, 9, 40, 100, np.inf], right=False).value_counts(sort=False)
    names = ["<9", "[9, 40)", "[40, 100)", ">=100", "(empty)"]
    wanted = [*zip(names, [*cut, FRAME.age.isna().sum()], strict=True)]
    assert sizes(by="age:9,40,100") == sizes(by="age: -inf, 9, 40, 100.0, inf") == wanted
    assert [name for name, _ in sizes(by="age:65,")] == ["<65", ">=65", "(empty)"]
    assert [name for name, _ in sizes(by="age:0,50,500")] == ["[0, 50)", "[50, 500)", "(empty)"]


@pytest.mark.parametrize("by", ["age:5", "income:7", "income:-1e3,0,0.25", "age:18.5"])
def test_a_name_says_which_rows_it_holds(by):
    column, report = by.partition(":")[0], report_of(by=by)
    for part in report.slices:
        alone = report_of(where=where_of(column, part.value))
        assert alone.rows == part.rows
        assert report[f'brier({column}="{part.value}")'].value == pytest.approx(
            alone["brier"].value
        )


@pytest.mark.parametrize(
    ("values", "wanted"),
    [
        ([0] * 7 + [1, 2, 3], [("<=0", 7), (">0", 3)]),
        ([1, 2] + [9] * 8, [("<=2", 2), (">2", 8)]),
        ([5] * 4, [("<=5", 4)]),
        ([None] * 4, [("(empty)", 4)]),
        ([-0.0, 0.0, 0.0, 1.0], [("<=0", 3), (">0", 1)]),
        ([-np.inf, 1, 2, np.inf], [("<=-inf", 1), ("(-inf, 1]", 1), ("(1, 2]", 1), (">2", 1)]),
        (np.float32([0.1, 0.7, 0.7, 0.9]), [("<=0.1", 1), ("(0.1, 0.7]", 2), (">0.7", 1)]),
        (np.float16([0.1, 0.7, 0.7, 0.9]), [("<=0.1", 1), ("(0.1, 0.7]", 2), (">0.7", 1)]),
        (["7,5", "7,50", "NA", "1.200,5"], [("<=7.5", 2), (">7.5", 1), ("(empty)", 1)]),
        ([True, False, True, True], [("<=0", 1), (">0", 3)]),
    ],
)
def test_ties_stay_together(values, wanted):
    assert sizes(with_column(values), by="x:4") == wanted


def test_fewer_bins_than_asked_for_are_noted():
    notes = report_of(with_column([0] * 7 + [1, 2, 3]), by="x:4").source.notes
    assert any("fewer bins than the 4" in note for note in notes)
    assert any("by='age:65,'" in note for note in report_of(by="age:65").source.notes)


def test_quantiles_are_of_the_rows_that_are_evaluated():
    assert sizes(by="age:4", where="age>50") == sizes(FRAME[FRAME.age > 50], by="age:4")
    holes = FRAME.assign(score=FRAME.score.where(FRAME.age < 60))
    assert sizes(holes, by="age:4", drop_missing=True) == sizes(holes.dropna(), by="age:4")
    assert sizes(by="income:4", weight="n") == sizes(FRAME[FRAME.n > 0], by="income:4")


def test_counts_are_repeated_rows():
    counted = FRAME.assign(n=FRAME.n * (1 + 5 * (FRAME.age > 80)))
    repeated = counted.loc[counted.index.repeat(counted.n)].drop(columns="id")
    assert sizes(counted, by="age:4", count="n") == sizes(repeated, by="age:4")


def test_weeks_and_quarters():
    iso = FRAME.date.dt.isocalendar()
    weeks = iso.groupby(["year", "week"]).size()
    assert sizes(by="date:week") == [(f"{y}-W{w:02}", n) for (y, w), n in weeks.items()]
    quarters = FRAME.date.dt.to_period("Q").value_counts().sort_index()
    assert sizes(by="date:quarter") == [(q.strftime("%Y-Q%q"), n) for q, n in quarters.items()]
    assert report_of(by="date:week")["accuracy(week=2020-W53)"].value > 0
    with pytest.raises(rs.InputError, match="'2026-01' is not a date like"):
        report_of(with_column(["2026-01", "2026-02"]), by="x:week")


def test_crossed_columns():
    groups = FRAME.groupby(["ward", "sex"]).size()
    assert sizes(by="ward*sex") == [(f"{w} & {s}", n) for (w, s), n in groups.items()]
    report = report_of(by="sex * age:9,100 * date:year", require="recall(each=sex*age*year)>=0")
    assert report.slices[0].by == "sex*age*year"
    rows = FRAME.query("sex == 'M' and 9 <= age < 100 and date.dt.year == 2021")
    found = report['brier(sex*age*year="M & [9, 100) & 2021")'].value
    assert found == pytest.approx(((rows.score - rows.label) ** 2).mean())
    bins = [name for name, _ in sizes(by="age:3")]
    assert [n for n, _ in sizes(by="sex*age:3")] == [f"{s} & {b}" for s in "FM" for b in bins]


def test_crossed_values_keep_their_order_and_stay_apart():
    size = pd.Categorical(["low", "high", None, "low"], ["low", "high"], ordered=True)
    found = sizes(with_column(size, z=list("aaab")), by="x*z")
    assert [name for name, _ in found] == ["low & a", "low & b", "high & a", "(empty) & a"]
    assert len(sizes(with_column(["a & b", "a"], z=["c", "b & c"]), by="x*z")) == 2


def test_a_columns_own_name_wins():
    table = with_column([1, 2, 3, 4], z=list("abab"), **{"x*z": list("ppqq"), "x:4": list("uuuv")})
    assert sizes(table, by="x*z") == [("p", 2), ("q", 2)]
    assert sizes(table, by="x:4") == [("u", 3), ("v", 1)]
    assert sizes(table, by="x*z*x:4") == [("p & u", 2), ("q & u", 1), ("q & v", 1)]
    assert sizes(with_column([0, 0], **{"a*b": [1, 2]}), by="a*b:2") == [("<=1", 1), (">1", 1)]


def test_slicings_of_one_name_keep_their_whole_text():
    by = ["ward", "ward:2", "date:month", "end:month", "age:2", "age:2"]
    report = report_of(FRAME.assign(end=FRAME.date), by=by)
    assert [*dict.fromkeys(part.by for part in report.slices)] == [*by[:4], "age"]


@pytest.mark.parametrize("by", ["age", "age:4", "age:18,65", "sex*age:4", "day:week", "site"])
def test_rows_with_no_value_are_a_slice_or_are_dropped(by):
    known = FRAME.age.notna()
    frame = FRAME.assign(day=FRAME.date.where(known), site=FRAME.sex.where(known, "n/a"))
    kept = sum(rows for name, rows in sizes(frame, by=by) if "(empty)" in name)
    dropped = report_of(frame, by=by, drop_missing=True)
    assert kept == dropped.source.dropped == (~known).sum()
    assert any("count in no result" in note for note in dropped.source.notes)
    assert sizes(frame, by=by, drop_missing=True) == sizes(frame[known], by=by)


def test_bins_keep_their_order_everywhere(run):
    FRAME.to_csv("t.csv", index=False)
    names = ["<9", "[9, 40)", "[40, 100)", ">=100", "(empty)"]
    command = "report", "t.csv", "--by", "age:9,40,100"
    assert [part["value"] for part in run(*command, "--format", "json").json()["slices"]] == names
    text = run(*command).out.partition("By age")[2]
    assert sorted(names, key=text.index) == names


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ("age:1", "2 to 1,000.*age:1,"),
        ("age:5000", "2 to 1,000"),
        ("age:", "no way to group age"),
        ("age:weak", "no way to group age"),
        ("age:1,nan", "no way to group age"),
        ("age:40,18", "do not rise"),
        ("age:" + ",".join(map(str, range(1000))), "over 1,000 bins"),
        ("sex:4", "holds text such as"),
        ("date:4", "holds dates.*date:month"),
        ("agee:4", "no such column.*Did you mean 'age'"),
        ("sex*wart", "no such column.*Did you mean 'ward'"),
        ("sex*", "lacks a column's name"),
        ("sex*sex", "with itself"),
        ("*".join(f"age:{n}" for n in range(2, 12)), "over 8 columns"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals(by, message):
    with pytest.raises(rs.InputError, match=message):
        report_of(by=by)


def test_cells_that_cannot_be_binned():
    table = with_column(["1", "2", "unknown", "4"])
    with pytest.raises(rs.InputError, match=r"position 2, column 'x': 'unknown' is text"):
        report_of(table, by="x:2")
    assert sizes(table, by="x:2", drop_missing=True) == [("<=2", 2), (">2", 1)]
    assert sizes(table, by="x:2", where="x!=unknown") == [("<=2", 2), (">2", 1)]
    with pytest.raises(rs.InputError, match=r"position 1.*too many digits"):
        report_of(with_column([2**60, 2**60 + 1]), by="x:2")


def test_the_advice_to_bin():
    def advice(report):
        return [one.message for one in report.findings if one.code == "many-slices"]

    for by, better in (("age", "age:4"), ("date", "date:month"), ("ward*age", "ward*age:4")):
        (message,) = advice(report_of(FRAME[:60], by=by))
        assert message.endswith(f"too many to read. Bin it, as with by='{better}'.")
    assert advice(report_of(by=["ward", "date:week", "age:30"])) == []
    assert len(advice(rs.evaluate(FRAME.label[:60], FRAME.score[:60], by=FRAME.income[:60]))) == 1
    with pytest.raises(rs.InputError, match=r"over 100,000 distinct.*by='x:4'"):
        report_of(with_column(np.arange(100_001) / 7), by="x")


@pytest.mark.parametrize("memory", [None, "1KB"])
def test_too_many_crossed_slices(memory, small_blocks, monkeypatch):
    for module in (slices, blocks):
        monkeypatch.setattr(module, "MAX_SLICES", 160)
    with pytest.raises(rs.InputError, match="make over 160 slices"):
        report_of(by="age*date", memory=memory)


ELSEWHERE = [
    {"by": ["income:5", "ward*age:3", "age:9,100"], "count": "n"},
    {"by": ["sex*date:quarter", "age:4"], "where": "ward!=2", "drop_missing": True},
]


@pytest.mark.parametrize("options", ELSEWHERE)
def test_on_disk(options, small_blocks):
    found = report_of(memory="1KB", **options).to_dict()["slices"]
    assert_same(found, report_of(**options).to_dict()["slices"])


@pytest.mark.dask
@pytest.mark.parametrize("options", ELSEWHERE)
def test_on_dask(options, dd):
    found = report_of(dd.from_pandas(FRAME, npartitions=3), **options).to_dict()["slices"]
    assert_same(found, report_of(**options).to_dict()["slices"])


def test_columns_of_a_truth_file():
    truth = FRAME.drop(columns=["score", "sex"]).sample(frac=1, random_state=0)
    found = sizes(FRAME[["id", "score", "sex"]], truth_file=truth, by="sex*age:3")
    assert found == sizes(by="sex*age:3")


def long_table(frame=FRAME):
    """Folds that differ in their ages, so that each would have quantiles of its own."""
    frame = frame.sort_values("age").assign(part=np.arange(len(frame)) * 3 // len(frame))
    return pd.concat([frame.assign(model="a"), frame.assign(model="b", score=frame.score**2)])


@pytest.mark.parametrize("memory", [None, "1KB"])
@pytest.mark.parametrize("role", ["fold", "dataset"])
def test_folds_and_data_sets_share_their_bins(role, memory):
    by = ["age:4", "sex*age:9,100"]
    found = rs.compare(
        long_table(), model="model", by=by, metrics="accuracy", memory=memory, **{role: "part"}
    )
    own = [(part.value, part.rows) for part in found.slices if part.by != "dataset"]
    assert own == sizes(by=by)


def test_runs_and_models_share_their_bins():
    other = FRAME.assign(score=FRAME.score**2).sample(frac=1, random_state=0)
    for source in ({"a": FRAME, "b": other.drop(columns="age")}, {"a": [FRAME, other]}):
        found = rs.compare(source, by="sex*age:4", id="id", metrics="accuracy")
        assert [(part.value, part.rows) for part in found.slices] == sizes(by="sex*age:4")
    young = other[other.age < 50]
    found = rs.compare({"a": FRAME, "b": young}, by="age:4", id="id", drop_missing=True)
    assert [(part.value, part.rows) for part in found.slices] == sizes(young, by="age:4")


def test_a_comparison_advises_once_and_keeps_a_model_with_no_seed():
    table = long_table(FRAME[:90].dropna())
    found = rs.compare(table, model="model", fold="part", by="age", metrics="accuracy")
    assert [one.code for one in found.findings].count("many-slices") == 1
    table["seed"] = np.where(table.model == "a", "1", "")
    assert rs.compare(table, model="model", run="seed", drop_missing=True).rows == len(table) // 2


def test_an_empty_cell_in_one_fold_parts_no_slice(tmp_path):
    table = long_table()
    table["ward"] = table.ward.where(table.age.notna())
    for (model, fold), rows in table.groupby(["model", "part"]):
        rows[["id", "label", "score", "ward"]].to_csv(tmp_path / f"{model}_{fold}.csv", index=False)
    found = rs.compare(f"{tmp_path}/{{model}}_{{fold}}.csv", by="ward", metrics="accuracy")
    assert found["accuracy(model=a, ward=2)"].runs == 3
    wanted = sizes(table[table.model == "a"], by="ward")
    assert [(part.value, part.rows) for part in found.slices] == wanted
