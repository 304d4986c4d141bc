"""Changing a subtree: `apply(op, subtree, branch)` writes its replacement into `branch`, and returns its size."""

from typing import Any, ClassVar

from evoscope.engine.core.arrays import Array, copy
from evoscope.engine.core.compiler import kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.operator import Operator
from evoscope.engine.core.parameters import Json
from evoscope.engine.core.random import below, chance
from evoscope.engine.core.structs import Struct
from evoscope.engine.expressions.symbols import FIRST_CONSTANT, arity
from evoscope.engine.representations.trees import BRANCHING, LAST_CONSTANT, end_of, grow, random_leaf

DEEPEST_BRANCH = 3
TRIES = 8


@kernel
def regrow(op: Struct, branch: Array) -> int:
    return grow(op.space, op.rng, branch, below(op.rng, DEEPEST_BRANCH + 1), BRANCHING)


@kernel
def change_root(op: Struct, subtree: Array, branch: Array) -> int:
    copy(branch, subtree)
    root, functions = subtree[0], op.space.functions
    if root >= FIRST_CONSTANT and chance(op.rng, 0.8):
        nudge = 1 + below(op.rng, 2 << below(op.rng, 7))  # In hundredths; small ones are the likeliest.
        branch[0] = min(root + nudge, LAST_CONSTANT) if chance(op.rng, 0.5) else max(root - nudge, FIRST_CONSTANT)
    for _ in range(TRIES):
        if branch[0] != root:
            break
        other = functions[below(op.rng, len(functions))] if arity(root) else random_leaf(op.space, op.rng)
        branch[0] = other if arity(other) == arity(root) else root
    return len(subtree)


@kernel
def hoist(op: Struct, subtree: Array, branch: Array) -> int:
    root = min(1 + below(op.rng, len(subtree) - 1), len(subtree) - 1)
    part = subtree[root : end_of(subtree, root)]
    copy(branch, part)
    return len(part)


class TreeMutation(Operator):
    members: ClassVar[dict[str, Any]] = {}
    accepts = ("trees",)

    def arguments(self, context: Context) -> tuple[Any, ...]:
        return (context.space.rows(1)[0],) * 2

    def extras(self, context: Context, population: int) -> Json:
        return {"space": context.space.data()}


class Mixed(TreeMutation):
    """Subtree, point or hoist mutation, with chances of 2 : 2 : 1. A leaf is never hoisted."""

    name = "mixed"
    title = "Mixed"

    @staticmethod
    @kernel
    def apply(op: Struct, subtree: Array, branch: Array) -> int:
        kind = below(op.rng, 5 if len(subtree) > 1 else 4)
        if kind < 2:
            return regrow(op, branch)
        return change_root(op, subtree, branch) if kind < 4 else hoist(op, subtree, branch)


class Subtree(TreeMutation):
    """A subtree gives way to a random one, at most three deep."""

    name = "subtree"
    title = "Subtree"

    @staticmethod
    @kernel
    def apply(op: Struct, subtree: Array, branch: Array) -> int:
        return regrow(op, branch)


class Point(TreeMutation):
    """One node becomes another with as many arguments. A constant is usually just nudged."""

    name = "point"
    title = "Point"

    @staticmethod
    @kernel
    def apply(op: Struct, subtree: Array, branch: Array) -> int:
        return change_root(op, subtree, branch)


class Hoist(TreeMutation):
    """A subtree gives way to a part of itself, so trees can only shrink."""

    name = "hoist"
    title = "Hoist"

    @staticmethod
    @kernel
    def apply(op: Struct, subtree: Array, branch: Array) -> int:
        return hoist(op, subtree, branch)
