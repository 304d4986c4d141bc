"""Times Evoscope and its peers on one workload, on one core, and reports ratios."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter

from evoscope.engine import Run

SAMPLE_SECONDS = 0.12
ROUNDS = 5
LONGEST_PEER_SECONDS = 0.4

# Takes a number of steps and a seed. Returns the work done, in the workload's unit, and the quality reached.
Contender = Callable[[int, int], tuple[float, float | None]]


@dataclass(frozen=True)
class Workload:
    """`peers` maps names to functions that import a library and return its contender."""

    name: str
    steps: int
    ours: Contender
    peers: dict[str, Callable[[], Contender]]
    unit: str = "evaluations"
    goal: float = 2
    uncounted: tuple[str, ...] = ()  # Reported, but not doing the same work.
    spec: dict = field(default_factory=dict)  # For timing the command line and the server too.


def through_python(name, spec, steps, peers, **more):
    """Ours is the whole call: checking the spec, building the run, and stepping it with its history."""

    def ours(count, seed):
        run = Run(spec | {"seed": seed, "stop": {"steps": count}}).advance()
        return run.evaluations if more.get("unit", "evaluations") == "evaluations" else run.step, run.best

    return Workload(name, steps, ours, peers, spec=spec, **more)


def _affordable_steps(contender, steps):
    """A slow peer takes fewer steps; its quality is then marked with a star."""
    trial = max(steps // 25, min(steps, 2))
    contender(trial, 1)
    began = perf_counter()
    contender(trial, 1)
    return max(min(steps, int(LONGEST_PEER_SECONDS * trial / (perf_counter() - began))), trial)


def _sample(contender, steps):
    began, work = perf_counter(), 0
    while (taken := perf_counter() - began) < SAMPLE_SECONDS:
        done, quality = contender(steps, 1)
        work += done
    return work / taken, quality


def race(workload):
    """Contenders take turns, so that a busy moment hurts all alike. Each keeps its best round."""
    entrants = {"evoscope": (workload.ours, workload.steps)}
    for name, prepare in workload.peers.items():
        try:
            contender = prepare()
        except ImportError as error:
            print(f"{workload.name}: {name} is left out ({error})", file=sys.stderr)
        else:
            entrants[name] = contender, _affordable_steps(contender, workload.steps)
    for contender, steps in entrants.values():
        contender(steps, 1)
    rounds = [{name: _sample(*entrant) for name, entrant in entrants.items()} for _ in range(ROUNDS)]
    rates = {name: max(samples[name][0] for samples in rounds) for name in entrants}

    def told(name):
        quality, star = rounds[0][name][1], "*" * (entrants[name][1] < workload.steps)
        return f"{name} {rates[name]:.3g}" + ("" if quality is None else f" ({quality:.4g}{star})")

    counted = [name for name in rates if name not in ("evoscope", *workload.uncounted)]
    fastest = max(counted, key=rates.get, default=None)
    ratio = rates["evoscope"] / rates[fastest] if fastest else math.nan
    verdict = "ok" if ratio >= workload.goal else "SHORT"
    print(f"{workload.name:<24}{ratio:7.1f} x {fastest or 'nobody':<14} goal {workload.goal:<6g}{verdict}")
    print(f"    {workload.unit} a second (quality): {', '.join(map(told, rates))}", flush=True)
    return ratio if workload.goal >= 1 else math.nan  # A goal below 1 is against ourselves, not a peer.
