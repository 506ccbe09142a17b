"""Whatever is typed, or found in a file, gives an answer or an InputError.

ROCSOLID_EXAMPLES sets how many inputs each parser is given.
"""

import contextlib
import functools
import io
import json
import os
import re
import zipfile

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scattered import table

import rocsolid as rs
from rocsolid.cli import flags
from rocsolid.comparison import patterns
from rocsolid.measures.registry import measure_of
from rocsolid.results.expressions import parse_conditions, split_expressions
from rocsolid.retrieval.evaluate import evaluate_runs

fuzzed = settings(max_examples=int(os.environ.get("ROCSOLID_EXAMPLES", "20")))
ODD = ["", " ", "\n", "\0", "\\", "'", '"', "%", "²", "٣", "猫", "\udc80", "{}", "9" * 400]
NUMBERS = ["0", "1", "2", "-1", "0.5", ".3", "50%", "1e-320", "1e308", "1e999", "nan", "-inf"]
NUMBERS += ["1,5", "9" * 20, "9" * 400, "9" * 4400]
COLUMNS = ["month", "fold", "holes", "day", "label", "a", "id", "kind"]
DATES = ["2026", "2026-02", "2026-02-30", "01/02/2026", "2026-01-11T10:00Z", "0000-01", "2026-W54"]
ROWS = table(60).drop(columns="patient")
ROWS["day"] = [f"2026-0{1 + at % 4}-11" for at in range(60)]
ONE = {"truth": "label", "score": "a"}


def words(*lists):
    every = [word for own in lists for word in own]
    return st.sampled_from(range(len(every))).map(lambda at: every[at])


def typed(*parts):
    """The parts end to end, and now and then something odd put in."""
    whole = st.tuples(*parts).map("".join)
    spoilt = st.tuples(whole, st.integers(0, 30), words(ODD) | st.text(max_size=3))
    return st.one_of(whole, whole, spoilt.map(lambda s: s[0][: s[1]] + s[2] + s[0][s[1] :]))


def several(part, mark, most=3):
    return st.lists(part, min_size=1, max_size=most).map(mark.join)


def or_refusal(call, *arguments, **options):
    """What a call gives; None if it refuses, which it must do in a sentence."""
    try:
        return call(*arguments, **options)
    except rs.InputError as error:
        message = str(error)
    assert len(message.split()) > 3
    return None


METRICS = ["recall", "f1_macro", "roc_auc", "fbeta", "partial_auc", "net_benefit", "psi", "kappa"]
METRICS += ["brier", "top_k_accuracy", "ece", "coverage", "recall_at", "ndcg", "mrr"]
KEYS = ["label", "each", "model", "minus", "gap", "ratio", "versus", "month", "fold", "average"]
KEYS += ["beta", "max_fpr", "k", "threshold", "bins", "weights", "name", "day:month"]
VALUES = ["a", "b", "class", "month", "day:month", "fold", "macro", "baseline", "2026-01"]
QUALIFIER = st.tuples(words(KEYS), words(VALUES) | words(NUMBERS)).map("=".join)
EXPRESSION = typed(
    words(METRICS), st.just("") | several(QUALIFIER, ",", 2).map("({})".format), words(["", ".low"])
)
GATE = typed(EXPRESSION, words([">=", "<"]), st.just("0.5") | words(NUMBERS))


@functools.cache
def report():
    return rs.evaluate_table(ROWS, truth="label", score=["a", "b"], by=["fold", "day:month"])


@fuzzed
@given(EXPRESSION)
def test_an_expression(text):
    or_refusal(report().get, text, model="a")
    or_refusal(report().score, text)


@fuzzed
@given(GATE)
@example("recall>=1e308")
@example("recall(name=a)>=0.5")
def test_a_gate(text):
    found = or_refusal(rs.evaluate_table, ROWS, **ONE, by="day:month", require=text)
    assert found is None or found.gates


@fuzzed
@given(
    typed(words(COLUMNS), words(["=", "!=", "<>", ">=", "<"]), words(NUMBERS, DATES, ODD, ["jan"]))
)
def test_where(text):
    found = or_refusal(rs.evaluate_table, ROWS, **ONE, where=text)
    assert found is None or 0 < found.rows <= len(ROWS)


GROUPING = (words(["month", "week", "3"]) | several(words(NUMBERS), ",")).map(":{}".format)


@fuzzed
@given(several(typed(words(COLUMNS[:4]), st.just("") | GROUPING), "*", 2))
def test_by(text):
    found = or_refusal(rs.evaluate_table, ROWS, **ONE, by=text)
    assert found is None or len(found.get("recall", each=text)) > 0


@fuzzed
@given(typed(st.just("fp="), words(NUMBERS, COLUMNS), st.just(",fn="), words(NUMBERS, COLUMNS)))
def test_cost(text):
    if costs := or_refusal(flags.prices, text):
        or_refusal(rs.choose_table_thresholds, ROWS, **ONE, costs=costs)


@fuzzed
@given(st.lists(typed(words(["", "", "a=", "x="]), words(NUMBERS)), max_size=2), st.booleans())
def test_threshold(texts, logits):
    given = or_refusal(flags.thresholds, texts)
    found = or_refusal(rs.evaluate_table, ROWS, **ONE, threshold=given, logits=logits)
    assert found is None or (str(found) and json.dumps(found.to_dict(), allow_nan=False))


@fuzzed
@given(several(words(ODD, ["a", ",", "\r", "x" * 200_000]), "", 6))
def test_labels(text):
    assert all(label == label.strip() for label in or_refusal(flags.label_list, text) or ())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for name in ("a_1", "a_2", "b_c_1", "b_c_02", "a_a"):
        ROWS[["id", "label", "a"]].rename(columns={"a": "score"}).to_csv(folder / f"{name}.csv")
    return folder


FIELDS = ["{model}", "{run}", "{fold}", "{dataset}", "*", "_", "_", "a", "1"]


@fuzzed
@given(typed(several(words(FIELDS), "", 5), words([".csv", "", "/"])))
def test_a_pattern(folder, text):
    or_refusal(rs.compare, f"{folder}/{text}", metrics="accuracy")


@fuzzed
@given(st.lists(words(FIELDS), min_size=1, max_size=5), st.text("a_1", min_size=1, max_size=8))
def test_a_pattern_fits_what_a_regular_expression_does(tmp_path_factory, pieces, name):
    (path := tmp_path_factory.mktemp("one") / name).touch()
    parts = [
        (f"(?P={own[1:-1]})" if own in pieces[:at] else f"(?P<{own[1:-1]}>.+)")
        if own[0] == "{"
        else own.replace("*", ".*")
        for at, own in enumerate(pieces)
    ]
    try:
        (found,) = patterns.matches(f"{path.parent}/{''.join(pieces)}", [])
    except rs.InputError as error:
        fits = "two ways" in str(error)
    else:
        fits = re.fullmatch("".join(pieces).replace("*", ".*").format(**found.texts), name)
        assert fits
    assert bool(fits) == bool(re.fullmatch("".join(parts), name))


def lines(*fields):
    line = st.tuples(*fields).map(" ".join)
    good = st.lists(line, min_size=1, max_size=6).map("\n".join)
    return typed(good, words(["", "\n", "\r\n"])).map(lambda t: t.encode(errors="surrogateescape"))


QUERY, ITEM = words(["1", "2", "01"]), st.text("abcd猫#", min_size=1, max_size=3)
NUMBER = st.one_of(words(["0", "1", "2"]), words(["1", "3"]), words(NUMBERS))


@fuzzed
@given(
    lines(QUERY, st.just("Q0"), ITEM, st.just("1"), NUMBER, st.just("tag")),
    lines(QUERY, st.just("0"), ITEM, NUMBER),
    st.just([]) | st.lists(GATE, max_size=1),
)
def test_trec_files(folder, run, qrels, gates):
    (folder := folder.parent / "trec").mkdir(exist_ok=True)
    (folder / "run").write_bytes(run)
    (folder / "qrels").write_bytes(qrels)
    if found := or_refusal(evaluate_runs, [f"{folder}/run"], f"{folder}/qrels", require=gates):
        assert all(0 <= one.value <= 1 + 1e-12 for one in found.models["run"].metrics.values())


LOGITS, SETS = ROWS[["z_x", "z_y", "z_z"]].to_numpy(), ROWS[["has_x", "has_y", "has_z"]].to_numpy()
SAVED = [
    ({"logits": True, "ignore": -100}, ROWS.label.to_numpy(), LOGITS[:, 0], ROWS.w.to_numpy()),
    ({"logits": True, "max_bins": 8}, ROWS.fold.to_numpy(), LOGITS, None),
    ({"logits": True, "threshold": [0.2, 0.5, 0.7]}, SETS, LOGITS, None),
    ({"logits": True, "metrics": "f1_macro"}, SETS, LOGITS, None),
]
STRAY = [None, True, -1, 0, 2, 0.5, 10**30, "", "a", [], [0], [[1]], ["a", "b"], {}, {"a": 1}]
CHANGES = [
    *(np.negative, np.flip, np.transpose, np.ravel, np.zeros_like, np.sum),
    *(lambda a: a[:-1], lambda a: a[..., :1], lambda a: a[None], lambda a: a + 7),
    *(lambda a: a * np.nan, lambda a: a.astype(str), lambda a: a.astype(float), lambda a: a > 0),
]


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        yield from places(node[key]) if isinstance(node[key], dict | list) else ()


@fuzzed
@given(words(SAVED), st.data())
def test_a_saved_accumulator_with_one_thing_changed(folder, case, data):
    options, truth, scores, weight = case
    (made := rs.Accumulator(**options)).update(truth, scores, sample_weight=weight)
    made.save(path := folder.parent / "saved.npz")
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    if data.draw(st.booleans()):
        header = json.loads(members["header.json"])
        node, key = data.draw(st.sampled_from([*places(header)]))
        node[key] = data.draw(st.sampled_from(STRAY))
        members["header.json"] = json.dumps(header)
    else:
        name, change = data.draw(words([*members][1:])), data.draw(st.sampled_from(CHANGES))
        with np.errstate(all="ignore"), contextlib.suppress(TypeError):
            np.save(file := io.BytesIO(), change(np.load(io.BytesIO(members[name]))))
            members[name] = file.getvalue()
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    if (opened := or_refusal(rs.Accumulator.load, path)) is not None:
        or_refusal(opened.update, truth, scores, sample_weight=weight)
        assert or_refusal(lambda: str(opened.report())) != ""


@pytest.mark.slow
@pytest.mark.parametrize("unit", ["a ", "(", "'", ">1,1", "a*", "{", "\\"])
def test_long_text_is_refused(unit):
    """At this length, a parser that took quadratic time would not end."""
    text = unit * 200_000
    for parse in (measure_of, parse_conditions, flags.prices):
        assert or_refusal(parse, text) is None
    assert "".join(split_expressions(text)) == re.sub("[ ,]", "", text)
    for name in ("by", "where"):
        assert or_refusal(rs.evaluate_table, ROWS, **ONE, **{name: text}) is None


def test_a_pattern_with_countless_dead_ends(tmp_path):
    (tmp_path / ("a" * 200)).touch()
    (found,) = patterns.matches(f"{tmp_path}/*a*a*a*a*a*a*a{{run}}", [])
    assert found.texts == {"run": "a"}
