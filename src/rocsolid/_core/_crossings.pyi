from rocsolid.results.types import Array

def sloping_pieces(
    cells: Array, tp: float, fp: float, pos: float, neg: float, out: Array
) -> int: ...
def leads(
    first: Array, second: Array, low: float, end: float, rounding: float
) -> list[tuple[float, float, float]]: ...
