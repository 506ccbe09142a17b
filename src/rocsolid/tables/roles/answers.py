"""Tell the cells that name a class from abstentions and invalid answers."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from rocsolid.inputs.conventions import Conventions
from rocsolid.inputs.marks import refuse_true_abstention
from rocsolid.inputs.normalizing import normalized, on_merging, spellings_of
from rocsolid.results.report import Finding
from rocsolid.tables.cells.ids import whole_text
from rocsolid.tables.cells.marks import CellMarks
from rocsolid.tables.roles.label_text import ClassSpellings
from rocsolid.tables.vocabulary import ERRORS, MISSING, loose

# The label that any abstention is passed on as. An invalid answer's is None.
ABSTAINS = "\0abstains"
Cells = Sequence[Collection[str]]  # The distinct cells of the truth, then of each prediction.


class LabelCells(NamedTuple):
    """The cells of a table's labels.

    Attributes:
        cells: Those that name a class, column by column.
        others: What each of the other cells of the predictions is passed on as.
    """

    classes: ClassSpellings
    cells: Cells
    others: Mapping[str, str | None]
    findings: Sequence[Finding]


def answers_of(
    cells: Cells,
    conventions: Conventions,
    named: Sequence[str],
    resolve: Callable[[Cells], ClassSpellings],
) -> LabelCells:
    """Read the cells. Those classes that are `named`, by the user or a header, need no true row."""
    if not (conventions.of_answers or conventions.normalize):
        return LabelCells(resolve(cells), cells, {}, ())
    true, *predicted = cells
    marks = CellMarks.of(conventions.abstain, conventions.normalize)
    marks = marks.among(MISSING - {cell.casefold() for cell in true})
    refuse_true_abstention([*filter(marks.holds, true)])
    others: dict[str, Any] = {c: ABSTAINS for own in predicted for c in own if marks.holds(c)}
    cells = [[cell for cell in own if cell not in others] for own in cells]
    spelt = {cell: cell for own in cells for cell in own}
    if conventions.normalize:
        spelt = {cell: own or "" for cell, own in spellings_of(named, cells).items()}
    if conventions.invalid:  # What is no class must not sway how the classes are read.
        known = {_key(text) for text in (*map(spelt.__getitem__, true), *named)}
        cells = [cells[0], *(_likely(own, spelt, known) for own in cells[1:])]
    found = resolve([[*dict.fromkeys(map(spelt.__getitem__, own))] for own in cells])
    of = {**found.of, **{cell: found.of[spelt[cell]] for own in cells for cell in own}}
    if conventions.invalid:
        classes = {*map(of.__getitem__, true), *map(found.find, named)}
        of = {cell: label for cell, label in of.items() if label in classes}
        others = {cell: None for own in predicted for cell in own if cell not in of} | others
    spelt = {cell: own for cell, own in spelt.items() if cell in of}
    if conventions.normalize:
        named_marks = {normalized(one): str(one) for one in conventions.abstain if one is not None}
        spelt |= {
            cell: named_marks[key] for cell in others if (key := normalized(cell)) in named_marks
        }
    merged = on_merging(spelt)
    return LabelCells(ClassSpellings(of, found.notes), cells, others, merged)


def _key(text: str) -> str:
    key = loose(whole_text(text)).removeprefix("label ")
    return {"true": "1", "false": "0"}.get(key, key)


def _likely(cells: Collection[str], spelt: Mapping[str, str], known: Collection[str]) -> list[str]:
    """The cells that may be classes. If none is spelt like one, they may be another plain pair."""
    found = [cell for cell in cells if _key(spelt[cell]) in known]
    return found or [cell for cell in cells if spelt[cell].casefold() not in {"", *ERRORS}]
