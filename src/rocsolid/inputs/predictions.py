"""One validated partition of rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.arrays import copied
from rocsolid._core.keys import Scores
from rocsolid._core.logits import expit
from rocsolid._core.weights import UNWEIGHTED, Weights
from rocsolid.inputs.features import Binned
from rocsolid.inputs.front_door import MODEL
from rocsolid.inputs.labels import is_missing, plain_label
from rocsolid.inputs.prices import Prices
from rocsolid.inputs.schema import Model, Schema
from rocsolid.results.types import Array


def joined_column(parts: Sequence[Any]) -> Any:
    """A column's parts as one array; None if there is no such column. One part is not copied."""
    return parts[0] if parts[0] is None or len(parts) == 1 else np.concatenate(parts)


def joined_outputs(parts: Sequence[Mapping[str, "Output"]]) -> dict[str, "Output"]:
    """Each model's output for the rows of all the parts."""
    return {
        name: Output(*map(joined_column, zip(*(own[name] for own in parts), strict=True)))
        for name in parts[0]
    }


class Output(NamedTuple):
    """One model's output for each row.

    Attributes:
        scores: One for each row; or, with no positive class, one for each row and class.
        predicted: Class codes; for multilabel rows, a matrix of booleans.
        top: The code of each row's best-scoring class, where that has been found.
        confidence: The probability of the predicted class, where that is all that was saved.
        counted: Where some count for nothing: whether the model answered each row, or whether each
            cell of multilabel rows has a truth.
    """

    scores: Array | None = None
    predicted: Array | None = None
    top: Array | None = None
    confidence: Array | None = None
    counted: Array | None = None

    def take(self, rows: Array | slice) -> "Output":
        """The output for some rows."""
        return Output(*(None if column is None else column[rows] for column in self))


@dataclass(frozen=True)
class Predictions:
    """Checked, aligned rows. They may share memory with the caller until they are `owned`.

    Attributes:
        truth: Class codes; for multilabel rows, a matrix of booleans.
        cluster: A number for each row's cluster, the same in every partition.
        slices: For each slicing, each row's code as uint32.
        positions: Each row's position in the input, where rows of zero weight were left out.
        ids: Each input row's id.
        numbering: Each input row's position in its table, where that is another.
        prices: What the errors cost, where that differs from row to row.
        binned: The rows' bins in the schema's `features`.
    """

    schema: Schema
    truth: Array
    outputs: Mapping[str, Output]
    weights: Weights = UNWEIGHTED
    cluster: Array | None = None
    slices: Mapping[str, Array] = field(default_factory=dict)
    positions: Array | None = None
    ids: Any = None
    numbering: Array | range | None = None
    prices: Prices | None = None
    binned: Binned | None = None

    @classmethod
    def of_one_model(
        cls,
        schema: Schema,
        truth: Array,
        weights: Weights = UNWEIGHTED,
        cluster: Array | None = None,
        *,
        scores: Scores | None = None,
        predicted: Array | None = None,
        lower_is_positive: bool = False,
    ) -> "Predictions":
        """Rows that are lined up with the classes of a schema already. The model is MODEL."""
        limits, values = (None, None) if scores is None else (scores[1:], scores.values)
        model = Model(limits, predicted is not None, lower_is_positive=lower_is_positive)
        schema = replace(
            schema,
            models={MODEL: model},
            weight_kind=weight_kind_of(weights),
            clustered=cluster is not None,
        )
        return cls(schema, truth, {MODEL: Output(values, predicted)}, weights, cluster)

    def __len__(self) -> int:
        return len(self.truth)

    def group(self, by: str | None) -> Array | None:
        """Each row's slice; None for all the rows as one."""
        return None if by is None else self.slices[by]

    def scores(self, model: str) -> Scores:
        """A model's scores with their limits."""
        values, limits = self.outputs[model].scores, self.schema.models[model].score_range
        assert values is not None and limits is not None
        return Scores(values, *limits)

    def take(self, rows: Array) -> "Predictions":
        """Some rows as a sample of their own, with no slices or names."""
        cluster = self.cluster
        return Predictions(
            self.schema,
            self.truth[rows],
            {name: output.take(rows) for name, output in self.outputs.items()},
            self.weights.take(rows),
            None if cluster is None else np.unique(cluster[rows], return_inverse=True)[1],
        )

    def as_shown(self, model: str) -> "Predictions":
        """The same, with a model's log odds as the probabilities that thresholds are set on."""
        own, output = self.schema.models[model], self.outputs[model]
        if not own.logits or output.scores is None:
            return self
        low, high = expit(np.array(own.score_range)).tolist()
        models = {**self.schema.models, model: own._replace(score_range=(low, high), logits=False)}
        outputs = {**self.outputs, model: output._replace(scores=expit(output.scores))}
        return replace(self, schema=replace(self.schema, models=models), outputs=outputs)

    def owned(self) -> "Predictions":
        """The same, sharing no memory with the caller."""

        def own(column: Array | None) -> Any:
            return None if column is None else copied(column)

        return replace(
            self,
            truth=copied(self.truth),
            outputs={name: Output(*map(own, output)) for name, output in self.outputs.items()},
            weights=self.weights._replace(values=own(self.weights.values)),
            binned=None,  # They have served once the report is made.
        )

    def table_positions(self) -> Array:
        """Each row's position in its table."""
        own = np.arange(len(self)) if self.positions is None else self.positions
        if isinstance(self.numbering, range):
            return own + self.numbering.start
        return own if self.numbering is None else self.numbering[own]

    def name_row(self, row: int) -> tuple[int, Any]:
        """A row's position in the input, and its id if it has one."""
        position = row if self.positions is None else int(self.positions[row])
        found = None if self.ids is None else self.ids[position]
        found = found.as_py() if found is not None and hasattr(found, "as_py") else found
        position = position if self.numbering is None else int(self.numbering[position])
        return position, None if is_missing(found) else plain_label(found)


def weight_kind_of(weights: Weights) -> str | None:
    """The `Schema.weight_kind` of some weights."""
    return None if weights.values is None else "sampling" if weights.sampling else "frequency"
