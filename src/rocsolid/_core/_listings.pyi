from rocsolid.results.types import Array

def split_fields(
    text: bytes, column_of: Array, data: Array, offsets: Array, lines: Array
) -> tuple[int, int, int]: ...
def group_rows(query: Array, first: int, places: Array, order: Array) -> None: ...
def link_equal(
    first_data: Array,
    first_offsets: Array,
    data: Array,
    offsets: Array,
    order: Array,
    edges: Array,
    slots: Array,
    earlier: Array,
) -> None: ...
