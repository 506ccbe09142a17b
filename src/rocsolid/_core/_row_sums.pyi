from rocsolid.results.types import Array

def add_by_code(codes: Array, out: Array, weight: Array | None) -> None: ...
def add_moments(
    values: Array, weight: Array | None, square: Array | None, groups: Array | None, out: Array
) -> None: ...
def add_squared_gaps(
    first: Array, second: Array | None, square: Array | None, groups: Array | None, out: Array
) -> None: ...
def number_bins(
    forecasts: Array, outcomes: Array, edges: Array, groups: Array | None, out: Array
) -> None: ...
def add_bins(
    forecasts: Array,
    outcomes: Array,
    places: Array,
    weight: Array | None,
    square: Array | None,
    out: Array,
) -> None: ...
def rank_own_scores(scores: Array, own: Array, out: Array) -> None: ...
