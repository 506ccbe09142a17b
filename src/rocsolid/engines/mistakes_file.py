"""Write every row that a model got wrong, with all its cells.

An evaluation keeps only the columns that it uses. So the wrong rows are put in the table's order,
given their cells as the table is read once more, and then sorted by their margins.
"""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa

from rocsolid._core.arrays import rows_by_code
from rocsolid.engines.budget import share_out
from rocsolid.engines.matching import targets_of
from rocsolid.engines.provenance import EvaluatedTable
from rocsolid.engines.workspace import Workspace
from rocsolid.engines.wrong_rows import VERDICT, Store, WrongRows, in_order, wrong_rows
from rocsolid.evaluation.partitions import Inbox, Partitions, pieces_of
from rocsolid.evaluation.sources import PartitionedRows
from rocsolid.inputs.arrays import from_arrow
from rocsolid.render.csv_text import csv_records
from rocsolid.results.errors import InputError, option
from rocsolid.results.files import replacing
from rocsolid.results.table import object_column
from rocsolid.results.types import Array
from rocsolid.tables.cells.arrow import arrow_integers, binary_array
from rocsolid.tables.cells.ids import id_cells
from rocsolid.tables.cells.style import Style
from rocsolid.tables.formats.opening import Parts
from rocsolid.tables.join import places_in
from rocsolid.tables.roles.plan import ReadPlan
from rocsolid.tables.whole_rows import Heading, WholeBatch, headings_of

_CELLS_AT_A_TIME = 1 << 16


@contextlib.contextmanager
def written_after(
    path: Any, workspace: Workspace, plan: ReadPlan, evaluated: EvaluatedTable
) -> Iterator[None]:
    """Write the file once the report is made, which settles the thresholds; not if that fails."""
    evaluation = evaluated.evaluation
    assert isinstance(evaluation.source, PartitionedRows)
    rows = evaluation.source.partitions(named=True)  # The report lets go of them.
    yield
    store = Store(share_out(workspace.size)[1], lambda: workspace.spill)
    wrong = store(wrong_rows(rows, evaluation.rules, plan.keys is not None))
    columns = [headings_of(table) for table in plan.tables]
    if plan.keys is not None:
        columns[1].remove(Heading(plan.keys[1].column))
        wrong = store(_with_true_positions(wrong, workspace, plan, store.block))
    # Each table's cells go in front of what an entry has, so the last table comes first.
    for side in reversed(range(len(columns))) if wrong.count else ():
        table, field = plan.tables[side], "true_position" if side else "position"
        size = None if side and plan.keys else evaluated.size
        batches = _counted(workspace.read_again(table, plan.specs[side]), table, size)
        wrong = store(_with_cells(in_order(wrong, field), field, batches, columns[side], table))
    with replacing(path) as file:
        file.write(_lines(csv_records([[name] for name in _header(columns)])))
        for block in in_order(wrong, "model", "doubt", "position"):
            file.write(_lines(block.text))


def _lines(records: Iterable[str]) -> bytes:
    return ("\n".join(records) + "\n").encode(errors="replace")


def _header(columns: Sequence[Sequence[Heading]]) -> list[str]:
    """The table's names as they are. One that is added gets a number if it would repeat one."""
    names = [one.name for one in columns[0]]
    taken = set(names)
    added = [one.name for own in columns[1:] for one in own] + [f"mistake_{n}" for n in VERDICT]
    for name in added:
        free, number = name, 1
        while free in taken:
            free = f"{name}_{(number := number + 1)}"
        names.append(free)
        taken.add(free)
    return names


def _changed(table: Parts) -> NoReturn:
    raise InputError(
        f"{table.name} had other rows when it was read again for {option('mistakes_file')}. Give "
        "a copy that nothing is writing to."
    )


def _counted(batches: Iterable[WholeBatch], table: Parts, size: int | None) -> Iterator[WholeBatch]:
    read = 0
    for batch in batches:
        read += batch.size
        yield batch
    if size not in (None, read):
        _changed(table)


def _with_cells(
    blocks: Iterator[WrongRows],
    field: str,
    batches: Iterator[WholeBatch],
    columns: Sequence[Heading],
    table: Parts,
) -> Iterator[WrongRows]:
    """Entries that are in the order of a table's rows, with those rows' cells."""
    batch, start, step = WholeBatch({}, 0), 0, _CELLS_AT_A_TIME // len(columns) + 1
    for block in blocks:
        positions, done = getattr(block, field), 0
        while done < len(positions):
            while positions[done] >= start + batch.size:
                start, batch = start + batch.size, next(batches, None) or _changed(table)
            stop = min(positions.searchsorted(start + batch.size), done + step)
            some, rows = block.take(slice(done, stop)), positions[done:stop] - start
            cells = object_column(csv_records([batch.texts(one, rows) for one in columns]))
            yield some._replace(text=cells + "," + some.text)
            done = stop
    for _ in batches:  # Only the whole table shows that it has not changed.
        pass


def _with_true_positions(
    wrong: Partitions[WrongRows], workspace: Workspace, plan: ReadPlan, block: int
) -> Iterator[WrongRows]:
    """The entries with the place of each one's id in the table of the truth."""
    assert plan.keys is not None
    table, key = plan.tables[1], plan.keys[1]
    style = key.style or Style()

    def ids() -> Iterator[tuple[Any, Array]]:
        """About `block` at a time, with their positions."""
        held, start, stop = [], 0, 0
        for batch in workspace.read_again(table, plan.specs[1], key.column):
            held.append(
                id_cells(batch.columns[Heading(key.column)], style.missing, style.thousands)
            )
            if (stop := stop + batch.size) - start >= block:
                yield pa.concat_arrays(held), np.arange(start, stop)
                held, start = [], stop
        if held:
            yield pa.concat_arrays(held), np.arange(start, stop)

    def matched(entries: WrongRows, truth: Iterable[tuple[Any, Array]]) -> WrongRows:
        """Only the entries' ids are held, as those of the truth go by."""
        keys = binary_array(entries.key.tolist()).dictionary_encode()
        found = np.full(len(keys.dictionary), -1)
        for cells, positions in truth:
            places = places_in(cells, keys.dictionary)
            found[places[places >= 0]] = positions[places >= 0]
        if found.min() < 0:
            _changed(table)
        return entries._replace(true_position=found[from_arrow(keys.indices, "")])

    if wrong.count <= 1:
        return wrong.map(lambda entries: matched(entries, ids())).in_turn()
    stored = Partitions.store(wrong.executor, ids())
    count = max(wrong.count, stored.count)

    def by_id(entries: WrongRows) -> dict[int, WrongRows]:
        targets = rows_by_code(targets_of(binary_array(entries.key.tolist()), count))
        return {to: entries.take(rows) for to, rows in targets.items()}

    def true_by_id(batch: tuple[Any, Array]) -> dict[int, tuple[Any, Array]]:
        targets = rows_by_code(targets_of(batch[0], count))
        return {to: (batch[0].take(arrow_integers(at)), batch[1][at]) for to, at in targets.items()}

    def pair(entries: Inbox, truth: Inbox) -> WrongRows | None:
        if not entries:
            return None
        cells, positions = zip(*pieces_of(truth) or _changed(table), strict=True)
        together = pa.concat_arrays(cells), np.concatenate(positions)
        return matched(WrongRows.joined(pieces_of(entries)), [together])

    return wrong.shuffle(by_id, count).map(pair, stored.shuffle(true_by_id, count)).in_turn()
