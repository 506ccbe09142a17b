"""Put users' text on a figure: never as mathematics, and in a font that has its characters."""

import functools
import os
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FixedFormatter

from rocsolid.results.text import plain, shorten

# The files of fonts that cover Chinese, Japanese and Korean, on Linux, Windows and macOS.
_CJK_FILES = re.compile(
    r"NotoSans(CJK|SC|TC|JP)(?!.*(Bold|Light|Thin|Black|Medium))|SourceHanSans.*Regular|wqy-|DroidSansFallback"
    r"|msyh\.|simhei|PingFang|Hiragino Sans GB|STHeiti|Arial Unicode",
    re.IGNORECASE,
)


class BrowserFigure(Figure):
    """A figure whose text a browser will set, in fonts of its own."""


@functools.cache
def _cjk_font() -> str | None:
    paths = sorted(font_manager.findSystemFonts())
    return next((path for path in paths if _CJK_FILES.search(os.path.basename(path))), None)


@functools.cache
def _say_which_font() -> None:
    warnings.warn(
        "No installed font has all the characters of these names, so the figures show their codes. "
        "For Chinese, Japanese or Korean, install Noto Sans CJK (fonts-noto-cjk).",
        stacklevel=1,
    )


def _lacking(path: Any, text: str) -> set[str]:
    font = font_manager.get_font(path)
    return {char for char in text if char != "\n" and not font.get_char_index(ord(char))}


def name(value: object, most: int = 24) -> str:
    """A user's name for something, safe and short enough for a figure."""
    return shorten(plain(value), most)


def distinct_names(values: Iterable[str], most: int = 30) -> dict[str, str]:
    """The `name` of each. Those that would read alike are numbered by their place, from 1."""
    short = {value: name(value, most) for value in values}
    uses = Counter(short.values())
    return {
        value: text if uses[text] == 1 else f"{text} #{place}"
        for place, (value, text) in enumerate(short.items(), 1)
    }


def letter(artist: Text, text: str) -> None:
    """Make a Text show just this."""
    artist.set_parse_math(False)
    artist.set_usetex(False)
    own = font_manager.findfont(artist.get_fontproperties())
    if not text.isascii() and (lacking := _lacking(own, text)):
        if (wide := _cjk_font()) and len(fewer := _lacking(wide, text)) < len(lacking):
            artist.set_fontproperties(
                font_manager.FontProperties(fname=wide, size=artist.get_fontsize())
            )
            lacking = fewer
        if lacking and not isinstance(artist.get_figure(), BrowserFigure):
            _say_which_font()
            text = "".join(ascii(char)[1:-1] if char in lacking else char for char in text)
    artist.set_text(text)


def label_ticks(axis: Any, texts: Sequence[str], **style: Any) -> None:
    """Ticks at 0, 1, 2 and so on, with users' text."""
    axis.set_ticks(range(len(texts)), texts, parse_math=False, usetex=False, **style)
    labels = axis.get_ticklabels()
    for artist, text in zip(labels, texts, strict=True):
        letter(artist, text)
    axis.set_major_formatter(FixedFormatter([artist.get_text() for artist in labels]))
