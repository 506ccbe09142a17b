"""The error for bad input, and the pieces that its messages are made of."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from typing import Any

from rocsolid.results.language import reworded, together, tr, trn

_SPELLING: ContextVar[Mapping[str, str] | None] = ContextVar("spelling", default=None)


class InputError(ValueError):
    """The input cannot be evaluated as given. The message names the cause, place and fix.

    Examples
    --------
    >>> import rocsolid as rs
    >>> rs.sweep([0, 1], [0.2, float("nan")])
    Traceback (most recent call last):
    rocsolid.results.errors.RowsError: y_score has 1 NaN value...
    """


class UnattainableError(InputError):
    """The input is sound, but no threshold meets the constraints."""


class DuplicateIdError(InputError):
    """An id stands in two rows of a table."""


class UnmatchedRowsError(InputError):
    """One table lacks rows that another has."""


class RowsError(InputError):
    """Some rows are bad.

    Attributes:
        found: Their number and the position of the first, as it says them.
        column: The argument that they are in, unless that is a matrix.
    """

    found: tuple[int, int]
    column: str | None = None

    def among(self, positions: Sequence[int], more: bool) -> InputError:
        """The error for rows that stand at these positions of a table, and may have `more`."""
        (count, first), message = self.found, str(self)
        message = message.replace(f"at position {first}", f"at position {positions[first]}", 1)
        return InputError(
            message.replace(f" has {count:,} ", f" has {'at least ' if more else ''}{count:,} ", 1)
        )


def option(name: str, value: object = None) -> str:
    """Spell an option as the caller would type it: as a keyword, or as the command's flag."""
    flag = (_SPELLING.get() or {}).get(name)
    if flag is None:
        return f"{name}={'' if value is None else repr(value)}"
    if value is None or value is True:
        return flag
    import shlex

    return f"{flag} {shlex.quote(str(value))}"


def current_spelling() -> Mapping[str, str] | None:
    """What to give `spelling` in another thread or process."""
    return _SPELLING.get()


@contextlib.contextmanager
def spelling(flags: Mapping[str, str] | None) -> Iterator[None]:
    """Make `option` use these flags, by keyword, for a while. The key "" holds the command."""
    token = _SPELLING.set(flags)
    try:
        yield
    finally:
        _SPELLING.reset(token)


@contextlib.contextmanager
def called(names: Mapping[str, str], where: str) -> Iterator[None]:
    """Reword errors about arguments, for a user who gave columns of a table instead."""
    try:
        yield
    except InputError as error:
        message = str(error)
        for argument, name in names.items():
            message = message.replace(f"{argument} ", f"{name} ")
        raise type(error)(f"{where}: {message}") from None


def retry_with(options: Sequence[str]) -> str:
    """The end of a message: ways to try again, as whole commands where there is a command."""
    command = (_SPELLING.get() or {}).get("")
    if command is None:
        return f" Settle it with {joined(options, 'or')}."
    lead = "Settle it with one of" if len(options) > 1 else "Settle it with"
    return f"\n{lead}:" + "".join(f"\n  {command} {text}" for text in options)


def quoted(value: object, most: int = 60) -> str:
    """Show a user's value in a message: escaped, and cut short if it is long."""
    if isinstance(value, str) and len(value) > most:
        value = value[: most - 1] + "…"
    return repr(value)


def listed(values: Sequence[object], most: int = 6) -> str:
    """Show some values as prose.

    >>> listed(["a", "b", "c"]), listed(range(100), most=2)
    ("'a', 'b' and 'c'", '0, 1 and 98 more')
    """
    shown = [quoted(value) for value in values[:most]]
    if len(values) > most:
        shown.append(more(len(values) - most))
    return joined(shown)


def more(count: int) -> str:
    """What ends a list that is cut short."""
    return tr("{n:,} more", n=count)


def lower_for(model: str) -> str:
    """Spell `lower_is_positive` for one model of several."""
    if _SPELLING.get():
        return option("lower_for", model)
    return option("lower_is_positive", {model: True})


def joined(words: Sequence[str], last: str = "and") -> str:
    """Join words with commas and a final conjunction."""
    if len(words) < 2:
        return next(iter(words), "")
    fields = {
        "some": together(words[:-1], reworded(tr("(between the items of a list)"), ", ")),
        "last": words[-1],
    }
    return tr("{some} or {last}", **fields) if last == "or" else tr("{some} and {last}", **fields)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun, such as "1 row" or "1,200 rows"."""
    return trn(f"{{n:,}} {noun}", f"{{n:,}} {plural or noun + 's'}", count)


def suggestion(word: str, known: Iterable[str]) -> str:
    """The sentence " Did you mean ...?" for the nearest known word, or nothing."""
    import difflib

    by_fold = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word.casefold(), by_fold, n=1)
    return f" Did you mean {quoted(by_fold[close[0]])}?" if close else ""


def check_choice(name: str, value: object, choices: Sequence[str]) -> None:
    """Refuse an option's value that is not one of `choices`."""
    if value not in choices:
        allowed = joined([repr(choice) for choice in choices], "or")
        raise InputError(f"{option(name, value)} is not known. Use {allowed}.")


def number_or_percent(value: Any) -> float:
    """A number, or text such as "0.1" or "10%". Moving the exponent is exact; dividing is not."""
    is_percent = isinstance(value, str) and value.endswith("%")
    return float(f"{value[:-1]}e-2" if is_percent else value)


def check_share(name: str, value: object) -> float:
    """An option's value as a float strictly between 0 and 1. Text may be a percentage."""
    with contextlib.suppress(TypeError, ValueError):
        if 0 < (share := number_or_percent(value)) < 1:
            return share
    raise InputError(
        f"{option(name, value)} is not between 0 and 1. Give a share, such as 0.05 for 5%."
    )


def check_count(name: str, value: object, least: int = 1) -> int:
    """An option's value as a whole number of at least `least`."""
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if (count := int(value)) == value and count >= least:  # type: ignore[call-overload]
            return int(count)
    raise InputError(f"{option(name, value)} must be a whole number, {least} or more.")
