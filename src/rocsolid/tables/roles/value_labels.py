"""Let a labelled code, such as 1 for "Diseased", be named by either its label or its number.

Samples hold codes, and classes and slices are read as labels, since two columns or two files may
give one label different codes.
"""

from collections.abc import Callable, Collection, Mapping, Sequence

from rocsolid.inputs.classes import plain_pair
from rocsolid.results.errors import InputError, listed, option, quoted
from rocsolid.results.types import Label
from rocsolid.tables.cells.numbers import is_number
from rocsolid.tables.cells.where import Where
from rocsolid.tables.formats.opening import Parts
from rocsolid.tables.roles.columns import Columns
from rocsolid.tables.roles.label_text import ClassSpellings
from rocsolid.tables.vocabulary import MISSING, loose, splits


def on_codes(where: Where, table: Parts, column: str) -> Where:
    """The test with a code in place of a label."""
    each = [part.value_labels(column) for part in table.parts]
    if not any(each):
        return where
    value = where.value.casefold()
    codes = sorted({code for own in each for code in own if own[code].casefold() == value})
    meanings = {own[code].casefold() for own in each for code in codes if code in own}
    if len(codes) > 1 or len(meanings) > 1:
        raise InputError(
            f"{option('where', str(where))}: that label has no one code of its own in "
            f"{table.name}. Test the codes, such as {listed(codes)}, or give one file."
        )
    if not codes and all(map(is_number, each[0])) and not (is_number(value) or value in MISSING):
        raise InputError(
            f"{option('where', str(where))}: {quoted(column)} has no such label. Give a code, or "
            f"one of {listed(list(each[0].values()), 12)}."
        )
    return where._replace(value=codes[0]) if codes else where


def spelt_labels(answers: Columns, truth: str, columns: Columns) -> set[str]:
    """The truth's labels, if the outputs go by them and not by its codes, as `p_Diseased` does."""
    if not (labels := answers.table.value_labels(truth)):
        return set()
    own = {loose(labels.get(code, code)) for code in answers[truth].distinct}
    outputs = columns.having("score", "confidence", "pred")
    words = {loose(part) for name in outputs for _, part in splits(name)}
    words |= {word for name in columns.having("pred") for word in columns[name].classes}
    return own if any(not is_number(word) for word in own & words) else set()


def labelled_classes(
    cells: Sequence[Collection[str]],
    labels: Mapping[str, str],
    resolve: Callable[[Sequence[Collection[str]]], ClassSpellings],
) -> ClassSpellings:
    """The classes of some columns' cells, where a bare code means the truth's label for it."""
    names = set(labels.values())
    codes = {code: label for code, label in labels.items() if code not in names}
    found = resolve([list(dict.fromkeys(codes.get(c, c) for c in own)) for own in cells])
    known = {code: found.of[label] for code, label in codes.items() if label in found.of}
    return found._replace(of={**found.of, **known})


def coded_positive(classes: ClassSpellings, labels: Mapping[str, str]) -> Label | None:
    """The class whose code is 1, where the other's is 0 and their labels do not say otherwise."""
    if not labels:
        return None
    pair = [classes.of.get(name, name) for name in (labels.get(code, code) for code in "01")]
    present = sorted(set(classes.of.values()))
    return pair[1] if {*present} <= {*pair} and plain_pair(present) is None else None
