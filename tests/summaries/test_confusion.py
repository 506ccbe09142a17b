import brute
import numpy as np
import pytest
from brute import close
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

import rocsolid as rs

pairs = st.lists(
    st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(1, 4)), min_size=1, max_size=30
).map(lambda rows: np.array(rows).T)
quiet = pytest.mark.filterwarnings("ignore::UserWarning")


@quiet
@given(pairs, st.booleans())
def test_matches_scikit_learn(blocks, rows, weighted):
    y, p, w = rows[0], rows[1], rows[2] / 3 if weighted else None
    cm = rs.confusion(y, p, sample_weight=w)
    assert cm.matrix == close(sk.confusion_matrix(y, p, labels=cm.labels, sample_weight=w))
    assert cm.accuracy() == close(sk.accuracy_score(y, p, sample_weight=w))
    assert cm.balanced_accuracy() == close(sk.balanced_accuracy_score(y, p, sample_weight=w))
    for average in ("macro", "micro", "weighted"):
        ours = [cm.metric(name, average=average) for name in ("precision", "recall", "f1")]
        theirs = sk.precision_recall_fscore_support(y, p, average=average, sample_weight=w)
        assert ours == close(list(theirs[:3]))
    if len(set(y)) > 1 and len(set(p)) > 1:
        assert cm.mcc() == close(sk.matthews_corrcoef(y, p, sample_weight=w))
        assert cm.kappa() == close(sk.cohen_kappa_score(y, p, sample_weight=w))
    else:
        assert np.isnan(cm.mcc())


@given(pairs)
def test_micro_averages_equal_accuracy(rows):
    cm = rs.confusion(rows[0], rows[1], sample_weight=rows[2])
    for name in ("precision_micro", "recall_micro", "f1_micro"):
        assert cm.metric(name) == close(cm.accuracy())


@given(pairs, pairs)
def test_parts_add_up_to_the_whole(first, second):
    whole = rs.confusion(*np.hstack([first, second])[:2])
    added = rs.confusion(*first[:2]) + rs.confusion(*second[:2])
    used = [added.labels.index(label) for label in whole.labels]
    assert added.matrix[np.ix_(used, used)].tolist() == whole.matrix.tolist()
    assert added.f1(average="macro") == close(whole.f1(average="macro"))


@pytest.mark.parametrize(("classes", "size"), [(300, 40_000), (3000, 9000)])
def test_many_classes(classes, size):
    y, p = np.random.default_rng(0).integers(classes, size=(2, size)) * 7 - 50
    assert (rs.confusion(y, p).matrix == sk.confusion_matrix(y, p)).all()


def test_normalised_matrices_and_most_confused():
    cm = rs.Confusion([[3, 1, 0], [2, 2, 0], [0, 0, 0]], labels=["a", "b", "c"])
    assert cm.normalized("row") == close([[0.75, 0.25, 0], [0.5, 0.5, 0], [np.nan] * 3])
    assert cm.normalized("column")[:, 0] == close([0.6, 0.4, 0])
    assert cm.normalized("total").sum() == 1
    assert cm.most_confused(1).to_pandas().to_dict("records") == [
        {"true": "b", "predicted": "a", "count": 2, "share": 0.5}
    ]


def test_one_class_metrics_ask_which_class():
    cm = rs.confusion(["cat", "dog"], ["cat", "cat"])
    with pytest.raises(rs.InputError, match="precision_macro"):
        cm.precision()
    with pytest.raises(rs.InputError, match="Did you mean 'recall'"):
        cm.metric("recal")


@quiet
@pytest.mark.parametrize("weighted", [False, True])
def test_multilabel_matches_scikit_learn(blocks, weighted):
    rng = np.random.default_rng(0)
    y, p = rng.random((2, 60, 4)) < 0.3
    w = rng.random(60) if weighted else None
    cm = rs.confusion(y, p, sample_weight=w)
    assert cm.matrix == close(sk.multilabel_confusion_matrix(y, p, sample_weight=w))
    assert cm.subset_accuracy() == cm.accuracy() == close(sk.accuracy_score(y, p, sample_weight=w))
    assert cm.hamming_loss() == close(sk.hamming_loss(y, p, sample_weight=w))
    for average in ("macro", "micro", "weighted"):
        assert cm.f1(average=average) == close(sk.f1_score(y, p, average=average, sample_weight=w))
    assert (cm + cm).matrix == close(2 * cm.matrix)


def test_multilabel_rows_as_sets():
    cm = rs.confusion([{"a", "b"}, set(), {"b"}], [{"a"}, {"c"}, {"b"}])
    assert cm.labels == ("a", "b", "c")
    assert cm.per_class().recall == close([1, 0.5, np.nan])


def test_reference_answers(reference):
    for frame, setup, answers in reference.having("labels"):
        cm = rs.confusion(frame[setup["truth"]], frame[setup["predicted"]], labels=setup["classes"])
        assert cm.matrix.tolist() == answers["confusion"]
        for name in ("accuracy", "balanced_accuracy", "mcc", "kappa"):
            assert cm.metric(name) == close(answers[name])
        for name, values in answers["per_class"].items():
            assert cm.per_class()[name] == close(values)
        for average in ("macro", "micro", "weighted"):
            for name, value in answers[f"prf_{average}"].items():
                assert cm.metric(name, average=average) == brute.close(value)
