"""NumPy's archives of arrays."""

import zipfile

import numpy as np

from rocsolid.results.errors import InputError, listed
from rocsolid.results.language import tr
from rocsolid.tables import limits
from rocsolid.tables.formats.frames import Frame
from rocsolid.tables.formats.reader import reading


def open_npz(path: str, name: str) -> Frame:
    """The arrays of an npz file that have a value for each row."""
    with reading(name, "npz"):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.ARCHIVE_BYTES:
                limit = limits.size_text(limits.ARCHIVE_BYTES)
                raise InputError(
                    f"{name} unpacks to over the limit of {limit}. Save it as Parquet."
                )
        arrays, pickled = {}, []
        with np.load(path, allow_pickle=False) as file:
            for key in file.files:
                try:
                    arrays[key] = file[key]
                except ValueError as error:
                    if "pickle" not in str(error):
                        raise
                    pickled.append(key)
    lengths = [len(array) for array in arrays.values() if array.ndim]
    rows = max(lengths, key=lambda length: (lengths.count(length), length), default=0)
    kept = {
        key: array for key, array in arrays.items() if array.ndim in (1, 2) and len(array) == rows
    }
    frame = Frame(kept, name)
    if other := [key for key in arrays if key not in kept]:
        frame.notes.append(
            tr(
                "Left out {arrays}: not a value for each of the {rows:,} rows.",
                arrays=listed(other),
                rows=rows,
            )
        )
    if pickled:
        frame.notes.append(
            tr(
                "Left out {arrays}: pickled objects could run code, so save them with astype(str).",
                arrays=listed(pickled),
            )
        )
    return frame
