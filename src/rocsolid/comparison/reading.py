"""Read one piece of a comparison, as any table is read."""

from dataclasses import replace
from typing import NamedTuple

from rocsolid.comparison.plans import Piece, Planner
from rocsolid.comparison.provenance import Provenance
from rocsolid.engines.provenance import EvaluatedTable
from rocsolid.engines.quantiles import Tallies
from rocsolid.engines.workspace import Workspace
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.options import Options
from rocsolid.evaluation.sources import PartitionedRows
from rocsolid.inputs.schema import Schema
from rocsolid.results.errors import InputError, listed, option
from rocsolid.results.language import tr
from rocsolid.results.report import Source
from rocsolid.results.types import Label
from rocsolid.tables.roles.plan import Edges, ReadPlan


class ReadPiece(NamedTuple):
    """A piece on its own. `schema` has its models under their names in the comparison."""

    piece: Piece
    plan: ReadPlan
    evaluation: Evaluation
    schema: Schema
    source: Source
    size: int
    tallies: Tallies
    edges: Edges

    @property
    def rows(self) -> PartitionedRows:
        """Its rows."""
        assert isinstance(self.evaluation.source, PartitionedRows)
        return self.evaluation.source


class PieceReader:
    """Reads the pieces of one comparison.

    Attributes:
        edges: Those of the quantile bins, where several test sets share them.
        first_plan: That of the first piece whose slices stand for others'.
    """

    def __init__(self, workspace: Workspace, planner: Planner, options: Options) -> None:
        self.workspace, self.planner, self.options = workspace, planner, options
        self.provenance = Provenance()
        self.edges: Edges = {}
        self.first_plan: ReadPlan | None = None
        self._positives: dict[Label | None, Label] = {}  # By data set.

    def read(self, piece: Piece, plan: ReadPlan, room: float | None = None) -> ReadPiece:
        """A piece, with the positive class of its data set's first. It spills beyond `room`."""
        dataset, positive = piece.key.dataset, self._positives.get(piece.key.dataset)
        try:
            found = self._read(piece, plan, room)
        except InputError:
            if positive is None or plan.named.pos_label is not None:
                raise
        else:
            if found.schema.positive is None:
                return found
            if self._positives.setdefault(dataset, found.schema.pair[1]) == found.schema.pair[1]:
                return found
        return self._read(piece, replace(plan, named=replace(plan.named, pos_label=positive)), room)

    def _read(self, piece: Piece, plan: ReadPlan, room: float | None) -> ReadPiece:
        model, options = piece.key.model, self.options
        lower = options.lower_is_positive if model is None else options.lower(model)
        own = replace(options, threshold=None, require=None, lower_is_positive=lower)
        plan = replace(plan, named=replace(plan.named, lower_is_positive=bool(lower)))
        plan.name = piece.name

        def evaluated(options: Options) -> EvaluatedTable:
            streams = piece.stash.streams(self.workspace) if piece.stash else None
            return self.workspace.evaluate(plan, options, room, streams)

        # One model's file may hold logits and another's probabilities, which a softmax would spoil.
        evaluation, source, size, tallies, edges = evaluated(replace(own, softmax=False))
        models = evaluation.schema.models.values()
        if own.softmax and any(model.scored and not model.probabilities for model in models):
            evaluation, source, size, tallies, edges = evaluated(own)
        elif own.softmax:
            note = tr("Scores that are probabilities already get no softmax.")
            source = replace(source, notes=(*source.notes, note))
        elif own.logits and all(model.like_probabilities for model in models if model.scored):
            plan = replace(
                plan, named=replace(plan.named, conventions=own.conventions._replace(logits=False))
            )
            evaluation, source, size, tallies, edges = evaluated(replace(own, logits=False))
            note = tr("Scores that are probabilities already are not read as logits.")
            source = replace(source, notes=(*source.notes, note))
        schema = evaluation.schema
        if model is not None and len(schema.models) > 1:
            raise InputError(
                f"{piece.name} stands for one model, but holds {listed([*schema.models])}. Name "
                f"the one to use with {option('score')} or {option('pred')}."
            )
        if model is not None:
            schema = replace(schema, models=dict(zip([model], schema.models.values(), strict=True)))
        return ReadPiece(piece, plan, evaluation, schema, source, size, tallies, edges)
