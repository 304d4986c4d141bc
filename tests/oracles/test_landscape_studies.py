import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoscope.engine import Refusal, Run, Study
from evoscope.engine.analyses.hypercube import distances_to, every_genome, local_optima
from evoscope.engine.problems.nk import NK
from evoscope.engine.studies.nk_landscapes import improvements


def rows_of(name, **settings):
    return Study.named(name, settings).result().rows


@given(st.integers(2, 12), st.integers(0, 7), st.integers(0, 999))
def test_the_nk_solver_agrees_with_brute_force(bits, k, instance):
    problem = NK(bits=bits, k=min(k, bits - 1), instance=instance)
    assert problem.optimum() == problem.score(every_genome(bits)).max()


def test_a_live_run_knows_its_gap_only_where_the_solver_applies():
    def gap(**problem):
        return Run({"problem": {"name": "nk", **problem}, "algorithm": "ga"}).advance(20).past().gap

    assert gap(k=8) > 0 == gap(bits=6, k=1)
    assert gap(k=30) is gap(neighbours="random") is None


@given(st.integers(1, 6), st.integers(0, 999))
def test_the_hypercube_by_definition(bits, seed):
    genomes, values = every_genome(bits), np.random.default_rng(seed).integers(5, size=2**bits)
    apart = (genomes[:, None] != genomes).sum(axis=2)
    assert len(np.unique(genomes, axis=0)) == 2**bits
    assert (local_optima(values) == [values[i] >= values[apart[i] == 1].max() for i in range(2**bits)]).all()
    assert (distances_to(values == values.max()) == apart[:, values == values.max()].min(axis=1)).all()


def test_improvements_are_counted_through_the_thinned_history():
    run = Run(
        {"problem": {"name": "nk", "k": 0}, "algorithm": {"name": "ga", "replacement": "steady-state"}, "stop": {}}
    )
    bests = {run.advance(min(step, 1)).best for step in range(2049)}
    assert improvements(run) == len(bests) - 1


def test_more_epistasis_means_more_optima_and_fewer_improvements():
    report = Study.named("nk-landscapes", {"k": "0, 4, 95", "instances": 10, "small_bits": 10}).result()
    optima = [row["local_optima"] for row in report.details["local_optima"]]
    assert (optima[0], optima[-1]) == (1, pytest.approx(1024 / 11, rel=0.1))
    assert (np.diff([row["improvements"] for row in report.rows]) < 0).all()


def test_correlation_lengths_follow_the_formula():
    rows = rows_of("correlation-length", k="0, 4, 32", walks=10)
    assert [row["exact"] for row in rows] == pytest.approx([32.92, 13.30, 1.70], abs=0.005)
    assert [row["tau"] for row in rows] == pytest.approx([32.92, 13.30, 1.70], rel=0.05)


def test_fitness_distance_is_right_in_both_directions():
    def result(**settings):
        (row,) = rows_of("fitness-distance", **settings)
        return row["correlation"], row["verdict"]

    coded = {"problem": "formula", "coding": "binary", "bits_per_variable": 6}
    assert result(problem="onemax", bits=10) == (pytest.approx(-1), "straightforward")
    assert result(**coded, expression="x", direction="min") == pytest.approx(
        result(**coded, expression="-x", direction="max")
    )
    assert result(problem="nk", bits=12, k=2) == (pytest.approx(-0.348, abs=0.03), "straightforward")
    assert result(problem="nk", bits=12, k=11, instances=20)[1] == "hard"
    for settings, words in (
        ({"problem": "onemax"}, "20 bits"),
        ({"problem": "sphere"}, "binary or gray"),
        (coded | {"expression": "0x"}, "every genome"),
    ):
        with pytest.raises(Refusal, match=words):
            result(**settings)


def test_gray_coding_helps_here_and_harms_there():
    found = {(row["problem"], row["coding"]): row["correlation"] for row in rows_of("binary-and-gray", instances=1)}
    expected = {
        "F2(8)": (-0.209, -0.006),
        "F2(12)": (-0.122, -0.376),
        "F3(12)": (-0.801, -0.438),
        "F3(15)": (-0.907, -0.495),
    }
    for name, pair in expected.items():
        assert (found[name, "binary"], found[name, "gray"]) == pytest.approx(pair, abs=0.001)


def test_crossovers_of_tours_correlate_as_computed_independently():
    found = {row["operator"]: row["correlation"] for row in rows_of("operator-correlation")}
    assert [found[name] for name in ("ox", "pmx", "cx", "edge")] == pytest.approx([0.72, 0.69, 0.66, 0.78], abs=0.03)


def test_too_much_mutation_is_a_random_walk():
    gentle, wild = rows_of("exploration", flips="1, 48", runs=5)
    assert gentle["best"] > wild["random_search"] + 0.08
    assert wild["best"] == pytest.approx(wild["random_search"], abs=0.015)
    assert (wild["final_mean"], wild["correlation"]) == pytest.approx((0.5, 0), abs=0.05)
