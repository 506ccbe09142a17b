"""Turn what is nested in a JSON record into columns."""

import functools
import itertools
import re
from collections.abc import Collection, Sequence
from typing import Any

from rocsolid.results.errors import InputError
from rocsolid.tables.cells.numbers import is_number
from rocsolid.tables.vocabulary import parse_name

Record = dict[str, Any]

_DEPTH = 20
_IN_LIST = re.compile(r"\.[0-9]+\.")
_ITEMS = 8  # Of a list of records, unless the user names a later one.


class Flattener:
    """Gives a record's columns. `first` are the table's first records.

    >>> flat = Flattener("a.json", [], ())
    >>> flat({"p": [{"class": "a", "prob": 0.75}, {"class": "b", "prob": 0.25}]}, "line 1")
    {'p.prob.a': 0.75, 'p.prob.b': 0.25}
    >>> flat({"judge": {"votes": [{"for": "a"}]}}, "line 2")
    {'judge.votes': [{'for': 'a'}], 'judge.votes.0.for': 'a'}
    """

    def __init__(self, name: str, first: Sequence[Any], requested: Collection[str]) -> None:
        self._name, self._items, self._named = name, 0, dict[str, set[int]]()
        self._requested = requested
        for column in requested:
            for match in re.finditer(r"\.([0-9]{1,9}|\{\})(?=\.)", column):
                places = range(_ITEMS) if match[1] == "{}" else [int(match[1])]
                self._named.setdefault(column[: match.start()], set()).update(places)
        # For each list, the sets of names that it gave scores to.
        self._seen: dict[str, set[frozenset[str]]] = {}
        # For each list of scores and each list beside it, the sets of names that the second held.
        self._beside: dict[tuple[str, str], set[frozenset[Any] | None]] = {}
        self._learning = True
        records = [record for record in first if isinstance(record, dict)]
        for record in records:
            self(record, "a record")
        self._learning = False
        self._beside = {k: own for k, own in self._beside.items() if len(own) == 1 and any(own)}
        # Beside a truth and a prediction, lists are asides such as retrieved passages, and their
        # items would be rivals to both. They are then columns only if they are named.
        names = [parse_name(key) for record in records[:1] for key in self(record, "a record")]
        outputs = [name.has("pred", "score", "confidence") for name in names]
        truths = (n.has("true", "label") and not out for n, out in zip(names, outputs, strict=True))
        self._items = 0 if any(outputs) and any(truths) else _ITEMS

    def __call__(self, record: Any, place: str, prefix: str = "") -> Record:
        if not isinstance(record, dict) or prefix.count(".") > _DEPTH:
            raise InputError(
                f'{self._name}, {place} is not a record of named values, such as {{"label": 1}}.'
            )
        flat: Record = {}
        for key, value in self._paired(record, prefix).items():
            name = f"{prefix}{key}"
            if isinstance(value, dict) and not {"type", "values"} <= value.keys():
                flat |= self(value, place, f"{name}.")
            elif not (isinstance(value, list) and value and isinstance(value[0], dict)):
                flat[name] = value
            else:
                scores = self._class_scores(name, value)
                flat |= {f"{name}.{own}": score for own, score in scores.items()} or {name: value}
                shown = range(0 if scores or _IN_LIST.search(prefix) else self._items)
                for at in sorted({*shown, *self._named.get(name, ())}):
                    if at < len(value) and isinstance(value[at], dict):
                        flat |= self._item(value[at], place, f"{name}.{at}.")
        return flat

    def _paired(self, record: Record, prefix: str) -> Record:
        """The record, with its scores by class where a list beside them names each one's class.

        Such a list holds the same names in every row, as the labels of a row would not.
        """
        if not (self._learning or self._beside):
            return record
        lists = {key: own for key, own in record.items() if isinstance(own, list) and len(own) > 1}
        scored = [key for key in lists if parse_name(key).has("score", "confidence")][:_ITEMS]
        for scores, classes in itertools.product(scored, [k for k in lists if k not in scored]):
            pair, names = (prefix + scores, classes), _names_in(classes, lists[classes])
            if len(lists[scores]) != len(lists[classes]):
                names = None
            if self._learning:
                self._beside.setdefault(pair, set()).add(names)
            elif names and self._beside.get(pair) == {names} and pair[0] not in self._requested:
                by_class = dict(zip(map(str, lists[classes]), lists[scores], strict=True))
                return {key: own for key, own in record.items() if key != classes} | {
                    scores: by_class
                }
        return record

    def _item(self, record: Record, place: str, prefix: str) -> Record:
        """The columns of a record in a list. Lists within it are columns only if they are named."""
        found = self(record, place, prefix).items()
        return {k: own for k, own in found if not isinstance(own, list) or k in self._requested}

    def _class_scores(self, name: str, items: Sequence[Any]) -> Record:
        """By names such as "prob.cat", the scores of a list that has a record for each class.

        Either a key says that they are classes, or the first rows all list the same ones.
        """
        keys = _class_and_score(tuple(items[0])) if len(items) > 1 else None
        if keys is None:
            return {}
        label, score = keys
        found = {
            f"{score}.{item[label]}": item[score]
            for item in items
            if isinstance(item, dict)
            and item.keys() == items[0].keys()
            and not isinstance(item[label], list | dict)
            and (isinstance(item[score], float | None) or is_number(str(item[score])))
        }
        if self._learning:
            self._seen.setdefault(name, set()).add(frozenset(found))
        classes = parse_name(label).has("label") or len(self._seen.get(name, ())) == 1
        return found if classes and len(found) == len(items) else {}


def _names_in(key: str, items: Sequence[Any]) -> frozenset[Any] | None:
    """The distinct classes in a list. A 0 beside a 1 is more likely a one-hot truth."""
    if not all(type(item) in (str, int) for item in items) or len({*items}) < len(items):
        return None
    return None if {*items} == {0, 1} and parse_name(key).is_role else frozenset(items)


@functools.lru_cache(maxsize=1024)
def _class_and_score(keys: tuple[str, ...]) -> tuple[str, str] | None:
    """The keys of a class and of its score, if any others only number the class."""
    scores = [key for key in keys if parse_name(key).has("score", "confidence")]
    others = [key for key in keys if key not in scores]
    numbering = [key for key in others if re.search("(?i)(id|idx|index|rank)$", key)]
    naming = [key for key in others if key not in numbering] or others
    if not scores or len(naming) != 1:
        return None
    return naming[0], min(scores, key=lambda key: parse_name(key).has("raw"))
