import csv
import io

import numpy as np
import pandas as pd
import pytest
from brute import calibrated, close

import rocsolid as rs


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


def test_a_gate_on_a_difference_has_the_p_value_of_its_test():
    rng = np.random.default_rng(0)
    truth = rng.random(2000) < 0.3
    scores = {
        name: 1 / (1 + np.exp(-scale * (rng.normal(size=2000) + gap * (truth - 0.5))))
        for name, gap, scale in (("old", 1, 3), ("new", 2, 2))
    }
    gates = "sensitivity_at(specificity=0.9, minus=old).low>0", "calibration_slope(minus=old)>0"
    report = rs.evaluate(truth, scores, require=gates)
    assert [gate.p_value < 0.001 for gate in report.gates] == [True, True]
    assert "(p < 0.001 for no difference)" in " ".join(repr(report).split())
    assert report.comparisons == rs.evaluate(truth, scores).comparisons
    area, alone = rs.evaluate(
        truth, scores, require=["roc_auc(minus=old).low>0", "roc_auc(model=new)>0.5"]
    ).gates
    assert (area.p_value, alone.p_value) == (report.comparisons[0].p_value, None)
