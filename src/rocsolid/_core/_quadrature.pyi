from rocsolid.results.types import Array

def odds(probabilities: Array, out: Array) -> bool: ...
def add_powers(
    logits: Array,
    outcomes: Array,
    weight: Array,
    groups: Array | None,
    grids: Array,
    bits: int,
    slots: Array,
    sums: Array,
) -> int: ...
def nodes(sums: Array, slots: Array, logits: Array, weight: Array, owned: Array) -> int: ...
