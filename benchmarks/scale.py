"""Tables beyond memory: spilled to disk, on Dask and on Spark. It reads /proc, so needs Linux."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
from harness import OURS, Race, duration, row
from pyarrow import parquet

import rocsolid as rs

MILLION = 1_000_000


def write(path: str, millions: int, shape: str = "distinct") -> None:
    """A Parquet file of a label and float64 scores, in row groups of a million."""
    rng, writer = np.random.default_rng(0), None
    for number in range(millions):
        score = rng.random(MILLION)
        if shape == "sorted":
            score = (number + np.sort(score)) / millions
        elif shape == "one huge tie":
            score[rng.random(MILLION) < 0.9] = 0.5
        columns = {"label": (rng.random(MILLION) < score).view(np.int8), "score": score}
        if shape == "two models":
            columns["other"] = (score + rng.random(MILLION)) / 2
        table = pa.table(columns)
        writer = writer or parquet.ParquetWriter(path, table.schema, use_dictionary=False)
        writer.write_table(table)
    writer.close()


class Usage(NamedTuple):
    seconds: float
    memory: int
    disk: int
    auc: float


def _in_use(pid: int) -> tuple[int, int]:
    """A process's peak resident memory so far, and the size of its nameless files."""
    memory = disk = 0
    with contextlib.suppress(OSError, IndexError):
        memory = 1024 * int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
        for link in Path(f"/proc/{pid}/fd").iterdir():
            disk += link.stat().st_size * os.readlink(link).endswith("(deleted)")
    return memory, disk


def usage(path: str, memory: str, *words: str) -> Usage:
    """The time, the peak resident memory and the peak spill of `rocsolid report`."""
    command = [sys.executable, "-m", "rocsolid", "report", path, "--memory", memory, *words]
    start, peaks = time.perf_counter(), (0, 0)
    with open(f"{path}.json", "w+") as out:
        process = subprocess.Popen([*command, "--format", "json"], stdout=out)
        while process.poll() is None:
            peaks = tuple(map(max, peaks, _in_use(process.pid)))
            time.sleep(0.02)
        seconds = time.perf_counter() - start
        out.seek(0)
        auc = json.load(out)["models"]["score"]["metrics"]["roc_auc"]["value"]
    return Usage(seconds, *peaks, auc)


def spill() -> Iterator[Race]:
    shapes = ("distinct", "sorted", "one huge tie")
    runs = [("distinct", 20), *((shape, 200) for shape in shapes), ("two models", 20)]
    for shape, millions in runs:
        words = ("--score", "score", "--score", "other") if shape == "two models" else ()
        with tempfile.TemporaryDirectory() as folder:
            write(path := f"{folder}/rows.parquet", millions, shape)
            used, whole = usage(path, "512MB", *words), usage(path, "1TB", *words)
        if abs(used.auc - whole.auc) > 1e-12:
            sys.exit(f"The spilled AUC is {used.auc}, and in memory it is {whole.auc}.")
        if (shape, millions) == runs[0]:
            small = used.seconds
        targets = [f"1 GiB: {'met' if used.memory < 1 << 30 else 'MISSED'}"]
        if millions == 200:
            ratio = used.seconds / small
            targets.append(
                f"{ratio:.3g}× the time of 20M, 15×: {'met' if ratio <= 15 else 'MISSED'}"
            )
        rows = millions * MILLION
        row(
            f"`--memory 512MB`, {millions}M rows, {shape}",
            f"{duration(used.seconds)}, {used.memory >> 20} MiB, "
            f"{used.disk / rows:.0f} bytes a row on disk",
            f"in memory {whole.seconds / used.seconds:.2g}×, {whole.memory / rows:.0f} bytes a row",
            ", ".join(targets),
        )
    yield from ()


def peaks() -> Iterator[Race]:
    """Peak memory where ids, clusters and slices could make it grow with the rows."""
    rng, rows = np.random.default_rng(0), 2 * MILLION
    score, numbers = rng.random(rows), rng.permutation(rows)
    frame = pl.DataFrame({"label": (rng.random(rows) < score).view(np.int8), "score": score})
    number, ids = pl.Series(numbers), pl.Series([f"row-{one}" for one in numbers])
    users = pl.Series([f"u{one:036}" for one in numbers // 2])
    with tempfile.TemporaryDirectory() as folder:

        def saved(name: str, table: pl.DataFrame) -> str:
            getattr(table, f"write_{name.partition('.')[2]}")(path := f"{folder}/{name}")
            return path

        write(many := f"{folder}/many.parquet", 10)
        named = frame.with_columns(id=ids)
        truth = saved("truth.csv", named.select("id", "label").reverse())
        cluster, by = ("--cluster", "user"), ("--by", "shop")
        cases = {
            "500 rows": (saved("few.csv", frame[:500]),),
            "10M rows of Parquet": (many,),
            "1M rows of CSV, each a cluster": (
                saved("own.csv", frame.with_columns(user=number)[:MILLION]),
                *cluster,
            ),
            "2M rows of Parquet in 1M clusters with ids of 37 letters": (
                saved("long.parquet", frame.with_columns(user=users)),
                *cluster,
            ),
            "2M rows of CSV, joined by text ids": (
                saved("scores.csv", named.select("id", "score")),
                *("--truth-file", truth),
            ),
            "2M rows of CSV in 1,000 slices": (
                saved("shops.csv", frame.with_columns(shop=number % 1000)),
                *by,
            ),
            "2M rows of CSV in 9,000 slices and 1M clusters": (
                saved("both.csv", frame.with_columns(shop=number % 9000, user=number // 2)),
                *by,
                *cluster,
            ),
        }
        for title, (path, *words) in cases.items():
            used = usage(path, "16MB", *words)
            row(f"`--memory 16MB`, {title}", f"{used.memory / 1e6:.0f} MB", "", "")
    yield from ()


def spark() -> Iterator[Race]:
    from pyspark.ml.evaluation import BinaryClassificationEvaluator
    from pyspark.sql import SparkSession

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    builder = SparkSession.builder.master("local[2]").config("spark.driver.memory", "8g")
    builder = builder.config("spark.ui.enabled", "false")
    session = builder.config("spark.ui.showConsoleProgress", "false").getOrCreate()
    session.sparkContext.setLogLevel("ERROR")
    status = session.sparkContext._jsc.sc().statusStore()

    def shuffled(call) -> float:
        before = status.executorSummary("driver").totalShuffleWrite()
        call()
        time.sleep(1)  # Spark posts its figures after the job has ended.
        return (status.executorSummary("driver").totalShuffleWrite() - before) / (4 * MILLION)

    with tempfile.TemporaryDirectory() as folder:
        write(path := f"{folder}/rows.parquet", 20, "two models")
        frame = session.read.parquet(path)
        exact = BinaryClassificationEvaluator(rawPredictionCol="score", numBins=0)
        binned = BinaryClassificationEvaluator(rawPredictionCol="score")
        contenders = {
            OURS: lambda: rs.evaluate_table(frame, score="score")["roc_auc"].value,
            "MLlib, exact": lambda: exact.evaluate(frame),
            "MLlib, 1,000 bins": lambda: binned.evaluate(frame),
        }
        # The JVM and the Python workers start slowly, which the first contender would pay for.
        rs.evaluate_table(frame, score="score")
        title = "Spark `local[2]`, 20M rows: our whole report, against their AUC"
        yield Race(title, contenders, {"fastest peer": 10}, 1e-5, 1)
        write(path := f"{folder}/fewer.parquet", 4, "two models")
        frame = session.read.parquet(path)
        two = shuffled(lambda: rs.evaluate_table(frame, score=["score", "other"]))
        one = shuffled(contenders[OURS])
        row("Shuffled, 4M rows", f"{one:.1f} bytes a row; with two models {two:.1f}", "", "")
    session.stop()


def dask() -> Iterator[Race]:
    from distributed import Client, LocalCluster

    place = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalCluster(n_workers=2, threads_per_worker=1, **place) as cluster,
        Client(cluster) as client,
    ):
        write(path := f"{folder}/rows.parquet", 20)
        contenders = {
            OURS: lambda: rs.evaluate_table(path, scheduler=client)["roc_auc"].value,
            "in memory": lambda: rs.evaluate_table(path)["roc_auc"].value,
        }
        yield Race("Dask, two workers, 20M rows", contenders)


WORKLOADS = [spill, peaks, spark, dask]
