"""What the terminal shows: each thing once, --brief, --metrics, --figures and --lang."""

import csv
import io
import json
import os
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from brute import calibrated, close
from scipy import stats
from sklearn import metrics as sk

import rocsolid as rs
from rocsolid.measures.registry import METRICS
from rocsolid.render.text import wrapped
from rocsolid.results.errors import listed
from rocsolid.results.language import tr, translated
from rocsolid.results.text import width

EXAMPLES = Path(__file__).parents[2] / "examples"
CANCER, FRAUD = EXAMPLES / "breast_cancer.csv", EXAMPLES / "fraud.csv"
Y, P = calibrated(2000)
NOISE = np.random.default_rng(0).normal(size=(12, len(Y)))


def flat(text):
    return " ".join(str(text).split())


def test_what_models_share_is_said_once():
    text = flat(rs.evaluate(Y, {"low": P / 2, "high": (1 + P) / 2}))
    assert "low: As probabilities" in text and "high: As probabilities" in text
    assert text.count("recalibrate before reading them") == 1
    text = flat(rs.evaluate(Y, {"a": 9 * P, "b": 9 * P + NOISE[0]}))
    assert (
        text.count("a and b: The threshold was chosen") == text.count("threshold was chosen") == 1
    )


def test_the_rule_of_thumb_is_in_the_verdict_and_stays_a_finding_in_the_data():
    report = rs.evaluate(Y, {"a": P, "b": P.round(1)})
    assert "is good by rule of thumb" in report.verdict and flat(report).count("rule of thumb") == 1
    assert [one.model for one in report.findings if one.code == "auc-reading"] == ["a", "b"]
    assert "not clearly better than chance" in flat(rs.evaluate(Y, {"a": P, "coin": NOISE[1]}))


@pytest.mark.parametrize(("models", "rows"), [(3, 18), (12, 36)])
def test_all_comparisons_are_in_one_table(models, rows):
    scores = {f"m{at}": (P + NOISE[at] * at / 30).clip(0, 1) for at in range(models)}
    text = str(rs.evaluate(Y, scores))
    assert text.count("adjusted p  ") == 1 and len(re.findall(r"m\d+ − m\d+", text)) == rows


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize(
    "words",
    [
        ["report", FRAUD, "--by", "date:month", "--require", "recall(each=month)>=0.99"],
        ["report", EXAMPLES / "digits.csv", "--by", "fold"],
        ["threshold", FRAUD, "--require", "recall>=0.9", "--maximize", "precision"],
        ["compare", EXAMPLES / "runs" / "{model}_seed{run}.csv"],
    ],
    ids=lambda words: words[0],
)
def test_brief_fits_one_screen(run, words, lang):
    outcome = run(*words, "--brief", "--lang", lang)
    lines = outcome.out.splitlines()
    assert outcome.status < 2 and len(lines) <= 24 and max(map(width, lines)) <= 80
    assert "[0." in outcome.out and ("--require" in words[4:5]) == bool(outcome.status)


def test_brief_leads_with_warnings_and_has_the_best_of_many_models(run):
    columns = {f"score_m{at}": (P + NOISE[at] * at / 30).clip(0, 1) for at in range(11, -1, -1)}
    rows = zip(Y, np.resize(["train", "test"], len(Y)), *columns.values(), strict=True)
    with open("a.csv", "w", newline="") as file:
        csv.writer(file).writerows([["label", "split", *columns], *rows])
    lines = run(
        "report", "a.csv", *(f"--score={one}" for one in columns), "--brief"
    ).out.splitlines()
    assert lines[1].startswith("  Warning: Column 'split'") and len(lines) <= 24
    assert next(line for line in lines if "[" in line).split()[0] == "score_m0"
    assert "7 more models" in flat(lines[-3:])


def test_metrics_chooses_the_rows_of_every_format(run):
    flags = "report", CANCER, "--by", "fold", "--metrics", "ks,gini", "--metrics", "fbeta(beta=2)"
    names, found = ["ks", "gini", "fbeta(beta=2)"], run(*flags, "--format", "json").json()
    for part in (found, *found["slices"]):
        assert [[*model["metrics"]] for model in part["models"].values()] == [names] * 2
    assert [one["metric"] for one in found["comparisons"]] == names and found["headline"] == "ks"
    rows = csv.DictReader(io.StringIO(run(*flags, "--format", "csv").out))
    assert {row["metric"] for row in rows} == {*names, "threshold"}
    for form in ("text", "markdown", "latex"):
        text = run(*flags, "--format", form).out
        assert text.count("KS distance") >= 4 and "Brier" not in text and "ROC AUC" not in text


def test_any_registered_metric_may_be_chosen():
    names = [
        name
        for name, one in METRICS.items()
        if one.reads in ("counts", "scores") and not one.options
    ]
    report = rs.evaluate(Y, P, metrics=iter(names))
    found = report.to_dict()["models"]["model"]["metrics"]
    assert [*found] == names and "<html" in report.to_html()
    assert found["ks"]["value"] == close(stats.ks_2samp(P[Y == 1], P[Y == 0]).statistic)
    assert found["gini"]["value"] == close(2 * sk.roc_auc_score(Y, P) - 1)


def test_the_verdict_rests_on_the_first_chosen_metric_that_ranks():
    report = rs.evaluate(Y, {"bad": P / 3, "good": P}, metrics="flagged, log_loss")
    assert report.headline == "log_loss" and "good (" in report.verdict.split("is better")[0]
    report = rs.evaluate(Y, {"a": P}, y_pred={"b": P > 0.9}, metrics="ks")
    assert report.headline == "accuracy" and "KS distance" in str(report)


def test_only_the_named_figures_are_written(run):
    assert run("report", CANCER, "--plots", "out", "--figures", "roc, net_benefit").status == 0
    assert sorted(os.listdir("out")) == ["net-benefit.png", "roc.png"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--figures", "roc"], "--plots"),
        (["--plots", "out", "--figures", "rock"], "is not known"),
        (["--plots", "out", "--figures", "drift"], "has no figure 'drift'"),
        (["--brief", "--format", "json"], "give --metrics"),
        (["--metrics", "roc_auc,giny"], "gini"),
        (["--metrics", "hamming_loss"], "multilabel"),
        (["--metrics", "psi"], "--by date:month"),
        (["--lang", "fr"], "'en' or 'zh'"),
    ],
)
def test_refusals(run, flags, words):
    outcome = run("report", CANCER, *flags)
    assert outcome.status == 2 and words in outcome.err and os.listdir() == []


def without_prose(data):
    findings = [one | {"message": None} for one in data["findings"]]
    return data | {"verdict": None, "findings": findings}


def test_only_the_prose_of_the_data_is_translated(run):
    english, chinese = (
        run("report", FRAUD, "--format", "json", "--lang", one).json() for one in ("en", "zh")
    )
    assert without_prose(chinese) == without_prose(english) and "优于" in chinese["verdict"]
    assert (
        run("report", FRAUD, "--format", "csv", "--lang", "zh").out
        == run("report", FRAUD, "--format", "csv").out
    )


def test_a_report_keeps_its_language_and_can_be_shown_in_another():
    report = pickle.loads(pickle.dumps(rs.evaluate(Y, P, lang="zh")))
    assert "置信区间" in report.verdict and "召回率" in str(report)
    assert rs.evaluate(Y, P).verdict in re.sub("</?span[^>]*>", "", report.to_html(lang="en"))
    assert report.verdict in re.sub(" <span[^>]*>", "", rs.evaluate(Y, P).to_html(lang="zh"))


def test_users_text_is_never_translated_or_formatted():
    text = str(rs.evaluate(Y, {"Recall": P, "{by} mean": P.round(1)}, by={"rows": Y}, lang="zh"))
    assert "按 rows 分组：Recall" in text and "{by} mean" in text


def test_a_message_is_english_until_it_is_shown():
    message = tr("Skipped {columns}.", columns=listed([*"abc"])) + " " + tr("Every gate is met.")
    assert f"{message}" == "Skipped 'a', 'b' and 'c'. Every gate is met."
    assert translated(message, "zh") == "未使用 'a'、'b' 和 'c'。所有门槛均已达标。"
    assert translated(translated(message, "zh"), "en") == message


@pytest.mark.parametrize("lead", range(70, 80))
def test_no_line_of_chinese_starts_with_a_closing_mark(lead):
    text = "x" * lead + " 样本（很少），因此结论不可靠。" * 9
    lines = wrapped(text, "", "")
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(width(line) <= 80 and line[0] not in "，。）" and line[-1] != "（" for line in lines)


def test_brief_answers_what_was_asked(run):
    assert "Weak slice: " in run("report", EXAMPLES / "tickets.csv", "--find-slices", "--brief").out
    Path("then.json").write_text(json.dumps(rs.evaluate(Y, P, threshold=0.3).to_dict()))
    for scores, words in (
        (P, "No metric is clearly worse"),
        (1 - P, "worse than the baseline in ROC"),
    ):
        np.savetxt("a.csv", np.c_[Y, scores], delimiter=",", header="label,score", comments="")
        outcome = run("report", "a.csv", "--baseline", "then.json", "--threshold", 0.3, "--brief")
        assert words in flat(outcome.out) and len(outcome.out.splitlines()) <= 24
    gate = "--require", "precision(minus=baseline)>-1"
    assert "at >= 0.5 with the baseline at >= 0.3" in flat(
        run("report", "a.csv", "--baseline", "then.json", *gate, "--brief").out
    )


@pytest.mark.parametrize(
    ("scores", "threshold", "advice"),
    [
        (100 * P, None, "not percentages"),
        (P, 0.2, "leave threshold= out"),
        (P, 0.1, None),
        (P, None, None),
    ],
)
@pytest.mark.parametrize(
    "asked", [{"metrics": "net_benefit(risk=0.1)"}, {"require": "net_benefit(risk=0.1)>0"}]
)
def test_a_net_benefit_at_another_cut_is_warned_of(scores, threshold, advice, asked):
    findings = rs.evaluate(Y, scores, threshold=threshold, **asked).findings
    assert [advice in one.message for one in findings if one.warning] == ([True] if advice else [])


def test_curve_takes_metrics_as_the_other_commands_do(run):
    given = "curve", CANCER, "--score", "forest_p_malignant"
    assert (
        run(*given, "--metrics", "f1,mcc").out
        == run(*given, "--metric", "f1", "--metric", "mcc").out
        != ""
    )


def test_a_near_miss_is_not_rounded_to_its_limit():
    counts = {"sample_weight": [89_996, 10_004, 5], "weight_kind": "frequency"}
    report = rs.evaluate([1, 1, 0], y_pred=[1, 0, 0], require="recall>=0.9", **counts)
    assert "0.89996, off by 4e-05" in str(report)
