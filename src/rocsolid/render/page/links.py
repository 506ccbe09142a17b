"""The ids of a page's panels, and where a link that asks for some evidence leads."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rocsolid.render.page.layout import Chapter, Key, Panel, Row


class Target(NamedTuple):
    """A chapter or a panel."""

    id: str
    title: str


class Links:
    """Everything on a page that can be linked to. A key also answers to its beginnings."""

    def __init__(self, chapters: Iterable[Chapter]) -> None:
        self._ids: dict[int, str] = {}
        self._targets: dict[Key, Target] = {}
        for chapter in chapters:
            self._targets[chapter.id,] = Target(chapter.id, chapter.title)
            for number, panel in enumerate(_flattened(chapter.panels), 1):
                self._ids[id(panel)] = name = f"{chapter.id}-{number}"
                key = getattr(panel, "key", ())
                for length in range(1, len(key) + 1):
                    self._targets.setdefault(
                        key[:length], Target(name, getattr(panel, "title", ""))
                    )

    def id_of(self, panel: Panel) -> str:
        """A panel's id."""
        return self._ids[id(panel)]

    def to(self, evidence: Sequence[Key]) -> Target | None:
        """The first of these that the page has."""
        return next((self._targets[key] for key in evidence if key in self._targets), None)


def _flattened(panels: Iterable[Panel]) -> Iterator[Panel]:
    for panel in panels:
        yield from _flattened(panel.panels) if isinstance(panel, Row) else [panel]
