import os
import re
import subprocess
import sys
from pathlib import Path

from posiboard_baselines.simulator.bundle import Scenario, simulate_bundle
from tests.support.running import Site

TUTORIAL = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text(encoding="utf-8")
SCENARIO = Scenario(
    slug="demo",
    buildings=2,
    floors=2,
    training_walks=8,
    validation_walks=1,
    evaluation_walks=2,
    inertial_rate=0,
)


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", TUTORIAL, re.DOTALL)


def test_the_tutorial_leads_from_a_download_to_a_place_on_the_leaderboard(tmp_path):
    site = Site(tmp_path / "site")
    site.run("import", simulate_bundle(tmp_path / "bundle", SCENARIO).folder, "--publish")
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "POSIBOARD_URL": site.url,
        "POSIBOARD_TOKEN": site.add_team("demo", "Newcomers"),
    }
    (script,) = blocks("python")
    (tmp_path / "mine.py").write_text(script, encoding="utf-8")
    with site.serving():
        commands = ["sh", "-ec", "".join(blocks("sh"))]
        done = subprocess.run(
            commands, cwd=tmp_path, env=environment, input="y\n", capture_output=True, text=True
        )
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr
    assert float(re.search(r"Score ([\d.]+) m", done.stdout)[1]) < 8
    assert "Newcomers" in done.stdout
