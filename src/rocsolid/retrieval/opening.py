"""Open a run or its judgements as a table, and find its columns."""

import contextlib
import os
import re
from collections.abc import Sequence

from rocsolid.results.errors import InputError, joined, listed, option, quoted, suggestion
from rocsolid.retrieval.trec import RUN, Form, Trec
from rocsolid.tables.cells.numbers import is_number
from rocsolid.tables.formats.folders import File
from rocsolid.tables.formats.opening import (
    Part,
    Parts,
    Reading,
    copy_of_pipe,
    open_part,
    open_table,
)
from rocsolid.tables.formats.streams import Text

# The names that a column is known by, in lower case and without punctuation. The earlier group
# wins, so that query_id goes before the query's text.
_QUERY = "query", "topic", "user", "question", "session"
_ITEM = "item", "doc", "document", "corpus", "passage", "product", "movie"
_NAMES = {
    "query": [{"qid", *(f"{word}id" for word in _QUERY)}, {*_QUERY}],
    "item": [{"pid", "docno", *(f"{word}id" for word in _ITEM)}, {*_ITEM}],
    "score": [{"score", "yscore", "prediction", "pred", "similarity"}],
    "relevance": [{"relevance", "rel", "relevant", "grade", "label", "ytrue", "rating", "clicked"}],
}


def open_listing(source: str, form: Form, how: Reading) -> Parts:
    """A TREC file of this form, or any table."""
    copy, trec = copy_of_pipe(source, how.cleanup), None
    path, name, _ = copy or File(source, source, {})
    with contextlib.suppress(InputError):  # It is not text, or the table's reader will say why.
        trec = Trec.opened(Text(path, name, how.encoding)) if os.path.isfile(path) else None
    if trec and trec.form != form:
        raise InputError(
            f"{name} has {len(trec.names)} fields a line. {form.advice} Give the judgements, and "
            f"only those, with {option('qrels')}."
        )
    if trec:
        return Parts([Part(trec, {})], [name])
    try:
        return Parts([open_part(copy, how)], [name]) if copy else open_table(path, how)
    except InputError as error:
        is_folder = os.path.isdir(path)
        advice = "A folder is one table, so name each TREC file." if is_folder else form.advice
        raise InputError(f"{error} {advice}") from None


def find_columns(
    table: Parts, form: Form, role: str, given: Sequence[str], needed: bool
) -> list[str]:
    """The columns that have a role: those `given`, or else the one that its name shows."""
    names = table.parts[0].reader.names
    if isinstance(table.parts[0].reader, Trec):
        if len(given) > 1:
            raise InputError(
                f"{table.name} is a TREC run, which has one score. Leave out {option(role)}."
            )
        return ["rank" if role == "score" and "rank" in given else role]
    if not (lacking := [name for name in given if name not in names]) and given:
        return [*given]
    if lacking and (form == RUN or role == "relevance"):  # Qrels may name their ids otherwise.
        hint = suggestion(lacking[0], names) or f" It has {listed(names, 12)}."
        raise InputError(f"{table.name} has no column {quoted(lacking[0])}.{hint}")
    # BEIR's qrels call their grades scores.
    groups = [*_NAMES[role], *([{"score"}] if role == "relevance" and form != RUN else [])]
    words = [re.sub(r"[\W_]", "", name.casefold()) for name in names]
    choices = ([n for n, word in zip(names, words, strict=True) if word in one] for one in groups)
    found = next(filter(None, choices), list[str]())
    if len({*found}) > 1:
        ways = joined([option(role, name) for name in found], "or")
        raise InputError(f"In {table.name}, {listed(found)} could be the {role}. Say {ways}.")
    if needed and not found:
        raise _not_found(table.name, names, form, role)
    return found[:1]


def _not_found(table: str, names: Sequence[str], form: Form, role: str) -> InputError:
    if any(map(is_number, names)) or len(names) < 2:
        return InputError(f"{table} has no header: it starts {listed(names, 6)}. {form.advice}")
    message = (
        f"Cannot tell which column of {table} is the {role}: it has {listed(names, 12)}. Name it "
        f"with {option(role)}."
    )
    if role == "score":
        message += f" For ranks, add {option('lower_is_positive', True)}."
    elif role == "relevance" and form == RUN:
        message += f" Or give the judgements with {option('qrels')}."
    elif role == "relevance":
        message += " If every row is relevant, keep only the query and the item."
    return InputError(message)
