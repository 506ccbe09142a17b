"""Hugging Face's datasets."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from rocsolid.results.errors import InputError, listed, quoted
from rocsolid.results.language import tr
from rocsolid.results.types import Array
from rocsolid.tables.cells.arrow import numbers_and_nulls, one_array
from rocsolid.tables.formats.reader import UNNAMED, TableReader
from rocsolid.tables.formats.typed import Arrays, Typed
from rocsolid.tables.vocabulary import loose, parse_name, splits


def open_dataset(source: Any) -> TableReader:
    """A `datasets.Dataset`. That library's other objects are refused."""
    if isinstance(source, Mapping):
        example = next((name for name in source if "train" not in str(name)), "test")
        raise InputError(
            f"This {type(source).__name__} holds the splits {listed([*map(str, source)])}. Give "
            f"one of them, as dataset[{quoted(str(example))}]."
        )
    if not hasattr(source, "select_columns") or not hasattr(source, "__len__"):
        raise InputError(
            f"Cannot read this {type(source).__name__} as a table. Give a Dataset, which "
            "Dataset.from_list(list(rows)) makes of a stream."
        )
    return HuggingFace(source)


class HuggingFace(Typed):
    """A Dataset's rows, as its `select`, `filter` and `shuffle` leave them.

    A ClassLabel is read as its names, unless it is the truth or a prediction and the model's
    other outputs go by class number.
    """

    _kind = "a dataset"
    _by_position = True

    def __init__(self, dataset: Any) -> None:
        self._dataset, self._schema = dataset.with_format("arrow"), dataset.features.arrow_schema
        self._begin(UNNAMED, self._schema.names, len(dataset))
        self._class_names: dict[int, list[str]] = {}
        self._numbered: set[int] = set()
        self.unnested()
        classes = {
            field: feature.names
            for field, feature in enumerate(dataset.features.values())
            if type(feature).__name__ == "ClassLabel"
        }
        self._numbered = set(classes)
        outputs = [
            column
            for column, (field, _) in enumerate(self._paths)
            if field not in classes and parse_name(self.names[column]).is_role
        ]
        for field, names in classes.items():
            title = self._schema.field(field).name
            spelt = any(self._spells(column, {*map(loose, names)}) for column in outputs)
            if spelt or not (outputs and parse_name(title).is_role):
                self._class_names[field] = names
            else:
                self.notes.append(
                    tr(
                        "In {column}, the classes from 0 up are {classes}.",
                        column=title,
                        classes=listed(names),
                    )
                )
        self._samples.clear()

    def _spells(self, column: int, classes: set[str]) -> bool:
        """Whether a column is named after one of some classes, or holds one."""
        words = [*(part for _, part in splits(self.names[column])), *self.sample(column)]
        return any(loose(word) in classes and not word.isdecimal() for word in words)

    def _readable(self, field: int, array: Any) -> Any:
        array = super()._readable(field, array)
        if field not in self._numbered:
            return array
        codes, nulls = numbers_and_nulls(array)
        unlabelled = (codes < 0) | (False if nulls is None else nulls)  # The library writes -1.
        numbers = pa.array(codes, mask=unlabelled)
        names = self._class_names.get(field)
        return numbers if names is None else pa.array(names).take(numbers)

    def _select(self, fields: Sequence[int]) -> Any:
        return self._dataset.select_columns([self._schema.field(field).name for field in fields])

    def _tables(self, fields: Sequence[int], size: int) -> Iterator[Arrays]:
        chosen = self._select(fields)
        # Shuffled rows come as a chunk each, which takes far more room than its cell.
        size = min(size, 1 << 14)
        for start in range(0, self._rows, size):
            yield [one_array(column) for column in chosen[start : start + size].columns]

    def _taken(self, fields: Sequence[int], rows: Array) -> Iterator[Arrays]:
        columns = self._select(fields)[rows.tolist()].columns
        yield [self._readable(field, own) for field, own in zip(fields, columns, strict=True)]
