"""Warn of rows that are pooled though they are not one sample of independent cases."""

import itertools
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from rocsolid.results.errors import InputError, counted, current_spelling, listed, option, quoted
from rocsolid.results.language import tr
from rocsolid.results.report import Finding, warning
from rocsolid.results.types import Array
from rocsolid.tables.cells.where import ColumnTest
from rocsolid.tables.formats.opening import Parts
from rocsolid.tables.formats.reader import sample_rows
from rocsolid.tables.roles import relations
from rocsolid.tables.roles.columns import Columns
from rocsolid.tables.roles.plan import ReadPlan
from rocsolid.tables.roles.profile import Profile
from rocsolid.tables.rows import ColumnSpec
from rocsolid.tables.scan import Scanner
from rocsolid.tables.vocabulary import HELD_OUT, TRAINING, parse_name, words_of

_MOST_COLUMNS = 100
_MOST_BLOCKS = 200
_COMPARED_ROWS = 2000  # Of each of two blocks.
_SEARCHED_ROWS = 30_000_000  # For the second block.


def pooled_rows(columns: Columns, plan: ReadPlan) -> Iterator[Finding]:
    """The warnings on a table of predictions."""
    table, slices = columns.table, {spec.column for spec in plan.sliced}
    reads = (plan.truth, *plan.scores, *plan.preds)
    used = {name for read in reads for name in read.field.columns}
    used |= {spec.column for spec in (plan.weight, plan.cluster) if spec}
    index = table.parts[0].reader.index_names
    names = [name for name in dict.fromkeys([*columns.free, *index]) if name not in used]
    names.sort(key=lambda name: not (parse_name(name).topics or parse_name(name).kinds))
    chosen = _chosen(table, plan)
    spare = [columns[name].among(chosen) for name in names[:_MOST_COLUMNS]]
    ids = [own for own in spare if _names_cases(own) or own.name == plan.named.id]
    yield from _training_rows([own for own in spare if own.name not in slices], table)
    if stack := next((own for own in spare if _is_stack(own, ids, plan)), None):
        name = stack.parsed_name
        of_models = name.is_just("run") and not name.is_just("repeat")
        if stack.name not in slices and (of_models or not plan.cluster):
            yield _stacked(stack)
    elif twins := _same_cases(table, plan, ids):
        yield twins
    elif not plan.cluster:
        yield from itertools.islice(_repeated_subjects(ids, plan), 1)


def _is_sampled_whole(table: Parts) -> bool:
    return len(table.sample(table.names[0])) < sample_rows(len(table.names))


def _chosen(table: Parts, plan: ReadPlan) -> Array | None:
    """Whether each sampled row passes the tests; None if there is no test."""
    passes = [
        ColumnTest(spec.where, spec.style).passed_by(table.sample(spec.column))
        for spec in plan.specs[0]
        if spec.where and spec.style
    ]
    return np.all(passes, axis=0) if passes else None


def _training_rows(spare: Sequence[Profile], table: Parts) -> Iterator[Finding]:
    for column in spare:
        trained, held_out = _sides_of_a_split(column)
        if trained and held_out:
            message = tr(
                "Column {column} holds {values}, so training rows and held-out rows are pooled, "
                "which flatters the model. Judge it on the held-out rows alone with {option}.",
                column=quoted(column.name),
                values=listed([trained[0], *held_out]),
                option=option("where", f"{column.name}={held_out[0]}"),
            )
            yield warning("training-rows", message, column=column.name)
            return
    paths = [part.reader.name for part in table.parts]
    steps = [set(path.split(os.sep)) for path in paths]
    common = set.intersection(*steps)
    trained, held_out = _by_side(paths, [" ".join(own - common) for own in steps])
    if trained and held_out:
        message = tr(
            "{files} look like training rows and held-out rows, and they are pooled, which "
            "flatters the model. Give only {held_out}.",
            files=listed([trained[0], held_out[0]]),
            held_out=quoted(held_out[0], 300),
        )
        yield warning("training-rows", message, files=[trained[0], held_out[0]])


def _sides_of_a_split(column: Profile) -> tuple[list[str], list[str]]:
    """A column's values that mark training rows, and those that mark held-out rows."""
    if not 2 <= len(column.distinct) <= 8:
        return [], []
    if not column.flags:
        short = [cell for cell in column.distinct if len(words_of(cell)) <= 3]
        trained, held_out = _by_side(short, short)
        others = len(column.distinct) - len(trained) - len(held_out)
        return (trained, held_out) if others <= 1 or column.parsed_name.has("other") else ([], [])
    no, yes = ([c for c in column.distinct if c[0] in first] for first in ("0Ff", "1Tt"))
    words = set(words_of(column.name))
    own = words - {"is", "in", "set", "row", "data", "flag", "for", "used"}
    if own and own <= TRAINING:
        return yes, no
    return (no, yes) if own and own <= HELD_OUT and words != {"test"} else ([], [])


def _by_side(items: Sequence[str], texts: Sequence[str]) -> tuple[list[str], list[str]]:
    words = [set(words_of(text)) for text in texts]
    trained, held_out = (
        [item for item, own in zip(items, words, strict=True) if own & side and not own & other]
        for side, other in ((TRAINING, HELD_OUT), (HELD_OUT, TRAINING))
    )
    return trained, sorted(held_out, key=lambda item: "test" not in item.casefold())


def _names_cases(column: Profile) -> bool:
    name = column.parsed_name
    return name.is_just("subject") or (
        name.has("id") and not (name.topics - {"numbering"} or name.is_role)
    )


def _is_stack(column: Profile, ids: Sequence[Profile], plan: ReadPlan) -> bool:
    """Whether a column's values mark blocks of rows that each hold the same cases."""
    if not 2 <= len(column.distinct) <= min(_MOST_BLOCKS, len(column.cells) / 2) or column.scores:
        return False
    if column in ids or column.parsed_name.has("other"):
        return False
    sizes = Counter(column.cells).values()
    is_whole = _is_sampled_whole(plan.tables[0])
    if is_whole and min(sizes) < 0.75 * max(sizes):
        return False
    if is_whole and any(own.unique and not own.counts_rows for own in ids):
        return False
    if column.parsed_name.is_just("run"):
        # Ids that number all the rows may be new ones, or may show that the cases differ.
        numbered = is_whole and any(own.unique for own in ids)
        return not numbered or _could_share_cases(column, plan)
    if any(_cross(column, own) for own in ids if not own.parsed_name.is_just("subject")):
        return True
    return _is_patterned(column.codes) and same_truth(_leading_truths(column.name, plan))


def _could_share_cases(blocks: Profile, plan: ReadPlan) -> bool:
    """Whether the blocks differ in each class's rows by no more than they do in size."""
    truth = plan.tables[0].sample(plan.truth.field.columns[0]) if len(plan.tables) == 1 else ()
    if len(truth) != len(blocks.cells):
        return True
    cells = Counter(zip(blocks.cells, truth, strict=True))
    counts = np.array([[cells[block, label] for label in set(truth)] for block in blocks.distinct])
    return bool(np.ptp(counts, axis=0).max() <= np.ptp(counts.sum(axis=1)))


def _cross(blocks: Profile, ids: Profile) -> bool:
    """Whether ids recur, and each only in another block."""
    repeats = len(ids.cells) - len(set(ids.cells))
    pairs = set(zip(ids.cells, blocks.cells, strict=True))
    return repeats >= max(10, len(ids.cells) / 10) and len(pairs) == len(ids.cells)


def _is_patterned(codes: Array) -> bool:
    """Whether each value stands in one run of rows, or the first rows go round the values."""
    count, first = len(np.unique(codes)), codes[: len(codes) // 2]
    in_runs = np.count_nonzero(np.diff(codes)) == count - 1
    return in_runs or (len(first) > 2 * count and bool((first[count:] == first[:-count]).all()))


def _leading_truths(name: str, plan: ReadPlan) -> list[Array]:
    """The truth of the first rows of two blocks, read from the table itself."""
    table, truth = plan.tables[0], plan.truth.specs[0]
    if truth not in plan.specs[0] or truth.kind == "vector":
        return []
    blocks = ColumnSpec(name, "text", "blocks")
    found: list[list[Array]] = [[], []]
    read = 0
    try:
        for rows in Scanner(table, [blocks, truth], True).batches():
            for code, own in enumerate(found):
                room = _COMPARED_ROWS - sum(map(len, own))
                own.append(rows.values[truth][rows.values[blocks] == code][:room])
            read += rows.size
            if read > _SEARCHED_ROWS or all(sum(map(len, o)) == _COMPARED_ROWS for o in found):
                break
    except InputError:  # The reading proper will name the fault.
        return []
    return [np.concatenate(own) for own in found if own]


def same_truth(blocks: Sequence[Array]) -> bool:
    """Whether two blocks have the same labels in the same order, and one too irregular to recur
    by design, as sorted or alternating labels would."""
    if (
        len(blocks) != 2
        or len(blocks[0]) < relations.ENOUGH_ROWS
        or not np.array_equal(blocks[0], blocks[1])
    ):
        return False
    changes = (blocks[0][1:] != blocks[0][:-1]).nonzero()[0]
    return len(changes) >= 6 and len(np.unique(np.diff(changes))) >= 3


def _stacked(column: Profile) -> Finding:
    name, first = column.name, column.distinct[0]
    message = tr(
        "The rows look like the same cases once for each value of {column}, and they are pooled. "
        "The figures are then no single model's, and their intervals are too narrow. Take one with "
        "{where}, give the column that names each case to {cluster} if these are repeats, or "
        "compare them with {compare}.",
        column=quoted(name),
        where=option("where", f"{name}={first}"),
        cluster=option("cluster"),
        compare=_compare(),
    )
    return warning("stacked-rows", message, column=name)


def _compare() -> str:
    return "`rocsolid compare`" if current_spelling() else "`rocsolid.compare`"


def _same_cases(table: Parts, plan: ReadPlan, ids: Sequence[Profile]) -> Finding | None:
    """A warning if two of the files hold the same cases."""
    truth = plan.truth.specs[0]
    if len(table.parts) < 2 or truth not in plan.specs[0] or plan.cluster:
        return None
    names = [own.name for own in ids if not own.parsed_name.is_just("subject")]
    files = [Columns(Parts([part], ())) for part in table.parts[:8] if truth.column in part.names]
    for first, second in itertools.combinations(files, 2):
        same_order = same_truth([np.array(own[truth.column].labels) for own in (first, second)])
        if same_order or any(_same_ids(first, second, name, truth.column) for name in names):
            both = [own.table.name for own in (first, second)]
            message = tr(
                "{files} hold the same cases, as two models' files do, and their rows are pooled. "
                "The figures are then neither model's. Give one file, or compare them with "
                "{compare}.",
                files=listed(both),
                compare=_compare(),
            )
            return warning("stacked-rows", message, files=both)
    return None


def _same_ids(first: Columns, second: Columns, name: str, truth: str) -> bool:
    """Whether two files share ids, each with the same truth in both."""
    if not all(name in own.free and own[name].unique for own in (first, second)):
        return False
    a, b = (dict(zip(own[name].labels, own[truth].labels, strict=True)) for own in (first, second))
    shared = a.keys() & b.keys()
    numbered = first[name].counts_rows and second[name].counts_rows
    return not numbered and len(shared) >= min(len(a), 10) and all(a[k] == b[k] for k in shared)


def _repeated_subjects(ids: Iterable[Profile], plan: ReadPlan) -> Iterator[Finding]:
    for column in sorted(ids, key=lambda own: not own.parsed_name.is_just("subject")):
        counts = Counter(column.filled)
        repeats = counts.total() - len(counts)
        if words_of(column.name) == ["subject"] and not any(map(str.isdecimal, "".join(counts))):
            continue  # It may be a school's.
        if column.parsed_name.is_just("subject"):
            least = max(2, counts.total() / 50 * _is_sampled_whole(plan.tables[0]))
        elif column.parsed_name.extra or len(plan.tables[0].parts) > 1 or len(counts) <= 20:
            continue  # It may name a shop or a fold, or number the rows of each file.
        else:
            least = max(10, counts.total() / 5)
        if repeats >= least and len(counts) > 2 and not column.fractional:
            cell, count = counts.most_common(1)[0]
            message = tr(
                "Column {column} repeats: {value} has at least {rows}. Rows are taken as "
                "independent, so the intervals may be too narrow. Allow for that with {option}.",
                column=quoted(column.name),
                value=quoted(cell),
                rows=counted(count, "row"),
                option=option("cluster", column.name),
            )
            yield warning("repeated-subjects", message, column=column.name)
