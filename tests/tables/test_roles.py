"""Rules about content that keep the wrong columns, classes or rows from being read in silence."""

import shlex

import brute
import numpy as np
import pandas as pd
import pytest
from brute import close
from sklearn.metrics import roc_auc_score

import rocsolid as rs
from rocsolid.tables.roles.profile import Profile

RNG = np.random.default_rng(3)
ROWS = 120
Y = RNG.integers(2, size=ROWS)
LOGIT = RNG.normal(size=ROWS) + 2 * Y - 1
P = 1 / (1 + np.exp(-LOGIT))
Q = 1 / (1 + np.exp(-LOGIT - RNG.normal(size=ROWS)))
NOISE, COIN = RNG.random(ROWS), RNG.integers(2, size=ROWS)
CUT, OFFSET = 1 * (P >= 0.5), RNG.normal(0, 5, ROWS)
AUC = roc_auc_score(Y, P)
PETS = np.array(["cat", "dog"])
Y3, P3 = brute.multiclass(RNG, ROWS, 3)
TREES = np.array(["oak", "ash", "elm"])
PROSE = [f"I think that the answer is number {n % 3}." for n in range(ROWS)]


@pytest.fixture(autouse=True)
def _scratch(run):
    """Every test here works in a scratch folder."""


def save(columns, name="a.csv"):
    pd.DataFrame(columns).to_csv(name, index=False)
    return name


def read(columns, **options):
    return rs.evaluate_table(save(columns), **options)


def warned(report):
    return {one.code: one.message for one in report.findings if one.warning}


def offered(run, columns):
    outcome = run("report", save(columns), "--format", "json")
    assert outcome.status == 2
    lines = [line for line in outcome.err.splitlines() if line.startswith("  rocsolid ")]
    return [shlex.split(line)[1:] for line in lines]


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"label": Y, "score": P, "response": "yes"}, {}),
        ({"label": Y, "score": P, "response": PROSE}, {}),
        ({"label": Y, "score": P, "expected": PROSE}, {}),
        ({"label": Y, "score": P, "expected": Y}, {}),
        ({"y_true": Y, "label": COIN, "score": P}, {}),
        ({"expected": Y, "label": CUT, "score": P}, {}),
        ({"label": Y, "score": P, "sex": COIN}, {"by": "label"}),
        ({"category": TREES[Y3], "is_fraud": Y, "score": P}, {"by": "category"}),
        ({"label": Y, "target": COIN, "score": P}, {"by": "target", "truth": "LABEL"}),
        ({"label": Y, "pred": CUT, "score": P}, {"where": "score>0", "by": "pred"}),
        ({"label": Y, "xgb": P}, {"where": "xgb>0"}),
        ({"label": Y, "p_0": 1 - P, "p_1": P}, {"where": "p_1>0"}),
        ({"label": Y, "my_score": P, "credit_score": Y3}, {"where": "credit_score>=0"}),
        ({"Label": Y, "My Score": P, "FOLD": Y3}, {"by": "fold", "score": "my_score"}),
        ({"label": Y, "logit_0": OFFSET, "logit_1": OFFSET + LOGIT}, {"softmax": True}),
        ({"label": Y, "output_0": OFFSET, "output_1": OFFSET + LOGIT}, {"softmax": True}),
        ({"churned": Y, "score": P, "positive_label": 1}, {}),
        ({"churn": Y, "age": Y3, "$R-churn": CUT, "$RC-churn": np.maximum(P, 1 - P)}, {}),
        ({"y": PETS[Y], "Tree (cat)": 1 - P, "Tree (dog)": P}, {"pos_label": "dog"}),
        ({"died": Y, "class": TREES[Y3], "pred": CUT, "score": P}, {}),
        ({"id": [f"Fold{n % 5}" for n in range(ROWS)], "label": Y, "score": P}, {}),
        ({"id": range(ROWS), "model": PETS[np.arange(ROWS) % 2], "label": Y, "score": P}, {}),
        ({"subject": TREES[Y3], "label": Y, "score": P}, {}),
        ({"team": ["Training", "Testing", "Sales", "HR"] * 30, "label": Y, "score": P}, {}),
        ({"label": Y, "prob_yes": P, "prob_no": 1 - P}, {}),
        ({"label": Y, "p_ill": P, "p_not_ill": 1 - P}, {}),
        ({"label": Y, "score": P, "p_red": NOISE, "p_blue": 1 - NOISE}, {}),
        ({"label": Y, "score_v0": 1 - P, "score_v1": P}, {}),
        ({"label": Y, "prob_benign": 1 - P, "prob_ill": P}, {"labels": ["benign", "ill"]}),
        ({"label": Y, "prob_ill": P, "prob_benign": 1 - P}, {"labels": ["benign", "ill"]}),
        ({"label": Y, "label_name": PETS[Y], "p_dog": P, "p_cat": 1 - P}, {"pos_label": "dog"}),
        ({"label": PETS[Y], "pred": PETS[1 * (P > 0.3)], "score": P}, {}),
        ({"label": PETS[1 - Y], "pred": PETS[1 - CUT], "score": LOGIT}, {}),
        ({"id": range(ROWS), "patient_age": Y3, "method": COIN, "label": Y, "score": P}, {}),
        ({"label": Y, "score": P, "model": np.arange(ROWS) % 10 > 0}, {}),
        ({"label": Y, "score": P, "fold": np.arange(ROWS) // 40, "set": "test"}, {}),
    ],
)
def test_read_rightly_and_with_no_warning(columns, options):
    report = read(columns, **options)
    assert (report["roc_auc"].value, warned(report)) == (close(AUC), {})


@pytest.mark.parametrize(
    ("columns", "options", "code", "words"),
    [
        ({"expected": COIN, "label": Y, "score": P}, {}, "unsure-truth", "truth='expected'"),
        ({"expected": CUT, "label": Y, "score": P}, {}, "unsure-truth", "truth='expected'"),
        ({"expected": Y, "label": COIN, "score": P}, {}, "unsure-truth", "truth='label'"),
        ({"y_gb": 1 * (P > 0.3), "y_gb_prob": P, "died": Y}, {}, "unsure-truth", "truth='y_gb'"),
        ({"label": Y, "is_web": COIN, "score": P}, {"by": "label"}, "unsure-truth", "is_web"),
        ({"sex": Y, "score": P}, {}, "unsure-truth", "truth_file="),
        ({"label": Y, "prob_benign": 1 - P, "prob_ill": P}, {}, "unsure-classes", "1 is 'ill'"),
        ({"label": Y, "prob_ill": P, "prob_benign": 1 - P}, {}, "unsure-classes", "1 is 'ill'"),
        ({"label": 1, "churned": Y, "score": P}, {}, "unsure-truth", "truth='label'"),
        ({"label": Y, "pred": COIN, "credit_score": LOGIT}, {}, "unsure-scores", "pred='pred'"),
    ],
)
def test_read_rightly_but_with_a_warning_first(columns, options, code, words):
    report = read(columns, **options)
    assert (report["roc_auc"].value, report.findings[0].code) == (close(AUC), code)
    assert words in report.findings[0].message


def test_a_perfect_model_keeps_its_truth():
    assert warned(read({"label": CUT, "score": P, "is_web": COIN})) == {}
    report = read({"label": CUT, "score": P, "churn": Y})
    assert report["roc_auc"].value == 1
    assert "truth='churn'" in warned(report)["unsure-truth"]


def test_the_class_of_the_top_score_is_a_prediction():
    columns = {"class_nb": TREES[P3.argmax(1)], "species": TREES[Y3]}
    report = read(columns | {f"p_{name}": P3[:, at] for at, name in enumerate(TREES)})
    assert report["accuracy"].value == close(np.mean(P3.argmax(1) == Y3))


@pytest.mark.parametrize("pattern", ["score_v{}", "model_{}_prob", "pred_{}"])
@pytest.mark.parametrize("count", [2, 20])
def test_numbered_models_beside_a_random_baseline(pattern, count):
    scores = {pattern.format(n): P**n if n else NOISE for n in range(count)}
    report = read({"label": Y} | scores)
    found = {name: model.metrics["roc_auc"].value for name, model in report.models.items()}
    assert found == close({name: roc_auc_score(Y, own) for name, own in scores.items()})
    assert ("unsure-scores" in warned(report)) == (pattern == "pred_{}" and count == 2)


def test_two_models_with_a_column_for_each_named_class():
    columns = {"label": Y, "a_p_ok": 1 - P, "a_p_bad": P, "b_p_ok": 1 - Q, "b_p_bad": Q}
    found = [model.metrics["roc_auc"].value for model in read(columns).models.values()]
    assert found == close([AUC, roc_auc_score(Y, Q)])


@pytest.mark.parametrize("first", [0, 1])
def test_names_for_class_numbers(first):
    columns = {"label": Y3 + first, "pred": P3.argmax(1) + first}
    report = read(columns | {f"p_{TREES[at]}": P3[:, at] for at in (2, 0, 1)}, labels=list(TREES))
    assert report["roc_auc(label=ash)"].value == close(roc_auc_score(Y3 == 1, P3[:, 1]))
    assert report["accuracy"].value == close(np.mean(P3.argmax(1) == Y3))


def test_later_choices_are_no_models():
    ranked = TREES[np.argsort(-P3)]
    report = read({"label": TREES[Y3]} | {f"pred_top{n + 1}": ranked[:, n] for n in range(3)})
    assert list(report.models) == ["pred_top1"]


@pytest.mark.parametrize(
    ("columns", "flags"),
    [
        ({"is_mobile": COIN, "sex": Y, "fraud": Y, "note": PROSE, "score": P}, ["--truth fraud"]),
        ({"default": Y, "Label": CUT, "Score": np.maximum(P, 1 - P)}, ["--truth default"]),
        ({"label": Y, "target": Y3, "score": P}, ["--truth label"]),
        (
            {"a": Y, "b": COIN, "score": P, "prob": P},
            [
                "--truth a --score score",
                "--truth a --score prob",
                "--truth a --score score --score prob",
            ],
        ),
    ],
)
def test_each_offered_command_gives_the_right_report(run, columns, flags):
    commands = offered(run, columns)
    assert [shlex.join(words[4:]) for words in commands] == flags
    for words in commands:
        models = run(*words).json()["models"].values()
        assert [m["metrics"]["roc_auc"]["value"] for m in models] == close([AUC] * len(models))


@pytest.mark.parametrize("more", [{}, {"smoker": COIN, "age": OFFSET}])
def test_a_table_with_no_truth_is_offered_a_truth_file(run, more):
    commands = offered(run, {"id": range(ROWS), "sex": PETS[COIN], "score": P} | more)
    assert [words[4:] for words in commands] == [["--truth-file", "FILE"], ["--truth", "COLUMN"]]


def stacked(name, rows=ROWS, **more):
    y, p = np.resize(Y, rows), np.resize(P, rows)
    block = pd.DataFrame({"label": y, "score": p, **more})
    return pd.concat([block.assign(**{name: value}) for value in "ab"], ignore_index=True)


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("repeat", lambda: stacked("repeat").sample(frac=1, random_state=0)),
        ("Model Name", lambda: stacked("Model Name")),
        ("recipe", lambda: stacked("recipe")),
        ("recipe", lambda: stacked("recipe", 9000)),
        ("recipe", lambda: stacked("recipe", id=range(ROWS)).sample(frac=1, random_state=0)),
    ],
)
def test_stacked_rows(name, table):
    assert f"where='{name}=" in warned(read(table()))["stacked-rows"]
    assert warned(read(table(), where=f"{name}=a")) == warned(read(table(), by=name)) == {}


def test_clusters_settle_repeats_but_not_models():
    assert warned(read(stacked("repeat", case=range(ROWS)), cluster="case")) == {}
    assert "stacked-rows" in warned(read(stacked("model", case=range(ROWS)), cluster="case"))


def test_labels_that_recur_by_design_are_no_stack():
    for labels in (np.arange(ROWS) % 2, np.arange(ROWS) // 30 % 2):
        assert warned(read({"label": labels, "score": P, "ward": np.arange(ROWS) // 60})) == {}


def test_two_models_files_are_not_two_parts():
    old = pd.DataFrame({"id": np.arange(ROWS) * 3, "label": Y, "score": P})
    new = old.assign(score=Q)
    for first, second in ((old.iloc[:, 1:], new.iloc[:, 1:]), (old, new[::-1])):
        report = rs.evaluate_table([save(first, "old.csv"), save(second, "new.csv")])
        assert "compare" in warned(report)["stacked-rows"]
    halves = [save(old[n * 60 :][:60].assign(id=range(60)), f"{n}.csv") for n in (0, 1)]
    assert warned(rs.evaluate_table(halves)) == {}


@pytest.mark.parametrize(
    ("column", "where"),
    [
        ({"subset": np.array(["Training", "Validation", "Test"])[Y3]}, "subset=Test"),
        ({"is_train": COIN == 1}, "is_train=False"),
        ({"数据集": np.array(["训练集", "测试集"])[COIN]}, "数据集=测试集"),
    ],
)
def test_training_rows_beside_held_out_rows(column, where):
    columns = {"label": Y, "score": P} | column
    assert where in warned(read(columns))["training-rows"]
    assert warned(read(columns, where=where)) == {}


def test_a_file_of_training_rows_beside_one_of_test_rows():
    table = pd.DataFrame({"label": Y, "score": P})
    report = rs.evaluate_table([save(table[:80], "train.csv"), save(table[80:], "test.csv")])
    assert "Give only 'test.csv'" in warned(report)["training-rows"]


@pytest.mark.parametrize("name", ["patient", "PatientID", "subject_no", "id"])
def test_a_repeating_patient_gets_the_hint_about_clusters(name):
    columns = {name: np.arange(ROWS) // 3, "label": Y, "score": P}
    assert f"cluster='{name}'" in warned(read(columns))["repeated-subjects"]
    assert warned(read(columns, cluster=name)) == {}
    assert warned(read(columns | {name: np.arange(ROWS)})) == {}


def test_every_format_leads_with_the_warning(run):
    save(stacked("model"))
    for form in ("text", "markdown"):
        assert "Warning: The rows" in run("report", "a.csv", "--format", form).out[:120]
    assert "Warning: The rows" in run("threshold", "a.csv").out[:120]
    assert "Warning: The rows" in run("report", "a.csv", "--format", "csv").err
    assert "Warning: The rows" in run("curve", "a.csv").err
    assert "same cases once" in rs.evaluate_table("a.csv")._repr_html_()


def sorted_by_score():
    """For 3,000 rows it could pass for a column of predicted labels."""
    rows = pd.DataFrame({"label": np.r_[[0] * 3000, Y], "prediction": np.r_[[0.0] * 3000, P]})
    return rows, roc_auc_score(rows.label, rows.prediction)


@pytest.mark.dask
def test_roles_on_dask_do_not_rest_on_the_first_rows(dd, client):
    rows, auc = sorted_by_score()
    report = rs.evaluate_table(dd.from_pandas(rows, npartitions=30), scheduler=client)
    assert report["roc_auc"].value == close(auc)


@pytest.mark.spark
def test_roles_on_spark_do_not_rest_on_the_first_rows(spark):
    rows, auc = sorted_by_score()
    assert rs.evaluate_table(spark.createDataFrame(rows))["roc_auc"].value == close(auc)


ORDER = np.argsort(-P3)
RANKED = np.take_along_axis(P3, ORDER, axis=1)


@pytest.mark.parametrize("names", [TREES, np.arange(3)])
def test_scores_whose_classes_a_second_list_gives(names):
    table = pd.DataFrame(
        {"gold": names[Y3], "classes": names[ORDER].tolist(), "scores": RANKED.tolist()}
    )
    table.to_json("a.jsonl", orient="records", lines=True)
    found = rs.evaluate_table("a.jsonl")["roc_auc_macro"].value
    assert found == close(roc_auc_score(Y3, P3, multi_class="ovr"))
    with pytest.raises(rs.InputError, match="seem to be listed in 'classes'"):
        rs.evaluate_table(table, labels=list(names))


def test_top_scores_are_not_read_in_the_order_of_the_classes(run):
    columns = {"label": Y3} | {f"prob_{n}": RANKED[:, n] for n in range(3)}
    assert "fall from first to last" in warned(read(columns))["unsure-scores"]
    (words,) = offered(run, columns | {f"index_{n}": ORDER[:, n] for n in range(3)})
    (model,) = run(*words).json()["models"].values()
    assert model["metrics"]["accuracy"]["value"] == close(np.mean(ORDER[:, 0] == Y3))


def test_a_confidence_among_many_classes_shows_which_column_is_the_truth(run):
    columns = {"species": TREES[Y3], "Label": TREES[ORDER[:, 0]], "Score": RANKED[:, 0]}
    assert [words[4:] for words in offered(run, columns)] == [["--truth", "species"]]


def test_levels_of_a_pandas_index_may_stack_the_rows():
    one = pd.DataFrame({"label": Y, "score": P})
    both = pd.concat({"a": one, "b": one.assign(score=Q)}, names=["model", "row"])
    assert "where='model=a'" in warned(rs.evaluate_table(both))["stacked-rows"]


def test_a_test_goes_by_the_order_of_its_column():
    grades = ["low", "medium", "high"]
    table = pd.DataFrame(
        {"label": Y, "score": P, "grade": pd.Categorical.from_codes(Y3, grades, True)}
    )
    assert rs.evaluate_table(table, where="grade>=medium").rows == np.count_nonzero(Y3)
    assert "alphabet" in warned(read(table, where="grade>=medium"))["text-order"]
    with pytest.raises(rs.InputError, match="Give one of 'low', 'medium' and 'high'"):
        rs.evaluate_table(table, where="grade>=mid")


def test_versions_that_spell_one_number_get_a_warning():
    columns = {"label": Y, "score": P, "version": np.array(["1.1", "1.9", "1.10"])[Y3]}
    assert "slice-spellings" in warned(read(columns, where="version=1.10"))
    assert warned(read(columns, where="version=1.9")) == {}


def test_composed_and_decomposed_accents_are_one_class():
    report = read({"label": ["caf\xe9", "cafe\u0301", "tea"], "pred": ["caf\xe9"] * 2 + ["tea"]})
    assert (report.labels, report["accuracy"].value) == (("caf\xe9", "tea"), 1)


def test_a_profile_codes_the_labels_that_numpy_saves_as_floats():
    assert Profile("label", [f"{label:.18e}" for label in (1, 0, 1)]).codes.tolist() == [1, 0, 1]
