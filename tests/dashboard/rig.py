"""The real server, a camera and a browser, all on loopback. $RANKMASK names the program."""

import http.server
import io
import itertools
import json
import os
import shutil
import subprocess
import threading
import time
import urllib.request

import numpy as np
from PIL import Image
from selenium import webdriver
from selenium.common.exceptions import NoSuchElementException, StaleElementReferenceException

READ_TOKEN = "read-0123456789abcdef"
ADMIN_TOKEN = "admin-0123456789abcdef"
TOKENS = ["--set", f"server.read_token={READ_TOKEN}", "--set", f"server.admin_token={ADMIN_TOKEN}"]
SMALL_DEMO = "demo://?width=160&height=90&fps=10"


def wait_for(condition):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + 60
    while True:
        try:
            if value := condition():
                return value
        except (NoSuchElementException, StaleElementReferenceException):
            pass
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.05)


class Server:
    def __init__(self, *options, state="none", **cameras):
        self.command = [os.environ["RANKMASK"], "serve", "--state-dir", state, *options]
        self.command += [f"--camera={name}={source}" for name, source in cameras.items()]
        self.address = "127.0.0.1:0"
        self.start()

    def start(self):
        """Comes back on the same port."""
        ports = ["--grpc", "127.0.0.1:0", "--http", self.address]
        self.process = subprocess.Popen(self.command + ports, stdout=subprocess.PIPE)
        self.url = json.loads(self.process.stdout.readline())["http"]
        self.address = self.url.removeprefix("http://")

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def open(self, path, body=None, token=""):
        data = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        return urllib.request.urlopen(urllib.request.Request(self.url + path, data, headers))

    def camera(self, name):
        return json.load(self.open("/api/GetCamera", {"name": name}))["camera"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


class Camera(http.server.ThreadingHTTPServer):
    """An MJPEG camera. Once `busy` is set, a square moves in each half of its grey picture."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Stream)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.busy = False
        self.alive = True
        self.scene = np.random.default_rng(1).integers(60, 110, (45, 80), dtype=np.uint8)
        threading.Thread(target=self.serve_forever, args=[0.05]).start()

    def jpeg(self, index):
        picture = self.scene.repeat(4, 0).repeat(4, 1)
        if self.busy:
            top = 20 + abs(index * 7 % 200 - 100)
            picture[top : top + 40, 60:100] = picture[top : top + 40, 220:260] = 230
        encoded = io.BytesIO()
        Image.fromarray(picture).convert("RGB").save(encoded, "JPEG", quality=90)
        return encoded.getvalue()

    def kill(self):
        self.alive = False
        self.shutdown()
        self.server_close()

    def __exit__(self, *_):
        self.kill()


class _Stream(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        for index in itertools.takewhile(lambda _: self.server.alive, itertools.count()):
            jpeg = self.server.jpeg(index)
            head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
            try:
                self.wfile.write(head.encode() + jpeg + b"\r\n")
            except ConnectionError:
                return
            time.sleep(1 / 15)


def start_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    flags = [
        "headless",
        "disable-gpu",
        "disable-quic",
        "no-first-run",
        "disable-background-networking",
        "disable-component-update",
        "disable-sync",
        "disable-dev-shm-usage",
        "hide-scrollbars",
    ]
    if os.geteuid() == 0:
        flags.append("no-sandbox")  # Chromium has none for root.
    for flag in flags:
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    return webdriver.Chrome(service=service, options=options)


def set_screen(browser, width, height, phone=False):
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": phone}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": phone})
