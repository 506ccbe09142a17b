"""Lists of labels, rows that lost their axis, and values that are Python objects."""

import json
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rocsolid as rs

CONTAINERS = [
    list,
    lambda rows: [tuple(row) for row in rows],
    lambda rows: [np.array(row) for row in rows],
    pd.Series,
    pl.Series,
    pa.array,
    lambda rows: pl.Series(rows).to_pandas(),
]


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(
    ("true", "predicted"),
    [
        ([["a", "b"], [], ["c"]], [["b"], ["a", "c"], ["c"]]),
        ([["a", "b"], ["b", "c"]], [["b", "a"], ["a", "c"]]),
        ([[0, 2], [1], [0, 1]], [[0], [1], [2]]),
        ([[0, 2], [1, 2]], [[], []]),
    ],
)
def test_a_list_of_labels_is_their_set(container, true, predicted):
    wanted = rs.evaluate([*map(set, true)], y_pred=[*map(set, predicted)])
    assert rs.evaluate(container(true), y_pred=container(predicted)).to_dict() == wanted.to_dict()
    hits = np.mean([set(a) == set(b) for a, b in zip(true, predicted, strict=True)])
    assert rs.confusion(container(true), container(predicted)).subset_accuracy() == hits


def test_lists_that_could_be_a_matrix_or_single_labels_stay_so():
    assert rs.confusion([[0, 1], [1, 0]], [[0, 1], [0, 1]]).subset_accuracy() == 0.5
    assert rs.confusion([["a"], ["b"]], [["a"], ["a"]]).matrix.tolist() == [[1, 0], [1, 0]]
    assert rs.confusion([[0, 2], [1]], [[1, 0, 1], [0, 1, 0]]).subset_accuracy() == 1
    assert rs.class_sweeps([[0, 2], [1]], [[0.9, 0.1, 0.8], [0.2, 0.7, 0.1]]).roc_auc() == 1


def test_an_accumulator_takes_lists_of_any_length_once_it_is_multilabel():
    acc = rs.Accumulator(labels=[0, 1, 2])
    for rows in ([[0, 2], []], [[1], [2]], [[0, 1]], [[]]):
        acc.update(rows, y_pred=rows)
    assert [row.support for row in acc.report().models["model"].classes] == [2, 2, 2]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["O", "B", "O"], ["B"]], "position 0 has 'O' more than once"),
        ([[1, 0, 0], [0, 1]], "ragged"),
        ([[3, 2, 2], [1, 2, 3]], "other than 0 and 1"),
        ([["a", "b"], None], "missing value.*position 1"),
        ([["a"], ["a", None]], "missing value.*position 1"),
    ],
)
def test_other_lists_are_refused(rows, message):
    with pytest.raises(rs.InputError, match=message):
        rs.confusion(rows, rows)


def test_the_drop_in_metrics_take_no_lists():
    with pytest.raises(ValueError, match="ragged"):
        rs.metrics.accuracy_score([[0, 2], [1]], [[0, 2], [1]])


RNG = np.random.default_rng(0)
Y, P = np.arange(7) % 3, RNG.dirichlet(np.ones(3), 7).astype(np.float32)
STREAMS = {
    "one score": (Y % 2, P[:, 0], Y // 2, P[:, 1]),
    "class scores": (Y, P, None, None),
    "labels": (np.array(["a", "b", "c"])[Y], None, np.array(["b", "a", "c"])[Y], None),
    "one-hot": (np.eye(3)[Y], P, None, P[:, 0]),
    "multilabel": (P > 0.2, P / 2, P > 0.3, None),
}


def check_squeezed(stream, squeeze, squeezed_truth=True):
    whole, parts = rs.Accumulator(), rs.Accumulator()
    whole.update(*STREAMS[stream])
    for at in (slice(0, 3), slice(3, 4), slice(4, 6), slice(6, 7)):
        truth, *others = (None if own is None else own[at] for own in STREAMS[stream])
        others = [None if own is None else squeeze(own) for own in others]
        parts.update(squeeze(truth) if squeezed_truth else truth, *others)
    assert parts.report().to_dict() == whole.report().to_dict()


@pytest.mark.parametrize("squeezed_truth", [True, False])
@pytest.mark.parametrize("stream", STREAMS)
def test_a_batch_of_one_row_may_lack_its_axis(stream, squeezed_truth):
    check_squeezed(stream, np.squeeze, squeezed_truth)


def test_as_many_rows_as_labels_are_not_one_row():
    for acc in (rs.Accumulator(), rs.Accumulator(pos_label=1)):
        for container in (
            np.array,
            list,
            lambda rows: pl.DataFrame(rows, ["0", "1", "2"], orient="row"),
            pa.array,
        ):
            acc.update(container(np.eye(3).tolist()), P[:3])
        acc.update(np.eye(3)[0], P[0])
        assert acc.report().rows == 13


def test_tuples_of_one_length_in_a_column_are_compound_classes():
    y = pd.Series([("a", "x"), ("b", "x")])
    assert rs.confusion(y, y).labels == ("('a', 'x')", "('b', 'x')")


def test_a_row_alone_may_be_plain_values():
    acc = rs.Accumulator()
    for label, scores in zip(Y.tolist(), P.tolist(), strict=True):
        acc.update(label, scores, sample_weight=1.0)
    assert acc.report()["accuracy"].value == pytest.approx(np.mean(P.argmax(axis=1) == Y))
    assert rs.evaluate(np.array(1), P[0])["log_loss"].value == pytest.approx(-np.log(P[0, 1]))
    with pytest.raises(rs.InputError, match="2 rows but y_score has 1"):
        acc.update([0, 1], np.float64(0.5))


@pytest.mark.tensor
def test_tensors_without_an_axis():
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    for stream in ("one score", "class scores", "multilabel"):
        check_squeezed(stream, lambda own: torch.tensor(own).squeeze())
    close = torch.tensor([0.50001, 0.50002], dtype=torch.float64, requires_grad=True) * 1
    for scores in (
        list(close),
        [close[0], 0.50002],
        pd.Series(list(close.detach()), dtype=object),
        [[1 - own, own] for own in close],
    ):
        assert rs.sweep(list(torch.tensor([0, 1])), scores).roc_auc() == 1


def test_arrays_without_an_axis_keep_their_precision():
    scores = [np.array(0.5), np.array(0.5 + 1e-15)]
    for given in (scores, np.fromiter(scores, object), pd.Series(scores, dtype=object)):
        assert rs.sweep([np.array(0), np.array(1)], given).roc_auc() == 1


@pytest.mark.parametrize("container", [list, pd.Series, lambda own: np.array(own, object)])
def test_equal_numbers_are_one_label_and_one_cluster(container):
    y = container([Decimal("0E-10"), Decimal("1.0"), Decimal(0), Decimal("1E+0")])
    clusters = container([7, 7.0, Decimal("7.00"), Decimal(10**30)])
    report = rs.evaluate(y, [0.1, 0.9, 0.2, 0.8], cluster=clusters)
    assert (json.dumps(report.labels), report.clusters) == ("[0, 1]", 2)


@pytest.mark.parametrize(("shape", "axis"), [((60, 4), None), ((3, 4, 5, 6), 1), ((3, 20, 4), -1)])
def test_counts_from_numpy_scores_need_only_the_top_class(monkeypatch, shape, axis):
    rng = np.random.default_rng(0)
    scores = rng.integers(0, 3, shape).astype(np.float32)  # Many tie for the top.
    truth = rng.choice([0, 1, 2, 3, 255], np.delete(shape, axis or 1))
    options = {"metrics": "accuracy,f1_macro", "class_axis": axis, "ignore": 255}
    expected = rs.score(truth.tolist(), scores.tolist(), **options)
    monkeypatch.delattr("rocsolid.inputs.front_door.check_scores")
    assert rs.score(truth, scores, **options) == expected
