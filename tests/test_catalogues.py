"""Every message has a translation, and every translation has a message.

`python tests/test_catalogues.py` prints the entries that are missing, ready to fill in.
"""

import ast
import string
from pathlib import Path

import polib
import pytest

import rocsolid
from rocsolid.measures.registry import FORMS, METRICS
from rocsolid.results.language import catalogue

SOURCE = Path(rocsolid.__file__).parent
MAKE_THEIR_OWN = {"results/errors.py", "measures/metric.py"}  # Counted nouns, and metrics' titles.


def calls_in(node, in_english=False):
    """Every call of a plain name, and whether it is in an f-string or an error."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        yield node, in_english
    for child in ast.iter_child_nodes(node):
        yield from calls_in(child, in_english or isinstance(node, ast.JoinedStr | ast.Raise))


def messages():
    """The file of each template, and its plural if it has one."""
    found = {one.title: ("measures", None) for one in (*METRICS.values(), *FORMS)}
    for path in sorted(SOURCE.rglob("*.py")):
        name = path.relative_to(SOURCE).as_posix()
        for call, in_english in calls_in(ast.parse(path.read_text("utf-8"))):
            texts = [one.value for one in call.args if isinstance(one, ast.Constant)]
            if call.func.id in ("tr", "trn") and not isinstance(call.args[0], ast.Constant):
                assert name in MAKE_THEIR_OWN, f"{name}:{call.lineno} has no literal template"
            elif call.func.id in ("tr", "trn"):
                found[texts[0]] = name, texts[1] if call.func.id == "trn" else None
            elif call.func.id == "counted" and texts and not in_english:
                found[f"{{n:,}} {texts[0]}"] = name, f"{{n:,}} {[*texts, texts[0] + 's'][1]}"
    return found


MESSAGES = messages()


def fields_of(template):
    return {(name, spec) for _, name, spec, _ in string.Formatter().parse(template) if name}


def test_none_is_missing_and_none_is_left_over():
    translations = catalogue("zh")
    assert [key for key in MESSAGES if not translations.get(key)] == []
    assert [key for key in translations if key not in MESSAGES] == []


@pytest.mark.parametrize("path", sorted(SOURCE.glob("locale/zh/*.po")), ids=lambda path: path.name)
def test_a_translation_has_the_fields_of_its_message(path):
    for entry in polib.pofile(str(path), check_for_duplicates=True):
        text = entry.msgstr_plural.get(0, entry.msgstr)
        assert fields_of(text) == fields_of(entry.msgid_plural or entry.msgid), entry.msgid
        assert text == catalogue("zh")[entry.msgid] and not entry.fuzzy, entry.msgid


if __name__ == "__main__":
    for key, (name, plural) in MESSAGES.items():
        if not catalogue("zh").get(key):
            forms = {"msgid_plural": plural, "msgstr_plural": {0: ""}} if plural else {}
            print(polib.POEntry(msgid=key, occurrences=[(name, "")], **forms))
