"""From a simulated raw walk and an uncalibrated plan to a published contribution, on a real site."""

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from posiboard_baselines.simulator.bundle import Scenario, simulate_bundle
from posiboard_scoring import read_logfile
from posiboard_scoring.floormap import read_calibrations, read_floor_maps
from tests.support.browser import DESKTOP, PHONE, assert_usable, browser_page
from tests.support.raw_walks import zeroed
from tests.support.running import BUNDLE_TOML, Site, eventually, write_bundle
from tests.support.site import PASSWORD
from tests.support.walks import LANDMARK_TIMES, logfile_text, position

ORGANIZER, STUDENT = "chair@example.org", "student@example.org"
ACCOUNTS = f"""
from posiboard.accounts.models import User
from posiboard.competitions.models import Competition
Competition.objects.get().organizers.add(User.objects.create_user({ORGANIZER!r}, {PASSWORD!r}))
User.objects.create_user({STUDENT!r}, {PASSWORD!r}, name="A student")
"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()
    page.wait_for_load_state()


def sign_in(page, email):
    page.context.clear_cookies()
    page.goto("/accounts/login/?next=/competitions/walks/")
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Password").press("Enter")
    page.wait_for_url("/competitions/walks/")


def on_screen(page, plan, right, down):
    """Where the page draws this pixel of the plan."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    box = page.locator("#stage image").evaluate("(image) => image.getBoundingClientRect().toJSON()")
    return box["x"] + box["width"] * right / plan.width, box["y"] + box["height"] * down / plan.height


def click_on(page, plan, right, down):
    """As a person does: zoom in on the place with the wheel, then click a whole pixel of the screen."""
    press(page, "Fit")
    # A walk may leave its building.
    press(page, "Zoom out")
    page.locator("#stage").scroll_into_view_if_needed()
    page.mouse.move(*on_screen(page, plan, right, down))
    before = on_screen(page, plan, 0, 0)
    page.mouse.wheel(0, -800)
    eventually(lambda: on_screen(page, plan, 0, 0) != before)
    page.mouse.click(*map(round, on_screen(page, plan, right, down)))


def assert_usable_everywhere(page):
    for viewport, scheme in ((PHONE, "dark"), (DESKTOP, "light")):
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=scheme)
        assert_usable(page)


def calibrate(page, plan, folder):
    pixels = np.array([(60, 60), (plan.width - 60, 80), (plan.width / 2, plan.height - 60)])
    longitudes, latitudes = plan.position_at(*pixels.T)
    (folder / "references.csv").write_text(f"pointID,Lat,Lon\n9001,{latitudes[2]},{longitudes[2]}\n")
    follow(page, "Calibrate")
    page.get_by_label("A table of points").set_input_files(folder / "references.csv")
    expect(page.get_by_text("Loaded: 1")).to_be_visible()
    for row, pixel in enumerate(pixels):
        click_on(page, plan, *pixel)
        if row < 2:
            page.get_by_label("Latitude").fill(f"{latitudes[row]:.9f}")
            page.get_by_label("Longitude").fill(f"{longitudes[row]:.9f}".replace(".", ","))
        else:
            page.get_by_role("combobox", name="Reference point").select_option("9001")
    expect(page.get_by_role("button", name="Point 3")).to_contain_text("0.0")
    assert_usable_everywhere(page)
    with page.expect_download() as download:
        follow(page, "Download the .cal file")
    [found] = read_calibrations(download.value.path().read_bytes(), "plan.cal")
    assert found.rotation == pytest.approx(plan.calibration.rotation, abs=0.1)
    follow(page, "Back to the contribution")


def place(page, plan, pixels):
    """The second press is a stray one."""
    follow(page, "Place the landmarks")
    click_on(page, plan, *pixels[0])
    page.keyboard.press("Delete")
    expect(page.get_by_role("button", name="Press 2 at")).to_contain_text("Dropped")
    expect(page.locator(".steps.ahead")).to_have_count(1)

    # By keyboard, and in the wrong place.
    page.keyboard.press("0")
    for key in ["Shift+ArrowUp"] * 12 + ["Shift+ArrowLeft"] * 20 + ["Enter"]:
        page.keyboard.press(key)
    expect(page.get_by_text("but the steps between them lead")).to_be_visible()
    page.keyboard.press("Control+z")
    expect(page.get_by_role("button", name="Press 3 at")).to_contain_text("To place")

    # Close to the first landmark, a click snaps to it.
    press(page, "Fit")
    x, y = on_screen(page, plan, *pixels[0])
    page.mouse.click(x + 5, y - 4)
    expect(page.locator(".overlay text", has_text="1, 3")).to_be_visible()
    press(page, "Undo")
    expect(page.locator("#saved")).to_have_text("Saved")

    page.reload()
    for pixel in pixels[1:]:
        click_on(page, plan, *pixel)
    expect(page.get_by_text("Every press is placed or dropped.")).to_be_visible()
    press(page, "Fit")
    assert_usable_everywhere(page)
    follow(page, "Back to the contribution")


def with_a_stray_press(logfile, time):
    lines = zeroed(logfile).splitlines()
    rows = [row for row, line in enumerate(lines) if line.startswith(b"POSI")]
    for counter, row in enumerate(rows[1:], 3):
        lines[row] = b"POSI;%b;%d;0.0;0.0;0;0" % (lines[row].split(b";")[1], counter)
    lines.insert(rows[0] + 1, b"POSI;%.3f;2;0.0;0.0;0;0" % time)
    return b"\n".join(lines)


def test_a_raw_walk_and_an_uncalibrated_plan_become_a_published_contribution(tmp_path):
    scenario = Scenario(buildings=1, floors=1, training_walks=1, evaluation_walks=1, walk_seconds=60)
    simulated = simulate_bundle(tmp_path / "simulated", scenario)
    [plan], truth = read_floor_maps(simulated.folder / "maps"), simulated.landmarks["training01"]
    pixels = np.column_stack(plan.pixels_at(truth.x, truth.y))
    recorded = (simulated.folder / "training/training01.txt").read_bytes()
    (tmp_path / "walk.txt").write_bytes(with_a_stray_press(recorded, truth.time[0] + 0.2))
    (tmp_path / "plan.png").write_bytes(plan.data)
    site = Site(tmp_path / "site")
    site.run(
        "import", "--publish", write_bundle(tmp_path / "bundle", f'licence = "CC BY 4.0"\n{BUNDLE_TOML}')
    )
    site.run("manage", "shell", "-c", ACCOUNTS)

    with site.serving(), browser_page(site.url) as page:
        sign_in(page, ORGANIZER)
        follow(page, "Organize")
        follow(page, "Contributions")
        press(page, "Open to contributions")
        expect(page.get_by_text("Contributions are open.")).to_be_visible()

        sign_in(page, STUDENT)
        follow(page, "Contribute")
        assert_usable(page)
        page.get_by_label("Venue").fill("Simulated hall")
        press(page, "Start a contribution")
        page.get_by_label("Drop files here").set_input_files([tmp_path / "walk.txt", tmp_path / "plan.png"])
        press(page, "Upload")
        calibrate(page, plan, tmp_path)
        place(page, plan, pixels)
        expect(page.get_by_text("Nothing looks wrong.")).to_be_visible()
        assert_usable_everywhere(page)
        page.get_by_label("may be published under CC BY 4.0").check()
        press(page, "Send it for review")
        expect(page.get_by_text("In review")).to_be_visible()

        sign_in(page, ORGANIZER)
        page.goto("/organize/walks/contributions/")
        follow(page, "Simulated hall")
        for link, sign in (("Look at it", "0.0"), ("Look at the landmarks", "Dropped")):
            follow(page, link)
            expect(page.locator(".choices")).to_contain_text(sign)
            page.locator("#stage").click()
            expect(page.locator("#saved")).to_have_text("Read only")
            page.go_back()
        assert_usable(page)
        page.get_by_label("Decline").check()
        page.get_by_label("Reason").fill(
            "The door is at {:.9f}, {:.9f}.".format(*position(1, LANDMARK_TIMES[0]))
        )
        press(page, "Send the answer")
        expect(page.get_by_text("position of a hidden landmark")).to_be_in_viewport()
        press(page, "Accept as training data")
        expect(page.get_by_text("It is accepted as training data.")).to_be_visible()
        page.goto("/organize/walks/logfiles/")
        follow(page, "review and publish")
        expect(page.get_by_role("heading", name="1 training logfile")).to_be_visible()
        expect(page.get_by_text("as they were recorded")).to_have_count(0)
        for box in page.get_by_role("checkbox").all():
            box.check()
        page.get_by_role("button", name="Publish").click()
        with site.client() as anyone:
            url = "/files/walks/training/simulated-hall_walk.txt"
            eventually(lambda: anyone.get(url).status_code == 200)
            published = read_logfile(anyone.get(url).content)
            assert anyone.get("/files/walks/maps/plan.png").content == plan.data

    found = published.landmarks
    assert found.time.tolist() == pytest.approx(truth.time.tolist(), abs=1e-3)
    assert np.hypot(*(np.column_stack(plan.pixels_at(found.x, found.y)) - pixels).T).max() < 2
    own = read_logfile(recorded)["WIFI"]
    assert len(published["WIFI"]) == len(own)
    assert not set(published["WIFI"]["bssid"]) & set(own["bssid"])


def test_an_organizer_calibrates_by_a_length_and_places_a_logfile_in_metres_on_a_phone(tmp_path):
    bundle, plan = tmp_path / "bundle", Image.new("L", (400, 200), 230)
    (bundle / "training").mkdir(parents=True)
    (bundle / "training/raw.txt").write_bytes(zeroed(logfile_text(7)))
    (bundle / "competition.toml").write_text(f'coordinates = "local"\n{BUNDLE_TOML}')
    (tmp_path / "route.csv").write_text("x,y,floor\n" + "".join(f"{x},5,0\n" for x in (3, 7, 11, 15, 19)))
    plan.save(tmp_path / "hall.png")
    site = Site(tmp_path / "site")
    site.run("import", bundle)
    site.run("manage", "shell", "-c", ACCOUNTS)

    with site.serving(), browser_page(site.url, PHONE) as page:
        sign_in(page, ORGANIZER)
        page.goto("/organize/walks/files/")
        follow(page, "Calibrate a plan by clicking on it")
        page.get_by_label("Drop files here").set_input_files(tmp_path / "hall.png")
        press(page, "Upload the plans")
        follow(page, "Calibrate hall.png")
        expect(page.get_by_text("Click a point whose position you know")).to_be_visible()
        page.get_by_label("Calibrate by").select_option("length")
        for pixel in ((20, 180), (20, 20), (380, 20)):
            click_on(page, plan, *pixel)
        page.get_by_label("The length in metres").fill("36")
        page.keyboard.press("Tab")
        expect(page.get_by_text("40.0 by 20.0 m")).to_be_visible()
        assert_usable(page)
        press(page, "Use this map")
        expect(page.get_by_text("centre at x 18.0")).to_be_visible()

        page.goto("/organize/walks/logfiles/")
        follow(page, "raw.txt")
        press(page, "Place the landmarks")
        page.get_by_label("Upload a route").set_input_files(tmp_path / "route.csv")
        expect(page.get_by_text("Every press is placed or dropped.")).to_be_visible()
        page.get_by_label("Y", exact=True).fill("6,25")
        press(page, "Set this position")
        press(page, "Next")
        click_on(page, plan, 90, 80)
        assert_usable(page)
        press(page, "Use these landmarks")
        rows = page.get_by_role("region", name="Landmarks").get_by_role("row")
        expect(rows).to_have_count(6)
        found = [[float(cell) for cell in row.split()[:3]] for row in rows.all_inner_texts()[1:4]]

    assert np.array(found) == pytest.approx(np.array([[3, 3, 6.25], [7, 7, 10], [11, 11, 5]]), abs=0.1)
