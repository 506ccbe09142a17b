"""Runs and judgements as people save them, and what is said of those that cannot be read."""

import gzip
import io
import sys
from pathlib import Path

import pandas as pd
import pytest

from rocsolid.retrieval import reading
from rocsolid.tables.formats import streams

SEARCH = Path(__file__).parents[2] / "examples" / "search"
RUN, QRELS = ((SEARCH / name).read_text() for name in ("bm25.run", "qrels.txt"))


@pytest.fixture
def metrics(run):
    Path("run").write_text(RUN)
    Path("qrels").write_text(QRELS)

    def of(path="run", qrels="qrels", *words):
        report = run("rank", path, "--qrels", qrels, *words, "--format", "json").json()
        (model,) = report["models"].values()
        return {name: pytest.approx(one["value"]) for name, one in model["metrics"].items()}

    return of


def frames():
    names = ["qid", "Q0", "docno", "rank", "score", "tag"], ["query-id", "_", "corpus-id", "score"]
    pairs = zip((RUN, QRELS), names, strict=True)
    return [pd.read_csv(io.StringIO(text), sep=" ", names=own) for text, own in pairs]


SAVED = {
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "padded": lambda text: text.replace(" ", "  \t").replace("\n", " \n\n ").encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "no last line feed": lambda text: text.rstrip().encode(),
    "comments": lambda text: f"# made by hand\n{text}# end".encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "reversed": lambda text: "\n".join(text.splitlines()[::-1]).encode(),
    "decimal commas": lambda text: text.replace(" ", "\t").replace(".", ",").encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_ways_to_save_trec_files(metrics, monkeypatch, way):
    clean = metrics()
    monkeypatch.setattr(streams, "CHUNK_BYTES", 700)
    Path("a").write_bytes(SAVED[way](RUN))
    Path("b").write_bytes(SAVED[way](QRELS))
    assert metrics("a", "b") == clean


@pytest.mark.parametrize(
    "save",
    [
        lambda frame, path: frame.to_csv(path),
        lambda frame, path: frame.to_csv(path, sep=";", decimal=",", index=False),
        lambda frame, path: frame.to_csv(path, sep="\t", index=False),
        lambda frame, path: frame.astype({frame.columns[0]: float}).to_csv(path),
        lambda frame, path: frame.astype({frame.columns[2]: "category"}).to_parquet(path),
        lambda frame, path: frame.to_json(path, orient="records", lines=True),
        lambda frame, path: frame.to_excel(path),
    ],
)
def test_tables_equal_trec_files(metrics, save):
    for frame, path in zip(frames(), ("a.xlsx", "b.xlsx"), strict=True):  # Names may lie.
        save(frame, path)
    assert metrics("a.xlsx") == metrics("run", "b.xlsx") == metrics()


def test_a_folder_of_parts_and_ranks_for_scores(metrics):
    Path("parts").mkdir()
    frames()[0][:333].to_parquet("parts/0.parquet")
    frames()[0][333:].to_parquet("parts/1.parquet")
    ranks = "qrels", "--score", "rank", "--lower-is-positive"
    assert metrics("parts", *ranks) == metrics("run", *ranks) == metrics()


def test_pairs_with_no_grade_are_relevant(metrics):
    frames()[1].query("score > 0")[["query-id", "corpus-id"]].to_csv("held.csv", index=False)
    assert metrics("run", "held.csv")["mean_average_precision"] == (
        metrics()["mean_average_precision"].expected
    )


def test_standard_input(metrics, run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(RUN.encode())))
    assert metrics("-") == metrics()
    for text in (f"{RUN}1 2 3\n", "", "a,b\n1,2\n"):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        said = run("rank", "-", "--qrels", "qrels").err
        assert "standard input" in said and "rocsolid-" not in said


def test_ids_are_text_but_whole_numbers_have_one_spelling(run):
    items = "007", "7.0", "NA", "北京", "100000"
    Path("r").write_text("".join(f"1 Q0 {d} 0 {-at} t\n" for at, d in enumerate(items)), "utf-8")
    Path("q.csv").write_text("query,item\n1.0,7\n1,NA\n1,北京\n1,1e+05\n", "utf-8")
    found = run("rank", "r", "--qrels", "q.csv", "--format", "json").json()["models"]["r"]
    expected = (1 / 2 + 2 / 3 + 3 / 4 + 4 / 5) / 4
    assert found["metrics"]["mean_average_precision"]["value"] == pytest.approx(expected)


LINE, GRADE, HEAD = "q Q0 d 1 2.5 t\n", "q 0 d 1\n", "query,item,score"


@pytest.mark.parametrize(
    ("listed", "judged", "words", "said"),
    [
        (LINE, None, "", "Give the judgements with --qrels"),
        (GRADE, LINE, "", "qrels has 6 fields a line"),
        (GRADE, GRADE, "", "run has 4 fields a line"),
        (LINE + "\nq Q0 my doc 2 1 t\n", GRADE, "", "run, line 3 has 7 fields"),
        ("q Q0 d 1 2.5 my run\n", GRADE, "", "run, line 1 has 7 fields"),
        (LINE + "q Q0 e 2", GRADE, "", "run, line 2 has 4 fields"),
        (LINE + "q Q0 e 2 nan t\n", GRADE, "", "line 2, column 'score': 'nan' is not a number"),
        (LINE, GRADE + "q 0 e inf\n", "", "line 2, column 'relevance': 'inf' is not a grade"),
        (LINE * 2, GRADE, "", "lists item 'd' of query 'q' twice"),
        (LINE, GRADE + "q 0 d 2\n", "", "item 'd' of query 'q' has the grades 1 and 2"),
        (LINE, "Q 0 d 1\n", "", "ids such as 'q', and the judgements 'Q'"),
        ("", GRADE, "", "run is empty"),
        (HEAD + "\n", GRADE, "", "no rows"),
        ("1\t7\t1\n1\t8\t2\n", GRADE, "", "header"),
        (HEAD + "\nq,,1\n", GRADE, "", "line 2, column 'item'"),
        (HEAD + ",rel\nq,d,1,\n", None, "", "0 for an item that is not judged"),
        (HEAD + "\nq,d,1\n", None, "", "Name it with --relevance"),
        (HEAD + ",user\nq,d,1,u\n", GRADE, "", "--query query or --query user"),
        (HEAD + ",score\nq,d,1,2\n", GRADE, "", "exactly one column named 'score'"),
        (HEAD + "\nq,d,1\n", GRADE, "--score scor", "Did you mean 'score'?"),
        (HEAD + "\nq,d,1\n", None, "--relevance score", "Give each its own column"),
        (LINE, "query,item,rel,rel2\nq,d,1,0\n", "--relevance rel3", "no column 'rel3'"),
        (LINE, "query,item,day\nq,d,1\n", "", "keep only the query and the item"),
        (LINE, GRADE, "--score a --score b", "has one score"),
        (LINE, GRADE, "--score Rank", "No run has a column 'Rank'"),
        (LINE, GRADE, "./run", "given twice"),
        (LINE, GRADE, "runs", "There is no file 'runs'"),
        (LINE, GRADE, "-k 0", "-k 0 must be a whole number"),
        (LINE, GRADE, "--min-relevance 0", "above 0"),
        (LINE, GRADE, "--html qrels", "qrels"),
    ],
)
def test_refusals(run, listed, judged, words, said):
    Path("run").write_text(listed)
    Path("qrels").write_text(judged or "")
    outcome = run("rank", "run", *(["--qrels", "qrels"] if judged else []), *words.split())
    assert (outcome.status, outcome.out) == (2, "") and said in outcome.err, outcome.err


def test_reading_stops_at_the_limit(run, metrics, monkeypatch):
    monkeypatch.setattr(reading, "MOST_ROWS", 500)
    monkeypatch.setattr(streams, "CHUNK_BYTES", 700)
    Path("run").write_text(RUN * 20 + "a fault that is never reached\n")
    assert "run has over 500 rows" in run("rank", "run", "--qrels", "qrels").err
