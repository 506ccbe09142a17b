"""Any text as LaTeX that shows it as it is, in every engine and with no package.

Only a report in Chinese needs more: its characters stand as they are, for a Chinese document.
"""

import re
import unicodedata
from typing import NamedTuple

from rocsolid.results.language import current_language
from rocsolid.results.text import plain, shorten, width

# \rsChar{code}{character}{stand-in}. An engine drops a character that its font lacks, and says so
# only in the log. xeCJK and LuaTeX-ja keep fonts of their own, of which \iffontchar knows nothing.
CHARACTER_MACRO = r"""% A character if the engine and the font have it, and otherwise a stand-in.
\def\rsChar#1#2#3{\ifnum0\ifdefined\Umathcode\iffontchar\font#1 1\fi\ifnum#1>11903 \ifnum#1<65520
  \ifdefined\xeCJKsetup1\fi\ifdefined\ltjsetparameter1\fi\fi\fi\fi>0 #2\else#3\fi}"""


def _pairs(table: str, form: str) -> dict[str, str]:
    """From words that are each a character and then a command's name."""
    return {word[0]: form % word[1:] for word in table.split()}


_COMMANDS = {
    **{char: f"\\{char}" for char in "#$%&_{}"},
    '"': r"\texttt{\char34}",  # The default text font has no straight quote.
    "ç": r"\c{c}",
    "Ç": r"\c{C}",
    "ş": r"\c{s}",
    "Ş": r"\c{S}",
    "`": r"\`{}",
    **_pairs(
        r"\textbackslash ^textasciicircum ~textasciitilde <textless >textgreater |textbar …ldots "
        "–textendash —textemdash ‘textquoteleft ’textquoteright “textquotedblleft "
        "”textquotedblright ¡textexclamdown ¿textquestiondown ßss æae ÆAE œoe ŒOE øo ØO łl ŁL ıi",
        "\\%s{}",
    ),
    **_pairs(r"−- ±\pm ≥\geq ≤\leq ≠\neq ≈\approx ×\times ·\cdot →\to ∞\infty", "$%s$"),
    **_pairs(r"°\circ ²2 ³3", "$^{%s}$"),
}
_GREEK = {
    **_pairs(
        "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu µmu νnu "
        "ξxi πpi ρrho ςvarsigma σsigma τtau υupsilon φvarphi χchi ψpsi ωomega ΓGamma ΔDelta "
        "ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega",
        "$\\%s$",
    ),
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c",
        "`'^~=u.\"rHv",
        strict=True,
    )
)
_LIGATING = frozenset("-–—'‘’,<>!?")
_MINUS = re.compile(r"(?<![^ \[(])-(?=\.?\d|inf\b)")
_REPLACEMENT = "\ufffd"  # LuaTeX stops at it, even in a comment.
_UNBROKEN = 3.0


class Fragment(NamedTuple):
    """Some LaTeX, and about how many ems wide it is at most."""

    source: str
    ems: float


def readable(text: str) -> str:
    """Text on one line, in characters that every engine can read."""
    return plain(text).replace(_REPLACEMENT, r"\ufffd")


def _is_native(char: str) -> bool:
    """Whether the report is in Chinese, and every Chinese font has this character."""
    return current_language() == "zh" and width(char) == 2 and bool(char.encode("gb2312", "ignore"))


def typeset(text: str, most: float, unbroken: float, stand_ins: bool = False) -> Fragment:
    """Text as LaTeX.

    Args:
        most: The ems beyond which its middle is cut out.
        unbroken: The ems beyond which a line may break within a word.
        stand_ins: Whether to do without CHARACTER_MACRO.
    """
    whole = text = _MINUS.sub("−", unicodedata.normalize("NFC", readable(text)))
    while (ems := sum(_character(char, True).ems for char in text)) > most:
        text = shorten(whole, min(int(width(text) * most / ems), width(text) - 1))
    words = text.split(" ")
    sizes = [sum(_character(char, True).ems for char in word) for word in words]
    too_long = [
        size > unbroken for word, size in zip(words, sizes, strict=True) for _ in f"{word} "
    ]
    parts, run = [], 0.0
    for at, char in enumerate(text):
        piece, before = _character(char, stand_ins), text[at - 1 : at]
        if char == " ":
            parts.append(" " if before.strip() and at + 1 < len(text) else "~")
        else:
            if _is_native(char) or _is_native(before):
                run = 0.0  # A Chinese document knows where its lines may break.
            elif too_long[at] and run > _UNBROKEN:
                parts.append(r"\allowbreak{}")
                run = 0.0
            elif char in _LIGATING and before in _LIGATING:
                parts.append(r"\mbox{}")  # Empty braces do not stop LuaTeX's ligatures.
            # At the start of a row, these two would be taken for options of the line break.
            parts.append(f"{{{char}}}" if char in "[*" and not at else piece.source)
        run = 0.0 if parts[-1] == " " else run + piece.ems
    return Fragment("".join(parts), ems)


def _character(char: str, stand_in: bool) -> Fragment:
    if char in _COMMANDS:
        return Fragment(_COMMANDS[char], 1.2 if char in "…—→∞ÆŒ" else 0.5 if char == "_" else 0.8)
    if char.isascii():
        wide = 1.05 if char in "MW" else 0.8 if char.isupper() or char in "mw@+=" else 0.52
        return Fragment(char, 0.32 if char in " .,:;!'[]il" else wide)
    apart = unicodedata.normalize("NFD", char)
    base, mark = apart[0], apart[1:]
    if base.isascii() and base.isalpha() and mark in _ACCENTS:
        letter = r"\i" if base == "i" else base
        return Fragment(f"\\{_ACCENTS[mark]}{{{letter}}}", _character(base, True).ems)
    if unicodedata.category(char) == "Zs":
        return Fragment("~", 0.32)
    if _is_native(char):
        return Fragment(char, 1.1)
    code = f"[U+{ord(char):04X}]"
    other = (
        Fragment(_GREEK[char], 0.8) if char in _GREEK else Fragment(f"{{{code}}}", 0.62 * len(code))
    )
    if stand_in:
        return other
    return other._replace(source=rf"\rsChar{{{ord(char)}}}{{{char}}}{{{other.source}}}")
