"""Uses the built-in page in headless Chromium, as a person would."""

import base64
import io
import time
from urllib.parse import parse_qs, urlparse

import numpy as np
import pytest
from PIL import Image
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput

from rig import (
    ADMIN_TOKEN,
    READ_TOKEN,
    SMALL_DEMO,
    TOKENS,
    Camera,
    Server,
    set_screen,
    start_browser,
    wait_for,
)


class Page:
    def __init__(self, browser):
        self.browser = browser

    def shown(self, selector):
        found = self.browser.find_elements("css selector", selector)
        return [element for element in found if element.is_displayed()]

    def find(self, selector):
        return wait_for(lambda: self.shown(selector))[0]

    def says(self, selector, text):
        return wait_for(lambda: any(text in element.text for element in self.shown(selector)))

    def submit(self, dialog, **fields):
        for name, text in fields.items():
            self.find(f"{dialog} [name={name}]").clear()
            self.find(f"{dialog} [name={name}]").send_keys(text)
        self.find(f"{dialog} .primary").click()

    def pixels(self, selector):
        url = self.browser.execute_script("return arguments[0].toDataURL()", self.find(selector))
        png = io.BytesIO(base64.b64decode(url.split(",")[1]))
        return np.asarray(Image.open(png).convert("RGB"), dtype=int)

    def tinted(self, selector):
        """Which pixels of a grey scene have the overlay's colour."""
        pixels = self.pixels(selector)
        return pixels[..., 2] - pixels[..., 1] > 40

    def mask_halves(self):
        return [bool(half.any()) for half in np.array_split(self.pixels("#mask"), 2, axis=1)]

    def draw(self, pointer, *strokes):
        """Each stroke goes through points that are shares of the frame."""
        frame = self.find(".live svg")
        width, height = frame.size["width"], frame.size["height"]
        actions = ActionBuilder(self.browser, mouse=PointerInput(pointer, pointer), duration=20)
        for stroke in strokes:
            for index, (x, y) in enumerate(stroke):
                actions.pointer_action.move_to(frame, (x - 0.5) * width, (y - 0.5) * height)
                if index == 0:
                    actions.pointer_action.pointer_down()
            actions.pointer_action.pointer_up()
        actions.perform()

    def requests(self, path):
        script = "return performance.getEntriesByType('resource').map((entry) => entry.toJSON())"
        return [entry for entry in self.browser.execute_script(script) if path in entry["name"]]

    def pictured(self):
        """The cameras that the next few requests for pictures name."""
        self.browser.execute_script("performance.clearResourceTimings()")
        wait_for(lambda: len(self.requests("/live/pictures")) >= 6)
        queries = [parse_qs(urlparse(r["name"]).query) for r in self.requests("/live/pictures")]
        return {item.split(":")[0] for q in queries[2:] for item in q["cameras"][0].split(",")}


@pytest.fixture(scope="module")
def browser():
    with start_browser() as browser:
        yield browser


@pytest.fixture
def page(browser):
    set_screen(browser, 1280, 900)
    yield Page(browser)
    browser.get("about:blank")
    # Script errors and breaches of the content policy. Refused requests are part of the tests.
    assert [entry for entry in browser.get_log("browser") if entry["source"] != "network"] == []


def test_overlay_follows_the_scene_and_a_killed_camera_is_marked_down(page):
    with Camera() as camera, Server(yard=camera.url, other=SMALL_DEMO) as server:
        page.browser.get(server.url)
        yard = ".tile[title=yard]"
        page.says(yard, "tracking")
        page.says(yard, "fps")
        wait_for(lambda: page.pixels(f"{yard} canvas").min() > 20)
        assert not page.tinted(f"{yard} canvas").any()

        camera.busy = True
        wait_for(lambda: 0.03 < page.tinted(f"{yard} canvas").mean() < 0.12)
        before = page.tinted(f"{yard} canvas")
        wait_for(lambda: (page.tinted(f"{yard} canvas") != before).mean() > 0.02)
        page.says(yard, "Motion")

        camera.kill()
        page.says(yard, "DOWN")
        assert not page.shown(f"{yard} canvas")
        assert page.find("#down").text == "1 camera is down: yard"
        assert "1 down" in page.browser.title
        assert page.shown(".tile[title=other] canvas")

        # Its page also knows what happened before it was opened.
        page.find("#down a").click()
        page.says(".live", "DOWN")
        page.says(".events", "camera down")
        page.says(".events", "motion started")


def test_edits_act_at_once_and_outlive_the_server(page, tmp_path):
    with Camera() as camera, Server(state=tmp_path, yard=camera.url) as server:
        page.browser.get(f"{server.url}/#camera/yard")
        page.says(".state", "tracking")
        camera.busy = True
        wait_for(lambda: page.mask_halves() == [True, True])
        wait_for(lambda: 60 < page.pixels("#background").mean() < 110)
        wait_for(lambda: page.tinted("#ranks").any())
        for chart in ("Foreground", "Latency", "Dropped frames"):
            page.says(".charts h2:has(small:not(:empty))", chart)

        page.find("#draw-ignore").click()
        page.draw("mouse", [(0.005, 0.005), (0.5, 0.995)])
        wait_for(lambda: page.mask_halves() == [False, True])

        page.find("#draw-zone").click()
        page.find("#zone-name").send_keys(Keys.CONTROL + "a" + Keys.NULL + "no good")
        page.draw(
            "mouse", [(0.6, 0.05)], [(0.95, 0.05)], [(0.95, 0.9)], [(0.6, 0.9)], [(0.6, 0.05)]
        )
        page.says("#toast.failed", "zones")
        page.find("#zone-name").send_keys(Keys.CONTROL + "a" + Keys.NULL + "door" + Keys.ENTER)
        page.says(".events", "motion started in door")

        page.find("#sensitivity").send_keys(Keys.RIGHT * 5)
        wait_for(lambda: server.camera("yard")["settings"]["solver.sensitivity"] == "0.55")

        server.kill()
        page.says("#offline", "No answer")
        server.start()
        wait_for(lambda: not page.shown("#offline"))
        page.browser.refresh()
        page.says("output", "0.55")
        page.says(".areas .zone", "door")
        page.says(".state", "tracking")
        wait_for(lambda: page.mask_halves() == [False, True])

        page.find(".areas .ignore button").click()
        wait_for(lambda: page.mask_halves() == [True, True])
        page.find("#freeze").click()
        page.says(".state", "frozen")
        page.find("#revert").click()
        page.browser.switch_to.alert.accept()
        page.says("output", "0.50")
        assert server.camera("yard")["overridden"] == []


def test_tokens_decide_what_is_shown_and_offered(page):
    with Server(*TOKENS, yard=SMALL_DEMO) as server:
        page.browser.get(server.url)
        page.submit("#token-dialog", token="guessed-\N{SNOWMAN}")
        page.says("#token-dialog .error", "the token is wrong")
        assert not page.shown(".tile")

        page.submit("#token-dialog", token=f" {READ_TOKEN} ")
        page.find(".tile").click()
        page.says("output", "0.50")
        assert not page.shown(".admin")
        assert not page.find("#sensitivity").is_enabled()

        page.find("#unlock").click()
        page.submit("#token-dialog", token=ADMIN_TOKEN)
        page.find("#draw-zone")
        page.browser.refresh()
        page.find("#draw-zone")

        page.find("#sign-out").click()
        page.find("#token-dialog")
        assert not page.shown("canvas")


def test_adds_and_removes_a_camera_and_text_stays_text(page):
    with Camera() as camera, Server() as server:
        page.browser.get(server.url)
        page.says(".empty", "No cameras yet")
        page.find("#add").click()
        page.submit("#add-dialog", name="<b>yard", source=camera.url)
        page.says("#add-dialog .error", "letters")

        source = f"{camera.url}<i>x"
        page.submit("#add-dialog", name="yard", source=source, username="me", password="secret")
        page.says(".about", source)
        assert not page.browser.find_elements("css selector", "dialog b, .about i")
        assert "secret" not in page.browser.page_source
        assert server.camera("yard")["addedByApi"]

        page.find("#remove").click()
        page.browser.switch_to.alert.accept()
        page.says(".empty", "No cameras yet")


def test_64_cameras_on_a_phone_cost_only_what_is_in_view(page):
    cameras = {f"cam{number}": "demo://?width=64&height=36&fps=2" for number in range(1, 65)}
    with Server(**cameras) as server:
        set_screen(page.browser, 390, 800, phone=True)
        page.browser.get(server.url)
        page.says("#summary", "64 of 64")
        fits = "return document.documentElement.scrollWidth <= 390"
        assert page.browser.execute_script(fits)
        at_top = page.pictured()
        assert "cam1" in at_top and len(at_top) < 20
        page.browser.execute_script("scrollTo(0, 1e6)")
        at_bottom = page.pictured()
        assert "cam64" in at_bottom and not at_top & at_bottom

        page.browser.execute_script(
            """window.changes = [];
            document.onvisibilitychange = () => changes.push(performance.now());
            performance.setResourceTimingBufferSize(1e5);"""
        )
        tab = page.browser.current_window_handle
        page.browser.switch_to.new_window("tab")
        time.sleep(2.5)  # Longer than any poll's period.
        page.browser.close()
        page.browser.switch_to.window(tab)
        wait_for(lambda: page.browser.execute_script("return changes.length") == 2)
        hidden, back = page.browser.execute_script("return changes")
        assert not [
            r for r in page.requests("/live/") if hidden + 100 < r["startTime"] < back - 100
        ]
        assert "cam64" in page.pictured()

        page.find(".tile[title=cam64]").click()
        page.find("#draw-ignore").click()
        page.draw("touch", [(0.2, 0.2), (0.4, 0.5), (0.6, 0.8)])
        page.says(".areas", "ignore 1")
        assert page.browser.execute_script(fits)
