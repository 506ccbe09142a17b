"""scikit-learn's own tests of its metrics, with our functions swapped in."""

import json
import os
import subprocess
import sys

import pytest

MODULES = [f"sklearn.metrics.tests.test_{name}" for name in ("ranking", "classification", "common")]
# These compare the words of a warning, and ours are our own.
EXPECTED_FAILURES = {
    "test_classification_report_zero_division_warning[warn]",
    "test_fscore_warnings[warn]",
    "test_precision_warnings[warn]",
    "test_prf_warnings",
    "test_recall_warnings[warn]",
}


@pytest.mark.sklearn_suite
def test_scikit_learns_own_tests(shared, tmp_path):
    options = ["-p", "swap_plugin", "-p", "no:cacheprovider", "-q", "--tb=no", "-c", os.devnull]
    path = [str(shared / "tools"), os.environ.get("PYTHONPATH")]
    environment = {
        "SWAP_MODULE": "rocsolid.metrics",
        "SWAP_IGNORE_MATCH": "1",
        "SWAP_JSON": str(tmp_path / "outcomes.json"),
        "PYTHONPATH": os.pathsep.join(filter(None, path)),
        "PYTEST_ADDOPTS": "",
    }
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *options, "--pyargs", *MODULES],
        cwd=tmp_path,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == pytest.ExitCode.TESTS_FAILED, done.stdout[-4000:] + done.stderr
    assert "swapped 35;" in done.stdout
    outcomes = json.loads((tmp_path / "outcomes.json").read_text())
    failed = {
        test.partition("::")[2]: record["why"]
        for test, record in outcomes.items()
        if record["outcome"] == "failed"
    }
    assert failed.keys() == EXPECTED_FAILURES, failed
    passed = [record for record in outcomes.values() if record["outcome"] == "passed"]
    assert len({function for record in passed for function in record["calls"]}) == 35
