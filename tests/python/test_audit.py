import pickle

import crowdsage
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

ITEMS = np.arange(900)
TRUTH = pd.Series(ITEMS % 3, ITEMS)
# Three voters agree on the first 600 items, and differ on the others.
VOTES = pd.DataFrame(
    [(i, (i + v) % 11, (i + (i >= 600 and v <= i % 2)) % 3) for i in ITEMS for v in range(3)],
    columns=["item", "annotator", "label"],
)


def answered(audit):
    assert audit["label"].isna().all()
    return audit.assign(label=audit["item"].map(TRUTH))


def test_an_audit_gives_the_programs_claim(program, tmp_path):
    model = crowdsage.Aggregator(precision=0.95).fit(VOTES)
    assert (model.claim_.validated, model.result_.attrs["measured"]) == (0, False)
    known = answered(model.audit(100, seed=3))
    program("aggregate", "--precision", 0.95, "--audit", "a.csv", "--audit-size", 100, "--seed", 3, votes=VOTES)
    assert pd.read_csv(tmp_path / "a.csv")["item"].tolist() == known["item"].tolist()

    result = model.fit(VOTES, known=known).result_
    assert (
        result["status"].tolist()
        == program("aggregate", "--precision", 0.95, votes=VOTES, known=known)["status"].tolist()
    )
    assert model.claim_.validated == (result["status"] == "validated").sum() > 100
    assert result.attrs["measured"]
    assert model.claim_.sentence in model.report(tmp_path / "r.html") == (tmp_path / "r.html").read_text()
    again = pickle.loads(pickle.dumps(model))
    assert again.claim_ == model.claim_
    assert_frame_equal(again.audit(20), model.audit(20))
    assert set(model.audit(20)["item"]).isdisjoint(known["item"])

    blank = model.fit(VOTES, known=known.assign(label=known["label"].mask(known.index % 5 == 0))).claim_
    assert (blank.validated, blank.undecided) == (0, 20)
    assert model.fit(VOTES, known=known.assign(picked=True)).claim_.validated == 0
    with pytest.raises(ValueError, match="row 0: the chance"):
        model.fit(VOTES, known=known.assign(chance=2))


def test_counts_by_strata():
    model = crowdsage.Aggregator().fit(VOTES)
    assert model.counts()["low"].isna().all()
    assert model.counts()["count"].sum() == pytest.approx(900)
    model.fit(VOTES, known=answered(model.audit()))
    counts = model.counts(pd.DataFrame({"item": ITEMS, "site": np.where(ITEMS < 300, "b", "a")})[::-1])
    assert counts.columns.tolist() == ["site", "label", "count", "low", "high"]
    assert counts["site"].tolist() == list("aaabbb")
    assert counts["site"].map({"a": 200, "b": 100}).between(counts["low"], counts["high"]).all()
    with pytest.raises(ValueError, match="none of the items"):
        model.counts(pd.Series({"x": 1}))


def test_what_to_do_next_and_what_has_changed():
    model = crowdsage.Aggregator().fit(VOTES)
    assert model.queue()["for_expert"].is_monotonic_decreasing
    assert (model.queue().index[:250] >= 600).all()
    given = crowdsage.assign(VOTES, budget=40)
    assert (len(given), given["item"].min() >= 600) == (40, True)
    now = crowdsage.aggregate(VOTES[VOTES["item"] < 600], known={4: 2})
    for before in (model.result_, model.result_.reset_index().astype(str)):
        assert crowdsage.changes(before, now)[["previous", "label"]].astype(int).to_dict("index") == {
            4: {"previous": 1, "label": 2}
        }


def test_a_campaign_keeps_its_audit():
    campaign = crowdsage.Campaign()
    classes = [campaign.add_class() for _ in range(3)]
    for item in range(300):
        campaign.add_item({classes[item % 3]: 0.98 - item / 1000})
    assert campaign.claim_precision() is None
    for drawn in campaign.draw_audit(120, precision=0.9, counts=True):
        campaign.set_expert_label(drawn.item, drawn.item % 3, 0)
    campaign = pickle.loads(pickle.dumps(campaign))
    assert len(campaign.claim_precision().items) > 30
    assert all(count.low <= 100 <= count.high for count in campaign.count_taxa())
    campaign.end_audit()
    assert campaign.drawn_audit() == []
