import json
import subprocess
import sys
from dataclasses import replace

import pytest

from evoscope.engine import Run, Spec
from evoscope.engine.formats.run_file import write_run

SPEC = {"problem": {"name": "rastrigin", "dimensions": 3}, "algorithm": {"name": "pso"}, "stop": {"evaluations": 310}}
TOML = """# Kísérlet\r
problem = { name = "rastrigin", dimensions = 3 }\r
[algorithm]\r
name = "pso"\r
[stop]\r
evaluations = 310"""


@pytest.fixture
def evoscope(tmp_path):
    def call(*arguments):
        command = [sys.executable, "-m", "evoscope.server", *arguments]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)

    return call


def test_run_reads_specs_as_editors_save_them(evoscope, tmp_path):
    saved = {
        "a.json": (json.dumps(SPEC), "utf-8-sig"),
        "b.JSON": (json.dumps(SPEC), "utf-16"),
        "c.toml": (TOML, "cp1250"),
    }
    for name, (text, encoding) in saved.items():
        (tmp_path / name).write_bytes(text.encode(encoding))
    results, run = (
        [json.loads(line) for line in evoscope("run", "--json", *saved).stdout.splitlines()],
        Run(SPEC).advance(),
    )
    expected = {
        "best": run.best,
        "solution": run.solution.tolist(),
        "evaluations": 300,
        "step": 9,
        "digest": run.digest,
    }
    assert [{key: result[key] for key in expected} for result in results] == [expected] * 3
    assert results[0]["stopped"] == "evaluations"
    assert run.digest in evoscope("run", "a.json").stdout


@pytest.mark.parametrize(
    ("text", "arguments", "words"),
    [
        (
            '{"algorithm": "boyds"}',
            ["run", "spec.json"],
            "spec.json: algorithm.name: 'boyds' is not known; did you mean 'boids'?",
        ),
        ('{"algorithm": "boids",}', ["run", "spec.json"], "not valid JSON"),
        ('{"seed": 1, "seed": 2}', ["run", "spec.json"], "seed: is given twice"),
        ("", ["run", "spec.json"], "no text"),
        ("", ["run", "other.json"], "other.json: No such file"),
        ("", ["run", "--jsno", "spec.json"], "--jsno"),
        ("", ["serve", "--data", "spec.json"], "spec.json"),
    ],
)
def test_bad_input_exits_with_two_and_one_sentence(evoscope, tmp_path, text, arguments, words):
    (tmp_path / "spec.json").write_text(text)
    done = evoscope(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert words in done.stderr


def test_every_example_in_the_catalogue_is_a_spec_of_its_own_entry(evoscope):
    catalogue = json.loads(evoscope("catalogue", "--json").stdout)
    assert {"algorithms", "problems", "studies", "lessons"} <= catalogue.keys()
    for kind in ("algorithm", "problem"):
        for entry in catalogue[f"{kind}s"]:
            assert getattr(Spec.parse(entry["example"]), kind).name == entry["name"]
    assert "royal-road" in evoscope("catalogue").stdout


def test_listing_the_catalogue_compiles_nothing(evoscope, tmp_path, monkeypatch):
    """The home page waits for the catalogue."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert evoscope("catalogue").returncode == 0
    assert not list(tmp_path.rglob("*.nbc"))


def test_study_prints_a_table_or_rows(evoscope):
    settings = "study", "correlation-length", "bits=96", "k=95", "walks=1"
    (row,) = json.loads(evoscope(*settings, "--json").stdout)["rows"]
    assert row["tau"] == pytest.approx(0.5, abs=0.01)
    assert evoscope(*settings).stdout.split()[:5] == ["k", "tau", "exact", "published", "95"]
    assert "did you mean 'correlation-length'" in evoscope("study", "correlation").stderr


def test_verify_gives_each_file_its_verdict(evoscope, tmp_path):
    past = Run(SPEC).advance().past()
    forged = replace(past, spec=past.spec.but(seed=9))
    foreign = replace(forged, checkpoints=tuple(replace(checkpoint, engine="old") for checkpoint in past.checkpoints))
    for name, content in {"true": past, "altered": forged, "cannot replay": foreign}.items():
        (tmp_path / name).write_bytes(write_run("run", content))
    (tmp_path / "unreadable").write_text("notes")
    done = evoscope("verify", "true", "altered", "cannot replay", "unreadable")
    assert [len(set(line.split(".")[0].split(": "))) for line in done.stdout.splitlines()] == [1] * 4
    assert [
        done.returncode,
        evoscope("verify", "true", "altered").returncode,
        evoscope("verify", "true").returncode,
    ] == [2, 1, 0]
