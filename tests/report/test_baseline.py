"""A report against a stored one."""

import copy
import dataclasses
import functools
import json
import math
import pickle
from pathlib import Path

import numpy as np
import pytest
import release
from scattered import MANY, ONE, TWO, table
from scipy import special

import rocsolid as rs
from rocsolid.engines import budget
from rocsolid.report.baseline import TUNED_BASELINE
from rocsolid.report.comparisons import TUNED

THEN, NOW = table(600, 0), table(500, 1)
GATE = "roc_auc(minus=baseline).low>-0.2"


def stored(rows=THEN, **options):
    return rs.evaluate_table(rows, **(options or ONE)).to_dict()


def refusal(baseline, rows=NOW, **options):
    with pytest.raises(rs.InputError) as error:
        rs.evaluate_table(rows, **(options or ONE), baseline=baseline)
    return str(error.value)


def assert_is_the_change(found, now, was):
    down = math.hypot(now.value - now.low, was.high - was.value)
    up = math.hypot(now.high - now.value, was.value - was.low)
    gap = now.value - was.value
    assert (found.value, found.low, found.high) == pytest.approx((gap, gap - down, gap + up))


def test_newcombes_example():
    """56 of 70 against 48 of 80, by his method 10, which joins two Wilson intervals."""

    def rows(right, size):
        return {"y_true": [1] * size + [0], "y_pred": [1] * right + [0] * (size - right + 1)}

    found = rs.evaluate(**rows(56, 70), baseline=rs.evaluate(**rows(48, 80)))
    change = found["recall(minus=baseline)"]
    assert (change.value, change.low, change.high) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)
    (own,) = (one for one in found.baseline.changes if one.metric == "recall")
    assert (own.value, own.baseline_value, own.low, own.outcome) == (0.8, 0.6, change.low, "better")


@pytest.mark.parametrize(("then", "now", "prevalence"), [(100, 100, 0.3), (800, 200, 0.15)])
def test_coverage_and_false_alarms(then, now, prevalence):
    rng, runs = np.random.default_rng(0), 1000

    def report(size, shift, slices=runs, baseline=None):
        y = rng.random(slices * size) < prevalence
        scores, by = rng.normal(size=len(y)) + shift * (y - 0.5), np.arange(len(y)) // size
        return rs.evaluate(y, scores, threshold=0, by={"run": by}, baseline=baseline)

    before = report(then, 1.5).to_dict()
    same, worse = (report(now, shift, baseline=before) for shift in (1.5, 1.1))
    first, second = (report(1_000_000, shift, 1) for shift in (1.5, 1.1))
    for name in ("roc_auc", "average_precision", "recall", "f1"):
        true = second[name].value - first[name].value
        real, none = (own.get(name, minus="baseline", each="run").values() for own in (worse, same))
        assert 0.92 <= np.mean([one.low <= true <= one.high for one in real]) <= 0.985, name
        assert np.mean([not one.low <= 0 <= one.high for one in none]) <= 0.07, name


def test_outcomes_follow_the_direction_of_each_metric():
    y = np.arange(2000) % 2
    noise = np.random.default_rng(0).normal(size=(2, 2000))
    earlier = rs.evaluate(y, special.expit(noise[0] + 3 * y - 1.5))
    report = rs.evaluate(y, special.expit(noise[1] + y), baseline=earlier)
    outcomes = {one.metric: one.outcome for one in report.baseline.changes}
    assert [*outcomes] == [*report.models["model"].metrics]
    assert [outcomes[name] for name in ("roc_auc", "brier", "flagged")] == [
        "worse",
        "worse",
        "higher",
    ]


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
def test_a_file_a_dict_and_a_report_are_one_baseline(tmp_path, encoding):
    earlier = rs.evaluate_table(THEN, **ONE)
    (path := tmp_path / "last.json").write_text(json.dumps(earlier.to_dict()), encoding)
    found = [rs.evaluate_table(NOW, **ONE, baseline=b) for b in (path, earlier.to_dict(), earlier)]
    assert [one.baseline.file for one in found] == [str(path), None, None]
    assert found[0].baseline.changes == found[1].baseline.changes == found[2].baseline.changes
    assert found[0].to_dict()["baseline"]["changes"]
    assert earlier.to_dict()["baseline"] is None
    name = "f1(minus=baseline)"
    assert pickle.loads(pickle.dumps(found[0]))[name] == found[0][name]


def test_rows_on_disk_give_the_same_changes(monkeypatch):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 200)
    options = ONE | {"baseline": stored(), "require": GATE}
    whole, spilled = (rs.evaluate_table(NOW, **options, memory=size) for size in (None, 1))
    assert spilled.gates[0].value == pytest.approx(whole.gates[0].value)


@pytest.mark.parametrize("step", [8, pytest.param(1, marks=pytest.mark.slow)])
def test_the_reports_that_the_first_release_wrote(step):
    checked = 0
    for case, data in [*release.stored("reports").items()][::step]:
        if "models" in data:
            report = release.evaluated(case, baseline=data)
            gaps = [one.difference for one in report.baseline.changes]
            assert np.nanmax(np.abs(gaps)) < 1e-6, case
            assert "rocsolid compare" in report.baseline.notes[-1], case
            checked += 1
    assert checked > 100 / step


@pytest.mark.parametrize(
    ("options", "expression"),
    [
        (ONE, "auc("),
        (ONE, "recall(label=0,"),
        (ONE, "roc_auc(label=1,"),
        (ONE, "precision(month=feb,"),
        (MANY, "f1(average=macro,"),
        (MANY, "top_k_accuracy(k=2,"),
        (MANY, "roc_auc(label=cat, month=jan,"),
        ({"truth": "has_{}", "score": "s_{}"}, "accuracy("),
        ({"truth": "has_{}", "score": "s_{}"}, "recall(label=y,"),
    ],
)
def test_an_expression_finds_the_same_number_in_both(options, expression):
    earlier = rs.evaluate_table(THEN, **options, by="month")
    report = rs.evaluate_table(NOW, **options, by="month", baseline=earlier)
    plain = expression[:-1] + (")" if expression.endswith(",") else "")
    assert_is_the_change(report[f"{expression}minus=baseline)"], report[plain], earlier[plain])


@pytest.mark.parametrize("spell", [str, float, lambda number: f"{number}.0"])
def test_classes_and_slices_are_matched_by_meaning_and_not_by_place(spell):
    def report(rows, spelling, order, **more):
        truth, said = (rows[name].map("abcd".index).map(spelling) for name in ("t", "g"))
        by, labels = {"fold": rows.fold.map(spelling)}, [*map(spelling, order)]
        return rs.evaluate(truth, y_pred=said, labels=labels, by=by, **more)

    then, now = (rows.assign(t=rows.kind.str[0], g=rows.guess.str[0]) for rows in (THEN, NOW))
    earlier = report(then[then.fold > 0], spell, [3, 1, 0, 2])
    found = report(
        now, int, range(4), baseline=earlier, require="accuracy(minus=baseline, each=fold)>-1"
    )
    for label, change in found.get("recall", minus="baseline", each="class").items():
        assert_is_the_change(change, *(own.get("recall", label=label) for own in (found, earlier)))
    name = "accuracy(fold=2)"
    assert_is_the_change(found.get(name, minus="baseline"), found[name], earlier[name])
    assert [gate.passed for gate in found.gates] == [False, True, True]
    assert found.gates[0].reason == "the baseline does not have it for this slice"


@pytest.mark.parametrize("labels", [(False, True), ("false", "true"), ("0", "1")])
def test_other_spellings_of_two_classes(labels):
    earlier = stored(THEN.assign(label=[labels[one] for one in THEN.label]))
    found, wanted = (rs.evaluate_table(NOW, **ONE, baseline=one) for one in (earlier, stored()))
    assert found.baseline == wanted.baseline


@pytest.mark.parametrize(
    ("then", "now", "said"),
    [
        (MANY, ONE, "is of a multiclass task"),
        (MANY | {"pos_label": "cat"}, ONE, "has other classes"),
        (ONE | {"pos_label": 0}, ONE, "has the positive class 0, but this report has the positive"),
        (ONE | {"prevalence": 0.1}, ONE, "Give prevalence=0.1 here too"),
        (ONE | {"prevalence": 0.1}, ONE | {"prevalence": 0.2}, "Give prevalence=0.1 here too"),
        (ONE, ONE | {"prevalence": 0.1}, "is not restated"),
        (ONE | {"level": 0.9}, ONE, "give level=0.9"),
        (TWO, ONE | {"score": "margin"}, "has the models 'a' and 'b'"),
        (ONE, ONE | {"require": "ks(minus=baseline)>0"}, "does not hold ks"),
        (ONE, ONE | {"require": "npv(label=0, minus=baseline)>0"}, "for the class 0"),
        (ONE, ONE | {"by": "fold", "require": "f1(minus=baseline, fold=1)>0"}, "no slices by"),
    ],
)
def test_what_does_not_compare_is_refused(then, now, said):
    assert said in refusal(stored(**then), **now)


def test_a_class_that_one_report_lacks_is_named():
    options = {"truth": "kind", "pred": "guess"}
    fewer = NOW.query("kind != 'dog' and guess != 'dog'")
    assert "only the baseline has 'dog'" in refusal(stored(**options), fewer, **options)
    options["labels"] = ["dog", "cat", "bee", "ant"]
    report = rs.evaluate_table(fewer, **options, baseline=stored(**options))
    assert math.isnan(report["recall(label=dog, minus=baseline)"].value)


def test_each_model_finds_its_counterpart():
    options = {"truth": "label", "score": ["b", "margin"], "require": GATE}
    by_name = rs.evaluate_table(NOW, **options, baseline=stored(**TWO))
    assert {(one.model, one.baseline_model) for one in by_name.baseline.changes} == {("b", "b")}
    assert "which to set 'margin' against" in by_name.baseline.notes[0]
    assert [gate.passed for gate in by_name.gates] == [True, False]
    only = rs.evaluate_table(NOW, **options, baseline=stored())
    areas = [one for one in only.baseline.changes if one.metric == "roc_auc"]
    assert [(one.model, one.baseline_model) for one in areas] == [("b", "a"), ("margin", "a")]
    least = min(areas, key=lambda one: one.p_value)
    assert least.p_adjusted == 2 * least.p_value


def test_a_model_named_baseline():
    y, scores = NOW.label, {"new": NOW.a, "baseline": NOW.b}
    report = rs.evaluate(y, scores, require=GATE)
    assert report.gates[0].value == report.comparisons[0].low
    with pytest.raises(rs.InputError, match="could mean the model of that name or the stored"):
        rs.evaluate(y, scores, require=GATE, baseline=stored())
    with pytest.raises(rs.InputError, match="Give its JSON with baseline="):
        rs.evaluate(y, NOW.a)["roc_auc(minus=baseline)"]


@pytest.mark.parametrize(
    ("then", "now", "reason"), [(None, 3, TUNED_BASELINE), (3, None, TUNED), (3, -3, None)]
)
def test_thresholds_that_differ_or_were_tuned(then, now, reason):
    options = {"truth": "label", "score": "margin"}
    more = {"require": "recall(minus=baseline)>-1", "baseline": stored(**options, threshold=then)}
    report = rs.evaluate_table(NOW, **options, threshold=now, **more)
    changes = {one.metric: one for one in report.baseline.changes}
    assert changes["recall"].p_value < 0.001
    assert (changes["recall"].outcome, changes["recall"].reason) == (
        None if reason else "better",
        reason,
    )
    assert changes["roc_auc"].reason is None
    assert "cut differently" in report.baseline.notes[0]
    assert ("tuned-gate" in [one.code for one in report.findings]) == bool(reason)
    assert ("not judged" in repr(report)) == bool(reason)


def test_notes_on_the_rows():
    def notes(rows, **more):
        return " ".join(rs.evaluate_table(rows, **ONE, **more, baseline=stored()).baseline.notes)

    assert notes(THEN[:-1]) == ""
    assert "rocsolid compare" in notes(THEN)
    assert "The positives' share went from" in notes(THEN.query("label == 1 or fold == 0"))
    assert "Only this report has sampling weights" in notes(THEN, weight="w")


def test_an_undefined_stored_value_fails_a_gate():
    report = rs.evaluate_table(NOW, **ONE, baseline=stored(THEN[THEN.label == 0]), require=GATE)
    assert not report.passed
    assert report.gates[0].reason == "in the baseline, the rows are all of one class"


def test_the_error_of_binned_scores_is_in_the_interval():
    binned = rs.Accumulator(max_bins=4)
    binned.update(THEN.label, THEN.a)
    earlier, now = binned.report(), rs.evaluate(NOW.label, NOW.a)["roc_auc"].value
    change = rs.evaluate(NOW.label, NOW.a, baseline=earlier)["roc_auc(minus=baseline)"]
    least, most = earlier["roc_auc"].bounds
    assert change.low < now - most < now - least < change.high


def test_means_over_runs_are_read():
    data = stored()
    data["models"]["a"] |= {"confusion": None, "classes": []}
    data["models"]["a"]["metrics"]["roc_auc"] |= {"sd": 0.01, "runs": 5}
    found, wanted = (rs.evaluate_table(NOW, **ONE, baseline=one) for one in (data, stored()))
    assert found.baseline.changes == wanted.baseline.changes


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (None, "does not exist"),
        (b"", "is empty"),
        (b"label,score\n", "is not JSON"),
        (b"PAR1\xff\xfe\x80", "is not JSON"),
        (b"[" * 100_000, "JSON|cut short"),
        (b'{"format": 1, "models": {', "is cut short or damaged at line 1, column 26"),
        (b'[{"label": 1}]', "is not a report"),
        (b'{"format": 2, "version": "9"}', "has format 2"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_before_the_rows_are_read(tmp_path, content, said):
    if content is not None:
        (tmp_path / "last.json").write_bytes(content)
    with pytest.raises(rs.InputError, match=rf"last\.json .*({said})"):
        rs.evaluate_table(tmp_path / "absent.csv", baseline=tmp_path / "last.json")


def test_what_is_no_file_is_refused(tmp_path):
    assert "cannot be read" in refusal(tmp_path)
    assert "an empty name" in refusal("")
    assert "the JSON itself" in refusal(json.dumps(stored()))
    assert "not a value of type float" in refusal(0.9)


def test_a_damaged_field_is_named_or_harmless():
    rows, sound = NOW[:40], stored()
    wanted = rs.evaluate_table(rows, **ONE, baseline=sound).baseline.changes
    model, auc = ("models", "a"), ("models", "a", "metrics", "roc_auc")
    places = [(), model, auc, (*model, "classes", 0)]

    def at(data, path):
        return functools.reduce(lambda part, key: part[key], path, data)

    for path in places:
        for key in at(sound, path):
            for damage in ("?", [[]], {"?": 1}):
                at(data := copy.deepcopy(sound), path)[key] = damage
                try:
                    outcome = rs.evaluate_table(rows, **ONE, baseline=data).baseline.changes
                except rs.InputError as error:
                    outcome = str(error)
                assert outcome == wanted or ("is damaged" in outcome and key in outcome), key
    at(sound, auc)["value"] = 0.1
    assert "models.a.metrics.roc_auc has the value 0.1, outside its own" in refusal(sound)


def test_the_tables_of_a_report():
    report = rs.evaluate_table(NOW, **TWO, baseline=stored(**TWO))
    assert report.to_pandas("metrics").equals(report.to_pandas())
    for name, records in (
        ("comparisons", report.comparisons),
        ("baseline", report.baseline.changes),
    ):
        frame = report.to_pandas(table=name)
        assert [*frame] == [field.name for field in dataclasses.fields(records[0])]
        np.testing.assert_array_equal(frame.low, [one.low for one in records])
    alone = rs.evaluate_table(NOW, **ONE)
    assert alone.to_pandas("comparisons").shape == (0, 11)
    for name, said in (("baseline", "Give its JSON"), ("flips", "is not known")):
        with pytest.raises(rs.InputError, match=said):
            alone.to_pandas(name)


class TestTheCommand:
    WORDS = ("now.csv", "--truth", "label", "--score", "a")
    AGAINST = ("report", *WORDS, "--baseline", "last.json")

    @pytest.fixture(autouse=True)
    def files(self, run):
        NOW.to_csv("now.csv", index=False)
        Path("last.json").write_text(json.dumps(stored()))

    def test_every_format_has_the_changes(self, run):
        changes = run(*self.AGAINST, "--format", "json").json()["baseline"]["changes"]
        lines = run(*self.AGAINST, "--format", "csv", "--table", "baseline").out.splitlines()
        assert (lines[0].split(","), len(lines)) == ([*changes[0]], len(changes) + 1)
        assert float(lines[1].split(",")[5]) == changes[0]["difference"]
        texts = [run(*self.AGAINST, "--format", form).out for form in ("text", "markdown")]
        run(*self.AGAINST, "--html", "page.html")
        for text in (*texts, Path("page.html").read_text("utf-8")):
            assert "Change: a − the baseline" in text
            assert f"{changes[0]['low']:.3f}" in text.replace("-.", "-0.")

    def test_a_gate_sets_the_status(self, run):
        gates = (GATE, "roc_auc(minus=baseline).low>0.2")
        assert [run(*self.AGAINST, "--require", gate).status for gate in gates] == [0, 1]

    def test_the_json_of_a_chosen_threshold_is_a_baseline(self, run):
        Path("last.json").write_text(run("threshold", *self.WORDS, "--format", "json").out)
        changes = run(*self.AGAINST, "--format", "json").json()["baseline"]["changes"]
        reasons = {one["metric"]: one["reason"] for one in changes}
        assert (reasons["roc_auc"], reasons["f1"]) == (None, TUNED_BASELINE)

    def test_the_default_table_is_unchanged(self, run):
        plain = run("report", *self.WORDS, "--format", "csv").out
        assert run(*self.AGAINST, "--format", "csv", "--table", "metrics").out == plain

    @pytest.mark.parametrize(
        ("words", "said"),
        [
            (["--require", GATE], "Give its JSON with --baseline"),
            (["--format", "csv", "--table", "baseline"], "Give its JSON with --baseline"),
            (["--table", "comparisons"], "--format csv"),
            (["--format", "csv", "--table", "other"], "--table other is not known"),
            (["--baseline", "last.json", "--html", "last.json"], "would overwrite the input"),
            (["--baseline", "last.json", "--level", "0.9"], "give --level 0.95"),
        ],
    )
    def test_refusals(self, run, words, said):
        outcome = run("report", *self.WORDS, *words)
        assert (outcome.status, outcome.out) == (2, "")
        assert said in outcome.err

    def test_the_result_may_not_replace_its_baseline(self, run, monkeypatch):
        with open("last.json", "w") as file, monkeypatch.context() as patch:
            patch.setattr("sys.stdout", file)
            outcome = run(*self.AGAINST, "--format", "json")
        assert "Standard output would overwrite the input last.json" in outcome.err
