"""TSPLIB, CSV and METIS files, against published lengths and the formats' own definitions."""

import csv
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoscope.engine import Refusal, Spec
from evoscope.engine.core.files import DataFile

from support.outside import FOLDER, needs_outside_data

TSPLIB = FOLDER / "tsplib"
INSTANCES = list(csv.DictReader((TSPLIB / "optima.csv").read_text().splitlines())) if TSPLIB.is_dir() else []
MATRIX = [[0, 10, 20, 40], [10, 0, 30, 50], [20, 30, 0, 60], [40, 50, 60, 0]]
POINTS = [[0.5, 1.25], [1200.75, -3.0], [4.0, 5.5], [7.0, 0.125]]


def read(data, name="tsp"):
    file = DataFile.of("given", data if isinstance(data, bytes) else data.encode())
    return Spec.parse({"problem": {"name": name, "file": file}, "algorithm": "ga"}).problem


def explicit(form, weights):
    return f"DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {form}\nEDGE_WEIGHT_SECTION\n{weights}"


def placed(kind, points):
    rows = "\n".join(f"{i} {' '.join(map(str, point))}" for i, point in enumerate(points, 1))
    return f"TYPE : TSP\nDIMENSION : {len(points)}\nEDGE_WEIGHT_TYPE : {kind}\nNODE_COORD_SECTION\n{rows}\nEOF\n"


@needs_outside_data
@pytest.mark.parametrize("row", INSTANCES, ids=lambda row: row["name"])
def test_tsplib_gives_the_published_lengths(row):
    problem, count = read((TSPLIB / f"{row['name']}.tsp").read_bytes()), int(row["dimension"])
    assert problem.score(np.arange(count, dtype=np.int32)[None])[0] == int(row["canonical_tour_length"])
    assert problem.optimum() == int(row["optimum"])
    assert np.isfinite(problem.map().points).all()
    assert problem.map().points.shape == (count, 2)
    if (path := TSPLIB / f"{row['name']}.opt.tour").exists():
        tour = np.array(path.read_text().split("TOUR_SECTION")[1].split()[:count], np.int32) - 1
        assert problem.score(tour[None])[0] == int(row["optimum"])


@needs_outside_data
def test_an_optimum_belongs_to_the_data_and_not_to_the_name():
    text = (TSPLIB / "berlin52.tsp").read_text()
    assert read(text.replace("berlin52", "mine")).optimum() == 7542
    assert read(text.replace("565.0 575.0", "575.0 575.0")).optimum() is None


@pytest.mark.parametrize(
    ("form", "weights"),
    [
        ("FULL_MATRIX", "0 10 20 40 10 0 30 50 20 30 0 60 40 50 60 0"),
        ("UPPER_ROW", "10 20 40 30 50 60"),
        ("LOWER_ROW", "10 20 30 40 50 60"),
        ("UPPER_DIAG_ROW", "0 10 20 40 0 30 50 0 60 0"),
        ("LOWER_DIAG_ROW", "0 10 0 20 30 0 40 50 60 0"),
        ("UPPER_COL", "10 20 30 40 50 60"),
        ("LOWER_COL", "10 20 40 30 50 60"),
        ("UPPER_DIAG_COL", "0 10 0 20 30 0 40 50 60 0"),
        ("LOWER_DIAG_COL", "0 10 20 40 0 30 50 0 60 0"),
    ],
)
def test_every_matrix_format_wrapped_anywhere(form, weights):
    for wraps in range(weights.count(" ") + 1):
        head, *tail = weights.split(" ", wraps)[::-1]
        for wrapped in (weights.replace(" ", "\n", wraps), f"{' '.join(tail[::-1])}\n{head}"):
            assert read(explicit(form, wrapped)).map().distances.tolist() == MATRIX


def test_a_matrix_is_drawn_true_to_its_distances():
    points = read(explicit("UPPER_ROW", "3 5 4 4 5 3")).map().points
    assert np.linalg.norm(points[0] - points, axis=1) == pytest.approx([0, 3, 5, 4])
    assert not read(explicit("UPPER_ROW", "0 0 0 0 0 0")).map().points.any()


@pytest.mark.parametrize(
    ("kind", "far", "distance"),
    [
        ("EUC_2D", (1.5, 2), 3),
        ("EUC_3D", (2, 3, 6), 7),
        ("MAN_2D", (1.3, -2.3), 4),
        ("MAN_3D", (1, -2, 3.4), 6),
        ("MAX_2D", (1.2, -2.6), 3),
        ("MAX_3D", (1, 2, -8.4), 8),
        ("CEIL_2D", (3, 4.01), 6),
        ("ATT", (10, 30), 10),
        ("ATT", (10, 31), 11),
    ],
)
def test_each_kind_of_distance(kind, far, distance):
    assert read(placed(kind, [[0] * len(far)] * 3 + [far])).map().distances[0, 3] == distance


@given(st.lists(st.tuples(st.integers(-8959, 8959), st.integers(-17959, 17959)), min_size=4, max_size=12))
def test_geo_agrees_with_the_definition(hundredths):
    points = [(a / 100, b / 100) for a, b in hundredths]
    angles = [[3.141592 * (int(x) + 5 * (x - int(x)) / 3) / 180 for x in point] for point in points]
    distances = read(placed("GEO", points)).map().distances
    for i, (latitude, longitude) in enumerate(angles):
        for j, other in enumerate(angles[:i]):
            q1, q2, q3 = math.cos(longitude - other[1]), math.cos(latitude - other[0]), math.cos(latitude + other[0])
            arc = math.acos(max(min(0.5 * ((1 + q1) * q2 - (1 - q1) * q3), 1), -1))
            assert distances[i, j] == distances[j, i] == int(6378.388 * arc + 1)


@pytest.mark.parametrize(
    "data",
    [
        "0.5,1.25\n1200.75,-3\n4,5.5\n7,0.125",
        "\ufeffx;y\r\n0,5;1,25\r\n1.200,75;-3\r\n;\r\n4;5,5\r\n7;0,125\r\n",
        'My towns, 2027\n\nname,Y,X,people\n"A, B",1.25,0.5,9\nC,-3,"1,200.75",9\nD,5.5,4,9\nE,0.125,7,9\n',
        "Towns\nhely\tkelet\tészak\nGyőr\t0,5\t1,25\nPécs\t1 200,75\t−3\nÓzd\t4\t5,5\nVác\t7\t0,125\n".encode("utf-16"),
        "# a comment\n 1   0.5  1.25\n 2 1200.75 -3\n\n 3   4  5.5\n 4   7  1.25e-1\n",
        "sep=;\nid;a;b\n1;0,5;1,25\n2;1200,75;-3\n3;4;5,5\n4;7;0,125\n",
        "name,x,y\nA,0.5,1.25\nB,1200.75,-3\nC,4,5.5\nD,7,0.125\nTotal,1212.25,3.875\n",
        "lat,lon\r1.25,0.5\r-3,1200.75\r5.5,4\r0.125,7\r",
    ],
)
def test_points_as_people_save_them(data):
    assert read(data).map().points.tolist() == POINTS


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "empty"),
        ("some words\nand more", "neither"),
        ("x,y\n1,2\n3,oops\n5,6\n7,8", "line 3: 'oops' is not a number"),
        ("1,oops\n3,4\n5,6\n7,8\n9,9", "line 1: 'oops' is not a number"),
        ("x,y\n1,2\n3\n5,6\n7,8", "line 3: a number is missing"),
        ("x,y\n1,2\n3,4,5\n5,6\n7,8", "line 3 has more cells"),
        ("x,y\n1,5,2,5\n3,5,4,5\n5,5,6,5\n7,5,8,5", "line 2 has more cells"),
        ("x,y\n1,2\n3,1e300\n5,6\n7,8", "line 3: a coordinate can be at most"),
        ("x\ty\n1,234\t2\n3\t4\n5\t6\n7\t8", "line 2: '1,234' may be thousands"),
        ("5,1,2\n3,3,4\n5,5,6\n7,7,8", "name two columns"),
        ("x,y\n1,2\n3,4", "4 to 2,500 cities, not 2"),
        pytest.param("1,2\n" * 100_000, "at most 2,500", id="too many"),
        ("TYPE: ATSP\nDIMENSION: 4", "line 1: the TYPE is 'ATSP'"),
        ("TYPE: TSP\nDIMENSION: 85900", "line 2: .* up to 2,500"),
        ("DIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D", "NODE_COORD_SECTION is missing"),
        (placed("XRAY1", POINTS), "line 3: EDGE_WEIGHT_TYPE 'XRAY1'"),
        (placed("EUC_2D", POINTS).replace("\n3 ", "\n2 "), "line 7: city 2 appears"),
        (placed("EUC_2D", POINTS).replace("5.5", "nan"), "line 7: "),
        (placed("EUC_3D", POINTS), "line 5: .* 3 coordinates"),
        (explicit("UPPER_ROW", "1 2 3"), "3 distances follow, but UPPER_ROW needs 6"),
        (explicit("UPPER_ROW", "1 2 3\n4 -5 6"), "line 6: .* city 2 to city 4 is negative"),
        (explicit("FULL_MATRIX", "0 1 1 1\n1 0 1 1\n1 1 0 2\n1 1 1 0"), "line 7: .* differs from the way back"),
    ],
)
def test_a_bad_map_is_refused_with_its_cause(data, cause):
    with pytest.raises(Refusal, match=rf"^problem\.file: .*{cause}"):
        read(data)


def test_a_metis_file_with_comments_and_lonely_vertices():
    graph = read("% a path\r\n6 2\r\n2\r\n1 4\r\n\r\n% more\r\n2\r\n", "bisection").graph()
    assert (graph.size, graph.edges.T.tolist()) == (6, [[0, 1], [1, 3]])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "empty"),
        ("4 1\n2\n\n", "line 2: vertex 1 lists 2, but 2 does not list 1"),
        ("4 2\n2\n1\n", "announces 2 edges, but 1 follow"),
        ("4 1\n5\n", "line 2: vertices are numbered 1 to 4"),
        ("4 1\n1\n", "line 2: vertex 1 lists itself"),
        ("4 1 011\n", "has weights"),
        ("4 1\n2\n1\n\n\n3", "line 6: the 4 vertices are over"),
        ("900000 1\n", "4 to 5,000 vertices"),
    ],
)
def test_a_bad_graph_is_refused_with_its_cause(data, cause):
    with pytest.raises(Refusal, match=rf"^problem\.file: .*{cause}"):
        read(data, "bisection")


@needs_outside_data
def test_johnsons_graphs_have_the_sizes_that_they_announce():
    for path in (FOLDER / "graphs").iterdir():
        graph = read(path.read_bytes(), "bisection").graph()
        assert [graph.size, graph.edges.shape[1]] == [int(word) for word in path.read_text().split()[:2]]
