"""A table that this process reads: held in memory if it fits, and otherwise spilled to disk."""

import itertools
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from rocsolid.engines import budget
from rocsolid.engines.checking import predictions_of, refuse_no_rows
from rocsolid.engines.labels import LabelChecks, with_roles
from rocsolid.engines.provenance import EvaluatedTable, provenance, warnings_of
from rocsolid.engines.quantiles import edges_of, tallies_of
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.executor import Executor, InMemory
from rocsolid.evaluation.options import Options
from rocsolid.evaluation.partitions import Partitions
from rocsolid.evaluation.sources import RowsInMemory
from rocsolid.tables.join import join, join_note
from rocsolid.tables.roles.column_statistics import ColumnStatistics
from rocsolid.tables.roles.plan import ReadPlan
from rocsolid.tables.roles.readings import Roles, Texts
from rocsolid.tables.rows import Rows, joined_rows
from rocsolid.tables.scan import refuse_empty
from rocsolid.tables.slices import named


class Streams(NamedTuple):
    """The batches of each table of a plan. `texts` is whole once they have all been read."""

    batches: Sequence[Iterator[Rows]]
    texts: Texts


def on_this_machine(
    plan: ReadPlan,
    given: Streams,
    options: Options,
    drop_missing: bool,
    room: float,
    spill: Callable[[], Executor],
) -> EvaluatedTable:
    """Read the tables, within `room` bytes of memory."""
    streams, texts = given
    held = [deque[Rows]() for _ in streams]
    for batches, stream in zip(held, streams, strict=True):
        while room >= 0 and (rows := next(stream, None)):
            batches.append(rows)
            room -= budget.needed(plan, rows)
    if room >= 0:
        tables = [
            joined_rows(list(_drained(batches)) or refuse_empty(table))
            for batches, table in zip(held, plan.tables, strict=True)
        ]
        return _in_memory(plan, tables, texts, options, drop_missing)

    from rocsolid.engines.blocks import in_blocks, stored

    spilled = [
        stored(spill(), plan, itertools.chain(_drained(batches), stream))
        for batches, stream in zip(held, streams, strict=True)
    ]
    return in_blocks(plan, spilled, texts, options, drop_missing)


def _drained(batches: deque[Rows]) -> Iterator[Rows]:
    while batches:
        yield batches.popleft()


def _in_memory(
    plan: ReadPlan, tables: list[Rows], texts: Texts, options: Options, drop_missing: bool
) -> EvaluatedTable:
    rows, notes = tables.pop(0), []
    if tables:
        names = plan.tables[0].name, plan.tables[1].name
        rows, lost = join(rows, tables.pop(), plan.keys, names, drop_missing, subset=plan.subset)
        notes.append(join_note(plan.keys, names[1], 0 if plan.subset else lost))
    rows = rows.lacking(range(rows.size), plan.left_out)
    read, (kept, dropped), ignored = rows.size, rows.usable(), rows.ignored()
    positions = None if kept is None else kept.nonzero()[0]
    rows = rows if positions is None else rows.take(positions)
    if not rows.size:
        refuse_no_rows(plan, dropped, ignored[0])
    checks = LabelChecks(plan, texts, options, lambda count: count(rows))
    tallies = tallies_of(plan, Partitions.store(InMemory(), [rows]), options)
    with checks.explaining():
        roles = Roles(plan, texts, ColumnStatistics.of(plan, rows), edges_of(tallies))
        options = with_roles(options, roles)
        predictions = predictions_of(roles, rows, positions, options)
    predictions = replace(predictions, schema=named(predictions.schema, plan))
    evaluation = Evaluation(RowsInMemory(predictions), options)
    evaluation.warnings += checks.warnings(roles) + warnings_of(roles, ignored)
    source = provenance(roles, notes, read, rows.size + ignored[0], dropped)
    return EvaluatedTable(evaluation, source, read, tallies, roles.edges)
