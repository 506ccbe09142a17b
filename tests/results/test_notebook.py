from xml.etree import ElementTree

import numpy as np
import pytest

import rocsolid as rs


def cells(shown):
    page = ElementTree.fromstring(f"<body>{shown._repr_html_()}</body>")
    return [[cell.text or "" for cell in row] for row in page.iter("tr")]


def test_a_table_shows_its_cells():
    assert cells(rs.sweep([0, 1, 1], [0.1, 0.7, 0.05]).pr_curve()) == [
        ["threshold", "recall", "precision"],
        ["0.7", "0.5", "1"],
        ["0.1", "0.5", "0.5"],
        ["0.05", "1", "0.6667"],
    ]
    assert cells(rs.Table({"recall": []})) == [["recall"]]


def test_a_large_table_shows_its_corners_and_its_size():
    table = rs.Table({f"c{at}": np.arange(1000) + at for at in range(50)})
    shown = cells(table)
    assert (len(shown), len(shown[0])) == (14, 21)
    assert (shown[0][-1], shown[1][0], shown[7][0], shown[-1][-1]) == ("c49", "0", "…", "1048")
    assert "1,000 rows × 50 columns" in table._repr_html_()


@pytest.mark.parametrize("text", ["<b>&amp;</b>", '"><script>', "$1 to $2"])
def test_users_text_stays_text(text):
    assert cells(rs.Table({text: [text]})) == [[text], [text]]
    shown = cells(rs.confusion([text, "z", "y"], [text, "z", "y"]))
    assert shown[0][1] == shown[1][0] == text


def test_a_matrix_has_true_rows_and_predicted_columns():
    matrix = rs.confusion(["cat", "dog", "dog", "dog"], ["cat", "cat", "cat", "dog"])
    assert cells(matrix)[1:] == [["cat", "1", "0"], ["dog", "2", "1"]]
    frame = matrix.to_pandas()
    assert (frame.index.name, frame.columns.name) == ("true", "predicted")
    assert frame.to_dict("index") == {"cat": {"cat": 1, "dog": 0}, "dog": {"cat": 2, "dog": 1}}
    frame.iloc[0, 0] = 9
    assert matrix.matrix[0, 0] == 1


def test_many_classes_show_the_most_confused_and_many_labels_a_row_each():
    truth = np.arange(3000).repeat(2)
    shown = cells(rs.confusion(truth, np.where(truth == 7, 8, truth)))
    assert (len(shown), shown[1][:2]) == (2, ["7", "8"])
    assert len(cells(rs.confusion([[0, 1, 1], [1, 1, 0]], [[0, 1, 0], [1, 1, 0]]))) == 4


def test_a_model_prints_in_a_line():
    report = rs.evaluate([0, 0, 1, 1], {"a\nb": [0.1, 0.4, 0.35, 0.8]})
    text = repr(report.models["a\nb"])
    assert text.startswith("<ModelResult 'a\\nb' at threshold 0.5: roc_auc 0.750 [")
    assert len(text) < 200
    assert "threshold" not in repr(rs.evaluate([0, 1, 2], y_pred=[0, 1, 1]).models["model"])
