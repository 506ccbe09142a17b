"""Say what was read from where."""

from collections.abc import Sequence

from rocsolid.results.errors import counted, joined, option
from rocsolid.results.report import Frozen, Source
from rocsolid.tables import vocabulary
from rocsolid.tables.meaning import Meaning


def provenance(
    meaning: Meaning, notes: Sequence[str], read: int, kept: int, dropped: int
) -> Source:
    """The files, the columns by role, those skipped, and all that was inferred.

    Of the rows that were `read`, some were `kept`, some `dropped` for lack of a value, and the
    rest were not chosen.
    """
    plan = meaning.plan
    roles = {
        "truth": plan.truth.field.columns,
        "score": tuple(n for m in meaning.models if m.scores for n in m.scores.field.columns),
        "pred": tuple(n for m in meaning.models if m.pred for n in m.pred.field.columns),
        "by": tuple(want.column for want in plan.by.values()),
    }
    singles = {"weight": plan.weight, "cluster": plan.cluster, "id": plan.id}
    roles |= {role: (want.column,) for role, want in singles.items() if want}
    used = {name for names in roles.values() for name in names}
    used |= {want.column for want in (*(plan.keys or ()), *plan.where)}
    source = plan.tables[0].parts[0].source
    source.decode([name.encode() for name in used if not name.isascii()], "names")
    skipped = tuple(name for table in plan.tables for name in table.names if name not in used)
    said = [*(note for table in plan.tables for note in table.notes), *notes, *meaning.notes]
    for name in () if plan.weight else skipped:
        if vocabulary.meaning(name).has("weight"):
            ways = f"{option('weight', name)} or {option('count', name)}"
            said.append(f"Rows count alike; {ways} would weigh them.")
    if tests := joined([str(want.where) for want in plan.where]):
        said.append(f"Took the {kept + dropped:,} of {counted(read, 'row')} with {tests}.")
    said += [f"Dropped {counted(dropped, 'row')} that lacked a value."] * bool(dropped)
    columns = Frozen({role: names for role, names in roles.items() if names})
    return Source(plan.tables[0].files, columns, skipped, tuple(dict.fromkeys(said)), dropped)
