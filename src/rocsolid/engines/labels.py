"""What a table's columns of labels show beyond their classes: padding, slips, and an order."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rocsolid.evaluation.options import Options
from rocsolid.inputs.padding import PADDING, has_padding, why_refused
from rocsolid.inputs.spelling import Slips, folded, look_alikes, slips_among
from rocsolid.results.errors import InputError, counted, option, quoted
from rocsolid.results.report import Finding
from rocsolid.results.types import Array
from rocsolid.tables.places import first_place
from rocsolid.tables.roles.plan import ReadPlan
from rocsolid.tables.roles.readings import Roles, Texts
from rocsolid.tables.rows import ColumnSpec, Rows

_WHOLE = re.compile(r"(-?[0-9]{1,30})(\.0*)?")


@dataclass(frozen=True)
class LabelChecks:
    """The checks of the true and predicted labels. Rows are counted only if there is a suspect.

    Attributes:
        summed: Adds up a function of the rows that are used, wherever they lie.
    """

    plan: ReadPlan
    texts: Texts
    options: Options
    summed: Callable[[Callable[[Rows], Array]], Array]

    @contextlib.contextmanager
    def explaining(self) -> Iterator[None]:
        """Refuse padding beside scores, and name any slip in a refusal that it may have caused."""
        self._refuse_padding()
        try:
            yield
        except InputError as error:
            said = str(error)
            slips = self._slips(
                lambda a, b: folded(a) != folded(b) or (quoted(a) in said and quoted(b) in said)
            )
            slips.explain(error)
            raise

    def warnings(self, roles: Roles) -> list[Finding]:
        """The warning of slips that count as classes of their own."""
        named = {label for model in roles.models for label in model.columns}
        of = roles.classes.of

        def apart(a: str, b: str) -> bool:
            return a in of and b in of and of[a] != of[b] and not {of[a], of[b]} <= named

        return self._slips(apart).warnings()

    def _rows_by_cell(self, spec: ColumnSpec) -> dict[str, int]:
        cells, weight = list(self.texts[spec]), self.plan.weight
        size = len(cells)

        def count(rows: Rows) -> Array:
            codes = rows.values[spec]
            return np.bincount(codes[rows.values[weight] != 0] if weight else codes, minlength=size)

        return dict(zip(cells, self.summed(count).tolist(), strict=True))

    def _place(self, spec: ColumnSpec, cell: str) -> str:
        return first_place(self.plan.table_of(spec), spec.column, cell)

    def _listed(self) -> list[str]:
        return [str(label) for label in self.options.labels or ()]

    def _slips(self, apart: Callable[[str, str], bool]) -> Slips:
        specs = _label_columns(self.plan)
        cells = dict.fromkeys(cell for spec in specs for cell in self.texts[spec])
        pairs = {pair: ratio for pair, ratio in look_alikes(cells).items() if apart(*pair)}
        counts = {spec: self._rows_by_cell(spec) for spec in specs if pairs}
        if not (every := slips_among(pairs, counts, self._listed())):
            return Slips((), ())
        places = [self._place(slip.column, slip.rare) for slip in Slips.named(every)]
        return Slips(every, places, option("where", f"{every[0].column.column}!={every[0].rare}"))

    def _refuse_padding(self) -> None:
        spec = self.plan.truth.specs[0]
        if not self.plan.scores or spec not in _label_columns(self.plan):
            return
        matches = {cell: _WHOLE.fullmatch(cell) for cell in self.texts[spec]}
        labels = {cell: int(match[1]) if match else cell for cell, match in matches.items()}
        if not has_padding(set(labels.values())) or str(PADDING) in self._listed():
            return
        counts = self._rows_by_cell(spec)
        if cells := [cell for cell in counts if counts[cell] and labels[cell] == PADDING]:
            rows = counted(sum(counts[cell] for cell in cells), "label")
            raise InputError(
                f"The truth has {rows} of {PADDING}, the first {self._place(spec, cells[0])}. "
                + why_refused()
            )


def _label_columns(plan: ReadPlan) -> list[ColumnSpec]:
    """The columns that hold one label a row, the truth first."""
    reads = (read for read in (plan.truth, *plan.preds) if not read.mark)
    return [*dict.fromkeys(read.specs[0] for read in reads if read.specs[0].kind == "text")]


def with_roles(options: Options, roles: Roles) -> Options:
    """The options with the table's classes, and the orders that its columns' types give."""
    plan = roles.plan

    def order(spec: ColumnSpec) -> Sequence[str]:
        reader = plan.table_of(spec).parts[0].reader
        found = reader.order(reader.names.index(spec.column)) if spec.column in reader.names else ()
        return found or ()

    cells = next(filter(None, map(order, _label_columns(plan))), ())
    classes = [roles.classes.of.get(cell, cell) for cell in cells]
    orders: dict[str | None, Sequence[Any]] = {name: order(own[0]) for name, own in plan.by.items()}
    orders[None] = classes
    return replace(
        options,
        labels=roles.labels,
        pos_label=roles.positive,
        orders=orders,
    )
