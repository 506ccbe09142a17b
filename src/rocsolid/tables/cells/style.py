"""How a column is written, which gives each of its cells one typed value in any batch."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Literal, NamedTuple, TypeAlias

from rocsolid.inputs.slices import EMPTY
from rocsolid.tables.cells.dates import ORDERS, readings
from rocsolid.tables.cells.ids import id_text, whole_text
from rocsolid.tables.cells.numbers import decimal_marks, doubtful_mark, standard
from rocsolid.tables.vocabulary import MISSING

Kind: TypeAlias = Literal["number", "date", "text"]

NO_VALUE = MISSING | {"nat"}  # In a column of numbers or dates.
_CODE = re.compile(r"[+-]?0[0-9]+|[0-9]+[eE][0-9]+")
_NUMERAL = re.compile(r"[+-]?[0-9.,][0-9.,' \xa0\u202f]*(?:[eE][+-]?[0-9]+)?|[+-]?(?i:inf(inity)?)")
_SURELY_PLAIN = re.compile(r"-?[0-9]+(?:\.(?:[0-9][0-9]?|[0-9]{4,}))?")
_FRACTION = re.compile(r"-?[0-9]+\.([0-9]*[1-9][0-9]*)")


class Style(NamedTuple):
    """How a column is written.

    Attributes:
        kind: What most of its cells are.
        missing: The cells that stand for no value, in lower case.
        marks: Its decimal marks.
        thousands: The mark that parts thousands, in a cell such as 1,500 that could be either.
        orders: The orders of day, month and year that its dates may be in.
        codes: Whether numerals such as 007 and 1e5 are names, and not the numbers 7 and 100000.
        order: Its values from least to greatest, where its type says so.
    """

    kind: Kind = "text"
    missing: frozenset[str] = frozenset({""})
    marks: frozenset[str] = frozenset(".")
    thousands: str = ","
    orders: tuple[str, ...] = ORDERS
    codes: bool = False
    order: tuple[str, ...] = ()

    def lacks(self, cell: str) -> bool:
        """Whether a cell stands for no value."""
        return cell.casefold() in self.missing

    def number(self, cell: str) -> int | float | None:
        """A cell's number, if it is one. A whole number is exact, and true is 1.

        >>> Style().number("1,500"), Style().number("7,5"), Style().number("70 years")
        (1500, 7.5, None)
        """
        if self.thousands and doubtful_mark(cell) == self.thousands:
            cell = cell.replace(self.thousands, "")
        if (text := standard(cell, self.marks)) in (None, "nan"):
            return None
        text = whole_text(text)
        return int(text) if re.fullmatch(r"[+-]?[0-9]{1,400}", text) else float(text)

    def name(self, cell: str) -> str:
        """A cell in the spelling in which text is compared."""
        return id_text(unicodedata.normalize("NFC", cell), self.thousands)


def form_of(cell: str) -> str:
    """What a cell shows of its column's style, as one of a few short texts.

    The kind comes first. Then a number has its decimal mark, with "?" if that could part thousands
    or "!" if the other mark does; and a date has the orders that fit it.

    >>> [form_of(cell) for cell in ("7,5", "1,500", "1.234,5", "31.01.2026", "NA", "B")]
    ['number ,', 'number ,?', 'number ,!', 'date dmy', '', 'text']
    """
    if _SURELY_PLAIN.fullmatch(cell):  # Most are, and need no more thought.
        return "number ." if "." in cell else "number"
    if cell.casefold() in NO_VALUE:
        return ""
    if mark := doubtful_mark(cell):
        return f"number {mark}?"
    if standard(cell, frozenset(",.")) != "nan":
        mark = "".join(decimal_marks([cell]))
        grouped = mark and ("." if mark == "," else ",") in cell
        return f"number {mark}{'!' if grouped else ''}".rstrip()
    return " ".join(("date", *orders)) if (orders := readings(cell)) else "text"


def kind_of(forms: Iterable[str]) -> Kind:
    """What most of the cells with these forms are."""
    counts = Counter(form.partition(" ")[0] for form in forms if form)
    if counts["number"] > counts.total() / 2:
        return "number"
    return "date" if counts["date"] + counts["number"] > counts.total() / 2 else "text"


def missing_words(cells: Collection[str]) -> frozenset[str]:
    """The words for no value in a column of text, less those that its other cells show are values.

    Those are NA among codes such as EU and APAC, and None, where no other such word is there; and
    a minus beside a plus.
    """
    words = {cell.casefold() for cell in cells if cell} & MISSING
    others = {cell for cell in cells if cell.casefold() not in MISSING}
    values = {"-", "--"} if "+" in others else set()
    if words - values <= {"none"}:
        values.add("none")
    if words <= {"na"} and others and all(re.fullmatch("[A-Z]{2,5}", cell) for cell in others):
        values.add("na")
    return MISSING - values


def is_code(cell: str) -> bool:
    """Whether a numeral is written as a code may be, like 007 or 12E3."""
    return bool(_CODE.fullmatch(cell))


def slice_values(cells: Sequence[str], style: Style) -> list[int] | list[str]:
    """The slice of each of a column's distinct cells.

    Slices are whole numbers where every cell is one, so that they sort as numbers; else text.

    >>> slice_values(["7", "7.0", "7,50", "NA"], Style("number", NO_VALUE))
    ['7', '7', '7.5', '(empty)']
    """
    names = {cell: style.name(cell) for cell in cells if not style.lacks(cell)}
    if all(name.casefold() in ("true", "false") for name in names.values()):
        names = {cell: name.capitalize() for cell, name in names.items()}
    elif _are_quantities(names.values()):
        numbers = {cell: style.number(name) for cell, name in names.items()}
        if None not in numbers.values():
            names = {cell: whole_text(repr(number)) for cell, number in numbers.items()}
    texts = [names.get(cell, EMPTY) for cell in cells]
    whole = all(re.fullmatch(r"-?(0|[1-9][0-9]{0,17})", text) for text in texts)
    return [int(text) for text in texts] if whole else texts


def _are_quantities(cells: Collection[str]) -> bool:
    """Whether cells are numbers, rather than codes such as 007 or versions such as 1.9 and 1.10."""
    if not all(_NUMERAL.fullmatch(cell) and not is_code(cell) for cell in cells):
        return False
    fractions = [match[1] for match in map(_FRACTION.fullmatch, cells) if match]
    return len({*map(len, fractions)}) < 2 or not any(one.endswith("0") for one in fractions)
