"""Say what was read from where."""

from collections.abc import Sequence

from rocsolid.results.errors import counted, option
from rocsolid.results.report import Frozen, Source
from rocsolid.tables import vocabulary
from rocsolid.tables.meaning import Meaning


def provenance(meaning: Meaning, notes: Sequence[str], dropped: int) -> Source:
    """The files, the columns by role, those skipped, and all that was inferred."""
    plan = meaning.plan
    roles = {
        "truth": plan.truth.field.columns,
        "score": tuple(n for m in meaning.models if m.scores for n in m.scores.field.columns),
        "pred": tuple(n for m in meaning.models if m.pred for n in m.pred.field.columns),
        "by": tuple(plan.by),
    }
    singles = {"weight": plan.weight, "cluster": plan.cluster, "id": plan.id}
    roles |= {role: (want.column,) for role, want in singles.items() if want}
    used = {name for names in roles.values() for name in names} | {
        key.column for key in plan.keys or ()
    }
    source = plan.tables[0].parts[0].source
    source.decode([name.encode() for name in used if not name.isascii()], "names")
    skipped = tuple(name for table in plan.tables for name in table.names if name not in used)
    said = [*(note for table in plan.tables for note in table.notes), *notes, *meaning.notes]
    for name in (
        name for name in skipped if not plan.weight and vocabulary.meaning(name).has("weight")
    ):
        said.append(
            f"Rows count alike; {option('weight', name)} or {option('count', name)} would "
            "weigh them."
        )
    said += [f"Dropped {counted(dropped, 'row')} that lacked a value."] * bool(dropped)
    columns = Frozen({role: names for role, names in roles.items() if names})
    return Source(plan.tables[0].files, columns, skipped, tuple(dict.fromkeys(said)), dropped)
