"""Calling one operator, outside any run."""

from evoscope.engine.core.context import Context


def bound(operator, problem, population=2, seed=0):
    return operator.bind(Context(problem, seed), population)
