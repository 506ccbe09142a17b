import functools
import json
import os
import shutil
import sys
from typing import NamedTuple

import pytest
import typer.main
from hypothesis import HealthCheck, settings
from paths import SHARED

from rocsolid._core import threads
from rocsolid.cli import main

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=120,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")

REFERENCE = SHARED / "reference"


def pytest_addoption(parser):
    parser.addoption(
        "--no-skips",
        action="store_true",
        help="fail a test that skips, unless it needs ../shared and that is absent",
    )


def _refuse_skip(report, config):
    if report.skipped and config.getoption("--no-skips"):
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longrepr
        report.outcome, report.longrepr = "failed", f"--no-skips allows no skip. {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    report = yield
    excused = "shared" in item.fixturenames and not SHARED.is_dir()
    return report if excused else _refuse_skip(report, item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _refuse_skip((yield), collector.config)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)
        for engine in ("dask", "spark"):
            if item.get_closest_marker(engine):
                item.add_marker(pytest.mark.cluster)
                item.add_marker(pytest.mark.xdist_group(engine))
                # The engines warn of their own dependencies, and of the sockets that they leave
                # to the collector.
                item.add_marker(pytest.mark.filterwarnings("default"))


@pytest.fixture(params=["one block", "tiny blocks"])
def blocks(request, monkeypatch):
    """Run a test as usual, then with block and thread boundaries every three rows."""
    if request.param == "tiny blocks":
        monkeypatch.setattr(threads, "BLOCK", 3)
        monkeypatch.setattr(threads, "PARALLEL_ROWS", 4)
        monkeypatch.setattr(
            threads, "thread_count", lambda: 1 if getattr(threads._inside, "worker", 0) else 3
        )


class Reference:
    """Public data sets with other tools' answers."""

    folder = REFERENCE

    def __init__(self):
        def values(node):
            if isinstance(node, dict):
                return node["value"] if "tool" in node else {k: values(v) for k, v in node.items()}
            return node

        self.answers = values(json.loads((REFERENCE / "expected.json").read_text()))

    def frame(self, name):
        from pyarrow import csv

        return csv.read_csv(REFERENCE / name).to_pandas()

    def having(self, section):
        for name, entry in self.answers.items():
            if section in entry:
                yield self.frame(name), entry["setup"], entry[section]

    def scores(self):
        for frame, setup, columns in self.having("scores"):
            for column, answers in columns.items():
                yield frame[setup["truth"]] == setup["positive"], frame[column], answers


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("it needs the data sets and tools in ../shared, which is absent")
    return SHARED


@pytest.fixture(scope="session")
def reference(shared):
    return Reference()


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        def refuse(constant):
            raise AssertionError(f"{constant} is not strict JSON")

        assert self.status in (0, 1), self.err
        return json.loads(self.out, parse_constant=refuse)


# Typer builds its parser at every call, which takes longer than a small report does.
_get_command = functools.cache(typer.main.get_command)


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Run the command in a scratch folder. A fault of ours raises, so that it shows."""
    monkeypatch.setenv("ROCSOLID_DEBUG", "1")
    monkeypatch.setattr(typer.main, "get_command", _get_command)
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    return command


@pytest.fixture(scope="module")
def dd():
    return pytest.importorskip("dask.dataframe")


@pytest.fixture(scope="module")
def client(dd):
    from distributed import Client, LocalCluster

    place = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **place) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    sql = pytest.importorskip("pyspark.sql", reason="the extra `spark` is not installed")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Spark needs Java, and there is none")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        builder = sql.SparkSession.builder.master("local[2]")
        for key, value in {
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        }.items():
            builder = builder.config(key, value)
        session = builder.getOrCreate()
        yield session
        session.stop()
