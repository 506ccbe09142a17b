"""The grammar that names a number in a report, a gate or a constraint. It is parsed, never run.

    expression = metric [ "(" name "=" value { "," name "=" value } ")" ] [ ".low" | ".high" ]
    condition  = expression ( ">=" | ">" | "<=" | "<" ) number

A name or value that holds spaces or punctuation goes in single or double quotes. Only `each` may
be given twice.
"""

import contextlib
import math
import operator
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

from rocsolid.results.errors import InputError, number_or_percent, quoted

_COMPARE = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
_TOKEN = re.compile(
    r"""\s*(?:(?P<quoted>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
    r"""|(?P<mark>[<>]=?|[(),=])|(?P<word>[^\s"'<>(),=]+))""",
    re.DOTALL,
)
_EXAMPLE = 'Write it like roc_auc>=0.9 or recall(label="cat").low>=0.8.'


@dataclass(frozen=True)
class Expression:
    """A metric with its qualifiers, all as text, and which end of its interval is meant.

    An `each` that is given twice is a pair of texts.
    """

    metric: str
    qualifiers: Mapping[str, Any]
    end: str | None


@dataclass(frozen=True)
class Condition:
    """An expression compared with a number."""

    text: str
    expression: Expression
    operator: str
    limit: float

    def holds(self, value: Any) -> Any:
        """Whether a value, or each of an array of them, meets the condition. NaN does not."""
        return _COMPARE[self.operator](value, self.limit)

    @property
    def is_floor(self) -> bool:
        """Whether the limit is a least value."""
        return self.operator.startswith(">")


def parse_expression(text: str) -> Expression:
    """Parse a metric with its qualifiers.

    >>> parse_expression('recall(label="In Situ").low')
    Expression(metric='recall', qualifiers={'label': 'In Situ'}, end='low')
    """
    parser = _Parser(text)
    expression = parser.expression()
    parser.finish()
    return expression


def split_expressions(text: str) -> list[str]:
    """Several expressions, parted by commas or spaces.

    >>> split_expressions("roc_auc, fbeta(beta=2), f1")
    ['roc_auc', 'fbeta(beta=2)', 'f1']
    """
    if not isinstance(text, str):
        raise InputError(f"{quoted(text)} is not an expression. {_EXAMPLE}")
    return re.findall(r"(?:(?<=\w)\s+(?=\()|\([^()]*\)|[^\s,])+", text)


def parse_conditions(texts: str | Iterable[str] | None) -> list[Condition]:
    """Parse one condition or several."""
    return [_condition(text) for text in ([texts] if isinstance(texts, str) else texts or ())]


def _condition(text: str) -> Condition:
    parser = _Parser(text)
    expression = parser.expression()
    comparison = parser.take("a comparison such as >=", *_COMPARE)
    word, limit = parser.name("a number"), math.nan
    with contextlib.suppress(ValueError):
        limit = number_or_percent(word)
    if math.isnan(limit):
        two = "; to compare two models, write roc_auc(model=new, minus=old).low>0"
        parser.fail(f"{quoted(word)} is not a number{two * word.isidentifier()}")
    if re.search(r"[<>=]\s*[-+]?\d+(,\d+)+(\.\d+)?%?\s*$", text):
        parser.fail("a number takes no comma, so write 1000 or 0.5")
    parser.finish()
    return Condition(text.strip(), expression, comparison, limit)


class _Parser:
    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise InputError(f"{quoted(text)} is not an expression. {_EXAMPLE}")
        self._text, self._tokens = text, list[tuple[str, str]]()
        at, end = 0, len(text.rstrip())
        while at < end:
            if (match := _TOKEN.match(text, at)) is None:
                self.fail("a quote is not closed")
            kind = match.lastgroup or ""
            self._tokens.append((kind, match[kind]))
            at = match.end()
        self._tokens.reverse()

    def fail(self, problem: str) -> NoReturn:
        raise InputError(f"Cannot read {quoted(self._text, 200)}: {problem}. {_EXAMPLE}")

    def _next(self, wanted: str) -> tuple[str, str]:
        if not self._tokens:
            self.fail(f"it ends where {wanted} should follow")
        return self._tokens.pop()

    def take(self, wanted: str, *marks: str) -> str:
        _, token = self._next(wanted)
        if token not in marks:
            self.fail(f"{quoted(token)} stands where {wanted} should")
        return token

    def name(self, wanted: str) -> str:
        kind, token = self._next(wanted)
        if kind == "mark":
            self.fail(f"{quoted(token)} stands where {wanted} should")
        return re.sub(r"\\([\\\"'])", r"\1", token[1:-1]) if kind == "quoted" else token

    def expression(self) -> Expression:
        metric, dot, end = self.name("a metric").partition(".")
        qualifiers: dict[str, Any] = {}
        if not dot and self._tokens[-1:] == [("mark", "(")]:
            mark = self._tokens.pop()[1]
            while mark != ")":
                key = self.name("a qualifier such as label=cat")
                if self._tokens[-1:] == [("mark", ")")]:
                    self.fail(f"{quoted(key)} stands alone, and an option is name=value")
                self.take(f"= after {quoted(key)}", "=")
                if key in qualifiers and key != "each":
                    self.fail(f"{quoted(key)} is given twice")
                if isinstance(earlier := qualifiers.get(key), tuple):
                    self.fail("each is given three times; it takes the classes and one column")
                value = self.name("a value")
                qualifiers[key] = value if earlier is None else (earlier, value)
                mark = self.take("a comma or ) (quote a name that holds spaces)", ",", ")")
            if self._tokens and self._tokens[-1][1].startswith("."):
                dot, end = ".", self._tokens.pop()[1][1:]
        if dot and end not in ("low", "high"):
            self.fail(f"the end of an interval is .low or .high, not {quoted(dot + end)}")
        return Expression(metric, qualifiers, end or None)

    def finish(self) -> None:
        if self._tokens:
            self.fail(f"{quoted(self._tokens[-1][1])} is left over")
