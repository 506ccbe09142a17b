"""Make the plan, or refuse the table with ways to settle it that have each been tried."""

import functools
import itertools
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from rocsolid.results.errors import InputError
from rocsolid.tables.cells.marks import CellMarks
from rocsolid.tables.formats.frames import open_frame
from rocsolid.tables.formats.opening import Part, Parts
from rocsolid.tables.roles.column_statistics import ColumnStatistics
from rocsolid.tables.roles.columns import Columns
from rocsolid.tables.roles.features import with_features
from rocsolid.tables.roles.plan import Named, ReadPlan
from rocsolid.tables.roles.planning import plan_of
from rocsolid.tables.roles.pooling import pooled_rows
from rocsolid.tables.roles.readings import Roles
from rocsolid.tables.roles.styles import with_styles
from rocsolid.tables.roles.true_classes import Distinct
from rocsolid.tables.roles.unsettled import UnsettledError, Way
from rocsolid.tables.rows import ColumnSpec
from rocsolid.tables.scan import Scanner

_OFFERED, _TRIED = 6, 24


def make_plan(tables: list[Parts], named: Named, distinct: Distinct) -> ReadPlan:
    """The plan for a table of predictions, and for one of the truth if that is apart."""
    for table in tables:
        if len(table.parts) == 1 and table.names and not table.sample(table.names[0]):
            no_rows = Scanner(table, [ColumnSpec(table.names[0], "id", "cells")], False)
            no_rows.everything()  # It raises.
    marks = [
        own for own in (*named.conventions.ignore, *named.conventions.abstain) if own is not None
    ]
    blanked = CellMarks.of(marks, named.conventions.normalize) if marks else None
    sides = [Columns(table, blanked) for table in tables]
    try:
        plan = plan_of([side.without(()) for side in sides], named, functools.cache(distinct))
    except UnsettledError as error:
        ways = _working(sides, named, error.ways, iter(range(_TRIED)))
        offered = list(itertools.islice(ways, _OFFERED))
        raise UnsettledError(error.problem, offered, error.blanks) from None
    plan = with_styles(plan, distinct)
    plan.warnings += pooled_rows(sides[0], plan)
    return plan if named.features is None else with_features(plan, sides, distinct)


def _working(
    sides: Sequence[Columns], named: Named, ways: Sequence[Way], trials: Iterator[int]
) -> Iterator[Way]:
    """The ways that lead to a report on the sampled rows, each with whatever more it needs."""
    for way, _ in zip(ways, trials, strict=False):
        several = {k: [v] for k, v in way.items() if k in ("score", "pred") and isinstance(v, str)}
        tried = replace(named, **{**way, **several})
        try:
            _try_on_the_sample(plan_of([side.without(()) for side in sides], tried, _sampled))
        except UnsettledError as error:
            further = [more for more in error.ways if not more.keys() <= way.keys()]
            yield from ({**way, **more} for more in _working(sides, tried, further, trials))
        except InputError:
            continue
        else:
            yield way


def _sampled(table: Parts, spec: ColumnSpec) -> Collection[str]:
    return set(table.sample(spec.column))


def _try_on_the_sample(plan: ReadPlan) -> None:
    """Raise if the sample's classes and scores do not fit together."""
    if len(plan.tables) > 1:  # Two tables' samples are not of the same rows.
        return
    specs = [spec for read in (plan.truth, *plan.scores, *plan.preds) for spec in read.specs]
    specs += [spec for spec in plan.specs[0] if spec.ignored]
    cells = {spec.column: plan.tables[0].sample(spec.column) for spec in specs}
    scanner = Scanner(Parts([Part(open_frame(cells), {})], ()), specs, True)
    rows = scanner.everything()
    kept, _ = rows.usable()
    rows = rows if kept is None else rows.take(kept.nonzero()[0])
    if not rows.size:
        raise InputError("Every row lacks a value.")
    models = Roles(plan, scanner.texts, ColumnStatistics.of(plan, rows)).models
    if plan.scores and not plan.named.pred and not any(model.scores for model in models):
        raise InputError("The scores do not fit the classes.")
