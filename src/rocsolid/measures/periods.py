"""Whether a column's slices are periods, and when each one is."""

import datetime
import functools
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocsolid.inputs.schema import Schema
from rocsolid.inputs.slices import EMPTY
from rocsolid.results.types import Array

_NOT_OF_THE_ROW = {"birth", "birthday", "birthdate", "born", "dob", "built"}
_OF_A_DATE = {"year", "yr", "quarter", "month", "week", "day", "date", "period", "time"}
_FILLERS = {"no", "num", "number", "index", "idx", "id", "calendar", "fiscal", "test", "eval"}
_CYCLES = {"quarter": 4, "month": 12, "week": 53}


class Periods(NamedTuple):
    """The places of the slices that are periods, the earliest first, and their times.

    Times are in any one unit, and keep the gaps between the periods.
    """

    places: Array
    times: Array


def periods_of(schema: Schema, by: str | None) -> Periods | None:
    """A slicing's periods, if every slice is one but for that of the missing values."""
    if by is None or not str(schema.slices[by][0])[:1].isdigit():
        return None
    return _periods(by, tuple(map(str, schema.slices[by])))


@functools.lru_cache(16)
def _periods(name: str, values: tuple[str, ...]) -> Periods | None:
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
    places = [at for at, value in enumerate(values) if value != EMPTY]
    texts = [values[at] for at in places]
    times = None if words & _NOT_OF_THE_ROW else _dated(texts) or _numbered(texts, words)
    if times is None or len(set(times)) < len(times):
        return None
    order = np.argsort(times)
    return Periods(np.array(places)[order], np.array(times, np.float64)[order])


def _month(year: str, month: str) -> float:
    return datetime.date(int(year), int(month), 1).year * 12 + int(month)


def _week(year: str, week: str) -> float:
    return datetime.date.fromisocalendar(int(year), int(week), 1).toordinal()


def _moment(text: str) -> float:
    moment = datetime.datetime.fromisoformat(text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=datetime.UTC)).timestamp()


_YEAR = r"((?:19|20)\d\d)"
_FORMS: dict[str, Callable[..., float]] = {
    r"(\d{4})[-/](\d\d?)": _month,
    r"(\d{4})-?W(\d\d?)": _week,
    r"(\d{4})-?Q([1-4])": lambda year, quarter: int(year) * 4 + int(quarter),
    # A date, a moment, or a span of days as pandas spells a week.
    r"(\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?)(?:/\d{4}-\d\d-\d\d)?": _moment,
}


def _read(texts: Sequence[str], form: str, time: Callable[..., float]) -> list[float] | None:
    """The times of texts that all have one form."""
    found = []
    for text in texts:
        if (match := re.fullmatch(form, text)) is None:
            return None
        try:
            found.append(time(*match.groups()))
        except ValueError:
            return None
    return found


def _dated(texts: Sequence[str]) -> list[float] | None:
    return next(filter(None, (_read(texts, *form) for form in _FORMS.items())), None)


def _numbered(texts: Sequence[str], words: set[str]) -> list[float] | None:
    """Whole numbers, where the column's name makes it sure that they count time."""
    named = bool(words & _OF_A_DATE)
    compact: list[tuple[bool, str, Any]] = [
        (named or words == {"slice"}, _YEAR, float),
        (named, rf"({_YEAR[1:-1]}\d{{4}})", _moment),
        ("week" in words, rf"{_YEAR}(\d\d)", _week),
        ("quarter" in words, rf"{_YEAR}0?([1-4])", lambda year, own: int(year) * 4 + int(own)),
        (named and "week" not in words, rf"{_YEAR}(\d\d)", _month),
    ]
    for applies, form, time in compact:
        if applies and (found := _read(texts, form, time)):
            return found
    # A longer name, such as hours_per_week or grace_period, may be of anything.
    unit, *others = sorted(words - _FILLERS) or [""]
    if others or unit not in {"year", "period", *_CYCLES}:
        return None
    numbers = _read(texts, r"(\d{1,4})", float)
    if numbers and max(numbers) <= (cycle := _CYCLES.get(unit, 0)):
        # The months 1, 2, 11 and 12 more likely run across a new year.
        steps = np.diff(sorted(numbers), append=min(numbers) + cycle)
        return numbers if steps[-1] >= steps.max() else None
    return numbers
