"""The one loop that steps every algorithm."""

import numpy as np

from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.structs import Struct
from evoscope.engine.runs.history import write_row
from evoscope.engine.runs.spec import MOST_STEPS, Spec, Stop

RULES = (None, "target", "steps", "evaluations", "stall", "diversity")
NEVER = 2**62


def stop_rules(spec: Spec, stop: Stop) -> Struct:
    columns = spec.algorithm.columns
    return Struct(
        target_cost=-np.inf if stop.target is None or spec.problem is None else spec.problem.sign * stop.target,
        steps=MOST_STEPS if stop.steps is None else stop.steps,
        evaluations=stop.evaluations or NEVER,
        stall=stop.stall or NEVER,
        diversity=-np.inf if stop.diversity is None else stop.diversity,
        diversity_column=columns.index("diversity") if "diversity" in columns else 0,
    )


@inline
def rule_met(driver: Struct, rules: Struct) -> int:
    """A place in RULES."""
    tally = driver.tally
    if tally.best_cost <= rules.target_cost:
        return 1
    if tally.step >= rules.steps:
        return 2
    if tally.evaluations + driver.evaluations_per_step > rules.evaluations:
        return 3
    if tally.step - tally.improved_at >= rules.stall:
        return 4
    return 5 if driver.measures[rules.diversity_column] <= rules.diversity else 0


@kernel
def record(driver: Struct, new_step: int) -> None:
    driver.measure(driver.measures)
    write_row(driver.history, driver.tally.step, driver.tally.evaluations, driver.measures, new_step != 0)


@kernel
def drive(driver: Struct, rules: Struct, steps: int) -> int:
    """Take up to `steps` steps, and say which rule is met afterwards."""
    for _ in range(steps):
        if rule_met(driver, rules):
            break
        driver.tally.step += 1
        driver.step()
        record(driver, np.int64(1))  # type: ignore[arg-type]
    return rule_met(driver, rules)
