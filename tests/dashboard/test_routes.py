"""The requests behind the page, without a browser."""

import email
import io
import json
from urllib.error import HTTPError

import pytest
from PIL import Image

from rig import ADMIN_TOKEN, READ_TOKEN, TOKENS, Server, wait_for

PICTURES = "/live/pictures?width=100&height=100&cameras="


@pytest.fixture(scope="module")
def server():
    with Server(*TOKENS, yard="demo://?fps=1") as server:
        yield server


def status(server, *request):
    try:
        return server.open(*request).status
    except HTTPError as error:
        return error.code


def parts(server, path):
    reply = server.open(path, token=READ_TOKEN)
    head = f"Content-Type: {reply.headers['Content-Type']}\r\n\r\n".encode()
    return {
        part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True)
        for part in email.message_from_bytes(head + reply.read()).get_payload()
    }


def test_the_page_is_open_and_may_load_nothing_foreign(server):
    policy = server.open("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_data_needs_the_read_token(server):
    details = "/live/details?width=9&height=9&camera=yard"
    reads = [("/live/cameras", None), (PICTURES + "yard", None), (details, None)]
    for path, body in [*reads, ("/api/GetCamera", {"name": "yard"})]:
        assert [status(server, path, body, token) for token in ("", READ_TOKEN)] == [401, 200]


@pytest.mark.parametrize(
    "call", ["AddCamera", "UpdateCamera", "RemoveCamera", "ResetModel", "FreezeModel"]
)
def test_edits_need_the_admin_token(server, call):
    assert status(server, f"/api/{call}", {"name": "yard"}, READ_TOKEN) == 403
    assert status(server, f"/api/{call}", {"nmae": "yard"}, ADMIN_TOKEN) == 400


def test_pictures_fit_their_box_and_are_not_sent_twice(server):
    form = wait_for(lambda: len(got := parts(server, PICTURES + "yard,gone")) == 3 and got)
    for name in ("yard.frame", "yard.mask"):
        assert Image.open(io.BytesIO(form[name])).size == (100, 56)

    stamp = json.loads(form["facts"])["yard"]
    again = json.loads(parts(server, f"{PICTURES}yard:{stamp}")["facts"])
    assert again.get("yard") != stamp


@pytest.mark.parametrize(
    "path",
    [
        PICTURES + ",".join(["yard"] * 65),
        "/live/pictures?cameras=yard",
        "/live/pictures?cameras=yard&width=-1&height=9",
    ],
)
def test_bad_requests_are_refused(server, path):
    assert status(server, path, None, READ_TOKEN) == 400
