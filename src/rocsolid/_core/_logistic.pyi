from rocsolid.results.types import Array

def fit(
    logits: Array,
    outcomes: Array,
    weight: Array,
    starts: Array,
    certain: float,
    scratch: Array,
    out: Array,
    faults: Array,
) -> None: ...
