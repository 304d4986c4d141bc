import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

from support.server import Server

ROOT = Path(__file__).parents[2]
FOLDERS = ("engine", "server", "frontend", "static")


def test_the_wheel_holds_every_file_and_serves_by_itself(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    wanted = {f"evoscope/{path.relative_to(source).as_posix()}" for path in source.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True, capture_output=True
    )
    with zipfile.ZipFile(next((source / "dist").glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == wanted
        wheel.extractall(site)

    # With -S the editable install is out of sight.
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), sysconfig.get_path("purelib")])}
    with Server(tmp_path, env=env, command=(sys.executable, "-S", "-m", "evoscope.server")) as server:
        assert "/assets/js/main.mjs" in server.http.get(server.url).text
        assert server.http.get(f"{server.url}/assets/js/main.mjs").is_success
        assert server.post(f"/runs/{server.create({'algorithm': 'boids'})['id']}/step")["step"] == 1
