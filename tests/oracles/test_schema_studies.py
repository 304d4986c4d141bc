"""The studies of schemata, against enumeration and worked examples."""

from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import mannwhitneyu

from evoscope.engine import Refusal, Run, Study
from evoscope.engine.analyses.schemata import Schema, grid_survival, parity_chances
from evoscope.engine.core.files import DataFile, among
from evoscope.engine.core.lineage import CROSSED, crossed_sources
from evoscope.engine.core.trace import read_notes
from evoscope.engine.problems.bisection import Bisection
from evoscope.engine.problems.counting import RoyalRoad
from evoscope.engine.problems.tiles import Tiles
from evoscope.engine.readers.metis import Graph
from evoscope.engine.runs.past import Cursor
from evoscope.engine.studies.c_schemata import random_gaps
from evoscope.engine.studies.gene_reordering import ORDERS, Reordered, visiting_order
from evoscope.engine.studies.royal_road import Journey

H1, H2 = "***#***#***#***#***#***#***#***#***", "***###*#*******************#*###***"
QUICK = settings(max_examples=60, deadline=None, derandomize=True)


def study(name, **given):
    return Study.named(name, given).result()


def share_surviving(places, cut_sets):
    verdicts = [len({sum(cut <= place for cut in cuts) % 2 for place in places}) < 2 for cuts in cut_sets]
    return Fraction(sum(verdicts), len(verdicts))


@pytest.mark.parametrize(
    ("schema", "cuts", "exact", "approximate"),
    [(H1, 1, 3 / 17, 0.17647), (H2, 1, 3 / 17, 0.17647), (H1, 2, 19 / 187, 0.12803), (H2, 2, 69 / 187, 0.38754)],
)
def test_the_two_schemata_of_the_lecture(schema, cuts, exact, approximate):
    (row,) = study("schema-survival", schema=schema, cuts=cuts).rows
    assert row["exact"] == exact
    assert row["approximate"] == pytest.approx(approximate, abs=5e-6)
    assert row["simulated"] == pytest.approx(exact, abs=0.005)
    assert all(isinstance(value, int | float) for value in row.values())


@QUICK
@given(st.text("*#", min_size=2, max_size=9), st.integers(1, 4))
def test_the_formulas_agree_with_enumeration(pattern, cuts):
    schema, gaps, cuts = Schema(pattern), range(1, len(pattern)), min(cuts, len(pattern) - 1)
    distinct = share_surviving(schema.places, combinations(gaps, cuts))
    assert schema.survival(cuts) == distinct
    assert parity_chances(np.diff(schema.places)[None], len(gaps), cuts)[0, cuts] == pytest.approx(distinct)
    assert schema.approximate_survival(cuts) == pytest.approx(
        share_surviving(schema.places, product(gaps, repeat=cuts))
    )


def test_uniform_crossover_survives_as_its_formula_says():
    for row in study("schema-survival", schema="1*0**1", cuts=1).details["uniform_crossover"]:
        assert row["simulated"] == pytest.approx(row["p0"] ** 3 + (1 - row["p0"]) ** 3, abs=0.005)


@QUICK
@given(st.sets(st.tuples(st.integers(0, 4), st.integers(0, 3)), min_size=1, max_size=6), st.integers(1, 5))
def test_survival_on_a_grid_agrees_with_enumeration(cells, count):
    lines = [(0, x) for x in range(1, 5)] + [(1, y) for y in range(1, 4)]
    verdicts = [
        len({sum(cell[side] >= at for side, at in chosen) % 2 for cell in cells}) == 1
        for chosen in combinations(lines, count)
    ]
    assert grid_survival(np.array(sorted(cells)), 5, 4, count)[count] == pytest.approx(np.mean(verdicts))


def test_the_grid_of_the_lecture_and_the_operator():
    rows = study("grid-schemata", crossings=60_000).rows
    assert rows[0]["exact"] == pytest.approx(23 / 50)
    assert [row["simulated"] for row in rows] == pytest.approx([row["exact"] for row in rows], abs=0.01)


def test_too_scattered_a_schema_is_only_simulated():
    (row,) = study("grid-schemata", cells=" ".join(f"{i},{i}" for i in range(1, 14)), lines=1).rows
    assert (row["exact"], row["simulated"]) == (None, pytest.approx(26 / 50, abs=0.02))


def test_the_notes_of_cut_lines_tell_what_it_did():
    algorithm = {"name": "ga", "population": 20, "crossover": {"name": "cut-lines", "lines": 3}}
    run = Run({"problem": {"name": "onemax", "bits": 24}, "algorithm": algorithm}).advance(1)
    trace = Cursor(trace_capacity=100_000).traced_step(run.past(), 1)[0].context.trace
    crossings = [values for events, values in read_notes(trace) if events[-1] == CROSSED]
    assert crossings
    for crossed in crossings:
        columns, rows = crossed.get("columns", []), crossed.get("rows", [])
        board = [(sum(x >= c for c in columns) + sum(y >= r for r in rows)) % 2 for y in range(4) for x in range(6)]
        assert len(columns) + len(rows) == 3
        assert crossed_sources(crossed)[0].tolist() == board
        assert (crossed["daughter"] == np.where(board, crossed["father"], crossed["mother"])).all()
        assert (crossed["son"] == np.where(board, crossed["mother"], crossed["father"])).all()


def test_tiles_score_as_traps():
    grid = np.array([[1, 1, 0, 0], [1, 1, 0, 0], [1, 0, 1, 1], [0, 0, 1, 0]], np.uint8)
    assert Tiles(tiles=2).score(grid.reshape(1, -1))[0] == 4 + 3 + 2 + 0
    assert Tiles(tiles=2).blocks()[0] == "11**11**********"


def test_a_cut_line_pays_on_tiles():
    def bests(crossover):
        spec = {"problem": "tiles", "algorithm": {"name": "ga", "population": 400, "crossover": crossover}}
        return [Run(spec | {"seed": seed}).advance(100).best for seed in range(11)]

    lines, points = bests({"name": "cut-lines", "lines": 1}), bests({"name": "k-point", "cuts": 1})
    assert mannwhitneyu(lines, points, alternative="greater").pvalue < 0.01


@pytest.mark.parametrize(("cuts", "survives"), [([1], 1), ([2], 0), ([2, 3], 1), ([3, 5], 0), ([4, 6], 1)])
def test_the_explorer(cuts, survives):
    report = study("schema-explorer", schema="*1*0***", cuts=cuts)
    assert report.rows[0].items() >= {"order": 2, "defining_length": 2, "genomes": 32, "survives": survives}.items()


def test_the_region_of_a_schema():
    pictures = study("schema-explorer", schema="**1*1").pictures
    assert pictures["region"]["layers"][-1]["xy"][:, 0].tolist() == [5, 7, 13, 15, 21, 23, 29, 31]
    assert pictures["cube"]["note"] == "**1 is a face"


def test_clustered_schemata_agree_with_all_of_their_degree():
    patterns = ["".join(p) for p in product("*#", repeat=11) if p.count("#") == 4]
    table = study("c-schemata", length=11, order=4, degree=2, cuts=2, samples=2000).details["degrees"]
    for row in table:
        own = [p for p in patterns if len(p.replace("*", " ").split()) == row["degree"]]
        assert row["mean_survival"] == pytest.approx(np.mean([float(Schema(p).survival(2)) for p in own]), abs=0.01)
    gaps = random_gaps(np.random.default_rng(1), 30, 5, 100)
    assert (gaps.sum(axis=1) == 30).all()
    assert gaps[:, :-1].min() == 1


def test_searches_visit_every_part_of_a_graph():
    graph = Graph(7, np.array([[0, 0, 2, 3, 1], [2, 3, 4, 5, 6]], np.uint16))
    assert visiting_order(graph, depth_first=False) == [0, 2, 3, 4, 5, 1, 6]
    assert visiting_order(graph, depth_first=True) == [0, 2, 4, 3, 5, 1, 6]


def test_reordering_changes_no_cut():
    sides = np.random.default_rng(1).integers(2, size=(20, 150), dtype=np.uint8)
    for order in ORDERS[1:]:
        genomes = np.ascontiguousarray(sides[:, visiting_order(Bisection().graph(), order == "depth first")])
        assert (Reordered(order=order).score(genomes) == Bisection().score(sides)).all()


def test_reordering_shortens_schemata_and_helps_the_ga():
    given, *others, _ = study("gene-reordering", vertices=250, steps=150, runs=12).rows
    assert given["defining_length"] == pytest.approx(251 / 3, rel=0.1)
    for row in others:
        assert row["defining_length"] < given["defining_length"] / 3
        assert row["cut"] < given["cut"]


def test_redraws_have_the_exact_expectation_where_nothing_breaks():
    algorithm = {"name": "ga", "selection": "roulette", "crossover_rate": 0, "mutation_rate": 0, "elite": 0}
    spec = {"problem": {"name": "x-squared", "bits": 8}, "algorithm": algorithm}
    genomes = Run(spec).advance(1).arrays["genomes"]
    squares = (genomes @ 2 ** np.arange(7, -1, -1)) ** 2
    report = study("schema-theorem", run={"spec": spec, "step": 1}, schemata="*1 **0")
    for row, carried in zip(report.rows, (genomes[:, 1] == 1, genomes[:, 2] == 0), strict=True):
        assert (row["now"], row["bound"]) == (
            carried.sum(),
            pytest.approx(100 * squares[carried].sum() / squares.sum()),
        )
        assert row["mean"] == pytest.approx(row["bound"], abs=4 * row["error"])
        assert 0.3 < row["below"] < 0.7


def test_the_theorem_holds_by_default_and_fails_without_its_assumptions():
    report = study("schema-theorem")
    assert "no mean is below" in report.remark
    assert "assumes" not in report.remark
    spec = {"problem": "onemax", "algorithm": {"name": "ga", "selection": {"name": "tournament", "size": 8}}}
    remark = study("schema-theorem", run={"spec": spec}, schemata="0 *0 **0 ***0 1 *1 **1 ***1").remark
    assert "the mean is below the bound" in remark
    assert "assumes unscaled proportional selection" in remark


def test_the_theorem_is_tested_on_the_run_itself_with_its_edits_and_files():
    file = DataFile.of("path.graph", b"6 5\n2\n1 3\n2 4\n3 5\n4 6\n5\n")
    run = Run({"problem": {"name": "bisection", "file": file}, "algorithm": "ga", "stop": {"steps": 5}})
    run.advance(2).change(mutation_rate=0.4).advance(3).add("111000")
    settings = {"run": run.past().recipe(5).dump(), "schemata": "11", "redraws": 10}
    report = Study.named("schema-theorem", settings, among([file])).result()
    now, following = (r.arrays["genomes"][:, :2].all(axis=1).sum() for r in (run, run.fork().stop_at({}).advance(1)))
    assert report.rows[0]["now"] == now
    assert report.pictures["counts"]["layers"][-1]["xy"][0, 0] == following
    with pytest.raises(Refusal, match="there is no file"):
        Study.named("schema-theorem", settings)


def test_a_block_is_lost_returns_and_takes_a_zero_along():
    journey = Journey(RoyalRoad(block_count=2, block_bits=2))
    for population in ("1110 0001 0001 0001", "0001 0001 0001 0001", "0001 1110 0001 0001", "1110 1110 1110 0001"):
        journey.watch(np.array([list(genome) for genome in population.split()], np.uint8))
    assert (journey.appeared_at(0), journey.spread_at, journey.losses.tolist()) == (0, {0: 3}, [1, 0])
    assert journey.hitches[0].tolist() == [[2, 0.25, 0.75]]


def test_near_zeros_hitchhike_more_than_far_ones():
    gains = [row["after"] - row["before"] for row in study("royal-road").details["hitchhikers"]]
    assert gains[0] > 2 * abs(gains[-1])


@pytest.mark.parametrize(
    ("name", "given", "cause"),
    [
        ("schema-survival", {"schema": "1x1"}, "schema: schema 1 has 'x' at place 2"),
        ("schema-survival", {"schema": "#*#", "cuts": 3}, "at most 2"),
        ("schema-survival", {"schema": ""}, "give a pattern"),
        ("schema-survival", {"patterns": "#*#"}, "unknown name"),
        ("schema-explorer", {"schema": "1*"}, "3 to 50"),
        ("schema-explorer", {"cuts": "2 2"}, "same place"),
        ("grid-schemata", {"cells": "36,1"}, "not a cell"),
        ("grid-crossover", {"cuts": 23}, "cuts: a grid of 12 by 12"),
        ("c-schemata", {"order": 50}, "less than the length"),
        ("gene-reordering", {"degree": 0}, "no edges"),
        ("royal-road", {"schemata": "s9"}, "s1 to s8"),
        ("schema-theorem", {"run": {"spec": {"problem": "sphere", "algorithm": "ga"}}}, "patterns of bits"),
        ("schema-theorem", {"run": {"spec": {"algorithm": "boids"}}}, "about 'ga'"),
    ],
)
def test_bad_settings_are_refused(name, given, cause):
    with pytest.raises(Refusal, match=cause):
        Study.named(name, given)
