"""Labels that differ only in case, spaces, quotes or closing punctuation, as one."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from rocsolid.results.errors import InputError, listed, option, quoted
from rocsolid.results.language import clauses, tr
from rocsolid.results.report import Finding, Frozen

_SPACES_AND_QUOTES = re.compile(r"[\s\"'`‘’‚“”„«»‹›「」『』\u200b\ufeff]+")
_CLOSING = ".,;:!?。、"  # NFKC has made the full-width marks and the ellipsis plain.
_EMPHASIS = re.compile(r"(\*{1,3})([^*]+)\1")  # Markdown's. The grade A* keeps its star.
_SHOWN = 5


def normalized(label: Any) -> Any:
    """What all the spellings of a label have in common. One that is all marks keeps them.

    >>> normalized(' "Not Spam." '), normalized(1), normalized("?")
    ('notspam', '1', '?')
    """
    if label is None:
        return None
    text = unicodedata.normalize("NFKC", str(label)).casefold()
    bare = _SPACES_AND_QUOTES.sub("", text)
    closed = bare.rstrip(_CLOSING)
    closed = match[2].rstrip(_CLOSING) if (match := _EMPHASIS.fullmatch(closed)) else closed
    return closed or bare or text.strip() or None


def spellings_of(named: Sequence[Any], columns: Iterable[Collection[Any]]) -> dict[Any, Any]:
    """The one spelling to use for each label of some columns.

    That is the user's, if they `named` it, or else the barest in the first column that has it.
    """
    chosen: dict[Any, Any] = {None: None}
    for label in named:
        if (first := chosen.setdefault(normalized(label), label)) != label:
            raise InputError(
                f"{option('normalize', True)} makes one class of {listed([first, label])}, which "
                "are named as two. Name just one, or leave it out."
            )
    found = {}
    for column in columns:
        in_order = sorted(column, key=repr, reverse=True)  # Lower case comes first.
        for label in sorted(in_order, key=lambda one: len(str(one))):
            found[label] = chosen.setdefault(normalized(label), label)
    return found


def on_merging(spellings: Mapping[Any, Any]) -> list[Finding]:
    """The finding that lists what was merged, if anything was."""
    merged: dict[Any, list[Any]] = {}
    for label, chosen in sorted(spellings.items(), key=lambda pair: (str(pair[1]), str(pair[0]))):
        if chosen is not None and label != chosen:
            merged.setdefault(chosen, []).append(label)
    if not merged:
        return []
    shown = [
        tr("{spellings} as {label}", spellings=listed(own, 4), label=quoted(label))
        for label, own in [*merged.items()][:_SHOWN]
    ]
    shown += (
        [tr("the spellings of {n:,} more", n=len(merged) - _SHOWN)] if len(merged) > _SHOWN else []
    )
    text = clauses(shown)
    numbers = Frozen({"labels": [*merged], "spellings": [*merged.values()]})
    return [
        Finding(
            "normalized-labels",
            tr("Labels were normalized, reading {merges}.", merges=text),
            None,
            numbers,
        )
    ]
