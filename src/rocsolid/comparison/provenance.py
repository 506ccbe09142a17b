"""Say what was read from all the tables of a comparison, as of one table."""

from collections import defaultdict

from rocsolid.comparison.plans import Piece
from rocsolid.engines.provenance import note_of_dropping
from rocsolid.results.errors import counted, option
from rocsolid.results.language import tr
from rocsolid.results.report import Frozen, Source
from rocsolid.tables.vocabulary import KEYS, words_of

_MOST_NOTES = 8


class Provenance:
    """The files, columns and notes so far, each once."""

    def __init__(self) -> None:
        self._files: dict[str, None] = {}
        self._columns: dict[str, dict[str, None]] = defaultdict(dict)
        self._skipped: dict[str, None] = {}
        self._notes: dict[str, None] = {}
        self._pairings: dict[str, None] = {}
        self._dropped = self._spare = 0

    def add(self, piece: Piece, source: Source, dropped: int, spare: int = 0) -> None:
        """Add a piece. Its `spare` rows are not compared, since another piece lacks them."""
        keys = piece.stash.table.columns if piece.stash else {}
        self._files |= dict.fromkeys(source.files)
        for role, names in {**source.columns, **{r: (n,) for r, n in keys.items()}}.items():
            self._columns[role] |= dict.fromkeys(names)
        self._skipped |= dict.fromkeys(source.skipped)
        self._notes |= dict.fromkeys(piece.stash.table.notes if piece.stash else ())
        # Rows that a piece drops are dropped from all, and are counted once.
        own = note_of_dropping(source.dropped)
        self._notes |= dict.fromkeys(note for note in source.notes if note != own)
        self._dropped += dropped
        self._spare += spare > 0

    def paired(self, column: str | None) -> None:
        """Note how two pieces' rows were paired: on a column, or else by position."""
        note = (
            tr("The models' rows are paired on {column}.", column=column)
            if column
            else tr("The models' rows are paired by position, since they share no id.")
        )
        self._pairings[note] = None

    def source(self) -> Source:
        """All of it."""
        used = {name for names in self._columns.values() for name in names}
        skipped = tuple(name for name in self._skipped if name not in used)
        notes = [*self._pairings, *list(self._notes)[:_MOST_NOTES]]
        if self._dropped:
            notes.append(
                tr(
                    "Dropped {rows} that some model lacked, or that lacked a value.",
                    rows=counted(self._dropped, "row"),
                )
            )
        if self._spare:
            notes.append(
                tr(
                    "Left out the rows of {tables} that another lacks.",
                    tables=counted(self._spare, "table"),
                )
            )
        notes += [
            tr(
                "Folds are pooled; {option} would compare methods over them.",
                option=option("fold", name),
            )
            for name in skipped
            if " ".join(words_of(name)) in KEYS["fold"]
        ]
        columns = Frozen({role: tuple(names) for role, names in self._columns.items()})
        return Source(tuple(self._files), columns, skipped, tuple(notes), self._dropped)
