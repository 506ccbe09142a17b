"""Limits on input. Each is far above real use, and is checked before the memory is spent."""

RECORD_BYTES = 16 << 20  # One line, or one record whose quoted cell spans lines.
COLUMNS = 60_000
LABEL_SETS = 2_000_000  # Distinct cells in a column of multilabel lists.
DOCUMENT_BYTES = 1 << 30  # A JSON document or an unpacked workbook, which is held whole.
ARCHIVE_BYTES = 16 << 30  # An unpacked .npz, or a compressed file that is not text.


def size_text(size: int) -> str:
    """A limit in bytes, as people say it."""
    return f"{size >> 30} GiB" if size >= 1 << 30 else f"{size >> 20} MiB"
