"""The pieces of the page. They are plain data: importing them loads no Matplotlib or Jinja2."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from rocsolid.render.blocks import Grid, Section
from rocsolid.results.estimate import Estimate

if TYPE_CHECKING:
    from rocsolid.plot.gallery import Exhibit

HEADER = "header", ""  # The id and title of the chapter at the top of the page.
MOST_IN_DETAIL = 6  # Models. Of more, only the best have their own curves, matrices and slices.

# What a link asks for: a chapter's id or a panel's kind, then what that is of, such as a model.
Key: TypeAlias = tuple[str, ...]


class LegendLine(NamedTuple):
    """A line of a figure's legend.

    Attributes:
        colour, line, marker: Its swatch: a CSS colour, and Matplotlib's names of the other two.
        series: The name by which its curve can be picked, if it can.
    """

    text: str
    colour: str
    line: str
    marker: str
    series: str


class InlineSvg(NamedTuple):
    """A drawn figure. `axes` maps data to the SVG's points: x0, x1, left, right, then for y."""

    exhibit: "Exhibit"
    svg: str
    axes: str
    legend_title: str
    legend: Sequence[LegendLine]

    @property
    def key(self) -> Key:
        """Its kind, and its model or slicing column."""
        return self.exhibit.kind, self.exhibit.of or ""

    @property
    def title(self) -> str:
        """Its heading."""
        return self.exhibit.title


class Figures(NamedTuple):
    """A report's figures, and the counts that the page's script works from.

    Attributes:
        explorer: For the threshold control, if the page has one.
        classes: Each class's curve, where there is a score for each class.
        models: The models that have a colour, in the order of the colours.
    """

    drawn: Sequence[InlineSvg] = ()
    explorer: Mapping[str, Any] | None = None
    classes: Sequence[Mapping[str, Any]] = ()
    models: Sequence[str] = ()

    def of(self, *kinds: str) -> list[InlineSvg]:
        """The figures of these kinds, in this order."""
        return [one for kind in kinds for one in self.drawn if one.exhibit.kind == kind]

    @property
    def explored(self) -> list[str]:
        """The models that the threshold control is for."""
        return [one["name"] for one in self.explorer["models"]] if self.explorer else []


class Card(NamedTuple):
    """A section in a box.

    Attributes:
        footer: How many of its table's last rows sum up the others, and so are not sorted.
        ranked: Whether its table opens with a rank, so that the names are in the second column.
    """

    section: Section
    most_columns: int = 4
    key: Key = ()
    footer: int = 0
    ranked: bool = False

    @property
    def title(self) -> str:
        """Its heading."""
        return self.section.title

    @property
    def wide(self) -> bool:
        """Whether it has a table of over `most_columns`, and so takes the page's whole width."""
        grids = [block for block in self.section.blocks if isinstance(block, Grid)]
        return any(len(grid.rows[0]) > self.most_columns for grid in grids)


class Notice(NamedTuple):
    """A section in a box that stands out."""

    section: Section


class Point(NamedTuple):
    """A sentence that leads to its evidence.

    Attributes:
        tone: "failed", "passed", "warning" or "note".
        evidence: Where to link to. The first that the page has is taken.
        row: The name of the row there that it is about, if any.
    """

    text: str
    tone: str
    evidence: Sequence[Key]
    row: str = ""


class PointList(NamedTuple):
    """Points in a box. Its `look` is "failed", "passed" or "attention"."""

    title: str
    points: Sequence[Point]
    look: str


class Banner(NamedTuple):
    """The page's heading, with a line above it. The `rest` of it is in smaller type."""

    eyebrow: str
    heading: str
    rest: str
    note: str


class TileLine(NamedTuple):
    """One model's estimate on a tile, and the threshold that it is at, if any."""

    model: str
    estimate: Estimate
    threshold: str = ""


class Tile(NamedTuple):
    """One metric in large type, and what guessing would earn."""

    title: str
    readings: Sequence[TileLine]
    baseline: float | None = None


class Tiles(NamedTuple):
    """Tiles over a note."""

    tiles: Sequence[Tile]
    note: str


class MatrixCell(NamedTuple):
    """A cell of a confusion matrix.

    Attributes:
        share: Of its true class.
        name: "tp", "fp", "fn" or "tn", where there is a positive class.
        rows: Its most confident rows, if they are known.
    """

    text: str
    share: float
    name: str
    rows: Section | None


class MatrixTable(NamedTuple):
    """A confusion matrix, with recall and precision in its margins.

    Attributes:
        classes: Each one's name and the number of its colour.
        rule: The threshold that it was counted at, if any.
    """

    title: str
    model: str
    classes: Sequence[tuple[str, int]]
    cells: Sequence[Sequence[MatrixCell]]
    recall: Sequence[float]
    precision: Sequence[float]
    accuracy: float
    rule: str
    notes: Sequence[str]

    @property
    def key(self) -> Key:
        """Its kind and its model."""
        return "confusion", self.model


class Control(NamedTuple):
    """The threshold, the numbers at it, and the command that gives them."""


class Goals(NamedTuple):
    """The fields for a goal, costs and a prevalence."""


class ClassPicker(NamedTuple):
    """A list from which to pick the class whose curves stand out: each name by its number."""

    classes: Mapping[int, str]


class Terms(NamedTuple):
    """A list of terms, each with its text."""

    texts: Mapping[str, str]


class Row(NamedTuple):
    """Panels side by side, where there is room."""

    panels: Sequence["Panel"]


# The templates have a macro for each of these, under the class's name.
Panel: TypeAlias = (
    Card
    | Notice
    | PointList
    | Banner
    | Tiles
    | MatrixTable
    | Control
    | Goals
    | ClassPicker
    | Terms
    | InlineSvg
    | Row
)


class Chapter(NamedTuple):
    """Panels under a heading. Chapters of one `id` are joined, and an empty one is left out.

    Attributes:
        flows: Whether its panels are set in two columns, where there is room.
        fixed: Whether its numbers stay at the report's threshold and prevalence when the reader
            sets others, so that it has to say so.
        note: A sentence under the heading.
    """

    id: str
    title: str
    panels: Sequence[Panel]
    flows: bool = True
    fixed: bool = True
    note: str = ""
