"""The parts from which the page's script spells the command that reproduces its numbers."""

import shlex
from collections.abc import Sequence
from typing import Any

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.results.errors import current_spelling
from rocsolid.results.text import plain

# The flags that the page sets itself, or that have no bearing on the counts at a threshold.
_SWITCHES = {"--strict", "--brief", "--find-slices"}
_WITH_A_VALUE = {
    *("--threshold", "--prevalence", "--metrics", "--require", "--baseline", "--by"),
    *("--maximize", "--minimize", "--cost", "--confidence", "--feature", "--slice-metric"),
    *("--html", "--plots", "--plot-format", "--figures", "--format", "--table", "--flips"),
    *("--mistakes", "--mistakes-file", "--scheduler", "--memory"),
}


def reading_words(line: str) -> tuple[str, list[str]]:
    """A command that reports on the same rows as this line, and its files and flags for them.

    >>> reading_words("rocsolid threshold a.csv --cost fp=1,fn=5 --html=a.html --positive 'a b'")
    ('report', ['a.csv', '--positive', 'a b'])
    """
    _, verb, *rest = shlex.split(line)
    words, kept = iter(rest), []
    for word in words:
        if word in _WITH_A_VALUE:
            next(words)
        elif word not in _SWITCHES and word.partition("=")[0] not in _WITH_A_VALUE:
            kept.append(word)
    return verb.replace("threshold", "report"), kept


def recipe(evaluation: Evaluation, explored: Sequence[str]) -> dict[str, Any]:
    """For a shell if the report came from the command, and otherwise for Python.

    `names` is what stands before each explored model's threshold, or is None for the only model.
    `others` are the thresholds that were given to the rest.
    """
    line, models = (current_spelling() or {}).get(""), evaluation.schema.models
    names = {name: plain(shlex.quote(f"{name}=") if line else f"{name!r}: ") for name in models}
    rules = {name: rule for name, rule in evaluation.rules.items() if name not in explored}
    parts: dict[str, Any] = {
        "names": [names[name] for name in explored] if len(models) > 1 else None,
        "others": [
            (names[name], repr(rule.threshold))
            for name, rule in rules.items()
            if rule.source == "given"
        ],
    }
    if not line:
        return parts
    verb, words = reading_words(line)
    return parts | {"verb": verb, "words": plain(shlex.join(words))}
