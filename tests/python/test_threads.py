"""Fits let other threads run and can be stopped, and no misuse ends the interpreter."""

import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import crowdsage
import numpy as np
import pytest
from test_campaign import started


def test_progress_is_told_and_can_stop_a_fit(sample, capsys):
    seen = []
    crowdsage.aggregate(sample["votes"], progress=lambda iteration, change: seen.append(iteration))
    assert seen == list(range(1, len(seen) + 1)) != []
    crowdsage.aggregate(sample["votes"], progress=True)
    assert "iteration 1, change" in capsys.readouterr().err
    with pytest.raises(ZeroDivisionError):
        crowdsage.aggregate(**sample, progress=lambda *_: 1 / 0)


def test_a_fit_releases_the_gil_and_stops_on_ctrl_c(sample):
    """With no switching, the other thread runs only if the extension lets go. It then presses Ctrl-C."""
    inside = threading.Event()
    iterations = []

    def interrupt():
        inside.wait()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    def progress(iteration, change):
        iterations.append(iteration)
        inside.set()

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job ignores it.
    other = threading.Thread(target=interrupt)
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        with pytest.raises(KeyboardInterrupt):
            crowdsage.aggregate(**sample, folds=100, progress=progress)
    finally:
        sys.setswitchinterval(interval)
        signal.signal(signal.SIGINT, handler)
        other.join()
    assert 0 < iterations.count(1) < 100


def test_threads_share_a_model(sample):
    model = crowdsage.Aggregator(folds=0).fit(sample["votes"])
    calls = [
        lambda: model.fit(sample["votes"]),
        lambda: model.fit(**sample),
        model.annotators,
        lambda: model.probas_,
        lambda: model.explain("photo7"),
    ]
    with ThreadPoolExecutor(5) as pool:
        assert all(result is not None for result in pool.map(lambda call: call(), calls * 6))


def test_threads_share_a_campaign():
    campaign = started(items=300, max_votes=4)
    log = []

    def play(annotator):
        for item in range(300):
            campaign.vote(item, annotator, item % 3, 1)
            log.extend(campaign.take_records())
            if item % 50 == 0 and annotator == 0:
                campaign.refit(1, afresh=True, progress=lambda *_: campaign.add_item())
            campaign.posteriors()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(play, range(4)))
    assert np.sum([len(campaign.votes(item)) for item in range(300)]) > 600
    assert crowdsage.Campaign.restore([], log + campaign.take_records()).snapshot() == campaign.snapshot()


@pytest.mark.parametrize("progress", ["None", "lambda *_: time.sleep(0.001)"])
def test_the_interpreter_can_exit_during_a_fit(script, progress):
    done = script(f"""
import threading, time, warnings, crowdsage, numpy as np
warnings.simplefilter("ignore")
votes = np.random.default_rng(0).integers(0, 3, (300, 5))
campaign = crowdsage.Campaign()
def forever(call):
    while True:
        call()
for call in (lambda: crowdsage.aggregate(votes, progress={progress}), campaign.counts):
    threading.Thread(target=forever, args=[call], daemon=True).start()
time.sleep(0.3)
""")
    assert (done.returncode, done.stderr) == (0, "")


def test_objects_that_are_misused_raise(script):
    done = script("""
import warnings, crowdsage, scipy.sparse
warnings.simplefilter("ignore")
campaign = crowdsage.Campaign()
campaign.add_class()
broken = scipy.sparse.coo_array([[1.0]])
broken.col[0] = 99
for call in (
    lambda: crowdsage.Campaign.__new__(crowdsage.Campaign).counts(),
    lambda: repr(crowdsage.Task.__new__(crowdsage.Task)),
    lambda: campaign.counts() == crowdsage.ItemCounts.__new__(crowdsage.ItemCounts),
    lambda: campaign.__init__(),
    lambda: crowdsage.Campaign.counts(None),
    lambda: crowdsage.Campaign.restore([None], []),
    lambda: crowdsage.Taxonomy(2**40),
    lambda: campaign.add_items(broken),
    lambda: crowdsage.aggregate(priors=broken),
):
    try:
        call()
    except Exception:
        print("raised")
""")
    assert (done.returncode, done.stdout.count("raised")) == (0, 9)
