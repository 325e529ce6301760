"""`Vectorizer` inside scikit-learn."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from joblib.externals.loky import get_reusable_executor
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline

import sentemb_core as se
from sentemb_core.paths import ASSETS
from tests.support.common import SENTENCES, assert_close
from tests.support.stand_in_endpoint import vectors_of

TEXTS, LABELS = pd.read_csv(ASSETS / "samples/topics-en.tsv", sep="\t").to_numpy().T.tolist()


def classifier(method):
    return make_pipeline(se.Vectorizer(method), LogisticRegression())


@pytest.mark.parametrize(
    "wrap",
    [list, tuple, np.array, pd.Series, pd.DataFrame, lambda texts: np.array(texts, object)[:, None]],
    ids=["list", "tuple", "array", "series", "frame", "column"],
)
def test_any_one_column_of_texts_gives_the_methods_vectors(wrap):
    expected = se.load("tfidf").fit(SENTENCES).encode(SENTENCES)
    assert_close(se.Vectorizer("tfidf").fit_transform(wrap(SENTENCES)), expected)


def test_a_generator_is_read_once():
    assert se.Vectorizer("tfidf").fit_transform(text for text in ["red fox", "red hen"]).shape == (2, 3)


def test_a_method_that_needs_no_fitting_is_used_as_it_is(tmp_path):
    (fitted := se.load("tfidf").fit(["red fox"])).save(tmp_path / "saved.zip")
    for given, method in (("sif", se.load("sif")), (fitted, fitted), (tmp_path / "saved.zip", fitted)):
        assert_close(clone(se.Vectorizer(given)).fit(TEXTS).transform(SENTENCES), method.encode(SENTENCES))


def test_a_count_method_sees_only_the_training_fold():
    method = se.load("tfidf")
    found = cross_validate(classifier(method), TEXTS, LABELS, cv=2, return_estimator=True, return_indices=True)
    for model, rows in zip(found["estimator"], found["indices"]["train"], strict=True):
        assert_close(model[0].transform(TEXTS), method.fit([TEXTS[row] for row in rows]).encode(TEXTS))
    assert method.needs_fit


def test_a_grid_search_chooses_among_methods_in_two_processes():
    grid = {"vectorizer__method": ["one-hot", se.load("sif")], "logisticregression__C": [0.1, 10]}
    alone, parallel = (GridSearchCV(classifier("mean"), grid, cv=2, n_jobs=n).fit(TEXTS, LABELS) for n in (1, 2))
    get_reusable_executor().shutdown()
    assert_close(parallel.cv_results_["mean_test_score"], alone.cv_results_["mean_test_score"])
    assert parallel.best_estimator_[0].method_.id == "sif"
    assert pickle.loads(pickle.dumps(parallel)).predict(TEXTS).tolist() == alone.predict(TEXTS).tolist()


def test_columns_of_a_table_come_out_named():
    table = pd.DataFrame({"title": ["red fox", "red hen"], "body": SENTENCES[:2], "size": [1, 2]}, index=[7, 9])
    steps = (se.Vectorizer("tfidf", sparse_output=False), "title"), (se.Vectorizer("sif"), ["body"])
    found = make_column_transformer(*steps, remainder="passthrough").set_output(transform="pandas").fit_transform(table)
    assert (found.shape, found.index.tolist()) == ((2, 3 + 128 + 1), [7, 9])
    assert found.columns[3] == "vectorizer-2__vectorizer0"
    assert_close(found.iloc[:, 3:-1], se.load("sif").encode(SENTENCES[:2]))
    assert sparse.issparse(se.Vectorizer("tfidf").fit_transform(table["title"]))


def test_warnings_reach_the_user_of_a_pipeline():
    model = classifier("sif").fit(TEXTS, LABELS)
    with pytest.warns(se.SentembWarning, match="no words"):
        model.predict(["?!"])
    with pytest.warns(se.SentembWarning, match="LSA"):
        se.Vectorizer("lsa").fit(["red fox", "red hen"])


@pytest.mark.parametrize(
    ("method", "given", "cause"),
    [
        ("sif", "one text", "got str"),
        ("sif", {"text": ["a"]}, "got dict"),
        ("sif", pd.DataFrame({"a": ["x"], "b": ["y"]}), "one column of texts, but got 2"),
        ("sif", pd.Series(["tea", None]), "index 1"),
        ("maxsim", ["tea"], "maxsim"),
        ("sfi", ["tea"], "sfi"),
    ],
)
def test_bad_input_is_refused_with_its_cause(method, given, cause):
    with pytest.raises(se.SentembError, match=cause):
        se.Vectorizer(method).fit_transform(given)


def test_vectors_from_elsewhere_and_a_served_model_work_in_a_pipeline(endpoint):
    methods = [se.from_vectors(TEXTS, vectors_of(TEXTS), "given"), se.from_function(vectors_of, "mine"), endpoint.id]
    search = GridSearchCV(classifier("sif"), {"vectorizer__method": methods}, cv=2, error_score="raise")
    assert len(set(search.fit(TEXTS, LABELS).cv_results_["mean_test_score"])) == 1


def test_it_must_be_fitted_first():
    with pytest.raises(NotFittedError):
        se.Vectorizer("sif").transform(["tea"])


def test_scikit_learn_is_imported_only_when_it_is_used():
    report = "print('sklearn' in sys.modules, end=' ')"
    script = f"import sys, sentemb_core as se; se.load('sif').encode(['a']); {report}; se.Vectorizer; {report}"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False True "
