"""From a table in blocks, wherever they lie, to a Study of it.

Whatever depends on all the rows is settled first: what the cells mean, the types of the numbers,
the classes and the slices. Then every block becomes a Dataset on those same terms.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rocsolid.engines.checking import as_columns, dataset, refuse_no_rows
from rocsolid.engines.matching import Block, BlockTable, joined, numbered
from rocsolid.engines.provenance import provenance
from rocsolid.inputs.classes import classes_of, codes_in, refuse_ids
from rocsolid.inputs.labels import Labels
from rocsolid.inputs.sample import check_scale
from rocsolid.inputs.slices import check_slice_count
from rocsolid.report.dataset import Dataset
from rocsolid.report.options import Options
from rocsolid.report.study import Study
from rocsolid.results.report import Source
from rocsolid.scatter.outline import Outline
from rocsolid.scatter.pool import Pool
from rocsolid.scatter.shards import Shards
from rocsolid.scatter.study import ScatteredStudy
from rocsolid.tables.arguments import arguments, usable
from rocsolid.tables.column_statistics import ColumnStatistics
from rocsolid.tables.plan import ReadPlan
from rocsolid.tables.roles import Roles, Texts
from rocsolid.tables.scan import ColumnSpec, Rows, joined_rows, refuse_empty

# The values that occur in each column of labels, then in each slicing column, by name.
Present = tuple[dict[str, set[Any]], dict[str, set[Any]]]


def block_rows(pool: Pool, plan: ReadPlan) -> int:
    """How many rows a block may have. An id takes about as much room as a score."""
    ids = sum(spec.kind == "id" for specs in plan.specs for spec in specs)
    return max(pool.block // (plan.width + ids), 1)


def stored(pool: Pool, plan: ReadPlan, batches: Iterable[Rows]) -> BlockTable:
    """Put a table's batches in a Pool."""
    most, size = block_rows(pool, plan), 0

    def blocks() -> Iterator[Block]:
        nonlocal size
        for group in _regrouped(batches, most):
            rows = joined_rows(group)
            group.clear()
            yield Block(rows, range(size, size := size + rows.size))

    return BlockTable(Shards.store(pool, blocks()), size)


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
) -> tuple[Study, Source]:
    """The Study of the predictions, and of the truth if it is apart."""
    for table, parts in zip(tables, plan.tables, strict=True):
        if not table.size:
            refuse_empty(parts)
    table, notes = tables[0], []
    if len(tables) > 1:
        table, note = joined(plan, tables, block_rows(table.blocks.pool, plan), drop_missing)
        notes.append(note)
    good = table.blocks.map(_usable)
    statistics = good.reduce_if_any(
        lambda block: ColumnStatistics.of(plan, block.rows), ColumnStatistics.merged
    )
    dropped = table.size - (statistics.rows if statistics else 0)
    if plan.where:
        dropped = table.blocks.sum(lambda block: usable(block.rows)[1])
    if statistics is None:
        refuse_no_rows(plan, dropped)
    roles = Roles(plan, texts, statistics, options.labels, options.pos_label)
    options = replace(options, labels=roles.labels, pos_label=roles.positive)
    blocks = good.map(partial(_counting, weight=plan.weight, types=statistics.types))
    study = _study(roles, blocks, options, statistics.rows)
    return study, provenance(roles, notes, table.size, statistics.rows, dropped)


def _study(roles: Roles, blocks: Shards[Block], options: Options, rows: int) -> Study:
    if roles.plan.weight:
        _check_weights(roles, roles.plan.weight, blocks, options.weight_kind == "frequency")
    present, values = blocks.reduce(partial(_present, roles), _united)
    with as_columns(roles):
        options = replace(options, labels=options.labels or _classes(roles, present, rows))
    slices = {name: sorted(own) for name, own in values.items()}
    datasets = blocks.map(partial(_dataset, roles, options, slices)).kept()
    outline = datasets.reduce(Outline.of, Outline.joined)
    for name, own in slices.items():
        check_slice_count(name, len(own), len(outline.labels))
    named = {name: Labels(own, np.empty(0)) for name, own in slices.items()}
    row_id, cluster = roles.plan.id, roles.plan.cluster
    ids = row_id and blocks.map(lambda block: block.rows.values[row_id]).kept()
    owners = cluster and numbered(blocks.map(lambda block: block.rows.values[cluster]))
    return ScatteredStudy(replace(outline, slices=named), options, datasets, ids, owners)


def _check_weights(roles: Roles, spec: ColumnSpec, blocks: Shards[Block], counts: bool) -> None:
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


def _usable(block: Block) -> Block | None:
    """The rows that are chosen and lack nothing."""
    if not block.rows.size:
        return None
    kept, _ = usable(block.rows)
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
        y_true, _, y_pred, columns = arguments(roles, block.rows)
    labels = {"y_true": y_true} | {f"y_pred[{name!r}]": own for name, own in (y_pred or {}).items()}
    return (
        {name: set(own.classes) for name, own in labels.items() if isinstance(own, Labels)},
        {name: set(own.classes) for name, own in columns["by"].items()},
    )


def _united(parts: Sequence[Present]) -> Present:
    labels, slices = (
        {name: set().union(*(part[name] for part in kind)) for name in kind[0]}
        for kind in zip(*parts, strict=True)
    )
    return labels, slices


def _classes(roles: Roles, present: Mapping[str, set[Any]], rows: int) -> Sequence[Any]:
    """The classes, checked as those of whole columns are."""
    codes = np.broadcast_to(0, rows)
    columns = {name: Labels(sorted(classes), codes) for name, classes in present.items()}
    if any(model.scores and model.use != "confidence" for model in roles.models):
        refuse_ids("y_true", columns["y_true"], 2)
    return classes_of(columns)


def _dataset(
    roles: Roles, options: Options, slices: Mapping[str, list[Any]], block: Block
) -> Dataset:
    data = dataset(roles, block.rows, block.positions, options, whole=False)
    numbered_alike = {
        name: Labels(range(len(values)), codes_in(data.slices[name], values, name))
        for name, values in slices.items()
    }
    return replace(data, slices=numbered_alike, ids=None)
