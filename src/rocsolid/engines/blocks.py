"""From a table in blocks, wherever they lie, to an Evaluation of it.

Whatever depends on all the rows is settled first: what the cells mean, the types of the numbers,
the classes and the slices. Then every block becomes Predictions on those same terms.
"""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rocsolid._core.keys import Scores
from rocsolid.engines.checking import as_columns, predictions_of, refuse_no_rows
from rocsolid.engines.labels import LabelChecks, with_roles
from rocsolid.engines.matching import Block, BlockTable, joined, numbered
from rocsolid.engines.provenance import EvaluatedTable, provenance, warnings_of
from rocsolid.engines.quantiles import edges_of, tallies_of
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.executor import Executor
from rocsolid.evaluation.options import Options
from rocsolid.evaluation.partitions import Partitions
from rocsolid.evaluation.sources import DistributedRows
from rocsolid.inputs.classes import classes_of, codes_in, refuse_ids
from rocsolid.inputs.labels import Labels
from rocsolid.inputs.predictions import Predictions
from rocsolid.inputs.schema import Schema
from rocsolid.inputs.slices import MAX_SLICES, check_slice_count
from rocsolid.inputs.two_columns import joined_scale, scale_of
from rocsolid.inputs.weights import check_scale
from rocsolid.tables.arguments import arguments
from rocsolid.tables.roles.answers import ABSTAINS
from rocsolid.tables.roles.column_statistics import ColumnStatistics
from rocsolid.tables.roles.plan import ReadPlan
from rocsolid.tables.roles.readings import Roles, Texts
from rocsolid.tables.rows import ColumnSpec, Rows, joined_rows
from rocsolid.tables.scan import refuse_empty
from rocsolid.tables.slices import named, refuse_crossing

# By name: the values that occur in each column of labels, those in each slicing column, and the
# scales of each model that has two columns of scores.
Present = tuple[dict[str, set[Any]], dict[str, set[Any]], dict[str, set[Any]]]
_ID_BYTES = 32  # Each this many bytes of an id count as one more score.


def block_rows(executor: Executor, plan: ReadPlan) -> int:
    """How many rows a block may have. A short id takes about as much room as a score."""
    width = plan.width
    for table, specs in zip(plan.tables, plan.specs, strict=False):
        for cells in (table.sample(spec.column) for spec in specs if spec.kind == "id"):
            width += 1 + len("".join(cells).encode(errors="replace")) // (
                _ID_BYTES * len(cells) + 1
            )
    return max(executor.block // width, 1)


def stored(executor: Executor, plan: ReadPlan, batches: Iterable[Rows]) -> BlockTable:
    """Put a table's batches in an Executor."""
    most, size = block_rows(executor, plan), 0

    def blocks() -> Iterator[Block]:
        nonlocal size
        for group in _regrouped(batches, most):
            rows = joined_rows(group)
            group.clear()
            yield Block(rows, range(size, size := size + rows.size))

    return BlockTable(Partitions.store(executor, blocks()), size)


def _regrouped(batches: Iterable[Rows], most: int) -> Iterator[list[Rows]]:
    group: list[Rows] = []
    room = most
    for rows in batches:
        start = 0
        while start < rows.size:
            piece = (
                rows if rows.size <= room and not start else rows.take(slice(start, start + room))
            )
            group.append(piece)
            start, room = start + piece.size, room - piece.size
            if not room:
                yield group
                group, room = [], most
    if group:
        yield group


def in_blocks(
    plan: ReadPlan, tables: Sequence[BlockTable], texts: Texts, options: Options, drop_missing: bool
) -> EvaluatedTable:
    """The Evaluation of the predictions, and of the truth if it is apart."""
    for table, parts in zip(tables, plan.tables, strict=True):
        if not table.size:
            refuse_empty(parts)
    table, notes = tables[0], []
    if len(tables) > 1:
        table, note = joined(plan, tables, block_rows(table.blocks.executor, plan), drop_missing)
        notes.append(note)
    if plan.left_out is not None:
        table = table._replace(blocks=table.blocks.map(partial(_lacking, plan.left_out)))
    good = table.blocks.map(_usable)
    statistics = good.reduce_if_any(
        lambda block: ColumnStatistics.of(plan, block.rows), ColumnStatistics.merged
    )
    dropped = table.size - (statistics.rows if statistics else 0)
    ignored = np.zeros(2, np.int64)
    if plan.named.conventions.ignore:
        ignored = table.blocks.reduce(lambda block: block.rows.ignored(), np.add.reduce)
    if plan.where or ignored[0]:
        dropped = sum(table.blocks.collect(lambda block: block.rows.usable()[1]))
    if statistics is None:
        refuse_no_rows(plan, dropped, ignored[0])
    checks = LabelChecks(
        plan, texts, options, lambda count: good.reduce(lambda b: count(b.rows), np.add.reduce)
    )
    tallies = tallies_of(plan, good.map(lambda block: block.rows), options)
    with checks.explaining():
        roles = Roles(plan, texts, statistics, edges_of(tallies))
        blocks = good.map(partial(_counting, weight=plan.weight, types=statistics.types))
        evaluation = _evaluation(roles, blocks, with_roles(options, roles), statistics.rows)
    evaluation.warnings += checks.warnings(roles) + warnings_of(roles, ignored)
    source = provenance(roles, notes, table.size, statistics.rows + ignored[0], dropped)
    return EvaluatedTable(evaluation, source, table.size, tallies, roles.edges)


def _evaluation(roles: Roles, blocks: Partitions[Block], options: Options, rows: int) -> Evaluation:
    if roles.plan.weight:
        _check_weights(roles, roles.plan.weight, blocks, options.weight_kind == "frequency")
    present, values, scales = blocks.reduce(partial(_present, roles), _united)
    with as_columns(roles):
        options = replace(options, labels=options.labels or _classes(roles, present, rows))
    logits = [name for name, own in scales.items() if joined_scale(own) == "difference"]
    options = replace(options, subtracted=[] if options.softmax or options.logits else logits)
    for name in (name for name, own in values.items() if len(own) > MAX_SLICES):
        refuse_crossing(name)
    slices = {name: sorted(own) for name, own in values.items()}
    predictions = blocks.map(partial(_predictions, roles, options, slices)).persist()
    schema, size = predictions.reduce(
        lambda own: (own.schema, len(own)),
        lambda parts: (Schema.joined([schema for schema, _ in parts]), sum(n for _, n in parts)),
    )
    for name, own in slices.items():
        check_slice_count(name, len(own), len(schema.labels))
    schema = named(schema, roles.plan)
    row_id, cluster = roles.plan.id, roles.plan.cluster
    ids = row_id and blocks.map(lambda block: block.rows.values[row_id]).persist()
    if cluster:
        clusters = numbered(blocks.map(lambda block: block.rows.values[cluster]))
        predictions = predictions.map(lambda own, codes: replace(own, cluster=codes), clusters)
    predictions = predictions.map(partial(replace, schema=schema))
    return Evaluation(DistributedRows(predictions, ids, schema, size), options)


def _check_weights(roles: Roles, spec: ColumnSpec, blocks: Partitions[Block], counts: bool) -> None:
    def extent(block: Block) -> tuple[float, float]:
        weight = block.rows.values[spec]
        return float(weight.max()), float(weight.sum(dtype=np.float64))

    found = blocks.collect(extent)
    largest, total = max((own for own, _ in found), default=0.0), sum(own for _, own in found)
    if 0 <= largest < np.inf:  # Otherwise a block will name the row.
        with as_columns(roles):
            check_scale(largest, total if counts else None)


def _only(block: Block, kept: Any) -> Block | None:
    if kept.all():
        return block
    return block.take(kept.nonzero()[0]) if kept.any() else None


def _lacking(left_out: Any, block: Block) -> Block:
    return block._replace(rows=block.rows.lacking(block.positions, left_out))


def _usable(block: Block) -> Block | None:
    """The rows that are chosen and lack nothing."""
    if not block.rows.size:
        return None
    kept, _ = block.rows.usable()
    return block if kept is None else _only(block, kept)


def _counting(
    block: Block, weight: ColumnSpec | None, types: Mapping[ColumnSpec, Any]
) -> Block | None:
    """The rows that have any weight, with their numbers in the types of the whole table."""
    values = dict(block.rows.values)
    values |= {spec: values[spec].astype(dtype, copy=False) for spec, dtype in types.items()}
    block = block._replace(rows=block.rows._replace(values=values))
    return block if weight is None else _only(block, values[weight] != 0)


def _present(roles: Roles, block: Block) -> Present:
    with as_columns(roles, block.positions, whole=False):
        y_true, y_score, y_pred, columns = arguments(roles, block.rows)
    labels = {"y_true": y_true} | {f"y_pred[{name!r}]": own for name, own in (y_pred or {}).items()}
    return (
        {
            name: {*own.classes} - {None, ABSTAINS}
            for name, own in labels.items()
            if isinstance(own, Labels)
        },
        {name: set(own.classes) for name, own in columns["by"].items()},
        {
            name: {scale_of(Scores.of(own))}
            for name, own in (y_score or {}).items()
            if own.shape[1:] == (2,) and not roles.multilabel
        },
    )


def _united(parts: Sequence[Present]) -> Present:
    labels, slices, scales = (
        {name: set().union(*(part[name] for part in kind)) for name in kind[0]}
        for kind in zip(*parts, strict=True)
    )
    # One over the limit is enough to refuse crossed columns, which could give a slice a row.
    slices = {name: set(itertools.islice(own, MAX_SLICES + 1)) for name, own in slices.items()}
    return labels, slices, scales


def _classes(roles: Roles, present: Mapping[str, set[Any]], rows: int) -> Sequence[Any]:
    """The classes, checked as those of whole columns are."""
    codes = np.broadcast_to(0, rows)
    columns = {name: Labels(sorted(classes), codes) for name, classes in present.items() if classes}
    if any(model.scores and model.use not in ("confidence", "converted") for model in roles.models):
        refuse_ids("y_true", columns["y_true"], 2)
    return classes_of(columns)


def _predictions(
    roles: Roles, options: Options, slices: Mapping[str, list[Any]], block: Block
) -> Predictions:
    """A block's Predictions, with its slices numbered as in every block."""
    own = predictions_of(roles, block.rows, block.positions, options, whole=False)
    codes = {
        name: codes_in(Labels(own.schema.slices[name], own.slices[name]), values, name)
        for name, values in slices.items()
    }
    codes = {name: column.astype(np.uint32) for name, column in codes.items()}
    return replace(
        own, schema=replace(own.schema, slices=slices), slices=codes, ids=None, cluster=None
    )
