"""Comparisons, slices, findings, mistakes, gates and assured thresholds."""

import csv
import io

import brute
import numpy as np
import pandas as pd
import pytest
from brute import close
from scipy import special, stats
from sklearn import metrics as sk

import rocsolid as rs
from rocsolid.results.text import width


def calibrated(size=2000, share=0.4, shift=2.0, seed=0):
    rng = np.random.default_rng(seed)
    y = (rng.random(size) < share).astype(int)
    return y, special.expit(
        shift * (rng.normal(size=size) + shift * (y - 0.5)) + special.logit(share)
    )


def codes(report):
    return {finding.code for finding in report.findings} - {"auc-reading"}


def test_reference_delong_and_mcnemar(reference):
    for frame, setup, pairs in reference.having("pairs"):
        models = {name: frame[name] for name in setup["score_columns"]}
        report = rs.evaluate(frame[setup["truth"]], models, pos_label=setup["positive"])
        found = {(f"{c.a} vs {c.b}", c.metric): c for c in report.comparisons}
        for pair, answers in pairs.items():
            auc, expected = found[pair, "roc_auc"], answers["delong_paired"]
            assert [auc.p_value, auc.low, auc.high] == close(
                [expected[k] for k in ("p", "diff_lo", "diff_hi")], 1e-9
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


def test_reference_folds(reference):
    for frame, setup, answers in reference.having("by_fold"):
        scores, fold = (
            frame[setup["probability_columns"]].to_numpy(),
            frame.get("fold", frame.get("Resample")),
        )
        report = rs.evaluate(
            frame[setup["truth"]],
            scores,
            y_pred=frame.pred,
            labels=setup["classes"],
            by={"f": fold},
        )
        for ours, theirs in (("f1_macro", "f1_macro"), ("roc_auc_ovo", "auc_ovo_macro")):
            assert {str(k): e.value for k, e in report[f"{ours}(each=f)"].items()} == close(
                answers[theirs]
            )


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


@pytest.mark.parametrize("design", [*DESIGNS, "prevalence"])
@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel"])
def test_a_slice_is_the_report_on_its_rows(blocks, task, design):
    (y, p), by = three_tasks()[task], np.arange(90) % 3
    fixed = {"prevalence": 0.1} if design == "prevalence" and task == "binary" else {}
    columns = DESIGNS.get(design, {})
    report = rs.evaluate(y, {"a": p, "b": p**2}, by={"fold": by}, **columns, **fixed)
    for part in report.slices:
        at = by == part.value
        alone = rs.evaluate(
            y[at], {"a": p[at], "b": p[at] ** 2}, **{k: v[at] for k, v in columns.items()}, **fixed
        )
        assert (part.rows, part.prevalence) == (
            alone.rows,
            close(alone.prevalence) if task == "binary" else None,
        )
        ours, theirs = part.models["a"], alone.models["a"]
        assert ours.confusion == close(theirs.confusion)
        for mine, its in zip([ours, *ours.classes], [theirs, *theirs.classes], strict=True):
            for name, e in mine.metrics.items():
                other = its.metrics[name]
                assert [e.value, e.low, e.high] == close(
                    [other.value, other.low, other.high], 1e-8
                ), name
        for c in alone.comparisons:
            gap = report.get(c.metric, model="a", minus="b", slice={"fold": part.value})
            assert [gap.value, gap.low] == close([c.difference, c.low], 1e-8)


def test_a_difference_that_no_row_varies_is_not_certain():
    report = rs.evaluate([0, 0, 1, 1], {"perfect": [1, 2, 3, 4], "constant": [1, 1, 1, 1]})
    assert report.comparisons[0].difference == 0.5
    assert report.comparisons[0].p_value > 0.05


def test_metrics_without_a_closed_form_are_resampled_in_pairs_and_slices():
    y, p = calibrated(200)
    report = rs.evaluate(y, {"good": p, "noise": np.roll(p, 1)}, by=np.arange(200) % 2)
    assert report["ks(model=good, minus=noise).low"] > 0
    assert report["ks(model=good, slice=1)"].value == close(rs.sweep(y[1::2], p[1::2]).ks())


def test_slices_share_the_threshold_and_survive_one_class():
    y, p = calibrated(300)
    month = np.where(np.arange(300) < 20, "jan", np.where(np.arange(300) % 2, "feb", "mar"))
    y[:20] = 0
    report = rs.evaluate(y, p * 10, by=pd.Series(month, name="month"))
    assert {part.models["model"].threshold for part in report.slices} == {
        report.models["model"].threshold
    }
    assert "one class" in report.get("roc_auc", slice={"month": "jan"}).reason
    others = [report[f"roc_auc(month={name})"].value for name in ("feb", "mar")]
    summary = report.slice_summaries[0]
    assert [summary.mean, summary.sd, summary.slices] == close(
        [np.mean(others), np.std(others, ddof=1), 2]
    )
    assert "undefined in 1 slice" in " ".join(str(report).split())


def test_a_weak_slice_is_found_among_thousands():
    y, p = calibrated(60_000)
    by = np.where(np.arange(60_000) < 200, -1, np.arange(60_000) % 3000)
    assert "weak-slice" not in codes(rs.evaluate(y, p, by=by))
    p[:200] = p[200:400]
    report = rs.evaluate(y, p, by=by)
    assert {tuple(f.numbers["slices"]) for f in report.findings if f.code == "weak-slice"} == {
        (-1,)
    }
    lines = str(report).splitlines()
    assert len(lines) < 100
    assert max(map(width, lines)) <= 80


def test_findings():
    y, p = calibrated()
    healthy = rs.evaluate(y, p)
    assert [(f.code, f.numbers["reading"]) for f in healthy.findings] == [("auc-reading", "good")]
    assert "auc-reversed" in codes(rs.evaluate(y, 1 - p))
    assert codes(rs.evaluate(y, p**4)) == {"poor-calibration"}
    assert codes(rs.evaluate(y, p.round())) == {"hard-labels"}
    assert "saturated-scores" in codes(rs.evaluate(y, np.clip(8 * p - 3.5, 0, 1)))
    assert codes(rs.evaluate(y, p, threshold=2)) == {
        "class-never-predicted",
        "no-better-than-majority",
    }
    assert "rare-positives" in codes(rs.evaluate(*calibrated(5000, 0.01)))
    assert "too-few-rows" in codes(rs.evaluate(y[:30], p[:30]))
    assert "labels-differ-in-case" in codes(rs.evaluate(["a", "A", "b"], y_pred=["a", "A", "b"]))
    assert "average precision" in rs.evaluate(*calibrated(5000, 0.01)).verdict


def test_the_most_confident_mistakes(blocks):
    y, p = calibrated(200)
    w = np.arange(200) % 2
    report = rs.evaluate(y, p, sample_weight=w, ids=[f"r{n}" for n in range(200)])
    worst = np.argsort(-np.abs(y - p) * w)[:5]
    assert [(m.position, m.id, m.score) for m in report.models["model"].mistakes] == [
        (n, f"r{n}", p[n]) for n in worst
    ]
    y, p = brute.multiclass(np.random.default_rng(0), 50, 4)
    worst = np.argsort(p[np.arange(50), y] - p.max(axis=1))[:5]
    assert [
        (m.position, m.id, m.true, m.predicted) for m in rs.evaluate(y, p).models["model"].mistakes
    ] == [(n, None, y[n], p[n].argmax()) for n in worst]


def test_gates():
    y, p = calibrated(400)
    names, month = np.where(y, "In Situ", "none"), np.arange(400) % 3
    models = {"new": p, "old": np.where(month == 0, 0.5, p)}

    def gates(*require):
        report = rs.evaluate(
            names, models, pos_label="In Situ", by={"month": month}, require=require
        )
        assert report.passed == all(gate.passed for gate in report.gates)
        return report, [(gate.model, gate.slice, gate.passed) for gate in report.gates]

    assert gates("roc_auc(model=new, minus=old).low>0")[1] == [("new", None, True)]
    assert [g for g in gates("roc_auc(each=month)>=0.8")[1] if not g[2]] == [("old", 0, False)]
    report, found = gates('recall(label="In Situ").low>=0.99')
    assert found == [("new", None, False), ("old", None, False)]
    assert report.gates[0].margin == close(report["recall(model=new).low"] - 0.99)
    assert len(gates("f1(each=class, model=new)>0.5")[1]) == 2
    undefined = rs.evaluate([1, 1], [0.2, 0.7], require="roc_auc<=1")
    assert (undefined.passed, undefined.gates[0].reason) == (False, undefined["roc_auc"].reason)
    for bad, message in [
        ("rocauc>1", "Did you mean 'roc_auc'"),
        ("f1(each=week)>0", "no slices by"),
        ("f1", "comparison"),
        ("fpr<=5", "write 5%"),
    ]:
        with pytest.raises(rs.InputError, match=message):
            gates(bad)


def test_gates_and_formats_on_the_command_line(run):
    y, p = calibrated(200)
    segment = np.where(np.arange(200) % 2, "=cmd|<b>*x*</b>", "@team [a](http://b)")
    pd.DataFrame({"label": y, "score": p, "segment": segment}).to_csv("a.csv", index=False)
    assert run("report", "a.csv", "--require", "roc_auc>=0.5").status == 0
    failed = run("report", "a.csv", "--require", "roc_auc>=1", "--format", "json")
    assert failed.status == 1
    assert f"off by {1 - failed.json()['gates'][0]['value']:.3g}" in failed.err
    misspelt = run("report", "absent.csv", "--require", "recal>=0.5")
    assert (misspelt.status, "'recall'" in misspelt.err) == (2, True)
    rows = list(
        csv.DictReader(
            io.StringIO(run("report", "a.csv", "--by", "segment", "--format", "csv").out)
        )
    )
    assert float(rows[0]["value"]) == rs.sweep(y, p).roc_auc()
    assert {row["slice"][:2] for row in rows} == {"", "'=", "'@"}
    from markdown_it import MarkdownIt

    text = run("report", "a.csv", "--by", "segment", "--format", "markdown").out
    html = MarkdownIt().enable("table").render(text)
    assert "=cmd|&lt;b&gt;*x*&lt;/b&gt;</td>" in html
    assert "<a " not in html
    assert "@team" not in html


@pytest.mark.parametrize("strict", [False, True])
def test_an_assured_threshold_is_an_order_statistic(blocks, strict):
    y, p = calibrated(300)
    choice = rs.choose_threshold(
        rs.sweep(y, p),
        maximize="specificity",
        require="recall>=0.9",
        confidence=0.95,
        strict=strict,
    )
    needed = min(k for k in range(y.sum()) if stats.binom.sf(k - 1, y.sum(), 0.9) <= 0.05)
    assert choice.confusion.matrix[1, 1] in range(needed, needed + 8)
    assert choice.confusion.matrix[0, 1] == (p[y == 0] > np.sort(p[y == 1])[-needed]).sum()


def test_an_assured_precision_holds_in_the_population():
    rng, broken = np.random.default_rng(0), []
    for _ in range(200):
        y = rng.random(2000) < 0.3
        sw = rs.sweep(y, rng.normal(size=2000) + 2 * y)
        t = rs.choose_threshold(
            sw, maximize="recall", require="precision>=0.7", confidence=0.9
        ).threshold
        broken.append(0.3 * special.ndtr(2 - t) * 0.3 < 0.7 * 0.7 * special.ndtr(-t))
    assert np.mean(broken) <= 0.1


def test_what_cannot_be_assured():
    y, p = calibrated(100)
    for sw, require, message in [
        (rs.sweep(y, p), "recall>=0.99", "too few rows.*at least 299 positives"),
        (rs.sweep(y, p), "f1>=0.5", "cannot promise"),
        (rs.sweep(y, p, sample_weight=p), "recall>=0.5", "no sampling weights"),
        (rs.sweep(y, p, cluster=np.arange(100) // 2), "recall>=0.5", "no clusters"),
    ]:
        with pytest.raises(rs.InputError, match=message):
            rs.choose_threshold(sw, require=require, confidence=0.95)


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


def test_slices_of_few_clusters_are_not_called_weak():
    rng = np.random.default_rng(0)
    y, cluster = rng.random(2000) < 0.4, np.arange(2000) // 100
    p = special.expit(rng.normal(size=2000) + (1 + 2 * rng.normal(size=20)[cluster]) * y)
    for per_slice in (1, 2):
        assert "weak-slice" not in codes(
            rs.evaluate(y, p, cluster=cluster, by=cluster // per_slice)
        )


def test_a_slice_that_lacks_a_class_has_the_intervals_of_its_own_rows():
    rng = np.random.default_rng(0)
    fold = np.arange(200) % 2
    y = rng.integers(3 + fold)
    scores = rng.dirichlet(np.ones(4), 200) + 0.3 * np.eye(4)[y]
    sliced = rs.evaluate(y, scores, by=fold).slices[0].models["model"].metrics
    alone = rs.evaluate(y[::2], scores[::2], labels=range(4)).models["model"].metrics
    for name in ("roc_auc_macro", "roc_auc_weighted", "average_precision_macro", "roc_auc_ovo"):
        assert sliced[name].low == pytest.approx(alone[name].low), name


@pytest.mark.parametrize("weighted", [False, True])
def test_a_micro_average_over_many_classes_needs_no_sort_of_them_all(monkeypatch, weighted):
    rng = np.random.default_rng(0)
    y, scores = rng.integers(40, size=120), rng.random((120, 40)).round(2)
    weight = rng.random(120) if weighted else None
    sorted_whole = rs.evaluate(y, scores, sample_weight=weight)
    monkeypatch.setattr("rocsolid.kernels.threads.PARALLEL_ROWS", 100)
    monkeypatch.setattr("rocsolid.kernels.threads.BLOCK", 128)
    in_blocks = rs.evaluate(y, scores, sample_weight=weight)
    pooled = (y[:, None] == np.arange(40)).ravel(), scores.ravel()
    repeated = None if weight is None else weight.repeat(40)
    for name in ("roc_auc", "average_precision"):
        found = in_blocks[f"{name}_micro"]
        assert found.value == pytest.approx(
            getattr(sk, f"{name}_score")(*pooled, sample_weight=repeated)
        )
        assert found.low == pytest.approx(sorted_whole[f"{name}_micro"].low)
