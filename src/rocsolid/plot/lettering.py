"""Put text on a figure: translated, never as mathematics, in a font that has its characters."""

import functools
import os
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ParamSpec, get_args

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FixedFormatter

from rocsolid.results.errors import check_choice
from rocsolid.results.language import Language, in_language, translated
from rocsolid.results.text import plain, shorten

# The files of fonts that cover Chinese, Japanese and Korean, on Linux, Windows and macOS.
_CJK_FILES = re.compile(
    r"NotoSans(CJK|SC|TC|JP)(?!.*(Bold|Light|Thin|Black|Medium))|SourceHanSans.*Regular|wqy-|DroidSansFallback"
    r"|msyh\.|simhei|PingFang|Hiragino Sans GB|STHeiti|Arial Unicode",
    re.IGNORECASE,
)


_SIMPLIFIED = ("Noto Sans CJK SC", "Source Han Sans SC")  # One file may hold Japanese shapes first.

Arguments = ParamSpec("Arguments")


class BrowserFigure(Figure):
    """A figure whose text a browser will set, in fonts of its own. It sets the legend too."""

    legend_title = ""
    legend_entries: Sequence[tuple[Any, str]] = ()


@functools.cache
def _cjk_font() -> str | None:
    if known := {font.name for font in font_manager.fontManager.ttflist}.intersection(_SIMPLIFIED):
        return font_manager.findfont(
            font_manager.FontProperties(family=[min(known)], weight="normal")
        )
    paths = sorted(font_manager.findSystemFonts())
    return next((path for path in paths if _CJK_FILES.search(os.path.basename(path))), None)


def translating(draw: Callable[Arguments, Axes]) -> Callable[Arguments, Axes]:
    """Make a figure's function follow its `lang=`, or else the language of its Report."""

    @functools.wraps(draw)
    def drawn(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Axes:
        source = args[0] if args else kwargs.get("source", kwargs.get("report"))
        lang: Any = kwargs.get("lang") or getattr(source, "lang", "en")
        check_choice("lang", lang, get_args(Language))
        if lang == "zh" and not _shows_chinese(getattr(kwargs.get("ax"), "figure", None)):
            _say_that_it_is_english()
            lang = "en"
        with in_language(lang):
            return draw(*args, **kwargs)

    return drawn


def _shows_chinese(figure: object) -> bool:
    own = font_manager.findfont(font_manager.FontProperties())
    return isinstance(figure, BrowserFigure) or bool(_cjk_font()) or not _lacking(own, "阈")


@functools.cache
def _say_that_it_is_english() -> None:
    warnings.warn(
        "No installed font has Chinese, so the figures are in English. Install Noto Sans CJK "
        "(fonts-noto-cjk).",
        stacklevel=1,
    )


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
    text = str(translated(text))
    artist.set_parse_math(False)
    artist.set_usetex(False)
    own = font_manager.findfont(artist.get_fontproperties())
    if not text.isascii() and (lacking := _lacking(own, text)):
        if (wide := _cjk_font()) and len(fewer := _lacking(wide, text)) < len(lacking):
            artist.set_fontproperties(
                font_manager.FontProperties(fname=wide, size=artist.get_fontsize())
            )
            artist.set_linespacing(1.4)
            lacking = fewer
        if lacking and not isinstance(artist.get_figure(), BrowserFigure):
            _say_which_font()
            text = "".join(ascii(char)[1:-1] if char in lacking else char for char in text)
    artist.set_text(text)


def label_ticks(axis: Any, texts: Sequence[str], at: Sequence[float] = (), **style: Any) -> None:
    """Ticks with users' text, by default at 0, 1, 2 and so on."""
    axis.set_ticks(at or range(len(texts)), texts, parse_math=False, usetex=False, **style)
    labels = axis.get_ticklabels()
    for artist, text in zip(labels, texts, strict=True):
        letter(artist, text)
    axis.set_major_formatter(FixedFormatter([artist.get_text() for artist in labels]))
