"""The metrics that the user chose for a report."""

import itertools
from collections.abc import Iterable
from typing import TypeVar

from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import measure_of
from rocsolid.results.errors import InputError, option, quoted
from rocsolid.results.expressions import parse_expression, split_expressions

MOST_METRICS = 1000
Named = TypeVar("Named")


def few_metrics(given: Iterable[Named]) -> list[Named]:
    """The metrics that were named, unless they are too many."""
    if len(found := [*itertools.islice(given, MOST_METRICS + 1)]) > MOST_METRICS:
        raise InputError(f"{option('metrics')} names over {MOST_METRICS:,} metrics. Name fewer.")
    return found


def chosen_measures(metrics: str | Iterable[str] | None) -> tuple[Measure, ...]:
    """The measures that the user named, in one text or several."""
    texts = [metrics] if isinstance(metrics, str) else metrics or ()
    found = []
    for text in few_metrics(one for own in texts for one in split_expressions(own)):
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
