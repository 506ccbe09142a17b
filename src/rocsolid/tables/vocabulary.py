"""What a column's name says about it. The words themselves are in vocabulary.toml."""

import functools
import itertools
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rocsolid.inputs.spelling import folded

_WORDS = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))
ERRORS = frozenset(_WORDS["cells"]["errors"])
MISSING = frozenset(_WORDS["cells"]["missing"]) | ERRORS
TOTAL = frozenset(_WORDS["cells"]["total"])
_TOPICS = {topic: frozenset(words) for topic, words in _WORDS["topics"].items()}
TRAINING, HELD_OUT = _TOPICS["training"], _TOPICS["held_out"]
OF_ERRORS = {how: frozenset(words) for how, words in _WORDS["of_errors"].items()}
KEYS = {role: frozenset(names) for role, names in _WORDS["keys"].items()}
MEAN = frozenset(_WORDS["cells"]["mean"])

_KINDS: dict[str, set[str]] = {}
for _kind, _members in _WORDS["columns"].items():
    for _word in _members:
        _KINDS.setdefault(_word, set()).add(_kind)

# Chinese and Japanese have no spaces, so their known words are looked for anywhere, longest first.
_WIDE = "|".join(sorted((word for word in _KINDS if not word.isascii()), key=len, reverse=True))
_LETTER = r"[a-zß-öø-ÿ]"
_TOKEN = re.compile(
    rf"{_WIDE}|[A-Z]+(?!{_LETTER})|[A-ZÀ-Þ]?{_LETTER}+|[0-9]+|(?:(?!{_WIDE})[^\W_a-zA-Z0-9])+"
)
_LONGEST = 12  # Names of more words than this are prose, and are not taken apart.


class ParsedName(NamedTuple):
    """The kinds of the known words in a name, its other words, and the topics of all."""

    kinds: frozenset[str]
    extra: tuple[str, ...]
    topics: frozenset[str]

    def has(self, *kinds: str) -> bool:
        """Whether the name has a word of any of these kinds."""
        return not self.kinds.isdisjoint(kinds)

    @property
    def is_role(self) -> bool:
        """Whether the name speaks of the truth, a prediction or a score."""
        return self.has("true", "label", "pred", "score", "confidence")

    @property
    def is_attribute(self) -> bool:
        """Whether it describes a case, as sex and region do."""
        return "attribute" in self.topics and not self.is_role

    def is_just(self, topic: str) -> bool:
        """Whether it names a topic and nothing else, as "patient_no" does and "patient_age" not."""
        known = _TOPICS[topic] | _TOPICS["numbering"]
        return topic in self.topics and not self.is_role and known.issuperset(self.extra)


def words_of(text: str) -> list[str]:
    """The words of a name or a short cell, in lower case."""
    return [word.casefold() for word in _TOKEN.findall(text[:200])]


@functools.lru_cache(maxsize=1 << 16)
def parse_name(name: str) -> ParsedName:
    """Read a name.

    >>> sorted(parse_name("PredictedProb_v2").kinds), parse_name("猫-预测置信度").extra
    (['pred', 'score'], ('猫',))
    """
    words = words_of(name)
    kinds = frozenset(kind for word in words for kind in _KINDS.get(word, ()))
    topics = frozenset(topic for topic, own in _TOPICS.items() if not own.isdisjoint(words))
    return ParsedName(kinds, tuple(word for word in words if word not in _KINDS), topics)


def splits(name: str) -> Iterator[tuple[str, str]]:
    """Each way to read part of a name as a class: a pattern with {} for it, and the part."""
    spans = [match.span() for match in _TOKEN.finditer(name[:200])]
    if len(spans) > _LONGEST:
        spans = spans[:3] + spans[-3:]
    starts = {0, *(start for start, _ in spans)}
    starts |= {start - 1 for start in starts if start and name[start - 1] in "-<>+"}
    stops = {len(name), *(stop for _, stop in spans)}
    for start, stop in itertools.product(sorted(starts), sorted(stops, reverse=True)):
        if start < stop:
            yield f"{name[:start]}{{}}{name[stop:]}", name[start:stop]


def loose(text: str) -> str:
    """A class's name without what exporters change in a header: case, form, spaces and dots."""
    whole = re.sub(r"^(-?\d+)\.0+$", r"\1", folded(text).strip())
    return re.sub(r"(?<=\w)[\s_.\-]+(?=\w)", " ", whole)
