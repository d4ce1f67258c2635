import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, PHONE, assert_usable, browser_page
from tests.support.running import Site, write_bundle
from tests.support.walks import estimates_csv

PASSWORD = "corridor-stairs-lift"
_DROP = """(zone, text) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], "dropped.csv"));
  zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
_NO_APPROVAL = (
    "from posiboard.competitions.models import Competition as C;"
    "C.objects.update(teams_need_approval=False, terms='Use the logfiles **only**.')"
)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site"), SUBMISSION_LIMIT_MB=1)
    site.run("import", write_bundle(site.folder / "bundle"), "--publish")
    site.run("manage", "shell", "-c", _NO_APPROVAL)
    with site.serving():
        yield site


def click(page, name):
    main = page.get_by_role("main")
    main.get_by_role("button", name=name).or_(main.get_by_role("link", name=name)).click()
    page.wait_for_load_state()


def choose(page, data):
    page.set_input_files("#file", {"name": "run.csv", "mimeType": "text/csv", "buffer": data})


@pytest.mark.parametrize(
    ("viewport", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")], ids=["desktop", "phone"]
)
def test_from_sign_up_to_a_score(site, viewport, scheme):
    with browser_page(site.url, viewport, scheme) as page:
        page.goto("/competitions/walks/team/")
        click(page, "Create an account")
        page.get_by_label("Email").fill(f"{scheme}@example.org")
        page.get_by_label("Password").fill(PASSWORD)
        assert_usable(page)
        click(page, "Sign up")
        page.get_by_label("Team name").fill(f"Team {scheme}")
        page.get_by_label("I accept the terms").check()
        assert_usable(page)
        click(page, "Create the team")

        choose(page, b"1" * 1_000_001)
        assert "limit of 1 MB" in page.locator("#file").evaluate("input => input.validationMessage")
        choose(page, estimates_csv(walks=[1]))
        click(page, "Check only")
        expect(page.get_by_role("alert")).to_contain_text("logfile02")
        assert_usable(page)

        page.locator(".dropzone").evaluate(_DROP, estimates_csv(2.5).decode())
        click(page, "Check and submit")
        expect(page.locator(".figure[data-drawn] .scatterlayer .trace")).to_have_count(2)
        assert_usable(page)
        click(page, "Submit and spend a try")
        expect(page.locator("#result")).to_contain_text(re.compile(r"Score\s*2\.50 m"))
        assert_usable(page)

        click(page, "Back to your team")
        expect(page.locator("#tries")).to_contain_text("2 of 3")
        expect(page.locator("#history")).to_contain_text("Counted")
        assert_usable(page)
        for url in ("/competitions/walks/team/details/", "/accounts/", "/accounts/tokens/", "/accounts/2fa/"):
            page.goto(url)
            assert_usable(page)


def test_the_api_docs_work_under_the_content_security_policy(site):
    with browser_page(site.url) as page:
        page.goto("/api/v1/docs/")
        expect(page.get_by_text("Spend a try")).to_be_visible()
        assert_usable(page)
        page.get_by_role("button", name="Authorize", exact=True).click()
        page.get_by_role("button", name="Close", exact=True).last.click()
        page.get_by_text("All competitions").click()
        page.get_by_role("button", name="Try it out").click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text("Made-up walks")
