"""A workbook is read as its reader sees it."""

import re
import zipfile

import openpyxl
import pytest

import rocsolid as rs
from rocsolid.tables.vocabulary import ERRORS

TABLE = [["label", "score"], [0, 0.1], [1, 0.9], [1, 0.2], [0, 0.3]]
REVERSED = [["label", "score"], *([1 - label, score] for label, score in TABLE[1:])]


def save(rows, merged=(), hidden=None, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for area in merged:
        book.active.merge_cells(area)
    change(book.active)
    if hidden:
        sheet = book.create_sheet("old", 0)
        sheet.sheet_state = "veryHidden"
        book.active = 1
        for row in hidden:
            sheet.append(row)
    book.save("a.xlsx")


def store(*values, asks=True):
    """Give the formulas these values, as a writer other than openpyxl would."""
    with zipfile.ZipFile("a.xlsx") as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    left = list(values)
    with zipfile.ZipFile("a.xlsx", "w") as archive:
        for name, xml in parts.items():
            xml = re.sub(r"(?<=</f>)<v ?(/>|></v>)", lambda _: f"<v>{left.pop(0)}</v>", xml)
            archive.writestr(name, xml if asks else xml.replace('fullCalcOnLoad="1"', ""))
    assert not left


def read(**options):
    report = rs.evaluate_table("a.xlsx", **options)
    told = [*(one.message for one in report.findings if one.warning), *report.source.notes]
    return report, " ".join(told)


def test_a_hidden_sheet_is_read_only_by_name_or_for_lack_of_another(run):
    save(TABLE, hidden=REVERSED)
    report, told = read()
    assert report["roc_auc"].value == 0.75 and "Passed over the hidden 'old'" in told
    assert read(sheet="old")[0]["roc_auc"].value == 0.25
    save([["sick", "marker"], *TABLE[1:]], hidden=REVERSED)
    assert read(truth="sick", score="marker")[0]["roc_auc"].value == 0.75
    save([["Ask for the results"]], hidden=REVERSED)
    report, told = read()
    assert report["roc_auc"].value == 0.25 and told.startswith(
        "The sheet 'old' of a.xlsx is hidden"
    )


def test_merged_cells_give_their_value_to_each_row(run):
    rows = [["Results"], ["site", "label", "score"], ["a", 0, 0.1], [None, 1, 0.9]]
    save([*rows, ["b", None, 0.2], [None, 0, 0.3]], ["A1:C1", "A3:A4", "A5:A6", "B4:B5"])
    report, _ = read(by="site")
    assert report["roc_auc"].value == 0.75
    assert [(own.value, own.rows) for own in report.slices] == [("a", 2), ("b", 2)]


def test_a_merged_banner_is_no_row(run):
    save([["label", "pred"], ["a", "a"], ["Second site"], ["b", "a"], ["b", "b"]], ["A3:B3"])
    with pytest.raises(rs.InputError, match="row 3, column 'pred'"):
        read()


def test_a_header_of_two_merged_rows(run):
    rows = [["cat", 0.9, 0.1], ["dog", 0.2, 0.8], ["dog", 0.6, 0.4], ["cat", 0.7, 0.3]]
    save([["label", "score"], [None, "cat", "dog"], *rows], ["A1:A2", "B1:C1"])
    report, _ = read(pos_label="dog")
    assert (report.rows, report.source.columns["score"]) == (4, ("score.cat", "score.dog"))


@pytest.mark.parametrize("error", ["#DIV/0!", "#N/A", "#REF!", "#SPILL!"])
def test_an_error_is_never_a_class(run, error):
    assert set(map(str.lower, openpyxl.cell.cell.ERROR_CODES)) <= ERRORS
    save([["label", "pred"], *[["a", "a"], ["b", "c"], ["c", "c"]] * 2, ["a", error], [error, "b"]])
    with pytest.raises(rs.InputError, match=f"row [89], column '.*': '{re.escape(error)}'"):
        read()
    report, _ = read(drop_missing=True)
    assert (report.rows, report.labels) == (6, ("a", "b", "c"))


FORMULAS = [TABLE[0], *([label, f"={score}*1"] for label, score in TABLE[1:])]


@pytest.mark.parametrize("stored", [(), (0, 0, 0, 0)])
def test_formulas_that_were_never_calculated_are_refused(run, stored):
    save(FORMULAS)
    if stored:
        store(*stored)
    for options in ({}, {"drop_missing": True}, {"score": "score"}):
        with pytest.raises(rs.InputError, match="row 2, column 'score' has a formula that was nev"):
            read(**options)


def test_calculated_formulas_are_read(run):
    save(FORMULAS)
    store(0, 0.9, 0.2, 0.3)
    assert read()[0]["roc_auc"].value == 0.75
    save(FORMULAS)
    store(0, 0, 0, 0, asks=False)
    assert read(score="score")[0]["roc_auc"].value == 0.5


def test_uncalculated_formulas_that_are_not_needed_are_left_out(run):
    save([[*TABLE[0], "pred", "twice"], *([*row, "=1", "=2"] for row in TABLE[1:])])
    store(*[0] * 8)
    report, told = read(score="score")
    assert report["accuracy"].value == 0.75 and "pred" not in report.source.columns
    assert "column 'pred' has a formula" in told and "Left out 'pred' and 'twice'" in told


@pytest.mark.parametrize(
    ("last", "stored"),
    [
        (["Total", "=SUM(B2:B5)"], ()),
        (["=SUM(A2:A5)", "=AVERAGE(B2:B5)"], (0, 0)),
        (["=SUBTOTAL(109,Table1[label])", "=AVERAGE($B$2:$B$5)"], (2, 0.375)),
        (["Overall", 0.375], ()),
    ],
)
def test_a_total_row_is_left_out(run, last, stored):
    save([*TABLE, last])
    if stored:
        store(*stored)
    report, told = read()
    assert (report.rows, report["roc_auc"].value) == (4, 0.75) and "Row 6 sums up" in told


def test_subtotals_between_groups_are_left_out(run):
    first, second = ([f"=SUBTOTAL(9,{cells})", 0.5] for cells in ("A2:A3", "A5:A6"))
    save([*TABLE[:3], first, *TABLE[3:], second])
    store(1, 1)
    report, told = read()
    assert (report.rows, report["roc_auc"].value) == (4, 0.75) and "subtotals: 4 and 7" in told


def test_hidden_rows_count_and_are_told(run):
    save(TABLE, change=lambda sheet: setattr(sheet.row_dimensions[4], "hidden", True))
    report, told = read()
    assert report.rows == 4 and "1 row that the sheet hides" in told
