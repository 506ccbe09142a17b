"""The confusion matrix, with recall and precision in its margins."""

from typing import Any, Literal, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.ticker import FixedLocator

from rocsolid.plot import style
from rocsolid.plot.lettering import label_ticks, letter, name, translating
from rocsolid.plot.series import Evaluated, evaluation_of, one_model
from rocsolid.plot.sources import MatrixSource
from rocsolid.results.errors import InputError, check_choice, check_count
from rocsolid.results.language import Language, tr
from rocsolid.results.text import amount, decimal, plain, width
from rocsolid.results.types import Array
from rocsolid.summaries.confusion import Confusion
from rocsolid.summaries.multilabel import MultilabelConfusion
from rocsolid.summaries.summary import Summary, state_of

_MOST_CLASSES = 100
_LEAST_POINTS = 6.5  # The height of a row whose label can still be read.
_DEEPEST = 0.6  # Text stays readable on this much colour, on a light page and on a dark one.


def matrix_size(classes: int) -> tuple[float, float]:
    """A figure size that gives each class room."""
    side = float(
        np.clip(2.6 + 0.42 * classes, 4.4, 8.5)
        if classes <= 45
        else 3 + 0.115 * min(classes, _MOST_CLASSES)
    )
    return side + 0.4, side


@translating
def confusion(
    source: MatrixSource,
    *,
    ax: Axes | None = None,
    model: str | None = None,
    normalize: Literal["row", "column", "total"] | None = None,
    max_classes: int = _MOST_CLASSES,
    lang: Language | None = None,
) -> Axes:
    """A confusion matrix: rows are the truth. A cell's shade is its share of its true class.

    Parameters
    ----------
    source : Report, Confusion or MultilabelConfusion
        Multilabel rows show each label's four counts.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    model : str, optional
        The model to show, if the report has several.
    normalize : {"row", "column", "total"}, optional
        Print shares of this in place of counts.
    max_classes : int, default 100
        Beyond this many, or as many as fit the Axes, those with the most errors are shown.
    lang : {"en", "zh"}, optional
        The language. By default a Report's own, or else English.

    Returns
    -------
    Axes
        Those drawn on.

    Examples
    --------
    >>> import rocsolid as rs
    >>> matrix = rs.confusion(["a", "b", "b", "c"], ["a", "b", "c", "c"])
    >>> rs.plot.confusion(matrix, normalize="row").get_ylabel()
    'True class'
    """
    summary = (
        evaluation_of(source).confusion(one_model(source, model))
        if isinstance(source, Evaluated)
        else source
    )
    if not isinstance(summary, Confusion | MultilabelConfusion):
        raise InputError(
            f"Cannot draw a {type(source).__name__}. Give a Confusion, such as sweep.at(0.5), "
            "or a Report."
        )
    if normalize is not None:
        check_choice("normalize", normalize, ("row", "column", "total"))
    if isinstance(source, Evaluated):  # Subset accuracy does not follow from the matrices.
        accuracy = decimal(source.get("accuracy", model=one_model(source, model)).value, 2)
    else:
        accuracy = decimal(summary.accuracy(), 2)
    ax = style.axes(ax, matrix_size(len(summary.labels)))
    room = 72 / ax.figure.dpi * min(ax.bbox.width, ax.bbox.height)
    longest = 22 if room > 400 else 14
    room -= max(5 * min(max(width(str(label)) for label in summary.labels), longest) - 40, 0)
    table = summary.per_class("precision", "recall")
    count = min(
        len(table), check_count("max_classes", max_classes), max(int(room / _LEAST_POINTS) - 2, 2)
    )
    shown = most_wrong(summary, count)
    names = [name(summary.labels[at], longest) for at in shown]
    if isinstance(summary, Confusion):
        weights = state_of(summary).submatrix(shown)
        whole = {
            "row": table.support[shown, None],
            "column": (table.tp + table.fp)[shown],
            "total": table.support.sum(),
        }
        columns, right = names, np.eye(count, dtype=bool)
    else:
        tn, fp, fn, tp = (table[key][shown] for key in ("tn", "fp", "fn", "tp"))
        weights = np.c_[tp, fn, fp, tn]
        right = np.tile([True, False, False, True], (count, 1))
        whole = {
            "row": np.c_[tp + fn, tp + fn, fp + tn, fp + tn],
            "column": np.c_[tp + fp, fn + tn, tp + fp, fn + tn],
            "total": weights.sum(axis=1, keepdims=True),
        }
        columns = [tr("found"), tr("missed"), tr("false alarm"), tr("rightly absent")]
    with np.errstate(invalid="ignore"):
        shares = weights / whole["row"]
        values = weights / whole[normalize] if normalize else weights
    _paint(ax, np.nan_to_num(shares), right)
    texts = [
        [
            "" if not value and count > 4 else decimal(value, 2) if normalize else amount(value)
            for value in row
        ]
        for row in values.tolist()
    ]
    recall, precision = (
        [decimal(value, 2) for value in table[key][shown].tolist()]
        for key in ("recall", "precision")
    )
    if isinstance(summary, Confusion):
        texts = [[*row, own] for row, own in zip(texts, recall, strict=True)]
        texts.append([*precision, accuracy])
        _letter_cells(
            ax,
            texts,
            [*names, tr("precision")],
            [*columns, tr("recall")],
            weights.shape,
            room,
            tr("accuracy"),
        )
        titles = tr("Predicted class"), tr("True class")
    else:
        texts = [[*row, r, p] for row, r, p in zip(texts, recall, precision, strict=True)]
        _letter_cells(
            ax, texts, names, [*columns, tr("recall"), tr("precision")], weights.shape, room, ""
        )
        titles = tr("Outcome (subset accuracy {value})", value=accuracy), tr("Label")
    letter(ax.set_xlabel(""), titles[0])
    letter(ax.set_ylabel(""), titles[1])
    if count < len(table):
        letter(
            ax.set_title("", fontsize=10),
            tr("The {n} classes with the most errors, of {of:,}", n=count, of=len(table)),
        )
    return ax


def most_wrong(summary: Confusion | MultilabelConfusion, count: int) -> Array:
    """The places of the classes with the most errors, in the order that classes are shown in."""
    table = summary.per_class("precision", "recall")
    shown = np.array(state_of(cast(Summary[Any], summary)).schema.shown())
    worst = np.argsort(-(table.fp + table.fn), kind="stable")[:count]
    return np.asarray(shown[np.isin(shown, worst)])


def _paint(ax: Axes, shares: Array, right: Array) -> None:
    """Right answers in grey and mistakes in red. The root lets small mistakes show."""
    colours = np.where(right[..., None], to_rgb(style.MUTED), to_rgb(style.WRONG))
    deepest = _DEEPEST if len(shares) <= 25 else 1.0
    image = np.dstack(
        [colours, deepest * (0.15 * (shares > 0) + 0.85 * np.sqrt(shares.clip(0, 1)))]
    )
    ax.imshow(image, aspect="auto", interpolation="none")


def _letter_cells(
    ax: Axes,
    texts: list[list[str]],
    rows: list[str],
    columns: list[str],
    inner: tuple[int, ...],
    room: float,
    corner: str,
) -> None:
    cell_width, cell_height = room / len(columns), room / len(rows)
    fitting = min(
        11.0,
        0.75 * cell_height,
        1.45 * cell_width / max(len(text) for row in texts for text in row),
    )
    margin_size = float(np.clip(0.75 * min(cell_width, cell_height), 5.5, 9))
    for y, row in enumerate(texts):
        for x, text in enumerate(row):
            in_margin = y >= inner[0] or x >= inner[1]
            if y >= inner[0] and x >= inner[1]:
                roomy = fitting >= 9 and cell_width > 45
                total = ax.text(
                    x if roomy else x - 0.3,
                    y if roomy else y - 0.3,
                    "",
                    ha="center" if roomy else "left",
                    va="center" if roomy else "top",
                    fontsize=min(max(fitting, 7), 9),
                    fontweight="bold",
                )
                letter(total, f"{plain(corner)}\n{text}")
            elif text and fitting >= 5.5:
                ax.text(
                    x,
                    y,
                    text,
                    ha="center",
                    va="center",
                    fontsize=fitting,
                    fontstyle="italic" if in_margin else "normal",
                )
            elif in_margin:
                ax.text(
                    x,
                    y,
                    text,
                    ha="center",
                    va="center",
                    fontsize=margin_size,
                    rotation=90 * (y >= inner[0]),
                )
    # Where cells are too small for numbers, the margins are widened to hold theirs.
    extra = 0 if fitting >= 5.5 else 10 / cell_width
    for artist in ax.texts if extra else ():
        left, top = artist.get_position()
        past = left > inner[1] - 0.5, top > inner[0] - 0.5
        artist.set_position((left + extra * past[0], top + extra * past[1]))
    ax.set(xlim=(-0.5, len(columns) - 0.5 + 2 * extra), ylim=(len(rows) - 0.5 + 2 * extra, -0.5))
    slanted = (
        0.6 * margin_size * max(width(plain(one)) for one in columns[: inner[1]]) > cell_width
        or cell_width < 22
    )
    turn: dict[str, Any] = {
        "rotation": 45 if cell_width > 14 else 90,
        "ha": "right",
        "va": "center" if cell_width <= 14 else "top",
        "rotation_mode": "anchor",
    }
    label_ticks(ax.xaxis, columns, fontsize=margin_size, **(turn if slanted else {}))
    label_ticks(ax.yaxis, rows, fontsize=margin_size)
    for axis, count in ((ax.xaxis, inner[1]), (ax.yaxis, inner[0])):
        places = np.arange(len(axis.get_ticklocs()))
        axis.set_major_locator(FixedLocator((places + extra * (places >= count)).tolist()))
    ax.axvline(inner[1] - 0.5, color=style.MUTED, linewidth=0.8)
    ax.axhline(inner[0] - 0.5, color=style.MUTED, linewidth=0.8)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    ax.grid(False)
