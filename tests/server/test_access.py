"""Another web page must not be able to drive the server."""

import psutil
import pytest
from websockets.exceptions import InvalidStatus

FLOCK = {"algorithm": "boids"}


def test_it_listens_on_loopback_alone(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://other.example"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"host": "rebound.example", "origin": "http://rebound.example"},
        {"host": "127.0.0.1.rebound.example"},
        {"host": "[::1"},
        {"sec-fetch-site": "cross-site"},
    ],
)
def test_other_sites_are_refused(server, headers):
    assert server.http.post("/runs", json=FLOCK, headers=headers).status_code == 403
    assert server.http.get("/runs", headers=headers).status_code == 403
    assert server.get("/runs") == []


def test_its_own_pages_and_scripts_are_let_in(server):
    local = f"localhost:{server.port}"
    for headers in ({}, {"origin": server.url}, {"host": local, "origin": f"http://{local}"}):
        assert server.http.post("/runs?paused=true", json=FLOCK, headers=headers).status_code == 201
    assert "frame-ancestors 'self'" in server.http.get(server.url).headers["content-security-policy"]


def test_the_stream_checks_its_origin(server):
    run = server.create(FLOCK)
    with pytest.raises(InvalidStatus, match="403"), server.stream(run["id"], origin="http://other.example"):
        pass
    with server.stream(run["id"], origin=server.url) as stream:
        assert stream.until("run")["content"]["id"] == run["id"]


def test_a_spec_cannot_name_a_path_on_the_server(server):
    (beside := server.log.with_name("cities.csv")).write_text("0,0\n0,1\n1,1\n1,0\n")
    name = server.http.post("/uploads?name=../cities.csv", content=beside.read_bytes()).json()["name"]
    for file, status in ((name, 200), ("cities.csv", 422), ("../cities.csv", 422), (str(beside), 422)):
        spec = {"problem": {"name": "tsp", "file": file}, "algorithm": "ga"}
        assert server.http.post("/specs", json=spec).status_code == status
        assert server.http.post("/runs?paused=true", json=spec).status_code == (201 if status == 200 else 422)
