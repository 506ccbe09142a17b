"""Metrics as scikit-learn's model selection calls them."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rocsolid.engines.score import score
from rocsolid.measures.registry import find_metric
from rocsolid.report.scores import Wanted, wanted_of
from rocsolid.results.arguments import Metrics
from rocsolid.results.errors import InputError, option, quoted, suggestion

_OF_EITHER_CLASS = {"roc_auc", "gini", "brier", "log_loss"}  # Whichever is positive, they stay.
_FROM_THE_CALL = {"y_true", "y_score", "y_pred", "sample_weight", "by", "cluster", "confidence"}


def scorer(metrics: Metrics, **options: object) -> Callable[..., float | dict[str, float]]:
    """A `scoring` for scikit-learn's `cross_validate`, `GridSearchCV` and their like.

    Higher is always better, so a loss or an error rate is negated.

    Parameters
    ----------
    metrics : str, list of str, or dict
        One metric, or several as for `score`. Several give a dict, in which the key of a negated
        metric starts with "neg_".
    **options
        Those of `score` that are not columns, such as `pos_label` or `prevalence`. With a
        `threshold`, the estimator's probabilities are cut there, in place of its `predict`.

    Returns
    -------
    callable
        It takes `(estimator, X, y)` and an optional `sample_weight`, and can be pickled.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = [[0], [1], [2], [3]], [0, 1, 0, 1]
    >>> scorer("roc_auc")(LogisticRegression().fit(X, y), X, y)
    0.75
    """
    if (wanted := wanted_of(metrics)) is None:
        raise InputError("scorer needs a metric. Name one, as in scorer('roc_auc').")
    known = inspect.signature(score).parameters.keys() - _FROM_THE_CALL - {"prefix"}
    if unknown := [name for name in options if name not in known]:
        raise InputError(
            f"scorer has no option {quoted(unknown[0])}.{suggestion(unknown[0], known)}"
        )
    single = isinstance(metrics, str) and len(wanted) == 1
    return _Scorer(wanted, options, single and "each" not in wanted[0].expression.qualifiers)


@dataclass(frozen=True, repr=False)
class _Scorer:
    wanted: Sequence[Wanted]
    options: Mapping[str, Any]
    single: bool

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> Any:
        classes = getattr(estimator, "classes_", None) if np.ndim(y) == 1 else None
        outputs, found = dict[str, Any](), dict[str, float]()
        for one in self.wanted:
            metric, options = (
                find_metric(one.expression.metric),
                {"labels": classes, **self.options},
            )
            method = self._method(estimator, one, classes)
            if method not in outputs:
                outputs[method] = _output(
                    getattr(estimator, method)(X), method, classes, options["labels"]
                )
            if metric.name in _OF_EITHER_CLASS and classes is not None and len(classes) == 2:
                options.setdefault("pos_label", classes[1])
            options["y_pred" if method == "predict" else "y_score"] = outputs[method]
            sign, prefix = (-1, "neg_") if metric.direction < 0 else (1, "")
            own = score(
                y,
                metrics={one.key: one.text},
                prefix=prefix,
                sample_weight=sample_weight,
                **options,
            )
            found |= {key: sign * value for key, value in own.items()}
        return found.popitem()[1] if self.single else found

    def _method(self, estimator: Any, one: Wanted, classes: Any) -> str:
        """Margins rank two classes without the ties of probabilities that round to 1."""
        if one.metric.of_predictions and self.options.get("threshold") is None:
            return "predict"
        methods = ["predict_proba", "decision_function"]
        if one.metric.reads == "scores" and classes is not None and len(classes) == 2:
            methods.reverse()
        if (found := next((name for name in methods if hasattr(estimator, name)), None)) is None:
            raise InputError(
                f"{one.text} needs scores, and a {type(estimator).__name__} has neither "
                f"predict_proba nor decision_function. Choose another of {option('metrics')}."
            )
        return found

    def __repr__(self) -> str:
        texts = [one.text for one in self.wanted]
        options = "".join(f", {name}={value!r}" for name, value in self.options.items())
        return f"scorer({texts[0] if self.single else texts!r}{options})"


def _output(given: Any, method: str, classes: Any, labels: Any) -> Any:
    """Predicted labels, or a column of scores for each of the `labels`."""
    if method == "predict":
        return given
    if isinstance(given, list):  # A pair of columns for each label of multilabel rows.
        return np.column_stack([own[:, -1] for own in given])
    if (given := np.asarray(given)).ndim == 1:
        given = np.column_stack([np.zeros(len(given)), given])
    if classes is None or labels is classes:
        return given
    if sorted(labels) != sorted(classes):
        raise InputError(f"{option('labels')} differs from the estimator's classes. Leave it out.")
    return given[:, [[*classes].index(label) for label in labels]]
