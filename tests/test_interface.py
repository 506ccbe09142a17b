"""The public interface only grows. data/interface.txt records it, a promise to a line.

After adding to it on purpose, run `python tests/test_interface.py` to append the new lines.
"""

import dataclasses
import inspect
import json
import subprocess
import sys
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin

import pytest
import typer

import rocsolid as rs
from rocsolid import metrics, plot
from rocsolid.cli.app import app
from rocsolid.cli.delivery import Format, Picture
from rocsolid.measures.registry import FORMS, METRICS

RECORD = Path(__file__).parent / "data" / "interface.txt"
ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
BUILT_BY_USERS = (rs.Accumulator, rs.Confusion, rs.Estimate, rs.Table)
OPERATORS = ("__add__", "__getitem__", "__len__", "__float__", "__arrow_c_stream__")


def signature(name, function):
    """A line for each parameter, and one for all that are required, so that none can be added."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    required = [p.name for p in parameters if p.default is p.empty and "VAR" not in p.kind.name]
    yield f"{name} requires ({', '.join(required)})"
    for place, p in enumerate(parameters):
        how = f"at {place}" if p.kind == p.POSITIONAL_OR_KEYWORD else p.kind.name.lower()
        yield f"{name} takes {p.name} {how}" + ("" if p.default is p.empty else f" = {p.default!r}")


def members(name, kind):
    fields = (
        [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    )
    for member in sorted({*dir(kind), *fields}):
        if member in OPERATORS or not (member.startswith("_") or hasattr(Exception, member)):
            value = getattr(kind, member, None)
            if inspect.isroutine(value):
                yield from signature(f"{name}.{member}", value)
            else:
                yield f"{name}.{member} exists"
    yield from signature(name, kind) if kind in BUILT_BY_USERS else ()
    bases = (base.__name__ for base in kind.__mro__[1:] if base in (ValueError, UserWarning))
    yield from (f"{name} is a {base}" for base in bases)


def is_record(value):
    """Whether it is one of the records that a Report holds, which users read but do not build."""
    in_results = getattr(value, "__module__", "").startswith("rocsolid.results.")
    return in_results and dataclasses.is_dataclass(value) and value not in BUILT_BY_USERS


def python():
    for module in (rs, metrics, plot):
        for name in module.__all__:
            value, title = getattr(module, name), f"{module.__name__}.{name}"
            yield f"{title} exists"
            if is_record(value):
                lines = members(f"a report's {name}", value)
                yield from (line for line in lines if ".rule " not in line)
            elif inspect.isclass(value):
                yield from members(title, value)
            elif callable(value):
                yield from signature(title, value)
    for metric in (*METRICS.values(), *FORMS):
        for name in (metric.name, *metric.aliases):
            yield f"metric {name}({', '.join(metric.options)}) is {metric.name}"


def command_line():
    group = typer.main.get_command(app)
    for name, command in {"": group, **group.commands}.items():
        for p in command.params:
            shape = "a flag" if getattr(p, "is_flag", False) else "a value"
            shape = "values" if p.multiple or p.nargs < 0 else shape
            for spelling in p.opts:
                start = f"command {name} {spelling}".replace("  ", " ")
                yield f"{start} takes {shape}" + (", and is required" if p.required else "")
    for flag, choices in (("--format", Format), ("--plot-format", Picture)):
        yield from (f"command {flag} allows {choice}" for choice in choices)


def keys(data, path):
    """Each path of keys that has a value, with the value's type. Users' names become *."""
    if isinstance(data, dict):
        for key, value in data.items():
            by_name = path.endswith((".models", ".metrics", ".mean_ranks", ".left_out"))
            yield from keys(value, f"{path}.{'*' if by_name else key}")
    elif isinstance(data, list):
        for value in data:
            yield from keys(value, f"{path}[]")
    elif data is not None:
        kind = {str: "text", bool: "true or false"}.get(type(data), "a number")
        yield f"{path} can be {kind}"
    yield f"{path} exists"


def json_keys():
    gates = ["recall(each=class)>0.5", "roc_auc(each=fold)>0.5"]
    cancer = EXAMPLES / "breast_cancer.csv"
    binned = rs.Accumulator(max_bins=4)
    binned.update([0, 1] * 10, [n / 20 for n in range(20)])
    words = sys.executable, "-m", "rocsolid", "threshold", cancer, "--format", "json"
    reports = [
        rs.evaluate_table(
            cancer, by="fold", require=gates, prevalence=0.01, cluster="id"
        ).to_dict(),
        rs.evaluate_table(EXAMPLES / "digits.csv", weight="fold").to_dict(),
        rs.evaluate([[0, 1], [1, 1], [1, 0]], [[0.2, 0.9], [0.7, 0.4], [0.6, 0.1]]).to_dict(),
        rs.evaluate([0, 0], [0.1, 0.2]).to_dict(),
        binned.report().to_dict(),
        rs.evaluate_table(cancer, threshold=0.99, baseline=rs.evaluate_table(cancer)).to_dict(),
        rs.compare(EXAMPLES / "runs" / "{model}_seed{run}.csv").to_dict(),
        rs.compare(EXAMPLES / "digit_pairs.csv").to_dict(),
        rs.compare(cancer).to_dict(),
        rs.evaluate_table(EXAMPLES / "tickets.csv", find_slices=True, by="opened:month").to_dict(),
        json.loads(subprocess.run(words, check=True, capture_output=True).stdout),
    ]
    for report in reports:
        for model in report["models"].values():
            yield from (f"a {report['task']} report has {metric}" for metric in model["metrics"])
        yield from keys(report, "json")
    runs, qrels = (EXAMPLES / "search").glob("*.run"), EXAMPLES / "search" / "qrels.txt"
    words = *words[:3], "rank", *runs, "--qrels", qrels, "--require", "mrr>0", "--format", "json"
    ranked = json.loads(subprocess.run(words, check=True, capture_output=True).stdout)
    yield from keys(ranked, "rank's json")
    yield from (f"a ranking report has {name}" for name in ranked["models"]["bm25"]["metrics"])
    yield f"the long table has {', '.join(binned.report().to_pandas().columns)}"


def interface():
    return {*python(), *command_line(), *json_keys()}


def test_nothing_is_removed_or_changed_and_additions_are_recorded():
    promised, now = set(RECORD.read_text("utf-8").splitlines()), interface()
    assert sorted(promised - now) == [], "These promises are broken."
    assert sorted(now - promised) == [], "These are new. Keep them only if they are meant to last."


def routines():
    """Each function, method and property of the top level that is written in this package."""
    for name in rs.__all__:
        value = getattr(rs, name)
        found = {name: value}
        if inspect.isclass(value):
            found = {
                f"{name}.{title}": getattr(member, "fget", member)
                for title, member in inspect.getmembers(value)
                if title in (*OPERATORS, "__init__") or not title.startswith("_")
            }
        for title, routine in found.items():
            if inspect.isfunction(routine) or inspect.ismethod(routine):
                yield title, inspect.signature(routine)


def is_untyped(annotation):
    is_union = get_origin(annotation) in (Union, UnionType)
    choices = get_args(annotation) if is_union else [annotation]
    return any(one is Any or one is inspect.Signature.empty for one in choices)


def test_no_parameter_or_result_is_any():
    untyped = []
    for title, own in routines():
        hints = {p.name: p.annotation for p in own.parameters.values() if p.name != "self"}
        hints["return"] = own.return_annotation
        untyped += [f"{title}: {name}" for name, hint in hints.items() if is_untyped(hint)]
    assert untyped == []


@pytest.mark.slow
def test_ordinary_calls_pass_strict_mypy():
    pytest.importorskip("mypy")
    words = sys.executable, "-m", "mypy", "src", "tests/typed_calls.py"
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


if __name__ == "__main__":
    lines = interface() | set(RECORD.read_text("utf-8").splitlines())
    RECORD.write_text("".join(f"{line}\n" for line in sorted(lines)), "utf-8")
