"""Find the ids that pair a table of predictions with a table of the truth."""

from rocsolid.tables.roles.columns import Columns
from rocsolid.tables.vocabulary import parse_name


def find_keys(predictions: Columns, truth: Columns, given: str | None) -> tuple[str, str] | None:
    """The id column of each table, or None if they must pair by position."""
    if given is not None:
        return predictions.named("id", given).title, truth.named("id", given).title
    twins = {name.casefold(): name for name in truth.free}
    shared = [
        (a, twins[a.casefold()])
        for a in predictions.free[:500]
        if a.casefold() in twins and not parse_name(a).is_role
    ]
    distinct = [
        (a, b)
        for a, b in shared
        if predictions[a].unique and truth[b].unique and not predictions[a].fractional
    ]
    # A column that only numbers each file's rows would pair them by position, whatever its name.
    telling = [
        (a, b) for a, b in distinct if not (predictions[a].counts_rows and truth[b].counts_rows)
    ]
    own, other = (
        [n for n in c.having("id") if not parse_name(n).is_role] for c in (predictions, truth)
    )
    named = [pair for pair in shared if pair[0] in own]
    pairs = (
        [pair for pair in named if pair in telling][:1]
        or telling
        or named
        or [(a, b) for a in own for b in other]
    )
    if len(pairs) > 1:
        predictions.refuse(
            "Several columns could be the id to join on.", "id", [a for a, _ in pairs]
        )
    if not pairs:
        return None
    return predictions.named("id", pairs[0][0]).title, truth.named("id", pairs[0][1]).title
