from rocsolid.results.types import Array

def end_of_tie(keys: Array, numbered: bool, row: int) -> int: ...
def class_totals(keys: Array, out: Array, weight: Array | None, stops: Array) -> None: ...
def count_cells(
    keys: Array,
    cells: Array,
    numbered: bool,
    stops: Array,
    cell_stops: Array,
    last_rows: Array | None = None,
) -> int: ...
def weigh_cells(
    keys: Array,
    cells: Array,
    weight: Array,
    stops: Array,
    cell_stops: Array,
    last_rows: Array | None = None,
) -> int: ...
def return_to_rows(keys: Array, row_bits: int, stops: Array, values: Array, out: Array) -> None: ...
