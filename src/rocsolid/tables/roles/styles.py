"""Find how the columns that choose, slice, cluster and name the rows are written.

A column's sample usually shows that. Where it leaves a doubt the whole column is read first, so
that no batch or block has to decide for itself.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

from rocsolid.results.errors import InputError, check_choice, listed, option, quoted
from rocsolid.results.language import tr
from rocsolid.results.report import warning
from rocsolid.tables.cells.dates import ORDERS, readings
from rocsolid.tables.cells.numbers import decimal_marks, doubtful_mark, is_number
from rocsolid.tables.cells.style import (
    NO_VALUE,
    Style,
    form_of,
    is_code,
    kind_of,
    missing_words,
    slice_values,
)
from rocsolid.tables.cells.where import ColumnTest, Where
from rocsolid.tables.formats.delimited import Delimited
from rocsolid.tables.formats.opening import Parts
from rocsolid.tables.roles.plan import Read, ReadPlan
from rocsolid.tables.roles.true_classes import Distinct
from rocsolid.tables.rows import ColumnSpec
from rocsolid.tables.vocabulary import MISSING

_EMPTY = frozenset({""})


def with_styles(plan: ReadPlan, distinct: Distinct) -> ReadPlan:
    """The plan with a Style for each of those columns."""
    if (date_order := plan.named.date_order) is not None:
        check_choice("date_order", date_order, ORDERS)
    styled: dict[ColumnSpec, ColumnSpec] = {}
    for table, specs in zip(plan.tables, plan.specs, strict=False):
        numbers = [spec.column for spec in specs if spec.kind == "number"]
        for spec in specs:
            column = _Column(table, spec.column, date_order, distinct)
            if spec.where is not None:
                styled[spec] = spec._replace(style=column.for_test(spec.where))
            elif spec.bins:
                styled[spec] = spec._replace(style=column.for_bins())
            elif spec in plan.sliced:
                styled[spec] = spec._replace(style=column.for_slices(spec.period))
            elif spec.kind == "number":
                styled[spec] = spec._replace(style=column.for_numbers(numbers))
            elif spec.kind == "id":
                needed = spec == plan.cluster or spec in (plan.keys or ())
                style = column.for_ids(spec == plan.cluster, needed)
                styled[spec] = spec._replace(style=style, missing=_EMPTY if needed else frozenset())

    def restyled(read: Read) -> Read:
        return replace(read, specs=tuple(styled.get(spec, spec) for spec in read.specs))

    return replace(
        plan,
        truth=restyled(plan.truth),
        scores=[*map(restyled, plan.scores)],
        preds=[*map(restyled, plan.preds)],
        specs=[[styled.get(spec, spec) for spec in specs] for specs in plan.specs],
        weight=plan.weight and styled[plan.weight],
        by={title: tuple(styled[spec] for spec in own) for title, own in plan.by.items()},
        splits={name: styled[spec] for name, spec in plan.splits.items()},
        cluster=plan.cluster and styled[plan.cluster],
        id=plan.id and styled[plan.id],
        keys=plan.keys and (styled[plan.keys[0]], styled[plan.keys[1]]),
        prices={error: styled[spec] for error, spec in plan.prices.items()},
        where=[styled[spec] for spec in plan.where],
    )


def style_of_feature(table: Parts, name: str, date_order: str | None, distinct: Distinct) -> Style:
    """The Style in which tests on a column's own values will read it."""
    return _Column(table, name, date_order, distinct).for_feature()


class _Column:
    """One column. What is guessed about it is told through its table's notes and warnings."""

    def __init__(self, table: Parts, name: str, date_order: str | None, distinct: Distinct) -> None:
        self._table, self._name = table, name
        self._date_order, self._distinct = date_order, distinct
        self._reader = table.parts[0].reader

    @cached_property
    def _cells(self) -> list[str]:
        return list(dict.fromkeys(self._table.sample(self._name)))

    @cached_property
    def _forms(self) -> dict[str, str]:
        return {cell: form_of(cell) for cell in self._cells}

    @cached_property
    def _all_forms(self) -> set[str]:
        return set(self._distinct(self._table, ColumnSpec(self._name, "form", "values")))

    def _warn(self, code: str, message: str) -> None:
        self._reader.warn(warning(code, message, column=self._name))

    def _plain(self) -> Style:
        """The kind of the column, and its missing values."""
        forms = [self._forms[cell] for cell in self._table.sample(self._name)]
        kind = kind_of(forms if any(forms) else self._all_forms)
        missing = missing_words(self._cells) if kind == "text" else NO_VALUE
        return Style(kind, missing, thousands="." if self._reader.decimal_comma else ",")

    def _marks(self) -> tuple[frozenset[str], set[str]]:
        """The decimal marks that the column shows beyond doubt, and the forms that show them."""
        forms = set(self._forms.values())
        doubtful = {"number ,?", *(["number .?"] if self._reader.decimal_comma else [])}
        if forms & doubtful and not _sure_marks(forms):
            forms = self._all_forms
        return _sure_marks(forms), forms

    def _with_marks(self, style: Style) -> Style:
        """The column's own decimal marks; or else those of the other columns, or of the dialect."""
        own, forms = self._marks()
        european = self._reader.decimal_comma
        marks = own
        if not own and (european or "number ,?" in forms):
            others = (self._table.sample(name)[:20] for name in self._table.names[:50] if name)
            marks = decimal_marks(cell for cells in others for cell in cells)
            # A point in a typed cell is no thousands mark, whatever the other columns hold.
            marks = marks if european or "number .?" not in forms else frozenset(".")
        shown = len(marks) == 1
        marks = own or (marks if shown else frozenset("," if european else "."))
        points = marks == {","} and (european or "number ,!" in forms)
        style = style._replace(
            marks=marks, thousands="," if marks == {"."} else "." if points else ""
        )
        mark = "," if "number ,?" in forms else style.thousands
        if not own and f"number {mark}?" in forms:
            text = f"1{mark}500"
            if shown:
                self._reader.note(
                    tr(
                        "In {column}, {text} would be read as {number}, by the marks in the other "
                        "columns.",
                        column=self._name,
                        text=text,
                        number=style.number(text),
                    )
                )
            else:
                self._warn_of_mark(text, style.number(text))
        return style

    def _with_orders(self, style: Style) -> Style:
        """The orders of day and month that fit every date. Where none does, a cell is refused."""
        if self._date_order is not None:
            return style._replace(orders=(self._date_order,))
        fits = _fitting(self._forms.values())
        if len(_common(fits)) > 1 and any(len({*readings(c).values()}) > 1 for c in self._cells):
            fits = _fitting(self._all_forms)
        orders = _common(fits) or min(fits, key=lambda own: (len(own), own))
        if counts := [cell for cell in self._cells if is_number(cell) and readings(cell)]:
            digits = len(counts[0].replace(",", ".").partition(".")[0])
            if digits == 5 or digits > 8:
                self._reader.note(
                    tr(
                        "The dates in {column} are read as Excel's serial numbers.",
                        column=self._name,
                    )
                    if digits == 5
                    else tr(
                        "The dates in {column} are read as Unix times, in UTC.", column=self._name
                    )
                )
        return style._replace(orders=orders)

    def _order(self) -> tuple[str, ...]:
        names = self._reader.names
        return tuple((self._name in names and self._reader.order(names.index(self._name))) or ())

    def _note_missing(self, style: Style) -> None:
        if style.kind == "text" and (words := [c for c in self._cells if c and style.lacks(c)]):
            self._reader.note(
                tr(
                    "In {column}, no value is meant by {words}.",
                    column=self._name,
                    words=listed(words),
                )
            )

    def _twins(self, style: Style, names: Sequence[object]) -> tuple[str, str] | None:
        """Two sampled cells that have different `names`, and yet spell one number."""
        first: dict[float, tuple[str, object]] = {}
        for cell, name in zip(self._cells, names, strict=True):
            if (number := style.number(cell)) is not None:
                other, other_name = first.setdefault(number, (cell, name))
                if other_name != name:
                    return other, cell
        return None

    def for_slices(self, period: str | None) -> Style:
        """The Style for slicing by its values, or by the periods of its dates."""
        if period:
            return self._with_orders(Style("date", NO_VALUE))
        style = self._plain()._replace(order=self._order())
        self._note_missing(style)
        if style.kind != "number":
            return style
        style = self._with_marks(style)
        twins = self._twins(style, slice_values(self._cells, style))
        if twins and not any(map(is_code, twins)):
            self._warn(
                "slice-spellings",
                tr(
                    "In {column}, {values} are separate slices, as versions would be. If they are "
                    "one number, write them alike.",
                    column=self._name,
                    values=listed(twins),
                ),
            )
        return style

    def for_bins(self) -> Style:
        """The Style for binning its numbers. A column of another kind is refused."""
        style, forms = self._plain(), {form for form in self._forms.values() if form}
        if style.kind == "date":
            raise InputError(
                f"Only numbers can be binned, and {quoted(self._name)} holds dates. Group them by "
                f"year, quarter, month, week or day, as with {option('by', f'{self._name}:month')}."
            )
        if forms and not any(form.startswith("number") for form in forms):
            example = next(cell for cell, form in self._forms.items() if form)
            raise InputError(
                f"Only numbers can be binned, and {quoted(self._name)} holds text such as "
                f"{quoted(example)}. For a slice of each value, use {option('by', self._name)}."
            )
        return self._with_marks(style._replace(kind="number", missing=NO_VALUE))

    def for_feature(self) -> Style:
        """The Style that `for_test` gives for the column's own values."""
        style = self._plain()
        if style.kind == "date":
            return self._with_orders(style)
        if style.kind == "text" and (order := self._order()):
            return style._replace(order=order, missing=style.missing - {*map(str.casefold, order)})
        style = self._with_marks(style) if style.kind == "number" else style
        return style._replace(codes=any(map(is_code, self._cells)))

    def for_test(self, where: Where) -> Style:
        """The Style for comparing it with a value. A value of another kind is refused."""
        style, value = self._plain(), where.value
        if style.kind == "text" and value and value in self._cells:
            style = style._replace(missing=style.missing - {value.casefold()})
        if where.ranks and style.kind == "text" and (order := self._order()):
            style = style._replace(order=order, missing=style.missing - {*map(str.casefold, order)})
            ColumnTest(where, style)  # It refuses a value that has no place in the order.
            return style
        form = form_of(value)
        if style.kind == "text" and (
            form.startswith("date") or (where.ranks and form not in ("", "text"))
        ):
            # However many cells say "pending" or "unknown", the rest are what is compared.
            rest = [
                own for cell, own in self._forms.items() if own != "text" or cell[0].isdecimal()
            ]
            kind = kind_of(rest if any(rest) else [form] if where.ranks else [])
            style = style if kind == "text" else style._replace(kind=kind, missing=NO_VALUE)
        dated = [bool(readings(cell)) for cell, own in self._forms.items() if own]
        if style.kind == "number" and form.startswith("date") and 2 * sum(dated) >= len(dated):
            style = style._replace(kind="date")
        if style.kind == "date":
            style = self._with_orders(style)
            if not where.ranks and value in self._cells and len({*readings(value).values()}) > 1:
                # The value is written as the cells are, so any one order finds the same rows.
                style = style._replace(orders=style.orders[:1])
        else:
            style = self._with_marks(style) if style.kind == "number" else style
            twins = self._twins(style, [cell if is_code(cell) else "" for cell in self._cells])
            codes = bool(twins) or (is_code(value) and value in self._cells)
            style = style._replace(codes=codes and not where.ranks)
        self._note_missing(style)
        self._check(where, style)
        return style

    def _check(self, where: Where, style: Style) -> None:
        comparison, test = ColumnTest(where, style), option("where", str(where))
        if style.kind == "text":
            if where.ranks and comparison.number is not None:
                example = next((c for c, form in self._forms.items() if form == "text"), "")
                self._warn(
                    "text-order",
                    tr(
                        "{test} compares cells such as {example} as text, in which 100 comes "
                        "before 65. Make {column} a column of numbers if they are meant.",
                        test=test,
                        example=quoted(example),
                        column=self._name,
                    ),
                )
            elif (
                where.ranks
                and len({len(cell) for cell in self._cells if not style.lacks(cell)}) > 1
            ):
                self._warn(
                    "text-order",
                    tr(
                        "{test} goes by the alphabet, in which high comes before low, and 10:00 "
                        "before 9:30. For another order, leave values out with {column}!=VALUE.",
                        test=test,
                        column=self._name,
                    ),
                )
        elif comparison.number is not None and not where.ranks and not style.codes:
            alike = [c for c in self._cells if "." in c and style.number(c) == comparison.number]
            if len(set(slice_values(self._cells, style)) & set(alike)) > 1:
                self._warn(
                    "slice-spellings",
                    tr(
                        "{test} takes {values} as one number. If they are versions or codes, "
                        "{option} keeps them apart.",
                        test=test,
                        values=listed(alike),
                        option=option("by", self._name),
                    ),
                )
        elif comparison.number is None and comparison.date is None:
            value = where.value
            named = style.lacks(value) or value in self._cells or style.codes
            if not named and "text" not in self._all_forms:
                if not where.excludes:
                    raise comparison.mismatch()
                said = {"test": test, "column": self._name}
                self._warn(
                    "text-value",
                    tr(
                        "{test} passes every row that has a value, since {column} holds only "
                        "dates. Write a date, or leave the test out.",
                        **said,
                    )
                    if style.kind == "date"
                    else tr(
                        "{test} passes every row that has a value, since {column} holds only "
                        "numbers. Write a number, or leave the test out.",
                        **said,
                    ),
                )

    def for_numbers(self, numbers: Sequence[str]) -> Style | None:
        """The marks of scores or weights, if only the whole column shows them. None is guessed.

        `numbers` are all the columns of its table that are read as numbers.
        """
        commas = [cell for cell in self._cells if "," in cell]
        if commas and all(map(doubtful_mark, commas)) and (marks := self._marks()[0]):
            return Style("number", marks=marks)
        marked = commas or [cell for cell in self._cells if "." in cell]
        if isinstance(self._reader, Delimited) and marked and all(map(doubtful_mark, marked)):
            self._check_decimal(marked[0], numbers)
        return None

    def _check_decimal(self, cell: str, numbers: Sequence[str]) -> None:
        """Doubt that the mark in a cell such as 1.500 is for decimals, where the table's other
        numbers or its dialect have the other mark for that."""
        mark, european = doubtful_mark(cell), self._reader.decimal_comma
        shown = decimal_marks(c for name in numbers[:50] for c in self._table.sample(name)[:20])
        odd = mark not in shown if shown else european and mark == "."
        if not odd or _sure_marks(self._all_forms):
            return
        if shown:
            raise InputError(
                f"{self._table.name}, column {quoted(self._name)}: {quoted(cell)} could have a "
                "decimal mark or a thousands mark, since the other columns have "
                f"{quoted(min(shown))} for decimals. Save the column without thousands marks, and "
                "with that mark for decimals."
            )
        self._warn_of_mark(cell, Style().number(cell))

    def _warn_of_mark(self, text: str, number: float | None) -> None:
        message = tr(
            "In {column}, {text} would be read as {number}, though nothing shows whether that mark "
            "is for decimals or thousands. Save it without thousands marks, with a point for "
            "decimals.",
            column=self._name,
            text=text,
            number=number,
        )
        self._warn("number-marks", message)

    def for_ids(self, are_clusters: bool, needed: bool) -> Style:
        """The Style for matching its cells. A row's own id may be any word, even "null"."""
        cells = [cell for cell in self._cells if cell.casefold() not in MISSING]
        some = cells[:: len(cells) // 50 + 1]
        kind = kind_of(map(form_of, some))
        words = missing_words(self._cells) if are_clusters else _EMPTY
        rounded = [c for c in cells if "+" in c and abs(Style().number(c) or 0) >= 2**53]
        if needed and kind == "number" and rounded:
            self._warn(
                "rounded-ids",
                tr(
                    "{column} holds floats such as {example}, which have lost their last digits, "
                    "so different ids may have become one. Save them as integers or text.",
                    column=self._name,
                    example=rounded[0],
                ),
            )
        thousands = "." if self._reader.decimal_comma else ","
        return Style(kind, words if kind == "text" else NO_VALUE, thousands=thousands)


def _sure_marks(forms: Collection[str]) -> frozenset[str]:
    return frozenset(m for m in ",." if f"number {m}" in forms or f"number {m}!" in forms)


def _fitting(forms: Collection[str]) -> set[tuple[str, ...]]:
    """The orders that fit each form of date."""
    return {tuple(form.split()[1:]) for form in forms if form.startswith("date")}


def _common(fits: Collection[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(order for order in ORDERS if all(order in own for own in fits))
