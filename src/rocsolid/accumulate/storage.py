"""The file that an Accumulator is saved in. docs/accumulator.md describes the format."""

import json
import math
import zipfile
from collections.abc import Callable, Sequence
from typing import IO, Any, NamedTuple, get_args

import numpy as np

from rocsolid._core.histogram import EXACT, Histogram
from rocsolid._core.logits import Logits, Nodes
from rocsolid.accumulate.batch import BatchSchema, Remarks
from rocsolid.accumulate.readings import Readings, other_form
from rocsolid.accumulate.sums import LOSSES, BatchSums, Tally
from rocsolid.accumulate.validity import are_counts, check_form, check_sums, require
from rocsolid.evaluation.given_thresholds import is_by_label
from rocsolid.inputs.two_columns import Scale
from rocsolid.results.errors import InputError
from rocsolid.results.types import Array, Label

KIND, VERSION = "rocsolid accumulator", 2
# The settings that version 1 lacks, each with the value that it then has. A state that has no other
# values is still written as version 1, which the first release can read.
LATER_SETTINGS: dict[str, Any] = {
    "logits": False,
    "class_axis": None,
    "ignore": [],
    "metrics": None,
}
# The format's keys, which stay whatever the classes call their fields.
_TALLY = "keys", "weight", "square"
_NODES = "logit", "positive", "weight"
_OTHER = "other_"
_REMARKS = "ignored_rows", "ignored_cells", "surely_logits", "dependent"
_FORM = {
    "multilabel": "multilabel",
    "columns": "columns",
    "scores": "score_type",
    "predicted": "predicts",
    "sampling": "sampling",
    "positive": "positive",
    "classes": "classes",
}


class State(NamedTuple):
    """All of an Accumulator. `form` and `readings` are None before the first row.

    Attributes:
        order: The classes in the order of their own type, if it has one.
    """

    settings: dict[str, Any]
    weighted: bool = False
    form: BatchSchema | None = None
    readings: Readings | None = None
    order: Sequence[Label] = ()
    remarks: Remarks = Remarks()

    @property
    def sums(self) -> BatchSums | None:
        """The sums that a report is made from."""
        return self.readings and self.readings.sums


def write(file: IO[bytes], state: State) -> None:
    """Write a state as an npz archive with a JSON header."""
    settings, weighted, form, readings, order, remarks = state
    is_first = LATER_SETTINGS.items() <= settings.items() and not is_by_label(settings["threshold"])
    settings = {
        key: own for key, own in settings.items() if not (is_first and key in LATER_SETTINGS)
    }
    header = {
        "kind": KIND,
        "version": 1 if is_first else VERSION,
        "settings": settings
        | _each_number(settings, lambda one: str(one) if math.isinf(one) else one),
        "weighted": weighted,
        "form": form and {key: getattr(form, field) for key, field in _FORM.items()},
    }
    if not is_first:
        header |= {
            "keeps": form and form.keeps,
            "remarks": dict(zip(_REMARKS, remarks, strict=True)),
        }
    arrays: dict[str, Array] = {}
    given, other, scale = readings or (None, None, None)
    if given is not None:
        header |= _described(given)
        arrays |= _members(given)
    if other is not None:
        header["other"] = _described(other)
        arrays |= {_OTHER + name: own for name, own in _members(other).items()}
    header |= {key: own for key, own in (("scale", scale), ("order", order)) if own}
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("header.json"), json.dumps(header, allow_nan=False))
        for name, values in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, values, allow_pickle=False)


def _each_number(settings: dict[str, Any], change: Callable[[Any], Any]) -> dict[str, Any]:
    """The threshold, with each number changed. JSON has no infinity, so that is written as text."""
    given = settings["threshold"]
    if isinstance(given, dict):
        return {"threshold": {label: change(one) for label, one in given.items()}}
    return {
        "threshold": [*map(change, given)] if isinstance(given, list) else given and change(given)
    }


def _described(sums: BatchSums) -> dict[str, Any]:
    grids = [bins.grid for bins in sums.histograms]
    logits = {"binned_logits": sums.logits.nodes.binned} if sums.logits else {}
    return {"rows": sums.rows, "probabilities": bool(sums.losses), "grids": grids} | logits


def _members(sums: BatchSums) -> dict[str, Array]:
    arrays = {"ends": sums.ends, **sums.losses}
    for name, tally in (("outcomes", sums.outcomes), ("ranks", sums.ranks)):
        arrays |= {f"{name}_{key}": own for key, own in zip(_TALLY, tally or (), strict=False)}
    for name, nodes in zip(Logits._fields, sums.logits or (), strict=False):
        arrays |= {f"{name}_{key}": getattr(nodes, key) for key in _NODES if nodes}
    for number, (low, high, weights, grid) in enumerate(sums.histograms):
        arrays |= {f"low_{number}": low, f"sums_{number}": weights} | (
            {} if grid == EXACT else {f"high_{number}": high}
        )
    return arrays


def read(file: IO[bytes], name: str) -> State:
    """Read a state, and refuse one that is damaged or of a later version."""
    try:
        with zipfile.ZipFile(file) as archive:
            header = json.loads(archive.read("header.json"))
            require(
                header["kind"] == KIND and header["version"] >= 1,
                "its header is not an Accumulator's",
            )
            if header["version"] > VERSION:
                raise InputError(
                    f"{name} is in format version {header['version']}, and this rocsolid "
                    f"reads up to {VERSION}. Upgrade rocsolid."
                )
            require(archive.testzip() is None, "a checksum fails")
            members = [member for member in archive.namelist() if member != "header.json"]
            arrays = {
                m.removesuffix(".npy"): np.lib.format.read_array(
                    archive.open(m), allow_pickle=False
                )
                for m in members
            }
        return _state(header, arrays)
    except InputError:
        raise
    except Exception as error:  # A damaged archive can make its readers raise nearly anything.
        cause = (
            f"{error} is missing"
            if isinstance(error, KeyError)
            else str(error) or type(error).__name__
        )
        raise InputError(
            f"{name} is damaged or is not a saved Accumulator: {cause}. Use a whole copy."
        ) from None


def _state(header: dict[str, Any], arrays: dict[str, Array]) -> State:
    settings = LATER_SETTINGS | header["settings"]
    settings |= _each_number(settings, lambda one: float(one) if isinstance(one, str) else one)
    is_first = header["version"] == 1
    remarks = Remarks() if is_first else Remarks(*(header["remarks"][key] for key in _REMARKS))
    switches = (settings[key] for key in ("strict", "lower_is_positive", "softmax", "logits"))
    require(all(isinstance(one, bool) for one in switches), "a switch is not true or false")
    require(isinstance(settings["ignore"], list), "what it ignores is not a list")
    require(are_counts(*remarks), "its remarks are not counts")
    if header["form"] is None:
        require(not arrays, "it has sums but no form")
        return State(settings, header["weighted"], remarks=remarks)
    fields = {field: _frozen(header["form"][key]) for key, field in _FORM.items()}
    form = BatchSchema(**fields, keeps="all" if is_first else header["keeps"])
    check_form(form, settings)
    given = other = scale = None
    if "other" in header:
        own = {name.removeprefix(_OTHER): a for name, a in arrays.items() if _OTHER in name}
        other = _sums(header["other"], own, other_form(form))
    if other is None or header.get("scale") != "difference":
        given = _sums(header, arrays, form, bool(settings["ignore"]))
    if form.two_columns:  # The first release kept no scale, and losses only for probabilities.
        scale = header.get("scale", "probability" if given and given.losses else "difference")
        require(scale in get_args(Scale), "its scale is not known")
    readings = Readings(given, other, scale)
    weighted = form.sampling if settings["weight_kind"] == "sampling" else header["weighted"]
    return State(settings, weighted, form, readings, tuple(header.get("order", ())), remarks)


def _sums(
    header: dict[str, Any], arrays: dict[str, Array], form: BatchSchema, in_part: bool = False
) -> BatchSums:
    ranked = bool(form.score_type) and form.keeps == "all"
    by_class = ranked and form.positive is None
    outcomes = _tally(arrays, "outcomes")
    histograms = [
        Histogram(
            arrays[f"low_{n}"],
            arrays[f"{'low' if grid == EXACT else 'high'}_{n}"],
            arrays[f"sums_{n}"],
            grid,
        )
        for n, grid in enumerate(header["grids"])
    ]
    require(
        len(histograms) == (len(form.columns) if by_class else ranked),
        "a class has no scores",
    )
    losses = {key: arrays[key] for key in (*LOSSES, "bins")} if header["probabilities"] else {}
    ranks = _tally(arrays, "ranks") if by_class and not form.multilabel else None
    logits = None
    if (binned := header.get("binned_logits")) is not None:
        squares = _nodes(arrays, "squares", binned) if form.sampling else None
        logits = Logits(_nodes(arrays, "nodes", binned), squares)
    sums = BatchSums(header["rows"], outcomes, ranks, histograms, arrays["ends"], losses, logits)
    check_sums(sums, form, in_part)
    return sums


def _nodes(arrays: dict[str, Array], name: str, binned: bool) -> Nodes:
    logit, positive, weight = (arrays[f"{name}_{field}"] for field in _NODES)
    require(logit.shape == positive.shape == weight.shape == (len(logit),), "its arrays disagree")
    require(weight.min() >= 0 and np.isfinite(logit).all(), "its logits are out of range")
    return Nodes(logit.astype(float), positive != 0, weight.astype(float), None, 1, binned)


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def _tally(arrays: dict[str, Array], name: str) -> Tally:
    return Tally(*(arrays[f"{name}_{field}"] for field in _TALLY))
