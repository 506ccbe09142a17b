import pickle

import numpy as np
import pandas as pd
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


def test_pandas_takes_a_table_and_its_other_uses_remain():
    import polars as pl
    import pyarrow as pa

    table = rs.Table(
        {
            "items": np.array([3, 4]),
            "ndcg(k=10)": np.array([0.5, np.nan]),
            "class": np.array(["a", None], object),
            "day": np.array(["2024-01-02", "2024-01-03"], "datetime64[ns]"),
        }
    )
    for one in (table, rs.sweep([0, 1, 1], [0.1, 0.7, 0.4]).roc_curve()):
        pd.testing.assert_frame_equal(pd.DataFrame(one), one.to_pandas())
    assert list(table) == list(dict(table)) == ["items", "ndcg(k=10)", "class", "day"]
    assert ("class" in table, len(table), table.items.tolist()) == (True, 2, [3, 4])
    assert pl.DataFrame(table)["class"].to_list() == pa.table(table)["class"].to_pylist()
    assert pd.DataFrame(rs.Table({"recall": []})).shape == (0, 0)
    assert rs.evaluate_table(rs.Table({"label": [0, 1], "score": [0.2, 0.7]})).rows == 2
