"""Every form of input gives the plain form's result, and bad input names its place."""

import crowdsage
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from pandas.testing import assert_frame_equal

VOTES = pd.DataFrame({"item": [0, 0, 1, 1, 2, 2], "annotator": list("ababac"), "label": [0, 0, 1, 2, 2, 2]})
SCORES = np.array([[0.5, 0.25, 0.25], [0, 0.75, 0.25], [0.125, 0, 0.875]])
PRIORS = pd.DataFrame([(*at, p) for at, p in np.ndenumerate(SCORES) if p], columns=["item", "label", "probability"])


def test_forms_of_votes():
    wanted = crowdsage.aggregate(VOTES, PRIORS)
    wide = VOTES.pivot(index="item", columns="annotator", values="label")
    skip = pd.DataFrame({"item": [1], "annotator": ["c"], "label": [np.nan]})
    for votes in (
        VOTES.rename(columns={"item": "task", "annotator": "worker"}),
        VOTES[::-1].assign(remark="x"),
        VOTES.astype("category"),
        pd.concat([VOTES, skip]),
        pd.concat([VOTES.assign(label=1), VOTES]),
        wide,
        wide.reset_index(),
        wide.astype("Int64"),
        wide.to_numpy(),
    ):
        assert_frame_equal(crowdsage.aggregate(votes, PRIORS), wanted)
    assert_frame_equal(crowdsage.aggregate(wide.fillna(-1).astype(int), PRIORS, no_vote=-1), wanted)


def test_forms_of_priors():
    wanted = crowdsage.aggregate(VOTES, PRIORS)
    for priors in (
        SCORES,
        SCORES.tolist(),
        pd.DataFrame(SCORES)[::-1],
        scipy.sparse.csr_matrix(SCORES),
        scipy.sparse.coo_array(SCORES),
    ):
        assert_frame_equal(crowdsage.aggregate(VOTES, priors), wanted)
    assert_frame_equal(crowdsage.aggregate(VOTES, SCORES[::-1, ::-1], items=[2, 1, 0], classes=[2, 1, 0]), wanted)
    with np.errstate(divide="ignore"):
        assert_frame_equal(crowdsage.aggregate(VOTES, np.log(SCORES) + 3, logits=True), wanted, atol=1e-5)
    assert crowdsage.aggregate(priors=SCORES)["label"].tolist() == [0, 1, 2]
    model = crowdsage.Aggregator().fit(VOTES, [PRIORS, SCORES[::-1]])
    assert any("for priors[1]" in note for note in model.notes_)


def test_a_frame_without_labels_of_its_own_is_a_matrix():
    found = crowdsage.aggregate(VOTES, pd.DataFrame(SCORES[::-1, ::-1]), items=[2, 1, 0], classes=[2, 1, 0])
    assert_frame_equal(found, crowdsage.aggregate(VOTES, PRIORS))


def test_a_column_of_ids_is_no_annotator():
    rows = np.arange(900)
    long = pd.DataFrame({"task_id": rows // 3, "worker_id": rows % 3, "answer": rows // 3 % 4})
    wide = long.pivot(index="task_id", columns="worker_id", values="answer")
    for votes in (long.to_numpy(), wide.reset_index(names="serial")):
        with pytest.raises(ValueError, match="nor a column per annotator"):
            crowdsage.aggregate(votes)
    for votes in (long, wide, wide.reset_index()):
        assert crowdsage.aggregate(votes)["label"].tolist() == wide[0].tolist()
    assert len(crowdsage.aggregate(wide.reset_index(), layout="wide", method="majority")) == 300


def test_values_that_are_one_id():
    wanted = crowdsage.aggregate(VOTES.assign(label=[0, 0, 1, None, 1, 1]))["probability"]
    votes = VOTES.assign(label=[0, 0, 1, -1, 1, 1])
    for table, mark in ((votes, "-1"), (votes.astype({"label": str}), -1)):
        assert crowdsage.aggregate(table, no_vote=mark)["probability"].equals(wanted)
    flags = VOTES.assign(label=VOTES["label"] > 0)
    for known in ({0: 0}, {0: "False"}):
        assert len(crowdsage.Aggregator().fit(flags, known=known).classes_) == 2
    blank = pd.DataFrame({"item": [0], "label": [""], "probability": [0.0]})
    assert len(crowdsage.Aggregator().fit(VOTES, pd.concat([PRIORS, blank])).classes_) == 3
    large = pd.DataFrame({"a": [2**53 + 1, 2**53], "b": [2**53 + 1, None]}, dtype="Int64")
    assert crowdsage.aggregate(large, method="majority")["label"].tolist() == [2**53 + 1, 2**53]


def test_a_matrix_has_the_rows_of_wide_votes():
    wide = pd.DataFrame({"a": [np.nan] * 3, "b": [np.nan, 1, np.nan]}, index=["z", "y", "x"])
    assert crowdsage.aggregate(wide, SCORES)["label"].to_dict() == {"x": 2, "y": 1, "z": 0}


@pytest.mark.parametrize(
    ("items", "labels"),
    [
        ([10**15, -3, 7], [True, False]),
        (["b10", "b9", "é"], ["x", "01"]),
        (list(pd.date_range("2020-01-01", periods=3, tz="UTC")), [0.5, 2.0]),
        ([("a", 1), ("a", 2), ("b", 1)], [1.0, 2.0]),
        ([1, "two", 3.5], [1, "two"]),
        (np.array([2**63 + 1, 1, 2], np.uint64), np.array([3, 4], np.int8)),
    ],
)
def test_ids_keep_their_types(items, labels):
    wanted = pd.Series(labels).take([0, 1, 0])
    votes = pd.DataFrame({"item": pd.Series(items), "annotator": 5, "label": wanted.to_numpy()})
    model = crowdsage.Aggregator("majority").fit(votes)
    assert model.labels_.to_dict() == dict(zip(items, wanted, strict=True))
    assert (model.labels_.index.dtype, model.labels_.dtype) == (votes["item"].dtype, wanted.dtype)
    assert model.annotators().index.tolist() == [5]


def test_lists_of_labels():
    joined = crowdsage.aggregate(VOTES.assign(label=["0|1", "0", "1", "2", "2", ""], choices="0|1|2"))
    lists = crowdsage.aggregate(VOTES.assign(label=[[0, 1], 0, (1,), {2}, np.array([2]), []], choices=[[0, 1, 2]] * 6))
    assert lists["label"].tolist() == [int(label) for label in joined["label"]]
    assert lists["label"].dtype == np.int64
    assert lists.loc[0, "votes_for"] == 1.5
    np.testing.assert_array_equal(lists["probability"], joined["probability"])
    assert crowdsage.aggregate(VOTES.assign(choices="0|1|2|3"))["runner_up"].dtype == np.int64
    assert set(crowdsage.aggregate(VOTES.assign(label="a|b"), separator=None)["label"]) == {"a|b"}


def test_forms_of_known_labels_and_taxonomies():
    for known in ({1: 0}, pd.Series([0, None], index=[1, 2]), pd.DataFrame({"task": [1], "true_label": [0]})):
        labels = crowdsage.aggregate(VOTES, known=known)
        assert labels.loc[1, ["label", "status"]].tolist() == [0, "known"]
        assert labels["label"].dtype == np.int64
    votes = VOTES.assign(label=["oak", "oak", "Fagaceae", "beech", "elm", "elm"])
    links = {"oak": "Quercus", "Quercus": "Fagaceae", "beech": "Fagaceae", "elm": None}
    paths = pd.DataFrame(
        {
            "family": ["Fagaceae", "Fagaceae", None],
            "genus": ["Quercus", "beech", None],
            "species": ["oak", "beech", "elm"],
        }
    )
    wanted = crowdsage.aggregate(votes, taxonomy=links, threshold=0.9)
    assert wanted.loc[1, "taxon"] == "Fagaceae"
    assert_frame_equal(crowdsage.aggregate(votes, taxonomy=paths, threshold=0.9), wanted, check_dtype=False)


def test_no_votes_and_no_change_to_the_inputs():
    assert crowdsage.aggregate(VOTES[:0]).empty
    assert crowdsage.aggregate(VOTES.assign(label=None))["label"].isna().all()
    scores = pd.DataFrame(SCORES).replace(0, np.nan).astype("float32")
    before = scores.copy()
    crowdsage.aggregate(VOTES, scores)
    assert_frame_equal(scores, before)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"votes": VOTES.drop(columns="annotator")}, "votes: no column for the annotator"),
        ({"votes": VOTES.set_axis(["pic", "who", "said"], axis=1)}, 'a value of "who"'),
        ({"votes": VOTES.assign(item=[0, 0, None, 1, 2, 2])}, "votes, row 2: column 'item' has no value"),
        (
            {"votes": VOTES.assign(label=[None, 0, 1, 2, 2, 2], annotator=["a", "b", "a", None, "a", "c"])},
            "row 3: column 'annotator'",
        ),
        ({"votes": VOTES.assign(item=[0, [1], 1, 1, 2, 2])}, "votes, row 1: column 'item' must hold one value"),
        ({"votes": VOTES.assign(choices="0|1")}, 'votes, row 3: the label "2" was not among the choices'),
        ({"votes": VOTES.assign(annotator="a"), "duplicates": "error"}, "votes, row 1: annotator .* on row 0"),
        ({"votes": pd.DataFrame({"a": [0, 1], "b": [0, 1]}, index=[4, 4])}, 'votes, row 1: item "4" has a second row'),
        ({"votes": VOTES.assign(annotator=["a", "", *"abac"])}, "votes, row 1: column 'annotator' has no value"),
        ({"votes": VOTES.assign(label=[0, 0, {"a": 1}, 2, 2, 2])}, "votes, row 2: column 'label' must hold a label"),
        ({"votes": VOTES.assign(label=[0, [[1]], 1, 2, 2, 2])}, "votes, row 1: column 'label' must hold a label"),
        ({"votes": VOTES.assign(shown=True)}, "column 'shown' must hold the class"),
        ({"votes": VOTES.assign(annotator=pd.Series(["\udc80"] * 6, dtype=object))}, "not valid Unicode"),
        ({"priors": pd.DataFrame(SCORES, index=[2, 1, 0]), "items": [0, 1, 2]}, "names its own items"),
        ({"priors": pd.DataFrame(SCORES), "votes": VOTES.assign(item=VOTES["item"] + 1)}, "give items="),
        ({"votes": [1, 2]}, "votes must be a data frame"),
        (
            {"priors": PRIORS.assign(probability=[0.5, "x", *[0.1] * 5])},
            "priors, row 1: column 'probability' holds 'x'",
        ),
        ({"priors": PRIORS.assign(probability=np.nan)}, 'priors, row 0: the probability is "nan"'),
        ({"priors": SCORES * [[1], [1], [-7.3]]}, 'priors, row 2: the probability is .* for "0".*give logits='),
        ({"priors": SCORES[0]}, "a row for each item"),
        ({"priors": SCORES, "items": [0, 1]}, "priors has 3 rows, and there are 2 items"),
        ({"priors": SCORES, "votes": VOTES.assign(item=list("xxyyzz"))}, "give items="),
        ({"priors": SCORES, "votes": VOTES.assign(label="oak")}, "give classes="),
        ({"known": pd.DataFrame({"item": [0, 0], "label": [1, 2]})}, "known, row 1: item"),
        ({"taxonomy": {"a": "b", "b": "a"}}, "taxonomy, row 1: .* cycle"),
        (
            {"quiz_answers": pd.DataFrame({"annotator": ["a"], "truth": [None], "answer": [1]})},
            "quiz_answers, row 0: column 'truth'",
        ),
        ({"threshold": float("nan")}, "threshold is nan"),
        ({"threads": -1}, "threads is -1"),
        ({"method": "best"}, "method is 'best'"),
        ({"fixed": {"heat": 1}}, "temperature"),
        ({"precision": 0.9}, "precision needs known labels"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        crowdsage.aggregate(**{"votes": VOTES} | arguments)
