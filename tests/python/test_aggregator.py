import pickle
from pathlib import Path

import crowdsage
import numpy as np
import pandas as pd
import pytest
from crowdsage.aggregation import DawidSkene
from pandas.testing import assert_frame_equal


def test_it_stands_in_for_crowd_kit(sample):
    data = sample["votes"].rename(columns={"item": "task", "annotator": "worker"})
    model = DawidSkene(n_iter=100, tol=1e-5)
    labels = model.fit_predict(data)
    assert (labels.name, labels.index.name) == ("agg_label", "task")
    assert labels.tolist() == crowdsage.aggregate(data)["label"].tolist()
    probabilities = DawidSkene(100).fit_predict_proba(data)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(probabilities.max(axis=1), model.result_["probability"], atol=1e-6)
    assert model.priors_.sum() == pytest.approx(1, abs=1e-5)
    assert model.errors_.index.names == ["worker", "label"]
    np.testing.assert_allclose(model.errors_.groupby("worker").sum(), 1, atol=1e-5)
    assert DawidSkene().fit_predict(data, pd.Series({"photo1": "yew|ash"}))["photo1"] == "yew|ash"
    assert DawidSkene().fit_predict(data[:0]).empty
    with pytest.warns(crowdsage.CrowdsageWarning, match="had not converged") as caught:
        DawidSkene(n_iter=1).fit(data)
    assert caught[0].filename == __file__


def test_it_has_the_rest_of_crowd_kits_interface():
    data = pd.DataFrame({"task": list("zzyyxx"), "worker": list("ababab"), "label": ["N/A", "-1"] * 3})
    model = DawidSkene(0, tol=0.5).fit(data)
    assert model.labels_.index.tolist() == model.probas_.index.tolist() == ["z", "y", "x"]
    assert (model.tol, len(pickle.loads(pickle.dumps(model)).loss_history_)) == (0.5, 1)
    rows = pd.MultiIndex.from_product([["a", "b"], ["N/A", "-1"]], names=["worker", "label"])
    history = pd.DataFrame([[1, 9], [9, 1], [9, 1], [1, 9]], rows, ["N/A", "-1"])
    for strategy, errors in (("addition", history), ("assign", history / 10)):
        assert set(DawidSkene(initial_error_strategy=strategy).fit_predict(data, None, errors)) == {"-1"}
    with pytest.raises(ValueError, match=r"should be 1\.0"):
        DawidSkene(initial_error_strategy="assign").fit(data, initial_error=history)
    assert_frame_equal(DawidSkene().fit(data[:0]).probas_, pd.DataFrame())


def test_probabilities_and_precision(sample):
    model = crowdsage.Aggregator(threshold=0.8).fit(**sample)
    sparse = model.sparse_probabilities()
    assert sparse.shape == (500, 12)
    assert model.classes_[sparse.argmax(axis=1)].tolist() == model.labels_.tolist()
    measured = model.precision_
    assert measured.low < measured.precision == measured.right / measured.validated < measured.high
    assert crowdsage.Aggregator().fit(sample["votes"]).precision_ is None


def test_results_outlive_the_model_and_cannot_change_it(sample):
    model = crowdsage.Aggregator().fit(sample["votes"])
    sparse, wanted = model.sparse_probabilities(), model.result_
    copy = sparse.toarray()
    model.sparse_probabilities().data[:] = 0
    changed = model.result_
    changed["probability"] = 0
    assert_frame_equal(model.result_, wanted)
    del model
    crowdsage.aggregate(priors=sample["priors"])
    np.testing.assert_array_equal(sparse.toarray(), copy)


def test_a_failed_fit_changes_nothing(sample):
    model = crowdsage.Aggregator()
    assert not hasattr(model, "labels_")
    wanted = model.fit(sample["votes"]).result_
    with pytest.raises(ValueError, match="no column"):
        model.fit(sample["known"])
    with pytest.raises(ValueError, match="there is no item 'x'"):
        model.explain("x")
    assert_frame_equal(model.result_, wanted)


def test_pickling(sample):
    model = crowdsage.Aggregator(progress=lambda *_: None).fit(**sample)
    again = pickle.loads(pickle.dumps(model))
    assert (again.precision_, again.notes_) == (model.precision_, model.notes_)
    for read in (lambda m: m.result_, lambda m: m.probas_, lambda m: m.annotators(), lambda m: m.explain("photo7")):
        assert_frame_equal(read(again), read(model))
    assert len(pickle.loads(pickle.dumps(DawidSkene(5))).fit_predict(sample["votes"])) == 500


def test_a_pickle_of_version_1_opens():
    """Users hold pickles like this one, so it is never written again."""
    model = pickle.loads((Path(__file__).parent / "aggregator_version1.pickle").read_bytes())
    assert model.labels_.to_dict() == {0: 7, 1: 8, 2: 8}
    assert model.result_["status"].tolist()[2] == "known"
    assert model.probas_.idxmax(axis=1).tolist() == [7, 8, 8]
    assert model.explain(0)["annotator"].dropna().tolist() == [1, 2]


def test_a_pickle_of_version_2_opens_with_its_exposed_votes():
    """Users hold pickles like this one, so it is never written again."""
    model = pickle.loads((Path(__file__).parent / "aggregator_version2.pickle").read_bytes())
    votes = pd.DataFrame({"item": [0, 0, 1, 1, 2, 2], "annotator": [1, 2] * 3, "label": [7, 7, 8, 8, 8, 8]})
    marked, plain = (crowdsage.Aggregator().fit(votes.assign(exposed=marks)) for marks in ([0, 1] * 3, 0))
    assert model.labels_.to_dict() == {0: 7, 1: 8, 2: 8}
    assert_frame_equal(model.probas_, marked.probas_)
    assert not model.probas_.equals(plain.probas_)


def test_other_columns_of_crowd_kits_frame_are_left_alone(sample):
    data = sample["votes"].rename(columns={"item": "task", "annotator": "worker"})
    wanted = DawidSkene(20).fit_predict(data)
    assert DawidSkene(20).fit_predict(data.assign(item="x", shown=True)).equals(wanted)
    with pytest.raises(crowdsage.InputError, match='"item", "task"; choose with columns='):
        crowdsage.aggregate(data.assign(item="x"))
    assert len(crowdsage.aggregate(data.assign(item="x"), columns={"item": "task"})) == len(wanted)


def test_a_model_keeps_no_view_of_its_inputs(sample):
    priors = sample["priors"].astype({"probability": "float32"})
    model = crowdsage.Aggregator().fit(sample["votes"], priors)
    priors.loc[:, "probability"] = np.float32(0.01)
    assert_frame_equal(pickle.loads(pickle.dumps(model)).probas_, model.probas_)
