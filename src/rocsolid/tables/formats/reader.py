"""What every format's reader provides: column names, a sample, and batches of chosen columns."""

import contextlib
import importlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rocsolid.results.errors import InputError, counted
from rocsolid.results.language import tr
from rocsolid.results.report import Finding, Frozen
from rocsolid.tables import limits

SAMPLE_ROWS = 2000
SAMPLE_CELLS = 200_000

UNNAMED = tr("the table")  # The name of one that is no file.


class Batch(NamedTuple):
    """Some rows of the wanted columns, and a way to name a row's place, such as "line 6".

    A column of text is Arrow binary, in UTF-8; other columns keep their type.
    """

    columns: Sequence[Any]
    place: Callable[[int], str]


class TableReader(ABC):
    """One table.

    Attributes:
        name: What to call it in a message.
        names: Its columns. A name may be empty or repeated.
        notes: What was done in reading it that the user should know.
        warnings: Doubts about its rows, which a report leads with.
        value_labels: By column, the label of each code, in the order of the codes.
        progress: The share of it that has been read.
    """

    name: str
    names: Sequence[str]
    notes: list[str]
    warnings: Sequence[Finding] = ()
    path: str | None = None  # Its file, if it has one.
    index_names: Sequence[str] = ()  # The columns that stand for a pandas index.
    value_labels: Mapping[str, Mapping[str, str]] = Frozen()
    progress = 0.0
    most_cells: int | None = None  # In a batch, where memory is short and the reader can choose.
    keeps_empty_rows = False  # Whether a row of nothing but separators is data.
    decimal_comma = False  # Whether its dialect says that a comma in a number is a decimal mark.

    @abstractmethod
    def sample(self, column: int) -> Sequence[str]:
        """A column's cells as text, in the same rows for every column, in the table's order."""

    def order(self, column: int) -> Sequence[str] | None:
        """A column's values as text, if its type puts them in an order of its own."""
        return None

    @abstractmethod
    def pieces(self, columns: Sequence[int]) -> Iterator[Callable[[], Batch]]:
        """The table in order, as calls that each give a batch and may run in any thread."""

    def split(self, rows: int) -> Sequence["TableReader"]:
        """The table in parts that can be read apart, of about this many rows where it can tell."""
        return [self]

    def decode(self, cells: Sequence[bytes], column: str) -> list[str]:
        """Some cells of a column, whose spelling matters, as text."""
        return [cell.decode(errors="backslashreplace") for cell in cells]

    def note(self, text: str) -> None:
        """Add a note, once."""
        if text not in self.notes:
            self.notes.append(text)

    def warn(self, doubt: Finding) -> None:
        """Add a warning, unless there is one of its kind."""
        if all(one.code != doubt.code for one in self.warnings):
            self.warnings = [*self.warnings, doubt]

    def check_width(self, count: int) -> None:
        """Refuse too many columns."""
        if count > limits.COLUMNS:
            raise InputError(
                f"{self.name} has {counted(count, 'column')}, over the limit of "
                f"{limits.COLUMNS:,}. Save a row for each example and only the columns needed."
            )


def sample_rows(columns: int) -> int:
    """How many rows to sample from a table this wide."""
    return max(20, min(SAMPLE_ROWS, SAMPLE_CELLS // max(columns, 1)))


def needing(module: str, extra: str, what: str) -> Any:
    """The module of an extra, or a refusal that starts with `what` needs it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"{what}. To read it, install {module} with the extra `{extra}`: "
            f"pip install 'rocsolid[{extra}]'."
        ) from None


@contextlib.contextmanager
def reading(name: str, kind: str, fix: str = "or save it again") -> Iterator[None]:
    """Turn a library's failure on a damaged file into an InputError that names the file.

    Parsers of binary formats raise nearly anything on such a file, so nothing narrower will do.
    """
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0][:200]
        raise InputError(
            f"Cannot read {name} as {kind}: {cause.rstrip('.') or type(error).__name__}. "
            f"Check that the file is whole, {fix}."
        ) from None
