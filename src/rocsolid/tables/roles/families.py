"""Sets of columns with one for each class, such as p_cat and p_dog."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from rocsolid.tables.vocabulary import loose, splits


class Field(NamedTuple):
    """Where one role of one model is read from.

    Attributes:
        title: The column's name, or for a family its pattern, such as "p_{}".
        classes: For a family, the class of each column as its name spells it.
    """

    title: str
    columns: tuple[str, ...]
    classes: tuple[str, ...] = ()

    @classmethod
    def single(cls, name: str) -> "Field":
        """One column."""
        return cls(name, (name,))

    @property
    def model(self) -> str:
        """The name of the model that it belongs to."""
        if not self.classes:
            return self.title or "model"
        name = re.sub(r"[\s_.\-]*(\([^()]*\{\}\)|\[\{\}\]|\{\})[\s_.\-]*", "_", self.title).strip(
            "_. "
        )
        return name or "model"


def are_merged(names: Collection[str]) -> bool:
    """Whether two names differ as pandas' merge makes them: one ends in x, and the other in y.

    >>> are_merged(["score_x", "score_y"]), are_merged(["pred_x", "true_y"])
    (True, False)
    """
    stems = {name[:-1] for name in names}
    return sorted(name[-2:].lstrip("_.") for name in names) == ["x", "y"] and len(stems) == 1


def matching(pattern: str, names: Iterable[str]) -> Field:
    """The columns that fit a pattern, in which {} stands for a class."""
    before, _, after = pattern.partition("{}")
    fits = [
        n
        for n in names
        if n.startswith(before) and n.endswith(after) and len(n) > len(before + after)
    ]
    return Field(
        pattern, tuple(fits), tuple(name[len(before) : len(name) - len(after)] for name in fits)
    )


def _by_pattern(names: Iterable[str], classes: Collection[str] | None) -> dict[str, dict[str, str]]:
    """For each pattern, the class that each column has under it: one of `classes`, or any."""
    members: dict[str, dict[str, str]] = {}
    for name in names:
        for pattern, part in splits(name):
            if classes is None or loose(part) in classes:
                members.setdefault(pattern, {})[name] = part
    return members


def families(names: Iterable[str], classes: Collection[str]) -> list[Field]:
    """The patterns under which two or more columns are named after classes, largest first.

    A column belongs to one family at most.
    """
    members = _by_pattern(names, classes)
    found: list[Field] = []
    taken: set[str] = set()
    for pattern, parts in sorted(members.items(), key=lambda item: (-len(item[1]), len(item[0]))):
        if len(parts) > 1 and taken.isdisjoint(parts):
            found.append(Field(pattern, tuple(parts), tuple(parts.values())))
            taken |= parts.keys()
    return found


def patterns(names: Iterable[str]) -> Mapping[str, Field]:
    """Every pattern that two or more columns fit, whatever their classes."""
    members = _by_pattern(names, None)
    return {
        p: Field(p, tuple(m), tuple(m.values()))
        for p, m in members.items()
        if len(m) > 1 and p != "{}"
    }


def named_class(name: str, classes: Collection[str]) -> tuple[str, str] | None:
    """The pattern and the one class that a column is named after, if there is just one."""
    found = [(pattern, part) for pattern, part in splits(name) if loose(part) in classes]
    longest = max(found, key=lambda pair: len(pair[1]), default=None)
    return longest if longest and all(part in longest[1] for _, part in found) else None
