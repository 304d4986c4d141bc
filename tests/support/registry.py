"""Specs that between them use every algorithm, problem and operator. Whatever is registered joins the tests."""

from evoscope.engine import Refusal, Spec
from evoscope.engine.runs.catalogue import catalogue
from evoscope.server.warming import specs_to_warm

CATALOGUE = catalogue()
EXAMPLES = {entry["name"]: entry["example"] for entry in CATALOGUE["algorithms"]}
CARDS = {card["name"]: card for entry in CATALOGUE["algorithms"] for card in entry["cards"]}


def _all_specs():
    specs = {}
    for given in specs_to_warm(CATALOGUE):
        try:
            spec = Spec.parse(given).but(stop={})
        except Refusal:
            continue
        parts = [spec.algorithm, *filter(None, [spec.problem]), *spec.algorithm.operators().values()]
        name = "/".join(part.name for part in parts)
        if spec.dump() not in specs.values():
            specs[f"{name}#{len(specs)}" if name in specs else name] = spec.dump()
    return specs


SPECS = _all_specs()
