"""The role of each class and score column, decided once the whole table has been seen."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocsolid.inputs.classes import binary_pair, plain_pair
from rocsolid.results.errors import InputError, counted, listed, option, quoted
from rocsolid.results.language import tr
from rocsolid.results.report import warning
from rocsolid.results.types import Array, Label
from rocsolid.tables.cells.numbers import is_number
from rocsolid.tables.roles import confidence
from rocsolid.tables.roles.answers import Cells, answers_of
from rocsolid.tables.roles.column_statistics import TINY, ColumnStatistics
from rocsolid.tables.roles.label_text import ClassSpellings, class_in_name, resolve
from rocsolid.tables.roles.plan import Edges, Read, ReadPlan
from rocsolid.tables.roles.profile import split_list
from rocsolid.tables.roles.unsettled import UnsettledError
from rocsolid.tables.roles.value_labels import coded_positive, labelled_classes
from rocsolid.tables.rows import ColumnSpec
from rocsolid.tables.vocabulary import loose, parse_name

Texts = Mapping[ColumnSpec, Mapping[str, int]]


class ModelRoles(NamedTuple):
    """How one model's cells become its scores and predictions.

    Attributes:
        columns: For class scores, the class of each column.
        use: "as is"; "complement" for the other class's probability; "confidence" for that of
            the predicted class, out of `scale`; or "converted" for that, made the positive class's.
    """

    name: str
    scores: Read | None
    pred: Read | None
    columns: tuple[Label, ...] = ()
    use: str = "as is"
    scale: int = 1


class Roles:
    """The classes, the positive one, and each model's reading. `notes` says what was inferred."""

    def __init__(
        self, plan: ReadPlan, texts: Texts, statistics: ColumnStatistics, edges: Edges | None = None
    ) -> None:
        labels, pos_label = plan.named.labels, plan.named.pos_label
        self.plan = plan
        self.texts = texts
        self.edges = {**plan.edges, **(edges or {})}
        self._statistics = statistics
        self.notes = list[str]()
        self.one_hot = statistics.one_hot and not any(
            read.specs[0].kind != "text" or read.mark for read in plan.preds
        )
        self.multilabel = plan.truth.mark is not None or (
            plan.truth.specs[0].kind != "text" and not self.one_hot
        )
        if self.one_hot:
            self.notes.append(tr("The truth is one-hot, and is read as one class per row."))
        cells = [self._cells(read, labels) for read in (plan.truth, *plan.preds)]
        named = [part for read in plan.scores[:1] for part in read.field.classes]
        one_score = any(
            read.specs[0].kind == "number" and not read.field.classes for read in plan.scores
        )
        coded = plan.tables[-1].value_labels(plan.truth.field.title)

        def classes_in(columns: Cells) -> ClassSpellings:
            two = one_score and pos_label is None and not conventions.of_answers
            found = labelled_classes(columns, coded, lambda own: resolve(own, two, named))
            if labels is None or self.multilabel or self.one_hot:
                return found
            return _with_names(found, [str(label) for label in labels])

        conventions = self.conventions = plan.named.conventions
        if self.multilabel:
            conventions.refuse_for_multilabel()
        listed_classes = named if labels is None else [str(label) for label in labels]
        answers = answers_of(cells, conventions, listed_classes, classes_in)
        self.classes, _, self.non_answers, self.findings = answers
        self.notes += self.classes.notes
        self._check_shared(answers.cells)
        self.present: list[Label] = sorted(set(self.classes.of.values()))
        self.labels = None if labels is None else tuple(map(self.classes.find, labels))
        self.positive = None if pos_label is None else self.classes.find(pos_label)
        if (
            self.positive is None
            and self.labels
            and len(self.labels) == 2
            and {"0", "1"} == {*map(loose, cells[0])}
        ):
            self.positive = self.classes.find(1) if self.labels[0] not in (0, 1) else None
        if self.positive is None:
            self.positive = coded_positive(self.classes, coded)
        pairs = itertools.zip_longest(plan.scores, plan.preds)
        self.models = [self._model(scores, pred) for scores, pred in pairs]
        self.labels = self.labels or next(
            (model.columns for model in self.models if model.columns), None
        )
        if self.labels is None and (self.multilabel or self.one_hot):
            self.labels = (
                tuple(map(self.classes.find, cells[0]))
                if plan.truth.mark is None
                else tuple(self.present)
            )

    def _cells(self, read: Read, labels: Any) -> Sequence[str]:
        """The spellings of the classes in a column of labels."""
        spec = read.specs[0]
        if spec.kind == "vector":
            return (
                [str(label) for label in labels]
                if labels and len(labels) == spec.most
                else [*map(str, range(spec.most))]
            )
        if read.mark:
            return list(
                dict.fromkeys(
                    part for cell in self.texts[spec] for part in split_list(cell, read.mark)
                )
            )
        return read.field.classes or list(self.texts[spec])

    def column_classes(self, read: Read) -> list[Label]:
        """The class of each column of indicators."""
        return [self.classes.find(cell) for cell in self._cells(read, self.labels)]

    def _check_shared(self, cells: Cells) -> None:
        true = {self.classes.of[cell] for cell in cells[0]}
        for read, own in zip(self.plan.preds, cells[1:], strict=True):
            predicted = {self.classes.of.get(cell, cell) for cell in own}
            if not self.conventions.invalid and len(
                odd := [c for c in predicted - true if isinstance(c, str) and is_number(c)]
            ) > max(len(true), 5):
                raise UnsettledError(
                    f"{quoted(read.field.title)} starts like predicted labels, but goes on to "
                    f"values such as {listed(sorted(odd), 3)}.",
                    [{"score": read.field.title}],
                )
            if predicted and true.isdisjoint(predicted) and max(len(true), len(predicted)) > 1:
                shown = sorted(predicted, key=lambda one: (isinstance(one, str), one))
                raise InputError(
                    f"The truth, {quoted(self.plan.truth.field.title)}, holds "
                    f"{listed(sorted(true), 4)}, but "
                    f"{quoted(read.field.title)} holds {listed(shown, 4)}, and none is "
                    "in both. Spell the classes alike in the two"
                    + (
                        "."
                        if self.conventions.normalize
                        else f", or try {option('normalize', True)}."
                    )
                )

    def _model(self, scores: Read | None, pred: Read | None) -> ModelRoles:
        if scores is None:
            assert pred is not None
            return ModelRoles(pred.field.model, None, pred)
        model = ModelRoles(scores.field.model, scores, pred)
        if scores.field.classes or scores.specs[0].kind == "vector":
            model = model._replace(columns=self._score_classes(scores, pred))
            return self._if_related(
                model, pred is None or self._agreement(pred, model.columns) > 0.95
            )
        if self.multilabel:
            raise InputError(
                f"The truth is multilabel, but {quoted(scores.field.title)} is one score. "
                "Give one for each label."
            )
        return self._single_score(model, scores, pred)

    def _if_related(self, model: ModelRoles, related: bool) -> ModelRoles:
        """Keep a column that was only found beside the user's own if it is the same model's."""
        if related or self.plan.found is None or model.pred is None:
            return model
        if self.plan.found == "pred":
            return model._replace(pred=None)
        return ModelRoles(model.pred.field.model, None, model.pred)

    def _agreement(self, pred: Read, columns: Sequence[Label]) -> float:
        """The share of rows whose predicted label is the class of their top column."""
        if (counts := self._statistics.tops.get(pred.specs[0])) is None:
            return 1.0
        predicted = [self.classes.of.get(cell) for cell in self.texts[pred.specs[0]]]
        answered = sum(n for (code, _), n in counts.items() if predicted[code] is not None)
        same = sum(n for (code, top), n in counts.items() if predicted[code] == columns[top])
        return same / max(answered, 1)

    def _score_classes(self, scores: Read, pred: Read | None) -> tuple[Label, ...]:
        field, present = scores.field, self.present
        width = len(field.classes) or scores.specs[0].most
        columns = tuple(map(self.classes.find, field.classes))
        if field.classes and set(present) <= set(columns):
            if len({isinstance(label, str) for label in columns}) > 1 or len(set(columns)) < width:
                raise InputError(
                    f"The columns {listed(field.columns)} are not each named after a class of "
                    "its own. Rename them."
                )
            return columns
        if (
            self.labels is not None
            and len(self.labels) == width
            and all(part.isdecimal() for part in field.classes)
        ):
            order = (
                sorted(range(width), key=lambda at: int(field.classes[at]))
                if field.classes
                else range(width)
            )
            return tuple(self.labels[list(order).index(at)] for at in range(width))
        if field.classes:
            raise InputError(
                f"{quoted(field.title)} has no column for the class "
                f"{listed([c for c in present if c not in columns])}; "
                f"it has {listed(field.columns)}. Columns are matched by name, so name one "
                "after each class."
            )
        if all(isinstance(label, int) and 0 <= label < width for label in present):
            return tuple(present) if len(present) == width else tuple(range(width))
        if width == 2 and (pair := plain_pair(present)) and list(pair) == sorted(pair):
            return pair
        confirmed = (
            len(present) == width
            and pred is not None
            and pred.specs[0] in self._statistics.tops
            and self._agreement(pred, present) > 0.95
        )
        if confirmed or (len(present) == width and not isinstance(present[0], str)):
            self.notes.append(
                tr(
                    "The scores in {column} are for {classes}, in that order.",
                    column=field.title,
                    classes=listed(present),
                )
            )
            return tuple(present)
        ways = [{"pred": name} for name in self.plan.unused_preds[:3]]
        raise UnsettledError(
            f"{quoted(field.title)} holds {counted(width, 'score')} a row, and nothing says which "
            f"class each is for. The classes are {listed(present)}. List them in the order of the "
            f"scores{', or name the predicted labels, which may show it' if ways else ''}.",
            [*ways, {"labels": present}] if len(present) == width <= 30 else ways,
            [{"labels": ["FIRST", "SECOND", "..."]}],
        )

    def _single_score(self, model: ModelRoles, scores: Read, pred: Read | None) -> ModelRoles:
        title, present = scores.field.title, self.labels or self.present
        named_so = parse_name(title).has("confidence")
        own = class_in_name(title, self.classes, len(self.plan.scores) == 1)
        if own is not None and self.positive is None:
            self.positive = own
            self.notes.append(
                tr("{label} is positive, as the score's name says.", label=quoted(own))
            )
        ends = None if pred is None else self._ends(pred, present)
        if own is not None:
            if own != self.positive and len(present) > 2:
                raise InputError(
                    f"{quoted(title)} is a score for {quoted(own)}, not for "
                    f"{quoted(self.positive)}. Give that class's score."
                )
            if own != self.positive:
                self._note_complement(scores, own)
            related = ends is None or len(present) > 2 or confidence.is_thresholded(ends)
            return self._if_related(
                model._replace(use="as is" if own == self.positive else "complement"), related
            )
        if pred is None and len(present) > 2 and self.positive is None:
            raise UnsettledError(
                f"The truth, {quoted(self.plan.truth.field.title)}, has {len(present):,} "
                f"classes ({listed(present)}), but {quoted(title)} is one "
                "score per row. Name the right truth, or the class that the score is for.",
                blanks=[{"truth": "COLUMN"}, {"pos_label": "CLASS"}],
            )
        if (
            ends is not None
            and self.conventions.of_answers
            and (named_so or (confidence.scale_of(ends) and not confidence.is_thresholded(ends)))
        ):
            return self._confidence(model, title, 1 if ends[1].max() <= 1 else 100)
        if self.positive is None and len(present) == 2 and plain_pair(present) is None:
            self._find_positive(title, ends, present)
        if ends is None or pred is None:
            return model
        if len(present) > 2:
            return self._among_many(model, title, ends, named_so)
        negative, positive = binary_pair(present, self.positive, "the truth")
        ends = self._ends(pred, (negative, positive))
        reading = "score" if self.conventions.logits else confidence.reading_of(ends, 1, named_so)
        if reading == "either":
            raise InputError(
                f"{quoted(title)} is never below one half, so it could be the score for "
                f"{quoted(positive)} or the confidence of the class in "
                f"{quoted(pred.field.title)}. Say which by its name: p_{positive} or confidence."
            )
        if reading == "score":
            return self._if_related(model, confidence.is_thresholded(ends))
        if self.conventions.of_answers:
            return self._confidence(model, title, confidence.scale_of(ends))
        self.notes.append(
            tr(
                "{column} is the predicted class's confidence, and is converted to the probability "
                "of {positive}.",
                column=title,
                positive=quoted(positive),
            )
        )
        return model._replace(use="converted", scale=confidence.scale_of(ends))

    def _note_complement(self, scores: Read, own: Label) -> None:
        """Say that a score is for the other class, and whether turning it round loses its order."""
        title = scores.field.title
        said = {"column": title, "label": quoted(own), "positive": quoted(self.positive)}
        if self.conventions.logits:
            note = tr("{column} is for {label}, so minus it is the score for {positive}.", **said)
        else:
            note = tr("{column} is for {label}, so 1 minus it is the score for {positive}.", **said)
        self.notes.append(note)
        if scores.specs[0] in self._statistics.tiny and not self.conventions.logits:
            message = tr(
                "{column} has probabilities under {tiny:g}, which may tie once they are taken from "
                "1. {option} keeps their order, and so gives the exact ROC AUC.",
                column=quoted(title),
                tiny=TINY,
                option=option("pos_label", own),
            )
            self.findings = [*self.findings, warning("rounded-scores", message, column=title)]

    def _find_positive(self, title: str, ends: Array | None, pair: Sequence[Label]) -> None:
        """Of two classes that are no plain pair, take that which is predicted at high scores."""
        is_cut = ends is not None and np.isfinite(ends).all() and confidence.is_thresholded(ends)
        if (
            ends is None
            or not is_cut
            or confidence.scale_of(ends)
            or self.plan.named.lower_is_positive
        ):
            raise UnsettledError(
                f"Nothing says which class is positive: the truth holds {listed(pair)}. Name the "
                "class that a high score stands for.",
                [{"pos_label": label} for label in pair],
            )
        self.positive = pair[int(ends.sum(axis=0).argmax())]
        self.notes.append(
            tr(
                "{label} is positive, as it is predicted where {column} is high.",
                label=quoted(self.positive),
                column=title,
            )
        )

    def _among_many(self, model: ModelRoles, title: str, ends: Array, named_so: bool) -> ModelRoles:
        scale = confidence.scale_of(ends) or int(
            named_so and ends[0].min() >= 0 and ends[1].max() <= 1
        )
        if self.positive is not None and not scale:
            return model
        assert model.pred is not None
        if self.positive is not None or not scale:
            said = {"n": len(ends[0]), "column": title}
            self.notes.append(
                tr(
                    "With {n} classes, {column} gives no score for one class, and is not used.",
                    **said,
                )
                if scale
                else tr(
                    "With {n} classes, {column} is neither a score for each class nor a "
                    "confidence, and is not used.",
                    **said,
                )
            )
            return ModelRoles(model.pred.field.model, None, model.pred)
        return self._confidence(model, title, scale)

    def _confidence(self, model: ModelRoles, title: str, scale: int) -> ModelRoles:
        assert model.pred is not None
        self.notes.append(
            tr(
                "{column} is the predicted class's confidence, and is used only for calibration "
                "and the risk-coverage curve.",
                column=title,
            )
        )
        return model._replace(name=model.pred.field.model, use="confidence", scale=scale)

    def _ends(self, pred: Read, classes: Iterable[Label]) -> Array:
        """The least and the greatest score where each class is predicted."""
        ends = self._statistics.ends[pred.specs[0]]
        predicted = np.array([*map(self.classes.of.get, self.texts[pred.specs[0]])], object)[
            : ends.shape[1]
        ]
        found = [
            (
                ends[0].min(initial=np.inf, where=predicted == c),
                ends[1].max(initial=-np.inf, where=predicted == c),
            )
            for c in classes
        ]
        return np.array(found).T


def _with_names(classes: ClassSpellings, names: Sequence[str]) -> ClassSpellings:
    """Class numbers under the names that the user listed for them, from 0 or else from 1."""
    numbers = sorted({label for label in classes.of.values() if isinstance(label, int)})
    others = {label for label in classes.of.values() if isinstance(label, str)}
    if not numbers or any(map(is_number, names)) or not others <= set(names):
        return classes
    if all(name.casefold() in ("true", "false") for name in names):
        return classes
    if len(numbers) != len(names):
        first = 0 if numbers[-1] < len(names) else 1
        if not first <= numbers[0] <= numbers[-1] < first + len(names):
            return classes
        numbers = list(range(first, first + len(names)))
    name_of: dict[Label, Label] = dict(zip(numbers, names, strict=True))
    note = tr(
        "The classes {numbers} are named {names}.", numbers=listed(numbers), names=listed(names)
    )
    spellings = {cell: name_of.get(label, label) for cell, label in classes.of.items()}
    return ClassSpellings(spellings | {name: name for name in names}, [*classes.notes, note])
