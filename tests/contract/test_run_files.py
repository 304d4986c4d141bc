import io
import json
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoscope.engine import Refusal, Run
from evoscope.engine.formats import run_file
from evoscope.engine.formats.run_file import Altered, OtherVersion, read_run, seal_of, write_run
from evoscope.engine.formats.verify import admitted, verify


@pytest.fixture(scope="module")
def past():
    run = Run({"problem": {"name": "onemax", "bits": 20}, "algorithm": {"name": "ga", "population": 6}})
    return run.advance(4).change(mutation_rate=0.2).add("1" * 10 + "0" * 10).advance(4).past()


def repacked(data, change, reseal=True):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    seal, manifest = members.pop("SHA256SUMS"), json.loads(members["run.json"])
    change(manifest)
    members["run.json"] = json.dumps(manifest).encode()
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (members | {"SHA256SUMS": seal_of(members) if reseal else seal}).items():
            archive.writestr(name, content)
    return file.getvalue()


def test_a_file_holds_json_and_arrays_and_nothing_else(past):
    data = write_run("Ünnep 실험", past)
    names = zipfile.ZipFile(io.BytesIO(data)).namelist()
    assert {name.rpartition(".")[2] for name in names} == {"json", "safetensors", "SHA256SUMS"}
    file = read_run(data)
    assert (file.name, file.past.journal, file.past.head.digest) == ("Ünnep 실험", past.journal, past.head.digest)


@pytest.mark.parametrize(
    ("change", "reseal", "fault", "words"),
    [
        (lambda m: m.update(name="Mine"), False, Altered, "checksums"),
        (lambda m: m.update(version=2), False, OtherVersion, "newer format"),
        (lambda m: m.update(format="other"), True, Refusal, "not an Evoscope run"),
        (lambda m: m["spec"].update(seed=2), True, Altered, "replay differs"),
        (lambda m: m["journal"][0]["parameters"].update(mutation_rate=0.3), True, Altered, "replay differs"),
        (lambda m: m["journal"].pop(), True, Altered, "do not agree"),
        (lambda m: m["checkpoints"][-1].update(step=10**9), True, Altered, "do not agree"),
        (lambda m: m["spec"]["algorithm"].update(population=10**9), True, Altered, "population"),
        (lambda m: m.update(engine="other", spec={"algorithm": "future"}), True, OtherVersion, "'future'"),
    ],
)
def test_a_changed_file_is_refused(past, change, reseal, fault, words):
    with pytest.raises(fault, match=words):
        admitted(read_run(repacked(write_run("run", past), change, reseal)).past)


def test_a_forged_curve_or_result_fails_replay(past):
    rows = past.finished_rows.copy()
    rows[2, 3] += 1
    head = replace(past.head, arrays=past.head.arrays | {"best_cost": past.head.arrays["best_cost"] - 1})
    for forged in (replace(past, finished_rows=rows), replace(past, checkpoints=(*past.checkpoints[:-1], head))):
        with pytest.raises(Altered, match="replay differs"):
            verify(read_run(write_run("run", forged)).past)


def test_another_versions_file_opens_but_is_not_called_true(past):
    foreign = replace(
        past, spec=past.spec.but(seed=2), checkpoints=tuple(replace(c, engine="old") for c in past.checkpoints)
    )
    file = read_run(write_run("run", foreign))
    with pytest.raises(OtherVersion):
        verify(file.past)
    assert Run.resume(admitted(file.past)).digest == past.head.digest


@given(st.data())
def test_a_truncated_or_damaged_file_is_refused_or_unharmed(past, data):
    whole = bytearray(write_run("run", past))
    place = data.draw(st.integers(0, len(whole) - 1))
    with pytest.raises(Refusal, match=r"cut short|not an Evoscope"):
        read_run(bytes(whole[:place]))
    whole[place] ^= data.draw(st.integers(1, 255))
    try:
        file = read_run(bytes(whole))
    except Refusal:
        return
    assert file.past.head.digest == past.head.digest  # The damage hit something like a date.


def test_a_file_that_unpacks_too_large_is_refused(past, monkeypatch):
    data = repacked(write_run("run", past), lambda manifest: manifest.update(name=" " * 2_000_000))
    monkeypatch.setattr(run_file, "MOST_BYTES", 1_000_000)
    with pytest.raises(Refusal, match="at most 1 MB"):
        read_run(data)
