"""Dates and times, in the forms that people and programs write them."""

import datetime
import re
from collections.abc import Collection
from decimal import Decimal
from typing import Any, NamedTuple

import pyarrow as pa

from rocsolid.inputs.arrays import from_arrow
from rocsolid.results.errors import option, retry_with
from rocsolid.results.types import Array
from rocsolid.tables.cells.arrow import as_text, decoded, distinct_cells

ORDERS = ("dmy", "mdy", "ymd")
# How many of a date's parts each needs.
PERIODS = {"year": 1, "quarter": 2, "month": 2, "week": 3, "day": 3}

_DAY = 86_400 * 10**9
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, None)
}
_CLOCK_START = r"(?:T|,? +|:)[0-9][0-9]?:[0-9][0-9]"
_CLOCK = re.compile(
    r"(?:T|,? +|:)(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])"
    r"(?::(?P<second>[0-6][0-9])(?:[.,](?P<fraction>[0-9]+))?)? ?(?P<half>[AP]M)? ?"
    r"(?:(?P<utc>Z|UTC|GMT)|(?P<sign>[+-])(?P<hours>[0-9]{2}):?(?P<minutes>[0-9]{2})?)?$",
    re.IGNORECASE,
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_ORDINAL, _YEAR = r"(?P<d>[0-9]{1,2})(?:st|nd|rd|th)?", r"(?P<y>[0-9]{4}|[0-9]{2})"
_SELF_EVIDENT = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<y>[0-9]{4})[-/.](?P<m>[0-9]{1,2})[-/.](?P<d>[0-9]{1,2})",
        r"(?P<y>[0-9]{4})(?:[-/]|\.(?=[0-9]{2}))(?P<m>[0-9]{1,2})",
        r"(?P<y>[0-9]{4})年(?P<m>[0-9]{1,2})月(?:(?P<d>[0-9]{1,2})日)?",
        r"(?P<y>(?:19|20)[0-9]{2})(?:(?P<m>[0-9]{2})(?P<d>[0-9]{2})?)?",
        r"(?P<m>[0-9]{1,2})[-/](?P<y>[0-9]{4})",
        rf"{_WEEKDAY}{_ORDINAL}\.?[-/ ]?(?P<m>[a-z]{{3,9}})\.?,?[-/ ]?{_YEAR}",
        rf"{_WEEKDAY}(?P<m>[a-z]{{3,9}})\.?[-/ ]{_ORDINAL},?[-/ ]{_YEAR}",
        r"(?P<m>[a-z]{3,9})\.?[-/ ]?(?P<y>[0-9]{4})",
        r"(?P<y>[0-9]{4})[-/ ](?P<m>[a-z]{3,9})(?:[-/ ](?P<d>[0-9]{1,2}))?",
    )
]
# With points and a short year, only the form 31.01.26 is taken, since 1.2.10 is a version.
_THREE_NUMBERS = re.compile(
    r"([0-9]{1,2})(?:[-/]|\. ?(?=.*[0-9]{4})|(?<=[0-9]{2})\.(?=[0-9]{2}))([0-9]{1,2})(?:[-/]|\. ?)"
    r"([0-9]{4}|[0-9]{2})"
)
_COUNT = re.compile(r"([0-9]{5}|[0-9]{9,10}|[0-9]{12,13})(?:[.,][0-9]+)?")


class Date(NamedTuple):
    """A year, a month, a day or a moment.

    Attributes:
        parts: The year, then the month and the day as far as they are given.
        clock: The nanoseconds since midnight, if a time is given.
        offset: The minutes ahead of UTC, if they are given.
    """

    parts: tuple[int, ...]
    clock: int | None = None
    offset: int | None = None

    def start(self, parts: int = 3) -> tuple[int, ...]:
        """The first so many parts of the day on which it begins."""
        return (*self.parts, 1, 1)[:parts]

    def moment(self, in_utc: bool) -> int:
        """When it begins, in nanoseconds: by its own clock, or by UTC."""
        ahead = (self.offset or 0) * 60 * 10**9 if in_utc else 0
        return datetime.date(*self.start()).toordinal() * _DAY + (self.clock or 0) - ahead


class DateError(Exception):
    """A date that cannot be used. The message follows the cell's text."""


def readings(text: str) -> dict[str, Date]:
    """The date that a cell is in each order of day, month and year that fits it.

    >>> {order: date.parts for order, date in readings("1/2/2026 9:30 PM").items()}
    {'dmy': (2026, 2, 1), 'mdy': (2026, 1, 2)}
    """
    time: tuple[int | None, int | None] = None, None
    if ":" in text and (clock := _CLOCK.search(text)):
        text, time = text[: clock.start()], _time(clock)
    if match := next(filter(None, (one.fullmatch(text) for one in _SELF_EVIDENT)), None):
        parts = _parts(*map(match.groupdict().get, "ymd"))
        return dict.fromkeys(ORDERS, Date(parts, *time)) if parts else {}
    if match := _THREE_NUMBERS.fullmatch(text):
        found = {own: _parts(*(match[own.index(part) + 1] for part in "ymd")) for own in ORDERS}
        return {order: Date(parts, *time) for order, parts in found.items() if parts}
    if (match := _COUNT.fullmatch(text)) and time[0] is None:
        return dict.fromkeys(ORDERS, _counted(Decimal(text.replace(",", ".")), len(match[1])))
    return {}


def _parts(year: str | None, month: str | None, day: str | None) -> tuple[int, ...] | None:
    """The numbers of a date, if the calendar has it. A short year is from 1969 to 2068."""
    if not year or len(year) not in (2, 4) or len(day or "") > 2:
        return None
    parts = [int(year) if len(year) == 4 else 1969 + (int(year) - 69) % 100]
    parts += [int(month) if month.isdecimal() else _MONTHS.get(month.lower(), 0)] if month else []
    parts += [int(day)] if day else []
    try:
        datetime.date(*(*parts, 1, 1)[:3])
    except ValueError:
        return None
    return tuple(parts)


def _time(clock: re.Match[str]) -> tuple[int, int | None]:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"].upper() == "PM" else 0)
    seconds = (hour * 60 + int(clock["minute"])) * 60 + int(clock["second"] or 0)
    offset = 0 if clock["utc"] else None
    if clock["sign"]:
        offset = int(clock["sign"] + "1") * (int(clock["hours"]) * 60 + int(clock["minutes"] or 0))
    return seconds * 10**9 + int((clock["fraction"] or "")[:9].ljust(9, "0")), offset


def _counted(number: Decimal, digits: int) -> Date:
    """Excel's days since 1899, or Unix's seconds or milliseconds since 1970, by their size."""
    if digits == 5:  # To the millisecond, which is all that Excel's fractions hold.
        since, nanoseconds = datetime.date(1899, 12, 30), round(number * 86_400_000) * 10**6
    else:
        since, nanoseconds = (
            datetime.date(1970, 1, 1),
            int(number * 10 ** (9 if digits < 12 else 6)),
        )
    days, clock = divmod(nanoseconds, _DAY)
    day = since + datetime.timedelta(days)
    offset = None if digits == 5 else 0
    return Date((day.year, day.month, day.day), clock if clock or digits > 5 else None, offset)


def read_date(text: str, orders: Collection[str], parts: int = 3) -> Date | None:
    """A cell's date, of which so many parts must be the same in all of these orders."""
    found = readings(text)
    dates = {order: date for order, date in found.items() if order in orders}
    if found and not dates:
        raise DateError(
            f"is no date in the order {' or '.join(orders)}, which the column is read in. Write "
            "all its dates alike."
        )
    if len({date.start(parts) for date in dates.values()}) > 1:
        days = " or ".join(dict.fromkeys(period_name(date, "day") for date in dates.values()))
        raise DateError(
            f"could be {days}, and the column does not show which."
            + retry_with([option("date_order", order) for order in dates])
        )
    return next(iter(dates.values()), None)


def period_name(date: Date, period: str) -> str:
    """The name of a date's period. Such names sort in time order, and weeks are those of ISO 8601.

    >>> [period_name(Date((2027, 1, 2)), period) for period in PERIODS]
    ['2027', '2027-Q1', '2027-01', '2026-W53', '2027-01-02']
    """
    day = datetime.date(*date.start())
    if period == "week":
        return "{:04}-W{:02}".format(*day.isocalendar()[:2])
    if period == "quarter":
        return f"{day.year:04}-Q{(day.month + 2) // 3}"
    return "-".join(day.isoformat().split("-")[: PERIODS[period]])


def period_of(text: str, period: str, orders: Collection[str]) -> str:
    """The name of a cell's period. Anything may follow a date that starts with its year."""
    start = re.match(r"[0-9]{4}[-/.][0-9]{2}(?:[-/.][0-9]{2})?(?![0-9])", text)
    date = read_date(text, orders, PERIODS[period]) or (start and read_date(start[0], ORDERS))
    if not date or len(date.parts) < PERIODS[period]:
        raise DateError("is not a date like 2026-01-31. Save dates that way.")
    return period_name(date, period)


def distinct_days(column: Any) -> tuple[list[bytes], Array]:
    """As `distinct_cells`, without the times of day. A day is the one on the cell's own clock."""
    import pyarrow.compute as pc

    column = decoded(column)
    if pa.types.is_timestamp(column.type):
        return distinct_cells(pc.local_timestamp(column).cast(pa.date32(), safe=False))
    encoded = as_text(column).dictionary_encode(null_encoding="encode")
    cells, codes = distinct_cells(
        pc.replace_substring_regex(encoded.dictionary, f"{_CLOCK_START}.*", "")
    )
    return cells, codes.take(from_arrow(encoded.indices, ""))
