"""Where a shared link leads. It waits for a click, or any web page could start runs by linking here."""

from typing import Any

from dash import html

from evoscope.frontend.widgets import button, data, top_bar


def layout(**_: str) -> Any:
    parts = [
        html.H1("A shared run"),
        html.P("This link holds a run's settings, its edits and a step. Opening it makes the same run here."),
        html.Pre(**data(field="recipe")),
        button("Open the run", "replay", "play", "filled"),
    ]
    return html.Div([top_bar(), html.Main(parts, className="sheet")], key="open", **data(page="open"))
