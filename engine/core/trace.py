"""What a step did, written down as it happens. The buffer is normally off, and then a note costs one comparison."""

import zlib
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.compiler import kernel
from evoscope.engine.core.structs import Struct

Figure = Literal["", "wheel", "genomes", "arrows"]
NUMBER = -1  # Stands in the buffer before a single number, where an array has its length.


class Event(int):
    """A kind of note. Kernels see it as a number.

    `line` labels the line of pseudo-code. `fields` names the values, as `name` or `name:kind`, where the kind is
    `int`, `index` (shown from 1), `cost`, `genome`, or an `arrow` and their `result`.
    `sentence` is a format string over the fields.
    Notes that are a `detail` are gathered into lists, and told as part of the next note that is not.
    """

    known: ClassVar[dict[int, "Event"]] = {}
    line: str
    fields: dict[str, str]
    sentence: str
    figure: Figure
    detail: bool

    def __new__(cls, line: str, fields: str, sentence: str, figure: Figure = "", detail: bool = False) -> Self:
        event = super().__new__(cls, zlib.crc32(f"{line} {fields} {sentence}".encode()))
        event.line, event.sentence, event.figure, event.detail = line, sentence, figure, detail
        event.fields = {name: kind for name, _, kind in (field.partition(":") for field in fields.split())}
        cls.known[event] = event
        return event

    def __reduce__(self) -> tuple[Any, ...]:
        return int, (int(self),)


def new_trace(capacity: int = 0) -> Struct:
    """`used` goes on counting past the capacity, which shows that notes were dropped."""
    return Struct(on=capacity > 0, used=0, buffer=np.empty(capacity))


@kernel
def _put(trace: Struct, number: float) -> None:
    if trace.used < len(trace.buffer):
        trace.buffer[trace.used] = number
    trace.used += 1


def _put_event(trace: Struct, event: float) -> None:
    _put(trace, event)


def _put_number(trace: Struct, number: float) -> None:
    _put(trace, float(NUMBER))
    _put(trace, number)


def _put_array(trace: Struct, array: Array) -> None:
    _put(trace, float(len(array)))
    for i in range(len(array)):
        _put(trace, float(array[i]))


def _note(_: Any, trace: Any, *values: Any) -> Any:
    def lower(context: Any, builder: Any, call: Any, arguments: Any) -> None:
        on = context.get_getattr(trace, "on")(context, builder, trace, arguments[0], "on")
        with builder.if_then(cgutils.is_true(builder, on), likely=False):
            pairs = zip(call.args[1], cgutils.unpack_tuple(builder, arguments[1]), strict=True)
            for place, (kind, value) in enumerate(pairs):
                put: Any = _put_array
                if not isinstance(kind, types.Array):
                    put = _put_number if place else _put_event
                    kind, value = types.float64, context.cast(builder, value, kind, types.float64)
                context.compile_internal(builder, put, types.none(trace, kind), [arguments[0], value])

    return types.none(trace, types.StarArgTuple.from_types(values)), lower


note: Callable[..., None] = intrinsic(_note)  # note(trace, EVENT, number or row, ...)


def _read(trace: Struct) -> Iterator[tuple[Event, dict[str, Any]]]:
    buffer, place = trace.buffer[: trace.used], 0
    while place < len(buffer):
        event, values = Event.known[int(buffer[place])], {}
        place += 1
        for name in event.fields:
            length, start = int(buffer[place]), place + 1
            place = start + abs(length)
            values[name] = float(buffer[start]) if length == NUMBER else buffer[start:place].copy()
        yield event, values


class Note(NamedTuple):
    events: list[Event]  # The details, then the event itself.
    values: dict[str, Any]


def read_notes(trace: Struct) -> Iterator[Note]:
    pending = Note([], {})
    for event, values in _read(trace):
        if event not in pending.events:
            pending.events.append(event)
        if event.detail:
            for name, value in values.items():
                pending.values.setdefault(name, []).append(value)
        else:
            yield Note(pending.events, pending.values | values)
            pending = Note([], {})
