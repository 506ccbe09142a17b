"""Prediction files in the layouts that people really save."""

import json
import shlex

import pytest
from brute import close
from paths import DATA

LAYOUTS = [
    pytest.param(DATA / folder, layout, id=" ".join(layout["args"]))
    for folder in ("layouts", "hard-layouts")
    for layout in json.loads((DATA / folder / "expected.json").read_text("utf-8"))
]


def offers(outcome):
    lines = [line for line in outcome.err.splitlines() if line.startswith("  rocsolid ")]
    return [shlex.split(line)[1:] for line in lines]


@pytest.mark.parametrize(("folder", "layout"), LAYOUTS)
@pytest.mark.parametrize("chunk_bytes", [1 << 20, 64])
def test_layout(run, monkeypatch, folder, layout, chunk_bytes):
    monkeypatch.chdir(folder)
    monkeypatch.setattr("rocsolid.tables.formats.streams.CHUNK_BYTES", chunk_bytes)
    outcome, expect = run("report", *layout["args"], "--format", "json"), dict(layout["expect"])
    if "exit" in expect:
        assert (outcome.status, outcome.out) == (expect["exit"], "")
        assert [w for w in expect["mentions"] if w.lower() not in outcome.err.lower()] == []
        assert [words for words in offers(outcome) if run(*words).status] == []
        return
    data = outcome.json()
    warnings = [one["message"] for one in data["findings"] if one["warning"]]
    if "warns" in expect:
        assert [word for word in expect["warns"] if word not in warnings[0]] == []
        return
    assert len(warnings) == ("or_mentions" in layout)
    (model,) = data["models"].values()
    assert data["rows"] == expect.pop("rows")
    assert {name: model["metrics"][name]["value"] for name in expect} == close(expect)
