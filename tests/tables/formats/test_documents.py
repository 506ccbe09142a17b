"""JSON documents whose layout could be taken for another."""

import json

import pytest

import rocsolid as rs

RECORDS = [{"label": 0, "score": 0.25}, {"label": 1, "score": 0.75}, {"label": 1, "score": 0.125}]


def report(folder, document):
    (path := folder / "t.json").write_text(json.dumps(document))
    return rs.evaluate_table(path)


@pytest.mark.parametrize(
    "document",
    [
        {"label": [0, 1, 1], "score": [0.25, 0.75, 0.125], "meta": [{"site": "a"}] * 3},
        {"label": [0, 1, 1], "output": [{"score": one["score"]} for one in RECORDS]},
        {"labels": [0, 1], "rows": RECORDS},
    ],
)
def test_a_list_of_records_is_a_column_or_the_table(tmp_path, document):
    assert report(tmp_path, document)["roc_auc"].value == 0.5


@pytest.mark.parametrize(
    ("document", "problem"),
    [
        ({"val": RECORDS, "test": RECORDS}, "holds the tables 'val' and 'test'"),
        ({"val": RECORDS, "test": RECORDS[:2]}, "holds the tables 'val' and 'test'"),
        (
            {"columns": ["label", "score"], "data": [[0, 0.25], [1, 1, 0.75]]},
            "record 2 has 3 values for 2 columns",
        ),
    ],
)
def test_what_is_not_one_table_is_refused(tmp_path, document, problem):
    with pytest.raises(rs.InputError, match=problem):
        report(tmp_path, document)
