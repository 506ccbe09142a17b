"""Where one call's tables are read and kept: in memory, on disk or on a cluster."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from rocsolid.engines.budget import budget, kept_to, share_out
from rocsolid.engines.choice import cluster_for, engine_of
from rocsolid.engines.local import Streams, on_this_machine
from rocsolid.engines.provenance import EvaluatedTable
from rocsolid.evaluation.options import Options
from rocsolid.results.errors import InputError, option
from rocsolid.tables.formats.opening import Part, Parts, Reading, open_table
from rocsolid.tables.roles.plan import Named, ReadPlan
from rocsolid.tables.roles.settling import make_plan
from rocsolid.tables.rows import ColumnSpec
from rocsolid.tables.scan import Progress, Scanner, distinct_texts
from rocsolid.tables.whole_rows import WholeBatch, whole_batches

if TYPE_CHECKING:
    from rocsolid.engines.spill import Spill


class Workspace:
    """It lasts until the `cleanup` of `how` ends, and so do the evaluations that it gives.

    Attributes:
        size: The bytes of memory that may be used on this machine.
        paths: The files of the tables that it has opened.
    """

    def __init__(
        self,
        sources: Sequence[Any],
        how: Reading,
        drop_missing: bool,
        memory: Any,
        scheduler: Any,
        progress: Progress | None,
    ) -> None:
        self._how, self._progress = how, progress
        self.paths: dict[str, None] = {}
        self.drop_missing, self.size = drop_missing, budget(memory)
        self.cluster = cluster_for(sources, scheduler, how.cleanup)
        if self.cluster is None:
            how.cleanup.enter_context(kept_to(self.size))
        elif memory is not None:
            raise InputError(
                f"{option('memory')} is for one machine, and workers have their own limits. "
                "Leave it out."
            )

    @cached_property
    def spill(self) -> "Spill":
        """The disk, for what exceeds memory."""
        from rocsolid.engines.spill import Spill

        return self._how.cleanup.enter_context(contextlib.closing(Spill(self.size, self._progress)))

    def open(self, source: Any) -> Parts:
        """A table, of which only a sample is read yet."""
        if self.cluster is not None and engine_of(source):
            from rocsolid.engines.cluster import Distributed

            return Parts([Part(Distributed(self.cluster, source), {})], ())
        table = open_table(source, self._how)
        self.paths |= dict.fromkeys([*table.files, *(one.reader.path or "" for one in table.parts)])
        for part in table.parts if self.cluster is None else ():
            part.reader.most_cells = share_out(self.size)[1]
        return table

    def plan(self, tables: list[Parts], named: Named) -> ReadPlan:
        """What to read of a table of predictions, and of one of the truth if that is apart."""
        if self.cluster is None:
            return make_plan(tables, named, distinct_texts)
        from rocsolid.engines import cluster

        return make_plan(tables, named, partial(cluster.distinct_texts, self.cluster))

    def streams(self, plan: ReadPlan) -> Streams:
        """The batches of a plan's tables, for this machine to read."""
        scanners = [
            Scanner(table, specs, self.drop_missing, self._progress)
            for table, specs in zip(plan.tables, plan.specs, strict=False)
        ]
        texts = {spec: cells for scanner in scanners for spec, cells in scanner.texts.items()}
        batches = [contextlib.closing(scanner.batches()) for scanner in scanners]
        return Streams([*map(self._how.cleanup.enter_context, batches)], texts)

    def read_again(
        self, table: Parts, specs: Sequence[ColumnSpec], only: str | None = None
    ) -> Iterator[WholeBatch]:
        """A table that `specs` have read, in this process, with all its columns or `only` one."""
        if self.cluster is not None:
            from rocsolid.engines.cluster import Distributed, whole_frame

            if isinstance(table.parts[0].reader, Distributed):
                return whole_frame(self.cluster, table, specs, self.drop_missing)
        return whole_batches(table.parts, only)

    def evaluate(
        self,
        plan: ReadPlan,
        options: Options,
        room: float | None = None,
        streams: Streams | None = None,
    ) -> EvaluatedTable:
        """Read a plan's tables, or take their `streams`. They spill beyond `room` bytes."""
        if self.cluster is not None:
            from rocsolid.engines.cluster import on_a_cluster

            return on_a_cluster(self.cluster, plan, options, self.drop_missing)
        streams, room = streams or self.streams(plan), self.size if room is None else room
        return on_this_machine(plan, streams, options, self.drop_missing, room, lambda: self.spill)
