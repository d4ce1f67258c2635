"""From an empty site to a published competition, with the museum's real logfiles and no terminal."""

import hashlib
import re
import zipfile

from playwright.sync_api import expect

from tests.support.browser import PHONE, assert_usable, browser_page
from tests.support.running import Site


def go(page, section):
    page.get_by_role("navigation", name="Organize").get_by_role("link", name=section).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(section)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def create_the_competition(page, link):
    page.goto(link)
    page.get_by_label("Email").fill("chair@example.org")
    page.get_by_label("Password").fill("corridor-stairs-lift")
    press(page, "Create the first organizer")
    assert_usable(page)
    page.get_by_role("link", name="Create a competition").click()
    page.get_by_label("Title").fill("The museum")
    page.get_by_label("Short name").fill("museum")
    page.get_by_label("ipin2016").check()
    assert_usable(page)
    press(page, "Create the competition")
    expect(page.get_by_text("The competition has no phase.")).to_be_visible()
    assert_usable(page)

    go(page, "Settings")
    page.get_by_label("Description").fill("# Three floors\n\nFind the walker.")
    assert_usable(page)
    press(page, "Save the settings")


def add_the_final(page):
    go(page, "Phases")
    page.get_by_role("link", name="Add final phase").click()
    closes = page.get_by_role("group", name="Closes")
    closes.get_by_label("Date and time").fill("2090-09-15T23:59:59")
    closes.get_by_label("Time zone").select_option("Anywhere on Earth")
    assert_usable(page)
    press(page, "Save the phase")
    expect(page.get_by_text("2090-09-16 11:59:59 UTC")).to_be_visible()
    expect(page.get_by_text("your time").first).to_be_visible()
    assert_usable(page)


def upload(page, role, files):
    page.get_by_label(f"{role}:").check()
    page.get_by_label("Drop files here").set_input_files(files)
    press(page, "Upload")


def upload_the_logfiles(page, museum, archive):
    go(page, "Logfiles")
    with zipfile.ZipFile(archive, "w") as packed:
        for path in (museum / "evaluation").iterdir():
            packed.write(path, f"evaluation/{path.name}")
    upload(page, "Training", archive)
    expect(page.get_by_text("Its folder says that it is for evaluation")).to_be_visible()
    upload(page, "Training", sorted((museum / "training").iterdir()))
    expect(page.get_by_role("heading", name="Training")).to_be_visible(timeout=120_000)
    upload(page, "Evaluation", archive)
    expect(page.get_by_text("Ready", exact=True)).to_have_count(38, timeout=300_000)
    assert_usable(page)

    evaluation = page.get_by_role("region", name="Evaluation logfiles")
    assert sum(map(int, evaluation.locator("td:last-child").all_inner_texts())) == 188
    evaluation.get_by_role("link").first.click()
    expect(page.get_by_text("a position that a public logfile also has")).to_be_visible()
    expect(page.locator(".figure[data-drawn]")).to_be_visible()
    assert_usable(page)
    return page.get_by_text("SHA-256").locator("code").inner_text()


def add_a_link(page):
    go(page, "Maps and files")
    page.get_by_label("Title").fill("A video of the halls")
    page.get_by_label("Or a link").fill("https://example.org/halls")
    press(page, "Add the file or link")
    expect(page.get_by_role("link", name="A video of the halls")).to_be_visible()


def publish(page):
    go(page, "Checklist")
    page.get_by_role("link", name="Review and publish").click()
    expect(page.get_by_role("heading", name="13 evaluation logfiles")).to_contain_text("stay hidden")
    page.get_by_label("I understand").check()
    assert_usable(page)
    press(page, "Publish")
    expect(page.get_by_text("Published at")).to_be_visible()


def test_an_organizer_publishes_the_museum_on_an_empty_site(museum, tmp_path):
    site = Site(tmp_path / "site")
    with site.serving(), site.client() as stranger, browser_page(site.url) as page:
        create_the_competition(page, re.search(r"http\S+/setup/\S+", site.log.read_text())[0])
        add_the_final(page)
        previewed = upload_the_logfiles(page, museum, tmp_path / "walks.zip")
        add_a_link(page)
        assert stranger.get("/competitions/museum/").status_code == 404
        publish(page)

        listed = stranger.get("/api/v1/competitions/museum/logfiles/").json()
        hidden = [each for each in listed if each["role"] == "evaluation"]
        assert len(listed) == 38
        assert sorted(each["name"] for each in hidden) == [f"logfile{number:02d}" for number in range(1, 14)]
        copies = [stranger.get(each["url"]).content for each in hidden]
        assert not any(re.search(rb"POSI;\d", copy) for copy in copies)
        assert previewed in {hashlib.sha256(copy).hexdigest() for copy in copies}

        go(page, "Results")
        page.get_by_text("Baselines", exact=True).click()
        press(page, "Run Random")
        expect(page.get_by_role("link", name=re.compile(r"^\d+\.\d\d m$"))).to_be_visible(timeout=300_000)

        page.set_viewport_size(PHONE)
        page.emulate_media(color_scheme="dark")
        sections = page.get_by_role("navigation", name="Organize").get_by_role("link").all()
        for address in ["/", "/competitions/museum/", *(link.get_attribute("href") for link in sections)]:
            page.goto(address)
            assert_usable(page)
