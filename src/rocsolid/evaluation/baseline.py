"""Read an earlier report from its JSON, which docs/json.md describes."""

import functools
import json
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn, get_args

from rocsolid.results.errors import InputError, joined, option, quoted
from rocsolid.results.estimate import Estimate
from rocsolid.results.language import Message, tr
from rocsolid.results.report import ReportData
from rocsolid.results.rule import Rule, ThresholdSource
from rocsolid.results.types import Label, Task, WeightKind

_NEWEST_FORMAT = 1
_ROUNDING = 1e-9
_REMEDY = "Store one with `rocsolid report FILE --format json`, or from `Report.to_dict()`."


class StoredClass(NamedTuple):
    """One class of a stored model."""

    support: float
    metrics: Mapping[str, Estimate]


class StoredModel(NamedTuple):
    """One model of a stored report, on all the rows or on a slice."""

    rule: Rule
    metrics: Mapping[str, Estimate]
    classes: Mapping[Label, StoredClass]


@dataclass(frozen=True, eq=False, repr=False)
class StoredReport:
    """What a later report needs of an earlier one. The fields are those of ReportData.

    Attributes:
        slices: The models of each value of each slicing column.
    """

    file: str | None
    task: Task
    rows: int
    level: float
    labels: tuple[Label, ...]
    positive: Label | None
    prevalence: float | None
    restated_prevalence: float | None
    weights: WeightKind | None
    models: Mapping[str, StoredModel]
    slices: Mapping[str, Mapping[Any, Mapping[str, StoredModel]]]

    @property
    def title(self) -> str:
        """Its name at the start of a message."""
        return _title(self.file)

    def check_options(self, level: float, prevalence: float | None) -> None:
        """Refuse options under which the two reports' numbers would not be of one kind.

        An interval cannot be taken to another level from its ends alone.
        """
        if not math.isclose(level, self.level):
            raise InputError(
                f"{self.title} has intervals at the level {self.level}, and this report is to "
                f"have them at {level}. A change needs both at one level: give "
                f"{option('level', self.level)}, or store the baseline again at {level}."
            )
        stored = self.restated_prevalence
        if math.isclose(stored or 0, prevalence or 0):
            return
        if stored is None:
            raise InputError(
                f"{self.title} is not restated for a prevalence, so its precision and the like "
                f"are of another population. Leave {option('prevalence')} out, or store the "
                f"baseline again with {option('prevalence', prevalence)}."
            )
        raise InputError(
            f"{self.title} is restated for a prevalence of {stored}, so its precision and the "
            f"like are of another population. Give {option('prevalence', stored)} here too."
        )


def read_baseline(given: Any) -> StoredReport | None:
    """The report in a file, in the dict of `to_dict`, or in a Report. None stays None."""
    if given is None or isinstance(given, StoredReport):
        return given
    if isinstance(given, ReportData) and hasattr(given, "to_dict"):
        return _report(given.to_dict(), None)
    if isinstance(given, Mapping):
        return _report(given, None)
    if not isinstance(given, str | os.PathLike):
        raise InputError(
            f"{option('baseline')} takes a Report, the dict of its to_dict(), or the path of its "
            f"JSON, not a value of type {type(given).__name__}."
        )
    path = os.fsdecode(given)
    if not path or path.lstrip().startswith('{"'):
        what = "the JSON itself" if path else "an empty name"
        raise InputError(f"{option('baseline')} was given {what}. Give the path of a JSON report.")
    return _report(_json_in(path), path)


def _title(file: str | None) -> str:
    return "The baseline" if file is None else f"The baseline {file}"


def _json_in(path: str) -> Any:
    title = _title(path)
    try:
        with open(path, "rb") as file:
            content = file.read()
    except FileNotFoundError:
        raise InputError(f"{title} does not exist. {_REMEDY}") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{title} cannot be read: {cause}. Name a JSON report.") from None
    if not content.strip():
        raise InputError(f"{title} is empty, as when the run that wrote it failed. {_REMEDY}")
    try:
        return json.loads(content)  # Of bytes, it finds UTF-16 and a byte order mark.
    except json.JSONDecodeError as error:
        where = f"line {error.lineno:,}, column {error.colno:,}"
        problem = f"is cut short or damaged at {where}" if error.pos else "is not JSON"
    except (ValueError, RecursionError):
        problem = "is not JSON"
    raise InputError(f"{title} {problem}. {_REMEDY}")


class _Node(NamedTuple):
    """A part of the JSON, and the way to it. Each reading of it is checked."""

    data: Any
    title: str
    path: str = ""

    def damaged(self, problem: str) -> NoReturn:
        raise InputError(f"{self.title} is damaged: {self.path} {problem}. {_REMEDY}")

    def of_type(self, kind: Any, wanted: str) -> Any:
        if not isinstance(self.data, kind):
            self.is_not(wanted)
        return self.data

    def is_not(self, wanted: str) -> NoReturn:
        if isinstance(self.data, Mapping | list | tuple):
            self.damaged(f"is not {wanted}")
        self.damaged(f"is {'null' if self.data is None else quoted(self.data)}, not {wanted}")

    def optional(self, key: str, default: Any = None) -> "_Node":
        data = self.of_type(Mapping, "an object").get(key, default)
        return _Node(data, self.title, f"{self.path}.{key}" if self.path else key)

    def at(self, key: str) -> "_Node":
        found = self.optional(key)
        return found if key in self.data else found.damaged("is missing")

    def members(self) -> dict[str, "_Node"]:
        return {str(key): self.at(key) for key in self.of_type(Mapping, "an object")}

    def entries(self) -> list["_Node"]:
        entries = enumerate(self.of_type(list | tuple, "a list"))
        return [_Node(data, self.title, f"{self.path}[{at}]") for at, data in entries]

    def one_of(self, choices: Sequence[Any]) -> Any:
        if self.data not in choices:
            self.is_not(joined([*map(json.dumps, choices)], "or"))
        return self.data

    def label(self) -> Any:
        return self.of_type(str | int | float, "a label")

    def number(self) -> float:
        if self.data is None:
            return math.nan
        is_number = isinstance(self.data, int | float) and not isinstance(self.data, bool)
        if not (is_number or self.data in ("inf", "-inf")):
            self.is_not("a number")
        try:
            return float(self.data)
        except OverflowError:
            self.damaged("is too large")

    def share(self) -> float | None:
        if self.data is None:
            return None
        return self.number() if 0 <= self.number() <= 1 else self.is_not("a share from 0 to 1")

    def whole(self) -> int:
        number = self.number()
        return int(self.data) if number >= 0 and number.is_integer() else self.is_not("a count")


def _report(data: Any, file: str | None) -> StoredReport:
    root = _Node(data, _title(file))
    if not (isinstance(data, Mapping) and "format" in data and data.keys() & {"models", "version"}):
        raise InputError(f"{root.title} is not a report of rocsolid's. {_REMEDY}")
    if (number := root.at("format").whole()) > _NEWEST_FORMAT:
        raise InputError(
            f"{root.title} has format {number}, and this rocsolid reads up to {_NEWEST_FORMAT}. "
            "Upgrade rocsolid, or store the baseline again with this version."
        )
    level = root.at("level").share() or root.at("level").is_not("a confidence level")
    labels = tuple(one.label() for one in root.at("labels").entries())
    if len(set(labels)) < len(labels):
        root.at("labels").damaged("names a class twice")
    if root.at("positive").data not in (None, *labels):
        root.at("positive").is_not("one of the labels")
    if not (models := _models(root.at("models"), level)):
        root.at("models").damaged("is empty")
    slices: dict[str, dict[Any, dict[str, StoredModel]]] = {}
    for part in root.optional("slices", []).entries():
        by = part.at("by").of_type(str, "a column's name")
        value = part.at("value").of_type(str | int | float | None, "a slice's value")
        slices.setdefault(by, {})[value] = _models(part.at("models"), level)
    return StoredReport(
        file,
        root.at("task").one_of(get_args(Task)),
        root.at("rows").whole(),
        level,
        labels,
        data["positive"],
        root.at("prevalence").share(),
        root.at("restated_prevalence").share(),
        root.at("weights").one_of((*get_args(WeightKind), None)),
        models,
        slices,
    )


def _models(models: _Node, level: float) -> dict[str, StoredModel]:
    found = {}
    for name, model in models.members().items():
        classes = {
            row.at("label").label(): StoredClass(row.at("support").number(), _metrics(row, level))
            for row in model.optional("classes", []).entries()
        }
        found[name] = StoredModel(_rule(model), _metrics(model, level), classes)
    return found


def _rule(model: _Node) -> Rule:
    cut = model.at("threshold")
    threshold = None if math.isnan(cut.number()) else cut.number()
    by_label = [] if (own := model.optional("thresholds")).data is None else own.entries()
    return Rule(
        model.at("threshold_source").one_of(get_args(ThresholdSource)),
        cut.data if isinstance(cut.data, int) else threshold,  # A large integer stays exact.
        model.at("strict").of_type(bool, "true or false"),
        model.at("lower_is_positive").of_type(bool, "true or false"),
        thresholds=tuple(one.number() for one in by_label) or None,
    )


def _metrics(owner: _Node, level: float) -> dict[str, Estimate]:
    return {name: _estimate(one, level) for name, one in owner.at("metrics").members().items()}


@functools.lru_cache(256)
def _why_not_stored(reason: str | None, lacks_value: bool) -> str:
    if reason:  # One with no fields is its own key in the catalogues.
        why = Message(reason, reason, {})
    else:
        why = tr("no value is stored") if lacks_value else tr("no interval is stored")
    return tr("in the baseline, {reason}", reason=why)


def _estimate(node: _Node, level: float) -> Estimate:
    value = node.at("value").number()
    low, high = (node.optional(end).number() for end in ("low", "high"))
    reason = node.optional("reason").of_type(str | None, "text")
    if math.isnan(value) or math.isnan(low) or math.isnan(high):
        return Estimate(value, reason=_why_not_stored(reason, math.isnan(value)))
    if not low - _ROUNDING <= value <= high + _ROUNDING:
        node.damaged(f"has the value {value}, outside its own interval of {low} to {high}")
    if (bounds := node.optional("bounds")).data is not None:
        # The interval is around the value of binned scores, and the exact value may lie apart.
        if len(ends := [end.number() for end in bounds.entries()]) != 2:
            bounds.is_not("two numbers")
        low, high = low - max(0, value - ends[0]), high + max(0, ends[1] - value)
    return Estimate(value, low, high, level)
