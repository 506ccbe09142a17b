"""Typed files and frames: their samples, their batches and their rarer types."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import dataset, feather
from pyarrow import parquet as pq
from sklearn.metrics import roc_auc_score

import rocsolid as rs
from rocsolid.tables.formats import parquet, typed
from rocsolid.tables.formats.arrow_files import ArrowFile
from rocsolid.tables.formats.frames import open_frame

RNG = np.random.default_rng(0)
Y = RNG.integers(2, size=40)
FRAME = pd.DataFrame({"label": Y, "score": RNG.random(40) * 0.7 + 0.3 * Y})
AUC = pytest.approx(roc_auc_score(FRAME.label, FRAME.score))


def readers(table, folder):
    pq.write_table(table, folder / "t.parquet", row_group_size=700)
    feather.write_feather(table, folder / "t.arrow", chunksize=900)
    with pa.ipc.new_stream(folder / "t.arrows", table.schema) as stream:
        stream.write_table(table, 900)
    yield parquet.Parquet(str(folder / "t.parquet"), "t")
    yield from (ArrowFile(str(folder / name), "t") for name in ("t.arrow", "t.arrows"))
    frames = feather.read_table(folder / "t.arrow"), table.to_pandas(), pl.from_arrow(table)
    yield from map(open_frame, (*frames, table.to_pydict(), dataset.dataset(folder / "t.parquet")))


@pytest.mark.parametrize("rows", [1, 2000, 2001, 10_000])
def test_a_sample_is_the_first_rows_and_then_an_even_spread(tmp_path, rows):
    table = pa.table({"n": np.arange(rows), "text": [f"r{row}" for row in range(rows)]})
    for reader in readers(table, tmp_path):
        found = [int(cell) for cell in reader.sample(0)]
        assert reader.sample(1) == [f"r{row}" for row in found]
        assert found[:1000] == [*range(min(rows, 1000))] and found[-1] == rows - 1
        assert len(set(found)) == len(found) == min(rows, 2000)
        assert rows == 1 or np.ptp(np.diff(found[999:])) <= 1


@pytest.mark.parametrize("group", [300, 7000, 50_000])
def test_a_huge_parquet_file_is_sampled_from_some_row_groups(tmp_path, monkeypatch, group):
    monkeypatch.setattr(parquet, "_SAMPLED_BYTES", 20_000)
    pq.write_table(pa.table({"n": np.arange(50_000)}), tmp_path / "t", row_group_size=group)
    found = np.array(parquet.Parquet(str(tmp_path / "t"), "t").sample(0), int)
    assert (found[:1000] == np.arange(1000)).all() and (np.diff(found) > 0).all()
    assert (len(found), found[-1]) == (2000, 49_999)
    assert np.histogram(found[1000:], 5, (0, 50_000))[0].min() > 50


def test_a_wide_file_is_opened_a_few_times(tmp_path, monkeypatch):
    columns = {f"f{at}": np.arange(40.0) / (at + 2) for at in range(500)}
    pq.write_table(pa.table(columns), tmp_path / "t")
    opened, usual = [], parquet.Parquet._open
    monkeypatch.setattr(parquet.Parquet, "_open", lambda self: opened.append(1) or usual(self))
    reader = parquet.Parquet(str(tmp_path / "t"), "t")
    assert [reader.sample(at)[1] for at in range(500)] == [str(1 / (at + 2)) for at in range(500)]
    assert len(opened) < 20


def test_a_batch_counts_the_items_of_lists(tmp_path, monkeypatch):
    monkeypatch.setattr(typed, "BATCH_CELLS", 10_000)
    for reader in readers(pa.table({"scores": [[0.5] * 100] * 1000}), tmp_path):
        sizes = [len(piece().columns[0]) for piece in reader.pieces([0])]
        assert (sum(sizes), max(sizes)) == (1000, 100)


def test_ordered_types_give_their_order(tmp_path):
    order, cells = ["low", "unused", "mid", "high"], ["high", "low", "mid"]
    frame = pd.DataFrame({"a": pd.Categorical(cells, order, True), "b": pd.Categorical(cells)})
    polars = pl.DataFrame({"a": cells, "b": cells}, {"a": pl.Enum(order), "b": pl.Categorical})
    frame.to_parquet(tmp_path / "pandas.parquet")
    polars.write_parquet(tmp_path / "polars.parquet")
    polars.write_ipc(tmp_path / "polars.arrow")
    for reader in (
        *map(open_frame, (frame, polars, pa.table(frame))),
        *(parquet.Parquet(str(path), "t") for path in tmp_path.glob("*.parquet")),
        ArrowFile(str(tmp_path / "polars.arrow"), "t"),
    ):
        assert (reader.order(0), reader.order(1), reader.sample(0)) == (order, None, cells)


def test_a_polars_file_with_categories_and_string_views(tmp_path):
    frame = pl.from_pandas(FRAME).with_columns(
        label=pl.Series(np.where(Y, "yes", "no"), dtype=pl.Categorical),
        site=pl.Series(["a", "b"] * 20, dtype=pl.Enum(["b", "a"])),
        id=pl.Series([f"a long name for row {row}" for row in range(40)]),
        words=pl.Series([["x", "y"]] * 40),
    )
    frame.write_ipc(tmp_path / "t.arrow")
    found = rs.evaluate_table(tmp_path / "t.arrow", by="site", cluster="id", where="site!=c")
    assert (found["roc_auc"].value, [part.value for part in found.slices]) == (AUC, ["a", "b"])


def test_the_types_of_pandas_are_read_without_it(tmp_path):
    frame = FRAME.assign(
        when=pd.to_datetime(
            ["2026-01-31 23:59:59.999999999", "2026-02-01 00:00:00.000000001"] * 20
        ),
        lag=pd.to_timedelta(np.arange(40), "ns"),
        band=pd.arrays.IntervalArray(pd.cut(np.arange(40), [-1, 19.5, 50])),
        **{freq: pd.PeriodIndex(["2026-02-01 09:00"] * 40, freq=freq) for freq in "YQMWDh"},
    )
    frame.to_feather(tmp_path / "t.arrow")
    by = ["when:month", "band", *"YQMWDh"]
    code = (
        "import sys, json, importlib.abc\n"
        "class Absent(importlib.abc.MetaPathFinder):\n"
        "    def find_spec(self, name, *_):\n"
        "        if name == 'pandas': raise ModuleNotFoundError(name)\n"
        "sys.meta_path.insert(0, Absent()); import rocsolid as rs\n"
        f"found = rs.evaluate_table(sys.argv[1], by={by}, cluster='when')\n"
        "print(json.dumps([part.value for part in found.slices]))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "t.arrow"])
    expected = ["2026-01", "2026-02", "(-1.0, 19.5]", "(19.5, 50.0]", 2026]
    expected += [str(frame[freq][0]) for freq in "QMWD"] + ["2026-02-01T09:00:00"]
    assert json.loads(printed) == expected
    for source in (frame, tmp_path / "t.arrow"):
        assert [part.value for part in rs.evaluate_table(source, by=by).slices] == expected


@pytest.mark.tensor
def test_a_list_of_tensors_keeps_every_digit():
    torch = pytest.importorskip("torch")
    scores = torch.tensor([0.50001, 0.50002, 0.50003, 0.50004], requires_grad=True)
    labels = list(torch.tensor([0, 0, 1, 1]))
    for column in (list(scores), list(scores[:, None]), list(torch.stack([1 - scores, scores], 1))):
        assert rs.evaluate_table({"label": labels, "score": column})["roc_auc"].value == 1


def test_a_dataset_of_pyarrow_keeps_its_partitions_and_filter(tmp_path):
    both = pd.concat([FRAME.assign(part="a"), FRAME.assign(part="b", score=0.5)])
    both.to_parquet(tmp_path, partition_cols=["part"], index=False)
    found = dataset.dataset(tmp_path, partitioning="hive")
    assert rs.evaluate_table(found, where="part=a")["roc_auc"].value == AUC
    for source in (found.filter(only := dataset.field("part") == "a"), found.scanner(filter=only)):
        assert rs.evaluate_table(source)["roc_auc"].value == AUC
    with pytest.raises(rs.InputError, match="no rows"):
        rs.evaluate_table(found.filter(dataset.field("part") == "c"))


@pytest.mark.slow
def test_a_dataset_of_hugging_face():
    datasets = pytest.importorskip("datasets")
    names = datasets.ClassLabel(names=["ham", "spam"])
    whole = datasets.Dataset.from_pandas(FRAME).cast_column("label", names)
    some = whole.shuffle(seed=1).select(range(25))
    found = rs.evaluate_table(some.with_format("numpy"))
    assert found["roc_auc"].value == pytest.approx(
        roc_auc_score(some["label"][:], some["score"][:])
    )
    assert "In label, the classes from 0 up are 'ham' and 'spam'." in found.source.notes
    for named in (
        whole.rename_column("score", "p_spam"),
        whole.add_column("prediction", ["ham", "spam"] * 20).remove_columns("score"),
    ):
        assert rs.evaluate_table(named, pos_label="spam").labels == ("ham", "spam")
    unlabelled = whole.map(lambda row, at: {"label": row["label"] if at else -1}, with_indices=True)
    assert rs.evaluate_table(unlabelled, drop_missing=True).rows == 39
    with pytest.raises(rs.InputError, match=r"splits 'train' and 'test'.*dataset\['test'\]"):
        rs.evaluate_table(whole.train_test_split(seed=0))
    with pytest.raises(rs.InputError, match="Cannot read this IterableDataset"):
        rs.evaluate_table(whole.to_iterable_dataset())


@pytest.mark.parametrize("shape", ["struct", "pairs"])
def test_nested_scores_are_read_as_in_json(tmp_path, shape):
    scores = RNG.dirichlet([1, 1, 1], 30)
    labels = ["cat", "dog", "fox"] * 10
    cells = [dict(zip(labels, row.tolist(), strict=False)) for row in scores]
    if shape == "pairs":
        cells = [[{"label": k, "prob": one[k]} for k in sorted(one, key=one.get)] for one in cells]
    table = pa.table({"label": labels, "scores": cells})
    pq.write_table(table, tmp_path / "t.parquet")
    expected = pytest.approx(roc_auc_score(labels, scores, multi_class="ovr"))
    for source in (tmp_path / "t.parquet", table, table.to_pandas(), pl.from_arrow(table)):
        assert rs.evaluate_table(source)["roc_auc_macro"].value == expected


def shuffled(frame, seed=0):
    return frame.sample(frac=1, random_state=seed)


def test_series_with_different_indexes_are_warned_of():
    with pytest.warns(UserWarning, match="'label' and 'score' have different pandas indexes"):
        found = rs.evaluate_table({"label": FRAME.label, "score": shuffled(FRAME).score})
    assert found.findings[0].code == "different-indexes"
    assert rs.evaluate_table(dict(shuffled(FRAME)))["roc_auc"].value == AUC


@pytest.mark.parametrize("memory", [None, 1])
@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(40, name="id"),
        pd.Index(range(100, 140), name="slide"),
        pd.Index(range(100, 140)),
        pd.Index([f"p{row}" for row in range(40)]),
        pd.date_range("2026-01-01", periods=40),
        pd.MultiIndex.from_product([range(8), [*"abcde"]], names=["patient", "visit"]),
        pd.MultiIndex.from_product([range(8), [*"abcde"]]),
    ],
)
def test_frames_pair_by_their_indexes(index, memory):
    frame = FRAME.set_axis(index)
    for truth in (frame[["label"]], frame.label):
        found = rs.evaluate_table(shuffled(frame[["score"]]), truth_file=truth, memory=memory)
        assert found["roc_auc"].value == AUC


def test_levels_pair_by_name_and_a_lost_id_is_refused():
    frame = FRAME.set_axis(pd.MultiIndex.from_product([range(8), range(5)], names=["a", "b"]))
    truth = shuffled(frame[["label"]]).swaplevel()
    assert rs.evaluate_table(frame[["score"]], truth_file=truth)["roc_auc"].value == AUC
    with pytest.raises(rs.InputError, match="is missing 1 id"):
        rs.evaluate_table(frame[["score"]], truth_file=truth[1:])


def test_a_default_index_beside_a_shuffled_one_pairs_by_position_and_warns():
    test = shuffled(FRAME)
    scores = pd.DataFrame({"score": test.score.to_numpy()})
    with pytest.warns(UserWarning, match="paired by position"):
        found = rs.evaluate_table(scores, truth_file=test[["label"]])
    assert (found["roc_auc"].value, found.findings[0].code) == (AUC, "different-indexes")


def test_a_named_index_is_a_column(tmp_path):
    frame = FRAME.set_axis(pd.Index(range(100, 140), name="id"))
    shuffled(frame[["label"]]).to_csv(tmp_path / "truth.csv")
    joined = rs.evaluate_table(frame[["score"]], truth_file=tmp_path / "truth.csv")
    assert joined["roc_auc"].value == AUC
    assert rs.evaluate_table(frame, where="id<110").rows == 10
    assert rs.evaluate_table(FRAME.set_index("label"), truth="label")["roc_auc"].value == AUC
    sites = FRAME.set_axis(pd.Index(["a", "b"] * 20, name="site"))
    assert [part.value for part in rs.evaluate_table(sites, by="site").slices] == ["a", "b"]
