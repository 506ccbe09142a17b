"""A rare label that nearly spells a common one, and so is likely a slip."""

import contextlib
import functools
import itertools
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocsolid.inputs.classes import check_labels
from rocsolid.inputs.front_door import CheckedRows
from rocsolid.inputs.labels import Labels
from rocsolid.results.errors import InputError, counted, option, quoted
from rocsolid.results.language import clauses, sentences, tr, trn
from rocsolid.results.report import Finding, warning

# How many times rarer a label must be, if it differs only in marks or case, and if in a letter.
_RARER_BY_MARKS, _RARER_BY_LETTER = 3, 10
_LONGEST = 60  # Of a longer label, only the end makes its keys.
_SERIES = 8  # More labels than this that are all alike are a series, and no slips.
_MOST_NAMED = 3
# Signs that tell classes apart, as in "A+", "C#" and "<=50K", are no marks; nor is a decimal point.
_MARKS = re.compile(
    r"(?<=[^\W\d])-(?=[^\W\d])|(?<!\d)[.,_\s]|[.,_\s](?!\d)|[;:!?'\"`/\\。、‘’“”\u200b-\u200f\ufeff]"
)
_MARKUP = re.compile(r"</?[a-z]+[^<>]*>|\x1b\[[0-9;]*m")  # HTML tags and a terminal's colours.
_WORD = re.compile(r"[^\W_]+")
_NOT_A_WORD = re.compile(r"[\W_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")  # The "A" of "classA" is a word.
_NUMERAL = re.compile(r"[ivx]+[a-d]?")


class Slip(NamedTuple):
    """A rare label, the common one that it nearly spells, and the first column that has it."""

    rare: str
    common: str
    rows: int
    common_rows: int
    column: Any

    def sentence(self, place: str) -> str:
        """The slip as prose, given where it first occurs."""
        rare, common = quoted(self.rare), quoted(self.common)
        rare = ascii(self.rare) if composed(rare) == composed(common) else rare
        return trn(
            "{rare} ({n:,} row, {place}) nearly spells {common} ({others})",
            "{rare} ({n:,} rows, first {place}) nearly spells {common} ({others})",
            self.rows,
            rare=rare,
            place=place,
            common=common,
            others=counted(self.common_rows, "row"),
        )


def folded(text: str) -> str:
    """Text whatever its case and Unicode form."""
    return text.lower() if text.isascii() else composed(composed(text).casefold())


def composed(text: str) -> str:
    """Text in its usual Unicode form: accents composed, and full-width letters plain."""
    return unicodedata.normalize("NFKC", text)


def look_alikes(labels: Iterable[str]) -> dict[tuple[str, str], int]:
    """The pairs of labels that are one slip apart, each with how much rarer a slip must be.

    Labels a letter apart are equal once a letter is dropped from one or both, so only those that
    share such a key are compared, and the time is linear.
    """
    every = list(labels)
    pairs = itertools.combinations(every, 2) if len(every) <= 4 else _sharing_a_key(every)
    return {pair: ratio for pair in pairs if (ratio := _likeness(*pair))}


def _sharing_a_key(labels: Sequence[str]) -> list[tuple[str, str]]:
    """A key is a polynomial hash of a label's letters and digits, whole or less one letter."""
    bare = [
        _NOT_A_WORD.sub("", _MARKUP.sub("", folded(label)))[-_LONGEST:] + " " for label in labels
    ]
    chars = np.array(bare).view(np.uint32).reshape(len(labels), -1)
    powers = np.full(chars.shape[1] + 1, 0x9E3779B97F4A7C15, np.uint64).cumprod()
    terms, moved_up = chars * powers[1:], (chars * powers[:-1]).cumsum(axis=1)
    keys = terms.cumsum(axis=1) - terms + moved_up[:, -1:] - moved_up
    is_letter = chars > ord("9")
    droppable = is_letter.copy()
    droppable[:, 1:-1] |= is_letter[:, :-2] & is_letter[:, 2:]  # A lone digit may be a slip too.
    droppable[:, 1:] &= chars[:, 1:] != chars[:, :-1]
    owners = np.concatenate([np.arange(len(labels)), droppable.nonzero()[0]])
    keys = np.concatenate([terms.sum(axis=1), keys[droppable]])
    order = keys.argsort()
    _, starts, sizes = np.unique(keys[order], return_index=True, return_counts=True)
    shared = (sizes > 1) & (sizes <= _SERIES)
    groups = (
        sorted(owners[order[start : start + size]].tolist())
        for start, size in zip(starts[shared].tolist(), sizes[shared].tolist(), strict=True)
    )
    pairs = {pair for group in groups for pair in itertools.combinations(group, 2)}
    return [(labels[a], labels[b]) for a, b in sorted(pairs) if a != b]


@functools.lru_cache(maxsize=256)
def _likeness(first: str, second: str) -> int:
    first, second = (folded(_HUMP.sub(" ", _MARKUP.sub("", own))) for own in (first, second))
    if _MARKS.sub("", first) == _MARKS.sub("", second) != "":
        return _RARER_BY_MARKS
    words = _WORD.findall(first), _WORD.findall(second)
    if len(words[0]) != len(words[1]) or _WORD.sub("", first) != _WORD.sub("", second):
        return 0
    odd = [pair for pair in zip(*words, strict=True) if pair[0] != pair[1]]
    return _RARER_BY_LETTER if len(odd) == 1 and _is_typo(*sorted(odd[0], key=len)) else 0


def _is_typo(short: str, long: str) -> bool:
    """Whether two words differ by a letter added, changed or swapped, in a way that means nothing.

    A number, a Roman numeral, a prefix as in "atypical", and a short word's letter all do mean.
    """
    if _NUMERAL.fullmatch(short) and _NUMERAL.fullmatch(long):
        return False
    at = next((at for at, char in enumerate(short) if char != long[at]), len(short))
    if len(short) < len(long):
        if long[:at] + long[at + 1 :] != short or not (long[at].isalpha() and short.isalpha()):
            return False
        doubled = at > 0 and long[at] == long[at - 1]
        return len(short) >= (2 if doubled else 4) and long != f"a{short}"
    if short[at + 1 :] == long[at + 1 :]:
        inside = 0 < at < len(long) - 1 and (short.isalpha() or long.isalpha())
        return len(long) >= 6 and (inside or (short + long).isalpha())
    swapped = short[:at] + short[at : at + 2][::-1] + short[at + 2 :]
    return swapped == long and len(long) >= 3 and long.isalpha()


def slips_among(
    pairs: Mapping[tuple[str, str], int],
    counts: Mapping[Any, Mapping[str, float]],
    known: Collection[Any] = (),
) -> list[Slip]:
    """The `look_alikes` of which one is rare, given each column's rows by label; rarest first.

    A label is no slip if it is `known` to be a class, or differs in a letter in several columns.
    """
    found: dict[str, Slip] = {}
    for pair, ratio in pairs.items():
        for rare, common in (pair, pair[::-1]):
            columns = [column for column, own in counts.items() if own.get(rare)]
            if not columns or rare in known or (len(columns) > 1 and ratio == _RARER_BY_LETTER):
                continue
            rows, others = (
                max(own.get(one, 0) for own in counts.values()) for one in (rare, common)
            )
            own = counts[columns[0]]
            if rows * ratio <= others:
                slip = Slip(
                    rare, common, int(own[rare]), int(own.get(common) or others), columns[0]
                )
                found[rare] = max(slip, found.get(rare, slip), key=lambda one: one.common_rows)
    return sorted(found.values(), key=lambda slip: (slip.rows / slip.common_rows, slip.rare))


class Slips(NamedTuple):
    """The slips in some rows, and where each of the first few is.

    Attributes:
        without: The option that leaves out the rows of the first, if there is one.
    """

    every: Sequence[Slip]
    places: Sequence[str]
    without: str = ""

    @staticmethod
    def named(every: Sequence[Slip]) -> Sequence[Slip]:
        """Those that need a place."""
        return every[:_MOST_NAMED]

    def _said(self) -> str:
        named = [slip.sentence(place) for slip, place in zip(self.every, self.places, strict=False)]
        more = len(self.every) - len(named)
        others = [trn("so does {n:,} more", "so do {n:,} more", more)] if more else []
        return sentences(
            tr("The label {slips}, but counts as another class.", slips=clauses(named + others)),
            tr("Correct it, or leave it out with {option}.", option=self.without)
            if self.without
            else tr("Correct it."),
        )

    def warnings(self) -> list[Finding]:
        """The warning that a report leads with, if there is a slip."""
        if not self.every:
            return []
        otherwise = tr(
            "If it is a class, list all the classes in {option}.", option=option("labels")
        )
        message = sentences(self._said(), otherwise)
        rare, common, rows, *_ = map(list, zip(*self.every, strict=True))
        return [warning("misspelt-label", message, labels=rare, resembles=common, rows=rows)]

    def explain(self, error: InputError) -> None:
        """Open a refusal with the slips, which may be its cause and need mending in any case."""
        if self.every:
            error.args = (f"{self._said()} {error}",)


@contextlib.contextmanager
def slips_explained(rows: CheckedRows, labels: Any = None) -> Iterator[None]:
    """Name any slip in a refusal that it may have caused."""
    try:
        yield
    except InputError as error:
        slips_in(rows, labels).explain(error)
        raise


def slips_in(rows: CheckedRows, labels: Any = None) -> Slips:
    """The slips in the true and predicted labels of arrays. Those in `labels` are classes."""
    columns = {
        name: values
        for name, values, _ in (rows.truth, *rows.predicted.values())
        if isinstance(values, Labels) and isinstance(values.classes[0], str)
    }
    pairs = look_alikes(dict.fromkeys(c for own in columns.values() for c in own.classes))
    if not pairs:
        return Slips((), ())
    counts = {
        name: dict(zip(own.classes, np.bincount(own.codes).tolist(), strict=True))
        for name, own in columns.items()
    }
    named = [name for own in rows.scores.values() for name in own.columns or ()]
    every = slips_among(pairs, counts, {*named, *(() if labels is None else check_labels(labels))})

    def place(slip: Slip) -> str:
        classes, codes = columns[slip.column]
        row = int(np.argmax(codes == classes.index(slip.rare)))
        at = row if rows.kept is None else int(rows.kept[row])
        return tr("at position {at} of {column}", at=at, column=slip.column)

    return Slips(every, [place(slip) for slip in Slips.named(every)])
