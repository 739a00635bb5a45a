import pickle
import random

import crowdsage
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from crowdsage import Campaign, CampaignOptions, Group, ItemStatus, NoTask, Record, VoteStatus


def started(items=30, **options):
    campaign = Campaign(CampaignOptions(quiz_sizes=[3], quiz_questions=12, **options))
    for label in range(3):
        campaign.add_class(range(10 * label, 10 * label + 4))
    campaign.add_items(scipy.sparse.csr_array(np.eye(3)[np.arange(items) % 3] * 0.4 + 0.2))
    for _ in range(4):
        campaign.add_annotator()
    return campaign


def test_the_whole_loop_and_its_records():
    campaign, log, feedback = started(), [], []
    for now in range(400):
        annotator = now % 4
        offer = campaign.next_task(annotator, now)
        if offer.task:
            feedback += campaign.vote(offer.task.item, annotator, offer.task.item % 3, now).update.feedback
        elif offer.reason == NoTask.train_first:
            session = campaign.next_session(annotator, now)
            for place, question in enumerate(session.quizzes[0].questions):
                told = campaign.answer(annotator, session.number, 0, place, question.example // 10, now)
            assert (told.points, told.finished) == (10, True)
        if now % 20 == 0:
            feedback += campaign.refit(now).feedback
        log += [(record.number, record.part, record.version, record.data) for record in campaign.take_records()]
    assert campaign.counts().validated == 30
    assert [campaign.item(item).label for item in range(30)] == [item % 3 for item in range(30)]
    assert {news.points for news in feedback} == {50}
    assert campaign.posteriors().argmax(axis=1).tolist() == [item % 3 for item in range(30)]

    random.Random(1).shuffle(log)
    for again in (
        Campaign.restore([], [Record(*row) for row in log]),
        Campaign.restore(campaign.snapshot(), []),
        pickle.loads(pickle.dumps(campaign)),
    ):
        assert again.ranking(4) == campaign.ranking(4)
        assert again.snapshot() == campaign.snapshot()
    with pytest.raises(ValueError, match="record"):
        Campaign.restore([], [Record(number, part, version, data[:-1]) for number, part, version, data in log])


def test_groups_contexts_and_experts():
    campaign = started(min_success=0)
    tree = campaign.taxonomy()
    genus = tree.add_group()
    tree.set_parent(0, genus)
    tree.set_parent(1, genus)
    assert campaign.taxonomy().groups == 0
    campaign.set_taxonomy(tree, 0)
    assert (campaign.taxonomy().parent(0), campaign.taxonomy().parent(2)) == (Group(0), None)
    assert campaign.next_task(0, 1, among=[7]).task.item == 7
    assert campaign.vote(7, 0, genus, 1).status == VoteStatus.counted
    campaign.vote(np.int64(7), 1, [0, 1], 1, choices=[0, 1, 2], shown=1)
    assert [(vote.label, vote.weight) for vote in campaign.votes(7)] == [(0, 0.5), (1, 0.5)]
    assert campaign.group_votes(7)[0].group == genus
    assert [
        (vote.annotator, vote.answer, vote.hesitation, vote.choices, vote.shown) for vote in campaign.votes_on(7)
    ] == [
        (0, genus, [], [], None),
        (1, None, [0, 1], [0, 1, 2], 1),
    ]
    assert repr(campaign.set_expert_label(7, 2, 2).validated) == "[Settled(item=7, label=2)]"
    assert campaign.items(ItemStatus.known) == [7]
    assert campaign.set_expert_label(7, None, 3).reopened == [7]


def test_an_import_crosses_in_bulk():
    campaign = started()
    items = np.arange(30).repeat(4)
    assert campaign.import_votes(items, np.tile(range(4), 30), items % 3, np.zeros(120), 1).counted == 120
    with pytest.raises(ValueError, match="labels, row 1: -1 is no id"):
        campaign.import_votes([0, 1], [0, 0], [0, -1], [0, 0], 1)


def test_a_refused_call_changes_nothing():
    campaign = started()
    before = campaign.snapshot()
    for call, message in (
        (lambda: campaign.vote(99, 0, 0, 1), "item"),
        (lambda: campaign.vote(0, 0, 1, 1, choices=[0, 2]), "choices"),
        (lambda: campaign.vote(0, 0, Group(5), 1), "group"),
        (lambda: campaign.vote(0, 0, 0, float("nan")), "nan"),
        (lambda: campaign.add_item({7: 0.5}), "7"),
        (lambda: campaign.add_items(np.full((2, 3), -1.0)), "-1"),
        (lambda: campaign.add_items((2, 3)), "a row for each item"),
        (lambda: campaign.add_items(pd.DataFrame([[0.8, 0.1, 0.1]], columns=[2, 1, 0])), "columns of priors"),
        (lambda: campaign.import_votes([0], [0], ["x"], [0], 1), "row 0: column 'labels' holds 'x'"),
        (lambda: campaign.import_votes([0], [0], [0], pd.to_datetime(["2020"]), 1), "row 0: column 'times'"),
        (lambda: CampaignOptions(min_votes=-1), "min_votes cannot be -1"),
        (lambda: campaign.answer(0, 1, 0, 0, 0, 1), "session"),
        (lambda: campaign.set_options(CampaignOptions(threshold=0.2), 1), "threshold"),
    ):
        with pytest.raises(ValueError, match=message):
            call()
    for call in (lambda: campaign.item(-1), lambda: campaign.item(0.5), lambda: campaign.set_taxonomy(None, 0)):
        with pytest.raises(TypeError):
            call()
    with pytest.raises(AttributeError, match="treshold"):
        crowdsage.CampaignOptions(treshold=0.9)
    assert campaign.snapshot() == before


def test_pickles_keep_the_settings():
    for value in (CampaignOptions(threshold=0.9, quiz_sizes=[2, 3], budget=5), Group(3)):
        assert pickle.loads(pickle.dumps(value)) == value
    for keep_records in (False, True):
        campaign = pickle.loads(pickle.dumps(Campaign(keep_records=keep_records)))
        campaign.add_annotator()
        assert bool(campaign.take_records()) == keep_records


def test_a_refit_can_print_its_progress(capsys):
    campaign = started()
    campaign.import_votes([0, 0], [0, 1], [0, 0], [0, 0], 1)
    campaign.refit(1, progress=True)
    assert "iteration 1" in capsys.readouterr().err
