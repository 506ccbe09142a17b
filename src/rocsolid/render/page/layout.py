"""The pieces of the page. They are plain data: importing them loads no Matplotlib or Jinja2."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from rocsolid.render.blocks import Grid, Section
from rocsolid.results.estimate import Estimate
from rocsolid.results.types import Label

if TYPE_CHECKING:
    from rocsolid.plot.gallery import Exhibit

HEADER = "header", ""  # The id and title of the chapter at the top of the page.


class InlineSvg(NamedTuple):
    """A drawn figure. `axes` maps data to the SVG's points: x0, x1, left, right, then for y."""

    exhibit: "Exhibit"
    svg: str
    axes: str


class Figures(NamedTuple):
    """A report's figures, and the counts behind the threshold control if the page has one."""

    drawn: Sequence[InlineSvg]
    explorer: Mapping[str, Any] | None

    def of(self, *kinds: str) -> list[InlineSvg]:
        """The figures of these kinds, in this order."""
        return [one for kind in kinds for one in self.drawn if one.exhibit.kind == kind]


class Card(NamedTuple):
    """A section in a box."""

    section: Section
    most_columns: int = 4

    @property
    def wide(self) -> bool:
        """Whether it has a table of over `most_columns`, and so takes the page's whole width."""
        grids = [block for block in self.section.blocks if isinstance(block, Grid)]
        return any(len(grid.rows[0]) > self.most_columns for grid in grids)


class Notice(NamedTuple):
    """A section in a box with a coloured edge. `tone` is "good", "bad" or nothing."""

    section: Section
    tone: str = ""


class Banner(NamedTuple):
    """The page's heading, with a line above it and perhaps a note below."""

    eyebrow: str
    heading: str
    note: str


class Tile(NamedTuple):
    """One metric in large type: its estimate by model, and what guessing would earn."""

    title: str
    estimates: Mapping[str, Estimate]
    baseline: float | None


class Tiles(NamedTuple):
    """A row of tiles over a note."""

    tiles: Sequence[Tile]
    names_models: bool
    note: str


class Curves(NamedTuple):
    """Figures that follow the threshold control, smaller ones below, and the two classes."""

    main: Sequence[InlineSvg]
    minor: Sequence[InlineSvg]
    negative: Label
    positive: Label | None


class Terms(NamedTuple):
    """A list of terms, each with its text."""

    texts: Mapping[str, str]


# page.html has a macro for each of these, under the class's name.
Panel: TypeAlias = Card | Notice | Banner | Tiles | Curves | Terms | InlineSvg


class Chapter(NamedTuple):
    """Panels under a heading. Chapters of one `id` are joined, and an empty one is left out.

    Attributes:
        flows: Whether its panels are set in two columns, where there is room.
    """

    id: str
    title: str
    panels: Sequence[Panel]
    flows: bool = True
