from rocsolid.results.types import Array

def areas(
    cells: Array, stops: Array, context: Array, sums: Array, exact: Array
) -> tuple[float, float]: ...
def influences(
    cells: Array, stops: Array, context: Array, values: Array, centre: Array, scale: Array
) -> None: ...
def moments(
    cells: Array,
    stops: Array,
    context: Array,
    squares: Array | None,
    room: Array,
    out: Array,
    effects: Array,
) -> None: ...
