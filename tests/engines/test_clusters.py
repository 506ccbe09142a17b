"""Reports from a real Dask cluster and a real Spark, both on loopback, match those in memory."""

import os
import pickle
import re
import signal
import socket
import sys
import time

import numpy as np
import pandas as pd
import pytest
from paths import ROOT
from scattered import CASES, ONE, TWO, assert_same, table

import rocsolid as rs
from rocsolid.evaluation.executor import Executor
from rocsolid.tables.formats import streams

TABLE = table()
# Each pass over the blocks waits on the scheduler, so the other cases are left to the spill tests.
SOME = {
    "one huge tie": CASES["one huge tie"],
    "two models, weights, slices": TWO | {"weight": "w", "by": "month"},
    "classes": CASES["classes"] | {"count": "n"},
}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(Executor, "block", 3000)


def check(source, local=TABLE, scheduler=None, **options):
    found = rs.evaluate_table(source, scheduler=scheduler, **options).to_dict()
    assert_same(found, rs.evaluate_table(local, **options).to_dict())


@pytest.mark.dask
class TestDask:
    @pytest.mark.parametrize("case", [*SOME, "tuned threshold", "dropped rows"])
    def test_the_report_is_the_same(self, dd, client, case):
        check(dd.from_pandas(TABLE, npartitions=3), scheduler=client, **(CASES | SOME)[case])

    def test_the_rows_stay_on_the_workers(self, dd, client, monkeypatch):
        gather, brought = client.gather, []

        def watched(*arguments, **keywords):
            brought.append(len(pickle.dumps(found := gather(*arguments, **keywords))))
            return found

        monkeypatch.setattr(Executor, "block", 100_000)
        monkeypatch.setattr(client, "gather", watched)
        rng = np.random.default_rng(0)
        frame = pd.DataFrame({"label": rng.integers(2, size=200_000), "a": rng.random(200_000)})
        check(dd.from_pandas(frame, npartitions=2), frame, scheduler=client, **ONE)
        assert 0 < max(brought) < frame.a.nbytes / 4

    def test_the_current_client_does_the_work(self, dd, client):
        frame = dd.from_pandas(TABLE, npartitions=2)
        before = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)
        with client.as_current():
            check(frame, **ONE)
        assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > before

    def test_with_no_client_in_many_uneven_partitions(self, dd, monkeypatch):
        monkeypatch.setattr(Executor, "block", 60)
        monkeypatch.setattr("rocsolid.engines.on_dask._FAN", 3)
        frame = dd.from_pandas(TABLE, npartitions=7)
        kept = TABLE[TABLE.fold > 0]  # The first partitions are then empty.
        check(frame[frame.fold > 0], kept, **ONE, by="month")
        check(
            frame[["id", "a"]], TABLE[["id", "a"]], truth_file=TABLE[["id", "label"]][::-1], **ONE
        )

    def test_a_worker_is_killed_mid_job(self, dd, client, monkeypatch):
        from rocsolid.engines.on_dask import OnDask

        exchange, killed = OnDask.shuffle, []

        def kill_the_fuller_worker():
            held = client.has_what()
            address = max(held, key=lambda address: len(held[address]))
            killed.append(len(held[address]))
            os.kill(client.run(os.getpid)[address], signal.SIGKILL)

        def sabotaged(*arguments):
            started = exchange(*arguments)
            if not killed:
                kill_the_fuller_worker()
            return started

        monkeypatch.setattr(OnDask, "shuffle", sabotaged)
        check(dd.from_pandas(TABLE, npartitions=6), scheduler=client, **TWO)
        assert killed[0] > 0
        client.wait_for_workers(2)

    def test_input_that_changes_when_it_is_lost_is_refused(self, dd, client, monkeypatch):
        from rocsolid.engines import cluster

        def unsteady(part):
            return part.assign(a=np.random.default_rng().random(len(part)))

        def after_losing_the_workers(*arguments):
            before = client.run(os.getpid)
            for pid in before.values():
                os.kill(pid, signal.SIGKILL)
            while before.keys() & client.nthreads().keys():
                time.sleep(0.05)
            return in_blocks(*arguments)

        in_blocks = cluster.in_blocks
        monkeypatch.setattr(cluster, "in_blocks", after_losing_the_workers)
        frame = dd.from_pandas(TABLE, npartitions=4).map_partitions(unsteady)
        with pytest.raises(rs.InputError, match="had other rows when it was worked out again"):
            rs.evaluate_table(frame, scheduler=client, **ONE)
        client.wait_for_workers(2)

    @pytest.mark.parametrize("name", ["rows.parquet", "rows.csv", "rows.jsonl", "rows.csv.gz"])
    def test_the_command_has_the_workers_read_a_file(self, run, client, monkeypatch, name):
        monkeypatch.setattr(Executor, "block", 400)
        monkeypatch.setattr(streams, "CHUNK_BYTES", 500)
        monkeypatch.setattr(streams, "SPAN_BYTES", 8000)
        frame = TABLE[["id", "label", "a"]].assign(remark='two\nlines, "quoted"')
        if "parquet" in name:
            frame.to_parquet(name, row_group_size=70)
        elif "jsonl" in name:
            frame.to_json(name, orient="records", lines=True)
        else:
            pd.concat([frame, pd.DataFrame({"id": ["Total"]})]).to_csv(name, index=False)
        words = "report", name, "--score", "a", "--format", "json"
        found = run(*words, "--scheduler", client.scheduler.address).json()
        assert_same(found, run(*words).json())
        assert found["rows"] == 600

    def test_the_command_in_the_docs(self, run, client, monkeypatch):
        monkeypatch.setattr(Executor, "block", 1 << 21)
        monkeypatch.chdir(ROOT)
        page = (ROOT / "docs" / "scale.md").read_text("utf-8")
        *words, flag, _ = re.search(r"```sh\nrocsolid (.*)", page)[1].split()
        outcome = run(*words, flag, client.scheduler.address)
        assert (outcome.status, outcome.out) == (0, run(*words).out)

    def test_a_bad_cell_is_named_as_on_one_machine(self, run, client, monkeypatch):
        monkeypatch.setattr(streams, "CHUNK_BYTES", 500)
        monkeypatch.setattr(streams, "SPAN_BYTES", 2000)
        TABLE[["label", "a"]].assign(a=TABLE.a.where(TABLE.index != 500)).to_csv(
            "in.csv", index=False
        )
        outcome = run("report", "in.csv", "--scheduler", client.scheduler.address)
        assert outcome == run("report", "in.csv")
        assert "line 502" in outcome.err
        assert "--drop-missing" in outcome.err

    def test_workers_without_the_package_are_named(self, dd, client):
        def hide():
            sys.modules["hidden"], sys.modules["rocsolid"] = sys.modules.get("rocsolid"), None

        def restore():
            sys.modules.pop("rocsolid")
            if hidden := sys.modules.pop("hidden"):
                sys.modules["rocsolid"] = hidden

        client.run(hide)
        try:
            with pytest.raises(rs.InputError, match=r"the worker at tcp://\S+ has none.*Install"):
                rs.evaluate_table(dd.from_pandas(TABLE, npartitions=2), scheduler=client, **ONE)
        finally:
            client.run(restore)

    def test_a_scheduler_that_is_not_there(self, run, dd, monkeypatch):
        monkeypatch.setattr("rocsolid.engines.on_dask._CONNECT_SECONDS", 0.5)
        with socket.socket() as ours:  # Bound, but not listening.
            ours.bind(("127.0.0.1", 0))
            outcome = run("report", "in.csv", "--scheduler", f"127.0.0.1:{ours.getsockname()[1]}")
        assert outcome.status == 2
        assert "Cannot reach a Dask scheduler with --scheduler 127.0.0.1:" in outcome.err


@pytest.mark.spark
class TestSpark:
    @pytest.mark.parametrize("case", SOME)
    def test_the_report_is_the_same(self, spark, monkeypatch, case):
        monkeypatch.setattr(Executor, "block", 1200 if "classes" in case else 900)
        check(spark.createDataFrame(TABLE), **SOME[case])
        assert not spark.sparkContext._jsc.getPersistentRDDs()

    def test_vectors_of_spark_ml_beside_a_truth_in_memory(self, spark):
        from pyspark.ml.linalg import Vectors

        vectors = [[1 - a, a] for a in TABLE.a]
        rows = zip(TABLE.id, map(Vectors.dense, vectors), strict=True)
        local = pd.DataFrame({"id": TABLE.id, "probability": vectors})
        frame = spark.createDataFrame(rows, ["id", "probability"])
        check(frame, local, truth_file=TABLE[["id", "label"]])

    @pytest.mark.parametrize("shape", ["even", "short last partition", "sorted"])
    def test_the_sample_has_the_first_and_the_last_rows(self, spark, shape):
        from rocsolid.engines.on_spark import OnSpark

        frame = {
            "even": spark.range(9000, numPartitions=3),
            "short last partition": spark.range(8990).union(spark.range(8990, 9000)),
            "sorted": spark.range(8999, -1, -1, 3).orderBy("id"),
        }[shape].selectExpr("id as `at`", "-id as `a.b`")
        found = OnSpark(frame).sample(frame)
        assert found.column_names == ["at", "a.b"]
        assert [*map(int, found["at"].to_pylist())] == [*range(1000), *range(8000, 9000)]

    def test_nan_is_refused(self, spark):
        frame = spark.createDataFrame([(0, 0.1), (1, 0.9), (1, float("nan"))], ["label", "score"])
        with pytest.raises(rs.InputError, match=r"partition 1 .*'score': the cell is empty or NaN"):
            rs.evaluate_table(frame)
        with pytest.raises(rs.InputError, match="no rows"):
            rs.evaluate_table(frame.limit(0))

    def test_input_that_differs_each_time_is_read_once(self, spark):
        from pyspark.sql.functions import udf

        draw = udf(lambda: np.random.default_rng().random(), "double").asNondeterministic()
        frame = spark.range(5000).select(draw().alias("score"))
        report = rs.evaluate_table(frame.withColumn("label", frame.score > 0.7), threshold=0.7)
        assert (report.rows, report["roc_auc"].value, report["accuracy"].value) == (5000, 1, 1)

    def test_workers_without_the_package_are_named(self, spark, tmp_path, monkeypatch):
        (tmp_path / "rocsolid.py").write_text("raise ImportError('no rocsolid here')")
        monkeypatch.setitem(spark.sparkContext.environment, "PYTHONPATH", str(tmp_path))
        with pytest.raises(rs.InputError, match=r"has none \(no rocsolid here\).*PYSPARK_PYTHON"):
            rs.evaluate_table(spark.createDataFrame(TABLE), **ONE)
