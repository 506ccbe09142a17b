"""The risk-coverage curve as a table."""

from rocsolid._core.logits import expit
from rocsolid.evaluation.answers import Answers
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.lookup import only_model
from rocsolid.measures.registry import measure
from rocsolid.measures.selective_risk import RISK_CURVES, TOO_MANY
from rocsolid.results.errors import InputError
from rocsolid.results.table import Table


def risk_coverage(answers: Answers, model: str | None) -> Table:
    """A row for each distinct confidence of a model, from the highest."""
    if not isinstance(answers, Evaluation):
        raise InputError("A risk-coverage curve is of one set of rows. Evaluate one run by itself.")
    model = only_model(answers.schema, model)
    answers.expect_values(model, measure("aurc"), None)
    if (curves := answers.get(RISK_CURVES, model)) is None:
        raise InputError(f"There is no risk-coverage curve: {TOO_MANY}.")
    (curve,), logits = curves, answers.schema.models[model].logits
    return Table(
        {
            "confidence": expit(curve.confidence) if logits else curve.confidence,
            "coverage": curve.weight.cumsum() / answers.design().weight[0],
            "risk": curve.risk,
        }
    )
