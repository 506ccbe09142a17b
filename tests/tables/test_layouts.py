"""Prediction files in the layouts that people really save."""

import json

import pytest
from brute import close
from paths import DATA

FOLDER = DATA / "layouts"
LAYOUTS = json.loads((FOLDER / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: " ".join(layout["args"]))
@pytest.mark.parametrize("chunk_bytes", [1 << 20, 64])
def test_layout(run, monkeypatch, layout, chunk_bytes):
    monkeypatch.chdir(FOLDER)
    monkeypatch.setattr("rocsolid.tables.formats.streams.CHUNK_BYTES", chunk_bytes)
    outcome, expect = run("report", *layout["args"], "--format", "json"), dict(layout["expect"])
    if "exit" in expect:
        assert (outcome.status, outcome.out) == (expect["exit"], "")
        assert [word for word in expect["mentions"] if word not in outcome.err] == []
        return
    data = outcome.json()
    (model,) = data["models"].values()
    assert data["rows"] == expect.pop("rows")
    assert {name: model["metrics"][name]["value"] for name in expect} == close(expect)
