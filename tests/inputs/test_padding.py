"""Padding is no class."""

import numpy as np
import pytest

import rocsolid as rs
from rocsolid.engines import budget

Y = np.arange(300) % 2
PERFECT = 0.1 + 0.7 * np.eye(3)[Y]  # No row is of the third class, so padding would fill its place.


def padded(label):
    return np.where(np.arange(300) % 10 == 3, label, Y)


def accumulated(y, scores=None, y_pred=None):
    acc = rs.Accumulator()
    acc.update(y, scores, y_pred)
    return acc.report()


def warnings_of(report):
    return [one.code for one in report.findings if one.warning]


@pytest.mark.parametrize(
    "call",
    [
        lambda y: rs.evaluate(y, PERFECT),
        lambda y: rs.evaluate(y * 1.0, PERFECT, labels=[0, 1, 2]),
        lambda y: rs.evaluate(y, PERFECT[:, 1], pos_label=1),
        lambda y: rs.evaluate(y, PERFECT[:, :2]),
        lambda y: rs.sweep(y, PERFECT[:, 1]),
        lambda y: rs.class_sweeps(y, PERFECT),
        lambda y: rs.calibration(y, PERFECT),
        lambda y: accumulated(y, PERFECT),
    ],
)
def test_it_is_refused_beside_scores(call):
    with pytest.raises(rs.InputError, match=r"30 labels of -100, the first at position 3.*ignore="):
        call(padded(-100))


@pytest.mark.parametrize("memory", [None, 1])
def test_and_in_a_file_with_its_line(tmp_path, monkeypatch, memory):
    monkeypatch.setattr(budget, "LEAST_BLOCK", 300)
    lines = [
        f'{{"label": {y}, "scores": {p}}}'
        for y, p in zip(padded(-100), PERFECT.tolist(), strict=True)
    ]
    (path := tmp_path / "tokens.jsonl").write_text("\n".join(lines))
    with pytest.raises(rs.InputError, match=r"30 labels of -100.*line 4.*ignore=-100"):
        rs.evaluate_table(path, memory=memory)
    assert rs.evaluate_table(path, where="label!=-100", memory=memory)["accuracy"].value == 1


@pytest.mark.parametrize("label", [-100, -1, -99, 255])
def test_it_is_warned_of_beside_predicted_labels(label):
    y = padded(label)
    for report in (
        rs.evaluate(y, y_pred=Y),
        accumulated(y, y_pred=Y),
        rs.evaluate_table({"label": y, "pred": Y}),
    ):
        assert (warnings_of(report), report["accuracy"].value) == (["padding-label"], 0.9)
        assert "ignore=" in report.findings[0].message
    assert f"ignore={label}" in report.findings[0].message
    with pytest.warns(UserWarning, match="ignore=") as caught:
        rs.confusion(y, Y)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("label", [-1, -99, 255])
def test_other_padding_is_warned_of_beside_class_scores(label):
    assert warnings_of(rs.evaluate(padded(label), PERFECT)) == ["padding-label"]
    with pytest.warns(UserWarning, match="padding"):
        rs.class_sweeps(padded(label), PERFECT)


@pytest.mark.parametrize(
    "classes", [[-1, 1], [-1, 0, 1], [-2, 0, 2], [-100, 0, 100], [1, 2, 3], [0, 128, 255]]
)
def test_honest_labels_pass(classes):
    codes = np.arange(300) % len(classes)
    y, scores = np.array(classes)[codes], np.eye(len(classes))[codes]
    for report in (rs.evaluate(y, scores), rs.evaluate(y, y_pred=y)):
        assert (report["accuracy"].value, warnings_of(report)) == (1, [])


def test_a_listed_or_weightless_label_is_no_padding():
    y = padded(-100)
    assert warnings_of(rs.evaluate(y, PERFECT, labels=[0, 1, -100])) == []
    assert rs.evaluate(y, PERFECT, sample_weight=y >= 0)["accuracy"].value == 1
    assert rs.metrics.accuracy_score(y, Y) == 0.9
