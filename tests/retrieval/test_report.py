"""What `rocsolid rank` says: findings, gates and formats."""

import re
import shutil
from pathlib import Path

import pytest

SEARCH = Path(__file__).parents[2] / "examples" / "search"
BOTH = "rank", SEARCH / "bm25.run", SEARCH / "dense.run", "--qrels", SEARCH / "qrels.txt"


def test_clean_files_have_no_finding_and_ranks_look_reversed(run):
    assert run(*BOTH, "--format", "json").json()["findings"] == []
    found = run(*BOTH, "--score", "rank", "--format", "json").json()["findings"]
    assert [(one["code"], one["warning"]) for one in found] == [("auc-reversed", True)] * 2


@pytest.mark.parametrize(
    ("listed", "judged", "code"),
    [
        ("", "b,x,1", "unanswered-queries"),
        ("b,x,1", "", "unjudged-queries"),
        ("b,x,1", "b,x,0", "nothing-relevant"),
        ("a,z,2", "", "tied-scores"),
        ("", "a,x,1", "repeated-judgements"),
        ("", "a,y,-1", "negative-grades"),
        ("", "a,z,0.5", "fractional-grades"),
        ("", "a,y,4", "all-relevant"),
    ],
)
def test_findings(run, listed, judged, code):
    Path("r.csv").write_text(f"query,item,score\na,x,2\na,y,1\n{listed}")
    Path("q.csv").write_text(f"query,item,grade\na,x,1\n{judged}")
    report = run("rank", "r.csv", "--qrels", "q.csv", "--format", "json").json()
    assert {one["code"] for one in report["findings"]} == {code, "too-few-queries"}


def test_ids_that_never_match_lead_the_report(run):
    Path("run").write_text((SEARCH / "bm25.run").read_text().replace("D", "d"))
    assert "No item of run is judged" in run("rank", "run", *BOTH[3:]).out.splitlines()[1]


def test_a_run_that_skips_hard_queries_is_not_named_the_best(run):
    Path("q").write_text("easy 0 x 1\nhard 0 x 1\n")
    Path("a").write_text("easy Q0 y 1 2 t\neasy Q0 x 2 1 t\n")
    Path("b").write_text("easy Q0 x 1 2 t\nhard Q0 y 1 2 t\n")
    words = "rank", "a", "b", "--qrels", "q", "--format", "json"
    assert run(*words).json()["verdict"].startswith("No run is named the best")
    assert "b (0.500)" in run(*words, "--complete").json()["verdict"]


@pytest.mark.parametrize(
    ("gate", "passed"),
    [
        ("map>=0.45", [False, True]),
        ("ndcg(k=10).low>=0.5", [False, False]),
        ("recall(k=20, model=dense)>=85%", [True]),
        ("mrr(minus=bm25).low>0", [True]),
        ("hit_rate(k=10, minus=bm25).low>0", [False]),
    ],
)
def test_gates(run, gate, passed):
    outcome = run(*BOTH, "--require", gate, "--format", "json")
    assert [one["passed"] for one in outcome.json()["gates"]] == passed
    assert (outcome.status, "FAILED" in outcome.err) == (not all(passed), not all(passed))


@pytest.mark.parametrize(
    ("gate", "said"),
    [
        ("f1>0.5", "not a ranking metric"),
        ("ndcg>0.5", "needs a cutoff"),
        ("ndcg(k=0)>0.5", "needs a cutoff"),
        ("map(k=10)>0.5", "Leave k out"),
        ("mrr(each=fold)>0.5", "Use k, model or minus"),
        ("mrr(model=b)>0.5", "There is no model 'b'"),
        ("mrr(minus=unread)>0", "no other model"),
        ("mrr<=40", "between 0 and 1"),
    ],
)
def test_a_bad_gate_is_refused_before_any_reading(run, gate, said):
    outcome = run("rank", "unread.run", "--require", gate)
    assert outcome.status == 2 and said in outcome.err


@pytest.mark.parametrize("form", ["text", "markdown", "latex", "csv"])
def test_every_format_has_the_numbers(run, form):
    assert ("0.582" if form == "csv" else "0.583") in run(*BOTH, "--format", form).out


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["a.run.gz", "b.txt"], ["a", "b"]),
        (["run.a", "run.b"], ["run.a", "run.b"]),
        (["a/run.txt", "b/run.txt"], ["a", "b"]),
    ],
)
def test_models_are_named_by_their_paths(run, paths, names):
    for path in paths:
        Path(path).parent.mkdir(exist_ok=True)
        shutil.copy(SEARCH / "bm25.run", path)
    assert [*run("rank", *paths, *BOTH[3:], "--format", "json").json()["models"]] == names


def test_users_text_stays_text(run):
    Path("t.csv").write_text("query,<b>,=c,rel\n\x1b[2J<i>,1,1,1\n\x1b[2J<i>,1,2,0\n")
    words = "rank", "t.csv", "--score", "<b>", "--score", "=c"
    assert "\x1b" not in run(*words, "--html", "page.html").out
    page = Path("page.html").read_text("utf-8")
    assert "&lt;b&gt;" in page and "2J<i>" not in page
    assert "\n=c" not in run(*words, "--format", "csv", "--table", "queries").out


def test_metrics_chooses_the_rows_and_the_verdict_but_not_the_gates(run):
    whole = run(*BOTH, "-k", "5", "-k", "20", "-k", "3", "--format", "json").json()
    words = *BOTH, "-k", "5", "-k", "20", "--metrics", "map,recall", "--metrics", "ndcg(k=3)"
    report = run(*words, "--require", "mrr>0", "--format", "json").json()
    names = ["mean_average_precision", "recall(k=5)", "recall(k=20)", "ndcg(k=3)"]
    metrics = report["models"]["dense"]["metrics"]
    assert [*metrics.items()] == [(one, whole["models"]["dense"]["metrics"][one]) for one in names]
    assert [one["metric"] for one in report["comparisons"]] == names
    assert report["verdict"].startswith("By MAP") and report["passed"]
    queries = run(*words, "--format", "csv", "--table", "queries").out
    assert queries.splitlines()[0] == ",".join(["model", "query", *names])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--metrics", "roc_auc"], "not a ranking metric"),
        (["--metrics", "mrr.low"], "Put it in --require"),
        (["--metrics", "ndcg(k=0)"], "cutoff of 1 or more"),
        (["--metrics", ""], "names no metric"),
        (["--lang", "fr"], "--lang fr is not known"),
        (["--brief", "--format", "json"], "--brief is for text"),
    ],
)
def test_bad_options_of_the_text_are_refused(run, words, cause):
    assert cause in " ".join(run(*BOTH, *words).err.split())


def test_brief_fits_a_screen_with_its_warnings_and_failed_gates(run):
    out = run(*BOTH, "-k", "5", "-k", "20", "--score", "rank", "--require", "mrr>1", "--brief").out
    assert len(out.splitlines()) <= 24
    assert "puts relevant items last" in out and "FAILED mrr>1" in out and "NDCG@5" in out


def test_a_chinese_report_has_no_english_prose(run):
    Path("q").write_text("# 注\na 0 x 1\na 0 x 1\na 0 y -1\nb 0 x 0.5\nc 0 x 0\nd 0 x 1\n")
    for name in "rst":
        Path(name).write_text("".join(f"{q} Q0 {item} 1 2 t\n" for q in "abce" for item in "xy"))
    words = "rank", "r", "s", "t", "--qrels", "q", "--lang", "zh"
    report = run(*words, "--format", "json", "--html", "page.html").json()
    assert len({one["code"] for one in report["findings"]}) == 8
    texts = [run(*words).out, report["verdict"], *(one["message"] for one in report["findings"])]
    names = {"trec_eval", "qrels", "score", "complete"}
    assert set(re.findall(r"\b[a-z_]{3,}", " ".join(texts))) <= names
    assert "各查询的均值" in Path("page.html").read_text("utf-8")
