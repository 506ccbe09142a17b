from rocsolid.results.types import Array

def add_powers(
    logits: Array,
    outcomes: Array,
    weight: Array,
    groups: Array | None,
    grids: Array,
    bits: int,
    slots: Array,
    sums: Array,
    owners: Array,
) -> int: ...
def nodes(sums: Array, owners: Array, logits: Array, weight: Array, owned: Array) -> int: ...
