from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoscope.engine import Refusal, Run
from evoscope.engine.analyses.schemata import Schema, parse_schemata
from evoscope.engine.runs.past import Cursor
from evoscope.engine.views.schemata import SchemaCounts, SchemaOptions

from support.registry import CARDS


def test_the_lectures_schemata():
    assert (Schema("****00*111****").order, Schema("****00*111****").defining_length) == (5, 5)
    even, clustered = Schema("***1" * 8 + "***"), Schema("***111*1" + "*" * 19 + "1*111***")
    assert [even.survival(k) for k in (1, 2, 3)] == [Fraction(3, 17), Fraction(19, 187), Fraction(1, 22)]
    assert [clustered.survival(k) for k in (1, 2, 3)] == [Fraction(3, 17), Fraction(69, 187), Fraction(293, 1496)]
    assert even.uniform_survival(0.5) == 2**-7


@given(st.text("01*", min_size=2, max_size=11), st.integers(1, 4))
def test_survival_agrees_with_listing_every_set_of_cuts(pattern, cuts):
    schema, cuts = Schema(pattern), min(cuts, len(pattern) - 1)
    sides = [
        np.searchsorted(places, schema.places, "right") % 2 for places in combinations(range(1, len(pattern)), cuts)
    ]
    assert schema.survival(cuts) == Fraction(sum(len(set(side)) <= 1 for side in sides), len(sides))


def test_the_bound_on_a_worked_population():
    population = np.array([[0, 1, 1, 0, 1], [1, 1, 0, 0, 0], [0, 1, 0, 0, 0], [1, 0, 0, 1, 1]], np.uint8)
    values = np.array([169.0, 576, 64, 361])
    bounds = [s.theorem_bound(s.carriers(population), values, 1, 0) for s in parse_schemata("1 *10 1***0", 5)]
    assert bounds == pytest.approx([2 * 468.5 / 292.5, 2 * 320 / 292.5 * 0.75, 0])


def picture(run):
    return SchemaCounts(SchemaOptions()).draw(Cursor().moment(run.past()))


def test_the_gallerys_card_obeys_the_theorem_on_average():
    run = Run(CARDS["ga-schemata"]["spec"]).advance(6)
    shown = picture(run)
    blocks = [Schema(pattern) for pattern in run.spec.problem.blocks()]
    futures = [run.fork(seed=seed).advance(1).arrays["genomes"] for seed in range(300)]
    assert shown["warning"] == ""
    for block, counts, bounds in zip(blocks, shown["traces"][::2], shown["traces"][1::2], strict=True):
        assert counts["y"].tolist() == [block.carriers(run.fork(step).arrays["genomes"]).sum() for step in range(7)]
        next_counts = [block.carriers(genomes).sum() for genomes in futures]
        assert np.mean(next_counts) + 3 * np.std(next_counts) / np.sqrt(300) >= bounds["y"][-1]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"selection": "tournament"}, "proportional selection"),
        ({"selection": {"scaling": "window"}}, "unscaled"),
        ({"crossover": {"cuts": 2}}, "one cut"),
        ({"elite": 1}, "no elite"),
        ({"replacement": "steady-state"}, "whole generations"),
    ],
)
def test_a_broken_assumption_is_named(change, named):
    assert named in picture(Run(CARDS["ga-schemata"]["spec"]).change(**change))["warning"]


@pytest.mark.parametrize(
    ("text", "cause"), [("1*2", "'2' at place 3"), ("1 ******", "schema 2 has 6"), ("1 " * 13, "12")]
)
def test_a_bad_schema_is_refused(text, cause):
    with pytest.raises(Refusal, match=cause):
        parse_schemata(text, 5)
