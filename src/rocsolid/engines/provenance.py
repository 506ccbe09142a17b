"""Say what was read from where."""

from collections.abc import Sequence
from typing import NamedTuple

from rocsolid.engines.quantiles import Tallies, notes_on
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.inputs.marks import on_ignoring
from rocsolid.results.errors import counted, joined, option
from rocsolid.results.language import tr
from rocsolid.results.report import Finding, Frozen, Source
from rocsolid.results.types import Array
from rocsolid.tables import vocabulary
from rocsolid.tables.roles.plan import Edges
from rocsolid.tables.roles.readings import Roles


class EvaluatedTable(NamedTuple):
    """A table's evaluation, how it was read, and the rows that it had before any was left out.

    `tallies` are the values from which its quantile bins were made, and `edges` are their edges.
    """

    evaluation: Evaluation
    source: Source
    size: int
    tallies: Tallies
    edges: Edges


def warnings_of(roles: Roles, ignored: Array) -> list[Finding]:
    """The doubts about the tables and their columns, and how many rows and cells were `ignored`."""
    plan = roles.plan
    for table, specs in zip(plan.tables, plan.specs, strict=False):
        table.parts[0].reader.decode(
            [spec.column.encode(errors="replace") for spec in specs], "names"
        )
    tests = {str(spec.where) for spec in plan.where}
    found = [one for table in plan.tables for one in table.warnings]
    # A doubt about some rows is settled once they are left out.
    found = [one for one in found if not tests.issuperset(one.numbers.get("where", [None]))]
    left_out = on_ignoring(plan.named.conventions.ignore, *ignored.tolist())
    return [*found, *plan.warnings, *roles.findings, *left_out]


def provenance(roles: Roles, notes: Sequence[str], read: int, kept: int, dropped: int) -> Source:
    """The files, the columns by role, those skipped, and all that was inferred.

    Of the rows that were `read`, some were `kept` or ignored, some `dropped` for lack of a value,
    and the rest were not chosen.
    """
    plan = roles.plan
    names = {
        "truth": plan.truth.field.columns,
        "score": tuple(n for m in roles.models if m.scores for n in m.scores.field.columns),
        "pred": tuple(n for m in roles.models if m.pred for n in m.pred.field.columns),
        "by": tuple(dict.fromkeys(spec.column for spec in plan.sliced)),
        "features": tuple(dict.fromkeys(spec.column for spec in plan.feature_specs)),
        "costs": tuple(dict.fromkeys(spec.column for spec in plan.prices.values())),
    }
    singles = {"weight": plan.weight, "cluster": plan.cluster, "id": plan.id}
    names |= {role: (spec.column,) for role, spec in singles.items() if spec}
    used = {name for own in names.values() for name in own}
    used |= {spec.column for spec in (*(plan.keys or ()), *plan.where)}
    skipped = tuple(name for table in plan.tables for name in table.names if name not in used)
    remarks = [*(note for table in plan.tables for note in table.notes), *notes, *roles.notes]
    remarks += notes_on(roles.edges)
    for name in () if plan.weight else skipped:
        if vocabulary.parse_name(name).has("weight"):
            ways = joined([option("weight", name), option("count", name)], "or")
            remarks.append(tr("Rows count alike; {options} would weigh them.", options=ways))
    if tests := joined([str(spec.where) for spec in plan.where]):
        remarks.append(
            tr(
                "Took the {n:,} of {rows} with {tests}.",
                n=kept + dropped,
                rows=counted(read, "row"),
                tests=tests,
            )
        )
    remarks += [note_of_dropping(dropped)] if dropped else []
    columns = Frozen({role: own for role, own in names.items() if own})
    return Source(plan.tables[0].files, columns, skipped, tuple(dict.fromkeys(remarks)), dropped)


def note_of_dropping(rows: int) -> str:
    """What is said of the rows that were dropped."""
    return tr("Dropped {rows} that lacked a value.", rows=counted(rows, "row"))
