"""Delta Lake, Iceberg and Hudi tables, whose folders keep files that are no longer part of them."""

import functools
import glob
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import pyarrow as pa

from rocsolid.results.errors import InputError, option
from rocsolid.results.language import tr
from rocsolid.results.report import Finding, warning
from rocsolid.tables.cells.arrow import cell_text
from rocsolid.tables.formats.reader import needing, reading

_DELTA = tr("a Delta table")
# With no features but these, a table's rows are just those of its files.
_PLAIN_FEATURES = {"timestampNtz", "v2Checkpoint", "vacuumProtocolCheck"}
_EXPORT = tr("Export its rows to Parquet, or give its DataFrame to evaluate_table.")


def is_delta(folder: str | Path) -> bool:
    """Whether a folder is a Delta table."""
    return os.path.lexists(os.path.join(folder, "_delta_log"))


def _kind(folder: str | Path) -> str | None:
    if is_delta(folder):
        return _DELTA
    if glob.glob("metadata/*.metadata.json*", root_dir=folder):
        return tr("an Iceberg table")
    marks = (".hoodie", ".hoodie_partition_metadata", ".hoodie_partition_metadata.parquet")
    return tr("a Hudi table") if any(os.path.exists(Path(folder, mark)) for mark in marks) else None


def refuse_others(folder: str | Path, given: str | None = None) -> None:
    """Refuse the folder of an Iceberg or Hudi table, or the part of it that is `given`."""
    if (kind := _kind(folder)) not in (None, _DELTA):
        what = f"{folder} is {kind}" if given is None else f"{given} is part of {kind}"
        raise InputError(
            f"{what}, whose folder keeps rows that were deleted or replaced. {_EXPORT}"
        )


def partitioned_table(folder: str) -> Path | None:
    """The Delta table of which a folder such as `month=3` is a partition. Others are refused."""
    path = Path(folder).resolve()
    for step, above in zip((path, *path.parents), path.parents, strict=False):
        if "=" not in step.name and step.name != "data":  # Iceberg's files are under "data".
            break
        refuse_others(above, folder)
        if is_delta(above) and "=" in step.name:
            return above
    return None


def strays(files: dict[str, str]) -> list[Finding]:
    """A warning if any of some Parquet files, given by path with their names, is in a table."""
    kind_of = functools.cache(_kind)
    for path, name in files.items():
        for above in Path(path).resolve().parents:
            if kind := kind_of(above):
                fix = (
                    tr("To read its present rows, give {folder}.", folder=str(above))
                    if kind == _DELTA
                    else _EXPORT
                )
                message = tr(
                    "{file} lies in the folder of {kind}, so it may hold rows that were deleted or "
                    "replaced, and they count. {fix}",
                    file=name,
                    kind=kind,
                    fix=fix,
                )
                return [warning("files-of-a-table", message, table=str(above))]
    return []


class DeltaFiles(NamedTuple):
    """The files that hold a table's present rows, each with its partition's values.

    Attributes:
        columns: Those of the table, of which an older file may lack some.
    """

    files: dict[str, dict[str, str]]
    columns: list[str]
    note: str


def delta_files(root: str, name: str, part: str, scratch: Callable[[], str]) -> DeltaFiles:
    """The files of the Delta table at `root` that lie in the folder `part`.

    Where rows are deleted or columns renamed without a file being rewritten, deltalake reads the
    rows, and they are copied to the path that `scratch` gives.
    """
    what = f"{name} is {_DELTA}, whose log says which of its files count"
    deltalake = needing("deltalake", "delta", what)
    with reading(name, _DELTA):
        table = deltalake.DeltaTable(os.path.abspath(root))
        columns = [field.name for field in table.schema().fields]
        note = tr(
            "{name} is read as version {version} of a Delta table.",
            name=name,
            version=table.version(),
        )
        protocol, inside = table.protocol(), Path(part).resolve()
        adds = pa.table(table.get_add_actions(flatten=True))
        keys = table.metadata().partition_columns
        wanted = ["modification_time", "path", *(f"partition.{key}" for key in keys)]
        rows = zip(*(adds[key].to_pylist() for key in wanted), strict=True) if len(adds) else ()
        files = {
            Path(root, unquote(path)): dict(zip(keys, map(cell_text, values), strict=True))
            for _, path, *values in sorted(rows, key=lambda row: row[:2])
        }
        features = {*(protocol.reader_features or ())} - _PLAIN_FEATURES
        if protocol.min_reader_version != 2 and not features and all(map(Path.exists, files)):
            steps = inside.relative_to(Path(root).resolve())
            own = {
                str(f): known for f, known in files.items() if f.is_relative_to(Path(root, steps))
            }
            return DeltaFiles(own, columns, note)
        if inside != Path(root).resolve():
            raise InputError(
                f"{name} is part of {_DELTA}, whose files cannot be read apart. Give {root}, with "
                f"{option('where', unquote(inside.name))}."
            )
        return DeltaFiles({_copied(table, scratch()): {}}, columns, note)


def _copied(table: Any, path: str) -> str:
    batches = pa.RecordBatchReader.from_stream(table.scan())
    with pa.ipc.new_stream(path, batches.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)
    return path
