"""MAP-Elites."""

from typing import ClassVar

import numpy as np

from evoscope.engine.core.algorithm import MOST_INDIVIDUALS, Card, Optimiser
from evoscope.engine.core.arrays import Array, best_of, clip, copy, fill
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.parameters import parameter
from evoscope.engine.core.problem import POPULATION_COLUMNS, Problem, evaluate, measure_costs
from evoscope.engine.core.random import below, chance, fill_normals, normal, uniform
from evoscope.engine.core.structs import Bound, State, Struct
from evoscope.engine.core.trace import Event, note
from evoscope.engine.core.view import Panel
from evoscope.engine.problems.arm import Arm, reach
from evoscope.engine.views import curves, elites, individual

VARIED = Event(
    "vary",
    "child:index parents:index along genome:genome",
    "Child {child} comes from the elites #{parents}: {along} of the way across, jittered to {genome}.",
)
SCORED = Event("evaluate", "values:cost", "The children's values are {values}.")
WON = Event(
    "place", "child:index place:index value:cost old:cost", "Child {child} takes cell {place}: {value} beats {old}."
)
LOST = Event(
    "place", "loser:index cell:index value:cost old:cost", "Child {loser} loses cell {cell}: {old} beats {value}."
)


class Archive(State):
    genomes: Array  # One for each cell, row by row.
    costs: Array  # Infinite in an empty cell.


@kernel
def halves(box: Struct, genome: Array, behaviour: Array) -> None:
    """The mean of each half of the genes, as shares of their ranges."""
    middle = (len(genome) + 1) // 2
    fill(behaviour, 0.0)
    for j in range(len(genome)):
        share = (genome[j] - box.low[j]) / (box.high[j] - box.low[j]) if box.high[j] > box.low[j] else 0.5
        behaviour[int(j >= middle)] += share / (middle if j < middle else len(genome) - middle)


@inline
def cell_of(search: Struct, genome: Array) -> int:
    search.describe(genome, search.behaviour)
    last = search.cells - 1.0
    column, row = (
        clip(search.behaviour[0] * search.cells, 0.0, last),
        clip(search.behaviour[1] * search.cells, 0.0, last),
    )
    return int(int(row) * search.cells + int(column))


@kernel
def place_children(archive: Archive, search: Struct) -> None:
    for i in range(len(search.brood)):
        cell, cost = cell_of(search, search.brood[i]), search.child_costs[i]
        if cost < archive.costs[cell]:
            note(search.trace, WON, i, cell, cost, archive.costs[cell])
            copy(archive.genomes[cell], search.brood[i])
            archive.costs[cell] = cost
        else:
            note(search.trace, LOST, i, cell, cost, archive.costs[cell])


@inline
def list_elites(archive: Archive, filled: Array) -> int:
    count = 0
    for cell in range(len(archive.costs)):
        filled[count] = cell
        count += archive.costs[cell] < np.inf
    return count


class MapElites(Optimiser):
    """Keeps the best individual of every kind of behaviour, and so maps what is possible as well as what is best.

    Children are made by Vassiliades and Mouret's Iso+LineDD, with a jitter of random length. So that it also optimises
    well in many dimensions, some start from the best elite; with `greed` 0 every elite has the same chance, as in the
    original.

    On `arm` the behaviour is the place of the hand. On any
    other problem it is the mean of the first half of the genes and the mean of the second, which in two dimensions is
    the point itself. In a table of the population each row is a cell, and an empty cell has no value. An individual
    that is added by hand takes its cell, whoever was there.
    """

    name = "map-elites"
    title = "MAP-Elites"
    family = "Programs, fronts and archives"
    citation = "Mouret and Clune (2015)"
    accepts = ("reals",)
    columns = (*POPULATION_COLUMNS[:4], "coverage")
    has_parents = True
    size_parameter = "cells"
    pseudocode: ClassVar = {
        "vary": "for each child: pick two elites, move from one along the line to the other, and jitter",
        "evaluate": "evaluate the children",
        "place": "a child takes the cell of its behaviour if it beats whoever is there",
    }

    population: int = parameter(50, "The number of children in each step.", 1, MOST_INDIVIDUALS, main=True)
    cells: int = parameter(32, "The number of cells along each side of the grid.", 1, 200, main=True)
    jitter: float = parameter(
        0.04, "The longest random step, where each range counts as 1.", 0, 0.5, live=True, main=True
    )
    line: float = parameter(0.3, "The step along the line, as a share of its length.", 0, 2, live=True, main=True)
    greed: float = parameter(0.1, "The share of children that start from the best elite.", 0, 1, live=True, main=True)

    def size(self) -> int:
        return max(self.cells**2, self.population)

    def evaluations_at_start(self) -> int:
        return self.population

    def evaluations_per_step(self) -> int:
        return self.population

    def state(self, context: Context) -> Archive:
        return Archive(genomes=context.space.rows(self.cells**2), costs=np.zeros(self.cells**2))

    def setup(self, context: Context) -> Struct:
        box, behaviour = context.space.data(), np.zeros(2)
        describe = Bound(reach if isinstance(context.problem, Arm) else halves, box, like=(box.low, behaviour))
        return self.wire(
            context,
            box=box,
            jitter=self.jitter / float(np.sqrt(context.space.length)),
            describe=describe,
            behaviour=behaviour,
            filled=np.zeros(self.cells**2 + 1, np.int64),
            parents=np.zeros(2, np.int64),
            brood=context.space.rows(self.population),
            child_costs=np.zeros(self.population),
        )

    def panels(self, problem: Problem) -> list[Panel]:
        coverage = curves.single(
            "coverage", "Coverage", "The share of the cells that hold an elite.", columns=11, top=1
        )
        return [elites.panel(), curves.fitness(problem, 11), coverage, individual.panel()]

    @staticmethod
    @kernel
    def start(archive: Archive, search: Struct) -> None:
        search.problem.sample(archive.genomes)  # Until an elite exists, these stand in as parents.
        fill(archive.costs, np.inf)
        search.problem.sample(search.brood)
        evaluate(search.problem, search.brood, search.child_costs)
        place_children(archive, search)

    @staticmethod
    @kernel
    def step(archive: Archive, search: Struct) -> None:
        count, parents, low, high = list_elites(archive, search.filled), search.parents, search.box.low, search.box.high
        best = best_of(archive.costs)
        fill_normals(search.rng, search.brood)
        for i in range(len(search.brood)):
            for k in range(2):
                parents[k] = search.filled[below(search.rng, count)] if count else below(search.rng, len(archive.costs))
            parents[0] = best if chance(search.rng, search.greed) else parents[0]
            x, y, child = archive.genomes[parents[0]], archive.genomes[parents[1]], search.brood[i]
            along, jitter = search.line * normal(search.rng), search.jitter * uniform(search.rng)
            for j in range(len(child)):
                child[j] = clip(x[j] + along * (y[j] - x[j]) + jitter * (high[j] - low[j]) * child[j], low[j], high[j])
            note(search.trace, VARIED, i, parents, along, child)

        evaluate(search.problem, search.brood, search.child_costs)
        note(search.trace, SCORED, search.child_costs)
        place_children(archive, search)

    @staticmethod
    @kernel
    def measure(archive: Archive, search: Struct, row: Array) -> None:
        row[4] = measure_costs(search.problem, archive.costs, row) / len(archive.costs)

    @staticmethod
    @kernel
    def admit(archive: Archive, search: Struct, newcomer: Array) -> int:
        cell = cell_of(search, newcomer[0])
        copy(archive.genomes[cell], newcomer[0])
        evaluate(search.problem, newcomer, archive.costs[cell : cell + 1])
        return cell

    cards = (
        Card(
            "arm",
            "A map of everything possible",
            "For every spot that a robot's hand can reach, the smoothest arm that reaches it.",
            {"problem": "arm", "stop": {"steps": 1000}},
            ("elites", 150),
            speed=20,
        ),
    )
