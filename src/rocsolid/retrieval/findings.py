"""What in the runs and their judgements deserves attention."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from rocsolid._core.areas import AUC
from rocsolid._core.queries import QuerySums
from rocsolid.inference.queries import mean_over_queries
from rocsolid.results.errors import counted, option, quoted
from rocsolid.results.language import phrases, reworded, sentences, tr
from rocsolid.results.report import Finding, Frozen
from rocsolid.results.types import Array
from rocsolid.retrieval.judging import Judgements, id_text

_FEW_QUERIES = 25
_EXAMPLES = 3


def on_judgements(judgements: Judgements, pooled: bool) -> Iterator[Finding]:
    """Repeats and odd grades. Judgements are `pooled` from the runs' own tables, or are qrels."""
    if pooled:
        yield Finding(
            "no-qrels",
            tr(
                "Only listed items are known to be relevant. If others were never retrieved, MAP, "
                "recall and NDCG are too high: give all the judgements with {option}.",
                option=option("qrels"),
            ),
        )
    elif count := judgements.repeated:
        message = tr("A judgement is repeated in {rows}, and counts once.", rows=_lines(count))
        yield Finding("repeated-judgements", message, None, Frozen(rows=count))
    if count := int((judgements.grade < 0).sum()):
        message = tr(
            "The grade is negative in {rows}. Such an item is not relevant, and gains 0.",
            rows=_lines(count),
        )
        yield Finding("negative-grades", message, None, Frozen(rows=count))
    if count := int(np.count_nonzero(judgements.grade % 1)):
        message = tr(
            "The grade has a fraction in {rows}. It is kept, where trec_eval would cut it off.",
            rows=_lines(count),
        )
        yield Finding("fractional-grades", message, None, Frozen(rows=count))


def _lines(count: int) -> str:
    """Rows of a file, which other languages do not call by the word for test rows."""
    return reworded(counted(count, "row of a file", "rows of a file"), str(counted(count, "row")))


def on_queries(
    model: str, sums: QuerySums, judged: Array, complete: bool, ids: Iterable[bytes]
) -> Iterator[Finding]:
    """The queries that are left out, that score 0 whatever the order, or that have ties."""

    def named(which: Array) -> tuple[str, Frozen[Any]]:
        count = int(which.sum())
        first = [*map(id_text, itertools.islice(itertools.compress(ids, which), _EXAMPLES))]
        examples = phrases([*map(quoted, first), *(["…"] if count > _EXAMPLES else [])])
        some = tr(
            "{queries} ({examples})", queries=counted(count, "query", "queries"), examples=examples
        )
        return some, Frozen(queries=count, examples=first)

    answered = sums.items > 0
    if (which := judged & ~answered).any():
        some, numbers = named(which)
        message = (
            tr(
                "The run has nothing for {queries} of those judged. Such a query scores 0.",
                queries=some,
            )
            if complete
            else tr(
                "{model} has nothing for {queries} of those judged. Such a query is left out, as "
                "in trec_eval, which flatters a run that failed on it. {option} scores it 0.",
                model=model,
                queries=some,
                option=option("complete", True),
            )
        )
        yield Finding("unanswered-queries", message, model, numbers, not complete)
    if (which := answered & ~judged).any():
        some, numbers = named(which)
        message = tr(
            "There are no judgements for {queries}. Such a query is left out.", queries=some
        )
        yield Finding("unjudged-queries", message, model, numbers)
    if (which := judged & (answered | complete) & (sums.best_gain[0] == 0)).any():
        some, numbers = named(which)
        message = tr(
            "Nothing is relevant to {queries}. Such a query scores 0, as in trec_eval.",
            queries=some,
        )
        yield Finding("nothing-relevant", message, model, numbers)
    if sums.tied.any():
        some, numbers = named(sums.tied)
        message = tr(
            "A relevant item ties with another in {queries}. Tied items share their places, where "
            "trec_eval would order them by id.",
            queries=some,
        )
        yield Finding("tied-scores", message, model, numbers)


def on_the_order(model: str, sums: QuerySums, judged_rows: int, lower: bool) -> Iterator[Finding]:
    """Signs that a run's ids, grades or scores were misread."""
    if not judged_rows:
        message = tr(
            "No item of {model} is judged. Check that the items' ids are spelt alike.", model=model
        )
        yield Finding("no-judged-items", message, model, warning=True)
    if (sums.found == sums.items).all() and sums.items.max() > 1:
        message = tr(
            "Every item of {model} counts as relevant, so only NDCG depends on their order. If the "
            "grades are ratings, give the least good one with {option}.",
            model=model,
            option=option("min_relevance"),
        )
        yield Finding("all-relevant", message, model, warning=True)
    if (auc := mean_over_queries(sums.areas[AUC], 0.95)).high < 0.5:
        flag = option("lower_is_positive", True)
        fix = (
            tr("If its best items have the highest scores, leave out {option}.", option=flag)
            if lower
            else tr("If its scores are ranks or distances, give {option}.", option=flag)
        )
        message = tr(
            "{model} puts relevant items last: its mean AUC in a query is {auc:.3f}.",
            model=model,
            auc=auc.value,
        )
        yield Finding("auc-reversed", sentences(message, fix), model, Frozen(auc=auc.value), True)


def on_the_size(queries: int) -> Iterator[Finding]:
    """Too few queries for the intervals to be trusted."""
    if queries < _FEW_QUERIES:
        message = tr(
            "With {queries}, intervals and tests are rough.",
            queries=counted(queries, "query", "queries"),
        )
        yield Finding("too-few-queries", message, None, Frozen(queries=queries))
