"""Particle swarm optimisation."""

from typing import Annotated, ClassVar

import numpy as np

from evoscope.engine.core.algorithm import MOST_INDIVIDUALS, Card, Optimiser
from evoscope.engine.core.arrays import Array, clip, copy, fill, flat, gather, scale, worst_of
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.parameters import OneOf, parameter
from evoscope.engine.core.problem import POPULATION_COLUMNS, Problem, evaluate, measure_population
from evoscope.engine.core.random import fill_uniforms
from evoscope.engine.core.structs import State, Struct
from evoscope.engine.core.trace import Event, note
from evoscope.engine.core.view import Panel
from evoscope.engine.operators.inertia import Constant, InertiaControl
from evoscope.engine.operators.neighbourhoods import Global, Neighbourhood
from evoscope.engine.views import curves, swarm
from evoscope.engine.views.population import usual_panels

BATCH_GENES = 320  # Particles move in batches: long enough to vectorise, short enough to stay in the fastest cache.

WEIGHED = Event("inertia", "inertia", "The inertia is {inertia}.")
GUIDED = Event("guide", "guides:index", "The particles follow the memories of #{guides}.")
DRAWN = Event("move", "particle:index r1 r2", "#{particle} draws r1 = ({r1}) and r2 = ({r2}).")
MOVED = Event(
    "move",
    "particle:index momentum:arrow own_pull:arrow social_pull:arrow velocity:result position:genome",
    "#{particle} adds momentum ({momentum}), its own pull ({own_pull}) and the social pull ({social_pull}). "
    "Within the speed limit and the walls, its velocity is ({velocity}) and it arrives at {position}.",
    "arrows",
)
SCORED = Event("evaluate", "values:cost", "The values are now {values}.")
REMEMBERED = Event("remember", "particle:index value:cost old:cost", "#{particle} remembers {value} instead of {old}.")


class Swarm(State):
    genomes: Array
    costs: Array
    velocities: Array
    memories: Array
    memory_costs: Array
    inertia: float
    opening_cost: float


@inline
def pull(arrows: Array, strength: float, chances: Array, targets: Array, positions: Array) -> None:
    arrow, r, target, x = flat(arrows), flat(chances), flat(targets), flat(positions)
    for k in range(len(x)):
        arrow[k] = strength * r[k] * (target[k] - x[k])


@inline
def fly(pso: Struct, x: Array, v: Array) -> None:
    momentum, own_pull, social_pull = flat(pso.momentum), flat(pso.own_pull), flat(pso.social_pull)
    limit, low, high = flat(pso.speed_limit), flat(pso.low), flat(pso.high)
    for k in range(len(x)):
        speed = clip(momentum[k] + own_pull[k] + social_pull[k], -limit[k], limit[k])
        aim = x[k] + speed
        arrival = clip(aim, low[k], high[k])
        x[k], v[k] = arrival, speed if arrival == aim else 0.0


class ParticleSwarm(Optimiser):
    """Particles fly over the landscape, pulled towards their own best place and their neighbours' best.

    All move at once, with random factors for each coordinate. One that meets a wall stops there.
    """

    name = "pso"
    title = "Particle swarm"
    family = "Swarms and flocks"
    citation = "Kennedy and Eberhart (1995), with Shi and Eberhart's inertia (1998)"
    accepts = ("reals",)
    columns = (*POPULATION_COLUMNS, "inertia")
    speed = 5
    pseudocode: ClassVar = {
        "inertia": "set the inertia w",
        "guide": "g = the best memory in each particle's neighbourhood",
        "move": "v = w v + c1 r1 (memory − x) + c2 r2 (g − x);  x = x + v",
        "evaluate": "evaluate the positions",
        "remember": "where x is better than the memory, remember x",
    }

    population: int = parameter(30, "The number of particles.", 2, MOST_INDIVIDUALS, main=True)
    neighbourhood: Annotated[Neighbourhood, OneOf()] = parameter(Global(), "Who knows whom.", live=True, main=True)
    inertia: float = parameter(0.7298, "w: how much of its velocity a particle keeps.", 0, 2, live=True, main=True)
    inertia_control: Annotated[InertiaControl, OneOf()] = parameter(Constant(), "How the inertia changes.", live=True)
    cognitive: float = parameter(1.49618, "c1: the pull of a particle's own best.", 0, 4, live=True, main=True)
    social: float = parameter(1.49618, "c2: the pull of its neighbourhood's best.", 0, 4, live=True, main=True)
    speed_limit: float | None = parameter(
        0.5, "The longest move along an axis, as a share of its range.", 0, 1, live=True, blank="no limit"
    )

    def notices(self) -> list[str]:
        w = self.inertia  # Poli's (2009) condition for the spread of a particle to settle.
        if isinstance(self.inertia_control, Constant) and (
            w >= 1 or self.cognitive + self.social >= 24 * (1 - w * w) / (7 - 5 * w)
        ):
            return ["With this inertia and these pulls the swarm diverges: only the walls and the speed limit hold it."]
        return []

    def state(self, context: Context) -> Swarm:
        x, v, memories = (context.space.rows(self.population) for _ in range(3))
        costs, memory_costs = np.zeros((2, self.population))
        return Swarm(
            genomes=x, costs=costs, velocities=v, memories=memories, memory_costs=memory_costs,
            inertia=self.inertia, opening_cost=0.0,
        )  # fmt: skip

    def setup(self, context: Context) -> Struct:
        box, batch = context.space.data(), max(BATCH_GENES // context.space.length, 1)
        limit = np.full(len(box.low), np.inf) if self.speed_limit is None else self.speed_limit * (box.high - box.low)
        names = "low", "high", "speed_limit", "r1", "r2", "leaders", "momentum", "own_pull", "social_pull"
        rows = dict(zip(names, np.empty((len(names), batch, len(limit))), strict=True))
        rows["low"][:], rows["high"][:], rows["speed_limit"][:] = box.low, box.high, limit
        return self.wire(context, batch=batch, guides=np.zeros(self.population, np.int64), **rows)

    def panels(self, problem: Problem) -> list[Panel]:
        inertia = curves.single("inertia", "Inertia", "High inertia explores; low inertia refines.", columns=13)
        return [*usual_panels(problem, swarm.panel(problem)), inertia]

    @staticmethod
    @kernel
    def start(swarm: Swarm, pso: Struct) -> None:
        pso.problem.sample(swarm.genomes)
        evaluate(pso.problem, swarm.genomes, swarm.costs)
        copy(swarm.memories, swarm.genomes)
        copy(swarm.memory_costs, swarm.costs)
        swarm.opening_cost = pso.tally.best_cost

    @staticmethod
    @kernel
    def step(swarm: Swarm, pso: Struct) -> None:
        w = swarm.inertia = pso.inertia_control(pso.inertia, swarm.inertia, swarm.opening_cost)
        note(pso.trace, WEIGHED, w)
        pso.neighbourhood(swarm.memory_costs, pso.guides)
        note(pso.trace, GUIDED, pso.guides)

        for first in range(0, len(swarm.genomes), pso.batch):
            batch = slice(first, first + pso.batch)
            x, v = swarm.genomes[batch], swarm.velocities[batch]
            fill_uniforms(pso.rng, pso.r1[: len(x)], pso.r2)
            gather(pso.leaders, swarm.memories, pso.guides[batch])
            scale(pso.momentum, w, v)
            pull(pso.own_pull, pso.cognitive, pso.r1, swarm.memories[batch], x)
            pull(pso.social_pull, pso.social, pso.r2, pso.leaders, x)
            fly(pso, flat(x), flat(v))
            for i in range(len(x) if pso.trace.on else 0):
                note(pso.trace, DRAWN, first + i, pso.r1[i], pso.r2[i])
                note(pso.trace, MOVED, first + i, pso.momentum[i], pso.own_pull[i], pso.social_pull[i], v[i], x[i])

        evaluate(pso.problem, swarm.genomes, swarm.costs)
        note(pso.trace, SCORED, swarm.costs)
        for i in range(len(swarm.genomes)):
            if swarm.costs[i] < swarm.memory_costs[i]:
                note(pso.trace, REMEMBERED, i, swarm.costs[i], swarm.memory_costs[i])
                copy(swarm.memories[i], swarm.genomes[i])
                swarm.memory_costs[i] = swarm.costs[i]

    @staticmethod
    @kernel
    def measure(swarm: Swarm, pso: Struct, row: Array) -> None:
        measure_population(pso.problem, swarm.genomes, swarm.costs, row)
        row[-1] = swarm.inertia

    @staticmethod
    @kernel
    def admit(swarm: Swarm, pso: Struct, newcomer: Array) -> int:
        place = worst_of(swarm.memory_costs)
        evaluate(pso.problem, newcomer, swarm.costs[place : place + 1])
        copy(swarm.genomes[place], newcomer[0])
        copy(swarm.memories[place], newcomer[0])
        fill(swarm.velocities[place], 0.0)
        swarm.memory_costs[place] = swarm.costs[place]
        return place

    cards = (
        Card(
            "rastrigin",
            "A swarm among many valleys",
            "Thirty particles share what they find, and close in on the deepest dimple.",
            {"problem": "rastrigin", "stop": {"steps": 200}},
            ("swarm", 5),
        ),
        Card(
            "ring",
            "A ring in a curved valley",
            "Each particle hears only two others, so the swarm strings out along Rosenbrock's valley.",
            {
                "problem": "rosenbrock",
                "algorithm": {"population": 40, "neighbourhood": "ring", "inertia": 0.9, "inertia_control": "cooled"},
                "stop": {"steps": 400},
            },
            ("swarm", 60),
        ),
    )
