"""The metrics that the user chose for a report."""

from collections.abc import Iterable

from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import measure_of
from rocsolid.results.errors import InputError, option, quoted
from rocsolid.results.expressions import parse_expression, split_expressions


def chosen_measures(metrics: str | Iterable[str] | None) -> tuple[Measure, ...]:
    """The measures that the user named, in one text or several."""
    texts = [metrics] if isinstance(metrics, str) else metrics or ()
    found = []
    for text in (one for own in texts for one in split_expressions(own)):
        expression = parse_expression(text)
        if expression.end or expression.qualifiers.keys() & {"label", "class", "each", "model"}:
            raise InputError(
                f"{option('metrics')} takes metrics of all the rows and classes, and "
                f"{quoted(text)} is narrower. Put it in {option('require')}, or name the class "
                f"with {option('pos_label')}."
            )
        found.append(measure_of(text))
    if metrics is not None and not found:
        raise InputError(f"{option('metrics')} names no metric. Name some, as in roc_auc,f1.")
    return tuple(dict.fromkeys(found))
