"""The curves of a run, in rows that grow coarser so that a billion steps need eleven thousand.

The first 1,024 steps have a row each. After that, each doubling of the step count adds 512 rows. A row holds its last
step, the evaluations by then, and for each column the last value, then the lowest, then the highest.
Only the last row ever changes.
"""

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.compiler import inline
from evoscope.engine.runs.spec import MOST_STEPS

ROWS_PER_DOUBLING = 512
STEP, EVALUATIONS, VALUES = 0, 1, 2


def row_of(step: int) -> int:
    shift = 0
    while step >> shift >= 2 * ROWS_PER_DOUBLING:
        shift += 1
    return shift * ROWS_PER_DOUBLING + (step >> shift)


_row_of = inline(row_of)
MOST_ROWS = row_of(MOST_STEPS) + 1


def new_history(columns: int) -> Array:
    """Rows take memory only once they are written."""
    return np.empty((MOST_ROWS, VALUES + 3 * columns))


@inline
def write_row(history: Array, step: int, evaluations: int, values: Array, new_step: bool) -> None:
    index, count = _row_of(step), len(values)
    row, opens = history[index], new_step and (step == 0 or _row_of(step - 1) != index)
    row[STEP], row[EVALUATIONS] = step, evaluations
    last, low, high = row[VALUES:], row[VALUES + count :], row[VALUES + 2 * count :]
    for c in range(count):
        value = values[c] if abs(values[c]) < np.inf else np.nan
        last[c] = value
        low[c] = value if opens or value < low[c] or np.isnan(low[c]) else low[c]
        high[c] = value if opens or value > high[c] or np.isnan(high[c]) else high[c]


def headings(columns: tuple[str, ...]) -> list[str]:
    return ["step", "evaluations", *columns, *(f"{name}_{end}" for end in ("low", "high") for name in columns)]
