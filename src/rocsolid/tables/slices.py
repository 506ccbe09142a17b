"""From a table's slicing columns to each row's slice."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, NoReturn

import numpy as np

from rocsolid.inputs.labels import Labels, drop_unused, from_distinct, recode
from rocsolid.inputs.order import ranks
from rocsolid.inputs.schema import Schema
from rocsolid.inputs.slices import EMPTY, MAX_SLICES, many_slices
from rocsolid.results.errors import InputError, option, quoted
from rocsolid.results.language import tr
from rocsolid.results.report import Finding
from rocsolid.tables.cells.style import Style, slice_values
from rocsolid.tables.roles.plan import ReadPlan
from rocsolid.tables.roles.readings import Roles
from rocsolid.tables.rows import ColumnSpec, Rows, grouped

_AND = " & "
_FEW = 12  # A factor with no more values than this needs no bins.


class Placed(NamedTuple):
    """A bin or a crossed slice. Its key puts it in order among those of any block or fold."""

    key: tuple[Any, ...]
    name: str


def slices_of(roles: Roles, title: str, rows: Rows) -> Labels:
    """The slices of some rows. Bins and crossed slices are Placed, until they are `named`."""
    specs = roles.plan.by[title]
    factors = [_factor(roles, spec, rows) for spec in specs]
    if len(factors) == 1:
        return factors[0]
    each = (_placed(own, spec) for own, spec in zip(factors, specs, strict=True))
    return functools.reduce(functools.partial(_crossed, title), each)


_slice_values = functools.lru_cache(maxsize=8)(slice_values)  # Every block asks for the same.


def _factor(roles: Roles, spec: ColumnSpec, rows: Rows) -> Labels:
    if (bins := spec.bins) is None:
        values = _slice_values(tuple(roles.texts[spec]), spec.style or Style())
        return from_distinct(*drop_unused(values, rows.values[spec]), "by")
    edges = bins.edges or roles.edges[bins]
    names = [Placed((at,), name) for at, name in enumerate(bins.names(edges))]
    return drop_unused(names, bins.codes(rows.values[spec], edges))


def _placed(factor: Labels, spec: ColumnSpec) -> Labels:
    """A factor's values in their type's order, or else numbers before text; the empty one last."""
    if spec.bins:
        return factor
    style, texts, placed = spec.style or Style(), [*map(str, factor.classes)], []
    for text, rank in zip(texts, ranks(texts, style.order), strict=True):
        number = Style().number(text) if style.kind == "number" else None
        places = (math.inf if own is None else own for own in (rank, number))
        # Quotes keep "a & b" with "c" apart from "a" with "b & c".
        doubtful = _AND in f" {text} " or text.startswith(("'", '"'))
        placed.append(Placed((text == EMPTY, *places, text), repr(text) if doubtful else text))
    return Labels(placed, factor.codes)


def _crossed(title: str, first: Labels, second: Labels) -> Labels:
    width = len(second.classes)
    codes = first.codes.astype(np.int64) * width + second.codes
    if (size := len(first.classes) * width) <= len(codes):
        pairs, codes = drop_unused(range(size), codes)
    else:
        distinct, codes = np.unique(codes, return_inverse=True)
        pairs = distinct.tolist()
    if len(pairs) > MAX_SLICES:
        refuse_crossing(title)
    both = ((first.classes[pair // width], second.classes[pair % width]) for pair in pairs)
    slices = [Placed(a.key + b.key, a.name + _AND + b.name) for a, b in both]
    order = sorted(range(len(slices)), key=slices.__getitem__)
    return Labels([slices[at] for at in order], recode(codes, np.argsort(order), len(order)))


def refuse_crossing(title: str) -> NoReturn:
    """Raise for columns that make too many slices together."""
    raise InputError(
        f"The columns of {quoted(title)} make over {MAX_SLICES:,} slices, which is the limit. "
        "Cross fewer columns, or bin them, as in sex*age:4 or sex*date:month."
    )


def named(schema: Schema, plan: ReadPlan) -> Schema:
    """The schema with names for its Placed slices, and their keys apart."""
    keys: Mapping[str, Mapping[str, Any]] = {
        by: {one.name: one.key for one in own}
        for by, own in schema.slices.items()
        if isinstance(own[0], Placed)
    }
    slices = {by: [*keys[by]] if by in keys else own for by, own in schema.slices.items()}
    asked = zip(dict.fromkeys(plan.named.by), plan.by, strict=True)
    return replace(schema, slices=slices, slice_keys=keys, slicings_as_asked=dict(asked))


def advice_to_bin(plan: ReadPlan, schema: Schema) -> list[Finding]:
    """A finding for each slicing that has too many slices to read, and could be binned."""

    def as_asked(spec: ColumnSpec) -> str:
        if bins := spec.bins:
            edges = "".join(f"{edge!r},".replace(".0,", ",") for edge in bins.edges)
            return f"{spec.column}:{bins.quantiles or edges}"
        return f"{spec.column}:{spec.period}" if spec.period else spec.column

    def better(spec: ColumnSpec, alone: bool) -> str:
        cells: Sequence[str] = plan.table_of(spec).sample(spec.column)
        return ((alone or len(set(cells)) > _FEW) and grouped(spec)) or as_asked(spec)

    found = []
    for title, specs in plan.by.items():
        texts = [better(spec, len(specs) == 1) for spec in specs]
        if texts != [*map(as_asked, specs)]:
            found += many_slices(
                schema, title, tr("Bin it, as with {option}.", option=option("by", "*".join(texts)))
            )
    return found
