"""Populations whose metrics are known, and the ways in which rows are sampled from them.

A row's score is a rising function of a standard normal, which may share a part with its cluster. So
clusters change how rows go together, and never the population.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special

import rocsolid as rs
from rocsolid.evaluation.arrays import check_predictions
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.options import Options
from rocsolid.evaluation.sources import RowsInMemory
from rocsolid.inputs.row_arguments import RowArguments

SHAPES = ("binormal", "wide positives", "wide negatives", "skewed", "mixed", "tied")
DESIGNS = ("plain", "lognormal weights", "negatives kept", "verified", "clusters", "one label")
DESIGNS += ("2% verified",)
_VERIFIED = {"verified": (10.0, 2), "2% verified": (50.0, 4)}  # A weight; how many times the rows.
_NORMAL = special.ndtri((np.arange(20_000) + 0.5) / 20_000)
_HARD = 0.1  # The most of the positives that, in a mixture, score as negatives do.


def _raw(shape: str, shift: float, positive: Any, z: Any) -> Any:
    if shape == "skewed":  # Exponential, with a longer mean for the positives.
        return np.log(-special.log_ndtr(-z)) + shift * positive
    if shape == "mixed":
        hard = _HARD * np.exp(-shift / 2)
        share = special.ndtr(z).clip(1e-12, 1 - 1e-12)
        inner = np.where(share < hard, share / hard, (share - hard) / (1 - hard))
        return np.where(positive, special.ndtri(inner.clip(1e-12)) + shift * (share >= hard), z)
    spread = {"wide positives": 2.0, "wide negatives": 0.5}.get(shape, 1.0)
    scores = np.where(positive, shift + spread * z, z)
    return np.floor((scores - shift / 2).clip(-2.5, 2.5)) + 0.5 if shape == "tied" else scores


@functools.cache
def _shift_and_cut(shape: str, auc: float) -> tuple[float, float]:
    """What gives this AUC, and the score at which the two kinds of error are as likely."""
    y, z = np.repeat([False, True], len(_NORMAL)), np.tile(_NORMAL, 2)
    shift = optimize.brentq(
        lambda s: rs.sweep(y, _raw(shape, s, y, z)).roc_auc() - auc, -2, 12, xtol=1e-3
    )
    return shift, 0.0 if shape == "tied" else float(np.median(_raw(shape, shift, y, z)))


def scores(shape: str, auc: float, positive: Any, z: Any) -> Any:
    """Probabilities, not well calibrated, that are cut at one half."""
    shift, cut = _shift_and_cut(shape, auc)
    return special.expit(_raw(shape, shift, positive, z) - cut)


class Setting(NamedTuple):
    """A population and a design.

    Attributes:
        positives, negatives: The expected rows of each class in a sample.
        clusters, alike, uneven: The number of clusters, the share of a score's variance that lies
            between them, and whether their sizes are lognormal.
    """

    design: str
    shape: str
    auc: float
    positives: int
    negatives: int
    clusters: int = 0
    alike: float = 0.0
    uneven: bool = False

    @property
    def prevalence(self) -> float:
        kept = 20 if self.design == "negatives kept" else 1
        return self.positives / (self.positives + kept * self.negatives)

    def truth(self, names: tuple[str, ...], auc: float | None = None) -> dict[str, float]:
        """The population's metrics."""
        y, share = np.repeat([False, True], len(_NORMAL)), self.prevalence
        own = scores(self.shape, auc or self.auc, y, np.tile(_NORMAL, 2))
        report = rs.evaluate(y, own, sample_weight=np.where(y, share, 1 - share))
        return {name: report[name].value for name in names}

    @property
    def worse_auc(self) -> float:
        """That of a model which a good test should often tell from this one."""
        return round(float(special.ndtr(special.ndtri(self.auc) - 0.4)), 3)

    def samples(self, runs: int, rng: Any) -> Evaluation:
        """Many samples, as the slices "run" of the models "a", its equal "b", and "worse"."""
        rows = self.positives + self.negatives
        sizes = np.ones((runs, self.clusters or rows), np.int64)
        if self.clusters:
            relative = rng.lognormal(-0.32, 0.8, sizes.shape) if self.uneven else sizes
            sizes = np.maximum(np.rint(relative * rows / self.clusters), 1).astype(np.int64)
        unit = np.repeat(np.arange(sizes.size), sizes.ravel())

        def normal(alike: float) -> Any:
            shared = np.sqrt(alike) * rng.normal(size=sizes.size)[unit] if alike else 0
            return shared + np.sqrt(1 - alike) * rng.normal(size=len(unit))

        y = normal(1 if self.design == "one label" else self.alike / 2) < special.ndtri(
            self.positives / rows
        )
        common, aucs = normal(self.alike), {"a": self.auc, "b": self.auc, "worse": self.worse_auc}
        models = {
            name: scores(self.shape, auc, y, 0.8 * common + 0.6 * normal(self.alike))
            for name, auc in aucs.items()
        }
        weight, kept = None, slice(None)
        if self.design == "lognormal weights":
            weight = rng.lognormal(0, 1, len(y))
        elif self.design == "negatives kept":
            weight = np.where(y, 1.0, 20.0)
        elif self.design in _VERIFIED:  # Only some rows that the first model passes get a truth.
            weight = np.where(models["a"] >= 0.5, 1.0, _VERIFIED[self.design][0])
            kept = rng.random(len(y)) * weight < 1
        columns = {
            "sample_weight": None if weight is None else weight[kept],
            "cluster": unit[kept] if self.clusters else None,
            "by": {"run": unit[kept] // sizes.shape[1]},
        }
        given, options = {name: own[kept] for name, own in models.items()}, Options()
        return Evaluation(
            RowsInMemory(
                check_predictions(RowArguments.of(y[kept], given, None, **columns), options)
            ),
            options,
        )


def grid(seed: int, each: int) -> list[Setting]:
    """Settings drawn at random, so many of each design. Another seed gives another grid."""
    rng, found = np.random.default_rng(seed), []
    for design in DESIGNS:
        for number in range(each):
            auc = round(float(special.ndtr(rng.uniform(0.25, 2.35))), 3)
            positives = round(np.exp(rng.uniform(np.log(12), np.log(200))))
            negatives = round(min(positives * np.exp(rng.uniform(0, 3)), 700))
            more: tuple[Any, ...] = ()
            if design in ("clusters", "one label"):
                clusters = round(np.exp(rng.uniform(np.log(8), np.log(60))))
                if design == "one label":  # About four clusters or more are positive.
                    negatives = round(min(negatives, positives * (clusters / 4 - 1)))
                scale = max(1, round(4 * clusters / (positives + negatives)))
                positives, negatives = scale * positives, scale * negatives
                more = clusters, float(rng.choice([0.0, 0.1, 0.3, 0.6])), bool(rng.integers(2))
            if design in _VERIFIED:
                scale = _VERIFIED[design][1]
                positives, negatives = scale * positives, scale * negatives
            found.append(
                Setting(design, SHAPES[number % len(SHAPES)], auc, positives, negatives, *more)
            )
    return found
