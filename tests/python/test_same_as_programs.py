"""The package gives what the programs give."""

import crowdsage
import numpy as np
import pandas as pd
import pytest


def assert_same(ours, theirs):
    assert list(ours.columns) == list(theirs.columns)
    for name in theirs.columns:
        if theirs[name].dtype.kind == "f":
            np.testing.assert_allclose(ours[name].to_numpy(float, na_value=np.nan), theirs[name], rtol=1e-6)
        else:
            assert ours[name].astype(object).fillna("").tolist() == theirs[name].fillna("").tolist(), name


@pytest.mark.parametrize("method", ["pooled", "majority", "vibcc", "vibcc2"])
def test_labels(sample, program, method):
    ours = crowdsage.aggregate(**sample, method=method)
    assert_same(ours.reset_index(), program("aggregate", "--method", method, **sample))


def test_many_classes_with_contexts_and_a_taxonomy(program):
    random = np.random.default_rng(1)
    items = np.repeat(np.arange(3000), 3)
    truth = random.integers(0, 1000, 3000)
    label = np.where(random.random(9000) < 0.7, truth[items], truth[items] ^ 1)
    votes = pd.DataFrame({"item": items, "annotator": random.integers(0, 300, 9000), "label": label.astype(str)})
    votes["choices"] = [f"{one}|{one ^ 1}|{one ^ 2}" for one in label]
    votes["shown"] = pd.Series(truth[items], dtype="Int64").where(random.random(9000) < 0.2)
    votes["exposed"] = np.arange(9000) % 5 == 0
    votes.loc[::7, ["label", "choices"]] = [[f"g{one // 4}", ""] for one in label[::7]]
    votes.loc[1::7, "label"] = [f"{one}|{one ^ 1}" for one in label[1::7]]
    votes.loc[2::97, "label"] = None
    tables = {
        "votes": votes,
        "priors": pd.DataFrame(
            {"item": np.arange(3000), "label": truth ^ (random.random(3000) < 0.3), "probability": 0.6}
        ),
        "taxonomy": pd.DataFrame({"label": np.arange(1000), "parent": [f"g{one // 4}" for one in range(1000)]}),
    }
    ours, theirs = crowdsage.aggregate(**tables).reset_index(), program("aggregate", **tables)
    for name in ("label", "runner_up", "taxon"):
        ours[name], theirs[name] = (table[name].astype(object).map(str, na_action="ignore") for table in (ours, theirs))
    assert_same(ours, theirs)
    assert ours["taxon"].str.startswith("g").any()


def test_annotators_and_explanations(sample, program):
    model = crowdsage.Aggregator(folds=0).fit(**sample)
    theirs = program("aggregate", "--folds", 0, "--output", "labels.csv", "--annotators", "-", **sample)
    ours = model.annotators().reset_index()
    assert list(ours.columns) == list(theirs.columns)
    assert ours["annotator"].tolist() == theirs["annotator"].tolist()
    np.testing.assert_allclose(ours["accuracy"], theirs["accuracy"], atol=1e-4)
    assert ours["mastered"].map("|".join).tolist() == theirs["mastered"].fillna("").tolist()

    theirs = program("aggregate", "--folds", 0, "--output", "labels.csv", "--explain", "-", **sample)
    theirs = theirs[(theirs["item"] == "photo7") & (theirs["source"] != "adjustment")]
    ours = model.explain("photo7").query("source != 'adjustment'")
    assert ours["annotator"].fillna("").tolist() == theirs["annotator"].fillna("").tolist()
    np.testing.assert_allclose(ours["log_odds"], theirs["log_odds"], atol=1e-3)


def test_quizzes_and_assignments(sample, program):
    quizzes = crowdsage.quizzes(**sample, size=4, count=20, seed=3)
    quizzes["choices"] = quizzes["choices"].map("|".join)
    assert_same(quizzes, program("quiz", "--size", 4, "--count", 20, "--seed", 3, **sample))
    pairs = crowdsage.assign(**sample, method="coverage", min_success=0.6)
    assert len(pairs) > 100
    assert_same(pairs, program("assign", "--method", "coverage", "--min-success", 0.6, **sample))
    assert_same(crowdsage.assign(**sample, budget=50), program("assign", "--budget", 50, **sample))
    with pytest.warns(crowdsage.CrowdsageWarning, match=r"min_success=0\.\d+ would give out"):
        assert crowdsage.assign(sample["votes"], method="greedy").empty
