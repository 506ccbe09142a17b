from rocsolid.results.types import Array

def index_positives(
    scores: Array,
    stops: Array,
    words: tuple[int, ...],
    density: int,
    codes: Array,
    grids: Array,
    buckets: Array,
) -> None: ...
def place(
    scores: Array,
    groups: Array | None,
    pooled: bool,
    words: tuple[int, ...],
    codes: Array,
    grids: Array,
    buckets: Array,
    out: Array,
) -> None: ...
def add_to_cells(out: Array, cells: Array, weight: Array | None) -> None: ...
def sum_over_columns(
    cells: Array, values: Array, groups: Array | None, factors: Array, out: Array
) -> None: ...
