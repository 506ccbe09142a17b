"""Gaps, ratios and differences between slices, and the finding of unequal errors."""

import math
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from brute import close
from scattered import MANY, ONE, TWO, assert_same, table
from simulations import gaps_and_drift as simulation

import rocsolid as rs
from rocsolid.engines import budget

TABLE = table()


def people(rows=4000, extra=0.5, seed=0):
    rng = np.random.default_rng(seed)
    y, sex = rng.random(rows) < 0.3, rng.choice(["f", "m", "x"], rows, p=[0.48, 0.48, 0.04])
    return y, rng.normal(size=rows) + 3 * y - 1.5 + extra * (sex == "f") * ~y, sex


def of_people(**options):
    y, scores, sex = people()
    return rs.evaluate(y, scores, threshold=0, **{"by": {"sex": sex}} | options)


def found(report, code="unequal-errors"):
    return [one for one in report.findings if one.code == code]


@pytest.mark.parametrize("weighted", [False, True])
def test_the_values_are_fairlearns(weighted):
    theirs = pytest.importorskip("fairlearn.metrics")
    y, scores, sex = people()
    weight = np.random.default_rng(1).exponential(size=len(y)) if weighted else None
    report, flags = of_people(sample_weight=weight), (scores >= 0).astype(int)
    given = {"sensitive_features": sex, "sample_weight": weight}
    for ours, name in {
        "flagged(gap=sex)": "demographic_parity_difference",
        "flagged(ratio=sex)": "demographic_parity_ratio",
        "recall(gap=sex)": "equal_opportunity_difference",
        "recall(ratio=sex)": "equal_opportunity_ratio",
        "fpr(gap=sex)": "false_positive_rate_difference",
        "fpr(ratio=sex)": "false_positive_rate_ratio",
        "accuracy(gap=sex)": "accuracy_score_difference",
    }.items():
        assert report[ours].value == close(getattr(theirs, name)(y.astype(int), flags, **given))


def test_the_unpaired_test_is_procs(reference):
    for frame, setup, pairs in reference.having("pairs"):
        truth = np.tile(frame[setup["truth"]] == setup["positive"], 2)
        for pair, answers in pairs.items():
            scores = np.concatenate([frame[name] for name in pair.split(" vs ")])
            by, gate = {"cohort": np.repeat(["A", "B"], len(frame))}, "(cohort=A, versus=B)"
            report = rs.evaluate(
                truth, scores, by=by, require=[f"roc_auc{gate}>0", f"gini{gate}>0"]
            )
            wanted = answers["delong_unpaired"]["p"]
            assert [one.p_value for one in report.gates] == close([wanted] * 2, 1e-9)
            difference = report[f"roc_auc{gate}"]
            assert difference.method == "delong-unpaired"
            assert (difference.low > 0 or difference.high < 0) == (wanted < 0.05)


def test_other_differences_come_from_the_two_intervals():
    report = of_people()
    f, m = report["fpr(sex=f)"], report["fpr(sex=m)"]
    gap = report["fpr(sex=f, versus=m)"]
    assert gap.low == close(f.value - m.value - math.hypot(f.value - f.low, m.high - m.value))
    assert report["fpr(sex=m, versus=f)"].high == close(-gap.low)
    assert report.get("fpr", slice={"sex": "f"}, versus="m") == gap
    assert report["fpr(each=sex, versus=m)"].keys() == {"f", "x"}
    assert report["roc_auc(sex=x, versus=m)"].method == "unpaired"  # Few rows, beside many.


def test_the_gap_of_two_slices_is_their_difference():
    report = of_people(by={"sex": people()[2] == "f"})
    gap, difference = report["fpr(gap=sex)"], report["fpr(sex=true, versus=false)"]
    assert [gap.value, gap.low, gap.high] == close(
        [difference.value, difference.low, difference.high], 1e-5
    )


@pytest.mark.parametrize("design", [{}, {"weight": "w"}, {"count": "n"}, {"cluster": "patient"}])
@pytest.mark.parametrize(
    ("options", "metrics"),
    [
        (TWO, ["fpr", "f1(label=0)", "roc_auc", "brier", "ks", "lift", "calibration_slope"]),
        (MANY, ["accuracy", "f1_macro", "roc_auc_ovo", "roc_auc(label=bee)", "recall(label=ant)"]),
    ],
)
def test_any_metric_in_any_design_and_beyond_memory(monkeypatch, options, metrics, design):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 200)

    model = ", model=a" if options is TWO else ""

    def text(metric, more):
        more += model
        return f"{metric[:-1]}, {more})" if "(" in metric else f"{metric}({more})"

    kinds = ("gap=fold", "ratio=fold", "fold=0, versus=2")
    texts = [text(metric, kind) for metric in metrics for kind in kinds]
    options = options | design | {"by": "fold", "require": [f"{one}>-9" for one in texts]}
    report, spilled = (rs.evaluate_table(TABLE, **options, **o) for o in ({}, {"memory": 1}))
    for metric in metrics:
        values = [one.value for one in report[text(metric, "each=fold")].values()]
        wanted = max(values) - min(values), min(values) / max(values), values[0] - values[2]
        for kind, value in zip(kinds, wanted, strict=True):
            own = report[text(metric, kind)]
            assert own.value == close(value) and own.low <= own.value <= own.high
            if metric != "calibration_slope":
                assert_same(asdict(spilled[text(metric, kind)]), asdict(own))


def test_the_gap_the_ratio_and_the_test_agree():
    for seed in range(30):
        y, scores, sex = people(800, 0.3, seed)
        report = rs.evaluate(y, scores, threshold=0, by=sex)
        for one in report.gaps:
            assert (one.gap.low > 0) == (one.ratio.high < 1) == (one.p_value < 0.05)


def test_clusters_that_span_slices_count_by_how_they_move_them():
    rng = np.random.default_rng(0)
    cluster, side = rng.integers(40, size=4000), rng.integers(2, size=4000)
    effect, own, y = rng.normal(size=40)[cluster], rng.normal(size=4000), rng.random(4000) < 0.3

    def width(scores, clusters):
        report = rs.evaluate(y, scores, threshold=0, by=side, cluster=clusters)
        difference = report["flagged(slice=0, versus=1)"]
        return difference.high - difference.low

    for sign, least, most in ((1, 0.4, 0.7), (2 * side - 1, 1.3, 1.42)):
        scores = own + sign * effect
        assert least < width(scores, cluster) / width(scores, 2 * cluster + side) < most


def test_a_slice_with_no_value_is_named_and_fails_the_gate():
    y, scores, sex = people(extra=0)
    y[sex == "x"], scores = False, scores - 0.8 * y * (sex == "f")
    report = rs.evaluate(y, scores, threshold=0, by={"sex": sex}, require="recall(gap=sex)<1")
    for text in ("recall(gap=sex)", "recall(ratio=sex)", "recall(sex=f, versus=x)"):
        assert math.isnan(report[text].value) and "sex 'x'" in report[text].reason
    assert not report.passed and "'x'" in report.gates[0].reason
    assert "undefined for sex 'x'" in " ".join(str(report).split())
    assert found(report)[0].numbers["unjudged"] == ["x"]


def test_gaps_that_cannot_be_had_say_why():
    y, scores, sex = people()
    assert "only one slice" in of_people(by={"sex": ["f"] * len(y)})["fpr(gap=sex)"].reason
    never = rs.evaluate(y, -scores, threshold=99, by={"sex": sex})
    assert "0 in every slice" in never["flagged(ratio=sex)"].reason
    assert "below 0" in never["gini(ratio=sex)"].reason
    alone = of_people(cluster=np.where(sex == "x", -1, np.arange(len(y))))["fpr(gap=sex)"]
    assert alone.value > 0 and "no interval for sex 'x'" in alone.reason


def test_columns_named_like_the_qualifiers_keep_their_meaning():
    sex = people()[2]
    usual, report = of_people(), of_people(by=dict.fromkeys(("sex", "gap", "ratio", "versus"), sex))
    for key in ("gap", "ratio", "versus"):
        assert report[f"fpr({key}=f)"] == usual["fpr(sex=f)"]
    for text in ("fpr(gap=sex)", "fpr(ratio=sex)", "fpr(sex=f, versus=m)"):
        assert report[text] == usual[text]
    assert report["fpr(gap=gap)"] == usual["fpr(gap=sex)"]
    assert report["fpr(gap=f, versus=m)"] == usual["fpr(sex=f, versus=m)"]
    clash = of_people(by={"sex": sex, "gap": np.where(sex == "f", "sex", "age")})
    assert clash["fpr(gap=sex)"] == usual["fpr(sex=f)"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("fpr(gap=fuld)", "Did you mean 'fold'"),
        ("fpr(gap=fold, ratio=fold)", "each by itself"),
        ("fpr(gap=fold, fold=1)", "over all the slices"),
        ("fpr(gap=fold, month=jan)", "one column at a time"),
        ("fpr(gap=fold, minus=b)", "one of the two"),
        ("fpr(versus=1)", "needs another slice"),
        ("fpr(fold=1, versus=1)", "needs another slice"),
        ("fpr(fold=1, versus=7)", "no slice of fold '7'"),
        ("fpr(site=1, versus=2)", "no slices by 'site'"),
        ("lift(ratio=fold)", "at most 1"),
        ("fpr(each=fold, each=month)", "one column at a time"),
        ("fpr(each=class, each=label)", "twice"),
        ("fpr(each=fold, each=fold)", "twice"),
        ("fpr(each=class, each=fold, each=month)", "three times"),
        ("fpr(each=class, each=fold, label=1)", "Give either"),
    ],
)
def test_refusals(text, words):
    limit = 80 if text.startswith("lift") else 0
    with pytest.raises(rs.InputError, match=words):
        rs.evaluate_table(TABLE, **TWO, by=["fold", "month"], require=f"{text}>={limit}")


def test_each_class_in_each_slice():
    gates = ["recall(each=class, each=fold)>=0", "recall(each=class, gap=fold)<=1"]
    report = rs.evaluate_table(TABLE, **MANY, by="fold", require=gates)
    each = report["recall(each=fold, each=class)"]
    assert each == report.get("recall", each=("class", "fold")) and len(each) == 12
    for (label, fold), own in each.items():
        assert own == report.get("recall", label=label, slice={"fold": fold})
    assert [(gate.label, gate.slice) for gate in report.gates[:12]] == [*each]
    assert [gate.label for gate in report.gates[12:]] == [*report.labels]


def test_in_a_comparison():
    def run(seed):
        y, scores, sex = people()
        noise = np.random.default_rng(seed).normal(0, 0.2, len(y))
        return pd.DataFrame({"label": y, "score": scores + noise, "sex": sex})

    gates = [
        "fpr(gap=sex).high<0.5",
        "roc_auc(sex=m, versus=f).high>0",
        "f1(each=class, each=sex)>0",
    ]
    for tables in ({"a": run(0), "b": run(1)}, {"a": [run(0), run(1)], "b": [run(2), run(3)]}):
        report = rs.compare(tables, by="sex", threshold=0, require=gates)
        values = [one.value for one in report["fpr(model=a, each=sex)"].values()]
        assert report["fpr(model=a, gap=sex)"].value == close(max(values) - min(values))
        assert [one for one in report.gates if not one.passed] == []
        assert len(report.gates) == 16


def test_the_finding_and_the_tables():
    report = of_people(require="fpr(gap=sex)<0.01")
    (finding,) = found(report)
    assert (finding.numbers["metric"], finding.numbers["slices"]) == ("fpr", ["m", "f"])
    assert finding.numbers["gap"] == report["fpr(gap=sex)"].value
    text = str(report)
    assert max(map(len, text.splitlines())) <= 80 and "sex None" not in text
    assert all(word in text.partition("By sex")[2] for word in ("FPR", "Share flagged", "ratio"))
    stored = report.to_dict()["gaps"][1]
    assert (stored["metric"], stored["gap"]["value"]) == ("fpr", finding.numbers["gap"])


def test_more_positives_are_not_unequal_errors():
    rng = np.random.default_rng(1)
    site = rng.integers(2, size=20_000)
    y = rng.random(len(site)) < 0.1 + 0.4 * site
    report = rs.evaluate(y, rng.normal(size=len(y)) + 2 * y, threshold=1, by=site)
    assert report["flagged(gap=slice)"].low > 0.2 and not found(report)


def test_the_figure():
    from matplotlib.figure import Figure

    report = rs.evaluate_table(TABLE, **TWO, by=["fold", "month"])
    ax = rs.plot.gaps(report, "fpr", by="fold", ax=Figure().subplots())
    wanted = [report[f"fpr(model={model}, gap=fold)"].value for model in "ab"]
    assert [line.get_xdata()[0] for line in ax.lines] == wanted
    for source, words in ((report, "Name one"), (rs.evaluate_table(TABLE, **ONE), "has none")):
        with pytest.raises(rs.InputError, match=words):
            rs.plot.gaps(source)


@pytest.mark.parametrize("at", [0, 3, 8])
def test_with_no_gap_the_lower_end_is_mostly_zero(at):
    setting = simulation.GROUPS[at]
    setting = setting._replace(sizes=tuple(min(size, 300) for size in setting.sizes))
    for gap, ratio, versus, _, _ in simulation.intervals(setting, 150, simulation.AUC).values():
        assert min(gap, ratio, versus) >= 0.9


def test_false_alarms_are_rare():
    unequal, drift = simulation.raised(simulation.STEADY[0], 100)
    assert unequal <= 8 and drift.total() <= 8
