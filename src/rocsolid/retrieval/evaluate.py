"""Score runs against their judgements as trec_eval does, and set them against one another."""

import contextlib
import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np

from rocsolid._core.queries import Graded, QuerySums, query_sums
from rocsolid.analysis.ranking import check_cutoffs, query_values
from rocsolid.comparison.layout import check_counts
from rocsolid.inference.paired import holm
from rocsolid.inference.queries import difference_over_queries, mean_over_queries
from rocsolid.results.comparisons import Comparison
from rocsolid.results.errors import InputError, check_choice, check_share, option, quoted
from rocsolid.results.expressions import parse_conditions
from rocsolid.results.language import Language, tr, translated
from rocsolid.results.report import Finding, Frozen
from rocsolid.results.types import Array
from rocsolid.retrieval import findings
from rocsolid.retrieval.gates import RankGate
from rocsolid.retrieval.judging import Judgements, id_text
from rocsolid.retrieval.names import chosen_metrics
from rocsolid.retrieval.reading import Listing, Reader
from rocsolid.retrieval.report import RunReport, RunResult
from rocsolid.tables.formats.opening import Reading

_PACKED = re.compile(r"\.(gz|bz2|xz|zst|lz4|zip)$", re.IGNORECASE)


class _Scoring(NamedTuple):
    """What every run is scored by. `ids` are the queries' ids, in the order of their codes."""

    judgements: Judgements
    ids: Mapping[bytes, int]
    cutoffs: Sequence[int]
    lower_first: bool
    complete: bool
    min_relevance: float | None

    def of(
        self, run: Listing, models: Sequence[str], found: list[Finding]
    ) -> Iterator[tuple[str, dict[str, Array]]]:
        """For each of its score columns, the model and its metrics for each judged query.

        The judgements were read first, so their queries have the first codes. A query that does
        not count is NaN. Findings are added to those `found`.
        """
        judged, count = int(self.judgements.query.max()) + 1, len(self.ids)
        gains, missed, judged_rows = self.judgements.applied(run, self.ids)
        for model, scores in zip(models, run.scores.values(), strict=True):
            sums = self._sums(gains, scores, run.query, missed)
            is_listed, is_judged = sums.items > 0, np.arange(count) < judged
            if not (is_listed & is_judged).any():
                ids = [*map(id_text, self.ids)]
                raise InputError(
                    f"No query of {run.name} is judged: it has ids such as "
                    f"{quoted(ids[run.query[0]])}, and the judgements {quoted(ids[0])}. Give the "
                    "judgements of these queries, with ids spelt alike."
                )
            found += findings.on_queries(model, sums, is_judged, self.complete, self.ids)
            found += findings.on_the_order(model, sums, judged_rows, self.lower_first)
            counts, values = is_judged & (is_listed | self.complete), {}
            for name, own in query_values(sums, self.cutoffs).items():
                values[name] = np.where(counts, np.nan_to_num(own), np.nan)[:judged]
            del values["mean_auc"]  # It would be of the retrieved items alone.
            yield model, values

    def _sums(self, gains: Array, scores: Array, query: Array, missed: Graded) -> QuerySums:
        """As in trec_eval, the least relevant grade holds for every metric but NDCG."""
        order = self.cutoffs, self.lower_first
        graded = query_sums(gains, scores, query, len(self.ids), missed, *order)
        if (least := self.min_relevance) is None:
            return graded
        missed = Graded(*(column[missed.grade >= least] for column in missed))
        sums = query_sums(
            (gains >= least).view(np.uint8), scores, query, len(self.ids), missed, *order
        )
        return sums._replace(gain=graded.gain, best_gain=graded.best_gain, tied=graded.tied)


def evaluate_runs(
    paths: Sequence[str],
    qrels: str | None = None,
    *,
    k: Sequence[int] = (10,),
    columns: Mapping[str, Sequence[str]] = Frozen(),
    lower_is_positive: bool = False,
    complete: bool = False,
    min_relevance: float | None = None,
    metrics: Sequence[str] = (),
    lang: Language = "en",
    require: Sequence[str] = (),
    level: float | str = 0.95,
    encoding: str | None = None,
    sheet: str | None = None,
    progress: Callable[[str, float], None] = lambda name, share: None,
) -> RunReport:
    """What `rocsolid rank` prints. `columns` names those of tables, by role."""
    level, gates = check_share("level", level), [*map(RankGate.of, parse_conditions(require))]
    check_choice("lang", lang, get_args(Language))
    chosen = chosen_metrics(metrics, k)
    more = filter(None, [*chosen.values(), *(gate.k for gate in gates)])
    cutoffs = check_cutoffs([*dict.fromkeys([*k, *more])])
    if min_relevance is not None and not 0 < min_relevance < math.inf:
        raise InputError(f"{option('min_relevance', min_relevance)} must be a grade above 0.")
    models = _models(paths, columns.get("score", ()))
    for gate in gates:
        gate.models([name for own in models for name in own])
    values: dict[str, dict[str, Array]] = {}
    with contextlib.ExitStack() as cleanup:
        requested = [name for names in columns.values() for name in names]
        reader = Reader(columns, Reading(encoding, sheet, requested, cleanup), progress)
        judges = [reader.run(p, False) for p in paths] if qrels is None else [reader.qrels(qrels)]
        judgements = Judgements.of(judges, reader.queries)
        scoring = _Scoring(
            judgements, reader.queries, cutoffs, lower_is_positive, complete, min_relevance
        )
        found, notes = [*findings.on_judgements(judgements, qrels is None)], [*judges[0].notes]
        found += judges[0].warnings if qrels is not None else ()
        runs = judges if qrels is None else (reader.run(path, True) for path in paths)
        unused = {*columns.get("score", ())}
        for run, names in zip(runs, models, strict=True):
            unused -= run.scores.keys()
            values.update(scoring.of(run, names, found))
            notes += run.notes
            found += run.warnings
    if unused:
        raise InputError(
            f"No run has a column {quoted(min(unused))}. A TREC run has the fields 'score' and "
            f"'rank'. Name one of those, or leave out {option('score')}."
        )
    if min_relevance is not None:
        notes.append(
            tr(
                "Grades from {least:g} up are relevant. NDCG gains from every grade.",
                least=min_relevance,
            )
        )
    shown = {model: {name: own[name] for name in chosen or own} for model, own in values.items()}
    results = {
        model: RunResult(
            int(np.count_nonzero(~np.isnan(own["mrr"]))),
            Frozen((name, mean_over_queries(one, level)) for name, one in shown[model].items()),
        )
        for model, own in values.items()
    }
    found += findings.on_the_size(min(one.queries for one in results.values()))
    found = [replace(one, message=translated(one.message, lang)) for one in found]
    judged = int(judgements.query.max()) + 1
    return RunReport(
        int(np.any([~np.isnan(own["mrr"]) for own in values.values()], axis=0).sum()),
        level,
        tuple(cutoffs),
        min_relevance,
        next(iter(chosen), f"ndcg(k={cutoffs[0]})"),
        Frozen(results),
        tuple(_comparisons(shown, level)),
        tuple(sorted(found, key=lambda one: not one.warning)),
        tuple(one for gate in gates for one in gate.check(values, level)),
        tuple(dict.fromkeys(notes)),
        [*itertools.islice(reader.queries, judged)],
        shown,
        tuple(chosen),
        lang,
    )


def _models(paths: Sequence[str], scores: Sequence[str]) -> list[list[str]]:
    """Each file's models, named by what tells the paths apart and by several score columns."""
    check_counts({*paths}, len(paths))
    whole = [Path(path).absolute() for path in paths]
    choices = (
        ["stdin" if one.name == "-" else Path(_PACKED.sub("", one.name)).stem for one in whole],
        [one.name for one in whole],
        [one.parent.name for one in whole],
        paths,
    )
    if len({*whole}) < len(whole):
        uses = Counter(whole)
        twice = next(path for path, one in zip(paths, whole, strict=True) if uses[one] > 1)
        raise InputError(f"{twice} is given twice. Name it once.")
    stems = next(names for names in choices if len({*names}) == len(names))
    if len(scores) < 2:
        models = [[stem] for stem in stems]
    else:
        models = [[f"{stem}/{one}" if len(stems) > 1 else one for one in scores] for stem in stems]
    check_counts({name for own in models for name in own}, len(paths))
    return models


def _comparisons(values: Mapping[str, Mapping[str, Array]], level: float) -> Iterator[Comparison]:
    """Every pair on each metric, with Holm's adjustment across a metric's pairs."""
    pairs = list(itertools.combinations(values, 2))
    for metric in next(iter(values.values())):
        tests = [
            difference_over_queries(values[a][metric], values[b][metric], level) for a, b in pairs
        ]
        adjusted = holm([p_value for _, p_value in tests])
        for (a, b), (gap, p_value), p_adjusted in zip(pairs, tests, adjusted, strict=True):
            better = (a if gap.value > 0 else b) if p_adjusted < 1 - level else None
            numbers = gap.value, gap.low, gap.high, gap.method, p_value, p_adjusted
            yield Comparison(a, b, metric, *numbers, better, gap.reason)
