"""Print the speed table. Name workloads to run only those: `run.py auc small`.

It exits with 1 if a peer's answer disagrees with ours. A missed target is printed, not failed.
"""

import platform
import sys
from importlib.metadata import version

import comparisons
import drop_in
import harness
import processes
import reports
import retrieval
import scale
import search
import training
import workloads

from rocsolid._core.threads import thread_count


def main(names: list[str]) -> int:
    known = {
        work.__name__: work
        for work in (
            *workloads.WORKLOADS,
            *drop_in.WORKLOADS,
            *processes.WORKLOADS,
            *reports.WORKLOADS,
            *comparisons.WORKLOADS,
            *search.WORKLOADS,
            *retrieval.WORKLOADS,
            *training.WORKLOADS,
            *scale.WORKLOADS,
        )
    }
    if unknown := set(names) - known.keys():
        sys.exit(f"Unknown workloads: {', '.join(unknown)}. They are: {', '.join(known)}.")
    packages = ("numpy", "scikit-learn", "torchmetrics", "rapidstats", "polars-ds", "scors")
    print(f"{thread_count()} threads, Python {platform.python_version()},", end=" ")
    print(", ".join(f"{name} {version(name)}" for name in packages), end="\n\n")
    harness.row("Workload", "rocsolid", "Their time over ours", "Targets")
    harness.row(*["---"] * 4)
    agreed = [harness.run(race) for name in names or known for race in known[name]()]
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
