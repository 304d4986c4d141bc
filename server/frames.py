"""The stream's bytes. docs/stream.md describes them."""

import json
from dataclasses import dataclass

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.parameters import Json
from evoscope.engine.formats.arrays import pack


@dataclass(frozen=True, eq=False)
class Part:
    """Encoded once, for every viewer. A frame is some parts end to end."""

    content: Json
    data: bytes


def encode(name: str, content: Json, step: int | None = None) -> Part:
    arrays: dict[str, Array] = {}

    def set_aside(array: Array) -> Json:
        arrays[key := str(len(arrays))] = array
        return {"$": key}

    text = json.dumps({"name": name, "step": step, "content": content}, default=set_aside, allow_nan=False)
    packed = pack(arrays, {"part": text})
    return Part(content, len(packed).to_bytes(8, "little") + packed + bytes(-len(packed) % 8))
