import numpy as np
import pytest

from evoscope.engine import Refusal, Run
from evoscope.engine.runs.ancestry import ancestry

GA = {"problem": {"name": "onemax", "bits": 12}, "algorithm": {"name": "ga", "population": 8, "mutation_rate": 0.1}}


def test_a_change_takes_effect_at_the_next_step():
    run = Run(GA).advance(3)
    before = run.digest
    assert run.change(mutation_rate=0, crossover_rate=0).digest == before
    parents = {genome.tobytes() for genome in run.arrays["genomes"]}
    assert {genome.tobytes() for genome in run.advance(1).arrays["genomes"]} <= parents
    assert run.fork(2).advance(2).digest == Run(GA).advance(4).digest != run.digest == run.fork(3).advance(1).digest


def test_an_operator_keeps_what_a_change_does_not_mention():
    run = Run(GA).change(selection={"size": 5}).change(selection="tournament", elite=1)
    assert [edit.dump() for edit in run.past().journal] == [
        {"step": 0, "parameters": {"selection": {"name": "tournament", "size": 5}}}
    ]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda run: run.change(population=9), "population: cannot change"),
        (lambda run: run.change(name="pso"), "name: cannot change"),
        (lambda run: run.change(mutation=1), "mutation"),
        (lambda run: run.change(mutation_rat=0.1), "did you mean 'mutation_rate'"),
        (lambda run: run.change(mutation_rate=0.2, elite=8), "elite"),
        (lambda run: run.add("1111"), "12 bits are needed, not 4"),
        (lambda run: run.add("11112"), "gene 5 is '2'"),
        (lambda run: run.fork(4), "steps 0 to 3"),
    ],
)
def test_a_refused_edit_changes_nothing(edit, words):
    run = Run(GA).advance(3)
    with pytest.raises(Refusal, match=words):
        edit(run)
    assert run.past().journal == ()
    assert run.advance(2).digest == Run(GA).advance(5).digest


@pytest.mark.parametrize(
    ("spec", "typed", "best"),
    [(GA, "1111 1111 1111", 12), ({"problem": "rosenbrock", "algorithm": "pso"}, "(1, 1.0)", 0)],
)
def test_a_typed_individual_joins_and_is_counted(spec, typed, best):
    run = Run(spec).advance(1)
    evaluations = run.evaluations
    assert (run.add(typed).best, run.evaluations) == (best, evaluations + 1)
    assert run.past().history()[-1, 2] == best
    assert (run.arrays["genomes"] == 1).all(axis=1).any()


def check_family(run, node):
    assert node["genes"] == [str(bit) for bit in run.fork(node["step"]).arrays["genomes"][node["individual"] - 1]]
    genes, parents = np.array(node["genes"]), [np.array(parent["genes"]) for parent in node["parents"]]
    for place, source in enumerate(node["sources"] if parents else []):
        assert genes[place] == parents[source][place] if source < 2 else any(genes[place] != p[place] for p in parents)
    return 1 + sum(check_family(run, parent) for parent in node["parents"])


@pytest.mark.parametrize("settings", [{}, {"crossover": "uniform", "elite": 3}, {"replacement": "steady-state"}])
def test_every_gene_comes_from_the_parent_that_is_named(settings):
    run = Run(GA).change(**settings).advance(30)
    assert sum(check_family(run, ancestry(run.past(), 30, individual)) for individual in range(1, 9)) > 40


def test_a_family_ends_with_the_first_population_or_a_newcomer():
    run = Run(GA).change(crossover_rate=0, mutation_rate=0).advance(2).add("1" * 12).advance(5)
    node = ancestry(run.past(), 7, 1 + int(run.arrays["costs"].argmin()), 5)
    while node["parents"]:
        (node,) = node["parents"]
    assert (node["origin"], node["value"]) == ("added by hand at step 2", "12")
    assert ancestry(run.past(), 0, 1)["origin"] == "in the first population"
