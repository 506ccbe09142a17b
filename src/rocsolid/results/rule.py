"""How scores become predicted classes."""

from typing import Literal, NamedTuple

ThresholdSource = Literal["given", "predictions", "default", "tuned", "top class"]


class Rule(NamedTuple):
    """How a model's predicted classes came about.

    Attributes
    ----------
    source : {"given", "predictions", "default", "tuned", "top class"}
        The user's threshold; their predicted labels; 0.5; a threshold chosen on this data; or the
        class with the highest score.
    objective : str or None
        The metric that a tuned threshold was chosen for.
    """

    source: ThresholdSource
    threshold: float | None = None
    strict: bool = False
    lower_is_positive: bool = False
    objective: str | None = None

    @property
    def comparison(self) -> str:
        """The threshold as a test on the score, such as ">= 0.5"."""
        sign = ("<" if self.lower_is_positive else ">") + ("" if self.strict else "=")
        return f"{sign} {self.threshold!r}"
