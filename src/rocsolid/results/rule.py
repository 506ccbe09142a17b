"""How scores become predicted classes."""

from typing import Literal, NamedTuple

from rocsolid.results.language import tr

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
    thresholds : tuple of float or None
        For multilabel rows, one for each label, in place of `threshold`.
    """

    source: ThresholdSource
    threshold: float | None = None
    strict: bool = False
    lower_is_positive: bool = False
    objective: str | None = None
    thresholds: tuple[float, ...] | None = None

    @property
    def cut(self) -> float | tuple[float, ...] | None:
        """The threshold or thresholds, if scores are cut at any."""
        return self.thresholds or self.threshold

    @property
    def comparison(self) -> str:
        """The threshold as a test on the score, such as ">= 0.5"."""
        sign = ("<" if self.lower_is_positive else ">") + ("" if self.strict else "=")
        if self.thresholds:
            low, high = repr(min(self.thresholds)), repr(max(self.thresholds))
            return tr("{sign} {low} to {high}, by label", sign=sign, low=low, high=high)
        return f"{sign} {self.threshold!r}"
