"""What a Dataset says of itself, for rows that are elsewhere."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from rocsolid.inputs.labels import Labels
from rocsolid.inputs.numbers import Scores
from rocsolid.inputs.sample import Sample
from rocsolid.report.dataset import Dataset, Model
from rocsolid.results.types import Array


@dataclass(frozen=True)
class Outline(Dataset):
    """A Dataset whose arrays are empty, with the facts about them.

    Attributes:
        size: The number of rows, whatever their weights.
        sizes: The `slice_rows` of each slicing column.
        one_each: Whether the rows are multilabel, and all have just one label.
    """

    size: int = 0
    sizes: Mapping[str, Array] = field(default_factory=dict)
    one_each: bool = False
    cluster_count: int = 0

    @staticmethod
    def of(data: Dataset) -> "Outline":
        """The outline of one block."""
        whole = Outline(**{one.name: getattr(data, one.name) for one in fields(data)})
        return replace(
            whole,
            truth=_emptied(data.truth),
            sample=Sample(_emptied(data.sample.weight)),
            models={name: _without_rows(model) for name, model in data.models.items()},
            slices={name: Labels(own.classes, np.empty(0)) for name, own in data.slices.items()},
            numbering=None,
            counted=data.rows,
            size=len(data.truth),
            sizes={name: data.slice_rows(name) for name in data.slices},
            one_each=data.one_label_each,
        )

    @staticmethod
    def joined(parts: Sequence["Outline"]) -> "Outline":
        """The outline of all the blocks' rows."""
        first = parts[0]
        return replace(
            first,
            models={name: _merged([part.models[name] for part in parts]) for name in first.models},
            counted=sum(part.rows for part in parts),
            size=sum(part.size for part in parts),
            sizes={name: np.sum([part.sizes[name] for part in parts], 0) for name in first.sizes},
            one_each=all(part.one_each for part in parts),
        )

    @property
    def clusters(self) -> int:
        return self.cluster_count

    @property
    def one_label_each(self) -> bool:
        return self.one_each

    def slice_rows(self, by: str) -> Array:
        return self.sizes[by]


def _emptied(values: Any) -> Any:
    return None if values is None else values[:0].copy()


def _without_rows(model: Model) -> Model:
    return model._replace(
        scores=model.scores and model.scores._replace(values=_emptied(model.scores.values.T).T),
        predicted=_emptied(model.predicted),
        confidence=_emptied(model.confidence),
    )


def _merged(parts: Sequence[Model]) -> Model:
    scored = [part.scores for part in parts if part.scores]
    if not scored:
        return parts[0]
    low = min(own.low for own in scored)
    high = max(own.high for own in scored)
    return parts[0]._replace(
        scores=Scores(scored[0].values, low, high),
        probabilities=all(part.probabilities for part in parts),
    )
