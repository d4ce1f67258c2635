"""Many logfiles, their access, a replacement and its release: for an organizer, a visitor and the client."""

import re
import shutil
import zipfile

from playwright.sync_api import expect

from tests.organizer.test_in_a_browser import go, press
from tests.support.browser import DESKTOP, PHONE, assert_usable, browser_page
from tests.support.running import Site, write_bundle
from tests.support.walks import logfile_text

SENSORS = "".join(f"\n{tag};20.000;920.000;1.0;1.0;1.0;3" for tag in ("GYRO", "MAGN", "PRES", "LIGH", "PROX"))


def import_many(page, link, folder):
    bundle = write_bundle(folder / "bundle")
    for walk in range(20, 80):
        name = f"training/logfile_a_rather_long_name_of_a_survey_{walk}.txt"
        (bundle / name).write_bytes(logfile_text(walk) + SENSORS.encode())
    page.goto(link)
    page.get_by_label("Email").fill("chair@example.org")
    page.get_by_label("Password").fill("corridor-stairs-lift")
    press(page, "Create the first organizer")
    page.goto("/organize/new/from-bundle/")
    page.get_by_label("Bundle").set_input_files(shutil.make_archive(folder / "walks", "zip", bundle))
    press(page, "Import")
    expect(page.get_by_text("The bundle is imported.")).to_be_visible(timeout=120_000)


def publish(page, note):
    page.get_by_role("link", name=re.compile("review and publish", re.IGNORECASE)).click()
    page.get_by_label("What changed").fill(note)
    page.get_by_label("I understand").check()
    assert_usable(page)
    press(page, "Publish")
    expect(page.get_by_text("Published at")).to_be_visible()


def act_on_selections(page):
    go(page, "Logfiles")
    page.get_by_role("searchbox").fill("survey_2")
    press(page, "Filter")
    page.get_by_label("Logfiles to act on").select_option(label="All 10 that match")
    assert_usable(page)
    press(page, "Venue and credit…")
    page.get_by_label("Venue").fill("The old library")
    page.get_by_label("Recorded by").fill("A made-up lab")
    press(page, "Save the venue and credit")
    boxes = page.get_by_role("region", name="Training logfiles").locator("tbody").get_by_role("checkbox")
    boxes.nth(1).click()
    boxes.nth(3).click(modifiers=["Shift"])
    press(page, "Access…")
    expect(page.get_by_role("heading", level=1)).to_have_text("Access to 3 logfiles")
    page.get_by_label("Approved teams only", exact=True).check()
    assert_usable(page)
    press(page, "Save the access")
    page.get_by_role("link", name="Next", exact=True).click()
    page.get_by_label("Tick all evaluation logfiles").check()
    press(page, "Group…")
    page.get_by_label("Group", exact=False).fill("Morning")
    press(page, "Save the group")
    expect(page.get_by_text("The group of 2 logfiles is saved.")).to_be_visible()
    page.get_by_role("link", name="Next", exact=True).click()
    page.get_by_label("survey_79.txt").check()
    press(page, "Remove…")
    page.get_by_label("I understand").check()
    press(page, "Remove 1 logfile")
    expect(page.get_by_text("Removed 1 logfile.")).to_be_visible()


def replace_the_survey(page, folder):
    (folder / "mended.txt").write_bytes(logfile_text(8))
    page.get_by_role("link", name="Next", exact=True).click()
    page.get_by_role("link", name="survey.txt", exact=True).click()
    page.get_by_role("link", name="Replace…").click()
    page.get_by_label("Drop files here").set_input_files(folder / "mended.txt")
    assert_usable(page)
    press(page, "Upload the replacement")
    expect(page.get_by_role("heading", name="What teams get")).to_be_visible(timeout=120_000)
    publish(page, "The survey was walked again.")


def visit(page):
    page.context.clear_cookies()
    page.goto("/competitions/walks/data/")
    expect(page.get_by_role("row", name="The old library 10 0.06 50")).to_be_visible()
    assert_usable(page)
    page.set_viewport_size(PHONE)
    assert_usable(page)
    heights = page.locator("tbody tr").evaluate_all("rows => rows.map(row => row.offsetHeight)")
    assert max(heights) < PHONE["height"] / 7
    page.set_viewport_size(DESKTOP)
    page.get_by_role("link", name="The old library").click()
    page.get_by_label("Tick all training logfiles").check()
    with page.expect_download() as download:
        press(page, "Download the ticked logfiles")
    assert len(zipfile.ZipFile(download.value.path()).namelist()) == 7
    page.get_by_role("link", name="Earlier releases").click()
    assert_usable(page)
    page.get_by_role("link", name="Release 2").click()
    expect(page.get_by_role("row", name="training/survey.txt Changed")).to_be_visible()
    expect(page.get_by_text("A made-up lab. Made-up walks, data release 2")).to_be_visible()
    assert_usable(page)


def test_a_second_release_reaches_a_visitor_and_the_client(tmp_path):
    site, survey = Site(tmp_path / "site"), tmp_path / "site/walks/training/survey.txt"
    with site.serving(), browser_page(site.url) as page:
        import_many(page, re.search(r"http\S+/setup/\S+", site.log.read_text())[0], tmp_path)
        publish(page, "")
        assert "63 downloaded" in site.run("download", "walks", "--url", site.url).stdout
        act_on_selections(page)
        replace_the_survey(page, tmp_path)
        visit(page)

        again = site.run("download", "walks", "--url", site.url)
        assert "1 downloaded, 58 there already.\nThe newest data release is 2" in again.stdout
        assert "Approved teams get 3 more" in again.stderr
        assert "survey_79.txt" in again.stderr
        assert survey.read_bytes() == logfile_text(8)
        first = site.run("download", "walks", "--release", 1, "--url", site.url)
        assert "withdrawn 1 of its files" in first.stderr
        assert survey.read_bytes() == logfile_text(9)
        assert (
            "no data release 3"
            in site.run("download", "walks", "--release", 3, "--url", site.url, check=False).stderr
        )
