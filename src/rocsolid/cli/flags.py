"""The flags that the commands share, and their values as the library's options."""

import contextlib
import csv
import inspect
import io
import re
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import typer

from rocsolid.results.errors import InputError, number_or_percent, quoted

# How the library's keywords are spelt in the command's messages.
FLAGS = {
    "y_score": "--score",
    "y_pred": "--pred",
    "pos_label": "--positive",
    "sample_weight": "--weight",
    "rng": "--seed",
    "costs": "--cost",
    "lower_for": "--lower-is-positive-for",
} | {
    name: f"--{name.replace('_', '-')}"
    for name in (
        *("truth", "score", "pred", "weight", "count", "labels", "threshold", "strict"),
        *("lower_is_positive", "softmax", "prevalence", "maximize", "minimize", "require"),
        *("confidence", "by", "cluster", "level", "date_order", "bins", "baseline", "table"),
        *("logits", "ignore", "invalid", "abstain", "normalize", "lang", "figures"),
        *("find_slices", "feature", "slice_metric"),
        *("model", "run", "fold", "dataset", "metrics", "flips", "mistakes", "mistakes_file"),
        *("value", "width", "recall", "spread"),
        *("id", "where", "truth_file", "drop_missing", "encoding", "sheet", "memory", "scheduler"),
    )
}


def flag(panel: str, metavar: str | None, text: str, *names: str) -> Any:
    """An option for `Annotated`, under a heading of the help."""
    return typer.Option(
        *names, metavar=metavar, help=text, rich_help_panel=panel, show_default=False
    )


COLUMNS, CLASSES, READING, OUTPUT = "Columns", "Classes and scores", "Reading", "Output"
_FILES = (
    "FILE is CSV, TSV, Parquet, Arrow, JSON, xlsx, npz, ARFF, SPSS, Stata or SAS; a folder of "
    "parts; or `-` for standard input."
)
_PARTS = " Several files are the parts of one table."


LangFlag = Annotated[str, flag(OUTPUT, "LANG", "en (the default), or zh for Chinese.", "--lang")]


class Input(NamedTuple):
    """The files, and the keywords of `evaluate_table` that every command takes."""

    files: list[str]
    options: dict[str, Any]

    @property
    def paths(self) -> list[str]:
        """Every file and folder that is to be read."""
        return [path for path in (*self.files, self.options["truth_file"]) if path]


def _input(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE", hidden=True),  # Its row in the help would show its type.
    ],
    truth: Annotated[str | None, flag(COLUMNS, "COL", "The true labels.", "--truth")] = None,
    score: Annotated[
        list[str] | None,
        flag(
            COLUMNS,
            "COL",
            "A model's scores; repeat for more. `p_{}` means one per class.",
            "--score",
        ),
    ] = None,
    pred: Annotated[
        list[str] | None,
        flag(COLUMNS, "COL", "A model's predicted labels; repeat for more.", "--pred"),
    ] = None,
    weight: Annotated[str | None, flag(COLUMNS, "COL", "Sampling weights.", "--weight")] = None,
    count: Annotated[
        str | None, flag(COLUMNS, "COL", "How many rows each row stands for.", "--count")
    ] = None,
    pos_label: Annotated[
        str | None, flag(CLASSES, "LABEL", "The positive class.", "--positive")
    ] = None,
    labels: Annotated[
        str | None,
        flag(CLASSES, "A,B,C", "The classes, in the order of a score vector.", "--labels"),
    ] = None,
    strict: Annotated[
        bool, flag(CLASSES, None, "A score equal to the threshold is negative.", "--strict")
    ] = False,
    lower_is_positive: Annotated[
        bool, flag(CLASSES, None, "Low scores stand for the positive class.", "--lower-is-positive")
    ] = False,
    lower_for: Annotated[
        list[str] | None,
        flag(
            CLASSES,
            "MODEL",
            "The same, for one model only; repeat for more.",
            "--lower-is-positive-for",
        ),
    ] = None,
    softmax: Annotated[
        bool, flag(CLASSES, None, "Turn class logits into probabilities.", "--softmax")
    ] = False,
    logits: Annotated[
        bool,
        flag(CLASSES, None, "The scores are logits; thresholds are probabilities.", "--logits"),
    ] = False,
    ignore: Annotated[
        list[str] | None,
        flag(
            CLASSES,
            "VALUE",
            "Leave out, and count, rows with this truth, as in -100; repeat for more.",
            "--ignore",
        ),
    ] = None,
    invalid: Annotated[
        str | None,
        flag(
            CLASSES, "wrong", "Count an answer that is missing or no class as a miss.", "--invalid"
        ),
    ] = None,
    abstain: Annotated[
        list[str] | None,
        flag(
            CLASSES, "VALUE", "The answer by which a model declines; repeat for more.", "--abstain"
        ),
    ] = None,
    normalize: Annotated[
        bool,
        flag(
            CLASSES,
            None,
            "Ignore case, spaces, quotes and closing punctuation in labels.",
            "--normalize",
        ),
    ] = False,
    prevalence: Annotated[
        str | None,
        flag(
            CLASSES,
            "P",
            "Restate the results for this share of positives, as in 0.1 or 10%.",
            "--prevalence",
        ),
    ] = None,
    by: Annotated[
        list[str] | None,
        flag(
            COLUMNS,
            "COL",
            "Report each value too; repeat for more. `age:4` or `age:18,40,65` makes bins; "
            "`date:month`, `:year`, `:quarter`, `:week` or `:day` groups dates; `'sex*age:4'` "
            "crosses columns.",
            "--by",
        ),
    ] = None,
    cluster: Annotated[
        str | None,
        flag(COLUMNS, "COL", "The patient or user, where one has many rows.", "--cluster"),
    ] = None,
    id: Annotated[
        str | None, flag(COLUMNS, "COL", "The column that names the rows.", "--id")
    ] = None,
    where: Annotated[
        list[str] | None,
        flag(
            READING,
            "TEST",
            "Only the rows that pass, as in `month=2026-01` or `age>=65`; repeat for more.",
            "--where",
        ),
    ] = None,
    truth_file: Annotated[
        str | None,
        flag(READING, "FILE", "Take the truth from this file, joined by id.", "--truth-file"),
    ] = None,
    drop_missing: Annotated[
        bool, flag(READING, None, "Leave out, and count, rows that lack a value.", "--drop-missing")
    ] = False,
    encoding: Annotated[
        str | None, flag(READING, "NAME", "Such as gbk or cp1252.", "--encoding")
    ] = None,
    sheet: Annotated[
        str | None, flag(READING, "NAME", "The sheet of a workbook.", "--sheet")
    ] = None,
    date_order: Annotated[
        str | None,
        flag(READING, "ORDER", "dmy or mdy, for dates such as 01/02/2026.", "--date-order"),
    ] = None,
    memory: Annotated[
        str | None,
        flag(
            READING,
            "SIZE",
            "Spill to disk beyond this, as in 512MB; by default, half of what is free.",
            "--memory",
        ),
    ] = None,
    scheduler: Annotated[
        str | None, flag(READING, "ADDRESS", "Have a Dask cluster do the work.", "--scheduler")
    ] = None,
    level: Annotated[
        str, flag(OUTPUT, "P", "The confidence level; 0.95 by default.", "--level")
    ] = "0.95",
    rng: Annotated[
        int, flag(OUTPUT, "N", "The seed of any bootstrap; 0 by default.", "--seed")
    ] = 0,
    lang: LangFlag = "en",
) -> Input:
    options = {
        name: value for name, value in locals().items() if name not in ("files", "lower_for")
    }
    if lower_for and not lower_is_positive:
        options["lower_is_positive"] = dict.fromkeys(lower_for, True)
    for name in ("ignore", "abstain"):
        options[name] = [_mark(name, text) for text in options[name] or ()] or None
    return Input(files, options | {"labels": label_list(labels)})


def _mark(name: str, text: str) -> str | int | None:
    """A value of --ignore or --abstain. Nothing, or "nan", is a missing value."""
    if text.strip().lower() in ("", "nan"):
        return None
    if len(text) > 2 and text[0] == text[-1] == '"' and "," in text:
        return text[1:-1]
    if "," in text:
        raise InputError(
            f"--{name} {quoted(text)} could be one value or several. Repeat --{name} for each, or "
            f"put a value that holds a comma in double quotes, as in --{name} '\"no, sorry\"'."
        )
    return int(text) if re.fullmatch("-?[1-9][0-9]{0,17}|0", text) else text


def with_input_flags(command: Callable[..., None], parts: bool = True) -> Callable[..., None]:
    """Give a command, whose first parameter is an Input, all the flags that make one."""
    shared = inspect.signature(_input).parameters
    own = list(inspect.signature(command).parameters.values())[1:]

    def run(**given: Any) -> None:
        command(_input(**{name: given.pop(name) for name in shared}), **given)

    first, *rest = shared.values()
    parameters = [first, *own, *rest]
    summary, _, details = (inspect.getdoc(command) or "").partition("\n\n")
    files = _FILES + (_PARTS if parts else "")
    run.__name__, run.__doc__ = command.__name__, f"{summary}\n\n{files}\n\n{details}"
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return run


def number(text: str, name: str) -> int | float:
    """A flag's value as a number. Whole numbers stay whole, so that large ones are exact."""
    for kind in (int, number_or_percent):
        with contextlib.suppress(ValueError):
            return kind(text)
    raise InputError(f"{name} {quoted(text)} is not a number. Write one like 0.5.")


def thresholds(texts: list[str] | None) -> Any:
    """One threshold for all models, or `MODEL=X` for each."""
    if not texts:
        return None
    if len(texts) == 1 and "=" not in texts[0]:
        return number(texts[0], "--threshold")
    if not all("=" in text for text in texts):
        raise InputError("Give --threshold once for all models, or as MODEL=X for each.")
    found: dict[str, int | float] = {}
    for name, _, text in (text.rpartition("=") for text in texts):
        name, value = name.rstrip() if text[:1] == " " else name, number(text, "--threshold")
        if name in found and found[name] != value:
            raise InputError(f"--threshold is given twice for {quoted(name)}. Give it once.")
        found[name] = value
    return found


def label_list(text: str | None) -> list[str] | None:
    """Labels separated by commas; one that holds a comma goes in double quotes."""
    if text is None:
        return None
    try:
        rows = csv.reader(io.StringIO(text, newline=""), skipinitialspace=True)
        return [label.strip() for row in rows for label in row]
    except csv.Error as error:
        raise InputError(f"--labels cannot be read: {error}. Write it like cat,dog.") from None


def prices(text: str | None) -> dict[str, str] | None:
    """The value of --cost, such as "fp=1,fn=20" or "fp=5,fn=amount"."""
    if text is None:
        return None
    pairs = [part.partition("=") for part in text.split(",")]
    if sorted(name.strip().lower() for name, _, _ in pairs) != ["fn", "fp"] or not all(
        value.strip() for _, _, value in pairs
    ):
        raise InputError(f"--cost {quoted(text)} must price both errors. Write it like fp=1,fn=20.")
    return {name.strip().lower(): value.strip() for name, _, value in pairs}
