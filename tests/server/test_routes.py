import csv
import io
from concurrent.futures import ThreadPoolExecutor

import pytest

from evoscope.engine import Run

from support.server import eventually

GA = {"problem": {"name": "onemax", "bits": 30}, "algorithm": {"name": "ga", "population": 20}, "stop": {}}


def test_a_run_goes_on_unwatched_and_ends_as_it_would_anywhere(server):
    spec = GA | {"stop": {"evaluations": 30_000}}
    path = f"/runs/{server.create(spec, speed='max')['id']}"
    eventually(lambda: server.get(path)["status"] == "finished")
    run, expected = server.post(f"{path}/resume"), Run(spec).advance()
    assert (run["status"], run["stopped"], run["spec"]) == ("finished", "evaluations", expected.spec.dump())
    assert [run[key] for key in ("step", "evaluations", "best", "digest")] == [1577, 29_983, 30, expected.digest]
    assert server.call("PUT", f"{path}/stop", {"steps": 1580})["status"] == "paused"
    assert server.post(f"{path}/step", {"steps": 99})["step"] == 1580


def test_pause_and_resume_are_safe_to_repeat(server):
    path = f"/runs/{server.create(GA, speed=200)['id']}"
    eventually(lambda: server.get(path)["step"] > 3)
    paused = server.post(f"{path}/pause")
    assert paused["status"] == "paused"
    assert paused == server.post(f"{path}/pause") == server.get(path) == server.get("/runs")[0]
    assert paused["digest"] == Run(GA).advance(paused["step"]).digest
    assert {server.post(f"{path}/resume")["status"] for _ in range(2)} == {"running"}
    eventually(lambda: server.get(path)["step"] > paused["step"])


def test_steps_asked_for_at_once_add_up(server):
    path = f"/runs/{server.create(GA)['id']}"
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: server.post(f"{path}/step", {"steps": 7}), range(6)))
    assert max(run["step"] for run in answers) == server.get(path)["step"] == 42
    assert server.post(f"{path}/step")["digest"] == Run(GA).advance(43).digest


def test_a_pause_ends_a_long_step_request(server):
    path = f"/runs/{server.create(GA)['id']}"
    with ThreadPoolExecutor(1) as pool:
        stepping = pool.submit(server.post, f"{path}/step", {"steps": 10**9})
        eventually(lambda: server.get(path)["step"] > 0)
        assert server.post(f"{path}/pause")["step"] == stepping.result()["step"]


def test_every_busy_run_gets_its_share(server):
    sizes = [20, 20, 20, 20, 2000, 2000]
    for size in sizes:
        server.create(GA | {"algorithm": {"name": "ga", "population": size}}, speed="max")
    start = [run["seconds"] for run in server.get("/runs")]

    def shares():
        used = [run["seconds"] - before for run, before in zip(server.get("/runs"), start, strict=True)]
        return sum(used) > 3 and used

    used = eventually(shares)
    assert min(used) > max(used) / 2


def test_edits_forks_links_and_files_all_lead_to_the_same_run(server):
    path = f"/runs/{server.create(GA)['id']}"
    server.post(f"{path}/step", {"steps": 5})
    assert server.call("PATCH", f"{path}/parameters", {"mutation_rate": 0.2})["parameters"]["mutation_rate"] == 0.2
    server.post(f"{path}/individuals", {"genome": "10" * 15})
    run = server.post(f"{path}/step", {"steps": 5})
    expected = Run(GA).advance(5).change(mutation_rate=0.2).add("10" * 15).advance(5)
    assert [edit["label"] for edit in run["edits"]] == ["mutation rate → 0.2", "individual added"]

    fork = server.post(f"{path}/fork", {"step": 7})
    assert (fork["status"], fork["step"], fork["forked_from"]) == ("paused", 7, {"id": run["id"], "step": 7})
    stepped = server.post(f"/runs/{fork['id']}/step", {"steps": 3})
    replay = f"/runs/{server.post('/runs/replay', server.get(f'{path}/recipe'))['id']}"
    eventually(lambda: server.get(replay)["status"] == "paused")
    imported = server.http.post("/runs/import", content=server.http.get(f"{path}/export").content).json()
    assert {copy["digest"] for copy in (run, stepped, server.get(replay), imported)} == {expected.digest}

    reseeded = server.post(f"{path}/fork", {"step": 7, "seed": 5})
    assert server.post(f"/runs/{reseeded['id']}/step", {"steps": 3})["digest"] == expected.fork(7, 5).advance(3).digest
    assert server.get(path) == run


def test_csv_files_hold_exact_numbers(server):
    spec = {"problem": "rastrigin", "algorithm": "pso"}
    path, expected = f"/runs/{server.create(spec)['id']}", Run(spec).advance(4)
    server.post(f"{path}/step", {"steps": 9})
    history, population = (
        list(csv.DictReader(io.StringIO(server.http.get(f"{path}/{name}.csv?step=4").text)))
        for name in ("history", "population")
    )
    assert (len(history), float(history[4]["best_ever"])) == (10, expected.best)
    assert [[float(row["x1"]), float(row["x2"])] for row in population] == expected.arrays["genomes"].tolist()


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "field"),
    [
        ("POST", "/runs", GA | {"seed": "x"}, 422, "seed"),
        ("POST", "/runs", {"algorithm": {"name": "boids", "population": 10**6}}, 422, "algorithm.population"),
        ("POST", "/runs?speed=0", GA, 422, "speed"),
        ("POST", "/runs?speed=nan", GA, 422, "speed"),
        ("POST", "/runs", None, 422, "body"),
        ("POST", "/runs/replay", {"spec": GA, "journal": [{"step": 0, "genome": "1"}]}, 422, "journal.0"),
        ("GET", "/runs/nothing", None, 404, "id"),
        ("GET", "/nothing", None, 404, ""),
        ("POST", "{run}/step", {"steps": 0}, 422, "steps"),
        ("POST", "{run}/fork", {"step": 1}, 422, "step"),
        ("PATCH", "{run}", {"name": " "}, 422, "name"),
        ("PATCH", "{run}/parameters", {"population": 4}, 422, "algorithm.population"),
        ("PATCH", "{run}/parameters", {"self": 4}, 422, "algorithm.self"),
        ("POST", "{run}/individuals", {"genome": [1, 2]}, 422, "genome"),
        ("POST", "{run}/individuals", {"genome": 5}, 422, "genome"),
        ("GET", "{run}/explain", None, 422, "step"),
        ("GET", "{run}/ancestry?individual=21", None, 422, "individual"),
        ("GET", "{run}/ancestry?individual=0", None, 422, "individual"),
    ],
)
def test_bad_input_names_its_field_and_loses_nothing(server, method, path, body, status, field):
    run = server.create(GA)
    answer = server.http.request(method, path.format(run=f"/runs/{run['id']}"), json=body)
    assert (answer.status_code, answer.json()["field"]) == (status, field)
    assert server.get("/runs") == [run]


@pytest.mark.parametrize(
    ("body", "kind", "status", "words"),
    [
        (b'{"seed": ', "application/json", 422, "not valid JSON"),
        (b'{"algorithm": "boids", "seed": NaN}', "application/json", 422, "seed"),
        (b'{"algorithm": "boids", "\\ud800": 1}', "application/json", 422, "unknown name"),
        (b"[" * 100_000, "application/json", 400, "body"),
        (b'{"algorithm": "boids"}', "text/plain", 422, "Content-Type"),
        (b" " * 1_000_001, "application/json", 413, "1 MB"),
        (iter([b" " * 600_000] * 2), "application/json", 413, "1 MB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_body_is_refused(server, body, kind, status, words):
    answer = server.http.post("/runs", content=body, headers={"content-type": kind})
    assert answer.status_code == status
    assert words in answer.json()["detail"]


def test_the_api_describes_itself_without_the_internet(server):
    described = server.http.get(f"{server.url}/openapi.json").json()
    assert "mutation_rate" in str(described["components"]["schemas"]["Spec"])
    assert {"/api/runs", "/api/runs/{id}/fork", "/api/health"} <= described["paths"].keys()
    assert "//cdn" not in server.http.get(f"{server.url}/docs").text
