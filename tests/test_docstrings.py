"""The public interface is documented, and the examples in the docstrings run.

Only modules that hold an example are imported, so collecting needs no optional dependency.
"""

import doctest
import importlib
import inspect
import re
import sys

import pytest
from paths import ROOT

import rocsolid as rs

SOURCE = ROOT / "src"
MODULES = sorted(
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")
    for path in SOURCE.rglob("*.py*")
    if path.suffix in (".py", ".pyx") and ">>> " in path.read_text("utf-8")
)
FUNCTIONS = [name for name in rs.__all__ if inspect.isfunction(getattr(rs, name))]
CLASSES = [name for name in rs.__all__ if inspect.isclass(getattr(rs, name))]


@pytest.fixture
def closed_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def sections(value):
    """The text under each numpydoc heading."""
    _, *parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(value), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def assert_describes_its_parameters(value):
    heads = re.findall(r"^\S[^:\n]*", sections(value)["Parameters"], flags=re.MULTILINE)
    described = [name.strip("* ") for head in heads for name in head.split(",")]
    assert sorted(described) == sorted({*inspect.signature(value).parameters} - {"self"}), value


@pytest.mark.usefixtures("closed_figures")
@pytest.mark.parametrize("name", MODULES)
def test_the_examples_print_what_is_shown(name, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    outcome = doctest.testmod(importlib.import_module(name), optionflags=doctest.ELLIPSIS)
    assert outcome.attempted > 0
    assert outcome.failed == 0


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_has_parameters_a_result_and_an_example(name):
    assert {"Parameters", "Returns", "Examples"} <= {*sections(getattr(rs, name))}
    assert_describes_its_parameters(getattr(rs, name))


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_has_an_example_and_its_methods_are_described(name):
    kind = getattr(rs, name)
    assert "Examples" in sections(kind)
    members = [member for title, member in inspect.getmembers(kind) if not title.startswith("_")]
    for member in (kind, *members):
        if member is kind or inspect.isfunction(member) or isinstance(member, property):
            assert inspect.getdoc(member), member
            if "Parameters" in sections(member):
                assert_describes_its_parameters(member)
