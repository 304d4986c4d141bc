"""Inputs made from the catalogue's descriptions of parameters.

An input's id holds its form, its path in the spec, and the values of other inputs under which it counts.
"""

import json
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, html

from evoscope.frontend.widgets import Json, aria, data

SLIDER_STEPS = 100
ORDER = ["label", "input", "error", "description"]
FORM_CHANGED = """() => {
    const changed = dash_clientside.callback_context.triggered.map(input => input.prop_id);
    import("/assets/js/main.mjs").then(main => main.inputsChanged(changed));
}"""


def field_id(form: Any, path: Any = ALL, when: Any = ALL, role: Any = ALL) -> Json:
    return {"form": form, "path": path, "when": when, "role": role}


def _input(parameter: Json, identity: Json, value: Any, **look: Any) -> Any:
    look |= {"id": identity, "size": "xs"}
    if "choices" in parameter:
        options = [{"value": choice["name"], "label": choice["title"]} for choice in parameter["choices"]]
        return dmc.Select(data=options, value=value, allowDeselect=False, **look)
    # A live change is made on Enter or on leaving, or half a number would enter the journal.
    look |= {"value": "" if value is None else value, "placeholder": parameter.get("blank")}
    look |= {"debounce": identity["form"] != "new"}
    if parameter["type"] == "string":
        return dmc.TextInput(spellCheck=False, autoComplete="off", **look)
    whole = parameter["type"] == "integer"
    return dmc.NumberInput(allowDecimal=not whole, hideControls=True, allowedDecimalSeparators=[".", ","], **look)


def _field(form: str, path: str, parameter: Json, value: Any, when: Json) -> Any:
    identity = field_id(form, path, json.dumps(when, sort_keys=True), "input")
    look: Json = {"label": parameter["title"], "description": parameter.get("description")}
    fixed = form == "knobs" and not parameter.get("live")
    parts = [_input(parameter, identity, value, disabled=fixed, inputWrapperOrder=ORDER, **look)]
    low, high = parameter.get("minimum", 0), parameter.get("maximum", 0)
    if form == "knobs" and not fixed and parameter["type"] == "number" and "blank" not in parameter and high > low:
        slider: Json = {"min": low, "max": high, "step": (high - low) / SLIDER_STEPS, "thumbLabel": parameter["title"]}
        parts.append(dmc.Slider(id=identity | {"role": "slider"}, value=value, size="sm", **slider))
    kind = "choice" if "choices" in parameter else "number"
    return html.Div(
        parts,
        className=f"field {kind}",
        title=parameter.get("description"),
        **data(of=form, inputs=[part.id for part in parts]),
    )


def fields(
    form: str,
    prefix: str,
    parameters: list[Json],
    values: Json,
    representation: str | None = None,
    when: Json | None = None,
) -> list[Any]:
    """Operators that do not fit the representation are not offered."""
    made, when = [], when or {}
    for parameter in parameters:
        path, value = f"{prefix}{parameter['name']}", values.get(parameter["name"], parameter.get("default"))
        needs = when | {f"{prefix}{name}": wanted for name, wanted in parameter.get("when", {}).items()}
        if parameter["type"] != "operator":
            made.append(_field(form, path, parameter, value, needs))
            continue
        value = value or parameter["default"]
        choices = [c for c in parameter["choices"] if not c["accepts"] or representation in c["accepts"]]
        made.append(_field(form, f"{path}.name", parameter | {"choices": choices}, value["name"], needs))
        for choice in choices:
            own, chosen = value if choice["name"] == value["name"] else {}, needs | {path: choice["name"]}
            made += fields(form, f"{path}.", choice["parameters"], own, representation, chosen)
    return made


def option(parameter: Json, value: Any) -> Any:
    """A viewer's own setting, small enough for a panel's heading."""
    identity = field_id("options", parameter["name"], "{}", "input")
    label = None if parameter["type"] == "string" else parameter["title"]
    control = _input(parameter, identity, value, label=label, **aria(label=parameter["title"]))
    return html.Div(
        control,
        className=f"option {parameter['type']}",
        title=parameter["description"],
        **data(of="options", inputs=[identity]),
    )


def add_callbacks(app: Dash, _: Json) -> None:
    app.clientside_callback(FORM_CHANGED, Input(field_id(ALL), "value"), prevent_initial_call=True)
