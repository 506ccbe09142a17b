"""The look that the figures share."""

import re
from collections.abc import Sequence
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes

from rocsolid.plot.lettering import BrowserFigure, letter, name
from rocsolid.results.language import labelled, tr, translated
from rocsolid.results.text import percent, width

# For models: Okabe and Ito's colours, which stay apart under every common colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
# For classes. The first two are the negative and the positive class of a single score.
CLASS_COLOURS = (
    *("#8f8a2b", "#8445c9", "#8c564b", "#2b8a9c", "#b5179e"),
    *("#5fa815", "#4a4fd0", "#b08968", "#52796f", "#9d8ad9"),
)
MUTED, WRONG = "#777777", "#d1244b"
SIZE = (4.8, 4.4)
LETTER = 0.07  # About how many inches a letter of a name takes.
# The ids by which the page finds the chosen threshold's mark, a series' artists, and the notes
# that are wrong once it has zoomed in.
CHOSEN, SERIES, UNZOOMED = "chosen", "series", "unzoomed"
_DASHES = ("-", "--", ":", "-.")


def ink() -> Any:
    """The colour of text, which follows the user's Matplotlib style."""
    return rcParams["text.color"]


def stroke(number: int, width: float = 1.7) -> dict[str, Any]:
    """The colour and dashes of a series. Both vary, so that print in grey keeps them apart."""
    dashes = _DASHES[(number + number // 12) % len(_DASHES)]
    return {
        "color": COLOURS[number % len(COLOURS)],
        "linestyle": dashes,
        "linewidth": width,
        "gid": f"{SERIES}-{number}",
    }


def class_stroke(number: int, place: int, width: float = 1.4) -> dict[str, Any]:
    """The same for a class. Its colour is its own, and its dashes follow its place in a legend."""
    colour = CLASS_COLOURS[number % len(CLASS_COLOURS)]
    return stroke(place, width) | {"color": colour, "gid": f"{SERIES}-class{number}"}


def band_opacity(band: bool | None, models: int) -> float:
    """That of the bands of so many models, or 0 for none."""
    if band or (band is None and models <= 2):
        return 0.16 if models == 1 else 0.1
    return 0


def shade(ax: Axes, x: Any, low: Any, high: Any, look: dict[str, Any], alpha: float) -> None:
    """The band round a line that has this look."""
    ax.fill_between(x, low, high, color=look["color"], gid=look["gid"], alpha=alpha, linewidth=0)


def axes(ax: Axes | None, size: tuple[float, float] = SIZE) -> Axes:
    """The user's Axes, or those of a new figure."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def frame(ax: Axes, x: str, y: str, unit: str = "") -> None:
    """Label the axes and quieten the rest. Those named in `unit` run from 0 to 1."""
    letter(ax.set_xlabel(""), x)
    letter(ax.set_ylabel(""), y)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(color=MUTED, labelsize=9, length=3)
    ax.grid(True, color=MUTED, alpha=0.16, linewidth=0.6)
    ax.set_axisbelow(True)
    if "x" in unit:
        ax.set_xlim(-0.015, 1.015)
    if "y" in unit:
        ax.set_ylim(-0.015, 1.015)


def guide(ax: Axes, x: Any, y: Any) -> Any:
    """A line to judge the others by, such as that of chance."""
    return ax.plot(x, y, color=MUTED, linewidth=0.9, linestyle=(0, (4, 3)), zorder=1.5)[0]


def legend(
    ax: Axes, entries: Sequence[tuple[Any, str]], where: str | None, title: str = "", **look: Any
) -> None:
    """A legend at `where` if it is small or has a `look` of its own; otherwise under the axes."""
    if not entries:
        return
    if isinstance(ax.figure, BrowserFigure):
        ax.figure.legend_title, ax.figure.legend_entries = title, entries
        return
    handles, texts = zip(*entries, strict=True)
    longest = max(width(translated(text)) for text in texts)
    place: dict[str, Any] = {"loc": where, "framealpha": 0.85, "edgecolor": "none"} | look
    if not look and (where is None or len(entries) > 4 or longest > 42):
        place = {
            "loc": "upper center",
            "bbox_to_anchor": (0.5, 0),
            "borderaxespad": 4.2,
            "frameon": False,
            "ncols": max(1, min(len(entries), 56 // (longest + 6))),
        }
    # The text is set afterwards, since Matplotlib hides a label that starts with an underscore.
    box = ax.legend(
        handles,
        ["-"] * len(texts),
        fontsize=8.5,
        title=title or None,
        title_fontsize=8.5,
        alignment="left",
        labelspacing=0.35,
        **place,
    )
    for artist, text in zip([box.get_title(), *box.get_texts()], [title, *texts], strict=True):
        letter(artist, text)


def entry(title: str, text: str) -> str:
    """A legend's line: a name, if there is one, and its number."""
    return labelled(name(title), text) if title else text


def with_level(title: str, level: float) -> str:
    """The title of an axis along which intervals lie."""
    return tr("{title}, with {level} interval", title=title, level=percent(level))


def folded(title: str, most: int) -> str:
    """A title, broken at its last comma if it is wider than `most`."""
    text = str(translated(title))
    return text if width(text) <= most else re.sub("(.*)(,(?= )|，) ?", r"\1\2\n", text, count=1)
