"""What a spec may say, and when a run stops."""

import numpy as np
import pytest

from evoscope.engine import Refusal, Run, Spec

GA = {"problem": "onemax", "algorithm": "ga"}


def ga(**parameters):
    return GA | {"algorithm": {"name": "ga", **parameters}}


@pytest.mark.parametrize(
    ("spec", "field", "words"),
    [
        (ga(populaton=5), "algorithm.populaton", "did you mean 'population'"),
        (GA | {"algorithm": "gaa"}, "algorithm.name", "did you mean 'ga'"),
        (GA | {"problem": "OneMax"}, "problem.name", "did you mean 'onemax'"),
        (GA | {"stop": {"step": 5}}, "stop.step", "did you mean 'steps'"),
        (GA | {"stop": {"steps": 10**9 + 1}}, "stop.steps", "1000000000"),
        (GA | {"stop": {"target": float("nan")}}, "stop.target", "finite"),
        (GA | {"stop": {"evaluations": 99}}, "stop.evaluations", "100"),
        (GA | {"seed": -1}, "seed", "0"),
        (GA | {"seed": True}, "seed", "cannot be true"),
        (ga(population=1), "algorithm.population", "2"),
        (ga(population=2.5), "algorithm.population", "integer"),
        (ga(population=10, elite=10), "algorithm.elite", "less than the population"),
        (ga(selection={"name": "tournament", "sise": 2}), "algorithm.selection.sise", "did you mean 'size'"),
        (ga(crossover={"name": "k-point", "cuts": 100}), "algorithm.crossover.cuts", "at most 99"),
        (ga(crossover="pmx"), "algorithm.crossover", "works on tours"),
        (ga(population=801) | {"problem": {"name": "onemax", "bits": 10_000}}, "algorithm.population", "at most 800"),
        (GA | {"problem": {"name": "nk", "bits": 10, "k": 10}}, "problem.k", "at most 9"),
        (GA | {"algorithm": "pso"}, "algorithm.name", "works on reals"),
        (GA | {"algorithm": "boids"}, "problem", "takes no problem"),
        ({"algorithm": "boids", "stop": {"target": 1}}, "stop.target", "steps or seconds"),
        ({"algorithm": "ga"}, "problem", "needs a problem"),
        ({"problem": "onemax"}, "algorithm", "required"),
        ([], "", "names and values"),
    ],
)
def test_a_bad_spec_names_its_field_and_the_cause(spec, field, words):
    with pytest.raises(Refusal, match=words) as caught:
        Spec.parse(spec)
    assert caught.value.field == field


def test_a_spec_at_the_limit_runs():
    assert Run(ga(population=800) | {"problem": {"name": "onemax", "bits": 10_000}}).advance(1).evaluations == 1599


def test_a_dumped_spec_is_complete():
    spec = Spec.parse({"problem": "sphere", "algorithm": "ga", "stop": {"steps": 1e3}})
    assert spec.dump()["algorithm"]["crossover"] == {"name": "sbx", "eta": 15}
    assert Spec.parse(spec.dump()).dump() == spec.dump()
    assert spec.dump()["stop"] == Spec.parse(GA).dump()["stop"] == {"steps": 1000}


@pytest.mark.parametrize("problem", ["onemax", "sphere"])
@pytest.mark.parametrize("rule", ["steps", "evaluations", "target", "stall", "diversity"])
def test_a_rule_stops_at_the_first_step_that_meets_it(problem, rule):
    free = Run({"problem": problem, "algorithm": "ga", "stop": {"steps": 400}}).advance()
    step, evaluations, best, _, _, _, diversity = free.past().history()[:, :7].T
    improved_at = np.maximum.accumulate(np.where(np.diff(best, prepend=np.nan) != 0, step, 0))
    limit, met = {
        "steps": (7, step >= 7),
        "evaluations": (1000, evaluations + 99 > 1000),
        "target": (best[20], free.spec.problem.sign * (best - best[20]) <= 0),
        "stall": (3, step - improved_at >= 3),
        "diversity": (0.15, diversity <= 0.15),
    }[rule]
    run = Run(free.spec.but(stop={rule: limit})).advance()
    assert (run.stopped, run.step) == (rule, met.argmax())
    assert run.advance(5).step == met.argmax() > 0


def test_the_first_rule_met_wins_and_a_run_can_go_on():
    run = Run(GA | {"stop": {"steps": 5000, "seconds": 0.02, "evaluations": 1000}}).advance()
    assert run.stopped in ("evaluations", "seconds")
    assert run.stop_at({"seconds": run.seconds + 0.02}).advance().stopped == "seconds"
    assert run.digest == Run(GA | {"stop": {}}).advance(run.step).digest
