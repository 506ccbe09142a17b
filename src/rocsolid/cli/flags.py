"""The flags that the commands share, and their values as the library's options."""

import contextlib
import csv
from typing import Annotated, Any

import typer

from rocsolid.results.errors import InputError, quoted

# How the library's keywords are spelt in the command's messages.
FLAGS = {
    "y_score": "--score",
    "y_pred": "--pred",
    "pos_label": "--positive",
    "sample_weight": "--weight",
    "rng": "--seed",
} | {
    name: f"--{name.replace('_', '-')}"
    for name in (
        *("truth", "score", "pred", "weight", "count", "labels", "threshold", "strict"),
        *("lower_is_positive", "softmax"),
    )
}


def flag(panel: str, metavar: str | None, text: str, *names: str) -> Any:
    """An option for `Annotated`, under a heading of the help."""
    return typer.Option(
        *names, metavar=metavar, help=text, rich_help_panel=panel, show_default=False
    )


Files = Annotated[
    list[str], typer.Argument(metavar="FILE...", help="The predictions.", show_default=False)
]
Truth = Annotated[str | None, flag("Columns", "COL", "The true labels.", "--truth")]
Score = Annotated[
    list[str] | None,
    flag(
        "Columns",
        "COL",
        "A model's scores; repeat for more. `p_{}` means one per class.",
        "--score",
    ),
]
Pred = Annotated[
    list[str] | None,
    flag("Columns", "COL", "A model's predicted labels; repeat for more.", "--pred"),
]
Weight = Annotated[str | None, flag("Columns", "COL", "Sampling weights.", "--weight")]
Count = Annotated[
    str | None, flag("Columns", "COL", "How many rows each row stands for.", "--count")
]
Positive = Annotated[
    str | None, flag("Classes and scores", "LABEL", "The positive class.", "--positive")
]
Labels = Annotated[
    str | None,
    flag("Classes and scores", "A,B,C", "The classes, in the order of a score vector.", "--labels"),
]
Strict = Annotated[
    bool,
    flag("Classes and scores", None, "A score equal to the threshold is negative.", "--strict"),
]
Lower = Annotated[
    bool,
    flag(
        "Classes and scores",
        None,
        "Low scores stand for the positive class.",
        "--lower-is-positive",
    ),
]
Softmax = Annotated[
    bool, flag("Classes and scores", None, "Turn class logits into probabilities.", "--softmax")
]


def number(text: str, name: str) -> int | float:
    """A flag's value as a number. Whole numbers stay whole, so that large ones are exact."""
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return kind(text)  # type: ignore[no-any-return]
    raise InputError(f"{name} {quoted(text)} is not a number. Write one like 0.5.")


def thresholds(texts: list[str] | None) -> Any:
    """One threshold for all models, or `MODEL=X` for each."""
    if not texts:
        return None
    if len(texts) == 1 and "=" not in texts[0]:
        return number(texts[0], "--threshold")
    if not all("=" in text for text in texts):
        raise InputError("Give --threshold once for all models, or as MODEL=X for each.")
    pairs = (text.rpartition("=") for text in texts)
    return {model: number(value, "--threshold") for model, _, value in pairs}


def label_list(text: str | None) -> list[str] | None:
    """Labels separated by commas; one that holds a comma goes in double quotes."""
    return None if text is None else [label.strip() for label in next(csv.reader([text]), [])]
