"""An evolution strategy's variation, for a whole brood at once: points, their step sizes and their angles."""

import numpy as np

from evoscope.engine.core.arrays import Array, clip, fill, flat
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.maths import cos_turns, exp, sin_turns
from evoscope.engine.core.random import Rng, draw, fill_normals
from evoscope.engine.core.structs import Struct
from evoscope.engine.core.trace import Event, note
from evoscope.engine.core.vectors import add_scaled
from evoscope.engine.operators.step_sizes import mirrored

NONE, DISCRETE, INTERMEDIATE = range(3)
RECOMBINATIONS = {"none": NONE, "discrete": DISCRETE, "intermediate": INTERMEDIATE}
ANGLE_STEP = 5 / 360
RULE_FACTOR = 0.9

RULED = Event(
    "rule", "succeeded:int tried:int old new", "{succeeded} of {tried} succeeded: σ goes from {old} to {new}."
)


@kernel
def recombine(rng: Rng, kind: int, couples: Array, parents: Array, children: Array) -> None:
    for i in range(len(children) if children.size else 0):
        child, mother, father = children[i], parents[couples[i, 0]], parents[couples[i, 1 if kind != NONE else 0]]
        if kind == DISCRETE:
            for first in range(0, len(child), 64):
                coins, genes, hers, his = draw(rng), child[first : first + 64], mother[first:], father[first:]
                for j in range(len(genes)):
                    heads, tails = hers[j], his[j]
                    genes[j] = heads if (coins >> np.uint64(j)) & np.uint64(1) else tails
        else:
            for j in range(len(child)):
                child[j] = 0.5 * mother[j] + 0.5 * father[j]


@kernel
def mutate_strategies(es: Struct, steps: Array, angles: Array) -> None:
    """σᵢ = σᵢ exp(τ₀ N + τ Nᵢ), where N is shared by all of a child's step sizes."""
    count, own_rate, shortest, longest = steps.shape[1], es.own_rate, es.shortest, es.longest
    sigmas, exponents = flat(steps), es.normals[: steps.size]
    fill_normals(es.rng, es.shared_normals)
    fill_normals(es.rng, exponents)
    for i in range(len(steps)):
        own, shared = exponents[i * count : (i + 1) * count], es.shared_rate * es.shared_normals[i]
        for j in range(len(own)):
            own[j] = shared + own_rate * own[j]
    for k in range(len(sigmas)):
        sigmas[k] = clip(sigmas[k] * exp(exponents[k]), shortest, longest)
    fill_normals(es.rng, es.normals[: angles.size])
    add_scaled(flat(angles), ANGLE_STEP, es.normals[: angles.size])


@inline
def _turn_in_plane(vector: Array, p: int, q: int, angle: float) -> None:
    sine, cosine = sin_turns(angle), cos_turns(angle)
    vector[p], vector[q] = cosine * vector[p] - sine * vector[q], sine * vector[p] + cosine * vector[q]


@kernel
def turn(vector: Array, angles: Array) -> None:
    """Multiply by R, which rotates in the plane of each pair of variables in turn."""
    k = 0
    for p in range(len(vector)):
        for q in range(p + 1, len(vector)):
            _turn_in_plane(vector, p, q, angles[k])
            k += 1


@kernel
def turn_back(vectors: Array, angles: Array) -> None:
    """Multiply each individual's vectors by its Rᵀ, which makes unit vectors into rows of R."""
    for i in range(len(angles) if angles.size else 0):
        for row in range(vectors.shape[1]):
            k = angles.shape[1]
            for p in range(vectors.shape[2] - 1, -1, -1):
                for q in range(vectors.shape[2] - 1, p, -1):
                    k -= 1
                    _turn_in_plane(vectors[i, row], p, q, -angles[i, k])


@kernel
def mutate_points(es: Struct, points: Array, steps: Array, angles: Array) -> None:
    n, shares, low, high = points.shape[1], es.shares, es.low, es.high
    moves, sigmas = es.normals[: points.size], flat(steps)
    fill_normals(es.rng, moves)
    if len(sigmas) == len(moves):
        for k in range(len(moves)):
            moves[k] *= sigmas[k]
    for i in range(len(points)):
        x, move, single = points[i], moves[i * n : (i + 1) * n], sigmas[i] if len(sigmas) < len(moves) else 1.0
        if angles.size:
            turn(move, angles[i])
        strays = 0
        for j in range(len(x)):
            x[j] += single * shares[j] * move[j]
            strays += not (low[j] <= x[j]) & (x[j] <= high[j])
        for j in range(len(x) if strays else 0):
            x[j] = mirrored(x[j], low[j], high[j])[0]


@kernel
def apply_one_fifth_rule(es: Struct, steps: Array, succeeded: float, tried: float) -> None:
    old = steps[0, 0]
    new = old * RULE_FACTOR if 5 * succeeded < tried else old / RULE_FACTOR if 5 * succeeded > tried else old
    fill(steps, clip(new, es.shortest, es.longest))
    note(es.trace, RULED, succeeded, tried, old, steps[0, 0])
