"""The refusal of a table that has more than one reading."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from rocsolid.results.errors import InputError, current_spelling, option, retry_with

Way: TypeAlias = Mapping[str, Any]  # Keywords of `evaluate_table`.


class UnsettledError(InputError):
    """A problem, and the ways to settle it.

    Attributes:
        blanks: Ways with a blank to fill in, such as a file's name. They stand in for the others
            where there is none.
    """

    def __init__(self, problem: str, ways: Sequence[Way] = (), blanks: Sequence[Way] = ()) -> None:
        offered = [spelt(way) for way in ways or blanks]
        super().__init__(problem + (retry_with(offered) if offered else ""))
        self.problem, self.ways, self.blanks = problem, ways, blanks


def spelt(way: Way) -> str:
    """Some options as the caller would type them."""
    if not current_spelling():
        return ", ".join(option(name, value) for name, value in way.items())
    words = []
    for name, value in way.items():
        values = value if isinstance(value, list) else [value]
        each = [",".join(map(str, values))] if name == "labels" else values
        words += [option(name, one) for one in each]
    return " ".join(words)
