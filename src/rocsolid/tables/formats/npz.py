"""NumPy's archives of arrays."""

import zipfile

from numpy.lib import format as npy

from rocsolid.results.errors import InputError, listed
from rocsolid.results.language import tr
from rocsolid.results.types import Array
from rocsolid.tables import limits
from rocsolid.tables.formats.frames import Frame
from rocsolid.tables.formats.reader import reading


def open_npz(path: str, name: str) -> Frame:
    """The arrays of an npz file that have a value for each row."""
    with reading(name, "npz"), zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.ARCHIVE_BYTES:
            limit = limits.size_text(limits.ARCHIVE_BYTES)
            raise InputError(f"{name} unpacks to over the limit of {limit}. Save it as Parquet.")
        found = {own.removesuffix(".npy"): _array(archive, own) for own in archive.namelist()}
    arrays = {key: array for key, array in found.items() if array is not None}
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
    if pickled := [key for key in found if key not in arrays]:
        frame.notes.append(
            tr(
                "Left out {arrays}: pickled objects could run code, so save them with astype(str).",
                arrays=listed(pickled),
            )
        )
    return frame


def _array(archive: zipfile.ZipFile, member: str) -> Array | None:
    """A member's array; None if its header says that it holds pickled objects."""
    with archive.open(member) as file:
        short = npy.read_magic(file) == (1, 0)
        *_, dtype = (npy.read_array_header_1_0 if short else npy.read_array_header_2_0)(file)
        file.seek(0)
        return None if dtype.hasobject else npy.read_array(file, allow_pickle=False)
