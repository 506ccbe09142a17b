"""A rare label that nearly spells a common one is named with its place."""

import itertools
import string
import unicodedata

import numpy as np
import pytest
from paths import ROOT

import rocsolid as rs
from rocsolid.engines import budget
from rocsolid.inputs import spelling


def with_one(rare, common, other="other"):
    return [common, other] * 20 + [rare] + [common] * 20


def slips(report):
    return [one for one in report.findings if one.code == "misspelt-label"]


@pytest.mark.parametrize(
    ("rare", "common"),
    [
        *(
            (rare, "malignant")
            for rare in (
                *("<b>malignant</b>", "\x1b[31mmalignant\x1b[0m"),
                *("malignant.", " malignant", "Malignant", "malignnat", "malignan", "maligmant"),
                *("mallignant", "ma1ignant", "malig nant", "malignant\u200b", "'malignant'"),
            )
        ),
        *((">50K.", ">50K"), ("yse", "yes"), ("noo", "no"), ("not-spam", "not spam")),
        *(("恶性。", "恶性"), ("grade 1.", "grade 1"), ("cafe\u0301", "café"), ("sapm", "spam")),
    ],
)
@pytest.mark.parametrize("others", [[], ["ash", "birch", "cedar"]])
def test_a_slip_leads_the_report(rare, common, others):
    y = with_one(rare, common) + others
    first = rs.evaluate(y, y_pred=[common] * len(y)).findings[0]
    assert (first.code, first.warning, first.numbers["labels"]) == ("misspelt-label", True, [rare])
    assert "position 40 of y_true" in first.message


@pytest.mark.parametrize(
    ("rare", "common"),
    [
        *(("class_11", "class_1"), ("grade 2", "grade 1"), ("type B", "type A"), ("C++", "C")),
        *(
            ("stage III", "stage II"),
            ("A-", "A"),
            ("HER2+", "HER2-"),
            ("1.5", "15"),
            ("car", "cat"),
        ),
        *(("atypical", "typical"), ("female", "male"), ("house", "horse"), ("<=50K", ">50K")),
        *(("model2", "model"), ("I-PER", "B-PER"), ("stage IIIb", "stage IIIa"), ("-1", "1")),
        *(("classB", "classA"), ("C34.1", "C34.9"), ("?", "!"), ("label_12", "label_21")),
    ],
)
def test_honest_classes_pass(rare, common):
    y = with_one(rare, common)
    assert not slips(rs.evaluate(y, y_pred=[common] * len(y)))


def test_a_label_that_is_common_or_listed_is_a_class():
    y = with_one("benign.", "benign")
    assert not slips(rs.evaluate(y, y_pred=y, labels=sorted(set(y))))
    assert not slips(rs.evaluate(y + ["benign."] * 20, y_pred=y + ["benign."] * 20))


def test_by_every_route_for_arrays():
    y, scores = with_one("benign.", "benign"), np.linspace(0, 1, 61)
    assert "position 40 of y_pred" in slips(rs.evaluate(["benign"] * 61, y_pred=y))[0].message
    assert slips(rs.evaluate(y, scores, pos_label="benign"))
    acc = rs.Accumulator(pos_label="benign")
    acc.update(y, scores)
    assert slips(acc.report())
    with pytest.warns(UserWarning, match="position 40"):
        rs.sweep(y, scores, pos_label="benign", sample_weight=np.arange(61))
    with pytest.warns(UserWarning, match="position 40"):
        rs.confusion(y, y)
    for refused in (rs.evaluate, rs.sweep, rs.Accumulator().update):
        with pytest.raises(rs.InputError, match=r"'benign\.'.*position 40.*3 classes"):
            refused(y, scores)


@pytest.mark.parametrize("memory", [None, 1])
def test_a_file_names_the_line(tmp_path, monkeypatch, memory):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 200)
    lines = (ROOT / "examples" / "breast_cancer.csv").read_text().splitlines()
    at = max(at for at, line in enumerate(lines) if "malignant" in line)
    lines[at] = lines[at].replace("malignant", "malignant.", 1)
    (path := tmp_path / "typo.csv").write_text("\n".join(lines))
    report = rs.evaluate_table(path, pos_label="malignant", memory=memory)
    assert report.findings[0].code == "misspelt-label"
    assert f"line {at + 1}," in report.findings[0].message
    path.write_text(
        "label,score\n"
        + "".join(f"{y},0.{n}\n" for n, y in enumerate(with_one("yse", "yes", "no")))
    )
    with pytest.raises(rs.InputError, match=r"'yse'.*line 42,.*3 classes"):
        rs.evaluate_table(path, memory=memory)
    path.write_text(
        "label,pred\n" + "".join(f"yes,{y}\nno,no\n" for y in with_one("yse", "yes", "no"))
    )
    assert "line 82, column 'pred'" in rs.evaluate_table(path, memory=memory).findings[0].message


def test_only_labels_that_share_a_key_are_compared(monkeypatch):
    compared, likeness = [], spelling._likeness
    monkeypatch.setattr(spelling, "_likeness", lambda *two: compared.append(two) or likeness(*two))
    words = map("".join, itertools.product(string.ascii_lowercase, repeat=3))
    labels = [f"kind{word}" for word in itertools.islice(words, 2000)]
    found = spelling.look_alikes(
        [*labels, *(f"class_{n}" for n in range(2000)), "benign", "bening"]
    )
    assert ("benign", "bening") in found
    assert len(compared) < 5 * len(labels)


def decomposed(text):
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize(
    ("truth", "predicted", "labels"),
    [
        (
            ["café", "thé", "eau"],
            [decomposed("café"), decomposed("thé"), "eau"],
            ("café", "eau", "thé"),
        ),
        (["A", "B", "C"], ["\uff21", "\uff22", "\uff43"], ("A", "B", "C")),
        (["0", "1", "2"], ["\uff10", "\uff11", "\uff12"], (0, 1, 2)),
        (["0", "\uff11", "1"], ["\uff10", "1", "1"], (0, 1)),
        (["yes", "no", "\uff59\uff45\uff53"], ["yes", "no", "yes"], ("no", "yes")),
    ],
)
def test_unicode_forms_are_one_class_in_a_table(truth, predicted, labels):
    report = rs.evaluate_table({"label": truth, "pred": predicted})
    assert (report.labels, report["accuracy"].value) == (labels, 1)


def test_they_stay_apart_where_case_does():
    y = ["café", "ｃａｆé", "thé"]
    for report in (rs.evaluate(y, y_pred=y), rs.evaluate_table({"label": y, "pred": y})):
        assert (len(report.labels), report.findings[0].code) == (3, "labels-differ-in-case")
    one_score = rs.evaluate_table({"label": y, "p_café": [0.9, 0.8, 0.1]})
    assert (one_score.positive, one_score["roc_auc"].value) == ("café", 1)
