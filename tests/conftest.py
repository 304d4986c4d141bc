import pytest
from hypothesis import HealthCheck, settings

from support.server import Server

# Seeded, and free of deadlines: a first call may have to compile.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data")) as server:
        yield server


@pytest.fixture
def server(shared_server):
    """With no runs, and with nothing in its log afterwards."""
    logged = shared_server.log.read_text()
    yield shared_server
    for run in shared_server.get("/runs"):
        shared_server.call("DELETE", f"/runs/{run['id']}")
    assert shared_server.log.read_text().removeprefix(logged) == ""
