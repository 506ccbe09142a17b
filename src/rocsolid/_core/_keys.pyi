from rocsolid.results.types import Array

def narrow(labels: Array, out: Array) -> bool: ...
def pack(scores: Array, labels: Array, words: tuple[int, ...], out: Array) -> bool: ...
def pack_numbered(
    scores: Array,
    labels: Array,
    groups: Array | None,
    words: tuple[int, ...],
    first_row: int,
    row_bits: int,
    code_bits: int,
    dropped: int,
    out: Array,
) -> None: ...
def split(keys: Array, pivot: int, out: Array) -> int: ...
def mark_ties(
    keys: Array, scores: Array, words: tuple[int, ...], row_bits: int, whole: bool
) -> list[tuple[int, int, bool]]: ...
def gather(keys: Array, row_bits: int, values: Array, out: Array) -> None: ...
