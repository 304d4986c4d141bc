"""The pieces from which charts are built."""

from evoscope.engine.core.parameters import Json


def chart(x: str | Json, y: str | Json, traces: list[Json], **fields: object) -> Json:
    """An axis is its title, or `{title, range, log, ticks}`."""
    x, y = ({"title": axis} if isinstance(axis, str) else axis for axis in (x, y))
    return {"x": x, "y": y, "traces": traces, **fields}


def columns_against(rows: list[Json], x: str, *columns: str) -> list[Json]:
    """A line for each column that has any value. Published figures are dots."""
    return [
        {"x": [row[x] for row in rows], "y": [row[name] for row in rows], "colour": colour, "markers": True}
        | ({"name": "published", "scatter": True} if name.startswith("published") else {"name": name.replace("_", " ")})
        for colour, name in enumerate(columns)
        if any(row[name] is not None for row in rows)
    ]
