"""`posiboard trial` with its default method, against a running server."""

from posiboard_baselines.simulator.bundle import Scenario, simulate_bundle
from tests.support.running import BUNDLE_TOML, Site, eventually

SCENARIO = Scenario(
    buildings=1,
    floors=1,
    training_walks=8,
    evaluation_walks=1,
    walk_seconds=30,
    blackout_seconds=0,
    evaluation_landmarks=10,
    rules="ipin2023",
)


def test_multisensor_follows_an_online_trial_to_within_three_metres(tmp_path):
    site, bundle = Site(tmp_path / "site"), simulate_bundle(tmp_path / "bundle", SCENARIO).folder
    (bundle / "competition.toml").write_text(f'rules = "ipin2023"\n{BUNDLE_TOML}takes = "online-trials"\n')
    site.run("import", bundle, "--publish")
    final, token = "/api/v1/competitions/walks/phases/final", site.add_team("walks", "A")
    with site.serving(), site.client(token) as api:
        url = api.post(f"{final}/trials/", json={"logfile": "logfile01"}).json()["url"]
        assert "The trial finished" in site.run("trial", url, "--train", bundle / "training").stdout
        eventually(lambda: api.get(f"{final}/leaderboard/").json()["rows"])
        (row,) = api.get(f"{final}/leaderboard/").json()["rows"]
    assert row["score"] < 3
