"""The look that the figures share."""

from collections.abc import Sequence
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes

from rocsolid.plot.lettering import letter, name

# Okabe and Ito's colours, which stay apart under every common colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
MUTED = "#777777"
SIZE = (4.8, 4.4)
CHOSEN = "chosen"  # The id of whatever marks the chosen threshold.
_DASHES = ("-", (0, (5, 1.5)), (0, (1.2, 1.2)), (0, (5, 1.5, 1.2, 1.5)))


def ink() -> Any:
    """The colour of text, which follows the user's Matplotlib style."""
    return rcParams["text.color"]


def stroke(number: int, width: float = 1.7) -> dict[str, Any]:
    """The colour and dashes of a series. Both vary, so that print in grey keeps them apart."""
    dashes = _DASHES[(number + number // 12) % len(_DASHES)]
    return {"color": COLOURS[number % len(COLOURS)], "linestyle": dashes, "linewidth": width}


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
    ax: Axes, entries: Sequence[tuple[Any, str]], where: str | None, title: str = ""
) -> None:
    """A legend at `where` if it is small; otherwise, or for None, under the axes."""
    if not entries:
        return
    handles, texts = zip(*entries, strict=True)
    inside = where is not None and len(entries) <= 4 and max(map(len, texts)) <= 42
    place: dict[str, Any] = {"loc": where, "framealpha": 0.85, "edgecolor": "none"}
    if not inside:
        place = {
            "loc": "upper center",
            "bbox_to_anchor": (0.5, 0),
            "borderaxespad": 4.2,
            "frameon": False,
        }
        place["ncols"] = max(1, min(len(entries), 56 // (max(map(len, texts)) + 6)))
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
    for artist, text in zip(box.get_texts(), texts, strict=True):
        letter(artist, text)


def entry(title: str, text: str) -> str:
    """A legend's line: a name, if there is one, and its number."""
    return f"{name(title)}: {text}" if title else text
