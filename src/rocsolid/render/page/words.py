"""The page's own text, by the names under which its templates and its script ask for it."""

import string

from rocsolid.results.language import Message, tr, translated

TEMPLATE = {
    "contents": tr("Contents"),
    "summary": tr("Summary"),
    "guessing": tr("by guessing"),
    "model": tr("Model"),
    "threshold": tr("Threshold"),
    "lower": tr("Next lower threshold"),
    "higher": tr("Next higher threshold"),
    "reset": tr("Reset"),
    "copy": tr("Copy"),
    "recall": tr("Recall"),
    "precision": tr("Precision"),
    "alerts": tr("Alerts"),
    "accuracy": tr("Accuracy"),
    "specificity": tr("Specificity"),
    "f1": tr("F1"),
    "mcc": tr("MCC"),
    "true": tr("True class"),
    "predicted": tr("Predicted class"),
    "choose": tr("Find a threshold"),
    "goal": tr("Goal"),
    "apply": tr("Find"),
    "recallGoal": tr("recall at least 90%"),
    "alertsGoal": tr("at most 500 alerts"),
    "falseAlarm": tr("Cost of a false alarm"),
    "miss": tr("Cost of a miss"),
    "prevalence": tr("Prevalence, %"),
    "useCheapest": tr("Use the cheapest threshold"),
    "optimistic": tr("A threshold picked on these same rows will do a little worse on new ones."),
    "pickClass": tr("Show the curves of"),
    "allClasses": tr("all classes"),
    "warning": tr("Warning"),
}

# The script fills in the fields.
SCRIPT = {
    "recall": tr("Recall"),
    "precision": tr("Precision"),
    "specificity": tr("Specificity"),
    "fpr": tr("False positive rate"),
    "flagged": tr("Share flagged"),
    "alerts": tr("Alerts"),
    "labelled": tr("{name}: {text}"),
    "clauses": tr("; "),
    "asGiven": tr("as given"),
    "at": tr("at {rule}"),
    "atPrevalence": tr("at prevalence {share}"),
    "outOf": tr("{part} of {whole}"),
    "ofRows": tr("{share} of rows"),
    "copy": tr("Copy"),
    "copied": tr("Copied"),
    "keywords": tr("Keywords for Python"),
    "command": tr("Command"),
    "notANumber": tr("Type a number, such as 0.5."),
    "comma": tr("That comma could mean two things. Leave it out, or type a point."),
    "badProbability": tr("Type a probability between 0 and 1."),
    "badCost": tr("Type a cost of 0 or more."),
    "noCost": tr("At least one cost must be above 0."),
    "badPrevalence": tr("Type a percentage above 0 and below 100."),
    "badGoal": tr(
        "Type a goal such as “recall at least 90%” or “precision >= 0.5 and at most 500 alerts”."
    ),
    "badRate": tr("A rate lies between 0 and 1. For a percentage, add %."),
    "floorOnly": tr("For {metric}, a goal is the least that you accept."),
    "ceilingOnly": tr("For {metric}, a goal is the most that you accept."),
    "ownInstead": tr("The numbers are at the report's own threshold."),
    "snapped": tr("This page does not hold the counts at {typed}. The numbers are at {rule}."),
    "fewestAlerts": tr("{rule} meets the goal with the fewest alerts."),
    "mostRecall": tr("{rule} meets the goal with the highest recall."),
    "bestKept": tr(
        "{rule} meets the goal, and is the best of the {n} thresholds on this page. "
        "“rocsolid threshold” tries them all."
    ),
    "missed": tr("This threshold misses the goal ({values}). {rule} meets it."),
    "justMet": tr("This threshold meets the goal."),
    "impossible": tr("No threshold meets this goal."),
    "noneKept": tr(
        "None of the {n} thresholds on this page meets this goal. "
        "“rocsolid threshold” tries them all."
    ),
    "cheapest": tr("At these costs, the threshold {rule} is cheapest, at {cost} per 1,000 rows."),
    "cheapestKept": tr(
        "At these costs, the threshold {rule} is the cheapest of the {n} on this page, at {cost} "
        "per 1,000 rows."
    ),
    "flagsNothing": tr("That flags nothing."),
    "costNow": tr("The one set above costs {cost}."),
    "fixed": tr(
        "These numbers stay at the report's own threshold ({rules}) and prevalence ({share})."
    ),
    "drawnAt": tr("Drawn at the report's prevalence of {share}, not at the {typed} that you set."),
    "rightAndWrong": tr("{tp} found, {fn} missed, {fp} false alarms"),
    "zoomIn": tr("Zoom in"),
    "zoomOut": tr("Zoom out"),
    "zoomHint": tr("Zoom in, or drag a box on the figure"),
    "scrolls": tr("Scroll sideways for more"),
    "sortBy": tr("Sort by this column"),
}


def for_script() -> dict[str, str]:
    """SCRIPT in the language of the moment, with each field left in its braces."""
    return {name: str(translated(_unfilled(message))) for name, message in SCRIPT.items()}


def _unfilled(message: Message) -> Message:
    fields = (name for _, name, _, _ in string.Formatter().parse(message) if name)
    return Message(message.english, message.template, {name: f"{{{name}}}" for name in fields})
