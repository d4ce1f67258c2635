"""The commands, and uploads that only a real server can be sent."""

import http.client
import json
import subprocess
import sys

import psutil
import pytest
from click.testing import CliRunner

from posiboard.cli.main import main
from tests.support.running import BUNDLE_TOML, Site, write_bundle
from tests.support.walks import estimates_csv, logfile_text

SUBMISSIONS = "/api/v1/competitions/walks/phases/final/submissions/"
SEALED_TOO = f"""{BUNDLE_TOML}
[[phases]]
slug = "sealed"
kind = "validation"
results = "sealed"
opens = 2020-01-02T00:00:00Z
"""
MULTIPART = {"Content-Type": "multipart/form-data; boundary=edge"}
PART = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="run.csv"\r\n\r\n'
END = b"\r\n--edge--\r\n"
MEGABYTE = b"1" * 1_000_000


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site"))
    bundle = write_bundle(site.folder / "bundle", SEALED_TOO)
    (bundle / "validation").mkdir()
    (bundle / "validation/logfile03.txt").write_bytes(logfile_text(3))
    site.run("import", bundle, "--publish")
    site.tokens = [site.add_team("walks", name) for name in "AB"]
    with site.serving() as site.process:
        yield site


@pytest.fixture
def run(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for metres in (1, 2, 3, 4):
        (tmp_path / f"{metres}.csv").write_bytes(estimates_csv(metres))

    def run(line, answer=None, **variables):
        variables = {"POSIBOARD_URL": site.url, "POSIBOARD_TOKEN": site.tokens[0], **variables}
        return CliRunner().invoke(main, line, answer, variables, catch_exceptions=False)

    return run


def test_download_lays_out_the_files_and_fetches_only_what_is_missing(run, tmp_path):
    assert "4 downloaded" in run("download walks").stdout
    names = ["evaluation/logfile01", "evaluation/logfile02", "training/survey", "validation/logfile03"]
    found = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.txt"))
    assert found == [f"walks/{name}.txt" for name in names]
    whole = (tmp_path / found[0]).read_bytes()
    (tmp_path / found[0]).unlink()
    (tmp_path / "walks/evaluation/.logfile01.txt.part").write_bytes(whole[:100])
    assert "1 downloaded, 3 there already" in run("download walks").stdout
    assert (tmp_path / found[0]).read_bytes() == whole


def test_submit_spends_a_try_only_when_told_to_and_reports_the_score(run, tmp_path):
    submit = "submit walks --phase final"
    (tmp_path / "odd.csv").write_bytes(estimates_csv(floor=7))
    declined = run(f"{submit} odd.csv", "n\n")
    assert declined.output.index("Warning") < declined.output.index("Spend a try")
    assert "pass --yes" in run(f"{submit} 1.csv").stderr
    assert run(f"{submit} 1.csv --check-only").exit_code == 0

    agreed = run(f"{submit} 1.csv", "y\n").stdout
    assert "Tries left: 3 of 3." in agreed
    assert "Score 1.00 m, mean 1.00 m, floor hit rate 100.00 %." in agreed
    assert "sent this file before" in run(f"{submit} 1.csv").stdout
    (tmp_path / "folder").mkdir()
    for walk in (1, 2):
        (tmp_path / f"folder/logfile0{walk}.csv").write_bytes(estimates_csv(2, walks=[walk]))
    assert "Score 2.00 m" in run(f"{submit} folder --yes").stdout
    assert run(f"{submit} 3.csv --yes --wait 0").exit_code == 0
    assert "no tries left" in run(f"{submit} 4.csv --yes").stderr

    assert "1.00" in run("leaderboard walks --phase final", POSIBOARD_TOKEN="").stdout
    rows = json.loads(run("leaderboard walks --phase final --json").stdout)["rows"]
    assert (rows[0]["team"], rows[0]["score"]) == ("A", 1)


def test_a_sealed_phase_says_so_and_one_without_a_limit_does_not_ask(run, tmp_path):
    (tmp_path / "practice.csv").write_bytes(estimates_csv(walks=[3]))
    assert "result is sealed" in run("submit walks practice.csv --phase sealed").stdout
    assert "results are sealed" in run("leaderboard walks").stdout


@pytest.mark.parametrize(
    ("line", "variables", "cause"),
    [
        ("submit walks 1.csv", {}, "--phase: final, sealed"),
        ("submit walks 1.csv --phase finale", {}, "no phase 'finale'"),
        ("submit walks 1.csv 2.csv --phase final", {}, "logfile01"),
        ("submit walks absent.csv", {}, "does not exist"),
        ("submit walks 1.csv --phase final", {"POSIBOARD_TOKEN": ""}, "/accounts/tokens/"),
        ("submit walks 1.csv --phase final", {"POSIBOARD_TOKEN": "old"}, "revoked"),
        ("download walks", {"POSIBOARD_TOKEN": "“pasted”"}, "not a token"),
        ("download wakls", {}, "no published competition 'wakls'"),
        ("download walks --out 1.csv/data", {}, "1.csv"),
        ("leaderboard walks", {"POSIBOARD_URL": ""}, "POSIBOARD_URL"),
        ("leaderboard walks --url localhost", {}, "starts with https://"),
    ],
)
def test_a_mistake_ends_with_its_cause(run, line, variables, cause):
    done = run(line, **variables)
    assert done.exit_code != 0
    assert cause in done.stderr


def test_the_client_does_not_load_django(site):
    script = "import sys, posiboard.cli.main as m; m.main(standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", script, "leaderboard", "walks", "--url", site.url]
    loaded = subprocess.run(
        command, env=site.environment, capture_output=True, text=True, check=True
    ).stdout.split()
    assert "httpx" in loaded
    assert "django" not in loaded


def start_upload(site, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", site.port, timeout=60)
    connection.putrequest("POST", SUBMISSIONS)
    for name, value in {"Authorization": f"Token {site.tokens[1]}", **MULTIPART, **headers}.items():
        connection.putheader(name.replace("_", "-"), value)
    connection.endheaders()
    return connection


def test_an_upload_of_a_stated_excess_is_refused_before_any_of_it_is_sent(site):
    connection = start_upload(site, Content_Length=10**10)
    reply = connection.getresponse()
    assert (reply.status, json.load(reply)) == (413, {"errors": ["The upload is over the limit of 100 MB."]})
    connection.close()


@pytest.mark.parametrize("chunked", [False, True])
def test_a_client_that_sends_300_mb_before_it_listens_gets_the_refusal(site, chunked):
    """Python's own client, unlike httpx, never reads a reply once its connection is reset."""
    family = psutil.Process(site.process.pid).children(recursive=True)
    memory = []

    def body():
        yield PART
        for sent in range(300):
            if sent % 10 == 0:
                memory.append(sum(member.memory_info().rss for member in family))
            yield MEGABYTE
        yield END

    with site.client(site.tokens[1]) as client:
        client.post(SUBMISSIONS)
    headers = {"Authorization": f"Token {site.tokens[1]}", **MULTIPART}
    length = {} if chunked else {"Content-Length": str(len(PART + END) + 300 * len(MEGABYTE))}
    connection = http.client.HTTPConnection("127.0.0.1", site.port, timeout=60)
    connection.request("POST", SUBMISSIONS, body(), headers | length)
    reply = connection.getresponse()
    assert (reply.status, json.load(reply)) == (413, {"errors": ["The upload is over the limit of 100 MB."]})
    assert max(memory) - memory[0] < 60 * len(MEGABYTE)
    connection.close()


def test_a_chunked_upload_within_the_limit_is_accepted(site):
    with site.client(site.tokens[1]) as client:
        reply = client.post(SUBMISSIONS, content=iter([PART, estimates_csv(9), END]), headers=MULTIPART)
    assert (reply.request.headers["Transfer-Encoding"], reply.status_code) == ("chunked", 202)
