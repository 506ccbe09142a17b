"""What in the runs and their judgements deserves attention."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from rocsolid._core.areas import AUC
from rocsolid._core.queries import QuerySums
from rocsolid.inference.queries import mean_over_queries
from rocsolid.results.errors import counted, option, quoted
from rocsolid.results.report import Finding, Frozen
from rocsolid.results.types import Array
from rocsolid.retrieval.judging import Judgements, id_text

_FEW_QUERIES = 25
_EXAMPLES = 3


def on_judgements(judgements: Judgements, pooled: bool) -> Iterator[Finding]:
    """Repeats and odd grades. Judgements are `pooled` from the runs' own tables, or are qrels."""

    def rows(code: str, count: int, text: str) -> Iterator[Finding]:
        if count:
            yield Finding(code, text.format(rows=counted(count, "row")), None, Frozen(rows=count))

    if pooled:
        yield Finding(
            "no-qrels",
            "Only listed items are known to be relevant. If others were never retrieved, MAP, "
            f"recall and NDCG are too high: give all the judgements with {option('qrels')}.",
        )
    else:
        text = "A judgement is repeated in {rows}, and counts once."
        yield from rows("repeated-judgements", judgements.repeated, text)
    text = "The grade is negative in {rows}. Such an item is not relevant, and gains 0."
    yield from rows("negative-grades", int((judgements.grade < 0).sum()), text)
    text = "The grade has a fraction in {rows}. It is kept, where trec_eval would cut it off."
    yield from rows("fractional-grades", int(np.count_nonzero(judgements.grade % 1)), text)


def on_queries(
    model: str, sums: QuerySums, judged: Array, complete: bool, ids: Iterable[bytes]
) -> Iterator[Finding]:
    """The queries that are left out, that score 0 whatever the order, or that have ties."""

    def queries(code: str, which: Array, text: str, warning: bool = False) -> Iterator[Finding]:
        if count := int(which.sum()):
            first = [*map(id_text, itertools.islice(itertools.compress(ids, which), _EXAMPLES))]
            examples = ", ".join([*map(quoted, first), *(["…"] if count > _EXAMPLES else [])])
            some = f"{counted(count, 'query', 'queries')} ({examples})"
            message = text.format(queries=some, model=model, complete=option("complete", True))
            yield Finding(code, message, model, Frozen(queries=count, examples=first), warning)

    answered = sums.items > 0
    text = (
        "The run has nothing for {queries} of those judged. Such a query scores 0."
        if complete
        else "{model} has nothing for {queries} of those judged. Such a query is left out, as in "
        "trec_eval, which flatters a run that failed on it. {complete} scores it 0."
    )
    yield from queries("unanswered-queries", judged & ~answered, text, not complete)
    text = "There are no judgements for {queries}. Such a query is left out."
    yield from queries("unjudged-queries", answered & ~judged, text)
    text = "Nothing is relevant to {queries}. Such a query scores 0, as in trec_eval."
    empty = judged & (answered | complete) & (sums.best_gain[0] == 0)
    yield from queries("nothing-relevant", empty, text)
    text = (
        "A relevant item ties with another in {queries}. Tied items share their places, where "
        "trec_eval would order them by id."
    )
    yield from queries("tied-scores", sums.tied, text)


def on_the_order(model: str, sums: QuerySums, judged_rows: int, lower: bool) -> Iterator[Finding]:
    """Signs that a run's ids, grades or scores were misread."""
    if not judged_rows:
        message = f"No item of {model} is judged. Check that the items' ids are spelt alike."
        yield Finding("no-judged-items", message, model, warning=True)
    if (sums.found == sums.items).all() and sums.items.max() > 1:
        message = (
            f"Every item of {model} counts as relevant, so only NDCG depends on their order. If "
            f"the grades are ratings, give the least good one with {option('min_relevance')}."
        )
        yield Finding("all-relevant", message, model, warning=True)
    if (auc := mean_over_queries(sums.areas[AUC], 0.95)).high < 0.5:
        flag = option("lower_is_positive", True)
        fix = (
            f"If its best items have the highest scores, leave out {flag}."
            if lower
            else f"If its scores are ranks or distances, give {flag}."
        )
        message = f"{model} puts relevant items last: its mean AUC in a query is {auc.value:.3f}."
        yield Finding("auc-reversed", f"{message} {fix}", model, Frozen(auc=auc.value), True)


def on_the_size(queries: int) -> Iterator[Finding]:
    """Too few queries for the intervals to be trusted."""
    if queries < _FEW_QUERIES:
        message = f"With {counted(queries, 'query', 'queries')}, intervals and tests are rough."
        yield Finding("too-few-queries", message, None, Frozen(queries=queries))
