"""NSGA-II."""

from typing import Annotated, ClassVar

import numpy as np

from evoscope.engine.core.algorithm import Card, Optimiser
from evoscope.engine.core.arrays import Array, best_of, copy, flat, gather, rank, worst_of
from evoscope.engine.core.compiler import kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.lineage import FINISHED
from evoscope.engine.core.parameters import OneOf, parameter
from evoscope.engine.core.problem import Problem
from evoscope.engine.core.random import below
from evoscope.engine.core.structs import State, Struct
from evoscope.engine.core.trace import Event, note
from evoscope.engine.core.view import Panel
from evoscope.engine.operators.breeding import mate
from evoscope.engine.operators.crossover import Crossover
from evoscope.engine.operators.mutation import Mutation, Polynomial
from evoscope.engine.operators.pareto import hypervolume, new_sorter, sort_into_fronts
from evoscope.engine.operators.real_crossover import SimulatedBinary
from evoscope.engine.problems.zdt import REFERENCE
from evoscope.engine.views import curves, front, individual, sammon

MET = Event("select", "winner:index loser:index", "#{winner} is in a better front than #{loser}, or less crowded.")
SORTED = Event("sort", "fronts:int", "Parents and children together fall into {fronts} fronts.")
STAYED = Event(
    "keep", "was:index place:index front:index room", "#{was} stays as #{place}: front {front}, room {room}."
)
JOINED = Event(
    "keep", "child:index place:index front:index room", "Child {child} joins as #{place}: front {front}, room {room}."
)


class Population(State):
    genomes: Array
    objectives: Array
    standings: Array  # The front's number, plus up to a half for crowding: lower is better.
    costs: Array  # Minus the area that each adds to the front.
    area: float
    best_population: Array


@kernel
def score(nsga: Struct, genomes: Array, objectives: Array) -> None:
    nsga.problem.objective(genomes, flat(objectives))
    nsga.tally.evaluations += len(genomes)


@kernel
def rate(nsga: Struct, objectives: Array, standings: Array) -> None:
    note(nsga.trace, SORTED, sort_into_fronts(nsga.sorter, objectives))
    for i in range(len(objectives)):
        standings[i] = nsga.sorter.fronts[i] + 0.5 / (1 + nsga.sorter.crowding[i])


@kernel
def keep_the_best(population: Population, nsga: Struct) -> None:
    population.area = hypervolume(nsga.sorter, population.objectives, REFERENCE, population.costs)
    for i in range(len(population.costs)):
        population.costs[i] = -population.costs[i]
    if -population.area < nsga.tally.best_cost or population.area == 0 == nsga.tally.best_cost:
        nsga.tally.best_cost, nsga.tally.improved_at = -population.area, nsga.tally.step
        copy(population.best_population, population.genomes)
        copy(nsga.problem.best, population.genomes[best_of(population.costs)])


class Nsga2(Optimiser):
    """Seeks a whole front of compromises between two objectives: better fronts survive, and within one, the lonely.

    An individual's room is its crowding distance. While the hypervolume is still 0, no step counts as a stall.
    """

    name = "nsga2"
    title = "NSGA-II"
    family = "Programs, fronts and archives"
    citation = "Deb, Pratap, Agarwal and Meyarivan (2002)"
    accepts = ("reals",)
    objectives = 2
    has_parents = True
    columns = ("best_ever", "hypervolume", "diversity")
    default_steps = 250
    pseudocode: ClassVar = {
        "select": "choose parents by tournaments on front, then room",
        "pair": "for each pair of parents: copy them",
        "cross": "    at the crossover rate, cross the copies",
        "mutate": "mutate each child, and evaluate it",
        "sort": "sort parents and children into fronts, and measure each one's room",
        "keep": "keep the better half",
    }

    population: int = parameter(100, "The number of individuals.", 2, 20_000, main=True)
    crossover: Annotated[Crossover, OneOf()] = parameter(
        SimulatedBinary(), "How two genomes are mixed.", live=True, main=True
    )
    crossover_rate: float = parameter(0.95, "The chance that a pair is crossed.", 0, 1, live=True, main=True)
    mutation: Annotated[Mutation, OneOf()] = parameter(Polynomial(), "How a genome is changed.", live=True)
    mutation_rate: float | None = parameter(None, "For each gene.", 0, 1, live=True, main=True, blank="1 / genes")

    def state(self, context: Context) -> Population:
        size, rows = self.population, context.space.rows
        standings, costs = np.zeros((2, size))
        return Population(
            genomes=rows(size),
            objectives=np.zeros((size, 2)),
            standings=standings,
            costs=costs,
            area=0.0,
            best_population=rows(size),
        )

    def setup(self, context: Context) -> Struct:
        size, paired = self.population, self.population + self.population % 2
        pool = context.space.rows(size + paired)
        return self.wire(
            context,
            mutation_rate=1 / context.space.length if self.mutation_rate is None else self.mutation_rate,
            parents=np.zeros(paired, np.int64),
            pool=pool,
            brood=pool[size:],
            pool_objectives=np.zeros((2 * size, 2)),
            pool_standings=np.zeros(2 * size),
            survivors=np.zeros(size, np.int64),
            sorter=new_sorter(2 * size),
        )

    def panels(self, problem: Problem) -> list[Panel]:
        lines = [{"column": "hypervolume", "label": "hypervolume", "colour": 2}]
        settings = {"y": "hypervolume", "lines": lines, "goal": problem.optimum(), "bottom": 0}
        explanation = "The area that the population dominates, up to (1.1, 1.1). Higher is better."
        area = Panel("fitness", "series", "Hypervolume", explanation, columns=11, settings=settings)
        return [front.panel(), area, sammon.panel(problem, 6), curves.diversity(problem, 5), individual.panel()]

    @staticmethod
    @kernel
    def start(population: Population, nsga: Struct) -> None:
        nsga.problem.sample(population.genomes)
        score(nsga, population.genomes, population.objectives)
        rate(nsga, population.objectives, population.standings)
        keep_the_best(population, nsga)

    @staticmethod
    @kernel
    def step(population: Population, nsga: Struct) -> None:
        size, standings, sorter = nsga.population, population.standings, nsga.sorter
        for i in range(len(nsga.parents)):
            one, other = below(nsga.rng, size), below(nsga.rng, size)
            nsga.parents[i] = other if standings[other] < standings[one] else one
            note(nsga.trace, MET, nsga.parents[i], one + other - nsga.parents[i])
        for i in range(0, len(nsga.parents), 2):
            mate(nsga, i, population.genomes[nsga.parents[i]], population.genomes[nsga.parents[i + 1]])
        for i in range(size):
            nsga.mutation(nsga.brood[i], nsga.mutation_rate)
            note(nsga.trace, FINISHED, i, nsga.brood[i])
        score(nsga, nsga.brood[:size], nsga.pool_objectives[size:])

        copy(nsga.pool, population.genomes)
        copy(nsga.pool_objectives, population.objectives)
        rate(nsga, nsga.pool_objectives, nsga.pool_standings)
        rank(nsga.pool_standings, nsga.survivors)
        gather(population.genomes, nsga.pool, nsga.survivors)
        gather(population.objectives, nsga.pool_objectives, nsga.survivors)
        for place in range(size):
            was = nsga.survivors[place]
            standings[place] = nsga.pool_standings[was]
            if was < size:
                note(nsga.trace, STAYED, was, place, sorter.fronts[was], sorter.crowding[was])
            else:
                note(nsga.trace, JOINED, was - size, place, sorter.fronts[was], sorter.crowding[was])
        keep_the_best(population, nsga)

    @staticmethod
    @kernel
    def measure(population: Population, nsga: Struct, row: Array) -> None:
        row[0], row[1], row[2] = -nsga.tally.best_cost, population.area, nsga.problem.diversity(population.genomes)

    @staticmethod
    @kernel
    def admit(population: Population, nsga: Struct, newcomer: Array) -> int:
        place = worst_of(population.standings)
        copy(population.genomes[place], newcomer[0])
        score(nsga, newcomer, population.objectives[place : place + 1])
        rate(nsga, population.objectives, population.standings)
        keep_the_best(population, nsga)
        return place

    cards = (
        Card(
            "front",
            "Two goals at once",
            "No single answer is best, so the population spreads out along the front of compromises.",
            {"problem": "zdt3", "stop": {"steps": 250}},
            ("front", 70),
        ),
    )
