from rocsolid.results.types import Array

def areas(cells: Array, stops: Array, context: Array, sums: Array, exact: Array) -> None: ...
def influences(
    cells: Array, stops: Array, context: Array, values: Array, effects: Array
) -> None: ...
def moments(
    cells: Array,
    squares: Array | None,
    stops: Array,
    values: Array,
    first: int,
    stop: int,
    out: Array,
) -> None: ...
def standardize(values: Array, stops: Array, centre: Array, scale: Array) -> None: ...
