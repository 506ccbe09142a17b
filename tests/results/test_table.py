import pickle

import pytest

import rocsolid as rs


def test_results_pickle_and_are_read_only():
    sw = pickle.loads(pickle.dumps(rs.sweep([0, 1, 1], [1, 2, 0], sample_weight=[1, 2, 2])))
    assert sw.roc_auc() == 0.5
    assert pickle.loads(pickle.dumps(sw.at(1))) == sw.at(1)
    table = pickle.loads(pickle.dumps(sw.table("f1")))
    with pytest.raises(ValueError, match="read-only"):
        table.f1[0] = 0


def test_tables_convert():
    import polars as pl
    import pyarrow as pa

    table = rs.sweep([0, 1], [1.0, 2.0]).pr_curve()
    expected = {"threshold": [2.0, 1.0], "recall": [1.0, 1.0], "precision": [1.0, 0.5]}
    assert pa.table(table).to_pydict() == expected
    assert pl.DataFrame(table).to_dict(as_series=False) == expected
    assert table.to_pandas().to_dict("list") == expected
