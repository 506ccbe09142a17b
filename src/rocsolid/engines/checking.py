"""From rows of cells to Predictions, with errors that speak of columns and of the table's rows."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NoReturn

from rocsolid.engines.matching import id_hashes
from rocsolid.evaluation.arrays import check_predictions
from rocsolid.evaluation.options import Options
from rocsolid.inputs.features import Binned
from rocsolid.inputs.marked import AllIgnoredError
from rocsolid.inputs.predictions import Predictions
from rocsolid.inputs.prices import Prices, argument_of
from rocsolid.inputs.row_arguments import RowArguments
from rocsolid.results.errors import InputError, RowsError, called, joined, listed, option, quoted
from rocsolid.tables.arguments import arguments
from rocsolid.tables.roles.answers import ABSTAINS
from rocsolid.tables.roles.plan import ReadPlan
from rocsolid.tables.roles.readings import Roles
from rocsolid.tables.rows import Rows


@contextlib.contextmanager
def as_columns(roles: Roles, positions: Any = None, whole: bool = True) -> Iterator[None]:
    """Reword errors about the arguments made of some rows, which stand at `positions`."""
    plan = roles.plan
    names = {"y_true": plan.truth.field.title}
    names |= {"sample_weight": plan.weight.column} if plan.weight else {}
    names |= {argument_of(error): spec.column for error, spec in plan.prices.items()}
    for model in roles.models:
        for argument, read in (
            ("y_score", model.scores),
            ("confidence", model.scores),
            ("y_pred", model.pred),
        ):
            names |= {f"{argument}[{model.name!r}]": read.field.title} if read else {}
    with called({argument: f"column {name!r}" for argument, name in names.items()}, plan.name):
        try:
            yield
        except RowsError as error:
            raise (error if positions is None else error.among(positions, not whole)) from None


def predictions_of(
    roles: Roles, rows: Rows, positions: Any, options: Options, whole: bool = True
) -> Predictions:
    """The Predictions of rows that lack nothing. `positions` is None if none was left out."""
    with as_columns(roles, positions, whole):
        y_true, y_score, y_pred, columns = arguments(roles, rows)
        options = replace(  # The cells have been read under the user's own marks already.
            options,
            ignore=[None]
            if options.conventions.ignore and roles.multilabel and not roles.plan.truth.mark
            else None,
            abstain=ABSTAINS if options.conventions.abstain else None,
            normalize=False,
        )
        data = check_predictions(
            RowArguments.of(y_true, y_score, y_pred, **columns), options, whole
        )
        if by_row := {error: rows.values[spec] for error, spec in roles.plan.prices.items()}:
            costs = {**roles.plan.named.costs, **by_row}
            data = replace(data, prices=Prices.of(costs, rows.size, data.positions))
    data = replace(data, schema=data.schema.ignoring(roles.conventions.ignore))
    if (plan := roles.plan).features:
        hashes = id_hashes(rows.values[plan.cluster]) if plan.cluster else None
        binned = Binned(tuple(rows.values[spec] for spec in plan.feature_specs), hashes)
        schema = replace(data.schema, features=plan.features)
        data = replace(data, schema=schema, binned=binned.take(data.positions))
    return replace(data, numbering=positions)


def refuse_no_rows(plan: ReadPlan, dropped: int, ignored: int = 0) -> NoReturn:
    """Raise for a table of which no row can be used, `dropped` of them for lack of a value."""
    tests = joined([str(spec.where) for spec in plan.where])
    if dropped:
        rows = f"Every row of {plan.name}" + (f" with {tests}" if tests else "")
        raise InputError(f"{rows} lacks a value. Check the columns chosen.")
    if ignored:
        raise AllIgnoredError(ignored)
    column = plan.where[0].column
    table = next(table for table in plan.tables if column in table.names)
    raise InputError(
        f"No row of {plan.name} has {tests}. Among its first rows, {quoted(column)} holds "
        f"{listed(list(dict.fromkeys(table.sample(column))))}. Change {option('where')}."
    )
