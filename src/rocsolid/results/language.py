"""Text for people, which can be said in another language whenever it is shown.

A Message is its English text, and also remembers the template and the fields that it was made of.
So nothing that makes one needs to know the language: an error that quotes it stays in English, and
a renderer translates it. Any other string is the user's own, and is left as it is.
"""

import contextlib
import functools
import re
import string
from collections.abc import Iterable, Iterator, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

Language: TypeAlias = Literal["en", "zh"]

_LANGUAGE: ContextVar[Language] = ContextVar("language", default="en")
_WIDE_MARKS = (*"。，、；：？！）",)  # These hold their own space.
_MIXED = re.compile("[一-鿿][!-~−…]|[!-~…][一-鿿]")


class Message(str):
    """Text that can be translated.

    Attributes:
        template: Its key in the catalogues; None where its `fields` only follow one another.
    """

    english: str
    template: str | None
    fields: Mapping[str, Any]

    def __new__(
        cls, english: str, template: str | None, fields: Mapping[str, Any], text: str | None = None
    ) -> Self:
        made = super().__new__(cls, english if text is None else text)
        made.english, made.template, made.fields = english, template, fields
        return made

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, (self.english, self.template, self.fields, str(self))

    def __add__(self, other: str) -> "Message":
        return together((self, other)) if isinstance(other, str) else NotImplemented

    def __radd__(self, other: str) -> "Message":
        return together((other, self)) if isinstance(other, str) else NotImplemented


def tr(template: str, /, **fields: Any) -> Message:
    """A message. The template is a literal for `str.format`, and a whole sentence or title.

    >>> text = tr("By {by}", by="month")
    >>> text, translated(text, "zh")
    ('By month', '按 month 分组')
    """
    return Message(_in_english(template, fields) if fields else template, template, fields)


def _in_english(template: str, fields: Mapping[str, Any]) -> str:
    return template.format_map({name: getattr(own, "english", own) for name, own in fields.items()})


def trn(one: str, many: str, n: float, /, **fields: Any) -> Message:
    """A message about `n` things, which is also a field. The form for one is its key."""
    fields["n"] = n
    return Message(_in_english(one if n == 1 else many, fields), one, fields)


def reworded(text: str, english: str) -> str:
    """The same message with other English, such as with a capital letter or without one."""
    return Message(english, text.template, text.fields) if isinstance(text, Message) else english


def together(parts: Iterable[str], between: str = "") -> Message:
    """Texts one after another, as `between.join(parts)` but still to be translated."""
    pieces = [piece for part in parts for piece in (between, part)][1:]
    return Message(
        "".join(getattr(one, "english", one) for one in pieces), None, {"parts": tuple(pieces)}
    )


def sentences(*parts: str | None) -> Message:
    """Those that are not empty, as a paragraph."""
    return together(filter(None, parts), " ")


def clauses(parts: Iterable[str]) -> Message:
    """Parts with semicolons between them."""
    return together(parts, tr("; "))


def phrases(parts: Iterable[str]) -> Message:
    """Parts with commas between them."""
    return together(parts, tr(", "))


def labelled(name: object, text: str) -> Message:
    """Text after a name and a colon."""
    return tr("{name}: {text}", name=name, text=text)


def translated(text: str, lang: Language | None = None) -> str:
    """Text in a language, by default the one `in_language`. A message can be translated again."""
    if not isinstance(text, Message):
        return text
    lang, key, given = lang or _LANGUAGE.get(), text.template, text.fields
    if lang == "en":
        return Message(text.english, key, given)
    if key is None:
        said = functools.reduce(_continued, (translated(own, lang) for own in given["parts"]), "")
    else:
        template = catalogue(lang).get(key, key)
        fields = {name: translated(own, lang) for name, own in given.items()}
        said = _filled(template, fields) if fields else template
    return Message(text.english, key, given, said)


def _filled(template: str, fields: Mapping[str, Any]) -> str:
    """A translation with its fields. A space parts Chinese from Latin letters and digits."""
    said = ""
    for literal, name, spec, _ in string.Formatter().parse(template):
        for part in (literal, "" if name is None else format(fields[name], spec or "")):
            said = _continued(said, part)
    return said


def _continued(said: str, part: str) -> str:
    if said.endswith(_WIDE_MARKS):
        return said + str(part.lstrip(" "))
    return said + (" " if _MIXED.fullmatch(said[-1:] + part[:1]) else "") + str(part)


@functools.cache
def catalogue(lang: Language) -> dict[str, str]:
    """Each template's translation, from the gettext catalogues in `locale`."""
    import polib

    files = sorted((Path(__file__).parents[1] / "locale" / lang).glob("*.po"))
    entries = (entry for file in files for entry in polib.pofile(str(file)))
    return {entry.msgid: entry.msgstr_plural.get(0, entry.msgstr) for entry in entries}


def current_language() -> Language:
    """The language that text is being shown in."""
    return _LANGUAGE.get()


@contextlib.contextmanager
def in_language(lang: Language | None) -> Iterator[None]:
    """Show messages in this language for a while. None leaves it as it is."""
    token = _LANGUAGE.set(lang or _LANGUAGE.get())
    try:
        yield
    finally:
        _LANGUAGE.reset(token)
