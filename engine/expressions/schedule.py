"""Runs programs on a single point, where a loop over points would be all overhead.

The loops go over like operations instead: in a sum of squares, all the squares, and then the additions, level by level.
Every operation has the same arguments as in the interpreter, so the values agree to the bit.
"""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from evoscope.engine.core.arrays import Array, copy
from evoscope.engine.core.compiler import kernel
from evoscope.engine.core.structs import Bound, Struct
from evoscope.engine.expressions import symbols as s
from evoscope.engine.expressions.interpreter import bound_functions
from evoscope.engine.expressions.symbols import Program


@dataclass(frozen=True)
class Schedule:
    """Cells hold the variables, then the constants, then the result of each operation."""

    cells: Array
    firsts: Array  # For each cell, the cells of its arguments.
    seconds: Array
    groups: Array  # Rows of a symbol, its first cell and the cell after its last.
    results: Array  # The cell of each program.


def schedule_of(programs: Program, variables: int) -> Schedule:
    """`programs` may hold several, one after another."""
    given = variables + len(programs.constants)
    levels, stack, operations = [0] * given, [], []
    for symbol in reversed(programs.symbols.tolist()):
        if symbol >= s.FIRST_CONSTANT:
            stack.append(variables + symbol - s.FIRST_CONSTANT)
        elif symbol >= s.FIRST_VARIABLE:
            stack.append(symbol - s.FIRST_VARIABLE)
        else:
            first = stack.pop()
            second = stack.pop() if symbol < s.FIRST_UNARY else first
            stack.append(len(levels))
            levels.append(1 + max(levels[first], levels[second]))
            operations.append((levels[-1], s.MULTIPLY if symbol == s.SQUARE else symbol, stack[-1], first, second))
    operations.sort()
    nodes, firsts, seconds = np.array([(i, 0, 0) for i in range(given)] + [row[2:] for row in operations]).T
    cell_of, groups, end = np.argsort(nodes).astype(np.uint32), [], given
    for (_, symbol), group in groupby(operations, lambda row: row[:2]):
        groups.append((symbol, end, end := end + len(list(group))))
    cells = np.concatenate([np.zeros(variables), programs.constants, np.zeros(len(operations))])
    table = np.array(groups, np.uint32).reshape(-1, 3)
    return Schedule(cells, cell_of[firsts], cell_of[seconds], table, cell_of[stack[::-1]])


@kernel
def _follow(plan: Struct, point: Array) -> None:
    cells, firsts, seconds = plan.cells, plan.firsts, plan.seconds
    copy(cells, point)
    for group in range(len(plan.groups)):
        symbol, start, end = plan.groups[group, 0], plan.groups[group, 1], plan.groups[group, 2]
        out, a, b = cells[start:end], firsts[start:end], seconds[start:end]
        if symbol == s.ADD:
            for k in range(len(out)):
                out[k] = cells[a[k]] + cells[b[k]]
        elif symbol == s.SUBTRACT:
            for k in range(len(out)):
                out[k] = cells[a[k]] - cells[b[k]]
        elif symbol == s.MULTIPLY:
            for k in range(len(out)):
                out[k] = cells[a[k]] * cells[b[k]]
        else:
            for k in range(len(out)):
                plan.a[k], plan.b[k] = cells[a[k]], cells[b[k]]
            plan.apply(symbol, out, plan.a, plan.b)


def new_follower(schedule: Schedule) -> Struct:
    """After `run(point)`, the value of program p is in `cells[results[p]]`."""
    cells, (a, b) = schedule.cells.copy(), np.zeros((2, len(schedule.cells)))
    orders = {"firsts": schedule.firsts, "seconds": schedule.seconds, "groups": schedule.groups}
    plan = Struct(cells=cells, a=a, b=b, apply=bound_functions(len(cells)), **orders)
    return Struct(cells=cells, results=schedule.results, run=Bound(_follow, plan, like=(cells,)))
