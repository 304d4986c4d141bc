import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed

from evoscope.engine import Run

from support.server import eventually

GA = {"problem": {"name": "onemax", "bits": 30}, "algorithm": {"name": "ga", "population": 20}, "stop": {}}


def shows(picture, run):
    image = picture["layers"][0]
    return (image["cells"] == run.arrays["genomes"][image["ids"] - 1]).all()


def test_a_viewer_gets_every_view_and_the_whole_history(server):
    run, history = server.create(GA | {"stop": {"steps": 3000}}, speed=4000), np.empty((0, 17))
    with server.stream(run["id"]) as stream:
        while not len(history) or history[-1, 0] < 3000:
            if part := stream.receive().get("history"):
                history = np.vstack([history[: part["content"]["first"]], part["content"]["rows"]])
        expected = Run(GA).advance(3000)
        np.testing.assert_array_equal(history, expected.past().history())
        assert shows(stream.picture("genomes", 3000), expected)
        assert all(stream.picture(view, 3000) for view in ("sammon", "schema", "survival"))
        assert (
            stream.until("run", lambda part: part["content"]["status"] == "finished")["content"]["digest"]
            == expected.digest
        )


def test_a_slow_viewer_holds_nobody_up_and_then_sees_the_present(server):
    run = server.create(GA, speed=100)
    with server.stream(run["id"]) as slow, server.stream(run["id"]) as quick:
        for _ in range(2):
            slow.receive(acknowledge=False)
        passed = quick.until("genomes", lambda part: part["step"] > 100)["step"]
        with pytest.raises(TimeoutError):
            slow.receive(timeout=0.05)
        slow.socket.send("ack")
        assert slow.receive()["genomes"]["step"] >= passed


def test_looking_back_changes_nothing_for_anyone_else(server):
    run = server.create(GA, speed=300)
    with server.stream(run["id"]) as looking, server.stream(run["id"]) as watching:
        watching.until("clock", lambda part: part["step"] > 30)
        for step in (20, 3, 0, 29):
            looking.watch(at=step, options={"schemata": "11 ***0", "focus": 2})
            earlier = Run(GA).advance(step)
            assert shows(looking.picture("genomes", step), earlier)
            assert looking.picture("rewound", step)["evaluations"] == earlier.evaluations
            assert (
                looking.picture("schema", step)["traces"][0]["y"][-1]
                == earlier.arrays["genomes"][:, :2].all(axis=1).sum()
            )
        paused = server.post(f"/runs/{run['id']}/pause")
        assert len(watching.picture("schema", paused["step"])["table"]["rows"]) == 3
        assert paused["digest"] == Run(GA).advance(paused["step"]).digest
        looking.watch()
        assert looking.picture("genomes", paused["step"])


def test_a_bad_option_spoils_only_its_panel(server):
    with server.stream(server.create(GA)["id"]) as stream:
        stream.watch(options={"schemata": "12", "focus": 0})
        assert "'2' at place 2" in stream.until("schema", lambda part: "error" in part["content"])["content"]["error"]
        assert stream.until("individual", lambda part: "error" in part["content"])["content"]["field"] == "focus"
        assert stream.picture("genomes", 0)["layers"]


@pytest.mark.parametrize(
    "message", ["nonsense", '{"at": -1}', b"\x00", "[" * 100_000], ids=lambda value: str(value)[:12]
)
def test_a_bad_message_closes_the_stream_with_a_reason(server, message):
    with server.stream(server.create(GA)["id"]) as stream:
        stream.socket.send(message)
        with pytest.raises(ConnectionClosed, match="4400"):
            stream.until("nothing")


def test_deleting_a_run_tells_its_viewers(server):
    run = server.create(GA, speed="max")
    with server.stream(run["id"]) as stream:
        stream.until("genomes")
        assert server.call("DELETE", f"/runs/{run['id']}")["id"] == run["id"]
        with pytest.raises(ConnectionClosed, match="4404"):
            stream.until("nothing")
    eventually(lambda: server.get("/runs") == [])
