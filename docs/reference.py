"""Writes docs/catalogue.md from the declarations in the engine: `make reference`."""

import inspect
import json
from pathlib import Path

from evoscope.engine.core.algorithm import Algorithm
from evoscope.engine.core.problem import Problem
from evoscope.engine.runs.catalogue import catalogue, describe_parameters

PAGE = Path(__file__).with_name("catalogue.md")
OPENING = """# Catalogue

Every algorithm, problem, operator, stop rule and study. `make reference` writes this page from the code.

A parameter marked *live* can change during a run. An operator is given by its name, as in `"selection": "roulette"`,
or with parameters, as in `"selection": {"name": "tournament", "size": 4}`. An operator that is left out is the usual
one for the problem's kind of genome.
"""


def cell(text: object) -> str:
    return str(text).replace("|", "\\|").replace("*", "\\*").replace("<", "&lt;")


def allowed(parameter: dict) -> str:
    if "choices" in parameter:
        return ", ".join(f"`{choice['name']}`" for choice in parameter["choices"])
    low, high = (f"{parameter[end]:g}" if end in parameter else "" for end in ("minimum", "maximum"))
    return f"{low} to {high}" if low and high else f"from {low}" if low else parameter["type"] or ""


def table(parameters: list[dict]) -> list[str]:
    rows = ["| Parameter | Default | Allowed | Meaning |", "|---|---|---|---|"]
    for parameter in parameters:
        default = parameter.get("default")
        default = default["name"] if parameter["type"] == "operator" else default
        shown = parameter.get("blank", "none") if default is None else f"`{json.dumps(default, ensure_ascii=False)}`"
        name = f"`{parameter['name']}`{' *live*' if parameter.get('live') else ''}"
        rows.append(f"| {name} | {shown} | {allowed(parameter)} | {cell(parameter.get('description', ''))} |")
    return [*rows, ""] if parameters else []


def described(component: type) -> str:
    return inspect.cleandoc(component.__doc__ or "")


def algorithms(entries: list[dict]) -> list[str]:
    lines = ["## Algorithms", ""]
    for entry in entries:
        kinds = ", ".join(entry["accepts"]) or ("any" if entry["solves"] else "none; it is a simulation")
        lines += [f"### `{entry['name']}`: {entry['title']}", "", described(Algorithm.members[entry["name"]]), ""]
        lines += [f"Genomes: {kinds}. After {entry['citation']}.", "", *table(entry["parameters"])]
    return lines


def problems(entries: list[dict]) -> list[str]:
    """A parameter that several problems share stands once, with the first that has it."""
    lines, first_with = ["## Problems", ""], {}
    for entry in entries:
        owners = {p["name"]: first_with.setdefault(json.dumps(p), entry["name"]) for p in entry["parameters"]}
        lines += [f"### `{entry['name']}`: {entry['title']}", "", described(Problem.members[entry["name"]]), ""]
        facts = f"Genomes: {entry['representation']}. Direction: {entry['direction']}."
        for owner in dict.fromkeys(owner for owner in owners.values() if owner != entry["name"]):
            facts += f" As `{owner}`: {', '.join(f'`{name}`' for name in owners if owners[name] == owner)}."
        lines += [facts, "", *table([p for p in entry["parameters"] if owners[p["name"]] == entry["name"]])]
    return lines


def operators() -> list[str]:
    fields = (field for algorithm in Algorithm.members.values() for field in algorithm.model_fields.items())
    families = {
        id(field.default.members): (slot, field.default) for slot, field in fields if hasattr(field.default, "members")
    }
    lines = ["## Operators", ""]
    for slot, default in families.values():
        for name, operator in default.members.items():
            kinds = f" For {', '.join(operator.accepts)}." if operator.accepts else ""
            lines += [
                f"### `{slot}`: `{name}`",
                "",
                described(operator) + kinds,
                "",
                *table(describe_parameters(operator)),
            ]
    return lines


def studies(entries: list[dict]) -> list[str]:
    lines = ["## Studies", ""]
    for entry in entries:
        lines += [
            f"### `{entry['name']}`: {entry['title']}",
            "",
            "\n\n".join(entry["text"]),
            "",
            *table(entry["parameters"]),
        ]
    return lines


def page() -> str:
    entries = catalogue()
    stop = ["## Stop rules", "", "The first rule that is met ends the run.", "", *table(entries["stop"])]
    return "\n".join(
        [
            OPENING,
            *algorithms(entries["algorithms"]),
            *problems(entries["problems"]),
            *operators(),
            *stop,
            *studies(entries["studies"]),
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
