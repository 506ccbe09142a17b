"""Time contenders side by side, check that they agree, and print the ratios."""

import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

OURS, SKLEARN, SORT, FASTEST = "rocsolid", "scikit-learn", "np.sort", "fastest peer"
DROP_IN = "rocsolid.metrics"
YARDSTICKS = (SORT,)  # Timed beside the others, but not an answer to the question.


@dataclass
class Race:
    """One workload.

    Attributes:
        contenders: A call for each; the first is ours.
        targets: The least ratio of a contender's time to ours. "fastest peer" means the fastest.
        tolerance: How far an answer may be from ours; None where answers cannot be compared.
    """

    title: str
    contenders: Mapping[str, Callable[[], Any]]
    targets: Mapping[str, float] = field(default_factory=dict)
    tolerance: float | None = 1e-9
    rounds: int = 3


def _seconds(call: Callable[[], Any], repeat: int) -> tuple[float, Any]:
    start = time.perf_counter()
    for _ in range(repeat):
        answer = call()
    return (time.perf_counter() - start) / repeat, answer


def measure(race: Race) -> tuple[dict[str, float], dict[str, Any]]:
    """Each contender's median time, and its answer."""
    times: dict[str, list[float]] = {}
    repeats, answers = {}, {}
    for name, call in race.contenders.items():
        first, answers[name] = _seconds(call, 1)
        repeats[name] = max(1, int(0.01 / _seconds(call, 1)[0])) if first < 0.3 else 1
        times[name] = [first] if first > 1 else []  # Warming up is lost in a call this long.
    warm = [name for name, values in times.items() if not values]
    # Contenders take turns, so that a slow spell of the machine falls on them all.
    for turn in range(race.rounds):
        for name, call in race.contenders.items():
            if turn or name in warm:
                samples = 3 if name in warm and name in (OURS, DROP_IN, *YARDSTICKS) else 1
                times[name] += [_seconds(call, repeats[name])[0] for _ in range(samples)]
    return {name: statistics.median(values) for name, values in times.items()}, answers


def run(race: Race) -> bool:
    """Print a race's rows of the table, and say whether the answers agreed."""
    medians, answers = measure(race)
    own = {name: medians.pop(name) for name in (OURS, DROP_IN) if name in medians}
    peers = {name: seconds for name, seconds in medians.items() if name not in YARDSTICKS}
    others = [name for name in answers if name not in (OURS, *YARDSTICKS)]
    wrong = [
        name for name in others if not _agree(answers[OURS], answers[name], race.tolerance, name)
    ]
    for way, ours in own.items():
        ratios = [f"{name} {seconds / ours:.3g}×" for name, seconds in medians.items()]
        against = medians | {FASTEST: min(peers.values(), default=np.nan)}
        targets = [
            f"{name} {least:.3g}×: {'met' if against[name] / ours >= least else 'MISSED'}"
            for name, least in race.targets.items()
        ]
        targets += [f"{name} DISAGREES" for name in wrong]
        title = race.title if way == OURS else "… through `rocsolid.metrics`"
        row(title, duration(ours), ", ".join(ratios), ", ".join(targets))
    return not wrong


def _agree(ours: Any, theirs: Any, tolerance: float | None, name: str) -> bool:
    if tolerance is None:
        return True
    # torchmetrics computes in float32.
    loosest = max(tolerance, 1e-4) if name == "torchmetrics" else tolerance
    return bool(np.allclose(ours, np.asarray(theirs), rtol=0, atol=loosest))


def duration(seconds: float) -> str:
    """A time with three significant digits."""
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def row(*cells: str) -> None:
    """Print a row of a Markdown table."""
    print(f"| {' | '.join(cells)} |", flush=True)
