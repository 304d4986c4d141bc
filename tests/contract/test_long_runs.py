"""What is kept of a run that goes on and on, or that another version made."""

from dataclasses import replace

import numpy as np
import pytest

from evoscope.engine import Refusal, Run
from evoscope.engine.runs import checkpoints
from evoscope.engine.runs.checkpoints import Checkpoint, thinned
from evoscope.engine.runs.explain import explain
from evoscope.engine.runs.history import MOST_ROWS, row_of
from evoscope.engine.runs.past import Cursor

NOISY = {"problem": "onemax", "algorithm": {"name": "ga", "population": 4, "elite": 0}, "stop": {}}


def test_thinned_history_keeps_every_extreme():
    run, means = Run(NOISY), []
    for _ in range(5001):
        means.append(-run.arrays["costs"].mean())
        run.advance(1)
    history = run.fork(5000).past().history()
    rows = np.array([row_of(step) for step in range(5001)])
    groups = np.split(np.array(means), np.flatnonzero(np.diff(rows)) + 1)
    assert len(history) == len(groups) < 2300
    assert history[:, [4, 9, 14]].tolist() == [[group[-1], group.min(), group.max()] for group in groups]
    assert MOST_ROWS < 12_000


def test_checkpoints_stay_few_and_evenly_spread():
    kept = ()
    for step in range(0, 3_000_000, 1000):
        kept = thinned((*kept, Checkpoint(step, 0, {"state": np.zeros(1)}, np.zeros(1), "one")))
    gaps = np.diff([checkpoint.step for checkpoint in kept])
    assert (len(kept), kept[0].step, kept[-1].step) == (checkpoints.MOST_CHECKPOINTS, 0, step)
    assert gaps.max() < 2 * step / len(kept)
    assert gaps[-1] == 1000


@pytest.fixture
def old_run():
    """Its GA mutated more than this version's does, from step 10 on."""
    run = Run(NOISY)
    first, kept = run.past().head, []
    for rate in (None, 0.3, 0.3):
        run.change(mutation_rate=rate).advance(10)
        kept.append(replace(run.past().head, edits=0))
    past = replace(run.past(), journal=(), algorithm=run.spec.algorithm)
    return replace(past, checkpoints=tuple(replace(checkpoint, engine="older") for checkpoint in (first, *kept)))


def test_a_changed_algorithm_never_shows_a_different_past(old_run):
    cursor = Cursor()
    assert [cursor.rewound(old_run, step).head.step for step in (5, 10, 15, 20, 29, 30, 9)] == [
        5,
        10,
        10,
        20,
        20,
        30,
        9,
    ]
    assert cursor.rewound(old_run, 5).head.digest == Run(NOISY).advance(5).digest
    assert cursor.rewound(old_run, 25).head.digest == old_run.checkpoints[2].digest
    assert explain(old_run, 10)["notes"]
    for look in (lambda: explain(old_run, 11), lambda: explain(old_run, 20), lambda: Run.forked(old_run, 15)):
        with pytest.raises(Refusal, match="another version"):
            look()


def test_it_keeps_its_history_and_goes_on_from_its_last_checkpoint(old_run):
    run = Run.resume(old_run).advance(10)
    np.testing.assert_array_equal(run.past().history()[:31], old_run.history())
    assert run.fork(35).digest == Run.resume(old_run).advance(5).digest
    assert Cursor().rewound(run.past(), 25).head.step == 20


def test_thinning_does_not_join_what_two_versions_made(old_run, monkeypatch):
    monkeypatch.setattr(checkpoints, "MOST_CHECKPOINTS", 4)
    run = Run.resume(old_run)
    newer = [run.advance(2).past().head for _ in range(5)]
    assert 30 in [checkpoint.step for checkpoint in thinned((*old_run.checkpoints, *newer))]
