"""What is said of how a table was read, and of why a number is missing, can be said in Chinese."""

import json
import math
import pickle
import re

import pytest
from paths import DATA

import rocsolid as rs
from rocsolid.measures.registry import FORMS, METRICS
from rocsolid.results.language import Message, translated
from rocsolid.results.weak_slices import in_words

USERS_OWN = re.compile(r"'[^']*'|\"[^\"]*\"|`[^`]*`|--[\w-]+( [^\s，。；]+)?")
ENGLISH = re.compile(r"\b(the|is|are|of|and|or|with|in|no|rows?|lines?)\b(?![-_.]\w)", re.I)


def in_chinese(text):
    """Its translation, once it has been to another process and back, with no English left."""
    assert isinstance(text, Message), text
    said = translated(pickle.loads(pickle.dumps(text)), "zh")
    assert re.search("[一-鿿]", said) and not ENGLISH.search(USERS_OWN.sub("", said)), said
    return said


def remarks(report):
    return [*report.source.notes, *(one.message for one in report.findings if one.warning)]


def rows(header="label,score", row="{y},{p}", size=60):
    cells = ({"n": n, "y": n % 2, "p": (n * 7 % 50 + n % 2 * 40 + 1) / 100} for n in range(size))
    return "\n".join([header, *(row.format(**own) for own in cells)]) + "\n"


def extra(name, *cells):
    lines = rows(f"label,score,{name}").splitlines()
    body = (f"{line},{cells[n // 2 % len(cells)]}" for n, line in enumerate(lines[1:]))
    return "\n".join([lines[0], *body]) + "\n"


PETS = "label,pred\n" + "kitten,kitten\npuppy,puppy\nhorse,kitten\n" * 40
MESSY = [
    ("Results\n\n" + rows(), {}, "表头在第 3 行"),
    (rows() + "1,\n", {"drop_missing": True}, "已丢弃有缺失值的 1 个样本"),
    (rows() + "9,0.5\n", {"ignore": [9, None]}, "已排除真实标签为 9 和 NaN 的"),
    (rows("label,score,weight", "{y},{p},2"), {}, "各样本权重相同"),
    (extra("split", "train", "test"), {}, "会高估模型"),
    (extra("patient_id", *range(10)), {}, "有重复值"),
    (extra("v", "1.1", "1.10", "2"), {"by": "v"}, "像版本号一样"),
    (extra("v", "1.1", "1.10", "2"), {"where": "v=1.1"}, "视为同一个数"),
    (extra("age", 20, 30), {"by": "age:4"}, "分箱数少于"),
    (extra("age", 20, 30), {"where": "age!=old"}, "只含数字"),
    (extra("age", 20, "", 30), {"where": "age!=20"}, "缺少 age 的样本"),
    (extra("risk", "high", "low"), {"where": "risk>=high"}, "按字母顺序"),
    (extra("day", 45000, 45100), {"by": "day:month"}, "Excel 序列号"),
    (extra("age", *range(30)), {"by": "age"}, "请将其分箱"),
    (PETS + "kiten,kitten\n", {}, "第 122 行"),
    (rows(), {"where": "score>0.1"}, "满足 score>0.1"),
    (PETS + "horse,horse.\n", {"normalize": True}, "标签已规范化"),
]


@pytest.mark.parametrize(("text", "options", "expected"), MESSY, ids=range(len(MESSY)))
def test_a_messy_file(tmp_path, monkeypatch, text, options, expected):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.csv").write_text(text, "utf-8")
    report = rs.evaluate_table("data.csv", **options)
    codes = ("ignored-rows", "many-slices", "normalized-labels")
    others = [one.message for one in report.findings if one.code in codes]
    assert expected in "".join(map(in_chinese, remarks(report) + others))


@pytest.mark.parametrize(("folder", "least"), [("layouts", 5), ("hard-layouts", 5)])
def test_the_layouts(run, monkeypatch, folder, least):
    monkeypatch.chdir(DATA / folder)
    said = []

    monkeypatch.setattr(
        "rocsolid.cli.commands.show", lambda report, *_, **__: said.extend(remarks(report))
    )
    for layout in json.loads((DATA / folder / "expected.json").read_text("utf-8")):
        run("report", *layout["args"])
    assert len({*map(in_chinese, said)}) >= least


def test_why_each_metric_may_be_undefined():
    reasons = {in_chinese(one.undefined) for one in (*METRICS.values(), *FORMS)}
    assert "所有样本都属于同一类别，或没有样本被预测为正例" in reasons


@pytest.mark.parametrize(
    ("truth", "scores", "metric", "expected"),
    [
        ([0, 1, 0, 1], [0.1, 0.2, 0.3, 0.4], "precision", "没有样本被预测为正例"),
        ([1, 1, 1], [0.2, 0.6, 0.9], "calibration_intercept", "同一类别"),
        ([0, 1, 0, 1, 0], [0.2, 0.4, 0.6, 0.8, 1.0], "calibration_slope", "其斜率为"),
    ],
)
def test_a_reason_reaches_the_estimate(truth, scores, metric, expected):
    estimate = rs.evaluate(truth, scores, labels=[0, 1]).get(metric)
    assert math.isnan(estimate.value) and expected in in_chinese(estimate.reason)


def test_why_a_search_left_a_column_out(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text(rows("id,label,score,copy,age", "{n},{y},{p},{y},{n}", 2000), "utf-8")
    report = rs.evaluate_table(path, truth="label", score="score", find_slices=True)
    reasons = {name: translated(why, "zh") for name, why in report.slice_search.left_out.items()}
    assert (reasons["copy"], reasons["age"]) == ("真实标签的另一种写法", "ID")


def test_tests_in_words():
    words = in_words(["age>=65", "income=", "sex!="])
    assert translated(words, "zh") == "age>=65 且 income 缺失且 sex 有值"


def test_the_name_of_an_invalid_answer_stays_english_as_data(run, tmp_path):
    (tmp_path / "data.csv").write_text(PETS + "puppy,Sorry\n" * 9, "utf-8")
    words = "report", "data.csv", "--invalid", "wrong", "--lang", "zh"
    (model,) = rs.evaluate_table(tmp_path / "data.csv", invalid="wrong").models.values()
    assert "（无效）" in [translated(one.predicted, "zh") for one in model.most_confused]
    (stored,) = run(*words, "--format", "json").json()["models"].values()
    assert "(invalid)" in [one["predicted"] for one in stored["most_confused"]]
