"""The answers of the first release still hold. Only the ends of bootstrap intervals may move."""

import base64
import itertools
import pickle

import pytest
import release

import rocsolid as rs
from rocsolid.engines import budget

MOST_SHOWN = 200


def each(groups):
    pairs = [(group, case) for group, (_, cases) in groups.items() for case in cases]
    return pytest.mark.parametrize(("group", "case"), pairs)


def check(found, wanted):
    __tracebackhide__ = True
    if lines := list(release.differences(found, wanted)):
        shown = [f"{len(lines)} differences from the release:", *lines[:MOST_SHOWN]]
        pytest.fail("\n".join(shown), pytrace=False)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(budget, "LEAST_BLOCK", release.SMALL_BLOCK)


@each(release.IN_MEMORY)
def test_in_memory(group, case):
    found, wanted = release.IN_MEMORY[group][0](case), release.expected(group, case)
    if case == "one-hot truth":  # The release cut each class at 0.5, so only its areas were right.
        found, wanted = (areas_in(report) for report in (found, wanted))
    check(found, wanted)


def areas_in(report):
    metrics = report["models"]["model"]["metrics"]
    names = itertools.product(("roc_auc", "average_precision"), ("macro", "weighted", "micro"))
    return {name: metrics[name]["value"] for name in map("_".join, names)}


@pytest.mark.slow
@each(release.RESAMPLED)
def test_resampled(group, case):
    check(release.RESAMPLED[group][0](case), release.expected(group, case))


VALUES_THE_RELEASE_LACKED = [
    f"roc_auc_ovo(model=p,average=weighted{more})" for more in ("", ",minus=q")
]


@pytest.mark.slow
@each(release.SPILLED)
def test_on_disk(small_blocks, group, case):
    found, wanted = release.SPILLED[group][0](case), release.expected(group, case)
    in_memory = release.stored(group.removeprefix("spilled-"))[case]
    if case == "gates that need the bootstrap":  # They need it no more.
        wanted = wanted | {key: in_memory[key] for key in ("gates", "passed")}
    for key in found.keys() & VALUES_THE_RELEASE_LACKED:
        if wanted[key].get("value") == "nan":
            rows, options = release.rows_and_options(case)
            value = rs.evaluate_table(rows, **options)[key].value
            wanted = wanted | {key: wanted[key] | {"value": release.answer(float, value)}}
    check(found, with_gaps_filled(wanted, found, in_memory))


def with_gaps_filled(wanted, found, in_memory):
    """What the release lacked once its rows were gone may now be there, as it was in memory."""
    if not all(isinstance(answer, dict) for answer in (wanted, found, in_memory)):
        return wanted
    if "needs the rows" in str(wanted.get("reason")) and found["reason"] != wanted["reason"]:
        return in_memory
    if "needs the rows" in str(found.get("reason")) and wanted["value"] == "nan" != found["value"]:
        return wanted | {"value": in_memory["value"]}  # A difference of two known values.
    return {
        key: with_gaps_filled(part, found.get(key), in_memory.get(key))
        for key, part in wanted.items()
    }


@pytest.mark.parametrize("form", ["file", "pickle"])
@pytest.mark.parametrize("case", release.SAVED)
def test_a_saved_accumulator_loads_and_goes_on(tmp_path, case, form):
    content = base64.b64decode(release.stored("saved")[case][form])
    (path := tmp_path / "saved").write_bytes(content)
    loaded = rs.Accumulator.load(path) if form == "file" else pickle.loads(content)
    wanted = release.expected("accumulators", case)
    check(release.answer(loaded.report), wanted["saved rows"])
    release.feed(loaded, case, release.SAVED_ROWS, 400)
    loaded.merge(release.accumulated(case, 400, 600))
    check(release.answer(loaded.report), wanted["all rows"])


ON_CLUSTERS = [
    "tuned, weights, slices",
    "binary, counts, many clusters",
    "float32 classes",
    "multilabel at a threshold",
    "labels alone",
]


def check_on_cluster(case, distribute, **more):
    rows, options = release.rows_and_options(case)
    found = release.answer(rs.evaluate_table, distribute(rows), **options, **more)
    check(found, release.expected("spilled-reports", case))


@pytest.mark.dask
@pytest.mark.parametrize("case", [*ON_CLUSTERS, "gates that need the bootstrap"])
def test_on_dask(dd, client, case):
    check_on_cluster(case, lambda rows: dd.from_pandas(rows, npartitions=3), scheduler=client)


@pytest.mark.spark
@pytest.mark.parametrize("case", ON_CLUSTERS)
def test_on_spark(spark, case):
    check_on_cluster(case, spark.createDataFrame)


def test_every_difference_is_named():
    exact = {"value": 0.5, "low": 0.4, "high": 0.6, "method": "wilson"}
    drawn = exact | {"method": "bootstrap"}
    wanted = {"exact": exact, "drawn": drawn, "rows": 3, "gone": None, "list": [1]}
    moved = {"value": 0.501, "low": 0.41, "high": 0.7}
    found = {"exact": exact | moved, "drawn": drawn | moved, "rows": 3.0, "list": [], "new": 1}
    assert [line.partition(":")[0] for line in release.differences(found, wanted)] == [
        *("/exact/value", "/exact/low", "/exact/high", "/drawn/value", "/drawn/high"),
        *("/rows", "/gone", "/list"),
    ]
