"""Genetic programming, against Python's own reading of the formulas that it reports."""

import ast
import csv
import itertools
import operator

import numpy as np
import pytest

from evoscope.engine import Refusal, Run
from evoscope.engine.core.lineage import FATHER, GRAFTED, MOTHER, REGROWN
from evoscope.engine.core.trace import read_notes
from evoscope.engine.expressions.symbols import arities
from evoscope.engine.formats.tables import population_csv
from evoscope.engine.problems.formula import Formula
from evoscope.engine.runs.ancestry import ancestry
from evoscope.engine.runs.explain import TRACE_CAPACITY
from evoscope.engine.runs.past import Cursor
from evoscope.engine.views.tree import lay_out

SIGNS = {ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide, ast.Pow: np.power}
GATES = {"and": operator.and_, "or": operator.or_, "xor": operator.xor, "not": lambda a: 1 - a}
GATES |= {"nand": lambda a, b: 1 - (a & b), "nor": lambda a, b: 1 - (a | b)}


def python_tree(text):
    return ast.parse(text.replace("^", "**").upper(), mode="eval").body  # `and` is Python's own word.


def value_of(node, inputs):
    match node:
        case ast.Constant(number):
            return np.full(len(inputs), float(number))
        case ast.Name(name):
            return inputs[:, int(name[1:]) - 1]
        case ast.UnaryOp(_, operand):
            return -value_of(operand, inputs)
        case ast.BinOp(left, sign, right):
            return SIGNS[type(sign)](value_of(left, inputs), value_of(right, inputs))
    name = node.func.id.lower()
    return (GATES.get(name) or getattr(np, name))(*(value_of(argument, inputs) for argument in node.args))


def depth_and_size(node):
    children = [node.left, node.right] if isinstance(node, ast.BinOp) else getattr(node, "args", [])
    below = [depth_and_size(child) for child in children]
    return max((depth + 1 for depth, _ in below), default=0), 1 + sum(size for _, size in below)


def gp(problem=None, seed=1, **algorithm):
    problem = {"name": "symbolic-regression"} | (problem or {})
    return Run({"problem": problem, "algorithm": {"name": "gp", **algorithm}, "seed": seed})


@pytest.mark.parametrize(
    "breeding",
    [{"crossover_rate": 0, "mutation": name} for name in ("subtree", "point", "hoist", "mixed")]
    + [{"crossover_rate": 1}],
)
@pytest.mark.parametrize(("depth_limit", "size_limit"), [(6, 200), (12, 15), (1, 3)])
def test_the_limits_hold_after_every_operator(breeding, depth_limit, size_limit):
    limits = {"depth_limit": depth_limit, "size_limit": size_limit}
    run = gp({"functions": "+ - * / sin"}, population=30, mutation_rate=1, parsimony=0, **limits, **breeding)
    space, trees, cursor = (
        run.spec.problem.representation(),
        list(run.arrays["genomes"]),
        Cursor(trace_capacity=TRACE_CAPACITY),
    )
    past = run.advance(20).past()
    for step in range(1, 21):
        notes = read_notes(cursor.traced_step(past, step)[0].context.trace)
        trees += [values["result"].astype(space.dtype) for events, values in notes if events[-1] in (GRAFTED, REGROWN)]
    assert len(trees) > 200
    depths, sizes = zip(*(depth_and_size(python_tree(space.text(tree))) for tree in trees), strict=True)
    assert max(depths) <= depth_limit
    assert max(sizes) <= size_limit
    if breeding.get("mutation") == "subtree":
        assert max(depths) == depth_limit or max(sizes) == size_limit


@pytest.mark.parametrize("linear_scaling", [False, True])
def test_an_undefined_tree_suffers_alone_and_formulas_predict_the_same(linear_scaling):
    problem = {"functions": "+ - * / exp log", "bounds": [-3, 9], "linear_scaling": linear_scaling}
    run = gp(problem, population=200).advance(3).add("exp(exp(x))").advance(1).add("log(x)")
    problem, arrays = run.spec.problem, run.arrays
    examples = problem.examples()
    assert 0 < np.isinf(arrays["costs"]).sum() < 150
    for tree, cost in zip(arrays["genomes"], arrays["costs"], strict=True):
        alone = problem.score(tree[None])[0]
        assert alone == cost or (cost == np.inf and not np.isfinite(alone))
        if cost < np.inf:
            again = Formula(expression=problem.formula(tree)).score(examples.inputs)
            np.testing.assert_array_equal(again, problem.predict(tree, examples.inputs))
            assert np.sqrt(np.mean((again - examples.targets) ** 2)) == pytest.approx(cost, rel=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_the_best_is_the_error_of_the_reported_formula(seed):
    run = gp({"expression": "x sin(3y) + 40", "samples": 77}, seed).advance(8)
    inputs = run.spec.problem.examples().inputs
    misses = value_of(python_tree(run.solution.tolist()), inputs) - (inputs[:, 0] * np.sin(3 * inputs[:, 1]) + 40)
    assert np.sqrt(np.mean(misses**2)) == pytest.approx(run.best, rel=1e-9, abs=1e-12)


def test_linear_scaling_is_least_squares():
    problem = gp({"samples": 333}).spec.problem
    x, y = problem.examples().inputs[:, 0], problem.examples().targets
    assert problem.line(problem.representation().parse("x^2")) == pytest.approx(np.polyfit(x * x, y, 1)[::-1])


def test_a_tree_read_from_its_text_is_the_same_tree():
    run = (
        gp({"expression": "x y", "functions": "+ - * / ^ min mod square sqrt abs"}).advance(3).add("-(x^2)^-y - -(x y)")
    )
    space = run.spec.problem.representation()
    for tree in run.arrays["genomes"]:
        np.testing.assert_array_equal(space.parse(space.text(tree)), tree)


def test_parity_counts_wrong_rows():
    run = gp({"name": "parity", "bits": 4, "functions": "and or nand nor xor not"}, population=100)
    space, table = run.spec.problem.representation(), np.array(list(itertools.product((0, 1), repeat=4)))
    for tree, cost in zip(run.arrays["genomes"], run.arrays["costs"], strict=True):
        assert cost == (value_of(python_tree(space.text(tree)), table) == table.sum(axis=1) % 2).sum()
    assert run.add("not(xor(xor(x1, x2), xor(x3, x4)))").best == 0


@pytest.mark.parametrize(
    "problem",
    [
        {"expression": "1e9 x^2 + 5e9"},
        {"expression": "1e-9 x y"},
        {"expression": "x^2 + 3x", "bounds": [0, 1e6]},
        {"expression": "x^3", "bounds": [0, 1e-6]},
        {"expression": "sin(x) + y", "bounds": [[-3, 3], [2, 2]]},
        {"expression": "log(x)"},
        {"expression": "3"},
        {"name": "parity"},
    ],
)
def test_easy_targets_of_any_scale_are_found(problem):
    assert np.median([gp(problem, seed).advance(60).best for seed in range(3)]) == 0


def test_parsimony_holds_back_bloat():
    def mean_size(parsimony):
        runs = (gp({"expression": "|x|", "functions": "+ - *"}, seed, parsimony=parsimony) for seed in range(5))
        return np.mean([(run.advance(40).arrays["genomes"] != 0).sum(axis=1).mean() for run in runs])

    assert mean_size(0.8) < mean_size(0.4) < 0.7 * mean_size(0)


def test_a_family_tree_tells_which_nodes_came_from_whom():
    past = gp(population=20, crossover_rate=1, mutation_rate=0).advance(1).past()
    crossed = [tree for i in range(20) if len((tree := ancestry(past, 1, i + 1, 1))["parents"]) == 2]
    assert len(crossed) > 10
    for child in crossed:
        genes, sources = np.array(child["genes"]), np.array(child["sources"])
        mother, father = (parent["genes"] for parent in child["parents"])
        start, kept = sources.argmax(), genes[sources == MOTHER].tolist()
        assert " ".join(genes[sources == FATHER]) in " ".join(father)
        assert kept == mother[:start] + mother[len(mother) - (len(kept) - start) :]


def test_no_two_nodes_are_drawn_in_one_place():
    for tree in gp({"functions": "+ * sin"}, population=60, parsimony=0).advance(10).arrays["genomes"]:
        places, _ = lay_out(arities(tree[tree != 0]))
        for depth in np.unique(places[:, 1]):
            assert (np.diff(places[places[:, 1] == depth, 0]) >= 1).all()


def test_the_population_exports_as_formulas():
    run = gp(population=5)
    rows = list(csv.DictReader(population_csv(run.past()).splitlines()))
    assert [row["formula"].strip("()") for row in rows] == [
        run.spec.problem.formula(tree).strip("()") for tree in run.arrays["genomes"]
    ]


@pytest.mark.parametrize("row", [[], [1, 64], [64, 64], [1, 64, 0, 64], [1, 64, 65], [9, 64, 64], [15, 64, 64], [5000]])
def test_a_broken_tree_is_not_valid(row):
    space = gp().spec.problem.representation()
    trees = space.rows(1)
    trees[0, : len(row)] = row
    assert not space.is_valid(trees)


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        ({"functions": "+ sni"}, "problem.functions: .*'sin'"),
        ({"expression": "log(-2 - x)"}, "problem.expression: it is undefined"),
        ({"expression": "x +* 2"}, "problem.expression: at character 4"),
        ({"name": "parity", "functions": " "}, "at least one"),
    ],
)
def test_bad_problems_are_refused(problem, message):
    with pytest.raises(Refusal, match=message):
        Run({"problem": {"name": "symbolic-regression"} | problem, "algorithm": "gp"})


@pytest.mark.parametrize(
    ("typed", "message"), [("x + pi", "two decimals"), ("x+" * 100 + "x", "200 nodes"), ("y", "x2")]
)
def test_bad_trees_are_refused(typed, message):
    with pytest.raises(Refusal, match=message):
        gp().add(typed)
