"""The names and titles of ranking metrics."""

from collections.abc import Sequence

from rocsolid.results.errors import InputError, joined, option, quoted
from rocsolid.results.expressions import Expression, parse_expression, split_expressions
from rocsolid.results.language import tr

_OF_THE_WHOLE_LIST = "mean_average_precision", "mrr"
_NAMES = (*_OF_THE_WHOLE_LIST, "ndcg", "precision", "recall", "hit_rate")
_ALIASES = {"map": "mean_average_precision", "precision_at_k": "precision", "recall_at_k": "recall"}


def named(expression: Expression, cutoffs: Sequence[int] = ()) -> dict[str, int | None]:
    """The metric's full name, with its cutoff. One that needs a cutoff is at each of `cutoffs`."""
    name, k = expression.metric.lower(), expression.qualifiers.get("k")
    if (name := _ALIASES.get(name, name)) not in _NAMES:
        raise InputError(
            f"{quoted(name)} is not a ranking metric. Use {joined(_NAMES, 'or')}, as in ndcg(k=10)."
        )
    if k is None and name in _OF_THE_WHOLE_LIST:
        return {name: None}
    if name == "mean_average_precision":
        raise InputError(f"{name} is of the whole list. Leave k out.")
    if k is not None:
        cutoffs = [int(k)] if k.isdecimal() and len(k) < 19 and int(k) else []
    if not cutoffs:
        raise InputError(f"{name} needs a cutoff of 1 or more, as in {name}(k=10).")
    return {f"{name}(k={one})": one for one in cutoffs}


def chosen_metrics(texts: Sequence[str], cutoffs: Sequence[int]) -> dict[str, int | None]:
    """Those that the user named, in one text or several."""
    found: dict[str, int | None] = {}
    for text in (one for own in texts for one in split_expressions(own)):
        expression = parse_expression(text)
        if expression.end or expression.qualifiers.keys() - {"k"}:
            raise InputError(
                f"{option('metrics')} takes a metric and its k, and {quoted(text)} has more. Put "
                f"it in {option('require')}."
            )
        found |= named(expression, cutoffs)
    if texts and not found:
        raise InputError(f"{option('metrics')} names no metric. Name some, as in map,ndcg.")
    return found


def title_of(metric: str) -> str:
    """A metric as papers write it.

    >>> title_of("ndcg(k=10)"), title_of("mrr"), title_of("hit_rate(k=5)")
    ('NDCG@10', 'MRR', 'Hit rate@5')
    """
    name, _, k = metric.removesuffix(")").partition("(k=")
    titles = {
        "mean_average_precision": "MAP",
        "mrr": f"MRR@{k}" if k else "MRR",
        "ndcg": f"NDCG@{k}",
        "precision": tr("Precision@{k}", k=k),
        "recall": tr("Recall@{k}", k=k),
        "hit_rate": tr("Hit rate@{k}", k=k),
    }
    return titles[name]
