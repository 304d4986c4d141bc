"""A list of structs of one type, which a kernel can index."""

from collections.abc import Callable, Sequence
from typing import Any

from numba.extending import intrinsic

from evoscope.engine.core.lowering import TABLE
from evoscope.engine.core.structs import Struct


def roster(structs: Sequence[Struct], capacity: int) -> Struct:
    """Filled up with its last member, so that rosters of any length share their callers' machine code."""
    return Struct(**{f"member{i}": structs[min(i, len(structs) - 1)] for i in range(capacity)})


def _member(_: Any, structs: Any, index: Any) -> Any:
    def lower(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.inttoptr(builder.load(builder.gep(values[0], [values[1]])), TABLE)

    kinds = {kind for _, kind in structs.fields.values()}
    return (kinds.pop()(structs, index), lower) if len(kinds) == 1 else None


member: Callable[[Struct, int], Struct] = intrinsic(_member)  # member(roster, index)
