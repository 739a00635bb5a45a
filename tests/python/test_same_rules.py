"""Data frames of any library are read by the rules for files, and the results can be saved."""

import pickle

import crowdsage
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

VOTES = pd.DataFrame(
    {
        "item": [0, 0, 1, 1, 1, 2, 2, 3],
        "annotator": list("ababcabc"),
        "label": ["newt", "newt", "pass", "pass", "toad", "newt|toad", "newt", None],
    }
)
PRIORS = pd.DataFrame({"item": [0, 1, 3], "label": ["newt", "toad", "toad"], "probability": [0.5, 0.75, 0.5]})
FORMS = {
    "arrow types": lambda frame: pa.Table.from_pandas(frame).to_pandas(types_mapper=pd.ArrowDtype),
    "arrow": pa.Table.from_pandas,
    "polars": pl.from_pandas,
    "lazy": lambda frame: pl.from_pandas(frame).lazy(),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_frames_of_other_libraries(form):
    known, tree = pd.DataFrame({"item": [3], "label": ["toad"]}), pd.DataFrame({"label": ["newt"], "parent": ["x"]})
    wanted = crowdsage.aggregate(VOTES, PRIORS, known=known, taxonomy=tree, no_vote="pass")
    assert wanted["label"].tolist() == ["newt", "toad", "newt", "toad"]
    found = crowdsage.aggregate(form(VOTES), [form(PRIORS)], known=form(known), taxonomy=form(tree), no_vote="pass")
    assert_frame_equal(found, wanted, check_dtype=False, check_index_type=False)
    wide = pd.DataFrame({"item": [5, 6], "a": pd.array([1, None]), "b": [1, 2]})
    assert crowdsage.aggregate(form(wide))["label"].tolist() == [1, 2]
    lists = form(VOTES[:2].assign(label=[["newt", "toad"], ["newt"]]))
    assert crowdsage.aggregate(lists).loc[0, "votes_for"] == 1.5


def test_a_frame_of_priors_has_the_rows_of_wide_votes():
    votes = pd.DataFrame({"a": [None, 2, 0, 1], "b": [None, 2, 0, 1]}).dropna()
    scores = np.eye(3)[[2, 0, 1]] * 0.7 + 0.1
    assert_frame_equal(crowdsage.aggregate(votes, pd.DataFrame(scores)), crowdsage.aggregate(votes, scores))
    with pytest.raises(crowdsage.InputError, match="in another order"):
        crowdsage.aggregate(votes.set_axis([2, 0, 1]), pd.DataFrame(scores))


def test_trees_and_exports_give_the_programs_result(program):
    tree = pd.DataFrame({"label": [31, 32, 41], "genus": [3, 3, 4], "family": "Ranidae"})
    votes = pd.DataFrame(
        {
            "observation_id": [1, 1, 1, 2, 2, 2],
            "user_id": [5, 6, 7] * 2,
            "taxon_id": [31, 3, 3, 41, 41, 32],
            "current": [True] * 5 + [False],
            "previous_observation_taxon_id": [None, 31, 31, None, None, None],
            "disagreement": [None, True, True, None, None, None],
        }
    )
    model = crowdsage.Aggregator().fit(votes, taxonomy=tree)
    wanted = program("aggregate", votes=votes, taxonomy=tree).set_index("item")
    np.testing.assert_allclose(model.result_["probability"], wanted["probability"], rtol=1e-6)
    assert model.labels_.astype(str).to_dict() == {1: "32", 2: "41"}
    assert_frame_equal(pickle.loads(pickle.dumps(model)).probas_, model.probas_)
    survey = pd.DataFrame({"Timestamp": ["a", "b"], "p1": "newt", "p2": ["toad", "toad"]})
    assert crowdsage.aggregate(survey, layout="people")["label"].to_dict() == {"p1": "newt", "p2": "toad"}


def test_an_error_has_its_options_as_data():
    with pytest.raises(crowdsage.InputError, match='skip it with no_vote="-1"') as caught:
        crowdsage.aggregate(VOTES.assign(label=[0, 2, -1, -1, 0, 2, 2, 0]))
    assert caught.value.options == ("no_vote", "allow")
    with pytest.raises(crowdsage.InputError, match='"--no-vote" has already voted'):
        crowdsage.aggregate(VOTES.assign(annotator="--no-vote"), duplicates="error")


def test_every_table_can_be_saved_as_parquet(tmp_path):
    votes = pd.DataFrame({"item": np.repeat(np.arange(40), 5), "annotator": np.tile(list("abcde"), 40)})
    votes["label"] = np.where(votes["annotator"] == "a", 0, votes["item"] % 2).astype(object)
    votes.loc[votes["item"] < 4, "label"] = "frogs"
    model = crowdsage.Aggregator(threshold=0.9).fit(votes, taxonomy={0: "frogs", 1: "frogs", 2: "toads"})
    assert {"frogs", "0"} <= set(model.result_["taxon"])
    for table in (model.result_, model.annotators(), model.explain(0), model.counts(), model.queue(), model.audit(5)):
        table.to_parquet(tmp_path / "table.parquet")
        assert len(pd.read_parquet(tmp_path / "table.parquet")) == len(table)


@pytest.mark.parametrize("columns", [["Timestamp", "Q1", "Q2"], ["name", "1.jpg", "2.jpg"]])
def test_a_survey_is_not_taken_for_a_row_per_item(columns):
    survey = pd.DataFrame([["x", "newt", "toad"], ["y", "newt", "toad"]], columns=columns)
    with pytest.raises(ValueError, match="people"):
        crowdsage.aggregate(survey)
