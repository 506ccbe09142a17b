"""Tell which encoding a file is in, by whether its words make sense in it."""

import codecs
import re
from collections.abc import Callable
from typing import NamedTuple

from rocsolid.results.errors import InputError, option
from rocsolid.tables.vocabulary import parse_name

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
TITLES = {"gb18030": "GBK", "cp932": "Shift-JIS", "cp1252": "Windows-1252"}
_CLEAR_LEAD = 0.25


class Guess(NamedTuple):
    """The likeliest encoding, and any others that make about as much sense."""

    encoding: str
    rivals: tuple[str, ...] = ()


def check_encoding(name: str) -> str:
    """The user's encoding by its standard name."""
    try:
        b"ab".decode(name, errors="ignore")
        standard = codecs.lookup(name).name
    except (LookupError, ValueError):
        raise InputError(
            f"{option('encoding', name)} is not a known encoding. Try utf-8, gbk, shift-jis "
            "or cp1252."
        ) from None
    return {"utf-8-sig": "utf-8", "shift_jis": "cp932", "gbk": "gb18030", "gb2312": "gb18030"}.get(
        standard, standard
    )


def guess_encoding(start: bytes) -> Guess:
    """The encoding of a file that starts with these bytes."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return Guess(encoding)
    even, odd = start[0:4000:2].count(0), start[1:4000:2].count(0)
    if max(even, odd) > len(start[:4000]) / 8 and min(even, odd) < max(even, odd) / 4:
        return Guess("utf-16-be" if even > odd else "utf-16-le")
    text = _decoded(start, "utf-8", "replace") or ""
    damaged = text.count("\ufffd")
    if not damaged or len(re.findall(r"[^\0-\x7f\ufffd]", text)) > 4 * damaged:
        return Guess("utf-8")
    return guess_legacy(start)


def guess_legacy(data: bytes) -> Guess:
    """The best of the encodings that Windows and Excel use, for bytes that are not UTF-8."""
    # Each distinct cell counts once, so that one frequent label does not outvote the header.
    cells = list(dict.fromkeys(re.findall(rb'[^\n\r,;\t"]+', data.rstrip())))
    cells = [cell[:200] for cell in cells if not cell.isascii()][:500]
    scores = {}
    for encoding, judge in (
        ("gb18030", _as_chinese),
        ("cp932", _as_japanese),
        ("cp1252", _as_western),
    ):
        texts = [_decoded(cell, encoding, "strict") for cell in cells]
        each = [-1.0 if text is None else _sense(text, judge) for text in texts]
        scores[encoding] = sum(each) / max(len(each), 1)
    best = max(scores, key=scores.__getitem__)
    return Guess(
        best,
        tuple(e for e, score in scores.items() if e != best and score > scores[best] - _CLEAR_LEAD),
    )


def _decoded(data: bytes, encoding: str, errors: str) -> str | None:
    try:
        return codecs.getincrementaldecoder(encoding)(errors).decode(
            data, final=errors == "strict" and len(data) < 200
        )
    except UnicodeDecodeError:
        return None


def _sense(text: str, judge: Callable[[str, bool, int], float]) -> float:
    """From 0 to 1, how like real words the characters are; more if they are known words."""
    marks = [
        judge(
            char,
            bool(re.search("[A-Za-z]", text[max(run.start() - 1, 0) : run.end() + 1])),
            len(run[0]),
        )
        for run in re.finditer(r"[^\0-\x7f]+", text)
        for char in run[0]
    ]
    known = parse_name(re.sub(r"[\0-\x7f]+", " ", text)).kinds
    return sum(marks) / max(len(marks), 1) + bool(known)


def _as_chinese(char: str, in_word: bool, run: int) -> float:
    code = char.encode("gb18030")
    if len(code) != 2 or code[1] < 0xA1:
        return 0.0
    common = (
        1.0
        if 0xB0 <= code[0] <= 0xD7 or code[0] in (0xA1, 0xA3)
        else 0.3 * (0xD8 <= code[0] <= 0xF7)
    )
    return common * (0.5 if in_word and run == 1 else 1)


def _as_japanese(char: str, in_word: bool, run: int) -> float:
    code = int.from_bytes(char.encode("cp932", "replace"))
    common = 1.0 if 0x8140 <= code <= 0x8396 or 0x889F <= code <= 0x9872 else 0.2
    return common * (0.5 if in_word and run == 1 else 1)


def _as_western(char: str, in_word: bool, run: int) -> float:
    if char.isalpha() and char >= "À":
        return 1.0 if in_word and run <= 2 else 0.6 if run == 1 else 0.1
    return 0.9 if run == 1 and char in "’‘“”–—…€£°µ«»§©®²³\xa0" else 0.0
